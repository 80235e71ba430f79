/* csv.c - CSVExcelStorage and CSVLoader.
 * A quote opens a field only where nothing but spaces comes before it. Inside, two quotes are one;
 * what follows the closing quote is ordinary text, and counted. A field is a slice of its record
 * unless it has to be rewritten. */
#include "common/csv.h"
#include "piggybank.h"

typedef enum LineEnds {
    ENDS_UNCHANGED,
    ENDS_UNIX,
    ENDS_WINDOWS,
} LineEnds;

typedef enum Header {
    HEADER_DEFAULT,
    HEADER_SKIP_INPUT,
    HEADER_WRITE_OUTPUT,
} Header;

enum {
    IS_DELIMITER = 1,
    IS_QUOTE = 2,
    IS_BREAK = 4,
};

typedef struct Csv {
    char delimiter;
    bool multiline;
    const char *record_end; /* Takes the place of line ends, unless it is NULL. */
    LineEnds line_ends;
    Header header;
    bool excel;         /* Not CSVLoader. */
    bool verbatim;      /* Formulas are not guarded. */
    uint8_t kinds[256]; /* Of each byte, for storing. */
} Csv;

void csv_excel_open(TrCall *call)
{
    Csv *csv = open_state(call, sizeof *csv, 0, 4);
    if (!csv)
        return;
    csv->excel = true;
    csv->verbatim = csv_is_verbatim(call);
    csv->delimiter = tr_delimiter(call, call->option_count ? call->options[0] : ",");
    csv->multiline = choose_word(call, 1, "NO_MULTILINE YES_MULTILINE");
    const char *record_end = tr_property(call, TR_RECORD_DELIMITER);
    csv->record_end = record_end && *record_end ? record_end : NULL;
    csv->line_ends = (LineEnds)choose_word(call, 2, "NOCHANGE UNIX WINDOWS");
    csv->header = (Header)choose_word(
        call, 3,
        "DEFAULT SKIP_INPUT_HEADER WRITE_OUTPUT_HEADER READ_INPUT_HEADER SKIP_OUTPUT_HEADER");
    csv->kinds[(unsigned char)csv->delimiter] = IS_DELIMITER;
    csv->kinds['"'] = IS_QUOTE;
    csv->kinds['\n'] = csv->kinds['\r'] = IS_BREAK;
    if (csv->delimiter && strchr("\"\r\n", csv->delimiter))
        tr_fail(call, "the delimiter cannot be a quote or a line end");
}

void csv_loader_open(TrCall *call)
{
    Csv *csv = open_state(call, sizeof *csv, 0, 0);
    if (csv)
        csv->delimiter = ',';
}

bool csv_has_lines(TrCall *call)
{
    return !((const Csv *)call->state)->multiline;
}

/* ---- Loading ---- */

static bool opens_field(const Csv *csv, const char *record, const char *quote)
{
    quote = csv_padding_start(record, quote, csv->delimiter);
    return quote == record || quote[-1] == csv->delimiter;
}

static size_t measure_delimited(const Csv *csv, const char *bytes, const char *end)
{
    size_t length = strlen(csv->record_end);
    for (const char *at = bytes; (at = csv_find(at, end, csv->record_end[0], '"', '"')) < end;
         at++) {
        if (*at == '"' && opens_field(csv, bytes, at))
            at = csv_closing_quote(at + 1, end, '"');
        else if ((size_t)(end - at) >= length && memcmp(at, csv->record_end, length) == 0)
            return (size_t)(at - bytes) + length;
    }
    return 0;
}

size_t csv_measure(TrCall *call, const char *bytes, size_t length)
{
    const Csv *csv = call->state;
    const char *end = bytes + length;
    if (csv->record_end)
        return measure_delimited(csv, bytes, end);
    for (const char *at = bytes; (at = csv_find(at, end, '\n', '\r', '"')) < end; at++) {
        if (*at == '\n')
            return (size_t)(at + 1 - bytes);
        if (*at == '\r')
            return at + 1 < end ? (size_t)(at + 1 - bytes) + (at[1] == '\n') : 0;
        if (csv->multiline && opens_field(csv, bytes, at))
            at = csv_closing_quote(at + 1, end, '"');
    }
    return 0;
}

/* A quoted field: spaces from `start`, the two quotes, and perhaps more text up to `stop`. */
typedef struct Quoted {
    const char *start;
    const char *open;
    const char *close;
    const char *stop;
} Quoted;

static TrValue unquote(TrCall *call, Quoted field)
{
    const char *inside = field.open + 1;
    if (field.start == field.open && field.close + 1 >= field.stop &&
        csv_find(inside, field.close, '"', '\r', '\r') == field.close)
        return bytes_between(inside, field.close);
    char *copy = tr_alloc(call, (size_t)(field.stop - field.start));
    if (!copy)
        return tr_null();
    char *out = copy;
    for (const char *at = field.start; at < field.stop; at++) {
        bool is_inside = at >= inside && at < field.close;
        if (at == field.open || at == field.close || (is_inside && *at == '\r' && at[1] == '\n'))
            continue;
        *out++ = (char)(is_inside && *at == '\r' ? '\n' : *at);
        at += is_inside && *at == '"';
    }
    return bytes_between(copy, out);
}

