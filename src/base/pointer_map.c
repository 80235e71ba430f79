#include "base/pointer_map.h"

struct PointerMapSlot {
    const void *pointer;
    size_t number;
    const void *value;
};

static PointerMapSlot *find(const PointerMap *map, const void *pointer, size_t number)
{
    const uint64_t golden = 0x9E3779B97F4A7C15;
    for (uint64_t at = ((uintptr_t)pointer + number * golden) * golden >> 32;; at++) {
        PointerMapSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->pointer || (slot->pointer == pointer && slot->number == number))
            return slot;
    }
}

void *pointer_map_get(const PointerMap *map, const void *pointer, size_t number)
{
    return map->count ? (void *)find(map, pointer, number)->value : NULL;
}

static void grow(PointerMap *map)
{
    PointerMap old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : 16;
    map->slots = GUARDED_ARRAY(map->arena, PointerMapSlot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].pointer)
            *find(map, old.slots[i].pointer, old.slots[i].number) = old.slots[i];
    }
}

void pointer_map_put(PointerMap *map, const void *pointer, size_t number, const void *value)
{
    if (4 * map->count >= 3 * map->capacity)
        grow(map);
    PointerMapSlot *slot = find(map, pointer, number);
    map->count += !slot->pointer;
    *slot = (PointerMapSlot){ pointer, number, value };
}
