"""Random nested values pass through each storer and its loader unchanged.

The rows go in and come out as BinStorage, which is encoded here independently of Trotter.
"""

import random
import struct
from decimal import Decimal

from support import TrotterTest

SCALARS = ["boolean", "int", "long", "float", "double", "datetime", "bytearray", "chararray", "biginteger",
           "bigdecimal"]
PLAIN = [b"a", b"Z", b"7", b"x y", "é".encode(), "😀".encode(), b"\xff", b'"', b"'", b"=", b"-", b"|", b"\\"]
AWKWARD = PLAIN + [b" ", b",", b"\t", b"\n", b"(", b")", b"{", b"]", b"#", b"\x00", b"\x01\x02\x03"]


def sized(code, content):
    return struct.pack(">Bi", code, len(content)) + content


def chararray(text):
    return struct.pack(">BH", 55, len(text)) + text


class Maker:
    """Draws types and values, within what a format can carry."""

    def __init__(self, seed, top, inner, null_texts=True):
        self.draw = random.Random(seed)
        self.top, self.inner = top, inner  # Each an alphabet and the shortest text.
        self.null_texts = null_texts

    def fields(self, depth):
        return [self.type(depth) for _ in range(self.draw.randint(2, 5))]

    def type(self, depth):
        kind = self.draw.choice(SCALARS + ["tuple", "bag", "map"] * 2 * (depth < 3))
        if kind == "map":
            return kind, self.draw.choice(SCALARS[:6] + SCALARS[7:])
        return (kind, self.fields(depth + 1)) if kind in ("tuple", "bag") else kind

    def spell(self, fields):
        def spell_type(type):
            if isinstance(type, str):
                return type
            kind, inner = type
            if kind == "map":
                return f"map[{inner}]"
            return ("(%s)" if kind == "tuple" else "{(%s)}") % self.spell(inner)

        return ", ".join(f"f{i}:{spell_type(type)}" for i, type in enumerate(fields))

    def text(self, depth):
        alphabet, shortest = self.inner if depth > 1 else self.top
        return b"".join(self.draw.choices(alphabet, k=self.draw.randint(shortest, 6)))

    def tuple(self, fields, depth):
        return struct.pack(">Bi", 110, len(fields)) + b"".join(self.value(type, depth + 1) for type in fields)

    def value(self, type, depth):
        draw = self.draw
        if draw.random() < 0.1 and (self.null_texts or type not in ("bytearray", "chararray")):
            return b"\x01"
        count = draw.randint(0, 3)
        big = draw.choice([-1, 1]) * draw.choice([draw.getrandbits(draw.randint(1, 140)), 1 << 8 * count + 7,
                                                  1 << 64])
        real = draw.choice([draw.uniform(-1, 1) * 10 ** draw.randint(-30, 30), 0.0, -0.0, float("inf")])
        kind, inner = (type, None) if isinstance(type, str) else type
        return {
            "boolean": lambda: bytes([5, count % 2]),
            "int": lambda: b"\x0a" + draw.randbytes(4),
            "long": lambda: b"\x0f" + draw.randbytes(8),
            "float": lambda: struct.pack(">Bf", 20, real),
            "double": lambda: struct.pack(">Bd", 25, real),
            "datetime": lambda: struct.pack(">Bqh", 30, draw.randint(-2**42, 2**42),
                                            30 * draw.randint(-20, 20)),
            "bytearray": lambda: sized(50, self.text(depth)),
            "chararray": lambda: chararray(self.text(depth)),
            "biginteger": lambda: sized(65, big.to_bytes((big + (big < 0)).bit_length() // 8 + 1, "big",
                                                         signed=True)),
            "bigdecimal": lambda: sized(70, str(Decimal(f"{big}E{draw.randint(-30, 5)}")).encode()),
            "tuple": lambda: self.tuple(inner, depth),
            "bag": lambda: struct.pack(">Bq", 120, count) + b"".join(self.tuple(inner, depth)
                                                                     for _ in range(count)),
            "map": lambda: struct.pack(">Bi", 100, count) + b"".join(
                chararray(b"k%d" % i) + self.value(inner, depth + 1) for i in range(count)),
        }[kind]()


class RoundTripTest(TrotterTest):
    def check(self, storer, loader, folder="middle", **limits):
        for seed in range(12):
            with self.subTest(seed=seed):
                maker = Maker(seed, **limits)
                fields = maker.fields(0) + maker.fields(0)
                schema = maker.spell(fields)
                data = b"".join(b"\x01\x02\x03" + maker.tuple(fields, 0) for _ in range(60))
                self.write("in", data)
                self.run_script(f"""REGISTER piggybank.jar;
                    a = LOAD 'in' USING BinStorage AS ({schema});
                    STORE a INTO '{folder}' USING {storer}; exec;
                    b = LOAD '{folder}' USING {loader.format(schema=schema)};
                    STORE b INTO 'out' USING BinStorage;
                    """, "--overwrite", "--strict")
                self.assertEqual(self.stored("out"), data, schema)

    def test_bin_storage(self):
        self.check("BinStorage", "BinStorage", "middle.zst", top=(AWKWARD, 0), inner=(AWKWARD, 0))

    def test_json(self):
        self.check("JsonStorage", "JsonLoader", "middle.gz", top=(AWKWARD + [b"\r"], 0), inner=(AWKWARD, 0))

    def test_pig_storage(self):
        self.check("PigStorage(';', '-schema')", "PigStorage(';')", "middle.bz2",
                   top=(PLAIN + [b",", b"(", b"\t"], 1), inner=(PLAIN, 1), null_texts=False)

    def test_csv(self):
        using = "CSVExcelStorage(',', 'YES_MULTILINE')"
        self.check(using, using + " AS ({schema})", top=(AWKWARD, 0), inner=(PLAIN, 1), null_texts=False)
