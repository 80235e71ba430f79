#include "plan/bind/casters.h"

#include "plan/bind/expressions.h"
#include "plan/bind/types.h"

static bool same_caster(const Callee *a, const Callee *b)
{
    bool same = strcmp(a->name, b->name) == 0 && a->option_count == b->option_count;
    for (size_t i = 0; same && i < a->option_count; i++)
        same = strcmp(a->options[i], b->options[i]) == 0;
    return same;
}

void casters_join(Casters *casters, Casters more)
{
    casters->others |=
        more.others || (casters->own && more.own && !same_caster(casters->own, more.own));
    casters->own = more.own ? more.own : casters->own;
}

static bool holds_untyped(const Field *field)
{
    if (!type_is_complex(field->type))
        return field->type == TR_BYTEARRAY;
    bool holds = !field->fields;
    for (size_t i = 0; !holds && i < field->count; i++)
        holds = holds_untyped(&field->fields[i]);
    return holds;
}

Casters casters_of(const LoadSpec *load, const Field *schema)
{
    return holds_untyped(schema) ? (Casters){ load->caster, !load->caster } : (Casters){ 0 };
}

bool needs_caster(const Binder *binder, const Expr *cast)
{
    const Expr *operand = cast->args[0];
    return binder->lineage && binder->lineage->casters.own && operand->kind != EXPR_CONSTANT &&
           operand->type.type == TR_BYTEARRAY && cast->type.type != TR_BYTEARRAY;
}

const Expr *call_caster(Binder *binder, const Expr *cast)
{
    Casters casters = binder->lineage->casters;
    if (casters.others) {
        error_script(binder->err, cast->where,
                     "this untyped value may come from loaders that cast in different ways");
        error_hint(binder->err, "Declare the types of the fields after AS in each LOAD.");
        return NULL;
    }
    Callee callee = *casters.own;
    callee.where = cast->where;
    const char **options = GUARDED_ARRAY(binder->arena, const char *, ++callee.option_count);
    for (size_t i = 0; i + 1 < callee.option_count; i++)
        options[i] = callee.options[i];
    Buffer *type = GUARDED_NEW(binder->scratch, Buffer);
    guarded_defer(binder->scratch, buffer_release, type);
    field_print_type(type, &cast->type);
    guarded_check(binder->arena, type->failed ? NULL : type);
    options[callee.option_count - 1] = guarded_text(binder->arena, type->bytes, type->length);
    callee.options = options;
    const Expr *call =
        call_function(binder, callee, (ExprList){ .at = (const Expr **)cast->args, .count = 1 });
    if (!call)
        return NULL;
    Expr named = *call;
    named.type = cast->type;
    return build(binder, named);
}
