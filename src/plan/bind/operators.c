/* operators.c - the operators, and the types that they give their operands. */
#include "plan/bind/expressions.h"
#include "plan/bind/types.h"
#include "value/cast.h"

static const ExprKind operations[] = {
    [AST_ADD] = EXPR_ADD,
    [AST_SUBTRACT] = EXPR_SUBTRACT,
    [AST_MULTIPLY] = EXPR_MULTIPLY,
    [AST_DIVIDE] = EXPR_DIVIDE,
    [AST_MODULO] = EXPR_MODULO,
    [AST_EQUAL] = EXPR_EQUAL,
    [AST_NOT_EQUAL] = EXPR_NOT_EQUAL,
    [AST_LESS] = EXPR_LESS,
    [AST_LESS_EQUAL] = EXPR_LESS_EQUAL,
    [AST_GREATER] = EXPR_GREATER,
    [AST_GREATER_EQUAL] = EXPR_GREATER_EQUAL,
    [AST_NOT] = EXPR_NOT,
    [AST_AND] = EXPR_AND,
    [AST_OR] = EXPR_OR,
};

typedef struct Operands {
    const Expr *left;
    const Expr *right;
} Operands;

static bool bind_operands(const Scope *scope, const AstNode *node, Operands *operands)
{
    operands->left = bind_expr(scope, node->items[0]);
    operands->right = operands->left ? bind_expr(scope, node->items[1]) : NULL;
    return operands->right != NULL;
}

static bool either_is(Operands operands, Type type)
{
    return operands.left->type.type == type || operands.right->type.type == type;
}

static bool is_bracketed_constant(const Expr *expr)
{
    return expr->kind == EXPR_CONSTANT && expr->value.type == TR_TUPLE && expr->value.length == 1;
}

/* The repair for two operands that do not go together. */
static void hint_operands(Error *err, Operands operands)
{
    bool has_number =
        type_is_number(operands.left->type.type) || type_is_number(operands.right->type.type);
    if (either_is(operands, TR_BAG))
        error_hint(err, "A bag holds many values. Reduce it with a function such as SUM or MAX, or "
                        "work on each of its tuples with FOREACH or FILTER in a nested block.");
    else if (is_bracketed_constant(operands.left) || is_bracketed_constant(operands.right))
        error_hint(err, "A lone constant in parentheses is a tuple. Drop the parentheses.");
    else if (either_is(operands, TR_CHARARRAY) && either_is(operands, TR_DATETIME))
        error_hint(err, "Convert the text with ToDate.");
    else if (either_is(operands, TR_CHARARRAY) && has_number)
        error_hint(err, "Text is never converted implicitly. Cast one side, as in (int)x or "
                        "(chararray)n.");
}

/* ---- Arithmetic ---- */

static bool is_numeric(const Expr *expr)
{
    return type_is_number(expr->type.type) || expr->type.type == TR_BYTEARRAY;
}

const Expr *bind_negation(const Scope *scope, const AstNode *node)
{
    const Expr *operand = bind_expr(scope, node->items[0]);
    if (!operand)
        return NULL;
    if (!is_numeric(operand)) {
        error_script(scope->binder->err, node->span, "cannot negate a value of type %s",
                     type_text(&operand->type).text);
        hint_operands(scope->binder->err, (Operands){ operand, operand });
        return NULL;
    }
    Field type = field_of(operand->type.type == TR_BYTEARRAY ? TR_DOUBLE : operand->type.type);
    return build_unary(scope->binder, EXPR_NEGATE, type, node->span,
                       coerce(scope->binder, operand, type));
}

static void refuse_arithmetic(Error *err, const AstNode *node, Operands operands)
{
    error_script(err, node->span, "cannot apply %s to %s and %s", node->text,
                 type_text(&operands.left->type).text, type_text(&operands.right->type).text);
    if (is_numeric(operands.left) && is_numeric(operands.right))
        error_hint(err, "%% works on whole numbers. Cast to int or long first.");
    if (either_is(operands, TR_DATETIME))
        error_hint(err, "Use functions such as AddDuration and DaysBetween.");
    hint_operands(err, operands);
    if (node->kind == AST_ADD && either_is(operands, TR_CHARARRAY))
        error_hint(err, "Join texts with CONCAT(a, b).");
}

const Expr *bind_arithmetic(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    Operands operands;
    if (!bind_operands(scope, node, &operands))
        return NULL;
    Type type = TR_NULL;
    if (is_numeric(operands.left) && is_numeric(operands.right))
        type = type_common(operands.left->type.type, operands.right->type.type);
    if (type == TR_BYTEARRAY)
        type = TR_DOUBLE;
    bool whole = type == TR_INT || type == TR_LONG || type == TR_BIGINTEGER;
    if (type == TR_NULL || (node->kind == AST_MODULO && !whole)) {
        refuse_arithmetic(binder->err, node, operands);
        return NULL;
    }
    return build_binary(binder, operations[node->kind], type, node->span,
                        coerce(binder, operands.left, field_of(type)),
                        coerce(binder, operands.right, field_of(type)));
}

