#include "exec/operator.h"

static bool open_stream(Operator *op, Context *context)
{
    (void)op;
    return error_run(&context->error, "STREAM is not available");
}

const OperatorType stream_operator = { .open = open_stream };
