#include "sort/bag_sort.h"

#include "sort/radix.h"
#include "sort/sorter.h"
#include "value/bag.h"
#include "value/row.h"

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

/* ---- A small bag: its tuples stay where they are, and a record's slice number points at one ----
 */

static char *make_records(Context *context, const Ordering *ordering, const Value *tuples,
                          size_t count)
{
    Buffer *key = &context->scratch;
    size_t capacity = 0;
    size_t used = 0;
    char *records = NULL;
    for (size_t i = 0; i < count; i++) {
        key->length = 0;
        bag_order_encode(key, ordering->order, tuples[i]);
        if (key->failed)
            return NULL;
        Record record = { .key = key->bytes, .key_length = key->length };
        size_t size = SLICE_NUMBER_SIZE + record_size(record);
        if (!records || used + size > capacity) {
            capacity = size_max(2 * (used + size), size_min(size, 64) * count);
            char *larger = context_alloc(context, capacity + RECORD_SLACK);
            if (!larger)
                return NULL;
            bytes_copy(larger, records, used);
            records = larger;
        }
        store32(records + used, (uint32_t)i);
        record_write(records + used + SLICE_NUMBER_SIZE, record);
        used += size;
    }
    return records;
}

static Value sort_small(Context *context, const Ordering *ordering, const BagBlock *bag)
{
    Value *sorted = context_cells(context, size_min(bag->count, ordering->limit));
    ArenaMark mark = arena_mark(&context->arena);
    const char *records = make_records(context, ordering, bag->tuples, bag->count);
    SortEntry *entries = context_alloc(context, bag->count * SORT_ROOM);
    if (!sorted || !records || !entries) {
        error_no_memory(&context->error);
        return tr_null();
    }
    radix_sort(records, bag->count, entries);
    size_t count = 0;
    Record last = { 0 };
    for (size_t i = 0; i < bag->count && count < ordering->limit; i++) {
        const char *stored = records + entry_offset(entries[i]);
        Record record = sorted_record_read(stored);
        if (!ordering->distinct || i == 0 ||
            !keys_equal(record.key, record.key_length, last.key, last.key_length))
            sorted[count++] = bag->tuples[load32(stored)];
        last = record;
    }
    arena_rewind(&context->arena, mark);
    return bag_wrap(context, sorted, count);
}

/* ---- A large bag goes through a sorter ---- */

static bool fill(Sorter *sorter, Context *context, const Ordering *ordering, Value bag)
{
    SortWriter writer = sort_writer_open(sorter, context->workspace->thread_memory, context);
    BagReader reader = bag_read(bag);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));) {
        Buffer *record = sort_record_begin(&writer, 0);
        bag_order_encode(record, ordering->order, *tuple);
        if (!sort_record_end_key(&writer, true))
            continue;
        row_encode(record, *tuple);
        if (!sort_record_end(&writer))
            break;
    }
    bool filled = !context_failed(context) && sort_writer_flush(&writer);
    sort_writer_close(&writer);
    return filled;
}

static Value drain(Merge *merge, Context *context, const Ordering *ordering)
{
    BagBuilder builder = bag_begin(context);
    if (!bag_detach(&builder))
        return tr_null();
    ArenaMark mark = arena_mark(&context->arena);
    uint64_t count = 0;
    for (merge_start(merge); merge->record && count < ordering->limit; merge_next(merge)) {
        if (ordering->distinct && merge->repeats_key)
            continue;
        const char *at = merge->record->payload;
        Value tuple = row_decode(context, &at);
        if (!context_failed(context))
            bag_add_tuple(&builder, tuple);
        arena_rewind(&context->arena, mark);
        count++;
    }
    return bag_end(&builder);
}

static Value sort_large(Context *context, const Ordering *ordering, Value bag)
{
    Sorter sorter;
    sorter_open(&sorter, context->workspace);
    sorter.limit = ordering->limit == NO_LIMIT ? 0 : ordering->limit;
    Merge merge = { 0 };
    Value sorted = tr_null();
    if (fill(&sorter, context, ordering, bag) && sorter_seal(&sorter, CUT_NOWHERE, 1, context) &&
        sorter_merge_open(&sorter, &merge, context))
        sorted = drain(&merge, context, ordering);
    merge_close(&merge);
    sorter_close(&sorter);
    return sorted;
}

static Value arrange(Context *context, const Ordering *ordering, Value bag)
{
    if (bag_size(bag) == 0 || ordering->limit == 0)
        return bag_empty();
    if (bag_size(bag) == 1)
        return bag;
    Value sorted = bag_is_large(bag) ? sort_large(context, ordering, bag)
                                     : sort_small(context, ordering, &bag.as.bag->first);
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
