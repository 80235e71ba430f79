#include "function/call.h"

#include "base/interrupt.h"
#include "function/services.h"
#include "value/bag.h"
#include "value/cast.h"
#include "value/copy.h"

#include <stdatomic.h>

enum {
    FOLD_ROWS = 256 /* The tuples that an aggregate is given at a time. 16 was 2% slower. */
};

static _Thread_local const Call *volatile running;
static _Atomic(const char *) latest;

const Call *call_running(void)
{
    return running;
}

const char *call_latest(void)
{
    return atomic_load(&latest);
}

void call_forget_latest(void)
{
    atomic_store(&latest, NULL);
}

const Call *call_enter(const Call *call)
{
    const Call *outer = running;
    running = call;
    return outer;
}

void call_leave(const Call *outer)
{
    running = outer;
}

/* Ends a callback. A failure that knows no place, such as running out of memory, gets the call's.
 */
static bool leave(Call *call, const Call *outer)
{
    call_leave(outer);
    return !context_failed(call->context) ||
           error_locate(&call->context->error, call->callee.where);
}

/* ---- Opening and closing ---- */

static void prepare(Call *call, Callee callee, const void *data, Context *context)
{
    *call = (Call){
        .public = { .host = &trotter_host,
                    .data = data,
                    .options = callee.options,
                    .option_count = callee.option_count },
        .context = context,
        .callee = callee,
    };
}

static void prepare_function(Call *call, const Binding *binding, Context *context)
{
    prepare(call, binding->callee, binding->function->data, context);
    call->binding = binding;
    call->public.params = binding->params;
    call->public.param_count = binding->param_count;
    call->public.arg_count = binding->ragged ? 0 : binding->param_count;
    call->public.result = &binding->result;
}

static bool run_open(Call *call, void (*open)(TrCall *))
{
    if (context_failed(call->context))
        return false;
    const Call *outer = call_enter(call);
    call->lasting = &call->own;
    if (open)
        open(&call->public);
    call->lasting = NULL;
    call->opened = leave(call, outer);
    if (!call->opened)
        arena_free(&call->own);
    return call->opened;
}

bool call_start(Call *call, Callee callee, const void *data, void (*open)(TrCall *),
                Context *context)
{
    prepare(call, callee, data, context);
    return run_open(call, open);
}

void call_finish(Call *call, void (*close)(TrCall *))
{
    if (call->opened && close) {
        const Call *outer = call_enter(call);
        close(&call->public);
        call_leave(outer);
    }
    call->opened = false;
    call->borrowed = NULL;
    arena_free(&call->own);
}

bool call_open(Call *call, const Binding *binding, Context *context)
{
    prepare_function(call, binding, context);
    return run_open(call, binding->function->open);
}

void call_close(Call *call)
{
    call_finish(call, call->binding ? call->binding->function->close : NULL);
}

bool call_schema(const Binding *binding, const Settings *settings, Arena *arena, Field *result,
                 Error *err)
{
    Workspace workspace;
    workspace_open(&workspace, settings);
    Context context;
    context_open(&context, &workspace);
    Call call;
    prepare_function(&call, binding, &context);
    call.lasting = arena;

    const Call *outer = call_enter(&call);
    *result = binding->function->schema(&call.public);
    if (result->type == TR_NULL)
        result->type = TR_BYTEARRAY;
    if ((unsigned)result->type >= TYPE_COUNT)
        tr_fail(&call.public, "its schema callback returned an unknown type");
    bool worked = leave(&call, outer);

    if (!worked && !error_failed(err)) {
        *err = context.error;
        if (call.refused)
            err->kind = ERROR_SCRIPT;
    }
    arena_free(&call.own);
    context_close(&context);
    workspace_close(&workspace);
    return worked;
}

/* ---- Aggregates ---- */

static bool keep_changes(Call *call, Value *state, const Value *before, Arena *keep)
{
    size_t count = call->binding->function->aggregate->state_count;
    for (size_t i = 0; i < count; i++) {
        if (type_has_pointer(state[i].type) && !value_is_same_cell(state[i], before[i]) &&
            !value_keep(&state[i], keep))
            return error_no_memory(&call->context->error);
    }
    return true;
}

