#include "host/java/java.h"

#include "function/call.h"
#include "value/encode/row.h"

/* An aggregate's tuples wait in its state until they take this much. */
#define WORTH_COMBINING (16 * KIB)

static bool begin(JavaExchange *exchange, const char *verb, TrCall *call)
{
    return exchange_begin_call(exchange, verb, call, call->state);
}

/* ---- Instances ---- */

static bool describe_call(JavaExchange *exchange, const char *verb, TrCall *call)
{
    const Binding *binding = ((Call *)call)->binding;
    if (!begin(exchange, verb, call))
        return false;
    exchange_class(exchange, ((const JavaClass *)call->data)->name, binding->callee);
    exchange_value(exchange, tr_long((int64_t)binding->number));
    exchange_field(exchange, &(Field){ .type = TR_TUPLE,
                                       .fields = binding->ragged ? NULL : call->params,
                                       .count = call->param_count });
    exchange_value(exchange, tr_boolean(binding->ragged));
    bool is_numbered = binding->function->flags & PER_PIG_TASK;
    exchange_value(exchange, tr_int(is_numbered ? (int)call_context(call)->instance : 0));
    return true;
}

static Field result_schema(TrCall *call)
{
    JavaExchange exchange;
    Value answer =
        describe_call(&exchange, "schema", call) ? exchange_conclude(&exchange, NULL) : tr_null();
    ((Call *)call)->refused = call_context(call)->error.detail[0] != '\0';
    return field_from_reply(call, answer);
}

static void close_instance(TrCall *call)
{
    instance_close(call, "close");
}

static void open_instance(TrCall *call)
{
    instance_open(call);
    JavaExchange exchange;
    while (describe_call(&exchange, "open", call)) {
        if (!instance_must_move(&exchange, call)) {
            exchange_end(&exchange);
            break;
        }
    }
    if (call->state && context_failed(call_context(call)))
        close_instance(call); /* Nobody else closes what has failed to open. */
}

/* ---- Rows ---- */

/* Returns the rows done. The JVM holds a whole request, so that ends once it has filled a buffer.
 */
static size_t exchange_rows(TrCall *call, const Value *args, size_t rows, Value *results)
{
    JavaExchange exchange;
    if (!begin(&exchange, "call", call))
        return rows;
    const Buffer *request = &exchange.process->request;
    size_t sent = 0;
    for (unsigned drains = request->drains; sent < rows && request->drains - drains < 2; sent++)
        exchange_row(&exchange, args + sent * call->arg_count, call->arg_count);
    exchange_value(&exchange, tr_null());
    request_end(exchange.process);
    for (size_t r = 0; r < sent; r++)
        results[r] = exchange_answer(&exchange, call->result);
    exchange_end(&exchange);
    return sent;
}

static void evaluate(TrCall *call, const Value *args, size_t rows, Value *results)
{
    for (size_t done = 0; done < rows && !context_failed(call_context(call));)
        done += exchange_rows(call, args + done * call->arg_count, rows - done, results + done);
}

/* ---- Algebraic functions ----
 * The state is a buffer of encoded items: tuples of the bag, and partial results, each of which is
 * wrapped in a bag. So the JVM is called for many rows at a time, and a merge only appends. */

typedef struct Pending {
    uint32_t length;
    uint32_t combined; /* The length just after the items were last combined. */
    char items[];
} Pending;

static Value run_stages(TrCall *call, const char *verb, const Pending *pending, const Field *type)
{
    JavaExchange exchange;
    if (!begin(&exchange, verb, call))
        return tr_null();
    if (pending)
        buffer_add(&exchange.process->request, pending->items, pending->length);
    exchange_value(&exchange, tr_null());
    return exchange_conclude(&exchange, type);
}

static Pending *append(TrCall *call, Value *state, const char *items, size_t length)
{
    size_t used = state->type == TR_NULL ? 0 : ((const Pending *)state->as.text)->length;
    size_t needed = sizeof(Pending) + used + length;
    Pending *pending = tr_buffer(call, state, needed <= state->length ? needed : needed + used);
    if (pending) {
        bytes_copy(pending->items + used, items, length);
        pending->length = (uint32_t)(used + length);
    }
    return pending;
}

/* A partial result may grow with its input, so it is not sent again until as much more has come. */
static void add_items(TrCall *call, Value *state, const char *items, size_t length)
{
    Pending *pending = append(call, state, items, length);
    if (!pending || pending->length < WORTH_COMBINING + 2 * (size_t)pending->combined)
        return;
    Value partial = run_stages(call, "combine", pending, NULL);
    pending->length = 0;
    if (partial.type == TR_BYTEARRAY &&
        (pending = append(call, state, partial.as.text, partial.length)))
        pending->combined = pending->length;
}

static void update(TrCall *call, Value *state, Value tuple)
{
    Buffer *packed = &call_context(call)->scratch;
    packed->length = 0;
    row_encode_whole(packed, tuple);
    if (packed->failed)
        error_no_memory(&call_context(call)->error);
    else
        add_items(call, state, packed->bytes, packed->length);
}

static void merge(TrCall *call, Value *state, const Value *other)
{
    const Pending *pending = (const Pending *)other->as.text;
    if (other->type != TR_NULL)
        add_items(call, state, pending->items, pending->length);
}

static Value finish(TrCall *call, const Value *state)
{
    return run_stages(call, "final", state->type ? (const Pending *)state->as.text : NULL,
                      call->result);
}

TrFunction java_function(bool combines)
{
    static const TrAggregate stages = { 1, update, merge, .finish = finish };
    return (TrFunction){ .flags = combines ? TR_PURE | TR_BUFFERS : 0,
                         .aggregate = combines ? &stages : NULL,
                         .schema = result_schema,
                         .open = open_instance,
                         .close = close_instance,
                         .eval_rows = evaluate };
}
