"""Loaders and storers in Java, on the Hadoop client jars that come with Spark."""

import gzip
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import ROOT, TROTTER, TrotterTest

TOOLS = Path(os.environ.get("TOOLS_DIR", ROOT / "build" / "tools"))
JARS = {jar.resolve() for jar in TOOLS.glob("spark/lib/*/site-packages/pyspark/jars/hadoop-client-*.jar")}
HADOOP = ":".join(sorted(map(str, JARS)))
API = Path(TROTTER).parent / "plugins" / "java" / "api.jar"
CLASS_PATH = f"{HADOOP}:{API}:/usr/share/java/joda-time.jar:/usr/share/java/commons-logging.jar"
ENV = {"HADOOP_CLASSPATH": HADOOP}


class HadoopTest(TrotterTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="trotter-test-")
        cls.addClassCleanup(scratch.cleanup)
        classes = Path(scratch.name, "classes")
        subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp", CLASS_PATH, "-d", classes,
                        *(ROOT / "tests" / "hadoop" / "shop").glob("*.java")], check=True)
        cls.jar = Path(shutil.make_archive(classes, "zip", classes)).rename(classes.with_suffix(".jar"))

    def pig(self, script, *args, env=ENV, **options):
        (self.folder / "temp").mkdir(exist_ok=True)
        done = self.run_script(f"REGISTER '{self.jar}';\n{script}", *args,
                               env={**env, "TMPDIR": str(self.folder / "temp")}, **options)
        self.assertEqual(list((self.folder / "temp").iterdir()), [])
        return done

    def test_cases(self):
        done = subprocess.run(
            [ROOT / "tests" / "conformance" / "run", "--timeout", "60", "--cases", ROOT / "tests" / "hadoop",
             "--pig", TROTTER, "--class-path", CLASS_PATH, "java-hadoop"],
            env={**os.environ, "HADOOP_CLASSPATH": HADOOP}, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_without_hadoop_the_error_says_what_to_set(self):
        self.write("in", "oats\n")
        for statement in ("a = LOAD 'in' USING shop.Lines(); DUMP a;",
                          "a = LOAD 'in'; STORE a INTO 'out' USING shop.Lines();"):
            done = self.pig(statement, env={"HADOOP_CLASSPATH": ""}, status=None)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn("HADOOP_CLASSPATH", done.stderr)

    def test_loaders_and_storers_have_their_cache_files(self):
        for name in ("in", "one", "two", "stamp"):
            self.write(name, name + "\n")
        self.pig("STORE (LOAD 'in' USING shop.Stamped('one')) INTO 'out' USING shop.Stamped('two');")
        self.assertEqual(self.stored("out"), b"in\tone\ttwo\n")

    def test_splits_keep_their_order_and_stop_at_a_limit(self):
        self.write("in", "".join(f"{n:09}\n" for n in range(5000)))
        done = self.pig("SET mapreduce.input.fileinputformat.split.maxsize 10000;\n"
                        "a = LOAD 'in' USING shop.Numbered(); STORE a INTO 'out'; exec;\n"
                        "b = LIMIT a 1; DUMP b;", "--threads", "3")
        rows = [line.split(b"\t") for line in self.stored("out").splitlines()]
        self.assertEqual([int(row[0]) for row in rows], list(range(5000)))
        self.assertEqual({int(row[1]) for row in rows}, set(range(5)))
        self.assertEqual(done.stdout, "(000000000,0)\n")
        self.assertNotIn("org.apache.hadoop", done.stderr)

    def test_a_failed_store_keeps_the_output_that_it_was_to_replace(self):
        self.write("in", "oats\t2\n")
        self.write("worse", "hay\t1\nbad\t0\n")
        done = self.pig("a = LOAD 'in' AS (item:chararray, n:int);\n"
                        "STORE a INTO 'out.gz' USING shop.Lines('-schema'); exec;\n"
                        "b = LOAD 'out.gz' USING shop.Lines(); c = FOREACH b GENERATE n + 1; DUMP c;\n"
                        "d = LOAD 'worse'; STORE d INTO 'out.gz' USING shop.Lines('-overwrite true');",
                        status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stdout, "(3)\n")
        self.assertIn("a bad row", done.stderr)
        self.assertIn("(bad,0)", done.stderr)
        self.assertEqual(gzip.decompress(self.stored("out.gz")), b"oats\t2\n")
        self.assertEqual(sorted(path.name for path in (self.folder / "out.gz").iterdir()),
                         [".pig_header", ".pig_schema", "_SUCCESS", "part-m-00000.gz"])

    def test_locations_that_are_no_files(self):
        self.write("stock", "oats\n")
        done = self.pig("a = LOAD 'table://stock' USING shop.Table();\n"
                        "STORE a INTO 'table://sold' USING shop.Printer();\n"
                        "STORE a INTO 'none' USING shop.Printer();")
        self.assertEqual(done.stderr.count("inserted (oats)"), 2)
        self.assertEqual(self.listing(), ["script.pig", "stock", "temp"])

    def test_a_caster_serves_its_own_loader_alone(self):
        self.write("in", "10\n")
        done = self.pig("a = LOAD 'in' USING shop.Hex(); b = FOREACH a GENERATE $0 + 1; DUMP b;\n"
                        "h = LOAD 'in' USING shop.Hex() AS (x:int); p = LOAD 'in' AS (y);\n"
                        "c = FOREACH (CROSS h, p) GENERATE x, (int) y; DUMP c;")
        self.assertEqual(done.stdout, "(17)\n(16,10)\n")
        done = self.pig("h = LOAD 'in' USING shop.Hex() AS (x); p = LOAD 'in' AS (y);\n"
                        "c = FOREACH (CROSS h, p) GENERATE (int) y; DUMP c;", status=None)
        self.assertIn("loaders that cast in different ways", done.stderr)
