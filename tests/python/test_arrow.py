import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from types import SimpleNamespace

import pandas
import polars
import pyarrow as pa
import pytest
import trotter
from test_session import ROW, SCHEMA, WHEN

UTC = timezone.utc


def test_every_type_reaches_each_client(session):
    row = (*ROW[:7], "é", *ROW[8:])
    relation = session.bind("a", [row, (None,) * len(row)] * 700, SCHEMA)["a"]
    table = pa.table(relation)
    table.validate(full=True)
    assert [tuple(found.values()) for found in table.to_pylist()] == [
        (*row[:8], str(10**30), "1.50", [("k", 1)], {"x": 1, "z": None}, [{"x": 1}, {"x": 2}]),
        (None,) * len(row),
    ] * 700
    assert polars.DataFrame(relation).row(0)[:8] == row[:8]
    assert pandas.DataFrame.from_arrow(relation)["t"][0] == WHEN
    assert list(session.bind("back", table, SCHEMA)["back"])[:2] == [row, (None,) * len(row)]


def test_relations_without_rows_names_or_schemas(session):
    Path("in").write_text("1\t2\n3\n")
    session.execute("a = LOAD 'in'; b = FOREACH a GENERATE (int)$0 + 1; c = FILTER b BY $0 > 9;")
    assert pa.table(session["a"]).to_pydict() == {"fields": [[b"1", b"2"], [b"3"]]}
    assert pa.table(session["b"]).to_pydict() == {"$0": [2, 4]}
    assert polars.DataFrame(session["c"]).shape == (0, 1)


def test_a_large_relation_comes_in_pieces(session):
    frame = polars.select(n=polars.int_range(400_000)).with_columns(s=polars.col("n").cast(str))
    session.bind("a", frame)
    assert pa.table(session["a"])["n"].num_chunks > 1
    assert polars.DataFrame(session["a"]).equals(frame)


@pytest.mark.parametrize("client", [pa.table, polars.DataFrame, pandas.DataFrame.from_arrow])
def test_a_failure_is_never_a_short_table(session, client, capsys):
    session.bind("a", [(1,)] * 5000 + [("x",)], "n:int").bind("b", [("\udcff",)], "s:chararray")
    with pytest.raises(Exception, match="'x' in field \"n\" is no int"):
        client(session["a"])
    with pytest.raises(Exception, match="not UTF-8"):
        client(session["b"])
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("kind, given, taken", [
    *[(kind, 7, 7) for kind in ("int8", "uint8", "int16", "uint16", "int32", "uint32", "time64[us]")],
    *[(kind, -1.5, -1.5) for kind in ("float16", "float32", "float64")],
    *[(kind, text, text) for kind in ("string", "large_string", "string_view") for text in ("é", "long" * 9)],
    *[(kind, b"ab", b"ab") for kind in ("binary", "large_binary", "binary_view", pa.binary(2))],
    *[(make(5, 2), Decimal("-1.50"), Decimal("-1.50")) for make in (pa.decimal32, pa.decimal256)],
    *[(kind, date(1960, 1, 2), datetime(1960, 1, 2, tzinfo=UTC)) for kind in ("date32", "date64")],
    *[(make(pa.int8()), [1, 2], [(1,), (2,)]) for make in (pa.list_, pa.large_list, pa.list_view)],
    (pa.list_(pa.int8(), 2), [1, 2], [(1,), (2,)]),
    ("bool", True, True),
    ("null", None, None),
    ("uint64", 2**64 - 1, 2**64 - 1),
    ("timestamp[ns]", -1, datetime(1969, 12, 31, 23, 59, 59, 999000, UTC)),
    (pa.dictionary(pa.int8(), pa.string()), "x", "x"),
    (pa.run_end_encoded(pa.int32(), pa.string()), "x", "x"),
    (pa.map_(pa.int8(), pa.string()), [(1, "x")], {"1": "x"}),
    (pa.struct([("a b", pa.int8())]), {"a b": 1}, (1,)),
])
def test_each_arrow_type_can_be_bound(session, kind, given, taken):
    column = pa.array([None, None, given, None, given], kind)
    session.bind("a", pa.table({"x": column}).slice(2))
    assert list(session["a"]) == [(taken,), (None,), (taken,)]


def test_columns_get_names_that_a_script_can_use(session):
    session.bind("a", pandas.DataFrame({"unit price": [1], "unit-price": [2], "7": [3], "order": [4]}))
    names = "unit_price, unit_price_2, c7, order_"
    assert list(session.execute(f"b = FOREACH a GENERATE {names};")["b"]) == [(1, 2, 3, 4)]


@pytest.mark.parametrize("disguised", [False, True])
def test_a_reader_is_never_read_twice(session, disguised):
    reader = pa.table({"n": [1]}).to_reader()
    session.bind("a", SimpleNamespace(__arrow_c_stream__=reader.__arrow_c_stream__) if disguised else reader)
    assert list(session["a"]) == [(1,)]
    with pytest.raises(trotter.RunError, match="only once"):
        list(session["a"])


def test_a_call_waits_for_a_client_that_reads_ahead(session):
    reading = threading.Event()

    def endless():
        while True:
            reading.set()
            yield ("x" * 100,)

    session.bind("a", endless(), "s:chararray").bind("b", [(1,)])
    with ThreadPoolExecutor() as pool:
        ahead = pool.submit(lambda: sum(map(len, pa.RecordBatchReader.from_stream(session["a"]))))
        reading.wait()
        assert list(session["b"]) == [(1,)]
        with pytest.raises(OSError, match="one relation at a time|busy"):
            ahead.result()


def test_one_session_reads_another(session):
    session.bind("a", [(1,)], "n:int")
    assert list(trotter.Session().bind("b", session["a"])["b"]) == [(1,)]
    with pytest.raises(trotter.RunError, match="busy"):
        list(session.bind("b", session["a"])["b"])
