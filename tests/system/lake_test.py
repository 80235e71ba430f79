"""Random nested tables through each format's writer and reader, and both ways through another library.

The other library runs in the Python of the `data` tools, from lake_tables.py."""

import os
import subprocess

from support import ROOT, TrotterTest

PYTHON = os.environ.get("TOOLS_DIR", str(ROOT / "build" / "tools")) + "/data/bin/python"
TABLES = 24


class LakeTest(TrotterTest):
    def peer(self, *args):
        done = subprocess.run([PYTHON, "-B", ROOT / "tests" / "system" / "lake_tables.py", *args],
                              cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def round_trip(self, extension, storers):
        """Each table goes from the peer to us, from us to us, and from us to the peer."""
        self.peer("write", extension, str(TABLES))
        for source, target, options in ("theirs", "ours", ()), ("ours", "again", ("--batch-rows", "7")):
            self.run_script("".join(
                f"r = LOAD '{source}{seed}.{extension}';\n"
                f"STORE r INTO '{target}{seed}.{extension}' USING {storers[seed % len(storers)]};\n"
                for seed in range(TABLES)), *options)
        self.peer("check", extension, str(TABLES))

    def test_parquet(self):
        codecs = "snappy", "none", "gzip", "zstd", "lz4", "brotli"
        self.round_trip("parquet", [f"Parquet('compression={codec}')" for codec in codecs])

    def test_orc(self):
        self.round_trip("orc", ["ORC()"])
