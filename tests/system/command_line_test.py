"""Options, exit statuses, signals, and the order in which a script's parts run."""

import json
import os
import re
import signal
import subprocess

from support import ROOT, TROTTER, TrotterTest

LOAD = "a = LOAD 'in.tsv' AS (k:chararray, n:int);\n"


class CommandLineTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write("in.tsv", "ash\t3\nelm\t20\n")

    def test_a_good_run_is_silent(self):
        ignored = "-x local -4 conf -b -d INFO -v -w -t All -N -useHCatalog -Dany.key=1".split()
        done = self.run_script(LOAD + "STORE a INTO 'out';", *ignored)
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertEqual(self.listing(), ["in.tsv", "out", "script.pig"])

    def test_blanks_around_a_parameters_sign(self):
        script = LOAD + "b = FOREACH (LIMIT a 1) GENERATE '<$padded>', '<$blank>'; DUMP b;"
        done = self.run_script(script, "-p", "padded = two words", "-p", "blank= ")
        self.assertEqual(done.stdout, "(<two words>,< >)\n")

    def test_the_bootup_file_comes_first(self):
        self.write("home/.pigbootup", "%default least 10\nDEFINE loud UPPER();\n")
        self.write("other", "%default least 1\nDEFINE loud LOWER();\n")
        home = {"HOME": str(self.folder / "home")}
        script = LOAD + "b = FOREACH (FILTER a BY n > $least) GENERATE loud(k); DUMP b;"
        self.assertEqual(self.run_script(script, env=home).stdout, "(ELM)\n")
        self.assertIn("(ELM)", self.trotter("--interactive", input=script + "\n", env=home).stdout)
        self.assertIn("n > 10", self.trotter("-r", input=script, env=home).stdout)
        done = self.run_script(script, "-Dpig.load.default.statements=other", env=home)
        self.assertEqual(done.stdout, "(ash)\n(elm)\n")
        self.assertIn('"least"', self.trotter("-e", script, env=home, status=6).stderr)

    def test_each_source_of_a_property_beats_those_before_it(self):
        self.write("in.tsv", "2021-06-07T00:00\n")
        script = "a = LOAD 'in.tsv' AS (day:datetime); DUMP a;"
        zone = "pig.datetime.default.tz=+0"
        env = {"HOME": str(self.folder / "home"), "PIG_CONF_DIR": "conf"}

        def offset(*args):
            return self.run_script(script, *args, env=env).stdout.removeprefix("(2021-06-07T00:00:00.000")

        self.assertEqual(offset(), "Z)\n")
        env["PIG_OPTS"] = "-Duser.timezone=Asia/Tokyo"
        self.assertEqual(offset(), "+09:00)\n")
        self.write("home/.pigrc", b"# caf\xe9\r\n" + f"{zone}1:00\r\n".encode())
        self.assertEqual(offset(), "+01:00)\n")
        self.write("conf/pig.properties", f"{zone}2:00")
        self.assertEqual(offset(), "+02:00)\n")
        env["PIG_OPTS"] = f" -Xmx2g -D -D{zone}9:00\n\t-D{zone}3:00 -Dflag "
        self.assertEqual(offset(), "+03:00)\n")
        self.assertEqual(offset(f"-D{zone}4:00"), "+04:00)\n")
        self.write("mine", f"{zone}5:00")
        self.assertEqual(offset("-P", "mine", f"-D{zone}4:00"), "+05:00)\n")

    def test_an_unreadable_pigrc_is_named_and_does_not_hide_the_help(self):
        self.write(".pigrc", "a=1".encode("utf-16"))
        home = {"HOME": str(self.folder)}
        self.assertIn('.pigrc" is saved as UTF-16', self.run_script(LOAD, env=home, status=4).stderr)
        self.trotter("--help", env=home)

    def test_both_sides_of_a_path_map_may_hold_equals_signs(self):
        self.write("local/day=07/in.tsv", "oak\t1\n")
        for start, pair in [("logs", "logs=local/day=07"), ("logs/day=07", "logs/day=07=local/day=07"),
                            ("s3://b/y=1/day=07", "s3://b/y=1=local")]:
            done = self.run_script(f"a = LOAD '{start}/in.tsv'; DUMP a;", "--map-path", pair)
            self.assertEqual(done.stdout, "(oak,1)\n")

    def test_the_script_and_its_parameters_may_be_named_by_uris(self):
        script = self.write("s.pig", LOAD + "b = FILTER a BY n > $n; DUMP b;")
        self.write("values", "n = 5")
        self.assertEqual(self.trotter("-f", f"file://{script}", "-m", "file:values").stdout, "(elm,20)\n")
        self.assertIn("--map-path hdfs://head=", self.trotter("hdfs://head/s.pig", status=4).stderr)
        done = self.trotter("hdfs://head/s.pig", "-p", "n=5", "--map-path", "hdfs://head=.")
        self.assertEqual(done.stdout, "(elm,20)\n")

    def test_hadoops_file_is_said_to_be_unread(self):
        done = self.run_script(LOAD + "DUMP a;", "-conf", "site.xml", "-fs", "file:///", "-jt", "local")
        self.assertEqual(done.stdout, "(ash,3)\n(elm,20)\n")
        self.assertIn("site.xml is not read", done.stderr)

    def test_a_cluster_mode_runs_locally_with_a_notice(self):
        done = self.run_script(LOAD + "DUMP a;", "-x", "tez")
        self.assertEqual(done.stdout, "(ash,3)\n(elm,20)\n")
        self.assertEqual(len(done.stderr.splitlines()), 1)

    def test_the_ways_to_give_a_script(self):
        script = "-- a comment\n" + LOAD + "b = FILTER a BY n > $n; DUMP b;"
        self.write("s.pig", script)
        for args in ["s.pig", "-p", "n=5"], ["--param=n=5", "--file", "s.pig"], ["-e", script, "-p", "n=5"], \
                ["-param", "n=5"], ["-p", "n=5", "-"]:
            self.assertEqual(self.trotter(*args, input=script).stdout, "(elm,20)\n", args)
        self.assertEqual(self.trotter("-e", "fs", "-ls", "in.tsv").stdout, "in.tsv\t13\n")

    def test_a_mistake_stops_piped_statements_unless_they_are_interactive(self):
        script = LOAD + "a = FILTER a BY m > 5;\nDUMP a;\n"
        self.assertEqual(self.trotter(input=script, status=6).stdout, "")
        self.assertEqual(self.trotter("--interactive", input=script).stdout, "(ash,3)\n(elm,20)\n")

    def test_data_that_is_named_as_the_script_is_pointed_to_show(self):
        for name, is_data in ("sales.csv", True), ("sales.pig", False):
            self.write(name, "shop,unit price\n")
            self.assertEqual("SHOW" in self.trotter(name, status=6).stderr, is_data)

    def test_bad_command_lines(self):
        for args, message in [
            (["--thread", "2"], "Did you mean --threads?"),
            (["--threads", "0"], "from 1 to"),
            (["--memory", "15M"], "at least 16M"),
            (["--memory", "64X"], "at least 16M"),
            (["--map-path", "hdfs://x"], "FROM=TO"),
            (["--strict=no"], "takes no value"),
            (["-x", "storm"], '"storm"'),
            (["-p"], "needs a value"),
            (["-p", "novalue"], "novalue"),
            (["-e"], "needs the statements"),
            (["a.pig", "b.pig"], "two scripts"),
            (["absent.pig"], "absent.pig"),
            (["-P", "absent.properties"], "absent.properties"),
        ]:
            done = self.trotter(*args, status=4)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_help_and_the_manual_list_the_same_options(self):
        lines = self.trotter("-help").stdout.splitlines()
        self.assertLess(len(lines), 50)
        self.assertLessEqual(max(map(len, lines)), 80)
        manual = (ROOT / "docs" / "command-line.md").read_text()
        for option in re.findall(r"--[\w-]+", " ".join(lines)):
            self.assertIn("`" + option.replace("--define", "-D"), manual)
        self.assertIn("Trotter", self.trotter("-version").stdout)

    def test_properties(self):
        self.write("p.properties",
                   "# note\r\n! note\r\nb = file\r\nc:file\r\nlong one \\\r\n   two\\u00e9\r\nbare")
        done = self.run_script("SET c script;\nSET", "-Da=line", "-P", "p.properties", "-D", "b=line")
        self.assertEqual(sorted(done.stdout.splitlines()),
                         ["a=line", "b=file", "bare=", "c=script", "long=one twoé"])

    def test_additional_jars_are_registered(self):
        done = self.run_script(LOAD + "b = FOREACH a GENERATE ToLower('X'); DUMP b;",
                               "-Dpig.additional.jars=other.jar:lib/tutorial.jar")
        self.assertEqual(done.stdout, "(x)\n(x)\n")

    def test_check_has_no_effects(self):
        self.write("other.pig", "sh touch from_exec")
        script = LOAD + """sh touch from_sh
            rm in.tsv
            fs -mkdir made
            exec other.pig
            s = STREAM a THROUGH `touch from_stream`;
            x = LOAD 'absent';
            DESCRIBE s; DUMP s; SHOW x; ILLUSTRATE s; EXPLAIN -out plan.txt s;
            STORE s INTO 'out';"""
        done = self.run_script(script, "-c")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertEqual(self.listing(), ["in.tsv", "other.pig", "script.pig"])
        self.assertIn('"nope"', self.run_script(script + "DUMP nope;", "-c", status=6).stderr)

    def test_dry_run_writes_a_script_that_runs(self):
        script = "DEFINE big(r) RETURNS o { $o = FILTER $r BY n > $least; };\n" + LOAD + "b = big(a); DUMP b;"
        self.assertEqual(self.run_script(script, "-r", "-p", "least=5").stdout, "")
        self.assertEqual(self.trotter("script.pig.substituted").stdout, "(elm,20)\n")

    def test_a_later_mistake_is_found_before_data_is_read(self):
        done = self.run_script(LOAD + "DUMP a; DESCRIBE a; STORE a INTO 'out'; b = ORDER a BY m;", status=6)
        self.assertEqual(done.stdout, "a: {k: chararray,n: int}\n")
        self.assertEqual(self.listing(), ["in.tsv", "script.pig"])

    def test_an_assertion_needs_no_message(self):
        done = self.run_script(LOAD + "ASSERT a BY n < 0; DUMP a;", status=2)
        self.assertIn("error: assertion violated\n", done.stderr)

    def test_a_failed_store_leaves_the_others_and_stops_the_script(self):
        script = LOAD + """b = FILTER (LOAD 'in.tsv' AS (k, n:int)) BY Assert(n < 5, 'too tall');
            STORE a INTO 'good'; STORE b INTO 'bad'; STORE b INTO 'worse';
            rm in.tsv"""
        done = self.run_script(script, status=3)
        self.assertEqual(done.stderr.count("error:"), 1)
        self.assertIn('not stored: "bad", "worse"\ntrotter: stored and kept: "good"\n', done.stderr)
        self.assertEqual(self.listing(), ["good", "in.tsv", "script.pig"])

    def test_stores_run_together_unless_asked(self):
        script = LOAD + "STORE a INTO 'first'; STORE a INTO 'in.tsv';"
        self.run_script(script, status=2)
        self.assertNotIn("first", self.listing())
        self.run_script(script, "-M", status=3)
        self.assertIn("first", self.listing())

    def test_profile(self):
        script = LOAD + "b = FILTER a BY n > 5; mkdir sub; cd sub; STORE b INTO 'out';"
        self.assertEqual(self.run_script(script, "--profile=p.json").stderr, "")
        steps = json.loads((self.folder / "p.json").read_text())["steps"]
        self.assertEqual(
            set(steps[0]),
            {"job", "alias", "step", "rows", "seconds", "spilled_bytes", "slices", "merge_passes"})
        self.assertEqual({(step["alias"], step["rows"]) for step in steps}, {("a", 2), ("b", 1)})
        self.assertRegex(self.run_script(script, "--profile", "--overwrite").stderr, r"│ a +│ load +│ +2 │")

    def run_into(self, stdout, script):
        return subprocess.run([TROTTER, "-e", LOAD + script], cwd=self.folder, stdout=stdout,
                              stderr=subprocess.PIPE, text=True, timeout=300)

    def test_a_failed_write_is_an_error(self):
        for command in "DUMP a", "DESCRIBE a", "SHOW a", "cat in.tsv", "EXPLAIN a":
            with open(self.folder / "in.tsv") as read_only:
                done = self.run_into(read_only, command)
            self.assertEqual(done.returncode, 2, command)
            self.assertIn("standard output", done.stderr)

    def test_a_closed_pipe_is_quiet_unless_work_is_lost(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in "DUMP a", "cat in.tsv":
            done = self.run_into(writer, command)
            self.assertEqual((done.returncode, done.stderr), (0, ""))
        done = self.run_into(writer, "DUMP a; STORE a INTO 'out';")
        self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, 'trotter: not stored: "out"\n'))

    def test_a_child_gets_the_usual_sigpipe(self):
        done = self.trotter("-e", "sh yes | head -n 1")
        self.assertEqual(done.stdout + done.stderr, "y\n")

    def test_a_signal_ends_a_script_and_leaves_no_output(self):
        os.mkfifo(self.folder / "pipe")
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            process = subprocess.Popen(
                [TROTTER, "-e", "p = LOAD 'pipe'; STORE p INTO 'out';"], cwd=self.folder,
                stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
            )
            with process, open(self.folder / "pipe", "w") as pipe:
                print("a row", file=pipe, flush=True)
                process.send_signal(number)
                self.assertEqual(process.wait(120), -number)
            self.assertEqual(self.listing(), ["in.tsv", "pipe"])
