/* Most significant byte first. Each round splits its entries on the first byte in which any of
 * them differ. When they agree on all twelve, the next twelve are fetched from the records. */
#include "sort/radix.h"

enum {
    PREFIX_SIZE = 12,
    /* Up to here an insertion sort is used. Over top-n, distinct and query-log, the mean time was
     * 1.00 s with 12, 0.91 s with 32 and 0.88 s with 96. */
    SMALL_RANGE = 32,
    PREFETCH_AHEAD = 8, /* top-n took 0.67 s, and 0.77 s with none. */
};

#define PREFIX_IN_LOW ((uint64_t)UINT32_MAX << 32)

typedef struct Range {
    SortEntry *entries;
    SortEntry *spare;
    size_t count;
    size_t depth; /* The keys agree on this many bytes, and the entries hold the next twelve. */
} Range;

static void sort_range(const char *records, Range range);

static inline SortEntry make_entry(Record record, size_t offset, size_t depth)
{
    uint64_t low = key_word(record.key, record.key_length, depth + 8) & PREFIX_IN_LOW;
    return (SortEntry){ key_word(record.key, record.key_length, depth), low | offset };
}

static inline bool same_prefix(SortEntry a, SortEntry b)
{
    return a.high == b.high && ((a.low ^ b.low) & PREFIX_IN_LOW) == 0;
}

static inline bool ranks_before(SortEntry a, SortEntry b)
{
    return ((unsigned __int128)a.high << 64 | a.low) < ((unsigned __int128)b.high << 64 | b.low);
}

static Range part_of(Range range, size_t start, size_t count)
{
    return (Range){ range.entries + start, range.spare + start, count, range.depth };
}

/* For entries with one prefix: moves on to the next, or returns false if the keys have ended. */
static bool deepen(const char *records, Range *range)
{
    range->depth += PREFIX_SIZE;
    SortEntry *entries = range->entries;
    for (size_t i = 0; i < size_min(range->count, PREFETCH_AHEAD); i++)
        prefetch(records + entry_offset(entries[i]) + range->depth);
    if (sorted_record_read(records + entry_offset(entries[0])).key_length <= range->depth)
        return false;
    for (size_t i = 0; i < range->count; i++) {
        if (i + PREFETCH_AHEAD < range->count)
            prefetch(records + entry_offset(entries[i + PREFETCH_AHEAD]) + range->depth);
        size_t offset = entry_offset(entries[i]);
        entries[i] = make_entry(sorted_record_read(records + offset), offset, range->depth);
    }
    return true;
}

static void sort_small(const char *records, Range range)
{
    SortEntry *entries = range.entries;
    for (size_t i = 1; i < range.count; i++) {
        SortEntry moving = entries[i];
        size_t at = i;
        for (; at > 0 && ranks_before(moving, entries[at - 1]); at--)
            entries[at] = entries[at - 1];
        entries[at] = moving;
    }
    for (size_t start = 0, end = 1; start < range.count; start = end++) {
        while (end < range.count && same_prefix(entries[start], entries[end]))
            end++;
        Range tied = part_of(range, start, end - start);
        if (tied.count > 1 && deepen(records, &tied))
            sort_range(records, tied);
    }
}

/* The first key byte on which a range differs. */
typedef struct Digit {
    int byte;      /* Its place within an entry, or -1. */
    unsigned mask; /* The bits above these are the same in all. */
} Digit;

static Digit first_difference(Range range)
{
    SortEntry first = range.entries[0];
    uint64_t high = 0;
    uint64_t low = 0;
    for (size_t i = 1; i < range.count; i++) {
        high |= range.entries[i].high ^ first.high;
        low |= range.entries[i].low ^ first.low;
    }
    uint64_t differences = high ? high : low & PREFIX_IN_LOW;
    if (!differences)
        return (Digit){ -1, 0 };
    int bit = 63 - __builtin_clzll(differences);
    return (Digit){ bit / 8 + (high ? 0 : 8), (2U << bit % 8) - 1 };
}

