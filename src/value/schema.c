#include "value/schema.h"

bool field_same_type(const Field *a, const Field *b)
{
    if (a->type != b->type)
        return false;
    if (!type_is_complex(a->type) || (!a->fields && !b->fields))
        return true;
    if (!a->fields || !b->fields || a->count != b->count)
        return false;
    for (size_t i = 0; i < a->count; i++) {
        if (!field_same_type(&a->fields[i], &b->fields[i]))
            return false;
    }
    return true;
}

Type type_common(Type a, Type b)
{
    if (a == b || b == TR_BYTEARRAY)
        return a;
    if (a == TR_BYTEARRAY)
        return b;
    if (type_is_number(a) && type_is_number(b))
        return a > b ? a : b;
    return TR_NULL;
}

static void print_members(Buffer *out, const Field *field, char open, char close)
{
    buffer_add_byte(out, open);
    for (size_t i = 0; field->fields && i < field->count; i++) {
        if (i > 0)
            buffer_add_byte(out, ',');
        field_print(out, &field->fields[i]);
    }
    buffer_add_byte(out, close);
}

static void print_name(Buffer *out, const char *name)
{
    if (name)
        buffer_printf(out, "%s: ", name);
}

void field_print(Buffer *out, const Field *field)
{
    print_name(out, field->name);
    field_print_type(out, field);
}

void field_print_type(Buffer *out, const Field *field)
{
    switch (field->type) {
    case TR_TUPLE:
        print_members(out, field, '(', ')');
        break;
    case TR_BAG:
        buffer_add_byte(out, '{');
        /* An empty name marks a bag of which a function has not even declared the tuple. */
        bool is_bare = field->tuple_name && !field->tuple_name[0];
        print_name(out, is_bare ? NULL : field->tuple_name);
        if (!is_bare || field->fields)
            print_members(out, field, '(', ')');
        buffer_add_byte(out, '}');
        break;
    case TR_MAP:
        buffer_add_text(out, "map[");
        if (field->fields)
            field_print_type(out, field->fields);
        buffer_add_byte(out, ']');
        break;
    default:
        buffer_add_text(out, type_name(field->type == TR_NULL ? TR_BYTEARRAY : field->type));
    }
}

void schema_print(Buffer *out, const Field *schema)
{
    print_members(out, schema, '{', '}');
}
