#include "common/json_values.h"

/* The slot of a hash table that holds the key's pair, counted from 1, or the empty one for it. */
static uint32_t *find_slot(uint32_t *slots, size_t mask, const TrValue *pairs, TrValue key)
{
    size_t at = json_key_hash(key) & mask;
    while (slots[at] && !json_same_key(pairs[2 * (size_t)(slots[at] - 1)], key))
        at = (at + 1) & mask;
    return &slots[at];
}

TrValue json_map(TrCall *call, JsonParser *parser, const JsonToken *object,
                 TrValue (*convert)(void *self, const JsonToken *value), void *self)
{
    size_t slot_count = 2;
    while (slot_count < 2 * (size_t)object->count)
        slot_count *= 2;
    size_t pairs_size = 2 * sizeof(TrValue) * object->count;
    TrValue *pairs = tr_alloc(call, pairs_size + slot_count * sizeof(uint32_t));
    if (!pairs)
        return tr_null();
    uint32_t *slots = memset((char *)pairs + pairs_size, 0, slot_count * sizeof(uint32_t));
    uint32_t count = 0;
    for (const JsonToken *key = object + 1; key < json_after(object); key = json_after(key + 1)) {
        TrValue text = json_token_text(call, parser, key);
        if (text.type == TR_NULL)
            return text;
        text.type = TR_CHARARRAY;
        TrValue value = convert(self, key + 1);
        uint32_t *slot = find_slot(slots, slot_count - 1, pairs, text);
        if (!*slot)
            *slot = ++count;
        TrValue *pair = &pairs[2 * (size_t)(*slot - 1)];
        pair[0] = text;
        pair[1] = value;
    }
    return (TrValue){ .type = TR_MAP, .length = count, .as.fields = pairs };
}
