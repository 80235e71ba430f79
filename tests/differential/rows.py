"""What relations and bags have in common: filtering, generating, sorting and making rows distinct."""

import itertools
from typing import NamedTuple

from expressions import Expr
from values import (CHARARRAY, NULL_LAST, Field, Unspecified, field_at, is_sortable, sort_key,
                    with_bags_unordered)


def at_most(rows, scope):
    rows = list(itertools.islice(rows, scope.evaluation.most_rows + 1))
    if len(rows) > scope.evaluation.most_rows:
        raise Unspecified
    return rows


def filtered(rows, condition, scope):
    return [row for row in rows if condition.value(row, scope)]


def end_to_end(choices):
    """Each way to take one row from every list."""
    return (sum(parts, ()) for parts in itertools.product(*choices))


# ---- GENERATE ----

class Item(NamedTuple):
    expr: Expr
    names: tuple
    flatten: bool = False

    def text(self):
        names = ", ".join(self.names)
        return f"FLATTEN({self.expr.text}) AS ({names})" if self.flatten else f"{self.expr.text} AS {names}"

    def fields(self):
        types = flattened_types(self.expr.type) if self.flatten else [self.expr.type]
        return tuple(map(Field, self.names, types))

    def keeps_order(self):
        return not self.flatten or (self.expr.type.ordered and self.expr.type.kind != "map")

    def choices(self, row, scope):
        value = self.expr.value(row, scope)
        if not self.flatten:
            return [(value,)]
        if value is None:
            return [(None,) * len(self.names)]
        return [value] if isinstance(value, tuple) else value if isinstance(value, list) else value.items()


def flattened_types(type):
    return [CHARARRAY] * (type.kind == "map") + [field.type for field in type.fields]


def item_fields(items):
    return sum((item.fields() for item in items), ())


def items_text(items):
    return ", ".join(item.text() for item in items)


def generated(rows, items, scope):
    if not any(item.flatten for item in items):
        return [tuple([item.expr.value(row, scope) for item in items]) for row in rows]
    made = (end_to_end([item.choices(row, scope) for item in items]) for row in rows)
    return at_most(itertools.chain.from_iterable(made), scope)


# ---- ORDER and DISTINCT ----

class SortKey(NamedTuple):
    index: int | None  # None for the whole row.
    descending: bool

    def text(self):
        return ("*" if self.index is None else f"${self.index}") + " DESC" * self.descending

    def of(self, row):
        return sort_key(row if self.index is None else field_at(row, self.index))


def keys_text(keys):
    return ", ".join(key.text() for key in keys)


def settles_order(keys, fields):
    """Whether only equal rows tie, so that the input's order does not matter."""
    indexes = {key.index for key in keys}
    return None in indexes or (fields is not None and len(indexes) == len(fields))


def sorted_by(rows, keys):
    for key in reversed(keys):
        rows = sorted(rows, key=key.of, reverse=key.descending)
    return rows


def without_repeats(rows):
    by_key = {sort_key(row, NULL_LAST): row for row in rows}
    return [by_key[key] for key in sorted(by_key)]


def distinct_schema(fields):
    """The fields after DISTINCT, and whether its order is promised: bags and maps have no rank.
    Of two equal bags in different orders, either may be the one that is kept."""
    if fields is None:
        return None, True
    return (tuple(Field(name, with_bags_unordered(type)) for name, type in fields),
            all(is_sortable(field.type) for field in fields))
