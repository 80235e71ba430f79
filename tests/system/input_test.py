"""Finding, decompressing and splitting the input."""

import bz2
import gzip
import os
import random
import resource
import signal
import subprocess
import threading
import zlib

from support import TROTTER, TrotterTest

MIB = 1 << 20


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def lz4(data, *flags):
    return subprocess.run(["lz4", "-c", *flags], input=data, capture_output=True, check=True).stdout


COMPRESSORS = {"gz": gzip.compress, "bz2": lambda data: bz2.compress(data, 1), "zst": zstd,
               "deflate": zlib.compress, "lz4": lz4}


def log(lines, seed=1):
    draw = random.Random(seed)
    return b"".join(b"%d\t%x\n" % (i, draw.getrandbits(draw.randrange(1, 200))) for i in range(lines))


class InputTest(TrotterTest):
    def copy(self, location, *args, using="", **options):
        self.run_script(f"r = LOAD '{location}' {using}; STORE r INTO 'out';", "--overwrite", *args,
                        **options)
        return self.stored("out")

    def refusal(self, location, using=""):
        done = self.run_script(f"r = LOAD '{location}' {using}; STORE r INTO 'refused';", status=None)
        self.assertIn(done.returncode, (2, 6), done.stderr)
        self.assertEqual([name for name in self.listing() if name == "refused" or name[0] == "."], [])
        return done.stderr


class LinesTest(InputTest):
    def test_a_line_end_may_fall_anywhere_near_a_cut(self):
        for end in (b"\n", b"\r\n", b"\r"):
            for cut in (257 << 10, MIB):
                for shift in range(-3, 3):
                    with self.subTest(end=end, cut=cut, shift=shift):
                        lines = [b"x" * 99] * 2000
                        lines += [b"y" * (cut + shift - len(end.join(lines)) - len(end)), b"", b"a\tb", b"z"]
                        self.write("in", end.join(lines))
                        self.assertEqual(self.copy("in", "--threads", 3), b"\n".join(lines) + b"\n")

    def test_a_record_delimiter_may_fall_anywhere_near_a_cut(self):
        for using in ("TextLoader", "CSVExcelStorage(',', 'YES_MULTILINE')"):
            for shift in range(-3, 1):
                records = [b"a" * ((257 << 10) + shift), b"#b\nc", b"d" * MIB, b"e#"]
                self.write("in", b"###".join(records))
                self.run_script(f"REGISTER piggybank.jar; r = LOAD 'in' USING {using}; STORE r INTO 'out';"
                                "SET textinputformat.record.delimiter '###';", "--overwrite")
                self.assertEqual(self.stored("out"), b"\n".join(records) + b"\n")

    def test_a_line_may_span_many_slices(self):
        data = b"first\n" + b"long\t" * MIB + b"\nlast\n"
        for name, content in (("in", data), ("in.gz", gzip.compress(data))):
            self.write(name, content)
            self.assertEqual(self.copy(name), data)

    def test_a_byte_order_mark_is_dropped_only_at_the_start_of_a_file(self):
        mark = b"\xef\xbb\xbf"
        rest = b"x" * (MIB - 4) + b"\n" + mark + b"y\n"
        self.write("in/a", mark + rest)
        self.write("in/b", mark)
        self.write("in/c.gz", gzip.compress(mark + b"c"))
        self.assertEqual(self.copy("in"), rest + b"c\n")

    def test_quoted_line_breaks_survive_any_cut(self):
        rows = [(b"%d" % i, b'a "b"\n' * (i % 7) + b"c") for i in range(60000)]
        self.write("in", b"".join(b'%s,"%s"\r\n' % (n, text.replace(b'"', b'""')) for n, text in rows))
        self.run_script("REGISTER piggybank.jar; r = LOAD 'in' USING CSVExcelStorage(',', 'YES_MULTILINE');"
                        "SET trotter.store.verbatim true; STORE r INTO 'out';")
        self.assertEqual(self.stored("out"), b"".join(b"%s\t%s\n" % row for row in rows))

    def test_xml_elements_survive_any_cut(self):
        items = [b'<a n="%d>"><a/><ab>%s</ab><![CDATA[</a>]]></a>' % (i, b"x" * (i % 50))
                 for i in range(30000)]
        self.write("in", b"<?xml version='1.0'?><all>" + b"\n<!-- <a>no</a> --><ab/>".join(items) + b"</all>")
        self.run_script("REGISTER piggybank.jar; r = LOAD 'in' USING XMLLoader('a'); STORE r INTO 'out';")
        self.assertEqual(self.stored("out").splitlines(), items)


