"""Inputs of many slices: the same rows, in the same order, whatever the threads and the budget."""

import collections
import json
import random

from support import TrotterTest

ROWS = 300_000
TIGHT = ["--threads", "2", "--memory", "16M"]
LOAD = "a = LOAD 'a.tsv' AS (n:int, key:int, text:chararray);\n"


def make_rows():
    chance = random.Random(1)
    return [(n, 0 if chance.random() < 0.7 else chance.randrange(50_000), f"{chance.getrandbits(160):040x}")
            for n in range(ROWS)]


def lines(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()


class ScaleTest(TrotterTest):
    rows = make_rows()

    def setUp(self):
        super().setUp()
        self.write("a.tsv", lines(self.rows))

    def result(self, script, *options):
        self.run_script(LOAD + script + "STORE r INTO 'out';", "--overwrite", *options)
        return self.stored("out")

    def check(self, script, expected):
        for options in (["--threads", "1"], ["--threads", "4"], TIGHT):
            with self.subTest(options=options):
                self.assertTrue(self.result(script, *options) == lines(expected))

    def test_order_is_stable(self):
        self.check("r = ORDER a BY key DESC;", sorted(self.rows, key=lambda row: -row[1]))

    def test_the_top_of_an_order(self):
        self.check("r = LIMIT (ORDER a BY key) 1000;", sorted(self.rows, key=lambda row: row[1])[:1000])

    def test_the_top_of_each_group(self):
        script = """a = FOREACH a GENERATE n, key % 9000 AS key, SUBSTRING(text, 0, 1) AS digit, text;
            r = FOREACH (GROUP a BY key) {
                ranked = ORDER a BY digit DESC;
                few = LIMIT ranked 3;
                GENERATE group, FLATTEN(few.(n, text));
            };"""
        groups = collections.defaultdict(list)
        for n, key, text in sorted(self.rows, key=lambda row: row[2][0], reverse=True):
            groups[key % 9000].append((key % 9000, n, text))
        self.check(script, [row for key in sorted(groups) for row in groups[key][:3]])
        self.assertIn("trimmed to the top 3", self.run_script(LOAD + script + "EXPLAIN r;").stdout)

    def test_the_function_top_on_each_group(self):
        for option, descending in (("ASC", False), ("DESC", True)):
            script = f"""DEFINE pick TOP('{option}');
                a = FOREACH a GENERATE n, key % 900 AS key, SUBSTRING(text, 0, 1) AS digit;
                r = FOREACH (GROUP a BY key) GENERATE FLATTEN(pick(3, 2, a));"""
            groups = collections.defaultdict(list)
            for n, key, text in sorted(self.rows, key=lambda row: row[2][0], reverse=descending):
                groups[key % 900].append((n, key % 900, text[0]))
            self.check(script, [row for key in sorted(groups) for row in groups[key][:3]])
            self.assertIn("trimmed to the top 3", self.run_script(LOAD + script + "EXPLAIN r;").stdout)

    def test_nested_order_on_bags_whose_keys_may_or_may_not_fit(self):
        script = """a = FOREACH a GENERATE n, text, CONCAT(text, text, text, text) AS wide;
            r = FOREACH (GROUP a BY (int)SQRT(n / 400)) { o = ORDER a BY wide; GENERATE FLATTEN(o.n); };"""
        ordered = sorted(self.rows, key=lambda row: (int((row[0] // 400) ** 0.5), row[2]))
        self.check(script, [row[:1] for row in ordered])

    def test_a_nested_order_keeps_the_names_of_zones_in_any_budget(self):
        script = """r = FOREACH (GROUP (LIMIT a 40000) ALL) {
            days = FOREACH $1 GENERATE n, ToDate('2024-01-01', 'yyyy-MM-dd', 'America/New_York') AS day;
            ordered = ORDER days BY n DESC;
            later = FOREACH ordered GENERATE AddDuration(day, 'P6M');
            GENERATE FLATTEN(later);
        };"""
        self.check(script, [("2024-07-01T00:00:00.000-04:00",)] * 40_000)

    def test_a_bag_larger_than_memory_keeps_its_order(self):
        self.check("r = FOREACH (GROUP a BY key) GENERATE FLATTEN(a);",
                   sorted(self.rows, key=lambda row: row[1]))

    def test_nested_order_and_distinct_on_a_bag_larger_than_memory(self):
        script = """r = FOREACH (GROUP a ALL) {
            texts = ORDER a BY text;
            keys = DISTINCT a.key;
            GENERATE COUNT(keys), FLATTEN(texts.n);
        };"""
        keys = len({row[1] for row in self.rows})
        self.check(script, [(keys, row[0]) for row in sorted(self.rows, key=lambda row: row[2])])

    def test_aggregates_over_more_keys_than_a_table_holds(self):
        groups = collections.defaultdict(list)
        for n, _, text in self.rows:
            groups[text[:4]].append((n, text))
        self.check("r = FOREACH (GROUP a BY SUBSTRING(text, 0, 4)) GENERATE group, SUM(a.n), MAX(a.text);",
                   [(key, sum(n for n, _ in rows), max(text for _, text in rows))
                    for key, rows in sorted(groups.items())])

    def test_rank_numbers_across_slices(self):
        firsts = {}
        ordered = sorted(self.rows, key=lambda row: row[1])
        self.check("r = RANK a BY key;",
                   [(firsts.setdefault(row[1], i + 1), *row) for i, row in enumerate(ordered)])

    def test_a_union_of_a_relation_with_itself_keeps_left_to_right(self):
        self.check("SPLIT a INTO x IF key > 0, y OTHERWISE; r = UNION y, x;",
                   sorted(self.rows, key=lambda row: row[1] > 0))

    def test_a_join_too_large_for_a_table_with_one_key_holding_most_rows(self):
        script = """b = FOREACH a GENERATE n / 2 AS key, CONCAT(text, text) AS text;
            j = JOIN a BY key LEFT OUTER, b BY key;
            r = FOREACH j GENERATE n, b::text;"""
        expected = [(n, 2 * self.rows[2 * key + half][2]) for n, key, _ in self.rows for half in (0, 1)]
        self.assertTrue(self.result(script) == lines(expected))
        by_key = sorted(expected, key=lambda row: self.rows[row[0]][1])
        self.assertTrue(self.result(script, *TIGHT) == lines(by_key))

    def test_a_table_that_many_threads_build_keeps_the_order_of_a_keys_rows(self):
        keys = ROWS - 30_000
        self.check(f"""x = FOREACH a GENERATE n * 9 AS n; b = FOREACH a GENERATE n % {keys} AS key, n;
            r = FOREACH (JOIN x BY n LEFT OUTER, b BY key) GENERATE x::n, b::n;""",
                   [(x, n) for x in range(0, 9 * ROWS, 9)
                    for n in (range(x, ROWS, keys) if x < keys else [""])])

    def test_an_outer_side_in_a_table_gives_its_unmatched_rows_last(self):
        script = """x = FILTER a BY n % 3 == 0; x = FOREACH x GENERATE (n % 2 == 0 ? n * 2 : null) AS key, n;
            r = FOREACH (JOIN x BY key LEFT OUTER, a BY n) GENERATE x::n, a::n;"""
        matched = [(n, 2 * n) for n in range(0, ROWS // 2, 6)]
        unmatched = [(n, "") for n in [*range(ROWS // 2, ROWS, 6), *range(3, ROWS, 6)]]
        self.check(script, matched + unmatched)

    def test_a_full_join_too_large_for_a_table_with_hot_keys_that_match_or_not(self):
        script = """b = FOREACH a GENERATE (n == 0 ? 0 : (n % 2 == 0 ? -1 : n)) AS key, n, CONCAT(text, text);
            r = FOREACH (JOIN a BY key FULL OUTER, b BY key) GENERATE a::n, b::n, SIZE($5);"""
        keys = {key for _, key, _ in self.rows}
        expected = [(-1, "", n, 80) for n in range(2, ROWS, 2)]
        expected += [(key, n, key, 80) if key == 0 or key % 2 else (key, n, "", "")
                     for n, key, _ in self.rows]
        expected += [(n, "", n, 80) for n in range(1, ROWS, 2) if n not in keys]
        expected.sort(key=lambda row: row[0])
        self.assertTrue(self.result(script, *TIGHT) == lines(row[1:] for row in expected))

    def test_rows_that_wait_for_their_summary_are_thinned_first(self):
        script = """few = FILTER (LOAD 'a.tsv' AS (n:int)) BY n >= 1 AND n <= 20;
            g = GROUP (JOIN a BY key, few BY n) BY key;
            s = FOREACH g GENERATE group AS key, COUNT($1) AS count;
            r = FOREACH (JOIN a BY key, s BY key) GENERATE n, count;"""
        counts = collections.Counter(key for _, key, _ in self.rows if 1 <= key <= 20)
        expected = [(n, counts[key]) for n, key, _ in self.rows if key in counts]
        self.assertTrue(self.result(script, "--profile=profile.json") == lines(expected))
        steps = json.loads((self.folder / "profile.json").read_text())["steps"]
        spool, = [step for step in steps if step["step"] == "spool"]
        self.assertLess(spool["rows"], ROWS / 100)

    def test_a_small_full_join_is_in_the_order_of_its_keys(self):
        self.write("x", b"3\n1\n")
        self.write("y", b"2\n3\n0\n")
        script = "r = JOIN (LOAD 'x' AS (n:int)) BY n FULL OUTER, (LOAD 'y' AS (m:int)) BY m;"
        self.assertEqual(self.result(script), b"\t0\n1\t\n\t2\n3\t3\n")

    def test_a_wide_cross(self):
        self.check("""x = LIMIT a 9000; y = LIMIT a 200;
            r = FOREACH (FILTER (CROSS x, y) BY (x::n + y::n) % 50 == 0) GENERATE x::n, y::n;""",
                   [(x, y) for x in range(9000) for y in range(200) if (x + y) % 50 == 0])

    def test_bad_data_beyond_a_limit_does_not_count(self):
        self.write("a.tsv", lines(self.rows[:100] + [("bad", *row[1:]) for row in self.rows]))
        for _ in range(5):
            done = self.run_script(LOAD + "r = LIMIT a 3; DUMP r;", "--threads", "4", "--batch-rows", "50")
            self.assertEqual((done.stdout.count("\n"), done.stderr), (3, ""))

    def test_ranks_one_after_another_and_then_a_limit(self):
        self.check("x = RANK a; y = RANK (FILTER x BY key > 0); r = LIMIT y 50000;",
                   [(i + 1, row[0] + 1, *row)
                    for i, row in enumerate(row for row in self.rows if row[1] > 0)][:50000])
