/* sketch.c - APPROX_COUNT_DISTINCT, by HyperLogLog.
 *
 * The sketch starts as the sorted set of the items' hashes, so a small group is counted exactly and
 * costs little. Past MOST_HASHES it becomes 16,384 registers, each the longest run of leading zeros
 * among its hashes. Either form depends on the set of items alone, and never on their order.
 * The estimator is Otmar Ertl's (arXiv:1702.01284), which needs no table of corrections. */
#include "everyday.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    BYTES,
    HASH_COUNT, /* DENSE once the bytes are registers. */
    SKETCH_STATE
};

enum {
    DENSE = -1,
    INDEX_BITS = 14,
    REGISTERS = 1 << INDEX_BITS,
    MOST_HASHES = 1024,
};

static void raise_register(uint8_t *registers, uint64_t hash)
{
    uint8_t rank = (uint8_t)(__builtin_clzll(hash << INDEX_BITS | 1 << (INDEX_BITS - 1)) + 1);
    uint8_t *slot = &registers[hash >> (64 - INDEX_BITS)];
    *slot = rank > *slot ? rank : *slot;
}

/* The registers, into which any hashes are first turned. NULL after failing the call. */
static uint8_t *make_dense(TrCall *call, TrValue *state)
{
    uint8_t *registers = tr_buffer(call, &state[BYTES], REGISTERS);
    int64_t count = state[HASH_COUNT].as.integer;
    if (!registers || count == DENSE)
        return registers;
    uint64_t hashes[MOST_HASHES];
    memcpy(hashes, registers, sizeof hashes);
    memset(registers, 0, REGISTERS);
    for (int64_t i = 0; i < count; i++)
        raise_register(registers, hashes[i]);
    state[HASH_COUNT] = tr_long(DENSE);
    return registers;
}

/* False if the set is full and lacks the hash. */
static bool add_to_set(TrCall *call, TrValue *state, uint64_t hash)
{
    size_t count = (size_t)state[HASH_COUNT].as.integer;
    const uint64_t *known = (const void *)state[BYTES].as.text;
    size_t place = 0;
    for (size_t end = count; place < end;) {
        size_t middle = (place + end) / 2;
        if (known[middle] == hash)
            return true;
        if (known[middle] < hash)
            place = middle + 1;
        else
            end = middle;
    }
    if (count == MOST_HASHES)
        return false;
    size_t size = state[BYTES].length;
    if (count * sizeof hash == size)
        size = size ? 2 * size : sizeof hash;
    uint64_t *hashes = tr_buffer(call, &state[BYTES], size);
    if (hashes) {
        memmove(hashes + place + 1, hashes + place, (count - place) * sizeof hash);
        hashes[place] = hash;
        state[HASH_COUNT] = tr_long((int64_t)count + 1);
    }
    return true;
}

static void add_hash(TrCall *call, TrValue *state, uint64_t hash)
{
    if (state[HASH_COUNT].as.integer != DENSE && add_to_set(call, state, hash))
        return;
    uint8_t *registers = make_dense(call, state);
    if (registers)
        raise_register(registers, hash);
}

static void update(TrCall *call, TrValue *state, TrValue tuple)
{
    TrValue item = bag_item(tuple);
    if (item.type >= TR_MAP)
        item = tr_cast(call, item, TR_CHARARRAY);
    if (item.type >= TR_BYTEARRAY)
        add_hash(call, state, XXH3_64bits(item.as.text, item.length));
    else if (item.type != TR_NULL)
        add_hash(call, state, XXH3_64bits(&item.as, sizeof item.as));
}

static void merge(TrCall *call, TrValue *state, const TrValue *other)
{
    const void *bytes = other[BYTES].as.text;
    for (int64_t i = 0; i < other[HASH_COUNT].as.integer; i++)
        add_hash(call, state, ((const uint64_t *)bytes)[i]);
    uint8_t *registers = other[HASH_COUNT].as.integer == DENSE ? make_dense(call, state) : NULL;
    for (size_t i = 0; registers && i < REGISTERS; i++) {
        uint8_t rank = ((const uint8_t *)bytes)[i];
        registers[i] = rank > registers[i] ? rank : registers[i];
    }
}

/* Ertl's sigma: the weight of the registers that are still zero, given their share. */
static double weight_of_zeros(double share)
{
    double sum = share;
    for (int k = 0; k < 64; k++) {
        share *= share;
        sum += ldexp(share, k);
    }
    return sum;
}

static TrValue finish(TrCall *call, const TrValue *state)
{
    (void)call;
    if (state[HASH_COUNT].as.integer != DENSE)
        return tr_long(state[HASH_COUNT].as.integer);
    double zeros = 0;
    double sum = 0;
    for (size_t i = 0; i < REGISTERS; i++) {
        uint8_t rank = (uint8_t)state[BYTES].as.text[i];
        zeros += rank == 0;
        sum += rank ? 1 / (double)(UINT64_C(1) << rank) : 0;
    }
    sum += REGISTERS * weight_of_zeros(zeros / REGISTERS);
    return tr_long(llround(REGISTERS / (2 * M_LN2) * REGISTERS / sum));
}

const TrAggregate distinct_sketch = {
    .state_count = SKETCH_STATE, .update = update, .merge = merge, .finish = finish
};
