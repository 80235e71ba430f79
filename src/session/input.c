/* Relations whose rows the client supplies. Its batches are checked as a plugin's values are, and
 * cut to the size that operators expect. */
#include "base/interrupt.h"
#include "function/services.h"
#include "session/api.h"

typedef struct BoundInput {
    const char *alias;
    Field schema;
    TrReader *reader;
    void *user;
} BoundInput;

/* `columns` is room for one batch's. */
static bool pass_on(Call *call, const Field *schema, const TrBatch *given, const Value **columns,
                    BatchSink sink)
{
    if (given->width != schema->count) {
        tr_fail(&call->public, "it returned %zu columns where its schema declares %zu",
                given->width, schema->count);
        return false;
    }
    size_t capacity = batch_capacity(call->context->workspace->settings, given->width);
    for (size_t first = 0; first < given->rows; first += capacity) {
        Batch batch = { size_min(capacity, given->rows - first), given->width, columns };
        for (size_t i = 0; i < batch.width; i++) {
            columns[i] = given->columns[i] + first;
            for (size_t row = 0; row < batch.rows; row++) {
                if (!call_check_value(call, columns[i][row], &schema->fields[i]))
                    return false;
            }
        }
        if (!sink.push(sink.self, &batch))
            return false;
    }
    return true;
}

static bool supply_rows(void *self, Context *context, BatchSink sink)
{
    const BoundInput *input = self;
    Call call;
    const Value **columns = context_alloc(context, input->schema.count * sizeof(Value *));
    bool going =
        call_start(&call, (Callee){ .name = input->alias }, NULL, NULL, context) && columns;
    ArenaMark mark = arena_mark(&context->arena);
    for (uint64_t row = 0; going && interrupt_check(&context->error);) {
        const TrBatch *given = input->reader(input->user, &call.public, row);
        if (!given || context_failed(context))
            break;
        row += given->rows;
        going = pass_on(&call, &input->schema, given, columns, sink);
        arena_rewind(&context->arena, mark);
    }
    call_finish(&call, NULL);
    return going && !context_failed(context);
}

static bool bind_input(TrSession *session, BoundInput given, const char *schema, unsigned flags)
{
    Session *state = &session->state;
    Error *err = &session->err;
    BoundInput *input = arena_copy(&state->arena, &given, sizeof given);
    if (!input || !(input->alias = arena_printf(&state->arena, "%s", given.alias)))
        return error_no_memory(err);
    if (!schema_parse(schema ? schema : "", &state->arena, &input->schema, err))
        return blame_usage(err);
    if (input->schema.count == 0)
        return error_set(err, ERROR_USAGE, NOWHERE, "input \"%s\" needs a schema", input->alias);
    state->has_bound_input = true;
    Words *overridden = &state->overridden;
    return planner_supply(session->scope.planner, input->alias, &input->schema,
                          (RowSupplier){ supply_rows, input }, err) &&
           (!(flags & TR_OVERRIDE) ||
            ARENA_PUSH(&state->arena, overridden->at, overridden->count, input->alias, err));
}

TrStatus tr_bind(TrSession *session, const char *alias, const char *schema, TrReader *reader,
                 void *user, unsigned flags)
{
    if (api_begin(session))
        bind_input(session, (BoundInput){ alias, .reader = reader, .user = user }, schema, flags);
    return api_end(session);
}
