"""Putting outputs in place: no run loses another's rows, or the rows that it replaces."""

import gzip
import os
import shutil
import stat
import subprocess

from plugin_support import PluginTest
from support import TROTTER

COPY = "r = LOAD 'in'; STORE r INTO 'out';"
HEAD = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#pragma GCC visibility push(default)
"""
# Through another FUSE or NFS mount, every lock on a folder looks free.
OTHER_MOUNT = HEAD + "int flock(int fd, int operation) { return 0; }"
# "out" lies in a lower layer of an overlayfs, or where renameat2 has no flags.
REFUSED_RENAMES = HEAD + """
static int is_out(const char *path) { return strcmp(strrchr(path, '/'), "/out") == 0; }
int renameat2(int a, const char *from, int b, const char *to, unsigned flags)
{
    if (CAUSE == EINVAL ? flags != 0 : is_out(from) || flags == RENAME_EXCHANGE)
        return errno = CAUSE, -1;
    if (STUCK && is_out(to))
        return errno = EIO, -1;
    return syscall(SYS_renameat2, a, from, b, to, flags);
}
int rename(const char *from, const char *to) { return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0); }
"""
TRACE = HEAD + """
int fsync(int fd)
{
    char link[64], path[4096] = "";
    sprintf(link, "/proc/self/fd/%d", fd);
    dprintf(2, "sync %s\\n", readlink(link, path, sizeof path - 1) > 0 ? path : "?");
    return FAILS ? errno = EIO, -1 : 0;
}
int renameat2(int a, const char *from, int b, const char *to, unsigned flags)
{
    dprintf(2, "swap\\n");
    return syscall(SYS_renameat2, a, from, b, to, flags);
}
int unlinkat(int base, const char *name, int flags)
{
    dprintf(2, "remove\\n");
    return syscall(SYS_unlinkat, base, name, flags);
}
"""


class CommitTest(PluginTest):
    def preloading(self, source, *flags):
        """The environment of a run in which `source` stands in for the file system's calls."""
        self.compile("calls", source, *flags)
        return {"LD_PRELOAD": str(self.folder / "calls.so")}

    def start(self, script, *args):
        """Returns a run that has opened its outputs and waits to read "pipe", and the other end."""
        os.mkfifo(self.folder / "pipe")
        process = subprocess.Popen([TROTTER, *args, "-e", script], cwd=self.folder, stderr=subprocess.PIPE,
                                   text=True)
        self.addCleanup(process.wait)
        self.addCleanup(process.stderr.close)
        pipe = open(self.folder / "pipe", "wb")
        self.addCleanup(pipe.close)
        return process, pipe

    def finish(self, process, pipe, status, rows=b"last\n"):
        pipe.write(rows)
        pipe.close()
        errors = process.stderr.read()
        self.assertEqual(process.wait(), status, errors)
        return errors

    def old_output(self, name, rows="old\n"):
        self.write(f"{name}/part-m-00000", rows)
        self.write(f"{name}/_SUCCESS", "")

    def hidden(self):
        return sorted(self.folder.glob(".trotter-*"))


class UnfinishedTest(CommitTest):
    def test_a_run_through_another_mount_leaves_a_live_output_alone(self):
        self.write("in", "first\n")
        process, pipe = self.start("r = LOAD 'in,pipe'; STORE r INTO 'slow';")
        self.run_script(COPY, env=self.preloading(OTHER_MOUNT))
        self.finish(process, pipe, 0)
        self.assertEqual(self.stored("slow"), b"first\nlast\n")

    def test_only_the_leftovers_of_this_boot_and_namespace_are_removed(self):
        process, _ = self.start("r = LOAD 'pipe'; STORE r INTO 'out';")
        process.kill()
        process.wait()
        [dead] = self.hidden()
        start, space, pid, number = dead.name.rsplit("-", 3)
        others = [self.folder / name for name in (f"{start[:-1]}x-{space}-{pid}-{number}",
                                                  f"{start}-{space}1-{pid}-{number}",
                                                  f"{start}-{space}-{os.getpid()}-{number}")]
        for other in others:
            other.mkdir()
        self.write("in", "a\n")
        self.run_script(COPY)
        self.assertEqual(self.hidden(), sorted(others))

    def test_an_output_that_loses_a_part_is_not_committed(self):
        self.write("in", "a\t1\nb\t2\n")
        for using in ("", "USING MultiStorage('out', '0')"):
            with self.subTest(using):
                process, pipe = self.start("REGISTER piggybank.jar; a = LOAD 'in'; b = LOAD 'pipe';"
                                           f"u = UNION a, b; STORE u INTO 'out' {using};")
                victim = min(self.hidden()[0].iterdir())
                (shutil.rmtree if victim.is_dir() else os.unlink)(victim)
                self.assertIn('files of output "out" vanished', self.finish(process, pipe, 2, b"a\t3\n"))
                os.unlink(self.folder / "pipe")
                self.assertEqual(self.listing(), ["in"])


