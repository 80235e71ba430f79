/* A byte that says whether JSON() has a schema, then a file. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    static const char *const schema[] = {
        "id:int, a_b, t:(x:double, y:datetime), b:{(u:chararray, v:())}, m:map[(k:long)], n:map[]"
    };
    Callee loader = { "JSON", schema, .option_count = input_choose(&input, 2) };
    input_load(context, input, shared_registry(trotter_plugin()), loader);
}
