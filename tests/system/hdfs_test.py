"""HDFS, on a real NameNode and DataNode."""

import json
import unittest

from proxy import Mock, Proxy
from servers import Hdfs, write_site
from stores import COPY, QUICK, ROWS, StoreChecks
from support import TrotterTest


def refusal(exception):
    return 403, json.dumps({"RemoteException": {"exception": exception}}).encode()


class HdfsTest(StoreChecks, TrotterTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Hdfs()
        cls.addClassCleanup(cls.server.stop)

    def proxies(self):
        data = Proxy(self.server.data_port)
        return [Proxy(self.server.port, onward=data), data]

    def sends_data(self, request):
        return "op=CREATE" in request.path and request.body

    def publishes(self, request):
        return "op=RENAME" in request.path

    def test_pieces_are_joined(self):
        self.write("in", ROWS)
        self.pig("STORE (LOAD 'in') INTO '$root/out';", "-Dtrotter.hdfs.piece.size=300000")
        self.assertEqual(self.files(), ["out/_SUCCESS", "out/part-m-00000"])
        self.assertTrue(self.output() == ROWS)

    def test_hadoops_files_name_a_service_whose_first_namenode_stands_by(self):
        standby = Mock(lambda request: request.reply(*refusal("StandbyException")))
        self.addCleanup(standby.stop)
        write_site(self.folder / "conf/core-site.xml", {"fs.defaultFS": "hdfs://farm"})
        write_site(self.folder / "conf/hdfs-site.xml", {
            "dfs.ha.namenodes.farm": "a, b", "dfs.namenode.http-address.farm.a": f"127.0.0.1:{standby.port}",
            "dfs.namenode.http-address.farm.b": f"127.0.0.1:{self.server.port}"})
        self.server.put("user/ann/in", b"a\n")
        variables = {"HADOOP_CONF_DIR": str(self.folder / "conf"), "HADOOP_USER_NAME": "ann"}
        done = self.run_script("r = LOAD 'in,/user/ann/in,hdfs:///user/ann/in'; DUMP r; copyToLocal in here",
                               "-x", "tez",
                               env=variables)
        self.assertEqual((done.stdout, len(standby.log), self.listing()),
                         ("(a)\n" * 3, 1, ["conf", "here", "script.pig"]))
        self.assertIn("http-address.other",
                      self.run_script("ls hdfs://other/", env=variables, status=2).stderr)

    def test_hadoops_files_may_include_others_and_refer_to_properties(self):
        self.put("in", b"a\n")
        include = '<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{}</configuration>'.format
        self.write("conf/core-site.xml", include(
            '<xi:include href="farm.xml"/><xi:include href="none.xml"><xi:fallback/></xi:include>'))
        write_site(self.folder / "conf/farm.xml", {"fs.defaultFS": "hdfs://${dfs.nameservices}"})
        write_site(self.folder / "conf/hdfs-site.xml", {
            "dfs.nameservices": "farm", "dfs.ha.namenodes.farm": "\n  a,\n  b\n",
            "dfs.namenode.http-address.farm.b": "${env.HEAD:-127.0.0.1}:${web.port}"})
        run = [f"r = LOAD '/{self.name}/in,webhdfs://farm/{self.name}/in'; DUMP r;", "-x", "tez",
               f"-Dweb.port={self.server.port}"]
        variables = {"HADOOP_CONF_DIR": str(self.folder / "conf")}
        self.assertEqual(self.run_script(*run, env=variables).stdout, "(a)\n" * 2)
        for name, words in [("none.xml", "none.xml cannot be read"), ("core-site.xml", "includes itself")]:
            self.write("conf/core-site.xml", include(f'<xi:include href="{name}"/>'))
            self.assertIn(words, self.run_script(*run, env=variables, status=2).stderr)

    def test_a_location_may_name_the_web_server(self):
        self.put("in", b"a\n")
        web = f"webhdfs://127.0.0.1:{self.relays[0].port}/{self.name}"
        self.run_script(COPY.replace("$root", web))
        self.assertEqual(self.output(), b"a\n")
        self.pig(f"mv $root/in {web}/in\nSTORE (LOAD '$root/in') INTO '{web}/out';", "--overwrite")
        alias = f"webhdfs://127.0.0.1:{self.server.port}/{self.name}"
        self.assertIn("is kept", self.pig(f"mv $root/in {alias}/in", status=2).stderr)
        self.assertEqual(self.files(), ["in", "out/_SUCCESS", "out/part-m-00000"])
        self.assertIn("SSL", self.run_script(f"ls s{web}", *QUICK, status=2).stderr)

    def test_a_rename_that_answers_false_is_an_error(self):
        self.put("in", b"a\n")
        self.set_rule(lambda request: (200, b'{"boolean":false}') if self.publishes(request) else None)
        for script in (COPY, "mv $root/in $root/out"):
            self.assertIn("refused a RENAME", self.pig(script, status=2).stderr)
        self.assertEqual(self.files(), ["in"])

    def test_a_datanode_that_fails_is_passed_over(self):
        self.put("in", b"a\n")
        dead = Mock(lambda request: setattr(request, "close_connection", True))
        self.addCleanup(dead.stop)

        def choose(request):
            if "op=OPEN" in request.path and "&excludedatanodes=127.0.0.1" not in request.path:
                return 307, b"", {"Location": dead.url}
            request.path = request.path.partition("&excludedatanodes")[0]

        broken = [refusal("IOException")]
        self.relays[0].rule = choose
        self.relays[1].rule = lambda request: broken.pop() if broken and request.body else None
        self.pig(COPY, *QUICK)
        self.assertEqual((self.output(), broken), (b"a\n", []))

    def test_the_only_datanode_gets_every_try(self):
        self.put("in", b"a\n")
        faults = ["cut"]
        self.relays[1].rule = lambda request: faults.pop() if faults else None
        self.assertEqual(self.pig("cat $root/in", *QUICK).stdout, "a\n")

    def test_no_user_is_named_to_a_server_that_wants_kerberos(self):
        self.set_rule(lambda request: (401,))
        self.assertIn("kinit", self.pig("ls $root", status=2).stderr)
        self.assertEqual(["user.name" in path for _, path, _ in self.relays[0].log[:2]], [True, False])

    def test_signs_in_names_survive_the_redirect(self):
        self.write("in", "a\n")
        name = "a+b c;d#e&f"  # This DataNode, on Spark's newer Netty, would decode %XX twice.
        done = self.pig(f"STORE (LOAD 'in') INTO '$root/{name}'; exec; r = LOAD '$root/{name}'; DUMP r;")
        self.assertEqual((done.stdout, self.files()[0]), ("(a)\n", f"{name}/_SUCCESS"))

    def test_permissions_hold_and_a_replaced_output_keeps_its_own(self):
        self.put("in", b"a\n")
        self.assertIn("AccessControlException",
                      self.pig(COPY, env={"HADOOP_USER_NAME": "ann"}, status=2).stderr)
        self.pig(COPY)
        self.server.ask("PUT", f"{self.name}/out", "SETPERMISSION&permission=750")
        self.pig(COPY, "--overwrite")
        self.assertEqual([entry["permission"] for entry in self.server.entries(self.name)][1:], ["750"])


if __name__ == "__main__":
    unittest.main()
