/* column.h - reads the wanted columns of one stripe, value by value. */
#pragma once

#include "clock.h"
#include "dictionary.h"
#include "footer.h"

typedef struct Column {
    const FileType *type;
    Decoder present; /* Without a stream, no value is null. */
    Decoder data;
    Decoder length;
    Decoder secondary;
    Dictionary dictionary;
    bool has_nulls;
    bool has_dictionary;
    /* Of a struct or a union: one for each field of the scan's schema, NULL where the file lacks it
     * or it is not wanted. Of a list: its struct. Of a map: its keys and its values. */
    struct Column **children;
    size_t count;
    TrValue *cells;      /* Of a list: the tuple in hand. */
    struct Column *next; /* In the stripe's list of them all. */
} Column;

/* Set `input`, and zero the rest. */
typedef struct StripeReader {
    Input input;
    Column *root;
    Column *columns;
    Column **by_id;
    Clock clock;
    WordStore word_store;
    Bytes long_text;
    size_t made; /* About how many bytes the values take. The caller resets it. */
} StripeReader;

/* Fills in the columns of `row` that are wanted. All but malloc's memory is from tr_alloc. */
bool stripe_open(StripeReader *reader, const Footer *footer, const Stripe *stripe,
                 const TrField *row, const TrScan *scan);
void stripe_close(StripeReader *reader);

/* Reads a struct into column->count cells. Those of one that is null are null. */
void column_read_fields(StripeReader *reader, Column *column, TrValue *cells);
