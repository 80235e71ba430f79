/* joined.h - writes a row as PigStorage does: its fields with a delimiter between, and a line end.
 * Nothing is quoted, so unless the encoder is verbatim, a row that would load back shifted or split
 * fails the storer's call or is counted. */
#ifndef TROTTER_FORMAT_JOINED_H
#define TROTTER_FORMAT_JOINED_H

#include "format/encode.h"

/* `output` is an Encoder's. */
void joined_write(TrOutput *output, Value row, char delimiter);

#endif
