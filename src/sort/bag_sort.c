#include "sort/bag_sort.h"

#include "sort/radix.h"
#include "sort/sorter.h"
#include "value/bag.h"
#include "value/encode/row.h"

#include <limits.h>

/* Ordering 3,200 bags of 1,250 rows took 0.63 of the time that it did through a sorter. */
#define MOST_IN_PLACE (8 * MIB)
#define ROOM_FOR_EACH_TUPLE (SORT_ROOM + 2 * sizeof(Value))

typedef struct Ordering {
    BagOrder order;
    uint64_t limit;
    bool distinct;
} Ordering;

void bag_order_encode(Buffer *out, BagOrder order, Value tuple)
{
    for (size_t i = 0; i < order.count; i++) {
        BagSortKey key = order.keys[i];
        Value value =
            key.and_later_fields ? tuple_tail(tuple, key.field) : tr_field(tuple, key.field);
        key_encode(out, value, key.order);
    }
}

/* ---- By insertion: a few tuples are compared as they are, with no keys ---- */

#define MOST_INSERTED 12
#define UNDECIDED INT_MIN

/* Ranks whole numbers or texts of one type. Anything else is UNDECIDED. */
static inline int compare_plain(Value a, Value b)
{
    if (a.type == b.type && (a.type == TR_INT || a.type == TR_LONG))
        return (a.as.integer > b.as.integer) - (a.as.integer < b.as.integer);
    if (a.type != b.type || !type_is_text(a.type))
        return UNDECIDED;
    int order = bytes_compare(a.as.text, a.length, b.as.text, b.length);
    return (order > 0) - (order < 0);
}

static inline int compare_tuples(BagOrder order, Value a, Value b)
{
    if (a.type != TR_TUPLE || b.type != TR_TUPLE || a.length != b.length)
        return UNDECIDED;
    for (const BagSortKey *key = order.keys; key < order.keys + order.count; key++) {
        size_t end = key->and_later_fields ? a.length : size_min(key->field + 1, a.length);
        for (size_t i = key->field; i < end; i++) {
            int rank = compare_plain(a.as.fields[i], b.as.fields[i]);
            if (rank != 0)
                return rank != UNDECIDED && key->order == KEY_DESCENDING ? -rank : rank;
        }
    }
    return 0;
}

/* As sort_in_place, but also 0 if two tuples cannot be ranked so. */
static size_t sort_by_insertion(Context *context, const Ordering *ordering, Value bag,
                                Value **sorted)
{
    const BagBlock *block = &bag.as.bag->first;
    Value *tuples = *sorted = context_cells(context, block->count);
    size_t count = 0;
    for (size_t i = 0; tuples && i < block->count; i++) {
        size_t place = count;
        int rank = -1;
        while (place > 0 &&
               (rank = compare_tuples(ordering->order, tuples[place - 1], block->tuples[i])) > 0)
            place--;
        if (rank == UNDECIDED)
            return 0;
        if (rank == 0 && ordering->distinct)
            continue;
        Value carried = block->tuples[i];
        for (count++; place < count - 1; place++) {
            Value displaced = tuples[place];
            tuples[place] = carried;
            carried = displaced;
        }
        tuples[place] = carried;
    }
    return size_min(count, ordering->limit);
}

/* ---- In place: only the keys are sorted, and a record's slice number points at its tuple ---- */

/* The tuples' cells and entries may take a third of the thread's share. The keys may take another,
 * and growing their buffer can waste the last. */
static size_t in_place_memory(const Context *context)
{
    return size_clamp(context->workspace->thread_memory / 3, 2 * SMALL_BAG, MOST_IN_PLACE);
}

typedef struct Keys {
    char *records;
    size_t used;
    size_t capacity;
    size_t most;  /* Bytes. */
    size_t count; /* Of the bag. */
    Value *tuples;
} Keys;

static bool grow_keys(Context *context, Keys *keys, size_t size)
{
    keys->capacity = size_max(2 * (keys->used + size), size_min(size, 64) * keys->count);
    char *larger =
        keys->capacity <= keys->most ? context_alloc(context, keys->capacity + RECORD_SLACK) : NULL;
    if (larger)
        bytes_copy(larger, keys->records, keys->used);
    keys->records = larger;
    return larger != NULL;
}

/* False on failure, and if the keys need more than their share of memory. */
static bool make_keys(Context *context, const Ordering *ordering, Value bag, Keys *keys)
{
    Buffer *key = &context->scratch;
    BagReader reader = bag_read(bag);
    for (size_t i = 0; i < keys->count; i++) {
        keys->tuples[i] = *tr_bag_next(&reader);
        key->length = 0;
        bag_order_encode(key, ordering->order, keys->tuples[i]);
        if (key->failed)
            return error_no_memory(&context->error);
        Record record = { .key = key->bytes, .key_length = key->length };
        size_t size = SLICE_NUMBER_SIZE + record_size(record);
        bool fits = keys->records && keys->used + size <= keys->capacity;
        if (!fits && !grow_keys(context, keys, size))
            return false;
        store32(keys->records + keys->used, (uint32_t)i);
        record_write(keys->records + keys->used + SLICE_NUMBER_SIZE, record);
        keys->used += size;
    }
    return true;
}

