"""Random well-typed expressions, GENERATE lists and nested blocks."""

import expressions as ex
import nested
from random_tables import MAP_KEYS, WORDS
from rows import Item, SortKey, flattened_types
from values import (BOOLEAN, BYTEARRAY, CHARARRAY, DOUBLE, INT, LONG, NUMBERS, common_type, is_simple,
                    is_sortable)

CONSTANTS = {BOOLEAN: [True, False], INT: [0, 1, 2, 2, 3, 5, -1, 1000], LONG: [0, 1, 2, 3, 2**32],
             DOUBLE: [0.0, 0.5, 1.0, 2.5], CHARARRAY: ["", *WORDS]}
UNTYPED_PLACES = 4  # How far into a row without a schema to reach.


def sort_keys(random, fields, ties_allowed=True):
    """Empty if there are none to be had."""
    places = range(UNTYPED_PLACES)
    if fields:
        places = [i for i, field in enumerate(fields) if is_sortable(field.type)]
    can_settle = not fields or len(places) == len(fields)
    if not ties_allowed and not can_settle:
        return []
    if can_settle and (random.random() < 0.15 or not (ties_allowed or fields)):
        return [SortKey(None, random.random() < 0.4)]
    count = min(len(places), random.choice([1, 1, 2, 3])) if ties_allowed else len(places)
    return [SortKey(index, random.random() < 0.4) for index in random.sample(places, count)]


