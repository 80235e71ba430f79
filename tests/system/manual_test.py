"""Keeps the tutorials, the README and the page for Apache Pig's users true.

In a console block, each command must print what is shown, and must fail exactly when that is an error.
A grunt block is typed into the shell, on a terminal of 80 columns.
"""

import bz2
import re
import subprocess
import sys
from datetime import date, timedelta

from pages import Reader, blocks, exchanges, typed_lines
from support import ROOT, TrotterTest
from terminal import TerminalTest


class PageTest(TerminalTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        self.reader = Reader(self.folder)

    def follow(self, page):
        shown = [pair for _, text in blocks((ROOT / page).read_text(), "console") for pair in exchanges(text)]
        self.assertTrue(shown)
        for command, output in shown:
            done = self.reader.type(command)
            self.assertEqual(done.stdout, output, command)
            self.assertEqual(done.returncode != 0, "error:" in output, command)

    def converse(self, page):
        typed = typed_lines("".join(text for _, text in blocks((ROOT / page).read_text(), "grunt")))
        self.assertTrue(typed)
        shell = self.shell(columns=80, TZ="UTC")
        for line, output, prompt in typed:
            self.assertEqual(shell.enter(line, prompt), output, line)

    def succeed(self, page, language, skipped_words=0):
        """Runs the lines of the page's blocks that show no output."""
        lines = "".join(text for _, text in blocks((ROOT / page).read_text(), language)).splitlines()
        self.assertTrue(lines)
        for line in lines:
            done = self.reader.type(line.split(maxsplit=skipped_words)[-1])
            self.assertEqual(done.returncode, 0, done.stdout)

    def test_readme(self):
        self.converse("README.md")

    def test_windows(self):
        self.converse("docs/windows.md")

    def test_sales(self):
        self.follow("tutorial/sales/README.md")
        self.converse("tutorial/sales/README.md")

    def test_from_apache_pig(self):
        self.follow("docs/from-apache-pig.md")

    def test_query_log(self):
        self.follow("tutorial/query-log/README.md")
        self.assertIn("users", (self.folder / "out/one-phrase.svg").read_text())
        self.write("excite.log.bz2", bz2.compress((ROOT / "data/queries.log").read_bytes()))
        self.succeed("tutorial/query-log/README.md", "sh")

    def test_films(self):
        self.follow("tutorial/films/README.md")

    def test_text(self):
        self.follow("tutorial/text/README.md")

    def test_browsers(self):
        self.follow("tutorial/browsers/README.md")

    def test_reports(self):
        self.follow("tutorial/reports/README.md")

    def test_cron_job_makes_the_newest_reports(self):
        (self.folder / "tour").symlink_to(".")
        for ago in range(-1, 9):  # With a day to spare at each end, in case midnight passes.
            self.write(f"data/logins/{date.today() - timedelta(ago)}/logins.tsv", "03:22\tu033\tweb\n")
        self.write("tutorial/reports/Regulars.yaml", "modes: {count: {}}")  # It would need a whole month.
        self.succeed("tutorial/reports/README.md", "crontab", skipped_words=5)
        for period in "day", "week":
            [report] = (self.folder / "out/users" / period).iterdir()
            self.assertTrue(self.stored(report).startswith(b"app,users,"))

    def test_report_counts_agree_with_python(self):
        for period, first, last in [
            ("day", "2024-02-29", "2024-02-29"),
            ("week", "2024-02-25", "2024-03-02"),
            ("month", "2024-02-01", "2024-02-29"),
        ]:
            days = [day for day in (ROOT / "data/logins").iterdir() if first <= day.name <= last]
            text = "".join((day / "logins.tsv").read_text() for day in days)
            rows = [line.split("\t") for line in text.splitlines()]
            web = [user for _, user, app in rows if app == "web"]
            self.reader.type(f"trotter-flow Users --tree tutorial/reports --period {period} --date {last}")
            report = self.stored(f"out/users/{period}/{last}").decode()
            self.assertIn(f"\nweb,{len(set(web))},{len(web)},{first},{last}\n", report)


class SourcesTest(TrotterTest):
    def test_quoted_code_is_in_the_files_beside_the_page(self):
        for page in ROOT.glob("tutorial/*/README.md"):
            files = [path.read_text() for path in page.parent.iterdir() if path != page]
            for _, quoted in blocks(page.read_text(), "pig", "c", "make", "yaml"):
                self.assertTrue(any(quoted in text for text in files), f"{page}:\n{quoted}")

    def test_links_lead_somewhere(self):
        for page in [*ROOT.glob("*.md"), *ROOT.glob("d*/*.md"), *ROOT.glob("tutorial/**/*.md")]:
            for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page}: {name}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                    anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
                    self.assertIn(anchor, anchors, f"{page}: {name}")

    def test_every_page_is_listed(self):
        for index, pattern in ("README.md", "docs/*.md"), ("tutorial/README.md", "*/README.md"):
            folder = (ROOT / index).parent
            for page in folder.glob(pattern):
                self.assertIn(f"]({page.relative_to(folder)})", (ROOT / index).read_text())

    def test_the_changelog_starts_with_this_version(self):
        version = re.search(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
        self.assertIn(f"Trotter {version},", self.trotter("--version").stdout)

    def generate(self, name, *args):
        command = [sys.executable, ROOT / "data" / f"generate_{name}.py", *args]
        return subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.PIPE).stdout

    def test_generators_give_the_sample_data(self):
        for file, command in {
            "sales.csv": ["sales"],
            "queries.log": ["queries"],
            "films.jsonl": ["films", "films"],
            "artists.jsonl": ["films", "artists"],
            "requests.jsonl": ["requests"],
        }.items():
            self.assertEqual(self.generate(*command), (ROOT / "data" / file).read_bytes(), file)

        def logins(folder):
            return {path.relative_to(folder): path.read_bytes() for path in folder.glob("logins/*/*")}

        self.generate("logins", "logins")
        self.assertEqual(logins(self.folder), logins(ROOT / "data"))
