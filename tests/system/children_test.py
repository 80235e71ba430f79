"""Child processes end with the run, however that ends."""

import signal

from children import ChildTest

# The shell that runs this stays, as the sleeper's parent.
PIPELINE = "sh sleeper.sh | cat"


class EndTest(ChildTest):
    def assert_sleeper_ends(self, script, signal_number=signal.SIGKILL, prelude="", **options):
        self.numbers(1)
        self.write("sleeper.sh", prelude + "echo $$ > pid\nexec sleep 60\n")
        process = self.start(script, **options)
        pid = self.await_pid("pid")
        process.send_signal(signal_number)
        self.assert_ends(pid)

    def test_stream_that_ignores_sigterm(self):
        self.assert_sleeper_ends(f"a = LOAD 'in.tsv'; b = STREAM a THROUGH `{PIPELINE}`; DUMP b;",
                                 prelude="trap '' TERM\n")

    def test_sh(self):
        self.assert_sleeper_ends(f"sh {PIPELINE}")

    def test_sh_after_sigterm(self):
        self.assert_sleeper_ends(f"sh {PIPELINE}", signal.SIGTERM)

    def test_back_quotes(self):
        self.assert_sleeper_ends(f"%declare x `{PIPELINE}`")

    def test_python(self):
        self.write("f.py", f"import os\nos.system('{PIPELINE}')\n")
        self.assert_sleeper_ends("REGISTER 'f.py' USING streaming_python AS f;")

    def test_spark_submit(self):
        self.write("spark/bin/spark-submit", f"#!/bin/sh\ncd '{self.folder}'\n{PIPELINE}\n").chmod(0o755)
        self.assert_sleeper_ends("a = LOAD 'in.tsv'; DUMP a;", args=("-x", "spark"),
                                 env={"SPARK_HOME": str(self.folder / "spark"), "TMPDIR": str(self.folder)})
