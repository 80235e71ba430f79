"""Runs Pig Latin from Python. docs/python-package.md is the manual."""

from . import _engine
from ._errors import Cancelled, Error, PartlyStored, RunError, ScriptError, UsageError
from ._relation import Relation
from ._session import Session, quote
from ._testing import trial

__version__ = _engine.version
__all__ = [
    "Cancelled", "Error", "PartlyStored", "Relation", "RunError", "ScriptError", "Session", "UsageError",
    "quote", "trial",
]
