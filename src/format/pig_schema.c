/* pig_schema.c - .pig_schema is one line of JSON:
 *
 *     {"fields":[{"name":"k","type":55,"description":"...","schema":null}],"version":0,
 *      "sortKeys":[],"sortKeyOrders":[]}
 *
 * A tuple's or a map's "schema" is another such object. A bag's holds one field, its tuple. */
#include "base/json.h"
#include "format/formats.h"
#include "fs/fs.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <unistr.h>

#define LONGEST_SCHEMA_FILE (16 * MIB)

static const uint8_t type_codes[TYPE_COUNT] = {
    [TR_NULL] = 1,       [TR_BOOLEAN] = 5,     [TR_INT] = 10,        [TR_LONG] = 15,
    [TR_FLOAT] = 20,     [TR_DOUBLE] = 25,     [TR_DATETIME] = 30,   [TR_BYTEARRAY] = 50,
    [TR_CHARARRAY] = 55, [TR_BIGINTEGER] = 65, [TR_BIGDECIMAL] = 70, [TR_MAP] = 100,
    [TR_TUPLE] = 110,    [TR_BAG] = 120,
};

uint8_t pig_type_code(Type type)
{
    return type_codes[type];
}

Type pig_code_type(int64_t code)
{
    const uint8_t *found =
        code > 0 && code < 128 ? memchr(type_codes, (int)code, TYPE_COUNT) : NULL;
    return found ? (Type)(found - type_codes) : TR_NULL;
}

/* ---- Reading ---- */

/* The value of an object's member, if it has one of that kind. */
static const JsonToken *member(const JsonToken *object, const char *name, JsonKind kind)
{
    const JsonToken *key = object + 1;
    for (size_t i = 0; object->kind == JSON_KIND_OBJECT && i < object->count; i++) {
        if (key[1].kind == kind && bytes_compare(key->text, key->length, name, strlen(name)) == 0)
            return key + 1;
        key = json_after(key + 1);
    }
    return NULL;
}

static bool read_name(TrCall *call, JsonParser *parser, const JsonToken *json, Field *field)
{
    const JsonToken *name = member(json, "name", JSON_KIND_STRING);
    if (!name && !(name = member(json, "name", JSON_KIND_ESCAPED)))
        return true;
    size_t length = name->length;
    const char *text =
        name->kind == JSON_KIND_ESCAPED ? json_unescape(parser, name, &length) : name->text;
    char *copy = u8_check((const uint8_t *)text, length) ? NULL : tr_alloc(call, length + 1);
    if (copy) {
        bytes_copy(copy, text, length);
        copy[length] = '\0';
    }
    field->name = copy;
    return copy != NULL;
}

static bool read_field(TrCall *call, JsonParser *parser, const JsonToken *json, Field *field,
                       size_t depth);

static bool read_fields(TrCall *call, JsonParser *parser, const JsonToken *schema, Field *parent,
                        size_t depth)
{
    const JsonToken *list = member(schema, "fields", JSON_KIND_ARRAY);
    if (!list || depth > DEEPEST_VALUE)
        return false;
    Field *fields = tr_alloc(call, list->count * sizeof *fields);
    parent->fields = list->count ? fields : NULL;
    parent->count = list->count;
    const JsonToken *item = list + 1;
    for (size_t i = 0; fields && i < list->count; i++, item = json_after(item)) {
        if (!read_field(call, parser, item, &fields[i], depth))
            return false;
    }
    return fields != NULL;
}

static bool read_field(TrCall *call, JsonParser *parser, const JsonToken *json, Field *field,
                       size_t depth)
{
    const JsonToken *code = member(json, "type", JSON_KIND_NUMBER);
    if (!code)
        return false;
    Type type = pig_code_type(strtol(code->text, NULL, 10)); /* A brace follows, at the latest. */
    *field = field_of(type == TR_NULL ? TR_BYTEARRAY : type);
    if (!read_name(call, parser, json, field))
        return false;
    const JsonToken *inner = member(json, "schema", JSON_KIND_OBJECT);
    if (!type_is_complex(type) || !inner)
        return true;
    if (!read_fields(call, parser, inner, field, depth + 1))
        return false;
    if (type == TR_BAG && field->count == 1 && field->fields[0].type == TR_TUPLE) {
        const Field *tuple = field->fields;
        *field = (Field){ field->name, TR_BAG, tuple->fields, tuple->count, tuple->name };
    }
    if (type == TR_MAP && field->count == 1 && field->fields[0].type == TR_BYTEARRAY)
        *field = (Field){ .name = field->name, .type = TR_MAP };
    return type != TR_MAP || field->count <= 1;
}

