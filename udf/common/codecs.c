/* codecs.c - what all codecs share: checking sizes and growing buffers. */
#include "common/codecs.h"

#include <stdlib.h>

/* It does not keep what the buffer held. */
static bool make_room(CodecBuffer *buffer, size_t size)
{
    buffer->length = 0;
    if (buffer->bytes && size <= buffer->capacity)
        return true;
    free(buffer->bytes);
    buffer->bytes = malloc(size + 1);
    buffer->capacity = buffer->bytes ? size : 0;
    return buffer->bytes;
}

CodecResult codec_decompress_exactly(const Codec *codec, const void *in, size_t length, void *out,
                                     size_t size)
{
    if (length > CODEC_LONGEST_BLOCK || size > CODEC_LONGEST_BLOCK)
        return CODEC_DAMAGED;
    size_t written = size;
    CodecResult result = codec->decompress(in, length, out, &written);
    bool wrong_size = result == CODEC_NO_ROOM || (result == CODEC_OK && written != size);
    return wrong_size ? CODEC_DAMAGED : result;
}

CodecResult codec_decompress(const Codec *codec, const void *in, size_t length, size_t limit,
                             CodecBuffer *out)
{
    if (length > CODEC_LONGEST_BLOCK)
        return CODEC_NO_ROOM;
    limit = limit < CODEC_LONGEST_BLOCK ? limit : CODEC_LONGEST_BLOCK;
    size_t guess = 4 * length + 4096;
    for (size_t room = out->capacity > guess ? out->capacity : guess;; room *= 4) {
        room = room < limit ? room : limit;
        if (!make_room(out, room))
            return CODEC_NO_MEMORY;
        size_t size = room;
        CodecResult result = codec->decompress(in, length, out->bytes, &size);
        if (result == CODEC_OK)
            out->length = size;
        if (result != CODEC_NO_ROOM || room == limit)
            return result;
        if (!codec_could_hold(codec, length, room))
            return CODEC_DAMAGED;
    }
}

CodecResult codec_compress_block(const Codec *codec, const void *in, size_t length,
                                 CodecBuffer *out)
{
    if (length > CODEC_LONGEST_BLOCK)
        return CODEC_NO_ROOM;
    size_t size = codec->bound(length);
    if (!make_room(out, size))
        return CODEC_NO_MEMORY;
    CodecResult result = codec->compress(in, length, out->bytes, &size);
    if (result == CODEC_OK)
        out->length = size;
    return result;
}
