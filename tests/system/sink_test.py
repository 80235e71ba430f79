"""Sinks: blocks, footers and single files, whose bytes do not depend on the threads."""

import gzip
import struct
import zlib

from plugin_support import STRICT, PluginTest
from support import ROOT

EXAMPLE = (ROOT / "udf" / "examples" / "blocks_sink.c").read_text()
NUMBERS = "REGISTER 'blocks.so'; r = LOAD 'in' AS (n:long);"
ROUTE = """
static TrValue route(TrCall *call, TrValue row)
{
    (void)call;
    return tr_long(tr_field(row, 0).as.integer % 3);
}
"""


class SinkTest(PluginTest):
    def build(self, members="", flags="TR_PARALLEL"):
        """The example, which sees the public headers alone."""
        source = EXAMPLE.replace(".flags = TR_PARALLEL,", f".flags = {flags}, {members}")
        source = source.replace("static const TrSink", ROUTE * bool(members) + "static const TrSink")
        self.compile("blocks", source, "-std=c99", *STRICT)

    def numbers(self, count):
        numbers = [n * 7919 % 1000003 * 1000003 for n in range(count)]
        self.write("in", "".join(f"{n}\n" for n in numbers))
        return numbers

    def blocks(self, name):
        """Each block's numbers, as the footer leads to them."""
        data = (self.folder / name).read_bytes()
        self.assertEqual((data[:4], data[-4:]), (b"BLK1", b"BLK1"))
        count, = struct.unpack("<Q", data[-12:-4])
        index, end, blocks = len(data) - 12 - 32 * count, 4, []
        for offset, rows, least, greatest in struct.iter_unpack("<QQqq", data[index:-12]):
            blocks.append(list(struct.unpack_from(f"<{rows}q", data, offset)))
            self.assertEqual((offset, least, greatest), (end, min(blocks[-1]), max(blocks[-1])))
            end += 8 * rows
        self.assertEqual(end, index)
        return blocks

    def on_any_threads(self, script, output):
        """Leaves the output, having made the same files on one thread and on four."""
        made = []
        for options in (["--threads", "1"], ["--threads", "4", "--batch-rows", "100"]):
            self.run_script(script, "--overwrite", "--memory", "32M", *options)
            place = self.folder / output
            made.append({path: path.read_bytes() for path in [place, *place.rglob("*")] if path.is_file()})
        self.assertTrue(made[0] == made[1])

    def test_blocks_span_slices_and_fit_the_budget(self):
        numbers = self.numbers(400000)
        for flags in ("TR_PARALLEL", "0"):
            self.build(flags=flags)
            self.on_any_threads(NUMBERS + "STORE r INTO 'out' USING Blocks();", "out")
            blocks = self.blocks("out/part-m-00000.blk")
            self.assertTrue(sum(blocks, []) == numbers)
            # 2 MiB of rows, at 14 bytes each; a slice of the input has 81,000.
            self.assertEqual([len(block) // 10000 for block in blocks], [14, 14, 10])

    def test_routed_files_have_footers(self):
        numbers = self.numbers(200000)
        for flags in ("TR_PARALLEL", "0"):
            self.build(".route = route,", flags)
            self.on_any_threads(NUMBERS + "STORE r INTO 'out' USING Blocks();", "out")
            for key in range(3):
                stored = sum(self.blocks(f"out/{key}/{key}-0000.blk"), [])
                self.assertTrue(stored == [n for n in numbers if n % 3 == key])

    def test_a_part_with_no_rows_has_a_header_and_a_footer(self):
        self.build()
        self.write("in", "")
        self.run_script(NUMBERS + "o = ORDER r BY n PARALLEL 2; STORE o INTO 'out' USING Blocks();")
        self.assertEqual([self.blocks(f"out/part-r-0000{n}.blk") for n in range(2)], [[], []])

    def test_a_location_with_the_extension_is_one_file_whole_or_absent(self):
        self.build()
        script = NUMBERS + "o = ORDER r BY n PARALLEL 3; STORE o INTO 'n.blk';"
        self.write("in", "2\n\n1\n")
        self.assertIn("cannot store a null", self.run_script(script, status=2).stderr)
        self.assertEqual(self.listing(), ["blocks.so", "in", "script.pig"])
        numbers = self.numbers(1000)
        self.on_any_threads(script, "n.blk")
        self.assertEqual(self.blocks("n.blk"), [sorted(numbers)])

    def test_a_command_cannot_be_fed_blocks(self):
        self.build()
        self.write("in", "1\n")
        failed = self.run_script(NUMBERS + "DEFINE c `cat` INPUT(stdin USING Blocks());"
                                 "s = STREAM r THROUGH c; DUMP s;", status=6)
        self.assertIn("Blocks writes whole files", failed.stderr)

    def test_compressed_bytes_do_not_depend_on_the_threads(self):
        self.numbers(250000)
        for extension, unpack in (("gz", gzip.decompress), ("deflate", zlib.decompress)):
            self.on_any_threads(f"r = LOAD 'in'; STORE r INTO 'out.{extension}';", f"out.{extension}")
            self.assertTrue(unpack(self.stored(f"out.{extension}")) == (self.folder / "in").read_bytes())
