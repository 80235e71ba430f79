#include "stream.h"

enum {
    PLAIN_WINDOW = 256 << 10,
    LARGEST_MESSAGE = 256 << 20,
};

bool input_damaged(Input *input, const char *reason)
{
    if (!input->failed)
        tr_fail(input->call, "\"%s\" is damaged or cut off: %s", input->file->name, reason);
    input->failed = true;
    return false;
}

bool input_out_of_memory(Input *input)
{
    if (!input->failed)
        tr_fail(input->call, "out of memory while reading \"%s\"", input->file->name);
    input->failed = true;
    return false;
}

void *input_array(Input *input, size_t count, size_t size)
{
    void *array = input->failed ? NULL : tr_alloc(input->call, count * size + 1);
    input->failed = !array;
    return array ? memset(array, 0, count * size) : NULL;
}

void input_close(Input *input)
{
    bytes_free(&input->packed);
    bytes_free(&input->chunk);
    bytes_free(&input->message);
}

static bool make_room(Input *input, Bytes *bytes, size_t length)
{
    bytes->length = 0;
    return bytes_reserve(bytes, length) || input_out_of_memory(input);
}

static bool fetch(Input *input, Bytes *bytes, uint64_t offset, size_t length)
{
    if (!make_room(input, bytes, length))
        return false;
    input->failed = !tr_read_at(input->call, input->file, bytes->data, length, offset);
    bytes->length = input->failed ? 0 : length;
    return !input->failed;
}

static size_t within_window(const Input *input, uint64_t length)
{
    return input->window && length > input->window ? input->window : length;
}

static bool next_plain_window(Stream *stream)
{
    uint64_t left = stream->end - stream->offset;
    size_t length = within_window(stream->input, left < PLAIN_WINDOW ? left : PLAIN_WINDOW);
    stream->offset += length;
    return fetch(stream->input, &stream->window, stream->offset - length, length);
}

static bool decompress(Input *input)
{
    size_t size = input->chunk_size;
    if (!make_room(input, &input->chunk, size))
        return false;
    CodecResult result = input->codec->decompress(input->packed.data, input->packed.length,
                                                  input->chunk.data, &size);
    if (result == CODEC_NO_MEMORY)
        return input_out_of_memory(input);
    input->chunk.length = size;
    return result == CODEC_OK || input_damaged(input, "a chunk cannot be decompressed");
}

/* Where the streams are too many for each to hold a chunk, it is decompressed for each window. */
static bool next_chunk_window(Stream *stream)
{
    Input *input = stream->input;
    uint64_t left = stream->end - stream->offset;
    if (left < CHUNK_HEADER)
        return input_damaged(input, "a chunk has no header");
    if (!fetch(input, &input->packed, stream->offset, CHUNK_HEADER))
        return false;
    const unsigned char *header = input->packed.data;
    size_t stored = (size_t)(header[0] | header[1] << 8 | header[2] << 16) >> 1;
    Bytes *chunk = header[0] & 1 ? &input->packed : &input->chunk;
    if (stored > left - CHUNK_HEADER)
        return input_damaged(input, "a chunk is longer than its stream");
    if (!fetch(input, &input->packed, stream->offset + CHUNK_HEADER, stored))
        return false;
    if (chunk == &input->chunk && !decompress(input))
        return false;
    if (stream->passed > chunk->length)
        return input_damaged(input, "it changed while it was read");
    size_t length = within_window(input, chunk->length - stream->passed);
    bytes_add(&stream->window, chunk->data + stream->passed, length);
    stream->passed += length;
    if (stream->passed == chunk->length) {
        stream->passed = 0;
        stream->offset += CHUNK_HEADER + stored;
    }
    return !stream->window.failed || input_out_of_memory(input);
}

/* False at the stream's end too. */
static bool next_window(Stream *stream)
{
    Input *input = stream->input;
    stream->at = stream->window.length = 0;
    while (!stream->window.length && stream->offset < stream->end && !input->failed) {
        if (!(input->codec ? next_chunk_window(stream) : next_plain_window(stream)))
            return false;
    }
    return stream->window.length > 0;
}

bool stream_refill(Stream *stream)
{
    return next_window(stream) || input_damaged(stream->input, "a column has too few values");
}

void stream_close(Stream *stream)
{
    bytes_free(&stream->window);
}

/* How many of the next `length` bytes the window has; 0 after a failure. */
static size_t available(Stream *stream, uint64_t length)
{
    if (stream->at == stream->window.length && !stream_refill(stream))
        return 0;
    size_t held = stream->window.length - stream->at;
    return length < held ? length : held;
}

void stream_read(Stream *stream, void *bytes, size_t length)
{
    char *to = bytes;
    for (size_t part; length && (part = available(stream, length)); length -= part) {
        to = mempcpy(to, stream->window.data + stream->at, part);
        stream->at += part;
    }
    if (length)
        memset(to, 0, length);
}

bool stream_append(Stream *stream, Bytes *bytes, uint64_t length)
{
    for (size_t part; length && !bytes->failed && (part = available(stream, length));) {
        bytes_add(bytes, stream->window.data + stream->at, part);
        stream->at += part;
        length -= part;
    }
    return bytes->failed ? input_out_of_memory(stream->input) : length == 0;
}

unsigned __int128 stream_varint(Stream *stream)
{
    unsigned __int128 number = 0;
    for (unsigned shift = 0; shift < 128; shift += 7) {
        unsigned byte = stream_byte(stream);
        number |= (unsigned __int128)(byte & 127) << shift;
        if (byte < 128)
            return number;
    }
    input_damaged(stream->input, "a number is too long");
    return 0;
}

Message input_message(Input *input, uint64_t offset, uint64_t length)
{
    Stream stream = { .input = input, .offset = offset, .end = offset + length };
    Bytes *bytes = &input->message;
    bytes->length = 0;
    while (next_window(&stream) && stream_append(&stream, bytes, stream.window.length)) {
        if (bytes->length > LARGEST_MESSAGE)
            input_damaged(input, "it has metadata of more than 256 MiB");
    }
    stream_close(&stream);
    Message message = { .at = bytes->data, .left = input->failed ? 0 : bytes->length };
    Message rest = message;
    for (Entry entry; message_next(&rest, &entry);)
        continue;
    if (rest.damaged)
        input_damaged(input, "its metadata cannot be parsed");
    return message;
}
