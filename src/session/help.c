#include "session/help.h"

#include "base/suggest.h"
#include "function/reference.h"
#include "session/display/console.h"
#include "session/file_commands.h"
#include "session/guides.h"

#include <strings.h>

enum {
    LINE_WIDTH = 78
};

typedef struct Topic {
    const char *name;
    const char *form;
    const char *meaning;
    const char *example;
} Topic;

static const Topic topics[] = {
    { "LOAD", "ALIAS = LOAD 'PATH' [USING LOADER] [AS (NAME[:TYPE], ...)];",
      "Reads a file, a folder or a glob. CSV() and JSON() take names and types from\n"
      "    the file, as do Parquet, Avro and ORC. Other files have tabs between their\n"
      "    fields, unless USING says otherwise. \"help formats\" lists the loaders.",
      "sales = LOAD 'sales.csv' USING CSV();\n"
      "    logins = LOAD 'logins' AS (user:chararray, visits:int);" },
    { "STORE", "STORE ALIAS INTO 'PATH' [USING STORER];",
      "Writes the rows into a new folder; '-' is standard output. CSV() and JSON()\n"
      "    write one file if the path has their extension.",
      "STORE totals INTO 'totals.csv' USING CSV();" },
    { "FILTER", "ALIAS = FILTER ALIAS BY CONDITION;",
      "Keeps the rows for which the condition is true.",
      "large = FILTER sales BY amount > 100 AND shop IS NOT NULL;" },
    { "FOREACH",
      "ALIAS = FOREACH ALIAS GENERATE EXPRESSION [AS NAME], ...;\n"
      "ALIAS = FOREACH ALIAS { NAME = ...; GENERATE ...; }",
      "Makes a new row of each row. A block can FILTER, ORDER, DISTINCT and LIMIT bags.",
      "totals = FOREACH by_shop GENERATE group AS shop, SUM(sales.amount) AS total;" },
    { "FLATTEN", "GENERATE FLATTEN(EXPRESSION) [AS (NAME, ...)]",
      "Spreads a tuple into fields, and gives a row for each tuple of a bag.",
      "words = FOREACH lines GENERATE FLATTEN(TOKENIZE(line)) AS word;" },
    { "GROUP", "ALIAS = GROUP ALIAS BY KEY;\nALIAS = GROUP ALIAS ALL;",
      "Gives a row for each key: the field \"group\", and a bag named after the input.",
      "by_shop = GROUP sales BY shop;" },
    { "COGROUP", "ALIAS = COGROUP ALIAS BY KEY, ALIAS BY KEY, ...;",
      "Gives a row for each key: the field \"group\", and a bag for each input.",
      "both = COGROUP sales BY shop, shops BY name;" },
    { "JOIN", "ALIAS = JOIN ALIAS BY KEY [LEFT | RIGHT | FULL], ALIAS BY KEY, ...;",
      "Pairs the rows whose keys are equal. Fields are then named INPUT::FIELD.",
      "placed = JOIN sales BY shop LEFT, shops BY name;" },
    { "CROSS", "ALIAS = CROSS ALIAS, ALIAS, ...;", "Pairs every row with every other.",
      "grid = CROSS shops, days;" },
    { "UNION", "ALIAS = UNION [ONSCHEMA] ALIAS, ALIAS, ...;",
      "Gives the rows of each input in turn. ONSCHEMA matches fields by name.",
      "sales = UNION january, february;" },
    { "SPLIT", "SPLIT ALIAS INTO ALIAS IF CONDITION, ... [, ALIAS OTHERWISE];",
      "Gives each relation the rows that meet its condition.",
      "SPLIT sales INTO large IF amount > 100, small OTHERWISE;" },
    { "DISTINCT", "ALIAS = DISTINCT ALIAS;", "Drops repeated rows.", "once = DISTINCT visits;" },
    { "ORDER", "ALIAS = ORDER ALIAS BY FIELD [ASC | DESC], ...;",
      "Sorts the rows. Null is least, and untyped fields sort as text.",
      "ranked = ORDER totals BY total DESC, shop;" },
    { "LIMIT", "ALIAS = LIMIT ALIAS COUNT;", "Keeps the first rows.", "best = LIMIT ranked 10;" },
    { "RANK", "ALIAS = RANK ALIAS [BY FIELD [ASC | DESC], ... [DENSE]];",
      "Puts a rank before each row. DENSE leaves no gap after a tie.",
      "places = RANK totals BY total DESC;" },
    { "SAMPLE", "ALIAS = SAMPLE ALIAS SHARE;", "Keeps each row with the given probability.",
      "some = SAMPLE sales 0.01;" },
    { "CUBE", "ALIAS = CUBE ALIAS BY CUBE(FIELD, ...) | ROLLUP(FIELD, ...), ...;",
      "Groups by each combination (CUBE) or prefix (ROLLUP); the bag is \"cube\".",
      "levels = CUBE sales BY ROLLUP(town, shop);" },
    { "ASSERT", "ASSERT ALIAS BY CONDITION [, 'MESSAGE'];",
      "Fails the run if the condition is not true of some row.",
      "ASSERT sales BY amount >= 0, 'a negative amount';" },
    { "STREAM", "ALIAS = STREAM ALIAS THROUGH `COMMAND` [AS (NAME[:TYPE], ...)];",
      "Sends the rows through a command, as lines with tabs between the fields.",
      "loud = STREAM lines THROUGH `tr a-z A-Z` AS (line:chararray);" },
    { "DEFINE",
      "DEFINE NAME FUNCTION('OPTION', ...);\nDEFINE NAME `COMMAND`;\n"
      "DEFINE NAME(PARAMETER, ...) RETURNS ALIAS { STATEMENTS };",
      "Names a function with its options, a STREAM command, or a macro.",
      "DEFINE first(rows) RETURNS out { $out = LIMIT $rows 1; };" },
    { "IMPORT", "IMPORT 'SCRIPT';", "Reads the macros of another script.", "IMPORT 'macros.pig';" },
    { "REGISTER", "REGISTER PATH [USING python AS NAME];",
      "Adds the functions of a C plugin, a jar or a Python file. If NAME.so exists,\n"
      "    it takes the place of NAME.jar. See also \"help Java\" and \"help Python\".",
      "REGISTER myudfs.so;" },
};

