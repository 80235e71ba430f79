/* A request is in the row encoding, but for large bags, of which it has only the size. Ahead of
 * each answer the JVM may fetch a piece of such a bag, or have something counted. Null then
 * announces the answer, and a tuple is a failure, as in process.h. */
#include "host/java/java.h"

#include "function/call.h"
#include "value/bag.h"
#include "value/encode/row.h"

enum {
    CODE_LARGE_BAG = 14,
    /* What the JVM says, and what follows it. */
    SAYS_FETCH = 1,   /* The numbers of the bag and of the iterator. */
    SAYS_WARNING = 2, /* The cause and the sample. */
    SAYS_COUNTER = 3, /* Its name, and how much it has grown. */
};

static const Field untyped = { .type = TR_BYTEARRAY };

static bool begin(JavaExchange *exchange, Java *java, Jvm *jvm, const char *verb, Callee callee,
                  Context *context)
{
    *exchange =
        (JavaExchange){ java, jvm, .process = jvm_connect(java, jvm, callee.name, context) };
    if (!exchange->process)
        return false;
    exchange->process->where = callee.where;
    exchange_text(exchange, verb);
    return true;
}

bool exchange_begin(JavaExchange *exchange, Java *java, const char *verb, Callee callee,
                    Context *context)
{
    return begin(exchange, java, &java->usual, verb, callee, context);
}

bool exchange_begin_call(JavaExchange *exchange, const char *verb, TrCall *call,
                         const JavaInstance *instance)
{
    Java *java = ((const JavaClass *)call->data)->java;
    Jvm *jvm = instance && instance->jvm ? instance->jvm : &java->usual;
    if (!begin(exchange, java, jvm, verb, ((Call *)call)->callee, call_context(call)))
        return false;
    if (instance && instance->number)
        exchange_value(exchange, tr_long(instance->number));
    return true;
}

bool exchange_end(JavaExchange *exchange)
{
    bool failed = context_failed(exchange->process->context);
    jvm_release(exchange->java, exchange->jvm, exchange->process);
    buffer_free(&exchange->bags);
    buffer_free(&exchange->readers);
    return !failed;
}

/* ---- Requests ---- */

static inline void add_head(JavaExchange *exchange, unsigned code, uint64_t number)
{
    Buffer *out = &exchange->process->request;
    char *room = buffer_reserve(out, ROW_NUMBER_ROOM);
    if (room)
        out->length += row_put_number(room, code, number);
}

static void add_complex(JavaExchange *exchange, Value value)
{
    if (bag_is_large(value)) {
        add_head(exchange, CODE_LARGE_BAG, bag_size(value));
        buffer_add(&exchange->bags, &value, sizeof value);
        exchange->process->request.failed |= exchange->bags.failed;
        return;
    }
    bool is_bag = value.type == TR_BAG;
    const Value *cells = is_bag ? value.as.bag->first.tuples : value.as.fields;
    size_t count = is_bag ? value.as.bag->first.count : value_cell_count(value);
    add_head(exchange, value.type, count);
    for (size_t i = 0; i < count; i++)
        exchange_value(exchange, cells[i]);
}

void exchange_row(JavaExchange *exchange, const Value *cells, size_t count)
{
    add_head(exchange, TR_TUPLE, count);
    for (const Value *cell = cells; cell < cells + count; cell++) {
        if (type_is_complex(cell->type))
            add_complex(exchange, *cell);
        else
            row_encode(&exchange->process->request, *cell);
    }
}

void exchange_value(JavaExchange *exchange, Value value)
{
    if (type_is_complex(value.type))
        add_complex(exchange, value);
    else
        row_encode(&exchange->process->request, value);
}

void exchange_text(JavaExchange *exchange, const char *text)
{
    exchange_value(exchange, text ? value_text(text, strlen(text)) : tr_null());
}

