/* store.c - keeps an output in order, and its bytes the same on any number of threads.
 *
 * A writer holds what its slice has come to, with a list of the segments that go to each file.
 * There is one segment, unless the sink routes rows. Plain bytes are written in the slice's turn.
 *
 * Compressed streams and a sink's blocks show where they were cut, and where slices end depends on
 * the threads. So such an output is cut again, by size alone:
 *
 *     slices   |  0  |    1    | 2 |  3  |     in its turn, a slice adds to the open block
 *     blocks   |   a   |   b   |   c   | d     slice 1 fills a and b; slice 3 fills c
 *
 * The writer that fills a block takes it, and a ticket. It encodes the block after its turn, beside
 * the other threads, and writes when its ticket comes up. The last block is encoded at the end.
 * For a codec, a block holds the sink's bytes. For a sink of blocks it holds rows, as row.h packs
 * them, each after a length of 8 bytes. */
#include "format/store.h"

#include "format/codec/codec.h"
#include "format/part_files.h"
#include "format/partitions.h"
#include "format/standalone.h"
#include "value/encode/row.h"

#include <pthread.h>
#include <stdlib.h>

#define HELD_IN_TURN (900 * KIB) /* Once nobody is ahead of us. */
#define MOST_HELD (64 * MIB)
#define CODEC_BLOCK (896 * 1000) /* It fits one block of bzip2. */

typedef struct Segment {
    PartFile *file;
    size_t start;
    size_t end;
    uint64_t rows; /* Of a sink's encoded block, whose note is the `note_length` bytes after it. */
    size_t note_length;
} Segment;

/* Bytes, and the Segments that they fall into. */
typedef struct Filed {
    Buffer bytes;
    Buffer segments;
} Filed;

struct Store {
    const StoreSpec *spec;
    EncoderSetup setup;
    Standalone *shared;
    PartFiles *files;
    size_t parts;
    size_t memory;
    size_t block_size; /* 0 if bytes are written as they come. */
    Filed open_block;  /* It belongs to the slice whose turn it is. */

    pthread_mutex_t lock; /* Guards the rest. */
    pthread_cond_t served;
    uint64_t next_ticket;
    uint64_t serving;
    size_t in_flight; /* The bytes of blocks that have been taken and not written. */
    bool failed;
};

struct StoreWriter {
    Encoder encoder;
    Store *store;
    Context *context;
    StoreTurn turn;
    size_t memory;
    size_t part;
    PartFile *file; /* Where the bytes after the last segment go. */
    Filed held;
    Buffer blocks; /* The Filed that it has filled, */
    size_t taken;  /* their bytes, */
    uint64_t ticket;
    Filed encoded; /* and what they became. */
    Buffer gathered;
};

/* ---- Segments ---- */

static Segment *first_segment(const Filed *filed)
{
    return (Segment *)filed->segments.bytes;
}

static size_t segment_count(const Filed *filed)
{
    return filed->segments.length / sizeof(Segment);
}

/* Gives `file` the bytes that no segment has yet. */
static void end_segment(Filed *filed, PartFile *file)
{
    size_t count = segment_count(filed);
    Segment *last = count ? first_segment(filed) + count - 1 : NULL;
    Segment next = { .file = file, .start = last ? last->end : 0, .end = filed->bytes.length };
    if (last && last->file == file)
        last->end = next.end;
    else if (next.start < next.end)
        buffer_add(&filed->segments, &next, sizeof next);
}

static bool filed_check(const Filed *filed, Context *context)
{
    if (filed->bytes.failed || filed->segments.failed)
        error_no_memory(&context->error);
    return !context_failed(context);
}

static void filed_free(Filed *filed)
{
    buffer_free(&filed->bytes);
    buffer_free(&filed->segments);
}

static int compare_segments(const void *a, const void *b)
{
    const Segment *first = a;
    const Segment *second = b;
    if (first->file != second->file)
        return (uintptr_t)first->file > (uintptr_t)second->file ? 1 : -1;
    return (first->start > second->start) - (first->start < second->start);
}

/* ---- Encoding a block ---- */

