/* sorter.c - an external merge sort: run formation, and the merge passes before the final merge.
 *
 * A record is encoded in a small staging buffer that stays in the cache, and staged records move to
 * the writer's sort buffer in one copy. Each one also reserves room there for its sort entries:
 *
 *     | records, as they came ->  | margin | entries | scratch for the radix sort | free |
 *
 * When the next copy would not fit, the entries are sorted and the records are copied out in that
 * order as a run. Two things can shorten a run first: the writer's filter drops some records of
 * each key, and a limit of n keeps the first n. The key of the nth is then a cutoff, and later
 * records that do not sort before it are dropped as soon as their keys are encoded.
 *
 * The final merge needs a block of memory for each run. If there are too many runs for that, merge
 * passes combine neighbours until there are not. Writers share only the list of runs. */
#include "sort/sorter.h"

#include "base/pages.h"
#include "base/threads.h"
#include "sort/key_ranges.h"

#include <stdlib.h>

/* A buffer starts at a size that sorts within the cache, and doubles every few runs so that a large
 * input does not leave too many. With a limit it starts smaller, to learn a cutoff early.
 * Over sort, top-n and group-many, the mean time was 1.07 s with 4 MiB, 1.04 s with 8, 0.98 s with
 * 16 and 0.95 s with 32. */
#define FIRST_BUFFER (16 * MIB)
#define FIRST_LIMITED_BUFFER (512 * KIB) /* A top 100 took 1.06 times as long with 16 MiB. */
#define LARGEST_BUFFER (1024 * MIB)
#define RUNS_FOR_EACH_SIZE 8
#define PREFETCH_AHEAD 12 /* sort took 1.38 s, and 1.51 s with none. */
#define BUFFER_MARGIN (2 * RECORD_SLACK)

void sorter_open(Sorter *sorter, Workspace *workspace)
{
    *sorter = (Sorter){ .workspace = workspace, .lock = PTHREAD_MUTEX_INITIALIZER };
}

void sorter_close(Sorter *sorter)
{
    key_ranges_free(sorter->ranges);
    for (size_t i = 0; i < sorter->run_count; i++)
        run_free(&sorter->runs[i], sorter->workspace);
    free(sorter->runs);
    *sorter = (Sorter){ 0 };
}

/* ---- Writing ---- */

SortWriter sort_writer_open(Sorter *sorter, size_t memory, Context *context)
{
    const Settings *settings = context->workspace->settings;
    return (SortWriter){ .sorter = sorter,
                         .context = context,
                         .memory = settings_piece_size(settings, size_min(memory, LARGEST_BUFFER)),
                         .most_staged = settings_piece_size(settings, STAGED_SIZE) };
}

void sort_writer_close(SortWriter *writer)
{
    pages_free(writer->buffer, writer->capacity);
    buffer_free(&writer->staged);
    buffer_free(&writer->cutoff);
    *writer = (SortWriter){ 0 };
}

static bool adopt_run(SortWriter *writer, Run run)
{
    Sorter *sorter = writer->sorter;
    pthread_mutex_lock(&sorter->lock);
    Run *runs = reallocarray(sorter->runs, sorter->run_count + 1, sizeof run);
    if (runs) {
        runs[sorter->run_count++] = run;
        sorter->runs = runs;
        sorter->records += writer->count;
        sorter->bytes += writer->used - writer->count * SLICE_NUMBER_SIZE;
    }
    pthread_mutex_unlock(&sorter->lock);
    if (!runs)
        run_free(&run, sorter->workspace);
    return runs || error_no_memory(&writer->context->error);
}

static size_t stored_size(const char *stored)
{
    return (size_t)(record_end(sorted_record_read(stored)) - stored);
}

/* Drops the records that lie past the limit, and remembers the key at which they began. */
static bool apply_limit(SortWriter *writer, const SortEntry *entries)
{
    uint64_t limit = writer->sorter->limit;
    if (limit == 0 || writer->count <= limit)
        return true;
    writer->count = limit;
    Record last = sort_writer_record(writer, entries[limit - 1]);
    writer->cutoff.length = 0;
    buffer_add(&writer->cutoff, last.key, last.key_length);
    return !writer->cutoff.failed || error_no_memory(&writer->context->error);
}

static inline void prefetch_ahead(const char *records, const SortEntry *entries, size_t at,
                                  size_t count)
{
    if (at + PREFETCH_AHEAD >= count)
        return;
    const char *ahead = records + entry_offset(entries[at + PREFETCH_AHEAD]);
    prefetch(ahead);
    prefetch(ahead + 64);
}

