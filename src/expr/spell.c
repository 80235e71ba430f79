#include "expr/spell.h"

#include "value/cast.h"
#include "value/print.h"

/* A shared subexpression is printed at every use, which could be exponential without a limit. */
#define LONGEST_SPELLING 400

typedef struct Speller {
    Buffer *out;
    size_t end;
    size_t depth; /* Of bag operators. */
} Speller;

/* What stands before, between and after the args. */
typedef struct Form {
    const char *before;
    const char *between;
    const char *after;
} Form;

static const Form forms[EXPR_KIND_COUNT] = {
    [EXPR_OUTER] = { "outer(", "", ")" },
    [EXPR_FIELD] = { "", "", "." },
    [EXPR_TAIL] = { "", "", "." },
    [EXPR_TUPLE] = { "(", ", ", ")" },
    [EXPR_SPREAD] = { "", "", ".*" },
    [EXPR_LOOKUP] = { "", "", "#" },
    [EXPR_CAST] = { ")", "", "" },
    [EXPR_CALL] = { "(", ", ", ")" },
    [EXPR_NEGATE] = { "-", "", "" },
    [EXPR_ADD] = { "(", " + ", ")" },
    [EXPR_SUBTRACT] = { "(", " - ", ")" },
    [EXPR_MULTIPLY] = { "(", " * ", ")" },
    [EXPR_DIVIDE] = { "(", " / ", ")" },
    [EXPR_MODULO] = { "(", " % ", ")" },
    [EXPR_EQUAL] = { "(", " == ", ")" },
    [EXPR_NOT_EQUAL] = { "(", " != ", ")" },
    [EXPR_LESS] = { "(", " < ", ")" },
    [EXPR_LESS_EQUAL] = { "(", " <= ", ")" },
    [EXPR_GREATER] = { "(", " > ", ")" },
    [EXPR_GREATER_EQUAL] = { "(", " >= ", ")" },
    [EXPR_IN] = { "IN(", ", ", ")" },
    [EXPR_AND] = { "(", " AND ", ")" },
    [EXPR_OR] = { "(", " OR ", ")" },
    [EXPR_NOT] = { "NOT ", "", "" },
    [EXPR_IS_NULL] = { "(", "", " IS NULL)" },
    [EXPR_CHOICE] = { "CASE(", ", ", ")" },
    [EXPR_BAG_FILTER] = { "(FILTER ", "", " BY " },
    [EXPR_BAG_GENERATE] = { "(FOREACH ", "", " GENERATE " },
    [EXPR_BAG_ORDER] = { "(ORDER ", "", " BY " },
    [EXPR_BAG_DISTINCT] = { "(DISTINCT ", "", ")" },
    [EXPR_BAG_LIMIT] = { "(LIMIT ", " ", ")" },
    [EXPR_BAG_CROSS] = { "(CROSS ", ", ", ")" },
};

static void spell(Speller speller, const Expr *expr);

static void spell_constant(Buffer *out, Value value)
{
    const char *quote = type_is_text(value.type) ? "'" : "";
    buffer_add_text(out, value.type == TR_NULL ? "null" : quote);
    value_print(out, value);
    buffer_add_text(out, quote);
}

static void spell_place(Buffer *out, const Expr *expr)
{
    if (expr->type.name)
        buffer_add_text(out, expr->type.name);
    else
        buffer_printf(out, "$%zu", expr->index);
}

static void spell_item(Speller speller, const Item *item)
{
    buffer_add_text(speller.out, item->flatten ? "FLATTEN(" : "");
    spell(speller, item->expr);
    buffer_add_text(speller.out, item->flatten ? ")" : "");
    buffer_add_text(speller.out, item->descending ? " DESC" : "");
}

static void spell_head(Speller speller, const Expr *expr)
{
    Buffer *out = speller.out;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        spell_constant(out, expr->value);
        break;
    case EXPR_COLUMN:
        if (speller.depth > 0)
            buffer_add_text(out, "tuple");
        else
            spell_place(out, expr);
        break;
    case EXPR_SCALAR:
        buffer_printf(out, "scalar(%s)", expr->type.name ? expr->type.name : "");
        break;
    case EXPR_CAST:
        buffer_add_text(out, expr->index == CAST_TENTATIVE ? "(try " : "(");
        field_print_type(out, &expr->type);
        break;
    case EXPR_CALL:
        buffer_add_text(out, expr->binding->function->name);
        break;
    default:
        break;
    }
}

static void spell_tail(Speller speller, const Expr *expr)
{
    Buffer *out = speller.out;
    if (expr->kind == EXPR_FIELD)
        spell_place(out, expr);
    if (expr->kind == EXPR_TAIL)
        buffer_printf(out, "($%zu ..)", expr->index);
    if (expr->kind == EXPR_LOOKUP)
        spell_constant(out, expr->value);
    speller.depth++;
    for (size_t i = 0; i < expr->inner.count && out->length < speller.end; i++) {
        buffer_add_text(out, i ? ", " : "");
        spell_item(speller, &expr->inner.at[i]);
    }
    if (expr->kind == EXPR_BAG_ORDER && expr->index)
        buffer_printf(out, " LIMIT %zu", expr->index);
    buffer_add_text(out, expr->inner.count ? ")" : "");
}

static void spell(Speller speller, const Expr *expr)
{
    Buffer *out = speller.out;
    if (out->length >= speller.end || out->failed) {
        buffer_add_text(out, "...");
        return;
    }
    spell_head(speller, expr);
    Form form = forms[expr->kind];
    if (!form.before)
        return;
    buffer_add_text(out, form.before);
    Speller for_args = speller;
    for_args.depth -= expr->kind == EXPR_OUTER;
    for (size_t i = 0; i < expr->arg_count; i++) {
        buffer_add_text(out, i ? form.between : "");
        bool is_last_shown = out->length >= speller.end;
        spell(for_args, expr->args[i]);
        if (is_last_shown)
            break;
    }
    buffer_add_text(out, form.after);
    spell_tail(speller, expr);
}

void expr_spell(Buffer *out, const Expr *expr)
{
    item_spell(out, &(Item){ .expr = expr });
}

void item_spell(Buffer *out, const Item *item)
{
    spell_item((Speller){ out, out->length + LONGEST_SPELLING, 0 }, item);
}
