#include "value/number/limb_room.h"

#include <pthread.h>

enum {
    FEWEST_LIMBS = 8,   /* For fewer, GMP needs only its stack. */
    ROOM_PER_LIMB = 256 /* Bytes. Nothing is reused, so this covers all of one call's requests. */
};

static _Thread_local struct {
    ArenaMark mark;
    char *bytes;
    size_t size;
    size_t used;
} room;

/* These still serve any plugin that uses GMP. */
static void *(*usual_allocate)(size_t);
static void (*usual_release)(void *, size_t);

static void *allocate(size_t size)
{
    size_t rounded = (size + 15) & ~(size_t)15;
    if (rounded >= room.size - room.used)
        return usual_allocate(size);
    room.used += rounded;
    return room.bytes + room.used - rounded;
}

static void release(void *memory, size_t size)
{
    if ((uintptr_t)memory - (uintptr_t)room.bytes >= room.size)
        usual_release(memory, size);
}

static void install(void)
{
    void *(*usual_resize)(void *, size_t, size_t);
    mp_get_memory_functions(&usual_allocate, &usual_resize, &usual_release);
    mp_set_memory_functions(allocate, usual_resize, release);
}

bool limb_room_lend(Context *context, mp_size_t limbs)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    room.mark = arena_mark(&context->arena);
    if (limbs < FEWEST_LIMBS)
        return true;
    size_t size = (size_t)limbs * ROOM_PER_LIMB + 4 * KIB;
    room.bytes = context_alloc(context, size);
    room.size = room.bytes ? size : 0;
    return room.bytes != NULL;
}

void limb_room_end(Context *context)
{
    room.size = room.used = 0;
    arena_rewind(&context->arena, room.mark);
}
