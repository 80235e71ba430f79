/* tutorial.c - the functions of the query-log tutorial, which scripts know as tutorial.jar. */
#include <trotter/udf.h>

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unicase.h>
#include <unistr.h>

static TrValue trimmed(TrValue text)
{
    const unsigned char *bytes = (const unsigned char *)text.as.text;
    size_t start = 0;
    size_t end = text.length;
    while (start < end && bytes[start] <= ' ')
        start++;
    while (start < end && bytes[end - 1] <= ' ')
        end--;
    return tr_slice(text, start, end);
}

/* ---- NonURLDetector ---- */

static inline bool follows(TrValue text, size_t at, const char *word)
{
    size_t length = strlen(word);
    return at >= length && memcmp(text.as.text + at - length, word, length) == 0;
}

static TrValue is_not_url(TrCall *call, const TrValue *args)
{
    (void)call;
    TrValue query = trimmed(args[0]);
    if (query.type == TR_NULL || query.length == 0)
        return tr_boolean(false);
    static const bool is_mark[256] = { ['.'] = true, [':'] = true, ['|'] = true, [';'] = true };
    size_t scheme_end = strlen("http") + (query.as.text[0] == '"');
    for (size_t at = 0; at < query.length; at++) {
        unsigned char byte = (unsigned char)query.as.text[at];
        if (!is_mark[byte])
            continue;
        bool ends_scheme =
            follows(query, at, "https") || (at == scheme_end && follows(query, at, "http"));
        if (byte == '.' ? follows(query, at, "www") : ends_scheme)
            return tr_boolean(false);
    }
    return tr_boolean(true);
}

/* ---- ToLower and ExtractHour ---- */

/* Bytes that are not UTF-8 are kept as they are. */
static TrValue lower_unicode(TrCall *call, TrValue text)
{
    size_t room = 2 * (size_t)text.length; /* No character grows more in lower case. */
    uint8_t *lowered = tr_alloc(call, room);
    if (!lowered)
        return tr_null();
    size_t length = 0;
    const uint8_t *end = (const uint8_t *)text.as.text + text.length;
    for (const uint8_t *at = (const uint8_t *)text.as.text; at < end;) {
        const uint8_t *broken = u8_check(at, (size_t)(end - at));
        if (broken == at) {
            lowered[length++] = *at++;
            continue;
        }
        size_t sound = (size_t)((broken ? broken : end) - at);
        size_t added = room - length;
        if (!u8_tolower(at, sound, NULL, NULL, lowered + length, &added))
            return tr_fail(call, "out of memory");
        length += added;
        at += sound;
    }
    return tr_text(call, (const char *)lowered, length);
}

static TrValue to_lower(TrCall *call, const TrValue *args)
{
    TrValue text = trimmed(args[0]);
    unsigned seen = 0;
    bool has_capital = false;
    for (size_t i = 0; i < text.length; i++) {
        seen |= (unsigned char)text.as.text[i];
        has_capital |= (unsigned char)(text.as.text[i] - 'A') < 26;
    }
    if (seen >= 0x80)
        return lower_unicode(call, text);
    if (!has_capital)
        return text;
    char *lowered = tr_alloc(call, text.length);
    if (!lowered)
        return tr_null();
    for (size_t i = 0; i < text.length; i++)
        lowered[i] = (char)(text.as.text[i] | ((unsigned char)(text.as.text[i] - 'A') < 26) << 5);
    text.as.text = lowered;
    return text;
}

static size_t skip_characters(TrValue text, size_t at, size_t count)
{
    for (; count > 0 && at < text.length; count--) {
        ucs4_t character = (unsigned char)text.as.text[at];
        at += character < 0x80
                  ? 1
                  : u8_mbtouc(&character, (const uint8_t *)text.as.text + at, text.length - at);
    }
    return count > 0 ? SIZE_MAX : at;
}

static TrValue extract_hour(TrCall *call, const TrValue *args)
{
    size_t start = skip_characters(args[0], 0, 6);
    TrValue hour = tr_slice(args[0], start, skip_characters(args[0], start, 2));
    if (hour.type == TR_NULL)
        return tr_warn(call, "a time without an hour became null", args[0]);
    return hour;
}

/* ---- NGramGenerator ---- */

/* The phrases of one query so far, in an open hash table that is at most half full. */
typedef struct Phrases {
    TrCall *call;
    TrBagBuilder *bag;
    TrValue *slots;
    size_t mask;
} Phrases;

static inline bool is_word_byte(char byte)
{
    return (unsigned char)((byte | 0x20) - 'a') < 26 || (unsigned char)(byte - '0') < 10 ||
           byte == '_';
}

static inline uint64_t mix(uint64_t hash, uint64_t more)
{
    return (hash + more) * UINT64_C(0x9E3779B97F4A7C15);
}

static void add_phrase(Phrases *phrases, TrValue phrase, uint64_t hash)
{
    for (size_t i = hash >> 32;; i++) {
        TrValue *slot = &phrases->slots[i & phrases->mask];
        if (slot->type == TR_NULL) {
            *slot = phrase;
            tr_bag_add(phrases->call, phrases->bag, &phrase, 1);
            return;
        }
        if (slot->length == phrase.length &&
            memcmp(slot->as.text, phrase.as.text, phrase.length) == 0)
            return;
    }
}