bool call_update(Call *call, Value *state, Value tuple, Arena *keep)
{
    const TrAggregate *aggregate = call->binding->function->aggregate;
    Value before[MOST_STATE_CELLS];
    bytes_copy(before, state, aggregate->state_count * sizeof *state);
    const Call *outer = call_enter(call);
    aggregate->update(&call->public, state, tuple);
    return leave(call, outer) && keep_changes(call, state, before, keep);
}

bool call_merge(Call *call, Value *state, const Value *other, Arena *keep)
{
    const TrAggregate *aggregate = call->binding->function->aggregate;
    Value before[MOST_STATE_CELLS];
    bytes_copy(before, state, aggregate->state_count * sizeof *state);
    const Call *outer = call_enter(call);
    aggregate->merge(&call->public, state, other);
    return leave(call, outer) && keep_changes(call, state, before, keep);
}

Value call_finish_aggregate(Call *call, const Value *state)
{
    const Binding *binding = call->binding;
    const Call *outer = call_enter(call);
    Value result = binding->function->aggregate->finish(&call->public, state);
    if (!binding->builtin && !context_failed(call->context))
        call_check_value(call, result, &binding->result);
    return leave(call, outer) ? result : tr_null();
}

static void update_with_tuples(Call *call, Value *state, const Value *tuples, size_t count)
{
    const TrAggregate *aggregate = call->binding->function->aggregate;
    if (!aggregate->update_rows) {
        for (size_t i = 0; i < count && !context_failed(call->context); i++)
            aggregate->update(&call->public, state, tuple_tail(tuples[i], call->first_field));
        return;
    }
    Value *states[FOLD_ROWS];
    Value firsts[FOLD_ROWS];
    for (size_t i = 0; i < count; i++) {
        states[i] = state;
        firsts[i] = tr_field(tuples[i], call->first_field);
    }
    aggregate->update_rows(&call->public, states, firsts, count);
}

static bool keep_state(Call *call, Value *state, Arena *arena)
{
    static const Value nothing[MOST_STATE_CELLS];
    return keep_changes(call, state, nothing, arena);
}

/* Moves the state to a new `shelter`, and releases all else that the updates have made. */
static void drop_leftovers(Call *call, Value *state, Arena *shelter, ArenaMark mark)
{
    Arena old = *shelter;
    *shelter = (Arena){ 0 };
    keep_state(call, state, shelter);
    arena_free(&old);
    arena_rewind(&call->context->arena, mark);
}

/* Looking back at text in a block that has been passed would bring its pages into memory for good.
 */
static void keep_texts(Call *call, Value *state, size_t count)
{
    for (Value *cell = state; cell < state + count; cell++) {
        if (type_has_bytes(cell->type))
            *cell = context_copy_bytes(call->context, cell->type, cell->as.text, cell->length);
    }
}

static Value fold_bag(Call *call, Value bag)
{
    if (bag.type != TR_BAG)
        return tr_null();
    Context *context = call->context;
    const TrAggregate *aggregate = call->binding->function->aggregate;
    Value *state = context_cells(context, aggregate->state_count);
    if (!state)
        return tr_null();
    memset(state, 0, aggregate->state_count * sizeof *state);
    Arena shelter = { 0 };
    ArenaMark mark = arena_mark(&context->arena);
    size_t used = arena_used(&context->arena);

    BagReader reader = bag_read(bag);
    const Value *tuples;
    for (size_t count; (count = bag_next_tuples(&reader, FOLD_ROWS, &tuples));) {
        update_with_tuples(call, state, tuples, count);
        if (bag_is_large(bag) && reader.next == reader.end)
            keep_texts(call, state, aggregate->state_count);
        if (arena_used(&context->arena) > used + MOST_LEFTOVERS + 2 * shelter.size)
            drop_leftovers(call, state, &shelter, mark);
        if (context_failed(context) || (bag_is_large(bag) && !interrupt_check(&context->error)))
            break;
    }
    if (shelter.size) {
        if (!context_failed(context))
            keep_state(call, state, &context->arena);
        arena_free(&shelter);
    }
    return context_failed(context) ? tr_null() : aggregate->finish(&call->public, state);
}

