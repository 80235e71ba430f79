/* The sorter against qsort, under budgets from ample to tiny. */
#include "sort/sorter.h"
#include "support.h"
#include "value/encode/key.h"

#include <stdlib.h>

enum {
    COUNT = 60000,
    WRITERS = 3,
    SLICE_ROWS = 700,
};

typedef struct Trial {
    size_t writer_memory;
    size_t resident;
    size_t thread_memory; /* Decides how many runs are merged at once. */
    uint64_t distinct_keys;
    size_t shared_prefix;
    SortCuts cuts;
    uint64_t limit;
    uint64_t climb; /* Nearly every key has this many times its row number added. */
} Trial;

static const Trial trials[] = {
    { 64 * MIB, 64 * MIB, 8 * MIB, 1000000, 0, CUT_ANYWHERE, 0, 0 },
    { 64 * KIB, 0, 8 * MIB, 5000, 3, CUT_BETWEEN_KEYS, 0, 0 },
    { 32 * KIB, 0, 32 * KIB, 40, 30, CUT_ANYWHERE, 0, 0 },
    { 128 * KIB, MIB, 64 * KIB, 3, 11, CUT_BETWEEN_KEYS, 0, 0 },
    { MIB, 0, MIB, 900, 300, CUT_FINELY, 0, 0 },
    { 100 * KIB, 0, MIB, 0, 0, CUT_ANYWHERE, 0, 0 }, /* No keys: a spool. */
    { 64 * KIB, 0, MIB, 500, 5, CUT_NOWHERE, 100, 0 },
    { 256 * KIB, MIB, MIB, 40, 2, CUT_BETWEEN_KEYS, 0, 1 },
};

typedef struct Row {
    uint32_t key;
    uint32_t number;
} Row;

