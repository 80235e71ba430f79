#include "cli/options.h"

enum {
    HELP_COLUMN = 29, /* Where the summaries start. */
};

/* Properties go from the weakest source to the strongest, whatever their order on the line: the
 * user's files, -D, then -P, as in Apache Pig. So the arguments are read once for each of these. */
typedef enum Pass {
    PASS_OPTIONS,
    PASS_DEFINITIONS,
    PASS_PROPERTY_FILES,
    PASS_COUNT
} Pass;

typedef struct Option Option;

typedef struct OptionParser {
    CommandLine *line;
    TrSession *session;
    char **next;     /* The arguments not yet read, up to a NULL. */
    bool wants_text; /* -e has been seen. */
    Pass pass;
} OptionParser;

struct Option {
    char letter;
    const char *name;
    /* What --help calls its value; NULL if it takes none. In brackets, it may be left out. */
    const char *value;
    bool (*apply)(OptionParser *parse, const Option *option, const char *value);
    size_t argument;     /* For `apply`: an Action or a Pass. */
    const char *summary; /* NULL keeps it out of --help. */
    const char *heading; /* Starts a part of --help. */
};

/* Takes a hint or NULL, and then the message. */
#define MISUSE(parse, ...) (tr_complain((parse)->session, TR_BAD_USAGE, __VA_ARGS__), false)

static bool set_option(OptionParser *parse, const char *name, const char *value)
{
    CommandLine *line = parse->line;
    char **options = realloc(line->options, (line->option_count + 1) * sizeof *options);
    if (options)
        line->options = options;
    if (!options || asprintf(&options[line->option_count], "%s%s%s", name, value ? "=" : "",
                             value ? value : "") < 0)
        return MISUSE(parse, NULL, "out of memory");
    line->option_count++;
    return tr_set(parse->session, name, value) == TR_OK;
}

static bool forward(OptionParser *parse, const Option *option, const char *value)
{
    return parse->pass != option->argument || set_option(parse, option->name, value);
}

static bool store_each_at_once(OptionParser *parse, const Option *option, const char *value)
{
    (void)value;
    return parse->pass != option->argument || set_option(parse, "define", "opt.multiquery=false");
}

static bool choose_action(OptionParser *parse, const Option *option, const char *value)
{
    parse->line->action = (Action)option->argument;
    parse->line->operand = value;
    return true;
}

static bool set_script(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    const char *earlier = parse->line->script;
    parse->line->script = value;
    const char *extension = strrchr(value, '.');
    if (extension && strcmp(extension, ".py") == 0)
        parse->line->arguments = parse->next;
    return !earlier || MISUSE(parse, "Give one script. A parameter is written -p NAME=VALUE.",
                              "two scripts are named: \"%s\" and \"%s\"", earlier, value);
}

static bool want_text(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    (void)value;
    parse->wants_text = true;
    return true;
}

static bool want_prompt(OptionParser *parse, const Option *option, const char *value)
{
    (void)option;
    (void)value;
    parse->line->interactive = true;
    return true;
}

