"""Every kind of step at once, over many slices and spilled runs: threads change nothing.

This is also what ThreadSanitizer watches.
"""

import bz2
import gzip
import json

from support import TrotterTest

SCRIPT = """
REGISTER piggybank.jar;
a = LOAD 'in/a.tsv' AS (n:int, key:int, text:chararray);
packed = LOAD 'in/*z*' AS (n:int, key:int);
records = LOAD 'in/records.json' USING JsonLoader('n:int, day:chararray');
top = FOREACH (GROUP packed ALL) GENERATE MAX(packed.n) AS n;
copy = FOREACH a GENERATE key AS n, text;

STORE (RANK a BY key DESC) INTO 'ranked';
STORE (DISTINCT copy) INTO 'distinct.gz';
STORE (JOIN a BY n LEFT, copy BY n) INTO 'large-join';
STORE (JOIN a BY n, records BY n) INTO 'small-join' USING JsonStorage();
STORE (FOREACH (GROUP a BY n / 2) GENERATE group, SUM(a.key), MAX(a.text)) INTO 'combined';
STORE (FOREACH (GROUP a BY n % 2) { o = ORDER a BY text DESC; GENERATE FLATTEN(o); }) INTO 'bags';
STORE (COGROUP packed BY key, records BY n) INTO 'cogrouped' USING BinStorage();
STORE (LIMIT (FILTER a BY n > top.n AND text MATCHES '.*77') 100) INTO 'limited';
STORE (STREAM a THROUGH `cut -f1`) INTO 'streamed.gz';
STORE (FOREACH a GENERATE n % 5, key) INTO 'routed' USING MultiStorage('routed', '0');
STORE (FOREACH records GENERATE ToDate(day, 'yyyy-MM-dd', 'Asia/Tokyo')) INTO 'dates';
"""


def rows_in(part):
    """Compressed bytes may differ, as the threads decide where one stream ends and the next begins."""
    return gzip.decompress(part.read_bytes()) if part.suffix == ".gz" else part.read_bytes()


class ThreadsTest(TrotterTest):
    def outputs(self, threads, memory):
        done = self.run_script(SCRIPT, "--overwrite", "--threads", threads, "--memory", memory)
        parts = [path for path in self.folder.glob("*/**/*") if path.is_file() and path.parent.name != "in"]
        self.assertGreater(len(parts), 20)
        return {"stderr": done.stderr} | {path: rows_in(path) for path in parts}

    def test_the_thread_count_changes_nothing(self):
        rows = [f"{n}\t{n * 7919 % 30011 if n % 9001 else 'bad'}\t{n:0250}\n".encode() for n in range(50000)]
        self.write("in/a.tsv", b"".join(rows))
        self.write("in/b.gz", gzip.compress(b"".join(rows[:4000]), 1))
        self.write("in/c.bz2", bz2.compress(b"".join(rows[:500]), 1) * 8)
        records = ({"n": n, "day": f"2016-07-{n % 28 + 1}", "padding": "x" * 1000} for n in range(3000))
        self.write("in/records.json", "".join(json.dumps(record) + "\n" for record in records))
        for memory in ("24M", "1G"):
            alone, together = self.outputs(1, memory), self.outputs(4, memory)
            self.assertEqual([name for name in alone | together if alone.get(name) != together.get(name)], [])
