#include "cli/options.h"

#include "base/suggest.h"
#include "fs/paths.h"
#include "session/properties.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    HELP_COLUMN = 29, /* Where the summaries start. */
};

typedef struct OptionParser {
    Options *options;
    Arena *arena;
    Error *err;
    char **next;     /* The arguments not yet read, up to a NULL. */
    bool wants_text; /* -e has been seen. */
    Words definitions;
    Words property_files;
    const char *usual_master; /* For the mode. */
    GuardedArena guarded;     /* A view of `arena`. */
} OptionParser;

typedef struct Option Option;

struct Option {
    char letter;
    const char *name;
    /* What --help calls its value; NULL if it takes none. In brackets, it may be left out. */
    const char *value;
    bool (*apply)(OptionParser *parse, const Option *option, const char *value);
    size_t argument;     /* For `apply`: an Action, or the offset of a member of Options. */
    const char *summary; /* NULL keeps it out of --help. */
    const char *heading; /* Starts a part of --help. */
};

#define MISUSE(parse, ...) error_set((parse)->err, ERROR_USAGE, NOWHERE, __VA_ARGS__)
#define MEMBER(name) offsetof(Options, name)

static void *member(OptionParser *parse, const Option *option)
{
    return (char *)parse->options + option->argument;
}

static bool turn_on(OptionParser *parse, const Option *option, const char *value)
{
    (void)value;
    *(bool *)member(parse, option) = true;
    return true;
}

static bool turn_off(OptionParser *parse, const Option *option, const char *value)
{
    (void)value;
    *(bool *)member(parse, option) = false;
    return true;
}

static bool choose_action(OptionParser *parse, const Option *option, const char *value)
{
    (void)value;
    parse->options->action = (Action)option->argument;
    return true;
}

static bool name_new_plugin(OptionParser *parse, const Option *option, const char *value)
{
    parse->options->plugin_name = value;
    return choose_action(parse, option, value);
}

static bool add_word(OptionParser *parse, const Option *option, const char *value)
{
    Words *words = member(parse, option);
    return ARENA_PUSH(parse->arena, words->at, words->count, value, parse->err);
}

static bool set_script(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    const char *earlier = parse->options->script;
    if (earlier) {
        MISUSE(parse, "two scripts are named: \"%s\" and \"%s\"", earlier, value);
        return error_hint(parse->err, "Give one script. A parameter is written -p NAME=VALUE.");
    }
    parse->options->script = value;
    return true;
}

static bool want_text(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    (void)value;
    parse->wants_text = true;
    return true;
}

static bool set_mode(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    bool is_spark_local = strcasecmp(value, "spark_local") == 0;
    parse->options->on_spark = is_spark_local || strcasecmp(value, "spark") == 0;
    parse->options->foreign_mode = NULL;
    const char *master = is_spark_local ? "local[*]" : getenv("SPARK_MASTER");
    parse->usual_master = master && *master ? master : NULL;
    if (parse->options->on_spark)
        return true;
    static const char *const modes[] = { "local", "mapreduce", "mapred",          "mr",
                                         "tez",   "tez_local", "mapreduce_local", "mapred_local" };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (strcasecmp(value, modes[i]) == 0) {
            parse->options->foreign_mode = i > 0 ? modes[i] : NULL;
            return true;
        }
    }
    MISUSE(parse, "there is no execution mode \"%s\"", value);
    return error_hint(parse->err, "Write -x local or -x spark, or leave -x out.");
}

static bool set_text(OptionParser *parse, const Option *option, const char *value)
{
    *(const char **)member(parse, option) = value;
    return true;
}

static bool become_task(OptionParser *parse, const Option *option, const char *value)
{
    parse->options->action = ACTION_SPARK_TASK;
    return set_text(parse, option, value);
}

static bool define_property(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    Words *definitions = &parse->definitions;
    return ARENA_PUSH(parse->arena, definitions->at, definitions->count, value, parse->err);
}

