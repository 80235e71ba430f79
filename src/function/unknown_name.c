/* unknown_name.c - what to tell someone who calls a function, loader or storer that is not there.
 */
#include "base/suggest.h"
#include "function/catalog.h"

#include <strings.h>

typedef struct Advice {
    const char *name;
    const char *text;
} Advice;

/* Habits from SQL. */
static const Advice habits[] = {
    { "LENGTH", "Write SIZE(x)." },
    { "LEN", "Write SIZE(x)." },
    { "SUBSTR", "Write SUBSTRING(x, start, stop), which counts from 0." },
    { "IFNULL", "Write COALESCE(x, y)." },
    { "NVL", "Write COALESCE(x, y)." },
    { "IF", "Write (condition ? x : y)." },
    { "CAST", "Put the type in front, as in (int)x." },
    { "SPLIT", "Write STRSPLIT(x, ',')." },
    { "GROUP_CONCAT", "Write BagToString(bag, ',')." },
    { "NOW", "Write CurrentTime()." },
    { "MEAN", "Write AVG(bag.field)." },
    { "EXPLODE", "Write FLATTEN(bag)." },
};

static const char *const formats_left_out[] = {
    "AccumuloStorage", "HBaseStorage", "HCatLoader", "HCatStorer", "TrevniStorage",
};

bool is_sql_habit(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(habits); i++) {
        if (strcmp(name, habits[i].name) == 0)
            return true;
    }
    return false;
}

static bool is_in_package(const char *name, const char *package)
{
    return package && after_prefix(name, package) && name[strlen(package)] == '.';
}

static bool has_package(const Registry *registry, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < registry->count; i++)
        found |= is_in_package(name, registry->entries[i].tables->package);
    for (size_t i = 0; i < registry->bundled->count; i++)
        found |= is_in_package(name, registry->bundled->rows[i].package);
    return found;
}

static bool has_name(const Registry *registry, RowKind kind, const char *name)
{
    for (size_t i = 0; i < registry->bundled->count; i++) {
        const BundledRow *row = &registry->bundled->rows[i];
        if (row_namespace(row->kind) == kind && name_fits(name, row->package, row->name))
            return true;
    }
    return registry_find(registry, kind, name).entry != NULL;
}

static void hint_near_miss(const Registry *registry, RowKind kind, const char *name, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(habits) && kind == ROW_FUNCTION; i++) {
        if (strcasecmp(name, habits[i].name) == 0)
            error_hint(err, "%s", habits[i].text);
    }
    Suggestion suggestion = { .typed = last_name_part(name) };
    for (RowCursor at = { 0 }; next_row(registry, kind, &at);)
        suggestion_offer(&suggestion, last_name_part(at.row->name));
    for (size_t i = 0; i < registry->bundled->count; i++) {
        if (row_namespace(registry->bundled->rows[i].kind) == kind)
            suggestion_offer(&suggestion, last_name_part(registry->bundled->rows[i].name));
    }
    if (suggestion.best && suggestion.distance == 0 &&
        strcmp(suggestion.best, suggestion.typed) != 0)
        error_hint(err, "Names of %ss are case sensitive. Write %s.", row_kind_name(kind),
                   suggestion.best);
    if (suggestion.best)
        error_hint(err, "Did you mean %s?", suggestion.best);
}

static bool is_left_out(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats_left_out); i++) {
        if (strcmp(last_name_part(name), formats_left_out[i]) == 0)
            return true;
    }
    return false;
}

static void explain_java_class(const Registry *registry, Error *err)
{
    if (registry->missing_jars)
        error_detail(err, "No jar could be read at %s.", registry->missing_jars);
    error_hint(err, "REGISTER the jar that holds the class, and write its name in full or put its "
                    "package in udf.import.list.");
}

void registry_explain_miss(Registry *registry, RowKind kind, const char *name, Span where,
                           Error *err)
{
    if (!bundled_index(registry, err))
        return;
    const char *noun = row_kind_name(kind);
    if (after_prefix(last_name_part(name), "HiveUD")) {
        error_script(err, where, "%s \"%s\" needs Hive, which Trotter does not have", noun, name);
        error_hint(err, "Use a builtin, or a function that was written for Apache Pig.");
        return;
    }
    for (RowKind other = 0; other <= ROW_STORER; other++) {
        if (other != kind && has_name(registry, other, name)) {
            error_script(err, where, "\"%s\" is a %s, not a %s", name, row_kind_name(other), noun);
            return;
        }
    }
    error_script(err, where, "there is no %s \"%s\"", noun, name);
    if (is_left_out(name)) {
        error_hint(err, "Trotter leaves that format out. Exchange the data as text, CSV or "
                        "JSON, or write a plugin for it.");
        return;
    }
    bool qualified = strchr(name, '.') != NULL;
    if (!qualified || has_package(registry, name))
        hint_near_miss(registry, kind, name, err);
    else
        explain_java_class(registry, err);
    if (!qualified && registry->missing_jars)
        explain_java_class(registry, err);
    error_hint(err,
               "\"trotter --functions\" lists the builtins. Others come from a plugin, a jar or "
               "a Python file that the script REGISTERs.");
}
