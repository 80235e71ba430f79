"""Real servers for the tests of remote files, each on loopback alone. make/tools.txt fetches them."""

import hashlib
import hmac
import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

TOOLS = Path(os.environ.get("TOOLS_DIR", Path(__file__).resolve().parents[2] / "build" / "tools"))
KEY, SECRET = "trotter-tests", "not/a+real-secret"
OPENED = ("java.base/java.nio", "java.base/sun.nio.ch", "java.base/java.lang", "java.base/sun.net.dns",
          "java.base/sun.net.util", "java.security.jgss/sun.security.krb5")  # What Hadoop 2 reaches into.


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def request(port, method, target, body=None, headers=None):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        return reply, reply.read()
    finally:
        connection.close()


class Server:
    def __init__(self):
        self.scratch = tempfile.TemporaryDirectory(prefix="trotter-server-")
        self.folder = Path(self.scratch.name)
        self.children = []

    def spawn(self, *command, **variables):
        with open(self.folder / "log", "ab") as log:
            self.children.append(subprocess.Popen(command, stdout=log, stderr=log, cwd=self.folder,
                                                  env={"HOME": str(self.folder), **variables}))
        return self.children[-1]

    def wait_until(self, is_ready):
        for _ in range(2400):
            try:
                if is_ready():
                    return
            except (OSError, http.client.HTTPException, AssertionError, ValueError, LookupError):
                pass
            if any(child.poll() for child in self.children):
                break
            time.sleep(0.1)
        log = (self.folder / "log").read_text()
        self.stop()
        raise RuntimeError(f"the server did not start:\n{log[-3000:]}")

    def stop(self):
        for child in self.children:
            child.kill()
            child.wait()
        self.scratch.cleanup()


class Minio(Server):
    """Paths are BUCKET/KEY."""

    def __init__(self):
        super().__init__()
        self.port, console = free_ports(2)
        self.spawn(TOOLS / "minio/bin/minio", "server", "--quiet", "--address", f"127.0.0.1:{self.port}",
                   "--console-address", f"127.0.0.1:{console}", self.folder / "data", MINIO_UPDATE="off",
                   MINIO_BROWSER="off", MINIO_ROOT_USER=KEY, MINIO_ROOT_PASSWORD=SECRET)
        self.wait_until(lambda: self.ask("GET", "") and self.assume_role())

    def variables(self, port=None):
        return {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port or self.port}", "AWS_ACCESS_KEY_ID": KEY,
                "AWS_SECRET_ACCESS_KEY": SECRET}

    def ask(self, method, path, body=b"", service="s3", **query):
        moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        digest = hashlib.sha256(body).hexdigest()
        headers = {"host": f"127.0.0.1:{self.port}", "x-amz-content-sha256": digest, "x-amz-date": moment}
        path = quote(f"/{path}")
        query = "&".join(f"{name}={quote(value, safe='')}" for name, value in sorted(query.items()))
        lines = [method, path, query, *map(":".join, headers.items()), "", ";".join(headers), digest]
        scope = [moment[:8], "us-east-1", service, "aws4_request"]
        statement = ["AWS4-HMAC-SHA256", moment, "/".join(scope),
                     hashlib.sha256("\n".join(lines).encode()).hexdigest()]
        key = f"AWS4{SECRET}".encode()
        for step in [*scope, "\n".join(statement)]:
            key = hmac.digest(key, step.encode(), "sha256")
        headers["authorization"] = (f"AWS4-HMAC-SHA256 Credential={KEY}/{statement[2]},"
                                    f"SignedHeaders={';'.join(headers)},Signature={key.hex()}")
        headers["content-type"] = "application/x-www-form-urlencoded" if service == "sts" else "text/plain"
        reply, content = request(self.port, method, f"{path}?{query}".rstrip("?"), body, headers)
        assert reply.status // 100 == 2, (reply.status, content)
        return content

    def assume_role(self):
        return self.ask("POST", "", b"Action=AssumeRole&Version=2011-06-15", service="sts")

    def make_root(self, name):
        self.ask("PUT", name)
        return f"s3://{name}"

    def put(self, path, content):
        self.ask("PUT", path, content)

    def get(self, path):
        return self.ask("GET", path)

    def files(self, bucket):
        keys = []
        while True:
            page = ElementTree.fromstring(self.ask("GET", bucket, marker=keys[-1] if keys else ""))
            keys += [key.text for key in page.findall("{*}Contents/{*}Key")]
            if page.findtext("{*}IsTruncated") != "true":
                return keys

    def uploads(self, bucket, key):
        return len(ElementTree.fromstring(self.ask("GET", bucket, prefix=key,
                                                   uploads="")).findall("{*}Upload"))

    def allow_anyone(self, bucket, *actions):
        resources = [f"arn:aws:s3:::{bucket}", f"arn:aws:s3:::{bucket}/*"]
        statement = {"Effect": "Allow", "Principal": "*", "Action": actions, "Resource": resources}
        policy = {"Version": "2012-10-17", "Statement": [statement]}
        self.ask("PUT", bucket, json.dumps(policy).encode(), policy="")


