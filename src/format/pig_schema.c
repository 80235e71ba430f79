/* pig_schema.c - .pig_schema is one line of JSON:
 *
 *     {"fields":[{"name":"k","type":55,"description":"...","schema":null}],"version":0,
 *      "sortKeys":[],"sortKeyOrders":[]}
 *
 * A tuple's or a map's "schema" is another such object. A bag's holds one field, its tuple. */
#include "format/formats.h"
#include "fs/input_memo.h"
#include "value/reader.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>

#define LONGEST_SCHEMA_FILE (16 * MIB)

static const uint8_t type_codes[TYPE_COUNT] = {
    [TR_NULL] = 1,       [TR_BOOLEAN] = 5,     [TR_INT] = 10,        [TR_LONG] = 15,
    [TR_FLOAT] = 20,     [TR_DOUBLE] = 25,     [TR_DATETIME] = 30,   [TR_BYTEARRAY] = 50,
    [TR_CHARARRAY] = 55, [TR_BIGINTEGER] = 65, [TR_BIGDECIMAL] = 70, [TR_MAP] = 100,
    [TR_TUPLE] = 110,    [TR_BAG] = 120,
};

/* TR_NULL for an unknown one. */
static Type pig_code_type(int64_t code)
{
    const uint8_t *found =
        code > 0 && code < 128 ? memchr(type_codes, (int)code, TYPE_COUNT) : NULL;
    return found ? (Type)(found - type_codes) : TR_NULL;
}

/* ---- Reading ---- */

static bool read_field(TrCall *call, const json_t *json, Field *field, size_t depth);

static bool read_fields(TrCall *call, const json_t *schema, Field *parent, size_t depth)
{
    const json_t *list = json_object_get(schema, "fields");
    size_t count = json_array_size(list);
    if (!json_is_array(list) || depth > DEEPEST_VALUE)
        return false;
    Field *fields = tr_alloc(call, count * sizeof *fields);
    parent->fields = count ? fields : NULL;
    parent->count = count;
    for (size_t i = 0; fields && i < count; i++) {
        if (!read_field(call, json_array_get(list, i), &fields[i], depth))
            return false;
    }
    return fields != NULL;
}

static bool read_field(TrCall *call, const json_t *json, Field *field, size_t depth)
{
    const json_t *code = json_object_get(json, "type");
    Type type = pig_code_type(json_integer_value(code));
    *field = field_of(type == TR_NULL ? TR_BYTEARRAY : type);
    const char *name = json_string_value(json_object_get(json, "name"));
    if (name && !(field->name = tr_text(call, name, strlen(name) + 1).as.text))
        return false;
    const json_t *inner = json_object_get(json, "schema");
    if (!type_is_complex(type) || !json_is_object(inner))
        return json_is_integer(code);
    if (!read_fields(call, inner, field, depth + 1))
        return false;
    if (type == TR_BAG && field->count == 1 && field->fields[0].type == TR_TUPLE) {
        const Field *tuple = field->fields;
        *field = (Field){ field->name, TR_BAG, tuple->fields, tuple->count, tuple->name };
    }
    if (type == TR_MAP && field->count == 1 && field->fields[0].type == TR_BYTEARRAY)
        *field = (Field){ .name = field->name, .type = TR_MAP };
    return type != TR_MAP || field->count <= 1;
}

/* When an allocation fails, jansson may drop a byte and parse on. So it is fed a byte at a time,
 * and stopped at the first sign of that. */
static size_t next_byte(void *byte, size_t room, void *text)
{
    (void)room;
    Reader *in = text;
    if (errno == ENOMEM || reader_left(in) == 0)
        return 0;
    *(char *)byte = *in->at++;
    return 1;
}

/* NULL if the text is no schema, and on failure. */
static Field *parse_schema(TrCall *call, const Buffer *text)
{
    Reader in = reader_of(text->bytes, text->length);
    errno = 0;
    json_t *json = json_load_callback(next_byte, &in, JSON_ALLOW_NUL, NULL);
    if (errno == ENOMEM)
        error_no_memory(&call_context(call)->error);
    Field *schema = json ? tr_alloc(call, sizeof *schema) : NULL;
    if (schema)
        *schema = field_of(TR_TUPLE);
    bool is_schema = schema && read_fields(call, json, schema, 0);
    json_decref(json);
    return is_schema ? schema : NULL;
}

const Field *pig_schema_read(TrCall *call, const char *path)
{
    TrFileInfo info;
    bool is_folder =
        input_memo_find(path, &info) ? info.kind == TR_KIND_FOLDER : fs_is_folder(path);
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
    return json_pack("{so si ss so}", "name", name, "type", type_codes[field->type], "description",
                     "autogenerated from Pig Field Schema", "schema", inner);
}

void pig_schema_print(Buffer *out, const StoreSpec *spec)
{
    json_t *json = schema_json(spec->schema.fields, spec->schema.count, spec);
    if (!json || json_dump_callback(json, buffer_add_callback, out, JSON_COMPACT) != 0)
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
