"""tests/system/package_test.py runs these, on a Python that has pytest and Arrow's clients."""

import pytest
import trotter


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with trotter.Session() as opened:
        yield opened