static int compare_rows(const void *left, const void *right)
{
    const Row *a = left;
    const Row *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void add_row(SortWriter *writer, const Trial *trial, Row row)
{
    static const char filler[600] = { [0 ... 599] = 'x' };
    Buffer *record = sort_record_begin(writer, row.number / SLICE_ROWS);
    if (trial->distinct_keys) {
        key_encode(record, value_text(filler, trial->shared_prefix), KEY_ASCENDING);
        key_encode(record, tr_long(row.key), KEY_ASCENDING);
    }
    if (!sort_record_end_key(writer, true))
        return;
    buffer_add(record, &row, sizeof row);
    buffer_add(record, filler, test_random(100) ? test_random(30) : sizeof filler);
    ck_assert(sort_record_end(writer));
}

/* The slices go to the writers at random, as they would to threads. */
static void fill(Sorter *sorter, const Trial *trial, Row *rows)
{
    SortWriter writers[WRITERS];
    for (size_t i = 0; i < WRITERS; i++)
        writers[i] = sort_writer_open(sorter, trial->writer_memory, test_context());
    SortWriter *writer = writers;
    for (uint32_t i = 0; i < COUNT; i++) {
        if (i % SLICE_ROWS == 0)
            writer = &writers[test_random(WRITERS)];
        rows[i] =
            (Row){ trial->distinct_keys ? (uint32_t)test_random(trial->distinct_keys) : 0, i };
        rows[i].key += test_random(500) ? (uint32_t)trial->climb * i : 0;
        add_row(writer, trial, rows[i]);
    }
    for (size_t i = 0; i < WRITERS; i++) {
        ck_assert(sort_writer_flush(&writers[i]));
        sort_writer_close(&writers[i]);
    }
}

static size_t check_range(Merge *merge, const Trial *trial, const Row *rows, size_t start)
{
    size_t at = start;
    size_t end = trial->limit ? trial->limit : COUNT;
    for (merge_start(merge); merge->record && at < end; merge_next(merge), at++) {
        bool repeats = at > 0 && rows[at].key == rows[at - 1].key;
        if (memcmp(merge->record->payload, &rows[at], sizeof(Row)) != 0)
            ck_abort_msg("record %zu is out of place", at);
        if (at > start || trial->cuts == CUT_BETWEEN_KEYS)
            ck_assert_int_eq(merge->repeats_key, repeats);
    }
    return at;
}

static void check_look_back(Sorter *sorter, const Merge *merge, const Row *rows, size_t start)
{
    while (start > 0 && rows[start - 1].key == rows[start].key)
        start--;
    Merge look_back;
    ck_assert(sorter_merge_open(sorter, &look_back, test_context()));
    merge_start_at_key(&look_back, merge);
    ck_assert_mem_eq(look_back.record->payload, &rows[start], sizeof(Row));
    merge_close(&look_back);
}

START_TEST(records_come_back_in_stable_order)
{
    const Trial *trial = &trials[_i];
    Workspace *workspace = test_context()->workspace;
    workspace->resident.limit = trial->resident;
    workspace->thread_memory = trial->thread_memory;
    Row *rows = context_alloc(test_context(), COUNT * sizeof *rows);
    Sorter sorter;
    sorter_open(&sorter, workspace);
    sorter.limit = trial->limit;
    sorter.looks_back = true;
    fill(&sorter, trial, rows);
    qsort(rows, COUNT, sizeof *rows, compare_rows);

    Merge merge;
    ck_assert(sorter_seal(&sorter, trial->cuts, 2, test_context()));
    ck_assert(sorter_merge_open(&sorter, &merge, test_context()));
    size_t checked = 0;
    size_t ranges = 0;
    for (; sorter_claim(&sorter, &merge); ranges++) {
        if (merge.from.is_set)
            check_look_back(&sorter, &merge, rows, checked);
        checked = check_range(&merge, trial, rows, checked);
    }
    ck_assert_uint_eq(checked, trial->limit ? trial->limit : COUNT);
    ck_assert(ranges > 1 || trial->thread_memory >= MIB);
    ck_assert_int_eq(test_context()->spilled > 0, trial->resident <= MIB);
    merge_close(&merge);
    sorter_close(&sorter);
    ck_assert_uint_eq(workspace->resident.used, 0);
}
END_TEST

static void fill_one_run(Sorter *sorter, uint64_t distinct_keys)
{
    const Trial long_keys = { .distinct_keys = distinct_keys, .shared_prefix = 400 };
    SortWriter writer = sort_writer_open(sorter, 16 * MIB, test_context());
    for (uint32_t i = 0; i < COUNT / 2; i++)
        add_row(&writer, &long_keys, (Row){ (uint32_t)test_random(long_keys.distinct_keys), i });
    ck_assert(sort_writer_flush(&writer));
    sort_writer_close(&writer);
}

START_TEST(runs_are_released_only_behind_every_reader)
{
    test_context()->workspace->resident.limit = 0;
    Sorter sorter;
    sorter_open(&sorter, test_context()->workspace);
    sorter.looks_back = _i; /* Without that, even a single key is released as it is read. */
    fill_one_run(&sorter, sorter.looks_back ? 40 : 1);
    fill_one_run(&sorter, sorter.looks_back ? 40 : 1);
    ck_assert(sorter_seal(&sorter, CUT_FINELY, 1, test_context()));
    Merge merges[WRITERS];
    for (size_t i = 0; i < WRITERS; i++)
        ck_assert(sorter_merge_open(&sorter, &merges[i], test_context()));
    /* The first reader is much slower than the others. */
    while (sorter_claim(&sorter, &merges[test_random(60) ? 1 + test_random(WRITERS - 1) : 0])) {
        for (const Merge *merge = merges; merge < merges + WRITERS; merge++) {
            if (merge->range)
                ck_assert_uint_le(sorter.runs->released, merge->cursors->key_block);
        }
    }
    ck_assert_uint_gt(sorter.runs->released, sorter.runs->size / 2);
    for (size_t i = 0; i < WRITERS; i++)
        merge_close(&merges[i]);
    sorter_close(&sorter);
}
END_TEST

START_TEST(a_missing_spill_folder_is_named)
{
    Workspace *workspace = test_context()->workspace;
    workspace->resident.limit = 0;
    spill_open(test_context()->spill, "/no/such/folder");
    Sorter sorter;
    sorter_open(&sorter, workspace);
    SortWriter writer = sort_writer_open(&sorter, MIB, test_context());
    add_row(&writer, trials, (Row){ 1, 1 });
    ck_assert(!sort_writer_flush(&writer));
    ck_assert_ptr_nonnull(strstr(test_context()->error.message, "/no/such/folder"));
    sort_writer_close(&writer);
    sorter_close(&sorter);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, records_come_back_in_stable_order, 0, COUNT_OF(trials));
    tcase_add_loop_test(tests, runs_are_released_only_behind_every_reader, 0, 2);
    tcase_add_test(tests, a_missing_spill_folder_is_named);
}
