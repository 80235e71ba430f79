/* warnings.h - the tally of bad data that closes a run: a count and a sample for each cause.
 * Each thread keeps its own (see context_count), and the job merges them. Zeroed, it is empty. */
#pragma once

#include "base/error.h"
#include "runtime/hints.h"

typedef struct Context Context;

/* A TrCause, and a code. Its texts are copied. */
typedef struct Cause {
    const char *text; /* In the style of an error message: "text that is not an int became null". */
    const char *hint; /* Or NULL. */
    bool harmless;    /* It does not fail --strict. */
    HintCode code;
} Cause;

/* Some causes can be judged only from all of a step's rows, such as a position that no row has.
 * Until the step ends such a warning is provisional: threads and tasks add up the rows for and
 * against it, and context_settle then keeps or drops it. */
typedef struct Evidence {
    size_t owner;     /* A number for the step; 0 in a warning that is certain. */
    uint64_t against; /* Rows that speak against the cause. */
    uint64_t widths;  /* For numbers that are ordered as text, a bit for each width or odd form. */
} Evidence;

typedef struct Warning {
    Span where;
    uint64_t count;
    uint64_t slice;    /* The slice that the sample came from. */
    char *cause;       /* Owns the block that holds all three texts. */
    const char *facts; /* The sample and its place. */
    const char *hint;
    Evidence evidence;
    bool harmless;
} Warning;

typedef struct Warnings {
    Warning *items; /* In script order. */
    size_t count;
} Warnings;

/* Finds the file and line that hold the bytes at `address`; false if they are not the scan's. */
typedef struct WarningLocator {
    bool (*locate)(void *self, const char *address, Origin *origin);
    void *self;
} WarningLocator;

/* Whether a provisional warning with `count` rows for it becomes a warning. Usually no row may be
 * against it. For numbers ordered as text, they must be the majority and set more than one bit.
 */
bool evidence_proves(Evidence evidence, uint64_t count);
/* Adds `count` rows, perhaps none, to a provisional warning. `sample` is the first of them. */
void context_suspect(Context *context, Span where, const Cause *cause, uint64_t count,
                     Evidence evidence, Value sample);
/* Once all of a step's rows are in: counts what is proved, or under --strict fails on it. */
bool context_settle(Context *context, size_t owner);
void warnings_drop_suspicions(Warnings *warnings); /* Of steps that never finished. */

/* Moves `from` into `into`, keeping for each cause the sample that came first in the input. */
bool warnings_merge(Warnings *into, Warnings *from, Error *err);
/* The same for one that was counted elsewhere, and whose texts are only lent. */
bool warnings_add_copy(Warnings *into, Warning warning, Error *err);
uint64_t warnings_bad_rows(const Warnings *warnings); /* All that --strict would fail on. */
void warnings_print(FILE *out, const Warnings *warnings, bool colour);
void warnings_free(Warnings *warnings); /* Leaves it empty and usable. */
