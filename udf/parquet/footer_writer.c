/* The numbers before the values here are the field ids of parquet.thrift. */
#include "footer_writer.h"

#include "thrift.h"

/* Readers distrust the statistics of a writer whose name and version they cannot parse. */
#define CREATED_BY "trotter version " TROTTER_VERSION " (build release)"

typedef struct Place {
    Bytes *out;
    Compression compression;
    const ChunkNote *notes;
    uint64_t offset;
    const char *path[DEEPEST_SCHEMA + 1];
} Place;

static void put_text(ThriftStruct *into, int id, const char *text)
{
    thrift_put_binary(into, id, text, strlen(text));
}

static void put_empty_struct(ThriftStruct *into, int id)
{
    ThriftStruct empty = thrift_put_struct(into, id);
    thrift_end(&empty);
}

/* Both the older annotation and the newer. */
static void put_annotation(ThriftStruct *into, const Element *element)
{
    static const Converted older[] = {
        [LOGICAL_STRING] = CONVERTED_UTF8,
        [LOGICAL_MAP] = CONVERTED_MAP,
        [LOGICAL_LIST] = CONVERTED_LIST,
        [LOGICAL_DECIMAL] = CONVERTED_DECIMAL,
        [LOGICAL_TIMESTAMP] = CONVERTED_TIMESTAMP_MILLIS,
    };
    thrift_put_integer(into, 6, THRIFT_I32, older[element->logical]);
    if (element->logical == LOGICAL_DECIMAL) {
        thrift_put_integer(into, 7, THRIFT_I32, element->scale);
        thrift_put_integer(into, 8, THRIFT_I32, element->precision);
    }
    ThriftStruct logical = thrift_put_struct(into, 10);
    ThriftStruct member = thrift_put_struct(&logical, (int)element->logical);
    if (element->logical == LOGICAL_DECIMAL) {
        thrift_put_integer(&member, 1, THRIFT_I32, element->scale);
        thrift_put_integer(&member, 2, THRIFT_I32, element->precision);
    } else if (element->logical == LOGICAL_TIMESTAMP) {
        thrift_put_boolean(&member, 1, true); /* In UTC, */
        ThriftStruct unit = thrift_put_struct(&member, 2);
        put_empty_struct(&unit, 1); /* and in milliseconds. */
        thrift_end(&unit);
    }
    thrift_end(&member);
    thrift_end(&logical);
}

static void put_elements(Bytes *out, const Element *element)
{
    ThriftStruct into = { .out = out };
    if (!element->count)
        thrift_put_integer(&into, 1, THRIFT_I32, element->physical);
    if (element->physical == PHYSICAL_FIXED)
        thrift_put_integer(&into, 2, THRIFT_I32, element->length);
    thrift_put_integer(&into, 3, THRIFT_I32, element->repetition);
    put_text(&into, 4, element->name);
    if (element->count)
        thrift_put_integer(&into, 5, THRIFT_I32, (int64_t)element->count);
    if (element->logical != LOGICAL_NONE)
        put_annotation(&into, element);
    thrift_end(&into);
    for (size_t i = 0; i < element->count; i++)
        put_elements(out, &element->children[i]);
}

static void put_statistics(ThriftStruct *column, const Element *element, const ChunkNote *note)
{
    ThriftStruct into = thrift_put_struct(column, 12);
    thrift_put_integer(&into, 3, THRIFT_I64, (int64_t)note->nulls);
    if (note->has_bounds) {
        thrift_put_binary(&into, 5, note->bounds[1], note->bound_lengths[1]);
        thrift_put_binary(&into, 6, note->bounds[0], note->bound_lengths[0]);
        thrift_put_boolean(&into, 7, true);
        thrift_put_boolean(&into, 8, true);
    }
    if (element->physical == PHYSICAL_FLOAT || element->physical == PHYSICAL_DOUBLE)
        thrift_put_integer(&into, 9, THRIFT_I64, (int64_t)note->nans);
    thrift_end(&into);
}

