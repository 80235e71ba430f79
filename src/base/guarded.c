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

void *guarded_alloc(GuardedArena *arena, size_t size)
{
    return guarded_check(arena, arena_alloc(arena->plain, size));
}

void *guarded_zeroed(GuardedArena *arena, size_t count, size_t size)
{
    return guarded_check(arena, arena_zeroed(arena->plain, count, size));
}

void *guarded_copy(GuardedArena *arena, const void *memory, size_t size)
{
    return guarded_check(arena, arena_copy(arena->plain, memory, size));
}

char *guarded_text(GuardedArena *arena, const char *bytes, size_t length)
{
    return guarded_check(arena, arena_text(arena->plain, bytes, length));
}

void *guarded_grow(GuardedArena *arena, const void *items, size_t count, size_t item_size)
{
    return guarded_check(arena, arena_grow(arena->plain, items, count, item_size));
}

void guarded_defer(GuardedArena *arena, void (*release)(void *), void *object)
{
    if (!arena_defer(arena->plain, release, object))
        guarded_abandon(arena);
}
