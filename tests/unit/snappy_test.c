#include "common/snappy_block.h"
#include "support.h"

#include <stdlib.h>

/* A block under construction, and what it stands for. */
typedef struct Block {
    Buffer elements;
    Buffer plain;
} Block;

static void add_number(Buffer *out, size_t number, size_t width)
{
    for (size_t i = 0; i < width; i++)
        buffer_add(out, &(uint8_t){ (uint8_t)(number >> 8 * i) }, 1);
}

/* The length takes `width` bytes after the tag. */
static void add_literal(Block *block, size_t length, size_t width)
{
    add_number(&block->elements, (width ? 59 + width : length - 1) << 2, 1);
    add_number(&block->elements, length - 1, width);
    for (size_t i = 0; i < length; i++) {
        size_t byte = test_random(256);
        add_number(&block->elements, byte, 1);
        add_number(&block->plain, byte, 1);
    }
}

/* The offset takes `width` bytes. One that points outside the output copies zeros. */
static void add_copy(Block *block, size_t length, size_t offset, size_t width)
{
    size_t tag = width == 1 ? offset >> 8 << 5 | (length - 4) << 2 | 1
                            : (length - 1) << 2 | (width == 2 ? 2 : 3);
    add_number(&block->elements, tag, 1);
    add_number(&block->elements, offset, width);
    Buffer *plain = &block->plain;
    for (size_t i = 0; i < length; i++) {
        bool is_inside = offset > 0 && offset <= plain->length;
        add_number(plain, is_inside ? (uint8_t)plain->bytes[plain->length - offset] : 0, 1);
    }
}

static void add_random(Block *block, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t reach = size_min(block->plain.length, test_random(2) ? 20 : 2047);
        size_t kind = reach ? test_random(5) : 0;
        if (kind == 0)
            add_literal(block, 1 + test_random(60), 0);
        else if (kind == 1)
            add_literal(block, 1 + test_random(256), 1 + test_random(4));
        else if (kind == 2)
            add_copy(block, 4 + test_random(8), 1 + test_random(reach), 1);
        else
            add_copy(block, 1 + test_random(64), 1 + test_random(reach), kind == 3 ? 2 : 4);
    }
}

/* Both buffers have their exact sizes, so that a sanitizer sees any overrun. */
static bool decodes(const Block *block, size_t length, size_t size)
{
    Buffer whole = { 0 };
    for (size_t rest = size; rest > 0 || whole.length == 0; rest >>= 7)
        add_number(&whole, (rest & 0x7F) | (rest > 0x7F ? 0x80 : 0), 1);
    buffer_add(&whole, block->elements.bytes, length);
    char *in = memcpy(malloc(whole.length), whole.bytes, whole.length),
         *out = malloc(size_max(size, 1));
    size_t stated;
    ck_assert(snappy_block_size(in, whole.length, &stated));
    ck_assert_uint_eq(stated, size);
    bool is_decoded = snappy_block_decode(in, whole.length, out, size);
    if (is_decoded)
        ck_assert(bytes_compare(out, size, block->plain.bytes, block->plain.length) == 0);
    buffer_free(&whole);
    free(in);
    free(out);
    return is_decoded;
}

static bool finish(Block *block)
{
    bool is_decoded = decodes(block, block->elements.length, block->plain.length);
    buffer_free(&block->elements);
    buffer_free(&block->plain);
    return is_decoded;
}

START_TEST(every_kind_of_element_is_decoded)
{
    for (size_t count = 0; count < 300; count++) {
        Block block = { 0 };
        add_random(&block, count);
        ck_assert(finish(&block));
    }
    Block block = { 0 };
    add_literal(&block, 70000, 3);
    add_copy(&block, 64, 70000, 4);
    add_copy(&block, 64, 65535, 2);
    add_random(&block, 20);
    ck_assert(finish(&block));
}
END_TEST

START_TEST(a_copy_must_start_in_the_output)
{
    static const size_t offsets[] = { 0, 1, 50, 51 };
    for (size_t i = 0; i < COUNT_OF(offsets) * 6; i++) {
        Block block = { 0 };
        size_t offset = offsets[i / 6];
        add_literal(&block, 50, 0);
        add_copy(&block, 8, offset, (size_t)1 << i % 3);
        add_random(&block, i % 2 * 40);
        ck_assert_int_eq(finish(&block), offset == 1 || offset == 50);
    }
}
END_TEST

START_TEST(a_cut_block_and_a_wrong_size_are_refused)
{
    Block block = { 0 };
    add_random(&block, 30);
    for (size_t length = 0; length < block.elements.length; length++)
        ck_assert(!decodes(&block, length, block.plain.length));
    for (size_t size = 1; size < block.plain.length + 100; size++)
        ck_assert_int_eq(decodes(&block, block.elements.length, size), size == block.plain.length);
    ck_assert(finish(&block));

    size_t size;
    ck_assert(!snappy_block_size("", 0, &size));
    ck_assert(!snappy_block_size("\x80", 1, &size));
    ck_assert(!snappy_block_size("\xFF\xFF\xFF\xFF\x10", 5, &size));
    ck_assert(!snappy_block_decode("\0\0x", 3, &size, 0));
    ck_assert(!snappy_block_decode("\1\0x", 3, &size, 2));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_kind_of_element_is_decoded);
    tcase_add_test(tests, a_copy_must_start_in_the_output);
    tcase_add_test(tests, a_cut_block_and_a_wrong_size_are_refused);
}
