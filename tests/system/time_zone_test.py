"""The default time zone comes from the property, or else from TZ."""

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

    def test_tz_that_names_no_zone_means_utc(self):
        for zone in ("", "Nowhere/Land"):
            with self.subTest(zone):
                self.assertEqual(self.loaded(zone), "(2020-07-01T00:00:00.000Z,UTC)\n")

    def test_the_property_overrides_tz(self):
        self.assertEqual(self.loaded("Europe/Paris", "-Dpig.datetime.default.tz=Asia/Tokyo"),
                         "(2020-07-01T00:00:00.000+09:00,JST)\n")
