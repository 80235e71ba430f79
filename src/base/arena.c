#include "base/arena.h"

#include "base/bytes.h"

#include <stdlib.h>

struct ArenaBlock {
    ArenaBlock *older;
    size_t size;
    char bytes[];
};

struct ArenaCleanup {
    ArenaCleanup *older;
    void (*release)(void *);
    void *object;
};

/* Larger requests get a block of their own, which is not kept for reuse. Sanitizer builds make it
 * 0, so that each allocation is watched, and can fail, by itself. With 16 or 256 KiB, wordcount
 * took 1.04 and 1.03 times as long. */
#ifndef ARENA_BLOCK_SIZE
#define ARENA_BLOCK_SIZE (64 * KIB - 64)
#endif

static ArenaBlock *obtain_block(Arena *arena, size_t size)
{
    ArenaBlock *block = arena->spare;
    if (block && size == ARENA_BLOCK_SIZE) {
        arena->spare = block->older;
        return block;
    }
    block = malloc(sizeof *block + size);
    if (block)
        block->size = size;
    return block;
}

void *arena_alloc_in_new_block(Arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    ArenaBlock *block = obtain_block(arena, size_max(size, ARENA_BLOCK_SIZE));
    if (!block)
        return NULL;
    block->older = arena->blocks;
    arena->blocks = block;
    arena->size += block->size;
    arena->next = block->bytes + size;
    arena->end = block->bytes + block->size;
    return block->bytes;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    void *memory = arena_alloc(arena, total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *arena_copy(Arena *arena, const void *memory, size_t size)
{
    void *copy = arena_alloc(arena, size);
    if (copy)
        bytes_copy(copy, memory, size);
    return copy;
}

char *arena_text(Arena *arena, const char *bytes, size_t length)
{
    char *text = arena_alloc(arena, length + 1);
    if (!text)
        return NULL;
    bytes_copy(text, bytes, length);
    text[length] = '\0';
    return text;
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = arena_alloc(arena, size);
    if (!text)
        return NULL;
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void *arena_grow(Arena *arena, const void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    if (!full)
        return (void *)items;
    void *larger = arena_zeroed(arena, size_max(1, 2 * count), item_size);
    if (larger)
        bytes_copy(larger, items, count * item_size);
    return larger;
}

bool arena_defer(Arena *arena, void (*release)(void *), void *object)
{
    ArenaCleanup *cleanup = arena_alloc(arena, sizeof *cleanup);
    if (!cleanup) {
        release(object);
        return false;
    }
    *cleanup = (ArenaCleanup){ arena->cleanups, release, object };
    arena->cleanups = cleanup;
    return true;
}

void arena_unwind(Arena *arena, ArenaMark mark)
{
    while (arena->cleanups != mark.cleanups) {
        ArenaCleanup *cleanup = arena->cleanups;
        arena->cleanups = cleanup->older;
        cleanup->release(cleanup->object);
    }
    while (arena->blocks != mark.block) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->older;
        arena->size -= block->size;
        if (block->size == ARENA_BLOCK_SIZE) {
            block->older = arena->spare;
            arena->spare = block;
        } else {
            free(block);
        }
    }
    arena->next = mark.next;
    arena->end = mark.block ? mark.block->bytes + mark.block->size : NULL;
}

void arena_free(Arena *arena)
{
    arena_rewind(arena, (ArenaMark){ 0 });
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->older;
        free(block);
    }
}
