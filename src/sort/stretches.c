#include "sort/stretches.h"

#include <stdlib.h>

#define SMALLEST_STRETCH (512 * KIB) /* From 64 KiB to 4 MiB, distinct moved by 6% at most. */
/* Each run adds one straddling block to a stretch, which is read twice. Yet 12 was no faster. */
#define BLOCKS_FOR_EACH_RUN 4
#define USUAL_PEEK 256

typedef struct RunFront {
    Bound start;             /* Of the next block; unset after the last. */
    uint64_t passed;         /* The block passed last. */
    uint64_t passed_for_key; /* The same; or, to look back, as it was when the key last changed. */
    uint64_t marked;         /* `passed_for_key` when the marked stretch began. */
    uint64_t next;
    size_t next_size;
} RunFront;

struct Stretches {
    Run *runs;
    size_t count;
    SortCuts cuts;
    bool looks_back;
    uint64_t stretch_size;
    uint64_t total;
    uint64_t passed;
    uint64_t claimed;  /* The number of the latest stretch. */
    uint64_t finished; /* How many have been read. */
    uint64_t marked;   /* A stretch behind which the runs are released, once */
    uint64_t awaited;  /* this many earlier ones have been read too. */
    Bound cut;         /* Where the next stretch starts. */
    Bound last_passed; /* The start of the block passed last. */
    Buffer window;
    RunFront fronts[];
};

static bool peek(Stretches *stretches, size_t index, Context *context)
{
    const Run *run = &stretches->runs[index];
    RunFront *front = &stretches->fronts[index];
    front->start.is_set = false;
    if (front->next >= run->size)
        return true;
    size_t size = size_min(USUAL_PEEK, run->size - front->next);
    const char *block = run_view(run, front->next, size, &stretches->window, context);
    if (!block)
        return false;
    size_t key_end = (size_t)(sorted_record_read(block + BLOCK_HEAD_SIZE).payload - block);
    if (key_end > size &&
        !(block = run_view(run, front->next, key_end, &stretches->window, context)))
        return false;

    front->next_size = load32(block);
    Record first = sorted_record_read(block + BLOCK_HEAD_SIZE);
    Bound start = { .is_set = true,
                    .key = { .bytes = (char *)first.key, .length = first.key_length } };
    if (stretches->cuts != CUT_BETWEEN_KEYS)
        start = (Bound){ true, start.key, load32(block + BLOCK_HEAD_SIZE), index, front->next };
    return bound_copy(&front->start, &start) || error_no_memory(&context->error);
}

Stretches *stretches_new(const Sorter *sorter, SortCuts cuts, Context *context)
{
    Run *runs = sorter->runs;
    size_t count = sorter->run_count;
    Stretches *stretches = calloc(1, sizeof *stretches + count * sizeof(RunFront));
    if (!stretches) {
        error_no_memory(&context->error);
        return NULL;
    }
    stretches->runs = runs;
    stretches->count = count;
    stretches->cuts = cuts;
    stretches->looks_back = sorter->looks_back;
    stretches->stretch_size = size_max(SMALLEST_STRETCH, count * BLOCKS_FOR_EACH_RUN * RUN_BLOCK);
    if (cuts == CUT_FINELY)
        stretches->stretch_size = count * RUN_BLOCK / 2;
    if (cuts == CUT_NOWHERE)
        stretches->stretch_size = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        stretches->total += runs[i].size;
        if (!peek(stretches, i, context)) {
            stretches_free(stretches);
            return NULL;
        }
    }
    return stretches;
}

void stretches_free(Stretches *stretches)
{
    if (!stretches)
        return;
    for (size_t i = 0; i < stretches->count; i++)
        buffer_free(&stretches->fronts[i].start.key);
    buffer_free(&stretches->cut.key);
    buffer_free(&stretches->last_passed.key);
    buffer_free(&stretches->window);
    free(stretches);
}

static RunFront *earliest(Stretches *stretches)
{
    RunFront *best = NULL;
    for (RunFront *front = stretches->fronts; front < stretches->fronts + stretches->count;
         front++) {
        if (front->start.is_set && (!best || bound_compare(&front->start, &best->start) < 0))
            best = front;
    }
    return best;
}

static bool pass_block(Stretches *stretches, RunFront *front, Context *context)
{
    Bound spare = stretches->last_passed;
    stretches->last_passed = front->start;
    front->start = spare;
    front->passed = front->next;
    front->next += BLOCK_HEAD_SIZE + front->next_size;
    stretches->passed += BLOCK_HEAD_SIZE + front->next_size;
    return peek(stretches, (size_t)(front - stretches->fronts), context);
}

static void note_new_key(Stretches *stretches, const RunFront *next)
{
    const Buffer *last = &stretches->last_passed.key;
    const Buffer *key = &next->start.key;
    if (stretches->looks_back &&
        bytes_compare(last->bytes, last->length, key->bytes, key->length) == 0)
        return;
    for (size_t i = 0; i < stretches->count; i++)
        stretches->fronts[i].passed_for_key = stretches->fronts[i].passed;
}

/* A merge that asks for a stretch has finished its last. */
static void release_behind(Stretches *stretches, Merge *merge)
{
    stretches->finished += merge->stretch > 0;
    stretches->awaited -= merge->stretch > 0 && merge->stretch < stretches->marked;
    merge->stretch = ++stretches->claimed;
    if (stretches->awaited > 0)
        return;
    for (size_t i = 0; i < stretches->count; i++) {
        RunFront *front = &stretches->fronts[i];
        run_release_before(&stretches->runs[i], front->marked);
        front->marked = front->passed_for_key;
    }
    stretches->marked = stretches->claimed;
    stretches->awaited = stretches->claimed - 1 - stretches->finished;
}

bool stretches_next(Stretches *stretches, Merge *merge)
{
    RunFront *front = earliest(stretches);
    if (!front)
        return false;
    release_behind(stretches, merge);
    for (size_t i = 0; i < stretches->count; i++) {
        merge->cursors[i].next_block = stretches->fronts[i].passed;
        merge->cursors[i].key_block = stretches->fronts[i].passed_for_key;
    }
    uint64_t start = stretches->passed;
    do {
        if (!pass_block(stretches, front, merge->context))
            return false;
        front = earliest(stretches);
        if (front)
            note_new_key(stretches, front);
    } while (front && (stretches->passed - start < stretches->stretch_size ||
                       bound_compare(&front->start, &stretches->last_passed) == 0));
    for (size_t i = 0; i < stretches->count; i++)
        merge->cursors[i].end_block = stretches->fronts[i].next;

    const Bound *end = front ? &front->start : &(Bound){ .is_set = false };
    bool copied = bound_copy(&merge->from, &stretches->cut) && bound_copy(&merge->to, end) &&
                  bound_copy(&stretches->cut, end);
    return copied || error_no_memory(&merge->context->error);
}

double stretches_progress(const Stretches *stretches)
{
    return stretches->total ? (double)stretches->passed / (double)stretches->total : 1;
}
