/* patterns.c - the functions whose second argument is a regular expression. */
#include "function/builtins/builtins.h"
#include "function/builtins/column.h"
#include "function/call.h"
#include "function/regex/regex.h"
#include "value/reader.h"

/* A row's `data`. */
typedef struct Manner {
    RegexUse use;
    bool has_option; /* The first option says whether a match must cover the text. */
    bool lenient;    /* A malformed pattern gives null rather than an error. */
} Manner;

static const Manner testing = { .use = REGEX_TEST };
static const Manner searching = { .use = REGEX_FIND };
static const Manner extracting = { .use = REGEX_FIND, .has_option = true };
static const Manner extracting_all = { .use = REGEX_WHOLE, .has_option = true };
static const Manner forgiving = { .use = REGEX_FIND, .lenient = true };

/* An instance keeps the latest pattern compiled. */
typedef struct Latest {
    RegexUse use;
    bool known;
    Buffer pattern;
    Regex *regex; /* NULL when the pattern is malformed. */
} Latest;

static void pattern_open(TrCall *call)
{
    const Manner *manner = call->data;
    Latest *latest = call->state = tr_alloc(call, sizeof *latest);
    if (!latest)
        return;
    *latest = (Latest){ .use = manner->use };
    if (manner->has_option && call->option_count)
        latest->use = option_is_true(call, 0, false) ? REGEX_WHOLE : REGEX_FIND;
}

static void pattern_close(TrCall *call)
{
    Latest *latest = call->state;
    regex_free(latest->regex);
    buffer_free(&latest->pattern);
}

static void recompile(TrCall *call, Latest *latest, Value pattern)
{
    const Manner *manner = call->data;
    Error err = { 0 };
    regex_free(latest->regex);
    latest->regex = regex_new(pattern, latest->use, &err);
    latest->pattern.length = 0;
    buffer_add(&latest->pattern, pattern.as.text, pattern.length);
    latest->known = !latest->pattern.failed;
    if (!latest->known)
        error_no_memory(&call_context(call)->error);
    else if (!latest->regex && !(manner->lenient && err.kind == ERROR_SCRIPT))
        tr_fail(call, "%s", err.message);
}

/* NULL when the result is to be null. */
static inline Regex *compiled(TrCall *call, Value pattern)
{
    Latest *latest = call->state;
    Context *context = call_context(call);
    if (!latest->known || bytes_compare(latest->pattern.bytes, latest->pattern.length,
                                        pattern.as.text, pattern.length) != 0)
        recompile(call, latest, pattern);
    if (context_failed(context))
        return NULL;
    if (!latest->regex)
        tr_warn(call, "a malformed regular expression gave null", pattern);
    return latest->regex;
}

static inline Regex *start(TrCall *call, Value text, Value pattern)
{
    Regex *regex = compiled(call, pattern);
    return regex && regex_start(regex, text, &call_context(call)->error) ? regex : NULL;
}

static bool next(TrCall *call, Regex *regex)
{
    return regex && regex_next(regex, &call_context(call)->error);
}

/* ---- Matching and extracting ---- */

static bool is_same_slice(Value a, Value b)
{
    return a.as.text == b.as.text && a.length == b.length;
}

/* Texts from a file's dictionary recur at one address, so a row may take an earlier row's result.
 */
static void matches(TrCall *call, const Value *args, size_t rows, Value *results)
{
    Context *context = call_context(call);
    uint16_t recent[256] = { 0 }; /* Rows, by a hash of that address. */
    for (size_t r = 0; r < rows && !context_failed(context); r++) {
        Value text = args[2 * r], pattern = args[2 * r + 1];
        uint16_t *slot = &recent[(uintptr_t)text.as.text * UINT64_C(0x9E3779B97F4A7C15) >> 56];
        size_t earlier = *slot;
        if (earlier < r && is_same_slice(args[2 * earlier], text) &&
            is_same_slice(args[2 * earlier + 1], pattern)) {
            results[r] = results[earlier];
            continue;
        }
        Regex *regex = compiled(call, pattern);
        results[r] = tr_boolean(regex && regex_test(regex, text, &context->error));
        *slot = (uint16_t)r;
    }
}

