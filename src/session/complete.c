/* complete.c - the text before the cursor is unfinished and would not parse, so it is only scanned
 * for the start of its last statement and for open quotes. That statement's first word and the word
 * before the cursor decide whether paths, aliases, fields, keywords or functions are offered. */
#include "session/complete.h"

#include "session/commands.h"
#include "session/files.h"
#include "session/guides.h"
#include "session/help.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#define BLANKS " \t\r\n"

typedef struct Completion {
    const char *word;
    const char *after;
} Completion;

typedef struct Completer {
    const ScriptScope *scope;
    GuardedArena *arena;
    const char *text;
    const char *statement; /* Where the last one starts. */
    const char *word;      /* What has been typed of it. */
    bool quoted;
    Completion *candidates;
    size_t count;
    bool exact; /* Some candidate agrees in letter case, so those that do not are dropped. */
    Arena listing;
    Completions result;
} Completer;

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static void offer(Completer *completer, const char *word, const char *after)
{
    size_t length = strlen(completer->word);
    bool exact = strncmp(word, completer->word, length) == 0;
    if (!exact && (completer->exact || strncasecmp(word, completer->word, length) != 0))
        return;
    if (exact && !completer->exact)
        completer->count = 0;
    completer->exact = exact;
    Completion candidate = { guarded_printf(completer->arena, "%s", word), after };
    GUARDED_PUSH(completer->arena, completer->candidates, completer->count, candidate);
}

/* Keywords and commands take any letter case, so they follow the user's. */
static void offer_keyword(Completer *completer, const char *keyword)
{
    const char *typed = completer->word;
    char *word = guarded_printf(completer->arena, "%s", keyword);
    bool is_camel_case = islower((unsigned char)word[0]) && strpbrk(word, "FLT");
    for (char *c = word; *c && *typed && !is_camel_case; c++)
        *c = (char)(isupper((unsigned char)*typed) ? toupper(*c) : tolower(*c));
    offer(completer, word, " ");
}

static void offer_keywords(Completer *completer, const char *(*keyword_at)(size_t))
{
    for (size_t i = 0; keyword_at(i); i++)
        offer_keyword(completer, keyword_at(i));
}

static void offer_aliases(Completer *completer)
{
    const char *alias;
    for (size_t i = 0; (alias = planner_alias(completer->scope->planner, i)); i++)
        offer(completer, alias, "");
}

typedef struct FunctionOffer {
    Completer *completer;
    const char *after;
} FunctionOffer;

static void offer_function(void *self, const char *name)
{
    const FunctionOffer *function = self;
    const char *dot = strrchr(name, '.');
    offer(function->completer, dot ? dot + 1 : name, function->after);
}

static void offer_functions(Completer *completer, const char *after)
{
    Error ignored = { 0 }; /* A statement that needs the index will report it. */
    registry_visit_names(completer->scope->session->registry, offer_function,
                         &(FunctionOffer){ completer, after }, &ignored);
    const char *name;
    for (size_t i = 0; (name = planner_definition(completer->scope->planner, i)); i++)
        offer(completer, name, after);
}

/* ---- Fields ---- */

static bool answers_to(const char *field_name, const char *name)
{
    for (const char *tail = field_name; tail; tail = strstr(tail, "::")) {
        tail += strspn(tail, ":");
        if (strcmp(tail, name) == 0)
            return true;
    }
    return false;
}

/* Offers the fields of `holder` if it is `wanted`, and likewise for what it holds. A field is also
 * offered without each of its prefixes. */
static void offer_fields(Completer *completer, const Field *holder, bool wanted, const char *owner)
{
    for (size_t i = 0; holder->fields && i < holder->count; i++) {
        const Field *field = &holder->fields[i];
        for (const char *tail = field->name; wanted && tail; tail = strstr(tail, "::")) {
            tail += strspn(tail, ":");
            offer(completer, tail, "");
        }
        bool in_block = strchr(completer->statement, '{') != NULL;
        bool inner_wanted = owner ? answers_to(field->name, owner) : in_block;
        offer_fields(completer, field, inner_wanted, owner);
    }
}

