/* What a reader of a mapped spill file leaves in memory. */
#include "base/file.h"
#include "random_values.h"

#include <fcntl.h>
#include <unistd.h>

#define LARGEST_FOLIO (2 * MIB)

/* The top bit of a page's entry says that the process has it mapped. */
static size_t mapped_pages(const char *start, size_t size)
{
    size_t page = (size_t)getpagesize();
    int map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    size_t count = 0;
    for (uintptr_t at = (uintptr_t)start; at < (uintptr_t)start + size; at += page) {
        uint64_t entry = 0;
        ck_assert_int_eq(file_read_at(map, &entry, sizeof entry, at / page * sizeof entry),
                         sizeof entry);
        count += entry >> 63;
    }
    close(map);
    return count;
}

static void expect_filled(const volatile char *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 4 * KIB)
        ck_assert_int_eq(bytes[at], 'x');
}

/* Only some kernels map a whole folio on a fault, so the test reads the folio itself. */
START_TEST(eviction_reaches_back_over_a_folio)
{
    Context *context = test_context();
    size_t size = LARGEST_FOLIO + SPILL_USUAL_SIZE;
    char *content = memset(context_alloc(context, size), 'x', size);
    uint64_t offset;
    const char *mapped = spill_allot_mapped(context->spill, size, &offset, &context->error);
    ck_assert(mapped && spill_write(context->spill, content, size, offset, &context->error));
    expect_filled(mapped, size);
    ck_assert_uint_gt(mapped_pages(mapped, LARGEST_FOLIO), 0);

    spill_evict(mapped + LARGEST_FOLIO, SPILL_USUAL_SIZE);
    ck_assert_uint_eq(mapped_pages(mapped, size), 0);
    expect_filled(mapped, size);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, eviction_reaches_back_over_a_folio);
}
