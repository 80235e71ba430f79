/* json_values.h - turns parsed tokens into values. */
#pragma once

#include "common/json.h"

#include <trotter/udf.h>

/* A token's text as a bytearray. If it had escapes, it lasts until the next call. */
static inline TrValue json_token_bytes(JsonParser *parser, const JsonToken *token)
{
    size_t length = token->length;
    const char *text =
        token->kind == JSON_KIND_ESCAPED ? json_unescape(parser, token, &length) : token->text;
    return (TrValue){ .type = TR_BYTEARRAY, .length = (uint32_t)length, .as.text = text };
}

/* The same, but it lasts as a value does, and JSON's null is null. */
static inline TrValue json_token_text(TrCall *call, JsonParser *parser, const JsonToken *token)
{
    if (token->kind == JSON_KIND_NULL)
        return tr_null();
    TrValue text = json_token_bytes(parser, token);
    return token->kind == JSON_KIND_ESCAPED ? tr_bytes(call, text.as.text, text.length) : text;
}

static inline bool json_same_key(TrValue a, TrValue b)
{
    if (a.length != b.length)
        return false;
    /* Most keys are too short to be worth a call of memcmp. */
    size_t same = 0;
    while (same < a.length && a.as.text[same] == b.as.text[same])
        same++;
    return same == a.length;
}

static inline size_t json_key_hash(TrValue key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < key.length; i++)
        hash = (hash + (unsigned char)key.as.text[i] + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return hash >> 32;
}

/* An object as a map. A key that is repeated keeps its first place and its last value. */
TrValue json_map(TrCall *call, JsonParser *parser, const JsonToken *object,
                 TrValue (*convert)(void *self, const JsonToken *value), void *self);
