"""The slow checks of remote files: cases and tutorials on both stores, a large STORE, and a Spark cluster."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "system"))
from proxy import Proxy  # noqa: E402
from servers import KEY, SECRET, TOOLS, Hdfs, Minio, Server, free_ports, request  # noqa: E402
from support import ROOT, TROTTER, TrotterTest  # noqa: E402

NOBODY = 65534
# The parameters that trotter-flow would give.
ONE_DAY = "-p input=data/logins -p output=out -p period=day -p date=2024-02-14 -p days={2024-02-14}"
TUTORIALS = ["browsers/shares.pig", "query-log/peaks.pig", "query-log/midnight-noon.pig",
             "text/word-count.pig",
             "text/tf-idf.pig", "text/capitals.pig", "films/casts.pig",
             "query-log/one-phrase.pig -p phrase=news",
             f"reports/users.pig {ONE_DAY}", f"reports/regulars.pig {ONE_DAY}"]


def s3_options(port):
    return [f"-Dfs.s3a.endpoint=http://127.0.0.1:{port}", f"-Dfs.s3a.access.key={KEY}",
            f"-Dfs.s3a.secret.key={SECRET}"]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Replays:
    """A subclass sets `store`, the root of a file system, and the `options` that reach it."""

    def test_cases(self):
        variables = {"TROTTER": TROTTER, "STORE": self.store, "STORE_OPTIONS": " ".join(self.options)}
        cases = HERE.parent / "conformance/cases"
        local_only = re.findall(r"^\w\S+", (HERE / "local-only.txt").read_text(), re.M)
        names = {f"{area}/{path.stem}" for area in ("storage", "lake")
                 for path in cases.glob(f"{area}/*.case")}
        done = subprocess.run([HERE.parent / "conformance/run", "--timeout", "300", "--pig",
                               HERE / "on-store",
                               *sorted(names - set(local_only))], env=os.environ | variables)
        self.assertEqual(done.returncode, 0)

    def test_tutorials(self):
        shutil.copytree(ROOT / "data", self.folder / "data")
        there = [*self.options, "-x", "mapreduce", f"-Dfs.defaultFS={self.store}"]
        user = {"HADOOP_USER_NAME": "ann"}
        self.trotter(*there, "-e", "copyFromLocal data data", env=user)
        for script, *args in map(str.split, TUTORIALS):
            with self.subTest(script):
                args.append(ROOT / "tutorial" / script)
                self.assertEqual(self.trotter(*there, *args, env=user).stdout, self.trotter(*args).stdout)
        self.trotter(*there, "-e", "copyToLocal out back", env=user)
        self.assertEqual(contents(self.folder / "back"), contents(self.folder / "out"))


class HdfsTest(Replays, TrotterTest):
    @classmethod
    def setUpClass(cls):
        server = Hdfs()
        cls.addClassCleanup(server.stop)
        server.ask("PUT", "user", "MKDIRS&permission=777")
        cls.store = f"hdfs://{server.host}"
        cls.options = [f"-Ddfs.namenode.http-address=127.0.0.1:{server.port}"]


class Standalone(Server):
    """Spark's master, and two workers that run as another user, each with a folder of its own."""

    def __init__(self):
        super().__init__()
        self.folder.chmod(0o755)
        port, page = free_ports(2)
        self.master = f"spark://127.0.0.1:{port}"
        self.start("master.Master", "--port", port, "--webui-port", page, folder=self.folder)
        for name in ("a", "b"):
            (self.folder / name).mkdir(0o700)
            os.chown(self.folder / name, NOBODY, NOBODY)
            self.start("worker.Worker", "--cores", 1, "--memory", "1G", "--webui-port", 0, "--work-dir",
                       self.folder / name, self.master, folder=self.folder / name,
                       prefix=["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"])
        self.wait_until(lambda: request(page, "GET", "/json/")[1].count(b'"ALIVE"') == 3)

    def start(self, name, *args, folder, prefix=()):
        self.spawn(*prefix, "spark-class", f"org.apache.spark.deploy.{name}", "--host", "127.0.0.1",
                   *map(str, args),
                   **self.variables(), TMPDIR=str(folder), SPARK_LOCAL_DIRS=str(folder),
                   SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false")

    @staticmethod
    def variables():
        return {"PATH": f"{TOOLS}/spark/bin:{os.defpath}", "SPARK_LOCAL_IP": "127.0.0.1",
                "SPARK_SCALA_VERSION": "2.13",
                "SPARK_HOME": str(next(TOOLS.glob("spark/lib/python*/site-packages/pyspark")).resolve()),
                "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
                **{name: os.environ[name] for name in ("AWS_EC2_METADATA_DISABLED", "AWS_ENDPOINT_URL")}}

    def kill_an_executor(self):
        """It is the child of a worker."""
        for children in Path(f"/proc/{self.children[-1].pid}/task").glob("*/children"):
            for pid in children.read_text().split():
                os.kill(int(pid), 9)


class S3Test(Replays, TrotterTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Minio()
        cls.addClassCleanup(cls.server.stop)
        cls.store, cls.options = cls.server.make_root("bucket"), s3_options(cls.server.port)

    def test_five_gigabytes_are_stored_within_the_memory_promise(self):
        lines = b"".join(b"%d\t%s\n" % (i, b"x" * 1000) for i in range(1000))
        script = "STORE (LOAD '-' USING TextLoader()) INTO 's3://bucket/large';"
        with subprocess.Popen([TROTTER, *self.options, "--memory", "256M", "-e", script],
                              stdin=subprocess.PIPE) as child:
            child.stdin.writelines(lines for _ in range(5000))
            child.stdin.close()
            _, status, usage = os.wait4(child.pid, 0)
        print(f"peak: {usage.ru_maxrss >> 10} MiB")
        self.assertEqual(status, 0)
        self.assertLess(usage.ru_maxrss >> 10, 1.25 * 256 + 32)
        self.assertIn(b"<Size>%d</Size>" % (5000 * len(lines)),
                      self.server.ask("GET", "bucket", prefix="large/"))
        self.trotter(*self.options, "-e", "rm s3://bucket/large")

    def test_a_large_old_part_is_copied_in_ranges_and_put_back(self):
        old = os.urandom(130 << 20)
        self.server.put("bucket/kept/part-old", old)
        self.server.put("bucket/kept/_SUCCESS", b"")
        proxy = Proxy(self.server.port)
        self.addCleanup(proxy.stop)
        proxy.rule = lambda asked: (403,) if "part-m-00000?uploadId" in asked.path and asked.body else None
        self.trotter(*s3_options(proxy.port), "--overwrite", "-e",
                     "STORE (LOAD '-') INTO 's3://bucket/kept';", status=2)
        self.assertEqual(sum("x-amz-copy-source-range" in headers for *_, headers in proxy.log), 4)
        self.assertTrue(self.server.get("bucket/kept/part-old") == old)

    def test_executors_that_share_no_folder_survive_the_loss_of_one(self):
        self.require(os.geteuid() == 0, "only root can start workers as another user")
        self.write("job.pig", f"""
            run -param log=$root/queries.log {ROOT}/tutorial/query-log/peaks.pig;
            a = LOAD '$root/a' USING Parquet();
            b = LOAD '$root/b' USING Parquet();
            STORE (JOIN a BY key, b BY id) INTO '$root/joined' USING Parquet();""")
        shutil.copy(ROOT / "data/queries.log", self.folder)
        self.write("rows", "".join(f"{i}\t{i * 7919 % 1000}\n" for i in range(20000)))
        prepare = """r = LOAD 'rows' AS (id:int, key:int); STORE r INTO '$root/a' USING Parquet();
                     cp $root/a $root/b"""
        result = "j = ORDER (LOAD '$root/joined' USING Parquet()) BY $0; DUMP j;"
        self.run_script(prepare, "-p", "root=.")
        expected = [self.trotter("-p", "root=.", "job.pig").stdout,
                    self.run_script(result, "-p", "root=.").stdout]

        cluster = Standalone()
        self.addCleanup(cluster.stop)
        proxy = Proxy(self.server.port)
        self.addCleanup(proxy.stop)
        kills = [cluster.kill_an_executor]
        proxy.rule = lambda asked: kills.pop()() if kills and "/joined/part" in asked.path else None
        there = [*s3_options(proxy.port), "-p", "root=s3://bucket/spark"]
        self.run_script(prepare + "\ncp queries.log $root/queries.log", *there)
        settings = ["driver.host=127.0.0.1", "driver.bindAddress=127.0.0.1", "ui.enabled=false",
                    "default.parallelism=4",
                    "locality.wait=0", "scheduler.minRegisteredResourcesRatio=1", "cores.max=2"]
        done = self.trotter(*there, "-x", "spark", "--master", cluster.master,
                            "-Dtrotter.spark.least.split=1",
                            "-Dtrotter.spark.broadcast.limit=0", "-Dtrotter.spark.log=log",
                            *(f"-Dspark.{each}" for each in settings), "job.pig", env=cluster.variables())
        self.assertIn("Lost executor", (self.folder / "log").read_text())
        self.assertEqual([done.stdout, self.run_script(result, *there).stdout], expected)


if __name__ == "__main__":
    unittest.main()