static bool add_property_file(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    Words *files = &parse->property_files;
    return ARENA_PUSH(parse->arena, files->at, files->count, value, parse->err);
}

static bool store_each_at_once(OptionParser *parse, const Option *option, const char *value)
{
    (void)value;
    return define_property(parse, option, MULTIQUERY_PROPERTY "=false");
}

/* Fixes a path against the working folder, which a script's `cd` may leave. */
static const char *absolute(OptionParser *parse, const char *path)
{
    if (path[0] == '/' || strstr(path, ":/"))
        return path;
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder)) {
        error_system(parse->err, "cannot find the working folder");
        return NULL;
    }
    const char *joined = arena_printf(parse->arena, "%s/%s", folder, path);
    if (!joined)
        error_no_memory(parse->err);
    return joined;
}

static bool set_path(OptionParser *parse, const Option *option, const char *value)
{
    const char **path = member(parse, option);
    *path = absolute(parse, value);
    return *path != NULL;
}

static bool set_profile(OptionParser *parse, const Option *option, const char *value)
{
    parse->options->profile = true;
    return !value || set_path(parse, option, value);
}

/* FROM and TO may both hold `=`, as in day=07, so each way to cut the text becomes a map. A prefix
 * must end where a part of the path does, so a path matches only the cut that was meant. */
static bool add_path_map(OptionParser *parse, const Option *option, const char *value)
{
    Settings *settings = &parse->options->settings;
    size_t earlier_count = settings->path_map_count;
    for (const char *sign = strchr(value, '='); sign; sign = strchr(sign + 1, '=')) {
        if (sign == value || !sign[1])
            continue;
        Property map = { arena_text(parse->arena, value, (size_t)(sign - value)), NULL };
        if (!map.key)
            return error_no_memory(parse->err);
        if (!(map.value = absolute(parse, sign + 1)) ||
            !ARENA_PUSH(parse->arena, settings->path_maps, settings->path_map_count, map,
                        parse->err))
            return false;
    }
    return settings->path_map_count > earlier_count ||
           MISUSE(parse, "--%s needs FROM=TO, not \"%s\"", option->name, value);
}

static bool set_count(OptionParser *parse, const Option *option, const char *value, size_t most)
{
    char *end;
    long long count = strtoll(value, &end, 10);
    if (*end || count < 1 || (size_t)count > most)
        return MISUSE(parse, "--%s needs a whole number from 1 to %zu, not \"%s\"", option->name,
                      most, value);
    *(size_t *)member(parse, option) = (size_t)count;
    return true;
}

static bool set_threads(OptionParser *parse, const Option *option, const char *value)
{
    return set_count(parse, option, value, MOST_THREADS);
}

static bool set_batch_rows(OptionParser *parse, const Option *option, const char *value)
{
    return set_count(parse, option, value, BATCH_ROWS);
}

static bool set_stress(OptionParser *parse, const Option *option, const char *value)
{
    return set_count(parse, option, value, MIB);
}

/* The bytes that a unit such as M, MB or MiB stands for; 0 if it is none. */
static double unit_size(const char *unit)
{
    static const char letters[] = "kmgt";
    const char *letter = unit[0] ? strchr(letters, unit[0] | ' ') : NULL;
    const char *rest = letter ? unit + 1 : unit;
    if (rest[0] && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0)
        return 0;
    return letter ? (double)(KIB << 10 * (letter - letters)) : 1;
}

static bool set_memory(OptionParser *parse, const Option *option, const char *value)
{
    char *unit;
    double bytes = strtod(value, &unit);
    bytes *= unit_size(unit);
    if (!(bytes >= SMALLEST_MEMORY && bytes <= (double)(SIZE_MAX / 16))) {
        MISUSE(parse, "--%s needs a size of at least 16M, not \"%s\"", option->name, value);
        return error_hint(parse->err, "Write a number and a unit, as in 512M or 1.5G.");
    }
    parse->options->settings.memory = (size_t)bytes;
    parse->options->memory_given = true;
    return true;
}

