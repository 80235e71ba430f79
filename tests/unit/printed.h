/* printed.h - for tests that state their values as text. */
#ifndef TROTTER_TESTS_PRINTED_H
#define TROTTER_TESTS_PRINTED_H

#include "support.h"
#include "value/cast.h"
#include "value/print.h"

#include <stdlib.h>

/* The text as a field that was just loaded. It has a block to itself and no NUL, so that a
 * sanitizer sees any read past its end. */
static inline Value loaded(const char *text, size_t length)
{
    char *copy = malloc(size_max(length, 1));
    ck_assert(copy && arena_defer(&test_context()->arena, free, copy));
    bytes_copy(copy, text, length);
    return value_bytes(TR_BYTEARRAY, copy, length);
}

static inline Value cast_one(const char *type, Value value)
{
    Context *context = test_context();
    Field field;
    ck_assert(field_parse(type, &context->arena, &field, &context->error));
    const uint16_t row = 0;
    column_cast(context, &value, &row, 1, &field, NOWHERE, false, &value);
    return value;
}

/* `type` is written as in a script. A number in a scan's block is read in another way, and must
 * come out the same with digits on both sides of it. */
static inline Value cast_to(const char *type, Value value)
{
    Value cast = cast_one(type, value);
    char block[96];
    if (value.type != TR_BYTEARRAY || value.length > 32 || type_has_pointer(cast.type))
        return cast;
    memset(block, '7', sizeof block);
    bytes_copy(block + 32, value.as.text, value.length);
    Context *context = test_context();
    context->block = block;
    context->block_length = sizeof block;
    Value in_block = cast_one(type, value_bytes(TR_BYTEARRAY, block + 32, value.length));
    context->block_length = 0;
    ck_assert(in_block.type == cast.type && in_block.as.integer == cast.as.integer);
    return cast;
}

static inline Value loaded_as(const char *type, const char *text)
{
    return cast_to(type, loaded(text, strlen(text)));
}

/* Lasts until the context is next used. */
static inline const char *printed(Value value)
{
    Buffer *out = &test_context()->scratch;
    out->length = 0;
    value_print(out, value);
    return value.type == TR_NULL ? "null" : buffer_text(out);
}

#endif
