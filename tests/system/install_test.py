"""`make install` of the program that has been built. `make check-package` builds it afresh."""

import os
import re
import subprocess
from pathlib import Path

from support import ROOT, TROTTER, TrotterTest


class InstallTest(TrotterTest):
    def run_tool(self, *command, status=0, **changes):
        outer = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "TROTTER"))}
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True,
                              env={**outer, **changes})
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout if status == 0 else done.stderr

    def make(self, *words, **options):
        """Builds nothing but the man page and the pkg-config file."""
        build = os.path.relpath(Path(TROTTER).parent, ROOT)
        return self.run_tool("make", "-C", ROOT, "-o", "all", "-o", f"{build}/trotter", f"BUILD={build}",
                             f"GENERATED={self.folder}/generated", f"DESTDIR={self.folder}/stage",
                             "PREFIX=/my tools", *words, **options)

    def install_and_move(self):
        self.make("install")
        return (self.folder / "stage" / "my tools").rename(self.folder / "moved")

    def files(self):
        return sorted(path.name for path in (self.folder / "stage").rglob("*") if not path.is_dir())

    def test_a_new_plugin_builds_against_the_installed_header_and_runs(self):
        prefix = self.install_and_move()
        self.run_tool(prefix / "bin" / "trotter", "--new-plugin", "greeter")
        said = self.run_tool("make", "-s", "-C", "greeter", "run",
                             "CFLAGS=-std=c99 -Wall -Wextra -pedantic -Werror")
        self.assertEqual(said, "(Hello, Ada!)\n(Hello, Grace!)\n")
        self.assertNotIn(str(ROOT), (self.folder / "greeter" / "Makefile").read_text())
        exported = self.run_tool("nm", "-D", "--defined-only", "-j", "greeter/greeter.so")
        self.assertEqual(exported.split(), ["trotter_plugin", "trotter_sizes"])

    def test_a_moved_tree_finds_its_header_and_plugins(self):
        prefix = self.install_and_move()
        flags = self.run_tool("pkg-config", "--cflags", "trotter", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
        self.assertEqual(Path(flags.strip().removeprefix("-I")).resolve(), prefix / "include")
        self.write("one.txt", "abc\n")
        script = "r = FOREACH (LOAD 'one.txt') GENERATE Reverse($0); DUMP r;"
        self.assertEqual(self.run_tool(prefix / "bin" / "trotter", "-e", script), "(cba)\n")

    def test_the_man_page_and_the_completion_have_every_option(self):
        prefix = self.install_and_move()
        options = re.findall(r"^ +(?:-., )?(--[\w-]+)", self.trotter("--help").stdout, re.MULTILINE)
        self.assertIn("--new-plugin", options)
        page = (prefix / "share/man/man1/trotter.1").read_text().replace("\\-", "-")
        self.assertEqual(re.findall(r"^\.TP\n\.B (?:-., )?(--[\w-]+)", page, re.MULTILINE), options)
        offered = self.run_tool("bash", "-c", '. "$1"; _trotter "$2" --; echo "${COMPREPLY[@]}"', "bash",
                                prefix / "share/bash-completion/completions/trotter", prefix / "bin/trotter")
        self.assertEqual(offered.split(), options)

    def test_uninstall_removes_what_was_installed_and_nothing_else(self):
        self.make("install-pig-alias")
        self.assertIn("Trotter", self.run_tool("stage/my tools/bin/pig", "--version"))
        self.write("stage/my tools/lib/trotter/mine.so", "")
        self.make("uninstall")
        self.assertEqual(self.files(), ["mine.so"])

    def test_another_pig_is_neither_replaced_nor_removed(self):
        other = self.write("stage/my tools/bin/pig", "Apache's")
        self.assertIn("exists already", self.make("install-pig-alias", status=2))
        self.make("uninstall")
        self.assertEqual(self.files(), ["pig"])
        self.assertEqual(other.read_text(), "Apache's")
