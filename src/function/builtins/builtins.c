#include "function/builtins/builtins.h"

#include "base/bytes.h"

#define TABLES(table) { .version = TR_VERSION, .package = BUILTIN_PACKAGE, .functions = (table) }

const Family builtin_families[] = {
    { "Aggregates",
      "After a GROUP these are computed without building the bag. A null bag gives null. SUM, AVG,\n"
      "MIN and MAX skip nulls, give null when nothing is left, and read untyped fields as doubles.",
      TABLES(aggregate_functions) },
    { "Mathematics", NULL, TABLES(math_functions) },
    { "Dates and times", NULL, TABLES(datetime_functions) },
    { 0 },
};

typedef struct TypedClass {
    const char *stem;
    const char *function;
} TypedClass;

static const char *const class_types[] = { "Int",        "Long",   "Float",    "Double", "BigInteger",
                                           "BigDecimal", "String", "DateTime", "Bag",    "Map",
                                           "Tuple",      "Constant", "ToDate" };

static const TypedClass typed_classes[] = {
    { "Sum", "SUM" },       { "Avg", "AVG" },     { "Min", "MIN" },          { "Max", "MAX" },
    { "Abs", "ABS" },       { "Round", "ROUND" }, { "RoundTo", "ROUND_TO" }, { "Size", "SIZE" },
    { "Concat", "CONCAT" }, { "ISO", "ToDate" },  { "2ARGS", "ToDate" },     { "3ARGS", "ToDate" },
};

static const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const char *builtin_for_class(const char *name)
{
    const char *bare = after_prefix(name, BUILTIN_PACKAGE ".");
    for (size_t t = 0; t < COUNT_OF(class_types); t++) {
        const char *stem = after_prefix(bare ? bare : name, class_types[t]);
        for (size_t i = 0; stem && i < COUNT_OF(typed_classes); i++) {
            if (strcmp(stem, typed_classes[i].stem) == 0)
                return typed_classes[i].function;
        }
    }
    return NULL;
}
