#include "flow/report.h"

#include "flow/state.h"

#include <errno.h>
#include <trotter/trotter.h>

enum {
    SHOWN_LOG_BYTES = 2048,
};

static const char *const status_names[] = {
    [FLOW_WAITING] = "not started", [FLOW_RUNNING] = "running", [FLOW_RAN] = "ran",
    [FLOW_SKIPPED] = "skipped",     [FLOW_GROUPED] = "grouped", [FLOW_PASSED_OVER] = "passed over",
    [FLOW_FAILED] = "failed",       [FLOW_BLOCKED] = "blocked", [FLOW_STOPPED] = "stopped",
};

/* ---- For people ---- */

static void print_log_end(const char *path)
{
    FILE *log = fopen(path, "re");
    if (!log)
        return;
    char line[SHOWN_LOG_BYTES + 1];
    bool starts_inside = fseek(log, -SHOWN_LOG_BYTES, SEEK_END) == 0;
    for (; fgets(line, sizeof line, log); starts_inside = false) {
        size_t length = strcspn(line, "\n");
        if (starts_inside && length + 1 < SHOWN_LOG_BYTES)
            continue;
        line[length] = '\0';
        fputs("  ", stderr);
        tr_print_escaped(stderr, line);
        fputc('\n', stderr);
    }
    fclose(log);
}

void report_failed_task(const FlowTask *task)
{
    say_error("%s failed: %s", task->name, task->reason);
    if (task->log)
        print_log_end(task->log);
}

/* NULL, which jansson's getters accept, if there is none. */
static json_t *load_profile(const FlowTask *task)
{
    return task->profile ? json_load_file(task->profile, 0, NULL) : NULL;
}

void report_bad_data(const FlowTask *task)
{
    json_t *profile = load_profile(task);
    size_t index;
    json_t *entry;
    json_array_foreach(json_object_get(profile, "bad_data"), index, entry)
    {
        json_int_t count = json_integer_value(json_object_get(entry, "count"));
        say("warning: %s: %s (%lld time%s)", task->name,
            json_string_value(json_object_get(entry, "cause")), count, count == 1 ? "" : "s");
    }
    json_decref(profile);
}

void report_failures(const FlowPlan *plan, const char *path)
{
    size_t failed = 0;
    size_t blocked = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const FlowTask *task = plan->tasks[i];
        failed += task->status == FLOW_FAILED;
        blocked += task->status == FLOW_BLOCKED && task->mode->action.kind != FLOW_NO_ACTION;
    }
    if (failed > 0)
        say("%zu failed and %zu blocked; the logs and the report are in %s", failed, blocked, path);
}

/* ---- For programs ---- */

static json_t *count_rows(const json_t *profile, const char *kind)
{
    json_int_t rows = 0;
    size_t index;
    json_t *step;
    json_array_foreach(json_object_get(profile, "steps"), index, step)
    {
        const char *name = json_string_value(json_object_get(step, "step"));
        if (name && strcmp(name, kind) == 0)
            rows += json_integer_value(json_object_get(step, "rows"));
    }
    return json_integer(rows);
}

/* A text that is NULL, or is not UTF-8, is left out. */
static void add_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, json_string(text));
}

static void add_times(json_t *object, double started, double ended)
{
    add_text(object, "started", time_text(started));
    json_object_set_new(object, "seconds", json_real(ended - started));
}

static json_t *describe_task(const FlowTask *task)
{
    json_t *entry = json_object();
    add_text(entry, "job", task->mode->job->name);
    add_text(entry, "mode", task->mode->name);
    add_text(entry, "period", period_names[task->period.kind]);
    add_text(entry, "date", task->date);
    add_text(entry, "status", status_names[task->status]);
    add_text(entry, "reason", task->reason);
    add_text(entry, "log", task->log);
    if (task->log)
        add_times(entry, task->started, task->ended);
    json_t *profile = load_profile(task);
    if (profile) {
        json_object_set_new(entry, "rows_loaded", count_rows(profile, "load"));
        json_object_set_new(entry, "rows_stored",
                            task->status == FLOW_RAN ? count_rows(profile, "store") : NULL);
        json_object_set(entry, "bad_rows", json_object_get(profile, "bad_rows"));
        json_object_set(entry, "bad_data", json_object_get(profile, "bad_data"));
    }
    json_decref(profile);
    return entry;
}

bool report_write(const FlowPlan *plan, const char *status, double started, const char *path)
{
    json_t *report = json_object();
    add_text(report, "job", plan->root->job->name);
    add_text(report, "mode", plan->root->name);
    add_text(report, "status", status);
    add_times(report, started, seconds_now());
    json_t *jobs = json_array();
    for (size_t i = 0; i < plan->count; i++)
        json_array_append_new(jobs, describe_task(plan->tasks[i]));
    json_object_set_new(report, "jobs", jobs);
    const char *partial = lasting_printf("%s.partial", path);
    bool written = json_dump_file(report, partial, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0 &&
                   rename(partial, path) == 0;
    if (!written)
        say_error("cannot write \"%s\": %s", path, strerror(errno));
    json_decref(report);
    return written;
}
