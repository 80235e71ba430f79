/* snappy_block.c - a block is its size as a varint, and then elements. Each opens with a tag, whose
 * two low bits give its kind:
 *
 *     LITERAL    llllll00, the bytes    l + 1 of them. From 60 on, l - 59 bytes first give l.
 *     NEAR_COPY  ooolll01, 1 byte       l + 4 bytes of the output, from an offset of 11 bits back.
 *     COPY       llllll10, 2 bytes      l + 1 bytes. They may overlap what they make.
 *     FAR_COPY   llllll11, 4 bytes      The same.
 *
 * In columns of numbers and words, elements are a few bytes long and their kinds come at random. So
 * `decode_usual` treats literals and copies alike, with no branch on the kind, and moves a whole
 * vector for each. It leaves the rare ones, damage and the block's end to `decode_any`.
 * This takes 0.5 to 0.8 of the time of libsnappy 1.1.9, which calls memmove for each element. */
#include "common/snappy_block.h"

#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "offsets are loaded as they lie");

enum {
    LITERAL,
    NEAR_COPY,
    COPY,
    FAR_COPY,
};

enum {
    WORD = 8,
    VECTOR = 16,
    LONGEST_IN_TAG = 60, /* Of a literal. */
    MOST_TOUCHED = 66,   /* By a usual element, in either buffer, with the next tag. */
};

typedef struct Decoding {
    const uint8_t *in;
    const uint8_t *in_end;
    uint8_t *start;
    uint8_t *out;
    uint8_t *out_end;
} Decoding;

/* An element's offset is (the next two bytes & mask) + high, which is 0 for a literal. */
typedef struct Tag {
    uint16_t mask;
    uint16_t high;
    uint16_t length;
    uint16_t least_offset; /* With a smaller one, the element is not usual. */
} Tag;

#define KIND(t) ((t)&3)
#define LENGTH(t) (KIND(t) == NEAR_COPY ? ((t) >> 2 & 7) + 4 : ((t) >> 2) + 1)
#define MASK(t) (KIND(t) == NEAR_COPY ? 0xFF : KIND(t) == COPY ? 0xFFFF : 0)
#define HIGH(t) (KIND(t) == NEAR_COPY ? (t) >> 5 << 8 : 0)
#define LEAST_OFFSET(t)                                                                            \
    (KIND(t) == LITERAL ? LENGTH(t) > LONGEST_IN_TAG : LENGTH(t) < VECTOR ? LENGTH(t) : VECTOR)
#define TAG(t)                                                                                     \
    {                                                                                              \
        MASK(t), HIGH(t), LENGTH(t), LEAST_OFFSET(t)                                               \
    }
#define TAGS_4(t) TAG(t), TAG((t) + 1), TAG((t) + 2), TAG((t) + 3)
#define TAGS_16(t) TAGS_4(t), TAGS_4((t) + 4), TAGS_4((t) + 8), TAGS_4((t) + 12)
#define TAGS_64(t) TAGS_16(t), TAGS_16((t) + 16), TAGS_16((t) + 32), TAGS_16((t) + 48)

static const Tag tags[256] = { TAGS_64(0), TAGS_64(64), TAGS_64(128), TAGS_64(192) };

static void move_vector(uint8_t *to, const uint8_t *from)
{
    uint8_t vector[VECTOR];
    memcpy(vector, from, VECTOR);
    memcpy(to, vector, VECTOR);
}

/* Decodes up to `count` elements, for each of which both buffers have MOST_TOUCHED bytes. */
static void decode_usual(Decoding *decoding, size_t count)
{
    const uint8_t *in = decoding->in, *start = decoding->start;
    uint8_t *out = decoding->out;
    for (size_t byte = *in; count > 0; count--) {
        const Tag *tag = &tags[byte];
        const uint8_t *after = in + 1;
        uint16_t next;
        memcpy(&next, after, sizeof next);
        size_t offset = (size_t)(next & tag->mask) + tag->high, length = tag->length;
        if (__builtin_expect(offset < tag->least_offset || offset > (size_t)(out - start), 0))
            break;
        const uint8_t *from = out - offset;
        size_t kind = KIND(byte), literal_length = (byte >> 2) + 1;
        /* With both choices at hand, the compiler picks by conditional moves. */
        __asm__("" : "+r"(from), "+r"(after), "+r"(literal_length));
        from = offset ? from : after;
        size_t step = kind ? kind : literal_length;
        byte = after[step];
        in = after + step;
        move_vector(out, from);
        for (size_t done = VECTOR; __builtin_expect(done < length, 0); done += VECTOR)
            move_vector(out + done, from + done);
        out += length;
    }
    decoding->in = in;
    decoding->out = out;
}

static void copy_from_output(const Decoding *decoding, size_t offset, size_t length)
{
    uint8_t *out = decoding->out;
    if (offset >= WORD && length + WORD <= (size_t)(decoding->out_end - out)) {
        for (size_t done = 0; done < length; done += WORD)
            memcpy(out + done, out + done - offset, WORD);
        return;
    }
    /* Each round doubles the bytes that repeat, and so what the next may take without overlap. */
    for (; offset < length; out += offset, length -= offset, offset *= 2)
        memcpy(out, out - offset, offset);
    memcpy(out, out - offset, length);
}

static bool decode_any(Decoding *decoding)
{
    size_t byte = *decoding->in++, kind = KIND(byte), length = tags[byte].length;
    size_t width = kind == FAR_COPY ? 4 : kind;
    if (kind == LITERAL && length > LONGEST_IN_TAG)
        width = length - LONGEST_IN_TAG;
    if (width > (size_t)(decoding->in_end - decoding->in))
        return false;
    size_t number = tags[byte].high;
    for (size_t i = 0; i < width; i++)
        number |= (size_t)*decoding->in++ << 8 * i;
    if (kind == LITERAL && width > 0)
        length = number + 1;
    if (length > (size_t)(decoding->out_end - decoding->out))
        return false;
    if (kind == LITERAL) {
        if (length > (size_t)(decoding->in_end - decoding->in))
            return false;
        memcpy(decoding->out, decoding->in, length);
        decoding->in += length;
    } else {
        if (number == 0 || number > (size_t)(decoding->out - decoding->start))
            return false;
        copy_from_output(decoding, number, length);
    }
    decoding->out += length;
    return true;
}

/* The number of bytes that state the size, or 0. */
static size_t read_size(const uint8_t *in, size_t length, size_t *size)
{
    *size = 0;
    for (size_t i = 0; i < length && i < 5; i++) {
        *size |= (size_t)(in[i] & 0x7F) << 7 * i;
        if (in[i] < 0x80)
            return *size <= UINT32_MAX ? i + 1 : 0;
    }
    return 0;
}

bool snappy_block_size(const void *in, size_t length, size_t *size)
{
    return read_size(in, length, size) > 0;
}

bool snappy_block_decode(const void *in, size_t length, void *out, size_t size)
{
    size_t stated, used = read_size(in, length, &stated);
    if (used == 0 || stated != size || size == 0)
        return used > 0 && stated == size && used == length;
    const uint8_t *bytes = in;
    Decoding decoding = { bytes + used, bytes + length, out, out, (uint8_t *)out + size };
    while (decoding.in < decoding.in_end) {
        size_t unread = (size_t)(decoding.in_end - decoding.in);
        size_t room = (size_t)(decoding.out_end - decoding.out);
        decode_usual(&decoding, (unread < room ? unread : room) / MOST_TOUCHED);
        if (!decode_any(&decoding))
            return false;
    }
    return decoding.out == decoding.out_end;
}
