/* Local improvements to a NODE_COMPUTE: constant folding, removing needless steps, ordering
 * conditions, and common subexpression elimination. */
#include "expr/generator.h"
#include "optimize/passes.h"
#include "optimize/transform.h"
#include "value/encode/hash.h"

/* ---- Shortcuts ---- */

static const Expr *pick_from_tuple(Graph *graph, const Expr *field)
{
    const Expr *tuple = field->args[0];
    if (!expr_is_plain_tuple(graph, tuple) || expr_facts(graph, tuple).impure)
        return NULL;
    return field->index < tuple->arg_count ? tuple->args[field->index]
                                           : expr_null(graph, field->type);
}

static const Expr *sort_only_the_top(Graph *graph, const Expr *limit)
{
    const Expr *order = limit->args[0];
    const Expr *count = limit->args[1];
    if (order->kind != EXPR_BAG_ORDER || order->index || count->kind != EXPR_CONSTANT ||
        count->value.type == TR_NULL || count->value.as.integer <= 0)
        return NULL;
    Expr *top = expr_clone(graph, order);
    top->index = (size_t)count->value.as.integer;
    return top;
}

static const Expr *(*const shortcuts[EXPR_KIND_COUNT])(Graph *, const Expr *) = {
    [EXPR_FIELD] = pick_from_tuple,
    [EXPR_BAG_LIMIT] = sort_only_the_top,
};

/* ---- Folding ---- */

/* A value that might hold a bag is left alone, since a large one would not outlive its workspace.
 */
static bool can_fold(Graph *graph, const Expr *expr)
{
    Type type = expr->type.type;
    if (expr->arg_count == 0 || expr->kind == EXPR_OUTER || expr->kind == EXPR_SPREAD ||
        type_is_complex(type) || type == TR_BYTEARRAY)
        return false;
    for (size_t i = 0; i < expr->arg_count; i++) {
        if (expr->args[i]->kind != EXPR_CONSTANT)
            return false;
    }
    return !expr_facts(graph, expr).impure;
}

/* What fails or meets bad data is left for the run, to be reported if a row really needs it. */
const Expr *expr_fold(Graph *graph, const Expr *expr)
{
    Workspace workspace;
    workspace_open(&workspace, graph->settings);
    Context context;
    context_open(&context, &workspace);
    Value value = expr_evaluate(expr, &(ExprGlobals){ 0 }, &context, graph->arena->plain);
    bool clean = !context_failed(&context) && context.warnings.count == 0;
    context_close(&context);
    workspace_close(&workspace);
    return clean ? expr_constant(graph->arena, value, expr->type, expr->where) : NULL;
}

/* ---- Sharing ---- */

static uint64_t mix(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}

static uint64_t hash_expr(const Expr *expr)
{
    uint64_t hash = mix(expr->kind + 64 * (expr->type.type + 16 * expr->index), expr->args,
                        expr->arg_count * sizeof *expr->args);
    for (size_t i = 0; i < expr->inner.count; i++)
        hash = mix(hash, &expr->inner.at[i].expr, sizeof(Expr *));
    if (expr->binding)
        hash = mix(hash, &expr->binding->function, sizeof(TrFunction *));
    Value value = expr->value;
    return type_has_bytes(value.type) ? mix(hash, value.as.text, value.length)
                                      : mix(hash, &value.as, sizeof value.as);
}

static bool same_constant(Value a, Value b)
{
    if (a.type != b.type || a.length != b.length)
        return false;
    return type_has_bytes(a.type) ? bytes_compare(a.as.text, a.length, b.as.text, b.length) == 0
                                  : a.as.integer == b.as.integer;
}

/* A function may read its options and the names in its schema, so only those without are alike. */
static bool same_binding(const Binding *a, const Binding *b)
{
    return a == b || (a && b && a->builtin && a->function == b->function && !a->function->schema &&
                      !a->callee.option_count && !b->callee.option_count);
}

