/* Python's requests are pickles rather than rows, so that it builds the arguments at the speed of
 * C. The module pickletools documents the opcodes. */
#include "host/python/python.h"

#include "value/bag.h"
#include "value/print.h"

#include <unistr.h>

typedef enum Opcode {
    PICKLE_MARK = '(',
    PICKLE_STOP = '.',
    PICKLE_BINBYTES = 'B',
    PICKLE_BINFLOAT = 'G',
    PICKLE_BININT = 'J',
    PICKLE_NONE = 'N',
    PICKLE_BINPERSID = 'Q',
    PICKLE_BINUNICODE = 'X',
    PICKLE_DICT = 'd',
    PICKLE_LIST = 'l',
    PICKLE_TUPLE = 't',
    PICKLE_TUPLE2 = 0x86,
    PICKLE_NEWTRUE = 0x88,
    PICKLE_NEWFALSE = 0x89,
    PICKLE_LONG1 = 0x8a,
} Opcode;

/* An opcode, and the low `size` bytes of its operand. */
static void put(Buffer *out, Opcode opcode, uint64_t operand, size_t size)
{
    char *room = buffer_reserve(out, 1 + sizeof operand);
    if (!room)
        return;
    room[0] = (char)opcode;
    store64(room + 1, operand);
    out->length += 1 + size;
}

static void put_bare(Buffer *out, Opcode opcode)
{
    put(out, opcode, 0, 0);
}

static void put_bytes(Buffer *out, Opcode opcode, const char *bytes, size_t length)
{
    put(out, opcode, length, sizeof(uint32_t));
    buffer_add(out, bytes, length);
}

static void put_integer(Buffer *out, int64_t integer)
{
    if (integer == (int32_t)integer) {
        put(out, PICKLE_BININT, (uint64_t)integer, sizeof(int32_t));
        return;
    }
    put(out, PICKLE_LONG1, sizeof integer, 1);
    buffer_add(out, &integer, sizeof integer);
}

/* What pickle has no opcode for goes as its type and its text, from which host.py makes it. */
static void put_spelled(Process *process, Value value)
{
    Buffer *out = &process->request;
    put_integer(out, value.type);
    if (value.type == TR_DATETIME) {
        Buffer *text = &process->context->scratch;
        text->length = 0;
        value_print(text, value);
        out->failed |= text->failed;
        value = value_text(text->bytes, text->length);
    }
    put_bytes(out, PICKLE_BINBYTES, value.as.text, value.length);
    put_bare(out, PICKLE_TUPLE2);
    put_bare(out, PICKLE_BINPERSID);
}

static void put_members(Process *process, Value value)
{
    Buffer *out = &process->request;
    put_bare(out, PICKLE_MARK);
    if (value.type == TR_BAG) {
        BagReader reader = bag_read(value);
        for (const Value *tuple; !out->failed && (tuple = tr_bag_next(&reader));)
            put_members(process, *tuple);
        put_bare(out, PICKLE_LIST);
        return;
    }
    for (size_t i = 0; i < value_cell_count(value); i++)
        pickle_value(process, value.as.fields[i]);
    put_bare(out, value.type == TR_MAP ? PICKLE_DICT : PICKLE_TUPLE);
}

void pickle_value(Process *process, Value value)
{
    Buffer *out = &process->request;
    if (value.type == TR_CHARARRAY && !u8_check((const uint8_t *)value.as.text, value.length))
        put_bytes(out, PICKLE_BINUNICODE, value.as.text, value.length);
    else if (value.type == TR_INT || value.type == TR_LONG)
        put_integer(out, value.as.integer);
    else if (value.type == TR_FLOAT || value.type == TR_DOUBLE)
        put(out, PICKLE_BINFLOAT, __builtin_bswap64((uint64_t)value.as.integer), sizeof(double));
    else if (value.type == TR_NULL)
        put_bare(out, PICKLE_NONE);
    else if (value.type == TR_BOOLEAN)
        put_bare(out, value.as.integer ? PICKLE_NEWTRUE : PICKLE_NEWFALSE);
    else if (type_is_complex(value.type))
        put_members(process, value);
    else
        put_spelled(process, value);
}

void pickle_text(Process *process, const char *text)
{
    pickle_value(process, text ? value_text(text, strlen(text)) : tr_null());
}

/* As the tuple (name, type, the name of a bag's tuples, each field...). */
void pickle_field(Process *process, const Field *field)
{
    put_bare(&process->request, PICKLE_MARK);
    pickle_text(process, field->name);
    put_integer(&process->request, field->type);
    pickle_text(process, field->tuple_name);
    for (size_t i = 0; field->fields && i < field->count; i++)
        pickle_field(process, &field->fields[i]);
    put_bare(&process->request, PICKLE_TUPLE);
}

void pickle_begin(Process *process, const char *verb, const char *subject, Context *context)
{
    request_begin(process, subject, context);
    put_bare(&process->request, PICKLE_MARK);
    pickle_text(process, verb);
}

bool pickle_end(Process *process)
{
    put_bare(&process->request, PICKLE_TUPLE);
    put_bare(&process->request, PICKLE_STOP);
    return request_end(process);
}
