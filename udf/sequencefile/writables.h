/* writables.h - Hadoop's serialized values, and its numbers. */
#pragma once

#include <trotter/udf.h>

/* Taking more than is left gives nothing, and sets `failed`. */
typedef struct Bytes {
    const char *at;
    size_t left;
    bool failed;
} Bytes;

Bytes take_bytes(Bytes *from, uint64_t length);
int64_t take_number(Bytes *from, size_t size); /* Signed, most significant byte first. */

/* Hadoop's numbers of one to nine bytes, whose first tells how many. */
size_t varying_size(char first);
int64_t take_varying(Bytes *from);

typedef struct Writable Writable;

const Writable *writable_find(const char *class_name); /* NULL if it is unknown. */
TrValue writable_read(TrCall *call, const Writable *writable, Bytes *from); /* It is a copy. */
