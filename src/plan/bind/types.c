#include "plan/bind/types.h"

#include "value/cast.h"

bool add_prefix(Binder *binder, const char *prefix, const char **name, Span where)
{
    if (!prefix || !*name)
        return true;
    if (strlen(prefix) + strlen("::") + strlen(*name) > LONGEST_FIELD_NAME) {
        error_script(binder->err, where, "a field's name grows past %d bytes with its prefixes",
                     LONGEST_FIELD_NAME);
        return error_hint(binder->err, "Give the fields short names with FOREACH ... AS first.");
    }
    *name = guarded_printf(binder->arena, "%s::%s", prefix, *name);
    return true;
}

bool check_width(Binder *binder, size_t count, Span where)
{
    return count <= MOST_FIELDS ||
           error_script(binder->err, where, "this makes more than %d fields", MOST_FIELDS);
}

/* Stops counting at the limit, since shared parts can make the full count exponential. */
static bool fits(const Field *type, size_t levels, size_t *room)
{
    if (!type_is_complex(type->type))
        return true;
    if (levels == 0)
        return false;
    for (size_t i = 0; type->fields && i < type->count; i++) {
        if (*room == 0)
            return false;
        --*room;
        if (!fits(&type->fields[i], levels - 1, room))
            return false;
    }
    return true;
}

bool check_type_size(Binder *binder, const Field *type, Span where)
{
    size_t room = MOST_FIELDS;
    if (fits(type, DEEPEST_VALUE, &room))
        return true;
    if (room == 0)
        return check_width(binder, SIZE_MAX, where);
    return error_script(binder->err, where,
                        "tuples, bags and maps are nested more than %d levels deep", DEEPEST_VALUE);
}

/* ---- Declared types ---- */

static bool read_type(Binder *binder, const AstNode *node, Field *type);

static bool read_simple_type(Binder *binder, const AstNode *node, Field *type)
{
    for (Type candidate = TR_BOOLEAN; !type_is_complex(candidate); candidate++) {
        if (strcmp(type_name(candidate), node->text) == 0) {
            *type = field_of(candidate);
            return true;
        }
    }
    return error_script(binder->err, node->span, "there is no type \"%s\"", node->text);
}

static bool read_tuple_type(Binder *binder, const AstNode *node, Field *type)
{
    Field *fields = node->count ? GUARDED_ARRAY(binder->arena, Field, node->count) : NULL;
    Table names = { .arena = binder->scratch };
    for (size_t i = 0; i < node->count; i++) {
        const AstNode *field = node->items[i];
        if (!read_type(binder, field, &fields[i]))
            return false;
        if (fields[i].name && table_put(&names, NULL, fields[i].name)->number++) {
            error_script(binder->err, field->span, "duplicate field name \"%s\"", fields[i].name);
            return error_hint(binder->err, "Give each field of a schema its own name.");
        }
    }
    *type = field_holding(TR_TUPLE, fields, node->count);
    return true;
}

static bool read_type(Binder *binder, const AstNode *node, Field *type)
{
    if (node->kind == AST_SIMPLE_TYPE)
        return read_simple_type(binder, node, type);
    if (node->kind == AST_TUPLE_TYPE)
        return read_tuple_type(binder, node, type);

    Field inside = field_of(TR_BYTEARRAY);
    if (node->count && !read_type(binder, node->items[0], &inside))
        return false;
    inside.name = node->text;
    if (node->kind == AST_FIELD) {
        *type = inside;
    } else if (node->kind == AST_BAG_TYPE) {
        *type = field_holding(TR_BAG, inside.fields, inside.count);
        type->tuple_name = node->text;
    } else if (node->count) {
        *type = field_holding(TR_MAP, guarded_copy(binder->arena, &inside, sizeof inside), 1);
    } else {
        *type = field_of(TR_MAP);
    }
    return true;
}

bool bind_type(Binder *binder, const AstNode *node, Field *type)
{
    return read_type(binder, node, type) && check_type_size(binder, type, node->span);
}

/* Scalars, maps, tuples and bags each have their own counter. A name that the list already uses is
 * skipped. */
static void name_by_type(Binder *binder, Field *type)
{
    if (!type->fields)
        return;
    Field *fields = guarded_copy(binder->arena, type->fields, type->count * sizeof *fields);
    type->fields = fields;
    Table taken = { .arena = binder->scratch };
    for (size_t i = 0; i < type->count; i++) {
        name_by_type(binder, &fields[i]);
        if (fields[i].name)
            table_put(&taken, NULL, fields[i].name)->number++;
    }
    size_t counts[TYPE_COUNT] = { 0 };
    for (size_t i = 0; type->type != TR_MAP && i < type->count; i++) {
        if (fields[i].name)
            continue;
        const char *stem = type_is_complex(fields[i].type) ? type_name(fields[i].type) : "val";
        size_t number = counts[type_is_complex(fields[i].type) ? fields[i].type : TR_NULL]++;
        const char *name = guarded_printf(binder->arena, "%s_%zu", stem, number);
        fields[i].name = table_get(&taken, NULL, name).number ? NULL : name;
    }
}

