"""What really goes wrong on a machine: full disks, few descriptors, signals, and files that change."""

import functools
import os
import random
import signal
import subprocess
import time
from pathlib import Path
from resource import RLIMIT_FSIZE, RLIMIT_NOFILE, setrlimit

from support import TROTTER, TrotterTest

ROWS = [b"%07d\t%s\n" % (n * 7919 % 100003, b"x" * 200) for n in range(100003)]
SORT = "STORE (ORDER (LOAD 'in') BY $0) INTO 'out';"
TIGHT = ["--memory", "16M", "--temp-dir", "spill"]


def limited(kind, most):
    return lambda: setrlimit(kind, (most, most))


class RealFaultsTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write("in", b"".join(ROWS))
        (self.folder / "spill").mkdir()

    def start(self, script, *args, **options):
        process = subprocess.Popen([TROTTER, *args, "-e", script], cwd=self.folder, stderr=subprocess.PIPE,
                                   **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def assert_nothing_is_left(self, *others):
        self.assertEqual(self.listing(), sorted(["in", "spill", *others]))
        self.assertEqual(os.listdir(self.folder / "spill"), [])

    def assert_sorted(self):
        self.assertTrue(self.stored("out") == b"".join(sorted(ROWS)))

    def in_namespace(self, command, *args):
        """Runs a shell command with mounts of its own."""
        unshare = ["unshare", "--user", "--map-root-user", "--mount", "sh", "-c"]
        run = functools.partial(subprocess.run, cwd=self.folder, capture_output=True, text=True)
        self.require(run([*unshare, "mount -t tmpfs none spill"]).returncode == 0,
                     "this machine allows no private mounts")
        return run([*unshare, command, "sh", *args])

    def test_a_full_disk_under_the_output_or_the_spill_folder(self):
        small_disk = 'mount -t tmpfs -o size=256k none spill && "$@"; echo $?; ls -A spill'
        for script, args, words in ((SORT, TIGHT, '/spill"'),
                                    (SORT.replace("out", "spill/out"), [], 'spill/out/part-r-00000"')):
            done = self.in_namespace(small_disk, TROTTER, *args, "-e", script)
            self.assertIn(f"{words}: No space left on device", done.stderr)
            self.assertEqual(done.stdout, "2\n")
            self.assert_nothing_is_left()

    def test_a_limit_on_file_size_stops_runs_and_large_bags_from_spilling(self):
        for script in (SORT, "STORE (GROUP (LOAD 'in') ALL) INTO 'out';"):
            done = self.trotter(*TIGHT, "-e", script, status=2, preexec_fn=limited(RLIMIT_FSIZE, 1 << 20))
            self.assertIn('/spill": File too large', done.stderr)
            self.assert_nothing_is_left()

    def test_an_unreadable_input(self):
        self.write("logs/good", "1\n")
        secret = self.write("logs/inner/secret", "2\n")
        # Root reads anything, unless it gives up that power.
        drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
        self.require(subprocess.run([*drop, "true"], capture_output=True).returncode == 0,
                     "root cannot give up its powers on this machine")
        for path in (secret, secret.parent):
            path.chmod(0)
            done = subprocess.run([*drop, TROTTER, "-e", "STORE (LOAD 'logs') INTO 'out';"], cwd=self.folder,
                                  capture_output=True, text=True)
            path.chmod(0o700)
            self.assertIn(f'"{path.relative_to(self.folder)}": Permission denied', done.stderr)
            self.assertEqual(done.returncode, 2)
            self.assert_nothing_is_left("logs")

    def test_thousands_of_inputs_and_spilled_runs_need_few_descriptors(self):
        for start in range(0, len(ROWS), 50):
            self.write(f"many/{start}", b"".join(ROWS[start:start + 50]))
        self.trotter(*TIGHT, "--threads", "4", "-e", SORT.replace("'in'", "'many'"),
                     preexec_fn=limited(RLIMIT_NOFILE, 16))
        self.assert_sorted()

    def test_running_out_of_descriptors_at_any_point(self):
        for most in range(4, 16):
            done = self.trotter(*TIGHT, "-e", SORT, status=None, preexec_fn=limited(RLIMIT_NOFILE, most))
            if done.returncode == 0:
                break
            self.assertIn("Too many open files", done.stderr)
            self.assert_nothing_is_left()
        self.assert_sorted()

    def test_a_signal_at_any_moment_leaves_the_output_whole_or_absent(self):
        started = time.monotonic()
        self.trotter(*TIGHT, "-e", SORT)
        duration = time.monotonic() - started
        chance = random.Random(1)
        for stop in [signal.SIGKILL] * 5 + [signal.SIGINT, signal.SIGTERM] * 5:
            self.trotter("-e", "rmf out")
            before = set(self.listing())
            process = self.start(SORT, *TIGHT)
            time.sleep(chance.uniform(0, duration))
            process.send_signal(stop)
            self.assertIn(process.wait(), (0, -stop))
            if process.returncode == 0 or "out" in self.listing():
                self.assert_sorted()
            if stop != signal.SIGKILL:
                self.assertLessEqual(set(self.listing()), before | {"out"})
        self.trotter(*TIGHT, "--overwrite", "-e", SORT)
        self.assert_nothing_is_left("out")

    def test_of_many_runs_that_race_for_one_output_exactly_one_wins(self):
        runs = [self.start(f"STORE (FOREACH (LOAD 'in') GENERATE {n}) INTO 'out';") for n in range(6)]
        statuses = [run.wait() for run in runs]
        self.assertEqual(sorted(statuses), [0, 2, 2, 2, 2, 2])
        self.assertTrue(self.stored("out") == b"%d\n" % statuses.index(0) * len(ROWS))
        self.assert_nothing_is_left("out")

    def test_an_input_that_is_truncated_while_it_is_read(self):
        """The run cannot get far ahead of its standard output, which is not read until afterwards."""
        script = "a = LOAD 'in'; STORE a INTO '-'; STORE a INTO 'out';"
        process = self.start(script, *TIGHT, stdout=subprocess.PIPE)
        process.stdout.peek(1)
        os.truncate(self.folder / "in", 100)
        rows, messages = process.stdout.read(), process.stderr.read()
        self.assertIn(b'"in" was truncated while it was being read', messages)
        self.assertEqual(process.wait(), 2)
        self.assertTrue(b"".join(ROWS).startswith(rows))
        self.assert_nothing_is_left()

    def test_spill_files_have_no_name_and_are_private(self):
        process = self.start(SORT.replace("'out'", "'-'"), *TIGHT, stdout=subprocess.PIPE, umask=0)
        process.stdout.peek(1)
        links = Path(f"/proc/{process.pid}/fd").iterdir()
        files = [link.stat() for link in links if link.readlink().parent == self.folder / "spill"]
        self.assertEqual({(file.st_mode & 0o777, file.st_nlink) for file in files}, {(0o600, 0)})
        self.assert_nothing_is_left()
