/* names.h - turns the names of a file's columns into names that a script can use.
 *
 * Each run of characters that a name cannot hold becomes "_", and is dropped at the ends. A leading
 * digit gets "c" before it, a keyword that cannot name a field "_" after it, and a repeat "_2". A
 * column with no name is "c3", counted from 0. */
#pragma once

#include <trotter/udf.h>

/* The name for column `index`, from tr_alloc. NULL if the call has failed. */
const char *name_clean(TrCall *call, const char *text, size_t length, size_t index);

/* Numbers the repeats among clean names, in place. False if the call has failed. */
bool names_make_unique(TrCall *call, TrField *fields, size_t count);

/* Both steps, for the fields of one tuple. Their names end in a NUL, or are NULL. */
bool names_clean(TrCall *call, TrField *fields, size_t count);
