/* A file for Avro, whose header and rows are read. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    input_load(context, input, shared_registry(trotter_plugin()), (Callee){ .name = "Avro" });
}
