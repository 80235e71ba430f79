#include "layout.h"

#include "bytes.h"
#include "common/decimals.h"
#include "common/names.h"

typedef struct Builder {
    TrCall *call;
    Layout *layout;
    bool pig_lists;
    int32_t scale;
} Builder;

static bool lay_out(Builder *builder, const TrField *field, Element *element, unsigned depth);

/* Optional children, which the caller may make otherwise. */
static Element *add_children(Builder *builder, Element *group, size_t count)
{
    group->physical = PHYSICAL_GROUP;
    group->count = count;
    group->children = new_array(builder->call, count, sizeof(Element));
    builder->layout->element_count += count;
    for (size_t i = 0; group->children && i < count; i++)
        group->children[i] = (Element){ .repetition = OPTIONAL,
                                        .definition = group->definition + 1,
                                        .repeats = group->repeats,
                                        .column = builder->layout->column_count };
    return group->children;
}

static Element *add_items(Builder *builder, Element *group, Logical logical, const char *name)
{
    Element *items = add_children(builder, group, 1);
    group->logical = logical;
    if (items) {
        items->name = name;
        items->repetition = REPEATED;
        items->repeats++;
    }
    return items;
}

static const char *last_part(const char *name)
{
    const char *colon = name ? strrchr(name, ':') : NULL;
    return colon ? colon + 1 : name;
}

/* "sales::day" is stored as "day", unless another field would be too. */
static const char *stored_name(const Builder *builder, const TrField *tuple, size_t index)
{
    const char *name = tuple->fields[index].name, *tail = last_part(name);
    if (!name)
        return name_clean(builder->call, "", 0, index);
    if (builder->pig_lists || tail == name)
        return name;
    for (size_t i = 0; i < tuple->count; i++) {
        if (i != index && tuple->fields[i].name && !strcmp(last_part(tuple->fields[i].name), tail))
            return name_clean(builder->call, name, strlen(name), index);
    }
    return tail;
}

static bool lay_out_members(Builder *builder, const TrField *tuple, Element *group, unsigned depth)
{
    TrField *names = new_array(builder->call, tuple->count, sizeof *names);
    if (!names || !add_children(builder, group, tuple->count))
        return false;
    for (size_t i = 0; i < tuple->count; i++) {
        if (!(names[i].name = stored_name(builder, tuple, i)))
            return false;
    }
    if (!names_make_unique(builder->call, names, tuple->count))
        return false;
    for (size_t i = 0; i < tuple->count; i++) {
        group->children[i].name = names[i].name;
        if (!lay_out(builder, &tuple->fields[i], &group->children[i], depth + 1))
            return false;
    }
    return true;
}

/* A bag of one field is a list of plain values if it loads back so, and otherwise of structs. */
static bool lay_out_bag(Builder *builder, const TrField *bag, Element *list, unsigned depth)
{
    const char *name = !builder->pig_lists ? "list" : bag->tuple_name ? bag->tuple_name : "bag";
    Element *items = add_items(builder, list, LOGICAL_LIST, name);
    if (items && builder->pig_lists)
        return lay_out_members(builder, bag, items, depth + 1);
    Element *item = items ? add_children(builder, items, 1) : NULL;
    if (!item)
        return false;
    item->name = "element";
    const TrField *first = bag->fields;
    if (bag->count == 1 && first->type != TR_TUPLE &&
        (!first->name || !strcmp(first->name, "value")))
        return lay_out(builder, first, item, depth + 2);
    return lay_out_members(builder, bag, item, depth + 2);
}

static bool lay_out_map(Builder *builder, const TrField *map, Element *group, unsigned depth)
{
    static const TrField text = { .type = TR_CHARARRAY }, untyped = { .type = TR_BYTEARRAY };
    Element *pairs = add_items(builder, group, LOGICAL_MAP, "key_value");
    Element *pair = pairs ? add_children(builder, pairs, 2) : NULL;
    if (!pair)
        return false;
    pair[0].name = "key";
    pair[0].repetition = REQUIRED;
    pair[0].definition--;
    pair[1].name = "value";
    return lay_out(builder, &text, &pair[0], depth + 2) &&
           lay_out(builder, map->fields ? map->fields : &untyped, &pair[1], depth + 2);
}

static bool lay_out(Builder *builder, const TrField *field, Element *element, unsigned depth)
{
    static const struct {
        Physical physical;
        Logical logical;
    } scalars[] = {
        [TR_NULL] = { PHYSICAL_BYTES, LOGICAL_NONE },
        [TR_BOOLEAN] = { PHYSICAL_BOOLEAN, LOGICAL_NONE },
        [TR_INT] = { PHYSICAL_INT32, LOGICAL_NONE },
        [TR_LONG] = { PHYSICAL_INT64, LOGICAL_NONE },
        [TR_FLOAT] = { PHYSICAL_FLOAT, LOGICAL_NONE },
        [TR_DOUBLE] = { PHYSICAL_DOUBLE, LOGICAL_NONE },
        [TR_DATETIME] = { PHYSICAL_INT64, LOGICAL_TIMESTAMP },
        [TR_BYTEARRAY] = { PHYSICAL_BYTES, LOGICAL_NONE },
        [TR_CHARARRAY] = { PHYSICAL_BYTES, LOGICAL_STRING },
        [TR_BIGINTEGER] = { PHYSICAL_FIXED, LOGICAL_DECIMAL },
        [TR_BIGDECIMAL] = { PHYSICAL_FIXED, LOGICAL_DECIMAL },
    };
    element->column = builder->layout->column_count;
    if (depth > DEEPEST_SCHEMA) {
        tr_fail(builder->call, "the schema is nested too deeply");
        return false;
    }
    if (field->type == TR_MAP)
        return lay_out_map(builder, field, element, depth);
    if (field->type > TR_MAP && (!field->fields || !field->count)) {
        tr_fail(builder->call, "it must know the fields of %s%s%s", depth ? "\"" : "",
                depth ? element->name : "the rows", depth ? "\"" : "");
        tr_hint(builder->call, "Give them names and types with AS, or with a cast.");
        return false;
    }
    if (field->type > TR_MAP)
        return (field->type == TR_BAG ? lay_out_bag : lay_out_members)(builder, field, element,
                                                                       depth);
    element->physical = scalars[field->type].physical;
    element->logical = scalars[field->type].logical;
    if (element->logical == LOGICAL_DECIMAL) {
        element->length = sizeof(Unscaled);
        element->precision = MOST_UNSCALED_DIGITS;
        element->scale = field->type == TR_BIGDECIMAL ? builder->scale : 0;
    }
    builder->layout->column_count++;
    return true;
}

const Layout *layout_of(TrCall *call, const TrField *schema, bool pig_lists, int32_t scale)
{
    Layout *layout = new_array(call, 1, sizeof *layout);
    if (!layout)
        return NULL;
    layout->root.name = "schema";
    layout->element_count = 1;
    TrField row = { .type = TR_TUPLE, .fields = schema->fields, .count = schema->count };
    return lay_out(&(Builder){ call, layout, pig_lists, scale }, &row, &layout->root, 0) ? layout
                                                                                         : NULL;
}
