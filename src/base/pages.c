#include "base/pages.h"

#include "base/bytes.h"

#include <stdlib.h>
#include <sys/mman.h>

/* Sanitizers watch only the heap for overruns and leaks. */
#ifndef PAGES_FROM_HEAP
#define PAGES_FROM_HEAP 0
#endif

#define SMALL_PAGE (4 * KIB)
#define HUGE_PAGE (2 * MIB)

void *pages_alloc(size_t size)
{
    if (PAGES_FROM_HEAP)
        return calloc(1, size);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    /* Clearing a huge page costs a small job more than it saves, so the start keeps small ones.
     * With none at all, group-many took 1.10 times as long. */
    size_t small_start = 256 * KIB;
    if (size >= 2 * HUGE_PAGE)
        madvise(pages + small_start, size - small_start, MADV_HUGEPAGE);
    return pages;
}

void *pages_alloc_table(size_t size)
{
    volatile char *pages = pages_alloc(size);
    for (size_t at = 0; pages && at < size; at += SMALL_PAGE)
        pages[at] = 0;
    return (void *)pages;
}

void pages_free(void *pages, size_t size)
{
    if (PAGES_FROM_HEAP)
        free(pages);
    else if (pages)
        munmap(pages, size);
}
