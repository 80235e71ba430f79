/* codec.h - gzip, deflate, bzip2, zstd, Snappy and LZ4.
 * In each format, compressed streams laid end to end read as one. So every thread compresses its
 * own segment of an output, and every reader goes on past the end of a stream. Most other readers
 * of deflate stop there, so its segments are joined into one stream as they are written. */
#pragma once

#include "base/buffer.h"
#include "base/library.h"
#include "format/codec/input_stream.h"

/* The one stream of a file, while segments are joined to it. It starts out zeroed. */
typedef struct CodecJoint {
    bool begun;
    uint32_t checksum;
} CodecJoint;

struct Codec {
    const char *name;
    const char *extension;
    const char *class_name; /* Hadoop's, without its package; or NULL. */
    size_t longest_stream;  /* The most that one call of `compress` is given. */
    /* Appends one whole stream. It fails only for lack of memory. */
    bool (*compress)(Buffer *out, const char *bytes, size_t length);
    void *(*open)(const Settings *settings); /* NULL when memory runs out. */
    ssize_t (*read)(InputStream *in, char *bytes, size_t length,
                    Error *err); /* As input_stream_read. */
    void (*close)(void *state);
    LazyLibrary *library; /* What codec_load loads, if anything. */
    /* Where streams cannot be laid end to end: appends what codec_compress made as a file's next
     * bytes. With `packed` NULL, appends the file's last bytes. */
    void (*join)(CodecJoint *joint, Buffer *out, const char *packed, size_t length);
};

extern const Codec gzip_codec;
extern const Codec bzip2_codec;
extern const Codec zstd_codec;
extern const Codec deflate_codec;
/* Both of a pair read either framing. They differ in the one that they write. */
extern const Codec snappy_codec, hadoop_snappy_codec;
extern const Codec lz4_codec, hadoop_lz4_codec;

/* Each returns NULL for none. */
const Codec *codec_for_path(const char *path);
const Codec *codec_named(const char *name); /* By name, extension or class. */

bool codec_load(const Codec *codec, Error *err); /* Comes before any use. Accepts NULL. */

/* Appends at least one stream, or sets out->failed. */
void codec_compress(const Codec *codec, Buffer *out, const char *bytes, size_t length);

/* These word a codec's failures, and return -1. */
ssize_t codec_cut_off(const InputStream *in, Error *err);
ssize_t codec_corrupt(const InputStream *in, const char *reason, Error *err);
