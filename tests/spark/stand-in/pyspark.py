"""The few calls of PySpark that the driver makes, in one process and with no JVM.

It has four cores, and is as awkward as Spark may be: a shuffle delivers in reverse order. With
STAND_IN_FORGETS set, every task runs twice, as under speculation, and then loses its output once.
Tasks run as the user whose id is STAND_IN_USER.
"""

import json
import os
import pickle
import shutil
import subprocess
import tempfile
from functools import partial
from urllib.parse import unquote, urlparse

LARGEST_RESULT = 20 << 20
FORGETS = bool(os.environ.get("STAND_IN_FORGETS"))


class StorageLevel:
    DISK_ONLY = None


class SparkFiles:
    folder = None

    @classmethod
    def get(cls, name):
        return os.path.join(cls.folder, name)


class RDD:
    def __init__(self, count, compute):
        self.count = count
        self.compute = compute

    def mapPartitionsWithIndex(self, function):
        return RDD(self.count, lambda index: function(index, iter(self.compute(index))))

    def mapPartitions(self, function):
        return self.mapPartitionsWithIndex(lambda _, items: function(items))

    def values(self):
        return self.mapPartitions(lambda pairs: (value for _, value in pairs))

    def partitionBy(self, count, partition_of):
        pairs = self.collect()[::-1]
        return RDD(count, lambda index: [pair for pair in pairs if partition_of(pair[0]) % count == index])

    def persist(self, _):
        kept = {}
        lost = set()

        def compute(index):
            if index in kept:
                return kept[index]
            items = list(self.compute(index))
            if FORGETS and index not in lost:
                lost.add(index)
                return list(self.compute(index))
            return kept.setdefault(index, items)

        return RDD(self.count, compute)

    def unpersist(self):
        pass

    def collect(self):
        return [item for index in range(self.count) for item in self.compute(index)]


class SparkConf(dict):
    submitted = {}  # By spark-submit. As in PySpark, it is seen only once the JVM is connected.
    connected = False

    def __init__(self):
        super().__init__(self.submitted if self.connected else {})

    setAll = dict.update


class SparkContext:
    defaultParallelism = int(os.environ.get("STAND_IN_CORES", 4))

    @staticmethod
    def _ensure_initialized():
        SparkConf.connected = True

    def __init__(self, conf):
        self.master = SparkConf.submitted["spark.master"]
        if record := os.environ.get("STAND_IN_CONF"):
            with open(record, "w") as out:
                json.dump(conf, out)
        SparkFiles.folder = tempfile.mkdtemp(prefix="trotter-stand-in-")
        if user := os.environ.get("STAND_IN_USER"):
            os.chmod(SparkFiles.folder, 0o755)
            subprocess.run = partial(subprocess.run, user=int(user), group=int(user), extra_groups=[])

    def addFile(self, uri):
        os.chmod(shutil.copy(unquote(urlparse(uri).path), SparkFiles.folder), 0o755)

    def parallelize(self, items, count):
        assert not items
        return RDD(count, lambda _: [])

    def union(self, rdds):
        partitions = [(rdd, index) for rdd in rdds for index in range(rdd.count)]
        return RDD(len(partitions), lambda index: partitions[index][0].compute(partitions[index][1]))

    def runJob(self, rdd, function, partitions):
        result = [item for index in partitions for item in function(rdd.compute(index))]
        assert len(pickle.dumps(result)) < LARGEST_RESULT, "the driver's heap is full"
        return result

    def stop(self):
        shutil.rmtree(SparkFiles.folder)
