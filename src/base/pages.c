#include "base/pages.h"

#include "base/bytes.h"

#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)

void *pages_alloc(size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    /* Clearing a huge page costs a small job more than it saves, so the start keeps small ones. */
    size_t small_start = 256 * KIB;
    if (size >= 2 * HUGE_PAGE)
        madvise(pages + small_start, size - small_start, MADV_HUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}
