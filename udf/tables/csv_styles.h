/* csv_styles.h - settles how each column is read, from what its values have shown.
 * A column that could be read two ways stays text. It then has a doubt, which the scan reports. */
#pragma once

#include "csv_values.h"

/* What a column's values have shown so far. */
typedef struct Findings {
    unsigned styles; /* That fit all but the misfits. None, once it is plainly text. */
    unsigned traits;
    size_t fits;
    size_t misfits;
} Findings;

typedef enum Doubt {
    DOUBT_NONE,
    DOUBT_MISFITS, /* A few values are not of the others' type. */
    DOUBT_DECIMAL, /* 1,250 */
    DOUBT_ORDER,   /* 01/02/2024 */
    DOUBT_SIGNS,   /* $12, (7) */
    DOUBT_UNITS,   /* 5 kg */
    DOUBT_GROUPS,  /* 123 456 789 */
} Doubt;

typedef struct Verdict {
    Style style; /* With a doubt, it serves only if the script gives the column a type. */
    Doubt doubt;
} Verdict;

enum {
    VERDICT_SIZE = 2 /* In a note. */
};

Findings findings_start(const Spelling *spelling);
void findings_add(TrCall *call, const Spelling *spelling, Findings *findings, TrValue text);
/* The decimal mark, once a further plain fraction with it could show nothing new; else NUL. */
char findings_decimal(const Findings *findings);

/* Writes each column's verdict to `note`. */
void verdicts_write(const Findings *columns, size_t count, bool has_semicolons, char *note);
Verdict verdict_at(const char *note, size_t column);
TrType verdict_type(Verdict verdict);

/* For a column with a doubt: the warning, and whether a trimmed value is one of its reasons. */
TrCause verdict_cause(TrCall *call, Verdict verdict, const char *name);
bool verdict_blames(TrCall *call, const Spelling *spelling, Verdict verdict, TrValue text);
