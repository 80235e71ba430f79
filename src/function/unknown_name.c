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
    { "COALESCE", "Write (x IS NULL ? y : x)." },
    { "IFNULL", "Write (x IS NULL ? y : x)." },
    { "NVL", "Write (x IS NULL ? y : x)." },
    { "IF", "Write (condition ? x : y)." },
    { "CAST", "Put the type in front, as in (int)x." },
    { "SPLIT", "Write STRSPLIT(x, ',')." },
    { "GROUP_CONCAT", "Write BagToString(bag, ',')." },
    { "NOW", "Write CurrentTime()." },
    { "MEAN", "Write AVG(bag.field)." },
    { "EXPLODE", "Write FLATTEN(bag)." },
};

/* Each bundled plugin, and the jar that it stands for. */
static const Advice bundled[] = {
    { "piggybank.so", "piggybank.jar" },
    { "tutorial.so", "tutorial.jar" },
};

static const char *const formats_left_out[] = {
    "AccumuloStorage", "AvroStorage",   "HBaseStorage",  "HCatLoader",    "HCatStorer",
    "OrcStorage",      "ParquetLoader", "ParquetStorer", "TrevniStorage",
};

static const char *const need_a_jvm[] = { "InvokeFor", "Invoker", "HiveUD" };

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool has_package(const Registry *registry, const char *name)
{
    for (size_t i = 0; i < registry->count; i++) {
        const char *package = registry->entries[i].tables->package;
        if (package && starts_with(name, package) && name[strlen(package)] == '.')
            return true;
    }
    return false;
}

static void hint_near_miss(const Registry *registry, RowKind kind, const char *name, Error *err)
{
    Suggestion suggestion = { .typed = last_name_part(name) };
    for (size_t e = 0; e < registry->count; e++) {
        const Row *row;
        for (size_t i = 0; (row = entry_row(&registry->entries[e], kind, i)); i++)
            suggestion_offer(&suggestion, last_name_part(row->name));
    }
    bool differs_in_case = suggestion.best && suggestion.distance == 0 &&
                           strcmp(suggestion.best, suggestion.typed) != 0;
    if (differs_in_case)
        error_hint(err, "Names of %ss are case sensitive. Write %s.", row_kind_name(kind),
                   suggestion.best);
    for (size_t i = 0; i < COUNT_OF(habits) && kind == ROW_FUNCTION; i++) {
        if (strcasecmp(name, habits[i].name) == 0)
            error_hint(err, "%s", habits[i].text);
    }
    if (suggestion.best)
        error_hint(err, "Did you mean %s?", suggestion.best);
}

static bool is_bundled(const char *file, RowKind kind, const char *name)
{
    Error ignored = { 0 }; /* This is only for a hint. */
    Registry *trial = registry_new(&ignored);
    bool found = trial && registry_load_bundled(trial, file, NOWHERE, &ignored) &&
                 registry_find(trial, kind, name).entry;
    registry_free(trial);
    return found;
}

/* Gives the hint for a name that Trotter knows of, and says whether it did. */
static bool hint_known_name(RowKind kind, const char *name, Error *err)
{
    for (size_t i = 0; i < COUNT_OF(formats_left_out); i++) {
        if (strcmp(last_name_part(name), formats_left_out[i]) == 0) {
            error_hint(err, "Trotter leaves that format out. Exchange the data as text, CSV or "
                            "JSON, or write a plugin for it.");
            return true;
        }
    }
    for (size_t i = 0; i < COUNT_OF(bundled); i++) {
        if (is_bundled(bundled[i].name, kind, name)) {
            error_hint(err, "Add \"REGISTER %s;\" before it, which loads the bundled plugin.",
                       bundled[i].text);
            return true;
        }
    }
    return false;
}

static void explain_java_class(const Registry *registry, Error *err)
{
    if (registry->skipped_jar)
        error_detail(err, "Trotter runs no Java, and found no plugin in place of \"%s\".",
                     registry->skipped_jar);
    error_hint(err, "A Java class needs a plugin in its place: REGISTER x.jar loads x.so. "
                    "\"trotter --new-plugin NAME\" starts one.");
}

void registry_explain_miss(const Registry *registry, RowKind kind, const char *name, Span where,
                           Error *err)
{
    const char *noun = row_kind_name(kind);
    for (size_t i = 0; i < COUNT_OF(need_a_jvm); i++) {
        if (starts_with(last_name_part(name), need_a_jvm[i])) {
            error_script(err, where, "%s \"%s\" needs a JVM, which Trotter does not have", noun,
                         name);
            error_hint(err, "Use a builtin, or write a plugin with \"trotter --new-plugin NAME\".");
            return;
        }
    }
    for (RowKind other = 0; other < ROW_KIND_COUNT; other++) {
        if (registry_find(registry, other, name).entry) {
            error_script(err, where, "\"%s\" is a %s, not a %s", name, row_kind_name(other), noun);
            return;
        }
    }
    error_script(err, where, "there is no %s \"%s\"", noun, name);
    if (hint_known_name(kind, name, err))
        return;
    bool qualified = strchr(name, '.') != NULL;
    if (!qualified || has_package(registry, name))
        hint_near_miss(registry, kind, name, err);
    else
        explain_java_class(registry, err);
    if (!qualified && registry->skipped_jar)
        explain_java_class(registry, err);
    error_hint(err,
               "\"trotter --functions\" lists the builtins. Others come from a plugin that the "
               "script REGISTERs.");
}
