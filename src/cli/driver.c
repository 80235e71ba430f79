#include "cli/driver.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

static const char bootstrap[] = "import sys; sys.path[:1] = [sys.argv.pop(1)]; "
                                "from trotter._driver import main; main()";

/* It lies beside the program in a build, and under lib once installed. */
static bool find_package(const char *program, char folder[PATH_MAX])
{
    static const char *const places[] = { "python", "../lib/python3/dist-packages" };
    int length = (int)(strrchr(program, '/') - program);
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char package[PATH_MAX + 16];
        snprintf(folder, PATH_MAX, "%.*s/%s", length, program, places[i]);
        snprintf(package, sizeof package, "%s/trotter", folder);
        if (access(package, F_OK) == 0)
            return true;
    }
    return false;
}

TrStatus driver_run(TrSession *session, const CommandLine *line)
{
    if (line->action != ACTION_RUN)
        return tr_complain(session, TR_BAD_USAGE, NULL, "a Python driver can only be run");
    if (access(line->script, R_OK) != 0)
        return tr_complain(session, TR_BAD_USAGE, NULL, "cannot read \"%s\": %s", line->script,
                           strerror(errno));
    char program[PATH_MAX], folder[PATH_MAX], task_program[PATH_MAX + 16];
    if (!realpath("/proc/self/exe", program) || !find_package(program, folder))
        return tr_complain(session, TR_RUN_FAILED, "Install python3-dev, and build Trotter again.",
                           "Trotter's Python package is missing");
    snprintf(task_program, sizeof task_program, "task-program=%s", program);
    const char *start[] = { "python3", "-c", bootstrap, folder, task_program, "user-properties" };
    size_t count = sizeof start / sizeof *start;
    size_t own = 0;
    while (line->arguments[own])
        own++;
    const char **command = calloc(count + line->option_count + own + 3, sizeof *command);
    if (!command)
        return tr_complain(session, TR_RUN_FAILED, NULL, "out of memory");
    memcpy(command, start, sizeof start);
    for (size_t i = 0; i < line->option_count; i++)
        command[count++] = line->options[i];
    command[count++] = "--";
    command[count++] = line->script;
    memcpy(command + count, line->arguments, own * sizeof *command);
    execvp(command[0], (char **)command);
    int cause = errno;
    free(command);
    return tr_complain(session, TR_RUN_FAILED, "Install Python 3, as with \"apt install python3\".",
                       "cannot run python3: %s", strerror(cause));
}