static void put_chunk(Place *place, const Element *element, size_t depth)
{
    static const Encoding encodings[] = { PLAIN, RLE, RLE_DICTIONARY };
    const ChunkNote *note = &place->notes[element->column];
    ThriftStruct chunk = { .out = place->out };
    thrift_put_integer(&chunk, 2, THRIFT_I64, 0);
    ThriftStruct into = thrift_put_struct(&chunk, 3);
    thrift_put_integer(&into, 1, THRIFT_I32, element->physical);
    size_t used = note->dictionary_size ? 3 : 2;
    thrift_put_list(&into, 2, THRIFT_I32, used);
    for (size_t i = 0; i < used; i++)
        thrift_put_integer(&into, 0, THRIFT_I32, encodings[i]);
    thrift_put_list(&into, 3, THRIFT_BINARY, depth);
    for (size_t i = 0; i < depth; i++)
        put_text(&into, 0, place->path[i]);
    thrift_put_integer(&into, 4, THRIFT_I32, place->compression);
    thrift_put_integer(&into, 5, THRIFT_I64, (int64_t)note->values);
    thrift_put_integer(&into, 6, THRIFT_I64, (int64_t)note->size);
    thrift_put_integer(&into, 7, THRIFT_I64, (int64_t)note->stored_size);
    thrift_put_integer(&into, 9, THRIFT_I64, (int64_t)(place->offset + note->dictionary_size));
    if (note->dictionary_size)
        thrift_put_integer(&into, 11, THRIFT_I64, (int64_t)place->offset);
    put_statistics(&into, element, note);
    thrift_end(&into);
    thrift_end(&chunk);
    place->offset += note->stored_size;
}

static void put_chunks(Place *place, const Element *element, size_t depth)
{
    if (!element->count)
        put_chunk(place, element, depth);
    for (size_t i = 0; i < element->count; i++) {
        place->path[depth] = element->children[i].name;
        put_chunks(place, &element->children[i], depth + 1);
    }
}

static void put_group(Place *place, const Layout *layout, const TrStoredBlock *block)
{
    place->notes = (const ChunkNote *)block->note.as.text;
    place->offset = block->offset;
    uint64_t size = 0;
    for (size_t c = 0; c < layout->column_count; c++)
        size += place->notes[c].size;
    ThriftStruct into = { .out = place->out };
    thrift_put_list(&into, 1, THRIFT_STRUCT, layout->column_count);
    put_chunks(place, &layout->root, 0);
    thrift_put_integer(&into, 2, THRIFT_I64, (int64_t)size);
    thrift_put_integer(&into, 3, THRIFT_I64, (int64_t)block->rows);
    thrift_put_integer(&into, 5, THRIFT_I64, (int64_t)block->offset);
    thrift_put_integer(&into, 6, THRIFT_I64, (int64_t)block->length);
    thrift_end(&into);
}

void footer_write(TrCall *call, const Layout *layout, Compression compression,
                  const TrStoredBlock *const *blocks, size_t count, TrOutput *output)
{
    Bytes out = { 0 };
    ThriftStruct into = { .out = &out };
    uint64_t rows = 0;
    for (size_t b = 0; b < count; b++)
        rows += blocks[b]->rows;
    thrift_put_integer(&into, 1, THRIFT_I32, 1);
    thrift_put_list(&into, 2, THRIFT_STRUCT, layout->element_count);
    put_elements(&out, &layout->root);
    thrift_put_integer(&into, 3, THRIFT_I64, (int64_t)rows);
    thrift_put_list(&into, 4, THRIFT_STRUCT, count);
    Place place = { .out = &out, .compression = compression };
    for (size_t b = 0; b < count; b++)
        put_group(&place, layout, blocks[b]);
    put_text(&into, 6, CREATED_BY);
    thrift_put_list(&into, 7, THRIFT_STRUCT, layout->column_count);
    for (size_t c = 0; c < layout->column_count; c++) {
        ThriftStruct order = { .out = &out };
        put_empty_struct(&order, 1); /* Each type's own order. */
        thrift_end(&order);
    }
    thrift_end(&into);
    bytes_add(&out, &(uint32_t){ (uint32_t)out.length }, 4);
    bytes_add(&out, MAGIC, 4);
    if (out.failed)
        out_of_memory(call);
    else if (out.length > INT32_MAX)
        tr_fail(call, "the footer would pass Parquet's limit of 2 GiB; give the run more memory");
    else
        tr_write(output, out.data, out.length);
    bytes_free(&out);
}
