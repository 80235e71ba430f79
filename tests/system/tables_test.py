"""CSV() and JSON(), on inputs that are too large or too odd for a case."""

import csv
import io
import json
import random

from support import TrotterTest


class TableTest(TrotterTest):
    def rows(self, path, loader, *args, **options):
        script = f"t = LOAD '{path}' USING {loader}; STORE t INTO '-' USING JSON();"
        lines = self.run_script(script, *args, **options).stdout.split("\n")[:-1]
        return [json.loads(line) for line in lines]

    def refusal(self, path, loader):
        script = f"t = LOAD '{path}' USING {loader}; STORE t INTO 'out' USING JSON();"
        done = self.run_script(script, status=2)
        self.assertNotIn("out", self.listing())
        return done.stderr


def awkward_text(chance):
    pieces = ['"', ",", "\n", "\r\n", "é", " ", "word", "\\", "}\n{", "]"]
    return "x" + "".join(chance.choices(pieces, k=chance.randrange(12)))


class CsvTest(TableTest):
    def load(self, content, options=""):
        self.write("in.csv", content)
        return self.rows("in.csv", f"CSV({options})")

    def column(self, *values):
        return [row["v"] for row in self.load("k,v\n" + "".join(f'a,"{value}"\n' for value in values))]

    def test_agrees_with_python_across_blocks(self):
        chance = random.Random(1)
        rows = [{"n": n, "a": awkward_text(chance), "b": awkward_text(chance)} for n in range(16000)]
        for dialect, options in [({}, ""), ({"doublequote": False, "escapechar": "\\"}, r"'escape=\\'")]:
            text = io.StringIO()
            writer = csv.DictWriter(text, ["n", "a", "b"], **dialect)
            writer.writeheader()
            writer.writerows(rows)
            self.assertTrue(self.load(text.getvalue(), options) == rows, options)
        self.assertTrue(self.load(text.getvalue().encode("utf-16"), options + ", 'encoding=UTF-16'") == rows)

    def test_plain_text_with_a_late_exception(self):
        chance = random.Random(3)
        for late in '"', "\r", "'":
            rows = [{"n": chance.randrange(10 ** (n % 18 + 1)), "a": "é,\n"[: n % 4] + "x" * (n % 7 + 1)}
                    for n in range(2000)]
            rows[1500]["a"] += late
            text = io.StringIO()
            writer = csv.DictWriter(text, ["n", "a"], quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)
            self.assertTrue(self.load(text.getvalue()) == rows, late)
            self.write("in.csv", text.getvalue() + "1,2,3\n")
            self.assertIn(f"line {len(text.getvalue().splitlines()) + 1} of", self.refusal("in.csv", "CSV()"))

    def test_what_is_stored_loads_back_equal(self):
        texts = ["", None, "=1+1", "'=1+1", "-2", "@SUM(A1)", "a;b", "NA", " x ", '"', "a\r\nb", "\r"]
        reals = [1e-7, 9e-8, 1e21, 1.5e21, -0.0, 1.2345678901234567e20, 5e-324, 1 / 3, 1e7, None,
                 -2.5e-5, 4.0]
        pairs = [{"s": s, "x": x} for s, x in zip(texts, reals)]
        for rows in [pairs, [{"s": s} for s in texts], [{"s": "a;b;c"}] * 3]:
            self.write("in.json", json.dumps(rows))
            for out in "out.csv", "out.tsv":
                self.run_script(f"t = LOAD 'in.json' USING JSON(); STORE t INTO '{out}' USING CSV();")
                self.assertEqual(self.rows(out, "CSV()"), rows)
                stored = (self.folder / out).read_text()
                self.assertNotRegex(stored, r"(?m)^[=@]")
                self.assertEqual("\t" in stored, out == "out.tsv" and "x" in rows[0])
                (self.folder / out).unlink()

    def test_stray_and_padded_quotes(self):
        self.assertEqual(self.load('a,b\n9" tile, "x,y" \n5",z\n'),
                         [{"a": '9" tile', "b": "x,y"}, {"a": '5"', "b": "z"}])

    def test_titles(self):
        for title in "Report,,\n,,\n", "Sales, north, 2024, final\n\n", "Account:,12\n\n", "# a note\n":
            self.assertEqual(self.load(title + "a,b,c\nx,1,2\ny,3,4\n")[0], {"a": "x", "b": 1, "c": 2}, title)
        self.assertEqual(self.load(",n\nx,1\n"), [{"c0": "x", "n": 1}])
        self.assertEqual(self.load('"open\na;b\n1;2', "'skip=1'"), [{"a": 1, "b": 2}])

    def test_a_narrow_header_is_not_taken_for_a_title(self):
        for content in ("a,b\n1,2,3\n4,5,6\n", "a,b\nx,y,z\np,q,r\n", "name\nSmith, J\nDoe, A\n",
                        "price\n1,5\n2,5\n"):
            self.write("in.csv", content)
            self.assertIn('line 2 of "in.csv" has', self.refusal("in.csv", "CSV()"))

    def test_what_a_number_would_lose_stays_text(self):
        for values in (["1,250", "3"], ["+4915112345678"], ["9007199254740993", "0.5"], ["1e999"],
                       ["2024-02-30"], ["0.1234567890123456789"], ["1,5", "1.5"], ["9223372036854775808"]):
            self.assertEqual(self.column(*values), values)
        self.assertEqual(self.column("-9223372036854775808", " 7 "), [-2**63, 7])
        self.assertEqual(self.column("03/25/2024 7:05"), ["2024-03-25T07:05:00.000Z"])

    def values_and_report(self, content, options=""):
        self.write("in.csv", content)
        done = self.run_script(f"t = LOAD 'in.csv' USING CSV({options}); STORE t INTO '-' USING JSON();")
        return [json.loads(line)["v"] for line in done.stdout.splitlines()], done.stderr

    def cells(self, values, options="", other="a", delimiter=","):
        lines = [f"k{delimiter}v", *(f'"{other}"{delimiter}"{value}"' for value in values)]
        return self.values_and_report("\n".join(lines), options)

    def test_formats_that_read_one_way(self):
        day = "2024-03-05T00:00:00.000Z"
        for values, more, expected in [
            (["1,234.75", "-12,000", "3", "NA"], {}, [1234.75, -12000.0, 3.0, None]),
            (["1,234,567", "250"], {}, [1234567, 250]),
            (["1.234,75", "0,5"], {}, [1234.75, 0.5]),
            (["1 200", "7", "12\u202f345", "1\u2019000"], {}, [1200, 7, 12345, 1000]),
            (["\u22127", "１２"], {}, [-7, 12]),
            (["1,200", "3"], {"other": "0.5"}, [1200, 3]),
            (["1,200", "250,000"], {"other": "1,234.5"}, [1200, 250000]),
            (["1.200", "3"], {"other": "0,5", "delimiter": ";"}, [1200, 3]),
            (["1,200"], {"options": "'decimal=.'"}, [1200]),
            (["1,200"], {"delimiter": ";"}, [1.2]),
            (["5 Mar 2024", "05-MAR-2024", "March 5, 2024", "2024-03-05"], {}, [day] * 4),
        ]:
            self.assertEqual(repr(self.cells(values, **more)), repr((expected, "")), values)

    def test_a_doubtful_column_stays_text_and_says_why(self):
        for values, more, words, repair, repaired in [
            (["3", "1,250"], {}, "fraction or a group", "decimal=.", [3, 1250]),
            (["52.520", "48.137"], {"other": "0,5", "delimiter": ";"}, "fraction or",
             "decimal=.", [52.52, 48.137]),
            (["$1,234.50", "(7)", "7-", "-€2", "5 %"], {}, "currency", "types=v:double",
             [1234.5, -7, -7, -2, 5]),
            (["101,102,103", "104"], {}, "codes, lists", "types=v:long", [101102103, 104]),
            (["12 345 678"], {}, "codes, lists", "types=v:long", [12345678]),
            (["10.100.200.250"], {"other": "0,5"}, "codes, lists", "types=v:long", [10100200250]),
            (["kg", "1", "2", "3"], {}, "others' type", "types=v:long", [None, 1, 2, 3]),
            (["01/02/2024"], {}, "day or the month", "date=dd/MM/yyyy", ["2024-02-01T00:00:00.000Z"]),
        ]:
            loaded, report = self.cells(values, **more)
            self.assertEqual(loaded, values)
            self.assertRegex(report, rf"(?s){words}.* in.csv:[23],.*'{repair}'")
            self.assertEqual(self.cells(values, f"'{repair}'", **more)[0], repaired)
            self.assertEqual(self.cells(values, "'types=v:chararray'", **more), (values, ""))

    def test_units_stay_and_are_reported(self):
        loaded, report = self.cells(["3", "5.5 °C", "1,200 kg"])
        self.assertEqual(loaded, ["3", "5.5 °C", "1,200 kg"])
        self.assertRegex(report, r"(?s)with a unit.*2 times.*in.csv:3")

    def test_plain_text_brings_no_warning(self):
        for values in (["1", "2", "3", "007"], ["a", "b", "1"], ["10.1.2.3"], ["1,23,4"], ["0,123,456"],
                       ["(7", "--7", "$5%"], ["31 Feb 2024"], ["5 Marc 2024"]):
            self.assertEqual(self.cells(values), (values, ""))

    def test_totals_are_dropped_only_when_asked(self):
        content = 'year,note,v\n2023,a,1\n2024,,2\n2025,Total,4\n,"Subtotal:",7\nGRAND TOTAL,,7\n'
        values, report = self.values_and_report(content)
        self.assertEqual(values, [1, 2, 4, 7, 7])
        self.assertRegex(report, r"(?s)like totals .*2 times.*in.csv:5.*'totals=drop'")
        self.assertEqual(self.load(content, "'totals=drop'")[1:],
                         [{"year": 2024, "note": None, "v": 2}, {"year": 2025, "note": "Total", "v": 4}])
        self.assertEqual(self.values_and_report("k,v\nTotal,1\n", "'totals=keep'"), ([1], ""))
        self.assertEqual(self.values_and_report("k,c,v\nTotal,FR,1\nSumo,,2\n", "'totals=drop'"),
                         ([1, 2], ""))

    def test_what_surrounds_a_typed_table(self):
        self.assertEqual(self.values_and_report("```csv\nv,k\n1,a\n```\n"), ([1], ""))
        self.assertEqual(self.values_and_report("k, v\n1, a b\n2, \n"), (["a b", None], ""))
        self.assertEqual(self.values_and_report("k,v\n1, a b\n"), ([" a b"], ""))
        values, report = self.values_and_report("k,v\na,1\n,\n")
        self.assertEqual(values, [1, None])
        self.assertIn("delimiters alone", report)

    def test_a_first_row_of_data_is_not_lost_in_silence(self):
        self.assertRegex(self.values_and_report("v,7\nb,8\n")[1],
                         r"(?s)taken for the header.*in.csv:1.*header=false")
        self.assertEqual(self.values_and_report("v,2024\nb,8\n", "'header=true'"), (["b"], ""))
        self.assertEqual(self.values_and_report("v,2024\n1,8\n"), ([1], ""))
        self.write("two/a.csv", "ann,web\nbo,app\n")
        self.write("two/b.csv", "cy,app\ndi,web\n")
        self.assertRegex(self.refusal("two", "CSV()"), r"(?s)b.csv.* shares few names.*header=false")
        self.assertEqual([len(self.rows("two", f"CSV('header={has}')")) for has in ("true", "false")], [2, 4])
        self.write("two/a.csv", "06:12,ann,web\n")
        self.write("two/b.csv", "07:30,cy,web\n")
        self.assertIn("shares few names", self.refusal("two", "CSV()"))

    def test_declared_types(self):
        self.assertEqual(self.load("a;b;c\n007;1,5;1\nx;2;2\n", "'types=a:int, b:float, c:chararray'"),
                         [{"a": 7, "b": 1.5, "c": "1"}, {"a": None, "b": 2.0, "c": "2"}])

    def test_refusals_name_the_cause(self):
        for content, options, words in [
            (b"a,b\n1,2\nK\xf6ln,3\n", "", r"(?s)line 3 .* not UTF-8.*encoding="),
            ('a,b\n"x\ny",2\n3,"cut\n', "", "line 4 .* never closed"),
            (b"a\n\xff\n", "'encoding=ASCII'", "not ASCII"),
        ]:
            self.write("in.csv", content)
            self.assertRegex(self.refusal("in.csv", f"CSV({options})"), words)

    def test_a_pipe_gives_untyped_fields(self):
        rows = self.rows("-", "CSV() AS (s:chararray, n:int)", input='Title\n\na;b\n"x\ny";2\n')
        self.assertEqual(rows, [{"s": "x\ny", "n": 2}])

    def test_without_using_it_is_pig_storage(self):
        self.write("in.csv", "a,b\n1,2\n")
        self.run_script("t = LOAD 'in.csv'; STORE t INTO 'out.json';")
        self.assertEqual(self.stored("out.json"), b"a,b\n1,2\n")

    def test_a_misfit_beyond_the_look_is_an_error(self):
        self.write("in.csv", "n,s\n" + f"1,{'x' * 1021}\n" * 67000 + "2.5,y\n")
        script = "t = LOAD 'in.csv' USING CSV(%s); r = FOREACH (GROUP t ALL) GENERATE SUM(t.n); DUMP r;"
        self.assertRegex(self.run_script(script % "", status=2).stderr, r"(?s)line 67002 .*'types=n:double'")
        self.assertEqual(self.run_script(script % "'types=n:double'").stdout, "(67002.5)\n")


