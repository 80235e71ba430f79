"""The reference's values: their types, order, conversions and text.

Null is None, a chararray a str, an untyped field bytes, a tuple a tuple, a bag a list of tuples and a
map a dict. Only its type tells an int from a long.
"""

import math
import re
from decimal import Decimal
from typing import NamedTuple


class Unspecified(Exception):
    """The language does not fix this result, or it is too large to be worth computing."""


class Type(NamedTuple):
    kind: str
    fields: tuple = ()  # Of a tuple, or of a bag's tuples; for a map, one that stands for its values.
    ordered: bool = True  # The order inside this bag is promised.


class Field(NamedTuple):
    name: str | None  # Without its prefixes; None if a script cannot count on it.
    type: Type


BOOLEAN, INT, LONG, DOUBLE, CHARARRAY, BYTEARRAY = map(
    Type, ["boolean", "int", "long", "double", "chararray", "bytearray"])
NUMBERS = [INT, LONG, DOUBLE]  # From narrow to wide.
BITS = {INT: 32, LONG: 64}


def holds(type, test):
    """Whether the type, or any inside it, passes the test."""
    return test(type) or any(holds(field.type, test) for field in type.fields)


def is_simple(type):
    return type.kind not in ("tuple", "bag", "map")


def is_sortable(type):
    return not holds(type, lambda part: part.kind in ("bag", "map"))


def with_bags_unordered(type):
    fields = tuple(Field(field.name, with_bags_unordered(field.type)) for field in type.fields)
    return Type(type.kind, fields, type.kind != "bag")


def shape(type):
    return type._replace(fields=tuple(shape(field.type) for field in type.fields))


def common_type(a, b):
    """What two operands, keys or columns are converted to; None if they do not go together."""
    if a in NUMBERS and b in NUMBERS:
        return max(a, b, key=NUMBERS.index)
    if BYTEARRAY in (a, b) and is_simple(a) and is_simple(b):
        return b if a == BYTEARRAY else a
    return a if shape(a) == shape(b) else None


def declaration(fields):
    def spell(type):
        if type.kind == "map":
            return f"map[{type.fields[0].type.kind}]".replace("bytearray", "")
        return {"tuple": "tuple(%s)", "bag": "bag{(%s)}"}[type.kind] % declaration(type.fields)

    return ", ".join(f"{name}:{type.kind if is_simple(type) else spell(type)}" for name, type in fields)


# ---- Order ----

NULL_FIRST, NULL_LAST = (0,), (2,)


def sort_key(value, null=NULL_FIRST):
    """Ranks values of one type. Equal values, and only they, have equal keys."""
    kind = type(value)
    if value is None:
        return null
    if kind is str:
        return 1, encode(value)
    if kind is float:
        return (1, math.inf, 2) if math.isnan(value) else (1, value, math.copysign(1, value))
    if kind is tuple:
        return 1, len(value), *[sort_key(field, null) for field in value]
    if kind is list:
        return 1, *sorted(map(sort_key, value))
    if kind is dict:
        return 1, *sorted(map(sort_key, value.items()))
    return 1, value


def field_at(row, index):
    return row[index] if row is not None and index < len(row) else None


# ---- Writing ----

def encode(text):
    return text.encode("utf-8", "surrogateescape")


def decode(data):
    return data.decode("utf-8", "surrogateescape")


def double_text(number):
    if not math.isfinite(number):
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[repr(number)]
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    exact = Decimal(repr(abs(number)))
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    return f"{'-' * (number < 0)}{digits[0]}.{digits[1:] or 0}E{exact.adjusted()}"


WRITERS = {
    type(None): lambda _: "",
    bool: lambda truth: str(truth).lower(),
    int: str,
    float: double_text,
    str: str,
    bytes: decode,
    tuple: lambda fields: "(%s)" % ",".join(map(text_of, fields)),
    list: lambda tuples: "{%s}" % ",".join(map(text_of, tuples)),
    dict: lambda entries: "[%s]" % ",".join(f"{key}#{text_of(entries[key])}" for key in entries),
}


def text_of(value):
    return WRITERS[type(value)](value)


# ---- Reading ----

WHOLE = re.compile(r"[+-]?[0-9]+")
REAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
NOT_FINITE = ("NaN", "Infinity", "-Infinity")
PUNCTUATION = re.compile(r"[][(){},]")


def parse_number(text, type):
    text = text.strip(" ")
    if type == DOUBLE and (REAL.fullmatch(text) or text in NOT_FINITE):
        return float(text)
    if WHOLE.fullmatch(text):
        number = int(text)
    elif REAL.fullmatch(text) and abs(float(text)) < 2**53:
        number = int(float(text))
    elif REAL.fullmatch(text.rstrip("dDfFlL").strip("\0\1")) or text in NOT_FINITE:
        raise Unspecified
    else:
        return None
    return fitted(number, type)


def members(text):
    """The parts of a bracketed value."""
    parts, start, depth = [], 1, 0
    for mark in PUNCTUATION.finditer(text):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth == 0 or (depth == 1 and mark[0] == ","):
            parts.append(text[start:mark.start()])
            start = mark.end()
    return parts if len(text) > 2 else []


def parse(text, type):
    if type == CHARARRAY:
        return text
    if type == BYTEARRAY:
        return encode(text)
    if not text:
        return None
    if type in NUMBERS:
        return parse_number(text, type)
    if type == BOOLEAN:
        return {"true": True, "false": False}.get(text.lower())
    if text[0] + text[-1] != {"tuple": "()", "bag": "{}", "map": "[]"}[type.kind]:
        return None
    if type.kind == "tuple":
        return tuple(parse(part, field.type) for part, field in zip(members(text), type.fields, strict=True))
    if type.kind == "bag":
        return [parse(part, Type("tuple", type.fields)) for part in members(text)]
    entries = (part.split("#") for part in members(text))
    return {key: parse(value, type.fields[0].type) if value else None for key, value in entries}


# ---- Converting ----

def fitted(number, type):
    """A whole number that overflows its type is null."""
    half = 1 << BITS[type] - 1
    return number if -half <= number < half else None


def cast(value, type):
    if value is None or not is_simple(type) or type == BYTEARRAY:
        return value
    if isinstance(value, (str, bytes)):
        return parse(text_of(value), type)
    if type == CHARARRAY:
        return text_of(value)
    if type == BOOLEAN:
        return value
    if type == DOUBLE:
        return float(value)
    if isinstance(value, int):
        return fitted(value, type)
    half = 1 << BITS[type] - 1
    return 0 if math.isnan(value) else int(max(-half, min(half - 1, value)))
