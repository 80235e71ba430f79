"""Python functions: their process, their memory, and their failures."""

import signal
import textwrap

from children import STRESS, ChildTest

HEAD = "REGISTER 'f.py' USING python AS f;\na = LOAD 'in.tsv' AS (n:int);\n"
CALL = HEAD + "b = FOREACH a GENERATE f.g(n);\nDUMP b;\n"


class PythonTest(ChildTest):
    def setUp(self):
        super().setUp()
        self.numbers(2)

    def define(self, source):
        self.write("f.py", textwrap.dedent(source))

    def failure(self, source, status=2):
        self.define(source)
        return self.run_script(CALL, status=status).stderr

    def test_printing_and_reading_do_no_harm(self):
        self.define("""
            import os, sys
            print("loading")
            def g(n):
                print("row", n, repr(sys.stdin.read()), end="")
                os.write(1, b"raw")
                return n
            """)
        done = self.run_script(CALL)
        self.assertEqual(done.stdout, "(0)\n(1)\n")
        self.assertIn("row 1 ''", done.stderr)

    def test_state_is_the_same_at_any_thread_count(self):
        self.numbers(300_000)
        self.define("""
            import itertools
            counter = itertools.count()
            def g(n):
                return next(counter) - n
            """)
        script = HEAD + "b = FOREACH a GENERATE f.g(n), f.g(n); c = DISTINCT b; DUMP c;"
        for threads in (1, 4):
            self.assertEqual(self.run_script(script, "--threads", threads).stdout, "(0,0)\n")

    def test_giant_bag_in_and_out(self):
        self.numbers(1_000_000)
        self.define("""
            @outputSchema("b:{(n:long, s:chararray)}")
            def g(bag):
                return [(n, "x" * 40) for n, in bag]
            """)
        self.assert_memory_is_bounded(HEAD + """
            g = GROUP a ALL; b = FOREACH g GENERATE f.g(a);
            c = FOREACH b GENERATE SUM(b.n), MAX(b.s); STORE c INTO 'out';""")
        self.assertEqual(self.stored("out"), b"499999500000\t" + b"x" * 40 + b"\n")

    def test_batch_of_middling_bags(self):
        self.numbers(1100)
        self.define("""
            @outputSchema("b:{(s:chararray)}")
            def g(n):
                return ["x" * 500] * 110
            """)
        self.assert_memory_is_bounded(HEAD + "b = FOREACH a GENERATE COUNT(f.g(n)); STORE b INTO 'out';")
        self.assertEqual(self.stored("out"), b"110\n" * 1100)

    def test_bytes_that_are_not_utf8_survive(self):
        self.write("in.tsv", b"caf\xe9\n")
        self.define("def g(s): return s + '!'")
        self.run_script(HEAD.replace("int", "chararray") + "STORE (FOREACH a GENERATE f.g(n)) INTO 'out';")
        self.assertEqual(self.stored("out"), b"caf\xe9!\n")

    def test_modules_beside_the_file_and_no_litter(self):
        self.write("lib/f.py", "from helper import g")
        self.write("lib/helper.py", "from pig_util import *\n@outputSchema('x:double')\ndef g(n): return n")
        self.write("pickle.py", "raise SystemExit")
        self.assertEqual(self.run_script(CALL.replace("f.py", "lib/f.py"), *STRESS).stdout, "(0.0)\n(1.0)\n")
        self.assertEqual(list(self.folder.rglob("__pycache__")), [])

    def test_files_are_flushed_at_the_end(self):
        self.define("""
            log = open("log", "a")
            def g(n):
                log.write(str(n))
            """)
        self.run_script(CALL)
        self.assertEqual((self.folder / "log").read_text(), "01")

    def test_traceback_shows_the_users_frames_alone(self):
        said = self.failure("def h(n):\n    return 1 // (n - 1)\ndef g(n):\n    return h(n)\n")
        self.assertIn("f.g: ZeroDivisionError", said)
        self.assertRegex(said, r'(?s)f\.py", line 4, in g.*f\.py", line 2, in h.*arguments were \(1\)')
        self.assertNotIn("<trotter>", said)

    def test_long_traceback_keeps_its_end(self):
        said = self.failure("def h(n):\n    return g(n)\ndef g(n):\n    return h(n)\n")
        self.assertIn("RecursionError", said)
        self.assertIn("The arguments were (0).", said)

    def test_syntax_errors(self):
        old = self.failure("def g(n):\n    print 'x'\n", status=6)
        self.assertIn("line 2", old)
        self.assertIn("Python 2", old)
        self.assertNotIn("Python 2", self.failure("def g(n)\n    pass\n", status=6))

    def test_results_that_are_no_values(self):
        self.assertIn("of type object", self.failure("def g(n): return object()"))
        self.assertIn("levels deep", self.failure("def g(n):\n  x = []\n  x.append(x)\n  return x"))

    def test_child_that_dies(self):
        self.assertIn("f.g: python3 was ended by signal 9",
                      self.failure("import os\ndef g(n): os.kill(os.getpid(), 9)"))
        self.assertIn("without an answer", self.failure("import os\ndef g(n): os._exit(0)"))
        self.assertIn("SystemExit: 3", self.failure("import sys\ndef g(n): sys.exit(3)"))

    def test_python_is_needed_only_by_scripts_that_use_it(self):
        self.define("def g(n): return n")
        env = {"PATH": str(self.folder)}
        self.assertIn("needs python3", self.run_script(CALL, env=env, status=2).stderr)
        self.assertEqual(self.run_script("a = LOAD 'in.tsv'; DUMP a;", env=env).stdout, "(0)\n(1)\n")

    def test_interrupt(self):
        self.define("""
            import os
            def g(n):
                with open("pid", "w") as out:
                    print(os.getpid(), file=out)
                while True:
                    pass
            """)
        process = self.start(CALL.replace("DUMP b", "STORE b INTO 'out'"))
        pid = self.await_pid("pid")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.assert_ends(pid)
        self.assertEqual(self.listing(), ["f.py", "in.tsv", "pid", "script.pig"])
