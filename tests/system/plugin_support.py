"""Building plugins as their authors do."""

import os
import subprocess

from support import ROOT, TrotterTest

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


class PluginTest(TrotterTest):
    def compile(self, name, source, *flags, compiler="cc", language="c", headers=ROOT / "include"):
        subprocess.run(
            [compiler, "-shared", "-fPIC", "-fvisibility=hidden", f"-I{headers}", *flags,
             "-x", language, "-", "-o", self.folder / f"{name}.so", "-lm"],
            input=source, text=True, check=True, env={**os.environ, "LD_PRELOAD": ""},
        )

    def evaluate(self, name, expression, **options):
        self.write("one.txt", "x\n")
        script = f"REGISTER '{name}.so';\nr = FOREACH (LOAD 'one.txt') GENERATE {expression};\nDUMP r;"
        return self.run_script(script, **options)
