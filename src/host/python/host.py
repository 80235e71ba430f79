"""Runs a user's Python functions for Trotter, which embeds this file.

The first two arguments are the descriptors of the exchange. Standard input is at its end and
standard output is Trotter's standard error, so the user's code may do with them as it likes.

A request is a pickled tuple. It is read in full before any of its reply is written.

    ("load", path, source, may_recur) -> [(name, parameters, schema, summary), ...]
    ("schema", name, field, ...)                 -> a field, or the text of one
    ("call", name, arguments, ...)               -> one value for each tuple of arguments

A "load" that comes again does not run the file again. It gives the same list, or None if running the
file now could end differently.

Replies are as src/host/process.h describes them. After a failure the process ends.
"""

from __future__ import annotations

import datetime
import decimal
import gc
import linecache
import numbers
import os
import pickle
import re
import reprlib
import struct
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

# As TrType numbers them.
(NULL, BOOLEAN, INT, LONG, FLOAT, DOUBLE, DATETIME, BYTEARRAY, CHARARRAY, BIGINTEGER, BIGDECIMAL,
 MAP, TUPLE, BAG) = range(14)
# The numbers that Apache Pig gives the same types.
PIG_TYPES = (1, 5, 10, 15, 20, 25, 30, 50, 55, 65, 70, 100, 110, 120)

DEEPEST_VALUE = 200
LONGEST_DETAIL = 1900  # Bytes; Trotter's errors hold little more.
HOST_FILE = "<trotter>"
VARIADIC = 4  # Among the flags of a code object.

Function = Callable[..., Any]


class Refusal(Exception):
    """A mistake that we found ourselves, which needs no traceback."""


# ---- Values from Trotter ----


class Untyped(bytes):
    """A bytearray, which also offers the ways in which older functions turn one into text."""

    __slots__ = ()

    def tostring(self) -> str:
        return self.decode("utf-8", "surrogateescape")

    __str__ = tostring


MAKERS: dict[int, Callable[[bytes], object]] = {
    BYTEARRAY: Untyped,
    CHARARRAY: lambda data: data.decode("utf-8", "surrogateescape"),
    DATETIME: lambda data: datetime.datetime.fromisoformat(data.decode().replace("Z", "+00:00")),
    BIGINTEGER: lambda data: int(decimal.Decimal(data.decode())),  # int() limits a text's digits.
    BIGDECIMAL: lambda data: decimal.Decimal(data.decode()),
}


class Request(pickle.Unpickler):
    def persistent_load(self, pid: Any) -> object:
        return MAKERS[pid[0]](pid[1])


# ---- Values for Trotter ----

# A code in the high four bits, and a number that always takes eight bytes. Integers are
# zigzagged. The codes of the usual types are worked out here, which saves time.
head = struct.Struct("<BQ").pack
real = struct.Struct("<Bd").pack
PLAIN_DOUBLE, SPELLED = 14, 15
CODES = [kind << 4 | 8 for kind in range(16)]
INT_CODE, LONG_CODE, DOUBLE_CODE, TEXT_CODE = (CODES[kind] for kind in (INT, LONG, PLAIN_DOUBLE, CHARARRAY))
NONE = bytes(1)


def encode_text(kind: int, text: str) -> bytes:
    return head(CODES[SPELLED], kind) + encode(text)


def encode(value: Any, depth: int = 0) -> bytes:
    kind = type(value)
    if kind is str:
        data: bytes = value.encode("utf-8", "surrogateescape")
        return head(TEXT_CODE, len(data)) + data
    if kind is int:
        number = value + value if value >= 0 else ~(value + value)
        if number <= 0xFFFFFFFF:
            return head(INT_CODE, number)
        if number < 1 << 64:
            return head(LONG_CODE, number)
        return encode_text(BIGINTEGER, str(decimal.Decimal(value)))
    if kind is float:
        return real(DOUBLE_CODE, value)
    if value is None:
        return NONE
    if kind is bool:
        return head(CODES[BOOLEAN], 2 * value)
    if depth >= DEEPEST_VALUE:
        raise Refusal(f"it returned a value more than {DEEPEST_VALUE} levels deep")
    if kind is tuple or kind is list:
        members = [encode(member, depth + 1) for member in value]
        return head(CODES[TUPLE if kind is tuple else BAG], len(members)) + b"".join(members)
    return encode_rare(value, depth)


