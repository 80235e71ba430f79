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
        """Builds nothing but the man pages, the pkg-config file and the static library."""
        build = os.path.relpath(Path(TROTTER).parent, ROOT)
        return self.run_tool("make", "-C", ROOT, "-o", "all", "-o", f"{build}/trotter",
                             "-o", f"{build}/trotter-flow", "-o", f"{build}/engine.a", f"BUILD={build}",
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

    def embed(self, prefix, source, static):
        """Builds a program from the installed headers alone, with the flags that the library had."""
        flags = self.run_tool("pkg-config", "--cflags", "--libs", *["--static"] * static, "trotter",
                              PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig")
        if static:
            flags = flags.replace("-ltrotter", "-l:libtrotter.a")
        self.write("embed.c", source)
        self.run_tool(*os.environ.get("CC", "cc").split(), *os.environ.get("CFLAGS", "").split(), "-std=c99",
                      "-Wall", "-Wextra", "-pedantic", "-Werror", "-o", "embed", "embed.c", *flags.split())
        needed = self.run_tool("readelf", "-d", "embed")
        self.assertEqual("[libtrotter.so.0]" in needed, not static)

    def check_library(self, prefix, static):
        path = {} if static else {"LD_LIBRARY_PATH": f"{prefix}/lib"}
        self.write("words.txt", "to be or not to be\nis to ask\n")
        source = (prefix / "share/trotter/udf/examples/embed.c").read_text()
        self.embed(prefix, source, static)
        self.assertEqual(self.run_tool("./embed", **path), "to 3\nbe 2\nask 1\n")
        self.assertIn("nothing.txt", self.run_tool("./embed", "nothing.txt", status=1, **path))
        with_plugin = source.replace("lines = ", "REGISTER piggybank.jar; lines = ")
        self.embed(prefix, with_plugin.replace("group AS", "Reverse(group) AS"), static)
        self.assertEqual(self.run_tool("./embed", **path), "ot 3\neb 2\nksa 1\n")

        header = (prefix / "include/trotter/trotter.h").read_text()
        declared = set(re.findall(r"^(?:\w.*?)?\b(tr_\w+)\(", header, re.MULTILINE))
        library = prefix / "lib" / ("libtrotter.a" if static else "libtrotter.so")
        exported = self.run_tool("nm", "-g" if static else "-D", "--defined-only", "-j", library)
        self.assertEqual({name for name in exported.split() if not name.endswith(":")}, declared)

    def test_a_program_embeds_the_shared_library_of_a_moved_tree(self):
        prefix = self.install_and_move()
        self.check_library(prefix, static=False)
        self.assertNotIn("libedit", self.run_tool("readelf", "-d", prefix / "lib/libtrotter.so"))

    def test_a_program_embeds_the_static_library(self):
        self.make("install", "DESTDIR=", f"PREFIX={self.folder}/tools")
        self.check_library(self.folder / "tools", static=True)

    def test_the_sketch_example_builds_against_the_installed_headers(self):
        prefix = self.install_and_move()
        self.run_tool("cc", "-shared", "-fPIC", "-O1", "-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror",
                      f"-I{prefix}/include", prefix / "share/trotter/udf/examples/distinct_sketch.c",
                      "-o", "sketch.so")
        self.write("in", "".join(f"few\t{n % 1500}\nmany\t{n}\n" for n in range(20_000)) + "none\n")
        script = """REGISTER sketch.so; a = LOAD 'in' AS (k, text:chararray);
            r = FOREACH (GROUP a BY k) GENERATE ApproxDistinct(a.text); DUMP r;"""
        shown = self.run_tool(prefix / "bin" / "trotter", "-e", script)
        few, many, none = (int(line.strip("()")) for line in shown.split())
        self.assertEqual((few, none), (1500, 0))
        self.assertAlmostEqual(many, 20_000, delta=1200)
        for option in "--no-rewrites", "--stress=4096":
            self.assertEqual(self.run_tool(prefix / "bin" / "trotter", option, "-e", script), shown)

    def test_the_man_pages_and_the_completion_have_every_option(self):
        prefix = self.install_and_move()
        version = re.search(r"^VERSION := (.*)", (ROOT / "Makefile").read_text(), re.MULTILINE)[1]
        for name, known in ("trotter-flow", "--to"), ("trotter", "--new-plugin"):
            program = prefix / "bin" / name
            options = re.findall(r"^ +(?:-., )?(--[\w-]+)", self.run_tool(program, "--help"), re.MULTILINE)
            self.assertIn(known, options)
            page = (prefix / f"share/man/man1/{name}.1").read_text().replace("\\-", "-")
            self.assertEqual(re.findall(r"^\.TP\n\.B (?:-., )?(--[\w-]+)", page, re.MULTILINE), options)
            self.assertIn("\n.B --threads N\nDefault", page)
            self.assertIn(f'"Trotter {version}"', page)
            self.assertIn(version, self.run_tool(program, "--version"))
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
