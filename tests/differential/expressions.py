"""The reference's expressions. Each function makes one: how a script spells it, and what it means."""

import math
import operator
from dataclasses import dataclass, field
from typing import Callable

from values import (BOOLEAN, BYTEARRAY, CHARARRAY, DOUBLE, INT, LONG, Field, Type, Unspecified, cast,
                    common_type, field_at, fitted, sort_key, text_of)


@dataclass(eq=False)
class Expr:
    text: str
    type: Type
    value: Callable  # Of a row and a Scope.
    parts: tuple = ()
    statement: str | None = None  # The line of a nested block that defines `text`.
    relation: object = None  # That it reads as a scalar.

    def walk(self):
        for part in self.parts:
            yield from part.walk()
        yield self


@dataclass
class Scope:
    """What an expression sees besides its row."""

    evaluation: object
    around: tuple = ()  # In a nested operator: the row and the Scope outside it,
    captured: dict = field(default_factory=dict)  # and the values taken from there.


def applying(text, type, function, *parts):
    values = [part.value for part in parts]
    return Expr(text, type, lambda row, scope: function(*[value(row, scope) for value in values]), parts)


def unless_null(text, type, function, *parts):
    return applying(text, type, lambda *values: None if None in values else function(*values), *parts)


def listed(exprs):
    return ", ".join(expr.text for expr in exprs)


# ---- Reaching values ----

def constant(value, type):
    text = {CHARARRAY: "'%s'", LONG: "%sL"}.get(type, "%s") % text_of(value)
    return Expr("null" if value is None else text, type, lambda row, scope: value)


def column(text, index, type):
    return Expr(text, type, lambda row, scope: row[index] if index < len(row) else None)


def outer(expr):
    def value(row, scope):
        if expr not in scope.captured:
            scope.captured[expr] = expr.value(*scope.around)
        return scope.captured[expr]

    return Expr(expr.text, expr.type, value, (expr,))


def scalar(relation, index):
    def value(row, scope):
        return field_at(field_at(scope.evaluation.rows(relation), 0), index)

    return Expr(f"{relation.alias}.${index}", relation.fields[index].type, value, relation=relation)


def member(of, index):
    return applying(f"{of.text}.${index}", of.type.fields[index].type, lambda row: field_at(row, index), of)


def lookup(of, key):
    return unless_null(f"{of.text}#'{key}'", of.type.fields[0].type, lambda entries: entries.get(key), of)


# ---- Operators ----

def implicitly(expr, type):
    return expr if expr.type == type else applying(expr.text, type, lambda value: cast(value, type), expr)


def explicitly(expr, type):
    return applying(f"(({type.kind}){expr.text})", type, lambda value: cast(value, type), expr)


def divide(a, b):
    if isinstance(a, float):
        return a / b
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide,
              "%": lambda a, b: a - b * divide(a, b)}
COMPARISONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le,
               ">": operator.gt, ">=": operator.ge}


def arithmetic(sign, left, right):
    type = common_type(left.type, right.type)
    type = DOUBLE if type == BYTEARRAY else type

    def compute(a, b):
        if sign in "/%" and b == 0:
            return None
        result = ARITHMETIC[sign](a, b)
        return result if type == DOUBLE else fitted(result, type)

    return unless_null(f"({left.text} {sign} {right.text})", type, compute,
                       implicitly(left, type), implicitly(right, type))


def comparison(sign, left, right):
    type = common_type(left.type, right.type)
    return unless_null(f"({left.text} {sign} {right.text})", BOOLEAN,
                       lambda a, b: COMPARISONS[sign](sort_key(a), sort_key(b)),
                       implicitly(left, type), implicitly(right, type))


def three_valued(decisive):
    return lambda *truths: decisive if decisive in truths else None if None in truths else not decisive


def connective(word, *parts):
    text = f" {word} ".join(part.text for part in parts)
    return applying(f"({text})", BOOLEAN, three_valued(word == "OR"), *parts)


def among(subject, items):
    tests = [comparison("==", subject, item) for item in items]
    return applying(f"({subject.text} IN ({listed(items)}))", BOOLEAN, three_valued(True), *tests)


