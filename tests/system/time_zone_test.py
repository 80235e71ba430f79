"""The default time zone comes from the property, or else from TZ."""

import os
import shutil

from support import TrotterTest

SCRIPT = "a = LOAD 'in.tsv' AS (t:datetime); b = FOREACH a GENERATE t, ToString(t, 'z'); DUMP b;"


class DefaultZoneTest(TrotterTest):
    def loaded(self, zone, *args):
        self.write("in.tsv", "2020-07-01\n")
        return self.run_script(SCRIPT, *args, env={"TZ": zone}).stdout

    def test_each_form_of_tz(self):
        for zone in ("Europe/Paris", ":Europe/Paris", "/usr/share/zoneinfo/Europe/Paris",
                     "CET-1CEST,M3.5.0,M10.5.0/3"):
            with self.subTest(zone):
                self.assertEqual(self.loaded(zone), "(2020-07-01T00:00:00.000+02:00,CEST)\n")

    def test_tz_means_what_it_means_to_java(self):
        offsets = {"GMT+2": "+02:00", "GMT-05:30": "-05:30", "GMT+530": "+05:30", "UTC+2": "-02:00",
                   "PST": "-07:00", "IST": "+05:30", "posix/Asia/Tokyo": "+09:00", "UTC": "Z"}
        for zone, offset in offsets.items():
            with self.subTest(zone):
                self.assertIn(f"(2020-07-01T00:00:00.000{offset},", self.loaded(zone))

    def test_an_empty_tz_means_the_zone_of_the_system(self):
        self.assertEqual(self.loaded(""), self.loaded(":/etc/localtime"))

    def test_tz_that_names_no_zone_is_an_error(self):
        self.write("in.tsv", "2020-07-01\n")
        for zone in ("Nowhere/Land", "europe/paris", "+02:00", "/no/such/file"):
            with self.subTest(zone):
                result = self.run_script(SCRIPT, env={"TZ": zone}, status=2)
                self.assertEqual(result.stdout, "")
                self.assertIn(f'there is no time zone "{zone}"', result.stderr)
                self.assertIn("variable TZ", result.stderr)

    def test_an_old_name_needs_no_file_of_its_own(self):
        self.write("in.tsv", "2020-07-01\n")
        folder = str(self.folder / "zones")
        os.makedirs(f"{folder}/America")
        for name in ("tzdata.zi", "America/New_York"):
            shutil.copy(f"/usr/share/zoneinfo/{name}", f"{folder}/{name}")
        result = self.run_script(SCRIPT, env={"TZ": "US/Eastern", "TZDIR": folder})
        self.assertEqual(result.stdout, "(2020-07-01T00:00:00.000-04:00,EDT)\n")
        self.run_script(SCRIPT, env={"TZ": "US/Pacific", "TZDIR": folder}, status=2)

    def test_the_property_overrides_tz(self):
        self.assertEqual(self.loaded("Europe/Paris", "-Dpig.datetime.default.tz=Asia/Tokyo"),
                         "(2020-07-01T00:00:00.000+09:00,JST)\n")
