"""Aggregates that change bytes of their own in place."""

import resource

from children import ChildTest
from plugin_support import STRICT, PluginTest

# Tally counts each of its numbers in a table of the option's size, and gives their sum.
TALLY = r"""
#include <trotter/udf.h>
static int64_t *table(TrCall *call, TrValue *state)
{
    int64_t *counts = tr_buffer(call, state, (size_t)atol(call->options[0]));
    if ((uintptr_t)counts % 8)
        tr_fail(call, "its buffer is not aligned");
    return counts;
}
static void update(TrCall *call, TrValue *state, TrValue tuple)
{
    int64_t *counts = table(call, state);
    if (counts)
        counts[tr_field(tuple, 0).as.integer % 2048]++;
}
static void merge(TrCall *call, TrValue *state, const TrValue *other)
{
    const int64_t *more = (const void *)other[0].as.text;
    int64_t *counts = table(call, state);
    if ((uintptr_t)more % 8)
        tr_fail(call, "the other buffer is not aligned");
    for (size_t i = 0; counts && other[0].length && i < 2048; i++)
        counts[i] += more[i];
}
static TrValue finish(TrCall *call, const TrValue *state)
{
    (void)call;
    int64_t sum = 0;
    for (int64_t i = 0; state[0].length && i < 2048; i++)
        sum += i * ((const int64_t *)(const void *)state[0].as.text)[i];
    return tr_long(sum);
}
static const TrAggregate tally = { .state_count = 1, .update = update, .merge = merge, .finish = finish };
static const TrFunction functions[] = {
    { .name = "Tally", .takes = "{(long)}", .returns = "long", .flags = FLAGS, .aggregate = &tally },
    { 0 },
};
TR_PLUGIN(.functions = functions)
"""


class BufferTest(PluginTest, ChildTest):
    def tally(self, rows, keys, size=16384, flags="TR_PURE|TR_BUFFERS"):
        """Gives a script, and what it should store."""
        self.compile("tally", TALLY, "-std=c99", f"-DFLAGS={flags}", *STRICT)
        self.write("in", "".join(f"{n % keys}\t{n % 2048}\n" for n in range(rows)))
        sums = [sum(n % 2048 for n in range(key, rows, keys)) for key in range(keys)]
        script = f"""REGISTER tally.so; DEFINE T Tally('{size}'); a = LOAD 'in' AS (k:int, n:long);
            r = FOREACH (GROUP a BY k) GENERATE group, T(a.n), SUM(a.n); STORE r INTO 'out';"""
        return script, "".join(f"{key}\t{total}\t{total}\n" for key, total in enumerate(sums)).encode()

    def test_with_the_bag_and_without_and_in_pieces(self):
        script, expected = self.tally(3000, 7)
        for options in [], ["--no-rewrites"], ["--stress=512"], ["--threads", "3", "--batch-rows", "2"]:
            with self.subTest(options):
                self.run_script(script, "--overwrite", *options)
                self.assertEqual(self.stored("out"), expected)

    def test_states_that_together_pass_the_budget_spill(self):
        script, expected = self.tally(2000, 1000, size=65536)
        self.assert_memory_is_bounded(script)
        self.assertEqual(self.stored("out"), expected)

    def test_the_partial_states_of_a_key_are_not_held_together(self):
        script, _ = self.tally(1, 1, size=1 << 20)
        self.write("in", "".join(f"{key}\t{n}\n" for n in range(30) for key in range(12)))
        self.assert_memory_is_bounded(script)
        self.assertEqual(self.stored("out"), "".join(f"{key}\t435\t435\n" for key in range(12)).encode())

    def test_a_state_larger_than_the_table_is_not_written_for_each_row(self):
        script, expected = self.tally(100_000, 1, size=8 << 20)
        self.run_script(script, "--memory", "16M", "--threads", "1",
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (64 << 20,) * 2))
        self.assertEqual(self.stored("out"), expected)

    def test_a_buffer_must_be_declared_and_of_a_possible_size(self):
        script, _ = self.tally(1, 1, flags="TR_PURE")
        self.assertIn("sets TR_BUFFERS", self.run_script(script, status=2).stderr)
        script, _ = self.tally(1, 1, size=1 << 40)
        self.assertIn("larger than the limit", self.run_script(script, status=2).stderr)