/* clang-format off */
static const Option table[] = {
    { 'f', "file", "SCRIPT", set_script, 0, "Run this script; - is standard input", "What to run" },
    { 'e', "execute", NULL, want_text, 0, "Run the statements that follow", NULL },
    { 'c', "check", NULL, choose_action, ACTION_CHECK, "Check syntax, names and types, and run nothing", NULL },
    { 'r', "dryrun", NULL, choose_action, ACTION_DRY_RUN, "Only expand the script, into SCRIPT.substituted", NULL },
    { 0, "interactive", NULL, want_prompt, 0, "Prompt even if standard input is no terminal", NULL },
    { 'x', "exectype", "MODE", forward, 0, "local, spark or spark_local; others run locally", NULL },
    { 0, "master", "URL", forward, 0, "The cluster for -x spark; default: Spark's own", NULL },
    { 0, "spark-task", "FOLDER", choose_action, ACTION_SPARK_TASK, NULL, NULL },
    { 0, "new-plugin", "NAME", choose_action, ACTION_NEW_PLUGIN, "Start a C plugin in the new folder NAME", NULL },

    { 'p', "param", "NAME=VALUE", forward, 0, "Give $NAME a value", "Parameters and properties" },
    { 'm', "param_file", "FILE", forward, 0, "Read NAME=VALUE lines", NULL },
    { 'D', "define", "KEY=VALUE", forward, PASS_DEFINITIONS, "Set a property, as SET does", NULL },
    { 'P', "propertyFile", "FILE", forward, PASS_PROPERTY_FILES, "Read a Java properties file", NULL },

    { 0, "threads", "N", forward, 0, "Default: one for each core", "Resources" },
    { 0, "memory", "SIZE", forward, 0, "At least 16M; default: half of the memory", NULL },
    { 0, "temp-dir", "FOLDER", forward, 0, "For spills; default: $TMPDIR, /tmp or /var/tmp", NULL },
    { 0, "profile", "[=FILE.json]", forward, 0, "Report each step's rows, time and spilled bytes", NULL },
    { 'l', "logfile", "FILE", forward, 0, "Add a log of the run to FILE", NULL },

    { 0, "strict", NULL, forward, 0, "Fail on bad data instead of making it null", "Inputs and outputs" },
    { 0, "max-bad-rows", "N", forward, 0, "Fail, before storing, past N pieces of bad data", NULL },
    { 0, "overwrite", NULL, forward, 0, "Let STORE replace a finished output folder", NULL },
    { 0, "map-path", "FROM=TO", forward, 0, "Rewrite the paths that start with FROM", NULL },
    { 'F', "stop_on_failure", NULL, forward, 0, "When one STORE fails, abandon the others", NULL },
    { 'M', "no_multiquery", NULL, store_each_at_once, PASS_DEFINITIONS, "Run each STORE on its own, when it is reached", NULL },

    { 0, "batch-rows", "N", forward, 0, "Pass rows on in batches of at most N", "For testing Trotter" },
    { 0, "stress", "N", forward, 0, "Cut inputs and runs every N bytes, and spill", NULL },
    { 0, "no-rewrites", NULL, forward, 0, "Run plans as written, without optimising them", NULL },

    { 'h', "help", NULL, choose_action, ACTION_HELP, "Print this text", "Information" },
    { 'i', "version", NULL, choose_action, ACTION_VERSION, "Print the version", NULL },
    { 0, "functions", NULL, choose_action, ACTION_FUNCTIONS, "Print the reference of builtin functions", NULL },

    { '4', "log4jconf", "FILE", NULL, 0, NULL, NULL },
    { 'b', "brief", NULL, NULL, 0, NULL, NULL },
    { 'd', "debug", "LEVEL", NULL, 0, NULL, NULL },
    { 'N', "no_fetch", NULL, NULL, 0, NULL, NULL },
    { 't', "optimizer_off", "RULE", NULL, 0, NULL, NULL },
    { 'v', "verbose", NULL, NULL, 0, NULL, NULL },
    { 'w', "warning", NULL, NULL, 0, NULL, NULL },
    { 0, "conf", "FILE", forward, 0, NULL, NULL },
    { 0, "fs", "URI", NULL, 0, NULL, NULL },
    { 0, "jt", "ADDRESS", NULL, 0, NULL, NULL },
    { 0, "printCmdDebug", NULL, NULL, 0, NULL, NULL },
    { 0, "useHCatalog", NULL, NULL, 0, NULL, NULL },
};
/* clang-format on */

#define OPTION_COUNT (sizeof table / sizeof *table)