bool bind_schema(Binder *binder, const AstNode *as, Field *schema)
{
    if (!bind_type(binder, as, schema))
        return false;
    name_by_type(binder, schema);
    return true;
}

static bool refuse_declaration(Binder *binder, const Field *declared, const Field *given,
                               Span where)
{
    error_script(binder->err, where, "AS declares %s for a value of type %s",
                 type_text(declared).text, type_text(given).text);
    if (declared->type == given->type)
        return error_detail(binder->err, "It has %zu fields, and AS lists %zu.", given->count,
                            declared->count);
    return error_detail(binder->err, "A type in AS is a cast, and there is none from %s to %s.",
                        type_name(given->type), type_name(declared->type));
}

bool apply_declaration(Binder *binder, const Field *declared, const Field *given, Span where,
                       Field *result)
{
    bool same_kind = declared->type == given->type;
    bool adds_nothing = declared->type == TR_BYTEARRAY || (same_kind && !declared->fields);
    *result = adds_nothing ? *given : *declared;
    result->name = declared->name ? declared->name : given->name;
    if (adds_nothing)
        return true;
    if (!same_kind)
        return cast_is_allowed(given, declared) ||
               refuse_declaration(binder, declared, given, where);
    if (!given->fields)
        return true;
    if (declared->count != given->count)
        return refuse_declaration(binder, declared, given, where);

    Field *fields = GUARDED_ARRAY(binder->arena, Field, declared->count);
    result->fields = fields;
    if (!result->tuple_name)
        result->tuple_name = given->tuple_name;
    for (size_t i = 0; i < declared->count; i++) {
        if (!apply_declaration(binder, &declared->fields[i], &given->fields[i], where, &fields[i]))
            return false;
    }
    return true;
}

/* ---- Merging ---- */

static Field merge_parts(GuardedArena *arena, const Field *a, const Field *b, MergeRule rule)
{
    bool stays_untyped = (a->type == TR_BYTEARRAY && !rule.yields[0]) ||
                         (b->type == TR_BYTEARRAY && !rule.yields[1]);
    Field merged;
    if (stays_untyped || !merge_types(arena, a, b, rule, &merged))
        return field_named(field_of(TR_BYTEARRAY), a->name ? a->name : b->name);
    return merged;
}

static bool merge_insides(GuardedArena *arena, const Field *a, const Field *b, MergeRule rule,
                          Field *merged)
{
    *merged = field_of(a->type);
    if (rule.exact && !field_same_type(a, b))
        return true;
    if (!a->fields || !b->fields) {
        if (a->type != TR_MAP && rule.yields[a->fields ? 1 : 0])
            *merged = a->fields ? *a : *b;
        return true;
    }
    if (a->count != b->count)
        return false;
    Field *fields = GUARDED_ARRAY(arena, Field, a->count);
    for (size_t i = 0; i < a->count; i++)
        fields[i] = merge_parts(arena, &a->fields[i], &b->fields[i], rule);
    *merged = field_holding(a->type, fields, a->count);
    merged->tuple_name = a->tuple_name ? a->tuple_name : b->tuple_name;
    return true;
}

bool merge_types(GuardedArena *arena, const Field *a, const Field *b, MergeRule rule, Field *merged)
{
    Field result;
    if (a->type == TR_BYTEARRAY || b->type == TR_BYTEARRAY) {
        result = a->type == TR_BYTEARRAY ? *b : *a;
    } else if (type_is_complex(a->type) || type_is_complex(b->type)) {
        if (a->type != b->type || !merge_insides(arena, a, b, rule, &result))
            return false;
    } else {
        result = field_of(type_common(a->type, b->type));
        if (result.type == TR_NULL)
            return false;
        if (a->type == b->type && (may_hold_unknown(a) || may_hold_unknown(b)))
            result = field_holding_unknown(result);
    }
    *merged = field_named(result, a->name ? a->name : b->name);
    return true;
}

TypeText type_text(const Field *type)
{
    Buffer text = { 0 };
    if (type->type == TR_TUPLE || type->type == TR_BAG)
        buffer_printf(&text, "%s ", type_name(type->type));
    field_print_type(&text, type);
    TypeText result;
    int room = sizeof result.text - sizeof "...";
    snprintf(result.text, sizeof result.text, "%.*s%s", room,
             text.failed ? type_name(type->type) : buffer_text(&text),
             text.length > (size_t)room ? "..." : "");
    buffer_free(&text);
    return result;
}
