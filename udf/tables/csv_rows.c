/* csv_rows.c - tells a table's rows from what else lies below its header. */
#include "csv_loader.h"

#include <strings.h>

enum {
    LONGEST_CELL = 64 /* In a row of totals. */
};

static bool is_all(TrValue text, char byte)
{
    size_t same = 0;
    while (same < text.length && text.as.text[same] == byte)
        same++;
    return same == text.length;
}

static bool is_label(TrValue text)
{
    static const char *const labels[] = { "total", "totals", "grand total", "subtotal", "sum",
                                          "summe", "gesamt", "totale",      "totaal",   "totaux" };
    size_t length = text.length - (text.as.text[text.length - 1] == ':');
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++) {
        if (length == strlen(labels[i]) && strncasecmp(text.as.text, labels[i], length) == 0)
            return true;
    }
    return false;
}

static bool is_number(TrValue text)
{
    char room[LONGEST_CELL];
    unsigned traits = 0;
    return number_unformat(&text, '.', room, &traits) || number_unformat(&text, ',', room, &traits);
}

/* A label such as Total, and then numbers alone. */
static bool holds_totals(const CsvLoader *loader, size_t row)
{
    const CsvIndex *index = &loader->index;
    size_t filled = 0;
    for (size_t column = 0; column < csv_width(index, row); column++) {
        char room[LONGEST_CELL];
        TrValue text = csv_field(index, row, column);
        if (text.length > sizeof room)
            return false;
        text = csv_unquote(index->dialect, text, room);
        if (!value_trim_to_null(&loader->options.spelling, &text) &&
            !(filled++ ? is_number(text) : is_label(text)))
            return false;
    }
    return filled > 1;
}

static inline uint32_t four_in_lower_case(const char *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word | 0x20202020;
}

/* Rules out most rows by the start of their first cell that is not empty. */
static inline bool may_hold_totals(Dialect dialect, const char *at, const char *end)
{
    at += *at == dialect.quote;
    while (__builtin_expect(*at == dialect.quote || *at == dialect.delimiter || *at == ' ', 0) &&
           at < end)
        at++;
    uint32_t start = four_in_lower_case(at);
    return start == four_in_lower_case("tota") || start == four_in_lower_case("gran") ||
           start == four_in_lower_case("gesa") || (uint16_t)le32toh(start) == ('s' | 'u' << 8);
}

typedef enum RowKind {
    ROW_DATA,
    ROW_NONE,
    ROW_DELIMITERS,
    ROW_TOTALS,
} RowKind;

static RowKind row_kind(const CsvLoader *loader, const Layout *layout, size_t width, size_t row)
{
    const CsvIndex *index = &loader->index;
    TrValue text = csv_row_text(index, row);
    if (csv_width(index, row) == 1) {
        bool is_blank = width != 1 && is_all(text, ' ');
        return is_blank || (layout->fenced && text_is(text, CSV_FENCE)) ? ROW_NONE : ROW_DATA;
    }
    if (is_all(text, index->dialect.delimiter))
        return ROW_DELIMITERS;
    return loader->options.totals != TOTALS_KEEP && holds_totals(loader, row) ? ROW_TOTALS
                                                                              : ROW_DATA;
}

static void refuse_wide_row(TrCall *call, TrScan *scan, TrValue row, size_t fields, size_t width)
{
    table_fail(call, scan, row.as.text, "has %zu fields, but the table has %zu: %.*s", fields,
               width, table_shown_length(row), row.as.text);
    tr_hint(call,
            "A field that holds the delimiter must be in quotes. If the file was misread, give "
            "an option such as 'delimiter=;', 'skip=2' for title lines, or 'escape=\\\\'.");
}

/* False after failing the call. */
static bool report_row(TrCall *call, TrScan *scan, size_t width, size_t row, RowKind kind)
{
    static const TrCause nulls = { "a line of delimiters alone was loaded as a row of nulls",
                                   "To leave such rows out, FILTER by a field that IS NOT NULL.",
                                   true };
    static const TrCause totals = {
        "a line that looks like totals was loaded as a row",
        "A sum would count its numbers twice. CSV('totals=drop') leaves out such lines, and "
        "CSV('totals=keep') says that they are data.",
        false
    };
    const CsvIndex *index = &((const CsvLoader *)call->state)->index;
    TrValue text = csv_row_text(index, row);
    if (kind != ROW_DELIMITERS && csv_width(index, row) > width) {
        refuse_wide_row(call, scan, text, csv_width(index, row), width);
        return false;
    }
    if (kind != ROW_DATA)
        tr_count(call, kind == ROW_TOTALS ? &totals : &nulls, text);
    return true;
}

/* Where the rows from `row` on stop being plainly data of this many fields. */
static size_t end_of_data(const CsvIndex *index, size_t row, size_t fields, bool seeks_totals)
{
    const Dialect dialect = index->dialect;
    const char *text = index->text;
    const CsvRow *at = index->rows + row;
    for (const CsvRow *end = index->rows + index->count; at < end; at++) {
        /* With its line end, a row of delimiters alone is no longer than this. */
        bool may_be_empty = at[1].start - at->start <= fields + 1;
        if (at[1].first - at->first != fields || may_be_empty ||
            (seeks_totals && may_hold_totals(dialect, text + at->start, text + at[1].start)))
            break;
    }
    return (size_t)(at - index->rows);
}

size_t csv_keep_rows(TrCall *call, TrScan *scan, const Layout *layout, size_t width)
{
    CsvLoader *loader = call->state;
    const CsvIndex *index = &loader->index;
    if (!table_reserve(call, &loader->runs, &loader->run_capacity, index->count, sizeof(CsvRun)))
        return SIZE_MAX;
    Totals totals = loader->options.totals;
    bool seeks_totals = scan ? totals != TOTALS_KEEP : totals == TOTALS_DROP;
    size_t count = loader->run_count = 0;
    for (size_t row = 0, end; row < index->count; row = end) {
        size_t fields = csv_width(index, row);
        end = fields > 1 && fields <= width ? end_of_data(index, row, fields, seeks_totals) : row;
        if (end == row) {
            RowKind kind = row_kind(loader, layout, width, end++);
            if (kind == ROW_NONE || (kind == ROW_TOTALS && totals == TOTALS_DROP))
                continue;
            if (scan && !report_row(call, scan, width, row, kind))
                return SIZE_MAX;
        }
        CsvRun *last = count ? &loader->runs[loader->run_count - 1] : NULL;
        if (last && last->row + last->count == row && csv_width(index, last->row) == fields)
            last->count += (uint32_t)(end - row);
        else
            loader->runs[loader->run_count++] = (CsvRun){ (uint32_t)row, (uint32_t)(end - row) };
        count += end - row;
    }
    return count;
}
