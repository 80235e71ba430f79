/* pack.h - encodes and compresses the values that a stripe has gathered. */
#pragma once

#include "gather.h"

/* Set the first two members, and zero the rest. Failure is looked for at the end. */
typedef struct Packer {
    const Settings *settings;
    TrOutput *output;
    uint64_t written;
    int hours_east; /* Of the zone that the stripe names. */
    bool failed;    /* Memory ran out. */
    CodecBuffer chunk;
    Bytes stream; /* The one being encoded. */
    Bytes footer; /* The stripe's. */
} Packer;

/* Writes `bytes` in chunks, empties them, and gives the length that they took. */
uint64_t pack_bytes(Packer *packer, Bytes *bytes);
/* Comes before a stripe's columns. ORC cannot hold an instant within the last second of 1969, so a
 * stripe with one names another zone than GMT, whose clock then shows our readings. */
void pack_zone(Packer *packer, const Gathered *root);
void pack_column(Packer *packer, Gathered *column); /* It spoils the values. */
bool pack_end(TrCall *call, Packer *packer);        /* Frees all. False after failing the call. */
