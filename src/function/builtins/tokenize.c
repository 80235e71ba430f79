/* tokenize.c - TOKENIZE. */
#include "function/builtins/column.h"
#include "function/builtins/text.h"
#include "function/builtins/utf8.h"
#include "function/call.h"

#define USUAL_SEPARATORS " \",()*"

/* A table for the latest separators that were short and ASCII. */
typedef struct Separators {
    char text[128];
    size_t length;
    bool has[256];
} Separators;

Field tokenize_schema(TrCall *call)
{
    Field result = *call->result;
    const char *source = call->params[0].name ? call->params[0].name : "null";
    result.name = tr_c_string(call, tr_printf(call, "%s_from_%s", result.name, source));
    return result;
}

void tokenize_open(TrCall *call)
{
    call->state = tr_alloc(call, sizeof(Separators));
    if (call->state)
        *(Separators *)call->state = (Separators){ .length = 0 };
}

static bool tabulate(Separators *table, Value separators)
{
    if (bytes_compare(table->text, table->length, separators.as.text, separators.length) == 0)
        return true;
    if (separators.length > sizeof table->text ||
        !text_is_ascii(separators.as.text, separators.length))
        return false;
    *table = (Separators){ .length = separators.length };
    bytes_copy(table->text, separators.as.text, separators.length);
    for (size_t i = 0; i < table->length; i++)
        table->has[(uint8_t)table->text[i]] = true;
    return true;
}

/* Finds where words start and end from a mask of 64 bytes at a time, which spares the processor a
 * wrong guess at each of them. */
static void split_by_table(ColumnBag *words, Value text, const Separators *table)
{
    const uint8_t *bytes = (const uint8_t *)text.as.text;
    size_t start = 0;
    uint64_t in_word = 0;
    for (size_t base = 0; base < text.length; base += 64) {
        uint64_t separators = UINT64_MAX;
#pragma GCC unroll 8
        for (size_t i = size_min(64, text.length - base); i > 0; i--)
            separators = 2 * separators + table->has[bytes[base + i - 1]];
        uint64_t after_letter = ~separators << 1 | in_word;
        uint64_t starts = ~separators & ~after_letter;
        for (uint64_t ends = separators & after_letter; ends; ends &= ends - 1) {
            if (!in_word) {
                start = base + (size_t)__builtin_ctzll(starts);
                starts &= starts - 1;
            }
            in_word = 0;
            size_t end = base + (size_t)__builtin_ctzll(ends);
            column_add(words, value_text(text.as.text + start, end - start));
        }
        if (starts)
            start = base + (size_t)__builtin_ctzll(starts);
        in_word = ~separators >> 63;
    }
    if (in_word)
        column_add(words, value_text(text.as.text + start, text.length - start));
}

static bool is_among(Value separators, Value character)
{
    for (size_t at = 0; at < separators.length;) {
        size_t start = at;
        text_next(separators.as.text, separators.length, &at);
        if (at - start == character.length &&
            memcmp(separators.as.text + start, character.as.text, character.length) == 0)
            return true;
    }
    return false;
}

static void split_by_characters(ColumnBag *words, Value text, Value separators)
{
    size_t start = 0;
    for (size_t at = 0; at < text.length;) {
        size_t here = at;
        text_next(text.as.text, text.length, &at);
        if (!is_among(separators, tr_slice(text, here, at)))
            continue;
        if (here > start)
            column_add(words, tr_slice(text, start, here));
        start = at;
    }
    if (text.length > start)
        column_add(words, tr_slice(text, start, text.length));
}

Value tokenize(TrCall *call, const Value *args)
{
    if (args[0].type == TR_NULL)
        return tr_null();
    Value separators = call->arg_count > 1 && args[1].type != TR_NULL
                           ? args[1]
                           : value_text(USUAL_SEPARATORS, strlen(USUAL_SEPARATORS));
    ColumnBag words;
    column_begin(&words, call_context(call));
    if (tabulate(call->state, separators))
        split_by_table(&words, args[0], call->state);
    else
        split_by_characters(&words, args[0], separators);
    return column_end(&words);
}
