"""Reading from web servers."""

import re
import subprocess
import unittest
import zlib

from proxy import Mock, one_in
from stores import ROWS
from support import TrotterTest


class WebTest(TrotterTest):
    def serve(self, answer, certificate=None):
        server = Mock(answer, certificate)
        self.addCleanup(server.stop)
        return server

    def with_ranges(self, request, content=ROWS, cut=False):
        first, last = map(int, re.findall(r"\d+", request.headers["range"]))
        headers = {"Content-Range": f"bytes {first}-{last}/{len(content)}",
                   "ETag": f'"{zlib.crc32(content)}"'}
        request.reply(206, content[first:last + 1], headers, cut)

    def copy(self, url, *args, **options):
        return self.run_script(f"STORE (LOAD '{url}') INTO 'out';", "--overwrite", "--memory", "16M", *args,
                               **options)

    def test_ranges_are_used_and_asked_for_again_when_cut_short(self):
        faulty = one_in(3)
        server = self.serve(lambda request: self.with_ranges(request, cut=bool(faulty(request))))
        self.copy(f"{server.url}/a b.tsv?signature=x%2Fy")
        self.assertTrue(self.stored("out") == ROWS)
        self.assertEqual({path for _, path, _ in server.log}, {"/a%20b.tsv?signature=x%2Fy"})

    def test_without_ranges_the_file_is_fetched_once(self):
        server = self.serve(lambda request: request.reply(304) if request.headers["if-none-match"]
                            else request.reply(200, ROWS, {"ETag": '"1"'}))
        self.copy(f"{server.url}/a")
        self.assertTrue(self.stored("out") == ROWS)
        self.assertEqual(sum(not headers["range"] and not headers["if-none-match"] for *_,
                             headers in server.log), 1)

    def test_a_file_that_changes_is_an_error(self):
        server = self.serve(lambda request: self.with_ranges(
            request, ROWS if request.headers["range"].startswith("bytes=0-") else ROWS.upper()))
        self.assertIn("was replaced", self.copy(f"{server.url}/a", status=2).stderr)

    def test_refusals_name_their_cause_and_no_secret(self):
        server = self.serve(lambda request: request.reply(int(request.path[1:4]), b"a\n",
                                                          {"Location": request.path}))
        for status, words in [(404, "does not exist"), (403, "answered 403"), (302, "redirects more than")]:
            report = self.copy(f"{server.url}/{status}?sig=hunter2", status=2).stderr
            self.assertIn(words, report)
            self.assertNotIn("hunter2", report)
        self.assertIn("Read-only",
                      self.run_script(f"STORE (LOAD 'script.pig') INTO '{server.url}/404';", status=2).stderr)

    def test_tls_is_verified_and_not_given_up_for_a_redirect(self):
        certificate = self.folder / "server.pem"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                        "-addext",
                        "subjectAltName=IP:127.0.0.1", "-keyout", certificate, "-out", certificate],
                       check=True, capture_output=True)
        plain = self.serve(self.with_ranges)
        server = self.serve(lambda request: self.with_ranges(request) if request.path == "/a"
                            else request.reply(
            302, b"", {"Location": "/a" if request.path == "/moved" else plain.url}), certificate)
        self.assertIn("certificate", self.copy(f"{server.url}/a", status=2).stderr)
        trust = {"SSL_CERT_FILE": str(certificate)}
        self.copy(f"{server.url}/moved", env=trust)
        self.assertTrue(self.stored("out") == ROWS)
        self.assertIn("without TLS", self.copy(f"{server.url}/down", env=trust, status=2).stderr)
        self.assertEqual(plain.log, [])


if __name__ == "__main__":
    unittest.main()
