#include "function/reference.h"

#include "base/terminal.h"
#include "function/builtins/builtins.h"
#include "function/catalog.h"

static const char introduction[] =
    "# Functions\n"
    "\n"
    "`trotter --functions` prints this page from the function tables, and `help NAME` in the "
    "shell\n"
    "prints one entry.\n"
    "\n"
    "- Names are case sensitive. Each also answers to `org.apache.pig.builtin.NAME`, and Pig's\n"
    "  typed classes, such as `IntSum` and `StringConcat`, stand for the general function.\n"
    "- `?` marks an optional argument, `...` one that repeats, and `any` takes every type.\n"
    "- A number is widened to fit a parameter, and an untyped argument is cast to it. An untyped\n"
    "  argument that fits two forms needs a cast in the script.\n"
    "- Options are given with DEFINE: `DEFINE Lowest TOP('ASC');`.\n"
    "- `InvokeFor*` need Java (see [java.md](java.md)). `Hive*` are left out.\n";

static bool is_first_overload(const TrFunction *table, const TrFunction *function)
{
    while (strcmp(table->name, function->name) != 0)
        table++;
    return table == function;
}

/* Overloads may leave their summary to the first, or repeat it. */
static bool adds_summary(const TrFunction *first, const TrFunction *form)
{
    if (!form->summary)
        return false;
    while (!first->summary || strcmp(first->summary, form->summary) != 0)
        first = overload_after(first);
    return first == form;
}

static void print_form(FILE *out, const TrFunction *form)
{
    fprintf(out, "%s(%s) -> %s", form->name, form->takes ? form->takes : "",
            form->returns ? form->returns : "any");
}

static void print_table_row(FILE *out, const TrFunction *first)
{
    fputs("| ", out);
    for (const TrFunction *form = first; form; form = overload_after(form)) {
        fputs(form == first ? "`" : "<br>`", out);
        print_form(out, form);
        fputc('`', out);
    }
    fputs(" |", out);
    for (const TrFunction *form = first; form; form = overload_after(form)) {
        if (adds_summary(first, form))
            fprintf(out, " %s", form->summary);
    }
    fputs(" |\n", out);
}

static bool print_bundled(FILE *out, Registry *registry, const char *file, Error *err)
{
    size_t index = registry->count;
    if (!registry_load_bundled(registry, file, NOWHERE, err))
        return false;
    const TrFunction *table =
        index < registry->count ? registry->entries[index].tables->functions : NULL;
    for (const TrFunction *function = table; function && function->name; function++) {
        if (function->builtin)
            fprintf(out, "| `%s` | The builtin %s. |\n", function->name, function->builtin);
        else if (is_first_overload(table, function))
            print_table_row(out, function);
    }
    return true;
}

bool reference_print(FILE *out, Registry *registry, Error *err)
{
    fputs(introduction, out);
    for (const Family *family = builtin_families; family->title; family++) {
        fprintf(out, "\n## %s\n\n", family->title);
        if (family->notes)
            fprintf(out, "%s\n\n", family->notes);
        fputs("| function | what it gives |\n| --- | --- |\n", out);
        const TrFunction *table = family->tables.functions;
        for (const TrFunction *function = table; function && function->name; function++) {
            if (is_first_overload(table, function))
                print_table_row(out, function);
        }
        if (family->plugin && !print_bundled(out, registry, family->plugin, err))
            return false;
    }
    return true;
}

static void print_summary(FILE *out, const char *summary)
{
    while (summary && *summary) {
        size_t length = strcspn(summary, "\n");
        Buffer line = { 0 };
        terminal_escape(&line, summary, length);
        fprintf(out, "    %s\n", buffer_text(&line));
        buffer_free(&line);
        summary += length + (summary[length] != '\0');
    }
}

static void print_function(FILE *out, const TrFunction *first)
{
    for (const TrFunction *form = first; form; form = overload_after(form)) {
        print_form(out, form);
        fputc('\n', out);
    }
    for (const TrFunction *form = first; form; form = overload_after(form)) {
        if (adds_summary(first, form))
            print_summary(out, form->summary);
    }
}

bool reference_print_entry(FILE *out, Registry *registry, const char *name, Error *err)
{
    bool found = false;
    for (RowKind kind = ROW_FUNCTION; kind <= ROW_STORER; kind++) {
        if (!found && !registry_load_for_name(registry, kind, name, NOWHERE, err))
            return false;
        Match match = registry_find(registry, kind, name);
        if (!match.entry)
            continue;
        found = true;
        if (kind == ROW_FUNCTION) {
            print_function(out, (const TrFunction *)registry_follow(registry, match).row);
        } else {
            fprintf(out, "%s ... USING %s\n", kind == ROW_LOADER ? "LOAD" : "STORE",
                    match.row->name);
            /* All four kinds have their summary in the same place. */
            print_summary(out, ((const char *const *)match.row)[1]);
        }
    }
    if (!found)
        registry_explain_miss(registry, ROW_FUNCTION, name, NOWHERE, err);
    return found;
}