/* The form that field_from_reply reads. */
void exchange_field(JavaExchange *exchange, const Field *field)
{
    size_t count = field->fields ? field->count : 0;
    add_head(exchange, TR_TUPLE, 3 + count);
    exchange_text(exchange, field->name);
    exchange_value(exchange, tr_int(field->type));
    exchange_text(exchange, field->tuple_name);
    for (size_t i = 0; i < count; i++)
        exchange_field(exchange, &field->fields[i]);
}

void exchange_class(JavaExchange *exchange, const char *name, Callee callee)
{
    for (const Jar *jar = exchange->java->jars; jar; jar = jar->next) {
        if (!jar->is_remote)
            exchange_text(exchange, jar->path);
    }
    exchange_text(exchange, NULL);
    const Settings *settings = exchange->process->context->workspace->settings;
    for (size_t i = 0; i < settings->property_count; i++) {
        exchange_text(exchange, settings->properties[i].key);
        exchange_text(exchange, settings->properties[i].value);
    }
    exchange_text(exchange, NULL);
    exchange_text(exchange, name);
    for (size_t i = 0; i < callee.option_count; i++)
        exchange_text(exchange, callee.options[i]);
    exchange_text(exchange, NULL);
    exchange_value(exchange, tr_boolean(settings->only_checks));
}

/* ---- Replies ---- */

/* Sends tuples, and then null. */
static void send_piece(JavaExchange *exchange)
{
    Process *process = exchange->process;
    size_t bag = (size_t)reply_value(process, &untyped).as.integer;
    size_t iterator = (size_t)reply_value(process, &untyped).as.integer;
    Buffer *readers = &exchange->readers;
    if (bag < exchange->bags.length / sizeof(Value) &&
        iterator == readers->length / sizeof(BagReader)) {
        BagReader start = bag_read(((const Value *)exchange->bags.bytes)[bag]);
        buffer_add(readers, &start, sizeof start);
    }
    process->request.failed |= readers->failed;
    unsigned drains = process->request.drains;
    const Value *tuple;
    while (iterator < readers->length / sizeof(BagReader) && process->request.drains == drains &&
           !process->request.failed &&
           (tuple = tr_bag_next((BagReader *)readers->bytes + iterator)))
        exchange_value(exchange, *tuple);
    exchange_value(exchange, tr_null());
    request_end(process);
}

static void count(Process *process, bool is_counter)
{
    Context *context = process->context;
    ArenaMark mark = arena_mark(&context->arena);
    Value text = reply_value(process, &untyped);
    Value more = reply_value(process, &untyped);
    char *cause = arena_printf(&context->arena, "%s%.*s", process->subject, (int)text.length,
                               text.length ? text.as.text : "");
    if (!cause)
        error_no_memory(&context->error);
    else if (!is_counter)
        context_warn(context, process->where, cause, more);
    else
        warnings_add_copy(&context->warnings,
                          (Warning){ process->where, (uint64_t)more.as.integer, context->slice,
                                     cause, "The function keeps this count.", .hint = "" },
                          &context->error);
    arena_rewind(&context->arena, mark);
}

/* The usual case, without a call. */
static inline bool reply_skip_null(Process *process)
{
    bool is_null = process->next < process->end && !process->reply[process->next];
    process->next += is_null;
    return is_null;
}

Value exchange_answer(JavaExchange *exchange, const Field *type)
{
    Process *process = exchange->process;
    while (!reply_skip_null(process)) {
        Value said = reply_value(process, &untyped);
        if (said.type == TR_NULL)
            break;
        if (said.type != TR_INT)
            reply_fail(process, said);
        else if (said.as.integer == SAYS_FETCH)
            send_piece(exchange);
        else
            count(process, said.as.integer == SAYS_COUNTER);
    }
    return reply_value(process, type ? type : &untyped);
}

Value exchange_conclude(JavaExchange *exchange, const Field *type)
{
    request_end(exchange->process);
    Value answer = exchange_answer(exchange, type);
    exchange_end(exchange);
    return answer;
}