/* Sorts all buckets but the largest, which it returns, so that the recursion stays shallow. */
static Range split(const char *records, Range range, Digit digit)
{
    const unsigned char *digits = (const unsigned char *)range.entries + digit.byte;
    uint32_t ends[256] = { 0 };
    for (size_t i = 0; i < range.count; i++)
        ends[digits[i * sizeof(SortEntry)]]++;
    unsigned char used[256] = { 0 };
    size_t used_count = 0;
    for (size_t value = *digits & ~digit.mask, last = value + digit.mask; value <= last; value++) {
        used[used_count] = (unsigned char)value;
        used_count += ends[value] != 0;
    }
    for (uint32_t i = 0, start = 0; i < used_count; i++) {
        uint32_t count = ends[used[i]];
        ends[used[i]] = start;
        start += count;
    }
    for (size_t i = 0; i < range.count; i++)
        range.spare[ends[digits[i * sizeof(SortEntry)]]++] = range.entries[i];
    memcpy(range.entries, range.spare, range.count * sizeof(SortEntry));

    Range largest = part_of(range, 0, 0);
    for (size_t i = 0, start = 0; i < used_count; start = ends[used[i++]]) {
        Range bucket = part_of(range, start, ends[used[i]] - start);
        Range smaller = bucket.count > largest.count ? largest : bucket;
        largest = bucket.count > largest.count ? bucket : largest;
        if (smaller.count > 1)
            sort_range(records, smaller);
    }
    return largest;
}

static void sort_range(const char *records, Range range)
{
    while (range.count > 1) {
        Digit digit = first_difference(range);
        if (digit.byte < 0) {
            if (!deepen(records, &range))
                return;
        } else if (range.count <= SMALL_RANGE) {
            sort_small(records, range);
            return;
        } else {
            range = split(records, range, digit);
        }
    }
}

static bool follows(Record record, Record last)
{
    size_t common = size_min(record.key_length, last.key_length);
    size_t at = keys_diverge(record.key, last.key, common, 0);
    return at >= common || (unsigned char)record.key[at] > (unsigned char)last.key[at];
}

/* A fast path for sorted input: one sort's output is often in order for the next, and a spool's
 * always is. */
static bool list_if_in_order(const char *records, size_t count, SortEntry *entries)
{
    const char *at = records;
    Record last = { .key = records };
    for (size_t i = 0; i < count; i++) {
        Record record = sorted_record_read(at);
        if (record.key_length && !follows(record, last))
            return false;
        entries[i].low = (size_t)(at - records);
        last = record;
        at = record_end(record);
    }
    return true;
}

/* Fills entries from `depth` on, for as long as the keys start with the same `depth` bytes as the
 * first. Returns how many bytes they are then known to share. */
static size_t list_entries(const char *records, size_t count, SortEntry *entries, size_t depth)
{
    Record first = sorted_record_read(records);
    uint64_t start = key_word(first.key, depth, 0);
    uint64_t shared = key_word("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", depth, 0);
    const char *at = records;
    for (size_t i = 0; i < count; i++) {
        Record record = sorted_record_read(at);
        uint64_t differences = (__builtin_bswap64(load64(record.key)) ^ start) & shared;
        if (differences)
            return leading_zero_bytes(differences);
        entries[i] = make_entry(record, (size_t)(at - records), depth);
        at = record_end(record);
    }
    return depth;
}

/* Entries leave out up to eight bytes that start every key, so that fewer ties send the sort back
 * to the records. */
void radix_sort(const char *records, size_t count, SortEntry *room)
{
    if (list_if_in_order(records, count, room))
        return;
    size_t depth = size_min(sorted_record_read(records).key_length, sizeof(uint64_t));
    for (size_t shared; (shared = list_entries(records, count, room, depth)) < depth;)
        depth = shared;
    sort_range(records, (Range){ room, room + count, count, depth });
}
