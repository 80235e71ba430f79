"""trotter-flow: trees of jobs, periods, reruns, kills and mistakes."""

import datetime
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

from support import TROTTER, TrotterTest

FLOW = str(Path(TROTTER).with_name("trotter-flow"))
DAY = "--date", "2024-03-04"
NOTE = 'echo "$FLOW_JOB $FLOW_DATE" >> ran'
LOAD = "a = LOAD 'raw/$date' AS (n:int); STORE a INTO 'clean/$date';"
SUM = """a = LOAD 'clean/$days' AS (n:int);
b = FOREACH (GROUP a ALL) GENERATE SUM(a.n);
STORE b INTO 'sums/$period-$date';"""


def days(first, count):
    return [str(datetime.date.fromisoformat(first) + datetime.timedelta(n)) for n in range(count)]


class FlowTest(TrotterTest):
    def job(self, name, **mode):
        """JSON is YAML too."""
        self.write(name.replace("::", "/") + ".yaml", json.dumps({"modes": {"run": mode}}))

    def flow(self, *args, status=0):
        done = subprocess.run([FLOW, *args], cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def start(self, *args):
        process = subprocess.Popen([FLOW, *args], cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def ran(self, *args, status=0):
        """The lines that this run's commands note."""
        notes = self.write("ran", "")
        self.flow(*args, status=status)
        return notes.read_text().splitlines()

    def report(self):
        return json.loads(max(self.folder.glob(".trotter-flow/runs/*/report.json")).read_text())

    def await_file(self, name):
        deadline = time.monotonic() + 120
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline, name)
            time.sleep(0.005)


class PeriodsTest(FlowTest):
    def test_periods_and_ranges(self):
        self.job("A", command='echo "$FLOW_DATE $FLOW_START $FLOW_END $FLOW_DAYS" >> ran')

        def line(date, first, count):
            span = days(first, count)
            return f"{date} {span[0]} {span[-1]} {{{','.join(span)}}}"

        for options, expected in {
            "--date 2024-02-29": [line("2024-02-29", "2024-02-29", 1)],
            "--period week --from 2024-01-02 --to 2024-01-15": [
                line("2024-01-02", "2023-12-27", 7), line("2024-01-09", "2024-01-03", 7)],
            "--period month --from 2024-01-30 --to 2024-03-02": [
                line("2024-01-30", "2024-01-01", 31), line("2024-02-29", "2024-02-01", 29),
                line("2024-03-02", "2024-03-01", 31)],
            "--period hour --from 2024-03-04T23 --to 2024-03-05T00": [
                "2024-03-04T23 " * 3 + "{2024-03-04}", "2024-03-05T00 " * 3 + "{2024-03-05}"],
        }.items():
            self.assertEqual(self.ran("A", *options.split()), expected)

    def test_the_date_is_yesterday(self):
        self.job("A", command=NOTE)
        before = datetime.date.today()
        [line] = self.ran("A")
        self.assertIn(line, [f"A {day - datetime.timedelta(1)}" for day in (before, datetime.date.today())])

    def test_children_of_other_periods(self):
        self.job("B", command=NOTE)
        for parent, child, expected in [
            ("day", "hour", [f"2024-03-04T{hour:02}" for hour in range(24)]),
            ("week", "day", days("2024-02-27", 7)),
            ("month", "week", days("2024-03-07", 22)[::7]),
            ("day", "month", ["2024-03-04"]),
        ]:
            self.job("A", children=[{"job": "B", "period": child}])
            self.assertEqual(self.ran("A", "--period", parent, *DAY), [f"B {date}" for date in expected])

    def test_rules_pass_over_a_job_with_its_children(self):
        self.job("Top", children=["A"])
        self.job("B", command=NOTE)
        for rules, expected in [
            ({"days_of_week": ["mon", "sun"]}, ["02-26", "03-03", "03-04"]),
            ({"days_of_month": [1, "last"]}, ["02-29", "03-01"]),
            ({"from": "2024-02-28", "until": "2024-02-29"}, ["02-28", "02-29"]),
            ({"periods": ["week"]}, []),
        ]:
            self.job("A", children=["B"], **rules)
            ran = self.ran("Top", "--from", "2024-02-26", "--to", "2024-03-04", "--force")
            self.assertEqual(ran, [f"B 2024-{date}" for date in expected])


class RerunsTest(FlowTest):
    def names(self, *args, **options):
        return " ".join(line.split()[0] for line in self.ran(*args, *DAY, **options))

    def test_what_runs_again(self):
        self.job("Top", children=["Group", "Side"], command=NOTE)
        self.job("Group", children=["Deep::Leaf"])
        self.job("Side", children=["Deep::Leaf"], command=NOTE, params={"x": 1})
        self.job("Deep::Leaf", command=NOTE)
        self.assertEqual(self.names("Top", "--dry-run"), "")
        self.assertFalse((self.folder / ".trotter-flow").exists())
        self.assertEqual(self.names("Top"), "Deep::Leaf Side Top")
        self.write("Deep/Leaf.yaml", f"# Reworded.\r\nmodes:\r\n  run:\r\n    command: {NOTE}\r\n")
        self.assertEqual(self.names("Top", "-p", "other=1"), "")
        self.assertEqual(self.flow("Top", *DAY, "-p", "x=2", "--dry-run").stdout,
                         "Side run day 2024-03-04: its parameters have changed\n"
                         "Top run day 2024-03-04: a child has run since\n")
        self.job("Top", children=["Group"], command=NOTE)
        self.assertEqual(self.names("Top"), "Top")
        self.assertEqual(self.names("Deep::Leaf", "--force"), "Deep::Leaf")
        self.assertEqual(self.names("Top"), "Top")

    def test_an_imported_macro_is_part_of_the_script(self):
        self.job("Sub::A", script="a.pig")
        self.write("Sub/a.pig", "IMPORT 'm.pig'; a = m(); STORE a INTO 'out';")
        for name in "one", "two":
            self.write(name, name + "\n")
            self.write("Sub/m.pig", f"DEFINE m() RETURNS a {{ $a = LOAD '{name}'; }};")
            self.flow("Sub::A", *DAY)
            self.assertEqual(self.stored("out").decode(), name + "\n")
        self.assertEqual(self.flow("Sub::A", *DAY, "--dry-run").stdout, "")

    def test_so_is_other_code_that_an_action_names(self):
        self.write("in", "x\n")
        self.write("Sub/f.py", "def f(): return 1\n")
        self.write("Sub/m.pig", "IMPORT 'deep/n.pig'; -- m.pig names itself here.\n")
        self.write("Sub/deep/n.pig", "a = LOAD 'in';\n")
        self.write("called.pig", "a = LOAD 'in';\n")
        self.write("bin/job.sh", "true\n")
        self.write("lib/a.jar", "")
        self.write("Sub/g.so", "")
        for file, action in [
            ("Sub/f.py", {"pig": "REGISTER '$name.py' USING python;", "params": {"name": "Sub/f"}}),
            ("Sub/deep/n.pig", {"pig": "%declare x `echo 1`\nIMPORT 'm.pig';"}),
            ("called.pig", {"pig": "run called.pig"}),
            ("bin/job.sh", {"command": "sh bin/job.sh"}),
            ("lib/a.jar", {"command": "true lib/*.jar"}),
            ("Sub/g.so", {"command": "true g.jar"}),
        ]:
            self.job("Sub::A", **action)
            self.flow("Sub::A", *DAY)
            self.write("in", file + "\n")
            self.assertEqual(self.flow("Sub::A", *DAY, "--dry-run").stdout, "", file)
            self.write(file, (self.folder / file).read_text() + "\n")
            self.assertIn("its script has changed", self.flow("Sub::A", *DAY, "--dry-run").stdout, file)

    def test_a_failure_stops_only_what_needs_it(self):
        self.write("_tree.yaml", 'on_failure: cat "$FLOW_LOG" >> ran\non_finish: cp "$FLOW_REPORT" last.json')
        self.job("Top", children=["Bad", "Good"], command=NOTE)
        self.job("Bad", command=f"test -e fixed || {{ echo alert; exit 3; }}; {NOTE}", alert=True)
        self.job("Good", command=NOTE)
        self.assertEqual(self.names("Top", status=2), "alert Good")
        report = json.loads((self.folder / "last.json").read_text())
        self.assertEqual([job["status"] for job in report["jobs"]], ["failed", "ran", "blocked"])
        fixed = self.write("fixed", "")
        self.assertEqual(self.names("Top"), "Bad Top")
        fixed.unlink()
        self.assertEqual(self.names("Bad", "--force", status=2), "alert")
        self.assertEqual(self.names("Bad", status=2), "alert")

    def test_two_runs_take_turns(self):
        self.job("A", command=f"touch began; until [ -e go ]; do sleep 0.01; done; {NOTE}")
        first = self.start("A", *DAY)
        self.await_file("began")
        second = self.start("A", *DAY, "--verbose")
        self.assertIn("waiting for another run", second.stdout.readline())
        self.write("go", "")
        self.assertEqual((first.wait(), second.wait()), (0, 0))
        self.assertEqual((self.folder / "ran").read_text(), "A 2024-03-04\n")

    def test_actions_end_with_the_run(self):
        """The pipe stays open for as long as anything that the action started is alive."""
        os.mkfifo(self.folder / "pipe")
        self.job("A", command="trap 'exit 0' TERM; (echo up; exec sleep 1000) > pipe & wait")
        for number in signal.SIGKILL, signal.SIGTERM:
            process = self.start("A", *DAY)
            with open(self.folder / "pipe") as pipe:
                self.assertEqual(pipe.readline(), "up\n")
                process.send_signal(number)
                self.assertEqual((pipe.read(), process.wait()), ("", -number))
            self.assertIn("it has not finished", self.flow("A", *DAY, "--dry-run").stdout)
        self.assertEqual(self.report()["status"], "stopped")

    def test_a_killed_backfill_ends_as_a_clean_one(self):
        dates = days("2024-03-01", 30)
        for n, date in enumerate(dates):
            self.write(f"raw/{date}", "".join(f"{n * i}\n" for i in range(2000)))
        self.job("Load", pig=LOAD)
        self.job("Sum", pig=SUM, children=[{"job": "Load", "period": "day"}], **{"from": "2024-03-07"})
        self.job("Top", children=["Load", {"job": "Sum", "period": "week"}],
                 command='cat clean/$FLOW_DATE/part* | wc -l > "lines/$FLOW_DATE"')
        backfill = "Top", "--from", dates[0], "--to", dates[-1], "--jobs", "2", "--verbose"

        def take_outputs():
            found = {}
            for name in "clean", "sums", "lines":
                for path in (self.folder / name).rglob("*"):
                    found[path] = path.is_file() and path.read_bytes()
                shutil.rmtree(self.folder / name)
            shutil.rmtree(self.folder / ".trotter-flow")
            return found

        (self.folder / "lines").mkdir()
        self.assertEqual(len(self.flow(*backfill).stdout.splitlines()), 30 + 24 + 30)
        clean = take_outputs()
        (self.folder / "lines").mkdir()
        chance = random.Random(2024)
        kills = 0
        while True:
            process = self.start(*backfill)
            if not all([process.stdout.readline() for _ in range(chance.randint(1, 9))]):
                break
            time.sleep(chance.random() / 200)
            process.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGTERM]))
            kills += process.wait() < 0
        self.assertEqual(process.wait(), 0)
        self.assertGreater(kills, 2)
        self.assertEqual({path for path, _ in take_outputs().items() ^ clean.items()}, set())


