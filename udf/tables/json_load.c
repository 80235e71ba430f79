/* json_load.c - JSON(): parses each row into tokens, and converts those that the script reads. */
#include "common/names.h"
#include "json_loader.h"
#include "plugin.h"

#include <math.h>

enum {
    MOST_REMEMBERED = 4096 /* Keys of one shape. Others that fill no field are looked up afresh. */
};

#define GIVE_SCHEMA                                                                                \
    "Give a schema, as in JSON('id:long, user:(name:chararray)'). A field that is chararray "      \
    "takes any value."

/* Where a value goes. Functions that are not inlined take it by pointer, as copying it stalls. */
typedef struct Target {
    const TrField *field;
    Shape *shape;
    const TrWanted *wanted;
} Target;

static const TrField untyped = { .type = TR_BYTEARRAY };

void json_load_open(TrCall *call)
{
    JsonLoader *loader = call->state = table_allocate(call, 0, sizeof *loader);
    if (call->option_count > 1)
        tr_fail(call, "too many arguments: it takes a schema, or none");
    else if (loader && call->option_count)
        loader->declared = tr_parse_schema(call, call->options[0]);
}

void json_load_close(TrCall *call)
{
    JsonLoader *loader = call->state;
    json_parser_free(&loader->parser);
    shape_free(loader->root);
    free(loader->columns);
}

size_t json_load_measure(TrCall *call, const char *bytes, size_t length)
{
    (void)call;
    return json_whole_rows(bytes, length);
}

/* ---- Keys ---- */

static TrValue take_key(TrCall *call, const char **note)
{
    char *colon;
    size_t length = strtoul(*note, &colon, 10);
    *note = colon + 1 + length;
    return text_replace(call, text_between(colon + 1, *note), '\xFF', '\0');
}

/* Gives the shape a member for each field. Without a note, a field's key is its name. */
static bool add_fields(TrCall *call, Shape *shape, const TrField *type, const char **note)
{
    shape->holds_values = *note && **note == '=' && type->fields;
    if (shape->holds_values)
        ++*note;
    for (size_t i = 0; type->fields && i < type->count; i++) {
        const TrField *field = &type->fields[i];
        TrValue key =
            *note && !shape->holds_values ? take_key(call, note) : tr_string(call, field->name);
        Shape *member = shape_add(call, shape, key);
        if (!member || !add_fields(call, member, field, note))
            return false;
        member->place = i;
        member->exact = true;
    }
    return true;
}

/* A key that is no field's. In a schema that the script gave, its clean name may be. */
static size_t place_new_key(JsonLoader *loader, Target tuple, const JsonToken *token)
{
    TrCall *call = loader->call;
    TrValue key = json_token_bytes(&loader->parser, token);
    size_t place = NO_PLACE;
    if (loader->declared) {
        const char *name = name_clean(call, key.as.text, key.length, tuple.field->count);
        size_t index = name ? shape_search(tuple.shape, tr_string(call, name)) : NO_PLACE;
        place = index < tuple.field->count ? index : NO_PLACE;
    } else if (loader->scan->whole_rows) {
        table_fail(call, loader->scan, token->text,
                   "has the key \"%.*s\", which the first 64 MiB of the input do not",
                   table_shown_length(key), key.as.text);
        tr_hint(call, "Name the fields that you need in a FOREACH. Or give a schema with this key, "
                      "as in JSON('id:long, user:(name:chararray)').");
        loader->failed = true;
    }
    Shape *member = tuple.shape->count < MOST_REMEMBERED ? shape_add(call, tuple.shape, key) : NULL;
    if (member)
        member->place = place;
    return place;
}

/* ---- Values ---- */

static inline TrValue tuple_of(const TrValue *cells, size_t count)
{
    TrValue tuple = { .type = TR_TUPLE, .length = (uint32_t)count, .as.fields = cells };
    return cells ? tuple : tr_null();
}

static inline TrValue spelling(const JsonToken *token)
{
    return text_between(token->text, token->text + token->length);
}

/* A string's content, or else the JSON. */
static inline TrValue convert_text(JsonLoader *loader, const JsonToken *token, TrType type)
{
    TrValue text = json_token_text(loader->call, &loader->parser, token);
    text.type = text.type == TR_NULL ? TR_NULL : type;
    return text;
}

