/* A sink with a footer. It stores one column of longs in blocks, and ends each file with an index
 * by which a reader can skip blocks. Every number is 8 bytes, little-endian:
 *
 *     "BLK1" | values... | values... | for each block: offset, rows, least, greatest | blocks |
 * "BLK1"
 *
 *     STORE numbers INTO 'numbers.blk';
 */
#include <trotter/io.h>

#define MAGIC "BLK1"

typedef struct Range {
    int64_t least;
    int64_t greatest;
} Range;

static const Range no_values = { INT64_MAX, INT64_MIN };

static void write_number(TrOutput *output, uint64_t number)
{
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(number >> 8 * i);
    tr_write(output, bytes, sizeof bytes);
}

static void open_sink(TrCall *call)
{
    Range *range = tr_alloc(call, sizeof *range);
    if (range)
        *range = no_values;
    call->state = range;
}

static void prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    if (!schema->fields || schema->count != 1 || schema->fields[0].type != TR_LONG)
        tr_fail(call, "it stores one field, a long");
    const char *dot = strrchr(folder->location, '.');
    folder->one_file = dot && strcmp(dot, ".blk") == 0;
    folder->extension = ".blk";
    folder->block_size = 4 << 20;
}

static void write_header(TrCall *call, TrOutput *output)
{
    (void)call;
    tr_write(output, MAGIC, 4);
}

static void write_batch(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    Range *range = call->state;
    for (size_t r = 0; r < batch->rows; r++) {
        TrValue value = batch->columns[0][r];
        if (value.type != TR_LONG) {
            tr_fail(call, "it cannot store a null");
            return;
        }
        int64_t number = value.as.integer;
        range->least = number < range->least ? number : range->least;
        range->greatest = number > range->greatest ? number : range->greatest;
        write_number(output, (uint64_t)number);
    }
}

/* Another instance writes the footer, so the range travels in the block's note. */
static TrValue end_block(TrCall *call, TrOutput *output)
{
    (void)output;
    Range *range = call->state;
    TrValue note = tr_bytes(call, range, sizeof *range);
    *range = no_values;
    return note;
}

static void write_footer(TrCall *call, const TrStoredBlock *const *blocks, size_t count,
                         TrOutput *output)
{
    (void)call;
    for (size_t i = 0; i < count; i++) {
        const Range *range = (const Range *)blocks[i]->note.as.text;
        write_number(output, blocks[i]->offset);
        write_number(output, blocks[i]->rows);
        write_number(output, (uint64_t)range->least);
        write_number(output, (uint64_t)range->greatest);
    }
    write_number(output, count);
    tr_write(output, MAGIC, 4);
}

static const TrSink sinks[] = {
    { .name = "Blocks",
      .summary = "Writes longs in blocks, with an index at the end.",
      .flags = TR_PARALLEL,
      .extensions = ".blk",
      .open = open_sink,
      .prepare = prepare,
      .header = write_header,
      .write = write_batch,
      .end_block = end_block,
      .footer = write_footer },
    { 0 },
};

TR_PLUGIN(.sinks = sinks)
