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
void *guarded_alloc(GuardedArena *arena, size_t size);
void *guarded_zeroed(GuardedArena *arena, size_t count, size_t size);
void *guarded_copy(GuardedArena *arena, const void *memory, size_t size);
char *guarded_text(GuardedArena *arena, const char *bytes, size_t length);
void *guarded_grow(GuardedArena *arena, const void *items, size_t count, size_t item_size);
void guarded_defer(GuardedArena *arena, void (*release)(void *), void *object);
#define guarded_printf(arena, ...)                                                                 \
    ((char *)guarded_check(arena, arena_printf((arena)->plain, __VA_ARGS__)))
#define GUARDED_NEW(arena, Type) ((Type *)guarded_zeroed(arena, 1, sizeof(Type)))
#define GUARDED_ARRAY(arena, Type, count) ((Type *)guarded_zeroed(arena, count, sizeof(Type)))
#define GUARDED_PUSH(arena, items, count, item)                                                    \
    ((items) = guarded_grow(arena, items, count, sizeof *(items)), (items)[(count)++] = (item))
