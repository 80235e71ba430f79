#include "gather.h"

#include "common/decimals.h"
#include "common/names.h"
#include "plugin.h"

typedef struct Planner {
    TrCall *call;
    const Settings *settings;
    Gathered *last;
} Planner;

static bool plan(Planner *planner, Gathered *column, const TrField *field, const char *name);

static Gathered *new_columns(TrCall *call, size_t count)
{
    Gathered *columns = calloc(count ? count : 1, sizeof *columns);
    if (!columns)
        tr_fail(call, "out of memory");
    return columns;
}

static bool add_children(Planner *planner, Gathered *column, size_t count)
{
    column->children = new_columns(planner->call, count);
    column->count = column->children ? count : 0;
    return column->children != NULL;
}

/* A name loses the prefix that a JOIN or a FLATTEN gave it, unless it would then be repeated. */
static const char *stored_name(const TrField *tuple, size_t index)
{
    const char *name = tuple->fields[index].name;
    const char *colon = name ? strrchr(name, ':') : NULL;
    for (size_t i = 0; colon && i < tuple->count; i++) {
        const char *other = i == index ? NULL : tuple->fields[i].name;
        const char *other_colon = other ? strrchr(other, ':') : NULL;
        if (other && strcmp(other_colon ? other_colon + 1 : other, colon + 1) == 0)
            return name;
    }
    return colon ? colon + 1 : name;
}

static bool plan_members(Planner *planner, Gathered *column, const TrField *tuple)
{
    TrField *named = tr_alloc(planner->call, (tuple->count + 1) * sizeof *named);
    if (!named || !add_children(planner, column, tuple->count))
        return false;
    for (size_t i = 0; i < tuple->count; i++)
        named[i] = (TrField){ .name = stored_name(tuple, i) };
    bool going = names_clean(planner->call, named, tuple->count);
    for (size_t i = 0; going && i < tuple->count; i++)
        going = plan(planner, &column->children[i], &tuple->fields[i], named[i].name);
    return going;
}

static bool plan_list(Planner *planner, Gathered *column, const TrField *bag)
{
    TrField tuple = { .type = TR_TUPLE, .fields = bag->fields, .count = bag->count };
    /* Under our name, only what would load back with the same schema. */
    const TrField *only = bag->count == 1 ? bag->fields : NULL;
    column->unwraps =
        only && (is_orc_storage(planner->call)
                     ? !planner->settings->keeps_tuples
                     : only->type != TR_TUPLE && (!only->name || strcmp(only->name, "value") == 0));
    return add_children(planner, column, 1) &&
           plan(planner, column->children, column->unwraps ? only : &tuple, column->name);
}

static bool plan(Planner *planner, Gathered *column, const TrField *field, const char *name)
{
    static const Kind kinds[] = {
        [TR_NULL] = KIND_BINARY,
        [TR_BOOLEAN] = KIND_BOOLEAN,
        [TR_INT] = KIND_INT,
        [TR_LONG] = KIND_LONG,
        [TR_FLOAT] = KIND_FLOAT,
        [TR_DOUBLE] = KIND_DOUBLE,
        [TR_DATETIME] = KIND_TIMESTAMP,
        [TR_BYTEARRAY] = KIND_BINARY,
        [TR_CHARARRAY] = KIND_STRING,
        [TR_BIGINTEGER] = KIND_DECIMAL,
        [TR_BIGDECIMAL] = KIND_DECIMAL,
        [TR_MAP] = KIND_MAP,
        [TR_TUPLE] = KIND_STRUCT,
        [TR_BAG] = KIND_LIST,
    };
    static const TrField text = { .type = TR_CHARARRAY };
    static const TrField untyped = { .type = TR_BYTEARRAY };
    *column = (Gathered){ .kind = kinds[field->type], .type = field->type, .name = name };
    if (planner->last) {
        column->id = planner->last->id + 1;
        planner->last->next = column;
    }
    planner->last = column;
    if (field->type == TR_MAP)
        return add_children(planner, column, 2) && plan(planner, column->children, &text, name) &&
               plan(planner, column->children + 1, field->fields ? field->fields : &untyped, name);
    if (field->type != TR_TUPLE && field->type != TR_BAG)
        return true;
    if (!field->fields) {
        if (column->id)
            tr_fail(planner->call, "the fields of \"%s\" are unknown, and a file must list them",
                    name);
        else
            tr_fail(planner->call, "the relation has no schema, and a file must have one");
        tr_hint(planner->call, "Declare the fields with AS.");
        return false;
    }
    return field->type == TR_BAG ? plan_list(planner, column, field)
                                 : plan_members(planner, column, field);
}

