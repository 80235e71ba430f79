#include "schema.h"

#include "binary.h"
#include "common/names.h"

#include <errno.h>
#include <jansson.h>

const char *const avro_kind_names[] = { "null",   "boolean", "int",    "long",  "float",
                                        "double", "bytes",   "string", "fixed", "enum",
                                        "record", "array",   "map",    "union" };

static const struct LogicalName {
    const char *name;
    AvroKind kind;
    Logical logical;
    int64_t per_millisecond;
} logical_names[] = {
    { "decimal", AVRO_BYTES, LOGICAL_DECIMAL, 0 },
    { "decimal", AVRO_FIXED, LOGICAL_DECIMAL, 0 },
    { "big-decimal", AVRO_BYTES, LOGICAL_BIG_DECIMAL, 0 },
    { "uuid", AVRO_FIXED, LOGICAL_UUID, 0 },
    { "date", AVRO_INT, LOGICAL_DATE, 0 },
    { "time-millis", AVRO_INT, LOGICAL_TIME, 1 },
    { "time-micros", AVRO_LONG, LOGICAL_TIME, 1000 },
    { "timestamp-millis", AVRO_LONG, LOGICAL_TIMESTAMP, 1 },
    { "timestamp-micros", AVRO_LONG, LOGICAL_TIMESTAMP, 1000 },
    { "timestamp-nanos", AVRO_LONG, LOGICAL_TIMESTAMP, 1000000 },
    { "local-timestamp-millis", AVRO_LONG, LOGICAL_TIMESTAMP, 1 },
    { "local-timestamp-micros", AVRO_LONG, LOGICAL_TIMESTAMP, 1000 },
    { "local-timestamp-nanos", AVRO_LONG, LOGICAL_TIMESTAMP, 1000000 },
    { 0 },
};

typedef struct Named {
    const char *full_name;
    AvroType *type;
    struct Named *next;
} Named;

typedef struct SchemaParser {
    TrCall *call;
    bool with_defaults;
    Named *named;
    size_t depth;
    const char *fault;
} SchemaParser;

static void *refuse(SchemaParser *parser, const char *before, const char *name, const char *after)
{
    parser->fault =
        tr_c_string(parser->call, tr_printf(parser->call, "%s\"%.200s\"%s", before, name, after));
    return NULL;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static const char *keep_text(SchemaParser *parser, const char *text)
{
    return tr_c_string(parser->call, tr_string(parser->call, text));
}

static const char *qualify(SchemaParser *parser, const char *space, const char *name)
{
    if (strchr(name, '.') || !*space)
        return keep_text(parser, name);
    return tr_c_string(parser->call, tr_printf(parser->call, "%s.%s", space, name));
}

static AvroType *find_named(const SchemaParser *parser, const char *full_name)
{
    for (const Named *named = parser->named; named; named = named->next) {
        if (strcmp(named->full_name, full_name) == 0)
            return named->type;
    }
    return NULL;
}

/* Changes `space` to the namespace of the types inside. */
static bool define(SchemaParser *parser, AvroType *type, const json_t *json, const char **space)
{
    const char *name = text_at(json, "name"), *own_space = text_at(json, "namespace");
    if (!name)
        return refuse(parser, "a type ", type->name, " has no name");
    const char *full_name = qualify(parser, own_space ? own_space : *space, name);
    Named *named = tr_alloc(parser->call, sizeof *named);
    if (!named)
        return false;
    *named = (Named){ full_name, type, parser->named };
    parser->named = named;
    const char *dot = strrchr(full_name, '.');
    type->name = dot ? dot + 1 : full_name;
    *space = tr_c_string(parser->call,
                         tr_text(parser->call, full_name, dot ? (size_t)(dot - full_name) : 0));
    return true;
}

/* As the specification asks, an annotation that is unknown or invalid is ignored. */
static void annotate(AvroType *type, const json_t *json)
{
    const char *name = text_at(json, "logicalType");
    const struct LogicalName *row = logical_names;
    while (name && row->name && (row->kind != type->kind || strcmp(row->name, name) != 0))
        row++;
    json_int_t precision = json_integer_value(json_object_get(json, "precision"));
    json_int_t scale = json_integer_value(json_object_get(json, "scale"));
    bool is_decimal = precision > 0 && precision <= INT32_MAX && scale >= 0 && scale <= precision;
    if (!name || (row->logical == LOGICAL_DECIMAL && !is_decimal) ||
        (row->logical == LOGICAL_UUID && type->size != 16))
        return;
    type->logical = row->logical;
    type->per_millisecond = row->per_millisecond;
    type->precision = (int32_t)precision;
    type->scale = (int32_t)scale;
}

/* ---- Defaults ---- */

static bool put_default(Encoded *out, const AvroType *type, json_t *json);

/* JSON spells each byte as the character of that number. */
static bool put_default_bytes(Encoded *out, const AvroType *type, const json_t *json)
{
    const uint8_t *text = (const uint8_t *)json_string_value(json);
    size_t length = json_string_length(json), count = 0;
    for (size_t i = 0; i < length; i++) {
        if (text[i] > 0xC3)
            return false;
        count += (text[i] & 0xC0) != 0x80;
    }
    if (type->kind == AVRO_BYTES)
        put_long(out, (int64_t)count);
    for (size_t i = 0; i < length; i++) {
        uint8_t byte = text[i];
        if (byte >= 0x80)
            byte = (uint8_t)(byte << 6 | (text[++i] & 0x3F));
        put_fixed(out, &byte, 1);
    }
    return text && (type->kind == AVRO_BYTES || count == type->size);
}

static bool put_default_items(Encoded *out, const AvroType *type, json_t *json)
{
    if (type->kind == AVRO_MAP ? !json_is_object(json) : !json_is_array(json))
        return false;
    for (size_t i = 0; i < json_array_size(json); i++) {
        put_long(out, 1);
        if (!put_default(out, type->item, json_array_get(json, i)))
            return false;
    }
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        put_long(out, 1);
        put_bytes(out, json_object_iter_key(at), strlen(json_object_iter_key(at)));
        if (!put_default(out, type->item, json_object_iter_value(at)))
            return false;
    }
    put_long(out, 0);
    return true;
}

