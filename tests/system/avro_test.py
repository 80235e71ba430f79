"""Avro files against fastavro's, and SequenceFiles: codecs, splits, options and damage."""

import os
import struct
import subprocess
import textwrap
import zlib

from support import ROOT, TrotterTest

PYTHON = os.environ.get("TOOLS_DIR", str(ROOT / "build" / "tools")) + "/data/bin/python"
CODECS = ["null", "deflate", "snappy", "zstandard", "bzip2", "xz"]
PRELUDE = """
import datetime, decimal, fastavro, random
random.seed(7)
def record(name, **fields):
    return {"type": "record", "name": name, "fields": [{"name": k, "type": v} for k, v in fields.items()]}
def write(path, schema, rows, **options):
    with open(path, "wb") as file:
        fastavro.writer(file, schema, rows, **options)
def read(path):
    return list(fastavro.reader(open(path, "rb")))
SCALARS = [
    ("boolean", lambda: random.random() < 0.5),
    ("int", lambda: random.choice([-2**31, 2**31 - 1, random.randrange(-99, 99)])),
    ("long", lambda: random.choice([-2**63, 2**63 - 1, random.getrandbits(40)])),
    ("float", lambda: random.randrange(-999, 999) / 8),
    ("double", random.random),
    ("string", lambda: "é" * random.randrange(80)),
    ("bytes", lambda: random.randbytes(random.randrange(5))),
    ({"type": "long", "logicalType": "timestamp-micros"},
     lambda: datetime.datetime.fromtimestamp(random.randrange(-10**9, 10**9), datetime.timezone.utc)),
    ({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": 2},
     lambda: decimal.Decimal(random.randrange(-10**8, 10**8)).scaleb(-2)),
]
def nullable(schema, make):
    return ["null", schema], lambda: None if random.random() < 0.2 else make()
def any_record(depth, width):
    fields = {f"f{i}": nullable(*any_type(depth)) for i in range(width)}
    return (record(f"r{random.getrandbits(60)}", **{k: v[0] for k, v in fields.items()}),
            lambda: {k: v[1]() for k, v in fields.items()})
def any_type(depth):
    kind = random.randrange(6) if depth else 5
    if kind > 2:
        return random.choice(SCALARS)
    if kind == 0:
        return any_record(depth - 1, 2)
    schema, make = any_type(depth - 1)
    if kind == 1:
        return {"type": "array", "items": schema}, lambda: [make() for _ in range(random.randrange(4))]
    return {"type": "map", "values": schema}, lambda: {f"k{i}": make() for i in range(random.randrange(4))}
"""
SYNC = b"sixteen-byte-tag"
HEADER = b"SEQ\6\x19org.apache.hadoop.io.Text\x20org.apache.hadoop.io.IntWritable"


def sequence_file(count, compressed=False):
    codec = b"\1\0*org.apache.hadoop.io.compress.DefaultCodec" if compressed else b"\0\0"
    parts = [HEADER, codec, bytes(4), SYNC]
    for number in range(count):
        value = struct.pack(">i", number)
        value = zlib.compress(value) if compressed else value
        parts.append(struct.pack(">ii", 101 + len(value), 101) + b"\x64" + b"k" * 100 + value)
        if number % 7 == 3:
            parts.append(b"\xff" * 4 + SYNC)
    return b"".join(parts)


class AvroTest(TrotterTest):
    def fastavro(self, code):
        done = subprocess.run([PYTHON, "-c", PRELUDE + textwrap.dedent(code)], cwd=self.folder,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_random_nested_tables_go_both_ways_with_each_codec(self):
        self.fastavro(f"""
            for codec in {CODECS}:
                schema, make = any_record(3, 8)
                write(codec + ".avro", schema, [make() for _ in range(150)], codec=codec, sync_interval=2000)
            """)
        self.run_script("".join(f"r = LOAD '{c}.avro';"
                                f"STORE r INTO 'out-{c}.avro' USING Avro('compression={c}');"
                                for c in CODECS))
        self.fastavro(f"""
            for codec in {CODECS}:
                assert read(codec + ".avro") == read("out-" + codec + ".avro"), codec
            """)

    def test_splits_give_each_row_once(self):
        self.fastavro("""write("in.avro", record("r", pad="string", n="int"),
                               [{"pad": "x" * 1000, "n": n} for n in range(5000)])""")
        self.write("in.seq", sequence_file(40000))
        for load, count in ("'in.avro'", 5000), ("'in.seq' USING SequenceFileLoader()", 40000):
            done = self.run_script(f"r = LOAD {load}; s = FOREACH r GENERATE $1; DUMP s;", "--threads", "3")
            self.assertEqual(done.stdout, "".join(f"({n})\n" for n in range(count)))

    def test_a_recursive_schema_needs_its_option(self):
        self.fastavro("""write("in.avro", record("link", n="int", rest=["null", "link"]),
                               [{"n": 1, "rest": {"n": 2, "rest": {"n": 3, "rest": None}}}])""")
        done = self.run_script("r = LOAD 'in.avro' USING AvroStorage(); DUMP r;", status=None)
        self.assertIn("is recursive", done.stderr)
        for loader in "AvroStorage('', '-r')", "Avro()", "piggybank.storage.avro.AvroStorage()":
            done = self.run_script(f"r = LOAD 'in.avro' USING {loader}; DUMP r;")
            self.assertEqual(done.stdout, "(1,(2,(3,)))\n")

    def test_a_cut_off_file_is_named(self):
        self.write("in.tsv", "1\n2\n")
        self.run_script("r = LOAD 'in.tsv' AS (n:int); STORE r INTO 'in.avro';")
        with open(os.path.join(self.folder, "in.avro"), "rb") as file:
            whole = file.read()
        for loader, content in ("Avro()", whole), ("SequenceFileLoader()", sequence_file(2, True)):
            self.write("cut", content[:-3])
            done = self.run_script(f"r = LOAD 'cut' USING {loader}; DUMP r;", status=2)
            self.assertIn('"cut" is cut off', done.stderr)
