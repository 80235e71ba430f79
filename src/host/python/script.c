#include "host/python/python.h"

#include "base/file.h"
#include "function/call.h"
#include "function/catalog.h"
#include "host/python/process.h"
#include "value/bag.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define LONGEST_SOURCE (64 * MIB)

static const Field untyped = { .type = TR_BYTEARRAY };

/* A registered file. It lives in the registry's arena. */
typedef struct Script {
    char path[PATH_MAX]; /* Absolute. */
    /* The Python that the file was written for, '2' or '3', then the file as it was at REGISTER, so
     * that every process runs the same code. */
    Buffer source;
    /* Has run the file but seen no row. It answers for schemas, until a call takes it. */
    _Atomic(Process *) spare;
    TrPlugin tables;
} Script;

/* The `data` of a TrFunction. */
typedef struct Function {
    Script *script;
    const char *name;
    const char *schema; /* From @outputSchema; NULL if a schema function decides. */
} Function;

/* ---- Processes ---- */

/* Returns a process that has run the file, and lends the list of its functions. */
static Process *load(const Script *script, const char *subject, Context *context, Value *functions)
{
    Process *process = process_start(subject, context);
    if (!process)
        return NULL;
    request_begin(process, "load", subject, context);
    request_text(process, script->path);
    request_value(process, value_bytes(TR_BYTEARRAY, script->source.bytes, script->source.length));
    if (request_end(process) && reply_begin(process))
        *functions = reply_value(process, &untyped);
    if (!context_failed(context))
        return process;
    process_free(process, true);
    return NULL;
}

static Process *take_process(TrCall *call)
{
    const Function *function = call->data;
    Callee callee = ((Call *)call)->callee;
    Process *process = atomic_exchange(&function->script->spare, NULL);
    Value functions;
    if (!process)
        process = load(function->script, callee.name, call_context(call), &functions);
    if (process)
        process->where = callee.where;
    return process;
}

static void begin_request(Process *process, const char *verb, TrCall *call)
{
    request_begin(process, verb, ((Call *)call)->callee.name, call_context(call));
    request_text(process, ((const Function *)call->data)->name);
}

/* ---- The result's schema ---- */

/* NULL for what is no text, and on failure. */
static const char *keep_text(TrCall *call, Value text)
{
    char *copy = type_is_text(text.type) ? tr_alloc(call, text.length + 1) : NULL;
    if (copy) {
        bytes_copy(copy, text.as.text, text.length);
        copy[text.length] = '\0';
    }
    return copy;
}

/* The reverse of request_field. */
static Field field_from_reply(TrCall *call, Value tuple)
{
    Field field = { .name = keep_text(call, tr_field(tuple, 0)),
                    .type = (Type)tr_field(tuple, 1).as.integer,
                    .tuple_name = keep_text(call, tr_field(tuple, 2)) };
    Value members = tuple_tail(tuple, 3);
    Field *fields = members.length ? tr_alloc(call, members.length * sizeof *fields) : NULL;
    for (size_t i = 0; fields && i < members.length; i++)
        fields[field.count++] = field_from_reply(call, members.as.fields[i]);
    field.fields = fields;
    return field;
}

/* A list of several fields means a tuple of them. */
static Field parse_declared(TrCall *call, const char *text)
{
    Arena *arena = ((Call *)call)->lasting;
    Error mistake = { 0 };
    Field field;
    if (field_parse(text, arena, &field, &mistake))
        return field;
    if (mistake.kind == ERROR_SCRIPT) {
        error_clear(&mistake);
        if (schema_parse(text, arena, &field, &mistake))
            return field.count ? field : untyped;
    }
    if (mistake.kind == ERROR_SCRIPT)
        tr_fail(call, "its output schema is wrong: %s", mistake.message);
    else
        error_no_memory(&call_context(call)->error);
    return untyped;
}

static Value ask_schema_function(TrCall *call)
{
    Process *process = take_process(call);
    if (!process)
        return tr_null();
    begin_request(process, "schema", call);
    for (size_t i = 0; i < call->param_count; i++)
        request_field(process, &call->params[i]);
    Value answer = tr_null();
    if (request_end(process) && reply_begin(process))
        answer = reply_value(process, &untyped);
    else
        ((Call *)call)->refused = call_context(call)->error.detail[0] != '\0';
    if (context_failed(call_context(call)))
        process_free(process, true);
    else
        ((const Function *)call->data)->script->spare = process;
    return answer;
}

static Field result_schema(TrCall *call)
{
    const char *text = ((const Function *)call->data)->schema;
    if (!text) {
        Value answer = ask_schema_function(call);
        if (answer.type == TR_TUPLE)
            return field_from_reply(call, answer);
        text = keep_text(call, answer);
    }
    return text ? parse_declared(call, text) : untyped;
}

/* ---- Calls ---- */

static void open_function(TrCall *call)
{
    call->state = take_process(call);
}

static void close_function(TrCall *call)
{
    process_free(call->state, false);
}

static bool holds_large_bag(const Value *args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (bag_is_large(args[i]))
            return true;
    }
    return false;
}

/* Returns the rows done. A request ends after a large bag, so that Python holds one at a time. */
static size_t exchange_rows(TrCall *call, const Value *args, size_t rows, Value *results)
{
    Process *process = call->state;
    begin_request(process, "call", call);
    size_t sent = 0;
    for (bool is_full = false; sent < rows && !is_full; sent++, args += call->arg_count) {
        request_value(process, value_tuple(args, call->arg_count));
        is_full = holds_large_bag(args, call->arg_count);
    }
    bool answered = request_end(process) && reply_begin(process);
    for (size_t r = 0; answered && r < sent; r++)
        results[r] = reply_value(process, call->result);
    return sent;
}

