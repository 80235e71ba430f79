#include "session/sample.h"

#include "base/interrupt.h"
#include "exec/job.h"
#include "optimize/transform.h"
#include "value/bag.h"
#include "value/copy.h"

#include <stdlib.h>

enum {
    MOST_STEP_ROWS = 4 * MOST_SAMPLED_ROWS, /* That a JOIN or FLATTEN gives in a trial. */
    LONGEST_CHAIN = 2000,                   /* Of plan nodes; it bounds the recursion. */
    SCALAR_LINKS = 100, /* What a scalar counts for in a chain, as it lies inside an expression. */
};

#define LARGEST_ROW (64 * KIB)

/* ---- Copying the plan ---- */

typedef struct RowCopier {
    Sample *sample;
    const Plan *const *targets;
    size_t target_count;
    GuardedArena *arena;
    Error *err;
    PointerMap copies; /* By original. */
    PointerMap steps;  /* The index, by original. */
    Transform scalars;
    size_t chain;
} RowCopier;

static const Plan *copy_plan(RowCopier *copier, const Plan *plan);

static const Plan *limited(GuardedArena *arena, const Plan *plan, int64_t rows)
{
    Plan *limit = plan_new(arena, PLAN_LIMIT, plan, plan->where);
    limit->alias = plan->alias;
    limit->count = expr_constant(arena, tr_long(rows), field_of(TR_LONG), plan->where);
    return limit;
}

const Plan *sample_target(GuardedArena *arena, const Plan *plan, BatchSink sink)
{
    Plan *collect = plan_new(arena, PLAN_COLLECT, plan, plan->where);
    collect->alias = plan->alias;
    collect->sink = sink;
    return collect;
}

/* The nodes of one statement share the very same alias. */
static bool same_statement(const Plan *a, const Plan *b)
{
    return a->alias == b->alias;
}

/* Copies the last node of a statement, and lists it as a step. */
static const Plan *copy_step(RowCopier *copier, const Plan *plan)
{
    const Plan *copy = copy_plan(copier, plan);
    if (pointer_map_get(&copier->steps, plan, 0) || error_failed(copier->err))
        return copy;
    Sample *sample = copier->sample;
    size_t *index = guarded_copy(copier->arena, &sample->step_count, sizeof *index);
    pointer_map_put(&copier->steps, plan, 0, index);
    SampleStep step = { .copy = copy, .input = *index };
    const Plan *node = plan;
    for (; node->input_count > 0 && same_statement(node, plan); node = node->inputs[0].plan)
        step.merges |=
            node->kind == PLAN_FILTER || node->kind == PLAN_GROUP || node->kind == PLAN_DISTINCT;
    if (!same_statement(node, plan))
        step.input = *(const size_t *)pointer_map_get(&copier->steps, node, 0);
    GUARDED_PUSH(copier->arena, sample->steps, sample->step_count, step);
    return copy;
}

static const Expr *copy_scalar(Transform *transform, const Expr *expr, size_t depth)
{
    (void)depth;
    if (expr->kind != EXPR_SCALAR)
        return NULL;
    RowCopier *copier = transform->data;
    Expr *copy = expr_clone(transform->graph, expr);
    copier->chain += SCALAR_LINKS;
    copy->relation = copy_step(copier, expr->relation);
    copier->chain -= SCALAR_LINKS;
    return copy;
}

static const Expr *copy_expr(RowCopier *copier, const Expr *expr)
{
    return expr ? transform_expr(&copier->scalars, expr, 0) : NULL;
}

static Items copy_items(RowCopier *copier, Items items)
{
    Item *copies = guarded_copy(copier->arena, items.at, items.count * sizeof *copies);
    for (size_t i = 0; i < items.count; i++)
        copies[i].expr = copy_expr(copier, copies[i].expr);
    return (Items){ copies, items.count };
}

static bool keep_rows(void *self, const Batch *batch);

static bool supply_chosen(void *self, Context *context, BatchSink sink)
{
    const SampleInput *input = self;
    size_t width = schema_width(input->schema);
    size_t capacity = batch_capacity(context->workspace->settings, width);
    Value *cells = context_cells(context, width * capacity);
    const Value **columns = context_alloc(context, width * sizeof(Value *));
    bool going = cells && columns;
    for (size_t first = 0; going && first < input->chosen_count; first += capacity) {
        const Value *tuples = input->chosen + first;
        Batch batch = { size_min(capacity, input->chosen_count - first), width, columns };
        for (size_t i = 0; i < width; i++) {
            columns[i] = schema_is_known(input->schema) ? cells + i * capacity : tuples;
            for (size_t row = 0; row < batch.rows; row++)
                cells[i * capacity + row] = tr_field(tuples[row], i);
        }
        going = sink.push(sink.self, &batch);
    }
    return going;
}

static void replace_load(RowCopier *copier, const Plan *load, Plan *copy)
{
    GuardedArena *arena = copier->arena;
    SampleInput *input = GUARDED_NEW(arena, SampleInput);
    input->schema = &load->schema;
    input->target = sample_target(arena, limited(arena, load, MOST_SAMPLED_ROWS),
                                  (BatchSink){ keep_rows, input });
    input->tuples = guarded_alloc(arena, MOST_SAMPLED_ROWS * sizeof(Value));
    input->chosen = guarded_alloc(arena, MOST_SAMPLED_ROWS * sizeof(Value));
    GUARDED_PUSH(arena, copier->sample->inputs, copier->sample->input_count, input);
    copy->kind = PLAN_ROWS;
    copy->load = NULL;
    copy->supplier = (RowSupplier){ supply_chosen, input };
}

