#include "json_shape.h"

Shape *shape_new(TrCall *call, TrValue key)
{
    Shape *shape = calloc(1, sizeof *shape + key.length);
    if (!shape)
        tr_fail(call, "out of memory");
    else if ((shape->key_length = key.length) > 0)
        memcpy(shape->key, key.as.text, key.length);
    return shape;
}

void shape_free(Shape *shape)
{
    if (!shape)
        return;
    for (size_t i = 0; i < shape->count; i++)
        shape_free(shape->members[i]);
    shape_free(shape->items);
    free((void *)shape->members);
    free(shape->slots);
    free(shape);
}

static uint32_t *find_slot(const Shape *parent, TrValue key)
{
    size_t mask = parent->slot_count - 1;
    size_t at = json_key_hash(key) & mask;
    while (parent->slots[at] &&
           !json_same_key(shape_key(parent->members[parent->slots[at] - 1]), key))
        at = (at + 1) & mask;
    return &parent->slots[at];
}

size_t shape_search(const Shape *parent, TrValue key)
{
    uint32_t found = parent->count > 0 ? *find_slot(parent, key) : 0;
    return found ? found - 1 : NO_PLACE;
}

static bool grow_slots(TrCall *call, Shape *parent)
{
    size_t slot_count = parent->slot_count ? 2 * parent->slot_count : 8;
    uint32_t *slots = calloc(slot_count, sizeof *slots);
    if (!slots) {
        tr_fail(call, "out of memory");
        return false;
    }
    free(parent->slots);
    parent->slots = slots;
    parent->slot_count = slot_count;
    for (size_t i = 0; i < parent->count; i++)
        *find_slot(parent, shape_key(parent->members[i])) = (uint32_t)i + 1;
    return true;
}

Shape *shape_add(TrCall *call, Shape *parent, TrValue key)
{
    if (!table_reserve(call, (void *)&parent->members, &parent->capacity, parent->count + 1,
                       sizeof(Shape *)) ||
        (2 * parent->count >= parent->slot_count && !grow_slots(call, parent)))
        return NULL;
    Shape *member = shape_new(call, key);
    if (member) {
        parent->members[parent->count++] = member;
        *find_slot(parent, key) = (uint32_t)parent->count;
    }
    return member;
}
