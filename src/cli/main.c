#include "cli/crash.h"
#include "cli/descriptors.h"
#include "cli/driver.h"
#include "cli/heap.h"
#include "cli/new_plugin.h"
#include "cli/options.h"
#include "cli/prompt/prompt.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static TrStatus run_file(TrSession *session, const char *script)
{
    TrStatus status = tr_execute_file(session, script);
    if ((status == TR_BAD_SCRIPT || status == TR_BAD_USAGE) &&
        fnmatch("*.@(csv|tsv|json|jsonl|parquet|avro|orc)", script, FNM_EXTMATCH) == 0)
        fputs("hint: That file was taken for a script. To look at data, start trotter alone, and "
              "type "
              "SHOW with the path in single quotes.\n",
              stderr);
    return status;
}

static TrStatus run(TrSession *session, const CommandLine *line)
{
    char program[32]; /* This one, even if its file has been replaced. */
    snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
    /* As in Apache Pig, -e goes without the bootup file. */
    if (tr_set(session, "task-program", program) != TR_OK ||
        (!line->text && tr_set(session, "bootup", NULL) != TR_OK) ||
        (line->action == ACTION_CHECK && tr_set(session, "check", NULL) != TR_OK) ||
        (line->action == ACTION_DRY_RUN && tr_set(session, "dryrun", NULL) != TR_OK))
        return TR_BAD_USAGE;
    if (line->text)
        return tr_execute_at(session, line->text, "-e", 1);
    const char *script = line->script ? line->script : "-";
    bool prompts = strcmp(script, "-") == 0 && line->action == ACTION_RUN &&
                   (line->interactive || isatty(STDIN_FILENO));
    return prompts ? prompt_run(session) : run_file(session, script);
}

/* What plugins print must not get into the task's results, so they have standard error for it. */
static TrStatus serve_task(TrSession *session, const char *folder)
{
    int results = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (results < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return tr_complain(session, TR_RUN_FAILED, NULL, "cannot set up the task's output: %s",
                           strerror(errno));
    tr_use_descriptors(session, STDIN_FILENO, results, STDERR_FILENO);
    return tr_serve_task(session, folder);
}

static TrStatus act(TrSession *session, const CommandLine *line)
{
    TrStatus status = TR_OK;
    switch (line->action) {
    case ACTION_HELP:
        options_print_help(stdout);
        break;
    case ACTION_VERSION:
        puts("Trotter " TROTTER_VERSION ", for the Pig Latin of Apache Pig 0.18");
        break;
    case ACTION_FUNCTIONS:
        status = tr_print_functions(session, stdout);
        break;
    case ACTION_NEW_PLUGIN:
        status = new_plugin(session, line->operand);
        break;
    case ACTION_SPARK_TASK:
        return serve_task(session, line->operand);
    case ACTION_RUN:
    case ACTION_CHECK:
    case ACTION_DRY_RUN:
        return line->arguments ? driver_run(session, line) : run(session, line);
    }
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return status;
    return tr_complain(session, TR_RUN_FAILED, NULL, "cannot write to standard output: %s",
                       strerror(errno));
}

int main(int argc, char **argv)
{
    static const int exit_statuses[] = {
        [TR_OK] = 0,         [TR_RUN_FAILED] = 2, [TR_PARTLY_STORED] = 3, [TR_BAD_USAGE] = 4,
        [TR_BAD_SCRIPT] = 6, [TR_CANCELLED] = 2,  [TR_OUTPUT_CLOSED] = 0, [TR_QUIT] = 0,
    };
    descriptors_fill_standard();
    TrSession *session = tr_open();
    if (!session) {
        fputs("trotter: error: out of memory\n", stderr);
        return exit_statuses[TR_RUN_FAILED];
    }
    tr_use_descriptors(session, STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO);
    signals_catch(session);
    crashes_catch();
    heap_limit_arenas();
    tr_before_jobs(session, heap_fit_job);
    CommandLine line = { 0 };
    TrStatus status =
        options_parse(&line, argc, argv, session) ? act(session, &line) : TR_BAD_USAGE;
    options_free(&line);
    signals_detach();
    tr_close(session);
    if (signals_pending())
        signals_die_by(signals_pending());
    if (status == TR_OUTPUT_CLOSED)
        signals_die_by(SIGPIPE);
    crashes_allow_exit();
    return exit_statuses[status];
}
