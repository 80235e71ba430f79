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
typedef struct Task {
    Planner *planner;
    Binder binder;
    bool (*step)(struct Task *task);

    const Environment *original;
    const Statement *statement;
    const char *name;
    Span where;
    const Plan *plan;
    int64_t limit;
    BatchSink sink;
    Buffer *out;
    PlannedStore store;
    bool adopting; /* The environment may point at what the task has allocated. */
} Task;

static bool start_task(void *argument)
{
    Task *task = argument;
    task->binder.lineage = GUARDED_NEW(task->binder.arena, Lineage);
    return task->step(task);
}

static bool guard_scratch(void *argument)
{
    Task *task = argument;
    return guarded_run(task->binder.scratch, start_task, task, task->binder.err);
}

static bool run_task(Planner *planner, Task *task, Error *err)
{
    GuardedArena scratch = { .plain = &planner->scratch_memory };
    Table memo = { .arena = &scratch };
    task->planner = planner;
    task->binder = (Binder){ &planner->environment, &planner->arena,     &scratch,      err,
                             .local_names = memo,   .field_names = memo, .depths = memo };
    ArenaMark start = arena_mark(&planner->memory);
    bool done = guarded_run(&planner->arena, guard_scratch, task, err);
    arena_rewind(&planner->scratch_memory, (ArenaMark){ 0 });
    if (!done && !task->adopting)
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

/* Adoption cannot stop half way, so the room for every name is found first. A name that has an
 * entry but no meaning is not listed, and counts as undefined. */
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

static bool bind_step(Task *task)
{
    Binder *binder = &task->binder;
    Environment *environment = &task->planner->environment;
    if (!bind_statement(binder, task->statement))
        return error_locate(binder->err, task->statement->span);
    task->store.plan = binder->store;
    if (task->statement->kind == STATEMENT_ASSERT && !binder->store)
        task->store.plan =
            add_node(binder, PLAN_ASSERT, binder->relations[0]->plan, task->statement->span);
    if (task->store.plan)
        list_loads(binder, &task->store);

    task->adopting = true;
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
    Task task = { .step = bind_step, .statement = statement };
    bool bound = run_task(planner, &task, err);
    *store = bound ? task.store : (PlannedStore){ 0 };
    return bound;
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

static bool copy_step(Task *task)
{
    Environment *environment = &task->planner->environment;
    copy_names(&environment->relations, &task->original->relations);
    copy_names(&environment->definitions, &task->original->definitions);
    environment->latest = task->original->latest;
    return true;
}

Planner *planner_copy(const Planner *original, Error *err)
{
    Task task = { .step = copy_step, .original = &original->environment };
    Planner *planner = planner_new(task.original->registry, task.original->settings, err);
    if (!planner || run_task(planner, &task, err))
        return planner;
    planner_free(planner);
    return NULL;
}

/* ---- Looking at relations ---- */

static bool relation_step(Task *task)
{
    const Relation *relation = use_relation(&task->binder, task->name, task->where);
    task->plan = relation ? relation->plan : NULL;
    return relation != NULL;
}

const Plan *planner_relation(Planner *planner, const char *alias, Span where, Error *err)
{
    Task task = { .step = relation_step, .name = alias, .where = where };
    return run_task(planner, &task, err) ? task.plan : NULL;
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

static bool describe_step(Task *task)
{
    Binder *binder = &task->binder;
    const char *alias = task->name;
    const char *nested = find_relation(binder, alias) ? NULL : strstr(alias, "::");
    if (nested)
        alias = guarded_text(binder->scratch, alias, (size_t)(nested - alias));
    const Relation *relation = use_relation(binder, alias, task->where);
    if (!relation)
        return false;
    if (nested && relation->local_count == 0)
        return error_script(binder->err, task->where, "relation \"%s\" has no FOREACH block",
                            alias);

    Field schema = nested ? nested_schema(relation, nested + strlen("::")) : relation->plan->schema;
    const char *title = guarded_printf(
        binder->scratch, "%s%s", relation->alias ? relation->alias : alias, nested ? nested : "");
    if (!nested && !present_schema(binder, &schema, task->where))
        return false;
    if (schema_is_known(&schema)) {
        buffer_printf(task->out, "%s: ", title);
        if (!nested &&
            property_is(binder->environment->settings, "pig.pretty.print.schema", "true"))
            print_indented(task->out, &schema);
        else
            schema_print(task->out, &schema);
        buffer_add_byte(task->out, '\n');
    } else {
        buffer_printf(task->out, "Schema for %s unknown.\n", title);
    }
    return !task->out->failed || error_no_memory(binder->err);
}

bool planner_describe(Planner *planner, const char *name, Span where, Buffer *out, Error *err)
{
    Task task = { .step = describe_step, .name = name, .where = where, .out = out };
    return run_task(planner, &task, err);
}

/* Puts a node after the task's plan, as a part of the same relation. */
static Plan *append(Task *task, PlanKind kind)
{
    task->binder.alias = task->plan->alias;
    Plan *plan = add_node(&task->binder, kind, task->plan, task->where);
    task->plan = plan;
    return plan;
}

static bool dump_step(Task *task)
{
    task->plan = whole_rows(&task->binder, task->plan);
    Plan *plan = append(task, PLAN_STORE);
    plan->store = store_spec_dump(binder_storage(&task->binder), task->where, &plan->schema);
    return plan->store != NULL;
}

const Plan *planner_dump(Planner *planner, const Plan *relation, Span where, Error *err)
{
    Task task = { .step = dump_step, .plan = relation, .where = where };
    return run_task(planner, &task, err) ? task.plan : NULL;
}

static bool collect_step(Task *task)
{
    if (task->limit >= 0)
        append(task, PLAN_LIMIT)->count =
            expr_constant(task->binder.arena, tr_long(task->limit), field_of(TR_LONG), task->where);
    append(task, PLAN_COLLECT)->sink = task->sink;
    return true;
}

const Plan *planner_collect(Planner *planner, const Plan *relation, int64_t limit, BatchSink sink,
                            Span where, Error *err)
{
    Task task = {
        .step = collect_step, .plan = relation, .limit = limit, .sink = sink, .where = where
    };
    return run_task(planner, &task, err) ? task.plan : NULL;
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

const char *planner_last_alias(const Planner *planner)
{
    const Relation *latest = planner->environment.latest;
    return latest ? latest->alias : NULL;
}