/* A type that the script chose is cast to. One that was guessed makes no value null. */
static TrValue convert_misfit(JsonLoader *loader, const TrField *field, const JsonToken *token)
{
    TrCall *call = loader->call;
    TrValue text = spelling(token);
    if (loader->declared && field->type >= TR_MAP)
        return tr_warn(call, "a JSON value of another kind than its field became null", text);
    if (loader->declared)
        return call->host->cast(call, convert_text(loader, token, TR_BYTEARRAY), field);
    table_fail(call, loader->scan, token->text,
               "has %.*s for \"%s\", whose first 64 MiB were all of one other type",
               table_shown_length(text), text.as.text, field->name ? field->name : "a row");
    loader->failed = true;
    return tr_hint(call, GIVE_SCHEMA);
}

static inline TrValue convert_number(JsonLoader *loader, const TrField *field,
                                     const JsonToken *token)
{
    Number number;
    bool is_finite = number_scan(spelling(token), &number);
    if (field->type == TR_DOUBLE)
        return is_finite ? number_to_double(loader->call, spelling(token), &number)
                         : tr_cast(loader->call, spelling(token), TR_DOUBLE);
    if (field->type == TR_LONG && is_finite && number_is_long(&number))
        return number_to_long(&number);
    return convert_misfit(loader, field, token);
}

static TrValue convert_container(JsonLoader *loader, const Target *target, const JsonToken *token);

__attribute__((always_inline)) static inline TrValue convert(JsonLoader *loader, Target target,
                                                             const JsonToken *token)
{
    TrType type = target.field->type;
    if (token->kind == JSON_KIND_NULL || !tr_is_wanted(target.wanted))
        return tr_null();
    if (type == TR_CHARARRAY || type == TR_BYTEARRAY)
        return convert_text(loader, token, type);
    if (token->kind == JSON_KIND_NUMBER)
        return convert_number(loader, target.field, token);
    if (token->kind == JSON_KIND_BOOLEAN && type == TR_BOOLEAN)
        return tr_boolean(token->text[0] == 't');
    return token->kind >= JSON_KIND_ARRAY && type >= TR_MAP
               ? convert_container(loader, &target, token)
               : convert_misfit(loader, target.field, token);
}

static inline Target member_target(Target tuple, size_t place)
{
    return (Target){ &tuple.field->fields[place], tuple.shape->members[place],
                     tr_wanted_field(tuple.wanted, place) };
}

/* The last of several keys wins, but one that is only like the name never displaces a value. */
static void fill_by_key(JsonLoader *loader, Target tuple, const JsonToken *object, TrValue *cells)
{
    size_t likely = 0;
    for (const JsonToken *key = object + 1; key < json_after(object); key = json_after(key + 1)) {
        size_t index = shape_find(tuple.shape, json_token_bytes(&loader->parser, key), likely);
        const Shape *member = index == NO_PLACE ? NULL : tuple.shape->members[index];
        size_t place = member ? member->place : place_new_key(loader, tuple, key);
        likely = index + 1;
        if (place != NO_PLACE && ((member && member->exact) || cells[place].type == TR_NULL))
            cells[place] = convert(loader, member_target(tuple, place), key + 1);
    }
}

static void fill_in_order(JsonLoader *loader, Target tuple, const JsonToken *array, TrValue *cells)
{
    const JsonToken *item = array + 1;
    for (size_t i = 0; i < array->count && i < tuple.field->count; i++, item = json_after(item))
        cells[i] = convert(loader, member_target(tuple, i), item);
    if (array->count > tuple.field->count)
        tr_warn(loader->call, "a JSON array with more items than its tuple has fields was cut",
                spelling(array));
}

/* With no fields declared, a tuple is the values in order. */
static TrValue convert_bare_tuple(JsonLoader *loader, const JsonToken *token)
{
    bool is_container = token->kind >= JSON_KIND_ARRAY;
    size_t count = is_container ? token->count : 1;
    TrValue *cells = table_allocate(loader->call, count, sizeof *cells);
    const JsonToken *item = token + is_container;
    for (size_t i = 0; cells && i < count; i++, item = json_after(item)) {
        item += token->kind == JSON_KIND_OBJECT;
        cells[i] = convert_text(loader, item, TR_BYTEARRAY);
    }
    return tuple_of(cells, count);
}

/* A row, an item of a bag, or the value of a tuple field. Any other scalar is the first field. */
static TrValue convert_tuple(JsonLoader *loader, const Target *tuple, const JsonToken *token)
{
    const TrField *type = tuple->field;
    if (!type->fields || type->count == 0)
        return convert_bare_tuple(loader, token);
    TrValue *cells = tr_alloc(loader->call, type->count * sizeof *cells);
    if (!cells)
        return tr_null();
    memset(cells, 0, type->count * sizeof *cells);
    bool wraps_array = type->count == 1 && type->fields->type >= TR_TUPLE;
    if (token->kind == JSON_KIND_OBJECT && !tuple->shape->holds_values)
        fill_by_key(loader, *tuple, token, cells);
    else if (loader->declared && token->kind == JSON_KIND_ARRAY && !wraps_array)
        fill_in_order(loader, *tuple, token, cells);
    else if (loader->declared || tuple->shape->holds_values)
        cells[0] = convert(loader, member_target(*tuple, 0), token);
    else if (token->kind != JSON_KIND_NULL)
        convert_misfit(loader, type, token);
    return tuple_of(cells, type->count);
}

