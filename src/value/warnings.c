#include "value/warnings.h"

#include "base/terminal.h"
#include "value/context.h"
#include "value/print.h"
#include "value/reader.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SHOWN_VALUE = 80, /* Bytes of a sample, and of its line. */
    SHOWN_LINE = 160,
    DETAILED_CAUSES = 20, /* Further ones get a line each. */
    HEADER_LINES = 5,     /* A header may stand below a title and a blank line or two. */
};

/* ---- Wording ---- */

/* The start of the bad value's text, and where it was found. */
typedef struct Sample {
    char text[SHOWN_VALUE + 2];
    size_t length;
    bool is_whole_line;
    Origin origin;
} Sample;

static bool stop_printing(Buffer *buffer)
{
    (void)buffer;
    return false;
}

static void take_sample(Context *context, Value value, Sample *sample)
{
    Buffer printed = { .drain = stop_printing, .drain_at = SHOWN_VALUE + 1 };
    if (!type_has_bytes(value.type)) {
        value_print(&printed, value);
        value = value_text(printed.bytes, printed.length);
    } else if (context->locator.locate &&
               context->locator.locate(context->locator.self, value.as.text, &sample->origin)) {
        sample->is_whole_line = value.length > 0 && value.length == sample->origin.length;
    }
    sample->length = size_min(value.length, SHOWN_VALUE + 1);
    bytes_copy(sample->text, value.as.text, sample->length);
    buffer_free(&printed);
}

static void add_shortened(Buffer *out, const char *text, size_t length, size_t most)
{
    size_t shown = size_min(length, most);
    while (shown > 0 && shown < length && (text[shown] & 0xC0) == 0x80)
        shown--;
    terminal_escape(out, text, shown);
    buffer_add_text(out, shown < length ? "..." : "");
}

static void add_facts(Buffer *out, const Sample *sample)
{
    const Origin *origin = &sample->origin;
    buffer_add_text(out, "The first is");
    if (!origin->file || (sample->length > 0 && !sample->is_whole_line)) {
        buffer_add_text(out, " \"");
        add_shortened(out, sample->text, sample->length, SHOWN_VALUE);
        buffer_add_text(out, origin->file ? "\"," : "\".");
    }
    if (!origin->file)
        return;
    buffer_add_text(out, " at ");
    terminal_escape(out, origin->file, strlen(origin->file));
    if (origin->line > 0)
        buffer_printf(out, ":%" PRIu64, origin->line);
    buffer_add_text(out, ", in this line:\n      | ");
    add_shortened(out, origin->text, origin->length, SHOWN_LINE);
}

/* The commonest of the usual delimiters in a line that was read as one field, or NULL. */
static const char *likely_delimiter(const Sample *sample, const char **plural)
{
    static const struct {
        char byte;
        const char *spelling;
        const char *plural;
    } delimiters[] = {
        { '\t', "\\t", "tabs" }, { ';', ";", "semicolons" },          { '|', "|", "bars" },
        { ',', ",", "commas" },  { 1, "\\u0001", "control-A bytes" },
    };
    const char *spelling = NULL;
    size_t most = 0;
    for (size_t d = 0; sample->is_whole_line && d < COUNT_OF(delimiters); d++) {
        size_t count = 0;
        for (size_t i = 0; i < sample->length; i++)
            count += sample->text[i] == delimiters[d].byte;
        if (count > most) {
            most = count;
            spelling = delimiters[d].spelling;
            *plural = delimiters[d].plural;
        }
    }
    return spelling;
}

static const char *number_hint(const char *text)
{
    const char *comma = strrchr(text, ',');
    if (!comma || text[strspn(text, "+-0123456789., ")] || !strpbrk(comma, "0123456789"))
        return NULL;
    if (strchr(comma, '.') || strchr(text, ',') != comma)
        return "The commas seem to mark thousands. Load the field as a chararray, then write "
               "(double)REPLACE(field, ',', '').";
    return "If that is a decimal comma, load the field as a chararray, then write "
           "(double)REPLACE(REPLACE(field, '[. ]', ''), ',', '.'). If it marks thousands, write "
           "(double)REPLACE(field, ',', '').";
}

