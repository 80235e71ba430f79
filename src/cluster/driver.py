"""The PySpark driver of `trotter -x spark`. It moves blocks of bytes, and never looks at a row.

Its one argument is a folder that it shares with the submitter. A byte on the pipe `requests` says
that the file `request` holds a JSON object, whose "do" names a method of Driver. The answer goes to
the pipe `replies`, and ends with a NUL: "+" and a result, or "-", a message and lines of detail.

A stage is an RDD that is kept on the executors' disks. Each partition holds a Summary, and then the
blocks that its task has written. task.c and exchange.h describe the bytes.
"""

from __future__ import annotations

import itertools
import json
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NamedTuple, TypedDict

from pyspark import RDD, SparkConf, SparkContext, SparkFiles, StorageLevel  # type: ignore

HEAD_FORMAT = "<II16xQ8x"  # step, bucket and length
HEAD_SIZE = struct.calcsize(HEAD_FORMAT)
REPORT_STEP = 0xFFFFFFFF
KEPT_STDERR = 64 << 10  # From the end of each task's.
GATHERED_AT_ONCE = 16 << 20  # Spark holds a job's whole result in the heap of an executor, and of the driver.
LONGEST_REPLY = 4000
LOOPBACK_ONLY = [
    ("spark.driver.host", "127.0.0.1"),
    ("spark.driver.bindAddress", "127.0.0.1"),
    ("spark.ui.enabled", "false"),
]
OUR_WORDS = re.compile(r"<trotter>([^<{].*?)</trotter>", re.S)


class Summary(NamedTuple):
    report: bytes
    stderr: bytes
    sizes: dict[int, int]  # For each step, the bytes that it has sent.
    seals: dict[int, int]  # For each step, a checksum of all that it has sent.


class Input(TypedDict):
    stage: int
    step: int
    # For each task and bucket, the first and last partition that get it; or None for the bucket's own.
    routes: list[list[list[int]]] | None


def failure(message: str, detail: str) -> RuntimeError:
    """Marks our own words, so that they can be found among Spark's stack traces."""
    return RuntimeError(f"<trotter>{message}\n{detail}</trotter>")


# ---- On the executors ----


