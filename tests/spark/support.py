"""What the tests of -x spark share, with Spark or without."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CASES = HERE.parent / "conformance" / "cases"

specification = importlib.util.spec_from_file_location("system", HERE.parent / "system" / "support.py")
system = importlib.util.module_from_spec(specification)
specification.loader.exec_module(system)
TrotterTest = system.TrotterTest
TROTTER = system.TROTTER

# Cuts even the smallest input into a partition for each core.
SPLIT_ALL = "-Dtrotter.spark.least.split=1"
NO_BROADCAST = "-Dtrotter.spark.broadcast.limit=0"


def listed_cases(name):
    """The cases that a file here names, one a line."""
    lines = (line.partition("#")[0].strip() for line in (HERE / name).read_text().splitlines())
    return [line for line in lines if line]


def run_cases(test, names, *options, env, jobs=2):
    done = subprocess.run(
        [sys.executable, HERE.parent / "conformance" / "run", "--pig", HERE / "on-spark", "--timeout", "300",
         "--jobs", str(jobs), *names],
        env={**os.environ, **env, "TROTTER": " ".join([TROTTER, *options])}, capture_output=True, text=True,
    )
    test.assertEqual(done.returncode, 0, done.stdout + done.stderr)
