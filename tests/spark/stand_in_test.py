"""The stages and tasks of -x spark, run by the real driver on a stand-in for Spark."""

import gzip
import json
import os
import random
import signal
import struct
import subprocess
import sys
import time

from support import CASES, HERE, NO_BROADCAST, SPLIT_ALL, TROTTER, TrotterTest, listed_cases, run_cases

# This Python comes first, since a version manager's wrapper would start slower than a case runs.
STAND_IN = {
    "SPARK_HOME": str(HERE / "stand-in"),
    "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
}
FORGETFUL = {"STAND_IN_FORGETS": "1"}
LOAD = "rows = LOAD 'rows.tsv' AS (id:int, key:int, word:chararray);\n"


class CasesTest(TrotterTest):
    def promised(self, *areas):
        names = {f"{path.parent.name}/{path.stem}" for area in areas for path in CASES.glob(f"{area}/*.case")}
        return sorted(names - set(listed_cases("one-partition-only.txt")))

    def test_every_case_on_four_partitions(self):
        cases = self.promised("*")[::int(os.environ.get("ONE_IN", 1))]
        run_cases(self, cases, env=STAND_IN, jobs=os.cpu_count())

    def test_joins_through_the_shuffle_when_tasks_run_again(self):
        run_cases(self, self.promised("joins"), NO_BROADCAST, env=STAND_IN | FORGETFUL, jobs=os.cpu_count())


class StandInTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write_rows(2000)
        (self.folder / "temp").mkdir()

    def write_rows(self, count):
        draw = random.Random(1).randrange
        self.write("rows.tsv", "".join(f"{i}\t{draw(50)}\tw{draw(300)}\n" for i in range(count)))

    def on_spark(self, script, *args, env=None, **options):
        env = {**STAND_IN, "TMPDIR": str(self.folder / "temp"), **(env or {})}
        done = self.run_script(script, "-x", "spark", SPLIT_ALL, *args, env=env, **options)
        self.assertEqual(os.listdir(self.folder / "temp"), [])
        self.assertEqual([name for name in self.listing() if name.startswith(".")], [])
        return done

    def assert_as_local(self, script, *args, status=0, ordered=True, **options):
        here = self.run_script(script, *args, status=status)
        there = self.on_spark(script, *args, status=status, **options)
        arrange = list if ordered else sorted
        self.assertTrue(here.stdout or here.stderr)
        self.assertEqual(arrange(there.stdout.splitlines()), arrange(here.stdout.splitlines()))
        self.assertEqual(there.stderr, here.stderr)

    def parts(self, name):
        return [path.read_text().splitlines() for path in sorted((self.folder / name).glob("part-*"))]

    def profile(self, script, *args):
        self.on_spark(script, "--profile=profile.json", *args)
        return json.loads((self.folder / "profile.json").read_text())["steps"]


