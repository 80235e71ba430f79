#include "function/regex/regex.h"

#include "function/builtins/utf8.h"
#include "function/regex/lookbehind.h"
#include "function/regex/translate.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    SHOWN_PATTERN = 200, /* The bytes of a pattern that a message quotes. */
};

struct Regex {
    char shown[SHOWN_PATTERN + 1];
    bool at_start; /* A match must begin where the text does, */
    bool at_end;   /* and end where it does. */
    /* For a test, the pattern without a .* at either end, which decides the same on a text with no
     * line end: 36 ns rather than 310 for .*word.* on 90 bytes. */
    Regex *trimmed;
    Buffer literal;   /* A pattern that is a fixed text needs no `code`. */
    pcre2_code *code; /* With the next three. */
    pcre2_match_data *match;
    pcre2_match_context *limits;
    pcre2_jit_stack *stack; /* NULL until the machine's stack proves too small. */
    bool compiled_to_machine_code;
    size_t lookbehind_ends[DEEPEST_PATTERN + 1];
    uint32_t group_count;
    size_t *bounds; /* Two offsets in `subject` for each group. */
    size_t literal_bounds[2];

    Value text;
    const char *subject; /* The text, or if that is not UTF-8 a repaired copy. */
    size_t length;
    size_t from;      /* Where the next search starts. */
    bool after_empty; /* An empty match has been found there. */
    Buffer repaired;
    Buffer origins; /* For each offset in the repaired copy, a uint32_t offset in the text. */
};

/* ---- Compiling ---- */

static bool refuse(const Regex *regex, bool malformed, const char *why, Error *err)
{
    return error_set(err, malformed ? ERROR_SCRIPT : ERROR_RUN, NOWHERE,
                     "the regular expression \"%s\" %s: %s", regex->shown,
                     malformed ? "is malformed" : "cannot be run", why);
}

static bool refuse_as_pcre2_did(const Regex *regex, int code, Error *err)
{
    if (code == PCRE2_ERROR_HEAP_FAILED)
        return error_no_memory(err);
    PCRE2_UCHAR why[200];
    pcre2_get_error_message(code, why, sizeof why);
    bool malformed = code == PCRE2_ERROR_QUANTIFIER_OUT_OF_ORDER ||
                     code == PCRE2_ERROR_QUANTIFIER_INVALID ||
                     code == PCRE2_ERROR_DUPLICATE_SUBPATTERN_NAME;
    return refuse(regex, malformed, (const char *)why, err);
}

static int call_out(pcre2_callout_block *block, void *ends)
{
    return !lookbehind_visit(ends, block->callout_number, block->current_position);
}

static bool compile(Regex *regex, Translation *translation, Error *err)
{
    /* PCRE2 would make a repeat before a callout possessive, as if the callout could not fail. */
    uint32_t flags = PCRE2_UTF | (translation->has_callouts ? PCRE2_NO_AUTO_POSSESS : 0);
    Buffer source = { 0 };
    buffer_printf(&source, "%s(?:%s)%s", regex->at_start ? "\\A" : "",
                  buffer_text(&translation->pattern), regex->at_end ? "\\z" : "");
    const char *text = buffer_text(&source);
    pcre2_compile_context *options = pcre2_compile_context_create(NULL);
    int code = PCRE2_ERROR_HEAP_FAILED;
    if (options && !source.failed) {
        PCRE2_SIZE offset;
        pcre2_set_compile_extra_options(options, PCRE2_EXTRA_ALLOW_SURROGATE_ESCAPES);
        pcre2_set_parens_nest_limit(options, 4 * DEEPEST_PATTERN);
        regex->code =
            pcre2_compile((PCRE2_SPTR)text, source.length, flags, &code, &offset, options);
    }
    pcre2_compile_context_free(options);
    buffer_free(&source);
    if (!regex->code)
        return refuse_as_pcre2_did(regex, code, err);

    regex->compiled_to_machine_code = pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0;
    regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
    regex->limits = pcre2_match_context_create(NULL);
    if (!regex->match || !regex->limits)
        return error_no_memory(err);
    pcre2_set_callout(regex->limits, call_out, regex->lookbehind_ends);
    pcre2_set_match_limit(regex->limits, MOST_REGEX_STEPS);
    pcre2_set_heap_limit(regex->limits, MOST_REGEX_STACK / KIB);
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    regex->bounds = pcre2_get_ovector_pointer(regex->match);
    return true;
}

