/* blocks_source.c - a source for a format with a footer. blocks_sink.c writes such files.
 *
 *     REGISTER blocks_source.so;
 *     numbers = LOAD 'numbers.blk';
 *     large = FILTER numbers BY value > 1000;
 *
 * A file is "BLK1", blocks of longs, an entry for each block, the number of entries, and "BLK1".
 * Numbers take 8 bytes, the lowest first. Each block is a split, unless its entry rules it out. */
#include <trotter/io.h>

#define MARK "BLK1"

enum {
    MARK_SIZE = 4,
    TAIL_SIZE = 8 + MARK_SIZE,
    ENTRY_SIZE = 32, /* The block's offset, its rows, its least value and its greatest. */
    ENTRIES_AT_ONCE = 1024,
};

static uint64_t number_at(const unsigned char *bytes)
{
    uint64_t number = 0;
    for (int i = 7; i >= 0; i--)
        number = number << 8 | bytes[i];
    return number;
}

static const TrField *one_long(TrCall *call, TrListing *listing)
{
    (void)listing;
    return tr_parse_schema(call, "value:long");
}

/* Whether a value from `least` to `most` might pass. When in doubt, a block must be read. */
static bool may_pass(const TrPredicate *predicate, int64_t least, int64_t most)
{
    for (size_t i = 0; i < predicate->value_count; i++) {
        int64_t value = predicate->values[i].as.integer;
        switch (predicate->comparison) {
        case TR_EQUAL:
            if (least <= value && value <= most)
                return true;
            break;
        case TR_LESS:
        case TR_LESS_EQUAL:
            return least <= value;
        case TR_GREATER:
        case TR_GREATER_EQUAL:
            return most >= value;
        default:
            return true;
        }
    }
    return predicate->comparison != TR_EQUAL;
}

/* False if the block does not lie before the footer. */
static bool add_block(TrScan *scan, const unsigned char *entry, uint64_t footer)
{
    TrSplit split = { .offset = number_at(entry), .number = number_at(entry + 8) };
    if (split.offset < MARK_SIZE || split.offset > footer ||
        split.number > (footer - split.offset) / 8)
        return false;
    split.length = 8 * split.number;
    for (const TrPredicate *test = scan->predicates; test; test = test->next) {
        if (!may_pass(test, (int64_t)number_at(entry + 16), (int64_t)number_at(entry + 24)))
            return true;
    }
    tr_add_split(scan, split);
    return true;
}

/* No number in the file is trusted before it has been checked against the file's size. */
static void read_footer(TrCall *call, TrScan *scan)
{
    const TrInputFile *file = scan->file;
    unsigned char bytes[ENTRIES_AT_ONCE * ENTRY_SIZE];
    if (!tr_read_at(call, file, bytes, TAIL_SIZE, file->size - TAIL_SIZE))
        return;
    uint64_t left = number_at(bytes);
    bool sound =
        memcmp(bytes + 8, MARK, MARK_SIZE) == 0 && left <= (file->size - TAIL_SIZE) / ENTRY_SIZE;
    uint64_t footer = file->size - TAIL_SIZE - left * ENTRY_SIZE;
    for (uint64_t at = footer; sound && left > 0;) {
        size_t count = left < ENTRIES_AT_ONCE ? left : ENTRIES_AT_ONCE;
        if (!tr_read_at(call, file, bytes, count * ENTRY_SIZE, at))
            return;
        for (size_t i = 0; sound && i < count; i++)
            sound = add_block(scan, bytes + i * ENTRY_SIZE, footer);
        at += count * ENTRY_SIZE;
        left -= count;
    }
    if (!sound)
        tr_fail(call, "\"%s\" has no sound footer", file->name);
}

/* A batch at a time, so a block may be of any size. To count the rows, nothing is read. */
static void read_block(TrCall *call, TrScan *scan, const TrSplit *split)
{
    for (uint64_t done = 0; done < split->number;) {
        size_t rows = split->number - done < scan->capacity ? split->number - done : scan->capacity;
        TrValue *column = scan->columns[0];
        unsigned char *bytes = column ? tr_alloc(call, 8 * rows) : NULL;
        if (column &&
            !(bytes && tr_read_at(call, scan->file, bytes, 8 * rows, split->offset + 8 * done)))
            return;
        for (size_t r = 0; column && r < rows; r++)
            column[r] = tr_long((int64_t)number_at(bytes + 8 * r));
        done += scan->rows = rows;
        if (!tr_emit(scan))
            return;
    }
}

static const TrSource sources[] = {
    { .name = "Blocks",
      .summary = "Reads blocks of longs, with a footer that lists them.",
      .flags = TR_PARALLEL | TR_TYPED,
      .extensions = ".blk",
      .schema = one_long,
      .begin_file = read_footer,
      .read_split = read_block },
    { 0 },
};

TR_PLUGIN(.sources = sources)
