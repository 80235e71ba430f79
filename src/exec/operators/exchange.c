#include "exec/operators/exchange.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "exec/operators/sorting.h"
#include "value/encode/hash.h"
#include "value/encode/row.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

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
    const Operator *op;
    Sent *sent;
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
    const Node *node = dealer->op->node;
    const Shuffle *shuffle = dealer->op->execution->shuffle;
    Buffer *block = &dealer->blocks[index];
    Error *err = &dealer->context->error;
    if (block->length == 0 && !block->failed)
        return true;
    BlockHead head = { (uint32_t)node->index, (uint32_t)(index + dealer->bucket),
                       (uint32_t)node->fragment, (uint32_t)shuffle->task,
                       .sequence = dealer->sequence++ };
    bool sent = block_write(shuffle->outbox, head, block, err) && interrupt_check(err);
    dealer->sent->bytes += block->length;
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
    add_record(&dealer->sent->samples, (Record){ key, (const char *)&size, length, sizeof size });
}

static bool enter_range(Dealer *dealer, Record record)
{
    if (dealer->filled >= dealer->bucket_size) {
        if (!send_block(dealer, 0))
            return false;
        dealer->bucket++;
        dealer->filled = 0;
    }
    Buffer *samples = &dealer->sent->samples;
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
    Sent *sent = dealer->sent;
    uint64_t most = sorter->limit ? sorter->limit : UINT64_MAX;
    while (sent->rows < most && sorter_claim(sorter, merge)) {
        for (merge_start(merge); merge->record && sent->rows < most; merge_next(merge)) {
            sent->rows++;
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
    return !sent->samples.failed || error_no_memory(&dealer->context->error);
}

static bool send_records(Operator *op, size_t input, Context *context)
{
    (void)input;
    Sorter *sorter = &((Sorting *)op->state)->sorter;
    const Exchange *exchange = &op->node->exchange;
    size_t count = exchange->routing == ROUTE_BY_HASH ? exchange->partitions : 1;
    size_t memory = context->workspace->settings->memory / 8;
    Dealer dealer = {
        op,      &op->execution->shuffle->sent[op->node->index],
        context, calloc(count, sizeof(Buffer)),
        count,   .block_size = size_clamp(memory / count, SMALLEST_BLOCK, LARGEST_BLOCK)
    };
    if (!dealer.blocks)
        return error_no_memory(&context->error);
    if (exchange->routing == ROUTE_BY_RANGE)
        dealer.bucket_size = sorter->bytes / (BUCKETS_FOR_EACH_RANGE * exchange->partitions) + 1;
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

static Packing consumer_packing(GuardedArena *arena, const Node *node, size_t input)
{
    (void)input;
    const Node *consumer = node->exchange.consumer;
    return operator_type(consumer->kind)->packing(arena, consumer, node->exchange.input);
}

static bool open_send(Operator *op, Context *context)
{
    (void)context;
    sorting_open(op, CUT_NOWHERE);
    ((Sorting *)op->state)->sorter.limit = op->node->exchange.consumer->top;
    return true;
}

const OperatorType send_operator = {
    .state_size = sizeof(Sorting),
    .open = open_send,
    .close = sorting_close,
    .packing = consumer_packing,
    .choose_input = sorting_role,
    .input_done = send_records,
};

/* ---- Receiving. The records are packed already, so they go straight to the reader's sorter. ----
 */

typedef struct Inbound {
    int fd;
    uint64_t offset;      /* Of the first block in the file. */
    const KeyBound *from; /* If set, only the keys from this one on */
    const KeyBound *to;   /* and before this one. */
} Inbound;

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
static bool list_blocks(const Inbound *inbound, NodeRef sender, Buffer *list, Error *err)
{
    for (Placed block = { .offset = inbound->offset };; block.offset += block.head.length) {
        ssize_t got = file_read_at(inbound->fd, &block.head, sizeof block.head, block.offset);
        if (got == 0)
            break;
        if (got != sizeof block.head)
            return fail_reading(got, err);
        block.offset += sizeof block.head;
        if (block.head.stage == sender.fragment && block.head.node == sender.index)
            buffer_add(list, &block, sizeof block);
    }
    if (list->failed)
        return error_no_memory(err);
    if (list->length)
        qsort(list->bytes, list->length / sizeof(Placed), sizeof(Placed), compare_placed);
    return true;
}

static bool lies_before(Record record, const KeyBound *bound)
{
    return bytes_compare(record.key, record.key_length, bound->key, bound->length) < 0;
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

static bool take_blocks(Task *task, const Inbound *inbound, NodeRef sender)
{
    Context *context = task->context;
    Sorter *sorter = &((Sorting *)task->op->readers->reader->state)->sorter;
    Buffer list = { 0 };
    Buffer window = { 0 };
    SortWriter writer = sort_writer_open(sorter, context->workspace->settings->memory / 8, context);
    bool received = list_blocks(inbound, sender, &list, &context->error);
    for (size_t i = 0; received && i < list.length / sizeof(Placed); i++)
        received = take_block(inbound, ((const Placed *)list.bytes)[i], &window, &writer);
    received = received && sort_writer_flush(&writer);
    sort_writer_close(&writer);
    buffer_free(&window);
    buffer_free(&list);
    return received;
}

static bool receive_gathered(Task *task, const Exchange *exchange)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", task->op->execution->shuffle->folder, exchange->gathered);
    Inbound inbound = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
    if (inbound.fd < 0)
        return error_system(&task->context->error, "cannot open \"%s\"", path);
    bool received = take_blocks(task, &inbound, exchange->senders[0]);
    close(inbound.fd);
    return received;
}

static bool receive_records(Task *task)
{
    const Exchange *exchange = &task->op->node->exchange;
    if (exchange->routing == ROUTE_TO_ALL)
        return receive_gathered(task, exchange);
    const Shuffle *shuffle = task->op->execution->shuffle;
    Inbound inbound = { .fd = shuffle->inbox, .offset = shuffle->inbox_offset };
    if (exchange->routing == ROUTE_BY_RANGE) {
        size_t range = shuffle->task;
        if (range > exchange->bound_count)
            return true;
        inbound.from = range > 0 ? &exchange->bounds[range - 1] : NULL;
        inbound.to = range < exchange->bound_count ? &exchange->bounds[range] : NULL;
    }
    for (size_t i = 0; i < exchange->sender_count; i++) {
        if (!take_blocks(task, &inbound, exchange->senders[i]))
            return false;
    }
    return true;
}

/* All is one slice. The operator's state says whether it has been claimed. */
static bool claim_records(Task *task)
{
    bool *claimed = task->op->state;
    return !*claimed && (*claimed = true);
}

static const Role received_source = {
    .verb = "receiving",
    .claim = claim_records,
    .produce = receive_records,
};

const OperatorType receive_operator = { .state_size = sizeof(bool), .source = &received_source };

/* ---- Renumbering the ranks that each task has counted from 1 ---- */

static bool push_renumbered(Task *task, const Batch *batch)
{
    if (!batch->columns[0])
        return task_emit(task, batch);
    Value *ranks = context_cells(task->context, batch->rows);
    const Value **columns = context_alloc(task->context, batch->width * sizeof *columns);
    if (!ranks || !columns)
        return false;
    int64_t before = task->op->node->exchange.ranks_before[task->op->execution->shuffle->task];
    for (size_t row = 0; row < batch->rows; row++)
        ranks[row] = tr_long(batch->columns[0][row].as.integer + before);
    memcpy(columns, batch->columns, batch->width * sizeof *columns);
    columns[0] = ranks;
    return task_emit(task, &(Batch){ batch->rows, batch->width, columns });
}

static const Role renumbered_input = { .passes_rows_on = true, .push = push_renumbered };

const OperatorType renumber_operator = { .input = &renumbered_input };
