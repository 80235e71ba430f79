"""The reference's relational operators. Each function makes a statement and says what rows it gives."""

import functools
import itertools
from dataclasses import dataclass
from typing import Callable

from expressions import Scope, implicitly, listed
from rows import (Item, at_most, distinct_schema, end_to_end, filtered, generated, item_fields, items_text,
                  keys_text, settles_order, sorted_by, without_repeats)
from values import (CHARARRAY, LONG, NULL_LAST, Field, Type, Unspecified, cast, common_type,
                    declaration, encode, parse, sort_key)


@dataclass(eq=False)
class Relation:
    alias: str
    statement: str
    fields: tuple | None  # None when it has no schema.
    ordered: bool  # The order of its rows is promised.
    compute: Callable  # Of a Scope and each input's rows.
    inputs: tuple = ()
    exprs: tuple = ()

    def sources(self):
        scalars = [part.relation for expr in self.exprs for part in expr.walk() if part.relation]
        return [*self.inputs, *scalars]


def lineage(relations):
    """These relations and all that they need, each after its sources."""
    found = {}

    def visit(relation):
        if relation not in found:
            for source in relation.sources():
                visit(source)
            found[relation] = True

    for relation in relations:
        visit(relation)
    return list(found)


class Evaluation:
    """The rows of relations, given each table as a list of lines."""

    def __init__(self, tables, most_rows):
        self.tables = tables
        self.most_rows = most_rows
        self.known = {}

    def rows(self, relation):
        if relation not in self.known:
            self.known[relation] = relation.compute(Scope(self), *map(self.rows, relation.inputs))
        return self.known[relation]


def derived(alias, text, source, compute, exprs=(), **changes):
    """A relation with one input, whose schema and order it has unless `changes` says otherwise."""
    traits = {"fields": source.fields, "ordered": source.ordered, **changes}
    return Relation(alias, f"{alias} = {text};", compute=compute, inputs=(source,), exprs=exprs, **traits)


def load(alias, table, fields):
    def read(line):
        cells = line.split("\t")
        if fields is None:
            return tuple([encode(cell) or None for cell in cells])
        cells += [""] * len(fields)
        return tuple([parse(cell, field.type) if cell else None for cell, field in zip(cells, fields)])

    schema = f" AS ({declaration(fields)})" if fields else ""
    return Relation(alias, f"{alias} = LOAD '{table}'{schema};", fields, True,
                    lambda scope: list(map(read, scope.evaluation.tables[table])))


# ---- One input ----

def filter(alias, source, condition):
    return derived(alias, f"FILTER {source.alias} BY {condition.text}", source,
                   lambda scope, rows: filtered(rows, condition, scope), [condition])


def split(aliases, source, conditions, otherwise):
    """The last alias is for `otherwise`, which is OTHERWISE with or without ALL."""
    branches = [f"{alias} IF {condition.text}" for alias, condition in zip(aliases, conditions)]
    statement = f"SPLIT {source.alias} INTO {', '.join(branches)}, {aliases[-1]} {otherwise};"
    untaken = {False, None} if otherwise.endswith("ALL") else {False}

    def rest(scope, rows):
        return [row for row in rows if {condition.value(row, scope) for condition in conditions} <= untaken]

    computes = [filter("", source, condition).compute for condition in conditions] + [rest]
    return [Relation(alias, statement, source.fields, source.ordered, compute, (source,), conditions)
            for alias, compute in zip(aliases, computes)]


def foreach(alias, source, items):
    lines = dict.fromkeys(part.statement for item in items for part in item.expr.walk() if part.statement)
    body = f"GENERATE {items_text(items)}"
    if lines:
        body = "{\n" + "".join(f"    {line}\n" for line in [*lines, body + ";"]) + "}"
    return derived(alias, f"FOREACH {source.alias} {body}", source,
                   lambda scope, rows: generated(rows, items, scope), [item.expr for item in items],
                   fields=item_fields(items),
                   ordered=source.ordered and all(item.keeps_order() for item in items))


