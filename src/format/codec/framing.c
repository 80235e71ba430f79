#include "format/codec/framing.h"

#include "base/interrupt.h"

#include <stdlib.h>

#define OVERSIZED "a block claims over a quarter of the memory budget"

BlockReader *framing_open(const BlockFormat *format, const Settings *settings)
{
    BlockReader *reader = malloc(sizeof *reader);
    if (reader)
        *reader =
            (BlockReader){ format, .largest_block = size_min(settings->memory / 4, 1024 * MIB) };
    return reader;
}

void framing_close(void *state)
{
    BlockReader *reader = state;
    buffer_free(&reader->first_word);
    buffer_free(&reader->packed);
    buffer_free(&reader->plain);
    free(reader);
}

bool framing_corrupt(const BlockReader *reader, const char *reason, Error *err)
{
    return codec_corrupt(reader->in, reason, err) >= 0;
}

/* Memory grows with the bytes that arrive, and not with the length that the file claims. */
bool framing_take_at_most(BlockReader *reader, size_t length, Error *err)
{
    Buffer *packed = &reader->packed;
    packed->length = reader->packed_used = 0;
    buffer_add(packed, reader->first_word.bytes, reader->first_word.length);
    reader->first_word.length = 0;
    while (packed->length < length) {
        size_t wanted = size_min(length - packed->length, MIB);
        char *room = buffer_reserve(packed, wanted);
        ssize_t got = room ? input_stream_read_raw(reader->in, room, wanted, err) : 0;
        if (got < 0)
            return false;
        packed->length += (size_t)got;
        if ((size_t)got < wanted)
            break;
    }
    return !packed->failed || error_no_memory(err);
}

static bool require_length(const BlockReader *reader, size_t length, Error *err)
{
    return reader->packed.length >= length || codec_cut_off(reader->in, err) >= 0;
}

bool framing_take(BlockReader *reader, size_t length, Error *err)
{
    if (length > reader->largest_block)
        return framing_corrupt(reader, OVERSIZED, err);
    return framing_take_at_most(reader, length, err) && require_length(reader, length, err);
}

bool framing_take_header(BlockReader *reader, size_t length, Error *err)
{
    if (!framing_take_at_most(reader, length, err))
        return false;
    reader->ended = reader->packed.length == 0;
    return reader->ended || require_length(reader, length, err);
}

char *framing_room(BlockReader *reader, size_t length, Error *err)
{
    if (length > reader->largest_block) {
        framing_corrupt(reader, OVERSIZED, err);
        return NULL;
    }
    char *room = buffer_reserve(&reader->plain, length);
    if (!room)
        error_no_memory(err);
    return room;
}

static size_t taken_length(const BlockReader *reader)
{
    return __builtin_bswap32(load32(reader->packed.bytes));
}

static bool read_hadoop(BlockReader *reader, Error *err)
{
    if (reader->owed == 0) {
        if (!framing_take_header(reader, 4, err))
            return false;
        reader->owed = reader->ended ? 0 : taken_length(reader);
        return true;
    }
    if (!framing_take(reader, 4, err) || !framing_take(reader, taken_length(reader), err) ||
        !reader->format->expand(reader, reader->owed, err))
        return false;
    reader->owed -= reader->plain.length;
    return true;
}

static bool choose_framing(BlockReader *reader, Error *err)
{
    reader->begun = true;
    if (!framing_take_header(reader, 4, err))
        return false;
    reader->standard = !reader->ended && reader->format->is_standard(load32(reader->packed.bytes));
    buffer_add(&reader->first_word, reader->packed.bytes, reader->packed.length);
    reader->packed.length = 0;
    return !reader->first_word.failed || error_no_memory(err);
}

static bool refill(BlockReader *reader, Error *err)
{
    reader->plain.length = reader->plain_used = 0;
    if (!reader->begun)
        return choose_framing(reader, err);
    return interrupt_check(err) &&
           (reader->standard ? reader->format->read_standard : read_hadoop)(reader, err);
}

ssize_t framing_read(InputStream *in, char *bytes, size_t length, Error *err)
{
    BlockReader *reader = in->state;
    reader->in = in;
    size_t done = 0;
    while (done < length && !reader->ended) {
        size_t taken = size_min(length - done, reader->plain.length - reader->plain_used);
        if (taken > 0)
            memcpy(bytes + done, reader->plain.bytes + reader->plain_used, taken);
        else if (!refill(reader, err))
            return -1;
        reader->plain_used += taken;
        done += taken;
    }
    return (ssize_t)done;
}

bool framing_write_hadoop(Buffer *out, const char *bytes, size_t length,
                          bool (*pack)(Buffer *out, const char *bytes, size_t length))
{
    uint32_t lengths[] = { __builtin_bswap32((uint32_t)length), 0 };
    buffer_add(out, lengths, length ? 8 : 4);
    size_t start = out->length;
    if (length == 0 || out->failed)
        return !out->failed;
    if (!pack(out, bytes, length))
        return false;
    store32(out->bytes + start - 4, __builtin_bswap32((uint32_t)(out->length - start)));
    return true;
}
