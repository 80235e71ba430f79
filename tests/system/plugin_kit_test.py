"""The header, the examples, the manual's examples and --new-plugin."""

import re
import shutil
import subprocess

from plugin_support import STRICT, PluginTest
from support import ROOT


class HeaderTest(PluginTest):
    def test_it_compiles_cleanly_in_each_language(self):
        dialects = [("c", "c99"), ("c", "c11"), ("c++", "c++17")]
        for compiler in filter(shutil.which, ["cc", "clang"]):
            for language, standard in dialects:
                with self.subTest(compiler=compiler, standard=standard):
                    done = subprocess.run(
                        [compiler, f"-std={standard}", *STRICT, "-Wshadow", "-fsyntax-only",
                         f"-I{ROOT}/include", "-x", language, "-"],
                        input="#include <trotter/udf.h>\n", text=True, capture_output=True,
                    )
                    self.assertEqual((done.returncode, done.stderr), (0, ""))


class ExamplesTest(PluginTest):
    def example(self, name):
        self.compile(name, (ROOT / "udf" / "examples" / f"{name}.c").read_text(), "-std=c99", *STRICT)

    def test_the_eval_function(self):
        self.example("initials")
        done = self.evaluate("initials", "Initials('Ada  K Lace'), Initials('Émile Zola'), Initials(null)")
        self.assertEqual(done.stdout, "(AKL,ÉZ,)\n")

    def test_the_aggregate_with_and_without_its_bag(self):
        self.example("geometric_mean")
        self.write("in.tsv", "a\t2\nb\t-1\na\t8\na\t\n")
        script = """REGISTER geometric_mean.so; r = LOAD 'in.tsv' AS (k, n:int);
            m = FOREACH (GROUP r BY k) GENERATE group, GeometricMean(r.n); DUMP m;"""
        for options in [[], ["--no-rewrites"], ["--threads", "3", "--batch-rows", "1"]]:
            done = self.run_script(script, *options)
            self.assertEqual(done.stdout, "(a,4.0)\n(b,)\n")
            self.assertIn("not positive was left out", done.stderr)

    def test_the_loader(self):
        self.example("settings_loader")
        self.write("in.conf", "# note\r\ncolour=red\r\n\r\nstray\r\nsum=1+1=2")
        done = self.run_script(
            "REGISTER settings_loader.so; r = LOAD 'in.conf' USING SettingsLoader(); DESCRIBE r; DUMP r;")
        self.assertEqual(done.stdout, "r: {key: chararray,value: chararray}\n(colour,red)\n(sum,1+1=2)\n")
        self.assertIn("a line without = was skipped", done.stderr)

    def test_the_manual(self):
        page = (ROOT / "docs" / "plugins.md").read_text()
        examples = re.findall(r"```(c|cpp)\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
        self.assertEqual(len(examples), 5)
        for language, source, shown in examples:
            if language == "c":
                self.compile("page", source, "-std=c99", *STRICT)
            else:
                self.compile("page", source, "-std=c++17", *STRICT, compiler="c++", language="c++")
            for call, result in re.findall(r"(.*\)) +(.*)\n", shown):
                self.assertEqual(self.evaluate("page", call).stdout, f"({result})\n")
            if not shown:
                self.write("in.tsv", "colour\tred\n")
                self.run_script(
                    "REGISTER page.so; r = LOAD 'in.tsv'; STORE r INTO 'out' USING SettingsStorer();")
                self.assertEqual(self.stored("out"), b"colour=red\n")


class NewPluginTest(PluginTest):
    def test_an_existing_folder_is_left_alone(self):
        self.write("mine/mine.c", "dear")
        self.assertIn("File exists", self.trotter("--new-plugin", "mine", status=2).stderr)
        self.assertEqual((self.folder / "mine" / "mine.c").read_text(), "dear")

    def test_a_name_must_be_a_plain_word(self):
        for name in ["", "a/b", "../up", "it's", "$(x)", "9lives", "x" * 65]:
            self.assertIn("cannot be the name", self.trotter("--new-plugin", name, status=4).stderr)
        self.assertEqual(self.listing(), [])
