#include "function/builtins/builtins.h"

#include "base/bytes.h"

#include <strings.h>

#define TABLES(table)                                                                              \
    {                                                                                              \
        .version = TR_VERSION, .package = BUILTIN_PACKAGE, .functions = (table)                    \
    }

const Family builtin_families[] = {
    { "Aggregates",
      "After a GROUP these are computed without building the bag. A null bag gives null. SUM, AVG, "
      "MIN and MAX skip nulls, give null when nothing is left, and read untyped fields as doubles.",
      .tables = TABLES(aggregate_functions) },
    { "Everyday functions",
      "Apache Pig lacks these. A function that a script registers or DEFINEs under one of their "
      "names wins. Those that reduce a bag skip nulls, and give null for a null bag or when "
      "nothing is left; the counts then give 0. They work on bags that are larger than memory.",
      .plugin = "everyday.so" },
    { "Text",
      "Positions count UTF-16 units from 0. A null argument gives null, and bytes that are not "
      "UTF-8 pass through unchanged.",
      .tables = TABLES(text_functions) },
    { "Regular expressions",
      "Patterns are Java 8's, in which a lookbehind has a bounded length; here it may vary by some "
      "hundreds of characters. A malformed pattern gives a counted null in REPLACE, STRSPLIT and "
      "STRSPLITTOBAG, "
      "and fails the run elsewhere. A search that needs over 100 million steps or 16 MiB always "
      "fails the run.",
      .tables = TABLES(pattern_functions) },
    { "Bags", "These work on bags that are larger than memory.", .tables = TABLES(bag_functions) },
    { "Tuples and maps", NULL, .tables = TABLES(tuple_functions) },
    { "Mathematics", NULL, .tables = TABLES(math_functions) },
    { "Dates and times",
      "The default zone is the property `pig.datetime.default.tz`, else `TZ`, else the system's. "
      "`TZ` is read as Java reads it, so `GMT+2` lies east of Greenwich and `PST` is Los Angeles; "
      "an unknown zone is an error. Names are tzdata's, from `TZDIR` if that is set. In ISO text, "
      "`20210607` is a day. "
      "Patterns use Joda-Time's letters (`G C Y y x M w D d e E a H k K h m s S z Z`) with English "
      "names. A date with no year is in 2000, and a time alone is on 1970-01-01. `yy` covers the "
      "100 years from 80 years ago. `z` parses only UT, UTC, GMT and the four US zones. Bad text "
      "fails the run in ToDate, but is null in a load or a cast.",
      .tables = TABLES(datetime_functions) },
    { "Correlation and Bloom filters",
      "A filter is one line of text, in a form of Trotter's own: one that Apache Pig stored must "
      "be built again. Keys are compared as they print, so 7 and '7' are the same key.",
      .plugin = "statistics.so" },
    { "Rows and statements", NULL, .tables = TABLES(statement_functions) },
    { "Piggybank",
      "Each answers to any ending of its class name in `org.apache.pig.piggybank`, with no "
      "REGISTER. Where a builtin has the same last part, that part alone means the builtin.",
      .plugin = "piggybank.so" },
    { "Apache Pig's tutorial", "These are the functions of the package `org.apache.pig.tutorial`.",
      .plugin = "tutorial.so" },
    { 0 },
};

const TrFunction *builtin_with_options(const TrFunction *function)
{
    return function->eval == seeded_random.eval ? &seeded_random : function;
}

bool option_is_true(const TrCall *call, size_t index, bool when_absent)
{
    return index < call->option_count ? strcasecmp(call->options[index], "true") == 0 : when_absent;
}

typedef struct TypedClass {
    const char *stem;
    const char *function;
} TypedClass;

static const char *const class_types[] = { "Int",        "Long",       "Float",  "Double",
                                           "BigInteger", "BigDecimal", "String", "DateTime",
                                           "Bag",        "Map",        "Tuple",  "Constant",
                                           "ToDate" };

static const TypedClass typed_classes[] = {
    { "Sum", "SUM" },       { "Avg", "AVG" },     { "Min", "MIN" },          { "Max", "MAX" },
    { "Abs", "ABS" },       { "Round", "ROUND" }, { "RoundTo", "ROUND_TO" }, { "Size", "SIZE" },
    { "Concat", "CONCAT" }, { "ISO", "ToDate" },  { "2ARGS", "ToDate" },     { "3ARGS", "ToDate" },
};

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
