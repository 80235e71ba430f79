"""Plugins that were built against other releases of the header.

released/trotter/udf.h is the header of 0.1.0, unchanged."""

from pathlib import Path

from plugin_support import STRICT, PluginTest
from support import ROOT

RELEASED = Path(__file__).resolve().parent / "released"

PLUGIN = r"""
#include <trotter/udf.h>
static TrValue times(TrCall *call, const TrValue *args)
{
    return tr_long(args[0].as.integer * atoi(call->data));
}
static void merge(TrCall *call, TrValue *state, const TrValue *other)
{
    (void)call;
    state[0] = tr_long(state[0].as.integer + other[0].as.integer);
}
static void update(TrCall *call, TrValue *state, TrValue tuple) { merge(call, state, tuple.as.fields); }
static void update_rows(TrCall *call, TrValue *const *states, const TrValue *firsts, size_t rows)
{
    for (size_t row = 0; row < rows; row++)
        merge(call, states[row], &firsts[row]);
}
/* Neighbours, so that what follows the first is not zeros. */
static const TrAggregate sums[] = {
    { .state_count = 1, .update = update, .merge = merge, .finish = times, .update_rows = update_rows },
    { .state_count = 1, .update = update, .merge = merge, .finish = times },
};
static const TrFunction functions[] = {
    { .name = "Twice", .takes = "long", .returns = "long", .eval = times, .data = "2" },
    { .name = "Thrice", .takes = "long", .returns = "long", .eval = times, .data = "3" },
    { .name = "Total", .takes = "{(long)}", .returns = "long", .aggregate = &sums[0], .data = "1",
      .flags = TR_PURE | TR_READS_FIRST_FIELD },
    { .name = "Tenfold", .takes = "{(long)}", .returns = "long", .aggregate = &sums[1], .data = "10",
      .flags = TR_PURE },
    { .name = "Size", .builtin = "COUNT" },
    { 0 },
};
static TrValue read_digits(TrCall *call, TrValue record, const TrInput *input)
{
    (void)input;
    TrValue digits = tr_slice(record, 0, (size_t)atoi(call->data));
    return tr_tuple(call, &digits, 1);
}
static const TrLoader loaders[] = {
    { .name = "OneDigit", .read = read_digits, .data = "1" },
    { .name = "TwoDigits", .read = read_digits, .data = "2" },
    { .name = "ThreeDigits", .read = read_digits, .data = "3" },
    { 0 },
};
static void write_row(TrCall *call, TrValue row, TrOutput *output)
{
    tr_write_value(output, row);
    tr_write(output, call->data, 2);
}
static const TrStorer storers[] = {
    { .name = "Says", .write = write_row, .data = ".\n" },
    { .name = "Asks", .write = write_row, .data = "?\n" },
    { .name = "Shouts", .write = write_row, .data = "!\n" },
    { 0 },
};
TR_PLUGIN(.package = "com.example", .functions = functions, .loaders = loaders, .storers = storers)
"""

SCRIPT = """REGISTER other.so;
a = LOAD 'in' USING TwoDigits() AS (n:long); b = LOAD 'in' USING ThreeDigits() AS (n:long);
each = FOREACH a GENERATE Twice(n), com.example.Thrice(n); STORE each INTO 'each' USING Asks();
sums = FOREACH (GROUP b ALL) GENERATE Total(b.n), Tenfold(b.n), Size(b);
STORE sums INTO 'sums' USING Shouts();"""


class VersionsTest(PluginTest):
    def assert_works(self, headers):
        self.compile("other", PLUGIN, "-std=c99", *STRICT, headers=headers)
        self.write("in", "1234\n2000\n")
        self.run_script(SCRIPT)
        self.assertEqual(self.stored("each"), b"(24,36)?\n(40,60)?\n")
        self.assertEqual(self.stored("sums"), b"(323,3230,2)!\n")

    def test_the_released_header(self):
        self.assert_works(RELEASED)

    def test_rows_of_other_sizes_than_ours(self):
        """Every table's stride differs here, whichever descriptors have grown since the release."""
        header = (ROOT / "include/trotter/udf.h").read_text()
        for name in "TrFunction", "TrAggregate", "TrLoader", "TrStorer":
            self.assertIn(f"}} {name};", header)
            header = header.replace(f"}} {name};", f"const char *later[3]; }} {name};")
        self.write("headers/trotter/udf.h", header)
        self.assert_works(self.folder / "headers")
