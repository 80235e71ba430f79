"""An alias, as rows, as an Arrow stream and as a table."""

import html
from collections.abc import Generator
from contextlib import closing
from itertools import islice
from typing import Any

from . import _engine, _schemas

Row = tuple[Any, ...]

SHOWN_ROWS = 20
SHOWN_CHARACTERS = 200


class Relation:
    """Whatever its alias now stands for. Each reading computes it afresh."""

    def __init__(self, session: object, alias: str) -> None:
        self._session = session
        self.alias = alias

    def _fields(self) -> list[_schemas.Field] | None:
        return _engine.schema(self._session, self.alias)[2]

    @property
    def schema(self) -> str | None:
        """As in "name:chararray, age:int"; None if the relation has none."""
        fields = self._fields()
        return None if fields is None else _schemas.spell(fields)

    def __iter__(self) -> Generator[Row, None, None]:
        ticket = _engine.query(self._session, self.alias)
        try:
            while rows := _engine.fetch(self._session, ticket):
                yield from rows
        finally:
            _engine.finish(self._session, ticket)

    def head(self, count: int) -> list[Row]:
        """The first rows. The job stops once it has given them."""
        with closing(self.__iter__()) as rows:
            return list(islice(rows, count))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _engine.stream(self._session, self.alias)

    def __repr__(self) -> str:
        return f"<trotter.Relation {self.alias}>"

    def _repr_html_(self) -> str:
        names = [name or f"${i}" for i, (name, _, _) in enumerate(self._fields() or [])]
        rows = self.head(SHOWN_ROWS + 1)
        caption = self.alias + (f": the first {SHOWN_ROWS} rows" if len(rows) > SHOWN_ROWS else "")
        head = "".join(f"<th>{escape(name)}</th>" for name in names)
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(value)}</td>" for value in row) + "</tr>\n"
            for row in rows[:SHOWN_ROWS]
        )
        # The classes keep Jupyter from setting text between dollar signs as mathematics.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>\n'
            f"<thead><tr>{head}</tr></thead>\n<tbody>\n{body}</tbody></table>"
        )


def escape(value: object) -> str:
    if not isinstance(value, bytes):
        value = ("" if value is None else str(value)).encode(errors="surrogateescape")
    text = value.decode(errors="replace")
    return html.escape(text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "…")
