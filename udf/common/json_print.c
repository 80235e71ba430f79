/* json_print.c - jansson can hold neither Pig's spelling of numbers, nor bytes that are not UTF-8,
 * nor a bag that is larger than memory. So it supplies the escapes, and rows are printed straight
 * from their cells. */
#include "common/json_print.h"

#include "common/writer.h"

#include <jansson.h>
#include <math.h>

struct JsonPrinter {
    bool natural;
    /* Each byte as a JSON string: empty if it stands for itself, and a lone quote until it is met.
     */
    char quoted[256][10];
};

typedef struct Printer {
    JsonPrinter *shared;
    Writer *out;
    TrCall *call;
} Printer;

static const TrField untyped = { .type = TR_BYTEARRAY };

JsonPrinter *json_printer_new(TrCall *call, bool natural)
{
    JsonPrinter *printer = tr_alloc(call, sizeof *printer);
    if (!printer)
        return NULL;
    *printer = (JsonPrinter){ .natural = natural };
    for (size_t byte = 0; byte <= '\\'; byte++) {
        if (byte < ' ' || byte == '"' || byte == '\\')
            printer->quoted[byte][0] = '"';
    }
    return printer;
}

void json_require_keys(TrCall *call, const TrField *schema)
{
    if (schema->fields)
        return;
    tr_fail(call, "the relation has no schema, so its fields have no keys");
    tr_hint(call, "Name the fields with AS.");
}

static void print_escape(const Printer *printer, char byte)
{
    char *quoted = printer->shared->quoted[(unsigned char)byte];
    if (!quoted[1]) {
        json_t *string = json_stringn(&byte, 1);
        if (!json_dumpb(string, quoted, sizeof printer->shared->quoted[0], JSON_ENCODE_ANY)) {
            tr_fail(printer->call, "out of memory");
            printer->out->failed = true;
        }
        json_decref(string);
    }
    if (!printer->out->failed)
        writer_add(printer->out, quoted + 1, strlen(quoted) - 2);
}

static void print_string(const Printer *printer, const char *text, size_t length)
{
    Writer *out = printer->out;
    writer_add_byte(out, '"');
    size_t start = 0;
    for (size_t at = 0; at < length; at++) {
        if (!printer->shared->quoted[(unsigned char)text[at]][0])
            continue;
        writer_add(out, text + start, at - start);
        print_escape(printer, text[at]);
        start = at + 1;
    }
    if (start < length)
        writer_add(out, text + start, length - start);
    writer_add_byte(out, '"');
}

static void print_as_string(const Printer *printer, TrValue value)
{
    if (value.type == TR_NULL) {
        writer_add(printer->out, "null", 4);
    } else {
        bool has_bytes = value.type >= TR_BYTEARRAY && value.type <= TR_BIGDECIMAL;
        TrValue text = has_bytes ? value : tr_cast(printer->call, value, TR_CHARARRAY);
        print_string(printer, text.as.text, text.length);
    }
}

static void print_value(const Printer *printer, TrValue value, const TrField *field);

static void print_tuple(const Printer *printer, TrValue tuple, const TrField *schema)
{
    Writer *out = printer->out;
    writer_add_byte(out, '{');
    for (size_t i = 0; i < (schema->fields ? schema->count : tuple.length); i++) {
        const TrField *field = schema->fields ? &schema->fields[i] : &untyped;
        if (i > 0)
            writer_add_byte(out, ',');
        char unnamed[32];
        if (!field->name)
            snprintf(unnamed, sizeof unnamed, "val_%zu", i);
        const char *key = field->name ? field->name : unnamed;
        print_string(printer, key, strlen(key));
        writer_add_byte(out, ':');
        print_value(printer, tr_field(tuple, i), field);
    }
    writer_add_byte(out, '}');
}

static void print_bag(const Printer *printer, TrValue bag, const TrField *schema)
{
    TrBagReader reader = tr_bag_read(printer->call, bag);
    writer_add_byte(printer->out, '[');
    size_t count = 0;
    for (const TrValue *tuple; !printer->out->failed && (tuple = tr_bag_next(&reader));) {
        if (count++ > 0)
            writer_add_byte(printer->out, ',');
        if (printer->shared->natural && (schema->fields ? schema->count : tuple->length) == 1)
            print_value(printer, tr_field(*tuple, 0), schema->fields ? schema->fields : &untyped);
        else
            print_tuple(printer, *tuple, schema);
    }
    writer_add_byte(printer->out, ']');
}

static void print_map(const Printer *printer, TrValue map, const TrField *field)
{
    writer_add_byte(printer->out, '{');
    for (size_t i = 0; i < 2 * (size_t)map.length; i++) {
        if (i > 0)
            writer_add_byte(printer->out, i % 2 ? ':' : ',');
        if (printer->shared->natural && i % 2)
            print_value(printer, map.as.fields[i], field->fields ? field->fields : &untyped);
        else
            print_as_string(printer, map.as.fields[i]);
    }
    writer_add_byte(printer->out, '}');
}

static void print_value(const Printer *printer, TrValue value, const TrField *field)
{
    TrType type =
        field->type == TR_BYTEARRAY && !printer->shared->natural ? TR_BYTEARRAY : value.type;
    bool is_real = type == TR_FLOAT || type == TR_DOUBLE;
    bool is_exact =
        (type >= TR_BOOLEAN && type <= TR_LONG) || type == TR_BIGINTEGER || type == TR_BIGDECIMAL;
    if (type == TR_TUPLE)
        print_tuple(printer, value, field);
    else if (type == TR_BAG)
        print_bag(printer, value, field);
    else if (type == TR_MAP)
        print_map(printer, value, field);
    else if (is_real ? isfinite(value.as.real) : is_exact)
        writer_add_value(printer->out, value);
    else
        print_as_string(printer, value);
}

void json_print_rows(TrCall *call, JsonPrinter *shared, const TrBatch *batch, const TrField *schema,
                     TrOutput *output)
{
    Writer out = { .output = output };
    Printer printer = { shared, &out, call };
    TrValue *cells = tr_alloc(call, (batch->width + 1) * sizeof *cells);
    for (size_t r = 0; cells && r < batch->rows; r++) {
        print_tuple(&printer, tr_batch_row(batch, r, schema, cells), schema);
        writer_add_byte(&out, '\n');
    }
    writer_flush(&out);
}
