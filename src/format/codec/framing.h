/* framing.h - reading files of separately compressed blocks, as Snappy and LZ4 make them.
 * Each of the two has a standard framing, which starts with a mark, and Hadoop's, which has no mark
 * and no checksum: a big-endian count of plain bytes, then one or more blocks that add up to it,
 * each after its own length. A file's first four bytes tell which framing it has. */
#pragma once

#include "format/codec/codec.h"

/* The plain bytes that go into a block. Snappy's framing allows no more, and Hadoop's readers have
 * room for 256 KiB. */
#define FRAMING_BLOCK (64 * KIB)

typedef struct BlockReader BlockReader;

typedef struct BlockFormat {
    bool (*is_standard)(uint32_t first_word);
    /* Reads on in the standard framing: adds to `plain`, if anything, or sets `ended`. */
    bool (*read_standard)(BlockReader *reader, Error *err);
    /* Turns `packed` into at most `most` bytes of `plain`. */
    bool (*expand)(BlockReader *reader, size_t most, Error *err);
} BlockFormat;

struct BlockReader {
    const BlockFormat *format;
    InputStream *in;
    size_t largest_block;
    Buffer first_word; /* What is left of it, once it has been looked at. */
    bool begun;
    bool standard;
    bool ended;
    size_t owed; /* The plain bytes left of Hadoop's count, or those that an LZ4 frame wants. */
    Buffer packed;
    size_t packed_used;
    Buffer plain;
    size_t plain_used;
    void *state; /* The format's. */
};

/* A Codec's `open`, `read` and `close`. */
BlockReader *framing_open(const BlockFormat *format, const Settings *settings);
ssize_t framing_read(InputStream *in, char *bytes, size_t length, Error *err);
void framing_close(void *state);

/* Each replaces `packed` with the next `length` bytes. The first accepts fewer at the end of the
 * file, the second does not, and the third sets `ended` if the file ends just before them. */
bool framing_take_at_most(BlockReader *reader, size_t length, Error *err);
bool framing_take(BlockReader *reader, size_t length, Error *err);
bool framing_take_header(BlockReader *reader, size_t length, Error *err);

/* Room in `plain` for a block, or NULL after an error. */
char *framing_room(BlockReader *reader, size_t length, Error *err);
bool framing_corrupt(const BlockReader *reader, const char *reason, Error *err);

/* Appends one block in Hadoop's framing. `pack` appends it bare. */
bool framing_write_hadoop(Buffer *out, const char *bytes, size_t length,
                          bool (*pack)(Buffer *out, const char *bytes, size_t length));
