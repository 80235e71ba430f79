"""Random pipelines. Each statement is evaluated as it is made, and dropped if its result is unspecified."""

import itertools
from random import Random

import expressions as ex
import relations
from pipeline import Pipeline
from random_expressions import Expressions, sort_keys
from random_tables import large_table, small_table
from values import (BYTEARRAY, CHARARRAY, INT, LONG, Unspecified, common_type, is_simple, is_sortable, shape)

MOST_FIELDS = 14


def cell_count(value, sizes):
    """`sizes` remembers bags, which many rows may share."""
    if isinstance(value, tuple):
        return sum([cell_count(field, sizes) for field in value])
    if not isinstance(value, list):
        return 1
    if id(value) not in sizes:
        sizes[id(value)] = 1 + sum([cell_count(row, sizes) for row in value])
    return sizes[id(value)]


def has_bag(relation):
    return any(field.type.kind == "bag" for field in relation.fields or ())


def is_untyped(relation):
    if relation.fields:
        return all(field.type == BYTEARRAY for field in relation.fields)
    return all(map(is_untyped, relation.inputs))


class Generator:
    """Each step takes a relation and returns a new one, or None if it does not suit."""

    def __init__(self, seed, large):
        self.random = Random(seed)
        self.large = large
        self.names = (f"f{number}" for number in itertools.count())
        self.aliases = (f"r{number}" for number in itertools.count())
        self.evaluation = relations.Evaluation({}, 130_000 if large else 400)
        self.pool = []  # What later statements may read.
        self.endings = []  # What is only stored: without a schema, yet with fields of several types.
        self.scalars = []

    def chance(self, share):
        return self.random.random() < share

    def expressions(self, source):
        return Expressions(self.random, self.names, source.fields, self.scalars)

    def others(self, source, count):
        """The source and more relations, some of them made from it."""
        sources = [source]
        while len(sources) <= count:
            other = self.random.choice(self.pool)
            if other in sources:
                other = self.random.choice([self.filter, self.copy])(other)
            sources.append(other)
        self.random.shuffle(sources)
        return sources

    def load(self):
        large = self.large and (not self.pool or self.chance(0.6))
        fields, lines = (large_table if large else small_table)(self.random, self.names)
        table = f"table{len(self.evaluation.tables)}"
        self.evaluation.tables[table] = lines
        return relations.load(next(self.aliases), table, None if self.chance(0.15) else fields)

    # ---- One input ----

    def filter(self, source):
        return relations.filter(next(self.aliases), source, self.expressions(source).test())

    def foreach(self, source):
        make = self.expressions(source)
        ragged = [bag for bag in make.bags if not bag.type.fields]
        if ragged and self.chance(0.3):
            return relations.ungroup(next(self.aliases), source, ragged[0], make.value())
        if make.bags and self.chance(0.65):
            make.add_nested_operators()
        return relations.foreach(next(self.aliases), source, make.items())

    def copy(self, source):
        return relations.tail(next(self.aliases), source, 0)

    def tail(self, source):
        first = self.random.randrange(len(source.fields) if source.fields else 3)
        return relations.tail(next(self.aliases), source, first)

    def distinct(self, source):
        return relations.distinct(next(self.aliases), source)

    def order(self, source, ties_allowed=True):
        keys = sort_keys(self.random, source.fields, ties_allowed)
        return relations.order(next(self.aliases), source, keys) if keys else None

    def in_order(self, source):
        return source if source.ordered else self.order(source, ties_allowed=False)

    def limit(self, source):
        source = self.in_order(self.chance(0.5) and self.order(source) or source)
        if source and self.chance(0.3):
            source = self.foreach(source)
        if not source or not source.ordered:
            return None
        size = len(self.evaluation.rows(source))
        counts = [ex.constant(count, INT) for count in (0, 1, 2, 5, size // 3, size // 2, size, size + 1)]
        counts += [scalar for scalar in self.scalars if scalar.type in (INT, LONG)]
        return relations.limit(next(self.aliases), source, self.random.choice(counts))

    def rank(self, source):
        keys = sort_keys(self.random, source.fields) if self.chance(0.7) else []
        source = source if keys else self.in_order(source)
        if not source or not source.fields:
            return None
        return relations.rank(next(self.aliases), source, keys, self.chance(0.5))

    def cube(self, source):
        places = [i for i, field in enumerate(source.fields or ()) if field.type in (INT, LONG, CHARARRAY)]
        places = self.random.sample(places, min(len(places), self.random.randint(1, 3)))
        cut = self.random.randint(0, len(places))
        parts = [part for part in (places[:cut], places[cut:]) if part]
        clauses = [(self.random.choice(["CUBE", "ROLLUP"]), part) for part in parts]
        return relations.cube(next(self.aliases), source, clauses) if clauses else None

    def summary(self, grouped):
        """Reads the bags through aggregates alone."""
        make = self.expressions(grouped)
        if self.chance(0.7):
            make.add_nested_operators()
        exprs = [make.summary(self.random.choice(make.bags)) for _ in range(self.random.randint(1, 3))]
        return relations.foreach(next(self.aliases), grouped, list(map(make.item, make.columns[:1] + exprs)))

    def add_scalars(self, source):
        """From a new relation of at most one row."""
        if source.fields and source.ordered and self.chance(0.3):
            single = relations.limit(next(self.aliases), source, ex.constant(1, INT))
        else:
            single = self.summary(relations.group(next(self.aliases), [source], [[]], [False]))
        self.evaluation.rows(single)
        scalars = [ex.scalar(single, index) for index in range(len(single.fields))]
        self.scalars += [scalar for scalar in scalars if scalar.type.kind != "bag"]

    def scalar(self, source):
        self.add_scalars(source)
        return self.random.choice([self.filter, self.foreach])(self.random.choice([source, *self.pool]))

    def aggregate(self, source):
        """Some read a scalar that comes from the same groups."""
        grouped = self.random.choice([self.group, self.cogroup])(source)
        if self.chance(0.3):
            self.add_scalars(self.summary(grouped))
        return self.summary(grouped)

    def split(self, source):
        make = self.expressions(source)
        conditions = [make.test(1) for _ in range(self.random.randint(1, 2))]
        aliases = [next(self.aliases) for _ in range(len(conditions) + 1)]
        branches = relations.split(aliases, source, conditions, "OTHERWISE" + " ALL" * self.chance(0.3))
        for branch in branches:
            self.evaluation.rows(branch)
        self.pool += branches
        self.random.shuffle(branches)
        return self.random.choice([self.union_of, self.join_of, self.cogroup_of])(branches)

    # ---- Keys ----

    def keys(self, sources):
        """For each source, keys whose types go together."""
        makers = [self.expressions(source) for source in sources]
        tuples = [[key for key in make.columns if key.type.kind == "tuple" and is_sortable(key.type)]
                  for make in makers]
        if all(tuples) and len({shape(own[0].type) for own in tuples}) == 1 and self.chance(0.6):
            return [own[:1] for own in tuples]
        keys = [[] for _ in sources]
        for _ in range(self.random.choice([1, 1, 1, 2, 2, 3])):
            type = None
            for make, own in zip(makers, keys):
                depth = int(self.chance(0.25))
                own.append(make.value_like(type, depth) if type else make.value(depth))
                type = common_type(type or own[-1].type, own[-1].type)
        return keys

    def cogroup_of(self, sources):
        keys = [[] for _ in sources] if self.chance(0.12) else self.keys(sources)
        inner = [len(sources) > 1 and bool(keys[0]) and self.chance(0.15) for _ in sources]
        return relations.group(next(self.aliases), sources, keys, inner)

    def group(self, source):
        return self.cogroup_of([source])

    def cogroup(self, source):
        return self.cogroup_of(self.others(source, self.random.choice([1, 1, 2])))

    def join_of(self, sources):
        can_pad = len(sources) == 2 and all(source.fields for source in sources)
        outer = self.random.choice(["", "LEFT", "RIGHT", "FULL"]) if can_pad else ""
        hint = self.random.choice(["replicated", "skewed"]) if self.chance(0.1) else None
        return relations.join(next(self.aliases), sources, self.keys(sources), outer, hint)

    def join(self, source):
        return self.join_of(self.others(source, self.random.choice([1, 1, 1, 1, 2])))

    def cross(self, source):
        return relations.cross(next(self.aliases), self.others(source, self.random.choice([1, 1, 1, 2])))

    # ---- UNION ----

    def union_of(self, sources):
        return relations.union(next(self.aliases), sources)

    def union(self, source):
        first, second = self.others(source, 1)
        if not first.fields or not second.fields:
            suits = True
        elif len(first.fields) != len(second.fields):
            suits = self.chance(0.1)
        else:
            suits = all(common_type(a.type, b.type) for a, b in zip(first.fields, second.fields))
        if suits:
            return self.union_of([first, second])
        if not all(is_simple(field.type) for field in first.fields):
            return self.union_of([first, self.filter(first)])
        make = self.expressions(second)
        items = [make.item(make.partner(field.type, 0)) for field in first.fields]
        return self.union_of([first, relations.foreach(next(self.aliases), second, items)])

    # ---- The whole ----

    STEPS = {filter: 5, foreach: 7, tail: 0.3, distinct: 1.5, order: 1.5, limit: 2.5, rank: 1, cube: 0.6,
             scalar: 1.2, split: 1.2, group: 3, cogroup: 2, aggregate: 2.5, join: 4, cross: 0.7, union: 2}

    def accepts(self, relation):
        """Mostly refuses an empty result, which would leave later statements nothing to do."""
        if len(relation.fields or ()) > MOST_FIELDS:
            return False
        rows = self.evaluation.rows(relation)
        if not all(is_sortable(field.type) for field in relation.fields or ()):
            if cell_count(rows, {}) > 8 * self.evaluation.most_rows:
                return False
        return bool(rows) or self.chance(0.15)

    def add_step(self):
        source = self.pool[-1] if self.chance(0.7) else self.random.choice(self.pool)
        step, = self.random.choices(list(self.STEPS), list(self.STEPS.values()))
        if has_bag(source) and self.chance(0.6):
            step = Generator.foreach
        try:
            relation = step(self, source)
            if not relation or not self.accepts(relation):
                return False
        except Unspecified:
            return False
        (self.pool if relation.fields or is_untyped(relation) else self.endings).append(relation)
        return True

    def pipeline(self):
        for _ in range(self.random.choice([1, 1, 2, 2, 3])):
            self.pool.append(self.load())
        self.random.shuffle(self.pool)
        wanted = self.random.randint(2, 5 if self.large else 60 if self.chance(0.02) else 9)
        for _ in range(3 * wanted):
            wanted -= wanted > 0 and self.add_step()
        made = self.pool + self.endings
        read = {source for relation in made for source in relation.sources()}
        ends = [relation for relation in made if relation.inputs and relation not in read]
        stored = [relation for relation in made
                  if relation is self.pool[-1] or self.chance(0.8 if relation in ends else 0.07)]
        self.random.shuffle(stored)
        return Pipeline(stored, self.evaluation)


def random_pipeline(seed, large):
    for attempt in itertools.count():
        pipeline = Generator(f"{seed}/{attempt}", large).pipeline()
        if pipeline.is_specified():
            return pipeline
