"""Running the program on a pipeline, with several sets of options."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from paths_taken import PathsTaken
from values import decode

ROOT = Path(__file__).resolve().parents[2]
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_ENDPOINT_URL="http://127.0.0.1:1")
TROTTER = os.path.abspath(os.environ.get("TROTTER", ROOT / "build" / "trotter"))
TIMEOUT_SECONDS = 120
MOST_THREADS = 4
PATHS = PathsTaken()


class Options(NamedTuple):
    threads: int
    others: tuple

    def words(self):
        return ["--threads", str(self.threads), *self.others]


class Failure(NamedTuple):
    message: str
    runs: list  # The Options that show it.


def random_options(random, large):
    memory = random.choice(["16M", "16M", "32M"] if large else ["16M", "1G"])
    batch_rows = random.choice([None, None, 100] if large else [None, 1, 2, 3, 7])
    others = ["--memory", memory]
    others += ["--batch-rows", str(batch_rows)] if batch_rows else []
    others += ["--stress", str(random.choice([8, 64, 1000]))] if not large and random.random() < 0.5 else []
    others += ["--no-rewrites"] if random.random() < 0.2 else []
    return Options(random.randint(1, MOST_THREADS), tuple(others))


def random_runs(random, pipeline, large):
    """Where the reference cannot fix the order, a second thread count must at least give the same one."""
    runs = [random_options(random, large) for _ in range(2 if large else 1)]
    if pipeline.leaves_order_open():
        runs.append(runs[0]._replace(threads=MOST_THREADS if runs[0].threads == 1 else 1))
    return runs


def stored_lines(folder):
    return decode(b"".join(part.read_bytes() for part in sorted(folder.glob("part-*")))).split("\n")[:-1]


def run_script(folder, *words):
    """Runs script.pig. The result's stdout has the messages too."""
    return subprocess.run([TROTTER, *words, "script.pig"], cwd=folder, timeout=TIMEOUT_SECONDS,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          env={**os.environ, "HOME": str(folder), "PIG_CONF_DIR": "", "PIG_OPTS": ""})


def run_once(pipeline, folder, options):
    """What is wrong, if anything, and the lines of each output."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    try:
        done = run_script(folder, "--profile=profile.json", *options.words())
    except subprocess.TimeoutExpired:
        return f"no end after {TIMEOUT_SECONDS} seconds", None
    if done.returncode != 0:
        return f"status {done.returncode}: {done.stdout.decode(errors='replace')}", None
    PATHS.add(folder / "profile.json")
    outputs = [stored_lines(folder / "out" / relation.alias) for relation in pipeline.stored]
    return next(filter(None, map(pipeline.difference, pipeline.stored, outputs)), None), outputs


def find_failure(pipeline, runs):
    earlier = {}
    with tempfile.TemporaryDirectory(prefix="trotter-differential-") as folder:
        pipeline.write(Path(folder))
        for options in runs:
            message, outputs = run_once(pipeline, Path(folder), options)
            if message:
                return Failure(message, [options])
            twin, twin_outputs = earlier.setdefault(options.others, (options, outputs))
            if outputs != twin_outputs:
                return Failure("the thread count changes the output", [twin, options])
    return None
