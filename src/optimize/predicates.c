/* predicates.c - tells a typed source about the simple conditions that follow its LOAD, so that it
 * can skip rows that are sure to fail them. The conditions stay where they are.
 *
 * A skipped row must not be missed by anything: the LOAD has one reader, and no condition before
 * the predicate could count bad data or is impure. */
#include "optimize/passes.h"
#include "optimize/transform.h"

/* The column that an operand reads, or NO_COLUMN. A cast that loses nothing is looked through. */
static size_t column_of(const Expr *operand)
{
    if (operand->kind == EXPR_CAST) {
        Type from = operand->args[0]->type.type;
        Type to = operand->type.type;
        if ((from == TR_INT && to == TR_LONG) || (from == TR_FLOAT && to == TR_DOUBLE))
            operand = operand->args[0];
    }
    return operand->kind == EXPR_COLUMN ? operand->index : NO_COLUMN;
}

static bool read_null_test(const Expr *test, TrComparison comparison, TrPredicate *predicate)
{
    *predicate = (TrPredicate){ .column = column_of(test->args[0]), .comparison = comparison };
    return predicate->column != NO_COLUMN;
}

static bool read_comparison(Graph *graph, const Expr *test, TrPredicate *predicate)
{
    /* With the column on the left, and on the right. */
    static const TrComparison comparisons[][2] = {
        [EXPR_EQUAL] = { TR_EQUAL, TR_EQUAL },
        [EXPR_NOT_EQUAL] = { TR_NOT_EQUAL, TR_NOT_EQUAL },
        [EXPR_LESS] = { TR_LESS, TR_GREATER },
        [EXPR_LESS_EQUAL] = { TR_LESS_EQUAL, TR_GREATER_EQUAL },
        [EXPR_GREATER] = { TR_GREATER, TR_LESS },
        [EXPR_GREATER_EQUAL] = { TR_GREATER_EQUAL, TR_LESS_EQUAL },
        [EXPR_IN] = { TR_EQUAL, TR_EQUAL },
    };
    size_t side = test->kind != EXPR_IN && test->args[0]->kind == EXPR_CONSTANT;
    Type type = test->args[side]->type.type;
    Value *values = GUARDED_ARRAY(graph->arena, Value, test->arg_count);
    *predicate = (TrPredicate){ .column = column_of(test->args[side]),
                                .comparison = comparisons[test->kind][side],
                                .values = values };
    for (size_t i = 0; i < test->arg_count; i++) {
        const Expr *other = test->args[i];
        if (i != side && (other->kind != EXPR_CONSTANT || other->value.type != type))
            return false;
        if (i != side)
            values[predicate->value_count++] = other->value;
    }
    /* A bytearray column is untyped, and may hold anything. */
    return predicate->column != NO_COLUMN && type != TR_BYTEARRAY && !type_is_complex(type);
}

static bool read_predicate(Graph *graph, const Expr *test, TrPredicate *predicate)
{
    if (test->kind == EXPR_IS_NULL)
        return read_null_test(test, TR_IS_NULL, predicate);
    if (test->kind == EXPR_NOT && test->args[0]->kind == EXPR_IS_NULL)
        return read_null_test(test->args[0], TR_IS_NOT_NULL, predicate);
    return test->kind >= EXPR_EQUAL && test->kind <= EXPR_IN &&
           read_comparison(graph, test, predicate);
}

/* Links them on at `*end`. False once a condition has been met that must see all its rows. */
static bool add_predicates(Graph *graph, const Expr *const *conditions, size_t count, size_t width,
                           const TrPredicate ***end)
{
    for (size_t i = 0; i < count; i++) {
        const Expr *test = conditions[i];
        TrPredicate predicate;
        ExprFacts facts = expr_facts(graph, test);
        if (read_predicate(graph, test, &predicate)) {
            if (predicate.column >= width) /* A partition's, which the source does not see. */
                continue;
            TrPredicate *added = guarded_copy(graph->arena, &predicate, sizeof predicate);
            **end = added;
            *end = &added->next;
        } else if (facts.counts || facts.impure) {
            return false;
        } else if (test->kind == EXPR_AND) {
            add_predicates(graph, test->args, test->arg_count, width, end);
        }
    }
    return true;
}

void push_predicates(Graph *graph)
{
    for (size_t i = 0; i < graph->node_count; i++) {
        Node *load = graph->nodes[i];
        if (load->kind != NODE_LOAD || !(load->plan->load->source.flags & TR_TYPED) ||
            !schema_is_known(&load->plan->schema) || load->reader_count != 1)
            continue;
        const TrPredicate **end = &load->predicates;
        add_predicates(graph, load->readers[0]->conditions, load->readers[0]->condition_count,
                       load->width - load->plan->load->partitions.count, &end);
    }
}
