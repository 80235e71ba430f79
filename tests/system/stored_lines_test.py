"""PigStorage finds a delimiter or a line break wherever it lies in a value."""

from support import TrotterTest

COPY = "r = LOAD 'in'; STORE r INTO 'out' USING PigStorage(',');"


class StoredLinesTest(TrotterTest):
    def test_every_place_in_every_length(self):
        """A last field is only counted, so one run tries them all."""
        texts = ["x" * at + "," + "x" * (length - at - 1) for length in range(1, 70) for at in range(length)]
        clean = ["y" * length for length in range(70)]
        lines = "".join(f"k\t{text}\n" for text in texts + clean)
        self.write("in", lines)
        self.assertIn(f"({len(texts)} times)", self.run_script(COPY).stderr)
        self.assertEqual(self.stored("out").decode(), lines.replace("\t", ","))

    def test_a_text_that_drains_as_it_is_written(self):
        self.write("in", "x" * 500 + "a,b" + "x" * 4000000 + "\tk\n")
        failed = self.run_script(COPY, "--threads", "1", status=2)
        self.assertRegex(failed.stderr, r'The value is "\.\.\.x{59}a,bx{58}\.\.\."')
        self.assertFalse((self.folder / "out").exists())

    def test_a_bag_that_drains_as_it_is_written(self):
        self.write("in", "a;b\n" + "some other text\n" * 200000)
        failed = self.run_script("r = LOAD 'in'; g = GROUP r ALL; s = FOREACH g GENERATE r, group;"
                                 "STORE s INTO 'out' USING PigStorage(';');", "--threads", "1", status=2)
        self.assertIn('The value is "a;b"', failed.stderr)

    def test_csv_refuses_a_line_break_that_it_would_not_quote(self):
        self.write("in", "k\ta/=1+2/b\n")
        script = ("REGISTER piggybank.jar; r = FOREACH (LOAD 'in') GENERATE $0, REPLACE($1, '/', '\\n');"
                  "STORE r INTO 'out' USING CSVExcelStorage();")
        failed = self.run_script(script, status=2)
        for words in (r'"a\n=1+2..."', "'YES_MULTILINE'", "SET trotter.store.verbatim true"):
            self.assertIn(words, failed.stderr)
        self.assertFalse((self.folder / "out").exists())
        self.run_script(script, "--strict", "-Dtrotter.store.verbatim=true")
        self.assertEqual(self.stored("out"), b"k,a\n=1+2\nb\n")