def ungroup(alias, source, bag, last):
    """Flattens a bag without a schema, so that `last` lands wherever each tuple ends."""
    items = [Item(bag, ("",), flatten=True), Item(last, ("",))]
    return derived(alias, f"FOREACH {source.alias} GENERATE FLATTEN({bag.text}), {last.text}", source,
                   lambda scope, rows: generated(rows, items, scope), [bag, last],
                   fields=None, ordered=source.ordered and bag.type.ordered)


def tail(alias, source, first):
    return derived(alias, f"FOREACH {source.alias} GENERATE ${first} ..", source,
                   lambda scope, rows: [row[first:] for row in rows],
                   fields=source.fields and source.fields[first:])


def distinct(alias, source):
    fields, ordered = distinct_schema(source.fields)
    return derived(alias, f"DISTINCT {source.alias}", source, lambda scope, rows: without_repeats(rows),
                   fields=fields, ordered=ordered)


def order(alias, source, keys):
    return derived(alias, f"ORDER {source.alias} BY {keys_text(keys)}", source,
                   lambda scope, rows: sorted_by(rows, keys),
                   ordered=source.ordered or settles_order(keys, source.fields))


def limit(alias, source, count):
    def compute(scope, rows):
        wanted = count.value((), scope)
        if wanted is None or wanted < 0:
            raise Unspecified
        return rows[:wanted]

    return derived(alias, f"LIMIT {source.alias} {count.text}", source, compute, [count])


def rank(alias, source, keys, dense):
    def compute(scope, rows):
        if not keys:
            return [(number, *row) for number, row in enumerate(rows, 1)]
        ranked = []
        ties = itertools.groupby(sorted_by(rows, keys), lambda row: [key.of(row) for key in keys])
        for place, (_, tied) in enumerate(ties, 1):
            number = place if dense else len(ranked) + 1
            ranked += [(number, *row) for row in tied]
        return ranked

    by = f" BY {keys_text(keys)}{' DENSE' * dense}" if keys else ""
    return derived(alias, f"RANK {source.alias}{by}", source, compute,
                   fields=(Field(f"rank_{source.alias}", LONG), *source.fields))


# ---- Keys ----

def merged_keys(keys):
    """Each input's keys, converted to the types that all have in common."""
    types = [functools.reduce(common_type, [key.type for key in place]) for place in zip(*keys)]
    return [list(map(implicitly, own, types)) for own in keys]


def by_text(keys):
    return f"BY ({listed(keys)})" if len(keys) > 1 else f"BY {keys[0].text}" if keys else "ALL"


def key_value(keys, row, scope):
    values = tuple([key.value(row, scope) for key in keys])
    return values if len(keys) > 1 else values[0] if keys else "all"


def grouped(keyed_inputs):
    """A row for each key, in order: the key, then a bag for each input. A null matches no other input."""
    groups = {}
    for side, keyed_rows in enumerate(keyed_inputs):
        for key, row in keyed_rows:
            has_null = key is None or (isinstance(key, tuple) and None in key)
            place = sort_key(key, NULL_LAST), side if has_null else 0
            if place not in groups:
                groups[place] = (key, *[[] for _ in keyed_inputs])
            groups[place][1 + side].append(row)
    return [groups[place] for place in sorted(groups)]


def grouped_by(keys, inputs, scope):
    return grouped([[(key_value(own, row, scope), row) for row in rows] for own, rows in zip(keys, inputs)])


def group_field(types):
    parts = tuple(Field(None, type) for type in types)
    return Field("group", Type("tuple", parts) if len(types) > 1 else types[0] if types else CHARARRAY)


def group(alias, sources, keys, inner):
    keys = merged_keys(keys)

    def compute(scope, *inputs):
        rows = grouped_by(keys, inputs, scope)
        return [row for row in rows if all(bag or not needed for bag, needed in zip(row[1:], inner))]

    clauses = [f"{source.alias} {by_text(own)}{' INNER' * needed}"
               for source, own, needed in zip(sources, keys, inner)]
    bags = [Field(source.alias, Type("bag", source.fields or (), source.ordered)) for source in sources]
    return Relation(alias, f"{alias} = {'CO' * (len(sources) > 1)}GROUP {', '.join(clauses)};",
                    (group_field([key.type for key in keys[0]]), *bags), True, compute, sources,
                    sum(keys, []))


