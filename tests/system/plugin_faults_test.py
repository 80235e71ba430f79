"""Plugins that crash or misuse the interface. functions_test.py has those that cannot be loaded."""

import resource
import signal

from plugin_support import PluginTest

FAULTY = """
#include <err.h>
#include <pthread.h>
#include <sys/wait.h>
#include <trotter/udf.h>
#include <unistd.h>
static int *volatile nowhere;
static int dive(volatile int *above) { volatile int room[64] = { *above }; return dive(room) + room[1]; }
static void *stray(void *unused) { *nowhere = 1; return unused; }
static pthread_barrier_t together;
static void *leave(void *unused) { pthread_barrier_wait(&together); exit(0); }
static void leave_at_once(unsigned count) {
    pthread_t thread;
    pthread_barrier_init(&together, NULL, count);
    for (unsigned i = 1; i < count; i++) pthread_create(&thread, NULL, leave, NULL);
    leave(NULL);
}
static TrValue faulty(TrCall *call, const TrValue *args) {
    const char *how = call->options[0];
    volatile int start = 0;
    pthread_t thread;
    if (args[0].as.integer < 150000) return args[0];
    if (!strcmp(how, "pointer")) *nowhere = 1;
    if (!strcmp(how, "stack")) dive(&start);
    if (!strcmp(how, "abort")) abort();
    if (!strcmp(how, "exit")) exit(0);
    if (!strcmp(how, "exits") && args[0].as.integer == 150000) leave_at_once(8);
    if (!strcmp(how, "errx") && args[0].as.integer == 150000) errx(0, "done");
    if (!strcmp(how, "fork") && !fork()) exit(0);
    if (!strcmp(how, "fork")) wait(NULL);
    if (!strcmp(how, "thread") && !pthread_create(&thread, NULL, stray, NULL)) pthread_join(thread, NULL);
    return args[0];
}
static const TrFunction functions[] = {
    { .name = "Faulty", .takes = "int", .returns = "int", .eval = faulty, .flags = TR_PARALLEL }, { 0 } };
TR_PLUGIN(.functions = functions)
"""

MISUSE = """
#include <trotter/udf.h>
static void step(TrCall *call, TrValue *state, TrValue tuple) {}
static void merge(TrCall *call, TrValue *state, const TrValue *other) {}
static TrValue run(TrCall *call, const TrValue *args) { %s; return tr_null(); }
static const TrAggregate whole = { 1, step, merge, run }, stateless = { 0, step, merge, run };
static const TrFunction functions[] = { { .name = "F", .returns = "any", %s }, { 0 } };
static const TrLoader loaders[] = { { .name = "L" }, { 0 } };
static const TrStorer storers[] = { { .name = "S" }, { 0 } };
TR_PLUGIN(.functions = functions, %s)
"""


def dump_no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class CrashTest(PluginTest):
    def test_the_last_words_name_the_function_and_the_next_run_sweeps_up(self):
        self.compile("faulty", FAULTY, "-pthread")
        self.write("in.tsv", "".join(f"{n}\t{'x' * 50}\n" for n in range(200000)))
        named = 'script.pig:3:24: error: function "Faulty" '
        ways = [
            ("pointer", -signal.SIGSEGV, named + "crashed with a bad memory access"),
            ("stack", -signal.SIGSEGV, named + "crashed with a bad memory access or a stack overflow"),
            ("abort", -signal.SIGABRT, named + "crashed with an abort"),
            ("exit", 2, named + "called exit"),
            ("errx", 2, named + "called exit"),
            ("exits", 2, "called exit"),
            ("thread", -signal.SIGSEGV, 'called last is "Faulty"'),
        ]
        for how, status, words in ways:
            for threads in [1, 4]:
                with self.subTest(how=how, threads=threads):
                    done = self.run_script(
                        f"REGISTER faulty.so; DEFINE Faulty Faulty('{how}');\n"
                        "r = LOAD 'in.tsv' AS (n:int, text);\n"
                        "s = FOREACH r GENERATE Faulty(n), text; STORE s INTO 'out';",
                        "--threads", threads, status=None, preexec_fn=dump_no_core)
                    self.assertIn(words, done.stderr)
                    if "Sanitizer" not in done.stderr:
                        self.assertEqual(done.returncode, status)
                    self.assertNotIn("out", self.listing())
                    self.assertLessEqual(len(self.listing()), 4)
        self.run_script("STORE (LIMIT (LOAD 'in.tsv') 1) INTO 'out';")
        self.assertEqual(self.listing(), ["faulty.so", "in.tsv", "out", "script.pig"])

    def test_a_forked_child_may_call_exit(self):
        self.compile("faulty", FAULTY, "-pthread")
        self.write("in.tsv", "150000\n")
        done = self.run_script("""REGISTER faulty.so; DEFINE Faulty Faulty('fork');
            STORE (FOREACH (LOAD 'in.tsv' AS (n:int)) GENERATE Faulty(n)) INTO 'out';""", "--threads", "1")
        self.assertNotIn("called exit", done.stderr)
        self.assertEqual(self.stored("out"), b"150000\n")

    def test_a_crash_while_loading_names_the_plugin(self):
        self.compile("early", "__attribute__((constructor)) void start(void) { __builtin_abort(); }")
        done = self.run_script("REGISTER early.so;", status=-signal.SIGABRT, preexec_fn=dump_no_core)
        self.assertIn(f'loading the plugin "{self.folder}/early.so" crashed', done.stderr)


class MisuseTest(PluginTest):
    def test_each_slip_has_its_message(self):
        ended = "TrBagBuilder *b = tr_bag_begin(call); tr_bag_end(call, b); tr_bag_add(call, b, args, 0)"
        slips = [
            ("", ".eval = run", ".loaders = loaders", 6, "has no read"),
            ("", ".eval = run", ".storers = storers", 6, "has no write"),
            ("", '.builtin = "Absent"', "", 6, "stands for no builtin"),
            ("", '.takes = "bag", .aggregate = &stateless', "", 6, "without a state_count"),
            ("", '.takes = "int", .aggregate = &whole', "", 6, "an aggregate must take one bag"),
            ("", '.takes = "datetime", .eval = run', "", 6, 'function "F" cannot take (int)'),
            (ended, '.takes = "int", .eval = run', "", 2, "after tr_bag_end"),
            ('tr_invoke(call, "Absent", "int", args)', '.takes = "int", .eval = run', "", None, '"Absent"'),
            ('tr_invoke(call, "UPPER", "int", args)', '.takes = "int", .eval = run', "", None, "cannot take"),
        ]
        for body, row, tables, status, words in slips:
            with self.subTest(words):
                self.compile("slip", MISUSE % (body, row, tables))
                done = self.evaluate("slip", "F(1)", status=status)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(words, done.stderr)
