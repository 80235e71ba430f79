/* An aggregate that keeps its state in a buffer: ApproxDistinct({('a'),('b'),('a')}) is 2.
 *
 * The sketch is the 2,048 least hashes, in order. It is exact for fewer distinct texts than that,
 * and otherwise off by about 2%. It starts small, so that many small groups cost little. */
#include <trotter/udf.h>

enum {
    HASHES,
    COUNT,
    STATE_COUNT
}; /* The values of the state. */
enum {
    MOST_HASHES = 2048
};

/* FNV-1a, with its bits then spread evenly. */
static uint64_t hash_text(TrValue text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < text.length; i++)
        hash = (hash ^ (unsigned char)text.as.text[i]) * 0x100000001b3;
    for (int round = 0; round < 2; round++)
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static void add_hash(TrCall *call, TrValue *state, uint64_t hash)
{
    size_t count = (size_t)state[COUNT].as.integer;
    size_t size = state[HASHES].length;
    if (count < MOST_HASHES && count * sizeof hash == size)
        size = size ? 2 * size : sizeof hash;
    uint64_t *hashes = tr_buffer(call, &state[HASHES], size);
    if (!hashes || (count == MOST_HASHES && hash > hashes[count - 1]))
        return;
    size_t place = 0;
    for (size_t end = count; place < end;) {
        size_t middle = (place + end) / 2;
        if (hashes[middle] < hash)
            place = middle + 1;
        else
            end = middle;
    }
    if (place < count && hashes[place] == hash)
        return;
    count += count < MOST_HASHES;
    memmove(hashes + place + 1, hashes + place, (count - place - 1) * sizeof hash);
    hashes[place] = hash;
    state[COUNT] = tr_long((int64_t)count);
}

static void update(TrCall *call, TrValue *state, TrValue tuple)
{
    if (tr_field(tuple, 0).type != TR_NULL)
        add_hash(call, state, hash_text(tr_field(tuple, 0)));
}

static void merge(TrCall *call, TrValue *state, const TrValue *other)
{
    const uint64_t *hashes = (const void *)other[HASHES].as.text;
    for (int64_t i = 0; i < other[COUNT].as.integer; i++)
        add_hash(call, state, hashes[i]);
}

static TrValue finish(TrCall *call, const TrValue *state)
{
    (void)call;
    if (state[COUNT].as.integer < MOST_HASHES)
        return tr_long(state[COUNT].as.integer);
    const uint64_t *hashes = (const void *)state[HASHES].as.text;
    return tr_long((int64_t)((MOST_HASHES - 1) * 0x1p64 / (double)hashes[MOST_HASHES - 1]));
}

static const TrAggregate sketch = {
    .state_count = STATE_COUNT, .update = update, .merge = merge, .finish = finish
};

static const TrFunction functions[] = {
    { .name = "ApproxDistinct",
      .takes = "{(chararray)}",
      .returns = "long",
      .flags = TR_PURE | TR_READS_FIRST_FIELD | TR_BUFFERS,
      .aggregate = &sketch },
    { 0 },
};

TR_PLUGIN(.package = "com.example", .functions = functions)