/* An early line that is one field, or in which no field starts as a number does. */
static bool may_be_header(const Sample *sample)
{
    const Origin *origin = &sample->origin;
    if (origin->line == 0 || origin->line > HEADER_LINES ||
        !sample->text[strspn(sample->text, " ")])
        return false;
    for (size_t i = 0; !sample->is_whole_line && i < origin->length; i++) {
        if (ascii_is_digit(origin->text[i]) && (i == 0 || strchr("\t,;|\"-", origin->text[i - 1])))
            return false;
    }
    return true;
}

static bool is_quoted(const Sample *sample)
{
    return sample->origin.file && sample->length > 0 &&
           (sample->text[0] == '"' || sample->text[sample->length - 1] == '"');
}

static const char *repair(HintCode code, const Sample *sample)
{
    if (code == HINT_BAD_DATETIME && strpbrk(sample->text, "0123456789"))
        return "Only ISO 8601 converts by itself. Load the field as a chararray, and give ToDate "
               "its "
               "pattern, as in ToDate(field, 'dd/MM/yyyy').";
    if (is_quoted(sample))
        return "PigStorage keeps quotes. For quoted fields, REGISTER piggybank.jar and load USING "
               "CSVExcelStorage().";
    if (number_hint(sample->text) || !may_be_header(sample))
        return number_hint(sample->text);
    return "If this line is a header or a title, drop it with a FILTER. CSVExcelStorage can skip "
           "each file's first line, with 'SKIP_INPUT_HEADER'.";
}

static void add_hints(Buffer *out, HintCode code, const Sample *sample)
{
    const char *plural = NULL;
    const char *delimiter = likely_delimiter(sample, &plural);
    if (delimiter)
        buffer_printf(out,
                      "The line was read as one field. If %s separate its fields, give the loader "
                      "that delimiter, as in USING PigStorage('%s').",
                      plural, delimiter);
    /* A title may hold a comma too, but then a blank follows it. */
    bool is_prose = !delimiter || strstr(sample->text, ", ") || number_hint(sample->text);
    const char *other = is_prose ? repair(code, sample) : NULL;
    if (other)
        buffer_printf(out, "%s%s", delimiter ? "\n      " : "", other);
}

/* False when memory runs out. */
static bool word_warning(Context *context, const Cause *cause, Value value, Warning *warning)
{
    Sample sample = { 0 };
    take_sample(context, value, &sample);
    Buffer texts = { 0 };
    buffer_add(&texts, cause->text, strlen(cause->text) + 1);
    size_t facts = texts.length;
    add_facts(&texts, &sample);
    buffer_add_byte(&texts, '\0');
    size_t hint = texts.length;
    if (cause->hint)
        terminal_escape(&texts, cause->hint, strlen(cause->hint));
    else if (cause->code != HINT_NONE)
        add_hints(&texts, cause->code, &sample);
    buffer_add_byte(&texts, '\0');
    if (texts.failed) {
        buffer_free(&texts);
        return error_no_memory(&context->error);
    }
    warning->cause = texts.bytes;
    warning->facts = texts.bytes + facts;
    warning->hint = texts.bytes + hint;
    return true;
}

/* ---- The tally ---- */

static int compare_numbers(size_t a, size_t b)
{
    return (a > b) - (a < b);
}

static int compare_places(Span a, Span b)
{
    int order = compare_numbers(a.source != NULL, b.source != NULL);
    if (a.source && b.source && a.source != b.source) {
        order = strcmp(a.source->name, b.source->name);
        order = order ? order : compare_numbers(a.source->lines_before, b.source->lines_before);
    }
    order = order ? order : compare_numbers(a.offset, b.offset);
    return order ? order : compare_numbers(a.length, b.length);
}