/* ---- Comparisons ---- */

/* The type that both sides are given. Two tuples or two maps are compared as they are. */
static bool comparison_type(Binder *binder, Operands operands, bool ordered, Span where,
                            Field *type)
{
    const Field *left = &operands.left->type;
    const Field *right = &operands.right->type;
    if (left->type == right->type) {
        *type = field_of(left->type);
    } else if (!merge_types(binder->arena, left, right, (MergeRule){ 0 }, type)) {
        error_script(binder->err, where, "cannot compare %s with %s", type_text(left).text,
                     type_text(right).text);
        hint_operands(binder->err, operands);
        return false;
    }
    if (type->type == TR_BAG) {
        error_script(binder->err, where, "cannot compare bags");
        return error_hint(binder->err, "Use IS NULL, IsEmpty or DIFF.");
    }
    if (ordered &&
        (type_is_complex(type->type) || left->type == TR_BOOLEAN || right->type == TR_BOOLEAN)) {
        error_script(binder->err, where, "a %s is neither less nor greater than another",
                     type_name(type->type));
        return error_hint(binder->err, "Only == and != apply to it.");
    }
    return true;
}

static const Expr *compare(Binder *binder, ExprKind kind, Operands operands, Span where)
{
    Field type;
    bool ordered = kind != EXPR_EQUAL && kind != EXPR_NOT_EQUAL;
    if (!operands.right || !comparison_type(binder, operands, ordered, where, &type))
        return NULL;
    return build_binary(binder, kind, TR_BOOLEAN, where, coerce(binder, operands.left, type),
                        coerce(binder, operands.right, type));
}

const Expr *bind_comparison(const Scope *scope, const AstNode *node)
{
    Operands operands;
    if (!bind_operands(scope, node, &operands))
        return NULL;
    return compare(scope->binder, operations[node->kind], operands, node->span);
}

/* Each item is compared in its common type with the subject, so there is one EXPR_IN for each type.
 */
const Expr *bind_in(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    const Expr *subject = bind_expr(scope, node->items[0]);
    if (!subject)
        return NULL;
    ExprList *lists = GUARDED_ARRAY(binder->scratch, ExprList, TYPE_COUNT);
    for (size_t i = 1; i < node->count; i++) {
        const Expr *item = bind_expr(scope, node->items[i]);
        Field type;
        if (!item ||
            !comparison_type(binder, (Operands){ subject, item }, false, item->where, &type))
            return NULL;
        ExprList *list = &lists[type.type];
        if ((!list->count && !list_add(binder, list, coerce(binder, subject, type))) ||
            !list_add(binder, list, coerce(binder, item, type)))
            return NULL;
    }
    ExprList tests = { 0 };
    for (size_t type = 0; type < TYPE_COUNT; type++) {
        if (lists[type].count &&
            !list_add(binder, &tests, build_test(binder, EXPR_IN, node->span, lists[type])))
            return NULL;
    }
    return tests.count == 1 ? tests.at[0] : build_test(binder, EXPR_OR, node->span, tests);
}

const Expr *bind_matches(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    ExprList args = { 0 };
    for (size_t i = 0; i < node->count; i++) {
        const Expr *arg = bind_expr(scope, node->items[i]);
        if (arg && !type_is_text(arg->type.type)) {
            error_script(binder->err, node->items[i]->span,
                         "MATCHES needs a chararray, but this is of type %s",
                         type_text(&arg->type).text);
            if (!type_is_complex(arg->type.type))
                error_hint(binder->err, "Cast it with (chararray).");
            return NULL;
        }
        if (!list_add(binder, &args, arg))
            return NULL;
    }
    return call_builtin(binder, BUILTIN("MATCHES"), args, node->span);
}

const Expr *bind_is_null(const Scope *scope, const AstNode *node)
{
    return build_unary(scope->binder, EXPR_IS_NULL, field_of(TR_BOOLEAN), node->span,
                       bind_expr(scope, node->items[0]));
}

const Expr *bind_logic(const Scope *scope, const AstNode *node)
{
    ExprList operands = { 0 };
    for (size_t i = 0; i < node->count; i++) {
        const Expr *operand = bind_condition(scope, node->items[i], "an operand of AND, OR or NOT");
        if (!list_add(scope->binder, &operands, operand))
            return NULL;
    }
    return build_test(scope->binder, operations[node->kind], node->span, operands);
}

/* ---- Choices ---- */

static bool is_result(ExprList args, size_t index)
{
    return index % 2 == 1 || index + 1 == args.count;
}

