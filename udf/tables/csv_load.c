/* csv_load.c - CSV(): indexes a block, then fills each batch a column at a time. */
#include "common/options.h"
#include "csv_loader.h"
#include "plugin.h"

#define NO_COLUMN SIZE_MAX

/* What all threads share about a file. */
typedef struct CsvFile {
    Layout layout;
    size_t width;    /* The most fields that a row may have. */
    size_t *columns; /* The file's column for each field, or NULL if they are in its order. */
    bool doubts_header;
} CsvFile;

/* ---- Options ---- */

static bool read_mark(TrCall *call, const char *name, char *mark)
{
    const char *text = option_text(call, name);
    if (!text)
        return true;
    *mark = (char)(strcmp(text, "\\t") == 0 ? '\t' : strlen(text) == 1 ? text[0] : '\n');
    if (*mark != '\n' && *mark != '\r' && (unsigned char)*mark < 0x80)
        return true;
    tr_fail(call, "the option '%s' must be one ASCII character and no line end, not \"%s\"", name,
            text);
    return false;
}

bool csv_read_options(TrCall *call, CsvOptions *options)
{
    *options = (CsvOptions){ .dialect.quote = '"', .header = true, .skip = -1 };
    Dialect *dialect = &options->dialect;
    Spelling *spelling = &options->spelling;
    if (!read_mark(call, "delimiter", &dialect->delimiter) ||
        !read_mark(call, "quote", &dialect->quote) ||
        !read_mark(call, "escape", &dialect->escape) ||
        !read_mark(call, "decimal", &spelling->decimal) ||
        !option_boolean(call, "header", &options->header) ||
        !option_number(call, "skip", 0, INT32_MAX, &options->skip))
        return false;
    options->header_is_sure = option_text(call, "header") != NULL;
    size_t totals = TOTALS_WARN;
    if (!option_choice(call, "totals", "warn keep drop", &totals))
        return false;
    options->totals = (Totals)totals;
    if (dialect->escape == dialect->quote)
        dialect->escape = 0;
    char delimiter = (char)(dialect->delimiter ? dialect->delimiter : ',');
    if (delimiter == dialect->quote || delimiter == dialect->escape) {
        tr_fail(call, "the delimiter cannot be the quote or the escape too");
        return false;
    }
    if (spelling->decimal && spelling->decimal != '.' && spelling->decimal != ',') {
        tr_fail(call, "the option 'decimal' must be a point or a comma");
        return false;
    }
    spelling->null = option_text(call, "null");
    spelling->date = tr_string(call, option_text(call, "date"));
    if (spelling->date.type != TR_NULL) /* Refuses a bad pattern. */
        tr_invoke(call, "ToString", "datetime, chararray",
                  (TrValue[]){ tr_number(TR_DATETIME, 0), spelling->date });
    const char *types = option_text(call, "types");
    options->types = types ? tr_parse_schema(call, types) : NULL;
    for (size_t i = 0; options->types && i < options->types->count; i++) {
        if (!options->types->fields[i].name)
            tr_fail(call, "the option 'types' takes names with types, as in 'types=zip:chararray'");
    }
    return true;
}

void csv_load_open(TrCall *call)
{
    CsvLoader *loader = call->state = table_allocate(call, 0, sizeof *loader);
    if (loader &&
        options_check(call,
                      "delimiter quote escape header skip totals null decimal date encoding types"))
        csv_read_options(call, &loader->options);
}

void csv_load_close(TrCall *call)
{
    CsvLoader *loader = call->state;
    csv_index_free(&loader->index);
    free(loader->runs);
}

const char *csv_load_encoding(TrCall *call)
{
    return option_text(call, "encoding");
}

/* ---- Files ---- */

/* A file's first record takes in the header. One that ends with the bytes may be the whole file,
 * and then keeps its layout; otherwise this is asked again with more. */
size_t csv_load_measure(TrCall *call, const char *bytes, size_t length)
{
    CsvLoader *loader = call->state;
    if (loader->has_layout)
        return csv_whole_rows(loader->layout.dialect, bytes, length);
    if (!csv_find_layout(call, loader, bytes, length))
        return 0;
    size_t body = loader->layout.body;
    size_t rows = csv_whole_rows(loader->layout.dialect, bytes + body, length - body);
    loader->has_layout = rows > 0;
    return rows > 0 ? body + rows : 0;
}

bool csv_visit(TrCall *call, const TrInputFile *file, TrVisit *visit, void *self)
{
    CsvLoader *loader = call->state;
    const char *slash = strrchr(file->path, '/');
    loader->prefers_tabs = strstr(slash ? slash : file->path, ".tsv") != NULL;
    loader->has_layout = false;
    loader->layout = (Layout){ 0 };
    return tr_visit_records(call, file, visit, self);
}

