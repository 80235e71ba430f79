"""Turns what is bound into a schema, and a function that starts it afresh for each job."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, runtime_checkable

from . import _engine, _schemas
from ._errors import UsageError


@runtime_checkable
class ArrowStream(Protocol):
    def __arrow_c_stream__(self) -> object: ...


Rows = ArrowStream | Iterable[Sequence[object]]
Opener = Callable[[], object]


def once(source: object) -> Opener:
    unread = [source]

    def take() -> object:
        if not unread:
            raise UsageError("it can be read only once; bind a list or a table instead")
        return unread.pop()

    return take


def prepare_arrow(source: ArrowStream) -> tuple[str, Opener]:
    first = source.__arrow_c_stream__()
    form, _, columns = shape = _engine.arrow_schema(first)
    if form != "+s":
        raise UsageError("a relation is bound to a table, not to one column")

    def reopen() -> object:
        stream = source.__arrow_c_stream__()
        if _engine.arrow_schema(stream) != shape:
            raise UsageError("its columns have changed since it was bound")
        return stream

    is_reader = isinstance(source, Iterator) or hasattr(source, "read_next_batch")
    return _schemas.from_arrow(columns), once(first) if is_reader else reopen


def prepare(rows: Rows, schema: str | None) -> tuple[str, Opener]:
    if isinstance(rows, ArrowStream):
        own, opener = prepare_arrow(rows)
        return schema or own, opener
    if schema and isinstance(rows, Iterator):
        return schema, once(rows)
    kept = rows if schema else list(rows)
    return schema or _schemas.from_rows(list(kept)), lambda: iter(kept)
