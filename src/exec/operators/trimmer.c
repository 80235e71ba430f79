#include "exec/operators/trimmer.h"

#include "exec/operators/sorting.h"

#include <stdlib.h>

typedef struct Contender {
    Buffer rank;
    size_t place; /* Among the rows of its key. */
} Contender;

typedef struct Trimmer {
    SortWriter writer; /* First, as the sorting role expects. */
    const Packing *packing;
    bool ragged;
    BagOrder order;
    size_t top;
    Value *cells;    /* Room for a row's fields, then its keys. */
    Contender *heap; /* `top` of them with the worst first, then the one in hand. */
} Trimmer;

static inline bool is_worse(const Contender *a, const Contender *b)
{
    int order = bytes_compare(a->rank.bytes, a->rank.length, b->rank.bytes, b->rank.length);
    return order ? order > 0 : a->place > b->place;
}

static inline void swap(Contender *a, Contender *b)
{
    Contender held = *a;
    *a = *b;
    *b = held;
}

static void sift_down(Contender *heap, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_worse(&heap[child + 1], &heap[child]);
        if (!is_worse(&heap[child], &heap[at]))
            return;
        swap(&heap[at], &heap[child]);
    }
}

static Unpacking unpack_entry(const Trimmer *trimmer, SortEntry entry)
{
    return unpack_begin(trimmer->writer.context, sort_writer_record(&trimmer->writer, entry));
}

static bool enter(Trimmer *trimmer, Contender *contender, const SortEntry *entries, size_t place)
{
    Context *context = trimmer->writer.context;
    size_t width = trimmer->packing->fields.count;
    Value *fields = trimmer->cells;
    ArenaMark mark = arena_mark(&context->arena);
    unpack_fields(context, trimmer->packing, unpack_entry(trimmer, entries[place]), fields + width,
                  fields, 1);
    contender->place = place;
    contender->rank.length = 0;
    bag_order_encode(&contender->rank, trimmer->order,
                     trimmer->ragged ? *fields : value_tuple(fields, width));
    arena_rewind(&context->arena, mark);
    return !contender->rank.failed || error_no_memory(&context->error);
}

static void drop_the_worst(SortWriter *writer, SortEntry *entries, size_t count)
{
    Trimmer *trimmer = (Trimmer *)writer;
    Contender *heap = trimmer->heap;
    size_t top = trimmer->top;
    if (count <= top)
        return;
    for (size_t i = top; i-- > 0;) {
        if (!enter(trimmer, &heap[i], entries, i))
            return;
        sift_down(heap, top, i);
    }
    /* Where equal keys can be spelled differently, the first row's spelling names the group. */
    size_t first_to_drop = unpack_entry(trimmer, entries[0]).lossy;
    for (size_t i = top; i < count && enter(trimmer, &heap[top], entries, i); i++) {
        if (is_worse(heap, &heap[top])) {
            swap(heap, &heap[top]);
            sift_down(heap, top, 0);
        }
        if (heap[top].place >= first_to_drop)
            entry_drop(&entries[heap[top].place]);
    }
}

static bool start_trimming(Task *task)
{
    Trimmer *trimmer = task->state;
    const NodeInput *input = &task->op->node->inputs[task->input];
    sorting_start(task);
    trimmer->writer.filter = drop_the_worst;
    trimmer->packing = &((Sorting *)task->op->state)->packings[task->input];
    trimmer->ragged = input->ragged;
    trimmer->order = input->order;
    trimmer->top = input->top;
    trimmer->cells = calloc(input->fields.count + input->keys.count + 1, sizeof(Value));
    trimmer->heap = calloc(trimmer->top + 1, sizeof(Contender));
    return (trimmer->cells && trimmer->heap) || error_no_memory(&task->context->error);
}

static void stop_trimming(Task *task)
{
    Trimmer *trimmer = task->state;
    for (size_t i = 0; trimmer->heap && i <= trimmer->top; i++)
        buffer_free(&trimmer->heap[i].rank);
    free(trimmer->heap);
    free(trimmer->cells);
    sorting_stop(task);
}

const Role trimming_input = {
    .state_size = sizeof(Trimmer),
    .takes_memory = true,
    .start = start_trimming,
    .push = sorting_push,
    .flush = sorting_flush,
    .stop = stop_trimming,
};
