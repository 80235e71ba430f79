/* guarded.h - a view of an Arena whose allocations never return NULL.
 *
 * Code that builds trees (the parser, the planner, the rewrites) owns nothing but arena memory, so
 * it need not check each allocation. It runs inside guarded_run, and when memory runs out the work
 * is abandoned on the spot. Code that holds a file, a lock or a buffer takes a plain Arena.
 *
 * Start with { .plain = the arena }, and allocate only while guarded_run is running. */
#pragma once

#include "base/arena.h"

#include <setjmp.h>

typedef struct GuardedArena {
    Arena *plain;
    jmp_buf *escape;
} GuardedArena;

/* Returns work(argument), or fails with "out of memory" if that was abandoned. Calls may nest. */
bool guarded_run(GuardedArena *arena, bool (*work)(void *), void *argument, Error *err);

_Noreturn void guarded_abandon(const GuardedArena *arena);

/* Passes on what a function of the plain arena has returned, unless it is NULL. */
static inline void *guarded_check(const GuardedArena *arena, void *memory)
{
    if (!memory)
        guarded_abandon(arena);
    return memory;
}

/* Each does what its namesake in arena.h does. */
void guarded_defer(GuardedArena *arena, void (*release)(void *), void *object);
#define GUARDED(name, arena, ...) guarded_check(arena, name((arena)->plain, __VA_ARGS__))
#define guarded_alloc(...) GUARDED(arena_alloc, __VA_ARGS__)
#define guarded_zeroed(...) GUARDED(arena_zeroed, __VA_ARGS__)
#define guarded_copy(...) GUARDED(arena_copy, __VA_ARGS__)
#define guarded_grow(...) GUARDED(arena_grow, __VA_ARGS__)
#define guarded_text(...) ((char *)GUARDED(arena_text, __VA_ARGS__))
#define guarded_printf(...) ((char *)GUARDED(arena_printf, __VA_ARGS__))
#define GUARDED_NEW(arena, Type) ((Type *)guarded_zeroed(arena, 1, sizeof(Type)))
#define GUARDED_ARRAY(arena, Type, count) ((Type *)guarded_zeroed(arena, count, sizeof(Type)))
#define GUARDED_PUSH(arena, items, count, item)                                                    \
    ((items) = guarded_grow(arena, items, count, sizeof *(items)), (items)[(count)++] = (item))
