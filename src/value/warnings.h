/* warnings.h - the tally of bad data that closes a run: a count and a sample for each cause.
 * Each thread keeps its own (see context_count), and the job merges them. Zeroed, it is empty. */
#ifndef TROTTER_VALUE_WARNINGS_H
#define TROTTER_VALUE_WARNINGS_H

#include "base/error.h"
#include "value/value.h"

/* Which repairs to look for in the sample of a cause that brings no hint. */
typedef enum HintCode {
    HINT_NONE,
    HINT_SHORT_LINE,   /* The sample is a line with too few fields. */
    HINT_BAD_TEXT,     /* It is text that does not spell its type, */
    HINT_BAD_DATETIME, /* or a datetime. */
} HintCode;

/* A TrCause, and a code. Its texts are copied. */
typedef struct Cause {
    const char *text; /* In the style of an error message: "text that is not an int became null". */
    const char *hint; /* Or NULL. */
    bool harmless;    /* It does not fail --strict. */
    HintCode code;
} Cause;

typedef struct Warning {
    Span where;
    uint64_t count;
    uint64_t slice;    /* That held the sample. */
    char *cause;       /* Owns the block that holds all three texts. */
    const char *facts; /* The sample and its place. */
    const char *hint;
} Warning;

typedef struct Warnings {
    Warning *items; /* In script order. */
    size_t count;
} Warnings;

/* The place in the input that holds a bad value. It is lent by the scan. */
typedef struct Origin {
    const char *file;
    uint64_t line;    /* From 1; 0 when it is not known. */
    const char *text; /* The whole line. */
    size_t length;
} Origin;

/* Finds the file and line that hold the bytes at `address`; false if they are not the scan's. */
typedef struct WarningLocator {
    bool (*locate)(void *self, const char *address, Origin *origin);
    void *self;
} WarningLocator;

/* Moves `from` into `into`, keeping for each cause the sample that came first in the input. */
bool warnings_merge(Warnings *into, Warnings *from, Error *err);
/* The same for one that was counted elsewhere, and whose texts are only lent. */
bool warnings_add_copy(Warnings *into, Warning warning, Error *err);
void warnings_print(FILE *out, const Warnings *warnings, bool colour);
void warnings_free(Warnings *warnings); /* Leaves it empty and usable. */

#endif
