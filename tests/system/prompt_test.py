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
UP, DOWN = "\x1b[A", "\x1b[B"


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

    def test_completion_inside_a_query(self):
        shell = self.loaded()
        shell.enter("sums = (<- [?species ?total] (tr\t ?sp\t ?height) (c/su\t ?he\t :> ?to\t));")
        shell.enter("loud = (<- [?loud] (sum\t ?name _) (UPP\t?na\t :> ?lo\t));")
        self.assertEqual(
            shell.enter("history -n").splitlines()[1:],
            [
                "sums = (<- [?species ?total] (trees ?species ?height) (c/sum ?height :> ?total));",
                "loud = (<- [?loud] (sums ?name _) (UPPER ?name :> ?loud));",
            ],
        )

    def test_completion_inside_a_command(self):
        self.assertEqual(self.loaded().enter("dump (FIL\ttr\t BY hei\t > 10)"), "(elm,20)\n")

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
        shell.enter(UP * 3)
        self.assertEqual(shell.enter(UP * 3), ROWS)

    def test_up_and_down_move_within_a_recalled_statement(self):
        shell = self.loaded()
        shell.enter("dump (FILTER trees BY height > 5", ">> ")
        shell.enter(" " * 24 + "AND height < 10", ">> ")
        self.assertEqual(shell.enter(" " * 45 + ")"), "(ash,7)\n")
        # Each move ends at the end of a shorter line, or in the same column of a longer one.
        shell.send(UP * 3 + "\x7f2" + DOWN + "\x7f2\n")
        shell.expect("(ash,3)\r\n(ash,7)\r\n")
        shell.send(UP * 3 + DOWN * 3 + "dump (LIMIT (ORDER trees BY height DESC) 1)\n")
        shell.expect("(elm,20)\r\n")

    def test_up_goes_back_into_the_statement_that_is_being_typed(self):
        shell = self.loaded()
        shell.enter("dump (FILTER trees BY", ">> ")
        shell.enter("height > 1", ">> ")
        shell.send("AND true  )" + UP + "0\n")
        self.assertNotIn("(ash", shell.expect("(elm,20)\r\n"))
        shell.expect("grunt> ")
        self.assertIn("grunt:5:", shell.enter("dump nothing"))

    def test_history_shows_the_line_that_an_error_names(self):
        shell = self.loaded()
        shell.enter("describe trees")
        shell.enter("bad = FILTER trees", ">> ")
        self.assertIn("grunt:4:", shell.enter("BY heigth > 5;"))
        shell.enter("absent = LOAD 'absent.tsv';")
        self.assertIn("grunt:5:", shell.enter("dump absent"))
        lines = shell.enter("history").splitlines()
        self.assertEqual(lines[3:5], ["4   BY heigth > 5;", "5   absent = LOAD 'absent.tsv';"])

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

    def test_show_cuts_long_text_but_no_number(self):
        self.write("wide.tsv", "木" * 60 + "\t123456789012345678901234\n")
        terminal = self.start("-e", "SHOW (LOAD 'wide.tsv' AS (a, n))", columns=52)
        lines = plain(terminal.expect("1 row")).splitlines()
        self.assertEqual(lines[4], "│ " + "木" * 10 + "… │ 123456789012345678901234 │")
        self.assertEqual({len(line) + line.count("木") for line in lines[:6]}, {52})

    def test_show_gives_a_block_for_each_row_that_is_too_wide(self):
        self.write("wide.csv", "a_long_name,another_long_name\nsome words of text,1\n,2\n")
        terminal = self.start("-e", "SHOW 'wide.csv'", columns=30)
        self.assertEqual(
            plain(terminal.expect("2 rows")).splitlines(),
            [
                "── 1 " + "─" * 25,
                "a_long_name       chararray │ some words of text",
                "another_long_name long      │ 1",
                "── 2 " + "─" * 25,
                "a_long_name       chararray │ NULL",
                "another_long_name long      │ 2",
            ],
        )

    def test_run_leaves_its_aliases_and_macros(self):
        self.write("lib.pig", "DEFINE top(r) RETURNS o { $o = LIMIT $r 1; };\n" + LOAD)
        shell = self.shell()
        self.assertEqual(shell.enter("run lib.pig") + shell.enter("run lib.pig"), "")
        self.assertEqual(shell.enter("one = top(trees); dump one"), "(ash,3)\n")
