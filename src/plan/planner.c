/* Each call binds against the environment without changing it, and only a statement that has
 * succeeded is then adopted. So a mistake at the prompt leaves every alias as it was. */
#include "plan/planner.h"

#include "plan/bind/statements.h"

#include <stdlib.h>

struct Planner {
    Environment environment;
    Arena memory;
    Arena scratch_memory; /* Emptied after every call. */
    GuardedArena arena;
};

Planner *planner_new(Registry *registry, const Settings *settings, Error *err)
{
    Planner *planner = calloc(1, sizeof *planner);
    if (!planner) {
        error_no_memory(err);
        return NULL;
    }
    planner->arena.plain = &planner->memory;
    planner->environment =
        (Environment){ registry, settings, .relations.meanings.arena = &planner->arena,
                       .definitions.meanings.arena = &planner->arena };
    return planner;
}

void planner_free(Planner *planner)
{
    if (!planner)
        return;
    arena_free(&planner->scratch_memory);
    arena_free(&planner->memory);
    free(planner);
}

/* ---- Running under the guards ---- */

/* One call of the interface, with its arguments and results. */
typedef struct PlannerCall {
    Planner *planner;
    Binder binder;
    bool (*step)(struct PlannerCall *call);

    const Environment *original;
    const Statement *statement;
    const char *name;
    Span where;
    const Plan *plan;
    int64_t limit;
    BatchSink sink;
    const Field *schema;
    RowSupplier supplier;
    Buffer *out;
    PlannedStore store;
    bool adopting; /* The environment may point at what the call has allocated. */
} PlannerCall;

static bool start_call(void *argument)
{
    PlannerCall *call = argument;
    call->binder.lineage = GUARDED_NEW(call->binder.arena, Lineage);
    return call->step(call);
}

static bool guard_scratch(void *argument)
{
    PlannerCall *call = argument;
    return guarded_run(call->binder.scratch, start_call, call, call->binder.err);
}

static bool run_call(Planner *planner, PlannerCall *call, Error *err)
{
    GuardedArena scratch = { .plain = &planner->scratch_memory };
    Table memo = { .arena = &scratch };
    call->planner = planner;
    call->binder = (Binder){ &planner->environment, &planner->arena,     &scratch,      err,
                             .local_names = memo,   .field_names = memo, .depths = memo };
    ArenaMark start = arena_mark(&planner->memory);
    bool done = guarded_run(&planner->arena, guard_scratch, call, err);
    arena_rewind(&planner->scratch_memory, (ArenaMark){ 0 });
    if (!done && !call->adopting)
        arena_rewind(&planner->memory, start);
    return done;
}

/* ---- Statements ---- */

static void list_loads(Binder *binder, PlannedStore *store)
{
    const LoadSpec **loads = NULL;
    Lineage **found = NULL;
    size_t count = 0;
    Table seen = { .arena = binder->scratch };
    GUARDED_PUSH(binder->scratch, found, count, binder->lineage);
    for (size_t i = 0; i < count; i++) {
        const Lineage *lineage = found[i];
        for (size_t k = 0; k < lineage->load_count; k++)
            GUARDED_PUSH(binder->arena, loads, store->load_count, lineage->loads[k]);
        for (size_t k = 0; k < lineage->parent_count; k++) {
            if (!table_put(&seen, lineage->parents[k], NULL)->number++)
                GUARDED_PUSH(binder->scratch, found, count, lineage->parents[k]);
        }
    }
    store->loads = loads;
}

/* A statement's names must be defined all or none, so memory for each is reserved first. A reserved
 * name with no meaning yet counts as undefined. */
static void reserve_name(Namespace *space, const char *name, size_t *listed)
{
    if (!table_put(&space->meanings, NULL, name)->item)
        GUARDED_PUSH(space->meanings.arena, space->names, *listed, name);
}

static void define_name(Namespace *space, const char *name, void *meaning)
{
    TableEntry *entry = table_put(&space->meanings, NULL, name);
    if (!entry->item)
        space->names[space->count++] = name;
    entry->item = meaning;
}

static void adopt_relations(Environment *environment, Relation **relations, size_t count)
{
    size_t listed = environment->relations.count;
    for (size_t i = 0; i < count; i++) {
        if (relations[i]->alias)
            reserve_name(&environment->relations, relations[i]->alias, &listed);
    }
    for (size_t i = 0; i < count; i++) {
        if (relations[i]->alias)
            define_name(&environment->relations, relations[i]->alias, relations[i]);
        environment->latest = relations[i];
    }
}

