from pathlib import Path

import trotter

SCRIPT = Path(__file__).with_name("rank.pig")
PARAMS = {"before": "unread", "after": "unwritten", "damping": 0.5}


def test_a_page_shares_its_rank_among_its_links() -> None:
    pages = [("a", [("b",), ("c",)], 2.0), ("b", [("c",)], 1.0), ("c", [("a",)], 1.0)]
    session = trotter.trial(SCRIPT, {"pages": pages}, params=PARAMS)
    assert sorted(session["votes"]) == [("a", 1.0), ("b", 1.0), ("c", 1.0), ("c", 1.0)]
    assert {page: rank for page, _, rank in session["ranks"]} == {"a": 1.0, "b": 1.0, "c": 1.5}


def test_a_page_that_nothing_links_to_keeps_the_least_rank() -> None:
    session = trotter.trial(SCRIPT, {"pages": [("a", [("b",)], 1.0)]}, params=PARAMS)
    assert list(session["ranks"]) == [("a", [("b",)], 0.5)]
