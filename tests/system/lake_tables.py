"""lake_tables.py write|check EXTENSION COUNT: the other library's side of lake_test.py.

It writes a random table for each seed, and later checks that our copies hold the same."""

import datetime
import decimal
import random
import sys

import pyarrow as pa
from pyarrow import orc, parquet

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
MILLISECOND = datetime.timedelta(milliseconds=1)
SCALARS = {
    pa.bool_(): lambda rng: rng.random() < 0.5,
    pa.int32(): lambda rng: rng.choice([-2**31, 2**31 - 1, rng.randrange(-99, 99)]),
    pa.int64(): lambda rng: rng.randrange(-2**63, 2**63) >> rng.randrange(64),
    pa.float32(): lambda rng: rng.randrange(-999, 999) / 8,
    pa.float64(): lambda rng: rng.choice([float("inf"), rng.random(), -1e300]),
    pa.string(): lambda rng: "".join(rng.choices("ab\té😀", k=rng.choice([0, 1, 2, 9, 200]))),
    pa.binary(): lambda rng: rng.randbytes(rng.randrange(4)),
    pa.timestamp("ms", "UTC"): lambda rng: EPOCH + MILLISECOND * rng.randrange(-2**41, 2**42),
    pa.decimal128(20, 3): lambda rng: decimal.Decimal(rng.randrange(-10**19, 10**19)).scaleb(-3),
}


def random_type(rng, depth):
    kind = rng.choice(["scalar", "scalar", "struct", "list", "map"]) if depth else "scalar"
    if kind == "struct":
        return pa.struct([(f"f{i}", random_type(rng, depth - 1)) for i in range(rng.randint(1, 3))])
    if kind == "list":
        return pa.list_(random_type(rng, depth - 1))
    return pa.map_(pa.string(), random_type(rng, depth - 1)) if kind == "map" else rng.choice(list(SCALARS))


def random_value(rng, kind, nulls, may_be_null=True):
    if may_be_null and rng.random() < nulls:
        return None
    if pa.types.is_struct(kind):
        return {field.name: random_value(rng, field.type, nulls) for field in kind}
    if pa.types.is_map(kind):
        return [(f"k{i}", random_value(rng, kind.item_type, nulls)) for i in range(rng.randrange(4))]
    if pa.types.is_list(kind):
        # A bag cannot hold a null tuple.
        return [random_value(rng, kind.value_type, nulls, not pa.types.is_struct(kind.value_type))
                for _ in range(rng.randrange(4))]
    return SCALARS[kind](rng)


def random_table(seed):
    rng = random.Random(seed)
    rows = [0, 1, 70, 300, 700][seed % 5]
    columns = {}
    for number in range(rng.randint(1, 6)):
        kind, nulls = random_type(rng, 3), rng.choice([0, 0.1, 0.1, 0.9])
        values = [random_value(rng, kind, nulls) for _ in range(rng.choice([3, rows]))]
        values = sorted(rng.choices(values, k=rows), key=lambda value: seed % 2 and value is None)
        columns[f"c{number}"] = pa.array(values, kind)
    return pa.table(columns)


def write_parquet(table, path, rng):
    encodings = {
        "BOOLEAN": ["PLAIN", "RLE"],
        "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
        "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
        "BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"],
        "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
    }
    parquet.write_table(table, path)
    chosen = {column.path: rng.choice(encodings.get(column.physical_type, ["PLAIN", "BYTE_STREAM_SPLIT"]))
              for column in parquet.ParquetFile(path).schema if rng.random() < 0.6}
    chosen = chosen if rng.random() < 0.6 else None
    parquet.write_table(table, path, use_dictionary=not chosen, column_encoding=chosen,
                        compression=rng.choice(["none", "snappy", "gzip", "zstd", "lz4", "brotli"]),
                        data_page_version=rng.choice(["1.0", "2.0"]), data_page_size=rng.choice([50, 10**6]),
                        write_batch_size=16, dictionary_pagesize_limit=rng.choice([200, 10**6]),
                        row_group_size=rng.choice([64, 1000]), write_page_checksum=True)


# For each extension: how to write a table, and how to read its rows.
FORMATS = {
    "parquet": (write_parquet,
                lambda path: parquet.ParquetFile(path, page_checksum_verification=True).read().to_pylist()),
    "orc": (lambda table, path, rng: orc.write_table(table, path),
            lambda path: orc.read_table(path).to_pylist()),
}


def comparable(value):
    """A timestamp without a zone is in UTC."""
    if isinstance(value, dict):
        return {name: comparable(field) for name, field in value.items()}
    if isinstance(value, (list, tuple)):
        return [comparable(item) for item in value]
    return value.replace(tzinfo=None) if isinstance(value, datetime.datetime) else value


def main(action, extension, count):
    write, read = FORMATS[extension]
    for seed in range(int(count)):
        if action == "write":
            write(random_table(seed), f"theirs{seed}.{extension}", random.Random(seed))
            continue
        # Arrow's ORC writer zeroes some nested decimals, so its file is not quite the table.
        rows = read(f"theirs{seed}.orc") if extension == "orc" else random_table(seed).to_pylist()
        for path in f"ours{seed}.{extension}", f"again{seed}.{extension}":
            for number, (got, expected) in enumerate(zip(read(path), rows, strict=True)):
                assert comparable(got) == comparable(expected), (path, number, got, expected)


if __name__ == "__main__":
    main(*sys.argv[1:])
