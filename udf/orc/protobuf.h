/* protobuf.h - as much of Protocol Buffers as ORC's metadata needs. */
#pragma once

#include "format.h"

/* The unread part of a message. Zeroed, it is empty. */
typedef struct Message {
    const unsigned char *at;
    size_t left;
    bool damaged;
} Message;

typedef struct Entry {
    uint64_t field;
    uint64_t number; /* A varint, or the bits of a double. */
    Message body;    /* Of a string, a message or a packed list. */
    bool has_body;
} Entry;

uint64_t message_varint(Message *message);
bool message_next(Message *message, Entry *entry); /* False at the end, and at damage. */
bool message_find(Message message, unsigned field, Entry *entry);
uint64_t message_number(Message message, unsigned field); /* 0 if it is absent. */
size_t message_count(Message message, unsigned field);

/* Bytes that grow. Zeroed, it is empty. When memory runs out it is marked, and stops growing. */
typedef struct Bytes {
    unsigned char *data;
    size_t length;
    size_t size;
    bool failed;
} Bytes;

bool bytes_grow(Bytes *bytes, size_t more);
void bytes_free(Bytes *bytes); /* Leaves it zeroed. */

/* Room at the end, or NULL. The caller adds what it fills to `length`. */
static inline unsigned char *bytes_reserve(Bytes *bytes, size_t more)
{
    bool fits = more < bytes->size - bytes->length || bytes_grow(bytes, more);
    return fits ? bytes->data + bytes->length : NULL;
}

static inline void bytes_add(Bytes *bytes, const void *data, size_t length)
{
    unsigned char *room = length ? bytes_reserve(bytes, length) : NULL;
    if (!room)
        return;
    memcpy(room, data, length);
    bytes->length += length;
}

static inline void bytes_add_byte(Bytes *bytes, unsigned byte)
{
    bytes_add(bytes, &(unsigned char){ (unsigned char)byte }, 1);
}

void put_varint(Bytes *bytes, unsigned __int128 number);
void put_number(Bytes *bytes, unsigned field, uint64_t number);
void put_double(Bytes *bytes, unsigned field, double real);
void put_string(Bytes *bytes, unsigned field, const void *data, size_t length);
void put_message(Bytes *bytes, unsigned field, Bytes *message); /* Frees `message`. */