class JsonTest(TableTest):
    def load(self, content, schema=""):
        self.write("in.json", content)
        return self.rows("in.json", f"JSON({schema})")

    def test_each_layout_across_blocks(self):
        chance = random.Random(2)
        rows = [{"n": n, "at": {"s": awkward_text(chance)}, "grid": [[n], []]} for n in range(8000)]
        for text in (json.dumps(rows), json.dumps(rows, indent=0), "\n".join(map(json.dumps, rows)),
                     "".join(map(json.dumps, rows)), "\r\n".join(json.dumps(row, indent=0) for row in rows)):
            self.assertTrue(self.load(text) == rows, text[:40])
        self.write("in.json", json.dumps(rows)[:-1])
        self.assertIn("ends inside its array", self.refusal("in.json", "JSON()"))

    def test_keys_that_clean_alike_stay_apart(self):
        self.assertEqual(self.load('{"a b":1,"a_b":2,"\\u0000":3}\n{"a_b":4}'),
                         [{"a_b": 1, "a_b_2": 2, "c2": 3}, {"a_b": None, "a_b_2": 4, "c2": None}])

    def test_rows_that_are_not_objects(self):
        self.assertEqual(self.load('[1, {"a":2}, 12345678901234567890]'),
                         [{"value": "1"}, {"value": '{"a":2}'}, {"value": "12345678901234567890"}])

    def test_a_schema_takes_clean_names_and_maps(self):
        self.assertEqual(self.load('{"Größe cm":"7","m":{"k":1,"k":2}}', "'Größe_cm:int, m:map[long]'"),
                         [{"Größe_cm": 7, "m": {"k": 2}}])

    def test_bad_text_names_its_line(self):
        for content in '{"a":1}\n{"a":}\n{"a":3}\n', '[{"a":1}\n{"a":2}]', '[1\n,]':
            self.write("in.json", content)
            self.assertIn('line 2 of "in.json"', self.refusal("in.json", "JSON()"))

    def test_what_people_add_to_json_is_named(self):
        for content, words in [('[{"a":1},]', "no comma"), ('{"a":"#",}', "no comma"),
                               ("// x\n{}", "no comments"), ("```json\n{}\n```", "Markdown"),
                               ("{'a':1}", "double quotes")]:
            self.write("in.json", content)
            self.assertIn(words, self.refusal("in.json", "JSON()"))

    def test_what_is_new_beyond_the_look(self):
        self.write("in.json", f'{{"n":1,"m":1,"s":"{"x" * 1004}"}}\n' * 67000 + '{"n":2,"m":"x","late":1}\n')
        script = "t = LOAD 'in.json' USING JSON(); r = FOREACH (GROUP t ALL) GENERATE SUM(t.%s); DUMP r;"
        self.assertEqual(self.run_script(script % "n").stdout, "(67002)\n")
        self.assertIn('line 67001 of "in.json" has x for "m"', self.run_script(script % "m", status=2).stderr)