static bool encode_rows(StoreWriter *writer, const char *at, const char *end, Segment *made)
{
    Context *context = writer->context;
    size_t width = schema_width(&writer->store->spec->schema);
    size_t capacity = batch_capacity(context->workspace->settings, width);
    Value *cells = context_cells(context, width * capacity);
    const Value **columns = context_alloc(context, width * sizeof *columns);
    if (!cells || !columns)
        return false;
    for (size_t c = 0; c < width; c++)
        columns[c] = cells + c * capacity;
    while (at < end) {
        Batch batch = { 0, width, columns };
        for (; at < end && batch.rows < capacity; batch.rows++) {
            at += sizeof(uint64_t);
            for (size_t c = 0; c < width; c++)
                cells[c * capacity + batch.rows] = row_decode(context, &at);
        }
        made->rows += batch.rows;
        if (context_failed(context) || !encoder_write(&writer->encoder, &batch))
            return false;
    }
    Value note;
    if (!encoder_end_block(&writer->encoder, &note))
        return false;
    made->end = writer->encoded.bytes.length;
    made->note_length = note.type == TR_NULL ? 0 : note.length;
    if (made->note_length)
        buffer_add(&writer->encoded.bytes, note.as.text, made->note_length);
    return true;
}

static bool encode_for_file(StoreWriter *writer, PartFile *file, const char *bytes, size_t length)
{
    const StoreSpec *spec = writer->store->spec;
    Filed *encoded = &writer->encoded;
    Segment made = { .file = file, .start = encoded->bytes.length };
    if (spec->folder.block_size) {
        ArenaMark mark = arena_mark(&writer->context->arena);
        encode_rows(writer, bytes, bytes + length, &made);
        arena_rewind(&writer->context->arena, mark);
    } else {
        if (spec->codec)
            codec_compress(spec->codec, &encoded->bytes, bytes, length);
        else
            buffer_add(&encoded->bytes, bytes, length);
        made.end = encoded->bytes.length;
    }
    buffer_add(&encoded->segments, &made, sizeof made);
    return filed_check(encoded, writer->context);
}

/* Adds one segment for each of the block's files to `encoded`. */
static bool encode(StoreWriter *writer, Filed *block)
{
    Segment *segments = first_segment(block);
    size_t count = segment_count(block);
    if (count == 1)
        return encode_for_file(writer, segments->file, block->bytes.bytes, block->bytes.length);
    if (writer->store->spec->partitions.count == 0) /* Partitions come in order. */
        qsort(segments, count, sizeof *segments, compare_segments);
    Buffer *gathered = &writer->gathered;
    for (size_t i = 0; i < count;) {
        PartFile *file = segments[i].file;
        for (gathered->length = 0; i < count && segments[i].file == file; i++)
            buffer_add(gathered, block->bytes.bytes + segments[i].start,
                       segments[i].end - segments[i].start);
        if (gathered->failed)
            return error_no_memory(&writer->context->error);
        if (!encode_for_file(writer, file, gathered->bytes, gathered->length))
            return false;
    }
    return true;
}

static bool write_segments(StoreWriter *writer, Filed *filed)
{
    Error *err = &writer->context->error;
    for (size_t i = 0; i < segment_count(filed); i++) {
        const Segment *segment = first_segment(filed) + i;
        const char *bytes = filed->bytes.bytes ? filed->bytes.bytes : "";
        TrStoredBlock block = { .rows = segment->rows };
        if (segment->note_length)
            block.note = value_bytes(TR_BYTEARRAY, bytes + segment->end, segment->note_length);
        if (!part_file_append(writer->store->files, segment->file, bytes + segment->start,
                              segment->end - segment->start, block.rows ? &block : NULL,
                              writer->context))
            return error_locate(err, writer->store->spec->where);
    }
    filed->bytes.length = filed->segments.length = 0;
    return true;
}

/* ---- Filling blocks, and writing them in order ---- */

static void take_open_block(StoreWriter *writer)
{
    Store *store = writer->store;
    Filed *block = &store->open_block;
    if (filed_check(block, writer->context))
        buffer_add(&writer->blocks, block, sizeof *block);
    if (writer->blocks.failed)
        error_no_memory(&writer->context->error);
    if (context_failed(writer->context)) {
        filed_free(block);
        return;
    }
    pthread_mutex_lock(&store->lock);
    if (writer->taken == 0)
        writer->ticket = store->next_ticket++;
    writer->taken += block->bytes.length;
    store->in_flight += block->bytes.length;
    pthread_mutex_unlock(&store->lock);
    *block = (Filed){ 0 };
}

