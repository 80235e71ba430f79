/* statistics.h - what a file says of each column, for a stripe and for the whole. */
#pragma once

#include "common/decimals.h"
#include "gather.h"

enum {
    LONGEST_BOUND = 128 /* A column with a longer least or greatest text gets no range. */
};

typedef union Bound {
    int64_t integer;
    double real;
    Unscaled unscaled;
    struct {
        size_t length; /* If it is above LONGEST_BOUND, the text is cut there. */
        char bytes[LONGEST_BOUND];
    } text;
} Bound;

/* Plain data, which travels in a stripe's note. Zeroed, it stands for no rows. */
typedef struct Statistics {
    uint64_t values;
    bool has_null;
    Unscaled total; /* Of integers, of the lengths of texts, or of the booleans that are true. */
    double real_total;
    Bound least;
    Bound greatest;
} Statistics;

void statistics_take(Statistics *statistics, const Gathered *column);
void statistics_merge(Statistics *into, const Statistics *other, const Gathered *column);
void statistics_put(TrCall *call, Bytes *out, unsigned field, const Statistics *statistics,
                    const Gathered *column);

int compare_texts(const char *a, size_t a_length, const char *b, size_t b_length);
