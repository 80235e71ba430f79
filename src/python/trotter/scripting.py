"""Apache Pig's interface for embedded scripts: Pig.compile, bind, runSingle and PigStats.

Each run has a session of its own, as each in Apache Pig has its own aliases.
"""

import inspect
import os
import re
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakSet

from ._errors import Error, RunError, UsageError
from ._session import Session, Store, quote

Values = Mapping[str, object]
Properties = Values | str | None
Options = list[tuple[str, str | None]]

# What the command line and the calls of Pig have set, for every later run.
options: Options = []
preamble: list[str] = []
failures: list[Error] = []
sessions: WeakSet[Session] = WeakSet()


def open_session(own: Options | None = None) -> Session:
    """`own` are the options of this session alone."""
    session = Session()
    sessions.add(session)
    for option, value in options + (own or []):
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

    def __init__(self, store: Store, own: Options) -> None:
        self._store = store
        self._own = own

    def getAlias(self) -> str:
        return self._store.alias

    def getLocation(self) -> str:
        return self._store.location

    def getName(self) -> str:
        return os.path.basename(self.getLocation().rstrip("/"))

    def iterator(self) -> TupleIterator:
        store = self._store
        if store.location == "-":
            raise UsageError("rows that were stored into '-' cannot be read back")
        # LOAD takes globs, and splits a list of them at any comma outside braces.
        pattern = re.sub(r"[][{}*?,\\]", r"\\\g<0>", store.path).replace("\\,", "{\\,}")
        function = store.function.replace("$", "\\$")
        script = "".join(f"REGISTER {quote(plugin)}; " for plugin in store.plugins)
        script += f"stored = LOAD {quote(pattern)} USING {function}({', '.join(map(quote, store.options))});"
        return TupleIterator(iter(open_session(self._own).execute(script)["stored"]))

    def getNumberRecords(self) -> int:
        return sum(1 for _ in self.iterator())


class PigStats:
    def __init__(self, outputs: list[OutputStats], error: Error | None, seconds: float) -> None:
        self._outputs = outputs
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
        return list(self._outputs)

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

    def run(self, own: Options) -> PigStats:
        """A mistake in the script is raised. A failure of the job is printed, and kept in the result."""
        started = time.monotonic()
        try:
            with open_session(own) as session:
                outputs = [OutputStats(store, own) for store in self.execute(session)._stores()]
        except RunError as error:
            print(error, file=sys.stderr)
            failures.append(error)
            return PigStats([], error, time.monotonic() - started)
        return PigStats(outputs, None, time.monotonic() - started)


class BoundScript:
    def __init__(self, queries: list[Query]) -> None:
        self._queries = queries

    def run(self, properties: Properties = None) -> list[PigStats]:
        """Runs the script for each set of values in turn. `properties`, or the file that it names, hold
        for this call alone."""
        if isinstance(properties, str):
            own: Options = [("propertyFile", properties)]
        else:
            own = [("define", f"{key}={value}") for key, value in (properties or {}).items()]
        return [query.run(own) for query in self._queries]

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
