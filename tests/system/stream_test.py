"""STREAM: its process, its files, and its failures."""

import os
import signal

from children import STRESS, ChildTest


def through(command, clauses="", schema=""):
    return (f"DEFINE c `{command}` {clauses};\na = LOAD 'in.tsv';\n"
            f"b = STREAM a THROUGH c {schema};\nSTORE b INTO 'out';\n")


class FlowTest(ChildTest):
    def test_rows_keep_their_order_on_all_threads(self):
        text = self.numbers(600_000)
        self.run_script(through("cat"), "--threads", "3", "--memory", "24M")
        self.assertEqual(self.stored("out"), text)

    def test_command_that_reads_everything_first(self):
        text = self.numbers(300_000)
        self.run_script(through("tac"), *STRESS)
        self.assertEqual(self.stored("out").splitlines(), text.splitlines()[::-1])

    def test_command_that_writes_far_more_before_it_reads(self):
        self.numbers(100_000)
        self.assert_memory_is_bounded(through("yes 0123456789012345678 | head -5000000; wc -l"))
        self.assertEqual(self.stored("out"), b"0123456789012345678\n" * 5_000_000 + b"100000\n")

    def test_command_that_exits_early(self):
        self.numbers(600_000)
        self.run_script(through("head -2") + "STORE a INTO 'all';", "--threads", "3")
        self.assertEqual(self.stored("out"), b"0\n1\n")
        self.assertEqual(self.stored("all").count(b"\n"), 600_000)

    def test_one_process_takes_both_inputs_of_a_union(self):
        self.numbers(1000)
        done = self.run_script("a = LOAD 'in.tsv'; b = LOAD 'in.tsv'; u = UNION a, b;"
                               "s = STREAM u THROUGH `wc -l`; DUMP s;", *STRESS)
        self.assertEqual(done.stdout, "(2000)\n")

    def test_no_rows_run_no_command(self):
        self.numbers(0)
        self.run_script(through("touch ran; echo x"))
        self.assertEqual(self.stored("out"), b"")
        self.assertNotIn("ran", self.listing())

    def test_sigpipe_is_back_at_its_default(self):
        self.numbers(1)
        done = self.run_script(through("yes | head -1"))
        self.assertNotIn("Broken pipe", done.stderr)

    def test_listed_properties_reach_the_environment(self):
        self.numbers(1)
        self.run_script("SET a.b 'x y'; SET pig.streaming.environment 'a.b';" + through("printenv a_b"))
        self.assertEqual(self.stored("out"), b"x y\n")

    def test_other_formats(self):
        self.write("in.tsv", 'a,b\t"\n')
        self.run_script("REGISTER piggybank.jar;" + through(
            "tee seen", "INPUT(stdin USING CSVExcelStorage()) OUTPUT(stdout USING CSVExcelStorage())"))
        self.assertEqual((self.folder / "seen").read_text(), '"a,b",""""\n')
        self.assertEqual(self.stored("out"), b'a,b\t"\n')


class FilesTest(ChildTest):
    def run_tidily(self, script, **options):
        (self.folder / "tmp").mkdir()
        done = self.run_script(script, env={"TMPDIR": str(self.folder / "tmp")}, **options)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        return done

    def test_input_and_output_files_leave_the_users_alone(self):
        self.numbers(3)
        self.write("foo", "mine")
        self.write("unshipped.sh", "echo chatter; tac foo > bar")
        done = self.run_tidily(through("sh unshipped.sh", "INPUT('foo') OUTPUT('bar')"))
        self.assertEqual(self.stored("out"), b"2\n1\n0\n")
        self.assertEqual(done.stdout, "")
        self.assertEqual((self.folder / "foo").read_text(), "mine")
        self.assertEqual(self.listing(), ["foo", "in.tsv", "out", "script.pig", "tmp", "unshipped.sh"])

    def test_second_output_is_kept(self):
        self.numbers(2)
        self.run_tidily(through("tee second > first", "OUTPUT('first', 'second')"))
        self.assertEqual(self.stored("out"), b"0\n1\n")
        self.assertEqual((self.folder / "second").read_text(), "0\n1\n")
        self.assertNotIn("first", self.listing())

    def test_new_folders_are_kept(self):
        self.numbers(2)
        command = "mkdir -p side/deep side/empty __pycache__; tee side/deep/seen > first"
        self.run_tidily(through(command, "OUTPUT('first')"))
        self.assertEqual((self.folder / "side/deep/seen").read_text(), "0\n1\n")
        self.assertTrue((self.folder / "side/empty").is_dir())
        self.assertNotIn("__pycache__", self.listing())

    def test_ship_and_cache(self):
        self.numbers(1)
        self.write("bin/tool", "#!/bin/sh\ncat - names")
        self.write("data/part-0", "ash\n")
        self.run_tidily(through("tool", "SHIP('bin/tool') CACHE('data/part-0#names')"))
        self.assertEqual(self.stored("out"), b"0\nash\n")
        self.assertEqual(self.listing(), ["bin", "data", "in.tsv", "out", "script.pig", "tmp"])

    def test_script_is_shipped_from_path(self):
        self.numbers(1)
        self.write("bin/greet.py", "print('from the path')").chmod(0o755)
        path = {"PATH": f"{self.folder}/absent::{self.folder}/bin:{os.environ['PATH']}"}
        self.run_script(through("python3 -u greet.py"), env=path)
        self.assertEqual(self.stored("out"), b"from the path\n")
        self.write("greet.py", "print('from here')")
        self.run_script(through("python3 -u greet.py"), "--overwrite", env=path)
        self.assertEqual(self.stored("out"), b"from here\n")

    def test_missing_shipped_file(self):
        self.numbers(1)
        done = self.run_tidily(through("cat", "SHIP('absent.pl')"), status=2)
        self.assertIn('cannot ship "absent.pl"', done.stderr)

    def test_missing_output_file(self):
        self.numbers(1)
        done = self.run_tidily(through("cat", "OUTPUT('never')"), status=2)
        self.assertIn('cannot read "never"', done.stderr)