class CompressionTest(InputTest):
    def test_streams_laid_end_to_end_are_one_file(self):
        data = log(60000)
        for extension, compress in COMPRESSORS.items():
            self.write(f"in.{extension}", compress(data[:1001]) + compress(b"") + compress(data[1001:]))
            for threads in (1, 3):
                with self.subTest(extension=extension, threads=threads):
                    self.assertEqual(self.copy(f"in.{extension}", "--threads", threads), data)

    def test_damage_is_an_error_that_names_the_file(self):
        data = log(12000)
        for extension, compress in COMPRESSORS.items():
            whole = compress(data)
            middle = len(whole) // 2
            damaged = [whole[:length] for length in (2, 9, middle, len(whole) - 5, len(whole) - 1)]
            damaged += [whole + whole[:length] for length in (2, 7, 12, middle)]
            damaged += [whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1:]
                        for at in (0, middle, len(whole) - 3)]
            for number, content in enumerate(damaged + [whole + b"more", data]):
                with self.subTest(extension=extension, number=number):
                    self.write(f"in.{extension}", content)
                    self.assertRegex(self.refusal(f"in.{extension}"),
                                     f'"in.{extension}" is (cut off|corrupt)')

    def test_compressed_data_is_not_taken_for_text(self):
        for extension, compress in {**COMPRESSORS, "bz2": bz2.compress}.items():
            self.write("in", compress(log(10)))
            self.assertIn(f"End its name with .{extension}", self.refusal("in"))

    def test_a_bzip2_block_may_hold_the_mark_of_a_block(self):
        # A block lists the bytes that it uses in a bit map, so this alphabet spells the mark.
        alphabet = [32 + i for i in range(48) if 0x314159265359 >> (47 - i) & 1]
        draw = random.Random(1)
        data = b"".join(bytes(draw.sample(alphabet, len(alphabet))) + b"\n" for _ in range(20000))
        packed = bz2.compress(data, 1)
        bits = bin(int.from_bytes(packed, "big"))
        self.assertEqual(bits.count(format(0x314159265359, "048b")), 2 * (len(data) // 100000 + 1))
        self.write("in.bz2", packed)
        for threads in (1, 3):
            self.assertEqual(self.copy("in.bz2", "--threads", threads), data)

    def test_a_bzip2_block_may_swell(self):
        data = (b"a" * 5000 + b"\n") * 2000
        self.write("in.bz2", bz2.compress(data))
        self.assertEqual(self.copy("in.bz2"), data)


class PathsTest(InputTest):
    def test_thousands_of_files_need_few_descriptors(self):
        for i in range(3000):
            self.write(f"in/{i:04}" + (".gz" if i % 2 else ""), gzip.compress(b"%d" % i)
                       if i % 2 else b"%d" % i)
        copied = self.copy("in", "--threads", 4,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)))
        self.assertEqual(copied, b"".join(b"%d\n" % i for i in range(3000)))

    def test_names_may_hold_blanks_accents_and_the_marks_of_globs(self):
        self.folder /= "runs [old], {new}"
        for name in ("año 1.txt", "report [1].txt", "a,b.txt"):
            self.write(name, name)
            self.assertEqual(self.copy(name).decode(), name + "\n")
        self.assertEqual(self.copy("r*.txt, a?o*").decode(), "report [1].txt\naño 1.txt\n")

    def test_uris_and_mapped_prefixes(self):
        self.write("data/logs/a", "a\n")
        for location in (f"file://{self.folder}/data/logs", f"file:{self.folder}/data/*/a",
                         "hdfs://host:9/logs",
                         "/user/me/logs/"):
            copied = self.copy(location, "--map-path", "hdfs://host:9=data", "--map-path", "/user=elsewhere",
                               "--map-path", "/user/me=data", "--map-path", "/user/me/lo=elsewhere")
            self.assertEqual(copied, b"a\n")
        self.assertIn("--map-path gs://bucket=", self.refusal("gs://bucket/logs"))

    def test_a_link_that_loops_is_an_error(self):
        self.write("in/a", "a\n")
        (self.folder / "in" / "loop").symlink_to(".")
        self.assertIn("symbolic links", self.refusal("in"))


class PipesTest(InputTest):
    def test_standard_input_to_standard_output(self):
        data = log(50000).decode()
        done = self.trotter("-e", "r = LOAD '-'; STORE r INTO '-' USING PigStorage(',');", input=data)
        self.assertEqual(done.stdout, data.replace("\t", ","))

    def test_standard_input_is_not_read_twice_in_silence(self):
        done = self.trotter("-e", "r = LOAD '-'; DUMP r; DUMP r;", input="a\n", status=2)
        self.assertIn("standard input has been read already", done.stderr)

    def test_a_named_pipe(self):
        os.mkfifo(self.folder / "pipe.gz")
        data = log(30000)
        threading.Thread(target=self.write, args=("pipe.gz", gzip.compress(data)), daemon=True).start()
        self.assertEqual(self.copy("pipe.gz"), data)

    def test_a_wait_for_input_can_be_interrupted(self):
        os.mkfifo(self.folder / "pipe")
        with subprocess.Popen([TROTTER, "-e", "r = LOAD 'pipe'; STORE r INTO 'out';"], cwd=self.folder,
                              stderr=subprocess.DEVNULL) as process, open(self.folder / "pipe", "wb"):
            process.send_signal(signal.SIGTERM)
            self.assertNotEqual(process.wait(60), 0)
        self.assertEqual(self.listing(), ["pipe"])

    def test_a_closed_pipe_ends_the_run_quietly(self):
        self.write("in", log(200000))
        with subprocess.Popen([TROTTER, "-e", "r = LOAD 'in'; DUMP r;"], cwd=self.folder,
                              stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as process:
            self.assertTrue(process.stdout.readline().startswith(b"(0,"))
            process.stdout.close()
            self.assertEqual(process.stderr.read(), b"")