typedef struct MapTarget {
    JsonLoader *loader;
    Target values;
} MapTarget;

static TrValue convert_map_value(void *self, const JsonToken *token)
{
    const MapTarget *map = self;
    return convert(map->loader, map->values, token);
}

static TrValue convert_container(JsonLoader *loader, const Target *target, const JsonToken *token)
{
    TrCall *call = loader->call;
    TrType type = target->field->type;
    if (type == TR_TUPLE)
        return convert_tuple(loader, target, token);
    if ((token->kind == JSON_KIND_ARRAY) != (type == TR_BAG))
        return convert_misfit(loader, target->field, token);
    if (type == TR_MAP) {
        Target whole = { target->field, target->shape, NULL };
        MapTarget map = { loader, target->field->fields ? member_target(whole, 0)
                                                        : (Target){ .field = &untyped } };
        return json_map(call, &loader->parser, token, convert_map_value, &map);
    }
    TrBagBuilder *bag = tr_bag_begin(call);
    for (const JsonToken *item = token + 1; item < json_after(token); item = json_after(item)) {
        TrValue tuple = convert_tuple(loader, target, item);
        if (tuple.type != TR_TUPLE || loader->failed)
            break;
        tr_bag_add(call, bag, tuple.as.fields, tuple.length);
    }
    return tr_bag_end(call, bag);
}

/* ---- Rows ---- */

static void refuse_text(TrCall *call, TrScan *scan, const JsonRows *rows)
{
    TrValue rest = text_between(rows->at, rows->end);
    if (rows->status == JSON_NO_MEMORY)
        tr_fail(call, "out of memory");
    else if (rows->status == JSON_TOO_DEEP)
        table_fail(call, scan, rows->at, "has JSON nested deeper than the limit of %d levels",
                   DEEPEST_JSON);
    else if (rows->status == JSON_MALFORMED)
        table_fail(call, scan, rows->at, "starts a value that is cut off or is not JSON: %.*s",
                   table_shown_length(rest), rest.as.text);
    else
        tr_fail(call, "\"%s\" is cut off: it ends inside its array", scan->file->name);
    const char *hint = rows->status == JSON_MALFORMED ? json_rows_hint(rows) : NULL;
    if (hint)
        tr_hint(call, hint);
}

static bool prepare(JsonLoader *loader, const TrField *schema)
{
    const char *note = loader->scan->note;
    if (!schema->fields) {
        tr_fail(loader->call, "\"%s\" could not be looked at for its keys before the script ran",
                loader->scan->file->name);
        tr_hint(loader->call,
                "For a pipe, give a schema, as in JSON('id:long, name:chararray'). If "
                "this script stores the input, put \"exec;\" after that STORE.");
        return false;
    }
    const TrScan *scan = loader->scan;
    if (!(loader->columns = calloc(1 + schema->count, sizeof(TrWanted)))) {
        tr_fail(loader->call, "out of memory");
        return false;
    }
    loader->columns[0] = (TrWanted){ true, loader->columns + 1 };
    for (size_t i = 0; i < schema->count; i++)
        loader->columns[1 + i].read = !scan->wanted || (i < scan->width && scan->wanted[i]);
    loader->root = shape_new(loader->call, tr_null());
    return loader->root && add_fields(loader->call, loader->root, schema, &note);
}

void json_load_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    JsonLoader *loader = call->state;
    loader->call = call;
    loader->scan = scan;
    const TrField *schema = loader->declared ? loader->declared : scan->schema;
    if (loader->failed || (loader->failed = !loader->root && !prepare(loader, schema)) ||
        !table_check_utf8(call, scan, block, "JSON must be UTF-8. Convert it with iconv -t UTF-8."))
        return;
    Target row = { schema, loader->root, scan->nested ? scan->nested : loader->columns };
    JsonRows rows = json_rows(&loader->parser, block->bytes, block->length, block->first);
    while (json_rows_next(&rows)) {
        if (!tr_add_row(scan, convert_tuple(loader, &row, loader->parser.tokens), tr_null()))
            return;
    }
    if (rows.status != JSON_PARSED || (block->last && rows.in_array))
        refuse_text(call, scan, &rows);
}
