/* Each Arrow array is built in place: its private data holds the buffers that are still growing. */
#include "arrow.h"

#include <unistr.h>

enum {
    NULLABLE = 2,
    CHUNK_BYTES = 4 << 20,
};

/* ---- The shape ---- */

static const TrField untyped = { .name = "item", .type = TR_BYTEARRAY };

static bool is_struct(const TrField *field)
{
    return field->type == TR_TUPLE && field->fields;
}

/* Fills in the children of a field that is no struct, and counts them. A tuple whose fields are
 * unknown is a list. `pair` is room for a map's key and value. */
static size_t inner_field(const TrField *field, TrField *inner, TrField pair[2])
{
    if (field->type == TR_MAP) {
        pair[0] = (TrField){ .name = "key", .type = TR_CHARARRAY };
        pair[1] = field->fields ? *field->fields : untyped;
        pair[1].name = "value";
        *inner = (TrField){ "entries", TR_TUPLE, pair, 2, NULL };
    } else if (field->type == TR_BAG) {
        *inner = (TrField){ "item", TR_TUPLE, field->fields, field->count, NULL };
    } else {
        *inner = untyped;
    }
    return field->type >= TR_MAP;
}

static TrField row_type(const TrField *relation)
{
    static const TrField whole = { .name = "fields", .type = TR_TUPLE };
    return relation->fields ? *relation : (TrField){ NULL, TR_TUPLE, &whole, 1, NULL };
}

/* ---- Schemas ---- */

static void release_schema(ArrowSchema *schema)
{
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    }
    free(schema->private_data);
    free(schema->children);
    free((char *)schema->name);
    schema->release = NULL;
}

static bool describe(const TrField *field, size_t position, ArrowSchema *out)
{
    /* Big numbers are text, as no one precision and scale suits a whole column. */
    static const char *const formats[] = {
        [TR_NULL] = "Z",           [TR_BOOLEAN] = "b",    [TR_INT] = "i",
        [TR_LONG] = "l",           [TR_FLOAT] = "f",      [TR_DOUBLE] = "g",
        [TR_DATETIME] = "tsm:UTC", [TR_BYTEARRAY] = "Z",  [TR_CHARARRAY] = "U",
        [TR_BIGINTEGER] = "U",     [TR_BIGDECIMAL] = "U", [TR_MAP] = "+m",
        [TR_TUPLE] = "+L",         [TR_BAG] = "+L",
    };
    TrField inner, pair[2];
    size_t count = is_struct(field) ? field->count : inner_field(field, &inner, pair);
    char number[24];
    snprintf(number, sizeof number, "$%zu", position);
    ArrowSchema *children = calloc(count + 1, sizeof *children);
    *out = (ArrowSchema){ .format = is_struct(field) ? "+s" : formats[field->type],
                          .name = strdup(field->name ? field->name : number),
                          .flags = NULLABLE,
                          .children = calloc(count + 1, sizeof(ArrowSchema *)),
                          .release = release_schema,
                          .private_data = children };
    if (!children || !out->name || !out->children)
        return false;
    for (size_t i = 0; i < count; i++) {
        out->children[out->n_children++] = &children[i];
        if (!describe(is_struct(field) ? &field->fields[i] : &inner, i, &children[i]))
            return false;
    }
    if (field->type == TR_MAP && children->n_children)
        children->flags = children->children[0]->flags = 0;
    return true;
}

bool arrow_export_schema(const TrField *relation, ArrowSchema *out)
{
    TrField row = row_type(relation);
    row.name = "";
    if (describe(&row, 0, out))
        return true;
    out->release(out);
    return false;
}

/* ---- Arrays ---- */

typedef struct ArrowBytes {
    char *at;
    size_t length;
    size_t capacity;
} ArrowBytes;

typedef struct ArrowColumn {
    TrType type;
    bool is_struct;
    const char *name;
    ArrowBytes valid;
    ArrowBytes cells; /* Numbers, bits or offsets. */
    ArrowBytes text;
    const void *buffers[3];
    ArrowArray children[];
} ArrowColumn;

static void *no_memory(ArrowChunk *chunk)
{
    chunk->failed = true;
    return NULL;
}

/* Adds `size` bytes, and returns them to be filled. */
static inline void *extend(ArrowChunk *chunk, ArrowBytes *bytes, size_t size)
{
    if (!bytes->at || size > bytes->capacity - bytes->length) {
        size_t capacity = 2 * bytes->capacity + size + 64;
        char *moved = realloc(bytes->at, capacity);
        if (!moved)
            return no_memory(chunk);
        bytes->at = moved;
        bytes->capacity = capacity;
    }
    chunk->bytes += size;
    bytes->length += size;
    return bytes->at + bytes->length - size;
}

