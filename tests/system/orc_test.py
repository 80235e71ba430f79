"""ORC files against Arrow's: encodings, codecs, stripes, statistics and damage."""

import os
import subprocess
import textwrap

from children import ChildTest
from support import ROOT

PYTHON = os.environ.get("TOOLS_DIR", str(ROOT / "build" / "tools")) + "/data/bin/python"
PRELUDE = """
import datetime, decimal, random, pyarrow as pa
from pyarrow import orc
random.seed(7)
ROWS = 3000
def maybe(make):
    return [None if random.random() < 0.1 else make(i) for i in range(ROWS)]
table = pa.table({
    "id": pa.array(range(ROWS), pa.int64()),
    "outliers": pa.array([10**12 if i % 97 == 0 else random.randrange(-50, 50) for i in range(ROWS)]),
    "falling": pa.array([-i * i for i in range(ROWS)], pa.int32()),
    "rising": pa.array([i * i for i in range(ROWS)]),
    "repeats": pa.array([i // 9 % 5 for i in range(ROWS)]),
    "edges": pa.array(maybe(lambda i: random.choice([-2**63, 2**63 - 1, 0]))),
    "truth": pa.array(maybe(lambda i: i % 700 > 300 or random.random() < 0.5)),
    "ratio": pa.array(maybe(lambda i: i / 8), pa.float32()),
    "word": pa.array(maybe(lambda i: random.choice(["", "fern", "mossé"]))),
    "note": pa.array(maybe(lambda i: "n%05d" % i * (i % 9))),
    "raw": pa.array(maybe(lambda i: random.randbytes(i % 5))),
    "seen": pa.array(maybe(lambda i: random.randrange(-3000, 3000) * 10**(6 + i % 3 * 4)),
                     pa.timestamp("ns")),
    "fee": pa.array(maybe(lambda i: decimal.Decimal(i - 1500).scaleb(-(i % 19))), pa.decimal128(38, 18)),
    "tags": pa.array(maybe(lambda i: [None, i, -i][:i % 4]), pa.list_(pa.int32())),
    "at": pa.array(maybe(lambda i: {"x": i / 3, "y": None if i % 2 else "y"})),
    "stock": pa.array(maybe(lambda i: [("k", i)][:i % 2]), pa.map_(pa.string(), pa.int64())),
})
"""