static Value extract(TrCall *call, const Value *args)
{
    Regex *regex = start(call, args[0], args[1]);
    return next(call, regex) ? regex_group(regex, (size_t)args[2].as.integer) : tr_null();
}

static Value extract_all(TrCall *call, const Value *args)
{
    Regex *regex = start(call, args[0], args[1]);
    if (!next(call, regex))
        return tr_null();
    size_t count = regex_group_count(regex);
    Value *groups = context_cells(call_context(call), count);
    if (!groups)
        return tr_null();
    for (size_t i = 0; i < count; i++)
        groups[i] = regex_group(regex, i + 1);
    return value_tuple(groups, count);
}

static Value search(TrCall *call, const Value *args)
{
    Regex *regex = start(call, args[0], args[1]);
    if (!next(call, regex))
        return tr_null();
    ColumnBag found;
    column_begin(&found, call_context(call));
    do
        column_add(&found, regex_group(regex, size_min(1, regex_group_count(regex))));
    while (next(call, regex));
    return column_end(&found);
}

/* ---- Replacing ---- */

/* Reads what follows a $: {name}, or as many digits as name a group. Below zero if it names none.
 */
static int read_reference(const Regex *regex, const char **at, const char *end)
{
    const char *name = *at + 1;
    if (*at < end && **at == '{') {
        const char *close = memchr(name, '}', (size_t)(end - name));
        *at = close ? close + 1 : end;
        return close ? regex_group_number(regex, name, (size_t)(close - name)) : -1;
    }
    int group = -1;
    for (int longer = 0; *at < end && ascii_is_digit(**at); ++*at) {
        longer = 10 * longer + (**at - '0');
        if ((size_t)longer > regex_group_count(regex))
            break;
        group = longer;
    }
    return group;
}

static bool add_replacement(Buffer *out, const Regex *regex, Value replacement)
{
    const char *end = replacement.as.text + replacement.length;
    for (const char *at = replacement.as.text; at < end;) {
        char byte = *at++;
        if (byte == '$') {
            int group = read_reference(regex, &at, end);
            if (group < 0)
                return false;
            Value text = regex_group(regex, (size_t)group);
            buffer_add(out, text.as.text, text.length);
        } else if (byte == '\\' && at == end) {
            return false;
        } else {
            buffer_add_byte(out, byte == '\\' ? *at++ : byte);
        }
    }
    return true;
}

static Value replace(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    Regex *regex = start(call, args[0], args[1]);
    if (!next(call, regex))
        return regex ? args[0] : tr_null();
    Buffer *out = &context->scratch;
    out->length = 0;
    const char *rest = args[0].as.text;
    do {
        Value match = regex_group(regex, 0);
        if (args[0].length) {
            buffer_add(out, rest, (size_t)(match.as.text - rest));
            rest = match.as.text + match.length;
        }
        if (!add_replacement(out, regex, args[2]))
            return tr_warn(call, "a replacement with a stray $ or \\ gave null", args[2]);
    } while (out->length <= LONGEST_TEXT && next(call, regex));
    buffer_add(out, rest, args[0].length - (size_t)(rest - args[0].as.text));
    return context_take_scratch(context, TR_CHARARRAY);
}

/* ---- Splitting ---- */

typedef struct SplitParts {
    ColumnBag *bag; /* Where they go, or when this is NULL, */
    Buffer *cells;  /* here. */
    bool drops_trailing;
    size_t held; /* Empty parts that may yet turn out to be trailing. */
} SplitParts;

static inline void put_part(SplitParts *parts, Value part)
{
    if (parts->bag)
        column_add(parts->bag, part);
    else
        buffer_add(parts->cells, &part, sizeof part);
}

