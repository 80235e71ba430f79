#include "cluster/blocks.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "value/encode/hash.h"
#include "value/encode/row.h"

#include <stdlib.h>

#define LARGEST_BLOCK (512 * KIB)
#define SMALLEST_BLOCK KIB
/* A bucket that straddles a bound is sent both ways, which adds at most one part in this many. */
#define BUCKETS_FOR_EACH_RANGE 16

bool block_write(int fd, BlockHead head, const Buffer *bytes, Error *err)
{
    if (bytes->failed)
        return error_no_memory(err);
    head.length = bytes->length;
    head.hash = hash_bytes(bytes->bytes, bytes->length);
    return (file_write(fd, &head, sizeof head) && file_write(fd, bytes->bytes, bytes->length)) ||
           error_system(err, "cannot write rows for Spark to a temporary file");
}

/* ---- Sending ---- */

typedef struct Dealer {
    const Outbound *outbound;
    Context *context;
    Buffer *blocks; /* One for each partition by hash; otherwise one. */
    size_t block_count;
    size_t block_size;
    uint64_t sequence;
    Buffer payload; /* With its large bags written out. */

    /* By range. */
    uint64_t bucket_size;
    size_t bucket;
    uint64_t filled;
    Buffer last_key;
} Dealer;

static bool send_block(Dealer *dealer, size_t index)
{
    const Outbound *outbound = dealer->outbound;
    const ClusterStep *step = outbound->step;
    Buffer *block = &dealer->blocks[index];
    Error *err = &dealer->context->error;
    if (block->length == 0 && !block->failed)
        return true;
    BlockHead head = { (uint32_t)step->index, (uint32_t)(index + dealer->bucket),
                       (uint32_t)step->stage->index, (uint32_t)outbound->task,
                       .sequence = dealer->sequence++ };
    bool sent = block_write(outbound->fd, head, block, err) && interrupt_check(err);
    outbound->report->sent_bytes += block->length;
    block->length = 0;
    if (block->capacity > 4 * dealer->block_size)
        buffer_free(block);
    return sent;
}

static void add_record(Buffer *out, Record record)
{
    char *room = buffer_reserve(out, record_size(record));
    if (room)
        out->length += (size_t)(record_write(room, record) - room);
}

static void add_sample(Dealer *dealer, const char *key, size_t length, uint64_t size)
{
    add_record(&dealer->outbound->report->samples,
               (Record){ key, (const char *)&size, length, sizeof size });
}

static bool enter_range(Dealer *dealer, Record record)
{
    if (dealer->filled >= dealer->bucket_size) {
        if (!send_block(dealer, 0))
            return false;
        dealer->bucket++;
        dealer->filled = 0;
    }
    Buffer *samples = &dealer->outbound->report->samples;
    if (dealer->filled == 0)
        add_sample(dealer, record.key, record.key_length, 0);
    dealer->filled += record_size(record);
    dealer->last_key.length = 0;
    buffer_add(&dealer->last_key, record.key, record.key_length);
    if (samples->failed || dealer->last_key.failed)
        return error_no_memory(&dealer->context->error);
    store64(samples->bytes + samples->length - sizeof dealer->filled, dealer->filled);
    return true;
}

static bool write_bags_out(Dealer *dealer, Record *record)
{
    Buffer *payload = &dealer->payload;
    payload->length = 0;
    row_export(payload, record->payload, record->payload_length);
    record->payload = payload->bytes;
    record->payload_length = payload->length;
    if (payload->failed)
        return error_no_memory(&dealer->context->error);
    return record_size(*record) <= LARGEST_RECORD ||
           error_run(&dealer->context->error,
                     "a row for another task is, with its bags, larger than the limit of %zu MiB",
                     LARGEST_RECORD / MIB);
}

/* The hash's middle bits, as a join table and the combiner go by its ends. */
static size_t partition_of(Record record, size_t partitions)
{
    return (uint32_t)(hash_bytes(record.key, record.key_length) >> 20) % partitions;
}

static bool deal_record(Dealer *dealer, Record record)
{
    if (dealer->bucket_size && !enter_range(dealer, record))
        return false;
    if (dealer->context->workspace->pinned && !write_bags_out(dealer, &record))
        return false;
    size_t index = dealer->block_count > 1 ? partition_of(record, dealer->block_count) : 0;
    Buffer *block = &dealer->blocks[index];
    add_record(block, record);
    return block->length < dealer->block_size || send_block(dealer, index);
}

static bool deal_all(Dealer *dealer, Sorter *sorter, Merge *merge)
{
    StepReport *report = dealer->outbound->report;
    uint64_t most = sorter->limit ? sorter->limit : UINT64_MAX;
    while (report->sent_rows < most && sorter_claim(sorter, merge)) {
        for (merge_start(merge); merge->record && report->sent_rows < most; merge_next(merge)) {
            report->sent_rows++;
            if (!deal_record(dealer, *merge->record))
                return false;
        }
    }
    for (size_t i = 0; i < dealer->block_count; i++) {
        if (context_failed(dealer->context) || !send_block(dealer, i))
            return false;
    }
    if (dealer->filled)
        add_sample(dealer, dealer->last_key.bytes, dealer->last_key.length, 0);
    return !report->samples.failed || error_no_memory(&dealer->context->error);
}