typedef struct Opening {
    TrCall *call;
    TrScan *scan;
    CsvFile *file;
} Opening;

/* Whether the header, which is in the index, would fit each column that is not text as a value. */
static bool header_looks_like_data(TrCall *call, const TrScan *scan, const CsvFile *file)
{
    const CsvLoader *loader = call->state;
    const Spelling *spelling = &loader->options.spelling;
    bool fits = false;
    for (size_t i = 0; i < scan->schema->count; i++) {
        Style style = verdict_at(scan->note, i).style;
        if (style == STYLE_TEXT || file->columns[i] == NO_COLUMN)
            continue;
        TrValue text =
            csv_content(call, &loader->index, csv_field(&loader->index, 0, file->columns[i]));
        if (value_trim_to_null(spelling, &text))
            continue;
        if (!value_styles(call, spelling, text, findings_start(spelling).styles, &(unsigned){ 0 }))
            return false;
        fits = true;
    }
    return fits;
}

static bool read_header(void *self, TrValue record)
{
    const Opening *opening = self;
    TrCall *call = opening->call;
    CsvFile *file = opening->file;
    const TrField *schema = opening->scan->schema;
    file->layout = ((const CsvLoader *)call->state)->layout;
    TrField header = csv_header_names(call, call->state, record);
    file->width = header.fields ? header.count : schema->fields ? schema->count : SIZE_MAX;
    if (!header.fields || !schema->fields ||
        !(file->columns = table_allocate(call, schema->count, sizeof(size_t))))
        return false;
    for (size_t i = 0; i < schema->count; i++)
        file->columns[i] = NO_COLUMN;
    for (size_t column = 0; column < header.count; column++) {
        const char *name = header.fields[column].name;
        size_t field = csv_find_name(schema->fields, schema->count, name, column);
        if (field != SIZE_MAX) {
            file->columns[field] = column;
        } else if (opening->scan->whole_rows) {
            tr_fail(call, "\"%s\" has a column \"%s\" that the first 64 MiB of the input do not",
                    opening->scan->file->name, name);
            tr_hint(call, "Name the fields that you need in a FOREACH, or load this file first.");
        }
    }
    file->doubts_header = !((const CsvLoader *)call->state)->options.header_is_sure &&
                          header_looks_like_data(call, opening->scan, file);
    return false;
}

void csv_load_begin_file(TrCall *call, TrScan *scan)
{
    CsvLoader *loader = call->state;
    CsvFile *file = scan->file->state = table_allocate(call, 0, sizeof *file);
    if (file && csv_visit(call, scan->file, read_header, &(Opening){ call, scan, file }) &&
        scan->file->size > 0)
        loader->has_layout = false; /* Unlike a pipe, it is now measured again from its start. */
}

/* ---- Rows ---- */

static inline TrValue read_text(TrCall *call, const CsvLoader *loader, bool padded, TrValue field)
{
    while (padded && field.length > 0 && field.as.text[0] == ' ')
        field = tr_slice(field, 1, field.length);
    const char *null = loader->options.spelling.null;
    if (field.length == 0 || (null && text_is(field, null)))
        return tr_null();
    return csv_unguard(csv_content(call, &loader->index, field));
}

/* One field of the schema, as a file fills it. */
typedef struct Column {
    const TrField *field;
    size_t source;
    Verdict verdict;
    bool declared;
    bool padded;
} Column;

/* A type that the script chose is cast to, as with AS. */
static TrValue read_declared(TrCall *call, const Column *column, TrValue text)
{
    const Spelling *spelling = &((const CsvLoader *)call->state)->options.spelling;
    TrType type = column->field->type;
    Style style = column->verdict.style;
    if (type == TR_DATETIME && style_type(style) != TR_DATETIME)
        style = spelling->date.type == TR_NULL ? STYLE_ISO : STYLE_PATTERN;
    if (type == TR_DATETIME) {
        TrValue value = value_read(call, spelling, text, style);
        if (value.type != TR_NULL || style == STYLE_PATTERN)
            return value;
    }
    char decimal = (char)(spelling->decimal ? spelling->decimal : style_decimal(style));
    char *room = decimal && type != TR_DATETIME ? tr_alloc(call, text.length) : NULL;
    if (room)
        number_unformat(&text, decimal, room, &(unsigned){ 0 });
    text.type = TR_BYTEARRAY;
    return call->host->cast(call, text, column->field);
}

