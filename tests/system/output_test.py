"""Output folders: whole or absent, in parts, compressed and routed."""

import bz2
import gzip
import json
import os
import pty
import resource
import signal
import subprocess

from support import TROTTER, TrotterTest

COPY = "r = LOAD 'in'; STORE r INTO 'out';"


def unzstd(data):
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=True).stdout


class OutputTest(TrotterTest):
    def start_waiting_run(self):
        """Returns a run that has opened its output and waits for input, and the input's other end."""
        os.mkfifo(self.folder / "pipe")
        process = subprocess.Popen([TROTTER, "-e", "r = LOAD 'pipe'; STORE r INTO 'out';"], cwd=self.folder,
                                   stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.stderr.close)
        pipe = open(self.folder / "pipe", "wb")
        self.addCleanup(pipe.close)
        return process, pipe

    def test_an_existing_output_is_kept(self):
        self.write("in", "new\n")
        self.write("out/notes", "mine")
        for args in ([], ["--overwrite"]):
            self.assertIn("already exists", self.run_script(COPY, *args, status=2).stderr)
        self.assertEqual(os.listdir(self.folder / "out"), ["notes"])

    def test_overwrite_swaps_only_a_complete_folder_in(self):
        self.write("in", "old\n")
        self.run_script(COPY)
        self.write("kept/file", "")
        (self.folder / "out" / "link").symlink_to(self.folder / "kept")
        self.write("bad.gz", "not gzip")
        self.run_script("r = LOAD 'in,bad.gz'; STORE r INTO 'out';", "--overwrite", status=2)
        self.assertEqual(self.stored("out"), b"old\n")
        self.run_script("r = LOAD 'out,out'; STORE r INTO 'out';", "--overwrite")
        self.assertEqual(self.stored("out"), b"old\nold\n")
        self.assertEqual(self.listing(), ["bad.gz", "in", "kept", "out", "script.pig"])
        self.assertEqual(os.listdir(self.folder / "kept"), ["file"])

    def test_a_failure_leaves_no_parent_folders(self):
        self.write("in.gz", "not gzip")
        self.run_script("r = LOAD 'in.gz'; STORE r INTO 'a/b/out';", status=2)
        self.assertEqual(self.listing(), ["in.gz", "script.pig"])

    def test_a_failed_write_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        self.write("in", "row\n" * 300000)
        done = self.run_script(COPY, status=2, preexec_fn=limit_files)
        self.assertIn('cannot write "out/part-m-00000": File too large', done.stderr)
        self.assertEqual(self.listing(), ["in", "script.pig"])

    def test_the_next_run_removes_what_a_killed_run_left(self):
        process, _ = self.start_waiting_run()
        process.kill()
        process.wait()
        self.assertEqual(len(self.listing()), 2)
        self.write("in", "a\n")
        self.run_script(COPY)
        self.assertEqual(self.listing(), ["in", "out", "pipe", "script.pig"])

    def test_of_two_runs_with_one_output_the_first_to_finish_wins(self):
        process, pipe = self.start_waiting_run()
        self.write("in", "quick\n")
        self.run_script(COPY)
        pipe.write(b"slow\n")
        pipe.close()
        self.assertIn("already exists", process.stderr.read())
        self.assertEqual(process.wait(), 2)
        self.assertEqual(self.stored("out"), b"quick\n")
        self.assertEqual(self.listing(), ["in", "out", "pipe", "script.pig"])

    def test_compressed_parts_are_read_by_the_usual_tools(self):
        data = b"".join(b"%07d\tsome text\n" % i for i in range(150000))
        self.write("in", data)
        for extension, decompress in (("gz", gzip.decompress), ("bz2", bz2.decompress), ("zst", unzstd)):
            self.run_script(f"r = LOAD 'in'; STORE r INTO 'all.{extension}';"
                            f"e = FILTER r BY $0 == ''; o = ORDER e BY $0 PARALLEL 2;"
                            f"STORE o INTO 'none.{extension}';")
            self.assertEqual(decompress(self.stored(f"all.{extension}")), data)
            for part in range(2):
                packed = (self.folder / f"none.{extension}/part-r-0000{part}.{extension}").read_bytes()
                self.assertTrue(packed)
                self.assertEqual(decompress(packed), b"")

    def test_each_part_with_rows_has_one_header(self):
        rows = [b"%07d\r\n" % i for i in range(300000)]
        self.write("in", b"".join(reversed(rows)))
        self.run_script("REGISTER piggybank.jar; r = LOAD 'in' AS (n); o = ORDER r BY n PARALLEL 3; STORE o "
                        "INTO 'out'"
                        " USING CSVExcelStorage(',', 'NO_MULTILINE', 'WINDOWS', 'WRITE_OUTPUT_HEADER');")
        parts = [part.read_bytes() for part in sorted((self.folder / "out").glob("part-*"))]
        self.assertEqual(len(parts), 3)
        self.assertEqual({part[:3] for part in parts if part}, {b"n\r\n"})
        self.assertEqual(b"".join(part[3:] for part in parts), b"".join(rows))

    def test_the_schema_file_records_the_order(self):
        self.write("in", "a\t1\n")
        self.run_script("r = LOAD 'in' AS (k:chararray, n:int); o = ORDER r BY n DESC;"
                        "STORE o INTO 'out' USING PigStorage(',', '-schema');")
        schema = json.loads((self.folder / "out/.pig_schema").read_text())
        self.assertEqual([(field["name"], field["type"]) for field in schema["fields"]],
                         [("k", 55), ("n", 10)])
        self.assertEqual((schema["sortKeys"], schema["sortKeyOrders"]), ([1], ["DESCENDING"]))

    def test_routed_rows_stay_inside_the_folder_and_in_order(self):
        names = {"../x": "%2E.%2Fx", "/": "%2F", "_SUCCESS": "%5FSUCCESS", "%2F": "%252F", "": "null",
                 "a b": "a b"}
        names.update((str(i), str(i)) for i in range(200))
        self.write("in", "".join(f"{key}\t{i}\n" for i in range(1000) for key in names))
        self.run_script("REGISTER piggybank.jar; r = LOAD 'in';"
                        "STORE r INTO 'out' USING MultiStorage('out', '0', 'none', ',', 'true');",
                        "--memory", "16M",
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)))
        self.assertEqual(self.listing(), ["in", "out", "script.pig"])
        for name in names.values():
            self.assertEqual((self.folder / "out" / name / f"{name}-0000").read_text().split(),
                             [str(i) for i in range(1000)])

    def test_data_cannot_command_a_terminal(self):
        self.write("in", "\x1b[2Jé\n")
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        subprocess.run([TROTTER, "-e", "r = LOAD 'in'; DUMP r;"], cwd=self.folder, stdout=theirs, check=True)
        self.assertEqual(os.read(ours, 100).decode().strip(), "(\\x1b[2Jé)")
