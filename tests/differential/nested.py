"""The reference's operators on bags. All but the projection are lines of a nested block."""

from expressions import Expr, Scope, unless_null
from rows import (at_most, distinct_schema, end_to_end, filtered, generated, item_fields, items_text,
                  keys_text, settles_order, sorted_by, without_repeats)
from values import BYTEARRAY, Field, Type, field_at


def projection(bag, indexes):
    fields = tuple(bag.type.fields[i] if bag.type.fields else Field(None, BYTEARRAY) for i in indexes)
    places = ", ".join(f"${i}" for i in indexes)
    return unless_null(f"{bag.text}.({places})" if len(indexes) > 1 else f"{bag.text}.{places}",
                       bag.type._replace(fields=fields),
                       lambda rows: [tuple([field_at(row, i) for i in indexes]) for row in rows], bag)


def line(alias, text, type, function, bags, inner=()):
    """`function` gets the Scope for the `inner` expressions, then each bag, with a null one as empty."""
    def value(row, scope):
        return function(Scope(scope.evaluation, (row, scope)), *[bag.value(row, scope) or [] for bag in bags])

    return Expr(alias, type, value, (*bags, *inner), f"{alias} = {text};")


def filter(alias, bag, condition):
    return line(alias, f"FILTER {bag.text} BY {condition.text}", bag.type,
                lambda scope, rows: filtered(rows, condition, scope), [bag], [condition])


def foreach(alias, bag, items):
    ordered = bag.type.ordered and all(item.keeps_order() for item in items)
    return line(alias, f"FOREACH {bag.text} GENERATE {items_text(items)}",
                Type("bag", item_fields(items), ordered),
                lambda scope, rows: generated(rows, items, scope), [bag], [item.expr for item in items])


def distinct(alias, bag):
    return line(alias, f"DISTINCT {bag.text}", Type("bag", *distinct_schema(bag.type.fields)),
                lambda scope, rows: without_repeats(rows), [bag])


def order(alias, bag, keys):
    ordered = bag.type.ordered or settles_order(keys, bag.type.fields or None)
    return line(alias, f"ORDER {bag.text} BY {keys_text(keys)}", bag.type._replace(ordered=ordered),
                lambda scope, rows: sorted_by(rows, keys), [bag])


def limit(alias, bag, count):
    return line(alias, f"LIMIT {bag.text} {count}", bag.type, lambda scope, rows: rows[:count], [bag])


def cross(alias, left, right):
    return line(alias, f"CROSS {left.text}, {right.text}",
                Type("bag", left.type.fields + right.type.fields, False),
                lambda scope, *bags: at_most(end_to_end(bags), scope), [left, right])