static bool put_default_record(Encoded *out, const AvroType *type, json_t *json)
{
    for (size_t i = 0; json_is_object(json) && i < type->count; i++) {
        const AvroMember *field = &type->members[i];
        json_t *value = field->type ? json_object_get(json, field->name) : NULL;
        if (value ? !put_default(out, field->type, value) : field->fallback.type == TR_NULL)
            return false;
        if (!value)
            put_fixed(out, field->fallback.as.text, field->fallback.length);
    }
    return json_is_object(json);
}

/* The first branch or symbol that fits. */
static bool put_default_choice(Encoded *out, const AvroType *type, json_t *json)
{
    const char *symbol = json_string_value(json);
    for (size_t i = 0, start = out->length; i < type->count; i++, out->length = start) {
        put_long(out, (int64_t)i);
        if (type->kind == AVRO_UNION ? put_default(out, type->members[i].type, json)
                                     : symbol && strcmp(symbol, type->members[i].name) == 0)
            return true;
    }
    return false;
}

static bool put_default(Encoded *out, const AvroType *type, json_t *json)
{
    switch (type->kind) {
    case AVRO_NULL:
        return json_is_null(json);
    case AVRO_BOOLEAN:
        put_fixed(out, json_is_true(json) ? "\1" : "", 1);
        return json_is_boolean(json);
    case AVRO_INT:
    case AVRO_LONG:
        put_long(out, json_integer_value(json));
        return json_is_integer(json);
    case AVRO_FLOAT:
    case AVRO_DOUBLE:
        put_real(out, json_number_value(json), type->kind == AVRO_FLOAT);
        return json_is_number(json);
    case AVRO_STRING:
        put_bytes(out, json_string_value(json), json_string_length(json));
        return json_is_string(json);
    case AVRO_BYTES:
    case AVRO_FIXED:
        return put_default_bytes(out, type, json);
    case AVRO_RECORD:
        return put_default_record(out, type, json);
    case AVRO_ARRAY:
    case AVRO_MAP:
        return put_default_items(out, type, json);
    default:
        return put_default_choice(out, type, json);
    }
}

/* Old schemas often have a default of the wrong type, which counts as none. */
static void read_default(SchemaParser *parser, AvroMember *field, json_t *json)
{
    Encoded out = { 0 };
    if (put_default(&out, field->type, json))
        field->fallback = tr_bytes(parser->call, out.length ? out.bytes : "", out.length);
    if (out.no_memory)
        tr_fail(parser->call, "out of memory");
    free(out.bytes);
}

/* ---- Types ---- */

static AvroType *parse_type(SchemaParser *parser, const json_t *json, const char *space);

static bool parse_field(SchemaParser *parser, AvroMember *field, const json_t *json,
                        const char *space)
{
    const json_t *aliases = json_object_get(json, "aliases");
    field->alias_count = json_array_size(aliases);
    field->aliases = alloc_zeroed(parser->call, field->alias_count, sizeof(const char *));
    field->type = parse_type(parser, json_object_get(json, "type"), space);
    if (!field->aliases || !field->type)
        return false;
    for (size_t i = 0; i < field->alias_count; i++)
        field->aliases[i] = keep_text(parser, json_string_value(json_array_get(aliases, i)));
    if (parser->with_defaults && json_object_get(json, "default"))
        read_default(parser, field, json_object_get(json, "default"));
    return true;
}

