/* An ORC file, whose footer gives the schema and whose stripes are then read. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    input_load(context, input, shared_registry(trotter_plugin()), (Callee){ .name = "ORC" });
}
