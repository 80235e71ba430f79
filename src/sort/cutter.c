#include "sort/cutter.h"

#include <stdlib.h>

#define SMALLEST_STRETCH (512 * KIB)
/* Each run adds one straddling block to a stretch, which is read twice. */
#define BLOCKS_FOR_EACH_RUN 4
#define USUAL_PEEK 256

typedef struct RunFront {
    Bound start;     /* Of the next block; unset after the last. */
    uint64_t passed; /* The block passed last. */
    uint64_t next;
    size_t next_size;
} RunFront;

struct Cutter {
    const Run *runs;
    size_t count;
    SortCuts cuts;
    uint64_t stretch_size;
    uint64_t total;
    uint64_t passed;
    Bound cut;         /* Where the next stretch starts. */
    Bound last_passed; /* The start of the block passed last. */
    Buffer window;
    RunFront fronts[];
};

static bool peek(Cutter *cutter, size_t index, Context *context)
{
    const Run *run = &cutter->runs[index];
    RunFront *front = &cutter->fronts[index];
    front->start.is_set = false;
    if (front->next >= run->size)
        return true;
    size_t size = size_min(USUAL_PEEK, run->size - front->next);
    const char *block = run_view(run, front->next, size, &cutter->window, context);
    if (!block)
        return false;
    size_t key_end = (size_t)(sorted_record_read(block + BLOCK_HEAD_SIZE).payload - block);
    if (key_end > size && !(block = run_view(run, front->next, key_end, &cutter->window, context)))
        return false;

    front->next_size = load32(block);
    Record first = sorted_record_read(block + BLOCK_HEAD_SIZE);
    Bound start = { .is_set = true, .key = { (char *)first.key, first.key_length } };
    if (cutter->cuts == CUT_ANYWHERE)
        start = (Bound){ true, start.key, load32(block + BLOCK_HEAD_SIZE), index, front->next };
    return bound_copy(&front->start, &start) || error_no_memory(&context->error);
}

Cutter *cutter_new(const Run *runs, size_t count, SortCuts cuts, Context *context)
{
    Cutter *cutter = calloc(1, sizeof *cutter + count * sizeof(RunFront));
    if (!cutter) {
        error_no_memory(&context->error);
        return NULL;
    }
    cutter->runs = runs;
    cutter->count = count;
    cutter->cuts = cuts;
    cutter->stretch_size = size_max(SMALLEST_STRETCH, count * BLOCKS_FOR_EACH_RUN * RUN_BLOCK);
    if (cuts == CUT_NOWHERE)
        cutter->stretch_size = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        cutter->total += runs[i].size;
        if (!peek(cutter, i, context)) {
            cutter_free(cutter);
            return NULL;
        }
    }
    return cutter;
}

void cutter_free(Cutter *cutter)
{
    if (!cutter)
        return;
    for (size_t i = 0; i < cutter->count; i++)
        buffer_free(&cutter->fronts[i].start.key);
    buffer_free(&cutter->cut.key);
    buffer_free(&cutter->last_passed.key);
    buffer_free(&cutter->window);
    free(cutter);
}

static RunFront *earliest(Cutter *cutter)
{
    RunFront *best = NULL;
    for (RunFront *front = cutter->fronts; front < cutter->fronts + cutter->count; front++) {
        if (front->start.is_set && (!best || bound_compare(&front->start, &best->start) < 0))
            best = front;
    }
    return best;
}

static bool pass_block(Cutter *cutter, RunFront *front, Context *context)
{
    Bound spare = cutter->last_passed;
    cutter->last_passed = front->start;
    front->start = spare;
    front->passed = front->next;
    front->next += BLOCK_HEAD_SIZE + front->next_size;
    cutter->passed += BLOCK_HEAD_SIZE + front->next_size;
    return peek(cutter, (size_t)(front - cutter->fronts), context);
}

bool cutter_next(Cutter *cutter, Merge *merge)
{
    RunFront *front = earliest(cutter);
    if (!front)
        return false;
    for (size_t i = 0; i < cutter->count; i++)
        merge->cursors[i].next_block = cutter->fronts[i].passed;
    uint64_t start = cutter->passed;
    do {
        if (!pass_block(cutter, front, merge->context))
            return false;
        front = earliest(cutter);
    } while (front && (cutter->passed - start < cutter->stretch_size ||
                       bound_compare(&front->start, &cutter->last_passed) == 0));
    for (size_t i = 0; i < cutter->count; i++)
        merge->cursors[i].end_block = cutter->fronts[i].next;

    const Bound *end = front ? &front->start : &(Bound){ .is_set = false };
    bool copied = bound_copy(&merge->from, &cutter->cut) && bound_copy(&merge->to, end) &&
                  bound_copy(&cutter->cut, end);
    return copied || error_no_memory(&merge->context->error);
}

double cutter_progress(const Cutter *cutter)
{
    return cutter->total ? (double)cutter->passed / (double)cutter->total : 1;
}
