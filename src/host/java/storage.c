/* What sources and sinks share. An instance's state is the number that Storage.java has given its
 * LOAD or STORE, or 0. */
#include "host/java/java.h"

#include "function/call.h"

static bool begin(JavaExchange *exchange, const char *verb, TrCall *call)
{
    const JavaClass *class = call->data;
    return exchange_begin(exchange, class->java, verb, ((Call *)call)->callee, call_context(call));
}

bool storage_begin(JavaExchange *exchange, const char *verb, TrCall *call, const char *written,
                   const char *resolved)
{
    if (!begin(exchange, verb, call))
        return false;
    exchange_class(exchange, ((const JavaClass *)call->data)->name, ((Call *)call)->callee);
    exchange_text(exchange, written);
    exchange_text(exchange, resolved);
    return true;
}

bool storage_resume(JavaExchange *exchange, const char *verb, TrCall *call, const int64_t *number)
{
    if (!begin(exchange, verb, call))
        return false;
    exchange_value(exchange, tr_long(*number));
    return true;
}

void storage_open(TrCall *call)
{
    int64_t *number = tr_alloc(call, sizeof *number);
    if (number)
        *number = 0;
    call->state = number;
}

void storage_close(TrCall *call)
{
    JavaExchange exchange;
    if (*(int64_t *)call->state && storage_resume(&exchange, "release", call, call->state))
        exchange_conclude(&exchange, NULL);
}