const char *help_topic(size_t index)
{
    return index < COUNT_OF(topics) ? topics[index].name : NULL;
}

/* Adds a word to an indented paragraph, whose last line is `*column` wide. */
static void add_wrapped(Buffer *out, const char *word, size_t *column)
{
    if (*column == 0 || *column + 1 + strlen(word) > LINE_WIDTH) {
        buffer_add_text(out, "\n ");
        *column = 1;
    }
    buffer_printf(out, " %s", word);
    *column += 1 + strlen(word);
}

static void print_overview(Buffer *out)
{
    buffer_add_text(out, "Statements end with \";\" and may take several lines:");
    for (size_t i = 0, column = 0; i < COUNT_OF(topics); i++)
        add_wrapped(out, topics[i].name, &column);
    buffer_add_text(out, "\n\nCommands end with their line:\n");
    const Command *command;
    for (size_t i = 0; (command = command_at(i)); i++)
        buffer_printf(out, "  %-14s %s\n", command->name, command->summary);
    buffer_add_text(out, "\nTopics:");
    for (size_t i = 0, column = 0; guide_name(i); i++)
        add_wrapped(out, guide_name(i), &column);
    buffer_add_text(
        out, "\n\n\"help NAME\" explains any of these, or a function or loader such as CSV.\n"
             "\"help functions\" lists those. Tab completes names and paths.\n"
             "To begin, try: SHOW 'your-file.csv'\n");
}

typedef struct NameList {
    Buffer *out;
    size_t column;
    const char *last; /* Overloads are listed once. */
} NameList;

