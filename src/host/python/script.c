#include "host/python/python.h"

#include "function/call.h"
#include "value/bag.h"

extern const unsigned char host_py[]; /* The text of host.py. */

/* Runs host.py from standard input, where the user's files cannot hide the modules it needs. */
static const char bootstrap[] = "import sys; sys.path[:] = filter(None, sys.path); "
                                "exec(compile(sys.stdin.read(), '<trotter>', 'exec'))";

/* -B leaves no __pycache__ among the user's files. */
static const char *const command[] = { "python3", "-B", "-Xutf8", "-c", bootstrap, NULL };
static const HostProgram python3 = { command, (const char *)host_py,
                                     .hint = "Install Python 3, as with \"apt install python3\"." };

static const char *const languages[] = {
    "python",
    "streaming_python",
    "org.apache.pig.scripting.streaming.python.PythonScriptEngine",
    NULL,
};

static const Field untyped = { .type = TR_BYTEARRAY };

/* A registered file. It lives in the registry's arena. */
typedef struct Script {
    /* The absolute path, and the file as it was at REGISTER, so that all processes run the same. */
    HostedCode code;
    /* For a rehearsal's script: the host's state, which is the list of parked processes. */
    void **parking;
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

/* Has `process`, which may be NULL, run the file, and lends the list of its functions. Returns the
 * process, or frees it: on failure, and if it is a parked one that is out of date. */
static Process *load(Process *process, const Script *script, const char *subject, Context *context,
                     Value *functions)
{
    if (!process)
        return NULL;
    const HostedCode *code = &script->code;
    pickle_begin(process, "load", subject, context);
    pickle_text(process, code->name);
    pickle_value(process, value_bytes(TR_BYTEARRAY, code->text, code->length));
    pickle_value(process, tr_boolean(script->parking != NULL));
    bool answered = pickle_end(process) && reply_begin(process);
    *functions = answered ? reply_value(process, &untyped) : tr_null();
    if (functions->type == TR_BAG)
        return process;
    process_free(process, context_failed(context));
    return NULL;
}

static Process *load_anew(const Script *script, const char *subject, Context *context,
                          Value *functions)
{
    Process *process =
        load(process_start(&python3, subject, context), script, subject, context, functions);
    if (!process)
        error_run(&context->error, "%s: python3 listed no functions", subject);
    return process;
}

static Process *take_process(TrCall *call)
{
    const Function *function = call->data;
    Callee callee = ((Call *)call)->callee;
    Process *process = atomic_exchange(&function->script->spare, NULL);
    Value functions;
    if (!process)
        process = load_anew(function->script, callee.name, call_context(call), &functions);
    if (process)
        process->where = callee.where;
    return process;
}

static void begin_request(Process *process, const char *verb, TrCall *call)
{
    pickle_begin(process, verb, ((Call *)call)->callee.name, call_context(call));
    pickle_text(process, ((const Function *)call->data)->name);
}

/* ---- The result's schema ---- */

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
        pickle_field(process, &call->params[i]);
    Value answer = tr_null();
    if (pickle_end(process) && reply_begin(process))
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
        text = text_from_reply(call, answer);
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
        pickle_value(process, value_tuple(args, call->arg_count));
        is_full = holds_large_bag(args, call->arg_count);
    }
    bool answered = pickle_end(process) && reply_begin(process);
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

/* A rehearsal's process is parked for the real REGISTER, so that the file need not run again.
 * Scripts are released last to first, which leaves the list in the order of the script. */
static void release_script(void *argument)
{
    Script *script = argument;
    Process *spare = script->spare;
    if (spare && script->parking) {
        spare->parked = *script->parking;
        *script->parking = spare;
    } else {
        process_free(spare, false);
    }
}

static Process *unpark(void **parking)
{
    Process *process = *parking;
    if (process)
        *parking = process->parked;
    return process;
}

static void close_host(void *state)
{
    while (state)
        process_free(unpark(&state), false);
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

static bool add_script(HostRequest *request)
{
    GuardedArena *arena = &request->arena;
    Context *context = &request->context;
    const char *subject = request->code.name;
    const char *package = request->code.package;
    Script *script = GUARDED_NEW(arena, Script);
    guarded_defer(arena, release_script, script);
    if (!host_read_file(request, &script->code))
        return false;
    script->parking = request->tentative ? request->state : NULL;
    Value listing = tr_null();
    script->spare = load(unpark(request->state), script, subject, context, &listing);
    if (!script->spare && !context_failed(context))
        script->spare = load_anew(script, subject, context, &listing);
    if (!script->spare)
        return host_blame_script(request);
    script->tables = (TrPlugin){
        .version = TR_VERSION,
        .package = package ? guarded_printf(arena, "%s", package) : NULL,
        .functions = make_functions(script, listing, arena),
    };
    host_add_entry(request, &script->tables, &script->code);
    return true;
}

const Host python_host = { .languages = languages, .add = add_script, .close = close_host };
