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
        options_check(call, "delimiter quote escape header skip null decimal date encoding types"))
        csv_read_options(call, &loader->options);
}

void csv_load_close(TrCall *call)
{
    CsvLoader *loader = call->state;
    csv_index_free(&loader->index);
    free(loader->kept);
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

static bool is_all(TrValue text, char byte)
{
    size_t same = 0;
    while (same < text.length && text.as.text[same] == byte)
        same++;
    return same == text.length;
}

static void refuse_wide_row(TrCall *call, TrScan *scan, TrValue row, size_t width)
{
    const CsvFile *file = scan->file->state;
    table_fail(call, scan, row.as.text, "has %zu fields, but the table has %zu: %.*s", width,
               file->width, table_shown_length(row), row.as.text);
    tr_hint(call,
            "A field that holds the delimiter must be in quotes. If the file was misread, give "
            "an option such as 'delimiter=;', 'skip=2' for title lines, or 'escape=\\\\'.");
}

/* Lists the rows that are not blank. SIZE_MAX after failing the call. */
static size_t keep_rows(TrCall *call, TrScan *scan)
{
    CsvLoader *loader = call->state;
    const CsvIndex *index = &loader->index;
    size_t most = ((const CsvFile *)scan->file->state)->width;
    if (!table_reserve(call, &loader->kept, &loader->kept_capacity, index->count, sizeof(uint32_t)))
        return SIZE_MAX;
    size_t count = 0;
    for (size_t row = 0; row < index->count; row++) {
        size_t width = csv_width(index, row);
        if (width > most && !is_all(csv_row_text(index, row), index->dialect.delimiter)) {
            refuse_wide_row(call, scan, csv_row_text(index, row), width);
            return SIZE_MAX;
        }
        loader->kept[count] = (uint32_t)row;
        count += width > 1 || most == 1 || !is_all(csv_row_text(index, row), ' ');
    }
    return count;
}

static inline TrValue read_text(TrCall *call, const CsvLoader *loader, TrValue field)
{
    const char *null = loader->options.spelling.null;
    if (field.length == 0 || (null && text_is(field, null)))
        return tr_null();
    return csv_unguard(csv_content(call, &loader->index, field));
}

/* One field of the schema, as a file fills it. */
typedef struct Column {
    const TrField *field;
    size_t source;
    Style style;
    bool declared;
} Column;

/* A type that the script chose is cast to, as with AS. */
static TrValue read_declared(TrCall *call, const Column *column, TrValue text)
{
    const Spelling *spelling = &((const CsvLoader *)call->state)->options.spelling;
    TrType type = column->field->type;
    Style style = column->style;
    if (type == TR_DATETIME && style_type(style) != TR_DATETIME)
        style = spelling->date.type == TR_NULL ? STYLE_ISO : STYLE_PATTERN;
    if (type == TR_DATETIME) {
        TrValue value = value_read(call, spelling, text, style);
        if (value.type != TR_NULL || style == STYLE_PATTERN)
            return value;
    }
    Number number;
    if ((style == STYLE_COMMA || spelling->decimal == ',') && number_scan(text, &number))
        text = text_replace(call, text, ',', '.');
    if (text.type != TR_NULL)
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
    bool is_real = column->style == STYLE_LONG && number_scan(field, &number) && number.point;
    tr_hint(call, tr_c_string(call, tr_printf(call, "Give its type, as in CSV('types=%s:%s').",
                                              name, is_real ? "double" : "chararray")));
}

/* Most text needs no more than its quotes taken off. */
static void fill_text(TrCall *call, const Column *column, const uint32_t *rows, size_t count,
                      TrValue *out)
{
    const CsvLoader *loader = call->state;
    const CsvIndex index = loader->index; /* Copies, which the stores cannot change. */
    const size_t source = column->source;
    const TrType type = column->field->type;
    const bool simple = index.plain && !loader->options.spelling.null;
    for (size_t r = 0; r < count; r++) {
        TrValue field =
            source < csv_width(&index, rows[r]) ? csv_field(&index, rows[r], source) : tr_null();
        if (field.length == 0) {
            out[r] = tr_null();
            continue;
        }
        size_t quoted = field.as.text[0] == index.dialect.quote;
        if (simple && field.as.text[quoted] != '\'') {
            out[r] = (TrValue){ .type = type,
                                .length = field.length - 2 * (uint32_t)quoted,
                                .as.text = field.as.text + quoted };
        } else if ((out[r] = read_text(call, loader, field)).type != TR_NULL) {
            out[r].type = type;
        }
    }
}

static bool fill_column(TrCall *call, TrScan *scan, const Column *column, const uint32_t *rows,
                        TrValue *out)
{
    const CsvLoader *loader = call->state;
    const CsvIndex copy = loader->index;
    const CsvIndex *index = &copy;
    const Spelling *spelling = &loader->options.spelling;
    TrType type = column->field->type;
    size_t source = column->source;
    bool is_long = type == TR_LONG && !spelling->null;
    for (size_t r = 0, count = scan->rows; r < count; r++) {
        if (source >= csv_width(index, rows[r])) {
            out[r] = tr_null();
            continue;
        }
        TrValue field = csv_field(index, rows[r], source);
        TrValue text = csv_content(call, index, field);
        if (is_long && value_read_digits(text, &out[r]))
            continue;
        if (value_trim_to_null(spelling, &text)) {
            out[r] = tr_null();
        } else if (column->declared) {
            out[r] = read_declared(call, column, text);
        } else if ((out[r] = value_read(call, spelling, text, column->style)).type == TR_NULL) {
            refuse_value(call, scan, column, field);
            return false;
        }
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
        return (Column){ &untyped, scan->schema->fields ? NO_COLUMN : place, STYLE_TEXT, false };
    const TrField *field = &scan->schema->fields[place];
    return (Column){ field, file->columns ? file->columns[place] : place,
                     (Style)(scan->note[place] - '0'),
                     types &&
                         csv_find_name(types->fields, types->count, field->name, 0) != SIZE_MAX };
}

static TrValue read_untyped_row(TrCall *call, const CsvLoader *loader, size_t row)
{
    size_t width = csv_width(&loader->index, row);
    TrValue *cells = table_allocate(call, width, sizeof *cells);
    for (size_t i = 0; cells && i < width; i++) {
        cells[i] = read_text(call, loader, csv_field(&loader->index, row, i));
        cells[i].type = cells[i].type == TR_NULL ? TR_NULL : TR_BYTEARRAY;
    }
    return (TrValue){ .type = TR_TUPLE, .length = cells ? (uint32_t)width : 0, .as.fields = cells };
}

static bool fill_batch(TrCall *call, TrScan *scan, const uint32_t *rows)
{
    for (size_t r = 0; !scan->wanted && r < scan->rows; r++)
        scan->columns[0][r] = read_untyped_row(call, call->state, rows[r]);
    for (size_t c = 0; scan->wanted && c < scan->width; c++) {
        if (!scan->columns[c])
            continue;
        Column column = describe_column(call->state, scan, c);
        if (column.field->type == TR_CHARARRAY || column.field->type == TR_BYTEARRAY)
            fill_text(call, &column, rows, scan->rows, scan->columns[c]);
        else if (!fill_column(call, scan, &column, rows, scan->columns[c]))
            return false;
    }
    return true;
}

void csv_load_block(TrCall *call, TrScan *scan, TrBlock *block)
{
    CsvLoader *loader = call->state;
    CsvIndex *index = &loader->index;
    const Layout *layout = &((const CsvFile *)scan->file->state)->layout;
    size_t body = block->first && layout->body <= block->length ? layout->body : 0;
    if (!csv_index(call, index, layout->dialect, block->bytes + body, block->length - body) ||
        ((block->first || !index->ascii) &&
         !table_check_utf8(call, scan, block,
                           "Name the file's encoding, as in CSV('encoding=windows-1252').")))
        return;
    block->lines = block->first ? 0 : index->lines;
    size_t count = keep_rows(call, scan);
    if (count == SIZE_MAX)
        return;
    if (index->unclosed) {
        table_fail(call, scan, csv_row_text(index, index->count - 1).as.text,
                   "opens a quote that is never closed");
        tr_hint(call, "The file may be cut off. If its quotes are ordinary text, name another "
                      "character as the quote, as in CSV('quote=`').");
        return;
    }
    for (size_t done = 0; done < count; done += scan->capacity) {
        scan->rows = count - done < scan->capacity ? count - done : scan->capacity;
        if (!fill_batch(call, scan, loader->kept + done) || !tr_emit(scan))
            return;
    }
}
