"""The summary of bad data that closes a run."""

import gzip

from support import TrotterTest

PRICES = "AS (item:chararray, price:double)"


class BadDataTest(TrotterTest):
    def summary(self, data, load=PRICES, *args, name="in", **options):
        self.write(name, data)
        return self.run_script(f"REGISTER piggybank.jar; r = LOAD '{name}' {load}; STORE r INTO 'out';",
                               "--overwrite", *args, **options).stderr

    def test_clean_data_has_no_summary(self):
        self.assertEqual(self.summary("rope\t1.5\n\ntar\t\n"), "")

    def test_the_first_bad_line_is_named_whatever_the_threads(self):
        lines = [b"item\t%s\r\n" % (b"bad%d" % i if i >= 400000 and i % 1000 == 0 else b"1.5")
                 for i in range(900000)]
        data = b"".join(lines)
        for name, content in (("in", data), ("in.gz", gzip.compress(data, 1))):
            summaries = {self.summary(content, PRICES, "--threads", threads, name=name)
                         for threads in (1, 2, 5)}
            self.assertEqual(len(summaries), 1, summaries)
            summary = summaries.pop()
            for fact in ("(500 times)", f'"bad400000", at {name}:400001', "item\\tbad400000"):
                self.assertIn(fact, summary)
            self.assertIn(f"{name}:400001",
                          self.summary(content, PRICES, "--strict", "--threads", 5, name=name, status=2))

    def test_lines_are_counted_inside_quoted_fields(self):
        summary = self.summary('"a\nb",1\n' * 100000 + "c,x\n",
                               f"USING CSVExcelStorage(',', 'YES_MULTILINE') {PRICES}",
                               "-Dtrotter.store.verbatim=true")
        self.assertIn("in:200001", summary)

    def test_the_likely_cause_is_named(self):
        causes = [
            ("item\tprice\nrope\t1\n", PRICES, "header"),
            ("Prices in May\n\nitem\tprice\nrope\t1\n", PRICES, "title"),
            ("Prices in May\n\nitem\tprice\nrope\t1\n", "AS (item:chararray, price:double)", "in:3"),
            ("rope\t04/03/2021\n", "AS (item, day:datetime)", "ToDate"),
            ('[\n{"a":1}\n]\n', "USING JsonLoader('a:int')", "JSON()"),
            ("rope\t1,5\n", PRICES, "decimal comma"),
            ("rope\t04/03/2021\n", "AS (item, day:datetime)", "ToDate"),
            ('[\n{"a":1}\n]\n', "USING JsonLoader('a:int')", "JSON()"),
            ("rope\t1,500.25\n", PRICES, "thousands"),
            ("rope,1.5\ntar,2\n", PRICES, "PigStorage(',')"),
            ("rope,1.5\ntar,2\n", "AS (item, price)", "PigStorage(',')"),
            ("1,rope\n", "AS (id:int)", "PigStorage(',')"),
            ("rope;1.5\ntar;2\n", f"USING CSVExcelStorage() {PRICES}", "semicolons"),
            ('rope\t"1.5"\n', PRICES, "CSV()"),
            ('"ro\npe",1.5\n', f"USING CSVExcelStorage() {PRICES}", "YES_MULTILINE"),
            ('{"a":1}\n{"a":{"b":"x"},"c":"\\n"}\n', "USING JsonLoader('a:int')", "in:2"),
        ]
        for data, load, cause in causes:
            with self.subTest(data=data, load=load):
                self.assertIn(cause, self.summary(data, load))

    def test_no_hint_advises_what_the_script_does(self):
        skipping = "USING CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"
        cases = [
            ('rope,1"5\n', f"USING CSVExcelStorage() {PRICES}", "quoted"),
            ('"rope,1"\n', f"USING CSVExcelStorage() {PRICES}", "commas"),
            ("rope;1\n", f"USING CSVExcelStorage() {PRICES}", "PigStorage"),
            ("title\nitem,price\n", f"{skipping} {PRICES}", "hint"),
            ("item\tprice\n", PRICES, "FILTER"),
            ('{"a":"x"}\n', "USING JsonLoader('a:int')", "hint"),
            ("1709600000000\n", "AS (ms:int)", "header"),
            ("1,5\tx\n", "AS (n:chararray, x); r = FOREACH r GENERATE (double)n", "as a chararray"),
        ]
        for data, load, advice in cases:
            with self.subTest(data=data, load=load):
                summary = self.summary(data, load)
                self.assertIn("warning", summary)
                self.assertNotIn(advice, summary.split("detail:")[1])

    def test_a_first_line_of_data_is_not_called_a_header(self):
        self.assertNotIn("header", self.summary("rope\tn/a\t4\n"))

    def test_samples_are_shortened_and_escaped(self):
        summary = self.summary(b"rope\t\x1b[2J\xff" + b"x" * 100000 + b"\n")
        self.assertIn("\\x1b[2J\\xff", summary)
        self.assertLess(len(summary), 1000)

    def test_a_field_that_is_not_used_is_not_counted(self):
        self.write("in", "rope\tmany\ntar\n")
        done = self.run_script(f"r = LOAD 'in' {PRICES}; i = FOREACH r GENERATE item; DUMP i;", "--strict")
        self.assertEqual((done.stdout, done.stderr), ("(rope)\n(tar)\n", ""))
