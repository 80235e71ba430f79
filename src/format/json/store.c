/* store.c - JsonStorage.
 * jansson can hold neither Pig's spelling of numbers, nor bytes that are not UTF-8, nor a bag that
 * is larger than memory. So it supplies the escapes, and rows are printed straight from their
 * cells. */
#include "format/output_buffer.h"
#include "format/sinks.h"
#include "value/bag.h"
#include "value/print.h"
#include "value/schema.h"

#include <jansson.h>
#include <math.h>

typedef struct Escapes {
    /* Each byte as a JSON string: empty if it stands for itself, and a lone quote until it is met.
     */
    char quoted[256][10];
} Escapes;

typedef struct Printer {
    Escapes *escapes;
    Buffer *out;
    TrCall *call;
} Printer;

static const Field untyped = { .type = TR_BYTEARRAY };

void json_storage_open(TrCall *call)
{
    Escapes *escapes = tr_alloc(call, sizeof *escapes);
    if (!escapes)
        return;
    *escapes = (Escapes){ 0 };
    call->state = escapes;
    for (size_t byte = 0; byte <= '\\'; byte++) {
        if (byte < ' ' || byte == '"' || byte == '\\')
            escapes->quoted[byte][0] = '"';
    }
}

void json_storage_prepare(TrCall *call, const Field *schema, TrFolder *folder)
{
    folder->schema_delimiter = '\t';
    if (schema_is_known(schema))
        return;
    tr_fail(call, "the relation has no schema, so its fields have no keys");
    tr_hint(call, "Name the fields with AS.");
}

static void print_escape(const Printer *printer, char byte)
{
    char *quoted = printer->escapes->quoted[(unsigned char)byte];
    if (!quoted[1]) {
        json_t *string = json_stringn(&byte, 1);
        if (!json_dumpb(string, quoted, sizeof printer->escapes->quoted[0], JSON_ENCODE_ANY))
            printer->out->failed = true;
        json_decref(string);
    }
    if (!printer->out->failed)
        buffer_add(printer->out, quoted + 1, strlen(quoted) - 2);
}

static void print_string(const Printer *printer, const char *text, size_t length)
{
    Buffer *out = printer->out;
    buffer_add_byte(out, '"');
    size_t start = 0;
    for (size_t at = 0; at < length; at++) {
        if (!printer->escapes->quoted[(unsigned char)text[at]][0])
            continue;
        buffer_add(out, text + start, at - start);
        print_escape(printer, text[at]);
        start = at + 1;
    }
    if (start < length)
        buffer_add(out, text + start, length - start);
    buffer_add_byte(out, '"');
}

static void print_as_string(const Printer *printer, Value value)
{
    if (value.type == TR_NULL) {
        buffer_add_text(printer->out, "null");
    } else {
        Value text =
            type_has_bytes(value.type) ? value : tr_cast(printer->call, value, TR_CHARARRAY);
        print_string(printer, text.as.text, text.length);
    }
}

static void print_value(const Printer *printer, Value value, const Field *field);

static void print_tuple(const Printer *printer, Value tuple, const Field *schema)
{
    Buffer *out = printer->out;
    buffer_add_byte(out, '{');
    for (size_t i = 0; i < (schema->fields ? schema->count : tuple.length); i++) {
        const Field *field = schema->fields ? &schema->fields[i] : &untyped;
        if (i > 0)
            buffer_add_byte(out, ',');
        if (field->name)
            print_string(printer, field->name, strlen(field->name));
        else
            buffer_printf(out, "\"val_%zu\"", i);
        buffer_add_byte(out, ':');
        print_value(printer, tr_field(tuple, i), field);
    }
    buffer_add_byte(out, '}');
}

static void print_bag(const Printer *printer, Value bag, const Field *schema)
{
    BagReader reader = bag_read(bag);
    buffer_add_byte(printer->out, '[');
    size_t count = 0;
    for (const Value *tuple; !printer->out->failed && (tuple = tr_bag_next(&reader));) {
        if (count++ > 0)
            buffer_add_byte(printer->out, ',');
        print_tuple(printer, *tuple, schema);
    }
    buffer_add_byte(printer->out, ']');
}

static void print_map(const Printer *printer, Value map)
{
    buffer_add_byte(printer->out, '{');
    for (size_t i = 0; i < value_cell_count(map); i++) {
        if (i > 0)
            buffer_add_byte(printer->out, i % 2 ? ':' : ',');
        print_as_string(printer, map.as.fields[i]);
    }
    buffer_add_byte(printer->out, '}');
}

/* An untyped field is a string, whatever it holds, so that it loads back as it is declared. */
static void print_value(const Printer *printer, Value value, const Field *field)
{
    Type type = field->type == TR_BYTEARRAY ? TR_BYTEARRAY : value.type;
    bool is_real = type == TR_FLOAT || type == TR_DOUBLE;
    if (type == TR_TUPLE)
        print_tuple(printer, value, field);
    else if (type == TR_BAG)
        print_bag(printer, value, field);
    else if (type == TR_MAP)
        print_map(printer, value);
    else if (is_real ? isfinite(value.as.real) : type == TR_BOOLEAN || type_is_number(type))
        value_print(printer->out, value);
    else
        print_as_string(printer, value);
}

static void write_row(TrCall *call, Value row, TrOutput *output)
{
    Printer printer = { call->state, output_buffer(output), call };
    print_tuple(&printer, row, output->schema);
    buffer_add_byte(printer.out, '\n');
}

void json_storage_write(TrCall *call, const TrBatch *batch, TrOutput *output)
{
    tr_write_rows(call, batch, output, write_row);
}
