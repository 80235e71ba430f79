/* warnings.h - the tally of bad data that closes a run: a count and a sample for each cause.
 * Each thread keeps its own (see context_warn), and the job merges them. Zeroed, it is empty. */
#ifndef TROTTER_VALUE_WARNINGS_H
#define TROTTER_VALUE_WARNINGS_H

#include "base/error.h"
#include "value/value.h"

typedef struct Warning Warning;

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
void warnings_print(FILE *out, const Warnings *warnings, bool colour);
void warnings_free(Warnings *warnings); /* Leaves it empty and usable. */

#endif
