"""Lets many runs of the program share one Spark, which takes far longer to start than a case to run.

spark-submit runs this with a folder, in which it listens on the socket `socket`. For each connection it
runs the real driver on its own SparkContext. An empty connection stops it.
"""

import os
import shutil
import socket
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlparse

from pyspark import SparkContext

HOME = Path(sys.argv[1])


class SharedContext(SparkContext):
    def addFile(self, uri):
        """An executor may fetch a file long after the run that it came from has removed it."""
        super().addFile(shutil.copy(unquote(urlparse(uri).path), HOME))


def serve(context, connection, folder):
    driver = {"__name__": "driver"}
    with connection:
        exec((folder / "trotter_driver.py").read_text(), driver)
        driver["serve"](context, folder)


def main():
    with SharedContext() as context, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(HOME / "starting"))
        listener.listen()
        (HOME / "starting").rename(HOME / "socket")
        while True:
            connection, _ = listener.accept()
            if not (line := connection.makefile("rb").readline()):
                return
            folder = Path(os.fsdecode(line[:-1]))
            threading.Thread(target=serve, args=(context, connection, folder), daemon=True).start()


main()
