/* A bzip2 file. Whenever libbz2 reads all of it in one pass, the block splitter must agree. */
#include "support.h"

#include "format/codec/codec.h"

#include <bzlib.h>

#define MOST_OUTPUT (2 * MIB)

static bool unpack_with_library(Input input, Buffer *out)
{
    bz_stream stream = { .next_in = (char *)input.bytes,
                         .avail_in = (unsigned)input.length,
                         .next_out = buffer_reserve(out, MOST_OUTPUT),
                         .avail_out = MOST_OUTPUT };
    int status = BZ_STREAM_END;
    while (status == BZ_STREAM_END && stream.avail_in > 0) {
        BZ2_bzDecompressInit(&stream, 0, 0);
        status = BZ2_bzDecompress(&stream);
        BZ2_bzDecompressEnd(&stream);
    }
    out->length = MOST_OUTPUT - stream.avail_out;
    return status == BZ_STREAM_END;
}

static bool unpack_by_blocks(Context *context, Input input, Buffer *out)
{
    Settings settings = *context->workspace->settings;
    settings.threads = 1 + input.length % 2;
    InputStream in = { open_file_of(input_file(input)), "input.bz2", .bounded = true,
                       .end = input.length };
    ssize_t got = -1;
    if (input_stream_decompress(&in, &bzip2_codec, &settings, &context->error))
        got =
            input_stream_read(&in, buffer_reserve(out, MOST_OUTPUT), MOST_OUTPUT, &context->error);
    input_stream_close(&in);
    out->length = got < 0 ? 0 : (size_t)got;
    return got >= 0;
}

void fuzz_one(Context *context, Input input)
{
    static Buffer wanted;
    static Buffer got;
    wanted.length = got.length = 0;
    bool read = unpack_by_blocks(context, input, &got);
    require(read || context_failed(context), "a refusal has a message");
    if (unpack_with_library(input, &wanted))
        require(read && bytes_compare(got.bytes, got.length, wanted.bytes, wanted.length) == 0,
                "the splitter agrees with libbz2");
}
