"""Loaders and storers that a plugin brings."""

import os
import subprocess

from support import ROOT, TrotterTest

PLUGIN = r"""
#include <trotter/udf.h>

static void open_count(TrCall *call)
{
    call->state = tr_alloc(call, sizeof(int64_t));
    if (call->state)
        *(int64_t *)call->state = 0;
}

static TrValue next_number(TrCall *call)
{
    return tr_long(++*(int64_t *)call->state);
}

static TrValue read_numbered(TrCall *call, TrValue record, const TrInput *input)
{
    TrValue fields[] = { next_number(call), tr_boolean(input->first), record };
    return tr_tuple(call, fields, 3);
}

static size_t measure_four(TrCall *call, const char *bytes, size_t length)
{
    return length < 4 ? 0 : 4;
}

static TrValue read_wrongly(TrCall *call, TrValue record, const TrInput *input)
{
    return record;
}

static void write_numbered(TrCall *call, TrValue row, TrOutput *output)
{
    tr_write_value(output, next_number(call));
    tr_write_value(output, row);
    tr_write(output, "\n", 1);
}

static void write_and_crash(TrCall *call, TrValue row, TrOutput *output)
{
    abort();
}

static const TrLoader loaders[] = {
    { .name = "Numbered", .open = open_count, .read = read_numbered },
    { .name = "Fours", .flags = TR_BINARY, .open = open_count, .measure = measure_four,
      .read = read_numbered },
    { .name = "Wrong", .read = read_wrongly },
    { 0 },
};
static const TrStorer storers[] = {
    { .name = "Numbered", .open = open_count, .write = write_numbered },
    { .name = "Crashing", .write = write_and_crash },
    { 0 },
};
TR_PLUGIN(.loaders = loaders, .storers = storers)
"""


class PluginFormatTest(TrotterTest):
    def setUp(self):
        super().setUp()
        command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", f"-I{ROOT}/include", "-xc", "-"]
        subprocess.run([*command, "-o", self.folder / "mine.so"], input=PLUGIN, text=True, check=True)

    def copy(self, loader, storer, **options):
        script = f"REGISTER mine.so; r = LOAD 'in' USING {loader}; STORE r INTO 'out' USING {storer};"
        return self.run_script(script, "--threads", 4, **options)

    def test_without_flags_one_instance_sees_every_row_in_order(self):
        numbers = range(1, 500001)
        self.write("in", "".join(f"line {n}\n" for n in numbers))
        self.copy("Numbered", "Numbered")
        expected = "".join(f"{n}({n},{str(n == 1).lower()},line {n})\n" for n in numbers)
        self.assertEqual(self.stored("out"), expected.encode())

    def test_binary_records_keep_every_byte(self):
        self.write("in", b"\xff\xfe\r\nabcdef")
        self.copy("Fours", "PigDump")
        self.assertEqual(self.stored("out"), b"(1,true,\xff\xfe\r\n)\n(2,false,abcd)\n(3,false,ef)\n")

    def test_misuse_is_named(self):
        self.write("in", "a\n")
        self.assertIn("must give a tuple or null", self.copy("Wrong", "PigDump", status=2).stderr)

    def test_a_crash_names_the_storer_and_leaves_no_output(self):
        self.write("in", "a\n")
        done = self.copy("Numbered", "Crashing", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertIn("Crashing", done.stderr)
        self.assertNotIn("out", self.listing())
        self.copy("Numbered", "PigStorage")
        self.assertEqual([name for name in self.listing() if name[0] == "."], [])