static const Option *find_option(const char *name, size_t length)
{
    for (const Option *option = table; option < table + OPTION_COUNT; option++) {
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
    const char *names[OPTION_COUNT];
    for (size_t i = 0; i < OPTION_COUNT; i++)
        names[i] = table[i].name;
    const char *near = tr_suggest(typed, names, OPTION_COUNT);
    char hint[64] = "\"trotter --help\" lists the options.";
    if (near)
        snprintf(hint, sizeof hint, "Did you mean --%s?", near);
    return MISUSE(parse, hint, "there is no option \"%s\"", argument);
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
        return MISUSE(parse, NULL, "--%s takes no value", option->name);
    if (!value && option->value && option->value[0] != '[') {
        if (!*parse->next)
            return MISUSE(parse, NULL, "%s needs a value: %s %s", argument, argument,
                          option->value);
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
    size_t length;
    FILE *text = open_memstream(&parse->line->text, &length);
    if (!text)
        return MISUSE(parse, NULL, "out of memory");
    bool joined = fputs(first, text) >= 0;
    bool quoted = strpbrk(first, " \t\n") != NULL;
    while (*parse->next && !(quoted && is_option(*parse->next)))
        joined &= fprintf(text, " %s", *parse->next++) >= 0;
    return (fclose(text) == 0 && joined && parse->line->text) ||
           MISUSE(parse, NULL, "out of memory");
}

static bool parse_arguments(OptionParser *parse)
{
    for (bool options_ended = false; *parse->next && !parse->line->arguments;) {
        const char *argument = *parse->next++;
        bool parsed = true;
        if (!options_ended && strcmp(argument, "--") == 0)
            options_ended = true;
        else if (!options_ended && is_option(argument))
            parsed = parse_option(parse, argument);
        else if (parse->wants_text && !parse->line->text)
            parsed = take_text(parse, argument);
        else
            parsed = set_script(parse, NULL, argument);
        if (!parsed)
            return false;
    }
    return true;
}

bool options_parse(CommandLine *line, int argc, char **argv, TrSession *session)
{
    for (Pass pass = PASS_OPTIONS; pass < PASS_COUNT; pass++) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): each pass makes the text anew. */
        free(line->text);
        *line = (CommandLine){ .options = line->options, .option_count = line->option_count };
        OptionParser parse = { line, session, argv + (argc > 0), .pass = pass };
        if (!parse_arguments(&parse))
            return false;
        if (parse.wants_text && !line->text)
            return MISUSE(&parse, NULL, "-e needs the statements to run");
        if (line->text && line->script)
            return MISUSE(&parse, NULL, "both -e and the script \"%s\" are given", line->script);
        bool reads_script = line->action <= ACTION_DRY_RUN;
        if (pass == PASS_OPTIONS && reads_script &&
            tr_set(session, "user-properties", NULL) != TR_OK)
            return false;
    }
    return true;
}

void options_free(CommandLine *line)
{
    for (size_t i = 0; i < line->option_count; i++)
        free(line->options[i]);
    free(line->options);
    free(line->text);
}

static void print_option(FILE *out, const Option *option)
{
    const char *value = option->value ? option->value : "";
    char spelling[64];
    snprintf(spelling, sizeof spelling, "  %c%c%c --%s%s%s", option->letter ? '-' : ' ',
             option->letter ? option->letter : ' ', option->letter ? ',' : ' ', option->name,
             value[0] == '[' ? "" : " ", value);
    fprintf(out, "%-*s %s\n", HELP_COLUMN, spelling, option->summary);
}

static bool is_ignored(const Option *option)
{
    return !option->summary && option->apply != choose_action;
}

void options_print_help(FILE *out)
{
    fprintf(out, "Usage: trotter [OPTIONS] SCRIPT          run a Pig Latin script\n"
                 "       trotter [OPTIONS] -e STATEMENTS   run these statements\n"
                 "       trotter [OPTIONS]                 open the Grunt shell\n");
    for (const Option *option = table; option < table + OPTION_COUNT; option++) {
        if (option->heading)
            fprintf(out, "\n%s:\n", option->heading);
        if (option->summary)
            print_option(out, option);
    }
    fprintf(out, "\nLong options may have one dash. These are accepted and ignored:\n ");
    for (const Option *option = table; option < table + OPTION_COUNT; option++) {
        if (is_ignored(option) && option->letter)
            fprintf(out, " -%c", option->letter);
        else if (is_ignored(option))
            fprintf(out, " -%s", option->name);
    }
    fprintf(out, "\nExit status: 0 success, 2 the run failed, 3 only some STOREs failed,\n"
                 "4 bad command line, 6 a mistake in the script.\n");
}
