/* Reads a reply, and converts it on the way, so that a bag is built only once. */
#include "host/process.h"

#include "value/bag.h"
#include "value/cast.h"
#include "value/encode/row.h"

/* The results of a batch are all alive at once. Past this, their bags are made large ones, which
 * count against the budget and can spill. */
#define MOST_IN_ARENA (4 * MIB)

enum {
    FEWEST_WORTH_DETACHING = 16, /* Tuples. */
    CODE_PLAIN_DOUBLE = 14,
    CODE_SPELLED = 15,
    CODE_GARBLED,
};

static const Field untyped = { .type = TR_BYTEARRAY };

/* How every value starts. The number is the value itself, or its length. */
typedef struct Head {
    Type type;
    uint64_t number;
    bool is_text; /* So many bytes follow, and spell the value. */
} Head;

/* Returns the code. */
static unsigned read_number(Process *process, uint64_t *number)
{
    char bytes[ROW_NUMBER_ROOM] = { 0 };
    const char *at = process->reply + process->next;
    bool is_whole = process->end - process->next >= ROW_NUMBER_ROOM;
    if (!is_whole && process_receive(process, bytes, 1))
        process_receive(process, bytes + 1, size_min(bytes[0] & 15, sizeof *number));
    at = is_whole ? at : bytes;
    unsigned first = (unsigned char)*at;
    if ((first & 15) > sizeof *number)
        return CODE_GARBLED;
    *number = row_take_number(&at);
    process->next += is_whole ? 1 + (first & 15) : 0;
    return first >> 4;
}

static Head read_head(Process *process)
{
    Head head = { 0 };
    uint64_t code = read_number(process, &head.number);
    if (code == CODE_PLAIN_DOUBLE) {
        code = TR_DOUBLE;
        head.number = row_zigzag((int64_t)head.number);
    } else if (code == CODE_SPELLED) {
        code = head.number;
        head.is_text = true;
        if (read_number(process, &head.number) != TR_CHARARRAY || code >= TR_MAP)
            code = CODE_GARBLED;
    }
    Error *err = &process->context->error;
    head.type = (Type)code;
    head.is_text |= type_has_bytes(head.type);
    if (code >= TYPE_COUNT)
        error_run(err, "%s: %s sent a garbled answer", process->subject, process->channel.peer);
    else if ((head.is_text || code == TR_MAP || code == TR_TUPLE) && head.number > LONGEST_TEXT)
        error_run(err, "%s: it returned a %s past the limit of %zu MiB", process->subject,
                  type_name(head.type), LONGEST_TEXT / MIB);
    return error_failed(err) ? (Head){ 0 } : head;
}

static Value read_as(Process *process, Head head, const Field *type);

/* ---- Simple values ---- */

static Value read_text(Process *process, Head head)
{
    Context *context = process->context;
    /* Casts read numbers a word at a time. */
    char *bytes = context_alloc(context, head.number + sizeof(uint64_t));
    if (!bytes || !process_receive(process, bytes, head.number))
        return tr_null();
    if (type_is_text(head.type))
        return value_bytes(head.type, bytes, head.number);
    Field type = field_of(head.type);
    return value_cast(context, value_text(bytes, head.number), &type, process->where);
}

/* A cast would keep the low bits, but the child's numbers need not wrap. */
static bool overflows(Value value, Type type)
{
    return (value.type == TR_LONG && type == TR_INT) ||
           (value.type == TR_BIGINTEGER && (type == TR_INT || type == TR_LONG));
}

static Value convert(Process *process, Value value, const Field *type)
{
    if (value.type == type->type)
        return value;
    if (overflows(value, type->type))
        return context_warn(process->context, process->where,
                            "a function's result too large for its declared type became null",
                            value);
    return value_cast(process->context, value, type, process->where);
}

/* ---- Tuples, bags and maps ---- */

/* Reads the fields of a tuple, or of a bag's tuple, and pads or trims them as a row's. */
static Value read_tuple(Process *process, size_t count, const Field *type)
{
    size_t width = type->fields && type->count ? type->count : count;
    Value *cells = context_cells(process->context, width);
    if (!cells)
        return tr_null();
    for (size_t i = 0; i < width; i++) {
        const Field *field = type->fields && type->count ? &type->fields[i] : &untyped;
        cells[i] = i < count ? reply_value(process, field) : tr_null();
    }
    for (size_t i = width; i < count && !context_failed(process->context); i++) {
        context_warn(process->context, process->where,
                     "a field that a function's schema does not declare was dropped",
                     reply_value(process, &untyped));
    }
    return value_tuple(cells, width);
}

/* Makes a tuple whose first field is the value that `head` starts. */
static Value read_wrapped(Process *process, Head head, const Field *type)
{
    size_t width = type->fields && type->count ? type->count : 1;
    Value *cells = context_cells(process->context, width);
    if (!cells)
        return tr_null();
    memset(cells, 0, width * sizeof *cells);
    cells[0] = read_as(process, head, type->fields && type->count ? type->fields : &untyped);
    return value_tuple(cells, width);
}

static Value read_bag_item(Process *process, const Field *type)
{
    Head head = read_head(process);
    bool is_row = head.type == TR_TUPLE || (head.type == TR_BAG && type->count > 1);
    return is_row ? read_tuple(process, head.number, type) : read_wrapped(process, head, type);
}

