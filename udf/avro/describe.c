/* describe.c - from an Avro schema to Pig Latin's. */
#include "common/names.h"
#include "types.h"

typedef struct Describing {
    TrCall *call;
    const Arguments *arguments;
    const char *file;
    size_t fields;
    size_t depth;
} Describing;

TrType avro_scalar_type(const AvroType *type, Dialect dialect)
{
    static const TrType plain[] = { TR_NULL,      TR_BOOLEAN,  TR_INT,       TR_LONG,
                                    TR_FLOAT,     TR_DOUBLE,   TR_BYTEARRAY, TR_CHARARRAY,
                                    TR_BYTEARRAY, TR_CHARARRAY };
    if (type->logical == LOGICAL_DECIMAL || type->logical == LOGICAL_BIG_DECIMAL)
        return TR_BIGDECIMAL;
    if (type->logical == LOGICAL_NONE || dialect != DIALECT_TRUE_TYPES)
        return plain[type->kind];
    return type->logical == LOGICAL_DATE || type->logical == LOGICAL_TIMESTAMP ? TR_DATETIME
                                                                               : TR_CHARARRAY;
}

static bool refuse(const Describing *walk, const char *what, const char *hint)
{
    if (walk->file)
        tr_fail(walk->call, "the schema of \"%s\" %s", walk->file, what);
    else
        tr_fail(walk->call, "the Avro schema %s", what);
    if (hint)
        tr_hint(walk->call, hint);
    return false;
}

static TrField *add_fields(const Describing *walk, TrField *parent, TrType type, size_t count)
{
    TrField *fields = alloc_zeroed(walk->call, count, sizeof *fields);
    parent->type = type;
    parent->fields = fields;
    parent->count = count;
    return fields;
}

static bool describe(Describing *walk, AvroType *type, TrField *field);

static bool describe_record(Describing *walk, AvroType *type, TrField *field)
{
    if (type->is_open) {
        field->type = walk->arguments->dialect == DIALECT_PIGGYBANK ? TR_BYTEARRAY : TR_TUPLE;
        return walk->arguments->recursive ||
               refuse(walk, "is recursive", "Load it with AvroStorage('', '-r'), or with Avro().");
    }
    TrField *fields = add_fields(walk, field, TR_TUPLE, type->count);
    bool ok = fields != NULL;
    type->is_open = true;
    for (size_t i = 0; ok && i < type->count; i++) {
        fields[i].name = type->columns[i].name;
        ok = describe(walk, type->members[i].type, &fields[i]);
    }
    type->is_open = false;
    return ok;
}

static bool describe_union(Describing *walk, AvroType *type, TrField *field)
{
    if (walk->arguments->dialect != DIALECT_TRUE_TYPES) {
        field->type = TR_BYTEARRAY;
        for (size_t i = 0; i < type->count; i++) {
            if (type->members[i].type->kind >= AVRO_RECORD)
                return refuse(walk, "has a union of several types that are not all scalars",
                              "Load it with Avro(), which gives a tuple for such a union.");
        }
        return true;
    }
    TrField *fields = add_fields(walk, field, TR_TUPLE, avro_branch_count(type));
    for (size_t i = 0, member = 0; fields && i < type->count; i++) {
        if (type->members[i].type->kind == AVRO_NULL)
            continue;
        fields[member].name = tr_c_string(walk->call, tr_printf(walk->call, "member%zu", member));
        if (!describe(walk, type->members[i].type, &fields[member++]))
            return false;
    }
    return fields != NULL;
}

static const char *clean_name(const Describing *walk, const AvroType *type)
{
    return name_clean(walk->call, type->name, strlen(type->name), 0);
}

static bool describe_array(Describing *walk, AvroType *item, TrField *field)
{
    Dialect dialect = walk->arguments->dialect;
    bool is_record = item->kind == AVRO_RECORD;
    if (dialect == DIALECT_PIGGYBANK)
        field->tuple_name = is_record ? "ARRAY_ELEM" : "PIG_WRAPPER";
    if (dialect == DIALECT_BUILTIN && item->kind >= AVRO_RECORD && item->kind != AVRO_UNION)
        field->tuple_name = is_record ? clean_name(walk, item) : item->name;
    if (is_record) {
        bool ok = describe(walk, item, field);
        field->type = TR_BAG;
        return ok;
    }
    TrField *inside = add_fields(walk, field, TR_BAG, 1);
    if (inside)
        inside->name = dialect == DIALECT_TRUE_TYPES  ? "value"
                       : dialect == DIALECT_PIGGYBANK ? "ARRAY_ELEM"
                                                      : field->tuple_name;
    return inside && describe(walk, item, inside);
}

static bool describe_parts(Describing *walk, AvroType *type, TrField *field)
{
    switch (type->kind) {
    case AVRO_RECORD:
        return describe_record(walk, type, field);
    case AVRO_UNION:
        return describe_union(walk, type, field);
    case AVRO_ARRAY:
        return describe_array(walk, avro_without_null(type->item), field);
    case AVRO_MAP:
        field->type = TR_MAP;
        return walk->arguments->dialect == DIALECT_PIGGYBANK ||
               (add_fields(walk, field, TR_MAP, 1) &&
                describe(walk, type->item, (TrField *)field->fields));
    default:
        field->type = avro_scalar_type(type, walk->arguments->dialect);
        if (field->type == TR_NULL && !walk->file)
            field->type = TR_BYTEARRAY;
        return true;
    }
}

static bool describe(Describing *walk, AvroType *type, TrField *field)
{
    if (++walk->fields > MOST_AVRO_FIELDS || walk->depth == DEEPEST_AVRO)
        return refuse(walk, "is past the limit of 100,000 fields or 200 levels", NULL);
    walk->depth++;
    bool ok = describe_parts(walk, avro_without_null(type), field);
    walk->depth--;
    return ok;
}

const TrField *avro_describe(TrCall *call, const Arguments *arguments, AvroType *type,
                             const char *file)
{
    Describing walk = { call, arguments, file, 0, 0 };
    TrField *row = alloc_zeroed(call, 1, sizeof *row), *field = row;
    type = avro_without_null(type);
    if (row && type->kind != AVRO_RECORD && (field = add_fields(&walk, row, TR_TUPLE, 1)))
        field->name = arguments->dialect == DIALECT_TRUE_TYPES  ? "value"
                      : arguments->dialect == DIALECT_PIGGYBANK ? "FIELD"
                                                                : clean_name(&walk, type);
    return field && describe(&walk, type, field) ? row : NULL;
}
