"""Where Pig Latin's own rules may surprise, the run says so, however it is carried out."""

import gzip
import re

from support import TrotterTest

WAYS = [[], ["--threads", 1], ["--threads", 3, "--memory", "24M", "--batch-rows", 2], ["--no-rewrites"]]
HEIGHTS = "oak\t9\nelm\t100\nash\t25\nfir\t\n"
TREES = "r = LOAD 'in' AS (kind, height);"


class PigRulesTest(TrotterTest):
    def check(self, data, script, *facts, ways=WAYS, name="in"):
        """The summary of storing `s` has each fact, or is empty if none is given."""
        self.write(name, data)
        script = f"REGISTER piggybank.jar; {script} STORE s INTO 'out';"
        summaries = {self.run_script(script, "--overwrite", *way).stderr for way in ways}
        self.assertEqual(len(summaries), 1, summaries)
        summary = summaries.pop()
        self.assertEqual(len(re.findall("warning:", summary)), 1 if facts else 0, summary)
        for fact in facts:
            self.assertIn(fact, summary)
        if facts:
            self.run_script(script.replace("'out'", "'strict'"), "--strict", status=2)
            self.assertNotIn("strict", self.listing())

    def test_a_fraction_cut_by_an_implicit_cast(self):
        data = "a\t35.6\nb\t36.0\nc\t-0.5\nd\t7\n"
        for rest in ("FILTER r BY height > 35", "FOREACH r GENERATE height * 2L",
                     "FILTER r BY height IN (1, 35)", "FOREACH r GENERATE (kind == 'd' ? 0 : height)"):
            self.check(data, f"{TREES} s = {rest};", "lost its fraction", "(2 times)", '"35.6", at in:1')
        for rest in ("FILTER r BY height > 35.0", "FILTER r BY (int)height > 35", "LOAD 'in' AS (k, h:int)"):
            self.check(data, f"{TREES} s = {rest};")

    def test_numbers_ordered_as_text(self):
        self.check(HEIGHTS, TREES + "s = ORDER r BY height;", '"height"', "(3 times)", '"9", at in:1')
        self.check(HEIGHTS, TREES + "s = RANK r BY height DESC;", "(3 times)")
        self.check(HEIGHTS, TREES + "o = ORDER r BY height; s = LIMIT o 1;", "(3 times)")
        self.check(HEIGHTS, TREES + "o = ORDER r BY height; s = FILTER o BY kind == 'oak';", "(3 times)")
        self.check(HEIGHTS, "r = LOAD 'in'; s = ORDER r BY $1;", "(3 times)")
        self.check("kind\theight\n" + HEIGHTS, TREES + "s = ORDER r BY *;", "in:2")

    def test_negatives_and_exponents_of_one_width(self):
        for a, b in ("-1", "-2"), ("1e9", "2.5"), ("5E-3", "4E+3"), (".5", "0.3"):
            self.check(f"a\t{a}\nb\t{b}\n", TREES + "s = ORDER r BY height;", "ordered as text", "(2 times)")
            self.check(f"{a}\t{b}\n", "r = LOAD 'in' AS (a, b); s = FILTER r BY a < b;", "compared as text")
        self.check("a\t-1\n", TREES + "s = ORDER r BY height;")
        self.check("a\t1e\nb\t22e+\nc\t-.\nd\t-e5\n", TREES + "s = ORDER r BY height;")

    def test_widths_that_differ_only_between_inputs(self):
        self.write("more", "yew\t7\n")
        self.check("elm\t100\n", TREES + "m = LOAD 'more' AS (kind, height); u = UNION r, m;"
                   "s = ORDER u BY height;", "(2 times)")

    def test_keys_that_text_orders_well(self):
        self.check("a\t1.5\nb\t2.25\nc\t3\n", TREES + "s = ORDER r BY height;")
        self.check("a\t1984\nb\t42\nc\tcats\nd\tdogs\ne\t7up\n", TREES + "s = ORDER r BY height;")
        self.check("1\t100\n2\t200\n", TREES + "s = ORDER r BY *;")

    def test_numbers_ordered_in_a_bag(self):
        data = "a\t1\na\t2\nb\t10\nb\t20\nc\t100\nc\t25\nc\t9\n"
        grouped = TREES + "g = GROUP r BY kind; s = FOREACH g "
        for rest in ("{ o = ORDER r BY height; GENERATE o; }", "GENERATE TOP(1, 1, r);",
                     "{ o = ORDER r BY height; t = LIMIT o 1; GENERATE t; }"):
            self.check(data, grouped + rest, "(1 time)", '"100"')

    def test_numbers_compared_as_text(self):
        data = "9\t10\n3\t4\nx\t10\n"
        self.check(data, "r = LOAD 'in' AS (a, b); s = FILTER r BY a < b;", "compared as text", "(1 time)")
        self.check(data, "r = LOAD 'in' AS (a, b); s = FILTER r BY a != b;")

    def test_a_wide_line(self):
        load = "s = LOAD 'in' USING %s AS (id, name);"
        self.check('1,Bo\n2,"Berg, Ann"\n', load % "PigStorage(',')", "in:2", "USING CSV()")
        self.check('1,"Bo, Al"\n2,Berg,Ann\n', load % "CSVExcelStorage()", "in:2", "shifted", "(1 time)")
        self.check("1,Bo,x\n2,Al\n3,a,b,c\n4,a,b\n", load % "PigStorage(',')", "in:3", "(1 time)")
        self.check("\n1,Bo,x\n2,Al,y\n", load % "PigStorage(',')")
        self.check("1\n2,Al\n", load % "PigStorage(',', '-tagFile')", "in:2")

    def test_a_wide_line_far_from_the_first(self):
        data = b"1\t2\t3\n" * 700000 + b"1\t2\t3\t4\n" * 3
        for name, content in (("in", data), ("in.gz", gzip.compress(data, 1))):
            self.check(content, f"r = LOAD '{name}' AS (a, b); s = FILTER r BY a == 'x';", f"{name}:700001",
                       "(3 times)", name=name, ways=[["--threads", 1], ["--threads", 5]])

    def test_a_wide_line_from_a_command(self):
        self.check("1\t2\n3\t4\t5\n", "r = LOAD 'in'; s = STREAM r THROUGH `cat` AS (a, b);", '"3\\t4\\t5"')

    def test_each_file_has_its_own_first_line(self):
        self.write("other", "1\t2\t3\n")
        self.check("1\t2\n", "s = LOAD 'in,other' AS (a, b);")

    def test_a_position_that_no_line_has(self):
        data = "oak,3\n\nelm,5\n"
        self.check(data, "r = LOAD 'in'; s = FILTER r BY $1 > 3;", "$1", "(2 times)", "PigStorage(',')")
        commas = "r = LOAD 'in' USING PigStorage(',');"
        for rest in ("d = DISTINCT r; o = ORDER d BY $0; s = FOREACH o GENERATE $2;", "s = GROUP r BY $2;",
                     "g = GROUP r ALL; s = FOREACH g GENERATE SUM(r.$2);"):
            self.check(data, commas + rest, "$2, which no line", "start at $0")

    def test_a_position_that_is_or_may_be_there(self):
        self.check("", "r = LOAD 'in'; s = FOREACH r GENERATE $1;")
        self.check("a\nb\nc\nd\te\n", "r = LOAD 'in'; f = FILTER r BY $0 == 'a'; s = FOREACH f GENERATE $1;")
        self.check("a\nb\nc\nd\te\n", "r = LOAD 'in'; f = FOREACH r GENERATE $1; s = LIMIT f 1;")
        self.check("a\n" * 1500000 + "d\te\n", "r = LOAD 'in'; s = FILTER r BY $1 == 'e';", ways=WAYS[:1])

    def test_a_member_that_matches_nothing(self):
        self.write("b2", "2\n")
        self.check("1\n", "s = LOAD '{a,b}{1,2}';", name="a1")
        self.check("1\n", "s = LOAD '{a,b,c}{1,2}';", '"c"', "(1 time)", name="a1")
        self.check("1\n", "s = LOAD '{a{1,9},b*,x{y,z}}';", '"9"', "(2 times)", name="a1")
        self.check("1\n", "s = LOAD '{p,q}';", name="{p,q}")

    def test_rows_that_a_join_drops_are_not_counted(self):
        self.write("keys", "1\n")
        joined = "r = LOAD 'in' AS (k:int, v, n:int); w = LOAD 'keys' AS (k:int); j = JOIN r BY k, w BY k;"
        for condition in ("v > 3", "6 / n > 1", "(int)v > 3 AND n == 2"):
            self.check("1\t7\t2\n2\tjunk\t0\n", f"{joined} s = FILTER j BY {condition};")
