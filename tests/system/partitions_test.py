"""Folders named key=value: as columns, pruned by a FILTER, written, joined and replaced."""

import os

from support import TrotterTest

LOAD = "r = LOAD 'sales' USING PigStorage('\\t', '-partitions') AS (item:chararray, n:int);"
STORE = ("r = LOAD 'in' AS (dt:chararray, site:chararray, n:int);"
         "STORE r INTO 'out' USING ORC('partition={}');")
MULTI = "r = LOAD 'in'; STORE r INTO 'out' USING MultiStorage('out', '0,1');"


class PartitionTest(TrotterTest):
    def rows(self, script, *args):
        return self.run_script(script, *args).stdout.splitlines()

    def partitions(self):
        top = self.folder / "out"
        return sorted(str(file.parent.relative_to(top)) for file in top.rglob("*0000*") if file.is_file())


class LoadTest(PartitionTest):
    def setUp(self):
        super().setUp()
        self.write("sales/day=1/site=a/part", "rope\t1\n")
        self.write("sales/day=1/site=b%2Fc/part", "tar\t2\n")
        self.write("sales/day=2/site=a/part", "oar\t3\n")
        self.write("sales/day=3/site=__HIVE_DEFAULT_PARTITION__/part", "sail\t4\n")

    def test_folders_are_the_last_columns(self):
        expected = ["(rope,1,1,a)", "(tar,2,1,b/c)", "(oar,3,2,a)", "(sail,4,3,)"]
        self.assertEqual(self.rows(LOAD + "DESCRIBE r; DUMP r;"),
                         ["r: {item: chararray,n: int,day: chararray,site: chararray}"] + expected)
        self.assertEqual(self.rows("r = LOAD 'sales' USING PigStorage('\\t', '-partitions'); DUMP r;"),
                         expected)
        self.assertEqual(self.rows("r = LOAD 'sales/day=2'; DUMP r;"), ["(oar,3)"])

    def test_as_gives_a_column_its_place_and_type(self):
        script = ("r = LOAD 'sales' USING PigStorage('\\t', '-partitions') AS (item, day:int, n:int);"
                  "DESCRIBE r; s = FILTER r BY day + 1 == 3; DUMP s;")
        self.assertEqual(self.rows(script),
                         ["r: {item: bytearray,day: int,n: int,site: chararray}", "(oar,2,3,a)"])

    def test_a_key_becomes_a_name(self):
        self.write("odd/order=1/event-day=2/part", "x\n")
        self.assertEqual(self.rows("r = LOAD 'odd' USING PigStorage(',', '-partitions') AS (a); DESCRIBE r;"),
                         ["r: {a: bytearray,order_: chararray,event_day: chararray}"])

    def test_any_pure_condition_keeps_a_folder_from_being_listed(self):
        (self.folder / "sales/day=2/broken").symlink_to("nowhere")
        self.run_script(LOAD + "DUMP r;", status=2)
        for steps, expected in [
            ("s = FILTER r BY (int)day % 2 == 1 AND n > 1;", ["tar", "sail"]),
            ("s = FILTER r BY day MATCHES '[13]' AND site IS NULL;", ["sail"]),
            ("s = FILTER r BY (day == '1' AND n == 2) OR day == '3';", ["tar", "sail"]),
            ("f = FOREACH r GENERATE item, CONCAT('d', day) AS d; s = FILTER f BY d == 'd3';", ["sail"]),
            ("SPLIT r INTO a IF day < '2', b IF day > '2'; s = UNION a, b;", ["rope", "tar", "sail"]),
            ("s = FILTER r BY day == '9';", []),
        ]:
            for args in ([], ["--no-rewrites"]):
                with self.subTest(steps, args=args):
                    found = self.rows(LOAD + steps + "t = FOREACH s GENERATE item; DUMP t;", *args)
                    self.assertCountEqual(found, [f"({item})" for item in expected])

    def test_a_partition_that_any_reader_wants_is_read(self):
        self.assertEqual(len(self.rows(LOAD + "s = FILTER r BY day == '1' OR n == 3; DUMP s;")), 3)
        self.run_script(LOAD + "s = FILTER r BY day == '1'; STORE s INTO 'a'; STORE r INTO 'b';")
        self.assertEqual(self.stored("b").count(b"\n"), 4)

    def test_bad_data_in_a_folder_name_is_counted(self):
        self.write("sales/day=x/site=a/part", "pitch\t5\n")
        result = self.run_script(LOAD + "s = FILTER r BY (int)day == 2; DUMP s;")
        self.assertEqual(result.stdout, "(oar,3,2,a)\n")
        self.assertIn("became null", result.stderr)


