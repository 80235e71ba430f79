/* What sources and sinks share. */
#include "host/java/java.h"

#include "function/call.h"

bool storage_begin(JavaExchange *exchange, const char *verb, TrCall *call, const char *written,
                   const char *resolved)
{
    const JavaInstance *instance = call->state;
    if (!exchange_begin_call(exchange, verb, call,
                             &(JavaInstance){ .jvm = instance ? instance->jvm : NULL }))
        return false;
    exchange_class(exchange, ((const JavaClass *)call->data)->name, ((Call *)call)->callee);
    exchange_text(exchange, written);
    exchange_text(exchange, resolved);
    return true;
}

void storage_close(TrCall *call)
{
    instance_close(call, "release");
}