/* How many of these bytes the open block takes. Rows stay whole. */
static size_t fitting_length(const Store *store, const char *bytes, size_t length)
{
    size_t room = size_min(length, store->block_size - store->open_block.bytes.length);
    size_t taken = store->spec->folder.block_size ? 0 : room;
    while (taken < room)
        taken += sizeof(uint64_t) + load64(bytes + taken);
    return taken;
}

static bool fill_blocks(StoreWriter *writer)
{
    Store *store = writer->store;
    pthread_mutex_lock(&store->lock);
    while (store->in_flight >= store->memory)
        pthread_cond_wait(&store->served, &store->lock);
    pthread_mutex_unlock(&store->lock);

    Filed *held = &writer->held;
    Filed *block = &store->open_block;
    for (size_t i = 0; i < segment_count(held); i++) {
        const Segment *segment = first_segment(held) + i;
        /* Rows that keep changing files fill the list of segments first. */
        if (block->segments.length >= store->block_size &&
            first_segment(block)[segment_count(block) - 1].file != segment->file)
            take_open_block(writer);
        for (size_t at = segment->start;
             at < segment->end && filed_check(block, writer->context);) {
            size_t length = fitting_length(store, held->bytes.bytes + at, segment->end - at);
            buffer_add(&block->bytes, held->bytes.bytes + at, length);
            end_segment(block, segment->file);
            at += length;
            if (block->bytes.length >= store->block_size)
                take_open_block(writer);
        }
    }
    held->bytes.length = held->segments.length = 0;
    return filed_check(block, writer->context);
}

static bool await_ticket(StoreWriter *writer)
{
    Store *store = writer->store;
    pthread_mutex_lock(&store->lock);
    while (store->serving != writer->ticket)
        pthread_cond_wait(&store->served, &store->lock);
    bool failed = store->failed;
    pthread_mutex_unlock(&store->lock);
    return !failed || error_set(&writer->context->error, ERROR_INTERRUPTED, NOWHERE, "interrupted");
}

static bool write_blocks(StoreWriter *writer)
{
    Store *store = writer->store;
    Context *context = writer->context;
    if (writer->taken == 0)
        return !context_failed(context);
    if (store->spec->folder.block_size && encoder_is_shared(&writer->encoder))
        await_ticket(writer);
    for (size_t at = 0; at < writer->blocks.length; at += sizeof(Filed)) {
        Filed *block = (Filed *)(writer->blocks.bytes + at);
        if (!context_failed(context))
            encode(writer, block);
        filed_free(block);
    }
    bool written = await_ticket(writer) && !context_failed(context) &&
                   write_segments(writer, &writer->encoded);
    pthread_mutex_lock(&store->lock);
    store->serving++;
    store->in_flight -= writer->taken;
    store->failed |= !written;
    pthread_cond_broadcast(&store->served);
    pthread_mutex_unlock(&store->lock);
    writer->blocks.length = writer->taken = 0;
    if (store->spec->folder.block_size) { /* They may be large, and the next far off. */
        filed_free(&writer->encoded);
        buffer_free(&writer->gathered);
    }
    return written;
}

/* ---- Writers ---- */

static bool await_turn(StoreWriter *writer)
{
    return writer->turn.await(writer->turn.self);
}

static bool hand_in(StoreWriter *writer)
{
    Filed *held = &writer->held;
    end_segment(held, writer->file);
    if (!filed_check(held, writer->context))
        return false;
    if (held->bytes.length == 0)
        return true;
    if (writer->store->block_size)
        return await_turn(writer) && fill_blocks(writer);
    if (segment_count(held) == 1)
        return await_turn(writer) && write_segments(writer, held);
    bool encoded = encode(writer, held);
    held->bytes.length = held->segments.length = 0;
    return encoded && await_turn(writer) && write_segments(writer, &writer->encoded);
}

/* In the middle of a slice. It keeps the turn from then on, so it need hold little. */
static bool flush(StoreWriter *writer)
{
    hand_in(writer);
    writer->held.bytes.drain_at = size_min(writer->held.bytes.drain_at, HELD_IN_TURN);
    return write_blocks(writer);
}

static bool drain(Buffer *bytes)
{
    return flush((StoreWriter *)((char *)bytes - offsetof(StoreWriter, held.bytes)));
}

