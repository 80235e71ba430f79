"""Cascalog's queries: seeded random ones against nested loops, and what the cases do not reach."""

import operator
import random
from collections import Counter

from support import TrotterTest

WIDTHS = {"a": 2, "b": 2, "c": 3}
TESTS = {"<": operator.lt, ">=": operator.ge, "=": operator.eq, "not=": operator.ne}
SUMS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
REDUCERS = {"c/sum": sum, "c/min": min, "c/max": max, "SUM": sum}


def spell(term):
    return "nil" if term is None else str(term)


def is_variable(term):
    return isinstance(term, str) and term != "_"


def unify(row, terms, values):
    """The row with the terms bound to the values, or None if they do not fit."""
    row = dict(row)
    for term, value in zip(terms, values):
        if not is_variable(term):
            fits = term in ("_", value)
        elif term in row:
            fits = value is not None and row[term] == value
        else:
            fits = value is not None or term[0] == "!"
            row[term] = value
        if not fits:
            return None
    return row


def apply(function, row, terms):
    values = [row.get(term, term) for term in terms]
    return None if None in values else function(*values)


class RandomQuery:
    """Adds one predicate at a time, and works out the rows by nested loops as it goes."""

    def __init__(self, chance, tables):
        self.chance, self.tables = chance, tables
        self.predicates, self.known, self.rows = ["(cross-join)"], [], [{}]
        for _ in range(chance.randint(1, 3)):
            self.generator()
        for step in (self.outer_join, self.existence, self.arithmetic, self.comparison, self.arithmetic):
            if chance.random() < 0.4:
                step()
        self.outputs = chance.sample(self.known, chance.randint(1, min(3, len(self.known))))
        self.finish()

    def add(self, name, *terms):
        self.predicates.append("(" + " ".join([name, *map(spell, terms)]) + ")")

    def fresh(self, marks="??!"):
        self.known.append(f"{self.chance.choice(marks)}v-{len(self.known)}")
        return self.known[-1]

    def plain(self):
        return self.chance.choice([name for name in self.known if not name.startswith("!!")])

    def matches(self, row, table, terms):
        return [new for values in self.tables[table] if (new := unify(row, terms, values)) is not None]

    def terms(self, *first):
        table = self.chance.choice(list(WIDTHS))
        terms = [*first, self.chance.choice(["_", "_", 1, None])][:WIDTHS[table]]
        terms += ["_"] * (WIDTHS[table] - len(terms))
        self.chance.shuffle(terms)
        return table, terms

    def generator(self):
        shared = self.plain() if self.known and self.chance.random() < 0.85 else self.fresh()
        table, terms = self.terms(shared, self.fresh() if self.chance.random() < 0.7 else self.plain())
        self.add(table, *terms)
        self.rows = [new for row in self.rows for new in self.matches(row, table, terms)]

    def outer_join(self):
        table, terms = self.terms(self.plain(), self.fresh(["!!"]))
        self.add(table, *terms)
        self.rows = [new for row in self.rows
                     for new in self.matches(row, table, terms) or [{**row, self.known[-1]: None}]]

    def existence(self):
        table, terms = self.terms(self.plain())
        wanted = self.chance.random() < 0.5
        self.add(table, *terms, ":>", str(wanted).lower())
        self.rows = [row for row in self.rows if bool(self.matches(row, table, terms)) == wanted]

    def operands(self):
        return [self.chance.choice(self.known), self.chance.choice([*self.known, -1, 2])]

    def arithmetic(self):
        sign, terms = self.chance.choice(list(SUMS)), self.operands()
        result = self.fresh() if self.chance.random() < 0.7 else self.chance.choice([*self.required, 2])
        self.add(sign, *terms, ":>", result)
        rows = (unify(row, [result], [apply(SUMS[sign], row, terms)]) for row in self.rows)
        self.rows = [row for row in rows if row is not None]

    @property
    def required(self):
        return [name for name in self.known if name[0] == "?"]

    def comparison(self):
        sign, terms = self.chance.choice(list(TESTS)), self.operands()
        self.add(sign, *terms)
        self.rows = [row for row in self.rows if apply(TESTS[sign], row, terms)]

    def finish(self):
        keys = [tuple(row[name] for name in self.outputs) for row in self.rows]
        style = self.chance.choice(["distinct", "all", *REDUCERS])
        if style in REDUCERS:
            name = self.chance.choice(self.known)
            self.add("c/count", "?n")
            self.add(style, name, ":>", "!total")
            self.outputs += ["?n", "!total"]
            self.expected = []
            for key, count in Counter(keys).items():
                values = [row[name] for row, own in zip(self.rows, keys) if own == key]
                values = [value for value in values if value is not None]
                self.expected.append((*key, count, REDUCERS[style](values) if values else None))
        else:
            self.add(":distinct", str(style == "distinct").lower())
            self.expected = set(keys) if style == "distinct" else keys
        self.chance.shuffle(self.predicates)
        self.text = f"(<- [{' '.join(self.outputs)}] {' '.join(self.predicates)})"