/* NULL if the text is no schema, and on failure. */
static Field *parse_schema(TrCall *call, const Buffer *text)
{
    /* Each level of a schema is an object, an array and an object. */
    JsonParser parser = { .more_depth = 3 * (size_t)DEEPEST_VALUE };
    JsonStatus status = json_parse(&parser, text->bytes, text->length);
    if (status == JSON_NO_MEMORY)
        error_no_memory(&call_context(call)->error);
    bool is_json = status == JSON_PARSED && parser.rest == text->bytes + text->length;
    Field *schema = is_json ? tr_alloc(call, sizeof *schema) : NULL;
    if (schema)
        *schema = field_of(TR_TUPLE);
    bool is_schema = schema && read_fields(call, &parser, parser.tokens, schema, 0);
    json_parser_free(&parser);
    return is_schema ? schema : NULL;
}

const Field *pig_schema_read(TrCall *call, const char *path)
{
    bool is_folder = fs_is_folder(path);
    int length = (int)(is_folder ? strlen(path) : (size_t)(path_base_name(path) - path) - 1);
    char file[PATH_MAX + 16];
    snprintf(file, sizeof file, "%.*s/.pig_schema", length, path);
    Error *err = &call_context(call)->error;
    Buffer text = { 0 };
    Field *schema = NULL;
    if (fs_load(file, LONGEST_SCHEMA_FILE, &text)) {
        schema = parse_schema(call, &text);
        if (!schema && !error_failed(err)) {
            error_run(err, "cannot read a schema from \"%s\"", file);
            error_hint(err, "To ignore the file, give PigStorage the option -noschema.");
        }
    } else if (errno != ENOENT && errno != ENOTDIR) {
        fs_fail_reading(err, "read", file);
    }
    buffer_free(&text);
    return error_failed(err) ? NULL : schema;
}

/* ---- Writing. Each function returns NULL when memory runs out, as jansson's do. ---- */

static json_t *append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *field_json(const Field *field);

/* `sorted` is the STORE, at the top, and otherwise NULL. */
static json_t *schema_json(const Field *fields, size_t count, const StoreSpec *sorted)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = append(list, field_json(&fields[i]));
    json_t *keys = json_array();
    json_t *orders = json_array();
    for (size_t i = 0; sorted && i < sorted->sort_count; i++) {
        keys = append(keys, json_integer((json_int_t)sorted->sort_columns[i]));
        orders =
            append(orders, json_string(sorted->sort_descending[i] ? "DESCENDING" : "ASCENDING"));
    }
    return json_pack("{so si so so}", "fields", list, "version", 0, "sortKeys", keys,
                     "sortKeyOrders", orders);
}

static json_t *field_json(const Field *field)
{
    Field tuple = { field->tuple_name, TR_TUPLE, field->fields, field->count, NULL };
    json_t *inner = json_null();
    if (field->fields)
        inner = field->type == TR_BAG ? schema_json(&tuple, 1, NULL)
                                      : schema_json(field->fields, field->count, NULL);
    json_t *name = field->name ? json_string(field->name) : json_null();
    return json_pack("{so si ss so}", "name", name, "type", pig_type_code(field->type),
                     "description", "autogenerated from Pig Field Schema", "schema", inner);
}

static int add_json(const char *text, size_t length, void *out)
{
    buffer_add(out, text, length);
    return 0;
}

void pig_schema_print(Buffer *out, const StoreSpec *spec)
{
    json_t *json = schema_json(spec->schema.fields, spec->schema.count, spec);
    if (!json || json_dump_callback(json, add_json, out, JSON_COMPACT) != 0)
        out->failed = true;
    json_decref(json);
}

void pig_header_print(Buffer *out, const Field *schema, char delimiter)
{
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->fields[i].name)
            buffer_add_text(out, schema->fields[i].name);
        else
            buffer_printf(out, "$%zu", i);
        buffer_add_byte(out, i + 1 < schema->count ? delimiter : '\n');
    }
}