static void report_open_quote(TrCall *call, TrValue record, const TrInput *input)
{
    const char *end = record.as.text + record.length;
    int shown = (int)(csv_find(record.as.text, end, '\n', '\r', '\r') - record.as.text);
    if (((const Csv *)call->state)->multiline)
        tr_fail(call, "\"%s\" ends inside a quoted field, of the row that starts: %.*s",
                input->path, shown < 80 ? shown : 80, record.as.text);
    else
        tr_warn(call,
                "a quoted field was ended with its line; line breaks inside fields need "
                "CSVExcelStorage's 'YES_MULTILINE'",
                tr_slice(record, 0, 0));
}

/* Blanks after the closing quote are padding, and no sign that a quote was misread. */
static void count_stray_text(TrCall *call, Quoted field)
{
    const char *after = field.close + 1;
    while (after < field.stop && *after == ' ')
        after++;
    if (after == field.stop)
        return;
    TrCause cause = {
        .text = "text after a closing quote was kept in its field, so columns may have shifted",
        .hint = "A quote inside a quoted field must be doubled, as in \"a \"\"long\"\" saw\".",
    };
    if (field.close[-1] == '\\')
        cause.hint = "The file seems to escape quotes with a backslash, but CSV doubles them. "
                     "Export it with doubled quotes, or replace each \\\" with \"\" first.";
    else if (*after && strchr(",;|\t", *after))
        cause.hint = "The file seems to have another delimiter. Give it to CSVExcelStorage as the "
                     "first argument.";
    tr_count(call, &cause, bytes_between(field.start, field.stop));
}

static size_t most_fields(const Csv *csv, const char *at, const char *end)
{
    size_t count = 1;
    for (; (at = csv_find_byte(at, end, csv->delimiter)) < end; at++)
        count++;
    return count;
}

static const char *without_end(const Csv *csv, TrValue record)
{
    const char *end = record.as.text + record.length;
    if (csv->record_end) {
        size_t length = strlen(csv->record_end);
        bool has_end =
            record.length >= length && memcmp(end - length, csv->record_end, length) == 0;
        return has_end ? end - length : end;
    }
    end -= end > record.as.text && end[-1] == '\n';
    return end - (end > record.as.text && end[-1] == '\r');
}

/* The field at `start`, which has a quote at `*stop`. Moves `*stop` to its end. */
static TrValue read_quoted(TrCall *call, TrValue record, const TrInput *input, const char *start,
                           const char **stop)
{
    const Csv *csv = call->state;
    const char *end = record.as.text + record.length;
    if (!opens_field(csv, start, *stop)) {
        *stop = csv_find_byte(*stop, end, csv->delimiter);
        return bytes_between(start, *stop);
    }
    Quoted quoted = { start, *stop, csv_closing_quote(*stop + 1, end, '"'), NULL };
    if (quoted.close == end)
        report_open_quote(call, record, input);
    quoted.stop = *stop = csv_find_byte(quoted.close, end, csv->delimiter);
    if (quoted.close + 1 < quoted.stop)
        count_stray_text(call, quoted);
    return unquote(call, quoted);
}

/* The delimiters and quotes of a record, one by one. Taking them from a mask, rather than searching
 * again after each, lets the processor work on several fields at once. */
typedef struct Marks {
    const char *block;
    uint32_t mask;
} Marks;

static inline Marks marks_from(const char *block, char delimiter)
{
    return (Marks){ block, csv_match(block, delimiter, '"', '"') |
                               csv_match(block + CSV_LANES, delimiter, '"', '"') << CSV_LANES };
}

static inline const char *next_mark(Marks *marks, const char *end, char delimiter)
{
    while (!marks->mask) {
        if (end - marks->block <= 2 * CSV_LANES)
            return end;
        *marks = marks_from(marks->block + 2 * CSV_LANES, delimiter);
    }
    const char *mark = marks->block + __builtin_ctz(marks->mask);
    marks->mask &= marks->mask - 1;
    return mark < end ? mark : end;
}

/* Room for the rest of a line that is wider than the schema, so that the scan can count it. */
static TrValue *widen(TrCall *call, const TrValue *fields, size_t *width, const char *at,
                      const char *end)
{
    size_t filled = *width;
    *width += most_fields(call->state, at, end);
    TrValue *wider = tr_alloc(call, *width * sizeof *wider);
    return wider ? memcpy(wider, fields, filled * sizeof *wider) : NULL;
}