static bool parse_members(SchemaParser *parser, AvroType *type, const json_t *list,
                          const char *space)
{
    if (!json_is_array(list))
        return refuse(parser, "", type->name, " lacks its list of fields or symbols");
    type->count = json_array_size(list);
    type->members = alloc_zeroed(parser->call, type->count, sizeof *type->members);
    for (size_t i = 0; type->members && i < type->count; i++) {
        const json_t *json = json_array_get(list, i);
        AvroMember *member = &type->members[i];
        if (type->kind == AVRO_UNION) {
            if (json_is_array(json))
                return refuse(parser, "a ", "union", " lies directly in another");
            if (!(member->type = parse_type(parser, json, space)))
                return false;
            continue;
        }
        const char *name =
            type->kind == AVRO_ENUM ? json_string_value(json) : text_at(json, "name");
        if (!name)
            return refuse(parser, "a member of ", type->name, " has no name");
        member->name = keep_text(parser, name);
        if (type->kind == AVRO_RECORD && !parse_field(parser, member, json, space))
            return false;
    }
    return type->members != NULL;
}

static bool finish_record(SchemaParser *parser, AvroType *type)
{
    TrField *columns = alloc_zeroed(parser->call, type->count, sizeof *columns);
    size_t values = 1;
    for (size_t i = 0; columns && i < type->count; i++) {
        size_t inside = type->members[i].type->empty_values;
        values = values && inside ? values + inside : 0;
        columns[i].name = type->members[i].name;
    }
    if (values > MOST_AVRO_FIELDS)
        return refuse(parser, "", type->name, " has too many fields");
    type->empty_values = values;
    type->columns = columns;
    return columns && names_clean(parser->call, columns, type->count);
}

static bool parse_parts(SchemaParser *parser, AvroType *type, const json_t *json, const char *space)
{
    const json_t *size = json_object_get(json, "size");
    switch (type->kind) {
    case AVRO_FIXED:
        if (!json_is_integer(size) || json_integer_value(size) < 0)
            return refuse(parser, "a ", "fixed", " has no size");
        type->size = (uint64_t)json_integer_value(size);
        type->empty_values = type->size == 0;
        return define(parser, type, json, &space);
    case AVRO_ENUM:
        if (text_at(json, "default"))
            type->fallback = keep_text(parser, text_at(json, "default"));
        return define(parser, type, json, &space) &&
               parse_members(parser, type, json_object_get(json, "symbols"), space);
    case AVRO_RECORD:
        return define(parser, type, json, &space) &&
               parse_members(parser, type, json_object_get(json, "fields"), space) &&
               finish_record(parser, type);
    case AVRO_ARRAY:
    case AVRO_MAP:
        type->item = parse_type(
            parser, json_object_get(json, type->kind == AVRO_MAP ? "values" : "items"), space);
        return type->item != NULL;
    case AVRO_UNION:
        return parse_members(parser, type, json, space);
    default:
        type->empty_values = type->kind == AVRO_NULL;
        return true;
    }
}

static AvroType *parse_type(SchemaParser *parser, const json_t *json, const char *space)
{
    const char *name = json_is_object(json) ? text_at(json, "type") : json_string_value(json);
    if (!name && !json_is_array(json))
        return refuse(parser, "a ", "type", " is missing");
    AvroKind kind = name ? AVRO_NULL : AVRO_UNION;
    while (kind < AVRO_UNION && strcmp(name, avro_kind_names[kind]) != 0)
        kind++;
    if (name && strcmp(name, "error") == 0)
        kind = AVRO_RECORD;
    if (name && (kind == AVRO_UNION || (kind > AVRO_STRING && json_is_string(json)))) {
        AvroType *type = find_named(parser, qualify(parser, space, name));
        type = type ? type : find_named(parser, name);
        return type ? type : refuse(parser, "the type ", name, " is not defined");
    }
    if (parser->depth == DEEPEST_AVRO)
        return refuse(parser, "a ", avro_kind_names[kind], " is nested deeper than 200 levels");
    AvroType *type = tr_alloc(parser->call, sizeof *type);
    if (!type)
        return NULL;
    *type = (AvroType){ .kind = kind, .name = avro_kind_names[kind] };
    parser->depth++;
    bool parsed = parse_parts(parser, type, json, space);
    parser->depth--;
    annotate(type, json);
    return parsed ? type : NULL;
}

AvroType *avro_parse(TrCall *call, TrValue text, bool with_defaults, const char **fault)
{
    SchemaParser parser = { call, with_defaults, .fault = "out of memory" };
    json_error_t error;
    errno = 0;
    json_t *json = json_loadb(text.as.text, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    AvroType *type = NULL;
    if (errno == ENOMEM) /* Jansson may drop characters then, and go on. */
        tr_fail(call, "out of memory");
    else if (json)
        type = parse_type(&parser, json, "");
    else
        refuse(&parser, "it is not JSON: ", error.text, "");
    json_decref(json);
    *fault = parser.fault;
    return type;
}

size_t avro_branch_count(const AvroType *type)
{
    size_t count = 0;
    for (size_t i = 0; i < type->count; i++)
        count += type->members[i].type->kind != AVRO_NULL;
    return count;
}

AvroType *avro_without_null(AvroType *type)
{
    if (type->kind != AVRO_UNION || type->count == 0 || avro_branch_count(type) > 1)
        return type;
    size_t i = 0;
    while (i + 1 < type->count && type->members[i].type->kind == AVRO_NULL)
        i++;
    return type->members[i].type;
}
