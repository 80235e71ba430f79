/* files.c - where rows come in and go out: LOAD, STORE and STREAM. */
#include "format/codec/codec.h"
#include "plan/bind/casters.h"
#include "plan/bind/name_errors.h"
#include "plan/bind/partitioned.h"
#include "plan/bind/statements.h"
#include "plan/bind/types.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads a property's `Name` or `Name('option', ...)`, whose options have no escapes. */
static bool read_callee(GuardedArena *arena, const char *text, Callee *callee)
{
    size_t length = strcspn(text, " (");
    callee->name = guarded_text(arena, text, length);
    const char **options = NULL;
    const char *at = text + length;
    for (const char *end; *(at += strspn(at, " (,)")) == '\''; at = end + 1) {
        if (!(end = strchr(at + 1, '\'')))
            return false;
        const char *option = guarded_text(arena, at + 1, (size_t)(end - at - 1));
        GUARDED_PUSH(arena, options, callee->option_count, option);
    }
    callee->options = options;
    return length > 0 && !*at;
}

/* Without USING, `property` may name the loader or storer. */
static bool bind_format(Binder *binder, const Statement *statement, const char *property,
                        Callee *callee)
{
    if (statement->function)
        return bind_callee(binder, statement->function, true, callee);
    *callee = (Callee){ .name = BUILTIN("PigStorage"), .where = statement->text->span };
    const char *chosen = settings_property(binder->environment->settings, property);
    if (!chosen || read_callee(binder->arena, chosen, callee))
        return true;
    error_script(binder->err, callee->where, "the property %s is \"%s\", which names no function",
                 property, chosen);
    return error_hint(binder->err, "Write a name, perhaps with options: PigStorage(',').");
}

static bool check_text(Binder *binder, const AstNode *string)
{
    if (strlen(string->text) == string->length)
        return true;
    return error_script(binder->err, string->span, "a path or a command cannot hold a NUL");
}

/* Adds the casts after a LOAD or STREAM. AS decides the width. Where it gives no name or type, the
 * source's own are kept. With `typed`, the fields already have the source's types. */
static const Plan *add_schema(Binder *binder, Plan *plan, const Field *stored, bool typed,
                              const AstNode *as)
{
    Field declared = field_of(TR_TUPLE);
    if (as && !bind_schema(binder, as, &declared))
        return NULL;
    const Partitions *partitions = plan->load ? &plan->load->partitions : &(Partitions){ 0 };
    const Field *widest = declared.fields ? &declared : stored;
    OutputColumns columns = { 0 };
    for (size_t i = 0; widest->fields && i < widest->count; i++) {
        size_t own = columns.count;
        if (declared.fields && partitions_index(partitions, widest->fields[i].name) != SIZE_MAX) {
            /* If the files have that column too, in this place, it is passed over. */
            if (own >= stored->count || !stored->fields[own].name ||
                strcmp(stored->fields[own].name, widest->fields[i].name) != 0)
                continue;
        }
        OutputColumn column = { field_of(TR_BYTEARRAY), widest->fields[i], plan->where };
        if (typed && own < stored->count)
            column.given = stored->fields[own];
        if (declared.fields)
            column.where = as->items[i]->span;
        if (declared.fields && stored->fields && own < stored->count &&
            !apply_declaration(binder, &declared.fields[i], &stored->fields[own], column.where,
                               &column.wanted))
            return NULL;
        GUARDED_PUSH(binder->scratch, columns.at, columns.count, column);
    }
    if (partitions->count > 0 && widest->fields)
        return add_partitioned_load(binder, plan, columns, &declared, as);
    return add_casts(binder, plan, columns);
}

/* A bare path may have a codec's extension after its format's. */
static bool find_owner(Binder *binder, const Statement *load, const char *name, LoadFunction *owner)
{
    if (load->bare_path && codec_for_path(name))
        name = guarded_text(binder->scratch, name, (size_t)(strrchr(name, '.') - name));
    return registry_source_for(binder->environment->registry, name, load->bare_path,
                               load->text->span, owner, binder->err);
}

/* The source that claims the location by its extension, or else that of its first file. */
static bool find_claimant(Binder *binder, const Statement *load, LoadFunction *owner)
{
    const AstNode *path = load->text;
    if (!find_owner(binder, load, path->text, owner))
        return false;
    const char *first = owner->source ? NULL : load_first_file(binder_storage(binder), path->text);
    if (error_failed(binder->err))
        return error_locate(binder->err, path->span);
    return !first || find_owner(binder, load, first, owner);
}