/* A buffer grows by half, and routing takes a second one. Blocks take a third. */
static void reset_allowance(StoreWriter *writer)
{
    size_t most = writer->context->workspace->settings->threads > 1 ? MOST_HELD : HELD_IN_TURN;
    size_t share = writer->memory / (writer->store->block_size ? 4 : 2);
    writer->held.bytes.drain_at = size_clamp(share, 4 * KIB, most);
}

StoreWriter *store_writer_new(Store *store, size_t memory, StoreTurn turn, Context *context)
{
    StoreWriter *writer = malloc(sizeof *writer);
    if (!writer) {
        error_no_memory(&context->error);
        return NULL;
    }
    *writer = (StoreWriter){ .store = store, .context = context, .turn = turn, .memory = memory };
    bool holds_rows = store->spec->folder.block_size;
    writer->held.bytes.drain = holds_rows ? NULL : drain;
    reset_allowance(writer);
    Buffer *bytes = holds_rows ? &writer->encoded.bytes : &writer->held.bytes;
    if (encoder_open(&writer->encoder, &store->setup, bytes, context))
        return writer;
    store_writer_free(writer);
    return NULL;
}

void store_writer_free(StoreWriter *writer)
{
    if (!writer)
        return;
    encoder_close(&writer->encoder);
    filed_free(&writer->held);
    filed_free(&writer->encoded);
    buffer_free(&writer->blocks);
    buffer_free(&writer->gathered);
    free(writer);
}

static void pack_rows(Buffer *out, const Batch *batch)
{
    for (size_t r = 0; r < batch->rows && buffer_reserve(out, sizeof(uint64_t)); r++) {
        size_t start = out->length += sizeof(uint64_t);
        for (size_t c = 0; c < batch->width; c++) {
            Value value = batch->columns[c][r];
            if (value.type == TR_DATETIME || type_is_complex(value.type))
                row_encode_with_zones(out, value);
            else
                row_encode(out, value);
        }
        if (!out->failed)
            store64(out->bytes + start - sizeof(uint64_t), out->length - start);
    }
}

static bool hold(StoreWriter *writer, PartFile *file, const Batch *batch)
{
    Filed *held = &writer->held;
    if (!file)
        return false;
    if (file != writer->file)
        end_segment(held, writer->file);
    writer->file = file;
    if (writer->store->spec->folder.block_size)
        pack_rows(&held->bytes, batch);
    else
        encoder_write(&writer->encoder, batch);
    return filed_check(held, writer->context) &&
           (held->bytes.length + held->segments.length < held->bytes.drain_at || flush(writer));
}

static bool hold_routed(StoreWriter *writer, const Batch *batch, size_t part)
{
    Context *context = writer->context;
    Value *cells = context_cells(context, batch->width);
    const Value **columns = context_alloc(context, batch->width * sizeof *columns);
    TrBatch rows = public_batch(batch);
    for (size_t r = 0; cells && columns && r < batch->rows; r++) {
        for (size_t c = 0; c < batch->width; c++)
            columns[c] = batch->columns[c] + r;
        ArenaMark mark = arena_mark(&context->arena);
        Value row = tr_batch_row(&rows, r, &writer->store->spec->schema, cells);
        Value keys;
        if (!encoder_route(&writer->encoder, row, &keys) ||
            !hold(writer, part_file(writer->store->files, part, &keys, context),
                  &(Batch){ 1, batch->width, columns }))
            return false;
        arena_rewind(&context->arena, mark);
    }
    return !context_failed(context);
}

static bool same_partition(const Batch *batch, size_t first_key, size_t a, size_t b)
{
    for (size_t c = first_key; c < batch->width; c++) {
        Value one = batch->columns[c][a];
        Value other = batch->columns[c][b];
        if (one.type != other.type ||
            (one.type != TR_NULL &&
             bytes_compare(one.as.text, one.length, other.as.text, other.length) != 0))
            return false;
    }
    return true;
}

