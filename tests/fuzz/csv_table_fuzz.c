/* A byte that chooses the options of CSV(), then a file. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    static const char *const escapes[] = { "escape=\\", "header=false", "null=-", "types=c0:int" };
    static const char *const old[] = { "encoding=UTF-16", "skip=1", "date=dd.MM.yy", "decimal=," };
    static const Callee loaders[] = {
        { .name = "CSV" },
        { "CSV", escapes, .option_count = COUNT_OF(escapes) },
        { "CSV", old, .option_count = COUNT_OF(old) },
    };
    Callee loader = loaders[input_choose(&input, COUNT_OF(loaders))];
    input_load(context, input, shared_registry(trotter_plugin()), loader);
}