class RowsTest(StandInTest):
    def test_an_aggregate_with_buffers_and_a_bundled_function(self):
        root = HERE.parent.parent
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{root}/include",
                        root / "udf/examples/distinct_sketch.c",
                        "-o", self.folder / "sketch.so"], check=True)
        self.assert_as_local("REGISTER sketch.so;" + LOAD + """
            r = FOREACH rows GENERATE key, Reverse(word) AS w;
            s = FOREACH (GROUP r BY key) GENERATE group, ApproxDistinct(r.w); DUMP s;""", ordered=False)

    def test_what_only_all_tasks_together_can_tell(self):
        self.write("in", "1\ta\n" * 500 + "10\tb\tc\n" * 500)
        for script in ("r = LOAD 'in'; s = ORDER r BY $0;", "r = LOAD 'in'; s = FOREACH r GENERATE $2, $3;",
                       "s = LOAD 'in' AS (n, word);", "s = LOAD '{in,gone}';"):
            with self.subTest(script=script):
                self.assertIn("warning", self.on_spark(script + "DUMP s;").stderr)
                self.assert_as_local(script + "DUMP s;")
                self.on_spark(script + "STORE s INTO 'out';", "--strict", status=2)
                self.assertNotIn("out", self.listing())
        self.assert_as_local("r = LOAD 'in'; s = FOREACH r GENERATE $2; DUMP s;", "--strict")

    def test_order_is_stable_and_its_parts_are_even(self):
        self.on_spark(LOAD + "STORE (ORDER rows BY word DESC PARALLEL 5) INTO 'out';")
        lines = (self.folder / "rows.tsv").read_text().splitlines()
        parts = self.parts("out")
        self.assertEqual(sum(parts, []), sorted(lines, key=lambda line: line.split()[2], reverse=True))
        self.assertEqual(len(parts), 5)
        self.assertLess(max(map(len, parts)), 500)

    def test_bags_keep_their_rows_in_order(self):
        self.assert_as_local(LOAD + "g = GROUP rows BY key; DUMP g;", ordered=False)

    def test_ranks_run_on_through_the_partitions(self):
        self.assert_as_local(LOAD + "a = RANK rows; b = RANK rows BY key; c = RANK rows BY word DESC DENSE;"
                                    "DUMP a; DUMP b; DUMP c;")

    def test_limit_is_global(self):
        self.assert_as_local(LOAD + "n = FOREACH (GROUP rows ALL) GENERATE COUNT(rows) AS n;"
                                    "a = LIMIT rows 700; b = LIMIT rows n.n / 3;"
                                    "c = LIMIT (ORDER rows BY key) 90; DUMP a; DUMP b; DUMP c; SHOW rows;")

    def test_union_keeps_its_inputs_in_order(self):
        self.assert_as_local(LOAD + "SPLIT rows INTO a IF key < 9, b IF key > 40; u = UNION b, a; DUMP u;")

    def test_large_bags_travel_whole(self):
        self.write_rows(40000)
        self.assert_as_local(LOAD + """
            g = GROUP rows BY key % 2;
            nested = GROUP g ALL;
            again = ORDER (FOREACH nested GENERATE FLATTEN(g)) BY $0;
            DUMP again;""", "--memory", "16M")

    def test_tasks_that_spill(self):
        self.write_rows(600000)
        script = LOAD + "twin = FOREACH rows GENERATE *; j = JOIN rows BY id, twin BY id;" \
                        "STORE (ORDER j BY rows::word, rows::id PARALLEL 2) INTO '$out';"
        self.run_script(script, "-p", "out=here")
        steps = self.profile(script, "-p", "out=there", "--memory", "16M", NO_BROADCAST)
        self.assertEqual(self.stored("there"), self.stored("here"))
        self.assertTrue(any(step["spilled_bytes"] for step in steps if step["step"] == "order"))

    def test_ranges_cut_no_line_whatever_its_end(self):
        self.write("in/a", b"\xef\xbb\xbfone\r\ntwo\r\n\r\nthree\rfour\n" + b"x" * 40)
        self.write("in/b", b"")
        self.write("in/c", b"five\r\nsix\r\n")
        for cores in (3, 7, 80):
            self.assert_as_local("a = LOAD 'in'; DUMP a;", env={"STAND_IN_CORES": str(cores)})

    def test_the_combiner_runs_before_the_shuffle(self):
        steps = self.profile(LOAD + "STORE (FOREACH (GROUP rows BY key) GENERATE COUNT(rows)) INTO 'out';")
        self.assertEqual([step["rows"] for step in steps if step["step"] == "shuffle"], [4 * 50])

    def test_a_small_side_is_broadcast_and_the_other_stays(self):
        self.write("names.tsv", "1\tone\n2\ttwo\n")
        steps = self.profile(LOAD + "names = LOAD 'names.tsv' AS (key:int, name);"
                                    "STORE (JOIN rows BY key, names BY key) INTO 'out';")
        moved = [(step["step"], step["rows"]) for step in steps if step["step"] in ("shuffle", "gather")]
        self.assertEqual(moved, [("gather", 2)])

    def test_constants_that_the_submitter_has_folded_keep_their_time_zones(self):
        script = LOAD + """a = FOREACH (LIMIT rows 200) GENERATE
            AddDuration(ToDate('2021-03-13', 'yyyy-MM-dd', 'America/New_York'),
                        CONCAT('P', (chararray)key, 'D')),
            AddDuration(ToDate('2021-03-20'), CONCAT('P', (chararray)key, 'D'));
            STORE a INTO '$out';"""
        zone = {"TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
        self.run_script(script, "-p", "out=here", env=zone)
        self.on_spark(script, "-p", "out=there", env=zone)
        rows = sum(self.parts("there"), [])
        self.assertEqual(rows, sum(self.parts("here"), []))
        self.assertIn("2021-03-23T00:00:00.000-04:00\t2021-03-30T00:00:00.000+02:00", rows)

    def test_explain_shows_the_stages_and_needs_no_spark(self):
        script = LOAD + "counts = FOREACH (GROUP rows BY key PARALLEL 3) GENERATE COUNT(rows);"
        plans = self.on_spark(script + "EXPLAIN counts;", env={"SPARK_HOME": "absent"}).stdout
        _, first, second, third = plans.split("\nStage ")
        self.assertRegex(first, r"#3 .*send #2 by hash\n +by key\n +combine COUNT")
        self.assertRegex(second, r"#1 .*receive from #3 of stage 1\n +#2 .*group #1")
        self.assertTrue(third.startswith("3, in the submitter"))

    def test_default_parallel_sets_the_partitions(self):
        self.on_spark("SET default_parallel 7;" + LOAD + "STORE (DISTINCT rows) INTO 'out';")
        self.assertEqual(len(self.parts("out")), 7)

    def test_later_statements_see_earlier_stores_and_commands_run_once(self):
        self.assert_as_local("%declare n `echo x >> calls; echo 3`\n" + LOAD + """
            rmf out; STORE rows INTO 'out'; back = LOAD 'out'; few = LIMIT back $n; DUMP few;""")
        self.assertEqual((self.folder / "calls").read_text(), "x\nx\n")

    def test_a_serial_function_sees_every_row_in_order(self):
        self.assert_as_local("DEFINE r RANDOM('7');" + LOAD + "a = FOREACH rows GENERATE UniqueID(), r();"
                             "DUMP a;", "-Dtrotter.spark.parallel.functions=true")

    def test_python_has_an_instance_for_each_task_only_on_request(self):
        self.write("f.py", "seen = []\n@outputSchema('n:int')\ndef n():\n"
                           "    seen.append(0)\n    return len(seen)\n")
        script = "REGISTER 'f.py' USING python AS f; rm f.py;" + LOAD + \
                 "a = FILTER (FOREACH rows GENERATE f.n()) BY n == 1; DUMP a;"
        self.assertEqual(self.on_spark(script.replace("rm f.py;", "")).stdout, "(1)\n")
        self.assertEqual(self.on_spark(script, "-Dtrotter.spark.parallel.functions=true").stdout, "(1)\n" * 4)

    def test_each_task_streams_through_its_own_copy_of_a_shipped_file(self):
        self.write("tools/count it.sh", "#!/bin/sh\necho counting >&2\nwc -l\n")
        done = self.on_spark("DEFINE c `'count it.sh'` SHIP('tools/count it.sh');" + LOAD +
                             "a = STREAM rows THROUGH c; DUMP a;")
        counts = [int(line.strip("()")) for line in done.stdout.splitlines()]
        self.assertEqual((len(counts), sum(counts)), (4, 2000))
        self.assertEqual(done.stderr, "counting\n" * 4)

    def test_tasks_share_the_splits_of_a_source_and_get_its_predicates(self):
        root = HERE.parent.parent
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{root}/include", "-o", self.folder / "blocks.so",
                        root / "udf/examples/blocks_source.c"], check=True)
        # One row a block. The footer says that block 50 holds a 0, so that skipping it shows.
        entries = [struct.pack("<4q", 4 + 800 * n, 1, *[n * (n != 50)] * 2) for n in range(99)]
        self.write("in.blk", b"".join([b"BLK1", *[struct.pack("<q792x", n) for n in range(99)], *entries,
                                       struct.pack("<q4s", 99, b"BLK1")]))
        done = self.on_spark("REGISTER blocks.so; f = FILTER (LOAD 'in.blk') BY value > 9; DUMP f;")
        self.assertEqual(done.stdout, "".join(f"({n})\n" for n in range(10, 99) if n != 50))