class OverlapTest(CommitTest):
    def test_outputs_that_overlap_are_refused_before_any_work(self):
        self.write("in", "new\n")
        self.old_output("real/out")
        (self.folder / "link").symlink_to("real")
        (self.folder / "deep").symlink_to("real/out")
        for other in ("./real/out", "real//out/", "link/out", "real/out/.", "deep/../out", "none/../real/out",
                      f"file://{self.folder}/link/out", "real/out/a/b", "link/out/a", "deep/a"):
            for first, second in (("real/out", other), (other, "real/out")):
                with self.subTest(first=first, second=second):
                    done = self.run_script(f"r = LOAD 'in'; STORE r INTO '{first}'; STORE r INTO '{second}';",
                                           "--overwrite", status=2)
                    self.assertRegex(done.stderr, "is stored twice|lies inside output")
                    self.assertEqual(self.stored("real/out"), b"old\n")
                    self.assertEqual(len(list((self.folder / "real").rglob("*"))), 3)

    def test_a_link_that_leads_nowhere_makes_no_folder(self):
        self.write("in", "new\n")
        (self.folder / "link").symlink_to("unmounted")
        self.run_script("r = LOAD 'in'; STORE r INTO 'link/out';", status=2)
        self.assertEqual(self.listing(), ["in", "link", "script.pig"])


class OverwriteTest(CommitTest):
    def setUp(self):
        super().setUp()
        self.write("in", "new\n")
        self.old_output("out")

    def test_the_mode_is_kept(self):
        for mode in (0o700, 0o2775, 0o550):
            (self.folder / "out").chmod(mode)
            self.run_script(COPY, "--overwrite")
            self.assertEqual(stat.S_IMODE((self.folder / "out").stat().st_mode), mode)
            self.assertEqual(self.hidden(), [])

    def test_a_private_output_is_private_while_it_is_written(self):
        (self.folder / "out").chmod(0o700)
        self.start("r = LOAD 'pipe'; STORE r INTO 'out';", "--overwrite")
        self.assertEqual(stat.S_IMODE(self.hidden()[0].stat().st_mode), 0o700)

    def test_the_new_output_is_synced_before_the_old_one_goes(self):
        calls = self.run_script(COPY, "--overwrite", env=self.preloading(TRACE, "-DFAILS=0")).stderr
        self.assertRegex(calls, rf"^sync \S*/part-m-00000\nsync \S*unfinished[^/]*\nswap\n"
                                rf"sync {self.folder}\n(remove\n)+$")

    def test_a_first_output_is_synced_if_asked_and_by_trotter_flow(self):
        env = self.preloading(TRACE, "-DFAILS=0")
        synced = rf"^sync \S*/part-m-00000\nsync \S*unfinished[^/]*\nswap\nsync {self.folder}\n"
        self.assertNotIn("sync", self.run_script("r = LOAD 'in'; STORE r INTO 'first';", env=env).stderr)
        script = "SET trotter.store.sync true; r = LOAD 'in'; STORE r INTO 'second';"
        self.assertRegex(self.run_script(script, env=env).stderr, synced)
        self.write("A.yaml", "modes: {run: {pig: r = LOAD 'in'; STORE r INTO 'third';}}")
        subprocess.run([TROTTER + "-flow", "A"], cwd=self.folder, env={**os.environ, **env}, check=True)
        [log] = self.folder.glob(".trotter-flow/runs/*/*.log")
        self.assertRegex(log.read_text(), synced)

    def test_the_old_output_stays_if_the_new_one_cannot_be_synced(self):
        self.run_script(COPY, "--overwrite", env=self.preloading(TRACE, "-DFAILS=1"), status=2)
        self.assertEqual(self.stored("out"), b"old\n")

    def test_file_systems_that_cannot_swap_folders(self):
        for cause in ("EXDEV", "EINVAL"):
            self.write("in", cause + "\n")
            self.write("out/old/file", "")
            self.run_script(COPY, "--overwrite",
                            env=self.preloading(REFUSED_RENAMES, f"-DCAUSE={cause}", "-DSTUCK=0"))
            self.assertEqual(self.stored("out"), cause.encode() + b"\n")
            self.assertEqual(sorted(os.listdir(self.folder / "out")), ["_SUCCESS", "part-m-00000"])
            self.assertEqual(self.hidden(), [])

    def test_the_new_output_is_kept_if_the_old_one_is_gone(self):
        done = self.run_script(COPY, "--overwrite", status=2,
                               env=self.preloading(REFUSED_RENAMES, "-DCAUSE=EXDEV", "-DSTUCK=1"))
        self.run_script(COPY)
        [kept] = self.hidden()
        self.assertIn(f"is kept in {kept}.", done.stderr)
        self.assertEqual(self.stored(kept), b"new\n")


