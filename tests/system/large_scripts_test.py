"""Scripts far larger than people write either run, or are refused at a stated limit."""

from support import TrotterTest

LOAD = "a = LOAD 'in.tsv' AS (n:int);\n"


class LargeScriptsTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write("in.tsv", "1\n20000\n")

    def assert_prints(self, script, rows):
        self.assertEqual(self.run_script(script + "DUMP a;").stdout, rows)

    def assert_refused(self, script, words):
        self.assertIn(words, self.run_script(script + "DUMP a;", status=6).stderr)

    def test_many_statements(self):
        self.assert_prints(LOAD + "a = FOREACH a GENERATE n + 1 AS n;\n" * 5000, "(5001)\n(25000)\n")

    def test_many_columns(self):
        names = [f"c{i}" for i in range(10000)]
        self.write("wide.tsv", "\t".join(map(str, range(10000))) + "\n")
        self.assert_prints(
            f"a = LOAD 'wide.tsv' AS ({', '.join(name + ':int' for name in names)});\n"
            f"b = FOREACH a GENERATE {', '.join(reversed(names))};\n"
            "a = UNION ONSCHEMA b, a;\n",
            f"({','.join(map(str, reversed(range(10000))))})\n" * 2,
        )

    def test_long_in_list(self):
        self.assert_prints(LOAD + f"a = FILTER a BY n IN ({', '.join(map(str, range(10000)))});\n", "(1)\n")

    def test_block_aliases_are_shared_rather_than_copied(self):
        steps = "x = x + x - x;\n" * 200
        self.assert_prints(LOAD + f"a = FOREACH a {{ x = n;\n{steps} GENERATE x; }};\n", "(1)\n(20000)\n")

    def test_block_aliases_past_the_depth_limit(self):
        steps = "x = x + 1;\n" * 5000
        self.assert_refused(LOAD + f"a = FOREACH a {{ x = n;\n{steps} GENERATE x; }};\n", "1000 levels")

    def test_nested_operators_past_the_depth_limit(self):
        steps = "a = DISTINCT a;\n" * 5000
        self.assert_refused(LOAD + f"a = FOREACH (GROUP a ALL) {{ {steps} GENERATE a; }};\n", "1000 levels")

    def test_bags_past_the_depth_limit(self):
        self.assert_refused(LOAD + "a = GROUP a ALL;\n" * 300, "200 levels")

    def test_schema_that_doubles(self):
        self.assert_refused(LOAD + "a = FOREACH a GENERATE (n, n) AS n;\n" * 40, "1000000 fields")

    def test_prefixes_that_pile_up(self):
        alias = "x" * 100
        steps = f"{alias} = FOREACH (GROUP {alias} ALL) GENERATE FLATTEN({alias});\n" * 100
        self.assert_refused(f"{alias} = LOAD 'in.tsv' AS (n:int);\n{steps}a = {alias};\n", "4096 bytes")