static bool bind_step(PlannerCall *call)
{
    Binder *binder = &call->binder;
    Environment *environment = &call->planner->environment;
    if (!bind_statement(binder, call->statement))
        return error_locate(binder->err, call->statement->span);
    call->store.plan = binder->store;
    if (call->statement->kind == STATEMENT_ASSERT && !binder->store)
        call->store.plan =
            add_node(binder, PLAN_ASSERT, binder->relations[0]->plan, call->statement->span);
    if (call->store.plan)
        list_loads(binder, &call->store);

    call->adopting = true;
    environment->store_count += binder->store != NULL;
    adopt_relations(environment, binder->relations, binder->relation_count);
    if (binder->definition) {
        size_t listed = environment->definitions.count;
        reserve_name(&environment->definitions, binder->alias, &listed);
        define_name(&environment->definitions, binder->alias, binder->definition);
    }
    return true;
}

bool planner_bind(Planner *planner, const Statement *statement, PlannedStore *store, Error *err)
{
    PlannerCall call = { .step = bind_step, .statement = statement };
    bool bound = run_call(planner, &call, err);
    *store = bound ? call.store : (PlannedStore){ 0 };
    return bound;
}

static bool supply_step(PlannerCall *call)
{
    Binder *binder = &call->binder;
    binder->alias = call->name;
    Plan *plan = add_node(binder, PLAN_ROWS, NULL, NOWHERE);
    plan->schema = *call->schema;
    plan->supplier = call->supplier;
    Relation *relation = GUARDED_NEW(binder->arena, Relation);
    *relation = (Relation){ plan, call->name, call->name, .lineage = binder->lineage };
    call->adopting = true;
    adopt_relations(&call->planner->environment, &relation, 1);
    return true;
}

bool planner_supply(Planner *planner, const char *alias, const Field *schema, RowSupplier supplier,
                    Error *err)
{
    PlannerCall call = {
        .step = supply_step, .name = alias, .schema = schema, .supplier = supplier
    };
    return run_call(planner, &call, err);
}

static void copy_names(Namespace *to, const Namespace *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const char *name = from->names[i];
        size_t listed = to->count;
        reserve_name(to, name, &listed);
        define_name(to, name, table_get(&from->meanings, NULL, name).item);
    }
}

static bool copy_step(PlannerCall *call)
{
    Environment *environment = &call->planner->environment;
    copy_names(&environment->relations, &call->original->relations);
    copy_names(&environment->definitions, &call->original->definitions);
    environment->latest = call->original->latest;
    return true;
}

Planner *planner_copy(const Planner *original, Error *err)
{
    PlannerCall call = { .step = copy_step, .original = &original->environment };
    Planner *planner = planner_new(call.original->registry, call.original->settings, err);
    if (!planner || run_call(planner, &call, err))
        return planner;
    planner_free(planner);
    return NULL;
}

/* ---- Looking at relations ---- */

static bool input_step(PlannerCall *call)
{
    const Relation *input = bind_inputs(&call->binder, call->statement);
    call->plan = input ? input->plan : NULL;
    return input != NULL;
}

const Plan *planner_input(Planner *planner, const Statement *command, Error *err)
{
    PlannerCall call = { .step = input_step, .statement = command };
    return run_call(planner, &call, err) ? call.plan : NULL;
}

static bool apply_step(PlannerCall *call)
{
    Binder *binder = &call->binder;
    Environment alone = { binder->environment->registry, binder->environment->settings,
                          .relations.meanings.arena = binder->scratch,
                          .definitions.meanings.arena = binder->scratch };
    Relation rows = { call->plan, "rows", "rows", .lineage = binder->lineage };
    table_put(&alone.relations.meanings, NULL, rows.alias)->item = &rows;
    const Relation *result = bind_written(binder, &alone, call->where, rows.alias, call->name);
    call->plan = result ? result->plan : NULL;
    return result != NULL;
}

const Plan *planner_apply(Planner *planner, const Plan *relation, const char *operation, Span where,
                          Error *err)
{
    PlannerCall call = { .step = apply_step, .plan = relation, .name = operation, .where = where };
    return run_call(planner, &call, err) ? call.plan : NULL;
}

static bool relation_step(PlannerCall *call)
{
    const Relation *relation = use_relation(&call->binder, call->name, call->where);
    call->plan = relation ? relation->plan : NULL;
    return relation != NULL;
}

const Plan *planner_relation(Planner *planner, const char *alias, Span where, Error *err)
{
    PlannerCall call = { .step = relation_step, .name = alias, .where = where };
    return run_call(planner, &call, err) ? call.plan : NULL;
}

/* The tuples of the block's last bag operator of this name; unknown if there is none. */
static Field nested_schema(const Relation *relation, const char *name)
{
    for (size_t i = relation->local_count; i-- > 0;) {
        const Local *local = relation->locals[i];
        if (local->relational && strcmp(local->statement->alias->text, name) == 0)
            return local->expr->type;
    }
    return field_of(TR_TUPLE);
}

static void start_line(Buffer *out, int depth)
{
    buffer_printf(out, "\n%*s", 4 * depth, "");
}

