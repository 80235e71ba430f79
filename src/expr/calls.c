/* Calling functions on the rows of a batch. */
#include "expr/kernels.h"
#include "function/call.h"

#include <stdlib.h>

struct SerialCall {
    SerialCall *next;
    const Expr *expr;
    Call call;
    size_t instances;  /* That have been opened. */
    uint64_t pig_task; /* Of the last. */
};

void expr_globals_close(ExprGlobals *globals, Context *context)
{
    while (globals->serial_calls) {
        SerialCall *serial = globals->serial_calls;
        globals->serial_calls = serial->next;
        serial->call.context = context;
        call_close(&serial->call);
        free(serial);
    }
}

/* SUM(b.x) can read x where it lies, with no bag of x alone. */
static void skip_projection(Step *step, Call *call)
{
    const TrFunction *function = step->expr->binding->function;
    if (!(function->flags & TR_READS_FIRST_FIELD) || function->eval || function->eval_rows ||
        step->expr->arg_count != 1 || !expr_is_projection(step->expr->args[0]))
        return;
    call->first_field = step->expr->args[0]->inner.at->expr->index;
    step->args[0] = step->args[0]->args[0];
    step->args[0]->shared = true;
}

void prepare_call(Step *step)
{
    const Binding *binding = step->expr->binding;
    if (!(binding->function->flags & TR_PARALLEL) || context_failed(step_context(step)))
        return;
    step->state = GUARDED_NEW(step->scope->arena, Call);
    guarded_defer(step->scope->arena, call_release, step->state);
    call_open(step->state, binding, step_context(step));
    skip_projection(step, step->state);
}

static SerialCall *find_serial_call(ExprGlobals *globals, const Expr *expr)
{
    SerialCall *serial = globals->serial_calls;
    while (serial && serial->expr != expr)
        serial = serial->next;
    if (!serial && (serial = calloc(1, sizeof *serial))) {
        serial->next = globals->serial_calls;
        serial->expr = expr;
        globals->serial_calls = serial;
    }
    return serial;
}

static Call *serial_instance(const Step *step)
{
    Context *context = step_context(step);
    if (!context_await_turn(context))
        return NULL;
    ExprGlobals *globals = step->scope->globals;
    SerialCall *serial = find_serial_call(globals, step->expr);
    if (!serial) {
        error_no_memory(&context->error);
        return NULL;
    }
    const Binding *binding = step->expr->binding;
    bool follows = globals->follows_pig_tasks && (binding->function->flags & PER_PIG_TASK);
    serial->call.context = context;
    if (serial->instances && !(follows && serial->pig_task != context->pig_task))
        return &serial->call;
    call_close(&serial->call);
    serial->pig_task = context->pig_task;
    context->instance = globals->first_instance + serial->instances++;
    return call_open(&serial->call, binding, context) ? &serial->call : NULL;
}

static bool is_ragged(const Expr *call)
{
    for (size_t i = 0; i < call->arg_count; i++) {
        if (call->args[i]->kind == EXPR_SPREAD)
            return true;
    }
    return false;
}

static bool call_row_by_row(const Step *step, Call *call, Selection rows, Value *out)
{
    for (size_t i = 0; i < rows.count; i++) {
        size_t count;
        Value *args = gather_row(step, rows.at[i], &count);
        if (!args || !call_rows(call, args, count, 1, &out[rows.at[i]]))
            return false;
    }
    return true;
}

bool run_call(Step *step, Selection rows, Value *out)
{
    Call *call = step->state ? step->state : serial_instance(step);
    if (!call)
        return false;
    if (is_ragged(step->expr))
        return call_row_by_row(step, call, rows, out);

    size_t arg_count = step->expr->arg_count;
    bool dense = rows.at[rows.count - 1] == rows.count - 1;
    Value *args = context_cells(call->context, rows.count * arg_count);
    Value *results = dense ? out : context_cells(call->context, rows.count);
    if (!args || !results)
        return false;
    for (size_t arg = 0; arg < arg_count; arg++) {
        Vector column = step->args[arg]->out;
        for (size_t i = 0; i < rows.count; i++)
            args[i * arg_count + arg] = cell_at(column, rows.at[i]);
    }
    if (!call_rows(call, args, arg_count, rows.count, results))
        return false;
    for (size_t i = 0; !dense && i < rows.count; i++)
        out[rows.at[i]] = results[i];
    return true;
}