static bool translate_and_compile(Regex *regex, Value pattern, bool trim, Error *err)
{
    if (pattern.length > LONGEST_PATTERN)
        return refuse(regex, false, "it is longer than the limit of 1 MiB", err);
    Translation translation = regex_translate(pattern.as.text, pattern.length, trim);
    regex->at_start &= !translation.open_start;
    regex->at_end &= !translation.open_end;
    regex->literal = translation.literal;
    regex->bounds = regex->literal_bounds;
    bool ready;
    if (translation.literal.failed || translation.pattern.failed)
        ready = error_no_memory(err);
    else if (translation.fault)
        ready = refuse(regex, !translation.past_limit, translation.fault, err);
    else
        ready = translation.is_literal || compile(regex, &translation, err);
    buffer_free(&translation.pattern);
    return ready;
}

static Regex *build(Value pattern, bool whole, bool trim, Error *err)
{
    Regex *regex = calloc(1, sizeof *regex);
    if (!regex) {
        error_no_memory(err);
        return NULL;
    }
    bytes_copy(regex->shown, pattern.as.text, size_min(pattern.length, SHOWN_PATTERN));
    regex->at_start = whole;
    regex->at_end = whole;
    if (translate_and_compile(regex, pattern, trim, err))
        return regex;
    regex_free(regex);
    return NULL;
}

Regex *regex_new(Value pattern, RegexUse use, Error *err)
{
    Regex *regex = build(pattern, use != REGEX_FIND, false, err);
    if (!regex || use != REGEX_TEST || !text_find(pattern.as.text, pattern.length, ".*", 2))
        return regex;
    regex->trimmed = build(pattern, true, true, err);
    if (regex->trimmed)
        return regex;
    regex_free(regex);
    return NULL;
}

void regex_free(Regex *regex)
{
    if (!regex)
        return;
    regex_free(regex->trimmed);
    pcre2_code_free(regex->code);
    pcre2_match_data_free(regex->match);
    pcre2_match_context_free(regex->limits);
    pcre2_jit_stack_free(regex->stack);
    buffer_free(&regex->literal);
    buffer_free(&regex->repaired);
    buffer_free(&regex->origins);
    free(regex);
}

/* ---- Matching ---- */

static void add_origin(Regex *regex, size_t offset)
{
    uint32_t origin = (uint32_t)offset;
    buffer_add(&regex->origins, &origin, sizeof origin);
}

static bool repair_subject(Regex *regex, Error *err)
{
    Value text = regex->text;
    regex->repaired.length = 0;
    regex->origins.length = 0;
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        size_t before = regex->repaired.length;
        buffer_add_character(&regex->repaired, text_next(text.as.text, text.length, &at));
        for (size_t i = before; i < regex->repaired.length; i++)
            add_origin(regex, start);
    }
    add_origin(regex, text.length);
    regex->subject = regex->repaired.bytes;
    regex->length = regex->repaired.length;
    return !(regex->repaired.failed || regex->origins.failed) || error_no_memory(err);
}

bool regex_start(Regex *regex, Value text, Error *err)
{
    regex->text = value_text(text.length ? text.as.text : "", text.length);
    regex->subject = regex->text.as.text;
    regex->length = text.length;
    regex->from = 0;
    regex->after_empty = false;
    return !regex->code || text_is_ascii(text.as.text, text.length) ||
           !u8_check((const uint8_t *)text.as.text, text.length) || repair_subject(regex, err);
}

