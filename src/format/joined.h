/* joined.h - writes a row as PigStorage does: its fields with a delimiter between, and a line end.
 * Nothing is quoted, so unless the encoder is verbatim, a row that would load back shifted or split
 * fails the storer's call or is counted. */
#pragma once

#include "format/encode.h"

/* `output` is an Encoder's. */
void joined_write(TrOutput *output, Value row, char delimiter);
