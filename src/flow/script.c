#include "flow/script.h"

#include "cli/crash.h"
#include "cli/heap.h"
#include "cli/signals.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

static bool set(TrSession *session, const char *option, const char *value)
{
    return tr_set(session, option, value) == TR_OK;
}

static TrSession *open_session(void)
{
    TrSession *session = tr_open();
    if (!session) {
        say_error("out of memory");
        _exit(EXIT_JOB_FAILED);
    }
    return session;
}

static bool refers_to_one(const char *dollar, FlowParams params)
{
    const char *name = dollar + 1 + (dollar[1] == '{');
    int length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return params_get(params, lasting_printf("%.*s", length, name)) != NULL;
}

/* The library reads a value as -p does: it drops outer quotes, runs back quotes and replaces each
 * $name. Here a value stays as it is, except for the names of the parameters before it. */
static const char *assignment(FlowParams params, size_t index)
{
    const FlowParam *param = &params.at[index];
    bool is_quoted = param->value[0] && strchr("'\"`", param->value[0]);
    char *escaped = lasting_array(strlen(param->value) + 1, 2);
    char *out = escaped;
    for (const char *at = param->value; *at; *out++ = *at++) {
        if (*at == '$' ? !refers_to_one(at, (FlowParams){ params.at, index })
                       : is_quoted && *at == '\'')
            *out++ = '\\';
    }
    return lasting_printf(is_quoted ? "%s='%s'" : "%s=%s", param->name, escaped);
}

static bool configure(TrSession *session, FlowParams params, const FlowOptions *options)
{
    bool done = set(session, "user-properties", NULL) && set(session, "spare-params", NULL);
    for (size_t i = 0; done && i < options->session.count; i++)
        done = set(session, options->session.at[i].name, options->session.at[i].value);
    for (size_t i = 0; done && i < params.count; i++)
        done = set(session, "param", assignment(params, i));
    return done;
}

bool script_accepts(const FlowOptions *options)
{
    TrSession *session = open_session();
    bool accepted = configure(session, (FlowParams){ 0 }, options) ||
                    say_error("%s", tr_error(session)->message);
    tr_close(session);
    return accepted;
}

static bool add_expanded(void *user, const void *bytes, size_t length)
{
    FlowCode *code = user;
    const char *text = lasting_printf("%.*s", (int)length, (const char *)bytes);
    digest_add(code->digest, text);
    code_add_named(code, text);
    return true;
}

bool script_check(const FlowAction *action, FlowParams params, const FlowOptions *options,
                  FlowCode *code)
{
    TrSession *session = open_session();
    tr_use_writers(session, add_expanded, NULL, code);
    bool is_wrong =
        configure(session, params, options) && set(session, "dryrun", NULL) &&
        set(session, "refuse-back-quotes", NULL) &&
        tr_execute_at(session, action->text, action->file, action->line) == TR_BAD_SCRIPT;
    if (is_wrong)
        fputs(tr_error(session)->report, stderr);
    tr_close(session);
    return !is_wrong;
}

bool script_run(const FlowAction *action, FlowParams params, const FlowOptions *options,
                const char *profile)
{
    TrSession *session = open_session();
    tr_use_descriptors(session, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO);
    signals_catch(session);
    crashes_catch();
    heap_limit_arenas();
    tr_before_jobs(session, heap_fit_job);
    TrStatus status = TR_BAD_USAGE;
    /* Outputs are synced, as the record of a finished job must not outlast them in a power cut. */
    if (set(session, "define", "trotter.store.sync=true") && configure(session, params, options) &&
        set(session, "overwrite", NULL) &&
        set(session, "memory-shares", lasting_printf("%zu", options->jobs)) &&
        set(session, "required-glob", params_get(params, "days")) &&
        set(session, "profile", profile) && !signals_pending())
        status = action->kind == FLOW_SCRIPT
                     ? tr_execute_file(session, action->file)
                     : tr_execute_at(session, action->text, action->file, action->line);
    signals_detach();
    tr_close(session);
    crashes_allow_exit();
    return status == TR_OK;
}
