#include "protobuf.h"

#include <endian.h>

enum {
    WIRE_VARINT = 0,
    WIRE_64_BITS = 1,
    WIRE_BODY = 2,
    WIRE_32_BITS = 5,
};

static Message take(Message *message, uint64_t length)
{
    message->damaged |= length > message->left;
    if (message->damaged)
        return (Message){ 0 };
    Message part = { .at = message->at, .left = length };
    message->at += length;
    message->left -= length;
    return part;
}

uint64_t message_varint(Message *message)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && message->left; shift += 7) {
        unsigned byte = *message->at++;
        message->left--;
        number |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return number;
    }
    message->damaged = true;
    return 0;
}

bool message_next(Message *message, Entry *entry)
{
    if (!message->left || message->damaged)
        return false;
    uint64_t tag = message_varint(message);
    *entry = (Entry){ .field = tag >> 3, .has_body = (tag & 7) == WIRE_BODY };
    if (entry->has_body) {
        entry->body = take(message, message_varint(message));
    } else if ((tag & 7) == WIRE_VARINT) {
        entry->number = message_varint(message);
    } else if ((tag & 7) == WIRE_64_BITS || (tag & 7) == WIRE_32_BITS) {
        Message bits = take(message, (tag & 7) == WIRE_64_BITS ? 8 : 4);
        while (bits.left)
            entry->number = entry->number << 8 | bits.at[--bits.left];
    } else {
        message->damaged = true;
    }
    return !message->damaged;
}

bool message_find(Message message, unsigned field, Entry *entry)
{
    while (message_next(&message, entry)) {
        if (entry->field == field)
            return true;
    }
    *entry = (Entry){ 0 };
    return false;
}

uint64_t message_number(Message message, unsigned field)
{
    Entry entry;
    message_find(message, field, &entry);
    return entry.number;
}

size_t message_count(Message message, unsigned field)
{
    size_t count = 0;
    for (Entry entry; message_next(&message, &entry);)
        count += entry.field == field;
    return count;
}

bool bytes_grow(Bytes *bytes, size_t more)
{
    size_t size = bytes->length + bytes->length / 2 + more + 64;
    unsigned char *data = bytes->failed ? NULL : realloc(bytes->data, size);
    bytes->failed = !data;
    if (data) {
        bytes->data = data;
        bytes->size = size;
    }
    return data != NULL;
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){ 0 };
}

void put_varint(Bytes *bytes, unsigned __int128 number)
{
    for (; number >= 128; number >>= 7)
        bytes_add_byte(bytes, (unsigned)number | 128);
    bytes_add_byte(bytes, (unsigned)number);
}

void put_number(Bytes *bytes, unsigned field, uint64_t number)
{
    put_varint(bytes, field << 3 | WIRE_VARINT);
    put_varint(bytes, number);
}

void put_double(Bytes *bytes, unsigned field, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    bits = htole64(bits);
    put_varint(bytes, field << 3 | WIRE_64_BITS);
    bytes_add(bytes, &bits, sizeof bits);
}

void put_string(Bytes *bytes, unsigned field, const void *data, size_t length)
{
    put_varint(bytes, field << 3 | WIRE_BODY);
    put_varint(bytes, length);
    bytes_add(bytes, data, length);
}

void put_message(Bytes *bytes, unsigned field, Bytes *message)
{
    put_string(bytes, field, message->data, message->length);
    bytes->failed |= message->failed;
    bytes_free(message);
}
