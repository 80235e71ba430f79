#include "flow/worker.h"

#include "cli/signals.h"
#include "flow/script.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOMENT_NANOSECONDS = 50000000,
    ORPHANED = SIGUSR1,  /* The kernel sends it to a worker when trotter-flow has died. */
    KILLED_STATUS = 128, /* Plus the signal, as a shell has it. */
};

static sigset_t awaited;

static void wake(int signal_number)
{
    (void)signal_number;
}

void workers_admit_signals(bool admit)
{
    sigprocmask(admit ? SIG_UNBLOCK : SIG_BLOCK, &awaited, NULL);
}

void workers_prepare(void)
{
    static const int signals[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD };
    sigemptyset(&awaited);
    for (size_t i = 0; i < LENGTH_OF(signals); i++)
        sigaddset(&awaited, signals[i]);
    workers_admit_signals(false);
    signals_catch(NULL);
    sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = wake }, NULL);
}

void workers_await(bool briefly)
{
    sigset_t none;
    sigemptyset(&none);
    ppoll(NULL, 0, briefly ? &(struct timespec){ .tv_nsec = MOMENT_NANOSECONDS } : NULL, &none);
}

/* ---- Inside a worker ---- */

static void kill_group(int signal_number)
{
    (void)signal_number;
    kill(0, SIGKILL);
}

static bool lead_group(pid_t parent)
{
    sigset_t orphaned;
    sigemptyset(&orphaned);
    sigaddset(&orphaned, ORPHANED);
    return setsid() >= 0 &&
           sigaction(ORPHANED, &(struct sigaction){ .sa_handler = kill_group }, NULL) == 0 &&
           sigprocmask(SIG_UNBLOCK, &orphaned, NULL) == 0 &&
           prctl(PR_SET_PDEATHSIG, ORPHANED) == 0 && getppid() == parent;
}

static bool redirect(const char *path, int flags, int fd)
{
    int opened = open(path, flags | O_CLOEXEC, 0666);
    return (opened >= 0 && dup2(opened, fd) >= 0) ||
           say_error("cannot open \"%s\": %s", path, strerror(errno));
}

static bool set_up(const WorkOrder *order)
{
    if (!redirect("/dev/null", O_RDONLY, STDIN_FILENO) ||
        (order->log && !(redirect(order->log, O_WRONLY | O_CREAT | O_APPEND, STDOUT_FILENO) &&
                         dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)))
        return false;
    for (size_t i = 0; i < order->params.count; i++) {
        const FlowParam *param = &order->params.at[i];
        if (setenv(param_variable(param->name), param->value, 1) != 0)
            return say_error("out of memory");
    }
    return true;
}

/* Returns an error number. The shell starts with none of our choices about signals. */
static int spawn_shell(const char *command, pid_t *shell)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    char *arguments[] = { "sh", "-c", (char *)command, NULL };
    int cause = posix_spawn(shell, "/bin/sh", NULL, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int run_command(const char *command)
{
    pid_t shell;
    int cause = spawn_shell(command, &shell);
    if (cause) {
        say_error("cannot start /bin/sh: %s", strerror(cause));
        return EXIT_JOB_FAILED;
    }
    int stopped_by = 0;
    int status = 0;
    while (waitpid(shell, &status, WNOHANG) == 0) {
        int signal_number = sigwaitinfo(&awaited, NULL);
        if (signal_number > 0 && signal_number != SIGCHLD && !stopped_by)
            kill(0, stopped_by = signal_number);
    }
    /* A command that traps the signal may end well with its work half done. */
    if (stopped_by)
        kill_group(stopped_by);
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED_STATUS + WTERMSIG(status);
}

static int work(const WorkOrder *order, pid_t parent)
{
    if (!lead_group(parent) || !set_up(order))
        return EXIT_JOB_FAILED;
    if (order->action.kind == FLOW_COMMAND)
        return run_command(order->action.text);
    json_set_alloc_funcs(malloc, free); /* The library cleans up when memory runs out. */
    workers_admit_signals(true);
    bool done = script_run(&order->action, order->params, order->options, order->profile);
    fflush(NULL);
    return done ? 0 : EXIT_JOB_FAILED;
}

/* ---- Outside ---- */

pid_t worker_start(const WorkOrder *order)
{
    fflush(NULL);
    pid_t parent = getpid();
    pid_t worker = fork();
    if (worker == 0)
        _exit(work(order, parent));
    if (worker < 0)
        say_error("cannot start a process: %s", strerror(errno));
    return worker;
}

bool worker_ended(pid_t worker, const char **failure)
{
    siginfo_t end = { 0 };
    bool known = waitid(P_PID, (id_t)worker, &end, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (known && end.si_pid == 0)
        return false;
    *failure = NULL;
    if (!known) {
        *failure = "its process was lost";
    } else if (end.si_code != CLD_EXITED) {
        kill(-worker, SIGKILL); /* The group's number is ours until the worker is reaped. */
        *failure = lasting_printf("it was ended by a signal: %s", strsignal(end.si_status));
    } else if (end.si_status != 0) {
        *failure = lasting_printf("it ended with status %d", end.si_status);
    }
    waitpid(worker, NULL, 0);
    return true;
}
