#include "base/child.h"

#include "base/bytes.h"
#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* In microseconds. */
enum {
    SHORTEST_NAP = 100,
    LONGEST_NAP = 20000,
    GRACE = 300000, /* For a program such as sort to remove its temporary files. */
};

/* ---- Starting. The helpers return an error number, as posix_spawn does. ---- */

static int add_action(posix_spawn_file_actions_t *actions, int fd, int as)
{
    return fd < 0 ? posix_spawn_file_actions_addopen(actions, as, "/dev/null", O_RDWR, 0)
                  : posix_spawn_file_actions_adddup2(actions, fd, as);
}

static int add_actions(posix_spawn_file_actions_t *actions, const ChildSetup *setup, int errors)
{
    /* Where the errors go to our descriptor 1, that must be copied before it is replaced. */
    bool errors_first = errors == STDOUT_FILENO;
    int failure = add_action(actions, setup->input, STDIN_FILENO);
    if (!failure && errors_first)
        failure = add_action(actions, errors, STDERR_FILENO);
    if (!failure)
        failure = add_action(actions, setup->output, STDOUT_FILENO);
    if (!failure && !errors_first)
        failure = add_action(actions, errors, STDERR_FILENO);
    /* Copying a descriptor onto itself keeps it open across the exec. */
    for (size_t i = 0; !failure && i < setup->inherited_count; i++)
        failure =
            posix_spawn_file_actions_adddup2(actions, setup->inherited[i], setup->inherited[i]);
    const char *folder = setup->folder ? setup->folder : client_current()->folder;
    if (!failure && *folder)
        failure = posix_spawn_file_actions_addchdir_np(actions, folder);
    return failure;
}

static int spawn(pid_t *pid, const posix_spawn_file_actions_t *actions, const ChildSetup *setup)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    posix_spawnattr_setflags(&attributes, (short)(flags | (setup->apart ? POSIX_SPAWN_SETSID : 0)));

    char *const *arguments = (char *const *)setup->arguments;
    char *const *environment = setup->environment ? (char *const *)setup->environment : environ;
    int failure = posix_spawnp(pid, arguments[0], actions, &attributes, arguments, environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static int start_process(pid_t *pid, const ChildSetup *setup, int errors)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = add_actions(&actions, setup, errors);
    if (!failure)
        failure = spawn(pid, &actions, setup);
    posix_spawn_file_actions_destroy(&actions);
    if (failure)
        *pid = 0;
    return failure;
}

/* ---- The watcher ----
 * The kernel's signal at a parent's death would reach no grandchild, and would come as soon as the
 * starting thread ends. So a shell reads a pipe that only we hold open. The first line is the
 * child's number, and each later one is a signal for it and its descendants, or 0 to dismiss the
 * watcher. The end of the pipe means that we have died. A child that is apart also leads a process
 * group, which takes in those that have lost their parents. */
static const char watcher_script[] =
    "family() {\n"
    "    all=\"$all $1\"\n"
    "    for list in /proc/$1/task/*/children; do\n"
    "        children=; read children < $list\n"
    "        for member in $children; do family $member; done\n"
    "    done\n"
    "}\n"
    "read child && [ $child != 0 ] || exit\n"
    "while read signal; do\n"
    "    [ $signal = 0 ] && exit\n"
    "    all=; family $child; kill -$signal $all\n"
    "done\n"
    "all=; family $child; kill -s TERM -- -$child $all\n"
    "sleep 0.3\n"
    "for known in $all; do family $known; done; kill -s KILL -- -$child $all\n";

static bool start_watcher(Child *child)
{
    const char *arguments[] = { "/bin/sh", "-c", watcher_script, "trotter-watcher", NULL };
    ChildSetup setup = { .arguments = arguments,
                         .environment = (const char *const[]){ NULL },
                         .folder = "/",
                         .input = -1,
                         .output = -1,
                         .apart = true };
    if (child_pipe(&child->orders, &setup.input, true))
        errno = start_process(&child->watcher, &setup, -1);
    descriptor_close(&setup.input);
    if (!child->watcher)
        descriptor_close(&child->orders);
    return child->watcher != 0;
}

static bool tell_watcher(const Child *child, int number)
{
    char line[16];
    int length = snprintf(line, sizeof line, "%d\n", number);
    return file_write(child->orders, line, (size_t)length);
}

/* ---- The client's outlets ---- */

/* The descriptor through which a child writes to an outlet; -1 for nowhere. Leaves errno. */
static bool reach_outlet(const Outlet *outlet, int *held, int *fd)
{
    *fd = outlet->fd;
    if (outlet->fd >= 0 || !outlet->write)
        return true;
    *fd = *held = memfd_create("trotter-output", MFD_CLOEXEC);
    return *held >= 0 && fcntl(*held, F_SETFL, O_APPEND) == 0;
}

