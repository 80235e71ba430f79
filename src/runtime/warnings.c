/* warnings.c - a sorted array of counts, keyed by the place in the script and the cause. Only the
 * first occurrence of a cause is worded, with its sample and hint; later ones just add to the
 * count. A merge keeps the sample from the earliest slice, so any number of threads print the same
 * summary. */
#include "runtime/warnings.h"

#include "base/terminal.h"
#include "runtime/context.h"
#include "value/print.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    SHOWN_LINE = 160,     /* Bytes. */
    DETAILED_CAUSES = 20, /* Further ones get a line each. */
};

/* ---- Wording ---- */

static bool stop_printing(Buffer *buffer)
{
    (void)buffer;
    return false;
}

/* False when memory runs out. */
static bool take_sample(Context *context, Value value, BadValue *sample)
{
    sample->type = value.type;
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
    bool taken = !printed.failed || printed.drains > 0;
    buffer_free(&printed);
    return taken;
}

static void add_shortened(Buffer *out, const char *text, size_t length, size_t most)
{
    size_t shown = size_min(length, most);
    while (shown > 0 && shown < length && (text[shown] & 0xC0) == 0x80)
        shown--;
    terminal_escape(out, text, shown);
    buffer_add_text(out, shown < length ? "..." : "");
}

static void add_facts(Buffer *out, const BadValue *sample)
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

/* False when memory runs out. */
static bool word_warning(Context *context, const Cause *cause, Value value, Warning *warning)
{
    Buffer texts = { 0 };
    buffer_add(&texts, cause->text, strlen(cause->text) + 1);
    BadValue sample = { 0 };
    texts.failed |= !take_sample(context, value, &sample);
    size_t facts = texts.length;
    add_facts(&texts, &sample);
    buffer_add_byte(&texts, '\0');
    size_t hint = texts.length;
    if (cause->hint)
        terminal_escape(&texts, cause->hint, strlen(cause->hint));
    else if (cause->code != HINT_NONE)
        hints_add(&texts, cause->code, &sample);
    buffer_add_byte(&texts, '\0');
    if (texts.failed) {
        buffer_free(&texts);
        return error_no_memory(&context->error);
    }
    warning->harmless = cause->harmless;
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
static Warning *find(const Warnings *warnings, Span where, const char *cause, size_t owner,
                     size_t *place)
{
    size_t low = 0;
    for (size_t high = warnings->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        Warning *item = &warnings->items[middle];
        int order = compare_places(item->where, where);
        order = order ? order : strcmp(item->cause, cause);
        order = order ? order : compare_numbers(item->evidence.owner, owner);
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

/* Waits for the earlier slices, so that the first bad value in the input is the one reported. */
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
    Warning *known = find(&context->warnings, where, cause->text, 0, &place);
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

static void add_up(Warning *into, uint64_t count, Evidence evidence)
{
    into->count += count;
    into->evidence.against += evidence.against;
    into->evidence.widths |= evidence.widths;
}

/* Takes the warning's texts, even if it fails. */
static bool merge_one(Warnings *into, Warning item, Error *err)
{
    size_t place = 0;
    Warning *known = find(into, item.where, item.cause, item.evidence.owner, &place);
    if (!known)
        return insert(into, place, item, err);
    if (item.count > 0 && (known->count == 0 || item.slice < known->slice)) {
        Warning later = *known;
        *known = item;
        item = later;
    }
    add_up(known, item.count, item.evidence);
    free(item.cause);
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

/* ---- Suspicions ---- */

void context_suspect(Context *context, Span where, const Cause *cause, uint64_t count,
                     Evidence evidence, Value sample)
{
    size_t place = 0;
    Warning *known = find(&context->warnings, where, cause->text, evidence.owner, &place);
    if (known && (known->count > 0 || count == 0)) {
        add_up(known, count, evidence);
        return;
    }
    Warning warning = {
        .where = where, .count = count, .slice = context->slice, .evidence = evidence
    };
    if (!context_failed(context) && word_warning(context, cause, sample, &warning))
        merge_one(&context->warnings, warning, &context->error);
}

bool evidence_proves(Evidence evidence, uint64_t count)
{
    if (evidence.widths == 0)
        return count > 0 && evidence.against == 0;
    return count > 1 && count > evidence.against && (evidence.widths & (evidence.widths - 1)) != 0;
}

static Warning take_out(Warnings *warnings, size_t place)
{
    Warning warning = warnings->items[place];
    warnings->count--;
    memmove(warnings->items + place, warnings->items + place + 1,
            (warnings->count - place) * sizeof warning);
    return warning;
}

bool context_settle(Context *context, size_t owner)
{
    Warnings *warnings = &context->warnings;
    for (size_t i = 0; i < warnings->count;) {
        if (warnings->items[i].evidence.owner != owner) {
            i++;
            continue;
        }
        Warning warning = take_out(warnings, i);
        bool proved = evidence_proves(warning.evidence, warning.count);
        warning.evidence = (Evidence){ 0 };
        if (proved && !context->workspace->settings->strict) {
            merge_one(warnings, warning, &context->error);
            continue;
        }
        if (proved)
            fail_strictly(context, &warning);
        free(warning.cause);
    }
    return !context_failed(context);
}

void warnings_drop_suspicions(Warnings *warnings)
{
    for (size_t i = warnings->count; i-- > 0;) {
        if (warnings->items[i].evidence.owner)
            free(take_out(warnings, i).cause);
    }
}

/* ---- The summary ---- */

uint64_t warnings_bad_rows(const Warnings *warnings)
{
    uint64_t count = 0;
    for (size_t i = 0; i < warnings->count; i++) {
        const Warning *warning = &warnings->items[i];
        count += warning->harmless || warning->evidence.owner ? 0 : warning->count;
    }
    return count;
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