static bool bind_source(Binder *binder, const Statement *statement, Callee *callee)
{
    const AstNode *path = statement->text;
    LoadFunction owner = { 0 };
    if (!statement->function && !find_claimant(binder, statement, &owner))
        return false;
    *callee = (Callee){ .name = owner.source ? owner.source->name : NULL, .where = path->span };
    return owner.source || bind_format(binder, statement, "pig.default.load.func", callee);
}

const Plan *bind_load(Binder *binder, const Statement *statement, const Relation *inputs)
{
    (void)inputs;
    const AstNode *path = statement->text;
    Callee callee;
    if (!check_text(binder, path) || !bind_source(binder, statement, &callee))
        return NULL;
    Plan *plan = add_node(binder, PLAN_LOAD, NULL, statement->span);
    LoadSpec *spec = load_spec_new(binder_storage(binder), path->text, path->span, callee);
    if (!spec)
        return NULL;
    spec->is_declared = statement->schema != NULL;
    plan->load = spec;
    Lineage *lineage = binder->lineage;
    GUARDED_PUSH(binder->arena, lineage->loads, lineage->load_count, plan->load);
    Casters before = lineage->casters;
    lineage->casters = (Casters){ .own = spec->caster };
    const Plan *rows =
        add_schema(binder, plan, &spec->schema, spec->source.flags & TR_TYPED, statement->schema);
    lineage->casters = before;
    if (rows)
        casters_join(&lineage->casters, casters_of(spec, &rows->schema));
    return rows;
}

static void record_order(Binder *binder, const Plan *rows, StoreSpec *spec)
{
    if (rows->kind == PLAN_LIMIT)
        rows = rows->inputs[0].plan;
    if (rows->kind != PLAN_ORDER || !schema_is_known(&rows->schema))
        return;
    size_t *columns = GUARDED_ARRAY(binder->arena, size_t, rows->items.count);
    bool *descending = GUARDED_ARRAY(binder->arena, bool, rows->items.count);
    for (size_t i = 0; i < rows->items.count; i++) {
        columns[i] = rows->items.at[i].expr->index;
        descending[i] = rows->items.at[i].descending;
    }
    spec->sort_columns = columns;
    spec->sort_descending = descending;
    spec->sort_count = rows->items.count;
}

static bool drop_prefixes(Binder *binder, Field *schema, Span where)
{
    if (!schema->fields)
        return true;
    Field *fields = guarded_copy(binder->arena, schema->fields, schema->count * sizeof *fields);
    schema->fields = fields;
    Table names = { .arena = binder->scratch };
    for (Field *field = fields; field < fields + schema->count; field++) {
        field->name = field->name ? name_without_prefix(field->name) : NULL;
        if (field->name && table_put(&names, NULL, field->name)->number++) {
            error_script(binder->err, where, "duplicate field name \"%s\"", field->name);
            return error_detail(binder->err, "pig.store.schema.disambiguate is false, which drops "
                                             "the prefixes that tell them apart.");
        }
        if (!drop_prefixes(binder, field, where))
            return false;
    }
    return true;
}

bool present_schema(Binder *binder, Field *schema, Span where)
{
    return !property_is(binder->environment->settings, "pig.store.schema.disambiguate", "false") ||
           drop_prefixes(binder, schema, where);
}

/* Without USING, a sink may claim the location by its extension. */
static bool bind_sink(Binder *binder, const Statement *statement, Callee *callee)
{
    const AstNode *path = statement->text;
    StoreFunction owner = { 0 };
    if (!statement->function && !registry_sink_for(binder->environment->registry, path->text,
                                                   path->span, &owner, binder->err))
        return false;
    *callee = (Callee){ .name = owner.sink ? owner.sink->name : NULL, .where = path->span };
    return owner.sink || bind_format(binder, statement, "pig.default.store.func", callee);
}

/* The node goes to binder->store; as a relation, a STORE stands for its input. */
const Plan *bind_store(Binder *binder, const Statement *statement, const Relation *input)
{
    const AstNode *path = statement->text;
    Callee callee;
    if (binder->store) {
        error_script(binder->err, statement->span, "a statement can hold only one STORE");
        return NULL;
    }
    if (!check_text(binder, path) || !bind_sink(binder, statement, &callee))
        return NULL;
    const Plan *rows = input->plan;
    Field *schema = guarded_copy(binder->arena, &rows->schema, sizeof *schema);
    if (!present_schema(binder, schema, statement->span))
        return NULL;
    StoreSpec *spec =
        store_spec_new(binder_storage(binder), path->text, path->span, callee, schema);
    if (!spec)
        return NULL;
    if (spec->partitions.count > 0) {
        if (!(rows = add_partitioning(binder, rows, &spec->partitions, statement->span)))
            return NULL;
    } else {
        if (spec->folder.ignores_schema && (rows = whole_rows(binder, rows)) != input->plan)
            spec->schema = rows->schema;
        record_order(binder, rows, spec);
    }
    Plan *plan = add_node(binder, PLAN_STORE, rows, statement->span);
    plan->alias = input->alias;
    plan->store = spec;
    binder->store = plan;
    return input->plan;
}

