/* arena.h - memory that is grouped by lifetime and released in one stroke.
 * A zeroed Arena is ready for use. It belongs to one thread at a time.
 * Allocation returns NULL when memory runs out; guarded.h has a view whose allocations do not. */
#pragma once

#include "base/error.h"

#include <string.h>

typedef struct ArenaBlock ArenaBlock;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct Arena {
    char *next; /* The free part of the newest block. */
    char *end;
    ArenaBlock *blocks; /* Newest first. */
    ArenaBlock *spare;  /* Emptied by a rewind and kept for reuse. */
    size_t size;        /* Bytes in `blocks`. */
    ArenaCleanup *cleanups;
} Arena;

typedef struct ArenaMark {
    ArenaBlock *block;
    char *next;
    ArenaCleanup *cleanups;
} ArenaMark;

enum {
    ARENA_ALIGNMENT = 8
};

void *arena_alloc_in_new_block(Arena *arena, size_t size);

/* Uninitialised memory. */
static inline void *arena_alloc(Arena *arena, size_t size)
{
    if (size >= (size_t)(arena->end - arena->next))
        return arena_alloc_in_new_block(arena, size);
    void *memory = arena->next;
    arena->next += (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    return memory;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, count, sizeof(Type)))

void *arena_copy(Arena *arena, const void *memory, size_t size);
char *arena_text(Arena *arena, const char *bytes, size_t length); /* Adds a NUL. */
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

/* Makes room for one more item in an array that only this function has allocated, and returns the
 * array, which may have moved. The capacity is implied: it doubles at each power of two. */
void *arena_grow(Arena *arena, const void *items, size_t count, size_t item_size);

/* `items` points at the array's pointer. When memory runs out, the array stays as it was. */
static inline bool arena_make_room(Arena *arena, void *items, size_t count, size_t item_size)
{
    void *array;
    memcpy(&array, items, sizeof array);
    array = arena_grow(arena, array, count, item_size);
    if (array)
        memcpy(items, &array, sizeof array);
    return array != NULL;
}

#define ARENA_PUSH(arena, items, count, item, err)                                                 \
    (arena_make_room(arena, &(items), count, sizeof *(items))                                      \
         ? ((items)[(count)++] = (item), true)                                                     \
         : error_no_memory(err))

/* Calls release(object) when the arena is rewound past this point. If memory runs out, it calls
 * it at once and fails. */
bool arena_defer(Arena *arena, void (*release)(void *), void *object);

static inline ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){ arena->blocks, arena->next, arena->cleanups };
}

/* Bytes handed out so far, near enough. */
static inline size_t arena_used(const Arena *arena)
{
    return arena->size - (size_t)(arena->end - arena->next);
}

void arena_unwind(Arena *arena, ArenaMark mark);

/* Releases all that came after the mark. */
static inline void arena_rewind(Arena *arena, ArenaMark mark)
{
    if (arena->blocks == mark.block && arena->cleanups == mark.cleanups)
        arena->next = mark.next;
    else
        arena_unwind(arena, mark);
}

void arena_free(Arena *arena); /* Leaves it empty and usable. */
