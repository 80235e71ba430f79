#include "flow/tree.h"

#include "flow/document.h"

#include <ctype.h>
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <unistd.h>

#define TREE_FILE "_tree.yaml"

enum {
    LONGEST_JOB_NAME = 160, /* With a mode and a period, it must fit in a file's name. */
    LONGEST_MODE_NAME = 60,
};

/* ---- Names ---- */

/* Such a word is safe in a path and in a script's string. */
static const char *skip_word(const char *at)
{
    const char *start = at;
    while (isalnum((unsigned char)*at) || (unsigned char)*at > 127 || *at == '_' ||
           (at > start && (*at == '-' || *at == '.')))
        at++;
    return at;
}

static const char *job_path(const char *name)
{
    char *path = lasting_printf("%s.yaml", name);
    for (char *at; (at = strstr(path, "::"));) {
        *at = '/';
        memmove(at + 1, at + 2, strlen(at + 2) + 1);
    }
    return path;
}

const char *job_name_fault(const char *name)
{
    const char *word = name;
    const char *end;
    while ((end = skip_word(word)) > word && strncmp(end, "::", 2) == 0)
        word = end + 2;
    if (end == word || *end || end - name > LONGEST_JOB_NAME)
        return lasting_printf("\"%.200s\" is not a job's name, such as Daily::Diary for the file "
                              "Daily/Diary.yaml",
                              name);
    const char *path = job_path(name);
    if (strcmp(path, TREE_FILE) == 0)
        return TREE_FILE " is not a job";
    if (access(path, F_OK) != 0)
        return lasting_printf("there is no job \"%s\": %s: %s", name, path, strerror(errno));
    return NULL;
}

void tree_suggest_job(const char *typed)
{
    glob_t files = { 0 };
    glob("{*,*/*}.yaml", GLOB_BRACE, NULL, &files);
    const char **names = lasting_array(files.gl_pathc + 1, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        char *path = files.gl_pathv[i];
        *strrchr(path, '.') = '\0';
        const char *slash = strchr(path, '/');
        names[count] =
            slash ? lasting_printf("%.*s::%s", (int)(slash - path), path, slash + 1) : path;
        count += !job_name_fault(names[count]);
    }
    if (count == 0)
        fputs("hint: Name the folder of the jobs' files with --tree.\n", stderr);
    say_nearest(typed, names, count);
    globfree(&files);
}

/* ---- The keys of a mode ---- */

static void read_params(YamlFile *file, const yaml_node_t *node, FlowParams *params)
{
    for (YamlPair pair = { 0 }; document_next_pair(file, node, "params", &pair);) {
        const char *fault = param_name_fault(pair.name);
        const char *value = document_text(file, pair.value, pair.name);
        if (fault)
            mistake_at(document_place(file, pair.key), "a parameter cannot be called \"%s\": %s",
                       pair.name, fault);
        else if (value)
            params_set(params, pair.name, value);
    }
}

static void read_script(YamlFile *file, const yaml_node_t *node, FlowAction *action)
{
    const char *slash = action->text[0] == '/' ? NULL : strrchr(file->path, '/');
    int folder = slash ? (int)(slash + 1 - file->path) : 0;
    action->file = lasting_printf("%.*s%s", folder, file->path, action->text);
    action->line = 1;
    size_t length;
    if (!(action->text = lasting_file(action->file, &length)))
        mistake_at(document_place(file, node), "cannot read the script \"%s\": %s", action->file,
                   strerror(errno));
    else if (strlen(action->text) != length)
        mistake_at(document_place(file, node), "the script \"%s\" is not UTF-8 text", action->file);
}

static void read_action(YamlFile *file, const yaml_node_t *node, const char *key,
                        FlowActionKind kind, FlowAction *action)
{
    const char *text = node ? document_text(file, node, key) : NULL;
    if (!text)
        return;
    if (action->kind != FLOW_NO_ACTION)
        mistake_at(document_place(file, node),
                   "a mode has only one of \"script\", \"pig\" and \"command\"");
    bool is_block = node->data.scalar.style >= YAML_LITERAL_SCALAR_STYLE;
    *action = (FlowAction){ kind, text, file->path, node->start_mark.line + 1 + is_block };
    if (kind == FLOW_SCRIPT)
        read_script(file, node, action);
}