/* Spreads a schema's text out, with a line for each field and each closing bracket. */
static void print_indented(Buffer *out, const Field *schema)
{
    Buffer flat = { 0 };
    schema_print(&flat, schema);
    int depth = 0;
    for (const char *at = buffer_text(&flat); *at; at++) {
        if (strchr(")}]", *at)) {
            depth--;
            if (at[-1] != '[')
                start_line(out, depth);
        }
        buffer_add_byte(out, *at);
        depth += strchr("({[", *at) != NULL;
        if (strchr("({[,", *at) && !strchr(")}]", at[1]))
            start_line(out, depth);
    }
    out->failed |= flat.failed;
    buffer_free(&flat);
}

static bool print_schema(PlannerCall *call, const char *title, Field schema, bool nested)
{
    Binder *binder = &call->binder;
    if (!nested && !present_schema(binder, &schema, call->where))
        return false;
    if (schema_is_known(&schema)) {
        if (title)
            buffer_printf(call->out, "%s: ", title);
        if (!nested &&
            property_is(binder->environment->settings, "pig.pretty.print.schema", "true"))
            print_indented(call->out, &schema);
        else
            schema_print(call->out, &schema);
        buffer_add_byte(call->out, '\n');
    } else {
        buffer_printf(call->out, "Schema for %s unknown.\n", title ? title : "the statement");
    }
    return !call->out->failed || error_no_memory(binder->err);
}

static bool describe_step(PlannerCall *call)
{
    Binder *binder = &call->binder;
    const char *alias = call->name;
    const char *nested = find_relation(binder, alias) ? NULL : strstr(alias, "::");
    if (nested)
        alias = guarded_text(binder->scratch, alias, (size_t)(nested - alias));
    const Relation *relation = use_relation(binder, alias, call->where);
    if (!relation)
        return false;
    if (nested && relation->local_count == 0)
        return error_script(binder->err, call->where, "relation \"%s\" has no FOREACH block",
                            alias);

    Field schema = nested ? nested_schema(relation, nested + strlen("::")) : relation->plan->schema;
    const char *title = guarded_printf(
        binder->scratch, "%s%s", relation->alias ? relation->alias : alias, nested ? nested : "");
    return print_schema(call, title, schema, nested != NULL);
}

static bool describe_plan_step(PlannerCall *call)
{
    return print_schema(call, call->name, call->plan->schema, false);
}

bool planner_describe_plan(Planner *planner, const Plan *relation, const char *title, Span where,
                           Buffer *out, Error *err)
{
    PlannerCall call = {
        .step = describe_plan_step, .plan = relation, .name = title, .where = where, .out = out
    };
    return run_call(planner, &call, err);
}

bool planner_describe(Planner *planner, const char *name, Span where, Buffer *out, Error *err)
{
    PlannerCall call = { .step = describe_step, .name = name, .where = where, .out = out };
    return run_call(planner, &call, err);
}

/* Puts a node after the call's plan, as a part of the same relation. */
static Plan *append(PlannerCall *call, PlanKind kind)
{
    call->binder.alias = call->plan->alias;
    Plan *plan = add_node(&call->binder, kind, call->plan, call->where);
    call->plan = plan;
    return plan;
}

static bool dump_step(PlannerCall *call)
{
    call->plan = whole_rows(&call->binder, call->plan);
    Plan *plan = append(call, PLAN_STORE);
    plan->store = store_spec_dump(binder_storage(&call->binder), call->where, &plan->schema);
    return plan->store != NULL;
}

const Plan *planner_dump(Planner *planner, const Plan *relation, Span where, Error *err)
{
    PlannerCall call = { .step = dump_step, .plan = relation, .where = where };
    return run_call(planner, &call, err) ? call.plan : NULL;
}

static bool collect_step(PlannerCall *call)
{
    if (call->limit >= 0)
        append(call, PLAN_LIMIT)->count =
            expr_constant(call->binder.arena, tr_long(call->limit), field_of(TR_LONG), call->where);
    append(call, PLAN_COLLECT)->sink = call->sink;
    return true;
}

const Plan *planner_collect(Planner *planner, const Plan *relation, int64_t limit, BatchSink sink,
                            Span where, Error *err)
{
    PlannerCall call = {
        .step = collect_step, .plan = relation, .limit = limit, .sink = sink, .where = where
    };
    return run_call(planner, &call, err) ? call.plan : NULL;
}

/* ---- Listing names ---- */

static const char *name_at(const Namespace *space, size_t index)
{
    return index < space->count ? space->names[index] : NULL;
}

const char *planner_alias(const Planner *planner, size_t index)
{
    return name_at(&planner->environment.relations, index);
}

const char *planner_definition(const Planner *planner, size_t index)
{
    return name_at(&planner->environment.definitions, index);
}