static bool same_inner(Items a, Items b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        if (a.at[i].expr != b.at[i].expr || a.at[i].flatten != b.at[i].flatten ||
            a.at[i].width != b.at[i].width || a.at[i].keeps_rest != b.at[i].keeps_rest ||
            a.at[i].descending != b.at[i].descending)
            return false;
    }
    return a.count == b.count;
}

static bool same_expr(const Expr *a, const Expr *b)
{
    size_t args_size = a->arg_count * sizeof *a->args;
    return a->kind == b->kind && a->index == b->index && a->relation == b->relation &&
           a->arg_count == b->arg_count &&
           bytes_compare(a->args, args_size, b->args, args_size) == 0 &&
           same_constant(a->value, b->value) && same_binding(a->binding, b->binding) &&
           same_inner(a->inner, b->inner) && a->type.type == b->type.type &&
           (a->type.fields == b->type.fields || field_same_type(&a->type, &b->type));
}

static const Expr *share(Graph *graph, PointerMap *known, const Expr *expr)
{
    if (expr_facts(graph, expr).impure)
        return expr;
    uint64_t hash = hash_expr(expr);
    const Expr *twin = pointer_map_get(known, known, hash);
    if (twin && same_expr(twin, expr))
        return twin;
    pointer_map_put(known, known, hash, expr);
    return expr;
}

static const Expr *simplify(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    Graph *graph = transform->graph;
    const Expr *simpler = shortcuts[expr->kind] ? shortcuts[expr->kind](graph, expr) : NULL;
    if (!simpler && can_fold(graph, expr))
        simpler = expr_fold(graph, expr);
    expr = simpler ? simpler : expr;
    /* Each of the statements that were fused must count its own bad data. */
    return expr_may_count(expr) ? expr : share(graph, transform->data, expr);
}

static const Expr *only_share(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    return share(transform->graph, transform->data, expr);
}

/* ---- The node ---- */

/* Within a statement, a condition without a call goes before those with one, if none of them can
 * count bad data. It is cheaper, and a source may take it. */
static void put_cheap_conditions_first(Graph *graph, Node *node)
{
    size_t first_call = 0; /* The conditions from here to the one in hand may be overtaken. */
    const FusedStep *step = node->fused;
    for (size_t i = 0; i < node->condition_count; i++) {
        for (; step && step < node->fused + node->fused_count && step->conditions <= i; step++)
            first_call = i;
        const Expr *condition = node->conditions[i];
        ExprFacts facts = expr_facts(graph, condition);
        if (facts.counts || facts.impure) {
            first_call = i + 1;
        } else if (!facts.calls) {
            memmove(node->conditions + first_call + 1, node->conditions + first_call,
                    (i - first_call) * sizeof(Expr *));
            node->conditions[first_call++] = condition;
        }
    }
}

/* FLATTEN of a tuple that is made on the spot is just its fields. */
static void open_tuples(Graph *graph, Node *node)
{
    const Item *items = node->items;
    size_t count = node->item_count;
    node->item_count = 0;
    node->items = NULL;
    for (const Item *item = items; item < items + count; item++) {
        const Expr *expr = item->expr;
        bool opens =
            item->flatten && expr_is_plain_tuple(graph, expr) && item->width == expr->arg_count;
        if (!opens)
            GUARDED_PUSH(graph->arena, node->items, node->item_count, *item);
        for (size_t i = 0; opens && i < expr->arg_count; i++)
            GUARDED_PUSH(graph->arena, node->items, node->item_count,
                         (Item){ .expr = expr->args[i] });
    }
}

void share_equal_parts(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        PointerMap known = { .arena = graph->scratch };
        Transform sharing = { .graph = graph, .after = only_share, .data = &known };
        transform_node(&sharing, graph->nodes[i]);
    }
}

void simplify_node(Graph *graph, Node *node)
{
    PointerMap known = { .arena = graph->arena };
    Transform transform = { .graph = graph, .after = simplify, .data = &known };
    transform_node(&transform, node);
    put_cheap_conditions_first(graph, node);
    open_tuples(graph, node);
}