static inline void add_part(SplitParts *parts, Value part)
{
    if (part.length == 0 && parts->drops_trailing) {
        parts->held++;
        return;
    }
    for (; parts->held; parts->held--)
        put_part(parts, value_text("", 0));
    put_part(parts, part);
}

/* As Java's String.split. False when the result is to be null. */
static bool split(TrCall *call, const Value *args, SplitParts *parts)
{
    Value text = args[0];
    Regex *regex = start(call, text, call->arg_count > 1 ? args[1] : value_text("\\s", 2));
    if (!regex)
        return false;
    int64_t limit = call->arg_count > 2 ? args[2].as.integer : 0;
    parts->drops_trailing = limit == 0 && text.length > 0;
    if (parts->cells)
        parts->cells->length = 0;
    size_t rest = 0;
    for (int64_t count = 1; count != limit && text.length && next(call, regex);) {
        Value match = regex_group(regex, 0);
        size_t offset = (size_t)(match.as.text - text.as.text);
        if (offset + match.length == 0)
            continue;
        add_part(parts, tr_slice(text, rest, offset));
        rest = offset + match.length;
        count++;
    }
    add_part(parts, tr_slice(text, rest, text.length));
    return true;
}

static Value split_to_tuple(TrCall *call, const Value *args)
{
    Context *context = call_context(call);
    SplitParts parts = { .cells = &context->scratch };
    if (!split(call, args, &parts))
        return tr_null();
    Value cells = context_take_scratch(context, TR_BYTEARRAY);
    return cells.type == TR_NULL ? cells
                                 : value_tuple(cells.as.fields, cells.length / sizeof(Value));
}

static Value split_to_bag(TrCall *call, const Value *args)
{
    ColumnBag column;
    column_begin(&column, call_context(call));
    SplitParts parts = { .bag = &column };
    return split(call, args, &parts) ? column_end(&column) : tr_null();
}

/* ---- The table ---- */

#define PATTERN_ROW(function, params, result, how, manner, its_flags)                              \
    .name = (function), .takes = "text:chararray, pattern:chararray" params, .returns = (result),  \
    .flags = (its_flags), .eval = (how), .open = pattern_open, .close = pattern_close,             \
    .data = &(manner)
#define PATTERN_FUNCTION(...) PATTERN_ROW(__VA_ARGS__, PURE_ON_VALUES)
#define FORGIVING_FUNCTION(...) PATTERN_ROW(__VA_ARGS__, forgiving, COUNTING_ON_VALUES)

const TrFunction pattern_functions[] = {
    { PATTERN_FUNCTION("MATCHES", "", "boolean", NULL, testing), .eval_rows = matches,
      .summary = "Whether the pattern matches the whole text. Scripts write it as an operator." },
    { PATTERN_FUNCTION("REGEX_EXTRACT", ", group:int", "chararray", extract, extracting),
      .summary = "A group of the first match, or null. With the option 'true' the whole text must "
                 "match." },
    { PATTERN_FUNCTION("REGEX_EXTRACT_ALL", "", "tuple", extract_all, extracting_all),
      .summary = "All the groups, or null unless the whole text matches. With the option 'false' "
                 "a part will do." },
    { PATTERN_FUNCTION("REGEX_SEARCH", "", "{(match:chararray)}", search, searching),
      .summary = "The first group of every match, or null when there is no match." },
    { FORGIVING_FUNCTION("REPLACE", ", replacement:chararray", "chararray", replace),
      .summary = "The text with every match replaced; `$1` and `${name}` stand for groups." },
    { FORGIVING_FUNCTION("STRSPLIT", "?, limit:int?", "tuple", split_to_tuple),
      .summary = "The parts between matches, by default of one blank. A positive limit caps their "
                 "number; with 0 or none, trailing empty parts are dropped." },
    { FORGIVING_FUNCTION("STRSPLITTOBAG", "?, limit:int?", "bag", split_to_bag),
      .summary = "As STRSPLIT, with a tuple for each part." },
    { 0 },
};
