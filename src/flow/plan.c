#include "flow/plan.h"

#include "flow/script.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_TASKS = 500000,
};

typedef struct FlowPlanner {
    FlowPlan *plan;
    json_t *task_numbers; /* By name. */
    int status;
} FlowPlanner;

static FlowParams chosen_params(const FlowPlan *plan, const FlowMode *mode)
{
    FlowParams params = { 0 };
    params_set_all(&params, plan->tree->params);
    params_set_all(&params, mode->params);
    params_set_all(&params, plan->options->params);
    return params;
}

FlowParams task_params(const FlowPlan *plan, const FlowMode *mode, FlowPeriod period)
{
    FlowParams params = params_builtin(mode->job->name, mode->name, period);
    params_set_all(&params, chosen_params(plan, mode));
    return params;
}

/* ---- What a result is made from ---- */

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word));) {
        at += strlen(word);
        if (!isalnum((unsigned char)*at) && *at != '_')
            return true;
    }
    return false;
}

/* A -p that is meant for one job must not put the others out of date. */
static bool is_own_param(const FlowPlan *plan, const FlowMode *mode, const char *name)
{
    const char *text = mode->action.text;
    return params_get(mode->params, name) || params_get(plan->tree->params, name) ||
           has_word(text, param_variable(name)) || has_word(text, lasting_printf("$%s", name)) ||
           has_word(text, lasting_printf("${%s", name));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const FlowParam *)a)->name, ((const FlowParam *)b)->name);
}

static FlowDigest digest_params(const FlowPlan *plan, const FlowMode *mode)
{
    FlowParams params = chosen_params(plan, mode);
    if (params.count > 1)
        qsort(params.at, params.count, sizeof *params.at, compare_names);
    FlowDigest digest = { 0 };
    digest_add(&digest, "");
    for (size_t i = 0; i < params.count; i++) {
        if (!is_own_param(plan, mode, params.at[i].name))
            continue;
        digest_add(&digest, params.at[i].name);
        digest_add(&digest, params.at[i].value);
    }
    return digest;
}

/* A script is expanded for one fixed date, so that its digest is the same in every run. */
static FlowDigest digest_script(FlowPlanner *planner, FlowMode *mode, PeriodKind kind)
{
    FlowDigest *digest = &mode->scripts[kind];
    if (digest->hex[0])
        return *digest;
    const FlowPlan *plan = planner->plan;
    FlowCode code = { .digest = digest, .script = mode->action.file };
    digest_add(digest, mode->action.text);
    code_add_named(&code, mode->action.text);
    if (mode->action.kind != FLOW_COMMAND &&
        !script_check(&mode->action, task_params(plan, mode, (FlowPeriod){ kind, 0 }),
                      plan->options, &code))
        planner->status = EXIT_BAD_TREE;
    return *digest;
}

/* ---- Tasks ---- */

static FlowTask *add_task(FlowPlanner *planner, FlowMode *mode, FlowPeriod period);

static void add_children(FlowPlanner *planner, FlowTask *task, FlowMode *mode, PeriodRange range)
{
    FlowPeriod period;
    for (int i = 0; planner->plan->count <= MOST_TASKS && period_at(range, i, &period); i++) {
        task->children = lasting_grow(task->children, task->child_count, sizeof(FlowTask *));
        task->children[task->child_count++] = add_task(planner, mode, period);
    }
}

static void fill_task(FlowPlanner *planner, FlowTask *task)
{
    FlowMode *mode = task->mode;
    for (size_t i = 0; i < mode->child_count; i++) {
        const FlowChild *child = &mode->children[i];
        PeriodKind kind = child->period < 0 ? task->period.kind : (PeriodKind)child->period;
        add_children(planner, task, child->mode, period_range(task->period, kind));
    }
    if (mode->action.kind == FLOW_NO_ACTION)
        return;
    task->inputs.definition = mode->definition;
    task->inputs.script = digest_script(planner, mode, task->period.kind);
    task->inputs.params = digest_params(planner->plan, mode);
}

static FlowTask *add_task(FlowPlanner *planner, FlowMode *mode, FlowPeriod period)
{
    FlowPlan *plan = planner->plan;
    const char *date = date_text(period.kind, period.date);
    const char *name =
        lasting_printf("%s %s %s %s", mode->job->name, mode->name, period_names[period.kind], date);
    const json_t *number = json_object_get(planner->task_numbers, name);
    if (number)
        return plan->tasks[json_integer_value(number)];
    FlowTask *task = lasting_array(1, sizeof *task);
    *task = (FlowTask){ .mode = mode, .period = period, .date = date, .name = name };
    if ((task->reason = rules_exclude(&mode->rules, period)))
        task->status = FLOW_PASSED_OVER;
    else
        fill_task(planner, task);
    json_object_set_new_nocheck(planner->task_numbers, name, json_integer((json_int_t)plan->count));
    plan->tasks = lasting_grow(plan->tasks, plan->count, sizeof(FlowTask *));
    return plan->tasks[plan->count++] = task;
}

int plan_tasks(FlowPlan *plan)
{
    FlowPlanner planner = { plan, json_object(), 0 };
    add_children(&planner, &(FlowTask){ 0 }, plan->root, plan->options->periods);
    json_decref(planner.task_numbers);
    if (plan->count <= MOST_TASKS)
        return planner.status;
    say_error("the run has more than %d jobs; give fewer dates", MOST_TASKS);
    return EXIT_BAD_USAGE;
}