static void refuse_value(TrCall *call, TrScan *scan, const Column *column, TrValue field)
{
    const char *name = column->field->name;
    table_fail(call, scan, field.as.text,
               "has %.*s in the column \"%s\", whose first 64 MiB were all of one other type",
               table_shown_length(field), field.as.text, name);
    Number number;
    bool is_real = column->field->type == TR_LONG && number_scan(field, &number) && number.point;
    tr_hint(call, tr_c_string(call, tr_printf(call, "Give its type, as in CSV('types=%s:%s').",
                                              name, is_real ? "double" : "chararray")));
}

/* Most text needs no more than its quotes taken off. It gives the number of rows that did. */
static size_t fill_slices(CsvCells cells, char quote, TrType type, size_t count, TrValue *out)
{
    size_t r = 0;
    for (; r < count; r++) {
        TrValue field = csv_next_cell(&cells);
        const char *at = field.as.text;
        if (at[0] == '\'' || at[1] == '\'')
            break;
        if (field.length == 0)
            out[r] = tr_null();
        else if (at[0] == quote)
            out[r] = (TrValue){ .type = type, .length = field.length - 2, .as.text = at + 1 };
        else
            out[r] = (TrValue){ .type = type, .length = field.length, .as.text = at };
    }
    return r;
}

/* The same for a few digits. */
static size_t fill_digits(CsvCells cells, Dialect dialect, size_t count, TrValue *out)
{
    size_t r = 0;
    for (; r < count; r++) {
        TrValue text = csv_within_quotes(dialect, csv_next_cell(&cells));
        if (!value_is_digits(text))
            break;
        out[r] = value_read_digits(text);
    }
    return r;
}

/* Says why a column is text, by the values that made it so. */
static void report_doubt(TrCall *call, const Column *column, const TrValue *values, size_t count)
{
    const Spelling *spelling = &((const CsvLoader *)call->state)->options.spelling;
    TrCause cause = verdict_cause(call, column->verdict, column->field->name);
    for (size_t r = 0; cause.text && r < count; r++) {
        TrValue text = values[r];
        if (text.type != TR_NULL && !value_trim_to_null(spelling, &text) &&
            verdict_blames(call, spelling, column->verdict, text))
            tr_count(call, &cause, text);
    }
}

/* False after failing the call. */
static bool fill_cell(TrCall *call, TrScan *scan, const Column *column, size_t row, TrValue *out)
{
    const CsvLoader *loader = call->state;
    const Spelling *spelling = &loader->options.spelling;
    TrType type = column->field->type;
    *out = tr_null();
    if (column->source >= csv_width(&loader->index, row))
        return true;
    TrValue field = csv_field(&loader->index, row, column->source);
    if (type == TR_CHARARRAY || type == TR_BYTEARRAY) {
        *out = read_text(call, loader, column->padded, field);
        out->type = out->type == TR_NULL ? TR_NULL : type;
        return true;
    }
    TrValue text = csv_content(call, &loader->index, field);
    if (value_trim_to_null(spelling, &text))
        return true;
    *out = column->declared ? read_declared(call, column, text)
                            : value_read(call, spelling, text, column->verdict.style);
    if (column->declared || out->type != TR_NULL)
        return true;
    refuse_value(call, scan, column, field);
    return false;
}

__attribute__((noinline)) static bool fill_run(TrCall *call, TrScan *scan, const Column *column,
                                               CsvRun run, TrValue *out)
{
    const CsvLoader *loader = call->state;
    const CsvIndex *index = &loader->index;
    bool is_simple = !loader->options.spelling.null && column->source < csv_width(index, run.row);
    TrType type = is_simple ? column->field->type : TR_NULL;
    bool has_slices =
        (type == TR_CHARARRAY || type == TR_BYTEARRAY) && index->plain && !column->padded;
    for (size_t r = 0; r < run.count; r++) {
        if (has_slices || type == TR_LONG) {
            CsvCells cells = csv_cells(index, run.row + r, column->source);
            r += has_slices ? fill_slices(cells, index->dialect.quote, type, run.count - r, out + r)
                            : fill_digits(cells, index->dialect, run.count - r, out + r);
        }
        if (r < run.count && !fill_cell(call, scan, column, run.row + r, &out[r]))
            return false;
    }
    return true;
}

/* A place among the runs. */
typedef struct RunCursor {
    const CsvRun *run;
    uint32_t taken; /* Of its rows. */
} RunCursor;

static CsvRun take_rows(RunCursor *cursor, size_t most)
{
    if (cursor->taken == cursor->run->count)
        *cursor = (RunCursor){ cursor->run + 1, 0 };
    uint32_t left = cursor->run->count - cursor->taken;
    CsvRun rows = { cursor->run->row + cursor->taken, left < most ? left : (uint32_t)most };
    cursor->taken += rows.count;
    return rows;
}

