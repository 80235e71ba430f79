#include "fs/braces.h"

#include "base/interrupt.h"

#include <unistd.h>

typedef struct Check {
    const Paths *paths;
    Span where;
    GuardedArena *arena;
    Context *context;
} Check;

/* The comma or brace that ends the member at `at`, or else the NUL. */
static const char *member_end(const char *at)
{
    for (size_t depth = 0; *at && (depth > 0 || !strchr(",}", *at)); at++) {
        depth += *at == '{';
        depth -= *at == '}';
        at += *at == '\\' && at[1];
    }
    return at;
}

static const char *closing_brace(const char *at)
{
    do {
        at = member_end(at + 1);
    } while (*at == ',');
    return at;
}

static void check_groups(const Check *check, const char *glob, size_t from, size_t to);

/* `glob` has one member, from `from` to `to`, in the place of its group. */
static void check_member(const Check *check, const char *glob, size_t from, size_t to)
{
    static const Cause cause = {
        .text = "a member of {...} matched no file",
        .hint = "Correct the member, or take it out of the braces.",
    };
    Error *err = &check->context->error;
    const char *folder = check->paths->folder;
    if (paths_first(&(Paths){ .folder = folder, .items = &glob, .count = 1 }, check->arena, err))
        check_groups(check, glob, from, to);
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
        const char *close = closing_brace(open);
        if (!*close)
            return;
        int before = (int)(open - glob);
        for (const char *at = open; at < close && !error_failed(err) && interrupt_check(err);) {
            const char *member = at + 1;
            at = member_end(member);
            ArenaMark mark = arena_mark(check->arena->plain);
            const char *one = guarded_printf(check->arena, "%.*s%.*s%s", before, glob,
                                             (int)(at - member), member, close + 1);
            check_member(check, one, (size_t)before, (size_t)(before + (at - member)));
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
        if (strchr(item, '{') && access(item, F_OK) != 0)
            check_groups(&check, item, from, strlen(item));
    }
    return !context_failed(context) || error_locate(&context->error, where);
}
