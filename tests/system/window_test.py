"""Piggybank's Over and Stitch, against a plain model and on a bag larger than memory."""

import os
import random
import re
import subprocess
from pathlib import Path

from support import TROTTER, TrotterTest

START = "REGISTER piggybank.jar; r = LOAD 'in.tsv' AS (n:long, text:chararray); g = GROUP r ALL;\n"
AGGREGATES = {"count": len, "sum(long)": sum, "min(long)": min, "max(long)": max}


class WindowTest(TrotterTest):
    def test_every_window_agrees_with_the_model(self):
        chance = random.Random(7)
        numbers = [chance.choice([None, 1, 1, 1]) and chance.randrange(-10**6, 10**6) for _ in range(3300)]
        self.write("in.tsv", "".join(f"{'' if n is None else n}\tx\n" for n in numbers))
        windows = [(-1, 0), (-1, -1), (0, -1), (0, 0), (2, 1), (1023, 0), (1024, 0), (1100, 1100),
                   (-3, 5), (4, -2), (-5, 1), (5000, 5000)]
        calls = ", ".join(f"Over(r.n, '{name}', {before}, {after})"
                          for before, after in windows for name in AGGREGATES)
        self.run_script(START + f"w = FOREACH g GENERATE FLATTEN(Stitch({calls})); STORE w INTO 'out';")
        rows = self.stored("out").decode().splitlines()
        self.assertEqual(len(rows), len(numbers))
        for row in [*range(0, len(numbers), 17), *range(1020, 1030), *range(len(numbers) - 8, len(numbers))]:
            expected = []
            for before, after in windows:
                start = 0 if before == -1 else max(0, row - before)
                end = len(numbers) if after == -1 else max(0, row + after + 1)
                inside = [n for n in numbers[start:end] if n is not None]
                expected += [str(how(inside)) if inside or how is len else "" for how in AGGREGATES.values()]
            self.assertEqual(rows[row].split("\t"), expected, row)

    def test_a_bag_larger_than_memory(self):
        count = 400000
        self.write("in.tsv", "".join(f"{n}\t{n:0200}\n" for n in range(count)))
        self.write("script.pig", START + """
            w = FOREACH g GENERATE FLATTEN(Stitch(r, Over(r.text, 'lead'),
                                                  Over(r.text, 'min(chararray)', 0, -1),
                                                  Over(r.n, 'sum(bigdecimal)', 100000, 0),
                                                  Over(r, 'rank', -1, -1, 1))),
                                   FLATTEN(MaxTupleBy1stField(r.(n))) AS most, MAX(r.text);
            last = FILTER w BY $0 == 399998; STORE last INTO 'out';""")
        process = subprocess.Popen([TROTTER, "--memory", "16M", "script.pig"], cwd=self.folder)
        peak = 0
        while process.returncode is None:
            # Unlike rusage, this leaves out the memory that the child had before exec.
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            try:
                process.wait(0.05)
            except subprocess.TimeoutExpired:
                pass
        self.assertEqual(process.returncode, 0)
        fields = [int(field) for field in self.stored("out").split()]
        self.assertEqual(fields, [399998, 399998, 399999, 399998, sum(range(299998, 399999)),
                                  *[399999] * 3])
        if b"__asan_init" not in Path(TROTTER).read_bytes() and "TSAN_OPTIONS" not in os.environ:
            self.assertLess(peak, (20 + 32) * 1024)
