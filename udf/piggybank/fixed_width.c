/* fixed_width.c - FixedWidthLoader and FixedWidthStorer. Columns count characters as Java does. */
#include "piggybank.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#define OPEN_END SIZE_MAX

/* From 0, and without `to`. */
typedef struct Range {
    size_t from;
    size_t to;
} Range;

typedef struct Layout {
    bool header;
    const TrField *schema;
    size_t count;
    Range ranges[];
} Layout;

/* "3", "3-8", "-8" or "3-", counted from 1 and with both ends. */
static bool take_range(const char **at, Range *range)
{
    size_t first = 1;
    bool has_first = take_number(at, &first);
    size_t last = first;
    if (**at == '-') {
        ++*at;
        last = OPEN_END;
        take_number(at, &last);
    } else if (!has_first) {
        return false;
    }
    *range = (Range){ first - 1, last };
    return first >= 1 && first <= last && (**at == ',' || !**at);
}

static Layout *open_layout(TrCall *call, size_t most_options, const char *header_word)
{
    size_t count = call->option_count ? count_items(call->options[0]) : 0;
    Layout *layout = open_state(call, sizeof *layout + count * sizeof(Range), 1, most_options);
    if (!layout)
        return NULL;
    layout->count = count;
    layout->header = call->option_count > 1 && strcasecmp(call->options[1], header_word) == 0;
    const char *at = call->options[0];
    for (size_t i = 0; i < count; i++, at++) {
        if (!take_range(&at, &layout->ranges[i])) {
            tr_fail(call, "\"%s\" is not a list of columns such as '1-4, 6, 8-'", call->options[0]);
            return NULL;
        }
    }
    return layout;
}

/* Steps over whole characters until `*column` reaches `goal`. A byte that is not UTF-8 is one. */
static const char *advance(const char *at, const char *end, size_t *column, size_t goal)
{
    while (at < end && *column < goal) {
        unsigned char lead = (unsigned char)*at++;
        size_t tail = 0;
        while (lead >= 0xC2 && tail < 3 && at + tail < end && (at[tail] & 0xC0) == 0x80)
            tail++;
        size_t needed = 1U + (lead >= 0xE0) + (lead >= 0xF0);
        tail = tail >= needed ? needed : 0;
        at += tail;
        *column += 1 + (tail == 3);
    }
    return at;
}

/* ---- Loading ---- */

static const TrField *number_fields(TrCall *call, size_t count)
{
    const size_t name_size = 24;
    TrField *schema = tr_alloc(call, (count + 1) * sizeof *schema);
    char *names = tr_alloc(call, count * name_size);
    if (!schema || !names)
        return NULL;
    schema[0] = (TrField){ .type = TR_TUPLE, .fields = schema + 1, .count = count };
    for (size_t i = 0; i < count; i++, names += name_size) {
        snprintf(names, name_size, "f%zu", i);
        schema[i + 1] = (TrField){ .name = names, .type = TR_BYTEARRAY };
    }
    return schema;
}

void fixed_loader_open(TrCall *call)
{
    Layout *layout = open_layout(call, 3, "SKIP_HEADER");
    if (!layout)
        return;
    layout->schema = call->option_count > 2 ? tr_parse_schema(call, call->options[2])
                                            : number_fields(call, layout->count);
    if (layout->schema && layout->schema->count > layout->count)
        tr_fail(call, "the schema has %zu fields, but only %zu columns are listed",
                layout->schema->count, layout->count);
}

const TrField *fixed_schema(TrCall *call, const char *path)
{
    (void)path;
    return ((const Layout *)call->state)->schema;
}

static TrValue trimmed(const char *start, const char *end)
{
    while (start < end && (unsigned char)*start <= ' ')
        start++;
    while (start < end && (unsigned char)end[-1] <= ' ')
        end--;
    return start < end ? bytes_between(start, end) : tr_null();
}

TrValue fixed_read(TrCall *call, TrValue record, const TrInput *input)
{
    const Layout *layout = call->state;
    TrValue *fields = tr_alloc(call, layout->count * sizeof *fields);
    if (!fields || (input->first && layout->header))
        return tr_null();
    const char *at = record.as.text;
    const char *end = at + record.length;
    size_t column = 0;
    for (size_t i = 0; i < layout->count; i++) {
        Range range = layout->ranges[i];
        if (range.from < column) {
            at = record.as.text;
            column = 0;
        }
        const char *start = advance(at, end, &column, range.from);
        at = advance(start, end, &column, range.to);
        fields[i] = trimmed(start, at);
    }
    return tuple_of(fields, layout->count);
}

/* ---- Storing ---- */

void fixed_storer_open(TrCall *call)
{
    const Layout *layout = open_layout(call, 2, "WRITE_HEADER");
    for (size_t i = 0; layout && i < layout->count; i++) {
        const Range *range = &layout->ranges[i];
        if (range->to == OPEN_END || (i > 0 && range->from < range[-1].to))
            tr_fail(call, "each range of columns must have an end, and follow the one before it");
    }
}

void fixed_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    (void)folder;
    size_t count = ((const Layout *)call->state)->count;
    if (!schema->fields)
        tr_fail(call, "the relation has no schema");
    else if (schema->count > count)
        tr_fail(call, "the rows have %zu fields, but only %zu columns are listed", schema->count,
                count);
}

static size_t text_width(TrValue text)
{
    size_t width = 0;
    advance(text.as.text, text.as.text + text.length, &width, OPEN_END);
    return width;
}

static TrValue fit(TrCall *call, TrValue value, size_t width)
{
    if (value.type == TR_DATETIME)
        value.zone = (TrZone){ 0 };
    TrValue text = printed(call, value);
    if (text_width(text) <= width)
        return text;
    char digits[64];
    bool is_real = (value.type == TR_FLOAT || value.type == TR_DOUBLE) && isfinite(value.as.real);
    for (int places = (int)width; is_real && width < sizeof digits && places >= 0; places--) {
        size_t length = (size_t)snprintf(digits, sizeof digits, "%.*f", places, value.as.real);
        if (length <= width) {
            tr_warn(call, "a number was rounded to fit its columns", text);
            return printed(call, tr_text(call, digits, length));
        }
    }
    return printed(call, tr_warn(call, "a value too wide for its columns was left blank", text));
}

void fixed_write(TrCall *call, TrValue row, TrOutput *output)
{
    const Layout *layout = call->state;
    size_t column = 0;
    for (size_t i = 0; i < row.length; i++) {
        Range range = layout->ranges[i];
        TrValue text = fit(call, row.as.fields[i], range.to - range.from);
        for (column += text_width(text); column < range.to; column++)
            tr_write(output, " ", 1);
        tr_write(output, text.as.text, text.length);
    }
    tr_write(output, "\n", 1);
}

void fixed_header(TrCall *call, TrOutput *output)
{
    const Layout *layout = call->state;
    if (!layout->header)
        return;
    TrValue names = field_names(call, output->schema);
    TrValue *cells = (TrValue *)names.as.fields;
    for (size_t i = 0; i < names.length; i++) {
        size_t width = layout->ranges[i].to - layout->ranges[i].from;
        cells[i] = cells[i].length > width ? tr_slice(cells[i], 0, width) : cells[i];
    }
    fixed_write(call, names, output);
}