class OrcTest(ChildTest):
    def arrow(self, code):
        done = subprocess.run([PYTHON, "-c", PRELUDE + textwrap.dedent(code)], cwd=self.folder,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_each_codec_and_version_goes_both_ways(self):
        forms = [("uncompressed", "0.11"), ("zlib", "0.12"), ("snappy", "0.11"),
                 ("lz4", "0.12"), ("zstd", "0.12")]
        self.arrow(f"""
            for codec, version in {forms}:
                orc.write_table(table, codec + ".orc", compression=codec, file_version=version, stripe_size=1,
                                dictionary_key_size_threshold=0.5)
        """)
        self.run_script("".join(
            f"r = LOAD '{codec}.orc'; STORE r INTO 'ours-{codec}.orc';\n"
            f"STORE r INTO '{codec}' USING "
            f"OrcStorage('-c {codec.replace('uncompressed', 'NONE')} -v {version} -s 50000 -b 1000');\n"
            for codec, version in forms))
        self.arrow(f"""
            import glob
            for codec, version in {forms}:
                assert orc.read_table("ours-" + codec + ".orc").equals(table), codec
                file = orc.ORCFile(*glob.glob(codec + "/part-*"))
                assert (file.compression.lower(), file.file_version) == (codec, version)
                assert file.nstripes > 2 and file.read().equals(table), codec
        """)

    def test_more_streams_than_the_budget_has_chunks_for(self):
        text = "".join("\t".join(f"{row}-{column}-{'x' * 400}" for column in range(150)) + "\n"
                       for row in range(100))
        self.write("in", text)
        fields = ", ".join(f"c{column}:chararray" for column in range(150))
        self.run_script(f"r = LOAD 'in' AS ({fields}); STORE r INTO 'x.orc';", "--memory", "256M")
        self.run_script("r = LOAD 'x.orc'; STORE r INTO 'out';", "--memory", "16M")
        self.assertTrue(self.stored("out") == text.encode())

    def test_dictionaries_past_the_budget(self):
        self.arrow("""
            columns = {"w": ["%06000d" % (i % 9000) for i in range(9100)], "v": ["", "a"] * 4550}
            orc.write_table(pa.table(columns), "x.orc", dictionary_key_size_threshold=1.0,
                            stripe_size=1 << 30, compression="lz4")
        """)
        self.assert_memory_is_bounded(
            "r = LOAD 'x.orc'; s = FOREACH r GENERATE SUBSTRING(w, 5996, 6000), v; STORE s INTO 'out';")
        rows = "".join(f"{i % 9000:04}\t{'a' * (i % 2)}\n" for i in range(9100))
        self.assertTrue(self.stored("out") == rows.encode())

    def spoiled_stripes(self):
        """A file of many stripes, of which the first is overwritten."""
        self.write("in", "".join(f"{i}\tw{i:05}\t{i}.5\t{2000 + i // 100}-01-01\n" for i in range(3000)))
        self.run_script("r = LOAD 'in' AS (n:int, w:chararray, x:double, t:datetime);"
                        "STORE r INTO 'out' USING OrcStorage('-s 20000');")
        self.write("x.orc", b"ORC" + b"\xff" * 100 + self.stored("out")[103:])

    def test_statistics_skip_stripes(self):
        self.spoiled_stripes()
        for test, count in [("n >= 2999", 1), ("n IN (2000, 2001)", 2), ("w > 'w02989'", 10),
                            ("x > 2997.5", 2), ("n IS NULL", 0)]:
            with self.subTest(test):
                done = self.run_script(f"r = LOAD 'x.orc'; f = FILTER r BY {test}; DUMP f;")
                self.assertEqual(len(done.stdout.splitlines()), count)
        done = self.run_script("r = LOAD 'x.orc'; f = FILTER r BY n <= 0; DUMP f;", status=2)
        self.assertIn('"x.orc" is damaged', done.stderr)

    def test_counting_reads_no_stripe(self):
        self.spoiled_stripes()
        done = self.run_script("r = LOAD 'x.orc'; g = GROUP r ALL;"
                               "c = FOREACH g GENERATE COUNT_STAR(r); DUMP c;")
        self.assertEqual(done.stdout, "(3000)\n")

    def test_a_timestamp_keeps_the_reading_of_the_writers_clock(self):
        self.write("in", "2021-01-15T12:00:00Z\n2021-07-15T12:00:00Z\n")
        self.run_script("r = LOAD 'in' AS (t:datetime); STORE r INTO 'out' USING OrcStorage('-c NONE');")
        # Seconds count from the zone's own start of 2015, so only summer time moves the reading.
        self.write("x.orc", self.stored("out").replace(b"GMT", b"CET"))
        self.assertEqual(self.run_script("r = LOAD 'x.orc'; DUMP r;").stdout,
                         "(2021-01-15T12:00:00.000Z)\n(2021-07-15T13:00:00.000Z)\n")
        self.write("x.orc", self.stored("out").replace(b"GMT", b"QQQ"))
        self.assertIn('time zone "QQQ"', self.run_script("r = LOAD 'x.orc'; DUMP r;", status=2).stderr)

    def test_the_last_second_of_1969_is_stored_in_a_zone_that_can_hold_it(self):
        times = ["1969-12-31T23:59:59.500Z", "1970-01-01T00:59:59.001Z", "1970-01-01T01:59:58.250Z"]
        self.write("in", "".join(time + "\n" for time in times))
        done = self.run_script("r = LOAD 'in' AS (t:datetime); STORE r INTO 'x.orc' USING"
                               " ORC('compression=none'); exec; s = LOAD 'x.orc'; DUMP s;")
        self.assertEqual(done.stdout.split(), [f"({time})" for time in times])
        self.assertIn(b"Etc/GMT-2", (self.folder / "x.orc").read_bytes())

    def test_bad_options_are_refused(self):
        for storer, words in [("OrcStorage('-c LZO')", '"LZO"'), ("OrcStorage('-z')", '"-z"'),
                              ("OrcStorage('-s')", "takes a number"), ("ORC('compression=xz')", '"xz"')]:
            done = self.run_script(f"r = LOAD 'in' AS (n:int); STORE r INTO 'out' USING {storer};",
                                   status=None)
            self.assertIn(words, done.stderr)
            self.assertEqual(self.listing(), ["script.pig"])