def cube(alias, source, clauses):
    """Each clause is CUBE or ROLLUP, and the places of its dimensions."""
    dimensions = [index for _, indexes in clauses for index in indexes]
    others = [index for index in range(len(source.fields)) if index not in dimensions]
    fields = tuple(source.fields[index] for index in dimensions + others)

    def masks(word, width):
        every = itertools.product([True, False], repeat=width)
        return [mask for mask in every if word == "CUBE" or list(mask) == sorted(mask, reverse=True)]

    def spread(row):
        if any(row[index] is None and source.fields[index].type != CHARARRAY for index in dimensions):
            raise Unspecified  # It would hold text, against its type.
        values = ["unknown" if row[index] is None else row[index] for index in dimensions]
        for mask in end_to_end([masks(word, len(indexes)) for word, indexes in clauses]):
            key = tuple([value if kept else None for value, kept in zip(values, mask)])
            yield key if len(key) > 1 else key[0], key + tuple([row[index] for index in others])

    def compute(scope, rows):
        return grouped([at_most(itertools.chain.from_iterable(map(spread, rows)), scope)])

    by = ", ".join(f"{word}({', '.join(f'${index}' for index in indexes)})" for word, indexes in clauses)
    key = group_field([field.type for field in fields[:len(dimensions)]])
    return derived(alias, f"CUBE {source.alias} BY {by}", source, compute,
                   fields=(key, Field("cube", Type("bag", fields, source.ordered))), ordered=True)


# ---- Several inputs ----

def side_by_side(sources):
    known = all(source.fields for source in sources)
    return sum((source.fields for source in sources), ()) if known else None


def join(alias, sources, keys, outer, hint):
    """`outer` is LEFT, RIGHT, FULL or empty."""
    keys = merged_keys(keys)
    padded = {"": [], "LEFT": [1], "RIGHT": [0], "FULL": [0, 1]}[outer]
    padding = [[(None,) * len(source.fields)] if side in padded else []
               for side, source in enumerate(sources)]

    def compute(scope, *inputs):
        matches = (end_to_end([bag or nulls for bag, nulls in zip(row[1:], padding)])
                   for row in grouped_by(keys, inputs, scope))
        return at_most(itertools.chain.from_iterable(matches), scope)

    clauses = [f"{source.alias} {by_text(own)}" for source, own in zip(sources, keys)]
    clauses[0] += f" {outer} OUTER" if outer else ""
    using = f" USING '{hint}'" if hint else ""
    return Relation(alias, f"{alias} = JOIN {', '.join(clauses)}{using};", side_by_side(sources), False,
                    compute, sources, sum(keys, []))


def cross(alias, sources):
    return Relation(alias, f"{alias} = CROSS {', '.join(source.alias for source in sources)};",
                    side_by_side(sources), False,
                    lambda scope, *inputs: at_most(end_to_end(inputs), scope), sources)


def union(alias, sources):
    fields = None
    if all(source.fields and len(source.fields) == len(sources[0].fields) for source in sources):
        fields = tuple(Field(place[0].name, functools.reduce(common_type, [field.type for field in place]))
                       for place in zip(*[source.fields for source in sources]))

    def converted(source, rows):
        if fields is None or [field.type for field in fields] == [field.type for field in source.fields]:
            return rows
        return [tuple([cast(value, field.type) for value, field in zip(row, fields)]) for row in rows]

    return Relation(alias, f"{alias} = UNION {', '.join(source.alias for source in sources)};", fields,
                    all(source.ordered for source in sources),
                    lambda scope, *inputs: at_most(itertools.chain(*map(converted, sources, inputs)), scope),
                    sources)
