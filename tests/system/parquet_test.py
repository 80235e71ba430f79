"""Parquet files: what is left unread, large row groups, statistics and damage."""

import subprocess
import textwrap

from lake_test import PYTHON
from support import TrotterTest


class ParquetTest(TrotterTest):
    def arrow(self, code):
        prelude = "import pyarrow as pa\nfrom pyarrow import parquet\n"
        done = subprocess.run([PYTHON, "-c", prelude + textwrap.dedent(code)], cwd=self.folder,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_what_a_script_does_not_need_is_not_read(self):
        self.arrow("""
            table = pa.table({"n": range(300), "at": [{"x": n, "y": -n} for n in range(300)]})
            parquet.write_table(table, "t.parquet", row_group_size=100)
            metadata = parquet.read_metadata("t.parquet")
            with open("t.parquet", "r+b") as file:
                for group, column in (2, 0), (0, 2):
                    file.seek(metadata.row_group(group).column(column).data_page_offset)
                    file.write(b"\\xff" * 8)
        """)
        self.run_script("""
            a = LOAD 't.parquet'; a = FILTER a BY n >= 198 AND n < 200; STORE a INTO 'groups';
            exec;
            b = LOAD 't.parquet'; b = GROUP b ALL; b = FOREACH b GENERATE COUNT_STAR(b); STORE b INTO 'count';
            exec;
            c = LOAD 't.parquet'; c = FOREACH c GENERATE n; c = LIMIT c 2; STORE c INTO 'limit';
        """)
        self.assertEqual([self.stored(name) for name in ("groups", "count", "limit")],
                         [b"198\t(198,-198)\n199\t(199,-199)\n", b"300\n", b"0\n1\n"])
        self.write("keys", b"199\n\n100\n")
        self.run_script("""
            a = LOAD 't.parquet'; keys = FILTER (LOAD 'keys' AS (n:int)) BY n != 0;
            j = JOIN a BY n, keys BY n; STORE j INTO 'joined';
        """)
        self.assertEqual(self.stored("joined"), b"100\t(100,-100)\t100\n199\t(199,-199)\t199\n")
        done = self.run_script("a = LOAD 't.parquet'; STORE a INTO 'all';", status=2)
        self.assertIn('t.parquet" is cut off or corrupt: in column "y"', done.stderr)

    def test_a_large_row_group_is_shared_out_and_filtered(self):
        self.arrow("""
            rows = range(800000)
            table = pa.table({"n": rows, "k": [n % 100000 or None for n in rows],
                              "word": [f"w{n % 7}" for n in rows]})
            parquet.write_table(table, "t.parquet", row_group_size=len(rows), data_page_size=30000)
        """)
        self.run_script("r = LOAD 't.parquet'; r = FILTER r BY k > 99990 AND word == 'w3';"
                        "STORE r INTO 'out';",
                        "--threads", "3", "--memory", "16M")
        self.assertEqual(self.stored("out").decode(), "".join(
            f"{n}\t{n % 100000}\tw3\n" for n in range(3, 800000, 7) if n % 100000 > 99990))

    def test_threads_share_the_pages_of_a_lone_row_group(self):
        rows = range(270000)
        expected = "".join(f"{n}\t{f'w{n * n:x}' if n % 11 else ''}\n" for n in rows)
        for name, version, codec in ("a", "1.0", "snappy"), ("b", "2.0", "zstd"), ("c", "1.0", "none"):
            self.arrow(f"""
                words = [f"w{{n * n:x}}" if n % 11 else None for n in {rows}]
                parquet.write_table(pa.table({{"n": {rows}, "word": words}}), "{name}.parquet",
                                    use_dictionary=False, data_page_size=1 << 30, max_rows_per_page=200000,
                                    data_page_version="{version}", compression="{codec}",
                                    write_page_checksum=True)
            """)
            for threads in "1", "3":
                self.run_script(f"r = LOAD '{name}.parquet'; STORE r INTO '{name}{threads}';",
                                "--threads", threads)
                self.assertTrue(self.stored(name + threads).decode() == expected, name + threads)
        with open(self.folder / "a.parquet", "r+b") as file:
            file.seek(5000)
            file.write(b"damage")
        done = self.run_script("r = LOAD 'a.parquet'; STORE r INTO 'out';", "--threads", "3", status=2)
        self.assertIn('in column "n", a page does not match its checksum', done.stderr)

    def test_the_scan_drops_only_rows_that_fail_the_filter(self):
        self.arrow("""
            import datetime, decimal, random
            random.seed(1)
            def column(rare, common):
                return [random.choice([*rare, None]) if random.random() < 0.2 else common
                        for _ in range(5000)]
            day, nan = datetime.date(2020, 1, 5), float("nan")
            reals = column([0.0, -0.0, nan, 1.5, -2.0], -7.0)
            table = pa.table({
                "id": range(5000), "n": pa.array(column(range(-3, 900), 1000), "int32"),
                "x": reals, "f": pa.array(reals, "float32"), "y": [x and -x for x in reals],
                "s": column(["", "a", "ab", "b", "\\uff21", "\\U0001f600"], "m"),
                "d": column([day.replace(day=n) for n in range(1, 9)], day.replace(year=2021)),
                "m": column([decimal.Decimal(n) / 4 for n in range(9)], decimal.Decimal("9.25")),
            })
            parquet.write_table(table, "coded.parquet", row_group_size=3000, dictionary_pagesize_limit=400,
                                write_batch_size=100, data_page_size=200)
            parquet.write_table(table, "plain.parquet", use_dictionary=False)
        """)
        conditions = ["n < 5", "n <= 5L AND n != 2", "n IN (-3, 7, 899)", "n IS NULL AND x IS NOT NULL",
                      "x > 1.5", "x >= 0.0", "x > -0.0", "x == 0.0", "y < 0.0", "y <= -0.0", "x != -7.0",
                      "f == 1.5", "s == ''", "s != 'm'", "s < 'ab'", "s > 'm'", "s > '\\uff21'",
                      "s IN ('a', 'b') AND n > 50", "s >= 'a' AND n < 500 AND s < 'b'",
                      "d <= ToDate('2020-01-05T00:00:00Z')",
                      "m < 1.5BD", "m == 1.50BD", "m <= 1.50BD AND s == 'a'"]
        for name in "coded", "plain":
            script = "".join(f"r = LOAD '{name}.parquet'; r = FILTER r BY {condition};"
                             f"STORE r INTO '$to/{n}'; exec;" for n, condition in enumerate(conditions))
            self.run_script(script, "-p", f"to={name}")
            self.run_script(script, "-p", f"to={name}-whole", "--no-rewrites")
            for n, condition in enumerate(conditions):
                with self.subTest(name=name, condition=condition):
                    self.assertTrue(self.stored(f"{name}-whole/{n}"))
                    self.assertTrue(self.stored(f"{name}/{n}") == self.stored(f"{name}-whole/{n}"))

    def test_an_index_past_the_dictionary_is_refused(self):
        self.arrow("""
            table = pa.table({"s": ["a", "b", "c", "a"] * 4})
            parquet.write_table(table, "t.parquet", compression="none")
            whole = open("t.parquet", "rb").read()
            assert whole.count(b"\\x24" * 4) == 1  # 0, 1, 2 and 0, in two bits each.
            open("t.parquet", "wb").write(whole.replace(b"\\x24" * 4, b"\\x24\\x34\\x24\\x24"))
        """)
        for step in "", "r = FILTER r BY s == 'b';":
            done = self.run_script(f"r = LOAD 't.parquet'; {step} STORE r INTO 'out';", status=2)
            self.assertIn('in column "s", a page\'s values are malformed', done.stderr)

    def test_statistics_are_those_that_arrow_finds(self):
        rows = "".join(f"{n - 9}\t{n / -4}\t{'aéz'[n % 3]}\t{n - 5}.5\n" for n in range(50))
        self.write("in", rows + "\t\t\t\n")
        self.run_script("r = LOAD 'in' AS (n:int, x:float, s:chararray, d:bigdecimal);"
                        "STORE r INTO 't.parquet';")
        self.arrow("""
            from pyarrow import compute
            file = parquet.ParquetFile("t.parquet")
            for number, values in enumerate(file.read().columns):
                found = file.metadata.row_group(0).column(number).statistics
                assert {"min": found.min, "max": found.max} == compute.min_max(values).as_py(), found
                assert found.null_count == 1
            column = file.metadata.row_group(0).column(2)
            assert column.compression == "SNAPPY" and column.has_dictionary_page
        """)

    def test_damaged_and_encrypted_files_are_refused_by_name(self):
        self.write("in", "fern\nmoss\n")
        self.run_script("r = LOAD 'in' AS (s:chararray); STORE r INTO 't.parquet';")
        sound = (self.folder / "t.parquet").read_bytes()
        for content, cause in ((sound.replace(b"fern", b"farn", 1), "checksum"),
                               (sound[:-9], "lacks the footer"),
                               (sound[:-4] + b"PARE", "is encrypted"),
                               (b"fern,moss\n" * 3, "not a Parquet file")):
            (self.folder / "bad.parquet").write_bytes(content)
            done = self.run_script("r = LOAD 'bad.parquet'; DUMP r;", status=2)
            self.assertRegex(done.stderr, f'bad.parquet".*{cause}')
