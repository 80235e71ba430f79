#include "cluster/shares.h"

#include "format/scan.h"
#include "sort/record.h"

#include <stdlib.h>

/* ---- Files ---- */

size_t files_most_tasks(const LoadSpec *spec, const InputFiles *files, const Settings *settings)
{
    size_t most = 0;
    for (const InputFile *file = files->items; file < files->items + files->count; file++)
        most += scan_can_split(spec, file, settings) ? file->size : 1;
    return spec->source.flags & TR_PARALLEL ? most : 1;
}

static uint64_t range_start(uint64_t total, size_t task, size_t tasks)
{
    return (uint64_t)((unsigned __int128)total * task / tasks);
}

const InputFiles *files_share(const LoadSpec *spec, const NodeFiles *listed, size_t task,
                              size_t tasks, const Settings *settings, GuardedArena *arena)
{
    uint64_t total = 0;
    for (size_t i = 0; i < listed->file_count; i++)
        total += listed->files[i].size;
    uint64_t from = range_start(total, task, tasks);
    uint64_t to = task + 1 == tasks ? UINT64_MAX : range_start(total, task + 1, tasks);

    InputFiles *share = GUARDED_NEW(arena, InputFiles);
    uint64_t start = 0;
    for (size_t i = 0; i < listed->file_count; start += listed->files[i++].size) {
        InputFile file = listed->files[i];
        bool is_mine = from <= start && start < to;
        if (scan_can_split(spec, &file, settings)) {
            file.from = size_max(from, start) - start;
            file.to = size_clamp(to, start, start + file.size) - start;
            is_mine = file.from < file.to;
        }
        if (is_mine)
            GUARDED_PUSH(arena, share->items, share->count, file);
    }
    return share;
}

/* ---- Keys ---- */

static int compare_keys(const void *a, const void *b)
{
    const Record *first = a;
    const Record *second = b;
    return bytes_compare(first->key, first->key_length, second->key, second->key_length);
}

void keys_divide(Exchange *exchange, size_t partitions, const TaskReport *reports, size_t tasks,
                 GuardedArena *arena)
{
    Record *samples = GUARDED_ARRAY(arena, Record, 1);
    size_t count = 0;
    uint64_t total = 0;
    for (size_t task = 0; task < tasks; task++) {
        const Buffer *taken = &reports[task].sent[exchange->senders->index].samples;
        for (size_t at = 0; at < taken->length; at += record_size(samples[count - 1])) {
            GUARDED_PUSH(arena, samples, count, record_read(taken->bytes + at));
            total += load64(samples[count - 1].payload);
        }
    }
    qsort(samples, count, sizeof *samples, compare_keys);
    uint64_t passed = 0;
    for (size_t i = 0; i < count; passed += load64(samples[i++].payload)) {
        while (exchange->bound_count + 1 < partitions &&
               passed >= range_start(total, exchange->bound_count + 1, partitions)) {
            KeyBound bound = { samples[i].key, samples[i].key_length };
            GUARDED_PUSH(arena, exchange->bounds, exchange->bound_count, bound);
        }
    }
}

static size_t partition_holding(Record record, const Exchange *exchange)
{
    size_t low = 0;
    for (size_t high = exchange->bound_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        KeyBound bound = exchange->bounds[middle];
        if (bytes_compare(record.key, record.key_length, bound.key, bound.length) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void keys_print_routes(Buffer *out, const Buffer *samples, const Exchange *exchange)
{
    size_t first = 0;
    for (size_t at = 0, count = 0; at < samples->length; count++) {
        Record sample = record_read(samples->bytes + at);
        at += record_size(sample);
        size_t last = partition_holding(sample, exchange);
        if (count > 0)
            buffer_printf(out, "%s[%zu,%zu]", count > 1 ? "," : "", first, last);
        first = last;
    }
}
