"""What the tests that drive the built program share."""

import atexit
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TROTTER = os.environ.get("TROTTER", str(ROOT / "build" / "trotter"))
# Sanitizers take memory and address space of their own.
SANITIZED = bool(re.search(rb"__[at]san_init", Path(TROTTER).read_bytes()))

# The user's own ~/.pigrc, ~/.pigbootup and other properties must not reach the program.
EMPTY_HOME = tempfile.TemporaryDirectory(prefix="trotter-home-")
atexit.register(EMPTY_HOME.cleanup)
os.environ.update(HOME=EMPTY_HOME.name, PIG_CONF_DIR="", PIG_OPTS="")
# Nor may the user's clouds and clusters, and nothing may reach AWS or a machine's metadata service.
for variable in [name for name in os.environ if re.match(r"AWS_|HADOOP_|(?i:(https?|all)_proxy)", name)]:
    del os.environ[variable]
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_ENDPOINT_URL="http://127.0.0.1:1")

# A background job inherits an ignored SIGINT, and would pass that on to the program.
signal.signal(signal.SIGINT, signal.default_int_handler)


class TrotterTest(unittest.TestCase):
    """Gives each test an empty folder, in which the program runs."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="trotter-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()

    def require(self, condition, reason):
        """Skips the test on a machine that cannot run it. In CI, that is a failure."""
        if not condition:
            (self.fail if os.environ.get("CI") else self.skipTest)(reason)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def trotter(self, *args, status=0, input="", env=None, **options):
        """Runs the program and checks its exit status, unless `status` is None."""
        done = subprocess.run(
            [TROTTER, *map(str, args)], cwd=self.folder, input=input, capture_output=True, timeout=300,
            encoding="utf-8", errors="surrogateescape", env={**os.environ, "TZ": "UTC", **(env or {})},
            **options,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def run_script(self, script, *args, **options):
        self.write("script.pig", script)
        return self.trotter(*args, "script.pig", **options)

    def stored(self, name):
        """The bytes of an output folder's parts, in name order."""
        self.assertTrue((self.folder / name / "_SUCCESS").exists())
        return b"".join(part.read_bytes() for part in sorted((self.folder / name).glob("part-*")))

    def listing(self):
        return sorted(path.name for path in self.folder.iterdir())
