"""Apache Pig's interface for embedded scripts: Pig.compile, bind, runSingle and PigStats.

Each run has a session of its own, as each in Apache Pig has its own aliases.
"""

import inspect
import io
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakSet

from ._errors import Error, RunError, UsageError
from ._session import Session, quote

Values = Mapping[str, object]
Properties = Values | str | None

STRING = r"'(?:[^'\\]|\\.)*'"
# Comments and strings are matched so that nothing is found inside them.
STORES = re.compile(
    rf"--[^\n]*|/\*.*?\*/|{STRING}|\bstore\s+(?P<alias>\w+)\s+into\s+(?P<location>{STRING})"
    rf"(?P<using>\s*using\s+[\w.$]+\s*(?:\((?:{STRING}|[^')])*\))?)?",
    re.IGNORECASE | re.DOTALL,
)

# What the command line and the calls of Pig have set, for every later run.
options: list[tuple[str, str | None]] = []
preamble: list[str] = []
failures: list[Error] = []
sessions: WeakSet[Session] = WeakSet()


def open_session(output: io.StringIO | None = None) -> Session:
    session = Session(output=output)
    sessions.add(session)
    for option, value in options:
        if option != "param":
            session.set(option, value)
    return session


def mentions(script: str, name: str) -> bool:
    return bool(re.search(rf"\$\{{?{re.escape(name)}\b", script))


class Tuple(tuple[Any, ...]):
    def get(self, index: int) -> Any:
        return self[index]

    def size(self) -> int:
        return len(self)

    def getAll(self) -> list[Any]:
        return list(self)


class TupleIterator:
    """Java's iterator and Python's. Untyped fields are text, so that float(str(field)) reads them."""

    def __init__(self, rows: Iterator[tuple[Any, ...]]) -> None:
        self._rows = rows
        self._ahead = next(rows, None)

    def hasNext(self) -> bool:
        return self._ahead is not None

    def __next__(self) -> Tuple:
        if self._ahead is None:
            raise StopIteration
        row, self._ahead = self._ahead, next(self._rows, None)
        return Tuple(v.decode(errors="surrogateescape") if isinstance(v, bytes) else v for v in row)

    def __iter__(self) -> "TupleIterator":
        return self

    next = __next__


class OutputStats:
    """One STORE. Its rows are read back from where it put them."""

    def __init__(self, store: re.Match[str], definitions: str) -> None:
        self._store = store
        self._definitions = definitions

    def getAlias(self) -> str:
        return self._store["alias"]

    def getLocation(self) -> str:
        return self._store["location"][1:-1]

    def getName(self) -> str:
        return os.path.basename(self.getLocation().rstrip("/"))

    def iterator(self) -> TupleIterator:
        load = f"{self._definitions}stored = LOAD {self._store['location']} {self._store['using'] or ''};"
        return TupleIterator(iter(open_session().execute(load.replace("$", "\\$"))["stored"]))

    def getNumberRecords(self) -> int:
        return sum(1 for _ in self.iterator())


class PigStats:
    def __init__(self, query: "Query", error: Error | None, seconds: float) -> None:
        self._query = query
        self._error = error
        self._seconds = seconds

    def isSuccessful(self) -> bool:
        return self._error is None

    def getReturnCode(self) -> int:
        return self._error.exit_status if self._error else 0

    def getErrorMessage(self) -> str | None:
        return self._error.message if self._error else None

    def getAllErrorMessages(self) -> list[str]:
        return [self._error.message] if self._error else []

    def getDuration(self) -> int:
        return round(self._seconds * 1000)

    def getOutputStats(self) -> list[OutputStats]:
        if self._error:  # What lies there may be an earlier run's.
            raise RunError(f"the run failed, so it has no results: {self._error.message}")
        expanded = self._query.expand()
        definitions = re.findall(
            rf"^\s*(?:register\s|define\s+\w+\s+[\w.$]+\s*[(;](?![^;]*\breturns\b))(?:{STRING}|[^';])*;",
            expanded, re.IGNORECASE | re.MULTILINE,
        )
        found = STORES.finditer(expanded)
        return [OutputStats(store, "".join(definitions)) for store in found if store["alias"]]

    def getOutputLocations(self) -> list[str]:
        return [output.getLocation() for output in self.getOutputStats()]

    def getOutputNames(self) -> list[str]:
        return [output.getName() for output in self.getOutputStats()]

    def getNumberRecords(self, location: str) -> int:
        found = [out for out in self.getOutputStats() if location in (out.getLocation(), out.getName())]
        return found[0].getNumberRecords() if found else -1

    def getRecordWritten(self) -> int:
        return sum(output.getNumberRecords() for output in self.getOutputStats())

    def result(self, alias: str) -> OutputStats:
        for output in self.getOutputStats():
            if output.getAlias() == alias:
                return output
        raise UsageError(f'the script has no STORE of "{alias}"')


