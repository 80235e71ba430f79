/* A BinStorage file, whose schema is guessed and whose rows are then read. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    input_load(context, input, shared_registry(trotter_plugin()), (Callee){ .name = "BinStorage" });
}
