"""Writes schemas as a script does, from the engine's fields, from Arrow's and from rows."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Optional

from ._engine import is_name
from ._errors import UsageError
from ._hooks import TYPES, type_name

Field = tuple[Optional[str], int, Optional[list["Field"]]]  # A name, a TrType and what it holds.
ArrowField = tuple[str, str, list["ArrowField"]]  # A format, a name and the children.

# The formats that arrow_import.c reads, but for the nested ones.
ARROW_TYPES = {
    "n": "bytearray", "b": "boolean", "[cCsSi]": "int", "[Il]|t[tD][smun]": "long", "L": "biginteger",
    "[ef]": "float", "g": "double", "[uU]|vu": "chararray", r"[zZ]|vz|w:\d+": "bytearray",
    r"d:\d+,-?\d+(,(32|64|128|256))?": "bigdecimal", "td[Dm]|ts[smun]:.*": "datetime",
}
NESTED = {"tuple": "({})", "bag": "{{({})}}", "map": "map[{}]"}


def spell_type(field: Field) -> str:
    _, code, inner = field
    name = TYPES[code] if code else "bytearray"
    if name not in NESTED:
        return name
    return NESTED[name].format(spell_type(inner[0]) if name == "map" and inner else spell(inner or []))


def spell(fields: Sequence[Field]) -> str:
    return ", ".join(f"{field[0] or f'c{i}'}:{spell_type(field)}" for i, field in enumerate(fields))


def mend(given: str, position: int) -> str:
    if given.isidentifier() and is_name(given):
        return given
    name = re.sub(r"\W+", "_", given).strip("_")
    choices = name, f"{name}_", f"c{name}"
    return next((choice for choice in choices if name and is_name(choice)), f"c{position}")


def name_fields(names: Iterable[str], types: Iterable[str]) -> str:
    """Makes names that a script can use, and that differ."""
    fields: dict[str, str] = {}
    for position, (given, kind) in enumerate(zip(names, types)):
        name = stem = "::".join(mend(part, position) for part in given.split("::"))
        repeat = 1
        while name in fields:
            repeat += 1
            name = f"{stem}_{repeat}"
        fields[name] = kind
    return ", ".join(f"{name}:{kind}" for name, kind in fields.items())


def arrow_type(field: ArrowField) -> str:
    form, name, children = field
    if form == "+s":
        return f"({from_arrow(children)})"
    if form == "+m":
        key, value = map(arrow_type, children[0][2])
        return f"map[{value}]"
    if form == "+r":
        return arrow_type(children[1])
    if re.fullmatch(r"\+(v?[lL]|w:\d+)", form):
        item = arrow_type(children[0])
        return f"{{{item}}}" if children[0][0] == "+s" else f"{{(item:{item})}}"
    for pattern, kind in ARROW_TYPES.items():
        if re.fullmatch(pattern, form):
            return kind
    raise UsageError(f'column "{name}" has the Arrow type "{form}", for which Pig Latin has none')


def from_arrow(columns: Sequence[ArrowField]) -> str:
    return name_fields([name for _, name, _ in columns], map(arrow_type, columns))


def common_type(values: Iterable[object]) -> str:
    present: list[Any] = [value for value in values if value is not None]
    kinds = set(map(type_name, present))
    for wide in "double", "biginteger", "bigdecimal":
        if kinds == {"long", wide}:
            return wide
    kind = kinds.pop() if len(kinds) == 1 else "bytearray"
    if kind == "map":
        return f"map[{common_type(item for value in present for item in value.values())}]"
    if kind == "bag":
        present = [row for bag in present for row in bag]
    return NESTED[kind].format(from_rows(present)) if kind in NESTED else kind


def from_rows(rows: Sequence[Any]) -> str:
    """Named tuples bring their names. Other fields are c0, c1 and so on."""
    for row in rows:
        if not isinstance(row, (tuple, list)):
            raise UsageError(f"a row is a tuple, not {type(row).__name__}")
    if not rows:
        return ""
    names = getattr(rows[0], "_fields", [""] * len(rows[0]))
    return name_fields(names, map(common_type, zip(*rows)))
