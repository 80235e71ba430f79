#include "base/suggest.h"
#include "fs/fs.h"
#include "session/display/log.h"
#include "session/properties.h"
#include "session/session.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

typedef struct SessionOption SessionOption;

struct SessionOption {
    const char *name;
    /* `value` lasts as long as the session. */
    bool (*apply)(Session *session, const SessionOption *option, const char *value, Error *err);
    size_t offset; /* Of the member of Session that it sets. */
    bool value_optional;
};

#define MISUSE(err, ...) error_set(err, ERROR_USAGE, NOWHERE, __VA_ARGS__)
#define MEMBER(name) offsetof(Session, name)

static void *member(Session *session, const SessionOption *option)
{
    return (char *)session + option->offset;
}

static bool read_switch(const SessionOption *option, const char *value, bool *on, Error *err)
{
    *on = !value || strcmp(value, "true") == 0;
    return *on || strcmp(value, "false") == 0 ||
           MISUSE(err, "--%s is true or false, not \"%s\"", option->name, value);
}

static bool set_switch(Session *session, const SessionOption *option, const char *value, Error *err)
{
    bool on;
    if (!read_switch(option, value, &on, err))
        return false;
    *(bool *)member(session, option) = on != (strncmp(option->name, "no-", strlen("no-")) == 0);
    return true;
}

static bool set_text(Session *session, const SessionOption *option, const char *value, Error *err)
{
    (void)err;
    *(const char **)member(session, option) = value;
    return true;
}

static bool add_word(Session *session, const SessionOption *option, const char *value, Error *err)
{
    Words *words = member(session, option);
    return ARENA_PUSH(&session->arena, words->at, words->count, value, err);
}

static bool define_property(Session *session, const SessionOption *option, const char *value,
                            Error *err)
{
    return properties_define(member(session, option), value, &session->arena, err);
}

static bool load_properties(Session *session, const SessionOption *option, const char *value,
                            Error *err)
{
    return properties_load(member(session, option), value, &session->arena, err);
}

static bool inherit_properties(Session *session, const SessionOption *option, const char *value,
                               Error *err)
{
    bool on;
    return read_switch(option, value, &on, err) &&
           (!on || properties_inherit(member(session, option), &session->arena, err));
}

static bool set_mode(Session *session, const SessionOption *option, const char *value, Error *err)
{
    (void)option;
    bool is_spark_local = strcasecmp(value, "spark_local") == 0;
    session->options.on_spark = is_spark_local || strcasecmp(value, "spark") == 0;
    session->options.foreign_mode = NULL;
    const char *master = is_spark_local ? "local[*]" : getenv("SPARK_MASTER");
    session->options.usual_master = master && *master ? master : NULL;
    client_current()->mounts->obeys_default = !strcasestr(value, "local");
    if (session->options.on_spark)
        return true;
    static const char *const modes[] = { "local", "mapreduce", "mapred",          "mr",
                                         "tez",   "tez_local", "mapreduce_local", "mapred_local" };
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        if (strcasecmp(value, modes[i]) == 0) {
            session->options.foreign_mode = i > 0 ? modes[i] : NULL;
            return true;
        }
    }
    MISUSE(err, "there is no execution mode \"%s\"", value);
    return error_hint(err, "Write -x local or -x spark, or leave -x out.");
}

/* Fixes a path against the working folder, which a script's `cd` may leave. */
static const char *absolute(Session *session, const char *path, Error *err)
{
    if (path[0] == '/' || strstr(path, ":/"))
        return path;
    char room[PATH_MAX];
    const char *joined = arena_printf(&session->arena, "%s", client_path(path, room));
    if (!joined)
        error_no_memory(err);
    return joined;
}

static bool set_path(Session *session, const SessionOption *option, const char *value, Error *err)
{
    const char **path = member(session, option);
    *path = absolute(session, value, err);
    return *path != NULL;
}

static bool set_profile(Session *session, const SessionOption *option, const char *value,
                        Error *err)
{
    session->options.profile = true;
    return !value || set_path(session, option, value, err);
}

/* FROM and TO may both hold `=`, as in day=07, so each way to cut the text becomes a map. A prefix
 * must end where a part of the path does, so a path matches only the cut that was meant. */
static bool add_path_map(Session *session, const SessionOption *option, const char *value,
                         Error *err)
{
    Settings *settings = &session->settings;
    size_t earlier_count = settings->path_map_count;
    for (const char *sign = strchr(value, '='); sign; sign = strchr(sign + 1, '=')) {
        if (sign == value || !sign[1])
            continue;
        Property map = { arena_text(&session->arena, value, (size_t)(sign - value)), NULL };
        if (!map.key)
            return error_no_memory(err);
        if (!(map.value = absolute(session, sign + 1, err)) ||
            !ARENA_PUSH(&session->arena, settings->path_maps, settings->path_map_count, map, err))
            return false;
    }
    return settings->path_map_count > earlier_count ||
           MISUSE(err, "--%s needs FROM=TO, not \"%s\"", option->name, value);
}

static bool set_count(Session *session, const SessionOption *option, const char *value,
                      size_t least, size_t most, Error *err)
{
    char *end;
    long long count = strtoll(value, &end, 10);
    if (*end || end == value || count < (long long)least || (size_t)count > most)
        return MISUSE(err, "--%s needs a whole number from %zu to %zu, not \"%s\"", option->name,
                      least, most, value);
    *(size_t *)member(session, option) = (size_t)count;
    return true;
}

