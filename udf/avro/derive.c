/* derive.c - from a relation's schema to Avro's, as JSON. */
#include "common/names.h"
#include "types.h"

#include <jansson.h>

typedef struct UsedName {
    const char *name;
    const struct UsedName *next;
} UsedName;

typedef struct Deriving {
    TrCall *call;
    const Arguments *arguments;
    Encoded text;
    const UsedName *records;
    size_t record_count;
} Deriving;

#define TEXT(walk, ...) tr_c_string((walk)->call, tr_printf((walk)->call, __VA_ARGS__))

static void add(Deriving *walk, const char *text)
{
    put_fixed(&walk->text, text, strlen(text));
}

static bool check_name(const Deriving *walk, const char *name, bool dotted)
{
    bool at_start = true, valid = true;
    for (const char *at = name; valid && *at; at_start = *at++ == '.') {
        bool is_letter = *at == '_' || ((*at | 32) >= 'a' && (*at | 32) <= 'z');
        valid = is_letter || (!at_start && ((*at >= '0' && *at <= '9') || (dotted && *at == '.')));
    }
    if (valid && !at_start)
        return true;
    tr_fail(walk->call, "\"%s\" is not allowed as a name in Avro", name);
    if (strstr(name, "::"))
        tr_hint(walk->call, walk->arguments->dialect == DIALECT_BUILTIN
                                ? "Rename the field, or write :: as __ with AvroStorage('', '-d')."
                                : "Rename the field with AS.");
    return false;
}

/* Avro lets no two records share a name. */
static const char *record_name(Deriving *walk, const char *wish)
{
    size_t number = walk->record_count++;
    if (walk->arguments->dialect == DIALECT_PIGGYBANK)
        return TEXT(walk, "TUPLE_%zu", number);
    const char *name = wish;
    for (const UsedName *used = walk->records; used && *name;) {
        bool is_taken = strcmp(used->name, name) == 0;
        name = is_taken ? TEXT(walk, "%s_%zu", wish, number++) : name;
        used = is_taken ? walk->records : used->next;
    }
    UsedName *used = tr_alloc(walk->call, sizeof *used);
    if (used) {
        *used = (UsedName){ name, walk->records };
        walk->records = used;
    }
    return name;
}

static const TrField *field_names(Deriving *walk, const TrField *tuple, const char *record)
{
    const Arguments *arguments = walk->arguments;
    TrField *names = alloc_zeroed(walk->call, tuple->count, sizeof *names);
    for (size_t i = 0; names && i < tuple->count; i++) {
        const char *name = tuple->fields[i].name;
        if (!name && arguments->dialect != DIALECT_TRUE_TYPES)
            name =
                TEXT(walk, "%s_%zu", arguments->dialect == DIALECT_BUILTIN ? record : "FIELD", i);
        for (const char *at; name && arguments->double_colons && (at = strstr(name, "::"));)
            name = TEXT(walk, "%.*s__%s", (int)(at - name), name, at + 2);
        if (name && arguments->dialect != DIALECT_TRUE_TYPES && !check_name(walk, name, false))
            return NULL;
        names[i].name = name;
    }
    return names && (arguments->dialect == DIALECT_TRUE_TYPES ? names_clean : names_make_unique)(
                        walk->call, names, tuple->count)
               ? names
               : NULL;
}

/* ---- Piggybank's fieldN ---- */

/* The type of the field or the named type that "def:" names. */
static json_t *find_definition(json_t *json, const char *name)
{
    const char *own = json_string_value(json_object_get(json, "name"));
    json_t *type = json_object_get(json, "type");
    if (own && strcmp(own, name) == 0)
        return json_object_get(json, "fields") || json_object_get(json, "symbols") ||
                       json_object_get(json, "size")
                   ? json
                   : type;
    json_t *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(json); i++)
        found = find_definition(json_array_get(json, i), name);
    for (void *at = json_object_iter(json); !found && at; at = json_object_iter_next(json, at))
        found = find_definition(json_object_iter_value(at), name);
    return found;
}

