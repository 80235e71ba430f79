/* The calls of trotter.h that serve a prompt and a command line. */
#include "base/secrets.h"
#include "base/suggest.h"
#include "base/terminal.h"
#include "function/call.h"
#include "function/reference.h"
#include "session/api.h"
#include "session/complete.h"
#include "session/help.h"

#include <strings.h>

/* Whether a line that left its statement open was likely meant as a command. */
static bool looks_like_a_command(const char *line, bool is_first)
{
    char word[32] = "";
    sscanf(line, " %31[^ \t\n;(]", word);
    if (strchr(line, '=') || !word[0] || strchr("-/", word[0]))
        return false;
    if (!is_first)
        return command_find(word) || strcasecmp(word, "exit") == 0;
    for (size_t i = 0; help_topic(i); i++) {
        if (strcasecmp(word, help_topic(i)) == 0)
            return false;
    }
    return !strpbrk(line, "(,;");
}

TrEntry tr_check_entry(TrSession *session, const char *text, size_t last_line)
{
    if (last_line == 0)
        session->entry = (ScriptProgress){ 0 };
    if (!script_needs_more(&session->entry, text))
        return TR_ENTRY_COMPLETE;
    return looks_like_a_command(text + last_line, last_line == 0) ? TR_ENTRY_STRANDED
                                                                  : TR_ENTRY_OPEN;
}

const TrCompletions *tr_complete(TrSession *session, const char *text)
{
    ClientVisit visit = client_enter(&session->client);
    arena_free(&session->completion_arena);
    Completions found = complete(&session->scope, text, &session->completion_arena);
    session->completions =
        (TrCompletions){ found.start, found.words.at, found.words.count, found.after };
    client_leave(&visit);
    return &session->completions;
}

TrStatus tr_complain(TrSession *session, TrStatus status, const char *hint, const char *format, ...)
{
    api_enter(session);
    va_list args;
    va_start(args, format);
    error_setv(&session->err, status == TR_BAD_USAGE ? ERROR_USAGE : ERROR_RUN, NOWHERE, format,
               args);
    va_end(args);
    error_hint(&session->err, "%s", hint ? hint : "");
    return api_end(session);
}

const char *tr_suggest(const char *typed, const char *const *names, size_t count)
{
    Suggestion near = { .typed = typed };
    for (size_t i = 0; i < count; i++)
        suggestion_offer(&near, names[i]);
    return near.best;
}

char *tr_mask_secrets(char *text)
{
    return secrets_mask(text);
}

void tr_print_escaped(FILE *out, const char *text)
{
    terminal_print(out, text);
}

TrStatus tr_print_functions(TrSession *session, FILE *out)
{
    if (api_begin(session))
        reference_print(out, session->state.registry, &session->err);
    return api_end(session);
}

void tr_before_jobs(TrSession *session, void (*prepare)(size_t memory_per_thread))
{
    session->client.before_job = prepare;
}

void tr_report_crash(int fd, const char *what)
{
    call_report_crash(fd, what);
}

TrStatus tr_serve_task(TrSession *session, const char *folder)
{
    if (api_begin(session))
        cluster_task(session->state.registry, folder, &session->err);
    return api_end(session);
}
