#include "dictionary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    LARGEST_DICTIONARY = 1 << 20, /* Bytes. A reader holds one for each column. */
    MOST_ENTRIES = 1 << 16,
    SAMPLE = 4096, /* If hardly any of the first values repeat, the rest are not tried. */
};

/* Entries are numbered from 1 here, so that 0 is a free slot. */
typedef struct Slot {
    uint32_t hash;
    uint32_t entry;
} Slot;

static inline bool is_same(TrValue a, TrValue b, bool is_bytes)
{
    if (!is_bytes)
        return a.as.integer == b.as.integer;
    return a.length == b.length && (!a.length || memcmp(a.as.text, b.as.text, a.length) == 0);
}

bool dictionary_build(Dictionary *dictionary, const Element *element, const TrValue *values,
                      size_t count)
{
    if (element->physical == PHYSICAL_BOOLEAN || count == 0)
        return false;
    size_t most = smaller(count, MOST_ENTRIES), mask = ((size_t)2 << bit_width(most - 1)) - 1;
    TrValue *entries = bytes_renew(&dictionary->entries, most * sizeof *entries);
    uint32_t *indexes = bytes_renew(&dictionary->indexes, count * sizeof *indexes);
    Slot *slots = bytes_renew(&dictionary->slots, (mask + 1) * sizeof *slots);
    if (!entries || !indexes || !slots)
        return false;
    memset(slots, 0, (mask + 1) * sizeof *slots);
    bool is_bytes = is_stored_as_bytes(element);
    size_t distinct = 0, size = 0, plain_size = 0, width = is_bytes ? 4 : element_width(element);
    for (size_t i = 0; i < count; i++) {
        TrValue value = values[i];
        size_t value_size = width + (is_bytes ? value.length : 0);
        uint32_t hash = (uint32_t)(is_bytes ? XXH3_64bits(value.as.text, value.length)
                                            : XXH3_64bits(&value.as, sizeof value.as));
        size_t at = hash & mask;
        while (slots[at].entry &&
               (slots[at].hash != hash || !is_same(entries[slots[at].entry - 1], value, is_bytes)))
            at = (at + 1) & mask;
        if (!slots[at].entry) {
            size += value_size;
            if (distinct == most || size > LARGEST_DICTIONARY ||
                (distinct == SAMPLE && i < SAMPLE + SAMPLE / 64))
                return false;
            entries[distinct++] = value;
            slots[at] = (Slot){ hash, (uint32_t)distinct };
        }
        indexes[i] = slots[at].entry - 1;
        plain_size += value_size;
    }
    dictionary->entries.length = distinct * sizeof *entries;
    return size + count * bit_width(distinct) / 8 < plain_size;
}

bool dictionary_has_failed(const Dictionary *dictionary)
{
    return dictionary->entries.failed || dictionary->indexes.failed || dictionary->slots.failed;
}

void dictionary_free(Dictionary *dictionary)
{
    bytes_free(&dictionary->entries);
    bytes_free(&dictionary->indexes);
    bytes_free(&dictionary->slots);
}