static bool fill_column(TrCall *call, TrScan *scan, const Column *column, RunCursor cursor,
                        TrValue *out)
{
    for (size_t done = 0; done < scan->rows;) {
        CsvRun run = take_rows(&cursor, scan->rows - done);
        if (!fill_run(call, scan, column, run, out + done))
            return false;
        done += run.count;
    }
    return true;
}

/* Without a schema, as for a pipe, fields are untyped and in the file's order. */
static Column describe_column(const CsvLoader *loader, const TrScan *scan, size_t place)
{
    static const TrField untyped = { .type = TR_BYTEARRAY };
    const CsvFile *file = scan->file->state;
    const TrField *types = loader->options.types;
    if (!scan->schema->fields || place >= scan->schema->count)
        return (Column){ &untyped,
                         scan->schema->fields ? NO_COLUMN : place,
                         { STYLE_TEXT, DOUBT_NONE },
                         false,
                         file->layout.padded };
    const TrField *field = &scan->schema->fields[place];
    bool declared = types && csv_find_name(types->fields, types->count, field->name, 0) != SIZE_MAX;
    return (Column){ field, file->columns ? file->columns[place] : place,
                     verdict_at(scan->note, place), declared, file->layout.padded };
}

static TrValue read_untyped_row(TrCall *call, const CsvFile *file, size_t row)
{
    const CsvLoader *loader = call->state;
    size_t width = csv_width(&loader->index, row);
    TrValue *cells = table_allocate(call, width, sizeof *cells);
    for (size_t i = 0; cells && i < width; i++) {
        cells[i] = read_text(call, loader, file->layout.padded, csv_field(&loader->index, row, i));
        cells[i].type = cells[i].type == TR_NULL ? TR_NULL : TR_BYTEARRAY;
    }
    return (TrValue){ .type = TR_TUPLE, .length = cells ? (uint32_t)width : 0, .as.fields = cells };
}

/* Moves the cursor past the batch. */
static bool fill_batch(TrCall *call, TrScan *scan, RunCursor *cursor)
{
    const RunCursor start = *cursor;
    for (size_t r = 0; r < scan->rows;) {
        CsvRun run = take_rows(cursor, scan->wanted ? scan->rows - r : 1);
        if (!scan->wanted)
            scan->columns[0][r] = read_untyped_row(call, scan->file->state, run.row);
        r += run.count;
    }
    for (size_t c = 0; scan->wanted && c < scan->width; c++) {
        if (!scan->columns[c])
            continue;
        Column column = describe_column(call->state, scan, c);
        if (!fill_column(call, scan, &column, start, scan->columns[c]))
            return false;
        if (column.verdict.doubt && !column.declared)
            report_doubt(call, &column, scan->columns[c], scan->rows);
    }
    return true;
}

void csv_load_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    CsvLoader *loader = call->state;
    CsvIndex *index = &loader->index;
    const CsvFile *file = scan->file->state;
    const Layout *layout = &file->layout;
    size_t body = block->first && layout->body <= block->length ? layout->body : 0;
    if (!csv_index(call, index, layout->dialect, block->bytes + body, block->length - body) ||
        ((block->first || !index->ascii) &&
         !table_check_utf8(call, scan, block,
                           "Name the file's encoding, as in CSV('encoding=windows-1252').")))
        return;
    if (block->first && file->doubts_header && layout->header < body)
        tr_count(call,
                 &(TrCause){ "a line that looks like data was taken for the header",
                             "If the file has no header, write CSV('header=false'); if it has, "
                             "CSV('header=true').",
                             false },
                 text_between(block->bytes + layout->header,
                              csv_find(block->bytes + layout->header, block->bytes + body, '\n',
                                       '\r', '\r')));
    block->lines = block->first ? 0 : index->lines;
    size_t count = csv_keep_rows(call, scan, layout, file->width);
    if (count == SIZE_MAX)
        return;
    if (index->unclosed) {
        table_fail(call, scan, csv_row_text(index, index->count - 1).as.text,
                   "opens a quote that is never closed");
        tr_hint(call, "The file may be cut off. If its quotes are ordinary text, name another "
                      "character as the quote, as in CSV('quote=`').");
        return;
    }
    RunCursor cursor = { loader->runs, 0 };
    for (size_t done = 0; done < count; done += scan->capacity) {
        scan->rows = count - done < scan->capacity ? count - done : scan->capacity;
        if (!fill_batch(call, scan, &cursor) || !tr_emit(scan))
            return;
    }
}
