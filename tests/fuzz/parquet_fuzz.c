/* A Parquet file, whose footer gives the schema and whose row groups are then read. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    input_load(context, input, shared_registry(trotter_plugin()), (Callee){ .name = "Parquet" });
}