/* The rows pass through the first channel. Any others are files that the command handles itself. */
static bool bind_port(Binder *binder, const AstNode *clause, StreamPort *port)
{
    const AstNode *channel = clause->items[0];
    const AstNode *target = channel->items[0];
    if (target->kind == AST_STRING && !check_text(binder, target))
        return false;
    port->file = target->kind == AST_STRING ? target->text : NULL;
    return !channel->items[1] || bind_callee(binder, channel->items[1], true, &port->callee);
}

/* The script in `perl -w x.pl` or `python x.py`; NULL for any other command. */
static const char *interpreted_script(GuardedArena *arena, const char *command)
{
    static const char blanks[] = " \t\r\n";
    char *rest;
    const char *word = strtok_r(guarded_text(arena, command, strlen(command)), blanks, &rest);
    if (!word || (strcmp(word, "perl") != 0 && strncmp(word, "python", strlen("python")) != 0))
        return NULL;
    do
        word = strtok_r(NULL, blanks, &rest);
    while (word && word[0] == '-');
    return word;
}

/* An interpreter does not look on PATH for its script, so Apache Pig ships it from there. */
static const char *script_on_path(Binder *binder, const char *command)
{
    const char *script = interpreted_script(binder->scratch, command);
    const char *folders = getenv("PATH");
    if (!script || !folders || strchr(script, '/') || fs_exists(script))
        return NULL;
    for (const char *at = folders; *(at += strspn(at, ":")); at += strcspn(at, ":")) {
        char *path = guarded_printf(binder->arena, "%.*s/%s", (int)strcspn(at, ":"), at, script);
        struct stat file;
        if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static bool bind_clauses(Binder *binder, AstList clauses, StreamCommand *command)
{
    const char **shipped = NULL;
    bool has_ship = false;
    for (size_t i = 0; i < clauses.count; i++) {
        const AstNode *clause = clauses.items[i];
        bool is_input = strcmp(clause->text, "input") == 0;
        has_ship |= strcmp(clause->text, "ship") == 0;
        if (is_input || strcmp(clause->text, "output") == 0) {
            if (!bind_port(binder, clause, is_input ? &command->input : &command->output))
                return false;
        } else if (strcmp(clause->text, "stderr") != 0) {
            for (size_t k = 0; k < clause->count; k++)
                GUARDED_PUSH(binder->arena, shipped, command->shipped_count,
                             clause->items[k]->text);
        }
    }
    const char *script = has_ship ? NULL : script_on_path(binder, command->command);
    if (script)
        GUARDED_PUSH(binder->arena, shipped, command->shipped_count, script);
    command->shipped = shipped;
    return true;
}

static const StreamCommand *bind_command(Binder *binder, const AstNode *through, Span where)
{
    const AstNode *text = through;
    AstList clauses = { 0 };
    if (through->kind == AST_NAME) {
        const Definition *definition = find_definition(binder, through->text);
        if (!definition || !definition->command) {
            report_unknown_command(binder, through);
            return NULL;
        }
        text = definition->command->text;
        clauses = definition->command->list;
    }
    StreamCommand *command = GUARDED_NEW(binder->arena, StreamCommand);
    command->command = text->text;
    command->input.callee = (Callee){ .name = BUILTIN("PigStreaming"), .where = through->span };
    command->output = command->input;
    if (!check_text(binder, text) || !bind_clauses(binder, clauses, command))
        return NULL;

    Registry *registry = binder->environment->registry;
    Callee in = command->input.callee;
    const char *name = command->output.file ? command->output.file : command->command;
    if (registry_sink(registry, in.name, in.where, &command->sink, binder->err))
        command->load =
            load_spec_of_command(binder_storage(binder), name, where, command->output.callee);
    return command->load ? command : NULL;
}

const Plan *bind_stream(Binder *binder, const Statement *statement, const Relation *input)
{
    Plan *plan = add_node(binder, PLAN_STREAM, input->plan, statement->span);
    plan->command = bind_command(binder, statement->text, plan->where);
    Field unknown = field_of(TR_TUPLE);
    return plan->command ? add_schema(binder, plan, &unknown, false, statement->schema) : NULL;
}