def heads(file: IO[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Each block's head, step and length. The caller may read the block or leave it."""
    offset = 0
    while file.seek(offset) == offset and (head := file.read(HEAD_SIZE)):
        step, _, length = struct.unpack(HEAD_FORMAT, head)
        yield head, step, length
        offset += HEAD_SIZE + length


def local_zone() -> str:
    """The submitter's time zone, as a value for TZ on a node."""
    _, is_named, name = os.path.realpath("/etc/localtime").partition("zoneinfo/")
    return os.environ.get("TZ") or (name if is_named else "/etc/localtime")


def execute(program: str, zone: str, inbox: IO[bytes], outbox: IO[bytes]) -> bytes:
    """Returns the end of the task's standard error."""
    path = SparkFiles.get(program)
    with tempfile.TemporaryFile() as errors:
        try:
            command = [path, "--spark-task", os.path.dirname(path)]
            env = {**os.environ, "TZ": zone}
            status = subprocess.run(command, stdin=inbox, stdout=outbox, stderr=errors, env=env).returncode
        except OSError as error:
            raise failure("a node cannot run the Trotter program", f"{error}.") from None
        errors.seek(max(errors.seek(0, os.SEEK_END) - KEPT_STDERR, 0))
        stderr = errors.read()
    if status != 0:
        how = f"was ended by signal {-status}" if status < 0 else f"failed with status {status}"
        raise failure(f"a task {how}", stderr[-1500:].decode(errors="replace").strip())
    return stderr


def run_task(
    program: str, zone: str, task_request: bytes, task: int, blocks: Iterable[bytes]
) -> Iterator[Summary | bytes]:
    with tempfile.TemporaryFile() as outbox:
        with tempfile.TemporaryFile() as inbox:
            inbox.writelines([struct.pack("<QQ", task, len(task_request)), task_request])
            inbox.writelines(blocks)
            inbox.flush()
            stderr = execute(program, zone, inbox, outbox)
        report = b""
        seals: dict[int, int] = {}
        sizes: dict[int, int] = {}
        for head, step, length in heads(outbox):
            if step == REPORT_STEP:
                report = outbox.read(length)
            else:
                seals[step] = zlib.crc32(head, seals.get(step, 0))
                sizes[step] = sizes.get(step, 0) + HEAD_SIZE + length
        yield Summary(report, stderr, sizes, seals)
        yield from (head + outbox.read(length) for head, step, length in heads(outbox) if step != REPORT_STEP)


def summary_of(items: Iterable[Any]) -> list[Any]:
    """Reads to the end, since Spark replaces a Python worker that does not, which costs more."""
    return [item for item in items if not isinstance(item, bytes)]


def blocks_of(step: int, seals: list[int | None], task: int, items: Iterable[Any]) -> Iterator[bytes]:
    """A step's blocks. If Spark lost them and ran the task again, they must be the ones reported."""
    blocks = iter(items)
    if next(blocks).seals.get(step) != seals[task]:
        raise failure(
            "a task that Spark had to run again gave other rows than before",
            "An input has changed, or a function or command does not repeat itself. "
            "Going on could lose or double rows.",
        )
    return (block for block in blocks if struct.unpack_from(HEAD_FORMAT, block)[0] == step)


def address(source: Input, task: int, blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    routes = source["routes"]
    for block in blocks:
        bucket = struct.unpack_from(HEAD_FORMAT, block)[1]
        first, last = routes[task][bucket] if routes else (bucket, bucket)
        yield from ((partition, block) for partition in range(first, last + 1))


def number_pieces(
    firsts: list[int], task: int, blocks: Iterable[bytes]
) -> Iterator[tuple[int, tuple[int, bytes]]]:
    """Gives each block the number of a piece that can be gathered at once, and its place in it."""
    offset = 0
    for block in blocks:
        yield firsts[task] + offset // GATHERED_AT_ONCE, (offset, block)
        offset += len(block)


# ---- In the driver ----


def is_local(master: str) -> bool:
    return master.startswith("local")


class Stage(NamedTuple):
    rdd: RDD[Any]
    summaries: list[Summary]


class Driver:
    def __init__(self, context: SparkContext, folder: Path) -> None:
        self.context = context
        self.folder = folder
        self.stages: dict[int, Stage] = {}

    def describe(self) -> str:
        """The cores, and where they are. Executors join late, so it waits until one has run a task."""
        self.context.parallelize([], 1).collect()
        return f"{self.context.defaultParallelism} {'local' if is_local(self.context.master) else 'cluster'}"

    def distribute(self, name: str) -> None:
        """Sends a file of the folder to every node. Spark would name a link after its target."""
        path = self.folder / name
        if path.is_symlink():
            os.replace(shutil.copyfile(path, self.folder / "copy"), path)
        self.context.addFile(path.as_uri())

    def sent_by(self, stage: int, step: int) -> RDD[bytes]:
        rdd, summaries = self.stages[stage]
        seals = [summary.seals.get(step) for summary in summaries]
        return rdd.mapPartitionsWithIndex(partial(blocks_of, step, seals))

    def shuffle(self, inputs: list[Input], tasks: int) -> RDD[bytes]:
        if not inputs:
            return self.context.parallelize([], tasks)
        addressed = [
            self.sent_by(source["stage"], source["step"]).mapPartitionsWithIndex(partial(address, source))
            for source in inputs
        ]
        together = self.context.union(addressed) if len(addressed) > 1 else addressed[0]
        return together.partitionBy(tasks, int).values()

    def run(self, stage: int, tasks: int, program: str, inputs: list[Input]) -> None:
        """Gives each task the file `task`. The file `reports` gets theirs, then their standard error."""
        task = partial(run_task, program, local_zone(), (self.folder / "task").read_bytes())
        rdd = self.shuffle(inputs, tasks).mapPartitionsWithIndex(task).persist(StorageLevel.DISK_ONLY)
        summaries: list[Summary] = []
        self.stages[stage] = Stage(rdd, summaries)
        summaries += rdd.mapPartitions(summary_of).collect()
        with open(self.folder / "reports", "wb") as out:
            out.writelines(summary.report for summary in summaries)
            out.writelines(summary.stderr for summary in summaries)

    def gather(self, stage: int, step: int, name: str) -> None:
        """Writes all that a step has sent to a file of the folder."""
        blocks = self.sent_by(stage, step)
        summaries = self.stages[stage].summaries
        tasks = [task for task, summary in enumerate(summaries) if step in summary.seals]
        sizes = [summary.sizes.get(step, 0) for summary in summaries]
        at_once = GATHERED_AT_ONCE // max(*sizes, 1)
        with open(self.folder / name, "wb") as out:
            if at_once:
                for first in range(0, len(tasks), at_once):
                    out.writelines(self.context.runJob(blocks, iter, tasks[first : first + at_once]))
                return
            firsts = [0, *itertools.accumulate(-(-size // GATHERED_AT_ONCE) for size in sizes)]
            numbered = blocks.mapPartitionsWithIndex(partial(number_pieces, firsts))
            pieces = numbered.partitionBy(firsts[-1], int).values()
            for piece in range(firsts[-1]):
                out.writelines(block for _, block in sorted(self.context.runJob(pieces, iter, [piece])))

    def forget(self) -> None:
        """Ends a job."""
        while self.stages:
            self.stages.popitem()[1].rdd.unpersist()

    def answer(self) -> str:
        try:
            request = json.loads((self.folder / "request").read_bytes())
            return f"+{getattr(self, request.pop('do'))(**request)}"
        except Exception as error:
            return explain(error)


def explain(error: Exception) -> str:
    text = str(error)
    if ours := OUR_WORDS.search(text):
        return f"-{ours[1]}"
    lines = (line for line in text.splitlines() if line.strip() and not line.startswith("\t"))
    return "-Spark failed\n" + "\n".join(itertools.islice(lines, 8))


def serve(context: SparkContext, folder: Path) -> None:
    """Returns when the submitter has closed its pipe or died, even in the middle of a request."""
    requests = os.open(folder / "requests", os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(requests, True)
    replies = os.open(folder / "replies", os.O_RDWR)
    driver = Driver(context, folder)
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def work() -> None:
        with open(replies, "wb", buffering=0) as out:
            while waiting.get():
                out.write(driver.answer().replace("\0", "").encode(errors="replace")[:LONGEST_REPLY] + b"\0")

    threading.Thread(target=work, daemon=True).start()
    with open(requests, "rb", buffering=0) as pipe:
        while signal := pipe.read(1):
            waiting.put(signal)
    waiting.put(b"")


def main() -> None:
    # The master may come from Spark's own files or default. Only the JVM knows, and SparkConf asks it once
    # it is connected. PySpark's shell connects in the same way.
    SparkContext._ensure_initialized()
    conf = SparkConf()
    if is_local(conf.get("spark.master", "local")):
        conf.setAll(LOOPBACK_ONLY)
    secrets = Path(sys.argv[1], "secrets")
    words = secrets.read_bytes().decode(errors="replace").split("\0")
    secrets.unlink()
    conf.setAll(list(zip(words[::2], words[1::2])))
    context = SparkContext(conf=conf)
    try:
        serve(context, Path(sys.argv[1]))
    finally:
        context.stop()


if __name__ == "__main__":
    main()
