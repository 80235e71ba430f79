"""What only Spark itself can show, on a cluster of two executor processes that listens on loopback."""

import os
import socket
import subprocess
import time

from support import HERE, NO_BROADCAST, SPLIT_ALL, TrotterTest, listed_cases, run_cases

CLUSTER = "local-cluster[2,1,1024]"
ENVIRONMENT = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_SCALA_VERSION": "2.13",
    "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # These JVMs are short-lived.
}
PROPERTIES = [
    "spark.driver.host=127.0.0.1",
    "spark.driver.bindAddress=127.0.0.1",
    "spark.ui.enabled=false",
    "spark.default.parallelism=4",
    "spark.locality.wait=0",
]

# As a STREAM command: the third task to run it kills the executor that it runs in.
KILLER = """#!/bin/sh
if ! mkdir "$1/first" 2>/dev/null && ! mkdir "$1/second" 2>/dev/null && mkdir "$1/third" 2>/dev/null; then
    pid=$$
    while [ "$pid" -gt 1 ] && ! grep -qa CoarseGrainedExecutorBackend "/proc/$pid/cmdline"; do
        pid=$(sed -n 's/^PPid:[[:space:]]*//p' "/proc/$pid/status")
    done
    [ "$pid" -gt 1 ] && kill -9 "$pid"
fi
exec cat
"""


class SparkTest(TrotterTest):
    def start_relay(self):
        """One Spark for many runs of the program. Returns the environment that leads them to it."""
        home = os.environ.get("SPARK_HOME")
        options = [word for setting in PROPERTIES for word in ("--conf", setting)]
        with open(self.folder / "log", "wb") as log:
            server = subprocess.Popen(
                [f"{home}/bin/spark-submit" if home else "spark-submit", "--master", CLUSTER, *options,
                 HERE / "relay" / "server.py", self.folder],
                env={**os.environ, **ENVIRONMENT}, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
            )
        address = self.folder / "socket"
        while not address.exists():
            self.assertIsNone(server.poll(), (self.folder / "log").read_text())
            time.sleep(0.2)
        self.addCleanup(self.stop_relay, server, address)
        return {"SPARK_HOME": str(HERE / "relay"), "RELAY_SOCKET": str(address)}

    def stop_relay(self, server, address):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(address))
        server.wait()

    def test_cases(self):
        """A sample with each kind of stage, or the cases and areas that $SPARK_CASES names."""
        names = os.environ.get("SPARK_CASES", "").split() or listed_cases("sample.txt")
        run_cases(self, names, env=self.start_relay())

    def test_the_output_is_the_same_when_an_executor_is_killed(self):
        self.write("rows.tsv", "".join(f"{i}\t{i * 7919 % 1000}\n" for i in range(20000)))
        self.write("killer.sh", KILLER)
        script = """
            DEFINE pass `$command` SHIP('killer.sh');
            rows = LOAD 'rows.tsv' AS (id:int, key:int);
            twin = FOREACH rows GENERATE *;
            pairs = STREAM (JOIN rows BY key, twin BY id) THROUGH pass;
            STORE pairs INTO '$out/pairs';
            STORE (ORDER pairs BY $0) INTO '$out/sorted';"""
        self.run_script(script, "-p", "out=here", "-p", "command=cat")
        self.run_script(
            script, "-p", "out=there", "-p", f"command=killer.sh {self.folder}", "-x", "spark", "--master",
            CLUSTER, SPLIT_ALL, NO_BROADCAST, "-Dtrotter.spark.log=log",
            *(f"-D{each}" for each in PROPERTIES), env=ENVIRONMENT,
        )
        self.assertIn("Lost executor", (self.folder / "log").read_text())
        self.assertEqual(self.stored("there/sorted"), self.stored("here/sorted"))
        self.assertCountEqual(self.stored("there/pairs").splitlines(), self.stored("here/pairs").splitlines())
        self.assertEqual(len(os.listdir(self.folder / "there" / "pairs")), 4 + 1)
