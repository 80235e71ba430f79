#include "fs/braces.h"

#include "base/interrupt.h"
#include "fs/glob.h"

typedef struct Check {
    const Paths *paths;
    Span where;
    GuardedArena *arena;
    Context *context;
} Check;

static void check_groups(const Check *check, const char *glob, size_t from, size_t to);

/* `glob` has one member, from `from` to `to`, in the place of its group. */
static void check_member(const Check *check, const char *glob, size_t from, size_t to,
                         bool is_required)
{
    static const Cause cause = {
        .text = "a member of {...} matched no file",
        .hint = "Correct the member, or take it out of the braces.",
    };
    Error *err = &check->context->error;
    const char *folder = check->paths->folder;
    if (paths_first(&(Paths){ .folder = folder, .items = &glob, .count = 1 }, check->arena, err))
        check_groups(check, glob, from, to);
    else if (is_required)
        error_run(err, "the input for \"%.*s\" is missing: nothing matches \"%s\"",
                  (int)(to - from), glob + from, glob);
    else if (!error_failed(err))
        context_count(check->context, check->where, &cause, value_text(glob + from, to - from));
}

/* The outermost groups that open between two places. paths_resolve has bounded their depth. */
static void check_groups(const Check *check, const char *glob, size_t from, size_t to)
{
    Error *err = &check->context->error;
    for (const char *open = glob + from; open < glob + to; open += 1 + (*open == '\\')) {
        if (*open != '{')
            continue;
        const char *close = glob_closing_brace(open);
        if (!*close)
            return;
        int before = (int)(open - glob);
        const char *required = check->context->workspace->settings->required_glob;
        bool is_required = required && strncmp(open, required, (size_t)(close + 1 - open)) == 0;
        for (const char *at = open; at < close && !error_failed(err) && interrupt_check(err);) {
            const char *member = at + 1;
            at = glob_member_end(member);
            ArenaMark mark = arena_mark(check->arena->plain);
            const char *one = guarded_printf(check->arena, "%.*s%.*s%s", before, glob,
                                             (int)(at - member), member, close + 1);
            check_member(check, one, (size_t)before, (size_t)(before + (at - member)), is_required);
            arena_rewind(check->arena->plain, mark);
        }
        open = close;
    }
}

bool braces_check(const Paths *paths, Span where, GuardedArena *arena, Context *context)
{
    Check check = { paths, where, arena, context };
    size_t literal = strlen(paths->folder);
    for (size_t i = 0; i < paths->count; i++) {
        const char *item = paths->items[i];
        size_t from = strncmp(item, paths->folder, literal) == 0 ? literal : 0;
        if (strchr(item, '{') && !fs_exists(item))
            check_groups(&check, item, from, strlen(item));
    }
    return !context_failed(context) || error_locate(&context->error, where);
}
