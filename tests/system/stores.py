"""What must hold on every store. s3_test.py and hdfs_test.py run it on real servers, through a proxy."""

import gzip
import itertools
import os
import signal
import subprocess
import threading
from collections import Counter

from proxy import FAULTS, Proxy, one_in
from support import ROOT, TROTTER

ROWS = b"".join(b"%d\t%s\n" % (i, b"x" * (i % 97)) for i in range(60_000))  # Three ranges at 16M.
QUICK = ("-Dtrotter.remote.tries=2",)
COPY = "STORE (LOAD '$root/in') INTO '$root/out';"
STAND_IN = {"SPARK_HOME": str(ROOT / "tests/spark/stand-in")}
NUMBERS = itertools.count()


class StoreChecks:
    """A subclass sets `server`, and gives `proxies`, `sends_data` and `publishes`."""

    def setUp(self):
        super().setUp()
        self.name = f"test-{next(NUMBERS)}"
        self.root = self.server.make_root(self.name)
        self.relays = self.proxies()
        for proxy in self.relays:
            self.addCleanup(proxy.stop)
        self.variables = self.server.variables(self.relays[0].port)

    def proxies(self):
        return [Proxy(self.server.port)]

    def set_rule(self, rule):
        for proxy in self.relays:
            proxy.rule = rule

    def pig(self, script, *args, env=None, **options):
        return self.run_script(script.replace("$root", self.root), *args, env=self.variables | (env or {}),
                               **options)

    def put(self, name, content):
        self.server.put(f"{self.name}/{name}", content)

    def files(self):
        return self.server.files(self.name)

    def output(self, name="out"):
        self.assertIn(f"{name}/_SUCCESS", self.files())
        parts = [file for file in self.files() if file.startswith(f"{name}/part-")]
        return b"".join(self.server.get(f"{self.name}/{part}") for part in parts)

    def test_rows_go_there_and_back(self):
        self.put("in/a", ROWS)
        self.put("in/b.gz", gzip.compress(os.urandom(1_200_000).hex("\n", 40).encode() + b"\n", 1))
        self.put("in/c", b"")
        self.put("in/_hidden", b"no\n")
        self.pig(COPY, "--memory", "16M")
        self.assertTrue(self.output() == ROWS + gzip.decompress(self.server.get(f"{self.name}/in/b.gz")))

    def test_globs_and_odd_names(self):
        for name in ("dt=1/a b", "dt=1/año", "dt=2/c&d", "dt=2/skipped", "other/a"):
            self.put(name, name.encode() + b"\n")
        self.pig("STORE (LOAD '$root/dt=*/{a,c}*') INTO '$root/x=y z';")
        self.assertEqual(self.output("x=y z").decode(), "dt=1/a b\ndt=1/año\ndt=2/c&d\n")
        self.assertIn("does not exist", self.pig("r = LOAD '$root/dt'; DUMP r;", status=2).stderr)

    def test_a_stored_schema_is_found(self):
        self.put("in", b"oak\t1\n")
        done = self.pig("a = LOAD '$root/in' AS (tree, n:int); STORE a INTO '$root/out' USING "
                        "PigStorage(',', '-schema');"
                        "exec; b = LOAD '$root/out' USING PigStorage(','); r = FOREACH b GENERATE n + 1; "
                        "DUMP r;")
        self.assertEqual(done.stdout, "(2)\n")

    def test_file_commands(self):
        self.write("local/sub/a", "a\n")
        self.write("local/empty", "")
        done = self.pig("copyFromLocal local $root/one\ncp $root/one $root/two\nmv $root/two "
                        "$root/deep/three\n"
                        "rm $root/one\nmkdir $root/made\ncd $root/deep\ncat three/sub/a\ncopyToLocal three "
                        "back\n")
        self.assertEqual(done.stdout, "a\n")
        self.assertEqual(self.files(), ["deep/three/empty", "deep/three/sub/a", "made/"])
        self.assertEqual((self.folder / "back/sub/a").read_text(), "a\n")

    def test_scripts_parameters_macros_and_code_may_be_there(self):
        self.put("in", b"1\n")
        self.put("values", f"root = {self.root}\n".encode())
        self.put("m.pig", b"DEFINE twice(r) RETURNS t { $t = FOREACH $r GENERATE f.twice((int)$0); };")
        self.put("f.py", b"@outputSchema('n:int')\ndef twice(n):\n    return 2 * n\n")
        self.put("s.pig", b"REGISTER '$root/f.py' USING streaming_python AS f; IMPORT '$root/m.pig';"
                          b"a = LOAD '$root/in'; b = twice(a); DUMP b;")
        done = self.trotter("-m", f"{self.root}/values", "-f", f"{self.root}/s.pig", env=self.variables)
        self.assertEqual(done.stdout, "(2)\n")

    def test_an_output_is_replaced_only_when_asked(self):
        self.put("in", b"new\n")
        self.put("out/part-old", b"old\n")
        self.assertIn("already exists", self.pig(COPY, "--overwrite", status=2).stderr)
        self.put("out/_SUCCESS", b"")
        self.assertIn("already exists", self.pig(COPY, status=2).stderr)
        self.pig(COPY, "--overwrite")
        self.assertEqual(self.files(), ["in", "out/_SUCCESS", "out/part-m-00000"])
        self.assertEqual(self.output(), b"new\n")

    def test_an_output_that_appears_meanwhile_is_left_alone(self):
        self.put("in", b"ours\n")
        self.set_rule(lambda request: self.put("out/theirs", b"x") if self.sends_data(request) else None)
        self.assertIn("already exists", self.pig(COPY, status=2).stderr)
        self.assertEqual(self.files(), ["in", "out/theirs"])

    def test_a_map_wins_and_no_request_is_made(self):
        self.write("local/in", "a\n")
        self.pig(COPY, "--map-path", f"{self.root}=local")
        self.assertEqual((self.stored("local/out"), self.relays[0].log), (b"a\n", []))

    def test_bare_paths_follow_the_default_only_in_cluster_modes(self):
        host, _, path = self.root.partition("://")[2].partition("/")
        script = f"r = LOAD '/{path}/in'; DUMP r;".replace("//", "/")
        default = f"-Dfs.defaultFS={self.root.partition(':')[0]}://{host}"
        self.put("in", b"far\n")
        self.assertEqual(self.pig(script, default, "-x", "mapreduce").stdout, "(far)\n")
        self.assertIn("does not exist", self.pig(script, default, "-x", "tez_local", status=2).stderr)
        self.assertIn("does not exist", self.pig(script, default, status=2).stderr)

    def test_a_file_that_is_replaced_is_an_error(self):
        self.put("in", ROWS)
        first = threading.Lock()

        def replace(request):
            if ("range" in request.headers or "op=OPEN" in request.path) and first.acquire(blocking=False):
                self.put("in", ROWS.replace(b"x", b"y"))

        self.set_rule(replace)
        self.assertIn("was replaced while it was being read", self.pig(COPY, status=2).stderr)
        self.assertEqual(self.files(), ["in"])

    def test_a_fault_in_one_request_of_ten_changes_nothing(self):
        for i in range(30):
            self.put(f"in/{i:02}", ROWS[: 1000 * i] + b"\n")
        self.set_rule(one_in(10))
        self.pig(COPY + "cp $root/in $root/copy", "-Dtrotter.remote.timeout=1")
        self.assertEqual(self.output(), b"".join(ROWS[: 1000 * i] + b"\n" for i in range(30)))
        self.assertEqual(self.server.get(f"{self.name}/copy/29"), ROWS[:29_000] + b"\n")
        self.assertGreater(sum(len(proxy.log) for proxy in self.relays), 10 * len(FAULTS))

    def test_the_reply_to_every_change_may_be_lost_once(self):
        self.put("in", b"a\n")
        seen = Counter()

        def lose_first(request):
            seen[request.command, request.path] += 1
            changes = request.command in ("PUT", "POST")
            return "lose" if changes and seen[request.command, request.path] % 3 else None

        self.set_rule(lose_first)
        self.pig(COPY + "cp $root/in $root/copy")
        self.assertEqual(self.files(), ["copy", "in", "out/_SUCCESS", "out/part-m-00000"])
        self.assertEqual(self.output(), b"a\n")

    def test_a_lasting_fault_leaves_nothing(self):
        self.put("in", b"a\n")
        for is_struck in (self.sends_data, self.publishes):
            self.set_rule(lambda request: "503" if is_struck(request) else None)
            self.assertIn("answered 503", self.pig(COPY, *QUICK, status=2).stderr)
            self.assertEqual(self.files(), ["in"])

    def run_until(self, is_due, signal_number, script=COPY, *args):
        """Sends the signal while the first such request waits for its answer."""
        due = threading.Event()
        self.set_rule(lambda request: due.set() or "stall" if is_due(request) else None)
        with subprocess.Popen([TROTTER, *args, "-e", script.replace("$root", self.root)],
                              cwd=self.folder, env=os.environ | self.variables,
                              stderr=subprocess.DEVNULL) as child:
            self.assertTrue(due.wait(60))
            child.send_signal(signal_number)
        self.set_rule(lambda request: None)

    def test_an_interrupt_leaves_nothing_and_a_kill_nothing_that_shows(self):
        self.put("in", b"a\n")
        self.run_until(self.sends_data, signal.SIGTERM)
        self.assertEqual(self.files(), ["in"])
        self.run_until(self.sends_data, signal.SIGKILL)
        self.assertEqual([file for file in self.files() if file[0] != "."], ["in"])
        self.pig(COPY)
        self.assertEqual(self.output(), b"a\n")

    def test_partitions_join_a_table(self):
        script = "STORE (LOAD 'in' AS (dt:int, n:chararray)) INTO '$root/t' USING Avro('partition=dt');"
        rows = "r = LOAD '$root/t' USING Avro(); DUMP r;"
        for content, options, status in [("1\ta\n2\tb\n", [], 0), ("3\tc\n", [], 0), ("4\td\n2\te\n", [], 2),
                                         ("2\tf\n5\tg\n", ["--overwrite"], 0)]:
            self.write("in", content)
            self.pig(script, *options, status=status)
        self.assertEqual(self.pig(rows).stdout, "(a,1)\n(f,2)\n(c,3)\n(g,5)\n")
        self.assertEqual([file for file in self.files() if "/part-" not in file], ["t/_SUCCESS"])

    def test_tasks_of_a_cluster_read_and_write_there(self):
        self.put("in", ROWS[: ROWS.index(b"\n2000\t") + 1])
        self.pig("STORE (LOAD '$root/in' AS (n, x)) INTO '$root/out' USING PigStorage('\\t', '-schema');",
                 "-x", "spark",
                 "-Dtrotter.spark.least.split=1", env=STAND_IN)
        self.assertEqual(self.output(), self.server.get(f"{self.name}/in"))
        self.assertEqual(len(self.files()), len("in .pig_header .pig_schema _SUCCESS".split()) + 4)