/* Where the entries that have the key of number `start` end. */
static size_t end_of_key(const SortWriter *writer, const SortEntry *entries, size_t start)
{
    Record first = sort_writer_record(writer, entries[start]);
    size_t end = start + 1;
    for (; end < writer->count; end++) {
        prefetch_ahead(writer->buffer, entries, end, writer->count);
        Record record = sort_writer_record(writer, entries[end]);
        if (!keys_equal(record.key, record.key_length, first.key, first.key_length))
            break;
    }
    return end;
}

static bool apply_filter(SortWriter *writer, SortEntry *entries)
{
    if (!writer->filter)
        return true;
    size_t kept = 0;
    for (size_t at = 0; at < writer->count && !context_failed(writer->context);) {
        size_t end = end_of_key(writer, entries, at);
        writer->filter(writer, entries + at, end - at);
        for (; at < end; at++) {
            if (!entry_is_dropped(entries[at]))
                entries[kept++] = entries[at];
        }
    }
    writer->count = kept;
    return !context_failed(writer->context);
}

static bool drop_the_unwanted(SortWriter *writer, SortEntry *entries)
{
    size_t count = writer->count;
    if (!apply_filter(writer, entries) || !apply_limit(writer, entries))
        return false;
    if (writer->count == count)
        return true;
    writer->used = 0;
    for (size_t i = 0; i < writer->count; i++) {
        prefetch_ahead(writer->buffer, entries, i, writer->count);
        writer->used += stored_size(writer->buffer + entry_offset(entries[i]));
    }
    return true;
}

static void copy_in_order(RunWriter *run, const char *records, const SortEntry *entries,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        prefetch_ahead(records, entries, i, count);
        const char *stored = records + entry_offset(entries[i]);
        if (!run_add(run, stored, stored_size(stored)))
            return;
    }
}

static bool make_run(SortWriter *writer)
{
    if (writer->count == 0)
        return true;
    size_t after_slack = (writer->used + BUFFER_MARGIN) & ~(sizeof(SortEntry) - 1);
    SortEntry *entries = (SortEntry *)(writer->buffer + after_slack);
    radix_sort(writer->buffer, writer->count, entries);
    if (!drop_the_unwanted(writer, entries))
        return false;

    RunWriter run_writer;
    Run run;
    if (run_begin(&run_writer, writer->used, writer->context))
        copy_in_order(&run_writer, writer->buffer, entries, writer->count);
    bool flushed = run_end(&run_writer, &run) && adopt_run(writer, run);
    writer->used = 0;
    writer->count = 0;
    writer->runs_made++;
    return flushed;
}

static bool renew_buffer(SortWriter *writer, size_t least)
{
    size_t capacity = writer->sorter->limit ? FIRST_LIMITED_BUFFER : FIRST_BUFFER;
    capacity <<= size_min(writer->runs_made / RUNS_FOR_EACH_SIZE, 16);
    capacity = size_min(capacity, writer->memory);
    capacity = size_max(capacity, least);
    if (capacity == writer->capacity)
        return true;
    pages_free(writer->buffer, writer->capacity);
    writer->buffer = pages_alloc(capacity);
    writer->capacity = writer->buffer ? capacity : 0;
    return writer->buffer || error_no_memory(&writer->context->error);
}

bool sort_writer_commit(SortWriter *writer)
{
    Buffer *staged = &writer->staged;
    if (writer->staged_count == 0)
        return true;
    size_t added = staged->length + writer->staged_count * SORT_ROOM + BUFFER_MARGIN;
    bool fits = writer->used + writer->count * SORT_ROOM + added <= writer->capacity;
    if (!fits && !(make_run(writer) && renew_buffer(writer, added)))
        return false;
    memcpy(writer->buffer + writer->used, staged->bytes, staged->length);
    writer->used += staged->length;
    writer->count += writer->staged_count;
    staged->length = 0;
    writer->staged_count = 0;
    return true;
}

bool sort_record_end_long(SortWriter *writer)
{
    Buffer *staged = &writer->staged;
    size_t size = staged->length - writer->key_start;
    if (size > LARGEST_RECORD)
        return error_run(&writer->context->error, "a row is larger than the limit of %zu MiB",
                         LARGEST_RECORD / MIB);
    Record lengths = { .key_length = writer->key_length,
                       .payload_length = size - writer->key_length };
    size_t extra = record_size(lengths) - size - 2;
    if (staged->failed || !buffer_reserve(staged, extra))
        return error_no_memory(&writer->context->error);
    char *key = staged->bytes + writer->key_start;
    memmove(key + extra, key, size);
    record_write_head(key - 2, lengths);
    staged->length += extra;
    return staged->length < writer->most_staged || sort_writer_commit(writer);
}

