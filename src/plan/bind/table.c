#include "plan/bind/table.h"

#include "base/bytes.h"

static uint64_t stir(uint64_t word)
{
    word *= 0x9e3779b97f4a7c15;
    return word ^ word >> 32;
}

static TableEntry key_of(const void *owner, const char *name)
{
    uint64_t hash = stir((uintptr_t)owner);
    for (const char *c = name; c && *c; c++)
        hash = stir(hash + (unsigned char)*c);
    return (TableEntry){ .owner = owner, .name = name, .hash = stir(hash) | (uint64_t)1 << 63 };
}

static bool same_key(const TableEntry *a, const TableEntry *b)
{
    if (a->hash != b->hash || a->owner != b->owner)
        return false;
    return a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name;
}

/* The slot that holds the key, or the free one where it belongs. */
static TableEntry *probe(TableEntry *slots, size_t capacity, const TableEntry *key)
{
    size_t at = key->hash & (capacity - 1);
    while (slots[at].hash && !same_key(&slots[at], key))
        at = (at + 1) & (capacity - 1);
    return &slots[at];
}

static void grow(Table *table)
{
    size_t capacity = size_max(2 * table->capacity, 32);
    TableEntry *slots = ARENA_ARRAY(table->arena, TableEntry, capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->slots[i].hash)
            *probe(slots, capacity, &table->slots[i]) = table->slots[i];
    }
    table->slots = slots;
    table->capacity = capacity;
}

TableEntry table_get(const Table *table, const void *owner, const char *name)
{
    TableEntry key = key_of(owner, name);
    return table->capacity ? *probe(table->slots, table->capacity, &key) : (TableEntry){ 0 };
}

TableEntry *table_put(Table *table, const void *owner, const char *name)
{
    TableEntry key = key_of(owner, name);
    if (!table->capacity)
        grow(table);
    TableEntry *slot = probe(table->slots, table->capacity, &key);
    if (slot->hash)
        return slot;
    if (2 * table->count >= table->capacity) {
        grow(table);
        slot = probe(table->slots, table->capacity, &key);
    }
    table->count++;
    *slot = key;
    return slot;
}
