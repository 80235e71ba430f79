"""Credentials are neither shown nor saved."""

from terminal import TerminalTest

SET = "SET fs.s3a.secret.key 'hunter2';"


class SecretsTest(TerminalTest):
    def test_listings_and_plans(self):
        self.write("local/in?sig=hunter2", "a\n")
        script = f"{SET} SET colour red; a = LOAD 'https://web/in?sig=hunter2';\nset\nhistory\nexplain a;"
        shown = self.run_script(script, "--map-path", "https://web=local").stdout
        self.assertIn("fs.s3a.secret.key=********\ncolour=red\n", shown)
        self.assertGreaterEqual(shown.count("https://web/in?***"), 2)
        self.assertNotIn("hunter2", shown)

    def test_the_history_file(self):
        shell = self.shell()
        shell.enter(SET)
        shell.send("\x04")
        self.assertEqual(shell.wait(), 0)
        saved = (self.folder / ".trotter_history").read_text()
        self.assertIn("'*******'", saved)
        self.assertNotIn("hunter2", saved)