static bool multiplies_rows(const Plan *plan)
{
    for (size_t i = 0; plan->kind == PLAN_FOREACH && i < plan->items.count; i++) {
        if (plan->items.at[i].flatten)
            return true;
    }
    return plan->kind == PLAN_JOIN || plan->kind == PLAN_STREAM;
}

/* After an error, the result is of no use. */
static const Plan *copy_plan(RowCopier *copier, const Plan *plan)
{
    const Plan *known = pointer_map_get(&copier->copies, plan, 0);
    if (known)
        return known;
    if (copier->chain > LONGEST_CHAIN || error_failed(copier->err)) {
        error_script(copier->err, NOWHERE, "there are too many steps to illustrate");
        return plan;
    }
    copier->chain++;
    Plan *copy = guarded_copy(copier->arena, plan, sizeof *plan);
    PlanInput *inputs = GUARDED_ARRAY(copier->arena, PlanInput, plan->input_count);
    for (size_t i = 0; i < plan->input_count; i++) {
        const Plan *input = plan->inputs[i].plan;
        inputs[i] = plan->inputs[i];
        inputs[i].plan = (same_statement(input, plan) ? copy_plan : copy_step)(copier, input);
        inputs[i].keys = copy_items(copier, inputs[i].keys);
    }
    copy->inputs = inputs;
    copy->condition = copy_expr(copier, plan->condition);
    copy->count = copy_expr(copier, plan->count);
    copy->items = copy_items(copier, plan->items);
    if (plan->kind == PLAN_LOAD || plan->kind == PLAN_ROWS)
        replace_load(copier, plan, copy);
    copier->sample->streams |= plan->kind == PLAN_STREAM;
    known = multiplies_rows(plan) ? limited(copier->arena, copy, MOST_STEP_ROWS) : copy;
    pointer_map_put(&copier->copies, plan, 0, known);
    copier->chain--;
    return known;
}

static bool copy_targets(void *argument)
{
    RowCopier *copier = argument;
    for (size_t i = 0; i < copier->target_count; i++)
        copy_step(copier, copier->targets[i]->inputs[0].plan);
    return !error_failed(copier->err);
}

bool sample_build(Sample *sample, const Plan *const *targets, size_t target_count,
                  GuardedArena *arena, Error *err)
{
    *sample = (Sample){ 0 };
    Graph holder = { .arena = arena, .scratch = arena };
    RowCopier copier = {
        .sample = sample,
        .targets = targets,
        .target_count = target_count,
        .arena = arena,
        .err = err,
        .copies.arena = arena,
        .steps.arena = arena,
        .scalars = { .graph = &holder,
                     .before = copy_scalar,
                     .data = &copier,
                     .done.arena = arena },
    };
    return guarded_run(arena, copy_targets, &copier, err);
}

/* ---- Reading the inputs ---- */

/* A large bag would not outlast the job that read it. */
static bool holds_large_bag(Value value)
{
    if (bag_is_large(value))
        return true;
    bool is_bag = value.type == TR_BAG;
    const Value *parts = is_bag ? value.as.bag->first.tuples : value.as.fields;
    size_t count = is_bag ? value.as.bag->first.count : value_cell_count(value);
    for (size_t i = 0; type_is_complex(value.type) && i < count; i++) {
        if (holds_large_bag(parts[i]))
            return true;
    }
    return false;
}

static void keep_row(SampleInput *input, Value tuple)
{
    size_t size = value_footprint(tuple);
    if (size > size_min(input->room, LARGEST_ROW) || holds_large_bag(tuple))
        return;
    input->room -= size;
    if (value_keep(&tuple, &input->kept))
        input->tuples[input->count++] = tuple;
    else
        input->out_of_memory = true;
}

static bool keep_rows(void *self, const Batch *batch)
{
    SampleInput *input = self;
    Value *fields = malloc(size_max(batch->width, 1) * sizeof *fields);
    input->out_of_memory |= !fields;
    for (size_t row = 0; row < batch->rows && !input->out_of_memory; row++) {
        for (size_t i = 0; i < batch->width; i++)
            fields[i] = batch->columns[i][row];
        keep_row(input, schema_is_known(input->schema) ? value_tuple(fields, batch->width)
                                                       : batch->columns[0][row]);
    }
    free(fields);
    return true;
}

bool sample_load(Sample *sample, const Settings *settings, Error *err)
{
    for (size_t i = 0; i < sample->input_count; i++) {
        SampleInput *input = sample->inputs[i];
        input->room = settings->memory / 8 / sample->input_count;
        if (!sample_run(&input->target, 1, settings, err))
            return false;
        if (input->out_of_memory)
            return error_no_memory(err);
    }
    return true;
}

void sample_free(Sample *sample)
{
    for (size_t i = 0; i < sample->input_count; i++)
        arena_free(&sample->inputs[i]->kept);
}

bool sample_run(const Plan *const *targets, size_t count, const Settings *settings, Error *err)
{
    Settings small = *settings;
    small.threads = 1; /* Most trials are too short to repay starting another. */
    small.strict = small.limits_bad_rows = false;
    small.stop_on_failure = false;
    Warnings warnings = { 0 };
    Job job = { .settings = &small,
                .targets = targets,
                .target_count = count,
                .outcomes = calloc(count, sizeof(Error)),
                .warnings = &warnings };
    if (!job.outcomes)
        return error_no_memory(err);
    bool done = job_run(&job);
    for (size_t i = 0; !done && i < count && !error_failed(err); i++)
        *err = job.outcomes[i];
    free(job.outcomes);
    warnings_free(&warnings);
    return done && interrupt_check(err);
}