TrValue csv_read(TrCall *call, TrValue record, const TrInput *input)
{
    const Csv *csv = call->state;
    const char delimiter = csv->delimiter;
    const char *at = record.as.text;
    const char *end = csv->multiline ? without_end(csv, record) : at + record.length;
    record = bytes_between(at, end);
    if (input->first)
        tr_check_delimiter(call, delimiter, record, input);
    size_t width = input->wanted ? input->width : most_fields(csv, at, end);
    TrValue *fields = tr_alloc(call, (width + 1) * sizeof *fields);
    if (!fields)
        return tr_null();
    size_t count = 0;
    Marks marks = marks_from(at, delimiter);
    for (const char *stop = NULL; stop != end; at = stop + 1) {
        stop = next_mark(&marks, end, delimiter);
        TrValue field = bytes_between(at, stop);
        if (stop < end && *stop == '"') {
            const char *quoted_stop = stop;
            field = read_quoted(call, record, input, at, &quoted_stop);
            stop = quoted_stop;
            marks = stop < end ? marks_from(stop + 1, delimiter) : marks;
        } else if (at == end && !csv->excel) {
            field = tr_null();
        }
        if (count == width && !(fields = widen(call, fields, &width, at, end)))
            return tr_null();
        fields[count++] = csv->excel ? csv_unguard(field) : field;
    }
    return input->first && csv->header == HEADER_SKIP_INPUT ? tr_null() : tuple_of(fields, count);
}

/* ---- Storing ---- */

static void write_awkward(const Csv *csv, TrValue text, TrOutput *output)
{
    const char *start = text.as.text;
    const char *end = start + text.length;
    for (const char *at = start; at < end; at++) {
        bool is_pair = *at == '\r' && at + 1 < end && at[1] == '\n';
        if (*at != '"' && *at != '\n' && *at != '\r')
            continue;
        tr_write(output, start, (size_t)(at - start));
        start = at + 1 + is_pair;
        if (*at == '"')
            tr_write(output, "\"\"", 2);
        else if (csv->line_ends == ENDS_UNCHANGED || (*at == '\r' && !is_pair))
            tr_write(output, at, (size_t)(start - at));
        else if (csv->line_ends == ENDS_WINDOWS)
            tr_write(output, "\r\n", 2);
        else
            tr_write(output, "\n", 1);
        at = start - 1;
    }
    tr_write(output, start, (size_t)(end - start));
}

/* Shows up to 60 bytes on each side of the first break, in whole characters. */
static void refuse_line_break(TrCall *call, TrValue value)
{
    const char *text = value.as.text;
    size_t at = 0;
    while (text[at] != '\n' && text[at] != '\r')
        at++;
    size_t from = at > 60 ? at - 60 : 0;
    while (from > 0 && from < at && (text[from] & 0xC0) == 0x80)
        from++;
    size_t to = at + 1;
    while (to < value.length && to < at + 60 && text[to] != '\n' && text[to] != '\r')
        to++;
    while (to > at + 1 && to < value.length && (text[to] & 0xC0) == 0x80)
        to--;
    tr_fail(call,
            "a field holds a line break, so its row would load back split: \"%s%.*s%s%.*s%s\"",
            from > 0 ? "..." : "", (int)(at - from), text + from, text[at] == '\n' ? "\\n" : "\\r",
            (int)(to - at - 1), text + at + 1, to < value.length ? "..." : "");
    tr_hint(call,
            "To have such fields quoted, give 'YES_MULTILINE' as the second argument. To write "
            "them as they are, SET trotter.store.verbatim true.");
}

static void write_field(TrCall *call, const Csv *csv, TrValue text, TrOutput *output)
{
    unsigned found = 0;
    for (size_t i = 0; i < text.length; i++)
        found |= csv->kinds[(unsigned char)text.as.text[i]];
    bool has_quote = found & IS_QUOTE;
    bool has_break = found & IS_BREAK;
    bool quoted = (found & IS_DELIMITER) || has_quote || (has_break && csv->multiline);
    if (has_break && !quoted && !csv->verbatim)
        refuse_line_break(call, text);
    if (quoted)
        tr_write(output, "\"", 1);
    if (!csv->verbatim && csv_needs_guard(text)) {
        csv_count_guard(call, text);
        tr_write(output, "'", 1);
    }
    if (has_quote || has_break)
        write_awkward(csv, text, output);
    else
        tr_write(output, text.as.text, text.length);
    if (quoted)
        tr_write(output, "\"", 1);
}

void csv_write(TrCall *call, TrValue row, TrOutput *output)
{
    const Csv *csv = call->state;
    for (size_t i = 0; i < row.length; i++) {
        if (i > 0)
            tr_write(output, &csv->delimiter, 1);
        write_field(call, csv, printed(call, row.as.fields[i]), output);
    }
    bool windows = csv->line_ends == ENDS_WINDOWS;
    tr_write(output, windows ? "\r\n" : "\n", 1 + windows);
}

void csv_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    (void)schema;
    folder->one_part = ((const Csv *)call->state)->header == HEADER_WRITE_OUTPUT;
}

void csv_header(TrCall *call, TrOutput *output)
{
    if (((const Csv *)call->state)->header == HEADER_WRITE_OUTPUT && output->schema->fields)
        csv_write(call, field_names(call, output->schema), output);
}