/* Makes a bitmap long enough for `count` bits. New ones are set. */
static uint8_t *extend_bits(ArrowChunk *chunk, ArrowBytes *bits, size_t count)
{
    size_t more = (count + 7) / 8 - bits->length;
    void *added = extend(chunk, bits, more);
    if (!added)
        return NULL;
    memset(added, 0xFF, more);
    return (uint8_t *)bits->at;
}

static void release_array(ArrowArray *array)
{
    ArrowColumn *column = array->private_data;
    for (int64_t i = 0; i < array->n_children; i++) {
        if (column->children[i].release)
            column->children[i].release(&column->children[i]);
    }
    free(column->valid.at);
    free(column->cells.at);
    free(column->text.at);
    free(column);
    free(array->children);
    array->release = NULL;
}

static void add_offset(ArrowChunk *chunk, ArrowColumn *column, int64_t offset)
{
    void *cell = extend(chunk, &column->cells, column->type == TR_MAP ? 4 : 8);
    if (cell && column->type == TR_MAP)
        *(int32_t *)cell = (int32_t)offset;
    else if (cell)
        *(int64_t *)cell = offset;
}

static void start_array(ArrowChunk *chunk, const TrField *field, ArrowArray *out)
{
    TrField inner, pair[2];
    size_t count = is_struct(field) ? field->count : inner_field(field, &inner, pair);
    ArrowColumn *column = calloc(1, sizeof *column + count * sizeof *out);
    ArrowArray **children = calloc(count + 1, sizeof *children);
    if (!column || !children) {
        free(column);
        free(children);
        no_memory(chunk);
        return;
    }
    column->type = field->type == TR_NULL ? TR_BYTEARRAY : field->type;
    column->is_struct = is_struct(field);
    column->name = field->name ? field->name : "";
    bool is_text = column->type >= TR_BYTEARRAY && column->type < TR_MAP;
    *out = (ArrowArray){ .n_buffers = column->is_struct ? 1 : 2 + is_text,
                         .n_children = (int64_t)count,
                         .buffers = column->buffers,
                         .children = children,
                         .release = release_array,
                         .private_data = column };
    extend(chunk, &column->cells, 0);
    extend(chunk, &column->text, 0);
    if (column->type >= TR_BYTEARRAY)
        add_offset(chunk, column, 0);
    for (size_t i = 0; i < count; i++) {
        children[i] = &column->children[i];
        start_array(chunk, column->is_struct ? &field->fields[i] : &inner, children[i]);
    }
}

static void add_numbers(ArrowChunk *chunk, ArrowColumn *column, const TrValue *values, size_t count)
{
    bool narrow = column->type == TR_INT || column->type == TR_FLOAT;
    void *cells = extend(chunk, &column->cells, count * (narrow ? 4 : 8));
    if (!cells)
        return;
    if (column->type == TR_INT) {
        for (size_t i = 0; i < count; i++)
            ((int32_t *)cells)[i] = (int32_t)values[i].as.integer;
    } else if (column->type == TR_FLOAT) {
        for (size_t i = 0; i < count; i++)
            ((float *)cells)[i] = (float)values[i].as.real;
    } else {
        for (size_t i = 0; i < count; i++)
            ((int64_t *)cells)[i] = values[i].as.integer; /* Or a double's bits. */
    }
}

static void add_texts(ArrowChunk *chunk, ArrowColumn *column, const TrValue *values, size_t count)
{
    int64_t *ends = extend(chunk, &column->cells, count * sizeof *ends);
    for (size_t i = 0; ends && i < count; i++) {
        TrValue text = values[i];
        if (text.type != TR_NULL && (text.type < TR_BYTEARRAY || text.type >= TR_MAP))
            text = tr_cast(chunk->call, text, TR_CHARARRAY);
        if (text.type != TR_NULL && text.length) {
            char *room = extend(chunk, &column->text, text.length);
            if (!room)
                return;
            memcpy(room, text.as.text, text.length);
        }
        ends[i] = (int64_t)column->text.length;
    }
}

static void add_values(ArrowChunk *chunk, ArrowArray *array, const TrValue *values, size_t count);