class SchemaTest(PartitionTest):
    def setUp(self):
        super().setUp()
        self.write("in", "1\t2\t3\n")
        self.run_script("a = LOAD 'in' AS (x:int, y:int); b = LOAD 'in' AS (x:int, y:int, extra:int);"
                        "STORE a INTO 't/d=1' USING ORC(); STORE b INTO 't/d=2' USING ORC();"
                        "STORE a INTO 't/d=3' USING ORC();")

    def test_a_column_from_elsewhere_fails_only_whole_rows(self):
        for args in ([], ["--no-rewrites"]):
            for steps in ["s = FILTER r BY x > 0; DUMP s;", "s = FOREACH r GENERATE *, 1; DUMP s;",
                          "s = GROUP r BY x; DUMP s;", "STORE r INTO 'out' USING ORC('partition=x');"]:
                with self.subTest(steps, args=args):
                    failed = self.run_script("r = LOAD 't';" + steps, *args, status=2)
                    self.assertIn('"extra"', failed.stderr)
            self.assertEqual(len(self.rows("r = LOAD 't'; s = FOREACH r GENERATE x,y,d; DUMP s;", *args)), 3)
            count = "r = LOAD 't'; s = FOREACH (GROUP r ALL) GENERATE COUNT_STAR(r); DUMP s;"
            self.assertEqual(self.rows(count, *args), ["(3)"])

    def test_the_schema_can_come_from_every_partition(self):
        self.assertEqual(self.rows("SET trotter.load.every.partition true; r = LOAD 't'; DUMP r;"),
                         ["(1,2,,1)", "(1,2,3,2)", "(1,2,,3)"])

    def test_a_folder_wins_over_a_column_of_its_name(self):
        self.run_script("a = LOAD 'in' AS (x:int, y:int); STORE a INTO 'u/x=7' USING ORC();")
        self.assertEqual(self.rows("r = LOAD 'u'; DUMP r; s = LOAD 'u' AS (x:int, b); DUMP s;"),
                         ["(2,7)", "(7,2)"])

    def test_only_the_nested_fields_that_are_read_are_asked_for(self):
        self.write("in", "(1,2)\t{(3,4,5),(6,7,8)}\n")
        self.run_script("a = LOAD 'in' AS (t:(a:int, b:int), g:{(c:int, d:int, e:int)});"
                        "STORE a INTO 'n' USING ORC();")
        for items, reads, row in [
            ("{ f = FILTER g BY c > t.b + 1; GENERATE SUM(f.e); }", "t.(b), g.(c, e)", "(8)"),
            ("GENERATE t, COUNT_STAR(g);", "t, g.()", "((1,2),2)"),
        ]:
            lines = self.rows(f"r = LOAD 'n'; s = FOREACH r {items} EXPLAIN s; DUMP s;")
            self.assertIn("reads " + reads, [line.strip() for line in lines])
            self.assertEqual(lines[-1], row)

    def test_a_script_that_names_no_such_format_loads_no_plugin(self):
        self.write("text/part-0", "a\n")
        self.write("text.tsv", "a\n")
        for location, loads in [("text", False), ("text.tsv", False), ("t/d=1", True)]:
            result = self.run_script(f"r = LOAD '{location}'; DUMP r;", env={"LD_DEBUG": "files"})
            self.assertEqual("dynamically loaded" in result.stderr, loads)


class StoreTest(PartitionTest):
    def store(self, rows, *args, script=STORE.format("dt,site"), **options):
        self.write("in", rows)
        return self.run_script(script, *args, **options)

    def test_any_value_loads_back(self):
        values = ["a/b", "50%", "x=y:z", "..", "__HIVE_DEFAULT_PARTITION__", "\u00e5 b", ""]
        self.store("".join(f"{value}\ts\t1\n" for value in values))
        self.assertIn("dt=x%3Dy%3Az/site=s", self.partitions())
        self.assertCountEqual(self.rows("r = LOAD 'out'; DUMP r;"), [f"(1,{value},s)" for value in values])

    def test_only_the_partitions_that_are_written_are_replaced(self):
        for script in [STORE.format("dt,site"), MULTI]:
            with self.subTest(script):
                field = "$2" if script == MULTI else "n"
                numbers = f"r = LOAD 'out'; s = FOREACH r GENERATE {field}; DUMP s;"
                self.store("jan\thill\t1\njan\tvale\t2\n", script="rmf out;" + script)
                self.store("feb\thill\t3\n", script=script)
                refused = self.store("apr\thill\t4\njan\tvale\t5\n", script=script, status=2)
                self.assertRegex(refused.stderr, 'partition ".*jan/.*vale"')
                self.assertEqual(self.rows(numbers), ["(3)", "(1)", "(2)"])
                vale = self.folder / "out" / self.partitions()[-1]
                vale.chmod(0o700)
                self.store("apr\thill\t4\njan\tvale\t5\n", "--overwrite", script=script)
                self.assertEqual(self.rows(numbers), ["(4)", "(3)", "(1)", "(5)"])
                self.assertEqual(vale.stat().st_mode & 0o777, 0o700)
                self.assertEqual(self.listing(), ["in", "out", "script.pig"])

    def test_other_folders_are_not_joined(self):
        self.write("out/jan/hill/notes", "mine")
        self.store("jan\thill\t1\n", "--overwrite", script=MULTI, status=2)
        self.assertEqual(os.listdir(self.folder / "out/jan/hill"), ["notes"])
        self.store("jan\thill\t1\n", script="rmf out; r = LOAD 'in'; STORE r INTO 'out';")
        self.store("jan\thill\t1\n", status=2)
        self.store("jan\thill\t1\n", "--overwrite")
        self.assertEqual(self.partitions(), ["dt=jan/site=hill"])
        self.assertIn("other columns", self.run_script(STORE.format("site"), "--overwrite", status=2).stderr)

    def test_bad_columns_are_refused(self):
        for columns, reason in [("day", "no such field"), ("dt,dt", "twice"), ("dt,site,n", "every field"),
                                ("", "no such field")]:
            self.assertIn(reason, self.store("", script=STORE.format(columns), status=6).stderr)

    def test_many_partitions_keep_their_order_on_any_threads(self):
        rows = "".join(f"{i * 7 % 300}\ts\t{i}\n" for i in range(6000))
        found = []
        for args in (["--threads", "1"], ["--threads", "3", "--memory", "32M", "--batch-rows", "7"]):
            self.store(rows, "--overwrite", *args)
            self.assertEqual(len(self.partitions()), 300)
            found.append(self.rows("r = LOAD 'out'; s = FOREACH r GENERATE n; DUMP s;"))
        self.assertEqual(found, 2 * [[f"({i})" for i in sorted(range(6000), key=lambda i: str(i * 7 % 300))]])
