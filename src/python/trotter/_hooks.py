"""What the C code asks Python to do."""

import reprlib
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from numbers import Integral, Real
from typing import NoReturn

from ._errors import Cancelled, Error, PartlyStored, RunError, ScriptError, UsageError

# In the order of TrType.
TYPES = (
    "null", "boolean", "int", "long", "float", "double", "datetime", "bytearray", "chararray", "biginteger",
    "bigdecimal", "map", "tuple", "bag",
)
# By TrStatus.
ERRORS: dict[int, type[Error]] = {2: PartlyStored, 3: UsageError, 4: ScriptError, 5: Cancelled}
CLASSES: list[tuple[type, str]] = [
    (bool, "boolean"), (str, "chararray"), (Real, "double"), (date, "datetime"), (bytes, "bytearray"),
    (bytearray, "bytearray"), (Decimal, "bigdecimal"), (dict, "map"), (tuple, "tuple"), (list, "bag"),
]


def error(
    status: int, message: bytes, detail: bytes, hint: bytes, file: bytes, line: int, column: int,
    report: bytes, cause: BaseException | None,
) -> BaseException:
    if cause is not None and not isinstance(cause, Exception):
        return cause
    made = ERRORS.get(status, RunError)(report.decode(errors="replace").removeprefix("trotter: ").rstrip())
    made.message, made.detail, made.hint, made.file = (
        text.decode(errors="replace") for text in (message, detail, hint, file)
    )
    made.line, made.column, made.__cause__ = line, column, cause
    return made


def summary(raised: BaseException) -> bytes:
    text = str(raised) if isinstance(raised, Error) else f"{type(raised).__name__}: {raised}"
    return text.encode(errors="replace")


def instant(milliseconds: int, offset: int) -> datetime:
    ahead = timedelta(seconds=offset)
    return datetime(1970, 1, 1, tzinfo=timezone(ahead)) + (ahead + timedelta(milliseconds=milliseconds))


def big_number(text: str, is_integer: int) -> int | Decimal:
    return int(Decimal(text)) if is_integer else Decimal(text)  # int(text) limits the digits.


def printed(value: object, code: int) -> str | None:
    """A datetime or a big number as a cast reads it, or None if the value is of another kind."""
    if isinstance(value, str):
        return value
    if TYPES[code] != "datetime":
        if isinstance(value, Integral):
            return str(Decimal(int(value)))
        return str(value) if TYPES[code] == "bigdecimal" and isinstance(value, (Decimal, float)) else None
    if isinstance(value, datetime):
        return value.isoformat(timespec="milliseconds") + ("Z" if value.utcoffset() is None else "")
    return f"{value}T00:00:00Z" if isinstance(value, date) else None


def entries(mapping: dict[object, object]) -> tuple[object, ...]:
    return tuple(part for entry in mapping.items() for part in entry)


def type_name(value: object) -> str:
    if isinstance(value, Integral) and not isinstance(value, bool):
        return "long" if -(2**63) <= int(value) < 2**63 else "biginteger"
    for kind, name in CLASSES:
        if isinstance(value, kind):
            return name
    raise TypeError(f"Pig Latin has no type for {reprlib.repr(value)}")


def type_code(value: object) -> int:
    return TYPES.index(type_name(value))


def refuse(value: object, field: str | None, code: int) -> NoReturn:
    place = f' in field "{field}"' if field else ""
    raise TypeError(f"{reprlib.repr(value)}{place} is no {TYPES[code]}")