static bool set_threads(Session *session, const SessionOption *option, const char *value,
                        Error *err)
{
    return set_count(session, option, value, 1, MOST_THREADS, err);
}

static bool set_batch_rows(Session *session, const SessionOption *option, const char *value,
                           Error *err)
{
    return set_count(session, option, value, 1, BATCH_ROWS, err);
}

static bool set_stress(Session *session, const SessionOption *option, const char *value, Error *err)
{
    return set_count(session, option, value, 1, MIB, err);
}

static bool set_max_bad_rows(Session *session, const SessionOption *option, const char *value,
                             Error *err)
{
    if (!set_count(session, option, value, 0, LLONG_MAX, err))
        return false;
    session->settings.limits_bad_rows = true;
    return true;
}

static bool open_log(Session *session, const SessionOption *option, const char *value, Error *err)
{
    (void)session;
    (void)option;
    return log_open(value, err);
}

static bool share_memory(Session *session, const SessionOption *option, const char *value,
                         Error *err)
{
    if (!set_count(session, option, value, 1, MOST_THREADS, err))
        return false;
    Settings *settings = &session->settings;
    settings->memory = size_max(settings->memory / session->options.memory_shares, SMALLEST_MEMORY);
    return true;
}

/* The bytes that a unit such as M, MB or MiB stands for; 0 if it is none. */
static double unit_size(const char *unit)
{
    static const char letters[] = "kmgt";
    const char *letter = unit[0] ? strchr(letters, unit[0] | ' ') : NULL;
    const char *rest = letter ? unit + 1 : unit;
    if (rest[0] && strcasecmp(rest, "b") != 0 && strcasecmp(rest, "ib") != 0)
        return 0;
    return letter ? (double)(KIB << 10 * (letter - letters)) : 1;
}

static bool set_memory(Session *session, const SessionOption *option, const char *value, Error *err)
{
    char *unit;
    double bytes = strtod(value, &unit);
    bytes *= unit_size(unit);
    if (!(bytes >= SMALLEST_MEMORY && bytes <= (double)(SIZE_MAX / 16))) {
        MISUSE(err, "--%s needs a size of at least 16M, not \"%s\"", option->name, value);
        return error_hint(err, "Write a number and a unit, as in 512M or 1.5G.");
    }
    session->settings.memory = (size_t)bytes;
    session->options.task_memory = (size_t)bytes;
    return true;
}

/* clang-format off */
static const SessionOption table[] = {
    { "check",           set_switch,         MEMBER(options.check), true },
    { "dryrun",          set_switch,         MEMBER(options.dry_run), true },
    { "interactive",     set_switch,         MEMBER(options.interactive), true },
    { "bootup",          set_switch,         MEMBER(options.bootup), true },
    { "exectype",        set_mode,           0, false },
    { "master",          set_text,           MEMBER(options.master), false },
    { "task-program",    set_text,           MEMBER(options.task_program), false },
    { "conf",            set_text,           MEMBER(options.hadoop_file), false },
    { "param",           add_word,           MEMBER(options.parameters.values), false },
    { "param_file",      add_word,           MEMBER(options.parameters.files), false },
    { "spare-params",    set_switch,         MEMBER(options.spare_params), true },
    { "refuse-back-quotes", set_switch,      MEMBER(options.refuses_back_quotes), true },
    { "define",          define_property,    MEMBER(settings), false },
    { "propertyFile",    load_properties,    MEMBER(settings), false },
    { "user-properties", inherit_properties, MEMBER(settings), true },
    { "threads",         set_threads,        MEMBER(settings.threads), false },
    { "memory",          set_memory,         0, false },
    { "memory-shares",   share_memory,       MEMBER(options.memory_shares), false },
    { "temp-dir",        set_path,           MEMBER(settings.temp_dir), false },
    { "profile",         set_profile,        MEMBER(options.profile_file), true },
    { "logfile",         open_log,           0, false },
    { "max-bad-rows",    set_max_bad_rows,   MEMBER(settings.max_bad_rows), false },
    { "required-glob",   set_text,           MEMBER(settings.required_glob), false },
    { "strict",          set_switch,         MEMBER(settings.strict), true },
    { "overwrite",       set_switch,         MEMBER(settings.overwrite), true },
    { "map-path",        add_path_map,       0, false },
    { "stop_on_failure", set_switch,         MEMBER(settings.stop_on_failure), true },
    { "batch-rows",      set_batch_rows,     MEMBER(settings.batch_rows), false },
    { "stress",          set_stress,         MEMBER(settings.stress), false },
    { "no-rewrites",     set_switch,         MEMBER(settings.rewrite), true },
};
/* clang-format on */

bool option_set(Session *session, const char *name, const char *value, Error *err)
{
    Suggestion near = { .typed = name };
    for (const SessionOption *option = table; option < table + COUNT_OF(table); option++) {
        if (strcmp(option->name, name) != 0) {
            suggestion_offer(&near, option->name);
            continue;
        }
        if (!value && !option->value_optional)
            return MISUSE(err, "--%s needs a value", name);
        if (value && !(value = arena_text(&session->arena, value, strlen(value))))
            return error_no_memory(err);
        return option->apply(session, option, value, err);
    }
    MISUSE(err, "there is no option \"%s\"", name);
    return near.best && error_hint(err, "Did you mean \"%s\"?", near.best);
}