/* clang-format off */
static const Option table[] = {
    { 'f', "file", "SCRIPT", set_script, 0, "Run this script; - is standard input", "What to run" },
    { 'e', "execute", NULL, want_text, 0, "Run the statements that follow", NULL },
    { 'c', "check", NULL, choose_action, ACTION_CHECK, "Check syntax, names and types, and run nothing", NULL },
    { 'r', "dryrun", NULL, choose_action, ACTION_DRY_RUN, "Only expand the script, into SCRIPT.substituted", NULL },
    { 0, "interactive", NULL, turn_on, MEMBER(interactive), "Prompt even if standard input is no terminal", NULL },
    { 'x', "exectype", "MODE", set_mode, 0, "local, spark or spark_local; others run locally", NULL },
    { 0, "master", "URL", set_text, MEMBER(master), "The cluster for -x spark; default: Spark's own", NULL },
    { 0, "spark-task", "FOLDER", become_task, MEMBER(shipped_folder), NULL, NULL },
    { 0, "new-plugin", "NAME", name_new_plugin, ACTION_NEW_PLUGIN, "Start a C plugin in the new folder NAME", NULL },

    { 'p', "param", "NAME=VALUE", add_word, MEMBER(parameters.values), "Give $NAME a value", "Parameters and properties" },
    { 'm', "param_file", "FILE", add_word, MEMBER(parameters.files), "Read NAME=VALUE lines", NULL },
    { 'D', "define", "KEY=VALUE", define_property, 0, "Set a property, as SET does", NULL },
    { 'P', "propertyFile", "FILE", add_property_file, 0, "Read a Java properties file", NULL },

    { 0, "threads", "N", set_threads, MEMBER(settings.threads), "Default: one for each core", "Resources" },
    { 0, "memory", "SIZE", set_memory, 0, "At least 16M; default: half of the memory", NULL },
    { 0, "temp-dir", "FOLDER", set_path, MEMBER(settings.temp_dir), "For spills; default: $TMPDIR, /tmp or /var/tmp", NULL },
    { 0, "profile", "[=FILE.json]", set_profile, MEMBER(profile_file), "Report each step's rows, time and spilled bytes", NULL },

    { 0, "strict", NULL, turn_on, MEMBER(settings.strict), "Fail on bad data instead of making it null", "Inputs and outputs" },
    { 0, "overwrite", NULL, turn_on, MEMBER(settings.overwrite), "Let STORE replace a finished output folder", NULL },
    { 0, "map-path", "FROM=TO", add_path_map, 0, "Rewrite the paths that start with FROM", NULL },
    { 'F', "stop_on_failure", NULL, turn_on, MEMBER(settings.stop_on_failure), "When one STORE fails, abandon the others", NULL },
    { 'M', "no_multiquery", NULL, store_each_at_once, 0, "Run each STORE on its own, when it is reached", NULL },

    { 0, "batch-rows", "N", set_batch_rows, MEMBER(settings.batch_rows), "Pass rows on in batches of at most N", "For testing Trotter" },
    { 0, "stress", "N", set_stress, MEMBER(settings.stress), "Cut inputs and sorted runs every N bytes, and spill", NULL },
    { 0, "no-rewrites", NULL, turn_off, MEMBER(settings.rewrite), "Run plans as written, without optimising them", NULL },

    { 'h', "help", NULL, choose_action, ACTION_HELP, "Print this text", "Information" },
    { 'i', "version", NULL, choose_action, ACTION_VERSION, "Print the version", NULL },
    { 0, "functions", NULL, choose_action, ACTION_FUNCTIONS, "Print the reference of builtin functions", NULL },

    { '4', "log4jconf", "FILE", NULL, 0, NULL, NULL },
    { 'b', "brief", NULL, NULL, 0, NULL, NULL },
    { 'd', "debug", "LEVEL", NULL, 0, NULL, NULL },
    { 'l', "logfile", "FILE", NULL, 0, NULL, NULL },
    { 'N', "no_fetch", NULL, NULL, 0, NULL, NULL },
    { 't', "optimizer_off", "RULE", NULL, 0, NULL, NULL },
    { 'v', "verbose", NULL, NULL, 0, NULL, NULL },
    { 'w', "warning", NULL, NULL, 0, NULL, NULL },
    { 0, "conf", "FILE", set_text, MEMBER(hadoop_file), NULL, NULL },
    { 0, "fs", "URI", NULL, 0, NULL, NULL },
    { 0, "jt", "ADDRESS", NULL, 0, NULL, NULL },
    { 0, "printCmdDebug", NULL, NULL, 0, NULL, NULL },
    { 0, "useHCatalog", NULL, NULL, 0, NULL, NULL },
};
/* clang-format on */