/* Two words with one space between them, which is how most already stand in the query. */
static TrValue pair_of(TrCall *call, TrValue first, TrValue second)
{
    TrValue pair = first;
    pair.length = first.length + 1 + second.length;
    const char *gap = first.as.text + first.length;
    if (gap + 1 == second.as.text && *gap == ' ')
        return pair;
    char *joined = tr_alloc(call, pair.length);
    if (!joined)
        return first;
    memcpy(joined, first.as.text, first.length);
    joined[first.length] = ' ';
    memcpy(joined + first.length + 1, second.as.text, second.length);
    pair.as.text = joined;
    return pair;
}

static size_t count_words(TrValue query)
{
    size_t count = 0;
    bool in_word = false;
    for (size_t i = 0; i < query.length; i++) {
        count += is_word_byte(query.as.text[i]) & !in_word;
        in_word = is_word_byte(query.as.text[i]);
    }
    return count;
}

static TrValue ngrams(TrCall *call, const TrValue *args)
{
    TrValue query = args[0];
    TrValue few[32];
    size_t slot_count = 4;
    for (size_t words = count_words(query); slot_count < 4 * words;)
        slot_count *= 2;
    size_t size = slot_count * sizeof(TrValue);
    TrValue *slots = size <= sizeof few ? few : tr_alloc(call, size);
    if (!slots)
        return tr_null();
    Phrases phrases = { call, tr_bag_begin(call), memset(slots, 0, size), slot_count - 1 };

    TrValue previous = tr_null();
    uint64_t previous_hash = 0;
    for (size_t at = 0; at < query.length; at++) {
        size_t start = at;
        uint64_t hash = 0;
        for (; at < query.length && is_word_byte(query.as.text[at]); at++)
            hash = mix(hash, (uint64_t)query.as.text[at]);
        if (at == start)
            continue;
        TrValue word = tr_slice(query, start, at);
        add_phrase(&phrases, word, hash);
        if (previous.type != TR_NULL)
            add_phrase(&phrases, pair_of(call, previous, word), mix(previous_hash >> 1, hash));
        previous = word;
        previous_hash = hash;
    }
    return tr_bag_end(call, phrases.bag);
}

/* ---- ScoreGenerator ---- */

static TrValue count_of(TrCall *call, const TrValue *tuple)
{
    TrValue count = tr_field(*tuple, 2);
    return count.type == TR_LONG ? count : tr_cast(call, count, TR_LONG);
}

/* With n counts, their sum S and their squares' sum Q, a count c scores
 *
 *     (c - mean) / deviation = (n c - S) / sqrt(n Q - S S)
 *
 * All but the root and the division is exact, so a score of 2 is 2.0 in any order of the bag. */
static TrValue scores(TrCall *call, const TrValue *args)
{
    __int128 n = (__int128)tr_bag_size(call, args[0]);
    __int128 sum = 0;
    __int128 n_squares = 0;
    bool overflow = false;
    TrBagReader reader = tr_bag_read(call, args[0]);
    for (const TrValue *tuple; (tuple = tr_bag_next(&reader));) {
        TrValue count = count_of(call, tuple);
        if (count.type == TR_NULL)
            return tr_warn(call, "the scores of a bag with a null count became null", *tuple);
        sum += count.as.integer;
        overflow |= __builtin_add_overflow(n_squares, (__int128)count.as.integer * count.as.integer,
                                           &n_squares);
    }
    if (overflow || __builtin_mul_overflow(n_squares, n, &n_squares))
        return tr_fail(call, "the counts are too large to score exactly");
    __int128 spread = n_squares - sum * sum;

    TrBagBuilder *bag = tr_bag_begin(call);
    reader = tr_bag_read(call, args[0]);
    for (const TrValue *tuple; spread > 0 && (tuple = tr_bag_next(&reader));) {
        TrValue count = count_of(call, tuple);
        __int128 excess = n * count.as.integer - sum;
        if (excess <= 0)
            continue;
        TrValue fields[] = { tr_cast(call, tr_field(*tuple, 1), TR_CHARARRAY),
                             tr_double((double)excess / sqrt((double)spread)), count,
                             tr_double((double)sum / (double)n) };
        tr_bag_add(call, bag, fields, 4);
    }
    return tr_bag_end(call, bag);
}

/* A bag's name keeps its flattened fields apart from the row's, and a number keeps two calls in one
 * GENERATE apart from each other. */
static TrField numbered_result(TrCall *call)
{
    static atomic_uint calls;
    TrField result = *call->result;
    size_t room = strlen(result.name) + sizeof "_4294967295";
    char *name = tr_alloc(call, room);
    if (name)
        snprintf(name, room, "%s_%u", result.name, ++calls);
    result.name = name;
    return result;
}

static const TrFunction functions[] = {
    { .name = "NonURLDetector",
      .takes = "query:chararray",
      .returns = "boolean",
      .flags = TR_PURE,
      .eval = is_not_url,
      .summary = "Whether a query is neither null, blank nor a web address." },
    { .name = "ToLower",
      .takes = "chararray",
      .returns = "chararray",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = to_lower,
      .summary = "The text in lower case, trimmed." },
    { .name = "ExtractHour",
      .takes = "time:chararray",
      .returns = "chararray",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = extract_hour,
      .summary = "The HH of a time written YYMMDDHHMMSS." },
    { .name = "NGramGenerator",
      .takes = "query:chararray",
      .returns = "ngrams:{(ngram:chararray)}",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = ngrams,
      .schema = numbered_result,
      .summary = "The distinct words and pairs of adjacent words." },
    { .name = "ScoreGenerator",
      .takes = "bag",
      .returns = "scores:{(hour:chararray, score:double, count:long, mean:double)}",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = scores,
      .schema = numbered_result,
      .summary =
          "Of tuples (ngram, hour, count), each above the mean, with its distance from it in "
          "standard deviations." },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.tutorial", .functions = functions)
