#include "shape.h"

#include "bytes.h"
#include "common/names.h"

typedef struct Mapping {
    TrCall *call;
    bool pig_types;
} Mapping;

static bool shape_value(const Mapping *mapping, const Element *element, Shape *shape);
static bool shape_field(const Mapping *mapping, const Element *element, Shape *shape);

static bool has_columns(const Element *element)
{
    for (size_t i = 0; i < element->count; i++) {
        if (has_columns(&element->children[i]))
            return true;
    }
    return element->physical != PHYSICAL_GROUP;
}

static bool is_list(const Element *element)
{
    return element->logical == LOGICAL_LIST && element->count == 1 &&
           element->children->repetition == REPEATED;
}

static bool is_map(const Element *element)
{
    const Element *pairs = element->children;
    return element->logical == LOGICAL_MAP && element->count == 1 &&
           pairs->repetition == REPEATED && (pairs->count == 1 || pairs->count == 2);
}

static bool is_struct(const Element *element)
{
    return element->count && !is_list(element) && !is_map(element);
}

static bool add_children(const Mapping *mapping, Shape *shape, size_t count)
{
    shape->children = new_array(mapping->call, count + 1, sizeof(Shape));
    shape->field.count = count;
    return shape->children;
}

static bool gather_fields(const Mapping *mapping, Shape *shape)
{
    TrField *fields = new_array(mapping->call, shape->field.count, sizeof(TrField));
    for (size_t i = 0; fields && i < shape->field.count; i++)
        fields[i] = shape->children[i].field;
    shape->field.fields = fields;
    return fields &&
           (shape->field.type == TR_MAP || names_clean(mapping->call, fields, shape->field.count));
}

static bool shape_members(const Mapping *mapping, const Element *group, Shape *shape)
{
    if (!add_children(mapping, shape, group->count))
        return false;
    for (size_t i = 0; i < group->count; i++) {
        if (!shape_field(mapping, &group->children[i], &shape->children[i]))
            return false;
    }
    return gather_fields(mapping, shape);
}

/* `item` is `items` itself in the older forms, and otherwise its one child. */
static bool shape_bag(const Mapping *mapping, const Element *items, const Element *item,
                      Shape *shape)
{
    shape->field.type = TR_BAG;
    shape->items = items;
    if (mapping->pig_types && items->count) {
        /* Apache Pig stores a tuple that has no name as "bag". */
        if (strcmp(items->name, "bag") != 0)
            shape->field.tuple_name =
                name_clean(mapping->call, items->name, strlen(items->name), 0);
        return shape_members(mapping, items, shape);
    }
    if (is_struct(item) && (item == items || item->repetition != REPEATED))
        return shape_members(mapping, item, shape);
    if (!add_children(mapping, shape, 1) ||
        !(item == items ? shape_value : shape_field)(mapping, item, shape->children))
        return false;
    shape->children->field.name = mapping->pig_types ? item->name : "value";
    return gather_fields(mapping, shape);
}

/* The specification's rules for lists that were written before it settled on three levels. */
static const Element *list_item(const Element *list)
{
    const Element *items = list->children;
    size_t length = strlen(list->name);
    bool is_item = items->count != 1 || items->children->repetition == REPEATED ||
                   strcmp(items->name, "array") == 0 ||
                   (strncmp(items->name, list->name, length) == 0 &&
                    strcmp(items->name + length, "_tuple") == 0);
    return is_item ? items : items->children;
}

static bool shape_map(const Mapping *mapping, const Element *pairs, Shape *shape)
{
    if (pairs->count == 1)
        return shape_bag(mapping, pairs, pairs->children, shape);
    shape->field.type = TR_MAP;
    shape->items = pairs;
    if (!add_children(mapping, shape, 1) ||
        !shape_field(mapping, &pairs->children[1], &shape->children[0]) ||
        !shape_field(mapping, &pairs->children[0], &shape->children[1]))
        return false;
    shape->children->field.name = NULL;
    return gather_fields(mapping, shape);
}

/* One occurrence of the element, even if it is repeated. A group with no columns is null. */
static bool shape_value(const Mapping *mapping, const Element *element, Shape *shape)
{
    *shape = (Shape){ .field.name = element->name, .definition = element->definition };
    if (!has_columns(element))
        return true;
    if (is_list(element))
        return shape_bag(mapping, element->children, list_item(element), shape);
    if (is_map(element))
        return shape_map(mapping, element->children, shape);
    if (is_struct(element)) {
        shape->field.type = TR_TUPLE;
        return shape_members(mapping, element, shape);
    }
    shape->column = column_type(element, mapping->pig_types);
    shape->field.type = shape->column.type;
    return true;
}

static bool shape_field(const Mapping *mapping, const Element *element, Shape *shape)
{
    if (element->repetition != REPEATED || !has_columns(element))
        return shape_value(mapping, element, shape);
    *shape = (Shape){ .field.name = element->name, .definition = element->definition - 1 };
    return shape_bag(mapping, element, element, shape);
}

const Shape *shape_of_rows(TrCall *call, const Element *root, bool pig_types)
{
    Shape *shape = new_array(call, 1, sizeof *shape);
    if (!shape)
        return NULL;
    shape->field.type = TR_TUPLE;
    return shape_members(&(Mapping){ call, pig_types }, root, shape) ? shape : NULL;
}
