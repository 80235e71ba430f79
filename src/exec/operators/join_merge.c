/* Sort-merge join. A key's rows from the build side come first and are gathered in a bag; the
 * probe side's rows then stream past it. A range may begin in the middle of a key, so that all
 * threads share a hot key; it then rebuilds that key's bag for itself. An outer build side's rows
 * that found no match are given by the range in which their key ends. */
#include "exec/operators/join.h"
#include "value/bag.h"

typedef struct Joining {
    Merging merging;
    Merge look_back;
} Joining;

static bool is_at(const Merge *merge, size_t tag)
{
    return merge->record && unpack_begin(merge->context, *merge->record).tag == tag;
}

/* Takes the merge's record. NULL on failure. */
static const Value *take_fields(Task *task, Merge *merge, size_t input)
{
    Context *context = task->context;
    const Packing *packing = &((Sorting *)task->op->state)->packings[input];
    Value *fields = context_cells(context, packing->fields.count);
    if (fields)
        unpack_fields(context, packing, unpack_begin(context, merge_hold(merge)),
                      ((Merging *)task->state)->keys, fields, 1);
    merge_next(merge);
    return context_failed(context) ? NULL : fields;
}

/* The build side's rows of the key that the merge is at. */
static Value gather_built(Task *task, Merge *merge)
{
    const Join *join = task->op->state;
    Arena *arena = &task->context->arena;
    size_t width = join->sorting.packings[join->build].fields.count;
    BagBuilder bag = bag_begin(task->context);
    for (bool same_key = true; same_key && is_at(merge, TAG_BUILD); same_key = merge->repeats_key) {
        ArenaMark mark = arena_mark(arena);
        bool copies = bag.large != NULL;
        const Value *fields = take_fields(task, merge, join->build);
        if (fields)
            bag_add_tuple(&bag, value_tuple(fields, width));
        if (copies)
            arena_rewind(arena, mark);
    }
    return bag_end(&bag);
}

static inline bool add_pair(Task *task, const Value *probed, const Value *built)
{
    const Join *join = task->op->state;
    RowBlock *block = &((Merging *)task->state)->block;
    put_fields(join, block, join->probe, probed);
    put_fields(join, block, join->build, built);
    return ++block->rows < block->capacity || row_block_emit(block, task);
}

static bool pair_with_bag(Task *task, const Value *probed, Value bag)
{
    for (const BagBlock *block = &bag.as.bag->first; block; block = bag_pass_block(block)) {
        for (size_t i = 0; i < block->count; i++) {
            if (!add_pair(task, probed, block->tuples[i].as.fields))
                return false;
        }
        if (block->mapped_size && !row_block_emit(&((Merging *)task->state)->block, task))
            return false;
    }
    return true;
}

/* Takes the rest of the key that the merge is at, all from the streamed side. */
static bool stream_past(Task *task, Value built)
{
    Merging *merging = task->state;
    const Join *join = task->op->state;
    Arena *arena = &task->context->arena;
    ArenaMark mark = arena_mark(arena);
    size_t used = arena_used(arena);
    bool pads = bag_size(built) == 0 && task->op->node->inputs[join->probe].outer;
    do {
        const Value *probed = take_fields(task, &merging->merge, join->probe);
        if (!probed || !(pads ? add_pair(task, probed, NULL) : pair_with_bag(task, probed, built)))
            return false;
        if (arena_used(arena) - used < BATCH_MEMORY)
            continue;
        if (!row_block_emit(&merging->block, task))
            return false;
        arena_rewind(arena, mark);
    } while (merging->merge.repeats_key);
    return true;
}

/* Whether the range must give the build side's rows of the key in hand, if they find no match. */
static bool pads_built(const Task *task, const Merge *merge)
{
    const Join *join = task->op->state;
    const Buffer *next = &merge->to.key;
    return task->op->node->inputs[join->build].outer &&
           !(merge->to.is_set &&
             keys_equal(merge->record->key, merge->record->key_length, next->bytes, next->length));
}

static bool join_whole_key(Task *task)
{
    Merging *merging = task->state;
    bool pads = pads_built(task, &merging->merge);
    Value built = gather_built(task, &merging->merge);
    if (built.type != TR_BAG)
        return false;
    bool joined = true;
    if (bag_size(built) == 0 || merging->merge.repeats_key)
        joined = stream_past(task, built);
    else if (pads)
        joined = pair_with_bag(task, NULL, built);
    return joined && merging_row_added(merging, task, bag_is_large(built));
}

static bool join_rest_of_key(Task *task)
{
    Joining *joining = task->state;
    Merge *merge = &joining->merging.merge;
    bool pads = pads_built(task, merge);
    bool is_probed = true;
    while (is_probed && is_at(merge, TAG_BUILD)) {
        merge_next(merge);
        is_probed = merge->repeats_key;
    }
    if (!is_probed && !pads)
        return true;
    merge_start_at_key(&joining->look_back, merge);
    Value built = gather_built(task, &joining->look_back);
    return built.type == TR_BAG &&
           (is_probed ? stream_past(task, built) : pair_with_bag(task, NULL, built)) &&
           merging_row_added(&joining->merging, task, bag_is_large(built));
}

static bool produce_joined(Task *task)
{
    Merging *merging = task->state;
    Merge *merge = &merging->merge;
    merge_start(merge);
    bool may_be_inside_key = merge->record && merge->from.is_set;
    if (may_be_inside_key && !join_rest_of_key(task))
        return false;
    while (merge->record) {
        if (!join_whole_key(task))
            return false;
    }
    return row_block_emit(&merging->block, task);
}

static bool start_joining(Task *task)
{
    Joining *joining = task->state;
    Sorting *sorting = task->op->state;
    return merging_start(task) &&
           sorter_merge_open(&sorting->sorter, &joining->look_back, task->context);
}

static void stop_joining(Task *task)
{
    merge_close(&((Joining *)task->state)->look_back);
    merging_stop(task);
}

const Role joined_source = {
    .state_size = sizeof(Joining),
    .verb = "joining",
    .prepare = merging_prepare,
    .start = start_joining,
    .claim = merging_claim,
    .produce = produce_joined,
    .stop = stop_joining,
    .progress = merging_progress,
};
