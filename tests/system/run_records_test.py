"""What a single script's run counts and records: --max-bad-rows, --profile's bad data, and -l."""

import json

from support import TrotterTest

SCRIPT = "a = LOAD 'in' AS (n:int);\nSTORE a INTO 'out';\nSTORE a INTO 'copy';"


class RunRecordsTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write("in", "1\nx\n3\ny\n")

    def test_max_bad_rows_commits_nothing_past_its_threshold(self):
        done = self.run_script(SCRIPT, "--max-bad-rows", 1, "--threads", 3, "--stress", 2, status=2)
        self.assertIn("bad data was met 2 times, and --max-bad-rows allows 1", done.stderr)
        self.assertEqual(self.listing(), ["in", "script.pig"])
        self.run_script(SCRIPT, "--max-bad-rows", 2)
        self.write("in", "z\n")
        self.run_script(SCRIPT, "--max-bad-rows", 0, "--overwrite", status=2)
        self.assertEqual(self.stored("out"), b"1\n\n3\n\n")
        for bad in "-1", "", "some":
            self.run_script(SCRIPT, "--max-bad-rows", bad, status=4)

    def test_the_profile_counts_bad_data(self):
        self.run_script(SCRIPT, "--profile=p.json")
        profile = json.loads((self.folder / "p.json").read_text())
        [cause] = profile["bad_data"]
        self.assertEqual(profile["bad_rows"], 2)
        self.assertEqual((cause["count"], cause["file"], cause["line"]), (2, "script.pig", 1))
        self.assertIn("int", cause["cause"])

    def test_the_log_gains_each_run(self):
        self.assertIn("(2 times)", self.run_script(SCRIPT, "-l", "run.log").stderr)
        self.run_script(SCRIPT, "-l", "run.log", status=2)
        self.assertRegex((self.folder / "run.log").read_text(),
                         r'(?s)load a: 4 rows.*\(2 times\).*stored "out".*run succeeded'
                         r'.*already exists.*run failed')

    def test_a_log_in_a_folder_or_nowhere(self):
        self.assertIn("cannot open the log", self.run_script(SCRIPT, "-l", "none/run.log", status=4).stderr)
        self.run_script(SCRIPT, "-l", ".")
        [log] = self.folder.glob("trotter_*.log")
        self.assertIn("run succeeded", log.read_text())
