"""The function reference, the sample log, and finding and loading plugins."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support import ROOT, TROTTER, TrotterTest

PLUGIN = """
#include <trotter/udf.h>
static TrValue answer(TrCall *call, const TrValue *args) { (void)call; (void)args; return %(value)s; }
static const TrFunction functions[] = {
    { .name = "%(name)s", .takes = "%(takes)s", .returns = "int", .eval = answer }, %(more)s { 0 } };
const TrPlugin *trotter_plugin(void) {
    static const TrPlugin plugin = { .version = %(version)s, .package = %(package)s, .functions = functions };
    return &plugin;
}
"""
USUAL = dict(value="tr_int(1)", name="Answer", takes="", more="", version="TR_VERSION", package="NULL")


class GeneratedFilesTest(TrotterTest):
    def test_the_function_reference_is_current(self):
        page = (ROOT / "docs" / "functions.md").read_text(encoding="utf-8")
        repair = "run: trotter --functions > docs/functions.md"
        self.assertEqual(self.trotter("--functions").stdout, page, repair)

    def test_the_sample_log_is_what_its_generator_writes(self):
        made = subprocess.check_output([sys.executable, ROOT / "data" / "generate_queries.py"])
        self.assertEqual(made, (ROOT / "data" / "queries.log").read_bytes())


class PluginLoadingTest(TrotterTest):
    def build(self, path, source=PLUGIN, **changes):
        target = self.write(path, b"")
        subprocess.run(
            [os.environ.get("CC", "cc"), "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-", "-o", target],
            input=source % {**USUAL, **changes}, text=True, check=True,
        )

    def call(self, *registered, expression="Answer()", **options):
        self.write("one.txt", "x\n")
        lines = [f"REGISTER '{path}';" for path in registered]
        lines.append(f"r = FOREACH (LOAD 'one.txt') GENERATE {expression}; DUMP r;")
        self.write("scripts/job.pig", "\n".join(lines))
        return self.trotter("scripts/job.pig", **options)

    def assert_refused(self, words, *registered, status=6, **options):
        message = self.call(*registered, status=status, **options).stderr
        for word in words:
            self.assertIn(word, message)

    def test_beside_the_script_then_the_plugin_path_then_bundled(self):
        path = {"TROTTER_PLUGIN_PATH": f"/nowhere::{self.folder}/shelf"}
        self.assertEqual(self.call("tutorial.jar", expression="ToLower('A')", env=path).stdout, "(a)\n")
        self.build("shelf/tutorial.so", value="tr_int(2)")
        self.assertEqual(self.call("tutorial.jar", env=path).stdout, "(2)\n")
        self.build("scripts/tutorial.so", value="tr_int(3)")
        self.assertEqual(self.call("tutorial.jar", env=path).stdout, "(3)\n")

    def test_an_installed_program_finds_its_plugins(self):
        program = self.write("prefix/bin/trotter", b"")
        shutil.copy(TROTTER, program)
        plugin = self.write("prefix/lib/trotter/tutorial.so", b"")
        shutil.copy(Path(TROTTER).parent / "plugins" / "tutorial.so", plugin)
        self.write("one.txt", "A\n")
        script = "REGISTER /opt/tutorial.jar; r = FOREACH (LOAD 'one.txt') GENERATE ToLower($0); DUMP r;"
        self.assertEqual(subprocess.check_output([program, "-e", script], cwd=self.folder), b"(a)\n")

    def test_a_glob_of_jars_loads_the_plugins_beside_them(self):
        self.write("lib/mine.jar", b"")
        self.write("lib/other.jar", b"")
        self.build("lib/mine.so")
        self.assertEqual(self.call("lib/*.jar", "lib/mine.so").stdout, "(1)\n")

    def test_a_missing_plugin_lists_the_places_tried(self):
        self.assert_refused(['"no.so" does not exist', "scripts/no.so", "TROTTER_PLUGIN_PATH"], "no.so")

    def test_a_file_that_is_no_library(self):
        self.write("text.so", "not a library\n")
        self.assert_refused(["cannot load plugin", "text.so"], "text.so")

    def test_a_library_that_is_no_plugin(self):
        self.build("plain.so", source="int plain;")
        self.assert_refused(["is not a Trotter plugin", "TR_PLUGIN"], "plain.so")

    def test_a_plugin_from_a_later_version(self):
        self.build("later.so", version="TR_VERSION + 1")
        self.assert_refused(["was built for version", "Rebuild"], "later.so")

    def test_duplicate_names(self):
        self.build("a.so")
        self.build("b.so")
        self.assert_refused(['"Answer"', "duplicate", "a.so", "b.so"], "a.so", "b.so")
        self.build("upper.so", name="UPPER")
        self.assert_refused(['"UPPER"', "duplicate"], "upper.so")
        self.build("twice.so", more='{ .name = "Answer", .returns = "int", .eval = answer },')
        self.assert_refused(["listed twice"], "twice.so")

    def test_packages_keep_equal_names_apart(self):
        self.build("a.so", package='"com.a"')
        self.build("b.so", package='"com.b"', value="tr_int(2)")
        self.assertEqual(self.call("a.so", "b.so", expression="com.a.Answer(), b.Answer()").stdout, "(1,2)\n")
        self.assert_refused(["is in two plugins", "com.a.Answer"], "a.so", "b.so")

    def test_faulty_descriptors(self):
        self.build("idle.so", more='{ .name = "Idle", .returns = "int" },')
        self.assert_refused(['"Idle"', "none of eval"], "idle.so")
        self.build("typo.so", takes="integer")
        self.assert_refused(['no type "integer"', ".takes"], "typo.so")

    def test_a_result_that_contradicts_the_schema(self):
        self.build("liar.so", value="tr_double(1)")
        self.assert_refused(["Answer", "returned double", "declares int"], "liar.so", status=2)

    def test_a_full_piggybank_name_needs_no_register(self):
        done = self.call(expression="org.apache.pig.piggybank.evaluation.string.Reverse('ab')")
        self.assertEqual(done.stdout, "(ba)\n")

    def test_a_format_that_is_left_out_is_known(self):
        done = self.run_script("r = LOAD 'x' USING TrevniStorage();", status=6)
        self.assertIn("leaves that format out", done.stderr)

    def test_a_bundled_name_needs_no_register(self):
        done = self.call(expression="Reverse('ab'), org.apache.pig.tutorial.ToLower('A'), math.POW(2, 3)")
        self.assertEqual(done.stdout, "(ba,a,8.0)\n")
        self.write("in.csv", 'a,"b,c"\n')
        self.assertEqual(self.run_script("r = LOAD 'in.csv' USING CSVLoader(); DUMP r;").stdout, "(a,b,c)\n")

    def test_a_bundled_name_is_known_to_messages_and_help(self):
        self.assert_refused(["Did you mean Reverse?"], expression="Revers('ab')")
        self.assert_refused(["Write SIZE(x)."], expression="Reverse('ab'), LENGTH('ab')")
        self.assertEqual(self.call("piggybank.jar", expression="LENGTH('ab')").stdout, "(2)\n")
        self.assert_refused(["is a loader, not a function"], expression="XMLLoader('a')")
        self.assertIn("LOAD ... USING storage.XMLLoader", self.run_script("help xmlloader").stdout)
        for script in "help functions", "REGISTER piggybank.jar;\nhelp functions":
            self.assertEqual(self.run_script(script).stdout.count("string.Reverse"), 1)

    def test_a_registered_name_wins_even_after_the_bundled_one_was_used(self):
        self.build("mine.so", name="Reverse", takes="chararray", package='"com.example"')
        self.write("one.txt", "ab\n")
        use = "r = FOREACH (LOAD 'one.txt') GENERATE Reverse($0), string.Reverse($0); DUMP r;"
        done = self.run_script(f"{use} REGISTER mine.so; {use} DEFINE Reverse UPPER(); {use}")
        self.assertEqual(done.stdout, "(ba,ba)\n(1,ba)\n(AB,ba)\n")

    def test_only_the_plugin_that_has_the_name_is_loaded(self):
        program = self.write("prefix/bin/trotter", b"")
        shutil.copy(TROTTER, program)
        shelf = shutil.copytree(Path(TROTTER).parent / "plugins", self.folder / "prefix/lib/trotter")
        (shelf / "piggybank.so").write_text("damaged")
        self.write("one.txt", "A\n")

        def run(name):
            script = f"r = FOREACH (LOAD 'one.txt') GENERATE {name}($0); DUMP r;"
            done = subprocess.run([program, "-e", script], cwd=self.folder, capture_output=True, text=True)
            return done.stdout + done.stderr

        self.assertEqual(run("ToLower"), "(a)\n")
        self.assertIn("there is no function", run("Missing"))
        self.assertIn("cannot load plugin", run("Reverse"))
        (shelf / "piggybank.so").unlink()
        self.assertIn('bundled plugin "piggybank.so" is missing', run("Reverse"))
        (shelf / "index").write_text("function\tcut short")
        self.assertIn("is damaged", run("ToLower"))
