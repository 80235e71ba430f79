#include "base/guarded.h"

bool guarded_run(GuardedArena *arena, bool (*work)(void *), void *argument, Error *err)
{
    jmp_buf *const outer = arena->escape;
    jmp_buf here;
    if (setjmp(here)) {
        arena->escape = outer;
        return error_no_memory(err);
    }
    arena->escape = &here;
    bool worked = work(argument);
    arena->escape = outer;
    return worked;
}

void guarded_abandon(const GuardedArena *arena)
{
    longjmp(*arena->escape, 1);
}

void guarded_defer(GuardedArena *arena, void (*release)(void *), void *object)
{
    if (!arena_defer(arena->plain, release, object))
        guarded_abandon(arena);
}