def lines(rows):
    return ["\t".join("" if value is None else str(value) for value in row) for row in rows]


class QueryTest(TrotterTest):
    def test_random_queries_agree_with_nested_loops(self):
        for seed in range(20):
            chance = random.Random(seed)
            tables = {name: [[chance.choice([0, 1, 1, 2, 2, 3, None]) for _ in range(width)]
                             for _ in range(9)] for name, width in WIDTHS.items()}
            script = ""
            for name, rows in tables.items():
                self.write(name, "".join(line + "\n" for line in lines(rows)))
                fields = ", ".join(f"f{i}:int" for i in range(WIDTHS[name]))
                script += f"{name} = LOAD '{name}' AS ({fields});\n"
            queries = [RandomQuery(chance, tables) for _ in range(15)]
            script += "".join(f'(?- (hfs-textline "{seed}/{i}") {query.text})\n'
                              for i, query in enumerate(queries))
            self.run_script(script)
            for i, query in enumerate(queries):
                with self.subTest(seed=seed, query=query.text):
                    self.assertEqual(sorted(self.stored(f"{seed}/{i}").decode().splitlines()),
                                     sorted(lines(query.expected)))

    def setUp(self):
        super().setUp()
        self.write("in", "x\t1\nx\t3000000000\ny\t2\n")

    def run_on_rows(self, script, **options):
        return self.run_script("t = LOAD 'in' AS (k:chararray, n:long); u = LOAD 'in';\n" + script, **options)

    def test_macros_and_untyped_generators(self):
        done = self.run_on_rows("""
            DEFINE total(rows, key) RETURNS out {
                inner_rows = FILTER $rows BY $0 IS NOT NULL;
                $out = (<- [?sum] (inner_rows "$key" ?n) (SUM ?n :> ?sum));
                (?- (stdout) $out)
            };
            r = total(u, 'y');
            (?<- (stdout) [?k] (t ?k 3000000000))""")
        self.assertEqual(done.stdout, "(2.0)\n(x)\n")

    def test_explain_shows_statements_that_give_the_same_rows(self):
        query = "r = (<- [?k ?top] (t ?k ?n) (:sort ?n) (:reverse true) (c/limit [1] ?n :> ?top));"
        plans = self.run_on_rows(query + "EXPLAIN r;").stdout
        statements = plans.split("in Pig Latin\n")[1].split("\n\n")[0]
        self.assertEqual(self.run_on_rows(statements + "DUMP @;").stdout, "(x,3000000000)\n(y,2)\n")

    def test_mistakes_point_into_the_query(self):
        for predicates, place, message in [
            ("(t ?k _) (> ?m 1)", "?m", "nothing binds the variable ?m"),
            ("(tt ?k _)", "tt", '"tt"'),
            ("(t ?k n)", "n)", "neither a variable nor a constant"),
            ("(t ?k 'x')", "'x'", "double quotes"),
            ("(t ?k ?n) (+ ?k ?n :> ?x)", "(+", "chararray"),
            ("(t ?k ?n) (UPPER ?k)", "(UPPER", "cannot filter"),
            ("(t ?k _) (TOKENIZE ?k :> ?a ?b)", "(TOKENIZE", "gives 1 value"),
            ("(t ?k ?n) (c/count ?c) (> ?c ?n )", "?n )", "is not an output"),
            ("(t ?k ?n) (c/median ?n :> ?m)", "(c/median", "no aggregator"),
            ("(t ?k ?n) (:sort ?n)", "(:sort", "has none"),
            ("(t ?k ?n) ; why", ";", "not closed"),
        ]:
            with self.subTest(predicates):
                query = f"(?<- (stdout) [?k] {predicates})"
                errors = self.run_on_rows(query, status=6).stderr
                self.assertIn(f"script.pig:2:{query.index(place) + 1}: error", errors)
                self.assertIn(message, errors)
