/* A byte that chooses the options of piggybank's CSV loaders, then a file. */
#include "support.h"

void fuzz_one(Context *context, Input input)
{
    static const char *const multiline[] = { ",", "YES_MULTILINE", "UNIX", "SKIP_INPUT_HEADER" };
    static const char *const semicolons[] = { ";", "NO_MULTILINE" };
    static const Callee loaders[] = {
        { "CSVExcelStorage", multiline, .option_count = COUNT_OF(multiline) },
        { "CSVExcelStorage", semicolons, .option_count = COUNT_OF(semicolons) },
        { .name = "CSVLoader" },
    };
    Callee loader = loaders[input_choose(&input, COUNT_OF(loaders))];
    input_load(context, input, shared_registry(trotter_plugin()), loader);
    require(context->error.kind != ERROR_SCRIPT, "the loader takes its options");
}
