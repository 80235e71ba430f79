/* builtins.h - the builtin functions, a table for each family. All rows of a name are in one table,
 * and the first has the summary. */
#pragma once

#include <trotter/udf.h>

#define BUILTIN_PACKAGE "org.apache.pig.builtin"

enum {
    /* A flag of builtins alone: it never counts bad data, so rewrites may give it fewer rows. */
    NEVER_COUNTS = 1 << 29,
    /* The flags of most builtins, and of those among them that may count. */
    PURE_ON_VALUES = TR_PURE | TR_SKIP_NULLS | NEVER_COUNTS,
    COUNTING_ON_VALUES = TR_PURE | TR_SKIP_NULLS,
};

/* The start of the row of such a function. */
#define FUNCTION_ROW(function, parameters, result, callback, its_flags)                            \
    .name = (function), .takes = (parameters), .returns = (result), .flags = (its_flags),          \
    .eval = (callback)
#define PURE_FUNCTION(...) FUNCTION_ROW(__VA_ARGS__, PURE_ON_VALUES)
#define COUNTING_FUNCTION(...) FUNCTION_ROW(__VA_ARGS__, COUNTING_ON_VALUES)

typedef struct Family {
    const char *title;
    const char *notes; /* A paragraph for the reference, or NULL. */
    TrPlugin tables;
    const char *plugin; /* In place of `tables`: the bundled plugin that has its functions. */
} Family;

extern const Family builtin_families[]; /* Ends with a row that has no title. */

extern const TrFunction aggregate_functions[];
extern const TrFunction bag_functions[];
extern const TrFunction datetime_functions[];
extern const TrFunction math_functions[];
extern const TrFunction pattern_functions[];
extern const TrFunction statement_functions[];
extern const TrFunction text_functions[];
extern const TrFunction tuple_functions[];

/* The row that serves in place of `function` when DEFINE has given it options; usually itself. */
const TrFunction *builtin_with_options(const TrFunction *function);
extern const TrFunction seeded_random;

/* Reads an option as Java's Boolean.parseBoolean does. */
bool option_is_true(const TrCall *call, size_t index, bool when_absent);

/* In a schema callback: some argument is a `*` with no schema, so their number is not known. */
static inline bool call_is_ragged(const TrCall *call)
{
    return call->arg_count != call->param_count;
}

/* The function that one of Pig's typed classes stands for: SUM for IntSum. Otherwise NULL. */
const char *builtin_for_class(const char *name);
