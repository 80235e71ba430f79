"""Sources that a plugin brings, and the example of one."""

import gzip
import struct

import install_test
from plugin_support import PluginTest
from support import ROOT, SANITIZED

PLUGIN = r"""
#include <trotter/io.h>

/* Names a column for each file, by the file's first line. */
static bool take_line(void *line, TrValue record)
{
    snprintf(line, 32, "%.*s", (int)record.length, record.as.text);
    return false;
}

static const TrField *fields_from_files(TrCall *call, TrListing *listing)
{
    const char *list = "n:int";
    for (size_t i = 0; i < tr_file_count(listing); i++) {
        char line[32] = "";
        tr_visit_records(call, tr_file_at(listing, i), take_line, line);
        list = tr_c_string(call, tr_printf(call, "%s, %s:chararray", list, line));
    }
    return tr_parse_schema(call, list);
}

static void begin(TrCall *call, TrScan *scan)
{
    scan->file->state = (void *)tr_c_string(call, tr_long((int64_t)scan->file->size));
    tr_add_split(scan, (TrSplit){ .offset = call->option_count, .number = 1 });
    tr_add_split(scan, (TrSplit){ .number = 2 });
}

static void read_split(TrCall *call, TrScan *scan, const TrSplit *split)
{
    TrValue fields[] = { call->data ? tr_string(call, "1") : tr_int((int32_t)split->number),
                         tr_string(call, scan->file->state) };
    tr_add_row(scan, tr_tuple(call, fields, 2), tr_null());
}

static const TrSource sources[] = {
    { .name = "Sizes", .flags = TR_TYPED, .schema = fields_from_files, .begin_file = begin,
      .read_split = read_split },
    { .name = "Wrong", .flags = TR_TYPED, .schema = fields_from_files, .begin_file = begin,
      .read_split = read_split, .data = "" },
    { 0 },
};
TR_PLUGIN(.sources = sources)
"""


def footer(entries):
    listed = b"".join(struct.pack("<4q", *entry) for entry in entries)
    return listed + struct.pack("<q4s", len(entries), b"BLK1")


def blocks_file(*blocks, claimed=None):
    """With `claimed`, the footer gives that as every block's least and greatest value."""
    body, entries = b"BLK1", []
    for block in blocks:
        entries.append((len(body), len(block), *(claimed or (min(block), max(block)))))
        body += struct.pack(f"<{len(block)}q", *block)
    return body + footer(entries)


class InterfaceTest(PluginTest):
    def setUp(self):
        super().setUp()
        self.compile("mine", PLUGIN)
        self.write("in/a", "one\n")
        self.write("in/b.gz", gzip.compress(b"two\n"))

    def load(self, rest, **options):
        return self.run_script(f"REGISTER mine.so; r = LOAD {rest}; DESCRIBE r; DUMP r;", **options)

    def test_the_schema_sees_the_files_and_splits_share_their_state(self):
        size = (self.folder / "in/b.gz").stat().st_size
        self.assertEqual(self.load("'in' USING Sizes").stdout,
                         "r: {n: int,one: chararray,two: chararray}\n"
                         f"(1,4,)\n(2,4,)\n(1,{size},)\n(2,{size},)\n")

    def test_as_may_change_a_type(self):
        self.assertEqual(self.load("'in/a' USING Sizes AS (m:double, size:int)").stdout,
                         "r: {m: double,size: int}\n(1.0,4)\n(2.0,4)\n")

    def test_misuse_is_named(self):
        for source, message in [("Wrong", "returned chararray where its schema declares int"),
                                ("Sizes('x')", "not in the order of their offsets")]:
            self.assertIn(message, self.load(f"'in' USING {source}", status=2).stderr)


