/* thrift.h - Thrift's compact protocol, in which footers and page headers are written. */
#pragma once

#include "bytes.h"

typedef enum ThriftType {
    THRIFT_STOP,
    THRIFT_TRUE,
    THRIFT_FALSE,
    THRIFT_I8,
    THRIFT_I16,
    THRIFT_I32,
    THRIFT_I64,
    THRIFT_DOUBLE,
    THRIFT_BINARY,
    THRIFT_LIST,
    THRIFT_SET,
    THRIFT_MAP,
    THRIFT_STRUCT,
    THRIFT_UUID,
} ThriftType;

/* ---- Reading ----
 * A struct is read by `for (int id = 0; thrift_field(in, &id);)`, whose body must read or skip the
 * field's value. Failure sticks, ends every loop, and makes every value zero. */

typedef struct Thrift {
    Span rest;
    ThriftType type; /* Of the value that comes next. */
    bool failed;
} Thrift;

bool thrift_field(Thrift *in, int *id);
int64_t thrift_integer(Thrift *in); /* Or a boolean field. */
int32_t thrift_int32(Thrift *in);
Span thrift_binary(Thrift *in);
size_t thrift_structs(Thrift *in); /* Starts a list of them, and gives its length. */
void thrift_skip(Thrift *in);

/* ---- Writing ----
 * Each struct has its own ThriftStruct. Put its fields in the order of their ids, and then end it.
 */

typedef struct ThriftStruct {
    Bytes *out;
    int last_id;
} ThriftStruct;

void thrift_put_integer(ThriftStruct *into, int id, ThriftType type, int64_t number);
void thrift_put_boolean(ThriftStruct *into, int id, bool truth);
void thrift_put_binary(ThriftStruct *into, int id, const void *bytes, size_t length);
ThriftStruct thrift_put_struct(ThriftStruct *into, int id);
/* The items follow: structs, or integers and binaries with the id 0. */
void thrift_put_list(ThriftStruct *into, int id, ThriftType type, size_t count);
void thrift_end(ThriftStruct *into);
