"""The Grunt shell, driven through a pseudo-terminal."""

import signal

from terminal import TerminalTest, plain

LOAD = "trees = LOAD 'trees.tsv' AS (species:chararray, height:int);"
ROWS = "(ash,3)\n(elm,20)\n(ash,7)\n"
# Ten thousand million million rows, which only a signal ends.
ENDLESS = (
    "a = LOAD 'numbers.tsv' AS (n:int); b = FOREACH a GENERATE n; c = FOREACH a GENERATE n; "
    "d = FOREACH a GENERATE n; all4 = CROSS a, b, c, d; few = FILTER all4 BY $0 + $1 + $2 + $3 < 0;"
)


class PromptTest(TerminalTest):
    def setUp(self):
        super().setUp()
        self.write("trees.tsv", "ash\t3\nelm\t20\nash\t7\n")

    def loaded(self, **options):
        shell = self.shell(**options)
        self.assertEqual(shell.enter(LOAD), "")
        return shell

    def test_a_statement_may_take_several_lines(self):
        shell = self.loaded()
        shell.enter("tall = FOREACH (GROUP trees BY species) {", ">> ")
        shell.enter("\thigh = FILTER trees BY height > 5; -- it's a comment;", ">> ")
        shell.enter("GENERATE group, COUNT(high);", ">> ")
        shell.enter("}")
        self.assertEqual(shell.enter("dump tall"), "(ash,1)\n(elm,1)\n")

    def test_a_mistake_costs_one_statement(self):
        shell = self.loaded()
        self.assertIn("grunt:2:", shell.enter("trees = FILTER trees WHERE height > 5;"))
        self.assertIn('"heigth"', shell.enter("trees = FILTER trees BY heigth > 5; one = LIMIT trees 1;"))
        self.assertIn("absent.tsv", shell.enter("x = LOAD 'absent.tsv'; DUMP x;"))
        self.assertEqual(shell.enter("\\d trees"), ROWS)
        self.assertEqual(shell.enter("\\d one"), "(ash,3)\n")
        shell.send("\\q\n")
        self.assertEqual(shell.wait(), 0)

    def test_a_command_inside_an_open_statement_gets_a_reminder(self):
        shell = self.loaded()
        self.assertEqual(shell.enter("one = LIMIT trees 1", ">> "), "")
        self.assertIn("still open", shell.enter("dump one", ">> "))
        self.assertIn('expected ";"', shell.enter(";"))
        self.assertIn("still open", shell.enter("dmup trees", ">> "))

    def test_a_store_runs_at_once(self):
        self.loaded().enter("STORE trees INTO 'out';")
        self.assertEqual(self.stored("out"), b"ash\t3\nelm\t20\nash\t7\n")

    def test_completion(self):
        self.write("some folder/inner.tsv", "oak\n")
        shell = self.loaded()
        shell.enter("groups = GRO\ttr\t BY spe\t;")
        shell.enter("totals = fore\tgro\t gene\tUPP\tgroup), SUM(trees.h\t);")
        shell.enter("inner_rows = LOAD 'so\ti\t;")
        self.assertEqual(shell.enter("du\ttot\t"), "(ASH,10)\n(ELM,20)\n")
        self.assertEqual(shell.enter("cat tre\t"), "ash\t3\nelm\t20\nash\t7\n")
        self.assertEqual(
            shell.enter("history -n").splitlines()[1:],
            [
                "groups = GROUP trees BY species;",
                "totals = foreach groups generate UPPER(group), SUM(trees.height);",
                "inner_rows = LOAD 'some folder/inner.tsv';",
            ],
        )

    def test_completion_lists_the_choices(self):
        shell = self.loaded()
        shell.send("x = ORDER trees BY \t")
        shell.expect("height   species")
        shell.expect("x = ORDER trees BY ")

    def test_a_pasted_script_keeps_its_tabs(self):
        shell = self.shell()
        shell.send("\x1b[200~t\t= LOAD 'trees.tsv' USING PigStorage('\t');\nu = FOREACH t\n\tGENERATE $1;\n"
                   "DUMP u;\x1b[201~\n")
        shell.expect("(3)\r\n(20)\r\n(7)")

    def test_accents_can_be_typed_in_any_locale(self):
        shell = self.loaded()
        shell.enter("x = FOREACH (LIMIT trees 1) GENERATE 'érable 木';")
        self.assertEqual(shell.enter("DUMP x"), "(érable 木)\n")

    def test_ctrl_c_drops_an_unfinished_statement(self):
        shell = self.loaded()
        shell.enter("trees = FILTER trees BY", ">> ")
        shell.send("heig\x03")
        shell.expect("grunt> ")
        self.assertEqual(shell.enter("dump trees"), ROWS)

    def test_ctrl_c_cancels_a_job_that_shows_its_progress(self):
        self.write("numbers.tsv", "".join(f"{n}\n" for n in range(10000)))
        shell = self.loaded()
        shell.enter(ENDLESS)
        shell.send("STORE few INTO 'out';\n")
        shell.expect("stage ")
        shell.send("\x03")
        self.assertIn("interrupted", shell.expect("grunt> "))
        self.assertEqual(self.listing(), [".trotter_history", "numbers.tsv", "trees.tsv"])
        self.assertEqual(shell.enter("dump trees"), ROWS)

    def test_ctrl_c_cancels_a_program(self):
        shell = self.loaded()
        shell.send("sh echo st''arted && exec sleep 1000\n")
        shell.expect("started")
        shell.send("\x03")
        shell.expect("grunt> ")
        self.assertEqual(shell.enter("dump trees"), ROWS)

    def test_history_lasts_across_runs(self):
        first = self.loaded()
        second = self.shell()
        first.enter("dump trees")
        second.enter("pwd")
        for shell in first, second:
            shell.send("\x04")
            self.assertEqual(shell.wait(), 0)
        self.assertEqual((self.folder / ".trotter_history").stat().st_mode & 0o077, 0)
        shell = self.shell()
        up = "\x1b[A"
        shell.enter(up * 3)
        self.assertEqual(shell.enter(up * 3), ROWS)

    def test_a_file_that_is_no_history_is_left_alone(self):
        self.shell(TROTTER_HISTORY="trees.tsv").enter("pwd")
        self.assertEqual((self.folder / "trees.tsv").read_text(), "ash\t3\nelm\t20\nash\t7\n")

    def test_sigterm_ends_the_shell(self):
        shell = self.shell()
        shell.process.terminate()
        self.assertEqual(shell.wait(), -signal.SIGTERM)

    def test_colour_honours_no_color(self):
        for variables, coloured in ({}, True), ({"NO_COLOR": "1"}, False):
            shell = self.shell(**variables)
            shell.send("dump nothing\n")
            self.assertEqual("\x1b[1;31m" in shell.expect("grunt> "), coloured)

    def test_show_fits_the_terminal(self):
        self.write("wide.tsv", "\t".join(["木" * 60, "1234567890123", *["some words of text"] * 6]) + "\n")
        script = "w = LOAD 'wide.tsv' AS (a, n:long, c, d, e, f, g, h); SHOW w"
        terminal = self.start("-e", script, columns=50)
        lines = plain(terminal.expect("1 row")).splitlines()
        self.assertIn("│ 木木木木木木…", lines[4])
        self.assertIn("1234567890123", lines[4])
        self.assertEqual({len(line) + line.count("木") for line in lines[:6]}, {49})
        self.assertEqual(lines[6], "3 of 8 columns fit")

    def test_run_leaves_its_aliases_and_macros(self):
        self.write("lib.pig", "DEFINE top(r) RETURNS o { $o = LIMIT $r 1; };\n" + LOAD)
        shell = self.shell()
        self.assertEqual(shell.enter("run lib.pig") + shell.enter("run lib.pig"), "")
        self.assertEqual(shell.enter("one = top(trees); dump one"), "(ash,3)\n")
