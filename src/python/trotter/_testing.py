"""Runs a script on a test's own rows, as PigUnit does."""

import io
from collections.abc import Mapping

from ._errors import Error
from ._inputs import Rows
from ._session import Script, Session


def trial(
    script: Script, inputs: Mapping[str, Rows] | None = None, *, params: Mapping[str, object] | None = None,
    schemas: Mapping[str, str] | None = None, strict: bool = True,
) -> Session:
    """A session in which the script has defined its aliases, and no STORE or command has run.

    Each alias in `inputs` has those rows, with the schema in `schemas` or else the script's own.
    """
    given, values, known = dict(inputs or {}), dict(params or {}), dict(schemas or {})
    session = Session(check=True, strict=strict)
    for alias, rows in given.items():
        schema = known.get(alias) or own_schema(session, script, alias, values, known)
        session.bind(alias, rows, schema, override=True)
    return session.execute(script, **values)


def own_schema(
    session: Session, script: Script, alias: str, params: dict[str, object], known: dict[str, str]
) -> str | None:
    """Asks a session of its own. What back quotes print there is kept for `session`, so each runs once."""
    with Session(check=True, reports=io.StringIO()) as probe:
        probe._replay_back_quotes(session)
        for name, schema in known.items():
            probe.bind(name, [], schema, override=True)
        try:
            probe.execute(script, **params)
        except Error as mistake:
            try:  # What failed may come later, and be replaced too.
                return probe[alias].schema
            except Error:
                raise mistake from None
        finally:
            session._replay_back_quotes(probe)
        return probe[alias].schema