static void list_name(void *self, const char *name)
{
    NameList *list = self;
    if (strcmp(name, list->last) != 0)
        add_wrapped(list->out, name, &list->column);
    list->last = name;
}

static bool print_functions(Buffer *out, Registry *registry, Error *err)
{
    buffer_add_text(out, "Functions, loaders and storers:");
    bool listed = registry_visit_names(registry, list_name, &(NameList){ out, 0, "" }, err);
    buffer_add_byte(out, '\n');
    return listed;
}

static bool print_command(Buffer *out, const char *name)
{
    const Command *command = command_find(name);
    if (!command)
        return false;
    buffer_printf(out, "%s%s%s\n    %s\n", command->name, *command->usage ? " " : "",
                  command->usage, command->summary);
    if (command->subject == SUBJECT_ALIAS)
        buffer_printf(out,
                      "A quoted path or a statement in parentheses can stand for the alias:\n"
                      "    %s 'sales.csv'\n    %s (FILTER sales BY amount > 100)\n",
                      command->name, command->name);
    for (size_t i = 0; strcmp(command->name, "fs") == 0 && fs_usage(i); i++)
        buffer_printf(out, "    fs %s\n", fs_usage(i));
    return true;
}

static bool print_statement(Buffer *out, const char *name)
{
    for (const Topic *topic = topics; topic < topics + COUNT_OF(topics); topic++) {
        if (strcasecmp(topic->name, name) == 0) {
            buffer_printf(out, "%s\n    %s\nFor example:\n    %s\n", topic->form, topic->meaning,
                          topic->example);
            return true;
        }
    }
    return false;
}

static void offer_spelling(void *suggestion, const char *name)
{
    const char *dot = strrchr(name, '.');
    Suggestion *spelling = suggestion;
    name = dot ? dot + 1 : name;
    if (strcmp(name, spelling->typed) == 0 ||
        (!spelling->best && strcasecmp(name, spelling->typed) == 0))
        spelling->best = name;
}

static bool print_function(Buffer *out, Registry *registry, const char *name, Error *err)
{
    /* A script must spell a function exactly, but someone who asks for help need not. */
    Suggestion spelling = { .typed = name };
    if (!registry_visit_names(registry, offer_spelling, &spelling, err))
        return false;
    FILE *stream = buffer_stream(out);
    if (!stream)
        return error_no_memory(err);
    Error miss = { 0 };
    bool found =
        reference_print_entry(stream, registry, spelling.best ? spelling.best : name, &miss);
    fclose(stream);
    if (found || guide_print(out, name))
        return true;

    Suggestion near = { .typed = name };
    for (size_t i = 0; i < COUNT_OF(topics); i++)
        suggestion_offer(&near, topics[i].name);
    for (size_t i = 0; command_at(i); i++)
        suggestion_offer(&near, command_at(i)->name);
    for (size_t i = 0; guide_name(i); i++)
        suggestion_offer(&near, guide_name(i));
    error_script(err, NOWHERE, "there is no statement, command or function \"%s\"", name);
    if (near.best && !strcasestr(miss.hint, name))
        error_hint(err, "Did you mean \"%s\"?", near.best);
    return error_hint(err, "%s", miss.hint[0] ? miss.hint : "\"help\" lists what there is.");
}

bool prepare_help(ScriptScope *scope, QueuedCommand *queued, Error *err)
{
    Registry *registry = scope->session->registry;
    const char *name = queued->words.count ? queued->words.at[0] : NULL;
    Buffer text = { 0 };
    if (!name) {
        print_overview(&text);
    } else if (strcasecmp(name, "functions") == 0) {
        print_functions(&text, registry, err);
    } else if (!print_command(&text, name) && !print_statement(&text, name)) {
        print_function(&text, registry, name, err);
    }
    if (error_failed(err)) {
        buffer_free(&text);
        return error_locate(err, command_word_span(queued, 0));
    }
    return command_keep_text(scope, queued, &text, err);
}