static const Option *find_option(const char *name, size_t length)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (length == 1 ? name[0] == option->letter
                        : strlen(option->name) == length && !memcmp(option->name, name, length))
            return option;
    }
    return NULL;
}

static bool refuse_option(OptionParser *parse, const char *argument, const char *name,
                          size_t length)
{
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)length, name);
    Suggestion near = { .typed = typed };
    for (size_t i = 0; i < COUNT_OF(table); i++)
        suggestion_offer(&near, table[i].name);
    MISUSE(parse, "there is no option \"%s\"", argument);
    if (near.best)
        error_hint(parse->err, "Did you mean --%s?", near.best);
    return error_hint(parse->err, "\"trotter --help\" lists the options.");
}

/* As in Apache Pig, a name may have one dash or two. Its value follows `=` or comes next. */
static bool parse_option(OptionParser *parse, const char *argument)
{
    const char *name = argument + (argument[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    const char *value = name[length] ? name + length + 1 : NULL;
    if (argument[1] == 'D' && argument[2]) {
        length = 1;
        value = argument + 2;
    }
    const Option *option = find_option(name, length);
    if (!option)
        return refuse_option(parse, argument, name, length);
    if (value && !option->value)
        return MISUSE(parse, "--%s takes no value", option->name);
    if (!value && option->value && option->value[0] != '[') {
        if (!*parse->next)
            return MISUSE(parse, "%s needs a value: %s %s", argument, argument, option->value);
        value = *parse->next++;
    }
    return !option->apply || option->apply(parse, option, value);
}

/* The text after -e may open with a comment, which is told from an option by its blanks. */
static bool is_option(const char *argument)
{
    return argument[0] == '-' && argument[1] &&
           strcspn(argument, " \t\n") >= strcspn(argument, "=");
}

/* Joins what remains, as in `-e fs -ls out`. Options may follow a text that came in quotes. */
static bool take_text(OptionParser *parse, const char *first)
{
    Buffer text = { 0 };
    buffer_add_text(&text, first);
    bool quoted = strpbrk(first, " \t\n") != NULL;
    while (*parse->next && !(quoted && is_option(*parse->next)))
        buffer_printf(&text, " %s", *parse->next++);
    if (!text.failed)
        parse->options->text = arena_text(parse->arena, text.bytes, text.length);
    buffer_free(&text);
    return parse->options->text || error_no_memory(parse->err);
}

static bool parse_arguments(OptionParser *parse)
{
    for (bool options_ended = false; *parse->next;) {
        const char *argument = *parse->next++;
        bool parsed = true;
        if (!options_ended && strcmp(argument, "--") == 0)
            options_ended = true;
        else if (!options_ended && is_option(argument))
            parsed = parse_option(parse, argument);
        else if (parse->wants_text && !parse->options->text)
            parsed = take_text(parse, argument);
        else
            parsed = set_script(parse, NULL, argument);
        if (!parsed)
            return false;
    }
    return true;
}

/* From the weakest source to the strongest, which is Apache Pig's order. */
static bool gather_properties(OptionParser *parse)
{
    Action action = parse->options->action;
    Settings *settings = &parse->options->settings;
    bool reads_script = action == ACTION_RUN || action == ACTION_CHECK || action == ACTION_DRY_RUN;
    bool gathered = !reads_script || properties_inherit(settings, parse->arena, parse->err);
    for (size_t i = 0; gathered && i < parse->definitions.count; i++)
        gathered = properties_define(settings, parse->definitions.at[i], parse->arena, parse->err);
    for (size_t i = 0; gathered && i < parse->property_files.count; i++)
        gathered = properties_load(settings, parse->property_files.at[i], parse->arena, parse->err);
    return gathered;
}

/* A plain path stays as it was typed, for messages. */
static bool resolve_uri(OptionParser *parse, const char **path)
{
    if (!*path || !(strstr(*path, ":/") || strncmp(*path, "file:", strlen("file:")) == 0))
        return true;
    *path = path_resolve(*path, &parse->options->settings, &parse->guarded, parse->err);
    return *path != NULL;
}

static bool resolve_uris(void *argument)
{
    OptionParser *parse = argument;
    Words files = parse->options->parameters.files;
    for (size_t i = 0; i < files.count; i++) {
        if (!resolve_uri(parse, &files.at[i]))
            return false;
    }
    return resolve_uri(parse, &parse->options->script);
}

bool options_parse(Options *options, int argc, char **argv, Arena *arena, Error *err)
{
    *options = (Options){ .settings = settings_default() };
    OptionParser parse = {
        .options = options, .arena = arena, .err = err, .next = argv + (argc > 0)
    };
    if (!parse_arguments(&parse))
        return false;
    if (parse.wants_text && !options->text)
        return MISUSE(&parse, "-e needs the statements to run");
    if (options->text && options->script)
        return MISUSE(&parse, "both -e and the script \"%s\" are given", options->script);
    if (options->master && !options->on_spark)
        return MISUSE(&parse, "--master needs -x spark");
    options->master = options->master ? options->master : parse.usual_master;
    parse.guarded.plain = arena;
    return gather_properties(&parse) && guarded_run(&parse.guarded, resolve_uris, &parse, err);
}

static void print_option(Buffer *out, const Option *option)
{
    const char *value = option->value ? option->value : "";
    char spelling[64];
    snprintf(spelling, sizeof spelling, "  %c%c%c --%s%s%s", option->letter ? '-' : ' ',
             option->letter ? option->letter : ' ', option->letter ? ',' : ' ', option->name,
             value[0] == '[' ? "" : " ", value);
    buffer_printf(out, "%-*s %s\n", HELP_COLUMN, spelling, option->summary);
}

static bool is_ignored(const Option *option)
{
    return !option->summary && option->apply != become_task;
}

void options_print_help(Buffer *out)
{
    buffer_add_text(out, "Usage: trotter [OPTIONS] SCRIPT          run a Pig Latin script\n"
                         "       trotter [OPTIONS] -e STATEMENTS   run these statements\n"
                         "       trotter [OPTIONS]                 open the Grunt shell\n");
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (option->heading)
            buffer_printf(out, "\n%s:\n", option->heading);
        if (option->summary)
            print_option(out, option);
    }
    buffer_add_text(out, "\nLong options may have one dash. These are accepted and ignored:\n ");
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (is_ignored(option) && option->letter)
            buffer_printf(out, " -%c", option->letter);
        else if (is_ignored(option))
            buffer_printf(out, " -%s", option->name);
    }
    buffer_add_text(out, "\nExit status: 0 success, 2 the run failed, 3 only some STOREs failed,\n"
                         "4 bad command line, 6 a mistake in the script.\n");
}
