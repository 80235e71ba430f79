/* strings.c - the text functions that the builtins lack. */
#include "functions.h"

#include <math.h>

void is_number_open(TrCall *call)
{
    const NumberForm *form = call->data;
    call->state = tr_regex(call, tr_string(call, form->pattern), true);
}

TrValue is_number(TrCall *call, const TrValue *args)
{
    const NumberForm *form = call->data;
    TrValue text = printed(call, args[0]);
    if (tr_regex_groups(call, call->state, text).type == TR_NULL)
        return tr_boolean(false);
    if (!form->largest)
        return tr_boolean(true);
    const char *digits = tr_c_string(call, text);
    bool negative = digits[0] == '-';
    return tr_boolean(strtoull(digits + negative, NULL, 10) <= form->largest + negative);
}

/* The starting value is piggybank's own, and its bytes are signed. */
TrValue hash_fnv(TrCall *call, const TrValue *args)
{
    uint32_t hash = 33554467;
    for (size_t i = 0; i < args[0].length; i++)
        hash = hash * 16777619U ^ (uint32_t)(int8_t)args[0].as.text[i];
    int64_t magnitude = llabs((int32_t)hash);
    int64_t modulus = call->arg_count > 1 ? args[1].as.integer : 0;
    return tr_long(modulus > 0 ? magnitude % modulus : magnitude);
}

TrValue text_length(TrCall *call, const TrValue *args)
{
    return tr_int((int32_t)tr_invoke(call, "SIZE", "chararray", args).as.integer);
}

TrValue regex_match(TrCall *call, const TrValue *args)
{
    return tr_int((int32_t)tr_invoke(call, "MATCHES", "chararray, chararray", args).as.integer);
}

TrValue replace_multi(TrCall *call, const TrValue *args)
{
    TrValue text = args[0];
    if (tr_invoke(call, "TRIM", "chararray", &text).length == 0)
        return text;
    for (size_t i = 0; i < args[1].length; i++) {
        const TrValue *pair = &args[1].as.fields[2 * i];
        TrValue step[] = { text, pair[0], tr_cast(call, pair[1], TR_CHARARRAY) };
        text = tr_invoke(call, "REPLACE", "chararray, chararray, chararray", step);
    }
    return text;
}

TrValue reverse_text(TrCall *call, const TrValue *args)
{
    const char *text = args[0].as.text;
    size_t length = args[0].length;
    char *reversed = tr_alloc(call, length);
    if (!reversed)
        return tr_null();
    for (size_t start = 0, end; start < length; start = end) {
        bool is_lead = (text[start] & 0xC0) == 0xC0;
        for (end = start + 1; is_lead && end < length && (text[end] & 0xC0) == 0x80;)
            end++;
        memcpy(reversed + length - end, text + start, end - start);
    }
    return (TrValue){ .type = TR_CHARARRAY, .length = args[0].length, .as.text = reversed };
}

static TrValue substring(TrCall *call, TrValue text, double from, double to)
{
    TrValue args[] = { text, tr_int((int32_t)from), tr_int((int32_t)to) };
    return tr_invoke(call, "SUBSTRING", "chararray, int, int", args);
}

TrValue stuff(TrCall *call, const TrValue *args)
{
    if (args[0].type == TR_NULL || args[1].type == TR_NULL || args[2].type == TR_NULL)
        return tr_null();
    double size = (double)text_length(call, args).as.integer;
    double start = trunc(args[1].as.real);
    double length = trunc(args[2].as.real);
    if (!(start >= 0 && start < size))
        return tr_fail(call, "the start %.0f lies outside a text of %.0f characters", start, size);
    if (!(length >= 0))
        return tr_fail(call, "the length %.0f is negative", length);
    /* Piggybank puts the new text in place of something, and never in place of nothing. */
    if (length == 0)
        return args[0];
    TrValue parts[] = { substring(call, args[0], 0, start), printed(call, args[3]),
                        substring(call, args[0], fmin(start + length, size), size) };
    return tr_invoke(call, "CONCAT", "chararray, chararray, chararray", parts);
}