static size_t pick_tuples(const Ordering *ordering, const Keys *keys, const SortEntry *entries,
                          Value *sorted)
{
    size_t count = 0;
    Record last = { 0 };
    for (size_t i = 0; i < keys->count && count < ordering->limit; i++) {
        const char *stored = keys->records + entry_offset(entries[i]);
        Record record = sorted_record_read(stored);
        if (!ordering->distinct || i == 0 ||
            !keys_equal(record.key, record.key_length, last.key, last.key_length))
            sorted[count++] = keys->tuples[load32(stored)];
        last = record;
    }
    return count;
}

/* Lends the ordered tuples from the arena, and returns how many. 0 on failure, and if the bag is
 * too large for this. */
static size_t sort_in_place(Context *context, const Ordering *ordering, Value bag, Value **sorted)
{
    Keys keys = { .most = in_place_memory(context), .count = bag_size(bag) };
    if (keys.count * ROOM_FOR_EACH_TUPLE > keys.most || bag_has_spilled(bag))
        return 0;
    *sorted = context_cells(context, size_min(keys.count, ordering->limit));
    ArenaMark mark = arena_mark(&context->arena);
    keys.tuples = context_cells(context, keys.count);
    SortEntry *entries = context_alloc(context, keys.count * SORT_ROOM);
    size_t count = 0;
    if (*sorted && keys.tuples && entries && make_keys(context, ordering, bag, &keys)) {
        radix_sort(keys.records, keys.count, entries);
        count = pick_tuples(ordering, &keys, entries, *sorted);
    }
    arena_rewind(&context->arena, mark);
    return count;
}

/* ---- Through a sorter ---- */

static bool fill(Sorter *sorter, Context *context, const Ordering *ordering, Value bag)
{
    SortWriter writer = sort_writer_open(sorter, context->workspace->thread_memory, context);
    BagReader reader = bag_read(bag);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
        Buffer *record = sort_record_begin(&writer, 0);
        bag_order_encode(record, ordering->order, *tuple);
        if (!sort_record_end_key(&writer, true))
            continue;
        row_encode_with_zones(record, *tuple);
        if (!sort_record_end(&writer))
            break;
    }
    bool filled = !context_failed(context) && sort_writer_flush(&writer);
    sort_writer_close(&writer);
    return filled;
}

static void drain(Merge *merge, const Ordering *ordering, BagBuilder *out)
{
    Context *context = out->context;
    ArenaMark mark = arena_mark(&context->arena);
    uint64_t count = 0;
    for (merge_start(merge); merge->record && count < ordering->limit; merge_next(merge)) {
        if (ordering->distinct && merge->repeats_key)
            continue;
        const char *at = merge->record->payload;
        Value tuple = row_decode(context, &at);
        if (!context_failed(context))
            bag_add_tuple(out, tuple);
        arena_rewind(&context->arena, mark);
        count++;
    }
}

static void sort_externally(const Ordering *ordering, Value bag, BagBuilder *out)
{
    Context *context = out->context;
    Sorter sorter;
    sorter_open(&sorter, context->workspace);
    sorter.limit = ordering->limit == NO_LIMIT ? 0 : ordering->limit;
    Merge merge = { 0 };
    if (fill(&sorter, context, ordering, bag) && sorter_seal(&sorter, CUT_NOWHERE, 1, context) &&
        sorter_merge_open(&sorter, &merge, context))
        drain(&merge, ordering, out);
    merge_close(&merge);
    sorter_close(&sorter);
}

/* ---- Choosing between them. All give the same tuples, since memory decides. ---- */

static Value sort_large(Context *context, const Ordering *ordering, Value bag)
{
    BagBuilder out = bag_begin(context);
    if (!bag_detach(&out))
        return tr_null();
    ArenaMark mark = arena_mark(&context->arena);
    Value *sorted = NULL;
    size_t count = sort_in_place(context, ordering, bag, &sorted);
    for (size_t i = 0; i < count && !context_failed(context); i++)
        bag_add_tuple(&out, sorted[i]);
    arena_rewind(&context->arena, mark);
    if (count == 0 && !context_failed(context))
        sort_externally(ordering, bag, &out);
    return bag_end(&out);
}

static Value arrange(Context *context, const Ordering *ordering, Value bag)
{
    if (bag_size(bag) == 0 || ordering->limit == 0)
        return bag_empty();
    if (bag_size(bag) == 1)
        return bag;
    Value *tuples = NULL;
    size_t count = 0;
    if (!bag_is_large(bag) && bag_size(bag) <= MOST_INSERTED)
        count = sort_by_insertion(context, ordering, bag, &tuples);
    if (!bag_is_large(bag) && count == 0)
        count = sort_in_place(context, ordering, bag, &tuples);
    Value sorted = count ? bag_wrap(context, tuples, count) : sort_large(context, ordering, bag);
    context->scratch.length = 0;
    return sorted;
}

Value bag_sort(Context *context, Value bag, BagOrder order, uint64_t limit)
{
    return arrange(context, &(Ordering){ order, limit, false }, bag);
}

Value bag_distinct(Context *context, Value bag, KeyOrder order)
{
    BagSortKey whole = { 0, order, true };
    return arrange(context, &(Ordering){ { &whole, 1 }, NO_LIMIT, true }, bag);
}
