/* The library, as a client sees it: through trotter.h alone. */
#include "support.h"

#include <pthread.h>
#include <signal.h>
#include <trotter/trotter.h>
#include <unistd.h>

#define OK(call) ck_assert_int_eq(call, TR_OK)

enum {
    GIVEN_ROWS = 1500, /* In one batch: more than the engine's own hold. */
};

/* The numbers from 0, each with a text that names it. */
typedef struct Numbers {
    uint64_t count;
    uint64_t furthest; /* The row that was last asked for. */
    TrSession *cancels;
    TrValue cells[2][GIVEN_ROWS];
    const TrValue *columns[2];
    TrBatch batch;
} Numbers;

static const TrBatch *read_numbers(void *user, TrCall *call, uint64_t row)
{
    Numbers *numbers = user;
    numbers->furthest = row;
    if (numbers->cancels && row > 0)
        tr_cancel(numbers->cancels, 0);
    size_t rows = 0;
    for (; rows < GIVEN_ROWS && row + rows < numbers->count; rows++) {
        numbers->cells[0][rows] = tr_long((int64_t)(row + rows));
        numbers->cells[1][rows] = tr_printf(call, "n%d", (int)(row + rows));
    }
    numbers->columns[0] = numbers->cells[0];
    numbers->columns[1] = numbers->cells[1];
    numbers->batch = (TrBatch){ .rows = rows, .width = 2, .columns = numbers->columns };
    return rows ? &numbers->batch : NULL;
}

static TrSession *open_with(Numbers *numbers, unsigned flags)
{
    TrSession *session = tr_open();
    ck_assert_ptr_nonnull(session);
    OK(tr_set(session, "memory", "32M"));
    OK(tr_set(session, "threads", "3"));
    OK(tr_bind(session, "numbers", "n:long, name:chararray", read_numbers, numbers, flags));
    return session;
}

typedef struct Printed {
    char text[1024];
} Printed;

static bool print(void *user, const void *bytes, size_t length)
{
    char *text = ((Printed *)user)->text;
    if (strlen(text) + length >= sizeof(Printed))
        return false;
    strncat(text, bytes, length);
    return true;
}

/* Expects the first column to count down to 0, and gives the number of rows. */
static int64_t count_down(TrSession *session, const char *alias, int64_t first)
{
    TrCursor *cursor;
    int64_t count = 0;
    bool in_order = tr_query(session, alias, &cursor) == TR_OK;
    for (const TrBatch *batch; in_order && (batch = tr_fetch(cursor));) {
        for (size_t row = 0; row < batch->rows; row++)
            in_order &= batch->columns[0][row].as.integer == first - count++;
    }
    return tr_cursor_close(cursor) == TR_OK && in_order ? count : -1;
}

static char *enter_scratch_folder(void)
{
    static char folder[32];
    strcpy(folder, "/tmp/trotter-library-XXXXXX");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    return folder;
}

START_TEST(rows_come_with_their_schema_and_bags)
{
    Numbers numbers = { .count = 5 };
    TrSession *session = open_with(&numbers, 0);
    OK(tr_execute(session, "odd = GROUP (FILTER numbers BY n % 2 == 1) ALL;"));
    TrCursor *cursor;
    OK(tr_query(session, "odd", &cursor));
    const TrField *schema = tr_cursor_schema(cursor);
    ck_assert_uint_eq(schema->count, 2);
    ck_assert_str_eq(schema->fields[1].fields[1].name, "name");
    const TrBatch *batch = tr_fetch(cursor);
    ck_assert_uint_eq(batch->rows, 1);
    ck_assert_str_eq(tr_c_string(tr_cursor_call(cursor), batch->columns[1][0]), "{(1,n1),(3,n3)}");
    ck_assert(!tr_fetch(cursor) && !tr_fetch(cursor) && !tr_error(session));
    OK(tr_cursor_close(cursor));
    tr_close(session);
}
END_TEST

START_TEST(rows_stream_and_a_cursor_may_stop_early)
{
    Numbers numbers = { .count = UINT64_MAX };
    TrSession *session = open_with(&numbers, 0);
    TrCursor *cursor;
    OK(tr_query(session, "numbers", &cursor));
    OK(tr_cursor_close(cursor));
    OK(tr_query(session, "numbers", &cursor));
    for (int i = 0; i < 3; i++)
        ck_assert_uint_le(tr_fetch(cursor)->rows, 1024);
    ck_assert_uint_eq(numbers.furthest, GIVEN_ROWS);
    ck_assert_int_eq(tr_execute(session, "b = LIMIT numbers 1;"), TR_BAD_USAGE);
    OK(tr_cursor_close(cursor));

    OK(tr_query(session, "numbers", &cursor));
    ck_assert_int_eq(tr_fetch(cursor)->columns[0][0].as.integer, 0);
    tr_close(session);
}
END_TEST