static void read_child(YamlFile *file, yaml_node_t *node, FlowMode *mode)
{
    static const char *const keys[] = { "job", "mode", "period" };
    yaml_node_t *values[LENGTH_OF(keys)] = { 0 };
    if (node->type == YAML_MAPPING_NODE)
        document_keys(file, node, "children", keys, LENGTH_OF(keys), values);
    else
        values[0] = node;
    FlowChild child = { .place = document_place(file, node), .period = -1 };
    if (!values[0]) {
        mistake_at(child.place, "the child has no \"job\"");
        return;
    }
    child.job_name = document_text(file, values[0], "children");
    child.mode_name = values[1] ? document_text(file, values[1], "mode") : mode->name;
    if (values[2])
        child.period = document_choice(file, values[2], "period", period_names, PERIOD_KINDS);
    const char *fault = child.job_name ? job_name_fault(child.job_name) : NULL;
    if (fault)
        mistake_at(child.place, "%s", fault);
    if (fault || !child.job_name || !child.mode_name)
        return;
    mode->children = lasting_grow(mode->children, mode->child_count, sizeof child);
    mode->children[mode->child_count++] = child;
}

static uint32_t read_set(YamlFile *file, yaml_node_t *node, const char *key,
                         const char *const *names, size_t count)
{
    if (node && !document_item(file, node, 0))
        mistake_at(document_place(file, node), "\"%s\" is empty, so the job would never run", key);
    uint32_t set = 0;
    const yaml_node_t *item;
    for (size_t i = 0; (item = document_item(file, node, i)); i++) {
        int member = document_choice(file, item, key, names, count);
        set |= member < 0 ? 0 : UINT32_C(1) << member;
    }
    return set;
}

/* A whole day stands for its hour `day_hour`. */
static void read_date(YamlFile *file, const yaml_node_t *node, const char *key, int day_hour,
                      FlowDate *date)
{
    const char *text = node ? document_text(file, node, key) : NULL;
    bool has_hour;
    if (text && !date_read(text, date, &has_hour))
        mistake_at(document_place(file, node), "\"%s\" needs a date such as 2024-03-04, not \"%s\"",
                   key, text);
    else if (text && !has_hour)
        *date += day_hour;
}

static bool read_switch(YamlFile *file, const yaml_node_t *node, const char *key)
{
    static const char *const words[] = { "false", "true", "False", "True", "no", "yes" };
    return node && document_choice(file, node, key, words, LENGTH_OF(words)) % 2 == 1;
}

/* ---- A mode ---- */

enum {
    KEY_SCRIPT,
    KEY_PIG,
    KEY_COMMAND,
    KEY_CHILDREN,
    KEY_PARAMS,
    KEY_PERIODS,
    KEY_DAYS_OF_WEEK,
    KEY_DAYS_OF_MONTH,
    KEY_FROM,
    KEY_UNTIL,
    KEY_ALERT,
    MODE_KEYS
};

static const char *const mode_keys[MODE_KEYS] = {
    "script",       "pig",           "command", "children", "params", "periods",
    "days_of_week", "days_of_month", "from",    "until",    "alert",
};

