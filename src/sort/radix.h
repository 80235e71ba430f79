/* radix.h - sorts the records of one buffer by key, keeping equal ones in their order.
 * Records stay where they are; what moves is a small entry for each. */
#pragma once

#include "sort/record.h"

typedef struct SortEntry {
    uint64_t high; /* Twelve bytes of the key, */
    uint64_t low;  /* and in the low half the record's offset, which makes the sort stable. */
} SortEntry;

/* What radix_sort needs for each record: an entry and room to move it. */
#define SORT_ROOM (2 * sizeof(SortEntry))

static inline size_t entry_offset(SortEntry entry)
{
    return (uint32_t)entry.low;
}

/* Marks a sorted entry whose record is not wanted. No record lies at that offset. */
static inline void entry_drop(SortEntry *entry)
{
    entry->low = UINT32_MAX;
}

static inline bool entry_is_dropped(SortEntry entry)
{
    return entry_offset(entry) == UINT32_MAX;
}

/* `records` holds `count` records behind their slice numbers, in under 4 GiB, and no key is a
 * prefix of another. The first `count` entries of `room` end up in order. */
void radix_sort(const char *records, size_t count, SortEntry *room);
