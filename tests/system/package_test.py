"""The Python package: its own tests in tests/python, drivers, the tutorial, and installing it."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from pages import Reader, blocks, exchanges
from support import ROOT, TROTTER, TrotterTest

BUILD = Path(TROTTER).parent
DATA_TOOLS = Path(os.environ.get("TOOLS_DIR", BUILD / "tools")) / "data" / "bin"

K_MEANS = '''
import sys
from org.apache.pig.scripting import Pig

Pig.registerUDF("nearest.py", "f")
step = Pig.compile("""
    points = LOAD '$points' AS (x:double);
    near = GROUP points BY f.nearest(x, '$centres');
    result = FOREACH near GENERATE group, AVG(points.x);
    STORE result INTO 'out' USING PigStorage(','); -- STORE near INTO 'nowhere';
""")
centres, last = sys.argv[1], None
while centres != last:
    stats = step.bind().runSingle()
    rows, found = stats.result("result").iterator(), []
    while rows.hasNext():
        found.append(float(str(rows.next().get(1))))
    assert stats.getOutputLocations() == ["out"] and stats.getNumberRecords("out") == 2
    assert Pig.fs("rmr out") == 0
    centres, last = ":".join(map(str, found)), centres
print(centres)
'''
NEAREST = '''
@outputSchema("centre:double")
def nearest(x, centres):
    return min(map(float, centres.split(":")), key=lambda centre: abs(centre - x))
'''


class PackageTest(TrotterTest):
    def succeed(self, *command, **env):
        inherited = {key: value for key, value in os.environ.items() if key != "MAKEFLAGS"}
        done = subprocess.run(
            command, cwd=self.folder, env={**inherited, "PYTHONDONTWRITEBYTECODE": "1", **env}, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600,
        )
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def test_with_pytest(self):
        self.succeed(
            DATA_TOOLS / "pytest", "-q", "-p", "no:cacheprovider", ROOT / "tests/python",
            ROOT / "tutorial/python/test_rank.py", PYTHONPATH=BUILD / "python",
        )

    def test_the_manual(self):
        (self.folder / "data").symlink_to(ROOT / "data")
        page = (ROOT / "docs/python-package.md").read_text()
        self.write("page.py", "".join(text for _, text in blocks(page, "python")))
        self.succeed(DATA_TOOLS / "python3", "page.py", PYTHONPATH=BUILD / "python")

    def test_the_pagerank_tutorial(self):
        [(_, transcript)] = blocks((ROOT / "tutorial/python/README.md").read_text(), "console")
        [(command, shown)] = exchanges(transcript)
        self.assertEqual(Reader(self.folder).type(command).stdout, shown)
        lines = (ROOT / "tutorial/python/links.tsv").read_text().splitlines()
        links = {page: bag[2:-2].split("),(") for page, bag, _ in map(str.split, lines)}
        ranks = dict.fromkeys(links, 1.0)
        for _ in range(100):
            ranks = {
                page: 0.15 + 0.85 * sum(ranks[p] / len(to) for p, to in links.items() if page in to)
                for page in links
            }
        printed = dict(map(str.split, shown.splitlines()[1:]))
        for page, rank in ranks.items():
            self.assertAlmostEqual(float(printed[page]), rank, delta=0.01)

    def test_a_k_means_driver_for_apache_pig(self):
        self.write("k_means.py", K_MEANS)
        self.write("nearest.py", NEAREST)
        self.write("in", "1\n2\n3\n10\n12\n")
        done = self.trotter("--strict", "-p", "points=in", "k_means.py", "0:3")
        self.assertEqual((done.stdout, done.stderr), ("Deleted out\n" * 3 + "2.0:11.0\n", ""))

    def test_a_driver_has_the_options_and_the_exit_statuses(self):
        self.write("in", "x\n")
        self.write("d.py", (
            "import sys\nfrom org.apache.pig.scripting import Pig\n"
            "bound = Pig.compile(sys.argv[1]).bind([{}])\nbound.describe('a')\n"
            "print(bound.run()[0].isSuccessful())"
        ))
        script = "a = LOAD 'in' AS (n:int); STORE a INTO 'out';"
        self.assertEqual(self.trotter("--strict", "d.py", script, status=2).stdout, "a: {n: int}\nFalse\n")
        self.assertEqual(self.trotter("d.py", script).stdout, "a: {n: int}\nTrue\n")
        self.assertIn("script:1:", self.trotter("d.py", "a = LAOD 'in';", status=6).stderr)
        self.trotter("--check", "d.py", status=4)
        self.trotter("absent.py", status=4)

    def test_a_drivers_traceback_has_its_own_frames_alone(self):
        self.write("d.py", "import trotter\nprint(trotter.__version__)\n1 / 0\n")
        done = self.trotter("d.py", status=1)
        self.assertIn(f"Trotter {done.stdout.strip()},", self.trotter("--version").stdout)
        self.assertRegex(done.stderr, r'^Traceback .*\n  File "d.py", line 3.*\n(    .*\n)*ZeroDivision')

    def test_a_result_never_runs_a_command_in_back_quotes_again(self):
        self.write("in", "new\n")
        self.write("out2/part", "old\n")
        self.write("s.pig", "%declare n `echo >> runs; wc -l < runs`\na = LOAD 'in'; STORE a INTO 'out$n';")
        self.write("d.py", (
            "from org.apache.pig.scripting import Pig\n"
            "print(list(Pig.compileFromFile('s.pig').bind({}).runSingle().result('a').iterator()))"
        ))
        done = self.trotter("d.py")
        self.assertEqual((done.stdout, (self.folder / "runs").read_text()), ("[('new',)]\n", "\n"))

    def test_results_come_from_the_stores_that_ran(self):
        self.write("in", "1\tx,y\n2\tz\n")
        self.write("inner.pig", "i = LOAD '../in'; STORE i INTO 'inner';")
        self.write("s.pig", """
            REGISTER piggybank.jar; DEFINE Out org.apache.pig.piggybank.storage.CSVExcelStorage(',');
            rmf old; a = LOAD 'in' AS (n:int, s:chararray); ASSERT a BY n > 0;
            STORE (FILTER a BY n > 1) INTO 'inline'; STORE a INTO 'a[1],{b}' USING Out;
            mkdir sub; cd sub; exec ../inner.pig;
        """)
        self.write("d.py", (
            "from org.apache.pig.scripting import Pig\n"
            "for out in Pig.compileFromFile('s.pig').bind({}).runSingle().getOutputStats():\n"
            "    print(out.getAlias(), out.getLocation(), list(out.iterator()))"
        ))
        self.assertEqual(self.trotter("d.py").stdout.splitlines(), [
            " inline [('2', 'z')]", "a a[1],{b} [('1', 'x,y'), ('2', 'z')]",
            "i inner [('1', 'x,y'), ('2', 'z')]",
        ])

    def test_the_properties_of_a_run_end_with_it(self):
        self.write("in", "a#b\n")
        self.write("p", "textinputformat.record.delimiter=#\n")
        self.write("d.py", (
            "from org.apache.pig.scripting import Pig\n"
            "bound = Pig.compile(\"a = LOAD 'in'; DUMP (LIMIT a 1);\").bind({})\n"
            "for given in {'textinputformat.record.delimiter': '#'}, None, 'p', None: bound.run(given)"
        ))
        self.assertEqual(self.trotter("d.py").stdout, "(a)\n(a#b)\n" * 2)

    def test_a_driver_that_is_terminated_leaves_no_output(self):
        self.write("in", "x\n")
        self.write("d.py", (
            "import os\nfrom org.apache.pig.scripting import Pig\npid = os.getpid()\n"
            "Pig.compileFromFile('s.pig').bind().runSingle()"
        ))
        self.write("s.pig", (
            "a = LOAD 'in'; b = STREAM a THROUGH `sh -c 'kill $pid; exec sleep 600'`; STORE b INTO 'out';"
        ))
        self.trotter("d.py", status=-signal.SIGTERM)
        self.assertEqual(self.listing(), ["d.py", "in", "s.pig"])

    def test_pip_and_make_install_it_with_the_plugins(self):
        self.write("in.csv", "n\n1\n")
        self.write("use.py", (
            "import trotter\nprint(list(trotter.Session().execute(\"a = LOAD 'in.csv' USING CSV();\")['a']))"
        ))
        build = f"BUILD={os.path.relpath(BUILD, ROOT)}"
        self.succeed(
            DATA_TOOLS / "python3", "-m", "pip", "install", "--no-index", "--target", "site", ROOT,
            MAKEFLAGS=build,
        )
        self.assertEqual(self.succeed(sys.executable, "use.py", PYTHONPATH="site"), "[(1,)]\n")
        self.succeed(
            "make", "-C", ROOT, "-o", "all", build, f"GENERATED={self.folder}/generated",
            f"PREFIX={self.folder}/usr", "install",
        )
        self.assertEqual(self.succeed(self.folder / "usr/bin/trotter", "use.py"), "[(1,)]\n")
