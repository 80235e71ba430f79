#include "host/java/java.h"

#include "function/call.h"

void instance_open(TrCall *call)
{
    JavaInstance *instance = tr_alloc(call, sizeof *instance);
    if (instance)
        *instance = (JavaInstance){ 0 };
    call->state = instance;
}

bool instance_must_move(JavaExchange *exchange, TrCall *call)
{
    JavaInstance *instance = call->state;
    request_end(exchange->process);
    Value answer = exchange_answer(exchange, NULL);
    if (answer.type != TR_CHARARRAY) {
        instance->number = answer.as.integer;
        return false;
    }
    exchange_end(exchange);
    if (instance->jvm)
        tr_fail(call, "its cache files and ship files differ from one instance to the next");
    else
        instance->jvm =
            jvm_enter_linked(call->data, answer, ((Call *)call)->callee.name, call_context(call));
    return true;
}

void instance_close(TrCall *call, const char *verb)
{
    JavaInstance *instance = call->state;
    Context *context = call_context(call);
    JavaExchange exchange;
    if (instance->number && exchange_begin_call(&exchange, verb, call, instance))
        exchange_conclude(&exchange, NULL);
    jvm_leave_linked(((const JavaClass *)call->data)->java, instance->jvm, context);
    *instance = (JavaInstance){ 0 };
    if (context_failed(context))
        error_locate(&context->error, call_where(call));
}
