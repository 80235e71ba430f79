/* load.c - JsonLoader: each object becomes a row. keys.h says which key fills which
 * field. Scalars are given as their text, which the plan casts as it would PigStorage's. */
#include "keys.h"
#include "plugin.h"

typedef struct Loader {
    const TrField *declared; /* By the argument. */
    JsonParser parser;
    TrCall *call;
    TrScan *scan;
} Loader;

void json_loader_open(TrCall *call)
{
    if (call->option_count > 1) {
        tr_fail(call, "too many arguments: it takes one, the schema");
        return;
    }
    const TrField *declared = call->option_count ? tr_parse_schema(call, call->options[0]) : NULL;
    Loader *loader = tr_alloc(call, sizeof *loader);
    if (loader)
        *loader = (Loader){ .declared = declared };
    call->state = loader;
}

void json_loader_close(TrCall *call)
{
    json_parser_free(&((Loader *)call->state)->parser);
}

const TrField *json_loader_schema(TrCall *call, TrListing *listing)
{
    const TrField *schema = ((const Loader *)call->state)->declared;
    schema = schema ? schema : tr_stored_schema(listing);
    if (schema && schema->count > 0)
        return schema;
    tr_fail(call, "it needs a schema, and the input has no .pig_schema");
    tr_hint(call, "List the fields, as in JsonLoader('id:int, name:chararray'). If this script "
                  "stores the input, put \"exec;\" after that STORE.");
    return NULL;
}

void json_begin_file(TrCall *call, TrScan *scan)
{
    Loader *loader = call->state;
    scan->file->state = json_keys_survey(
        call, scan->file, loader->declared ? loader->declared : scan->schema, &loader->parser);
}

void json_end_file(TrCall *call, TrScan *scan)
{
    json_keys_count_unfilled(call, scan->file->state, tr_string(call, scan->file->name));
}

/* ---- Values ---- */

static inline TrValue cells_as(TrType type, const TrValue *cells, size_t length)
{
    return (TrValue){ .type = type, .length = (uint32_t)length, .as.fields = cells };
}

/* Any value as a bytearray: a string's content, or else its spelling. JSON's null is null. */
static inline TrValue convert_text(Loader *loader, const JsonToken *token)
{
    return json_token_text(loader->call, &loader->parser, token);
}

static TrValue convert_container(Loader *loader, JsonField *field, const JsonToken *token);

/* `field` is NULL where no type is declared. */
static inline TrValue convert(Loader *loader, JsonField *field, const JsonToken *token)
{
    bool is_container = token->kind == JSON_KIND_ARRAY || token->kind == JSON_KIND_OBJECT;
    return is_container && field && field->declared->type >= TR_MAP
               ? convert_container(loader, field, token)
               : convert_text(loader, token);
}

/* It is read first, so that threads do not fight over its cache line. */
static inline void raise_flag(atomic_bool *flag)
{
    if (!atomic_load_explicit(flag, memory_order_relaxed))
        atomic_store_explicit(flag, true, memory_order_relaxed);
}

/* With no fields declared, a tuple is the object's values in order. */
static TrValue convert_bare_tuple(Loader *loader, const JsonToken *object)
{
    TrValue *cells = tr_alloc(loader->call, object->count * sizeof *cells);
    const JsonToken *key = object + 1;
    for (size_t i = 0; cells && i < object->count; i++, key = json_after(key + 1))
        cells[i] = convert_text(loader, key + 1);
    return cells ? cells_as(TR_TUPLE, cells, object->count) : tr_null();
}

static inline bool is_wanted(const TrScan *scan, size_t field)
{
    return !scan->wanted || (field < scan->width && scan->wanted[field]);
}

/* Of several keys for one field, the best match takes it, and the last among equals. */
static TrValue convert_tuple(Loader *loader, JsonField *tuple, const JsonToken *object)
{
    if (!tuple->members)
        return convert_bare_tuple(loader, object);
    size_t size = tuple->count * (sizeof(TrValue) + 1);
    TrValue *cells = tr_alloc(loader->call, size);
    if (!cells)
        return tr_null();
    memset(cells, 0, size);
    uint8_t *matches = (uint8_t *)(cells + tuple->count);
    raise_flag(&tuple->used);
    size_t likely = 0;
    for (const JsonToken *key = object + 1; key < json_after(object); key = json_after(key + 1)) {
        TrValue text = json_token_bytes(&loader->parser, key);
        KeyMatch match;
        JsonField *field = json_keys_find(tuple, text, likely, &match);
        if (!field)
            continue;
        if (field->match == MATCH_TIE && match != MATCH_TIE) {
            json_keys_refuse(loader->call, loader->scan->file, field, text);
            return tr_null();
        }
        size_t place = (size_t)(field - tuple->members);
        likely = place + 1;
        raise_flag(&field->filled);
        if (match < matches[place] || (!tuple->parent && !is_wanted(loader->scan, place)))
            continue;
        if (match == MATCH_LOOSE && matches[place] == MATCH_LOOSE)
            json_keys_count_rival(loader->call, field, text);
        matches[place] = (uint8_t)match;
        cells[place] = convert(loader, field, key + 1);
    }
    return cells_as(TR_TUPLE, cells, tuple->count);
}

