#include "optimize/load_files.h"

#include "expr/generator.h"
#include "format/own_files.h"
#include "format/partitions.h"

/* A PartitionTest that is ready to run. */
typedef struct CompiledTest {
    Projection projection;
    Generator *generator;
    struct CompiledTest *parts;
} CompiledTest;

typedef struct Pruner {
    const Node *load;
    const Partitions *partitions;
    Workspace workspace;
    Context context;
    ExprGlobals globals;
    Arena arena;
    CompiledTest check;
    Value *values; /* For each key, */
    bool *known;   /* and whether the folders so far decide it. */
    const Value **columns;
} Pruner;

static void release_generator(void *generator)
{
    generator_free(generator);
}

static bool compile(Pruner *pruner, const PartitionTest *test, CompiledTest *check)
{
    if (test->condition) {
        check->projection = (Projection){ .conditions = &test->condition, .condition_count = 1 };
        check->generator = generator_new(&check->projection, &pruner->globals, &pruner->context);
        return check->generator && arena_defer(&pruner->arena, release_generator, check->generator);
    }
    bool compiled = (check->parts = ARENA_ARRAY(&pruner->arena, CompiledTest, test->count)) != NULL;
    for (size_t i = 0; compiled && i < test->count; i++)
        compiled = compile(pruner, test->parts[i], &check->parts[i]);
    return compiled;
}

static bool ignore_batch(void *self, const Batch *batch)
{
    (void)self;
    (void)batch;
    return true;
}

/* A condition that fails or counts bad data is left to meet the rows, and to report it then. */
static bool may_hold(Pruner *pruner, const PartitionTest *test, Generator *generator)
{
    for (size_t i = 0; i < pruner->partitions->count; i++) {
        if (test->reads[i] && !pruner->known[i])
            return true;
    }
    Context *context = &pruner->context;
    uint64_t passed = generator_passed(generator, 1);
    generator_run(generator, &(Batch){ 1, pruner->load->width, pruner->columns },
                  (BatchSink){ ignore_batch, NULL });
    bool doubtful = context_failed(context) || context->warnings.count > 0;
    error_clear(&context->error);
    warnings_free(&context->warnings);
    return doubtful || generator_passed(generator, 1) > passed;
}

static bool may_pass(Pruner *pruner, const PartitionTest *test, const CompiledTest *check)
{
    if (test->condition)
        return may_hold(pruner, test, check->generator);
    for (size_t i = 0; i < test->count; i++) {
        if (may_pass(pruner, test->parts[i], &check->parts[i]) == test->any)
            return test->any;
    }
    return !test->any;
}

static bool admits(void *self, const char *name, bool is_folder)
{
    Pruner *pruner = self;
    Context *context = &pruner->context;
    ArenaMark mark = arena_mark(&context->arena);
    name = is_folder ? arena_printf(&context->arena, "%s/", name) : name;
    for (size_t i = 0; name && i < pruner->partitions->count; i++)
        pruner->known[i] =
            partition_value(name, &pruner->partitions->keys[i], context, &pruner->values[i]) ||
            !is_folder;
    bool admitted = !name || context_failed(context) ||
                    may_pass(pruner, pruner->load->partition_test, &pruner->check);
    error_clear(&context->error);
    arena_rewind(&context->arena, mark);
    return admitted;
}

static bool prepare(Pruner *pruner)
{
    size_t count = pruner->partitions->count;
    size_t width = pruner->load->width;
    pruner->values = ARENA_ARRAY(&pruner->arena, Value, count);
    pruner->known = ARENA_ARRAY(&pruner->arena, bool, count);
    pruner->columns = ARENA_ARRAY(&pruner->arena, const Value *, width);
    if (!pruner->values || !pruner->known || !pruner->columns)
        return false;
    for (size_t i = 0; i < count; i++)
        pruner->columns[width - count + i] = &pruner->values[i];
    return compile(pruner, pruner->load->partition_test, &pruner->check);
}

bool load_list_files(const Node *load, const Settings *settings, InputFiles *files, Error *err)
{
    const LoadSpec *spec = load->plan->load;
    if (spec->source.flags & TR_OWN_FILES)
        return own_files_list(spec, files, err);
    if (!load->partition_test)
        return paths_list(&spec->paths, (FileChoice){ 0 }, files, err);
    Pruner pruner = { .load = load, .partitions = &spec->partitions };
    workspace_open(&pruner.workspace, settings);
    context_open(&pruner.context, &pruner.workspace);
    bool listed = prepare(&pruner);
    if (listed)
        listed =
            paths_list(&spec->paths, (FileChoice){ .admits = admits, .self = &pruner }, files, err);
    else if (context_failed(&pruner.context))
        *err = pruner.context.error;
    else
        error_no_memory(err);
    arena_free(&pruner.arena);
    expr_globals_close(&pruner.globals, &pruner.context);
    context_close(&pruner.context);
    workspace_close(&pruner.workspace);
    return listed;
}

Scan *load_open_scan(const Node *load, const Settings *settings, Error *err)
{
    const LoadSpec *spec = load->plan->load;
    InputFiles files = { 0 };
    if (!spec->share && !load_list_files(load, settings, &files, err)) {
        input_files_free(&files);
        return spec_fail_at(err, spec->where);
    }
    ScanRequest request = { .schema = &load->plan->schema,
                            .live = load->live,
                            .predicates = load->predicates,
                            .nested = load->nested.fields ? &load->nested : NULL,
                            .whole_rows = load->whole_rows,
                            .files = files };
    return scan_open(spec, request, settings, err);
}
