"""What the tests of STREAM and of Python functions share."""

import os
import subprocess
import time
from pathlib import Path

from support import SANITIZED, TROTTER, TrotterTest

STRESS = ("--threads", "3", "--memory", "16M", "--batch-rows", "2")
MEMORY_PROMISE_KIB = (16 * 1024 * 5 // 4) + 32 * 1024


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


class ChildTest(TrotterTest):
    def numbers(self, count):
        text = "".join(f"{n}\n" for n in range(count))
        self.write("in.tsv", text)
        return text.encode()

    def start(self, script, env=None, args=()):
        self.write("script.pig", script)
        process = subprocess.Popen([TROTTER, *args, "script.pig"], cwd=self.folder, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL, env={**os.environ, **(env or {})})
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def await_pid(self, name):
        """The number that a child writes, with a line end, to a file."""
        path = self.folder / name
        for _ in range(3000):
            if path.exists() and path.read_text().endswith("\n"):
                return int(path.read_text())
            time.sleep(0.02)
        self.fail(f"{name} was never written")

    def assert_ends(self, pid):
        for _ in range(500):
            if not is_running(pid):
                return
            time.sleep(0.02)
        self.fail(f"process {pid} is still running")

    def assert_memory_is_bounded(self, script):
        """The shell that `sh` starts reads its parent's peak, which leaves out other children."""
        self.write("peak.sh", 'grep VmHWM "/proc/$1/status"')
        done = self.run_script(script + "\nexec;\nsh sh peak.sh \\$PPID\n", "--memory", "16M")
        if not SANITIZED:
            self.assertLess(int(done.stdout.split()[-2]), MEMORY_PROMISE_KIB)
