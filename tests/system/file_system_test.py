"""A plugin's file system serves wherever a path does, and the working folder is the session's."""

import gzip
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from plugin_support import STRICT, PluginTest
from support import ROOT

LOAD = "a = LOAD 'box://b/in' AS (n:int, word:chararray);\n"
ROWS = "1\tone\n2\ttwo\n3\tthree\n"


class BoxTest(PluginTest):
    @classmethod
    def setUpClass(cls):
        built = tempfile.TemporaryDirectory(prefix="trotter-box-")
        cls.addClassCleanup(built.cleanup)
        cls.plugin = Path(built.name) / "box.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", *STRICT, f"-I{ROOT}/include",
                        "-o", cls.plugin, Path(__file__).with_name("box_file_system.c")],
                       check=True, env={**os.environ, "LD_PRELOAD": ""})

    def setUp(self):
        super().setUp()
        self.write("box/b/in/x.tsv", "1\tone\n2\ttwo\n")
        self.write("box/b/in/y.tsv.gz", gzip.compress(b"3\tthree\n"))
        self.write("box/b/in/_hidden", "9\tnine\n")
        self.env = {"BOX": str(self.folder / "box")}

    def boxed(self, script, *args, **options):
        done = self.run_script(f"REGISTER '{self.plugin}';\n{script}", *args, env=self.env, **options)
        self.assertEqual([name for name in self.listing() if name.startswith(("box-", "."))], [])
        return done

    def calls(self, verb):
        lines = (self.folder / "box.log").read_text().splitlines()
        return [line.split(" ", 1)[1] for line in lines if line.startswith(f"{verb} ")]

    def read(self, name):
        return (self.folder / name).read_text()

    def test_a_folder_is_loaded_with_no_stat_of_its_files(self):
        self.assertEqual(self.boxed(LOAD + "STORE a INTO '-';").stdout, ROWS)
        self.assertNotIn("box://b/in/x.tsv", self.calls("stat"))

    def test_a_large_file_is_read_in_ranges(self):
        self.write("box/b/large", "".join(f"{n}\n" for n in range(400000)))
        done = self.boxed("a = LOAD 'box://b/large' AS (n:long);\n"
                          "s = FOREACH (GROUP a ALL) GENERATE COUNT(a), SUM(a.n);\nDUMP s;")
        self.assertEqual(done.stdout, "(400000,79999800000)\n")
        self.assertGreater(len(self.calls("read")), 2)

    def test_a_glob_lists_only_the_folders_under_a_wildcard(self):
        for day in "01", "02", "03":
            self.write(f"box/b/logs/{day}/p.tsv", f"{day}\n")
        done = self.boxed("a = LOAD 'box://b/logs/{03,01}/*.tsv,box://b/in/?.tsv';\nDUMP a;")
        self.assertEqual(done.stdout, "(01)\n(03)\n(1,one)\n(2,two)\n")
        self.assertEqual(set(self.calls("list")), {"box://b/logs/01", "box://b/logs/03", "box://b/in"})

    def test_an_output_and_its_schema_load_back(self):
        done = self.boxed(LOAD + "STORE a INTO 'box://b/new/out' USING PigStorage('\\t', '-schema');\n"
                          "exec;\nb = LOAD 'box://b/new/out';\nc = FOREACH b GENERATE n + 1;\nDUMP c;")
        self.assertEqual(done.stdout, "(2)\n(3)\n(4)\n")
        self.assertEqual(self.stored("box/b/new/out").decode(), ROWS)

    def test_only_a_finished_output_is_replaced_and_only_on_request(self):
        self.write("box/b/out/part-old", "old\n")
        script = LOAD + "STORE a INTO 'box://b/out';"
        self.assertIn("already exists", self.boxed(script, "--overwrite", status=2).stderr)
        self.write("box/b/out/_SUCCESS", "")
        self.assertIn("already exists", self.boxed(script, status=2).stderr)
        self.boxed(script, "--overwrite")
        self.assertEqual(self.stored("box/b/out").decode(), ROWS)

    def test_outputs_may_not_overlap(self):
        done = self.boxed(LOAD + "STORE a INTO 'box://b/out';\nSTORE a INTO 'box://b/x/../out/in';", status=2)
        self.assertIn("lies inside", done.stderr)

    def test_a_failed_call_is_explained_and_leaves_no_output(self):
        for verb in "stat", "list", "read", "begin", "append", "prepare", "publish":
            with self.subTest(verb):
                done = self.boxed(LOAD + "STORE a INTO 'box://b/out';", f"-Dbox.fail={verb}", status=2)
                self.assertIn("Input/output error", done.stderr)
                self.assertIn("The box is shut.", done.stderr)
                self.assertEqual(os.listdir(self.folder / "box/b"), ["in"])

    def test_a_failed_assertion_publishes_nothing(self):
        self.boxed(LOAD + "ASSERT a BY n < 3;\nSTORE a INTO 'box://b/out';", status=2)
        self.assertEqual((self.calls("begin"), self.calls("publish")), (["box://b/out"], []))

    def test_another_version_is_refused(self):
        done = self.boxed(LOAD + "DUMP a;", "-Dbox.stale=1", status=2)
        self.assertIn('"box://b/in/x.tsv" was replaced while it was being read', done.stderr)

    def test_file_systems_that_cannot_serve(self):
        for scheme, message in ("glass", "lacks a stat"), ("none", "is not on this machine"):
            self.assertIn(message, self.boxed(f"ls {scheme}://b", status=None).stderr)
        self.env = {}
        self.assertIn("BOX is not set.", self.boxed("ls box://b", status=2).stderr)

    def test_a_map_wins(self):
        self.write("here/in", "7\tseven\n")
        self.assertEqual(self.boxed(LOAD + "DUMP a;", "--map-path", "box://b=here").stdout, "(7,seven)\n")

    def test_file_commands(self):
        self.write("tree/inner/z", "z\n")
        done = self.boxed("mkdir box://b/made\nfs -put tree box://b/made\n"
                          "mv box://b/made/tree box://b/moved\n"
                          "fs -ls -R box://b/moved\ncat box://b/moved/*/z\nfs -text box://b/in/y*\n"
                          "fs -get box://b/moved back\nfs -getmerge box://b/in/x.tsv tree/inner box://b/all\n"
                          "fs -touchz box://b/empty\nfs -rmdir box://b/made\nrm box://b/moved\n"
                          "mv box://b/all box://b/./all")
        self.assertEqual(done.stdout, "box://b/moved/inner\t<dir>\nbox://b/moved/inner/z\t2\nz\n3\tthree\n")
        self.assertEqual((self.read("back/inner/z"), self.read("box/b/all")), ("z\n", "1\tone\n2\ttwo\nz\n"))
        self.assertEqual(sorted(os.listdir(self.folder / "box/b")), ["all", "empty", "in"])

    def test_commands_that_would_lose_files_are_refused(self):
        for script, message in (("rmf box://b/", "the root folder"), ("rmf box://b/in/..", "the root folder"),
                                ("cd box://b/in\nrmf ../in", "the working folder"),
                                ("mv box://b/in box://b/in/deeper", "into itself"),
                                ("SET box.fail 'append';\nmv box://b/in box://b/other", "The box is shut.")):
            with self.subTest(script):
                self.assertIn(message, self.boxed(script, status=2).stderr)
                self.assertEqual(os.listdir(self.folder / "box/b"), ["in"])
                self.assertEqual(len(os.listdir(self.folder / "box/b/in")), 3)

    def test_cd_moves_locations_but_not_programs(self):
        self.write("near", "4\tfour\n")
        done = self.boxed("cd box://b\npwd\nsh pwd\ncopyFromLocal near in/z\na = LOAD 'in';\n"
                          "STORE a INTO 'out';")
        self.assertEqual(done.stdout, f"box://b\n{self.folder}\n")
        self.assertEqual(self.stored("box/b/out").decode(), ROWS + "4\tfour\n")

    def test_the_files_that_a_command_line_and_a_script_name(self):
        self.write("box/b/main.pig", "IMPORT 'macros.pig';\n" + LOAD + "b = least(a, $n);\n"
                   "run box://b/show.pig")
        self.write("box/b/macros.pig", "DEFINE least(r, n) RETURNS out { $out = FILTER $r BY n >= $n; };")
        self.write("box/b/show.pig", "DUMP b;")
        self.write("box/b/params", "n=3\n")
        done = self.trotter(f"-Dpig.additional.jars={self.plugin}", "-m", "box://b/params",
                            "-f", "box://b/main.pig", env=self.env)
        self.assertEqual(done.stdout, "(3,three)\n")

    def test_register_fetches_a_plugin_and_a_python_file(self):
        self.compile("box/b/seven", """#include <trotter/udf.h>
            static TrValue seven(TrCall *call, const TrValue *args) { return tr_int(7); }
            static const TrFunction all[] = { { "Seven", "", "int", "", 0, seven }, { 0 } };
            TR_PLUGIN(.functions = all)""")
        self.write("box/b/f.py", "@outputSchema('n:int')\ndef twice(n):\n    return 2 * n\n")
        done = self.boxed("REGISTER 'box://b/seven.so';\n"
                          "REGISTER 'box://b/f.py' USING python AS f;\n" + LOAD +
                          "b = FOREACH (LIMIT a 1) GENERATE Seven(), f.twice(n);\nDUMP b;")
        self.assertEqual(done.stdout, "(7,2)\n")

    def test_tasks_on_a_cluster_read_and_write_it(self):
        self.env |= {"SPARK_HOME": str(ROOT / "tests/spark/stand-in"), "STAND_IN_FORGETS": "1",
                     "PATH": f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"}
        self.boxed(LOAD + "b = ORDER a BY n PARALLEL 2;\nSTORE b INTO 'box://b/out';", "-x", "spark")
        self.assertEqual(self.stored("box/b/out").decode(), ROWS)
        self.assertEqual((len(self.calls("accept")), len(self.calls("publish"))), (2, 1))


class WorkingFolderTest(PluginTest):
    def test_all_that_takes_a_path_follows_cd_and_the_process_does_not(self):
        self.write("in/words", "a\nb\n")
        self.write("in/known", "b\n")
        self.write("in/f.py", "@outputSchema('t:chararray')\ndef read():\n    return open('known').read(1)\n")
        self.write("in/inner.pig", "IMPORT 'macros.pig';\nREGISTER 'f.py' USING python AS f;\n"
                   "REGISTER piggybank.jar;\nREGISTER 'here.so';\nw = LOAD 'words' AS (w:chararray);\n"
                   "s = STREAM w THROUGH `cat - known` AS (w:chararray);\n"
                   "r = FOREACH s GENERATE LookupInFiles(w, 'known'), f.read(), Here();\nSTORE r INTO 'out';")
        self.write("in/macros.pig", "")
        self.compile("in/here", """#include <trotter/udf.h>
            #include <unistd.h>
            static TrValue here(TrCall *call, const TrValue *args) {
                char own[4096];
                return tr_printf(call, "%s %s", getcwd(own, sizeof own), tr_path(call, "x"));
            }
            static const TrFunction all[] = { { "Here", "", "chararray", "", 0, here }, { 0 } };
            TR_PLUGIN(.functions = all)""")
        done = self.run_script("cd in\nsh pwd\nexec inner.pig")
        self.assertEqual(done.stdout, f"{self.folder}/in\n")
        self.assertEqual(self.stored("in/out").decode().splitlines(),
                         [f"{found}\tb\t{self.folder} {self.folder}/in/x" for found in (0, 1, 1)])
