/* A script, then after a NUL the text that every IMPORT finds. It is parsed, planned and rewritten,
 * and never run: commands and REGISTER are passed over, back quotes give their own text, and the
 * linker sends every look at the file system here. */
#include "support.h"

#include "optimize/explain.h"
#include "plan/planner.h"
#include "syntax/script.h"

static Input imported;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker names these. */
bool __wrap_fs_load(const char *path, size_t limit, Buffer *out)
{
    (void)path;
    (void)limit;
    buffer_add(out, imported.bytes, imported.length);
    return true;
}

bool __wrap_fs_canonical(const char *path, char *canonical)
{
    snprintf(canonical, FILENAME_MAX, "/%s", path);
    return true;
}

bool __wrap_fs_exists(const char *path)
{
    (void)path;
    return true;
}

const char *__wrap_paths_first(const Paths *paths, GuardedArena *arena, Error *err)
{
    (void)paths;
    (void)arena;
    (void)err;
    return NULL;
}

bool __wrap_paths_list(const Paths *paths, InputFiles *files, Error *err)
{
    (void)paths;
    (void)files;
    return error_run(err, "there are no files");
}
/* NOLINTEND(bugprone-reserved-identifier) */

static bool echo(void *host, const char *command, Buffer *output, Error *err)
{
    (void)host;
    (void)err;
    buffer_add_text(output, command);
    return true;
}

static void inspect_latest(Planner *planner, const Settings *settings, Error *err)
{
    Buffer schema = { 0 };
    planner_describe(planner, "@", NOWHERE, &schema, err);
    buffer_free(&schema);
    const Plan *relation = planner_relation(planner, "@", NOWHERE, err);
    const Plan *dump = relation ? planner_dump(planner, relation, NOWHERE, err) : NULL;
    if (dump)
        explain_plans(&dump, 1, settings, true, false, nowhere(), err);
}

/* As at the prompt, a statement that fails does not stop the next. */
static void plan(StatementList script, const Settings *settings)
{
    Error err = { 0 };
    Planner *planner = planner_new(shared_registry(NULL), settings, &err);
    for (size_t i = 0; i < script.count; i++) {
        const Statement *statement = script.items[i];
        PlannedStore store;
        if (statement->kind == STATEMENT_COMMAND || statement->kind == STATEMENT_REGISTER ||
            statement->kind == STATEMENT_LATE_CALL)
            continue;
        if (planner_bind(planner, statement, &store, &err))
            continue;
        require(error_failed(&err), "a refusal has a message");
        error_print(nowhere(), &err, false);
        error_clear(&err);
    }
    inspect_latest(planner, settings, &err);
    planner_free(planner);
}

void fuzz_one(Context *context, Input input)
{
    Error *err = &context->error;
    Input text = input_take(context, &input, '\0');
    imported = input;
    const Source *source = script_source(&context->arena, "a.pig", text.bytes, text.length, err);
    if (!source)
        return;
    script_needs_more(&(ScriptProgress){ 0 }, source->text);
    GuardedArena arena = { .plain = &context->arena };
    ScriptReader reader = { .arena = &arena, .run_command = echo };
    StatementList script;
    if (script_parse(&reader, source, &script, err))
        plan(script, context->workspace->settings);
    else
        require(error_failed(err), "a refusal has a message");
}