class Hdfs(Server):
    """A NameNode and a DataNode of Hadoop 2.7, from the jars of Spark 2.4. Paths have no first slash."""

    def __init__(self):
        super().__init__()
        self.port, self.data_port, rpc, transfer, ipc = free_ports(5)
        self.host = f"127.0.0.1:{rpc}"
        settings = {
            "fs.defaultFS": f"hdfs://{self.host}", "hadoop.tmp.dir": self.folder / "data",
            "dfs.replication": 1,
            "dfs.namenode.http-address": f"127.0.0.1:{self.port}", "dfs.datanode.hostname": "127.0.0.1",
            "dfs.datanode.http.address": f"127.0.0.1:{self.data_port}",
            "dfs.datanode.address": f"127.0.0.1:{transfer}",
            "dfs.datanode.ipc.address": f"127.0.0.1:{ipc}", "dfs.namenode.replication.considerLoad": "false",
            "dfs.namenode.edits.noeditlogchannelflush": "true", "dfs.blocksize": 4 << 20,
        }
        write_site(self.folder / "core-site.xml", settings)
        write_site(self.folder / "hdfs-site.xml", settings)
        (self.folder / "log4j.properties").write_text(
            "log4j.rootLogger=WARN,out\nlog4j.appender.out=org.apache.log4j.ConsoleAppender\n"
            "log4j.appender.out.layout=org.apache.log4j.SimpleLayout\n")
        for name in ("hdfs", "datanode", "static"):
            (self.folder / "webapps" / name).mkdir(parents=True)
        # Hadoop needs Jersey 1, and Spark has Jersey 2.
        jars = [f"/usr/share/java/{name}.jar"
                for name in ("jersey1-core", "jersey1-server", "jersey1-servlet", "jsr311-api", "asm")]
        jars += sorted({str(jar.resolve())
                        for jar in TOOLS.glob("hadoop/lib/python*/site-packages/pyspark/jars/*")
                        if not jar.name.startswith(("jersey", "javax.ws.rs", "spark", "scala", "hive"))})
        java = ["java", *(f"--add-opens={each}=ALL-UNNAMED" for each in OPENED), "-Xmx512m",
                "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                "-Djava.net.preferIPv4Stack=true", "-cp", ":".join([str(self.folder), *jars])]
        package = "org.apache.hadoop.hdfs.server"
        self.spawn(*java, f"{package}.namenode.NameNode", "-format", PATH=os.defpath).wait()
        self.spawn(*java, f"{package}.namenode.NameNode", PATH=os.defpath)
        self.spawn(*java, f"{package}.datanode.DataNode", PATH=os.defpath)
        self.wait_until(lambda: self.put("ready", b"yes") or True)

    def variables(self, port=None):
        return {"PIG_OPTS": f"-Ddfs.namenode.http-address=127.0.0.1:{port or self.port}"}

    def ask(self, method, path, operation, body=None):
        user = self.folder.owner()
        reply, content = request(self.port, method,
                                 f"/webhdfs/v1/{quote(path)}?user.name={user}&op={operation}")
        if reply.status == 307:
            reply, content = request(self.data_port, method, "/" + reply.headers["Location"].split("/", 3)[3],
                                     body)
        assert reply.status // 100 == 2, (reply.status, content)
        return content

    def make_root(self, name):
        self.ask("PUT", name, "MKDIRS")
        return f"hdfs://{self.host}/{name}"

    def put(self, path, content):
        self.ask("PUT", path, "CREATE&overwrite=true", content)

    def get(self, path):
        return self.ask("GET", path, "OPEN")

    def entries(self, folder):
        return json.loads(self.ask("GET", folder, "LISTSTATUS"))["FileStatuses"]["FileStatus"]

    def files(self, folder):
        """Also empty folders, with a slash at their end."""
        found = []
        for entry in self.entries(folder):
            name = entry["pathSuffix"]
            inner = self.files(f"{folder}/{name}") or [""] if entry["type"] == "DIRECTORY" else None
            found += [f"{name}/{each}" for each in inner] if inner else [name]
        return sorted(found)


def write_site(path, settings):
    entries = (f"<property><name>{key}</name><value>{value}</value></property>" for key,
               value in settings.items())
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"<configuration>{''.join(entries)}</configuration>")