bool blocks_send(Sorter *sorter, const Outbound *outbound, Context *context)
{
    const ClusterStep *step = outbound->step;
    size_t count = step->routing == ROUTE_BY_HASH ? step->partitions : 1;
    size_t memory = context->workspace->settings->memory / 8;
    Dealer dealer = { outbound, context, calloc(count, sizeof(Buffer)), count,
                      .block_size = size_clamp(memory / count, SMALLEST_BLOCK, LARGEST_BLOCK) };
    if (!dealer.blocks)
        return error_no_memory(&context->error);
    if (step->routing == ROUTE_BY_RANGE)
        dealer.bucket_size = sorter->bytes / (BUCKETS_FOR_EACH_RANGE * step->partitions) + 1;
    Merge merge = { 0 };
    bool sent = sorter_seal(sorter, CUT_NOWHERE, 1, context) &&
                sorter_merge_open(sorter, &merge, context) && deal_all(&dealer, sorter, &merge);
    merge_close(&merge);
    for (size_t i = 0; i < count; i++)
        buffer_free(&dealer.blocks[i]);
    free(dealer.blocks);
    buffer_free(&dealer.payload);
    buffer_free(&dealer.last_key);
    return sent;
}

/* ---- Receiving ---- */

typedef struct Placed {
    BlockHead head;
    uint64_t offset; /* Of its records. */
} Placed;

static bool fail_reading(ssize_t got, Error *err)
{
    return got < 0 ? error_system(err, "cannot read the rows that came through Spark")
                   : error_run(err, "the rows that came through Spark are damaged");
}

static int compare_placed(const void *a, const void *b)
{
    const BlockHead *first = &((const Placed *)a)->head;
    const BlockHead *second = &((const Placed *)b)->head;
    if (first->task != second->task)
        return first->task < second->task ? -1 : 1;
    return (first->sequence > second->sequence) - (first->sequence < second->sequence);
}

/* Fills `list` with a Placed for each of the sender's blocks, in the order that it sent them. */
static bool list_blocks(const Inbound *inbound, Buffer *list, Error *err)
{
    const ClusterStep *sender = inbound->sender;
    for (Placed block = { .offset = inbound->offset };; block.offset += block.head.length) {
        ssize_t got = file_read_at(inbound->fd, &block.head, sizeof block.head, block.offset);
        if (got == 0)
            break;
        if (got != sizeof block.head)
            return fail_reading(got, err);
        block.offset += sizeof block.head;
        if (block.head.stage == sender->stage->index && block.head.step == sender->index)
            buffer_add(list, &block, sizeof block);
    }
    if (list->failed)
        return error_no_memory(err);
    if (list->length)
        qsort(list->bytes, list->length / sizeof(Placed), sizeof(Placed), compare_placed);
    return true;
}

static bool lies_before(Record record, const Bytes *bound)
{
    return bytes_compare(record.key, record.key_length, bound->at, bound->length) < 0;
}

/* Records are added in their order, so they need no slice numbers. */
static bool take_block(const Inbound *inbound, Placed block, Buffer *window, SortWriter *writer)
{
    Error *err = &writer->context->error;
    size_t length = block.head.length;
    char *bytes = buffer_reserve(window, length);
    if (!bytes)
        return error_no_memory(err);
    ssize_t got = file_read_at(inbound->fd, bytes, length, block.offset);
    if (got != (ssize_t)length || hash_bytes(bytes, length) != block.head.hash)
        return fail_reading(got, err);
    for (const char *at = bytes; at < bytes + length;) {
        Record record = record_read(at);
        at = record_end(record);
        if ((inbound->from && lies_before(record, inbound->from)) ||
            (inbound->to && !lies_before(record, inbound->to)))
            continue;
        if (!sort_record_begin_with(writer, record, 0)->bytes)
            return error_no_memory(err);
        if (!sort_record_end(writer))
            return false;
    }
    return interrupt_check(err);
}

bool blocks_receive(Sorter *sorter, const Inbound *inbound, Context *context)
{
    Buffer list = { 0 };
    Buffer window = { 0 };
    SortWriter writer = sort_writer_open(sorter, context->workspace->settings->memory / 8, context);
    bool received = list_blocks(inbound, &list, &context->error);
    for (size_t i = 0; received && i < list.length / sizeof(Placed); i++)
        received = take_block(inbound, ((const Placed *)list.bytes)[i], &window, &writer);
    received = received && sort_writer_flush(&writer);
    sort_writer_close(&writer);
    buffer_free(&window);
    buffer_free(&list);
    return received;
}
