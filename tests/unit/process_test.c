/* A session leaves the process that embeds it as it was. */
#include "base/file.h"
#include "fs/tree.h"
#include "support.h"

#include <fcntl.h>
#include <gmp.h>
#include <jansson.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <trotter/trotter.h>
#include <unistd.h>

static void describe_signals(Buffer *out)
{
    sigset_t blocked;
    sigset_t pending;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < 32; number++) {
        struct sigaction action = { 0 };
        sigaction(number, NULL, &action);
        buffer_printf(out, "%jx %d %d\n", (uintmax_t)(uintptr_t)action.sa_handler,
                      sigismember(&blocked, number), sigismember(&pending, number));
    }
    stack_t stack;
    sigaltstack(NULL, &stack);
    buffer_printf(out, "%d\n", stack.ss_flags);
}

static Buffer describe_process(void)
{
    Buffer out = { 0 };
    describe_signals(&out);
    char folder[PATH_MAX];
    buffer_printf(&out, "%s\n", getcwd(folder, sizeof folder));
    for (char **variable = environ; *variable; variable++)
        buffer_printf(&out, "%s\n", *variable);
    for (int fd = 0; fd < 64; fd++)
        buffer_printf(&out, "%d %jd\n", fcntl(fd, F_GETFL),
                      fd <= STDERR_FILENO ? (intmax_t)lseek(fd, 0, SEEK_CUR) : 0);
    void *(*limbs)(size_t);
    json_malloc_t trees;
    mp_get_memory_functions(&limbs, NULL, NULL);
    json_get_alloc_funcs(&trees, NULL);
    buffer_printf(&out, "%jx %d\n", (uintmax_t)(uintptr_t)limbs, trees == malloc);
    buffer_printf(&out, "children: %d\n", waitpid(-1, NULL, WNOHANG));
    return out;
}

/* Any read or write then shows as a change of offset. */
static void replace_standard_descriptors(int usual[3])
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        usual[fd] = dup(fd);
        int file = memfd_create("standard", 0);
        ck_assert(file_write_at(file, "the program's\n", 14, 0) && dup2(file, fd) == fd);
        close(file);
    }
}

static bool keep_results(void *texts, const void *bytes, size_t length)
{
    buffer_add(texts, bytes, length);
    return true;
}

static bool keep_reports(void *texts, const void *bytes, size_t length)
{
    return keep_results((Buffer *)texts + 1, bytes, length);
}

static const char script[] =
    "sh seq 200000 > numbers && echo said && echo warned >&2 && cat\n"
    "sh printf 'def f(n):\\n  print(\"printed\")\\n  return n\\n' > f.py\n"
    "REGISTER f.py USING streaming_python AS p;\n"
    "a = LOAD 'numbers' AS (n:biginteger);\n"
    "b = STREAM a THROUGH `head -1` AS (n:biginteger);\n" /* Which breaks the pipe. */
    "c = FOREACH b GENERATE (int)p.f(7), n * 99999999999999999999BI, GetYear(ToDate('2001-02-03')),"
    "    (int)'bad';\n"
    "STORE c INTO 'out' USING PigStorage(',', '-schema'); exec;\n"
    "d = LOAD 'out' USING PigStorage(','); DUMP d; STORE d INTO '-'; exec; cat out\n";

static void use_a_session(const char *folder, Buffer texts[2])
{
    char change[PATH_MAX + 8];
    snprintf(change, sizeof change, "cd %s\n", folder);
    TrSession *session = tr_open();
    if (texts)
        tr_use_writers(session, keep_results, keep_reports, texts);
    ck_assert_int_eq(tr_execute(session, change), TR_OK);
    TrStatus status = tr_execute(session, script);
    ck_assert_msg(status == TR_OK, "%s", status ? tr_error(session)->report : "");
    ck_assert_int_eq(tr_execute(session, "e = LOAD '-'; DUMP e;"), TR_RUN_FAILED);
    ck_assert_int_eq(tr_execute(session, "DUMP nothing;"), TR_BAD_SCRIPT);

    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    close(ends[0]);
    tr_use_descriptors(session, -1, ends[1], ends[1]);
    ck_assert_int_eq(tr_execute(session, "DUMP a; DUMP a;"), TR_OUTPUT_CLOSED);
    tr_close(session);
    close(ends[1]);
}

START_TEST(the_process_is_unchanged)
{
    char folder[] = "/tmp/trotter-process-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    int usual[3];
    replace_standard_descriptors(usual);
    signal(SIGPIPE, SIG_DFL);
    Buffer texts[2] = { 0 };
    Buffer before = describe_process();
    use_a_session(folder, _i ? texts : NULL);
    Buffer after = describe_process();
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        dup2(usual[fd], fd);
    ck_assert(tree_remove(AT_FDCWD, folder));
    ck_assert(strcmp(buffer_text(&before), buffer_text(&after)) == 0);
    if (_i) {
        ck_assert_str_eq(buffer_text(&texts[0]), "said\n"
                                                 "(7,99999999999999999999,2001,)\n"
                                                 "7\t99999999999999999999\t2001\t\n"
                                                 "7,99999999999999999999,2001,\n");
        const char *const reported[] = { "warned\n", "printed\n", "bad", "no standard input" };
        for (size_t i = 0; i < COUNT_OF(reported); i++)
            ck_assert_msg(strstr(buffer_text(&texts[1]), reported[i]), "%s", reported[i]);
    }
    Buffer *used[] = { &before, &after, &texts[0], &texts[1] };
    for (size_t i = 0; i < COUNT_OF(used); i++)
        buffer_free(used[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_process_is_unchanged, 0, 2);
}
