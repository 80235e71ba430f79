/* bag.c - a builder starts with an array in the arena. Once that is too large, it copies the tuples
 * into heap blocks that hold all that they point at. A full block stays in memory if the budget
 * allows. Otherwise its pointers are relocated to the address at which its part of the spill file
 * is mapped, and it is written there, so reading it back needs no decoding. */
#include "value/bag.h"

#include "value/copy.h"

#include <stdlib.h>

#define FIRST_BLOCK (2 * SMALL_BAG)
#define LARGEST_BLOCK SPILL_USUAL_SIZE

/* A block is one piece of memory, filled from both ends:
 *
 *     | StoredBlock | tuple cells ->    free    <- what they point at |
 */
typedef struct StoredBlock {
    BagBlock block;
    size_t size;
    uint64_t offset; /* In the spill file, when it is there. */
} StoredBlock;

struct LargeBag {
    Bag bag;
    Workspace *workspace;
    SpillFile *spill;
    bool has_spilled;
    atomic_bool pinned;
    LargeBag *next_pinned;
    const StoredBlock *last; /* The end of the chain; NULL while it is empty. */
    uint64_t last_offset;    /* Its place in the spill file, or NOT_SPILLED. */
    StoredBlock *open;       /* Being filled, and not yet in the chain. */
    char *open_data;         /* The start of its back part. */
};

#define NOT_SPILLED UINT64_MAX

/* ---- Reading ---- */

bool bag_has_spilled(Value bag)
{
    return bag_is_large(bag) && bag.as.bag->large->has_spilled;
}

const BagBlock *bag_pass_block(const BagBlock *block)
{
    const BagBlock *next = block->next;
    if (block->mapped_size)
        spill_evict(block, block->mapped_size);
    return next;
}

static bool advance(BagReader *reader)
{
    const BagBlock *block = reader->block ? bag_pass_block(reader->block) : NULL;
    reader->block = block;
    if (!block)
        return false;
    reader->next = block->tuples;
    reader->end = block->tuples + block->count;
    return true;
}

BagReader bag_read(Value bag)
{
    BagReader reader = { .advance = advance };
    if (bag_size(bag) == 0)
        return reader;
    const BagBlock *first = &bag.as.bag->first;
    reader.block = first;
    if (first->count) {
        reader.next = first->tuples;
        reader.end = first->tuples + first->count;
    }
    return reader;
}

size_t bag_next_tuples(BagReader *reader, size_t most, const Value **tuples)
{
    if (reader->next == reader->end && !advance(reader))
        return 0;
    size_t count = size_min(most, (size_t)(reader->end - reader->next));
    *tuples = reader->next;
    reader->next += count;
    return count;
}

static Value value_bag(const Bag *bag)
{
    return (Value){ .type = TR_BAG, .as.bag = bag };
}

Value bag_empty(void)
{
    static const Bag empty = { 0 };
    return value_bag(&empty);
}

Value bag_wrap(Context *context, const Value *tuples, size_t count)
{
    Bag *bag = context_alloc(context, sizeof *bag);
    if (!bag)
        return tr_null();
    *bag = (Bag){ .first = { .tuples = tuples, .count = count }, .count = count };
    return value_bag(bag);
}

/* ---- The life of a large bag ---- */

static void free_large(LargeBag *large)
{
    const BagBlock *block = large->bag.first.next;
    while (block) {
        StoredBlock stored = *(const StoredBlock *)block;
        if (stored.block.mapped_size) {
            spill_release_mapped(large->spill, block, stored.offset, stored.size);
        } else {
            budget_return(&large->workspace->resident, stored.size);
            free((void *)block);
        }
        block = stored.block.next;
    }
    free(large->open);
    free(large);
}

static void release_unless_pinned(void *object)
{
    LargeBag *large = object;
    if (!atomic_load(&large->pinned))
        free_large(large);
}

void bag_pin(const Bag *bag)
{
    LargeBag *large = bag->large;
    if (atomic_exchange(&large->pinned, true))
        return;
    large->next_pinned = atomic_exchange(&large->workspace->pinned, large);
}

void bags_free_pinned(Workspace *workspace)
{
    LargeBag *large = atomic_exchange(&workspace->pinned, NULL);
    while (large) {
        LargeBag *next = large->next_pinned;
        free_large(large);
        large = next;
    }
}

/* ---- Filling a large bag ---- */

static bool link_block(LargeBag *large, const StoredBlock *block, uint64_t offset, Error *err)
{
    const BagBlock *next = &block->block;
    if (!large->last)
        large->bag.first.next = next;
    else if (large->last_offset == NOT_SPILLED)
        ((StoredBlock *)large->last)->block.next = next;
    else if (!spill_write(large->spill, &next, sizeof next,
                          large->last_offset + offsetof(BagBlock, next), err))
        return false;
    large->last = block;
    large->last_offset = offset;
    return true;
}

