/* text.c - joining, cutting, trimming and searching text. Results are slices wherever they can be.
 */
#include "function/builtins/text.h"

#include "function/builtins/builtins.h"
#include "function/builtins/utf8.h"
#include "function/call.h"

static Value concatenate(TrCall *call, const Value *args)
{
    size_t length = 0;
    for (size_t i = 0; i < call->arg_count; i++)
        length += args[i].length;
    if (length > LONGEST_TEXT)
        return tr_fail(call, "the result is longer than the limit of %zu MiB", LONGEST_TEXT / MIB);
    char *joined = context_alloc(call_context(call), length);
    if (!joined)
        return tr_null();
    char *end = joined;
    for (size_t i = 0; i < call->arg_count; i++) {
        bytes_copy(end, args[i].as.text, args[i].length);
        end += args[i].length;
    }
    return value_bytes(call->result->type, joined, length);
}

/* ---- Positions ---- */

/* A position in UTF-16 units, as a byte offset. */
typedef struct Place {
    size_t offset;
    bool splits_pair; /* It lies in the middle of the four-byte character before `offset`. */
    bool past_end;
} Place;

static inline Place place_of(Value text, size_t units)
{
    size_t most = size_min(units, text.length);
    if (text_is_ascii(text.as.text, most))
        return (Place){ .offset = most, .past_end = units > most };
    size_t at = 0;
    size_t passed = 0;
    while (passed < units && at < text.length)
        passed += character_units(text_next(text.as.text, text.length, &at));
    return (Place){ .offset = at, .splits_pair = passed > units, .past_end = passed < units };
}

/* Half a character prints as a question mark in Java. */
static Value cut_through_pair(Context *context, Value text, Place start, Place stop)
{
    Buffer *out = &context->scratch;
    out->length = 0;
    buffer_add(out, "?", start.splits_pair);
    buffer_add(out, text.as.text + start.offset,
               stop.offset - start.offset - (stop.splits_pair ? 4 : 0));
    buffer_add(out, "?", stop.splits_pair);
    return context_take_scratch(context, TR_CHARARRAY);
}

static Value substring(TrCall *call, const Value *args)
{
    Value text = args[0];
    int64_t from = args[1].as.integer;
    int64_t to = args[2].as.integer;
    if (from >= 0 && from <= to && to <= text.length && text_is_ascii(text.as.text, (size_t)to))
        return value_text(text.as.text + from, (size_t)(to - from));
    Place start = place_of(text, (size_t)from);
    if (from < 0 || from > to || start.past_end)
        return tr_warn(call, "a substring that lies outside its text became null", text);
    Place stop = place_of(text, (size_t)to);
    if (from < to && (start.splits_pair || stop.splits_pair))
        return cut_through_pair(call_context(call), text, start, stop);
    return tr_slice(text, start.offset, stop.offset);
}

static Value index_of(TrCall *call, const Value *args)
{
    Value text = args[0];
    Value sought = args[1];
    int64_t from = call->arg_count > 2 && args[2].as.integer > 0 ? args[2].as.integer : 0;
    size_t offset = place_of(text, (size_t)from).offset;
    if (sought.length) {
        const char *found =
            text_find(text.as.text + offset, text.length - offset, sought.as.text, sought.length);
        if (!found)
            return tr_int(-1);
        offset = (size_t)(found - text.as.text);
    }
    return tr_int((int32_t)text_units(text.as.text, offset));
}

static bool occurs_at(Value text, size_t offset, Value sought)
{
    return bytes_compare(text.as.text + offset, sought.length, sought.as.text, sought.length) == 0;
}

static Value last_index_of(TrCall *call, const Value *args)
{
    (void)call;
    Value text = args[0];
    Value sought = args[1];
    for (int64_t at = (int64_t)text.length - sought.length; at >= 0; at--) {
        if (!sought.length ||
            (text.as.text[at] == sought.as.text[0] && occurs_at(text, (size_t)at, sought)))
            return tr_int((int32_t)text_units(text.as.text, (size_t)at));
    }
    return tr_int(-1);
}

static Value starts_with(TrCall *call, const Value *args)
{
    (void)call;
    return tr_boolean(args[1].length <= args[0].length && occurs_at(args[0], 0, args[1]));
}

