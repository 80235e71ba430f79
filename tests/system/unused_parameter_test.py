"""A -p that the script never uses."""

from support import TrotterTest


class UnusedParameterTest(TrotterTest):
    def test_it_is_counted(self):
        done = self.run_script("%default least 0\nmkdir d$least$used", "-p", "leest=3", "-p", "used=1")
        self.assertIn("-p leest", done.stderr)
        self.assertNotIn("-p used", done.stderr)
        self.assertIn("d01", self.listing())

    def test_strict_fails_before_anything_runs(self):
        self.write("inner.pig", "mkdir made")
        for script in "mkdir made", "mkdir made\nrun inner.pig", "%declare day 2\nmkdir made $day":
            with self.subTest(script):
                self.assertIn("-p day", self.run_script(script, "--strict", "-p", "day=1", status=2).stderr)
                self.assertNotIn("made", self.listing())

    def test_any_use_will_do(self):
        self.write("inner.pig", "mkdir $day")
        for script in ("run inner.pig", "sh true\nexec inner.pig", "IMPORT 'inner.pig';",
                       "DEFINE m() RETURNS r { $r = LOAD '$day'; };\na = m();"):
            with self.subTest(script):
                self.assertEqual(self.run_script(script, "--strict", "-p", "day=1").stderr, "")
        self.run_script("mkdir $path", "--strict", "-p", "day=1", "-p", "path=d$day")