static bool spill_block(LargeBag *large, StoredBlock *open, Context *context)
{
    SpillFile *spill = large->spill;
    const StoredBlock *mapped =
        spill_allot_mapped(spill, open->size, &open->offset, &context->error);
    if (!mapped)
        return false;
    ptrdiff_t distance = (ptrdiff_t)((uintptr_t)mapped - (uintptr_t)open);
    Value *tuples = (Value *)(open + 1);
    for (size_t i = 0; i < open->block.count; i++)
        value_relocate(&tuples[i], distance);
    open->block.tuples = (const Value *)(mapped + 1);
    open->block.mapped_size = open->size;
    char *unused = (char *)(tuples + open->block.count);
    memset(unused, 0, (size_t)(large->open_data - unused));
    context->spilled += open->size;
    large->has_spilled = true;
    return spill_write(spill, open, open->size, open->offset, &context->error) &&
           link_block(large, mapped, open->offset, &context->error);
}

static bool close_block(LargeBag *large, Context *context)
{
    StoredBlock *open = large->open;
    if (!open)
        return true;
    large->open = NULL;
    Budget *resident = &large->workspace->resident;
    bool stays = budget_take(resident, open->size);
    bool closed = stays ? link_block(large, open, NOT_SPILLED, &context->error)
                        : spill_block(large, open, context);
    if (stays && !closed)
        budget_return(resident, open->size);
    if (!stays || !closed)
        free(open);
    return closed;
}

static bool open_block(LargeBag *large, size_t room, Context *context)
{
    size_t usual = large->last ? LARGEST_BLOCK : FIRST_BLOCK;
    size_t size = size_max(usual, sizeof(StoredBlock) + room);
    StoredBlock *open = malloc(size);
    if (!open)
        return error_no_memory(&context->error);
    *open = (StoredBlock){ .block.tuples = (Value *)(open + 1), .size = size };
    large->open = open;
    large->open_data = (char *)open + size;
    return true;
}

static bool has_room(const LargeBag *large, size_t room)
{
    if (!large->open)
        return false;
    const BagBlock *block = &large->open->block;
    return room <= (size_t)(large->open_data - (const char *)(block->tuples + block->count));
}

static bool add_to_large(BagBuilder *builder, Value tuple, size_t footprint)
{
    LargeBag *large = builder->large;
    size_t room = sizeof tuple + footprint;
    if (!has_room(large, room) &&
        !(close_block(large, builder->context) && open_block(large, room, builder->context)))
        return false;
    large->open_data -= footprint;
    char *data = large->open_data;
    Value *tuples = (Value *)(large->open + 1);
    if (tuple.type == TR_TUPLE)
        tuple.as.fields = cells_copy_to(tuple.as.fields, tuple.length, &data);
    else
        tuple = value_copy_to(tuple, &data);
    tuples[large->open->block.count++] = tuple;
    large->bag.count++;
    return true;
}

bool bag_detach(BagBuilder *builder)
{
    if (builder->large)
        return true;
    Context *context = builder->context;
    LargeBag *large = calloc(1, sizeof *large);
    if (!large)
        return error_no_memory(&context->error);
    large->bag.large = large;
    large->workspace = context->workspace;
    large->spill = context->spill;
    if (!arena_defer(&context->arena, release_unless_pinned, large))
        return error_no_memory(&context->error);
    builder->large = large;
    for (size_t i = 0; i < builder->count; i++) {
        if (!add_to_large(builder, builder->tuples[i], value_footprint(builder->tuples[i])))
            return false;
    }
    return true;
}

/* ---- Building ---- */

static bool grow_small(BagBuilder *builder)
{
    size_t capacity = size_max(4, 4 * builder->capacity);
    Value *tuples = context_cells(builder->context, capacity);
    if (!tuples)
        return false;
    bytes_copy(tuples, builder->tuples, builder->count * sizeof *tuples);
    builder->tuples = tuples;
    builder->capacity = capacity;
    return true;
}

static inline bool add(BagBuilder *builder, Value tuple, bool copy_cells)
{
    size_t footprint = tuple.type == TR_TUPLE ? cells_footprint(tuple.as.fields, tuple.length)
                                              : value_footprint(tuple);
    builder->bytes += sizeof tuple + footprint;
    if (builder->large || builder->bytes > SMALL_BAG)
        return (builder->large || bag_detach(builder)) && add_to_large(builder, tuple, footprint);
    if (builder->count == builder->capacity && !grow_small(builder))
        return false;
    if (copy_cells) {
        Value *cells = context_cells(builder->context, tuple.length);
        if (!cells)
            return false;
        bytes_copy(cells, tuple.as.fields, tuple.length * sizeof *cells);
        tuple.as.fields = cells;
    }
    builder->tuples[builder->count++] = tuple;
    return true;
}

bool bag_add(BagBuilder *builder, const Value *fields, size_t count)
{
    return add(builder, value_tuple(fields, count), true);
}

bool bag_add_tuple(BagBuilder *builder, Value tuple)
{
    return add(builder, tuple, false);
}

Value bag_end(BagBuilder *builder)
{
    if (context_failed(builder->context))
        return tr_null();
    if (!builder->large)
        return bag_wrap(builder->context, builder->tuples, builder->count);
    if (!close_block(builder->large, builder->context))
        return tr_null();
    return value_bag(&builder->large->bag);
}