def encode_map(mapping: Mapping[Any, Any], depth: int) -> bytes:
    if None in mapping:
        raise Refusal("it returned a dict with None as a key")
    pairs = {as_key(key): member for key, member in mapping.items()}
    if len(pairs) < len(mapping):
        raise Refusal("it returned a dict with two keys that are the same as text")
    return head(CODES[MAP], 2 * len(pairs)) + b"".join(
        encode(str.__str__(key)) + encode(member, depth + 1) for key, member in pairs.items()
    )


def as_key(key: object) -> str:
    return key.decode("utf-8", "surrogateescape") if isinstance(key, bytes) else str(key)


def in_order(members: Iterable[Any]) -> list[Any]:
    """A set's own order differs from run to run."""
    try:
        return sorted(members)
    except TypeError:
        return sorted(members, key=repr)


# The first row that fits turns a value into one that encode knows.
STAND_INS: list[tuple[Any, Callable[[Any], object]]] = [
    (str, str.__str__),
    (tuple, tuple),
    (numbers.Integral, int),
    (numbers.Real, float),
    ((set, frozenset), in_order),
    (Iterable, list),
]


def encode_rare(value: Any, depth: int) -> bytes:
    if isinstance(value, (bytes, bytearray)):
        return head(CODES[BYTEARRAY], len(value)) + value
    if isinstance(value, Mapping):
        return encode_map(value, depth)
    if isinstance(value, datetime.date):
        return encode_text(DATETIME, value.isoformat())
    if isinstance(value, decimal.Decimal):
        return encode_text(BIGDECIMAL, str(value))
    for kinds, convert in STAND_INS:
        if isinstance(value, kinds):
            return encode(convert(value), depth)
    if hasattr(value, "__array__"):  # Such as NumPy's booleans.
        return encode(value.item(), depth + 1)
    raise Refusal(f"it returned a value of type {type(value).__name__}, which has no Pig type")


# ---- Schemas, with the names that Apache Pig's Java classes have ----


class FieldSchema:
    def __init__(self, described: tuple[Any, ...]) -> None:
        self.alias: str | None = described[0]
        self.type = PIG_TYPES[described[1]]
        self.tuple_name: str | None = described[2]
        self.schema = Schema(described[3:]) if described[3:] else None

    def described(self) -> tuple[Any, ...]:
        fields = [field.described() for field in self.schema or ()]
        return (self.alias, PIG_TYPES.index(self.type), self.tuple_name, *fields)


class Schema:
    def __init__(self, described: Iterable[tuple[Any, ...]]) -> None:
        self.fields = [FieldSchema(field) for field in described]

    def __iter__(self) -> Iterator[FieldSchema]:
        return iter(self.fields)

    def size(self) -> int:
        return len(self.fields)

    def getFields(self) -> list[FieldSchema]:
        return self.fields

    def getField(self, index: int) -> FieldSchema:
        return self.fields[index]

    __len__ = size
    __getitem__ = getField


def describe(answer: object) -> object:
    """What a schema function returned, as one field."""
    if isinstance(answer, Schema) and len(answer) <= 1:
        return answer[0].described() if answer else None
    if isinstance(answer, Schema):
        return (None, TUPLE, None, *(field.described() for field in answer))
    if isinstance(answer, FieldSchema):
        return answer.described()
    if answer is None or isinstance(answer, str):
        return answer
    raise Refusal(f"its schema function returned a value of type {type(answer).__name__}, not a schema")


# ---- What the user's file finds defined ----


def marker(attribute: str) -> Callable[[str], Callable[[Function], Function]]:
    def decorator(text: str) -> Callable[[Function], Function]:
        if not isinstance(text, str):
            raise TypeError(f'@{attribute} needs a text in parentheses, as in @{attribute}("n:int")')

        def mark(function: Function) -> Function:
            setattr(function, attribute, text)
            return function

        return mark

    return decorator


DECORATORS = {name: marker(name) for name in ("outputSchema", "outputSchemaFunction", "schemaFunction")}