class FailureTest(ChildTest):
    def test_failure_names_the_command_and_spares_other_stores(self):
        self.numbers(300_000)
        done = self.run_script(through("exit 7") + "STORE a INTO 'all';", status=3)
        self.assertIn("the command `exit 7` failed with status 7", done.stderr)
        self.assertEqual(self.listing(), ["all", "in.tsv", "script.pig"])

    def test_unknown_program(self):
        self.numbers(1)
        self.assertIn("was not found", self.run_script(through("no-such-program"), status=2).stderr)

    def test_bad_output_ends_the_command(self):
        self.numbers(1)
        done = self.run_script(through("yes", schema="AS (a, b)"), "--strict", status=2)
        self.assertIn("too few fields", done.stderr)

    def test_failure_upstream_ends_the_whole_pipeline(self):
        self.numbers(600_000)
        self.write("idle.sh", "echo $$ > pid; cat > /dev/null; exec sleep 1000")
        self.run_script("a = LOAD 'in.tsv' AS (n:int); ASSERT a BY n < 599999;"
                        "b = STREAM a THROUGH `sh idle.sh | cat`; STORE b INTO 'out';", status=2)
        self.assert_ends(self.await_pid("pid"))

    def test_interrupt_ends_even_a_stubborn_pipeline(self):
        (self.folder / "tmp").mkdir()
        self.write("lib/idle.sh", f"trap '' TERM INT; echo $$ > '{self.folder}/pid'; exec sleep 1000")
        for rows in (1, 600_000):  # We wait for its output, or for it to read.
            with self.subTest(rows=rows):
                self.numbers(rows)
                process = self.start(through("sh idle.sh | cat", "SHIP('lib/idle.sh')"),
                                     env={"TMPDIR": str(self.folder / "tmp")})
                pid = self.await_pid("pid")
                process.send_signal(signal.SIGTERM)
                self.assertEqual(process.wait(60), -signal.SIGTERM)
                self.assert_ends(pid)
                (self.folder / "pid").unlink()
                self.assertEqual(self.listing(), ["in.tsv", "lib", "script.pig", "tmp"])
                self.assertEqual(list((self.folder / "tmp").iterdir()), [])


class PipelineTest(ChildTest):
    def setUp(self):
        super().setUp()
        self.numbers(3)
        self.write("dies.sh", "cat\nkill -KILL $$\n")

    def test_any_stage_that_is_lost_fails_the_store(self):
        for command, words in (("no_such_filter | sort", "not found"),
                               ("cat | ./dies.sh | cat", "status 126"),
                               ("cat | sh dies.sh | cat", "signal 9"),
                               ("sh dies.sh | cat; echo end", "signal 9"),
                               ("true && no_such_filter | cat && true # note", "not found")):
            with self.subTest(command):
                self.assertIn(words, self.run_script(through(command), status=2).stderr)
                self.assertNotIn("out", self.listing())

    def test_other_statuses_are_as_in_bash(self):
        self.run_script(through("no_such_filter || grep 7 | wc -l && yes | head -1; false; echo \\$?"))
        self.assertEqual(self.stored("out"), b"0\ny\n1\n")

    def test_last_stage_keeps_its_status(self):
        self.assertIn("status 1", self.run_script(through("cat | grep 7"), status=2).stderr)