class RealClusterTest(StandInTest):
    def test_a_small_file_that_holds_much_is_gathered_in_pieces(self):
        self.write("wide.gz", gzip.compress(b"".join(b"%d\t%s\n" % (i, b"x" * 9000) for i in range(2600)), 1))
        self.assert_as_local("a = LOAD 'wide.gz'; DUMP a;")

    def test_tasks_may_run_as_another_user(self):
        self.require(os.geteuid() == 0, "only root can run a task as another user")
        script = LOAD + """STORE rows INTO 'plain'; STORE rows INTO 'one.csv' USING CSV();
                           STORE rows INTO 'table' USING CSV('partition=key');"""
        self.folder.chmod(0o755)
        self.on_spark(script, env={"STAND_IN_USER": "65534"}, umask=0o077)
        self.assertEqual(self.stored("plain"), (self.folder / "rows.tsv").read_bytes())
        self.assertEqual((self.folder / "plain/part-m-00000").stat().st_uid, 65534)
        for name, mode in [("plain", 0o700), ("table/key=1", 0o700), ("one.csv", 0o600)]:
            status = (self.folder / name).stat()
            self.assertEqual((status.st_uid, status.st_mode & 0o777), (0, mode))


class RerunTest(StandInTest):
    def test_tasks_that_run_again_neither_double_nor_lose_rows(self):
        self.on_spark(LOAD + """
            drawn = FOREACH rows GENERATE id, RANDOM() AS r, CurrentTime() AS t;
            STORE drawn INTO 'first'; STORE (ORDER drawn BY r) INTO 'second';""", env=FORGETFUL)
        first, second = sum(self.parts("first"), []), sum(self.parts("second"), [])
        self.assertEqual(sorted(first), sorted(second))
        self.assertEqual([len({line.split()[i] for line in first}) for i in range(3)], [2000, 2000, 1])
        self.assertEqual(len(os.listdir(self.folder / "first")), 4 + 1)

    def test_a_task_that_does_not_repeat_itself_fails_the_job(self):
        done = self.on_spark(LOAD + "a = STREAM rows THROUGH `cat; date +%N`; STORE (DISTINCT a) INTO 'out';",
                             env=FORGETFUL, status=2)
        self.assertIn("gave other rows than before", done.stderr)
        self.assertNotIn("out", self.listing())


