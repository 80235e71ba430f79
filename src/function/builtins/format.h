/* format.h - the parts of SPRINTF. format.c reads the format and pads; the others write one value.
 */
#pragma once

#include "function/call.h"

/* One bit for each of FORMAT_FLAGS, in that order. */
#define FORMAT_FLAGS "-#+ 0,(<"
enum {
    FORMAT_LEFT = 1,
    FORMAT_ALTERNATE = 2,
    FORMAT_PLUS = 4,
    FORMAT_SPACE = 8,
    FORMAT_ZEROS = 16,
    FORMAT_GROUPS = 32,
    FORMAT_BRACKETS = 64,
    FORMAT_PREVIOUS = 128,
};

/* %[position$][flags][width][.precision]conversion */
typedef struct Directive {
    int64_t position; /* From 1; 0 for the next argument. */
    unsigned flags;
    int64_t width;
    int64_t precision; /* Below zero when there is none. */
    char conversion;   /* In lower case. */
    bool capitals;
    char time_part; /* The letter after %t. */
} Directive;

/* Inserts copies of `byte` at `offset` until there are `width` units from `start` on. */
void format_pad(Buffer *out, size_t start, size_t offset, int64_t width, char byte);

/* Each is false when the value's type does not suit the conversion. */
bool format_whole(TrCall *call, Buffer *out, const Directive *directive, Value value);
bool format_real(TrCall *call, Buffer *out, const Directive *directive, Value value);
bool format_time(TrCall *call, Buffer *out, const Directive *directive, Value value);