class udf_logging:
    """Apache Pig's pig_util has these. We keep no log, so they have nothing to do."""

    set_log_level_error = set_log_level_warn = staticmethod(lambda: None)
    set_log_level_info = set_log_level_debug = staticmethod(lambda: None)


def add_module(name: str, members: Mapping[str, object]) -> dict[str, Any]:
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members)
    return vars(module)


def is_offered(name: str, value: object) -> bool:
    if name.startswith("__") or name in DECORATORS or not callable(value) or isinstance(value, type):
        return False
    if isinstance(getattr(value, "schemaFunction", None), str):
        return False
    return isinstance(value, types.FunctionType) or isinstance(getattr(value, "outputSchema", None), str)


def takes_nothing(function: Function) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and code.co_argcount == 0 and not code.co_flags & VARIADIC


def parameters(function: Function) -> str:
    """As TrFunction.takes spells them. Like Apache Pig, we drop arguments where none are taken."""
    if not isinstance(function, types.FunctionType) or takes_nothing(function):
        return "any?..."
    code = function.__code__
    required = code.co_argcount - len(function.__defaults__ or ())
    names = code.co_varnames[: code.co_argcount]
    spelled = [f"{name}:any" + "?" * (i >= required) for i, name in enumerate(names)]
    return ", ".join(spelled + ["any?..."] * bool(code.co_flags & VARIADIC))


def listing(name: str, function: Function) -> tuple[str, str, str | None, str]:
    usual = None if hasattr(function, "outputSchemaFunction") else "bytearray"
    summary = (function.__doc__ or "").strip().partition("\n")[0]
    return name, parameters(function), getattr(function, "outputSchema", usual), summary


# ---- Requests ----


FILE_EVENTS = ("open", "os.listdir", "os.scandir", "os.mkdir", "os.stat", "sqlite3.connect")
CHILD_EVENTS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")


def version(path: Any) -> object:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


def watch_files(work: Callable[[], None]) -> Callable[[], bool]:
    """Does the work, and returns a test of whether all files that it looked at are still the same."""
    paths: set[Any] = set()
    events = {*FILE_EVENTS, *CHILD_EVENTS}

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event in events and "importlib" not in sys._getframe(1).f_code.co_filename:
            if event in CHILD_EVENTS:
                paths.add(None)
            elif not isinstance(arguments[0], int):
                paths.add(os.path.abspath(arguments[0] or "."))

    def stat(path: Any, **options: Any) -> os.stat_result:
        note("os.stat", (path,))  # Python has no such event of its own.
        return usual_stat(path, **options)

    sys.addaudithook(note)
    usual_stat, os.stat = os.stat, stat
    work()
    events.clear()
    os.stat = usual_stat
    versions = {path: version(path) for path in paths - {None}}
    return lambda: None not in paths and all(version(path) == versions[path] for path in versions)


class Host:
    def __init__(self) -> None:
        self.names: dict[str, Any] = {}
        self.file: tuple[str, bytes] | None = None
        self.is_current: Callable[[], bool] = lambda: False
        self.arguments: tuple[Any, ...] | None = None  # Of the call that failed.

    def load(self, path: str, source: bytes, may_recur: bool) -> list[bytes]:
        file = (path, source)
        if self.file:
            if file != self.file or not self.is_current():
                return [NONE]
        elif may_recur:
            self.is_current = watch_files(lambda: self.run(*file))
        else:
            self.run(*file)
        self.file = file
        return [encode([listing(*named) for named in self.names.items() if is_offered(*named)])]

    def run(self, path: str, source: bytes) -> None:
        more = os.environ.get("JYTHONPATH", "").split(":")
        sys.path[:0] = [os.path.dirname(path), os.getcwd(), *filter(None, more)]
        sys.argv = [path]
        add_module("pig_util", {**DECORATORS, "udf_logging": udf_logging})
        # Files that are also programs test for this name, which Apache Pig gives them.
        self.names = add_module("__lib__", {**DECORATORS, "__file__": path})
        exec(compile(source, path, "exec", dont_inherit=True), self.names)

    def schema(self, name: str, *fields: tuple[Any, ...]) -> list[bytes]:
        wanted = self.names[name].outputSchemaFunction
        labelled = (each for each in self.names.values() if getattr(each, "schemaFunction", None) == wanted)
        function = next(labelled, self.names.get(wanted))
        if not callable(function):
            raise Refusal(f'its schema function "{wanted}" does not exist')
        return [encode(describe(function(Schema(fields))))]

    def call(self, name: str, *rows: tuple[Any, ...]) -> list[bytes]:
        function = self.names[name]
        if takes_nothing(function):
            rows = ((),) * len(rows)
        results: list[bytes] = []
        try:
            # Each is encoded at once, as the next call may change what this one returned.
            for arguments in rows:
                results.append(encode(function(*arguments)))
        except BaseException:
            self.arguments = rows[len(results)]
            raise
        return results


