/* codec_brotli.c - Brotli streams. */
#include "common/codecs.h"

#include <brotli/decode.h>
#include <brotli/encode.h>

static CodecResult decompress(const void *in, size_t length, void *out, size_t *size)
{
    BrotliDecoderState *state = BrotliDecoderCreateInstance(NULL, NULL, NULL);
    if (!state)
        return CODEC_NO_MEMORY;
    const uint8_t *from = in;
    uint8_t *to = out;
    size_t room = *size;
    BrotliDecoderResult result =
        BrotliDecoderDecompressStream(state, &length, &from, &room, &to, NULL);
    BrotliDecoderErrorCode code = BrotliDecoderGetErrorCode(state);
    BrotliDecoderDestroyInstance(state);
    *size -= room;
    if (result == BROTLI_DECODER_RESULT_SUCCESS)
        return CODEC_OK;
    if (result == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT)
        return CODEC_NO_ROOM;
    bool no_memory = code <= BROTLI_DECODER_ERROR_ALLOC_CONTEXT_MODES &&
                     code >= BROTLI_DECODER_ERROR_ALLOC_BLOCK_TYPE_TREES;
    return no_memory ? CODEC_NO_MEMORY : CODEC_DAMAGED;
}

static CodecResult compress(const void *in, size_t length, void *out, size_t *size)
{
    bool done =
        BrotliEncoderCompress(3, BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, length, in, size, out);
    return done ? CODEC_OK : CODEC_NO_MEMORY;
}

const Codec codec_brotli = { "brotli", decompress, compress, BrotliEncoderMaxCompressedSize,
                             1 << 24 };
