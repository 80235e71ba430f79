#include "bytes.h"

#include <sys/mman.h>

#define HUGE_PAGE ((size_t)2 << 20)

/* Faults in small pages cost more than decompressing into them does. */
static void ask_for_huge_pages(uint8_t *data, size_t size)
{
    size_t before = (0 - (uintptr_t)data) % HUGE_PAGE;
    if (size >= 4 * HUGE_PAGE)
        madvise(data + before, (size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

bool bytes_grow(Bytes *bytes, size_t more)
{
    size_t capacity = larger(bytes->length + more + more / 8 + 64, 2 * bytes->length);
    if (bytes->length == 0) {
        free(bytes->data); /* Saves realloc from copying what nobody needs. */
        *bytes = (Bytes){ .failed = bytes->failed };
    }
    uint8_t *data = bytes->failed ? NULL : realloc(bytes->data, capacity + PADDING);
    bytes->failed = !data;
    if (data) {
        ask_for_huge_pages(data, bytes->length ? 0 : more);
        bytes->data = data;
        bytes->capacity = capacity;
    }
    return data;
}

void bytes_free(Bytes *bytes)
{
    free(bytes->data);
    *bytes = (Bytes){ 0 };
}

void bytes_add_varint(Bytes *bytes, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        bytes_add_byte(bytes, (uint8_t)(number | 0x80));
    bytes_add_byte(bytes, (uint8_t)number);
}