/* ---- Rows ---- */

static bool check_arg_count(Call *call, size_t arg_count)
{
    const Binding *binding = call->binding;
    if (arg_count >= binding->signature.least && arg_count <= binding->signature.most)
        return true;
    tr_fail(&call->public, "a row has %zu field%s, but the function takes (%s)", arg_count,
            arg_count == 1 ? "" : "s", binding->function->takes);
    return false;
}

/* Does the conversions that the caller's casts cannot. */
static void convert_args(Call *call, Value *args, size_t arg_count, size_t rows)
{
    const Binding *binding = call->binding;
    const Value *end = args + arg_count * rows;
    for (size_t i = 0; i < arg_count; i++) {
        const Field *param = signature_param(&binding->signature, i);
        if (param->type == TR_BYTEARRAY) {
            for (Value *arg = args + i; arg < end; arg += arg_count) {
                if (arg->type == TR_BYTEARRAY)
                    continue;
                *arg = value_as_text(call->context, *arg);
                arg->type = arg->type == TR_NULL ? TR_NULL : TR_BYTEARRAY;
            }
        } else if (binding->ragged && param->type != TYPE_ANY) {
            for (Value *arg = args + i; arg < end; arg += arg_count)
                *arg = value_cast(call->context, *arg, param, call->callee.where);
        }
    }
}

static inline bool has_null(const Value *args, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (args[i].type == TR_NULL)
            return true;
    }
    return false;
}

/* Of each row's arguments, the first `required` must not be null. */
static void eval_each(Call *call, const Value *args, size_t required, size_t rows, Value *results)
{
    TrValue (*eval)(TrCall *, const TrValue *) = call->binding->function->eval;
    const Context *context = call->context;
    size_t arg_count = call->public.arg_count;
    for (size_t r = 0; r < rows && !context_failed(context); r++, args += arg_count)
        results[r] = has_null(args, required) ? tr_null() : eval(&call->public, args);
}

static void eval_runs(Call *call, const Value *args, size_t required, size_t rows, Value *results)
{
    size_t arg_count = call->public.arg_count;
    for (size_t start = 0; start < rows && !context_failed(call->context);) {
        size_t end = start;
        while (end < rows && !has_null(args + end * arg_count, required))
            results[end++] = tr_null();
        if (end > start)
            call->binding->function->eval_rows(&call->public, args + start * arg_count, end - start,
                                               results + start);
        if (end < rows)
            results[end] = tr_null();
        start = end + 1;
    }
}

static void check_results(Call *call, const Value *results, size_t rows)
{
    const Field *type = &call->binding->result;
    bool simple = !type_is_complex(type->type);
    for (size_t r = 0; r < rows; r++) {
        if (!(simple && results[r].type == type->type) && !call_check_value(call, results[r], type))
            return;
    }
}

bool call_rows(Call *call, Value *args, size_t arg_count, size_t rows, Value *results)
{
    const TrFunction *function = call->binding->function;
    if (!check_arg_count(call, arg_count))
        return false;
    convert_args(call, args, arg_count, rows);
    call->public.arg_count = arg_count;
    if (!call->binding->builtin &&
        atomic_load_explicit(&latest, memory_order_relaxed) != function->name)
        atomic_store(&latest, function->name);
    size_t required = function->flags & TR_SKIP_NULLS ? arg_count : 0;

    const Call *outer = call_enter(call);
    if (function->eval_rows) {
        eval_runs(call, args, required, rows, results);
    } else if (function->eval) {
        eval_each(call, args, required, rows, results);
    } else {
        for (size_t r = 0; r < rows && !context_failed(call->context); r++)
            results[r] = arg_count ? fold_bag(call, args[r * arg_count]) : tr_null();
    }
    if (!call->binding->builtin && !context_failed(call->context))
        check_results(call, results, rows);
    return leave(call, outer);
}