START_TEST(a_failure_has_its_place_and_the_session_goes_on)
{
    Numbers numbers = { .count = 1 };
    TrSession *session = open_with(&numbers, 0);
    const char *text = "a = LIMIT numbers 1;\nb = FOREACH a GENERATE nmae;";
    ck_assert_int_eq(tr_execute_at(session, text, "job.yaml", 10), TR_BAD_SCRIPT);
    const TrError *error = tr_error(session);
    ck_assert_str_eq(error->file, "job.yaml");
    ck_assert(error->line == 11 && error->column == 24 && strstr(error->hint, "name"));
    ck_assert(strstr(error->report, "job.yaml:11:24: error: ") && strstr(error->report, "^~~~"));
    ck_assert_int_eq(count_down(session, "a", 0), 1);
    ck_assert_ptr_null(tr_error(session));

    TrCursor *cursor;
    ck_assert_int_eq(tr_query(session, "b", &cursor), TR_BAD_SCRIPT);
    ck_assert_ptr_null(cursor);
    ck_assert_int_eq(tr_set(session, "thread", "2"), TR_BAD_USAGE);
    ck_assert_str_eq(tr_error(session)->hint, "Did you mean \"threads\"?");
    ck_assert_int_eq(tr_set(session, "threads", NULL), TR_BAD_USAGE);
    ck_assert_int_eq(tr_set(session, "strict", "perhaps"), TR_BAD_USAGE);
    tr_close(session);
}
END_TEST

START_TEST(an_input_must_fit_its_schema)
{
    static const char *const cases[][2] = {
        { "n:long, name:int", "wrong: it returned chararray where its schema declares int" },
        { "n:long", "wrong: it returned 2 columns where its schema declares 1" },
    };
    Numbers numbers = { .count = 1 };
    TrSession *session = open_with(&numbers, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(tr_bind(session, "wrong", cases[i][0], read_numbers, &numbers, 0));
        ck_assert_int_eq(count_down(session, "wrong", 0), -1);
        ck_assert_str_eq(tr_error(session)->message, cases[i][1]);
    }
    ck_assert_int_eq(tr_bind(session, "a", "", read_numbers, &numbers, 0), TR_BAD_USAGE);
    ck_assert_int_eq(tr_bind(session, "a", "n:{", read_numbers, &numbers, 0), TR_BAD_USAGE);
    OK(tr_set(session, "exectype", "spark"));
    ck_assert_int_eq(tr_execute(session, "DUMP numbers;"), TR_BAD_USAGE);
    ck_assert_str_eq(tr_error(session)->message, "-x spark needs the option \"task-program\"");
    OK(tr_set(session, "task-program", "trotter"));
    ck_assert_int_eq(tr_execute(session, "DUMP numbers;"), TR_BAD_USAGE);
    ck_assert_str_eq(tr_error(session)->message, "a cluster cannot read bound inputs");
    tr_close(session);
}
END_TEST

START_TEST(a_script_can_be_tested_with_its_stores_held_back)
{
    char *folder = enter_scratch_folder();
    Numbers numbers = { .count = 4 };
    TrSession *session = open_with(&numbers, TR_OVERRIDE);
    OK(tr_set(session, "check", "true"));
    OK(tr_execute(session, "numbers = LOAD 'missing' USING Nothing();"
                           "down = ORDER numbers BY n DESC; STORE down INTO 'out';"));
    ck_assert_int_eq(count_down(session, "down", 3), 4);
    tr_close(session);
    ck_assert_int_eq(rmdir(folder), 0);
}
END_TEST

START_TEST(parameters_change_between_scripts)
{
    Numbers numbers = { .count = 3 };
    Printed printed = { 0 };
    TrSession *session = open_with(&numbers, 0);
    tr_use_writers(session, print, print, &printed);
    for (int i = 0; i < 2; i++) {
        OK(tr_set(session, "param", i ? "wanted=2" : "wanted=1"));
        OK(tr_execute(session, "a = FILTER numbers BY n == $wanted; DUMP a;"));
    }
    OK(tr_execute(session, "DESCRIBE a;"));
    ck_assert_str_eq(printed.text, "(1,n1)\n(2,n2)\na: {n: long,name: chararray}\n");
    OK(tr_execute(session, "ILLUSTRATE a;"));
    tr_close(session);
}
END_TEST

