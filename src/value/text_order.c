#include "value/text_order.h"

#include "value/bag.h"
#include "value/reader.h"

#define NUMBERS "untyped numbers with different widths, minus signs or exponents "
#define REPAIR                                                                                     \
    "As text, 100 comes before 25, and -1 before -2. Declare or cast the field as a long or a "    \
    "double, or as a "                                                                             \
    "chararray if that order is meant."

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && ascii_is_digit(*at))
        at++;
    return at;
}

/* Text does not order negatives or exponents as numbers, even at one width. */
#define UNORDERED UINT64_C(1)

static const char *skip_sign(const char *at, const char *end)
{
    return at + (at < end && (*at == '-' || *at == '+'));
}

/* A bit for the width of an untyped decimal number, perhaps with UNORDERED; 0 for any other value.
 */
static inline uint64_t width_bits(Value value)
{
    if (value.type != TR_BYTEARRAY || value.length == 0)
        return 0;
    const char *end = value.as.text + value.length;
    const char *digits = skip_sign(value.as.text, end);
    const char *point = skip_digits(digits, end);
    const char *rest = point < end && *point == '.' ? skip_digits(point + 1, end) : point;
    if (point == digits && rest <= point + 1)
        return 0;
    const char *power = rest < end && (*rest | 0x20) == 'e' ? skip_sign(rest + 1, end) : end;
    if (rest < end && (power == end || skip_digits(power, end) < end))
        return 0;
    return UINT64_C(2) << size_min((size_t)(point - value.as.text), 62) |
           (rest < end || *value.as.text == '-' ? UNORDERED : 0);
}

void text_order_add(TextOrder *survey, Value key)
{
    if (key.type == TR_TUPLE)
        key = tr_field(key, 0);
    uint64_t bit = width_bits(key);
    survey->evidence.widths |= bit;
    if (!bit)
        survey->evidence.against += key.type != TR_NULL;
    else if (survey->numbers++ == 0)
        survey->first = key;
}

/* The cause names the field, since all keys of `BY *` share one place in the script. */
static Cause word_cause(Context *context, const char *name)
{
    Buffer *text = &context->scratch;
    text->length = 0;
    buffer_add_text(text, NUMBERS);
    if (name)
        buffer_printf(text, "in \"%s\" ", name);
    buffer_add_text(text, "were ordered as text");
    Cause cause = { .text = buffer_text(text), .hint = REPAIR };
    if (text->failed)
        error_no_memory(&context->error);
    return cause;
}

void text_order_suspect(Context *context, const TextOrder *survey, Span where, const char *name)
{
    Cause cause = word_cause(context, name);
    context_suspect(context, where, &cause, survey->numbers, survey->evidence, survey->first);
}

void text_order_check_bag(Context *context, Value bag, size_t field, Span where, const char *name)
{
    TextOrder survey = { 0 };
    BagReader reader = bag_read(bag);
    for (const Value *tuple; (tuple = tr_bag_next(&reader));)
        text_order_add(&survey, tr_field(*tuple, field));
    if (!evidence_proves(survey.evidence, survey.numbers))
        return;
    Cause cause = word_cause(context, name);
    context_count(context, where, &cause, survey.first);
}

void text_order_check_pair(Context *context, Value a, Value b, Span where)
{
    static const Cause cause = { .text = NUMBERS "were compared as text", .hint = REPAIR };
    uint64_t first = width_bits(a);
    uint64_t second = first ? width_bits(b) : 0;
    if (second && (first != second || (first & UNORDERED)))
        context_count(context, where, &cause, a);
}