static void pass_on_held(Child *child)
{
    char bytes[16 * KIB];
    Error refusal = { 0 };
    for (size_t i = 0; i < COUNT_OF(child->held); i++) {
        ssize_t got = 0;
        for (uint64_t at = 0; child->held[i] >= 0; at += (uint64_t)got) {
            got = file_read_at(child->held[i], bytes, sizeof bytes, at);
            if (got > 0 && i == 1)
                client_report(bytes, (size_t)got);
            else if (got <= 0 || !client_write(bytes, (size_t)got, &refusal))
                descriptor_close(&child->held[i]);
        }
    }
}

static int start_with_outlets(Child *child, ChildSetup setup)
{
    const Client *client = client_current();
    int reports;
    if (!reach_outlet(&client->reports, &child->held[1], &reports) ||
        (setup.output == CHILD_TO_RESULTS &&
         !reach_outlet(&client->results, &child->held[0], &setup.output)))
        return errno;
    if (setup.output == CHILD_TO_REPORTS)
        setup.output = reports;
    return start_process(&child->pid, &setup, setup.errors_to_output ? setup.output : reports);
}

/* The child has been reaped, or was never started. */
static void dismiss_watcher(Child *child)
{
    if (!tell_watcher(child, 0))
        kill(child->watcher, SIGKILL);
    descriptor_close(&child->orders);
    while (waitpid(child->watcher, NULL, 0) < 0 && errno == EINTR)
        continue;
    child->pid = 0;
    pass_on_held(child);
}

bool child_start(Child *child, const ChildSetup *setup)
{
    *child = (Child){ .apart = setup->apart, .orders = -1, .held = { -1, -1 } };
    if (!start_watcher(child))
        return false;
    int failure = start_with_outlets(child, *setup);
    if (failure) {
        dismiss_watcher(child);
    } else if (!tell_watcher(child, child->pid)) {
        failure = errno;
        child_stop(child);
    }
    errno = failure;
    return !failure;
}

/* ---- Ending ---- */

/* We poll, as a signal may land on another thread and would leave this one asleep in waitpid.
 * Returns the time waited so far, of which each nap is a small part. */
static size_t nap(size_t waited)
{
    size_t length = size_clamp(waited / 8, SHORTEST_NAP, LONGEST_NAP);
    usleep((useconds_t)length);
    return waited + length;
}

bool child_has_ended(const Child *child)
{
    siginfo_t ended = { 0 };
    return waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ended.si_pid != 0;
}

void child_stop(Child *child)
{
    if (!child->pid)
        return;
    pid_t all = child->apart ? -child->pid : child->pid;
    kill(all, SIGTERM);
    bool reaped = false;
    bool gone = false;
    for (size_t waited = 0; !gone && waited < GRACE; waited = nap(waited)) {
        reaped = reaped || waitpid(child->pid, &child->status, WNOHANG) != 0;
        gone = reaped && (!child->apart || kill(all, 0) != 0);
    }
    if (!gone)
        kill(all, SIGKILL);
    while (!reaped)
        reaped = waitpid(child->pid, &child->status, 0) >= 0 || errno != EINTR;
    dismiss_watcher(child);
}

bool child_await(Child *child, Error *err)
{
    int passed_on = 0;
    for (size_t waited = 0; child->pid; waited = nap(waited)) {
        int signal_number = interrupt_signal();
        if (signal_number && child->apart) {
            child_stop(child);
            break;
        }
        if (signal_number && signal_number != passed_on && !tell_watcher(child, signal_number))
            kill(child->pid, signal_number);
        passed_on = signal_number;
        pid_t ended = waitpid(child->pid, &child->status, WNOHANG);
        if (ended < 0) {
            error_system(err, "cannot wait for a child process");
            child_stop(child);
            return false;
        }
        if (ended)
            dismiss_watcher(child);
    }
    return interrupt_check(err);
}

bool child_check(const Child *child, Error *err, const char *format, ...)
{
    if (child->status == 0)
        return true;
    char subject[sizeof err->message - 64]; /* The rest of the message must fit. */
    va_list args;
    va_start(args, format);
    vsnprintf(subject, sizeof subject, format, args);
    va_end(args);
    if (WIFSIGNALED(child->status))
        return error_run(err, "%s was ended by signal %d", subject, WTERMSIG(child->status));
    return error_run(err, "%s failed with status %d", subject, WEXITSTATUS(child->status));
}

/* ---- Descriptors ---- */

bool child_pipe(int *ours, int *theirs, bool we_write)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    *ours = ends[we_write];
    *theirs = ends[!we_write];
    if (fcntl(*ours, F_SETFL, O_NONBLOCK) == 0)
        return true;
    descriptor_close(ours);
    descriptor_close(theirs);
    return false;
}

void descriptor_close(int *fd)
{
    int cause = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = cause;
}