/* A constant map declares no type for its values. It takes that of another result if they all have
 * it, so that a default does not make a typed map untyped. */
static void type_constant_maps(Binder *binder, ExprList args)
{
    const Field *typed = NULL;
    for (size_t i = 1; i < args.count && !typed; i++) {
        if (args.at[i]->type.type == TR_MAP && args.at[i]->type.fields)
            typed = &args.at[i]->type;
    }
    for (size_t i = 1; i < args.count && typed; i++) {
        const Expr *map = args.at[i];
        if (map->kind == EXPR_CONSTANT && map->type.type == TR_MAP &&
            value_conforms(map->value, typed))
            args.at[i] = expr_constant(binder->arena, map->value,
                                       field_named(*typed, map->type.name), map->where);
    }
}

/* `args` are those of an EXPR_CHOICE. It takes its name from the first result. */
static const Expr *choose(Binder *binder, ExprList args, Span where)
{
    type_constant_maps(binder, args);
    const Expr *first = args.at[1];
    Field type = first->type;
    MergeRule rule = { .yields = { first->kind == EXPR_CONSTANT } };
    for (size_t i = 2; i < args.count; i++) {
        if (!is_result(args, i))
            continue;
        const Expr *result = args.at[i];
        rule.yields[1] = result->kind == EXPR_CONSTANT || !result->type.fields;
        if (!merge_types(binder->arena, &type, &result->type, rule, &type)) {
            error_script(binder->err, where, "the results have different types: %s and %s",
                         type_text(&type).text, type_text(&result->type).text);
            if (!type_is_complex(type.type))
                hint_operands(binder->err, (Operands){ first, result });
            return NULL;
        }
        rule.yields[0] &= result->kind == EXPR_CONSTANT;
    }
    for (size_t i = 1; i < args.count; i++) {
        if (is_result(args, i))
            args.at[i] = coerce(binder, args.at[i], type);
    }
    return build(binder, (Expr){ EXPR_CHOICE, field_named(type, first->type.name), where,
                                 .args = args.at, .arg_count = args.count });
}

const Expr *bind_bincond(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    ExprList args = { 0 };
    if (!list_add(binder, &args, bind_condition(scope, node->items[0], "the condition before ?")) ||
        !list_add(binder, &args, bind_expr(scope, node->items[1])) ||
        !list_add(binder, &args, bind_expr(scope, node->items[2])))
        return NULL;
    return choose(binder, args, node->span);
}

const Expr *bind_case(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    const Expr *subject = node->items[0] ? bind_expr(scope, node->items[0]) : NULL;
    if (node->items[0] && !subject)
        return NULL;
    ExprList args = { 0 };
    for (size_t i = 1; i + 1 < node->count; i += 2) {
        const AstNode *when = node->items[i];
        const Expr *condition =
            subject ? compare(binder, EXPR_EQUAL, (Operands){ subject, bind_expr(scope, when) },
                              when->span)
                    : bind_condition(scope, when, "the condition after WHEN");
        if (!list_add(binder, &args, condition) ||
            !list_add(binder, &args, bind_expr(scope, node->items[i + 1])))
            return NULL;
    }
    const AstNode *otherwise = node->items[node->count - 1];
    AstNode null = { .kind = AST_NULL, .span = node->span };
    if (!list_add(binder, &args, bind_expr(scope, otherwise ? otherwise : &null)))
        return NULL;
    return choose(binder, args, node->span);
}

/* ---- Casts ---- */

static void refuse_cast(Error *err, Span where, const Field *from, const Field *to)
{
    error_script(err, where, "cannot cast %s to %s", type_text(from).text, type_text(to).text);
    if (to->type == TR_DATETIME)
        error_hint(err, "Use ToDate.");
    else if (from->type == TR_DATETIME)
        error_hint(err, "Use ToString, ToUnixTime or ToMilliSeconds.");
    else if (from->type == TR_BAG && to->type != TR_BAG)
        error_hint(err, "Reduce the bag with a function such as MAX, or FLATTEN it first.");
    else if (from->type == TR_TUPLE && to->type != TR_TUPLE)
        error_hint(err, "Pick one of its fields, as in t.$0.");
}

const Expr *bind_cast(const Scope *scope, const AstNode *node)
{
    Binder *binder = scope->binder;
    Field type;
    const Expr *operand = bind_expr(scope, node->items[1]);
    if (!operand || !bind_type(binder, node->items[0], &type))
        return NULL;
    if (type.type == operand->type.type && !type_is_complex(type.type))
        return coerce(binder, operand, type);
    if (!cast_is_allowed(&operand->type, &type)) {
        refuse_cast(binder->err, node->span, &operand->type, &type);
        return NULL;
    }
    return build_unary(binder, EXPR_CAST, field_named(type, operand->type.name), node->span,
                       operand);
}
