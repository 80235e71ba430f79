#include "plan/bind/table.h"

#include "value/encode/hash.h"

#include <string.h>

static const char no_owner; /* A PointerMap takes no NULL. */

static size_t hash_name(const char *name)
{
    return name ? hash_bytes(name, strlen(name)) : 0;
}

static bool same_name(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static TableEntry *find(TableEntry *entry, const char *name)
{
    while (entry && !same_name(entry->name, name))
        entry = entry->next;
    return entry;
}

TableEntry table_get(const Table *table, const void *owner, const char *name)
{
    owner = owner ? owner : &no_owner;
    const TableEntry *entry = find(pointer_map_get(table, owner, hash_name(name)), name);
    return entry ? *entry : (TableEntry){ 0 };
}

TableEntry *table_put(Table *table, const void *owner, const char *name)
{
    owner = owner ? owner : &no_owner;
    size_t hash = hash_name(name);
    TableEntry *first = pointer_map_get(table, owner, hash);
    TableEntry *entry = find(first, name);
    if (entry)
        return entry;
    entry = GUARDED_NEW(table->arena, TableEntry);
    *entry = (TableEntry){ .name = name, .next = first };
    pointer_map_put(table, owner, hash, entry);
    return entry;
}