/* An item that is no object is the first field of its tuple. */
static TrValue convert_bag(Loader *loader, JsonField *field, const JsonToken *array)
{
    TrCall *call = loader->call;
    TrBagBuilder *bag = tr_bag_begin(call);
    for (const JsonToken *item = array + 1; item < json_after(array); item = json_after(item)) {
        if (item->kind == JSON_KIND_OBJECT) {
            TrValue tuple = convert_tuple(loader, field, item);
            if (tuple.type != TR_TUPLE)
                break;
            tr_bag_add(call, bag, tuple.as.fields, tuple.length);
        } else {
            TrValue first = convert(loader, field->members, item);
            if (field->members)
                raise_flag(&field->members->filled);
            tr_bag_add(call, bag, &first, 1);
        }
    }
    return tr_bag_end(call, bag);
}

typedef struct MapField {
    Loader *loader;
    JsonField *values; /* NULL where no type is declared. */
} MapField;

static TrValue convert_map_value(void *self, const JsonToken *token)
{
    const MapField *map = self;
    TrValue value = convert(map->loader, map->values, token);
    if (!map->values && value.type == TR_BYTEARRAY)
        value.type = TR_CHARARRAY;
    return value;
}

static TrValue convert_map(Loader *loader, JsonField *field, const JsonToken *object)
{
    return json_map(loader->call, &loader->parser, object, convert_map_value,
                    &(MapField){ loader, field->members });
}

static TrValue convert_container(Loader *loader, JsonField *field, const JsonToken *token)
{
    TrType type = field->declared->type;
    if ((token->kind == JSON_KIND_ARRAY) != (type == TR_BAG))
        return tr_warn(loader->call,
                       type == TR_BAG ? "a JSON object in place of an array became null"
                                      : "a JSON array in place of an object became null",
                       convert_text(loader, token));
    if (type == TR_BAG)
        return convert_bag(loader, field, token);
    return (type == TR_MAP ? convert_map : convert_tuple)(loader, field, token);
}

/* ---- Lines ---- */

static TrValue read_bad_line(Loader *loader, TrValue line, size_t width)
{
    TrCause cause = { .text = "a line that is not one whole JSON object became a row of nulls" };
    if (line.length > 0 && (*line.as.text == '[' || (line.length == 1 && *line.as.text == '{')))
        cause.hint = "Each object must lie on one line, outside any array. To read an array or "
                     "indented objects, load USING JSON().";
    tr_count(loader->call, &cause, line);
    TrValue *cells = tr_alloc(loader->call, width * sizeof *cells);
    return cells ? cells_as(TR_TUPLE, memset(cells, 0, width * sizeof *cells), width) : tr_null();
}

/* A line may hold several objects, each of them a row. */
static void read_line(Loader *loader, TrValue text)
{
    TrCall *call = loader->call;
    TrScan *scan = loader->scan;
    JsonField *root = scan->file->state;
    for (bool at_start = true; at_start || text.length > 0; at_start = false) {
        JsonStatus status = json_parse(&loader->parser, text.as.text, text.length);
        if (status != JSON_PARSED || loader->parser.tokens->kind != JSON_KIND_OBJECT) {
            if (status == JSON_NO_MEMORY)
                tr_fail(call, "out of memory");
            else if (status == JSON_TOO_DEEP)
                tr_fail(call, "\"%s\" has JSON nested deeper than the limit of %d levels",
                        scan->file->name, DEEPEST_JSON);
            else if (at_start)
                tr_add_row(scan, read_bad_line(loader, text, root->count), text);
            else
                tr_warn(call, "text after a line's JSON object was left out", text);
            return;
        }
        if (!tr_add_row(scan, convert_tuple(loader, root, loader->parser.tokens), text))
            return;
        text = json_line_rest(&loader->parser, text);
    }
}

void json_read_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    Loader *loader = call->state;
    loader->call = call;
    loader->scan = scan;
    if (block->first)
        json_keys_count_ties(call, scan->file->state, tr_string(call, scan->file->name));
    for (TrValue line; tr_next_record(scan, &line);)
        read_line(loader, line);
}