class LinkTest(CommitTest):
    def test_a_store_that_reads_an_earlier_one_through_a_link_sees_its_rows(self):
        self.write("in", "new\n")
        self.old_output("state")
        for output in ("state", "fresh"):
            (self.folder / f"to-{output}").symlink_to(output)
            self.run_script(f"new = LOAD 'in'; STORE new INTO '{output}'; b = LOAD 'to-{output}';"
                            "STORE b INTO 'copy';", "--overwrite")
            self.assertEqual(self.stored("copy"), b"new\n")


class ChangingInputTest(CommitTest):
    """The run has listed "in", and reads it only once the pipe has ended."""

    def start_late_reader(self, name="in"):
        return self.start(f"r = LOAD 'pipe,{name}'; STORE r INTO 'out';")

    def test_a_file_that_is_swapped_by_rename_is_an_error(self):
        for name, pack in (("in", bytes), ("in.gz", gzip.compress)):
            self.write(name, pack(b"101\n102\n"))
            process, pipe = self.start_late_reader(name)
            self.write("next", pack(b"70001\n70002\n")).rename(self.folder / name)
            self.assertIn(f'"{name}" was replaced', self.finish(process, pipe, 2))
            self.assertNotIn("out", self.listing())
            os.unlink(self.folder / "pipe")

    def test_a_file_that_is_rewritten_is_an_error(self):
        os.utime(self.write("in", "101\n"), (0, 0))
        process, pipe = self.start_late_reader()
        self.write("in", "202\n")
        self.assertIn('"in" was changed', self.finish(process, pipe, 2))

    def test_a_longer_rewrite_is_no_append(self):
        self.write("in", "101\n" * 2000)
        process, pipe = self.start_late_reader()
        self.write("in", "20202\n" * 2000)
        self.assertIn('"in" was changed', self.finish(process, pipe, 2))

    def test_a_file_that_grows_is_read_as_it_stood(self):
        self.write("in", "101\n")
        process, pipe = self.start_late_reader()
        with open(self.folder / "in", "a") as log:
            log.write("102\n")
        self.finish(process, pipe, 0)
        self.assertEqual(self.stored("out"), b"last\n101\n")

    def test_a_pipe_is_read_once_under_any_name(self):
        for first, second in (("-", "/dev/stdin"), ("/dev/stdin", "-"), ("/dev/stdin", "/dev/fd/0")):
            script = f"a = LOAD '{first}'; b = LOAD '{second}'; j = JOIN a BY $0, b BY $0; DUMP j;"
            self.assertIn("has been read already", self.run_script(script, input="a\n", status=2).stderr)
        done = self.run_script("a = LOAD '/dev/stdin'; DUMP a; DUMP a;", input="a\n", status=2)
        self.assertIn('the pipe "/dev/stdin" has been read already', done.stderr)

    def test_one_load_of_a_pipe_feeds_several_stores(self):
        self.run_script("a = LOAD '/dev/stdin'; STORE a INTO 'x'; STORE a INTO 'y';", input="a\n")
        self.assertEqual([self.stored("x"), self.stored("y")], [b"a\n"] * 2)