static FlowRules read_rules(YamlFile *file, yaml_node_t **values)
{
    static const char *const week[] = { "sun", "mon", "tue", "wed", "thu", "fri", "sat" };
    static const char *const month[] = { "last", "1",  "2",  "3",  "4",  "5",  "6",  "7",
                                         "8",    "9",  "10", "11", "12", "13", "14", "15",
                                         "16",   "17", "18", "19", "20", "21", "22", "23",
                                         "24",   "25", "26", "27", "28", "29", "30", "31" };
    FlowRules rules = { .from = INT64_MIN, .until = INT64_MAX };
    rules.periods = read_set(file, values[KEY_PERIODS], "periods", period_names, PERIOD_KINDS);
    rules.days_of_week =
        read_set(file, values[KEY_DAYS_OF_WEEK], "days_of_week", week, LENGTH_OF(week));
    rules.days_of_month =
        read_set(file, values[KEY_DAYS_OF_MONTH], "days_of_month", month, LENGTH_OF(month));
    read_date(file, values[KEY_FROM], "from", 0, &rules.from);
    read_date(file, values[KEY_UNTIL], "until", DAY_HOURS - 1, &rules.until);
    if (rules.until < rules.from)
        mistake_at(document_place(file, values[KEY_UNTIL]), "\"until\" is before \"from\"");
    return rules;
}

const char *rules_exclude(const FlowRules *rules, FlowPeriod period)
{
    struct tm parts = date_parts(period.date);
    uint32_t day = UINT32_C(1) << parts.tm_mday | date_ends_month(period.date);
    if (rules->periods && !(rules->periods >> period.kind & 1))
        return mode_keys[KEY_PERIODS];
    if (rules->days_of_week && !(rules->days_of_week >> parts.tm_wday & 1))
        return mode_keys[KEY_DAYS_OF_WEEK];
    if (rules->days_of_month && !(rules->days_of_month & day))
        return mode_keys[KEY_DAYS_OF_MONTH];
    if (period.date < rules->from)
        return mode_keys[KEY_FROM];
    return period.date > rules->until ? mode_keys[KEY_UNTIL] : NULL;
}

/* The parameters and a script's text have digests of their own. */
static void digest_definition(FlowMode *mode)
{
    const FlowAction *action = &mode->action;
    const FlowRules *rules = &mode->rules;
    digest_add(&mode->definition,
               lasting_printf("%d %d %" PRIu32 " %" PRIu32 " %" PRIu32 " %" PRId64 " %" PRId64,
                              (int)action->kind, mode->alert, rules->periods, rules->days_of_week,
                              rules->days_of_month, rules->from, rules->until));
    if (action->kind != FLOW_NO_ACTION)
        digest_add(&mode->definition, action->kind == FLOW_SCRIPT ? action->file : action->text);
    for (size_t i = 0; i < mode->child_count; i++) {
        const FlowChild *child = &mode->children[i];
        digest_add(&mode->definition,
                   lasting_printf("%s %s %d", child->job_name, child->mode_name, child->period));
    }
}

static void read_mode(YamlFile *file, const YamlPair *pair, FlowMode *mode)
{
    if (*skip_word(mode->name) || !mode->name[0] || strlen(mode->name) > LONGEST_MODE_NAME)
        mistake_at(document_place(file, pair->key),
                   "\"%s\" is not a mode's name, which is one short word", mode->name);
    yaml_node_t *values[MODE_KEYS] = { 0 };
    document_keys(file, pair->value, mode->name, mode_keys, MODE_KEYS, values);
    read_action(file, values[KEY_SCRIPT], "script", FLOW_SCRIPT, &mode->action);
    read_action(file, values[KEY_PIG], "pig", FLOW_PIG, &mode->action);
    read_action(file, values[KEY_COMMAND], "command", FLOW_COMMAND, &mode->action);
    yaml_node_t *child;
    for (size_t i = 0; (child = document_item(file, values[KEY_CHILDREN], i)); i++)
        read_child(file, child, mode);
    read_params(file, values[KEY_PARAMS], &mode->params);
    mode->rules = read_rules(file, values);
    mode->alert = read_switch(file, values[KEY_ALERT], "alert");
    digest_definition(mode);
}

/* ---- Files ---- */

