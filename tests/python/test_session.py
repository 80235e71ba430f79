import itertools
import os
import signal
import threading
from collections import namedtuple
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import pytest
import trotter

SCHEMA = (
    "b:boolean, i:int, l:long, f:float, d:double, t:datetime, y:bytearray, c:chararray, bi:biginteger, "
    "bd:bigdecimal, m:map[int], p:(x:int, z:chararray), g:{(x:int)}"
)
WHEN = datetime(1969, 3, 4, 5, 6, 7, 8000, timezone(timedelta(hours=-3)))
ROW = (
    True, -1, 2**40, 1.5, 0.1, WHEN, b"\0\xff", "é\udcff", 10**30, Decimal("1.50"), {"k": 1}, (1, None),
    [(1,), (2,)],
)


def test_every_type_comes_back(session):
    session.bind("a", [ROW, (None,) * len(ROW)], SCHEMA)
    assert list(session["a"]) == [ROW, (None,) * len(ROW)]
    assert session["a"].schema == SCHEMA
    assert list(session.bind("inferred", [ROW])["inferred"]) == [ROW]


def test_named_tuples_bring_their_names(session):
    sale = namedtuple("sale", "shop amount")
    session.bind("a", [sale("x", 1), sale(None, 2.5)])
    assert session["a"].schema == "shop:chararray, amount:double"


@pytest.mark.parametrize("row", [("1",), (2**31,), (1.5,), (1, 2), 1])
def test_a_row_that_does_not_fit_fails_the_job(session, row):
    with pytest.raises(trotter.RunError, match="is no|has 2 fields"):
        list(session.bind("a", [row], "n:int")["a"])


def test_an_iterator_streams_and_is_never_read_twice(session):
    session.bind("a", ((n,) for n in itertools.count()), "n:long")
    assert session["a"].head(3000)[-1] == (2999,)
    with pytest.raises(trotter.RunError, match="only once"):
        session["a"].head(1)


def test_an_exception_in_an_input_is_the_cause(session):
    with pytest.raises(trotter.RunError) as raised:
        list(session.bind("a", ((1 // n,) for n in [1, 0]), "n:int")["a"])
    assert isinstance(raised.value.__cause__, ZeroDivisionError)


def test_errors_are_raised_and_not_printed(session, capsys):
    with pytest.raises(trotter.ScriptError, match='no field "m"') as raised:
        session.execute("a = LOAD 'in' AS (n:int);\nb = FOREACH a GENERATE m;")
    assert (raised.value.line, raised.value.column) == (2, 24)
    with pytest.raises(trotter.UsageError, match="memory"):
        trotter.Session(memroy="1G")
    assert capsys.readouterr().err == ""


def test_dump_and_bad_data_are_printed(session, capsys):
    Path("in").write_text("1\nx\n")
    session.execute("a = LOAD '$file' AS (n:int); DUMP a; b = LOAD '$file';", file="in")
    printed = capsys.readouterr()
    assert printed.out == "(1)\n()\n" and "not an int" in printed.err
    assert list(session["b"]) == [(b"1",), (b"x",)]


@pytest.mark.parametrize("text", ["`touch ran`", '"x"', "$y", "a\\$b'; sh touch ran;\n"])
def test_a_parameter_stays_text(session, text, capsys):
    session.bind("a", [(1,)]).execute("b = FOREACH a GENERATE $v;", v=trotter.quote(text))
    assert list(session["b"]) == [(text,)]
    if "'" not in text:
        assert list(session.execute("b = FOREACH a GENERATE '$v';", v=text)["b"]) == [(text,)]
    assert not os.listdir() and capsys.readouterr().err == ""


def test_a_reader_that_is_overtaken_gets_an_error(session):
    rows = iter(session.bind("a", [(n,) for n in range(5000)])["a"])
    next(rows)
    assert len(list(session["a"])) == 5000
    with pytest.raises(trotter.UsageError, match="one relation at a time"):
        list(rows)
    session.close()
    with pytest.raises(trotter.UsageError, match="closed"):
        list(session["a"])


@pytest.mark.parametrize("by_signal", [True, False])
def test_another_thread_runs_meanwhile_and_can_stop_the_job(session, by_signal):
    os.mkfifo("started")

    def stop():
        Path("started").read_text()
        os.kill(os.getpid(), signal.SIGINT) if by_signal else session.cancel()

    threading.Thread(target=stop).start()
    with pytest.raises(KeyboardInterrupt if by_signal else trotter.Cancelled):
        session.bind("a", [(1,)]).execute(
            "b = STREAM a THROUGH `sh -c 'echo > $here/started; exec sleep 600'`; STORE b INTO 'out';",
            here=os.getcwd(),
        )
    assert os.listdir() == ["started"]
    assert list(session["a"]) == [(1,)]


def test_sessions_do_not_use_up_the_time_zones(monkeypatch):
    monkeypatch.setenv("TZ", "/usr/share/zoneinfo/Asia/Tokyo")
    for _ in range(4100):
        with trotter.Session(threads=1) as session:
            [(when,)] = session.bind("a", [("2024-01-01",)], "t:datetime")["a"]
        assert when.utcoffset() == timedelta(hours=9)


def test_the_table_is_escaped_and_short(session):
    table = session.bind("a", [("<b>&", b"<i>\xff")] * 100)["a"]._repr_html_()
    assert table.count("<td>&lt;b&gt;&amp;</td><td>&lt;i&gt;\ufffd</td>") == 20


def test_a_trial_holds_stores_back_and_notices_a_wrong_alias(session):
    script = "a = LOAD 'no' AS (n:int); b = FILTER a BY n > 1; c = LIMIT b 5; STORE c INTO 'out'; mkdir x;"
    assert list(trotter.trial(script, {"a": [(1,), (2,)]})["c"]) == [(2,)]
    assert list(trotter.trial(script, {"b": [(0,)]})["c"]) == [(0,)]
    assert not os.listdir()
    with pytest.raises(trotter.ScriptError, match="aa"):
        trotter.trial(script, {"aa": [(1,)]})


def test_a_trial_runs_each_command_in_back_quotes_once(session):
    script = """%declare x `echo >> runs; wc -l < runs`
        %declare y `echo >> runs; wc -l < runs`
        a = LOAD 'no' AS (n:int); b = LOAD 'no' AS (m:int); c = FOREACH (CROSS a, b) GENERATE $x, $y;"""
    assert list(trotter.trial(script, {"a": [(0,)], "b": [(0,)]})["c"]) == [(1, 2)]
    assert Path("runs").read_text() == "\n\n"


def test_a_trial_replaces_loads_that_need_their_files(session):
    script = "a = LOAD 'no.csv' USING CSV(); b = LOAD 'no' AS (n:int); c = JOIN a BY k, b BY n;"
    tried = trotter.trial(script, {"a": [(1,)], "b": [(1,)]}, schemas={"a": "k:int"})
    assert list(tried["c"]) == [(1, 1)]
