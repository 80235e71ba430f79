"""The everyday functions, against Python's own, and where the cases do not reach."""

import random
import statistics
import zoneinfo
from datetime import datetime, timedelta, timezone

from support import TrotterTest


class EverydayTest(TrotterTest):
    def rows(self, script, *options):
        done = self.trotter(*options, "-e", script + " STORE r INTO '-';")
        return [line.split("\t") for line in done.stdout.splitlines()]

    def test_statistics_of_a_bag_that_spills(self):
        chance = random.Random(1)
        numbers = [10**9 + chance.randrange(60000) for _ in range(200001)]
        self.write("in", "\n" + "".join(f"{number}\n" for number in numbers))
        script = """t = LOAD 'in' AS (n:long); r = FOREACH (GROUP t ALL) GENERATE MEDIAN(t.n),
            QUANTILE(t.n, 0.123456), STDDEV(t.n), COUNT_DISTINCT(t.n),
            FIRST(t.n), LAST(t.n), APPROX_COUNT_DISTINCT(t.n);"""
        [row] = self.rows(script, "--memory", "16M", "--threads", "2")
        ordered = sorted(numbers)
        self.assertEqual(float(row[0]), statistics.median(numbers))
        self.assertAlmostEqual(float(row[1]), ordered[24691] + 0.2 * (ordered[24692] - ordered[24691]), 4)
        self.assertAlmostEqual(float(row[2]) / statistics.stdev(numbers), 1, 9)
        self.assertEqual([int(field) for field in row[3:6]], [len(set(numbers)), numbers[0], numbers[-1]])
        self.assertAlmostEqual(int(row[6]) / len(set(numbers)), 1, delta=0.03)
        sketch = "t = LOAD 'in' AS (n:long); r = FOREACH (GROUP t ALL) GENERATE APPROX_COUNT_DISTINCT(t.n);"
        self.assertEqual(self.rows(sketch, "--threads", "2"), [row[6:]])

    def test_a_day_starts_by_its_zones_clocks(self):
        # São Paulo skipped a midnight in November 2018, and Havana repeated one.
        for name in ("America/Sao_Paulo", "America/Havana", "Europe/London"):
            zone = zoneinfo.ZoneInfo(name)
            first = datetime(2018, 10, 25, tzinfo=timezone.utc)
            hours = [first + timedelta(hours=hour) for hour in range(400)]
            starts = {}
            for hour in hours:
                starts.setdefault(hour.astimezone(zone).date(), hour)
            self.write("in", "".join(f"{int(hour.timestamp()) * 1000 + 1234}\n" for hour in hours[30:]))
            rows = self.rows(f"SET pig.datetime.default.tz '{name}'; t = LOAD 'in' AS (at:long);"
                             "r = FOREACH t GENERATE DATE_TRUNC(ToDate(at), 'day');")
            expected = [starts[hour.astimezone(zone).date()].astimezone(zone) for hour in hours[30:]]
            texts = [start.isoformat(timespec="milliseconds").replace("+00:00", "Z") for start in expected]
            self.assertEqual([row[0] for row in rows], texts)

    def test_awkward_arguments(self):
        self.write("in", '0.5\t10\t9\t{"a b":{"c":[1, {"d":2}]}}\tftp://me:pw@[::1]:21?x#\n')
        for call, expected in [
            ('NULLIF($0, 0)', '0.5'),
            ('GREATEST($1, $2)', '10.0'),
            ('COALESCE(null, 1, 2L)', '1'),
            ('LEAST(2BI, 1.5)', '1.5'),
            ('MEDIAN({(1.5BD), (2.5BD)})', '2.0'),
            ('JSON_VALUE($3, \'$["a b"].c\')', '[1, {"d":2}]'),
            ('JSON_VALUE($3, \'$."a b".c[1].d\')', '2'),
            ("URL_PART($4, 'host')", '[::1]'),
            ("URL_PART($4, 'port')", '21'),
            ("URL_PART($4, 'path')", ''),
            ("FIRST({(1, 'a'), (2, 'b')})", '(1,a)'),
        ]:
            with self.subTest(call):
                self.assertEqual(self.rows(f"t = LOAD 'in'; r = FOREACH t GENERATE {call};"), [[expected]])

    def test_mistakes_are_named(self):
        self.write("in", "0.5\n")
        for call, status, message in [
            ('QUANTILE({(1)}, 90)', 2, 'from 0 to 1'),
            ("COALESCE(1, 'a')", 6, 'in common'),
            ("JSON_VALUE('{}', 'a.b')", 2, 'is not a path'),
            ('COALESCE($0, 0)', 2, 'fraction'),
            ("URL_PART('a', 'domain')", 2, 'no part'),
            ("TryToDate('soon')", 2, 'not a date'),
            ("SESSIONIZE({(1)}, 'PT1M')", 6, 'must be a datetime'),
        ]:
            with self.subTest(call):
                script = f"t = LOAD 'in'; r = FOREACH t GENERATE {call}; DUMP r;"
                done = self.trotter("--strict", "-e", script, status=status)
                self.assertIn(message, done.stderr)
