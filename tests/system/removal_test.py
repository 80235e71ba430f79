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
        for path in ("base/$day;", "'base/${day}'", "base/$day/", "base/$day/mon", "base/$day$day",
                     "base/$day/*", "in.tsv base/$day", "base/{$day,tue}", f"$day{self.folder}/base"):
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
        self.assert_day_is_missed(f"exec -param old=$day{self.folder}/base clean.pig")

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


class LaterMistakeTest(RemovalTest):
    MISTAKE = "a = LOAD 'in.tsv' AS (amount:int);\nb = FILTER a BY ammount > 0;\n"

    def test_every_command_that_removes(self):
        for command in "rm base", "rmf base", "fs -rm -r base", "fs -rmr base", "mv base moved":
            with self.subTest(command):
                self.assert_refused(f"{command}\n{self.MISTAKE}", "ammount")

    def test_every_kind_of_mistake(self):
        for mistake, word in (("b = FOREACH a GENERATE NoSuch(n);", "NoSuch"), ("DUMP absent;", "absent"),
                              ("fs -nothing x", "-nothing"), ("REGISTER lost.so;", "lost.so"),
                              ("run lost.pig", "lost.pig"), ("%default day ''\nrmf other/$day", "day")):
            with self.subTest(mistake):
                done = self.run_script(f"a = LOAD 'in.tsv' AS (n);\nrmf base\n{mistake}", status=None)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(word, done.stderr)
                self.assertIn("base", self.listing())

    def test_past_other_work(self):
        self.assert_refused("rmf base\nx = LOAD 'in.tsv';\nSTORE x INTO 'base';\nexec;\nsh touch ran\n"
                            + self.MISTAKE, "ammount")
        self.assertNotIn("ran", self.listing())

    def test_past_a_load_of_what_is_stored_without_a_schema(self):
        self.assert_refused("rmf base\nx = LOAD 'in.tsv';\nSTORE x INTO 'base';\nexec;\n"
                            "a = LOAD 'base' AS (amount);\nb = FILTER a BY ammount > 0;", "ammount")

    def test_across_scripts(self):
        self.write("clean.pig", "rmf base")
        self.write("wrong.pig", self.MISTAKE)
        for script in ("run clean.pig\n" + self.MISTAKE, "rmf base\nexec wrong.pig",
                       "exec clean.pig\nrun wrong.pig"):
            with self.subTest(script):
                self.assert_refused(script, "ammount")

    def test_schema_that_is_yet_to_be_stored_is_no_mistake(self):
        for name in "old", "new":
            done = self.run_script(f"rmf out\na = LOAD 'in.tsv' AS ({name}:int);\n"
                                   "STORE a INTO 'out' USING PigStorage(',', '-schema');\nexec;\n"
                                   f"b = LOAD 'out';\nc = FOREACH b GENERATE {name};\nDUMP c;")
            self.assertEqual(done.stdout, "(2)\n")

    def test_schema_that_is_to_be_removed_is_no_mistake(self):
        self.run_script("a = LOAD 'in.tsv' AS (n:int);\nSTORE a INTO 'out' USING PigStorage(',', '-schema');")
        done = self.run_script("rmf out\na = FOREACH (LOAD 'in.tsv') GENERATE 3, 4;\nSTORE a INTO 'out';\n"
                               "exec;\nb = FOREACH (LOAD 'out') GENERATE $1;\nDUMP b;")
        self.assertEqual(done.stdout, "(4)\n")

    def test_script_that_is_yet_to_be_made_is_no_mistake(self):
        self.write("model.pig", "a = LOAD 'in.tsv';")
        for command in "cp model.pig made.pig", "sh cp model.pig made.pig":
            self.write("made.pig", "no statement")
            self.assertEqual(self.run_script(f"rmf base\n{command}\nrun made.pig\nDUMP a;").stdout, "(2)\n")

    def test_the_check_does_not_run_a_python_file_again(self):
        for name in "one", "two":
            self.write(name + ".py", f"import json, os\nprint('running {name}', os.path.exists('in.tsv'))\n"
                       "@outputSchema('n:int')\ndef f():\n    return 7\n")
        self.write("old", "")
        done = self.run_script("rmf old\nREGISTER one.py USING python AS p;\n"
                               "REGISTER two.py USING python AS q;\n"
                               "a = FOREACH (LOAD 'in.tsv') GENERATE p.f(), q.f() AS m;\nDUMP a;")
        self.assertEqual(done.stdout, "(7,7)\n")
        self.assertEqual(done.stderr, "running one True\nrunning two True\n")

    def test_a_python_file_sees_the_removal_before_it(self):
        for look in ["os.path.exists('old')", "'old' in os.listdir()", "glob.glob('ol?')",
                     "not os.system('test -f old')", "readable()"]:
            with self.subTest(look):
                self.write("old", "")
                self.write("f.py", "import glob, os\ndef readable():\n    try:\n        return open('old')\n"
                           "    except OSError:\n        return None\n"
                           f"seen = bool({look})\n@outputSchema('b:boolean')\ndef f():\n    return seen\n")
                done = self.run_script("rm old\nREGISTER f.py USING python AS p;\n"
                                       "a = FOREACH (LOAD 'in.tsv') GENERATE p.f();\nDUMP a;")
                self.assertEqual(done.stdout, "(false)\n")

    def test_the_check_leaves_no_trace(self):
        for name, number in ("one", 1), ("two", 2):
            self.write(name + ".py", f"@outputSchema('n:int')\ndef f():\n    return {number}\n")
        self.write("inner.pig", "m = named(a);\nDESCRIBE m;\n")
        self.write("quotes.pig", "%declare x `echo once >> log`")
        script = ("DEFINE named(r) RETURNS o { t = DISTINCT $r; $o = GROUP t ALL; };\n"
                  "REGISTER one.py USING python AS p;\na = LOAD 'in.tsv' AS (n:int);\nrmf base\nset later\n"
                  "b = FOREACH a GENERATE p.f();\nDUMP b;\nrun inner.pig\nset later 1\n"
                  "REGISTER two.py USING python AS p;\na = FOREACH a GENERATE p.f();\nDUMP a;\n"
                  "run quotes.pig\n")
        self.assertEqual(self.run_script(script).stdout,
                         "(1)\nm: {group: chararray,macro_named_t_0: {(n: int)}}\n(2)\n")
        self.assertEqual((self.folder / "log").read_text(), "once\n")