static Value read_bag(Process *process, uint64_t count, const Field *type)
{
    Context *context = process->context;
    BagBuilder builder = bag_begin(context);
    if (count >= FEWEST_WORTH_DETACHING && arena_used(&context->arena) > MOST_IN_ARENA)
        bag_detach(&builder);
    for (uint64_t i = 0; i < count; i++) {
        ArenaMark mark = arena_mark(&context->arena);
        bool is_detached = builder.large != NULL;
        Value tuple = read_bag_item(process, type);
        if (context_failed(context) || !bag_add_tuple(&builder, tuple))
            return tr_null();
        if (is_detached)
            arena_rewind(&context->arena, mark);
    }
    return bag_end(&builder);
}

static Value read_map(Process *process, size_t pairs, const Field *type)
{
    static const Field key = { .type = TR_CHARARRAY };
    Value *cells = context_cells(process->context, 2 * pairs);
    if (!cells)
        return tr_null();
    for (size_t i = 0; i < pairs; i++) {
        cells[2 * i] = reply_value(process, &key);
        cells[2 * i + 1] = reply_value(process, type->fields ? type->fields : &untyped);
    }
    return value_map(cells, pairs);
}

/* The value as the child had it, with no type declared. */
static Value read_natural(Process *process, Head head)
{
    if (head.is_text)
        return read_text(process, head);
    if (head.type == TR_TUPLE)
        return read_tuple(process, head.number, &untyped);
    if (head.type == TR_BAG)
        return read_bag(process, head.number, &untyped);
    if (head.type == TR_MAP)
        return read_map(process, head.number / 2, &untyped);
    Value value = tr_number(head.type, row_unzigzag(head.number));
    if (head.type == TR_DATETIME) {
        value.length = (uint32_t)read_head(process).number; /* Which is the zone, as one word. */
        value.zone.id = 0;
    }
    return value;
}

static Value read_as(Process *process, Head head, const Field *type)
{
    if (head.type == TR_NULL)
        return tr_null();
    bool is_sequence = head.type == TR_TUPLE || head.type == TR_BAG;
    if (type->type == TR_TUPLE && is_sequence)
        return read_tuple(process, head.number, type);
    if (type->type == TR_TUPLE && type->count == 1)
        return read_wrapped(process, head, type);
    if (type->type == TR_BAG && is_sequence)
        return read_bag(process, head.number, type);
    if (type->type == TR_BAG && type->count == 1) {
        BagBuilder builder = bag_begin(process->context);
        Value tuple = read_wrapped(process, head, type);
        bool added = !context_failed(process->context) && bag_add_tuple(&builder, tuple);
        return added ? bag_end(&builder) : tr_null();
    }
    if (type->type == TR_MAP && head.type == TR_MAP)
        return read_map(process, head.number / 2, type);
    Value value = read_natural(process, head);
    return context_failed(process->context) ? tr_null() : convert(process, value, type);
}

Value reply_value(Process *process, const Field *type)
{
    /* Most values are null, or numbers of the declared type. */
    const char *at = process->reply + process->next;
    if (process->end - process->next >= ROW_NUMBER_ROOM && !context_failed(process->context)) {
        Type code = (Type)((unsigned char)*at >> 4);
        if (!*at || (code == type->type && code <= TR_DOUBLE && (*at & 15) <= 8)) {
            process->next += 1 + (size_t)(*at & 15);
            return tr_number(code, row_unzigzag(row_take_number(&at)));
        }
    }
    Value value = read_as(process, read_head(process), type);
    return context_failed(process->context) ? tr_null() : value;
}

bool reply_fail(Process *process, Value failure)
{
    Error *err = &process->context->error;
    if (failure.type != TR_TUPLE || failure.length != 3)
        return error_run(err, "%s: %s sent a garbled answer", process->subject,
                         process->channel.peer);
    const Value *parts = failure.as.fields;
    error_run(err, "%s: %.*s", process->subject, (int)parts[0].length, parts[0].as.text);
    error_detail(err, "%.*s", (int)parts[1].length, parts[1].as.text);
    return error_hint(err, "%.*s", (int)parts[2].length, parts[2].as.text);
}

bool reply_begin(Process *process)
{
    Value failure = reply_value(process, &untyped);
    return failure.type == TR_NULL ? !context_failed(process->context)
                                   : reply_fail(process, failure);
}

/* ---- Schemas ---- */

const char *text_from_reply(TrCall *call, Value text)
{
    char *copy = type_is_text(text.type) ? tr_alloc(call, text.length + 1) : NULL;
    if (copy) {
        bytes_copy(copy, text.as.text, text.length);
        copy[text.length] = '\0';
    }
    return copy;
}

Field field_from_reply(TrCall *call, Value tuple)
{
    Field field = { .name = text_from_reply(call, tr_field(tuple, 0)),
                    .type = (Type)tr_field(tuple, 1).as.integer,
                    .tuple_name = text_from_reply(call, tr_field(tuple, 2)) };
    Value members = tuple_tail(tuple, 3);
    Field *fields = members.length ? tr_alloc(call, members.length * sizeof *fields) : NULL;
    for (size_t i = 0; fields && i < members.length; i++)
        fields[field.count++] = field_from_reply(call, members.as.fields[i]);
    field.fields = fields;
    return field;
}