static void read_job(FlowJob *job)
{
    static const char *const keys[] = { "modes", "description" };
    yaml_node_t *values[LENGTH_OF(keys)] = { 0 };
    size_t earlier_mistakes = mistake_count();
    YamlFile file;
    const yaml_node_t *root = document_open(&file, job_path(job->name));
    document_keys(&file, root, job->name, keys, LENGTH_OF(keys), values);
    for (YamlPair pair = { 0 }; document_next_pair(&file, values[0], "modes", &pair);) {
        job->modes = lasting_grow(job->modes, job->mode_count, sizeof *job->modes);
        FlowMode *mode = &job->modes[job->mode_count++];
        *mode = (FlowMode){ .job = job, .name = pair.name };
        read_mode(&file, &pair, mode);
    }
    if (job->mode_count == 0 && mistake_count() == earlier_mistakes)
        mistake_at(document_place(&file, root), "the job has no \"modes\"");
    job->is_faulty = mistake_count() > earlier_mistakes;
    document_close(&file);
}

void tree_open(FlowTree *tree)
{
    *tree = (FlowTree){ .job_numbers = json_object() };
    if (access(TREE_FILE, F_OK) != 0 && errno == ENOENT)
        return;
    static const char *const keys[] = { "params", "on_failure", "on_finish" };
    yaml_node_t *values[LENGTH_OF(keys)] = { 0 };
    YamlFile file;
    const yaml_node_t *root = document_open(&file, TREE_FILE);
    document_keys(&file, root, TREE_FILE, keys, LENGTH_OF(keys), values);
    read_params(&file, values[0], &tree->params);
    tree->on_failure = values[1] ? document_text(&file, values[1], keys[1]) : NULL;
    tree->on_finish = values[2] ? document_text(&file, values[2], keys[2]) : NULL;
    document_close(&file);
}

void tree_close(FlowTree *tree)
{
    json_decref(tree->job_numbers);
}

FlowJob *tree_job(FlowTree *tree, const char *name)
{
    const json_t *number = json_object_get(tree->job_numbers, name);
    if (number)
        return tree->jobs[json_integer_value(number)];
    FlowJob *job = lasting_array(1, sizeof *job);
    job->name = name;
    json_object_set_new_nocheck(tree->job_numbers, name, json_integer((json_int_t)tree->job_count));
    tree->jobs = lasting_grow(tree->jobs, tree->job_count, sizeof(FlowJob *));
    tree->jobs[tree->job_count++] = job;
    read_job(job);
    return job;
}

FlowMode *job_mode(const FlowJob *job, const char *name)
{
    for (size_t i = 0; i < job->mode_count; i++) {
        if (strcmp(job->modes[i].name, name) == 0)
            return &job->modes[i];
    }
    return NULL;
}

void job_suggest_mode(const FlowJob *job, const char *typed)
{
    const char **names = lasting_array(job->mode_count, sizeof *names);
    for (size_t i = 0; i < job->mode_count; i++)
        names[i] = job->modes[i].name;
    say_nearest(typed, names, job->mode_count);
}

/* ---- Links ---- */

static void report_cycle(const FlowChild *child)
{
    const FlowMode *mode = child->mode;
    const char *path = mode->job->name;
    for (size_t shown = 0; shown == 0 || (mode != child->mode && shown < 50); shown++) {
        mode = mode->linking;
        path = lasting_printf("%s -> %s", path, mode->job->name);
    }
    mistake_at(child->place, "a cycle of children, from mode \"%s\": %s", child->mode_name, path);
}

void tree_link(FlowTree *tree, FlowMode *mode)
{
    for (size_t i = 0; !mode->is_linked && i < mode->child_count; i++) {
        FlowChild *child = &mode->children[i];
        const FlowJob *job = tree_job(tree, child->job_name);
        mode->linking = child->mode = job_mode(job, child->mode_name);
        if (child->mode && child->mode->linking) {
            report_cycle(child);
        } else if (child->mode) {
            tree_link(tree, child->mode);
        } else if (!job->is_faulty) {
            mistake_at(child->place, "the job \"%s\" has no mode \"%s\"", job->name,
                       child->mode_name);
            job_suggest_mode(job, child->mode_name);
        }
    }
    mode->linking = NULL;
    mode->is_linked = true;
}
