"""S3, on MinIO. Roles' credentials come from a mock, at an address that each test sets."""

import calendar
import json
import signal
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from urllib.parse import parse_qs
from xml.etree import ElementTree

from proxy import Mock
from servers import KEY, SECRET, Minio
from stores import COPY, QUICK, ROWS, StoreChecks
from support import TrotterTest

NO_KEYS = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}
DUMP = "r = LOAD '$root/in'; DUMP r;"
REPLACE = "STORE (LOAD 'in') INTO '$root/out';"
OLD = {"_SUCCESS": b"", "part-m-00000": b"old\n", "part-m-00001 +": b"older\n"}
NEW = {"_SUCCESS": b"", "part-m-00000": b"new\n"}
OVERWRITE_STAGES = [  # A request from each step of replacing OLD with NEW.
    lambda request: request.command == "POST" and "/_OLD/_SUCCESS?uploadId" in request.path,
    lambda request: request.command == "DELETE" and request.path.endswith("out/_SUCCESS"),
    lambda request: request.command == "POST" and "out/part-m-00000?uploadId" in request.path,
    lambda request: request.command == "PUT" and request.path.endswith("out/_SUCCESS"),
    lambda request: request.command == "DELETE" and "/_OLD/part" in request.path,
]


class S3Test(StoreChecks, TrotterTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Minio()
        cls.addClassCleanup(cls.server.stop)

    def sends_data(self, request):
        return "partNumber=" in request.path

    def publishes(self, request):
        return request.command == "PUT" and request.path.endswith("_SUCCESS")

    def mock(self, answer):
        mock = Mock(answer)
        self.addCleanup(mock.stop)
        return mock

    def test_a_large_part_is_sent_in_pieces_and_success_comes_after_them(self):
        self.write("in", ROWS * 6)
        self.pig("STORE (LOAD 'in') INTO '$root/out';")
        self.assertTrue(self.output() == ROWS * 6)
        writes = [path for method, path, _ in self.relays[0].log if method in ("PUT", "POST")]
        self.assertEqual(sum("partNumber=" in path for path in writes), 3)
        self.assertTrue(writes[-1].endswith("/_SUCCESS"))

    def test_a_listing_has_several_pages(self):
        names = [f"in/{'a+b %'[i % 5]}{i}" for i in range(1010)]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda name: self.put(name, b""), names))
        self.assertEqual(len(self.pig("ls $root/in").stdout.splitlines()), len(names))

    def test_keys_with_signs_and_the_marks_of_folders(self):
        for name, content in [("in/", b""), ("in/x_$folder$", b""), ("in/x/a+b%20c=d?", b"a\n")]:
            self.put(name, content)
        self.assertEqual(self.pig(DUMP).stdout, "(a)\n")

    def test_a_limit_fetches_little_and_a_scan_each_byte_about_once(self):
        self.put("in", ROWS * 6)
        self.pig("r = LIMIT (LOAD '$root/in') 1; DUMP r;", "--memory", "16M", "--threads", "1")
        self.assertLess(self.relays[0].bytes_sent, 3 * len(ROWS))
        self.relays[0].log.clear()
        self.pig("r = FILTER (LOAD '$root/in') BY $0 == 'none'; DUMP r;", "--memory", "16M")
        self.assertEqual(sum("range" in headers for *_, headers in self.relays[0].log),
                         6 * len(ROWS) // 2**20 + 1)

    def test_later_fetches_are_longer_and_no_byte_comes_twice(self):
        self.put("in", ROWS * 6)
        self.pig("STORE (LOAD '$root/in') INTO 'out';", "--memory", "512M", "--threads", "3")
        self.assertTrue(self.stored("out") == ROWS * 6)
        starts = [int(headers["range"][6:].partition("-")[0]) for *_, headers in self.relays[0].log
                  if "range" in headers]
        self.assertEqual(sorted(starts), [mebibytes << 20 for mebibytes in (*range(8), 8, 12, 16)])

    def test_an_input_is_looked_at_once_unless_something_has_run_since(self):
        self.put("in", b"a\n")
        self.pig(DUMP)
        self.assertEqual([method for method, *_ in self.relays[0].log], ["HEAD", "HEAD", "GET"])
        self.write("other", "longer\n")
        self.write("third", "third\n")
        done = self.pig(f"{DUMP} copyFromLocal other $root/in\nDUMP r; {DUMP} rm $root/in\n"
                        "STORE (LOAD 'third') INTO '$root/in'; DUMP r;")
        self.assertEqual(done.stdout, "(a)\n(longer)\n(longer)\n(third)\n")

    def test_the_schemes_name_one_place(self):
        self.put("in", b"a\n")
        other = self.root.replace("s3:", "s3a:")
        self.pig(f"mv $root/in {other}/in")
        done = self.pig(f"{COPY} STORE (LOAD '{other}/out') INTO 'local';")
        self.assertEqual(self.stored("local"), b"a\n", done.stderr)

    def test_a_failed_run_leaves_no_upload(self):
        self.put("in", b"a\n")
        self.set_rule(lambda request: "503" if self.sends_data(request) else None)
        self.pig(COPY, *QUICK, status=2)
        self.assertEqual(self.server.uploads(self.name, "out/part-m-00000"), 0)

    def test_a_kill_among_the_last_requests_is_marked_and_a_rerun_mends_it(self):
        self.put("in", b"a\n")
        self.run_until(self.publishes, signal.SIGKILL)
        self.assertEqual(self.files(), ["in", "out/_UNFINISHED", "out/part-m-00000"])
        self.assertIn("was left unfinished", self.pig("r = LOAD '$root/out'; DUMP r;", status=2).stderr)
        self.assertIn("--overwrite", self.pig(COPY, status=2).stderr)
        self.pig(COPY, "--overwrite")
        self.assertEqual(self.files(), ["in", "out/_SUCCESS", "out/part-m-00000"])

    def contents(self, folder):
        return {file.removeprefix(folder): self.server.get(f"{self.name}/{file}")
                for file in self.files() if file.startswith(folder)}

    def put_old_output(self):
        self.write("in", "new\n")
        for name, content in OLD.items():
            self.put(f"out/{name}", content)

    def test_no_kill_loses_the_output_that_is_being_replaced(self):
        for stage, is_due in enumerate(OVERWRITE_STAGES):
            with self.subTest(stage):
                self.put_old_output()
                for _ in range(1 + (stage == 3)):  # The second run must not back up the first one's mixture.
                    self.run_until(is_due, signal.SIGKILL, REPLACE, "--overwrite")
                left = {name: content for name, content in self.contents("out/").items()
                        if not name.startswith(("_OLD/", "_UNFINISHED"))}
                if "_SUCCESS" in left:
                    self.assertEqual(left, OLD if stage < 2 else NEW)
                else:
                    self.assertEqual(self.contents("out/_OLD/"), OLD)
                    self.assertIn("out/_OLD", self.pig("r = LOAD '$root/out'; DUMP r;", status=2).stderr)
                self.pig(REPLACE, "--overwrite")
                self.assertEqual(self.contents("out/"), NEW)

    def test_a_failure_to_replace_puts_the_old_output_back(self):
        self.put_old_output()
        for stage, is_due in enumerate(OVERWRITE_STAGES[:-1]):
            with self.subTest(stage):
                refusals = [(403, b"<Error><Code>AccessDenied</Code></Error>")]
                self.set_rule(lambda request: refusals.pop() if refusals and is_due(request) else None)
                self.pig(REPLACE, "--overwrite", status=2)
                self.assertEqual(self.contents("out/"), OLD)
        self.set_rule(lambda request: "503" if OVERWRITE_STAGES[2](request) else None)
        self.assertIn("in its _OLD", self.pig(REPLACE, "--overwrite", *QUICK, status=2).stderr)
        self.set_rule(lambda request: "503" if request.path.endswith("/_UNFINISHED")
                      and request.command == "PUT" else None)
        self.pig(REPLACE, "--overwrite", *QUICK, status=2)
        self.assertIn("out/_UNFINISHED", self.files())
        self.assertEqual(self.contents("out/_OLD/"), OLD)

    def test_a_failure_leaves_the_parts_of_a_job_that_has_overtaken_it(self):
        self.put_old_output()

        def overtake(request):
            if OVERWRITE_STAGES[2](request):
                self.trotter("--overwrite", "script.pig", env=self.server.variables())
                return (403,)

        self.set_rule(overtake)
        self.pig(REPLACE, "--overwrite", status=2)
        self.assertEqual(self.contents("out/")["part-m-00000"], b"new\n")

    def test_a_partition_that_is_being_replaced_is_kept_too(self):
        script = "STORE (LOAD 'in' AS (dt:int, n:chararray)) INTO '$root/t' USING CSV('partition=dt');"
        self.write("in", "1\told\n")
        self.pig(script)
        old = self.contents("t/dt=1/")
        self.write("in", "1\tnew\n")
        self.run_until(self.publishes, signal.SIGKILL, script, "--overwrite")
        self.assertEqual(self.contents("t/dt=1/_OLD/"), old)
        self.pig(script, "--overwrite")
        self.assertEqual(self.contents("t/dt=1/"), {name: b"n\nnew\n" for name in old})

    def test_a_success_that_was_never_confirmed_is_taken_back(self):
        self.put("in", b"a\n")
        self.set_rule(lambda request: "lose" if request.command in ("PUT", "HEAD")
                      and request.path.endswith("/_SUCCESS") else None)
        self.pig(COPY, *QUICK, status=2)
        self.assertEqual(self.files(), ["in"])

    def test_a_copy_shows_its_success_last(self):
        for name in ("A", "_SUCCESS", "z"):
            self.write(f"local/{name}", "")
        self.pig("copyFromLocal local $root/copy")
        completed = [path for method, path, _ in self.relays[0].log if method == "POST"]
        self.assertIn("/_SUCCESS?uploadId", completed[-1])

    def test_an_error_in_a_reply_of_200_is_an_error(self):
        self.put("in", b"a\n")
        refusal = (200, b"\n <Error><Code>InternalError</Code></Error>")
        self.set_rule(lambda request: refusal if request.command == "POST" and "uploadId" in request.path
                      else None)
        self.assertIn("InternalError", self.pig(COPY, *QUICK, status=2).stderr)
        self.assertEqual(self.files(), ["in"])

    def test_a_redirect_gives_a_region_and_is_not_followed(self):
        self.put("in", b"a\n")
        elsewhere = self.mock(lambda request: request.reply(500))
        moved = (301, b"", {"Location": elsewhere.url, "x-amz-bucket-region": "eu-west-2"})
        self.set_rule(lambda request: None if "/eu-west-2/" in request.headers["authorization"] else moved)
        self.assertEqual((self.pig(DUMP).stdout, elsewhere.log), ("(a)\n", []))

    def test_a_refusal_without_a_region_is_followed_by_a_look_at_the_bucket(self):
        self.put("in", b"a\n")
        for status in (301, 400):
            self.set_rule(lambda request: None if "/eu-west-2/" in request.headers["authorization"] else (
                status, b"", {"x-amz-bucket-region": "eu-west-2"} if request.command == "HEAD"
                and request.path == f"/{self.name}" else {}))
            self.assertEqual(self.pig(DUMP).stdout, "(a)\n")

    def test_requests_go_by_the_servers_clock(self):
        self.put("in", b"a\n")

        def check_time(request):  # MinIO itself allows 15 minutes.
            now = time.time() + 600
            sent = calendar.timegm(time.strptime(request.headers["x-amz-date"], "%Y%m%dT%H%M%SZ"))
            if abs(sent - now) > 300:
                return 403, b"<Error><Code>RequestTimeTooSkewed</Code></Error>", {"Date": formatdate(now)}

        self.set_rule(check_time)
        self.assertEqual(self.pig(DUMP).stdout, "(a)\n")
        self.assertEqual(self.pig(DUMP, env=self.role_profile()).stdout, "(a)\n")

    def test_keys_with_dots_are_deleted_as_they_are_named(self):
        listing = b"<ListBucketResult><Contents><Key>out/../in</Key></Contents></ListBucketResult>"
        self.set_rule(lambda request: (200, listing) if request.command == "GET" else
                      (204 if request.command == "DELETE" else 404,))
        self.pig("rm $root/out")
        self.assertIn(("DELETE", f"/{self.name}/out/../in"), [each[:2] for each in self.relays[0].log])

    def test_a_public_bucket_needs_no_keys(self):
        self.put("in", b"a\n")
        self.assertIn("was unsigned", self.pig(DUMP, env=NO_KEYS, status=2).stderr)
        self.server.allow_anyone(self.name, "s3:GetObject")
        self.assertEqual(self.pig(DUMP, env=NO_KEYS).stdout, "(a)\n")

    def test_refusals_name_their_cause_and_no_secret(self):
        self.put("in", b"a\n")
        for script, words in [
            (f"SET fs.s3a.access.key {KEY}; SET fs.s3a.secret.key 'hunter2'; {DUMP}",
             "SignatureDoesNotMatch"),
            ("r = LOAD 's3n://id:hunter2@bucket/in'; DUMP r;", "Credentials go in properties"),
            ("SET fs.s3a.secret.key hunter2; STORE (LOAD '$root/in') INTO 's3://none/out';",
             "lack an access key"),
            ("STORE (LOAD '$root/in') INTO 's3://none/out';", "NoSuchBucket"),
        ]:
            report = self.pig(script, status=2).stderr
            self.assertIn(words, report)
            self.assertNotIn("hunter2", report)

    def test_properties_come_before_variables_and_those_before_profiles(self):
        self.put("in", b"a\n")
        self.write(".aws/credentials",
                   "\ufeff[default]\r\naws_access_key_id=wrong\r\naws_secret_access_key=wrong\r\n"
                   f"[work] # ours\r\naws_access_key_id = "
                   f"{KEY}\r\naws_secret_access_key = {SECRET}")
        self.write(".aws/config", f"[profile work]\nregion = eu-north-1\ns3 =\n  region = no\n"
                                  f"endpoint_url = {self.relays[0].url}\n[profile sso]\nsso_account_id = 1")
        home = {"HOME": str(self.folder)}
        self.pig(DUMP, env=home)
        self.pig(DUMP, env=home | NO_KEYS, status=2)
        self.pig(DUMP, env=home | NO_KEYS | {"AWS_PROFILE": "work"})
        self.assertIn("/eu-north-1/", self.relays[0].log[-1][2]["authorization"])
        self.pig(DUMP, f"-Dfs.s3a.bucket.{self.name}.access.key={KEY}",
                 f"-Dspark.hadoop.fs.s3a.secret.key={SECRET}",
                 "-Dfs.s3a.access.key=wrong", env={"AWS_SECRET_ACCESS_KEY": "wrong"})
        for profile, words in [("missing", "no profile"), ("sso", "export-credentials")]:
            self.assertIn(words,
                          self.pig(DUMP, env=home | NO_KEYS | {"AWS_PROFILE": profile}, status=2).stderr)

    def role(self, seconds=3600):
        """Temporary keys that MinIO accepts only with their token."""
        reply = self.server.assume_role()
        keys = {node.tag.partition("}")[2]: node.text
                for node in ElementTree.fromstring(reply).find(".//{*}Credentials")}
        expiry = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds))
        return reply, json.dumps(keys | {"Token": keys["SessionToken"], "Expiration": expiry}).encode()

    def role_profile(self):
        config = self.write("config", "[default]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = base\n"
                            f"[profile base]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n")
        return NO_KEYS | {"AWS_CONFIG_FILE": str(config)}

    def test_a_profile_assumes_a_role_though_sts_throttles(self):
        self.put("in", b"a\n")
        refusals = [(400, b"<ErrorResponse><Error><Code>Throttling</Code></Error></ErrorResponse>")]
        self.set_rule(lambda request: refusals.pop() if refusals else None)
        self.pig(DUMP, env=self.role_profile())
        self.assertIn("x-amz-security-token", self.relays[0].log[-1][2])

    def test_a_web_identity_assumes_a_role(self):
        self.put("in", b"a\n")
        answer = self.role()[0].replace(b"AssumeRoleRes", b"AssumeRoleWithWebIdentityRes")
        sts = self.mock(lambda request: request.reply(
            200 if parse_qs(request.body)[b"WebIdentityToken"] == [b"a+token"] else 403, answer))
        self.pig(DUMP, env=NO_KEYS | {
            "AWS_ENDPOINT_URL_STS": sts.url, "AWS_ROLE_ARN": "arn:aws:iam::1:role/r",
            "AWS_WEB_IDENTITY_TOKEN_FILE": str(self.write("token", "a+token\n"))})
        self.assertEqual(len(sts.log), 1)

    def test_a_container_has_a_role_which_is_renewed(self):
        self.put("in", b"a\n")
        answers = [self.role()[1], self.role(-1)[1]]
        agent = self.mock(lambda request: request.reply(200 if request.headers["authorization"] == "it's me"
                                                        else 401,
                                                        answers.pop()))
        self.pig(DUMP, env=NO_KEYS | {"AWS_CONTAINER_CREDENTIALS_FULL_URI": agent.url + "/keys",
                                      "AWS_CONTAINER_AUTHORIZATION_TOKEN": "it's me"})
        self.assertEqual(len(agent.log), 2)

    def test_keys_that_expire_early_are_renewed(self):
        self.put("in", b"a\n")
        for method in ("HEAD", "GET"):
            answers = [self.role()[1], self.role()[1]]
            old = json.loads(answers[1])["Token"]
            agent = self.mock(lambda request: request.reply(200, answers.pop()))
            self.set_rule(lambda request: (400, b"<Error><Code>ExpiredToken</Code></Error>")
                          if (request.command, request.headers["x-amz-security-token"]) == (method, old)
                          else None)
            done = self.pig(DUMP, env=NO_KEYS | {"AWS_CONTAINER_CREDENTIALS_FULL_URI": agent.url})
            self.assertEqual((done.stdout, answers), ("(a)\n", []))

    def test_an_instance_has_a_role(self):
        self.put("in", b"a\n")
        roles = "/latest/meta-data/iam/security-credentials/"
        pages = {("PUT", "/latest/api/token", None): b"t0", ("GET", roles, "t0"): b"reader\n",
                 ("GET", roles + "reader", "t0"): self.role()[1]}
        service = self.mock(lambda request: request.reply(
            200, pages[request.command, request.path, request.headers["x-aws-ec2-metadata-token"]]))
        variables = NO_KEYS | {"AWS_EC2_METADATA_SERVICE_ENDPOINT": service.url}
        self.pig(DUMP, env=variables, status=2)
        self.assertEqual(service.log, [])
        self.pig(DUMP, env=variables | {"AWS_EC2_METADATA_DISABLED": "false"})
        self.assertEqual(len(service.log), 3)


if __name__ == "__main__":
    unittest.main()