class FailureTest(StandInTest):
    def test_bad_data_is_counted_and_placed_as_it_is_locally(self):
        lines = [f"{'x' if i in (700, 1500, 1900) else i}\t1\tw\r\n" for i in range(2000)]
        self.write("rows.tsv", "".join(lines))
        self.write("macro.pig", f"DEFINE read() RETURNS rows {{ ${LOAD} }};")
        script = "IMPORT 'macro.pig'; r = read(); a = FOREACH (GROUP r ALL) GENERATE SUM(r.id); DUMP a;"
        self.assert_as_local(script)
        self.assert_as_local(script, "--strict", status=2)

    def test_errors_come_back_in_the_same_words(self):
        self.write("f.py", "def f(x):\n    return 1 // (x - 1500)\n")
        for statements in (
            "ASSERT rows BY id != 1500, 'no'; a = DISTINCT rows;",
            "other = FILTER rows BY id % 700 == 0; a = FOREACH rows GENERATE other.id;",
            "a = STREAM rows THROUGH `cat; exit 3`;",
            "REGISTER 'f.py' USING python AS f; a = FOREACH rows GENERATE f.f(id);",
        ):
            with self.subTest(statements):
                self.assert_as_local(LOAD + statements + "STORE a INTO 'out';", status=2)

    def test_a_failure_takes_only_the_stores_that_depend_on_it(self):
        done = self.on_spark(LOAD + "STORE rows INTO 'kept'; d = DISTINCT rows;"
                                    "d = FILTER d BY Assert(id < 1999); STORE d INTO 'lost';", status=3)
        self.assertIn('not stored: "lost"', done.stderr)
        self.assertEqual(self.stored("kept"), (self.folder / "rows.tsv").read_bytes())
        self.assertNotIn("lost", self.listing())

    def test_a_failed_assertion_keeps_every_output_back(self):
        done = self.on_spark(LOAD + "STORE rows INTO 'out'; STORE rows INTO '-'; d = DISTINCT rows;"
                                    "ASSERT d BY id < 1999;", status=2)
        self.assertEqual(done.stdout, "")
        self.assertNotIn("out", self.listing())

    def test_a_folder_is_replaced_only_after_the_stores_that_read_it(self):
        self.write("state/part-m-00000", "101\n")
        self.write("state/_SUCCESS", "")
        script = (LOAD + "old = STREAM (LOAD 'state') THROUGH `cat; exit %d`; STORE rows INTO 'copy';"
                         "STORE old INTO 'backup'; STORE rows INTO 'state';")
        self.assertIn('"state" is not replaced', self.on_spark(script % 1, "--overwrite", status=3).stderr)
        self.on_spark(script % 0, "--overwrite")
        self.assertEqual(self.stored("backup"), b"101\n")
        self.assertEqual(self.stored("state"), self.stored("copy"))

    def test_mistakes_come_before_spark_is_looked_for(self):
        nowhere = {"SPARK_HOME": str(self.folder / "nowhere")}
        self.assert_as_local(LOAD + "DUMP missing;", status=6, env=nowhere)
        self.assert_as_local("a = LOAD 'missing'; DUMP a;", status=2, env=nowhere)
        self.assert_as_local(LOAD + "STORE rows INTO 'temp';", status=2, env=nowhere)
        done = self.on_spark("a = LOAD '-'; DUMP a;", status=2, env=nowhere)
        self.assertIn("cannot read standard input", done.stderr)

    def test_a_missing_spark_says_how_to_install_it(self):
        done = self.on_spark(LOAD + "DUMP rows;", status=2, env={"SPARK_HOME": "", "PATH": "/none"})
        self.assertIn("Spark is not installed", done.stderr)
        self.assertIn("conda-forge pyspark", done.stderr)

    def test_a_spark_that_dies_is_quoted(self):
        self.write("home/bin/spark-submit", "#!/bin/sh\necho no Java here >&2\nexit 1\n").chmod(0o755)
        done = self.on_spark(LOAD + "DUMP rows;", status=2, env={"SPARK_HOME": str(self.folder / "home")})
        self.assertIn("spark-submit failed with status 1", done.stderr)
        self.assertIn("no Java here", done.stderr)

    def test_an_interrupt_leaves_no_output(self):
        self.write("script.pig", LOAD + "STORE (STREAM rows THROUGH `touch begun; sleep 60`) INTO 'out';")
        env = {**os.environ, **STAND_IN, "TMPDIR": str(self.folder / "temp")}
        with subprocess.Popen([TROTTER, "-x", "spark", "script.pig"], cwd=self.folder, env=env,
                              stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and "begun" not in self.listing():
                time.sleep(0.05)
            process.terminate()
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertEqual(self.listing(), ["begun", "rows.tsv", "script.pig", "temp"])
        self.assertEqual(os.listdir(self.folder / "temp"), [])


class CommandLineTest(StandInTest):
    def test_spark_starts_once_and_gets_its_settings_as_text(self):
        self.on_spark(LOAD + "a = LIMIT rows 1; DUMP a; DUMP a;", "--master", "$(touch x); y",
                      "-Dspark.app.name=`touch x` 'y", "-Dother=1",
                      env={"STAND_IN_ARGUMENTS": str(self.folder / "arguments")})
        self.assertEqual((self.folder / "arguments").read_text().splitlines()[4:-2],
                         ["--master", "$(touch x); y", "--conf", "spark.app.name=`touch x` 'y"])
        self.assertNotIn("x", self.listing())

    def test_without_a_cluster_spark_stays_on_loopback_and_says_so_unless_asked_to(self):
        conf = self.folder / "conf"
        for args, configured, is_local, notices in [
            ([], "local[*]", True, 1),
            ([], "yarn", False, 0),
            (["-x", "spark_local"], "yarn", True, 0),
            (["--master", "yarn"], "local[*]", False, 0),
        ]:
            done = self.on_spark(LOAD + "a = LIMIT rows 1; DUMP a; DUMP a;", *args, env={
                "SPARK_MASTER": "", "STAND_IN_MASTER": configured, "STAND_IN_CONF": str(conf)})
            self.assertEqual(done.stderr.count("stays on this machine"), notices)
            chosen = json.loads(conf.read_text())
            self.assertEqual([chosen.get("spark.driver.bindAddress"), chosen.get("spark.ui.enabled")],
                             ["127.0.0.1", "false"] if is_local else [None, None])

    def test_secrets_reach_spark_and_no_command_line(self):
        self.on_spark(LOAD + "SET spark.hadoop.fs.s3a.secret.key 'hunter2'; a = LIMIT rows 1; DUMP a;", env={
            "STAND_IN_ARGUMENTS": str(self.folder / "arguments"), "STAND_IN_CONF": str(self.folder / "conf")})
        self.assertNotIn("hunter2", (self.folder / "arguments").read_text())
        self.assertEqual(json.loads((self.folder / "conf").read_text())["spark.hadoop.fs.s3a.secret.key"],
                         "hunter2")

    def test_master_needs_spark(self):
        self.assertIn("needs -x spark", self.trotter("--master", "yarn", "-e", "quit", status=4).stderr)
