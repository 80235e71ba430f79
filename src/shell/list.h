/* list.h - ARENA_PUSH for code that holds files or buffers, and so cannot run under a guard. */
#ifndef TROTTER_SHELL_LIST_H
#define TROTTER_SHELL_LIST_H

#include "base/arena.h"

#include <string.h>

/* `items` points at the array's pointer. When memory runs out, the array stays as it was. */
static inline bool list_make_room(Arena *arena, void *items, size_t count, size_t item_size)
{
    void *array;
    memcpy(&array, items, sizeof array);
    array = arena_grow(arena, array, count, item_size);
    if (array)
        memcpy(items, &array, sizeof array);
    return array != NULL;
}

#define LIST_PUSH(arena, items, count, item, err)                                                  \
    (list_make_room(arena, &(items), count, sizeof *(items)) ? ((items)[(count)++] = (item), true) \
                                                             : error_no_memory(err))

#endif
