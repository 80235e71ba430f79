"""ILLUSTRATE, EXPLAIN, SUMMARIZE and help."""

import re
import subprocess

from support import ROOT, TROTTER, TrotterTest

SCRIPT = """
people = LOAD 'people.tsv' AS (id:int, name:chararray);
visits = LOAD 'visits.tsv' AS (person:int, minutes:int);
long_visits = FILTER visits BY minutes > 995;
met = JOIN long_visits BY person, people BY id;
"""


def tables(text):
    """The rows under each alias."""
    return {
        block.split("\n")[0]: [[cell.strip() for cell in line.split("│")[1:-1]]
                               for line in block.split("\n") if line.startswith("│")][2:]
        for block in text.split("\n\n")
    }


class InspectTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write("people.tsv", "".join(f"{n}\tperson{n}\n" for n in range(3000)))
        self.write("visits.tsv", "".join(f"{2999 - n}\t{n % 1000}\n" for n in range(3000)))

    def test_illustrate_finds_real_rows_that_pass_the_filter_and_meet(self):
        steps = tables(self.run_script(SCRIPT + "ILLUSTRATE met;").stdout)
        self.assertEqual(list(steps), ["visits", "long_visits", "people", "met"])
        self.assertEqual([len(rows) for rows in steps.values()], [3, 2, 2, 2])
        for person, minutes, same_person, name in steps["met"]:
            self.assertEqual((same_person, name), (person, f"person{person}"))
            self.assertEqual(int(minutes), (2999 - int(person)) % 1000)
            self.assertIn([person, minutes], steps["visits"])

    def test_illustrate_follows_groups_scalars_and_a_reused_alias(self):
        steps = self.run_script(SCRIPT + """
            top = FOREACH (GROUP visits ALL) GENERATE MAX(visits.minutes) AS most;
            r = FOREACH (GROUP visits BY minutes) GENERATE group, COUNT(visits) AS n;
            r = FILTER r BY n > 2 AND group < top.most;
            ILLUSTRATE r;""").stdout
        self.assertEqual(re.findall(r"^\w+$", steps, re.M), ["visits", "r", "top", "r"])
        self.assertEqual({n for _, n in tables(steps)["r"]}, {"3"})

    def test_illustrate_is_bounded_and_says_when_no_row_gets_through(self):
        done = self.run_script(SCRIPT + """
            more = FOREACH people GENERATE id AS other;
            none = FILTER (CROSS people, visits, more) BY id + person + other < 0;
            ILLUSTRATE none;""")
        self.assertIn("Some steps get no row", done.stdout)

    def test_a_script_is_illustrated_and_explained_without_running(self):
        self.write("job.pig", SCRIPT + "rm people.tsv\nSTORE met INTO '$out';")
        self.assertIn("met", tables(self.trotter("-e", "illustrate -param out = o -script job.pig").stdout))
        self.assertIn("long_visits", self.trotter("-e", "explain -script job.pig -param out=o").stdout)
        self.assertNotIn("long_visits", self.trotter("-e", "explain -script job.pig -p out=o people").stdout)
        self.assertEqual(self.listing(), ["job.pig", "people.tsv", "visits.tsv"])

    def test_illustrate_runs_a_stream_command_once(self):
        self.run_script(SCRIPT + "s = STREAM people THROUGH `echo run >> runs; cat`; ILLUSTRATE s;")
        self.assertEqual((self.folder / "runs").read_text(), "run\n")

    def test_explain_shows_sizes_and_the_build_side_once_the_inputs_exist(self):
        script = "a = LOAD 'a'; b = LOAD 'b'; j = JOIN a BY $0, b BY $0; EXPLAIN j;"
        self.assertNotRegex(self.run_script(script).stdout, "builds on|about")
        for large, small in ("ab", "ba"):
            self.write(large, "x\n" * (3 << 19))
            self.write(small, "x\n")
            plan = self.run_script(script).stdout.split("Physical plan")[1]
            self.assertRegex(plan, rf"load '{large}'.*\n +about 3 MiB")
            built = re.search(r"builds on (#\d+)", plan)[1]
            self.assertRegex(plan, rf"{built} +j: compute #{'1' if small == 'a' else '3'}\n")

    def test_explain_writes_graphviz_to_a_folder(self):
        self.assertEqual(self.run_script(SCRIPT + "EXPLAIN -dot -out . met;").stdout, "")
        self.assertIn("digraph", (self.folder / "plan.dot").read_text())

    def test_all_that_help_lists_is_explained_and_in_the_manual(self):
        statements, commands, topics, _ = self.trotter("-e", "help").stdout.split("\n\n")
        commands = re.findall(r"^  (\w+)", commands, re.M)
        manual = (ROOT / "docs" / "shell.md").read_text().lower()
        for name in commands:
            self.assertIn("`" + name.lower(), manual)
        for name in commands + statements.split("\n", 1)[1].split() + ["COUNT", "PigStorage"]:
            self.assertIn(name, self.trotter("-e", "help " + name).stdout)
        for name in topics.split()[1:] + ["load", "hive"]:
            self.assertIn("For example:", self.trotter("-e", "help " + name.lower()).stdout)
        for name in topics.split()[1:]:
            page = re.search(r"docs/\S+\.md", self.trotter("-e", "help " + name).stdout)[0]
            self.assertTrue((ROOT / page).exists(), page)
        self.assertIn("COUNT(", self.trotter("-e", "help count").stdout)
        self.assertIn("FOREACH", self.trotter("-e", "help foreech", status=6).stderr)

    def test_help_has_an_example_of_each_loader(self):
        listed = self.trotter("-e", "help formats").stdout.split("A path")[0]
        names = re.findall(r"(?:^    |, )([A-Z]\w+)", listed, re.M)
        self.assertGreater(len(names), 14)
        for name in names:
            text = self.trotter("-e", "help " + name.lower()).stdout
            self.assertRegex(text, rf"Example: .* LOAD .* {name}\(")

    def test_help_csv_has_the_options_of_the_manual(self):
        text = self.trotter("-e", "help csv").stdout
        for option in re.findall(r"`'(\w+=)", (ROOT / "docs" / "tables.md").read_text()):
            self.assertIn(option, text)
        self.assertIn("USING CSV()", self.trotter("-e", "help load").stdout)

    def test_the_examples_of_topics_run(self):
        self.write("sales.csv", "shop,amount\nnorth,3\nnorth,2\neast,7\n")
        for topic, ending, rows in [
            ("partitions", "DUMP north;", "(3,north)\n(2,north)\n"),
            ("queries", "", "(east,7)\n(north,5)\n"),
            ("windows", "DUMP totals;", "(east,7,7)\n(north,2,2)\n(north,3,5)\n"),
        ]:
            text = self.trotter("-e", "help " + topic).stdout
            example = text.split("For example:")[1].split("The manual")[0]
            done = self.run_script("sales = LOAD 'sales.csv' USING CSV();" + example + ending)
            self.assertEqual(done.stdout, rows)

    def test_a_path_without_quotes_gets_a_hint(self):
        self.assertIn("show 'a.csv'", self.trotter("-e", "show a.csv", status=6).stderr)

    def test_summarize_is_exact_in_little_memory(self):
        rows = "".join(f"{n}\t{n % 50000:040}\t{n if n % 4 else ''}\n" for n in range(200000))
        script = "SUMMARIZE (LOAD '-' AS (n:long, word:chararray, some:int))"
        done = subprocess.run(
            [TROTTER, "--memory", "16M", "-e", script], input=rows, capture_output=True, text=True, check=True
        )
        self.assertEqual(
            [line.replace("│", "").split() for line in done.stdout.splitlines()[3:6]],
            [
                ["n", "long", "0", "200000", "0", "199999", "99999.5"],
                ["word", "chararray", "0", "50000", "0" * 40, f"{49999:040}", "NULL"],
                ["some", "int", "50000", "150000", "1", "199999", "100000.0"],
            ],
        )

    def test_summarize_takes_thousands_of_columns(self):
        header = ",".join(f"n{i}" for i in range(2000))
        self.write("wide.csv", header + "\n" + ",".join(map(str, range(2000))) + "\n")
        lines = self.trotter("--memory", "16M", "-e", "SUMMARIZE 'wide.csv'").stdout.splitlines()
        self.assertEqual(
            [line.replace("│", "").split() for line in lines[3:-2]],
            [[f"n{i}", "long", "0", "1", str(i), str(i), f"{i}.0"] for i in range(2000)],
        )

    def test_a_check_passes_over_the_summary_of_a_file_to_come(self):
        self.trotter("-c", "-e", SCRIPT + "STORE met INTO 'met.csv' USING CSV(); SUMMARIZE 'met.csv';")

    def test_summarize_needs_a_schema(self):
        self.assertIn("no schema", self.trotter("-e", "SUMMARIZE (LOAD 'people.tsv')", status=6).stderr)
