#include "flow/state.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

const char *time_text(double seconds)
{
    time_t whole = (time_t)seconds;
    struct tm parts = { 0 };
    char text[32];
    gmtime_r(&whole, &parts);
    strftime(text, sizeof text, "%FT%T", &parts);
    return lasting_printf("%s.%03dZ", text, (int)((seconds - (double)whole) * 1000));
}

static bool fail(const char *verb, const char *path)
{
    return say_error("cannot %s \"%s\": %s", verb, path, strerror(errno));
}

/* Makes the folders above the last slash. Leaves errno. */
static bool make_parents(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    *slash = '\0';
    bool made = mkdir(path, 0777) == 0 ||
                (errno == ENOENT && make_parents(path) && mkdir(path, 0777) == 0) ||
                errno == EEXIST;
    *slash = '/';
    return made;
}

bool state_begin_run(FlowState *state)
{
    char *run = lasting_printf("%s/runs/%s-%d", state->folder, time_text(seconds_now()), getpid());
    state->run = run;
    return (make_parents(run) && mkdir(run, 0777) == 0) || fail("create the folder", run);
}

/* `between` follows the job's name. */
static char *task_path(const char *folder, const FlowTask *task, char between,
                       const char *extension)
{
    return lasting_printf("%s/%s%c%s.%s.%s%s", folder, task->mode->job->name, between,
                          task->mode->name, period_names[task->period.kind], task->date, extension);
}

const char *state_run_file(const FlowState *state, const FlowTask *task, const char *extension)
{
    return task_path(state->run, task, '@', extension);
}

/* ---- Records ---- */

static char *record_path(const FlowState *state, const FlowTask *task)
{
    return task_path(lasting_printf("%s/finished", state->folder), task, '/', "");
}

static bool differ(const FlowDigest *a, const FlowDigest *b)
{
    return strcmp(a->hex, b->hex) != 0;
}

const char *state_why_run(const FlowState *state, FlowTask *task)
{
    FlowDigest stamp;
    FlowInputs old;
    FILE *file = fopen(record_path(state, task), "re");
    bool whole = file && fscanf(file, "%64s %64s %64s %64s %64s", stamp.hex, old.definition.hex,
                                old.script.hex, old.params.hex, old.children.hex) == 5;
    if (file)
        fclose(file);
    if (!whole)
        return "it has not finished";
    if (differ(&old.definition, &task->inputs.definition))
        return "its definition has changed";
    if (differ(&old.params, &task->inputs.params))
        return "its parameters have changed";
    if (differ(&old.script, &task->inputs.script))
        return "its script has changed";
    if (differ(&old.children, &task->inputs.children))
        return "a child has run since";
    task->stamp = stamp;
    return NULL;
}

bool state_forget(const FlowState *state, const FlowTask *task)
{
    const char *path = record_path(state, task);
    return unlink(path) == 0 || errno == ENOENT || fail("remove", path);
}

bool state_record(const FlowState *state, const FlowTask *task)
{
    char *path = record_path(state, task);
    const FlowInputs *inputs = &task->inputs;
    FILE *file = make_parents(path) ? fopen(path, "we") : NULL;
    if (!file)
        return fail("create", path);
    bool written = fprintf(file, "%s\n%s\n%s\n%s\n%s\n", task->stamp.hex, inputs->definition.hex,
                           inputs->script.hex, inputs->params.hex, inputs->children.hex) > 0;
    return (fclose(file) == 0 && written) || fail("write", path);
}

/* ---- Locks ---- */

LockResult state_lock(const FlowState *state, FlowJob *job, bool wait)
{
    if (job->holders > 0) {
        job->holders++;
        return LOCK_TAKEN;
    }
    char path[PATH_MAX + NAME_MAX]; /* Not lasting, as a busy lock is tried many times. */
    snprintf(path, sizeof path, "%s/locks/%s", state->folder, job->name);
    job->lock = make_parents(path) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (job->lock >= 0 && flock(job->lock, wait ? LOCK_EX : LOCK_EX | LOCK_NB) == 0) {
        job->holders = 1;
        return LOCK_TAKEN;
    }
    bool is_busy = errno == EWOULDBLOCK || errno == EINTR;
    if (!is_busy)
        fail("lock", path);
    if (job->lock >= 0)
        close(job->lock);
    return is_busy ? LOCK_BUSY : LOCK_FAILED;
}

void state_unlock(FlowJob *job)
{
    if (--job->holders > 0)
        return;
    flock(job->lock, LOCK_UN); /* Other workers have inherited the descriptor. */
    close(job->lock);
}