static bool find_literal(Regex *regex)
{
    const Buffer *literal = &regex->literal;
    /* The places where it may start. */
    int64_t last = (int64_t)regex->length - (int64_t)literal->length;
    int64_t first = regex->at_end && last > (int64_t)regex->from ? last : (int64_t)regex->from;
    if (regex->at_start && last > 0)
        last = 0;
    if (first > last)
        return false;
    const char *found = text_find(regex->subject + first, (size_t)(last - first) + literal->length,
                                  literal->bytes, literal->length);
    if (!found)
        return false;
    regex->bounds[0] = (size_t)(found - regex->subject);
    regex->bounds[1] = regex->bounds[0] + literal->length;
    return true;
}

static int run(Regex *regex)
{
    uint32_t options = PCRE2_NO_UTF_CHECK | (regex->after_empty ? PCRE2_NOTEMPTY_ATSTART : 0);
    return (regex->compiled_to_machine_code ? pcre2_jit_match : pcre2_match)(
        regex->code, (PCRE2_SPTR)regex->subject, regex->length, regex->from, options, regex->match,
        regex->limits);
}

static bool find_pattern(Regex *regex, Error *err)
{
    int outcome = run(regex);
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT && !regex->stack) {
        regex->stack = pcre2_jit_stack_create(64 * KIB, MOST_REGEX_STACK, NULL);
        pcre2_jit_stack_assign(regex->limits, NULL, regex->stack);
        outcome = regex->stack ? run(regex) : PCRE2_ERROR_NOMEMORY;
    }
    if (outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH)
        return outcome >= 0;
    if (outcome == PCRE2_ERROR_NOMEMORY)
        return error_no_memory(err);
    error_run(err, "the regular expression \"%s\" takes too much work on a text of %u bytes",
              regex->shown, regex->text.length);
    error_detail(err, "One search may take %u steps and %zu MiB for backtracking.",
                 MOST_REGEX_STEPS, MOST_REGEX_STACK / MIB);
    return error_hint(err, "Avoid repeating a group that itself repeats or has alternatives, as in "
                           "(a+)+, or make the repetition possessive with ++ or *+.");
}

bool regex_next(Regex *regex, Error *err)
{
    if (!(regex->code ? find_pattern(regex, err) : find_literal(regex)))
        return false;
    /* After an empty match Java lets no other start in that place. The search still begins there,
     * because that is where \G stands. */
    if (regex->after_empty && regex->bounds[0] == regex->from) {
        text_next(regex->subject, regex->length, &regex->from);
        regex->after_empty = false;
        return regex_next(regex, err);
    }
    regex->from = regex->bounds[1];
    regex->after_empty = regex->bounds[0] == regex->bounds[1];
    return true;
}

static bool is_one_line(Value text)
{
    return text.length == 0 ||
           (text_is_ascii(text.as.text, text.length) && !memchr(text.as.text, '\n', text.length) &&
            !memchr(text.as.text, '\r', text.length));
}

bool regex_test(Regex *regex, Value text, Error *err)
{
    if (regex->trimmed && is_one_line(text))
        regex = regex->trimmed;
    return regex_start(regex, text, err) && regex_next(regex, err);
}

/* ---- Groups ---- */

size_t regex_group_count(const Regex *regex)
{
    return regex->group_count;
}

int regex_group_number(const Regex *regex, const char *name, size_t length)
{
    char whole_name[64] = "";
    if (!regex->code || length >= sizeof whole_name)
        return -1;
    bytes_copy(whole_name, name, length);
    return pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)whole_name);
}

Value regex_group(const Regex *regex, size_t group)
{
    if (group > regex->group_count || regex->bounds[2 * group] == PCRE2_UNSET)
        return tr_null();
    size_t start = regex->bounds[2 * group];
    size_t end = regex->bounds[2 * group + 1];
    if (regex->subject != regex->text.as.text) {
        start = load32(regex->origins.bytes + start * sizeof(uint32_t));
        end = load32(regex->origins.bytes + end * sizeof(uint32_t));
    }
    return tr_slice(regex->text, start, end);
}
