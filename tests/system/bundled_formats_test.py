"""JsonLoader and its kin lie in bundled plugins, but rank as builtins."""

import os
import subprocess

from support import ROOT, TrotterTest

RIVAL = """#include <trotter/udf.h>
static TrValue whole(TrCall *call, TrValue record, const TrInput *in) { return tr_tuple(call, &record, 1); }
static const TrLoader loaders[] = { { .name = "JsonLoader", .read = whole }, { 0 } };
TR_PLUGIN(.package = "com.example", .loaders = loaders)
"""


class RankTest(TrotterTest):
    def test_a_registered_loader_of_the_same_name_needs_its_package(self):
        command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-"]
        subprocess.run([*command, "-o", "rival.so"], input=RIVAL, text=True, check=True, cwd=self.folder)
        self.write("in.json", '{"a":1}\n')
        rows = {"JsonLoader": "(1)", "builtin.JsonLoader": "(1)", "com.example.JsonLoader": '({"a":1})'}
        for name, row in rows.items():
            done = self.run_script(f"REGISTER rival.so; r = LOAD 'in.json' USING {name}('a:int'); DUMP r;")
            self.assertEqual(done.stdout, row + "\n")
