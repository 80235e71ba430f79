/* hints.h - guessing at the repair for bad data, from the first sample and the loader in use. */
#pragma once

#include "base/buffer.h"
#include "value/value.h"

/* Which repairs to look for in the sample of a cause that brings no hint. */
typedef enum HintCode {
    HINT_NONE,
    HINT_SHORT_LINE,   /* The sample is a line with too few fields. */
    HINT_WIDE_LINE,    /* It is in a line with too many. */
    HINT_NO_POSITION,  /* It is the first field of a line that lacks a position. */
    HINT_BAD_TEXT,     /* It is text that does not spell its type, */
    HINT_BAD_NUMBER,   /* a number, */
    HINT_BAD_DATETIME, /* or a datetime. */
} HintCode;

/* The place in the input that holds a bad value. It is lent by the scan. */
typedef struct Origin {
    const char *file;
    uint64_t line;    /* From 1; 0 when it is not known. */
    const char *text; /* The whole line. */
    size_t length;
    unsigned source_flags; /* They say what its lines are like. */
    const char *const *options;
    size_t option_count;
} Origin;

enum {
    SHOWN_VALUE = 80 /* Bytes. */
};

/* The start of the bad value's text, and where it was found. */
typedef struct BadValue {
    char text[SHOWN_VALUE + 2];
    size_t length;
    Type type;
    bool is_whole_line;
    Origin origin; /* Zeroed if it is not known. */
} BadValue;

void hints_add(Buffer *out, HintCode code, const BadValue *sample); /* May add nothing. */