class Expressions:
    """Makes expressions on rows with the given fields. It repeats some, so that there is work to share."""

    def __init__(self, random, names, fields, others=()):
        self.random = random
        self.names = names
        self.others = list(others)  # Scalars, and what a nested operator sees of the row around it.
        self.named = []  # The columns that their names alone can reach.
        self.columns = [ex.column(f"${i}", i, BYTEARRAY) for i in range(0 if fields else UNTYPED_PLACES)]
        taken = [field.name for field in fields or ()]
        for index, (name, type) in enumerate(fields or ()):
            self.columns.append(ex.column(f"${index}", index, type))
            if name and taken.count(name) == 1:
                self.named.append(ex.column(name, index, type))
                self.columns[-1] = random.choice([self.columns[-1], self.named[-1], self.named[-1]])
        self.bags = [column for column in self.columns if column.type.kind == "bag"]
        self.made = []

    def chance(self, share):
        return self.random.random() < share

    def constant(self, type):
        type = self.random.choice([INT, CHARARRAY]) if type == BYTEARRAY else type
        return ex.constant(self.random.choice(CONSTANTS[type]), type)

    # ---- Simple values ----

    def leaf(self):
        """A simple value from a column or from inside one."""
        pool = self.others if self.others and self.chance(0.35) else self.columns
        expr = self.random.choice(self.bags if self.bags and self.chance(0.5) else pool)
        while not is_simple(expr.type):
            if expr.type.kind == "tuple":
                expr = ex.member(expr, self.random.randrange(len(expr.type.fields)))
            elif expr.type.kind == "map":
                expr = ex.lookup(expr, self.random.choice(MAP_KEYS))
            else:
                expr = self.summary(expr)
        return expr

    def summary(self, bag):
        index = self.random.randrange(len(bag.type.fields) or UNTYPED_PLACES)
        values = nested.projection(bag, [index])
        type = values.type.fields[0].type
        if self.chance(0.4) or type not in (*NUMBERS, BYTEARRAY, CHARARRAY):
            counter = self.random.choice([ex.count] * 3 + [ex.count_star] * 2 + [ex.size, ex.is_empty])
            return counter(self.random.choice([bag, bag, values]))
        name = self.random.choice(["MIN", "MAX"] if type == CHARARRAY else ["SUM", *ex.AGGREGATES])
        return ex.aggregate(name, bag if len(bag.type.fields) == 1 and self.chance(0.5) else values)

    def value(self, depth=2):
        if self.made and self.chance(0.15):
            return self.random.choice(self.made)
        if depth == 0 or self.chance(0.45):
            return self.leaf()
        makers = [self.arithmetic] * 3 + [self.choice] * 2 + [self.call, self.cast, self.test]
        self.made.append(self.random.choice(makers)(depth - 1))
        return self.made[-1]

    def value_of(self, types, depth):
        for _ in range(3):
            expr = self.value(depth)
            if expr.type in types:
                return expr
        type = self.random.choice([type for type in types if type != BYTEARRAY] or [CHARARRAY])
        if type == BOOLEAN:
            return self.test(0)
        return self.constant(type) if expr.type == BOOLEAN else ex.explicitly(expr, type)

    def partner(self, type, depth):
        """A value that can be compared with one of this type."""
        return self.constant(type) if self.chance(0.5) else self.value_like(type, depth)

    def value_like(self, type, depth):
        return self.value_of([other for other in (*CONSTANTS, BYTEARRAY) if common_type(type, other)], depth)

    def arithmetic(self, depth):
        left = self.value_of([*NUMBERS, BYTEARRAY], depth)
        right = (self.constant(self.random.choice([INT, *NUMBERS])) if self.chance(0.5)
                 else self.value_of([*NUMBERS, BYTEARRAY], depth))
        whole = common_type(left.type, right.type) in (INT, LONG)
        return ex.arithmetic(self.random.choice("+-*/%%" if whole else "+-*/"), left, right)

    def choice(self, depth):
        first = self.value(depth)
        other = ex.constant(None, first.type) if self.chance(0.15) else self.partner(first.type, depth)
        if self.chance(0.8) or first.type != other.type:
            return ex.choice(self.test(depth), *self.random.sample([first, other], 2))
        return ex.case([(self.test(depth), first), (self.test(0), other)], first)

    def call(self, depth):
        text = self.value_of([CHARARRAY], depth)
        if self.chance(0.4):
            return ex.concat(text, self.value_of([CHARARRAY], 0))
        return self.random.choice([ex.size, ex.upper])(text)

    def cast(self, depth):
        expr = self.value(depth)
        return ex.explicitly(expr, self.random.choice([CHARARRAY] + NUMBERS * (expr.type != BOOLEAN)))

    def test(self, depth=2):
        if depth and self.chance(0.35):
            parts = [self.test(depth - 1) for _ in range(self.random.choice([1, 2, 2, 2, 3]))]
            word = self.random.choice(["AND", "OR"])
            return ex.connective(word, *parts) if len(parts) > 1 else ex.negation(parts[0])
        if self.chance(0.2):
            return ex.null_test(self.random.choice([self.leaf(), *self.columns]), self.chance(0.3))
        left = self.value(min(depth, 1))
        if self.chance(0.12):
            return ex.among(left, [self.partner(left.type, 0) for _ in range(self.random.randint(1, 4))])
        right = self.partner(left.type, 0)
        signs = ["=="] if BOOLEAN in (left.type, right.type) else ex.COMPARISONS
        return ex.comparison(self.random.choice(["!=", *signs]), left, right)

    # ---- GENERATE ----

    def collection(self):
        first = self.value_of(list(CONSTANTS), 1)
        alike = [first] + [self.value_of([first.type], 0) for _ in range(self.random.randint(0, 2))]
        return self.random.choice([ex.to_bag(*alike), ex.to_map(MAP_KEYS, alike),
                                   ex.to_tuple(first, self.random.choice(self.columns))])

    def some_fields(self, bag):
        width = len(bag.type.fields) or UNTYPED_PLACES
        return nested.projection(bag, self.random.sample(range(width), self.random.randint(1, min(width, 3))))

    def whole_bag(self):
        bag = self.random.choice(self.bags)
        if self.chance(0.1):
            return ex.choice(ex.is_empty(bag), ex.constant(None, bag.type), bag)
        return self.some_fields(bag) if self.chance(0.4) else bag

    def item(self, expr, flatten=False):
        width = len(flattened_types(expr.type)) if flatten else 1
        return Item(expr, tuple(next(self.names) for _ in range(width)), flatten)

    def items(self):
        """Half of the lists only summarise their bags, which then need not be built."""
        summarises = self.chance(0.5)
        plain = [column for column in self.columns if not (summarises and column in self.bags)]
        exprs = self.random.sample(plain, self.random.randint(0, min(len(plain), 4)))
        makers = [self.value] * 6
        if not summarises:
            makers += [self.collection] + [self.whole_bag] * (4 if self.bags else 0)
        exprs += [self.random.choice(makers)() for _ in range(self.random.randint(not exprs, 3))]
        self.random.shuffle(exprs)
        return [self.item(expr, bool(expr.type.fields) and self.chance(0.45)) for expr in exprs]

    # ---- Nested blocks ----

    def inside(self, bag):
        """Names of the bag's own fields hide those of the row around it."""
        hidden = [field.name for field in bag.type.fields]
        visible = [] if None in hidden or self.chance(0.5) else self.named
        others = [ex.outer(self.summary(expr) if expr.type.kind == "bag" else expr)
                  for expr in visible if expr.text not in hidden]
        return Expressions(self.random, self.names, bag.type.fields, others + self.others)

    def nested_operator(self, bag):
        alias = next(self.names)
        word = self.random.choice(["FILTER"] * 3 + ["DISTINCT", "FOREACH", "ORDER", "LIMIT"] * 2 + ["CROSS"])
        other = self.random.choice(self.bags)
        if word == "FOREACH":
            return nested.foreach(alias, bag, self.inside(bag).items())
        if word == "DISTINCT":
            return nested.distinct(alias, self.some_fields(bag) if self.chance(0.7) else bag)
        if word == "CROSS" and other is not bag and other.type.fields and bag.type.fields:
            return nested.cross(alias, bag, other)
        if word in ("ORDER", "LIMIT"):
            keys = sort_keys(self.random, bag.type.fields, bag.type.ordered or word == "ORDER")
            if keys and (word == "ORDER" or self.chance(0.6) or not bag.type.ordered):
                bag = nested.order(next(self.names), bag, keys)
            if word == "LIMIT" and bag.type.ordered:
                return nested.limit(alias, bag, self.random.choice([0, 1, 1, 2, 3, 5, 2000]))
            if keys:
                return bag
        return nested.filter(alias, bag, self.inside(bag).test(1))

    def add_nested_operators(self):
        """What is made from here on may use their results."""
        for _ in range(self.random.randint(1, 4)):
            source = self.bags[-1] if self.chance(0.6) else self.random.choice(self.bags)
            self.bags.append(self.nested_operator(source))
        self.bags += self.bags[-1:] * 2