/* The fields of each relation that the statement reads; with an `owner`, only those inside it. */
static void offer_fields_in_scope(Completer *completer, const char *owner)
{
    for (const char *at = completer->statement; at < completer->word; at++) {
        const char *start = at;
        while (is_name_part(*at))
            at++;
        bool is_assigned = start == completer->statement && at[strspn(at, BLANKS)] == '=';
        if (at == start || is_assigned)
            continue;
        const char *name = guarded_text(completer->arena, start, (size_t)(at - start));
        Error unknown = { 0 };
        const Plan *relation = planner_relation(completer->scope->planner, name, NOWHERE, &unknown);
        if (relation)
            offer_fields(completer, &relation->schema, !owner || strcmp(owner, name) == 0, owner);
    }
}

/* ---- Paths ---- */

static bool can_be_typed(const char *name)
{
    for (const char *c = name; *c; c++) {
        if (iscntrl((unsigned char)*c) || strchr("'\"\\$;`", *c))
            return false;
    }
    return true;
}

static void offer_paths(Completer *completer, const char *path)
{
    completer->word = path_base_name(path);
    completer->exact = true;
    const char *written =
        guarded_printf(completer->arena, "%.*s.", (int)(completer->word - path), path);
    Error ignored = { 0 };
    Words entries = { 0 };
    const char *folder =
        files_resolve(written, &completer->scope->session->settings, &completer->listing, &ignored);
    if (!folder || !files_list(folder, &entries, &completer->listing, &ignored))
        return;
    for (size_t i = 0; i < entries.count; i++) {
        const char *name = path_base_name(entries.at[i]);
        bool hidden = name[0] == '.' && completer->word[0] != '.';
        if (hidden || !can_be_typed(name) || (!completer->quoted && strpbrk(name, " &|<>()")))
            continue;
        if (fs_is_folder(entries.at[i]))
            offer(completer, guarded_printf(completer->arena, "%s/", name), "");
        else
            offer(completer, name, completer->quoted ? "'" : " ");
    }
}

/* ---- Where the cursor is ---- */

/* Finds the start of the last statement, and of the string that it ends in, if any. */
static const char *scan(Completer *completer)
{
    const char *string = NULL;
    size_t depth = 0;
    completer->statement = completer->text;
    for (const char *at = completer->text; *at; at++) {
        if (string && *at == '\\' && at[1])
            at++;
        else if (string ? *at == string[-1] : *at == '\'' || *at == '"')
            string = string ? NULL : at + 1;
        else if (!string && (*at == '{' || (*at == '}' && depth > 0)))
            depth = *at == '{' ? depth + 1 : depth - 1;
        else if (!string && *at == ';' && depth == 0)
            completer->statement = at + 1;
    }
    completer->statement += strspn(completer->statement, BLANKS);
    completer->quoted = string != NULL;
    return string;
}

static const char *word_before(const Completer *completer, const char *end, const char *also)
{
    while (end > completer->statement && (is_name_part(end[-1]) || strchr(also, end[-1])))
        end--;
    return end;
}

static Subject subject_of(const Completer *completer, const char *first_word)
{
    const char *rest = completer->statement + strlen(first_word);
    if (!isspace((unsigned char)*rest) || rest[strspn(rest, BLANKS)] == '=')
        return SUBJECT_NONE;
    if (first_word[0] == '\\')
        return SUBJECT_ALIAS;
    if (strcasecmp(first_word, "register") == 0)
        return SUBJECT_PATH;
    const Command *command = command_find(first_word);
    return command ? command->subject : SUBJECT_NONE;
}

/* Whether the word follows the name of an operator, where only a relation can stand. */
static bool wants_relation(const Completer *completer)
{
    const char *end = completer->word;
    while (end > completer->statement && isspace((unsigned char)end[-1]))
        end--;
    const char *start = word_before(completer, end, "");
    const char *previous = guarded_text(completer->arena, start, (size_t)(end - start));
    bool is_operator = false;
    for (size_t i = 0; help_topic(i); i++)
        is_operator |= strcasecmp(help_topic(i), previous) == 0;
    /* As a field, "group" stands after GENERATE or BY. */
    const char *before = guarded_text(completer->arena, completer->statement,
                                      (size_t)(start - completer->statement));
    return is_operator && !strcasestr(before, "generate") && !strcasestr(before, " by ") &&
           !strchr(before, '{');
}