class BlocksTest(PluginTest):
    def setUp(self):
        super().setUp()
        self.compile("blocks_source", (ROOT / "udf/examples/blocks_source.c").read_text(),
                     "-std=c99", "-O1", "-Wall", "-Wextra", "-pedantic", "-Werror")

    def query(self, statements, *args, path="in.blk", **options):
        script = f"REGISTER blocks_source.so; r = LOAD '{path}'; {statements}"
        return self.run_script(script, *args, **options)

    def test_rows_keep_their_order_on_any_threads(self):
        self.write("in.blk", blocks_file(*[range(start, start + 1500) for start in range(0, 30000, 1500)]))
        for options in [[], ["--threads", 3, "--batch-rows", 7]]:
            done = self.query("DUMP r;", *options)
            self.assertEqual(done.stdout, "".join(f"({n})\n" for n in range(30000)))

    def test_predicates_skip_blocks_unless_something_needs_their_rows(self):
        self.write("in.blk", blocks_file([5], claimed=(0, 0)))  # The 5 shows unless it is skipped.
        for condition, hint in [("value > 3", "value > 3"), ("3 <= value", "value >= 3"),
                                ("value IN (4, 5)", "value in 4, 5"),
                                ("value > 3 AND ABS(value) > 0", "value > 3"),
                                ("ABS(value) > 0 AND value > 3", None), ("value > 3 OR value < -9", None),
                                ("value > 3.5", None)]:
            with self.subTest(condition):
                script = f"f = FILTER r BY {condition};"
                self.assertEqual(self.query(script + "DUMP f;").stdout, "" if hint else "(5)\n")
                plan = self.query(script + "EXPLAIN f;").stdout.replace("L", "")
                (self.assertIn if hint else self.assertNotIn)(f"may skip unless {hint or ''}", plan)
        self.assertEqual(self.query("f = FILTER r BY value > 3; DUMP f;", "--no-rewrites").stdout, "(5)\n")
        done = self.query("f = FILTER r BY value > 3; u = UNION f, r; DUMP u;")
        self.assertEqual(done.stdout, "(5)\n(5)\n")

    def test_a_limit_leaves_later_files_unread(self):
        self.write("a.blk", blocks_file([1, 2]))
        self.write("b.blk", "not a file of blocks")
        self.assertEqual(self.query("l = LIMIT r 1; DUMP l;", "--threads", 1, path="?.blk").stdout, "(1)\n")

    def test_a_bad_file_is_named(self):
        for content in [b"", b"BLK1", blocks_file([1, 2])[:-1], b"BLK1" + footer([(4, 99, 0, 0)])]:
            self.write("in.blk", content)
            self.assertIn('"in.blk"', self.query("DUMP r;", status=2).stderr)
        done = self.run_script("REGISTER blocks_source.so; r = LOAD '-' USING Blocks; DUMP r;", status=2)
        self.assertIn("cannot read a pipe", done.stderr)

    def build_from_installed_tree(self, *names):
        installer = install_test.InstallTest()
        installer.folder = self.folder
        prefix = installer.install_and_move()
        for name in names:
            installer.run_tool("cc", "-shared", "-fPIC", "-O2", f"-I{prefix}/include", "-o", f"{name}.so",
                               prefix / f"share/trotter/udf/examples/{name}.c", LD_PRELOAD="")

    def test_it_reads_what_the_example_sink_writes(self):
        self.build_from_installed_tree("blocks_source", "blocks_sink")
        self.write("in", "3\n-1\n2\n")
        self.run_script("REGISTER blocks_sink.so; r = LOAD 'in' AS (n:long); STORE r INTO 'in.blk';")
        self.assertEqual(self.query("DUMP r;").stdout, "(3)\n(-1)\n(2)\n")

    def test_2_gb_are_read_in_32_mib(self):
        """The file is sparse: each block holds zeros, and then its own number."""
        self.build_from_installed_tree("blocks_source")
        rows, count = 1 << 22, 4 if SANITIZED else 64
        with open(self.folder / "in.blk", "wb") as file:
            file.write(b"BLK1")
            for block in range(1, count + 1):
                file.seek(4 + 8 * (block * rows - 1))
                file.write(struct.pack("<q", block))
            file.write(footer([(4 + 8 * rows * block, rows, 0, block + 1) for block in range(count)]))
        self.write("peak.sh", 'grep VmHWM "/proc/$1/status"')
        done = self.query("t = FOREACH (GROUP r ALL) GENERATE COUNT_STAR(r), SUM(r.value); DUMP t;\n"
                          "exec;\nsh sh peak.sh \\$PPID\n", "--memory", "16M")
        totals, _, peak_kib, _ = done.stdout.split()
        self.assertEqual(totals, f"({rows * count},{count * (count + 1) // 2})")
        if not SANITIZED:
            self.assertLess(int(peak_kib), 32 * 1024)
