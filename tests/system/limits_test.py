"""Input past a stated limit is refused clearly, under a cap on memory and processor time.

large_scripts_test.py has the planner's limits.
"""

import gzip
import resource
import struct

from support import SANITIZED, TrotterTest

FAR = 100_000
LOAD = "a = LOAD 'in' AS (n:chararray);\n"
NESTINGS = [("(", "n", ")"), ("UPPER(", "n", ")"), ("{", "n", "}"), ("- ", "n", ""), ("(chararray)", "n", ""),
            ("", "n", ".$0"), ("", "1", " + 1"), ("(true ? 1 : ", "1", ")"), ("['k'#", "1", "]")]


def cap_resources():
    resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))


class LimitsTest(TrotterTest):
    def run_capped(self, script, *args, status=0):
        return self.run_script(script, "--threads", "2", *args, status=status, preexec_fn=cap_resources)

    def assert_refused(self, script, words, status):
        done = self.run_capped(script, status=status)
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stdout, "")

    def test_deep_scripts(self):
        for opening, middle, closing in NESTINGS:
            with self.subTest(opening + middle + closing):
                self.assert_refused(f"{LOAD}b = FOREACH a GENERATE {opening * FAR}{middle}{closing * FAR};",
                                    "1000 levels", 6)
        self.assert_refused(f"{LOAD}r = DISTINCT {'(DISTINCT ' * FAR}a{')' * FAR};", "1000 levels", 6)
        self.assert_refused(f"a = LOAD 'in' AS {'(t:' * FAR}int{')' * FAR};", "1000 levels", 6)
        self.assert_refused(f"a = LOAD 'in' USING JsonLoader('{'t:(' * FAR}x{')' * FAR}');", "200 levels", 6)

    def test_scripts_just_inside_the_depth_limits_run(self):
        self.write("in", "x\n")
        calls, tuples = "UPPER(" * 300 + "n" + ")" * 300, "TOTUPLE(" * 190 + "n" + ")" * 190
        items = f"{calls}, SIZE(n){' + 1' * 990}, {tuples}"
        done = self.run_capped(f"{LOAD}r = DISTINCT (FOREACH a GENERATE {items}); DUMP r;")
        self.assertEqual(done.stdout, f"(X,991,{'(' * 190}x{')' * 190})\n")

    def test_expansion(self):
        self.assert_refused("%declare P 'xx'\n" + "%declare P '$P$P'\n" * 64, "16 MiB", 6)
        macros = ["DEFINE m0(r) RETURNS o { $o = DISTINCT $r; };\n"]
        twice = "DEFINE m{0}(r) RETURNS o {{ t = m{1}($r); $o = m{1}(t); }};\n"
        once = "DEFINE m{0}(r) RETURNS o {{ $o = m{1}($r); }};\n"
        for body, depth, words in ((twice, 60, "past the limit"), (once, 200, "100 levels")):
            chain = "".join(macros + [body.format(n + 1, n) for n in range(depth)])
            self.assert_refused(f"{chain}{LOAD}b = m{depth}(a);", words, 6)
        self.assert_refused("run script.pig", "more than 50 deep", 6)
        self.assert_refused(f"r = LOAD '{'{a,b}' * 64}'; DUMP r;", "1000000 alternatives", 6)

    def test_deep_json_and_binary_data(self):
        self.write("in.json", '{"n":' + "[" * FAR + "]" * FAR + "}\n")
        self.assert_refused("r = LOAD 'in.json' USING JsonLoader('n'); DUMP r;", "200 levels", 2)
        self.write("in.bin", b"\1\2\3" + struct.pack(">Bi", 110, 1) * FAR + b"\1")
        done = self.run_capped("r = LOAD 'in.bin' USING BinStorage(); DUMP r;", status=None)
        self.assertIn("200 levels", done.stderr)
        self.assertIn(done.returncode, (2, 6))

    def test_deep_text_is_a_counted_null(self):
        self.write("in", "(" * FAR + ")" * FAR + "\n")
        done = self.run_capped("r = LOAD 'in' AS (t:()); DUMP r;")
        self.assertEqual(done.stdout, "()\n")
        self.assertIn("became null", done.stderr)

    def test_a_regular_expression_that_runs_away_is_never_a_quiet_miss(self):
        self.write("in", "a" * 60 + "!b\n")
        for use in ("n MATCHES @", "REGEX_EXTRACT(n, @, 0)", "REPLACE(n, @, '')", "STRSPLIT(n, @)"):
            with self.subTest(use):
                item = use.replace("@", "'(a|aa)+b'")
                self.assert_refused(f"{LOAD}r = FOREACH a GENERATE {item}; DUMP r;", "steps", 2)

    def test_a_deep_regular_expression(self):
        self.write("in", "a\n")
        pattern = "(" * FAR + "a" + ")" * FAR
        done = self.run_capped(f"{LOAD}r = FILTER a BY n MATCHES '{pattern}'; DUMP r;", status=None)
        self.assertIn("nested too deeply", done.stderr)
        self.assertIn(done.returncode, (2, 6))

    def test_a_number_that_keeps_squaring(self):
        self.write("in", "99\n")
        squares = "a = FOREACH a GENERATE n * n AS n;" * 60
        self.assert_refused(f"a = LOAD 'in' AS (n:biginteger); {squares} DUMP a;", "100000 digits", 2)

    def test_a_line_of_100_megabytes(self):
        self.write("in.gz", gzip.compress(b"x" * 1_000_000) * 100 + gzip.compress(b"\t7\nshort\t8\n"))
        done = self.run_capped("r = FOREACH (LOAD 'in.gz') GENERATE SIZE($0), $1; DUMP r;", "--memory", "16M")
        self.assertEqual(done.stdout, "(100000000,7)\n(5,8)\n")

    def test_a_line_that_never_ends(self):
        self.assert_refused("r = LOAD '/dev/zero'; DUMP r;", "limit of 512 MiB", 2)