class StateTest(CommitTest):
    """A job that replaces a folder which it also reads."""

    def setUp(self):
        super().setUp()
        self.write("in", "70001\n70002\n")
        self.old_output("state", "101\n102\n")

    def test_a_backup_holds_the_old_rows(self):
        self.run_script("new = LOAD 'in'; old = LOAD 'state'; STORE new INTO 'copy';"
                        "STORE old INTO 'backup'; STORE new INTO 'state';", "--overwrite")
        self.assertEqual([self.stored("backup"), self.stored("state")], [b"101\n102\n", b"70001\n70002\n"])

    def test_a_folder_that_a_failed_store_reads_is_not_replaced(self):
        self.old_output("other")
        self.write("links/_", "")
        (self.folder / "links" / "part").symlink_to("../state/part-m-00000")
        for location in ("state", "st*/part-*", "links"):
            done = self.run_script(f"new = LOAD 'in'; old = STREAM (LOAD '{location}') THROUGH `cat; exit 1`;"
                                   "STORE old INTO 'backup'; STORE new INTO 'state'; STORE new INTO 'other';",
                                   "--overwrite", status=3)
            self.assertIn('output "state" is not replaced', done.stderr)
            self.assertEqual([self.stored("state"), self.stored("other")], [b"101\n102\n", b"70001\n70002\n"])

    def test_nor_is_it_if_the_backup_cannot_be_committed(self):
        process, pipe = self.start("new = LOAD 'pipe'; old = LOAD 'state'; STORE new INTO 'copy';"
                                   "STORE old INTO 'backup'; STORE new INTO 'state';", "--overwrite")
        self.write("backup/notes", "mine")
        self.assertIn('not stored: "backup", "state"', self.finish(process, pipe, 3))
        self.assertEqual(self.stored("state"), b"101\n102\n")


class AssertTest(CommitTest):
    ROWS = "r = LOAD '-' AS (n:int);"
    UNIQUE = "g = GROUP r BY n; ASSERT g BY COUNT(r) == 1, 'repeated';"

    def test_a_failed_assertion_keeps_every_output_of_its_job_back(self):
        self.write("in", "new\n")
        self.old_output("out")
        done = self.run_script(COPY + self.ROWS + "STORE r INTO 'rows';" + self.UNIQUE, "--overwrite",
                               input="1\n1\n", status=2)
        self.assertEqual(done.stderr.count("error:"), 1)
        self.assertIn('repeated', done.stderr)
        self.assertIn('not stored: "out", "rows"', done.stderr)
        self.assertEqual(self.stored("out"), b"old\n")
        self.assertEqual(self.listing(), ["in", "out", "script.pig"])

    def test_it_shares_the_input_of_a_dump_and_comes_before_its_rows(self):
        for ending in ("DUMP r;", "STORE r INTO '-';", "SHOW r;"):
            for options in ([], ["-M"]):
                script = self.ROWS + self.UNIQUE + ending
                self.assertIn("7", self.run_script(script, *options, input="1\n7\n").stdout)
                self.assertEqual(self.run_script(script, *options, input="7\n7\n", status=2).stdout, "")

    def test_it_sees_the_rows_past_a_limit(self):
        self.run_script(self.ROWS + "ASSERT r BY n > 0; top = LIMIT r 1; DUMP top;",
                        input="1\n" * 1000000 + "0\n", status=2)

    def test_it_runs_before_a_command_that_changes_files(self):
        self.write("precious", "")
        self.run_script(self.ROWS + self.UNIQUE + "rm precious", input="1\n1\n", status=2)
        self.assertIn("precious", self.listing())