class ScriptsTest(FlowTest):
    def test_a_missing_day_fails_but_another_member_does_not(self):
        self.job("Sum", pig=SUM.replace("clean/", "{clean,spare}/"))
        for date in days("2024-02-27", 7):
            self.write(f"clean/{date}/part", "1\n")
        self.flow("Sum", "--period", "week", *DAY)
        shutil.rmtree(self.folder / "clean/2024-03-01")
        done = self.flow("Sum", "--period", "week", *DAY, "--force", status=2)
        self.assertIn('the input for "2024-03-01" is missing', done.stderr)
        self.assertEqual(self.stored("sums/week-2024-03-04"), b"7\n")

    def test_the_report_has_rows_and_bad_data(self):
        self.job("Load", pig=LOAD)
        self.write("raw/2024-03-04", "1\nx\ny\n")
        self.flow("Load", *DAY, "--max-bad-rows", "1", status=2)
        self.assertIn("(2 times)", self.flow("Load", *DAY).stderr)
        [job] = self.report()["jobs"]
        self.assertEqual([job[key] for key in ("rows_loaded", "rows_stored", "bad_rows")], [3, 3, 2])
        self.assertIn("raw/2024-03-04:2", Path(job["log"]).read_text())

    def test_values_stay_text(self):
        self.write("one", "1\n")
        self.job("Pig", pig="a = LOAD 'one'; b = FOREACH a GENERATE '$x', '$y'; STORE b INTO 'out';",
                 params={"y": "in/$date"})
        self.job("A", children=["Pig"], command='echo "$FLOW_X" >> ran')
        for value in "`touch made`", "$(touch made); $HOME", '"quoted"':
            self.assertEqual(self.ran("A", *DAY, "-p", f"x={value}"), [value])
            self.assertEqual(self.stored("out").decode(), f"{value}\tin/2024-03-04\n")
        self.assertNotIn("made", self.listing())

    def test_back_quotes_wait_for_the_children(self):
        self.job("Child", command="echo one > name; echo 1 > one")
        self.job("A", children=["Child"], pig="%declare f `cat name`\na = LOAD '$f'; STORE a INTO 'out';")
        self.flow("A", *DAY)
        self.assertEqual(self.stored("out"), b"1\n")