static bool add_definition(Deriving *walk, const char *name)
{
    TrValue text = walk->arguments->definitions;
    json_t *all = text.length ? json_loadb(text.as.text, text.length, 0, NULL) : NULL;
    const char *dot = strrchr(name, '.');
    json_t *type = find_definition(all, dot ? dot + 1 : name);
    char *dumped = type ? json_dumps(type, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    bool found = dumped != NULL;
    if (found)
        add(walk, dumped);
    else
        tr_fail(walk->call, "\"%s\" is not defined by the option data or schema_file", name);
    free(dumped);
    json_decref(all);
    return found;
}

static bool add_type(Deriving *walk, const TrField *field, const char *name, bool nullable);

static bool add_choice(Deriving *walk, const TrField *field, const char *name, const char *choice)
{
    if (strcasecmp(choice, "NOTNULL") == 0)
        return add_type(walk, field, name, false);
    if (strncmp(choice, "def:", 4) == 0)
        return add_definition(walk, choice + 4);
    add(walk, strchr("{[\"", *choice) ? choice : TEXT(walk, "\"%s\"", choice));
    return true;
}

/* ---- Types ---- */

static bool add_record(Deriving *walk, const TrField *tuple, const char *wish)
{
    const Arguments *arguments = walk->arguments;
    bool is_row = walk->record_count == 0;
    if (!tuple->fields) {
        tr_fail(walk->call, "Avro needs the fields of %s, which has no schema",
                is_row ? "the relation" : TEXT(walk, "\"%s\"", wish));
        tr_hint(walk->call, "Declare them with AS.");
        return false;
    }
    const char *name = record_name(walk, wish), *dot = strrchr(name, '.');
    const TrField *names = field_names(walk, tuple, dot ? dot + 1 : name);
    const char *space = is_row ? arguments->name_space : NULL;
    if (!names || !check_name(walk, name, true) || (space && !check_name(walk, space, true)))
        return false;
    add(walk, TEXT(walk, "{\"type\":\"record\",\"name\":\"%s\",%s\"fields\":[", name,
                   space ? TEXT(walk, "\"namespace\":\"%s\",", space) : ""));
    for (size_t i = 0; i < tuple->count; i++) {
        const FieldChoice *choice = is_row ? arguments->choices : NULL;
        while (choice && choice->index != i)
            choice = choice->next;
        add(walk, TEXT(walk, "%s{\"name\":\"%s\",\"type\":", i ? "," : "", names[i].name));
        if (choice ? !add_choice(walk, &tuple->fields[i], names[i].name, choice->type)
                   : !add_type(walk, &tuple->fields[i], names[i].name, arguments->nullable))
            return false;
        add(walk, arguments->dialect == DIALECT_TRUE_TYPES ? ",\"default\":null}" : "}");
    }
    add(walk, "]}");
    return true;
}

/* Whether a bag is what an array of other things than records loads as. */
static bool is_plain_array(const Deriving *walk, const TrField *bag)
{
    if (!bag->fields || bag->count != 1 || bag->fields[0].type == TR_TUPLE)
        return false;
    if (walk->arguments->dialect == DIALECT_PIGGYBANK)
        return bag->tuple_name && strcmp(bag->tuple_name, "PIG_WRAPPER") == 0;
    return walk->arguments->dialect == DIALECT_TRUE_TYPES && bag->fields[0].name &&
           strcmp(bag->fields[0].name, "value") == 0;
}

static bool add_collection(Deriving *walk, const TrField *field, const char *name)
{
    static const TrField untyped = { .type = TR_BYTEARRAY };
    bool is_map = field->type == TR_MAP;
    add(walk, is_map ? "{\"type\":\"map\",\"values\":" : "{\"type\":\"array\",\"items\":");
    bool ok = is_map || is_plain_array(walk, field)
                  ? add_type(walk, field->fields ? field->fields : &untyped, name,
                             walk->arguments->nullable)
                  : add_record(walk, field, name);
    add(walk, "}");
    return ok;
}

static bool add_type(Deriving *walk, const TrField *field, const char *name, bool nullable)
{
    static const char *const plain[] = { "bytes",  "boolean", "int",   "long",  "float",
                                         "double", "long",    "bytes", "string" };
    const Arguments *arguments = walk->arguments;
    bool ok = true;
    add(walk, nullable ? "[\"null\"," : "");
    if (field->type == TR_TUPLE)
        ok = add_record(walk, field, name);
    else if (field->type == TR_BAG || field->type == TR_MAP)
        ok = add_collection(walk, field, name);
    else if (field->type == TR_BIGDECIMAL || field->type == TR_BIGINTEGER)
        add(walk, TEXT(walk,
                       "{\"type\":\"bytes\",\"logicalType\":\"decimal\",\"precision\":%d,"
                       "\"scale\":%d}",
                       arguments->precision, field->type == TR_BIGDECIMAL ? arguments->scale : 0));
    else if (field->type == TR_DATETIME && arguments->dialect == DIALECT_TRUE_TYPES)
        add(walk, "{\"type\":\"long\",\"logicalType\":\"timestamp-millis\"}");
    else
        add(walk, TEXT(walk, "\"%s\"", plain[field->type]));
    add(walk, nullable ? "]" : "");
    return ok;
}

TrValue avro_derive(TrCall *call, const Arguments *arguments, const TrField *rows)
{
    if (arguments->writer_schema.type != TR_NULL)
        return arguments->writer_schema;
    Deriving walk = { .call = call, .arguments = arguments };
    /* Piggybank writes a lone field as the row itself. */
    bool is_bare = arguments->dialect == DIALECT_PIGGYBANK && rows->fields && rows->count == 1 &&
                   !arguments->choices;
    bool ok = is_bare ? add_type(&walk, rows->fields, "FIELD", arguments->nullable)
                      : add_record(&walk, rows, arguments->record_name);
    TrValue text = !ok                   ? tr_null()
                   : walk.text.no_memory ? tr_fail(call, "out of memory")
                                         : tr_text(call, walk.text.bytes, walk.text.length);
    free(walk.text.bytes);
    return text;
}