static Value ends_with(TrCall *call, const Value *args)
{
    (void)call;
    return tr_boolean(args[1].length <= args[0].length &&
                      occurs_at(args[0], args[0].length - args[1].length, args[1]));
}

/* ---- Trimming ---- */

typedef struct Trim {
    bool left;
    bool right;
    uint8_t lowest; /* The bytes from this one up to the space go. */
} Trim;

static const Trim both_ends = { true, true, 0 };
static const Trim left_end = { true, false, ' ' };
static const Trim right_end = { false, true, ' ' };

static Value trim(TrCall *call, const Value *args)
{
    const Trim *how = call->data;
    const uint8_t *bytes = (const uint8_t *)args[0].as.text;
    size_t start = 0;
    size_t end = args[0].length;
    while (how->left && start < end && bytes[start] <= ' ' && bytes[start] >= how->lowest)
        start++;
    while (how->right && start < end && bytes[end - 1] <= ' ' && bytes[end - 1] >= how->lowest)
        end--;
    return tr_slice(args[0], start, end);
}

/* ---- The table ---- */

const TrFunction text_functions[] = {
    { PURE_FUNCTION("CONCAT", "chararray...", "chararray", concatenate),
      .summary = "The arguments end to end." },
    { PURE_FUNCTION("CONCAT", "bytearray...", "bytearray", concatenate) },
    { PURE_FUNCTION("ENDSWITH", "text:chararray, end:chararray", "boolean", ends_with),
      .summary = "Whether the text ends with the other." },
    { PURE_FUNCTION("EqualsIgnoreCase", "chararray, chararray", "boolean",
                    text_equals_ignoring_case),
      .summary = "Whether the two are equal, letter case aside." },
    { PURE_FUNCTION("INDEXOF", "text:chararray, sought:chararray, from:int?", "int", index_of),
      .summary = "The position of the first occurrence, or -1." },
    { PURE_FUNCTION("LAST_INDEX_OF", "text:chararray, sought:chararray", "int", last_index_of),
      .summary = "The position of the last occurrence, or -1." },
    { PURE_FUNCTION("LCFIRST", "chararray", "chararray", text_lower_first),
      .summary = "The text with its first character in lower case." },
    { PURE_FUNCTION("LOWER", "chararray", "chararray", text_lower),
      .summary = "The text in lower case." },
    { PURE_FUNCTION("LTRIM", "chararray", "chararray", trim), .data = &left_end,
      .summary = "The text without its leading spaces." },
    { PURE_FUNCTION("RTRIM", "chararray", "chararray", trim), .data = &right_end,
      .summary = "The text without its trailing spaces." },
    { PURE_FUNCTION("SPRINTF", "format:chararray, any?...", "chararray", text_format),
      .open = format_open, .close = format_close,
      .summary = "The values laid out as by Java's Formatter, which rounds half up." },
    { PURE_FUNCTION("STARTSWITH", "text:chararray, start:chararray", "boolean", starts_with),
      .summary = "Whether the text starts with the other." },
    { COUNTING_FUNCTION("SUBSTRING", "text:chararray, start:int, stop:int", "chararray", substring),
      .summary = "The part from start up to stop, or to the end if that comes first; null when "
                 "start is outside the text or past stop." },
    { .name = "TOKENIZE",
      .takes = "text:chararray, separators:chararray?",
      .returns = "bag_of_tokenTuples:{tuple_of_tokens:(token:chararray)}",
      .flags = TR_PURE,
      .eval = tokenize,
      .schema = tokenize_schema,
      .open = tokenize_open,
      .summary = "The words between any of the separators: by default the space, double quote, "
                 "comma, parentheses and star." },
    { PURE_FUNCTION("TRIM", "chararray", "chararray", trim), .data = &both_ends,
      .summary = "The text without spaces and control characters at either end." },
    { PURE_FUNCTION("UCFIRST", "chararray", "chararray", text_upper_first),
      .summary = "The text with its first character in upper case." },
    { PURE_FUNCTION("UPPER", "chararray", "chararray", text_upper),
      .summary = "The text in upper case; it may grow longer." },
    { 0 },
};
