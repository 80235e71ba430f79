/* json_loader.h - an instance of JSON() that loads.
 *
 * Names are not keys, so `schema` leaves a note with the key of each field, parents first. Each is
 * its length, a colon and its bytes, with NUL as the byte 0xFF. In place of the keys of a bag or of
 * the rows, "=" says that their one field takes each item whole. */
#pragma once

#include "json_rows.h"
#include "json_shape.h"

typedef struct JsonLoader {
    const TrField *declared; /* By the argument, or NULL. */
    JsonParser parser;
    Shape *root;       /* These two are made at the first block. */
    TrWanted *columns; /* What is wanted, where the scan knows nothing of nested fields. */
    TrCall *call;
    TrScan *scan;
    bool failed;
} JsonLoader;