static void add_nested(ArrowChunk *chunk, ArrowArray *array, TrValue value)
{
    ArrowColumn *column = array->private_data;
    if (column->is_struct) {
        for (int64_t i = 0; i < array->n_children; i++) {
            TrValue field = tr_field(value, (size_t)i);
            add_values(chunk, &column->children[i], &field, 1);
        }
        return;
    }
    ArrowArray *items = column->children;
    if (value.type == TR_BAG) {
        TrBagReader reader = tr_bag_read(chunk->call, value);
        for (const TrValue *tuple; !chunk->failed && (tuple = tr_bag_next(&reader));)
            add_values(chunk, items, tuple, 1);
    } else if (value.type == TR_TUPLE) {
        add_values(chunk, items, value.as.fields, value.length);
    } else if (value.type == TR_MAP) {
        for (size_t i = 0; i < value.length; i++) {
            TrValue entry = { TR_TUPLE, { 2 }, { .fields = value.as.fields + 2 * i } };
            add_values(chunk, items, &entry, 1);
        }
    }
    add_offset(chunk, column, items->length);
}

static void add_values(ArrowChunk *chunk, ArrowArray *array, const TrValue *values, size_t count)
{
    ArrowColumn *column = array->private_data;
    size_t first = (size_t)array->length;
    uint8_t *valid = chunk->failed ? NULL : extend_bits(chunk, &column->valid, first + count);
    if (!valid)
        return;
    for (size_t i = 0; i < count; i++) {
        if (values[i].type == TR_NULL) {
            valid[(first + i) / 8] &= ~(1 << (first + i) % 8);
            array->null_count++;
        }
    }
    array->length += (int64_t)count;
    if (column->type == TR_BOOLEAN) {
        uint8_t *bits = extend_bits(chunk, &column->cells, first + count);
        for (size_t i = 0; bits && i < count; i++)
            bits[(first + i) / 8] &= ~(!values[i].as.integer << (first + i) % 8);
    } else if (column->type < TR_BYTEARRAY) {
        add_numbers(chunk, column, values, count);
    } else if (column->type < TR_MAP) {
        add_texts(chunk, column, values, count);
    } else {
        for (size_t i = 0; i < count; i++)
            add_nested(chunk, array, values[i]);
    }
}

/* Those who take Arrow's strings trust them to be UTF-8. */
static bool is_utf8(const ArrowColumn *column, int64_t count)
{
    const uint8_t *text = (const uint8_t *)column->text.at;
    uint64_t seen = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= column->text.length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        seen |= word;
    }
    for (; at < column->text.length; at++)
        seen |= text[at];
    const int64_t *starts = (const int64_t *)column->cells.at;
    for (int64_t i = 0; (seen & 0x8080808080808080) && i < count; i++) {
        if (u8_check(text + starts[i], (size_t)(starts[i + 1] - starts[i])))
            return false;
    }
    return true;
}

/* A client may keep every chunk, so spare room is given back. */
static const void *trimmed(ArrowBytes *bytes)
{
    char *smaller = bytes->length ? realloc(bytes->at, bytes->length) : NULL;
    return bytes->at = smaller ? smaller : bytes->at;
}

static void finish_array(ArrowChunk *chunk, ArrowArray *array)
{
    ArrowColumn *column = array->private_data;
    if (column->type == TR_CHARARRAY && !is_utf8(column, array->length)) {
        chunk->failed = true;
        chunk->bad_text = column->name;
    }
    column->buffers[0] = array->null_count ? column->valid.at : NULL;
    column->buffers[1] = trimmed(&column->cells);
    column->buffers[2] = trimmed(&column->text);
    for (int64_t i = 0; i < array->n_children; i++)
        finish_array(chunk, &column->children[i]);
}

ArrowChunk arrow_export_rows(TrCursor *cursor, ArrowArray *out)
{
    ArrowChunk chunk = { .call = tr_cursor_call(cursor) };
    TrField row = row_type(tr_cursor_schema(cursor));
    *out = (ArrowArray){ 0 };
    start_array(&chunk, &row, out);
    while (!chunk.failed && (chunk.bytes < CHUNK_BYTES || !out->length)) {
        const TrBatch *batch = tr_fetch(cursor);
        chunk.is_last = !batch;
        if (!batch)
            break;
        for (size_t i = 0; i < row.count; i++)
            add_values(&chunk, out->children[i], batch->columns[i], batch->rows);
        out->length += (int64_t)batch->rows;
    }
    if (!chunk.failed)
        finish_array(&chunk, out);
    if (out->release && (chunk.failed || !out->length))
        out->release(out);
    return chunk;
}
