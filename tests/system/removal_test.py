"""What keeps a mistake from removing files. Every path lies in the test's scratch folder."""

from support import TrotterTest


class RemovalTest(TrotterTest):
    def setUp(self):
        super().setUp()
        self.write("base/mon/part-m-00000", "1\n")
        self.write("base/_SUCCESS", "")
        self.write("in.tsv", "2\n")

    def assert_refused(self, script, word, *args):
        done = self.run_script(script, *args, status=6)
        self.assertIn(word, done.stderr)
        self.assertTrue((self.folder / "base/mon/part-m-00000").exists())


class EmptyParameterTest(RemovalTest):
    def assert_day_is_missed(self, script, *args, value=""):
        with self.subTest(script):
            self.assert_refused(script, 'parameter "day" is empty', "-p", "day=" + value, *args)

    def test_every_command_that_removes(self):
        for command in "rm", "rmf", "fs -rm -r -f", "fs -rmr", "fs -rmdir":
            self.assert_day_is_missed(command + " base/$day")
        self.assert_day_is_missed("mv base/$day elsewhere")

    def test_every_place_in_the_path(self):
        for path in ("base/$day;", "'base/${day}'", "base/$day/", "base/$day/mon", "base/$day$day", "base/$day/*",
                     "in.tsv base/$day", "base/{$day,tue}", f"$day{self.folder}/base"):
            self.assert_day_is_missed("fs -rm -r " + path)
        self.assertTrue((self.folder / "in.tsv").exists())

    def test_blank_value(self):
        self.assert_day_is_missed("rmf base/$day", value=" ")

    def test_through_other_parameters(self):
        self.assert_day_is_missed("%declare old 'base/$day'\n%declare same '$old'\nrmf $same")
        self.assert_day_is_missed("%declare part '$day'\nrmf base/$part")
        self.assert_day_is_missed("rmf $old", "-p", "old=base/$day")
        self.assert_refused("%declare day `true`\nrmf base/$day", '"day" is empty')

    def test_through_a_script_that_is_run(self):
        self.write("clean.pig", "rmf $old")
        self.assert_day_is_missed("run -param old=base/$day clean.pig")

    def test_store_that_overwrites(self):
        load = "a = LOAD 'in.tsv';\n"
        self.assert_day_is_missed(load + "STORE a INTO 'base/$day';", "--overwrite")
        self.assert_day_is_missed(load + "STORE a INTO 'base/$day' USING PigStorage(',', '-overwrite true');")
        self.assert_day_is_missed(load + "DEFINE save(r, out) RETURNS void { STORE $r INTO '$out'; };\n"
                                  "save(a, 'base/$day');", "--overwrite")

    def test_what_removes_nothing_more_is_allowed(self):
        self.run_script("%declare old 'base/mon$day'\nrmf $old $day base/${day}tue\nmkdir new/$day\n"
                        "a = LOAD 'in.tsv';\nSTORE a INTO 'out/$day';", "-p", "day=")
        self.assertEqual([path.name for path in (self.folder / "base").iterdir()], ["_SUCCESS"])
        self.assertEqual(self.stored("out"), b"2\n")