def negation(part):
    return unless_null(f"(NOT {part.text})", BOOLEAN, operator.not_, part)


def null_test(part, wanted):
    text = f"({part.text} IS {'' if wanted else 'NOT '}NULL)"
    return applying(text, BOOLEAN, lambda value: (value is None) == wanted, part)


def choice(condition, yes, no):
    type = common_type(yes.type, no.type)
    return applying(f"({condition.text} ? {yes.text} : {no.text})", type,
                    lambda truth, a, b: None if truth is None else a if truth else b,
                    condition, implicitly(yes, type), implicitly(no, type))


def case(branches, otherwise):
    result = otherwise
    for condition, value in reversed(branches):
        result = choice(condition, value, result)
    whens = " ".join(f"WHEN {condition.text} THEN {value.text}" for condition, value in branches)
    return Expr(f"(CASE {whens} ELSE {otherwise.text} END)", result.type, result.value, (result,))


# ---- Functions ----

def utf16_length(text):
    try:
        return len(text.encode("utf-16-le")) // 2
    except UnicodeEncodeError:
        raise Unspecified from None


def size(part):
    return unless_null(f"SIZE({part.text})", LONG, utf16_length if part.type == CHARARRAY else len, part)


def upper(part):
    return unless_null(f"UPPER({part.text})", CHARARRAY, str.upper, part)


def concat(*parts):
    return unless_null(f"CONCAT({listed(parts)})", CHARARRAY, lambda *texts: "".join(texts), *parts)


def to_tuple(*parts):
    type = Type("tuple", tuple(Field(None, part.type) for part in parts))
    return applying(f"TOTUPLE({listed(parts)})", type, lambda *values: values, *parts)


def to_bag(*parts):
    type = Type("bag", (Field(None, parts[0].type),))
    return applying(f"TOBAG({listed(parts)})", type, lambda *values: [(value,) for value in values], *parts)


def to_map(keys, parts):
    pairs = ", ".join(f"'{key}', {part.text}" for key, part in zip(keys, parts))
    type = Type("map", (Field(None, parts[0].type),))
    return applying(f"TOMAP({pairs})", type, lambda *values: dict(zip(keys, values)), *parts)


def is_empty(bag):
    return unless_null(f"IsEmpty({bag.text})", BOOLEAN, operator.not_, bag)


def count(bag):
    return unless_null(f"COUNT({bag.text})", LONG,
                       lambda rows: sum(field_at(row, 0) is not None for row in rows), bag)


def count_star(bag):
    return unless_null(f"COUNT_STAR({bag.text})", LONG, len, bag)


def total(numbers):
    """A sum of doubles is promised only where no order of adding would round it."""
    if isinstance(numbers[0], int):
        return fitted(sum(numbers), LONG)
    if not sum(map(abs, numbers)) < 2**42 or any(number * 1024 % 1 for number in numbers):
        raise Unspecified
    return sum(numbers)


def average(numbers):
    if isinstance(numbers[0], int):
        return float(sum(numbers)) / len(numbers)
    return total(numbers) / len(numbers)


def is_odd_double(value):
    return isinstance(value, float) and (math.isnan(value) or (value == 0 and math.copysign(1, value) < 0))


AGGREGATES = {"SUM": total, "AVG": average, "MIN": lambda values: min(values, key=sort_key),
              "MAX": lambda values: max(values, key=sort_key)}


def aggregate(name, bag):
    """Of a bag with one field."""
    read = bag.type.fields[0].type
    read = DOUBLE if read == BYTEARRAY else read

    def compute(rows):
        values = [cast(row[0], read) if isinstance(row[0], bytes) else row[0] for row in rows]
        values = [value for value in values if value is not None]
        if any(map(is_odd_double, values)):
            raise Unspecified
        return AGGREGATES[name](values) if values else None

    type = DOUBLE if name == "AVG" else LONG if (name, read) == ("SUM", INT) else read
    return unless_null(f"{name}({bag.text})", type, compute, bag)
