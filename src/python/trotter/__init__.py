"""Runs Pig Latin from Python. docs/python-package.md is the manual."""

from ._errors import Cancelled, Error, PartlyStored, RunError, ScriptError, UsageError
from ._relation import Relation
from ._session import Session, quote
from ._testing import trial

__all__ = [
    "Cancelled", "Error", "PartlyStored", "Relation", "RunError", "ScriptError", "Session", "UsageError",
    "quote", "trial",
]
