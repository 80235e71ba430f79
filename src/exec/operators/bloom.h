/* bloom.h - a Bloom filter of one column of keys, with each key's bits in one word.
 * Values that are equal as keys hash alike. Only whole numbers and text are told apart. */
#pragma once

#include "value/encode/hash.h"
#include "value/value.h"

#define BLOOM_KEYS_PER_WORD 4

typedef struct Bloom {
    uint64_t *words;
    size_t word_count;
} Bloom;

/* Of the keys that are whole numbers. If there is none, `least` is the greater. */
typedef struct WholeRange {
    int64_t least;
    int64_t greatest;
} WholeRange;

#define EMPTY_RANGE ((WholeRange){ INT64_MAX, INT64_MIN })

static inline void range_widen(WholeRange *range, WholeRange other)
{
    range->least = other.least < range->least ? other.least : range->least;
    range->greatest = other.greatest > range->greatest ? other.greatest : range->greatest;
}

/* The filters of several keys lie end to end. */
static inline Bloom bloom_of_key(Bloom first, size_t key)
{
    return (Bloom){ first.words + key * first.word_count, first.word_count };
}

static inline uint64_t bloom_hash(Value key)
{
    if (key.type == TR_INT || key.type == TR_LONG) {
        uint64_t hash = (uint64_t)key.as.integer * 0x9E3779B97F4A7C15;
        return (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    }
    return type_is_text(key.type) ? hash_bytes(key.as.text, key.length) : 0;
}

static inline uint64_t *bloom_word(Bloom bloom, uint64_t hash)
{
    return &bloom.words[(size_t)((unsigned __int128)hash * bloom.word_count >> 64)];
}

static inline uint64_t bloom_bits(uint64_t hash)
{
    return (uint64_t)1 << (hash >> 14 & 63) | (uint64_t)1 << (hash >> 20 & 63) |
           (uint64_t)1 << (hash >> 26 & 63);
}

static inline void bloom_add(Bloom bloom, Value key)
{
    uint64_t hash = bloom_hash(key);
    *bloom_word(bloom, hash) |= bloom_bits(hash);
}

/* The same, while other threads add. */
static inline void bloom_add_shared(Bloom bloom, Value key)
{
    uint64_t hash = bloom_hash(key);
    uint64_t *word = bloom_word(bloom, hash);
    if (~__atomic_load_n(word, __ATOMIC_RELAXED) & bloom_bits(hash))
        __atomic_fetch_or(word, bloom_bits(hash), __ATOMIC_RELAXED);
}

static inline bool bloom_may_have(Bloom bloom, Value key)
{
    uint64_t hash = bloom_hash(key);
    return (~*bloom_word(bloom, hash) & bloom_bits(hash)) == 0;
}