class Query:
    """A script with one set of values."""

    def __init__(self, pig: "Pig", values: Values) -> None:
        self._pig = pig
        self._values = {name: str(value) for name, value in values.items()}

    def execute(self, session: Session) -> Session:
        script = self._pig.script
        session._define(self._values)
        # As in Apache Pig, -p wins. One that is meant for another script must not count as unused.
        reads_others = re.search(r"^\s*(import|run|exec)\s", script, re.IGNORECASE | re.MULTILINE)
        for option, value in options:
            name = (value or "").split("=")[0].strip()
            if option == "param" and (reads_others or mentions(script, name)):
                session.set(option, value)
        session._run(script, self._pig.name)
        return session

    def expand(self) -> str:
        text = io.StringIO()
        with open_session(text) as session:
            session.set("dryrun")
            # A command may answer differently a second time, and so name another run's output.
            session.set("refuse-back-quotes")
            try:
                self.execute(session)
            except UsageError as error:
                raise UsageError(
                    "the outputs of a script with a command in back quotes cannot be listed; "
                    "compute the value in the driver, and bind it"
                ) from error
        return text.getvalue()

    def run(self) -> PigStats:
        """A mistake in the script is raised. A failure of the job is printed, and kept in the result."""
        started = time.monotonic()
        try:
            with open_session() as session:
                self.execute(session)
        except RunError as error:
            print(error, file=sys.stderr)
            failures.append(error)
            return PigStats(self, error, time.monotonic() - started)
        return PigStats(self, None, time.monotonic() - started)


class BoundScript:
    def __init__(self, queries: list[Query]) -> None:
        self._queries = queries

    def run(self, properties: Properties = None) -> list[PigStats]:
        """Runs the script for each set of values in turn. `properties` may name a file."""
        if isinstance(properties, str):
            options.append(("propertyFile", properties))
        else:
            for key, value in (properties or {}).items():
                Pig.set(key, value)
        return [query.run() for query in self._queries]

    def runSingle(self, properties: Properties = None) -> PigStats:
        if len(self._queries) != 1:
            raise UsageError(f"{len(self._queries)} sets of values are bound, so call run()")
        return self.run(properties)[0]

    def _inspect(self, command: str) -> None:
        for query in self._queries[:1]:
            with open_session() as session:
                session.set("check")
                query.execute(session).set("check", False)
                session.execute(command)

    def describe(self, alias: str) -> None:
        self._inspect(f"DESCRIBE {alias};")

    def explain(self) -> None:
        self._inspect("EXPLAIN @;")

    def illustrate(self) -> None:
        self._inspect("ILLUSTRATE @;")


class Pig:
    def __init__(self, script: str, name: str) -> None:
        self.script = "".join(preamble) + script
        self.name = name

    @staticmethod
    def compile(first: str, script: str | None = None, /) -> "Pig":
        """Takes a script, or a name and a script."""
        return Pig(first, "script") if script is None else Pig(script, first)

    @staticmethod
    def compileFromFile(first: str, path: str | None = None, /) -> "Pig":
        return Pig(Path(path or first).read_text(encoding="utf-8-sig"), first)

    def bind(self, values: Values | Sequence[Values] | None = None) -> BoundScript:
        """With no values, each parameter is the caller's variable of that name."""
        if values is None:
            caller = inspect.stack(0)[1].frame
            seen = {**caller.f_globals, **caller.f_locals}
            values = {name: value for name, value in seen.items() if mentions(self.script, name)}
        sets = [values] if isinstance(values, Mapping) else values
        return BoundScript([Query(self, one) for one in sets])

    @staticmethod
    def fs(command: str) -> int:
        """Runs a file command such as "rmr out", and gives 0 if it succeeded."""
        words = ["-" + command.split()[0].lstrip("-"), *map(quote, command.split()[1:])]
        try:
            with open_session() as session:
                session.execute(f"fs {' '.join(words)};")
        except RunError as error:
            print(error, file=sys.stderr)
            return 1
        return 0

    @staticmethod
    def set(key: str, value: object) -> None:
        options.append(("define", f"{key}={value}"))

    @staticmethod
    def define(alias: str, definition: str) -> None:
        preamble.append(f"DEFINE {alias} {definition}; ")

    @staticmethod
    def registerJar(path: str) -> None:
        preamble.append(f"REGISTER {quote(path)}; ")

    @staticmethod
    def registerUDF(path: str, namespace: str | None = None) -> None:
        preamble.append(f"REGISTER {quote(path)} USING python{f' AS {namespace}' if namespace else ''}; ")