/* The tally of this cause, or NULL; `*place` is where it stands or would stand. */
static Warning *find(const Warnings *warnings, Span where, const char *cause, size_t *place)
{
    size_t low = 0;
    for (size_t high = warnings->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Warning *item = &warnings->items[middle];
        int order = compare_places(item->where, where);
        order = order ? order : strcmp(item->cause, cause);
        if (order == 0)
            return item;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return NULL;
}

/* Takes the warning's texts, even if it fails. */
static bool insert(Warnings *warnings, size_t place, Warning warning, Error *err)
{
    size_t count = warnings->count;
    if ((count & (count - 1)) == 0) {
        Warning *items = realloc(warnings->items, size_max(2 * count, 1) * sizeof *items);
        if (!items) {
            free(warning.cause);
            return error_no_memory(err);
        }
        warnings->items = items;
    }
    memmove(warnings->items + place + 1, warnings->items + place, (count - place) * sizeof warning);
    warnings->items[place] = warning;
    warnings->count++;
    return true;
}

/* Waiting first lets the earliest bad value in the input be the one that is reported. */
static void fail_strictly(Context *context, const Warning *warning)
{
    Error *err = &context->error;
    if (!context_await_turn(context))
        error_set(err, ERROR_INTERRUPTED, NOWHERE, "interrupted");
    if (error_failed(err))
        return;
    error_set(err, ERROR_RUN, warning->where, "%s, which --strict forbids", warning->cause);
    error_detail(err, "%s", warning->facts);
    error_hint(err, "%s", warning->hint);
}

Value context_count(Context *context, Span where, const Cause *cause, Value sample)
{
    size_t place = 0;
    Warning *known = find(&context->warnings, where, cause->text, &place);
    if (known) {
        known->count++;
        return tr_null();
    }
    Warning warning = { .where = where, .count = 1, .slice = context->slice };
    if (context_failed(context) || !word_warning(context, cause, sample, &warning))
        return tr_null();
    if (context->workspace->settings->strict && !cause->harmless) {
        fail_strictly(context, &warning);
        free(warning.cause);
    } else {
        insert(&context->warnings, place, warning, &context->error);
    }
    return tr_null();
}

/* Takes the warning's texts, even if it fails. */
static bool merge_one(Warnings *into, Warning item, Error *err)
{
    size_t place = 0;
    Warning *known = find(into, item.where, item.cause, &place);
    if (!known)
        return insert(into, place, item, err);
    uint64_t total = known->count + item.count;
    bool earlier = item.slice < known->slice;
    free(earlier ? known->cause : item.cause);
    if (earlier)
        *known = item;
    known->count = total;
    return true;
}

bool warnings_merge(Warnings *into, Warnings *from, Error *err)
{
    bool merged = true;
    for (size_t i = 0; i < from->count; i++)
        merged &= merge_one(into, from->items[i], err);
    from->count = 0;
    warnings_free(from);
    return merged;
}

bool warnings_add_copy(Warnings *into, Warning warning, Error *err)
{
    char *texts;
    if (asprintf(&texts, "%s%c%s%c%s", warning.cause, 0, warning.facts, 0, warning.hint) < 0)
        return error_no_memory(err);
    warning.cause = texts;
    warning.facts = texts + strlen(texts) + 1;
    warning.hint = warning.facts + strlen(warning.facts) + 1;
    return merge_one(into, warning, err);
}

static void print_label(FILE *out, const char *label, const char *colour)
{
    if (colour)
        fprintf(out, "\033[%sm%s:\033[0m ", colour, label);
    else
        fprintf(out, "%s: ", label);
}

void warnings_print(FILE *out, const Warnings *warnings, bool colour)
{
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning *warning = &warnings->items[i];
        span_print_place(out, warning->where);
        print_label(out, "warning", colour ? "1;35" : NULL);
        terminal_print(out, warning->cause);
        fprintf(out, " (%" PRIu64 " time%s)\n", warning->count, warning->count == 1 ? "" : "s");
        if (i >= DETAILED_CAUSES)
            continue;
        span_print_excerpt(out, warning->where);
        print_label(out, "detail", colour ? "1" : NULL);
        fprintf(out, "%s\n", warning->facts);
        if (warning->hint[0]) {
            print_label(out, "hint", colour ? "1;36" : NULL);
            fprintf(out, "%s\n", warning->hint);
        }
    }
}

void warnings_free(Warnings *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        free(warnings->items[i].cause);
    free(warnings->items);
    *warnings = (Warnings){ 0 };
}
