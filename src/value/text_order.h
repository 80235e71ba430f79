/* text_order.h - noticing untyped numbers that are ordered as text, so that 100 comes before 25.
 * That happens where their widths differ, a width being the length of all before the point, and
 * with negatives and exponents. A few numbers among more words are taken for words. `name` is the
 * key's, or NULL. */
#pragma once

#include "runtime/context.h"
#include "value/schema.h"

/* What has been seen of one key. Zeroed, it is empty. */
typedef struct TextOrder {
    uint64_t numbers;
    Value first; /* The first of those numbers; lent. */
    Evidence evidence;
} TextOrder;

/* Whether a key of this type is untyped. Of a row without a schema, the first field is looked at.
 */
static inline bool text_order_applies(const Field *key)
{
    return key->type == TR_BYTEARRAY || (key->type == TR_TUPLE && !key->fields);
}

void text_order_add(TextOrder *survey, Value key);
/* Adds what one thread has seen of an ORDER's key to a provisional warning; see context_settle. */
void text_order_suspect(Context *context, const TextOrder *survey, Span where, const char *name);

/* These see all the values that are ordered, so they warn at once. */
void text_order_check_bag(Context *context, Value bag, size_t field, Span where, const char *name);
void text_order_check_pair(Context *context, Value a, Value b, Span where);
