#include "sort/key_ranges.h"

#include <stdlib.h>

#define SMALLEST_RANGE (512 * KIB) /* From 64 KiB to 4 MiB, distinct moved by 6% at most. */
/* Each run adds one straddling block to a range, which is read twice. Yet 12 was no faster. */
#define BLOCKS_FOR_EACH_RUN 4
#define USUAL_PEEK 256

typedef struct RunFront {
    Bound start;             /* Of the next block; unset after the last. */
    uint64_t passed;         /* The block passed last. */
    uint64_t passed_for_key; /* The same; or, to look back, as it was when the key last changed. */
    uint64_t marked;         /* `passed_for_key` when the marked range began. */
    uint64_t next;
    size_t next_size;
} RunFront;

struct KeyRanges {
    Run *runs;
    size_t count;
    SortCuts cuts;
    bool looks_back;
    uint64_t range_size;
    uint64_t total;
    uint64_t passed;
    uint64_t claimed;  /* The number of the latest range. */
    uint64_t finished; /* How many have been read. */
    uint64_t marked;   /* A range behind which the runs are released, once */
    uint64_t awaited;  /* this many earlier ones have been read too. */
    Bound cut;         /* Where the next range starts. */
    Bound last_passed; /* The start of the block passed last. */
    Buffer window;
    RunFront fronts[];
};

static bool peek(KeyRanges *ranges, size_t index, Context *context)
{
    const Run *run = &ranges->runs[index];
    RunFront *front = &ranges->fronts[index];
    front->start.is_set = false;
    if (front->next >= run->size)
        return true;
    size_t size = size_min(USUAL_PEEK, run->size - front->next);
    const char *block = run_view(run, front->next, size, &ranges->window, context);
    if (!block)
        return false;
    size_t key_end = (size_t)(sorted_record_read(block + BLOCK_HEAD_SIZE).payload - block);
    if (key_end > size && !(block = run_view(run, front->next, key_end, &ranges->window, context)))
        return false;

    front->next_size = load32(block);
    Record first = sorted_record_read(block + BLOCK_HEAD_SIZE);
    Bound start = { .is_set = true,
                    .key = { .bytes = (char *)first.key, .length = first.key_length } };
    if (ranges->cuts != CUT_BETWEEN_KEYS)
        start = (Bound){ true, start.key, load32(block + BLOCK_HEAD_SIZE), index, front->next };
    return bound_copy(&front->start, &start) || error_no_memory(&context->error);
}

KeyRanges *key_ranges_new(const Sorter *sorter, SortCuts cuts, Context *context)
{
    Run *runs = sorter->runs;
    size_t count = sorter->run_count;
    KeyRanges *ranges = calloc(1, sizeof *ranges + count * sizeof(RunFront));
    if (!ranges) {
        error_no_memory(&context->error);
        return NULL;
    }
    ranges->runs = runs;
    ranges->count = count;
    ranges->cuts = cuts;
    ranges->looks_back = sorter->looks_back;
    ranges->range_size = size_max(SMALLEST_RANGE, count * BLOCKS_FOR_EACH_RUN * RUN_BLOCK);
    if (cuts == CUT_FINELY)
        ranges->range_size = count * RUN_BLOCK / 2;
    ranges->range_size = settings_piece_size(sorter->workspace->settings, ranges->range_size);
    if (cuts == CUT_NOWHERE)
        ranges->range_size = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        ranges->total += runs[i].size;
        if (!peek(ranges, i, context)) {
            key_ranges_free(ranges);
            return NULL;
        }
    }
    return ranges;
}

void key_ranges_free(KeyRanges *ranges)
{
    if (!ranges)
        return;
    for (size_t i = 0; i < ranges->count; i++)
        buffer_free(&ranges->fronts[i].start.key);
    buffer_free(&ranges->cut.key);
    buffer_free(&ranges->last_passed.key);
    buffer_free(&ranges->window);
    free(ranges);
}

static RunFront *earliest(KeyRanges *ranges)
{
    RunFront *best = NULL;
    for (RunFront *front = ranges->fronts; front < ranges->fronts + ranges->count; front++) {
        if (front->start.is_set && (!best || bound_compare(&front->start, &best->start) < 0))
            best = front;
    }
    return best;
}

static bool pass_block(KeyRanges *ranges, RunFront *front, Context *context)
{
    Bound spare = ranges->last_passed;
    ranges->last_passed = front->start;
    front->start = spare;
    front->passed = front->next;
    front->next += BLOCK_HEAD_SIZE + front->next_size;
    ranges->passed += BLOCK_HEAD_SIZE + front->next_size;
    return peek(ranges, (size_t)(front - ranges->fronts), context);
}

static void note_new_key(KeyRanges *ranges, const RunFront *next)
{
    const Buffer *last = &ranges->last_passed.key;
    const Buffer *key = &next->start.key;
    if (ranges->looks_back &&
        bytes_compare(last->bytes, last->length, key->bytes, key->length) == 0)
        return;
    for (size_t i = 0; i < ranges->count; i++)
        ranges->fronts[i].passed_for_key = ranges->fronts[i].passed;
}

/* A merge that asks for a range has finished its last. */
static void release_behind(KeyRanges *ranges, Merge *merge)
{
    ranges->finished += merge->range > 0;
    ranges->awaited -= merge->range > 0 && merge->range < ranges->marked;
    merge->range = ++ranges->claimed;
    if (ranges->awaited > 0)
        return;
    for (size_t i = 0; i < ranges->count; i++) {
        RunFront *front = &ranges->fronts[i];
        run_release_before(&ranges->runs[i], front->marked);
        front->marked = front->passed_for_key;
    }
    ranges->marked = ranges->claimed;
    ranges->awaited = ranges->claimed - 1 - ranges->finished;
}

bool key_ranges_next(KeyRanges *ranges, Merge *merge)
{
    RunFront *front = earliest(ranges);
    if (!front)
        return false;
    release_behind(ranges, merge);
    for (size_t i = 0; i < ranges->count; i++) {
        merge->cursors[i].next_block = ranges->fronts[i].passed;
        merge->cursors[i].key_block = ranges->fronts[i].passed_for_key;
    }
    uint64_t start = ranges->passed;
    do {
        if (!pass_block(ranges, front, merge->context))
            return false;
        front = earliest(ranges);
        if (front)
            note_new_key(ranges, front);
    } while (front && (ranges->passed - start < ranges->range_size ||
                       bound_compare(&front->start, &ranges->last_passed) == 0));
    for (size_t i = 0; i < ranges->count; i++)
        merge->cursors[i].end_block = ranges->fronts[i].next;

    const Bound *end = front ? &front->start : &(Bound){ .is_set = false };
    bool copied = bound_copy(&merge->from, &ranges->cut) && bound_copy(&merge->to, end) &&
                  bound_copy(&ranges->cut, end);
    return copied || error_no_memory(&merge->context->error);
}

double key_ranges_progress(const KeyRanges *ranges)
{
    return ranges->total ? (double)ranges->passed / (double)ranges->total : 1;
}