static void offer_in_statement(Completer *completer)
{
    const char *word = completer->word;
    if (word == completer->statement) {
        offer_keywords(completer, script_command);
        offer_keywords(completer, help_topic);
        offer_aliases(completer);
    } else if (word[-1] == '.') {
        const char *owner = word_before(completer, word - 1, ":");
        offer_fields_in_scope(completer,
                              guarded_text(completer->arena, owner, (size_t)(word - 1 - owner)));
        bool follows_package = owner > completer->statement && owner[-1] == '.';
        if (follows_package)
            offer_functions(completer, "(");
    } else if (wants_relation(completer)) {
        offer_aliases(completer);
    } else {
        /* The user's own names come before the language's, which would drown them. */
        offer_fields_in_scope(completer, NULL);
        if (!completer->exact)
            offer_aliases(completer);
        if (*word && !completer->exact) {
            offer_keywords(completer, script_keyword);
            offer_functions(completer, "(");
        }
    }
}

/* After a parenthesis comes the name of a predicate, and elsewhere a variable or an alias. */
static void offer_in_query(Completer *completer, const char *end)
{
    static const char *const predicates[] = {
        "c/!count", "c/avg",      "c/count",      "c/distinct-count", "c/limit",
        "c/max",    "c/min",      "c/sum",        ":distinct",        ":reverse",
        ":sort",    "cross-join", "hfs-textline", "stdout",
    };
    static const char separators[] = BLANKS ",()[]";
    while (end > completer->statement + 1 && !strchr(separators, end[-1]))
        end--;
    completer->word = end;
    offer_aliases(completer);
    if (end[-1] == '(' && *end && !completer->exact) {
        for (size_t i = 0; i < COUNT_OF(predicates); i++)
            offer(completer, predicates[i], "");
        offer_functions(completer, " ");
    }
    for (const char *at = completer->statement; end[-1] != '(' && at < end;) {
        size_t length = strcspn(at, separators);
        if (strchr("?!", *at) && at > completer->statement && at[-1] != '(')
            offer(completer, guarded_text(completer->arena, at, length), "");
        at += size_max(length, 1);
    }
}

static void gather(Completer *completer)
{
    const char *end = completer->text + strlen(completer->text);
    const char *string = scan(completer);
    const char *statement = completer->statement;
    Subject subject = subject_of(
        completer, guarded_text(completer->arena, statement, strcspn(statement, BLANKS)));
    completer->word = word_before(completer, end, ":");
    if (string) {
        offer_paths(completer, string);
    } else if (strstr(statement, "(<-") || strstr(statement, "(?<-") || strstr(statement, "(?-")) {
        offer_in_query(completer, end);
    } else if (subject == SUBJECT_PATH) {
        while (!isspace((unsigned char)end[-1]))
            end--;
        offer_paths(completer, end);
    } else if (subject == SUBJECT_ALIAS && !strchr(statement, '(')) {
        offer_aliases(completer);
    } else if (subject == SUBJECT_TOPIC) {
        offer_keywords(completer, script_command);
        offer_keywords(completer, help_topic);
        offer_keywords(completer, guide_name);
        offer_functions(completer, "");
    } else {
        offer_in_statement(completer);
    }
}

static int compare_candidates(const void *a, const void *b)
{
    return strcmp(((const Completion *)a)->word, ((const Completion *)b)->word);
}

static bool work(void *argument)
{
    Completer *completer = argument;
    gather(completer);
    Completions result = { .start = (size_t)(completer->word - completer->text) };
    if (completer->count > 0)
        qsort(completer->candidates, completer->count, sizeof(Completion), compare_candidates);
    for (size_t i = 0; i < completer->count; i++) {
        const Completion *candidate = &completer->candidates[i];
        if (i == 0 || compare_candidates(candidate - 1, candidate) != 0)
            GUARDED_PUSH(completer->arena, result.words.at, result.words.count, candidate->word);
        result.after = candidate->after;
    }
    completer->result = result;
    return true;
}

Completions complete(const ScriptScope *scope, const char *text, Arena *arena)
{
    GuardedArena guarded = { .plain = arena };
    Completer completer = { .scope = scope, .arena = &guarded, .text = text };
    Error ignored = { 0 };
    guarded_run(&guarded, work, &completer, &ignored);
    arena_free(&completer.listing);
    return completer.result;
}
