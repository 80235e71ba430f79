"""A session of the interpreter."""

import codecs
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, TextIO

from . import _engine, _inputs
from ._errors import UsageError
from ._relation import Relation

Script = str | os.PathLike[str]

OPTIONS_WITH_UNDERSCORES = "param_file", "stop_on_failure"


def quote(text: str) -> str:
    """A string literal, quotes included, for a parameter that must stay text whatever it holds."""
    return "'" + re.sub(r"[\\'$\x00-\x1f]", lambda found: f"\\u{ord(found[0]):04x}", text) + "'"


def spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def writer(find: Callable[[], TextIO]) -> Callable[[bytes], None]:
    """The file is looked up for each write, as notebooks and tests replace sys.stdout."""
    decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")

    def write(data: bytes) -> None:
        find().write(decoder.decode(data))
        find().flush()

    return write


class Store(NamedTuple):
    """A TrStore."""

    alias: str
    location: str
    path: str
    function: str
    options: list[str]
    plugins: list[str]


class Session:
    """Keeps aliases, macros and parameters until it is closed. It serves one call at a time.

    Options have the command line's long names: Session(memory="1G", strict=True, temp_dir="/scratch").
    DUMP prints to `output`, or sys.stdout. Bad data is reported to `reports`, or sys.stderr.
    """

    def __init__(
        self, *, output: TextIO | None = None, reports: TextIO | None = None, **options: object
    ) -> None:
        self._handle = _engine.open(
            writer(lambda: output or sys.stdout), writer(lambda: reports or sys.stderr)
        )
        for option, value in options.items():
            self.set(option, value)

    def set(self, option: str, value: object = None) -> None:
        """A list sets the option once for each item, and a mapping once for each KEY=VALUE."""
        if option not in OPTIONS_WITH_UNDERSCORES:
            option = option.replace("_", "-")
        if isinstance(value, Mapping):
            value = [f"{key}={spell(item)}" for key, item in value.items()]
        for item in value if isinstance(value, list) else [value]:
            _engine.set(self._handle, option, None if item is None else spell(item))

    def execute(self, script: Script, /, **params: object) -> "Session":
        """Runs Pig Latin, or the file that a Path names, with its STOREs."""
        self._define(params)
        self._run(script, "script")
        return self

    def _define(self, params: Mapping[str, object]) -> None:
        for name, value in params.items():
            if value is None or not re.fullmatch(r"[^\W\d]\w*", name):
                raise UsageError(f"{name}={value!r} cannot be a parameter")
        for name, value in params.items():
            # -p would expand $names, drop quotes around the value, and run what is in back quotes.
            text = spell(value).replace("$", "\\$")
            if text.startswith(("'", '"', "`")):
                self.set("param", "trotter_nothing=")
                text = "${trotter_nothing}" + text
            self.set("param", f"{name}={text}")

    def _run(self, script: Script, name: str) -> None:
        if isinstance(script, str):
            _engine.execute(self._handle, script, os.fsencode(name))
        else:
            _engine.execute(self._handle, None, os.fsencode(script))

    def _stores(self) -> list[Store]:
        stores: list[Store] = []
        while found := _engine.store(self._handle, len(stores)):
            names, options, plugins = ([os.fsdecode(text) for text in texts] for texts in found)
            alias, location, path, function = names
            stores.append(Store(alias, location, path, function, options, plugins))
        return stores

    def _replay_back_quotes(self, earlier: "Session") -> None:
        _engine.replay_back_quotes(self._handle, earlier._handle)

    def bind(
        self, alias: str, rows: _inputs.Rows, schema: str | None = None, *, override: bool = False
    ) -> "Session":
        """Makes tuples or an Arrow stream a relation. With `override`, scripts cannot assign to it."""
        _engine.bind(self._handle, alias, *_inputs.prepare(rows, schema), override)
        return self

    def __getitem__(self, alias: str) -> Relation:
        return Relation(self._handle, alias)

    __iter__: Callable[["Session"], Iterator[str]] | None = None  # __getitem__ takes no numbers.

    def cancel(self) -> None:
        """Stops the call under way. Any thread may call this."""
        _engine.cancel(self._handle)

    def close(self) -> None:
        _engine.close(self._handle)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()