class MistakesTest(FlowTest):
    def test_mistakes_come_before_anything_runs(self):
        self.job("Top", children=["Good", "Bad"])
        self.job("Good", command=NOTE)
        for text, said in {
            "comand: x": 'Bad.yaml:3: error: unknown key "comand"',
            "command: x\n    command: y": 'Bad.yaml:4: error: "command" is given twice',
            "pig: x\n    command: y": "Bad.yaml:4: error: a mode has only one",
            "command: [x": "error: this is not YAML",
            "script: none.pig": "Bad.yaml:3: error: cannot read the script",
            "children: [Top]": "Bad.yaml:3: error: a cycle of children, from mode \"run\": Top -> Bad -> Top",
            "children: [None]": 'Bad.yaml:3: error: there is no job "None"',
            "children: [../Top]": "is not a job's name",
            "children: [{job: Good, mode: walk}]": 'Bad.yaml:3: error: the job "Good" has no mode "walk"',
            "children: &own [*own]": "Bad.yaml:3: error:",
            "periods: [year]": 'Bad.yaml:3: error: "periods" cannot have "year"',
            "days_of_month: [32]": 'cannot have "32"',
            "from: 2023-02-29": 'Bad.yaml:3: error: "from" needs a date',
            "params: {date: x}": 'Bad.yaml:3: error: a parameter cannot be called "date"',
            "pig: |\n      a = LOAD 'x';\n      b = FILTR a;": "Bad.yaml:5:",
        }.items():
            self.write("Bad.yaml", f"modes:\n  run:\n    {text}\n")
            self.assertIn(said, self.flow("Top", *DAY, status=6).stderr)
        self.assertNotIn("ran", self.listing())
        self.assertEqual(self.ran("Good", *DAY), ["Good 2024-03-04"])

    def test_a_job_that_is_not_found_is_shown_those_of_the_tree(self):
        self.assertIn("--tree", self.flow("Users", status=4).stderr)
        self.write("_tree.yaml", "params: {}")
        for name in "Users", "Daily::Diary":
            self.job(name, command="true")
        for typed, hint in [("users", 'Did you mean "Users"?'), ("Daily::Dairy", 'mean "Daily::Diary"?'),
                            ("Users.yaml", "Choose from: Users, Daily::Diary.")]:
            self.assertIn(hint, self.flow(typed, status=4).stderr)

    def test_bad_command_lines(self):
        self.write("A.yaml", "modes: {one: {}, two: {}}")
        self.flow("A", "--mode", "one")
        for line in "", "B", "A", "A --mode three":
            self.assertIn("error:", self.flow(*line.split(), status=4).stderr)
        for line in ("--period year", "--date 2024-02-30", "--date 2024-3-4", "--date 2024-03-04T07",
                     "--jobs 0", "--from 2024-03-04", "--from 2024-03-04 --to 2024-03-03", "-p x",
                     "--memory 1", "--what", "B", "--tree none", "--date"):
            self.assertIn("error:", self.flow("A", "--mode", "one", *line.split(), status=4).stderr)