START_TEST(cancelling_leaves_no_output_and_lasts_until_resumed)
{
    char *folder = enter_scratch_folder();
    Numbers numbers = { .count = UINT64_MAX };
    TrSession *session = open_with(&numbers, 0);
    numbers.cancels = session;
    ck_assert_int_eq(tr_execute(session, "STORE numbers INTO 'out';"), TR_CANCELLED);
    ck_assert_int_eq(tr_execute(session, "a = LIMIT numbers 1;"), TR_CANCELLED);
    tr_resume(session);
    numbers.cancels = NULL;

    TrCursor *cursor;
    OK(tr_query(session, "numbers", &cursor));
    ck_assert_ptr_nonnull(tr_fetch(cursor));
    tr_cancel(session, 0);
    ck_assert_ptr_null(tr_fetch(cursor));
    ck_assert_int_eq(tr_cursor_close(cursor), TR_CANCELLED);
    tr_close(session);
    ck_assert_int_eq(rmdir(folder), 0);
}
END_TEST

START_TEST(the_process_is_left_as_it_was)
{
    char *folder = enter_scratch_folder();
    FILE *capture = tmpfile();
    int saved[] = { dup(STDOUT_FILENO), dup(STDERR_FILENO) };
    dup2(fileno(capture), STDOUT_FILENO);
    dup2(fileno(capture), STDERR_FILENO);
    struct sigaction before[SIGSYS], after;
    for (int i = 1; i < SIGSYS; i++)
        sigaction(i, NULL, &before[i]);

    Numbers numbers = { .count = 3 };
    TrSession *session = open_with(&numbers, 0);
    TrStatus status = tr_execute(session, "cd /\nDUMP numbers;\nsh echo hello\nDUMP nothing;");
    tr_close(session);
    dup2(saved[0], STDOUT_FILENO);
    dup2(saved[1], STDERR_FILENO);

    ck_assert_int_eq(status, TR_BAD_SCRIPT);
    ck_assert_int_eq(lseek(fileno(capture), 0, SEEK_END), 0);
    fclose(capture);
    char here[64];
    ck_assert_str_eq(getcwd(here, sizeof here), folder);
    for (int i = 1; i < SIGSYS; i++)
        ck_assert(sigaction(i, NULL, &after) == 0 && after.sa_handler == before[i].sa_handler);
    ck_assert_int_eq(rmdir(folder), 0);
}
END_TEST

/* ---- Side by side ---- */

typedef struct Neighbour {
    Numbers numbers;
    TrSession *session;
    Printed printed;
    int64_t fetched;
} Neighbour;

static void *work(void *argument)
{
    Neighbour *self = argument;
    const char *script = "down = ORDER numbers BY n DESC;"
                         "mixed = FOREACH numbers GENERATE (biginteger)n * 3BI AS big,"
                         "  (int)REGEX_EXTRACT(name, 'n(\\\\d+)', 1) AS back, (int)name AS bad,"
                         "  GetYear(ToDate('2024-03-04', 'yyyy-MM-dd', 'Europe/Paris')) AS year;"
                         "sums = FOREACH (GROUP mixed ALL) GENERATE SUM(mixed.big), "
                         "MAX(mixed.back), MAX(mixed.year);"
                         "DUMP sums;";
    if (tr_execute(self->session, script) == TR_OK)
        self->fetched = count_down(self->session, "down", (int64_t)self->numbers.count - 1);
    return NULL;
}

START_TEST(sessions_run_side_by_side_and_are_cancelled_alone)
{
    static Neighbour all[] = { { .numbers.count = 20000 },
                               { .numbers.count = 30000 },
                               { .numbers.count = UINT64_MAX } };
    pthread_t threads[COUNT_OF(all)];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i].session = open_with(&all[i].numbers, 0);
        tr_use_writers(all[i].session, print, NULL, &all[i].printed);
        OK(tr_set(all[i].session, "stress", "65536"));
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &all[i]), 0);
    }
    pthread_join(threads[0], NULL);
    tr_cancel(all[2].session, 0);
    pthread_join(threads[1], NULL);
    pthread_join(threads[2], NULL);
    ck_assert_str_eq(all[0].printed.text, "(599970000,19999,2024)\n");
    ck_assert_str_eq(all[1].printed.text, "(1349955000,29999,2024)\n");
    ck_assert(all[0].fetched == 20000 && all[1].fetched == 30000);
    ck_assert_int_eq(tr_error(all[2].session)->status, TR_CANCELLED);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        tr_close(all[i].session);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, rows_come_with_their_schema_and_bags);
    tcase_add_test(tests, rows_stream_and_a_cursor_may_stop_early);
    tcase_add_test(tests, a_failure_has_its_place_and_the_session_goes_on);
    tcase_add_test(tests, an_input_must_fit_its_schema);
    tcase_add_test(tests, a_script_can_be_tested_with_its_stores_held_back);
    tcase_add_test(tests, parameters_change_between_scripts);
    tcase_add_test(tests, cancelling_leaves_no_output_and_lasts_until_resumed);
    tcase_add_test(tests, the_process_is_left_as_it_was);
    tcase_add_test(tests, sessions_run_side_by_side_and_are_cancelled_alone);
}