bool sort_writer_flush(SortWriter *writer)
{
    return sort_writer_commit(writer) && make_run(writer);
}

/* ---- Merging runs into fewer ---- */

/* Neighbouring runs are merged, because the order of runs breaks ties within a slice. */
typedef struct MergePass {
    Sorter *sorter;
    size_t fan_in;
    size_t groups;
    atomic_size_t next_group;
    Context *outcome; /* Takes the first failure and the bytes spilled, under the sorter's lock. */
} MergePass;

/* Replaces the first of the runs with all of them merged, and empties the others. */
static bool merge_group(Run *runs, size_t count, Context *context)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += runs[i].size;
    RunWriter writer;
    Merge merge = { 0 };
    if (run_begin(&writer, bytes, context) && merge_open(&merge, runs, count, context)) {
        for (merge_start(&merge); merge.record; merge_next(&merge))
            run_add(&writer, merge.stored, (size_t)(record_end(*merge.record) - merge.stored));
    }
    merge_close(&merge);
    Run merged;
    if (!run_end(&writer, &merged))
        return false;
    for (size_t i = 0; i < count; i++)
        run_free(&runs[i], context->workspace);
    runs[0] = merged;
    return true;
}

static void merge_groups(void *argument, size_t thread)
{
    MergePass *pass = argument;
    Sorter *sorter = pass->sorter;
    Context context;
    context_open_for_thread(&context, sorter->workspace, thread);
    for (size_t group; (group = atomic_fetch_add(&pass->next_group, 1)) < pass->groups;) {
        size_t first = group * pass->fan_in;
        size_t count = size_min(pass->fan_in, sorter->run_count - first);
        if (count > 1 && !merge_group(sorter->runs + first, count, &context))
            break;
    }
    pthread_mutex_lock(&sorter->lock);
    pass->outcome->spilled += context.spilled;
    if (!context_failed(pass->outcome))
        pass->outcome->error = context.error;
    pthread_mutex_unlock(&sorter->lock);
    context_close(&context);
}

static size_t most_runs_at_once(const Sorter *sorter)
{
    size_t window = RUN_BLOCK;
    for (size_t i = 0; i < sorter->run_count; i++) {
        if (!sorter->runs[i].memory && sorter->runs[i].largest_block > window)
            window = sorter->runs[i].largest_block;
    }
    const Workspace *workspace = sorter->workspace;
    size_t memory = settings_piece_size(workspace->settings, workspace->thread_memory);
    return size_clamp(memory / window, 2, MOST_MERGED_RUNS);
}

/* Merges no more runs than it must, in enough groups to keep the threads busy. */
static bool merge_pass(Sorter *sorter, size_t most, size_t threads, Context *context)
{
    size_t surplus = sorter->run_count - most;
    size_t fan_in = size_max(size_min(surplus / threads + 2, most), 2);
    size_t groups_needed = (surplus + fan_in - 2) / (fan_in - 1);
    size_t groups = size_min(groups_needed, (sorter->run_count + fan_in - 1) / fan_in);
    MergePass pass = { .sorter = sorter, .fan_in = fan_in, .groups = groups, .outcome = context };
    threads_run(size_min(threads, groups), merge_groups, &pass);
    size_t kept = 0;
    for (size_t i = 0; i < sorter->run_count; i++) {
        if (sorter->runs[i].room)
            sorter->runs[kept++] = sorter->runs[i];
    }
    sorter->run_count = kept;
    context->merge_passes++;
    return !context_failed(context);
}

/* ---- Reading ---- */

bool sorter_seal(Sorter *sorter, SortCuts cuts, size_t threads, Context *context)
{
    for (size_t most; sorter->run_count > (most = most_runs_at_once(sorter));) {
        if (!merge_pass(sorter, most, threads, context))
            return false;
    }
    sorter->ranges = key_ranges_new(sorter, cuts, context);
    return sorter->ranges != NULL;
}

bool sorter_merge_open(Sorter *sorter, Merge *merge, Context *context)
{
    return merge_open(merge, sorter->runs, sorter->run_count, context);
}

bool sorter_claim(Sorter *sorter, Merge *merge)
{
    return key_ranges_next(sorter->ranges, merge);
}

double sorter_progress(const Sorter *sorter)
{
    return key_ranges_progress(sorter->ranges);
}