# ---- Failures ----

PYTHON_2_SYNTAX = re.compile(
    r"\b(print|exec)\s+[^\s(=]|\bexcept\b[^:(]*,|\bexcept\s*\(.*\)\s*,|\braise\s+\w+\s*,|<>|`|\b\d+L\b"
    r"|\bur['\"]|\b0\d+\b|\blambda\s*\("
)
PYTHON_2_MEMBERS = re.compile(
    r"'(iter(items|keys|values)|has_key|maxint|setdefaultencoding|cmp|reload|urllib2|urlparse|cPickle"
    r"|c?StringIO)'|'(long|unicode|basestring|unichr|xrange|reduce)' is not defined"
    r"|'str' object has no attribute 'decode'"
)


def hint_for(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        is_old = isinstance(error, TabError) or bool(PYTHON_2_SYNTAX.search(error.text or ""))
    else:
        is_missing = isinstance(error, (AttributeError, NameError, ImportError))
        is_old = is_missing and bool(PYTHON_2_MEMBERS.search(str(error)))
    if is_old:
        return "This looks like Python 2. Register the file USING jython."
    if isinstance(error, ImportError) and error.name in ("java", "javax", "org", "com"):
        return "To import Java classes, register the file USING jython."
    return ""


def explain(error: BaseException, arguments: tuple[Any, ...] | None) -> tuple[str, str, str]:
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__)
        if frame.filename != HOST_FILE and not frame.filename.startswith("<frozen ")
    ]
    lines = traceback.StackSummary.from_list(frames).format()
    if isinstance(error, SyntaxError):
        if error.filename and error.lineno and not error.text:
            error.text = linecache.getline(error.filename, error.lineno)
        lines += traceback.format_exception_only(type(error), error)[:-1]
    closing = ""
    if arguments is not None:
        closing = f"The arguments were ({', '.join(map(reprlib.repr, arguments[:8]))})."
    while len(lines) > 1 and len(repr(lines).encode()) + len(closing) > LONGEST_DETAIL:
        del lines[0]
    opening = "Traceback (most recent call last):\n" if lines else ""
    detail = (opening + "".join(lines) + closing).rstrip()

    said = " ".join(str(error).split())
    name = type(error).__name__
    message = said if isinstance(error, Refusal) else f"{name}: {said}" if said else name
    hint = hint_for(error)
    if not hint and isinstance(error, TypeError) and any(isinstance(a, Untyped) for a in arguments or ()):
        hint = "A field without a type arrives as bytes. Declare its type, or cast it: (chararray)x."
    return printable(message), printable(detail), hint


def printable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def flush_prints() -> None:
    for stream in (sys.stdout, sys.stderr):
        if not getattr(stream, "closed", True):
            stream.flush()


def main() -> None:
    request_fd, reply_fd = int(sys.argv[1]), int(sys.argv[2])
    os.set_inheritable(request_fd, False)
    os.set_inheritable(reply_fd, False)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[attr-defined]
    # A bag is a great many tuples at once, which would set off collections that find nothing.
    gc.set_threshold(50_000)
    host = Host()
    with open(request_fd, "rb") as requests, open(reply_fd, "wb") as replies:
        failure = None
        while not failure and requests.peek(1):
            try:
                verb, *operands = Request(requests).load()
                values = getattr(host, verb)(*operands)
                del operands
            except BaseException as error:
                failure = explain(error, host.arguments)
                values = []
            flush_prints()
            replies.write(encode(failure))
            replies.write(b"".join(values))
            replies.flush()


if __name__ == "__main__":
    main()
