/* csv_store.c - CSV() as a sink. What it writes loads back with no option. */
#include "common/options.h"
#include "common/writer.h"
#include "csv_loader.h"
#include "plugin.h"

#include <math.h>

enum {
    PLAIN_DOUBLE_ROOM = 64
};

typedef struct CsvStorer {
    CsvOptions options;
    bool verbatim; /* Formulas are not guarded. */
    bool ready;
    bool needs_quotes[256]; /* For each byte. */
} CsvStorer;

void csv_store_open(TrCall *call)
{
    CsvStorer *storer = call->state = table_allocate(call, 0, sizeof *storer);
    if (storer && options_check(call, "delimiter quote header null decimal partition") &&
        csv_read_options(call, &storer->options))
        storer->verbatim = csv_is_verbatim(call);
}

static bool means_tabs(const CsvStorer *storer, const TrFolder *folder)
{
    char delimiter = storer->options.dialect.delimiter;
    return delimiter ? delimiter == '\t' : table_has_extension(folder->location, ".tsv");
}

void csv_store_prepare(TrCall *call, const TrField *schema, TrFolder *folder)
{
    const CsvStorer *storer = call->state;
    table_prepare_folder(folder, means_tabs(storer, folder) ? ".tsv" : ".csv");
    folder->header_without_rows = true;
    if (schema->fields || !storer->options.header)
        return;
    tr_fail(call, "the relation has no schema, so there are no names for a header");
    tr_hint(call, "Name the fields with AS, or give the option 'header=false'.");
}

/* In a table of one column, nothing else shows which of the usual delimiters is not meant. */
static const CsvStorer *settle(TrCall *call, const TrOutput *output)
{
    CsvStorer *storer = call->state;
    Dialect *dialect = &storer->options.dialect;
    if (storer->ready)
        return storer;
    if (!dialect->delimiter)
        dialect->delimiter = table_has_extension(output->extension, ".tsv") ? '\t' : ',';
    for (const char *at = output->schema->count == 1 ? "\n\r,;|\t" : "\n\r"; *at; at++)
        storer->needs_quotes[(unsigned char)*at] = true;
    storer->needs_quotes[(unsigned char)dialect->delimiter] = true;
    storer->needs_quotes[(unsigned char)dialect->quote] = true;
    storer->ready = true;
    return storer;
}

/* Moves the point of a number such as 1.25E7. `out` has PLAIN_DOUBLE_ROOM. */
static TrValue without_exponent(TrValue text, char *out)
{
    Number number;
    if (!number_scan(text, &number) || !number.has_exponent || number.exponent < -7 ||
        number.exponent > 21 || (number.exponent == 21 && number.digits != 10))
        return text;
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%llu", (unsigned long long)number.digits);
    while (count > 1 && digits[count - 1] == '0')
        count--;
    int point = number.exponent + 1; /* The digits before it. */
    char *at = out;
    if (number.negative)
        *at++ = '-';
    for (int i = point > 0 ? 0 : point - 1; i < count || i <= point; i++) {
        if (i == point)
            *at++ = '.';
        *at++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    return text_between(out, at);
}

static TrValue spell(TrCall *call, const CsvStorer *storer, TrValue value, char *room)
{
    if (value.type == TR_CHARARRAY || value.type == TR_BYTEARRAY)
        return value;
    TrValue text = tr_cast(call, value, TR_CHARARRAY);
    bool is_real = value.type == TR_FLOAT || value.type == TR_DOUBLE;
    if (is_real && text.length > 0 && memchr(text.as.text, 'E', text.length))
        text = without_exponent(text, room);
    if (storer->options.spelling.decimal == ',' && (is_real || value.type == TR_BIGDECIMAL))
        text = text_replace(call, text, '.', ',');
    return text;
}

static void write_quoted(Writer *out, TrValue text, char quote)
{
    const char *at = text.as.text;
    for (size_t left = text.length; left > 0;) {
        const char *found = memchr(at, quote, left);
        size_t length = found ? (size_t)(found + 1 - at) : left;
        writer_add(out, at, length);
        if (found)
            writer_add_byte(out, quote);
        at += length;
        left -= length;
    }
    writer_add_byte(out, quote);
}

/* Text is quoted too where it would load as null. */
static void write_text(TrCall *call, const CsvStorer *storer, Writer *out, TrValue text)
{
    const char *null = storer->options.spelling.null;
    bool quoted = text.length == 0 || (null && text_is(text, null));
    for (size_t i = 0; i < text.length; i++)
        quoted |= storer->needs_quotes[(unsigned char)text.as.text[i]];
    if (quoted)
        writer_add_byte(out, storer->options.dialect.quote);
    if (!storer->verbatim && csv_needs_guard(text)) {
        csv_count_guard(call, text);
        writer_add_byte(out, '\'');
    }
    if (quoted)
        write_quoted(out, text, storer->options.dialect.quote);
    else
        writer_add(out, text.as.text, text.length);
}

static void write_row(TrCall *call, TrValue row, TrOutput *output)
{
    const CsvStorer *storer = settle(call, output);
    const char *null = storer->options.spelling.null;
    Writer out = { .output = output };
    for (size_t i = 0; i < row.length; i++) {
        char room[PLAIN_DOUBLE_ROOM];
        if (i > 0)
            writer_add_byte(&out, storer->options.dialect.delimiter);
        if (row.as.fields[i].type != TR_NULL)
            write_text(call, storer, &out, spell(call, storer, row.as.fields[i], room));
        else if (null)
            writer_add(&out, null, strlen(null));
    }
    writer_add_byte(&out, '\n');
    writer_flush(&out);
}

void csv_store_header(TrCall *call, TrOutput *output)
{
    TrField named = table_stored_names(call, output->schema);
    TrValue *names = table_allocate(call, named.count, sizeof *names);
    if (!names || !((const CsvStorer *)call->state)->options.header)
        return;
    for (size_t i = 0; i < named.count; i++)
        names[i] = tr_string(call, named.fields[i].name);
    write_row(call, tr_tuple(call, names, named.count), output);
}

void csv_store_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    tr_write_rows(call, batch, output, write_row);
}