/* The plan has ordered the rows by their last columns, which the sink does not get. */
static bool hold_partitioned(StoreWriter *writer, const Batch *batch, size_t part)
{
    Context *context = writer->context;
    size_t count = writer->store->spec->partitions.count;
    size_t width = batch->width - count;
    Value *values = context_cells(context, count);
    const Value **columns = context_alloc(context, width * sizeof *columns);
    for (size_t start = 0, end = 0; values && columns && start < batch->rows; start = end) {
        while (end < batch->rows && same_partition(batch, width, start, end))
            end++;
        for (size_t c = 0; c < width; c++)
            columns[c] = batch->columns[c] + start;
        for (size_t k = 0; k < count; k++)
            values[k] = batch->columns[width + k][start];
        Value keys = value_tuple(values, count);
        if (!hold(writer, part_file(writer->store->files, part, &keys, context),
                  &(Batch){ end - start, width, columns }))
            return false;
    }
    return !context_failed(context);
}

/* A shared instance may be routing the next slice, so it encodes its blocks in its turn. */
static bool takes_turns(const StoreWriter *writer)
{
    const Encoder *encoder = &writer->encoder;
    return encoder_is_shared(encoder) &&
           (encoder->sink.route || !writer->store->spec->folder.block_size);
}

bool store_write(StoreWriter *writer, const Batch *batch, size_t part)
{
    Store *store = writer->store;
    part = size_min(part, store->parts - 1);
    if (takes_turns(writer) && !await_turn(writer))
        return false;
    if (store->spec->partitions.count > 0)
        return hold_partitioned(writer, batch, part);
    if (writer->encoder.sink.route)
        return hold_routed(writer, batch, part);
    bool same = writer->file && part == writer->part;
    writer->part = part;
    return hold(writer, same ? writer->file : part_file(store->files, part, NULL, writer->context),
                batch);
}

bool store_end_slice(StoreWriter *writer)
{
    hand_in(writer);
    reset_allowance(writer);
    if (takes_turns(writer) && writer->store->spec->folder.block_size)
        write_blocks(writer);
    if (!context_failed(writer->context))
        writer->turn.end(writer->turn.self);
    return write_blocks(writer);
}

/* ---- The store ---- */

unsigned store_commit_flags(const StoreSpec *spec)
{
    if (spec->partitions.count > 0 || sink_of(spec->function).route)
        return TR_COMMIT_PARTITIONS;
    return spec->folder.one_file ? TR_COMMIT_ONE_FILE : 0;
}

Store *store_open(const StoreSpec *spec, StoreLayout layout, size_t memory, Commit *commit,
                  Context *context)
{
    Error *err = &context->error;
    Store *store = malloc(sizeof *store);
    if (!store) {
        error_no_memory(err);
        return NULL;
    }
    layout.parts = spec->sole_part || spec->folder.one_file || !commit ? 1 : layout.parts;
    memory = size_max(memory, 16 * KIB);
    size_t wanted = spec->codec ? CODEC_BLOCK : spec->folder.block_size;
    *store = (Store){ .spec = spec,
                      .parts = layout.parts,
                      .memory = memory,
                      .block_size = size_min(wanted, memory / 2),
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .served = PTHREAD_COND_INITIALIZER };
    TrSink sink = sink_of(spec->function);
    bool joins_others = spec->partitions.count > 0 && !spec->sole_part;
    if ((!joins_others || partitions_check_folder(spec, err)) && codec_load(spec->codec, err))
        store->shared = standalone_sink(&sink, spec->callee, context->workspace->settings, err);
    if (store->shared) {
        store->setup = (EncoderSetup){ spec->function, spec->callee, &spec->schema,
                                       &store->shared->call, spec->folder.extension };
        store->files = part_files_open(spec, layout, commit, &store->setup, context);
    }
    if (store->files)
        return store;
    error_locate(err, spec->where);
    store_close(store);
    return NULL;
}

bool store_finish(Store *store, Context *context)
{
    if (store->open_block.bytes.length > 0) {
        StoreWriter *writer = store_writer_new(store, 0, (StoreTurn){ 0 }, context);
        if (writer) {
            take_open_block(writer);
            write_blocks(writer);
        }
        store_writer_free(writer);
    }
    if (!context_failed(context) && part_files_finish(store->files, context)) {
        standalone_free(store->shared, &context->error);
        store->shared = NULL;
    }
    return !context_failed(context) || error_locate(&context->error, store->spec->where);
}

void store_close(Store *store)
{
    if (!store)
        return;
    part_files_close(store->files);
    standalone_free(store->shared, NULL);
    filed_free(&store->open_block);
    free(store);
}
