"""HDFS, on a real NameNode and DataNode."""

import json
import unittest

from proxy import Mock, Proxy
from servers import Hdfs, write_site
from stores import COPY, ROWS, StoreChecks
from support import TrotterTest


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
        refusal = json.dumps({"RemoteException": {"exception": "StandbyException"}}).encode()
        standby = Mock(lambda request: request.reply(403, refusal))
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
