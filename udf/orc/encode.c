#include "encode.h"

enum {
    SHORTEST_REPEAT = 3,
    LONGEST_SHORT_REPEAT = 10,
    LONGEST_V1_REPEAT = 130,
    LONGEST_V1_LITERALS = 128,
    WORTHWHILE_V2_RUN = 8, /* A shorter one saves less than it costs to cut packed numbers. */
};

static size_t at_most(size_t count, size_t limit)
{
    return count < limit ? count : limit;
}

static size_t equal_bytes(const unsigned char *bytes, size_t limit)
{
    size_t count = 1;
    while (count < limit && bytes[count] == bytes[0])
        count++;
    return count;
}

void encode_bytes(Bytes *out, const unsigned char *bytes, size_t count)
{
    for (size_t run; count; bytes += run, count -= run) {
        run = equal_bytes(bytes, at_most(count, LONGEST_V1_REPEAT));
        if (run >= SHORTEST_REPEAT) {
            bytes_add_byte(out, run - SHORTEST_REPEAT);
            bytes_add_byte(out, bytes[0]);
            continue;
        }
        while (run < at_most(count, LONGEST_V1_LITERALS) &&
               equal_bytes(bytes + run, at_most(count - run, SHORTEST_REPEAT)) < SHORTEST_REPEAT)
            run++;
        bytes_add_byte(out, 256 - run);
        bytes_add(out, bytes, run);
    }
}

void encode_booleans(Bytes *out, unsigned char *truths, size_t count)
{
    for (size_t i = 0; i < count; i += 8) {
        unsigned byte = 0;
        for (size_t bit = 0; bit < 8; bit++)
            byte = byte << 1 | (i + bit < count && truths[i + bit]);
        truths[i / 8] = (unsigned char)byte;
    }
    encode_bytes(out, truths, (count + 7) / 8);
}

/* How many numbers go up or down by one step, which fits in a byte if it must. */
static inline size_t even_steps(const int64_t *numbers, size_t limit, bool v2, int64_t *step)
{
    if (limit < 2 || __builtin_sub_overflow(numbers[1], numbers[0], step) ||
        (!v2 && (*step < INT8_MIN || *step > INT8_MAX)))
        return 1;
    size_t count = 2;
    for (int64_t next; count < limit; count++) {
        if (__builtin_sub_overflow(numbers[count], numbers[count - 1], &next) || next != *step)
            break;
    }
    return count;
}

static uint64_t stored(int64_t number, bool is_signed)
{
    return is_signed ? zigzag(number) : (uint64_t)number;
}

static unsigned bits_of(uint64_t number)
{
    return 64 - (unsigned)__builtin_clzll(number | 1);
}

static void put_v2_header(Bytes *out, unsigned form, unsigned code, size_t count)
{
    bytes_add_byte(out, form << 6 | code << 1 | (count - 1) >> 8);
    bytes_add_byte(out, count - 1);
}

static void put_steps(Bytes *out, uint64_t first, int64_t step, size_t count, bool v2)
{
    if (!v2) {
        bytes_add_byte(out, count - SHORTEST_REPEAT);
        bytes_add_byte(out, (unsigned)step);
        put_varint(out, first);
    } else if (step == 0 && count <= LONGEST_SHORT_REPEAT) {
        unsigned length = (bits_of(first) + 7) / 8;
        bytes_add_byte(out, (length - 1) << 3 | (count - SHORTEST_REPEAT));
        while (length--)
            bytes_add_byte(out, (unsigned)(first >> 8 * length));
    } else {
        put_v2_header(out, RUN_DELTA, 0, count);
        put_varint(out, first);
        put_varint(out, zigzag(step));
    }
}

static void put_packed(Bytes *out, const uint64_t *numbers, size_t count, unsigned width)
{
    unsigned char *room = bytes_reserve(out, count * 8);
    if (!room)
        return;
    uint64_t held = 0;
    unsigned bits = 0; /* At most 7 are left over, and none with a width above 56. */
    for (size_t i = 0; i < count; i++) {
        held = (width < 64 ? held << width : 0) | numbers[i];
        for (bits += width; bits >= 8; bits -= 8)
            *room++ = (unsigned char)(held >> (bits - 8));
    }
    if (bits)
        *room++ = (unsigned char)(held << (8 - bits));
    out->length = (size_t)(room - out->data);
}

/* Numbers that never fall are stored as their differences. */
static bool put_rising(Bytes *out, const int64_t *numbers, size_t count, bool is_signed)
{
    uint64_t steps[LONGEST_RUN];
    uint64_t all = 2; /* The code for one bit means even steps here. */
    if (count < WORTHWHILE_V2_RUN)
        return false;
    for (size_t i = 1; i < count; i++) {
        int64_t step;
        if (__builtin_sub_overflow(numbers[i], numbers[i - 1], &step) || step < 0)
            return false;
        all |= steps[i] = (uint64_t)step;
    }
    unsigned code = code_of_width(bits_of(all));
    put_v2_header(out, RUN_DELTA, code, count);
    put_varint(out, stored(numbers[0], is_signed));
    put_varint(out, zigzag((int64_t)steps[1]));
    put_packed(out, steps + 2, count - 2, width_of_code(code));
    return true;
}

static void put_literals(Bytes *out, const int64_t *numbers, size_t count, bool is_signed, bool v2)
{
    if (!v2) {
        bytes_add_byte(out, 256 - count);
        for (size_t i = 0; i < count; i++)
            put_varint(out, stored(numbers[i], is_signed));
    } else if (!put_rising(out, numbers, count, is_signed)) {
        uint64_t plain[LONGEST_RUN];
        uint64_t all = 0;
        for (size_t i = 0; i < count; i++)
            all |= plain[i] = stored(numbers[i], is_signed);
        unsigned code = code_of_width(bits_of(all));
        put_v2_header(out, RUN_DIRECT, code, count);
        put_packed(out, plain, count, width_of_code(code));
    }
}

void encode_integers(Bytes *out, const int64_t *numbers, size_t count, bool is_signed, bool v2)
{
    size_t worthwhile = v2 ? WORTHWHILE_V2_RUN : SHORTEST_REPEAT;
    for (size_t run; count; numbers += run, count -= run) {
        int64_t step = 0;
        run = even_steps(numbers, at_most(count, v2 ? LONGEST_RUN : LONGEST_V1_REPEAT), v2, &step);
        if (run >= worthwhile) {
            put_steps(out, stored(numbers[0], is_signed), step, run, v2);
            continue;
        }
        size_t limit = at_most(count, v2 ? LONGEST_RUN : LONGEST_V1_LITERALS);
        run = 1;
        while (run < limit &&
               even_steps(numbers + run, at_most(count - run, worthwhile), v2, &step) < worthwhile)
            run++;
        put_literals(out, numbers, run, is_signed, v2);
    }
}