static void evaluate(TrCall *call, const Value *args, size_t rows, Value *results)
{
    /* Only a slice that is given up already can come here after a failure. */
    if (!call->state) {
        tr_fail(call, "python3 has ended");
        return;
    }
    Context *context = call_context(call);
    for (size_t done = 0; done < rows && !context_failed(context);)
        done += exchange_rows(call, args + done * call->arg_count, rows - done, results + done);
    if (context_failed(context)) {
        process_free(call->state, true);
        call->state = NULL;
    }
}

/* ---- REGISTER ---- */

typedef struct Registration {
    Registry *registry;
    const char *path; /* As written. */
    const char *package;
    char dialect;
    const char *script_folder;
    const Buffer *source; /* NULL when the file is to be read. */
    Context context;
    GuardedArena arena;
} Registration;

/* 0 for another language. */
static char dialect_of(const char *language)
{
    static const struct {
        const char *name;
        char dialect;
    } languages[] = {
        { "jython", '2' },
        { "streaming_python", '3' },
        { "org.apache.pig.scripting.jython.JythonScriptEngine", '2' },
        { "org.apache.pig.scripting.streaming.python.PythonScriptEngine", '3' },
    };
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (strcasecmp(language, languages[i].name) == 0)
            return languages[i].dialect;
    }
    return 0;
}

bool python_is_language(const char *name)
{
    return dialect_of(name) != 0;
}

static void release_script(void *argument)
{
    Script *script = argument;
    process_free(script->spare, false);
    buffer_free(&script->source);
}

static bool read_source(Script *script, Registration *job)
{
    const char *path = job->path;
    if (job->source) {
        snprintf(script->path, sizeof script->path, "%s", path);
        buffer_add(&script->source, job->source->bytes, job->source->length);
        return !script->source.failed || error_no_memory(&job->context.error);
    }
    if (strncmp(path, "file://", strlen("file://")) == 0)
        path += strlen("file://");
    if (path[0] != '/' && job->script_folder && job->script_folder[0] && access(path, F_OK) != 0)
        path = guarded_printf(&job->arena, "%s/%s", job->script_folder, path);
    buffer_add_byte(&script->source, job->dialect);
    if (realpath(path, script->path) && file_load(script->path, LONGEST_SOURCE, &script->source))
        return true;
    Error *err = &job->context.error;
    if (errno == ENOENT)
        return error_script(err, NOWHERE, "Python file \"%s\" does not exist", job->path);
    return error_system(err, "cannot read Python file \"%s\"", job->path);
}

static const char *listed_text(GuardedArena *arena, const Value *row, size_t index)
{
    Value text = tr_field(*row, index);
    return type_is_text(text.type) ? guarded_text(arena, text.as.text, text.length) : NULL;
}

/* Each tuple of `listing` is (name, parameters, schema, summary). */
static const TrFunction *make_functions(Script *script, Value listing, GuardedArena *arena)
{
    TrFunction *functions = GUARDED_ARRAY(arena, TrFunction, bag_size(listing) + 1);
    TrFunction *next = functions;
    BagReader reader = bag_read(listing);
    for (const Value *row; (row = tr_bag_next(&reader));) {
        Function function = { script, listed_text(arena, row, 0), listed_text(arena, row, 2) };
        *next++ = (TrFunction){ .name = function.name,
                                .takes = listed_text(arena, row, 1),
                                .summary = listed_text(arena, row, 3),
                                .schema = result_schema,
                                .open = open_function,
                                .close = close_function,
                                .eval_rows = evaluate,
                                .data = guarded_copy(arena, &function, sizeof function) };
    }
    return functions;
}

static bool add_script(void *argument)
{
    Registration *job = argument;
    GuardedArena *arena = &job->arena;
    Error *err = &job->context.error;
    Script *script = GUARDED_NEW(arena, Script);
    guarded_defer(arena, release_script, script);
    if (!read_source(script, job))
        return false;
    Value listing = tr_null();
    script->spare = load(script, job->path, &job->context, &listing);
    if (!script->spare) {
        /* Of the failures here, only an exception has a detail. */
        err->kind = err->detail[0] ? ERROR_SCRIPT : err->kind;
        return false;
    }
    script->tables = (TrPlugin){
        .version = TR_VERSION,
        .package = job->package ? guarded_text(arena, job->package, strlen(job->package)) : NULL,
        .functions = make_functions(script, listing, arena),
    };
    Entry entry = { &script->tables, script->path, .supersedes = true, .source = &script->source };
    GUARDED_PUSH(arena, job->registry->entries, job->registry->count, entry);
    return true;
}

static bool run_registration(Registration job, const Settings *settings, Span where, Error *err)
{
    Registry *registry = job.registry;
    Workspace workspace;
    workspace_open(&workspace, settings);
    context_open(&job.context, &workspace);
    ArenaMark mark = arena_mark(&registry->arena);
    job.arena.plain = &registry->arena;
    bool added = guarded_run(&job.arena, add_script, &job, &job.context.error);
    if (!added) {
        arena_rewind(&registry->arena, mark);
        *err = job.context.error;
        error_locate(err, where);
    }
    context_close(&job.context);
    workspace_close(&workspace);
    return added;
}

bool python_register(Registry *registry, const char *path, const char *language,
                     const char *package, const char *script_folder, const Settings *settings,
                     Span where, Error *err)
{
    Registration job = { registry, path, package, dialect_of(language),
                         .script_folder = script_folder };
    return run_registration(job, settings, where, err);
}

bool python_register_source(Registry *registry, const char *path, const Buffer *source,
                            const Settings *settings, Error *err)
{
    Registration job = { registry, path, .source = source };
    return run_registration(job, settings, NOWHERE, err);
}
