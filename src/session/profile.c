#include "session/profile.h"

#include "base/terminal.h"
#include "session/display/table.h"
#include "session/files.h"

#include <jansson.h>
#include <unistd.h>

/* The casts of a LOAD and the keys of a GROUP are steps of their own, but not to the reader. */
static bool joins_last_step(Profile *profile, const StepProfile *step)
{
    ProfiledStep *kept =
        profile->count > profile->printed ? &profile->steps[profile->count - 1] : NULL;
    StepProfile *last = kept && kept->job == profile->jobs ? &kept->step : NULL;
    if (!last || !last->alias || !step->alias || strcmp(last->alias, step->alias) != 0 ||
        strcmp(step->step, "compute") != 0 || last->rows != step->rows)
        return false;
    last->seconds += step->seconds;
    last->spilled += step->spilled;
    return true;
}

void profile_add(Profile *profile, const StepProfile *step)
{
    if (joins_last_step(profile, step))
        return;
    Arena *arena = &profile->arena;
    ProfiledStep kept = { profile->jobs, *step };
    kept.step.step = arena_printf(arena, "%s", step->step);
    kept.step.alias = step->alias ? arena_printf(arena, "%s", step->alias) : NULL;
    if (!kept.step.step || (step->alias && !kept.step.alias))
        error_no_memory(&profile->error);
    else
        (void)ARENA_PUSH(arena, profile->steps, profile->count, kept, &profile->error);
}

static Value text_value(const char *text)
{
    return value_text(text, text ? strlen(text) : 0);
}

static bool print_table(Profile *profile, Error *err)
{
    static const Field columns[] = {
        { .name = "job", .type = TR_LONG },       { .name = "alias", .type = TR_CHARARRAY },
        { .name = "step", .type = TR_CHARARRAY }, { .name = "rows", .type = TR_LONG },
        { .name = "seconds", .type = TR_DOUBLE }, { .name = "spilled bytes", .type = TR_LONG },
    };
    const Field schema = { .type = TR_TUPLE, .fields = columns, .count = COUNT_OF(columns) };
    TextTable table = { .schema = &schema, .most_rows = SIZE_MAX };
    for (; profile->printed < profile->count; profile->printed++) {
        const ProfiledStep *kept = &profile->steps[profile->printed];
        char seconds[32];
        snprintf(seconds, sizeof seconds, "%.3f", kept->step.seconds);
        Value row[] = { tr_long((int64_t)kept->job), text_value(kept->step.alias),
                        text_value(kept->step.step), tr_long((int64_t)kept->step.rows),
                        text_value(seconds),         tr_long((int64_t)kept->step.spilled) };
        table_add(&table, row, COUNT_OF(row));
    }
    Buffer out = { 0 };
    bool printed =
        table_print(&table, false, console_look(client_current()->reports.fd), &out, err) &&
        (!out.failed || error_no_memory(err));
    fputs(buffer_text(&out), client_current()->report_stream);
    buffer_free(&out);
    table_free(&table);
    return printed;
}

/* A plugin's cause or a file's name may hold any bytes, which JSON cannot. */
static json_t *escaped_string(const char *text)
{
    Buffer escaped = { 0 };
    terminal_escape(&escaped, text, strlen(text));
    const char *safe = buffer_text(&escaped);
    json_t *string = escaped.failed ? NULL : json_string(safe);
    buffer_free(&escaped);
    return string;
}

static json_t *describe_bad_data(const Warnings *warnings)
{
    json_t *causes = json_array();
    for (size_t i = 0; causes && i < warnings->count; i++) {
        const Warning *warning = &warnings->items[i];
        const Source *source = warning->where.source;
        json_t *entry =
            json_pack("{so sI sb so so}", "cause", escaped_string(warning->cause), "count",
                      (json_int_t)warning->count, "harmless", warning->harmless, "file",
                      source ? escaped_string(source->name) : json_null(), "line",
                      source ? json_integer((json_int_t)span_line(warning->where)) : json_null());
        if (json_array_append_new(causes, entry) != 0) {
            json_decref(causes);
            causes = NULL;
        }
    }
    return causes;
}

static bool write_json(const Profile *profile, const char *path, Error *err)
{
    json_t *steps = json_array();
    for (size_t i = 0; steps && i < profile->count; i++) {
        const StepProfile *step = &profile->steps[i].step;
        json_t *entry = json_pack(
            "{sI ss? ss sI sf sI sI sI}", "job", (json_int_t)profile->steps[i].job, "alias",
            step->alias, "step", step->step, "rows", (json_int_t)step->rows, "seconds",
            step->seconds, "spilled_bytes", (json_int_t)step->spilled, "slices",
            (json_int_t)step->slices, "merge_passes", (json_int_t)step->merge_passes);
        if (json_array_append_new(steps, entry) != 0) {
            json_decref(steps);
            steps = NULL;
        }
    }
    json_t *root = json_pack("{so sI so}", "steps", steps, "bad_rows",
                             (json_int_t)warnings_bad_rows(&profile->bad_data), "bad_data",
                             describe_bad_data(&profile->bad_data));
    Buffer text = { 0 };
    bool made = root && json_dump_callback(root, buffer_add_callback, &text,
                                           JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0;
    json_decref(root);
    buffer_add_byte(&text, '\n');
    bool written = made ? files_save(path, &text, err) : error_no_memory(err);
    buffer_free(&text);
    return written;
}

bool profile_report(Profile *profile, const Warnings *warnings, const char *path, Error *err)
{
    for (size_t i = 0; path && i < warnings->count; i++)
        warnings_add_copy(&profile->bad_data, warnings->items[i], &profile->error);
    if (error_failed(&profile->error)) {
        error_clear(&profile->error);
        return error_no_memory(err);
    }
    if (path)
        return write_json(profile, path, err);
    return profile->printed == profile->count || print_table(profile, err);
}

void profile_free(Profile *profile)
{
    warnings_free(&profile->bad_data);
    arena_free(&profile->arena);
}