Gathered *gather_plan(TrCall *call, const TrField *schema, const Settings *settings)
{
    Gathered *root = new_columns(call, 1);
    if (root && plan(&(Planner){ call, settings, NULL }, root, schema, ""))
        return root;
    gather_free(root);
    return NULL;
}

static void add_number(Gathered *column, int64_t number)
{
    bytes_add(&column->values, &number, sizeof number);
}

static void add_presence(Gathered *column, bool present)
{
    if (!present && !column->nulls++) {
        for (size_t i = 0; i < column->rows; i++)
            bytes_add_byte(&column->present, true);
    }
    if (column->nulls)
        bytes_add_byte(&column->present, present);
    column->rows++;
}

static bool add_fields(TrCall *call, Gathered *column, TrValue tuple)
{
    if (tuple.length > column->count) {
        tr_fail(call, "a tuple of \"%s\" has more fields than its schema", column->name);
        return false;
    }
    bool going = true;
    for (size_t i = 0; going && i < column->count; i++)
        going = gather_value(call, &column->children[i], tr_field(tuple, i));
    return going;
}

static bool add_list(TrCall *call, Gathered *column, TrValue bag)
{
    TrBagReader reader = tr_bag_read(call, bag);
    int64_t size = 0;
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader)); size++) {
        if (!gather_value(call, column->children, column->unwraps ? tr_field(*tuple, 0) : *tuple))
            return false;
    }
    add_number(column, size);
    return true;
}

static bool add_present(TrCall *call, Gathered *column, TrValue value)
{
    Unscaled unscaled;
    switch (column->kind) {
    case KIND_STRUCT:
        return add_fields(call, column, value);
    case KIND_LIST:
        return add_list(call, column, value);
    case KIND_MAP:
        add_number(column, value.length);
        for (size_t i = 0; i < 2 * (size_t)value.length; i++) {
            if (!gather_value(call, &column->children[i % 2], value.as.fields[i]))
                return false;
        }
        return true;
    case KIND_DECIMAL:
        if (!decimal_to_unscaled(call, value, DECIMAL_DIGITS,
                                 column->type == TR_BIGDECIMAL ? STORED_SCALE : 0, column->name,
                                 &unscaled))
            return false;
        bytes_add(&column->values, &unscaled, sizeof unscaled);
        return true;
    case KIND_STRING:
    case KIND_BINARY:
        bytes_add(&column->values, &value, sizeof value);
        return true;
    case KIND_BOOLEAN:
        bytes_add_byte(&column->values, value.as.integer != 0);
        return true;
    default:
        bytes_add(&column->values, &value.as, sizeof value.as);
        return true;
    }
}

bool gather_value(TrCall *call, Gathered *column, TrValue value)
{
    /* An untyped field may hold anything, which is stored as it prints. */
    if (value.type != column->type && value.type != TR_NULL)
        value = tr_cast(call, value, column->kind == KIND_BINARY ? TR_CHARARRAY : column->type);
    add_presence(column, value.type != TR_NULL);
    return value.type == TR_NULL || add_present(call, column, value);
}

static void free_below(Gathered *column)
{
    for (size_t i = 0; i < column->count; i++)
        free_below(&column->children[i]);
    free(column->children);
    bytes_free(&column->present);
    bytes_free(&column->values);
}

void gather_free(Gathered *root)
{
    if (root)
        free_below(root);
    free(root);
}
