/* A persistent binary tree. The bits of a name's hash choose the left or right child at each level.
 */
#include "syntax/names.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct NameTable {
    const char *name;
    void *value;
    const NameTable *below[2];
};

static bool is_entry_for(const NameTable *entry, const char *name, size_t length)
{
    return strncmp(entry->name, name, length) == 0 && entry->name[length] == '\0';
}

const NameTable *names_with(GuardedArena *arena, const NameTable *table, const char *name,
                            void *value)
{
    size_t length = strlen(name);
    const NameTable **link = &table;
    for (uint64_t way = XXH3_64bits(name, length);; way >>= 1) {
        NameTable *entry = GUARDED_NEW(arena, NameTable);
        *entry = *link ? **link : (NameTable){ .name = name };
        *link = entry;
        if (is_entry_for(entry, name, length)) {
            entry->value = value;
            return table;
        }
        link = &entry->below[way & 1];
    }
}

void *names_find(const NameTable *table, const char *name, size_t length)
{
    for (uint64_t way = XXH3_64bits(name, length); table; way >>= 1) {
        if (is_entry_for(table, name, length))
            return table->value;
        table = table->below[way & 1];
    }
    return NULL;
}

void names_offer(const NameTable *table, Suggestion *suggestion)
{
    for (; table; table = table->below[1]) {
        if (table->value)
            suggestion_offer(suggestion, table->name);
        names_offer(table->below[0], suggestion);
    }
}
