"""Java functions: large bags, counters, failures of the JVM, and when one is needed at all.
The cases in tests/conformance/jvm cover the API."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from proxy import Mock
from support import ROOT, TrotterTest

HEAD = "REGISTER udfs.jar;\na = LOAD 'in.tsv' AS (n:long);\n"
SPARK = {"SPARK_HOME": str(ROOT / "tests/spark/stand-in")}

RICHER_API = {
    "Novelty.java": "package org.apache.pig; public class Novelty {}",
    "Pair.java": """package org.apache.pig.impl.util; public class Pair {
        public static native long invented(String text, int[] numbers);
        public static native void unused(); }""",
}


class JavaTest(TrotterTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="trotter-java-")
        cls.addClassCleanup(scratch.cleanup)
        classes = Path(scratch.name, "classes")
        classes.mkdir()
        for name, source in RICHER_API.items():
            Path(scratch.name, name).write_text(source)
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-nowarn", "-cp", os.environ["CASE_CLASSPATH"],
                        "-d", classes, Path(__file__).with_name("Functions.java"),
                        *Path(scratch.name).glob("*.java")], check=True)
        shutil.rmtree(classes / "org")
        (classes / "t/Absent.class").unlink()
        cls.jar = shutil.make_archive(f"{scratch.name}/udfs", "zip", classes)

    def setUp(self):
        super().setUp()
        shutil.copy(self.jar, self.folder / "udfs.jar")
        self.write("in.tsv", "1\n2\n3\n")

    def failure(self, what, *options):
        done = self.run_script(f"{HEAD}DEFINE F t.Fail('{what}');\n"
                               "b = FOREACH a GENERATE F(n);\nSTORE b INTO 'out';", *options, status=2)
        self.assertEqual(self.listing(), ["in.tsv", "script.pig", "udfs.jar"])
        self.assertIn("script.pig:4:24: error: F", done.stderr.replace("t.Fail", "F"))
        return done.stderr

    def test_exception_shows_the_arguments_and_the_users_frames(self):
        said = self.failure("throw")
        self.assertIn("The arguments were (2).", said)
        self.assertIn("Functions.java:", said)
        self.assertNotIn("trotter.bridge", said)

    def test_jvm_that_gives_out(self):
        self.assertIn("--memory", self.failure("hoard", "--memory", "16M"))
        self.assertIn("StackOverflowError", self.failure("recur"))
        self.assertIn("java ended without an answer", self.failure("halt"))

    def test_exception_in_finish_stores_nothing(self):
        self.assertIn("too late", self.failure("finish"))

    def test_missing_class_is_named_by_check(self):
        done = self.run_script(HEAD + "b = FOREACH a GENERATE t.Needy(n);", "--check", status=6)
        self.assertIn("t/Absent", done.stderr)

    def test_check_names_what_the_api_lacks_though_no_row_reaches_it(self):
        script = HEAD + "b = FOREACH a GENERATE t.Ahead(n);\nDUMP b;"
        self.assertIn("lacks: org.apache.pig.Novelty, "
                      "org.apache.pig.impl.util.Pair.invented(String, int[])\n",
                      self.run_script(script, "--check", status=6).stderr)
        self.assertEqual(self.run_script(script).stdout, "(0)\n" * 3)

    def test_schemas_and_constants_are_parsed(self):
        self.assertEqual(self.run_script(HEAD + "DUMP (FOREACH (LIMIT a 1) GENERATE t.Parses());").stdout,
                         "((-1,2,1.5,100.0,a'b,,{(true),()},[k#3]) int long float double chararray NULL bag "
                         "map n:int,b:{(x:bytearray)})\n")

    def test_a_tuple_in_brackets_has_a_name_as_an_argument(self):
        done = self.run_script(HEAD + "DUMP (FOREACH (LIMIT a 1) GENERATE t.Describes((n, 1)));")
        self.assertEqual(done.stdout, "({org.apache.pig.builtin.totuple_1: (n: long,int)})\n")

    def test_bags_that_a_function_builds_may_exceed_the_heap(self):
        script = HEAD + ("b = FOREACH (LIMIT a 1) GENERATE t.Many(100000L) AS many:{(n:long, text)};\n"
                         "c = FOREACH b GENERATE COUNT(many), SUM(many.n);\nDUMP c;")
        self.assertEqual(self.run_script(script, "--memory", "16M").stdout, f"(200000,{100000 * 99999})\n")

    def test_large_bags(self):
        count = 100_000
        self.write("in.tsv", "".join(f"{n}\n" for n in range(count)))
        script = HEAD + ("g = GROUP a ALL;\nb = FOREACH g GENERATE t.Pieces(a), t.Twice(a);\n"
                         "DUMP b;\nc = FOREACH (GROUP a BY n % 2) GENERATE t.Total(a);\nDUMP c;")
        total = count * (count - 1) // 2
        evens = (total - count // 2) // 2
        self.assertEqual(self.run_script(script, "--memory", "16M").stdout,
                         f"(({total},5),{2 * total})\n({evens})\n({total - evens})\n")

    def places(self, script, *options, **more):
        """The fields of each line that the script dumps."""
        return [line[1:-1].split(",") for line in self.run_script(script, *options, **more).stdout.split()]

    def test_an_instance_for_each_of_parallel(self):
        self.write("in.tsv", "".join(f"{n % 6}\n" for n in range(12)))
        script = HEAD + """
            b = FOREACH (GROUP a BY n PARALLEL 3) GENERATE t.Place(); DUMP b;
            b = FOREACH (ORDER a BY n DESC PARALLEL 2) GENERATE t.Place(); DUMP b;
            DUMP (LIMIT b 4);
            DUMP (FOREACH (FILTER (ORDER a BY n PARALLEL 2) BY n < 2) GENERATE t.Place());
            c = FILTER a BY n < 2;
            b = FOREACH (JOIN a BY n LEFT, c BY n PARALLEL 3) GENERATE t.Place(), a::n; DUMP b;
            b = FOREACH (GROUP a BY n) GENERATE t.Place(); DUMP b;
            SET default_parallel 2;
            g = GROUP a BY n;
            most = FOREACH (GROUP g ALL) GENERATE COUNT(g) AS n;
            b = FOREACH g GENERATE t.Place(), most.n; DUMP b;"""

        def tasks(*sizes):
            return [f"{task}.{row + 1}" for task, size in enumerate(sizes) for row in range(size)]

        rows = self.places(script, "--threads", "1")
        self.assertEqual([row[0] for row in rows],
                         tasks(2, 2, 2) + tasks(6, 6) + tasks(4) + tasks(4) + tasks(8, 4, 4) +
                         tasks(6) + tasks(3, 3))
        self.assertEqual("".join(row[1] for row in rows[26:42]), "0000111122334455")
        self.assertEqual(self.places(script, "--threads", "3", "--batch-rows", "2", "--stress", "8",
                                     "--no-rewrites"), rows)

    def test_an_instance_for_each_128_mib_of_each_input(self):
        with open(self.folder / "big.tsv", "wb") as big:
            for mib in range(1, 131):
                big.seek(mib * 2**20 - 1)
                big.write(b"\n")
        script = HEAD + """
            big = FOREACH (LOAD 'big.tsv') GENERATE 0L AS n;
            b = FOREACH (UNION big, a) GENERATE t.Place(); DUMP b;"""
        self.assertEqual(self.places(script, "--threads", "3")[127:],
                         [[place] for place in ("0.128", "1.1", "1.2", "2.1", "2.2", "2.3")])

    def test_spark_has_an_instance_in_each_task(self):
        self.write("in.tsv", "".join(f"{n % 20}\n" for n in range(40)))
        script = HEAD + """
            c = DISTINCT a;
            b = FOREACH (JOIN a BY n, c BY n PARALLEL 2) GENERATE t.Place(), a::n; DUMP b;"""
        rows = self.places(script, "-x", "spark", env=SPARK)
        self.assertEqual({place for place, _ in rows if place.endswith(".1")}, {"0.1", "1.1"})
        self.assertEqual(len(rows), 40)
        self.assertEqual(len({(place[0], key) for place, key in rows}), 20)

    def test_warnings_and_counters_reach_the_summary(self):
        script = HEAD + "b = FOREACH a GENERATE t.Noisy(n);\nDUMP b;"
        said = self.run_script(script).stderr
        self.assertIn("warned of UDF_WARNING_2 (2 times)", said)
        self.assertIn("counted sums.n (6 times)", said)
        self.assertIn("odd 1", self.run_script(script, "--strict", status=2).stderr)

    def test_only_a_call_needs_java(self):
        nowhere = {"JAVA_HOME": str(self.folder)}
        script = HEAD + "b = FOREACH a GENERATE ABS(n), math.MAX(n, 2.0);\nDUMP b;"
        self.assertEqual(self.run_script(script, env=nowhere).stdout, "(1,2.0)\n(2,2.0)\n(3,3.0)\n")
        done = self.run_script(HEAD + "b = FOREACH a GENERATE t.Noisy(n);", env=nowhere, status=2)
        self.assertIn("apt install", done.stderr)

    def test_class_path_from_the_environment_and_a_change_of_folder(self):
        self.write("sub/in.tsv", "4\n")
        step = "a = LOAD 'in.tsv'; b = FOREACH a GENERATE t.Folder(); c = LIMIT b 1; DUMP c;\n"
        done = self.run_script(step + "cd sub\n" + step, env={"PIG_CLASSPATH": "none:*"})
        self.assertEqual(done.stdout, f"({self.folder})\n({self.folder}/sub)\n")

    def test_spark_is_sent_the_jar(self):
        script = HEAD + ("b = FOREACH (GROUP a ALL) GENERATE t.Total(a);\n"
                         "DESCRIBE b;\nDUMP b;")
        done = self.run_script(script, "-x", "spark", env=SPARK)
        self.assertEqual(done.stdout, "b: {long}\n(6)\n")

    def tables(self, *paths):
        names = [f"T{i}" for i in range(len(paths))]
        return ("".join(f"DEFINE {name} t.Table('{path}');\n" for name, path in zip(names, paths)) +
                f"b = FOREACH (LIMIT a 1) GENERATE {'(), '.join(names)}();\nDUMP b;")

    def test_links_leave_the_working_folder_alone(self):
        for name in ("table", "near.txt", "sub/far.txt"):
            self.write(name, name)
        (self.folder / "tmp").mkdir()
        env = {"TMPDIR": str(self.folder / "tmp")}
        done = self.run_script(HEAD + self.tables("near.txt", "", "sub/far.txt"), env=env)
        self.assertEqual(done.stdout, "(near.txt,table,sub/far.txt)\n")
        self.assertEqual((self.folder / "note").read_text(), "1\n2\n3\n")
        done = self.run_script(HEAD + self.tables("none.txt"), env=env, status=2)
        self.assertIn('cannot open "none.txt" as "./table"', done.stderr)
        self.assertEqual((self.folder / "table").read_text(), "table")
        self.assertEqual(self.listing(),
                         ["in.tsv", "near.txt", "note", "script.pig", "sub", "table", "tmp", "udfs.jar"])
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def test_spark_is_sent_cache_files(self):
        far = self.write("far.txt", "sent")
        script = HEAD + f"a = DISTINCT (STREAM a THROUGH `rm {far}; cat`);\n" + self.tables("far.txt")
        self.assertEqual(self.run_script(script, "-x", "spark", env=SPARK).stdout, "(sent)\n")

    def test_remote_jars_and_cache_files_are_fetched_when_needed(self):
        files = {"/udfs.jar": Path(self.jar).read_bytes(), "/t.txt": b"remote"}
        server = Mock(lambda request: request.reply(200, files[request.path]) if request.path in files
                      else request.reply(404))
        self.addCleanup(server.stop)
        head = f"REGISTER '{server.url}/gone.jar';\n" + HEAD.replace("udfs.jar", f"'{server.url}/udfs.jar'")
        self.run_script(head + "b = FOREACH a GENERATE math.MAX(n, 2.0);\nDUMP b;")
        self.assertEqual(server.log, [])
        self.assertEqual(self.run_script(head + self.tables(f"{server.url}/t.txt")).stdout, "(remote)\n")
        said = self.run_script(head + "b = FOREACH a GENERATE t.None();", "--check", status=6).stderr
        self.assertIn("gone.jar", said)
        self.assertNotIn("udfs.jar", said)

    def test_python_3_under_jython_is_told_the_repair(self):
        self.write("f.py", "def g(n):\n    return f'{n}'\n")
        self.assertIn("write USING python", self.run_script("REGISTER f.py USING jython;", status=6).stderr)
