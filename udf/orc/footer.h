/* footer.h - what the end of a file says: its types and its stripes, checked. */
#pragma once

#include "stream.h"

#define NO_COLUMN SIZE_MAX

typedef struct FileType {
    Kind kind;
    size_t id; /* Or NO_COLUMN, for a struct that we put around a value that is none. */
    int scale; /* Of a decimal. It is -1 where each value has its own. */
    const struct FileType **children; /* A list's one child is always a struct. */
    size_t count;
    bool is_hollow; /* Its values take no bytes. */
    TrField field;
} FileType;

typedef struct Stripe {
    uint64_t offset;
    uint64_t footer_offset;
    uint64_t end;
    uint64_t rows;
} Stripe;

typedef struct Footer {
    const Codec *codec;
    size_t chunk_size;
    uint64_t writer_version;
    uint64_t metadata_offset;
    uint64_t metadata_length;
    const FileType *root; /* A struct. */
    size_t type_count;
    Stripe *stripes;
    size_t stripe_count;
} Footer;

/* From tr_alloc; NULL after a failure. It tells `input` how the file is compressed. */
Footer *footer_read(Input *input, bool with_stripes);
