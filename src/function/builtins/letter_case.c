/* letter_case.c - upper and lower case, by Unicode's rules and in no locale. */
#include "function/builtins/text.h"
#include "function/builtins/utf8.h"
#include "function/call.h"

#include <stdlib.h>
#include <unicase.h>

typedef uint8_t *CaseMapping(const uint8_t *text, size_t length, const char *language,
                             uninorm_t form, uint8_t *room, size_t *result_length);

/* Changes the case of those among eight ASCII bytes that lie in the alphabet starting at `a`. */
static inline uint64_t flip_word(uint64_t word, char a)
{
    uint64_t from_a = word + EVERY_BYTE(0x80 - a);
    uint64_t past_z = word + EVERY_BYTE(0x80 - a - 26);
    return word ^ ((from_a & ~past_z & HIGH_BITS) >> 2);
}

static inline void flip_ascii(char *out, const char *in, size_t length, char a)
{
    if (length < 8) {
        for (size_t i = 0; i < length; i++)
            out[i] = (char)(in[i] ^ (((uint8_t)(in[i] - a) < 26) << 5));
        return;
    }
    for (size_t i = 0; i + 8 < length; i += 8)
        store64(out + i, flip_word(load64(in + i), a));
    store64(out + length - 8, flip_word(load64(in + length - 8), a));
}

static void add_mapped(Buffer *out, const uint8_t *text, size_t length, CaseMapping *mapping)
{
    size_t size = 3 * length; /* No mapping grows more, so the library need not allocate. */
    uint8_t *room = (uint8_t *)buffer_reserve(out, size);
    uint8_t *mapped = room ? mapping(text, length, NULL, NULL, room, &size) : NULL;
    if (mapped && mapped == room) {
        out->length += size;
    } else {
        out->failed = true;
        free(mapped);
    }
}

static Value map_unicode(Context *context, Value text, CaseMapping *mapping)
{
    Buffer *out = &context->scratch;
    out->length = 0;
    const uint8_t *at = (const uint8_t *)text.as.text;
    const uint8_t *end = at + text.length;
    while (at < end) {
        const uint8_t *broken = u8_check(at, (size_t)(end - at));
        const uint8_t *stop = broken ? broken : end;
        if (stop > at)
            add_mapped(out, at, (size_t)(stop - at), mapping);
        buffer_add(out, stop, broken != NULL);
        at = stop + (broken != NULL);
    }
    return context_take_scratch(context, TR_CHARARRAY);
}

static inline Value change_case(TrCall *call, Value text, char a, CaseMapping *mapping)
{
    Context *context = call_context(call);
    if (!text_is_ascii(text.as.text, text.length))
        return map_unicode(context, text, mapping);
    char *changed = context_alloc(context, text.length);
    if (!changed)
        return tr_null();
    flip_ascii(changed, text.as.text, text.length, a);
    return value_text(changed, text.length);
}

Value text_lower(TrCall *call, const Value *args)
{
    return change_case(call, args[0], 'A', u8_tolower);
}

Value text_upper(TrCall *call, const Value *args)
{
    return change_case(call, args[0], 'a', u8_toupper);
}

static Value change_first(TrCall *call, Value text, ucs4_t (*mapping)(ucs4_t))
{
    if (text.length == 0)
        return text;
    size_t rest = 0;
    ucs4_t first = text_next(text.as.text, text.length, &rest);
    if (mapping(first) == first)
        return text;
    Context *context = call_context(call);
    context->scratch.length = 0;
    buffer_add_character(&context->scratch, mapping(first));
    buffer_add(&context->scratch, text.as.text + rest, text.length - rest);
    return context_take_scratch(context, TR_CHARARRAY);
}

Value text_lower_first(TrCall *call, const Value *args)
{
    return change_first(call, args[0], uc_tolower);
}

Value text_upper_first(TrCall *call, const Value *args)
{
    return change_first(call, args[0], uc_toupper);
}

/* Character by character, as Java does it. A broken byte equals only itself. */
static ucs4_t next_folded(Value text, size_t *at)
{
    size_t start = *at;
    ucs4_t character = text_next(text.as.text, text.length, at);
    if (character < 0x80)
        return character - 'A' < 26 ? character | 0x20 : character;
    if (character != REPLACEMENT_CHARACTER)
        return uc_tolower(uc_toupper(character));
    *at = start + 1;
    return LAST_CHARACTER + (uint8_t)text.as.text[start];
}

Value text_equals_ignoring_case(TrCall *call, const Value *args)
{
    (void)call;
    size_t left = 0;
    size_t right = 0;
    while (left < args[0].length && right < args[1].length) {
        if (next_folded(args[0], &left) != next_folded(args[1], &right))
            return tr_boolean(false);
    }
    return tr_boolean(left == args[0].length && right == args[1].length);
}
