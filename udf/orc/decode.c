#include "decode.h"

#include <endian.h>

void decode_byte_run(Decoder *decoder)
{
    unsigned header = stream_byte(&decoder->stream);
    bool repeats = header < 128;
    decoder->next = 0;
    decoder->count = repeats ? header + 3 : 256 - header;
    for (unsigned i = 0; i < decoder->count; i++)
        decoder->run[i] = repeats && i ? decoder->run[0] : stream_byte(&decoder->stream);
}

static uint64_t with_sign(const Decoder *decoder, uint64_t stored)
{
    return decoder->is_signed ? (uint64_t)unzigzag(stored) : stored;
}

static uint64_t read_varint(Decoder *decoder)
{
    return with_sign(decoder, (uint64_t)stream_varint(&decoder->stream));
}

static void fill(Decoder *decoder, uint64_t first, uint64_t step)
{
    for (unsigned i = 0; i < decoder->count; i++)
        decoder->run[i] = first + i * step;
}

static void read_v1(Decoder *decoder, unsigned header)
{
    decoder->count = header < 128 ? header + 3 : 256 - header;
    if (header < 128) {
        int64_t step = (int64_t)(stream_byte(&decoder->stream) ^ 128) - 128;
        fill(decoder, read_varint(decoder), (uint64_t)step);
        return;
    }
    for (unsigned i = 0; i < decoder->count; i++)
        decoder->run[i] = read_varint(decoder);
}

/* Numbers of `width` bits, highest bit first. A width above 56 is 64, so 8 bytes hold any one. */
static void unpack(Stream *stream, uint64_t *numbers, size_t count, unsigned width)
{
    unsigned char bytes[(LONGEST_RUN + 1) * 8];
    size_t length = (count * width + 7) / 8;
    stream_read(stream, bytes, length);
    memset(bytes + length, 0, 8);
    for (size_t i = 0, bit = 0; i < count; i++, bit += width) {
        uint64_t word;
        memcpy(&word, bytes + bit / 8, sizeof word);
        numbers[i] = be64toh(word) << bit % 8 >> (64 - width);
    }
}

static uint64_t read_big_endian(Stream *stream, unsigned length)
{
    uint64_t number = 0;
    while (length--)
        number = number << 8 | stream_byte(stream);
    return number;
}

static void read_patched(Decoder *decoder, unsigned width)
{
    Stream *stream = &decoder->stream;
    unsigned third = stream_byte(stream);
    unsigned fourth = stream_byte(stream);
    unsigned base_length = (third >> 5) + 1;
    unsigned patch_width = width_of_code(third & 31);
    unsigned entry_width = patch_width + (fourth >> 5) + 1;
    uint64_t sign = UINT64_C(1) << (8 * base_length - 1);
    uint64_t base = read_big_endian(stream, base_length);
    base = base & sign ? -(base ^ sign) : base;
    unpack(stream, decoder->run, decoder->count, width);
    if (entry_width > 64 || width == 64) {
        input_damaged(stream->input, "a patch is too wide");
        return;
    }
    uint64_t patches[31];
    unpack(stream, patches, fourth & 31, width_of_code(code_of_width(entry_width)));
    for (uint64_t i = 0, at = 0; i < (fourth & 31); i++) {
        at += patches[i] >> patch_width;
        if (at >= decoder->count) {
            input_damaged(stream->input, "a patch lies outside its run");
            return;
        }
        decoder->run[at] |= (patches[i] & ((UINT64_C(1) << patch_width) - 1)) << width;
    }
    for (unsigned i = 0; i < decoder->count; i++)
        decoder->run[i] += base;
}

static void read_delta(Decoder *decoder, unsigned code)
{
    uint64_t first = read_varint(decoder);
    int64_t step = unzigzag((uint64_t)stream_varint(&decoder->stream));
    uint64_t *run = decoder->run;
    fill(decoder, first, (uint64_t)step);
    if (code == 0 || decoder->count <= 2)
        return;
    unpack(&decoder->stream, run + 2, decoder->count - 2, width_of_code(code));
    for (unsigned i = 2; i < decoder->count; i++)
        run[i] = step < 0 ? run[i - 1] - run[i] : run[i - 1] + run[i];
}

void decode_integer_run(Decoder *decoder)
{
    Stream *stream = &decoder->stream;
    unsigned header = stream_byte(stream);
    decoder->next = 0;
    if (!decoder->v2) {
        read_v1(decoder, header);
        return;
    }
    if (header >> 6 == RUN_SHORT_REPEAT) {
        decoder->count = (header & 7) + 3;
        fill(decoder, with_sign(decoder, read_big_endian(stream, (header >> 3) + 1)), 0);
        return;
    }
    unsigned code = header >> 1 & 31;
    decoder->count = ((header & 1) << 8 | stream_byte(stream)) + 1;
    if (header >> 6 == RUN_PATCHED) {
        read_patched(decoder, width_of_code(code));
    } else if (header >> 6 == RUN_DELTA) {
        read_delta(decoder, code);
    } else {
        unpack(stream, decoder->run, decoder->count, width_of_code(code));
        for (unsigned i = 0; decoder->is_signed && i < decoder->count; i++)
            decoder->run[i] = (uint64_t)unzigzag(decoder->run[i]);
    }
}
