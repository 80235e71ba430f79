#include "cli/heap.h"

#include <malloc.h>
#include <sys/resource.h>

enum {
    /* Each arena reserves 64 MiB, and twice that while it is made. */
    SPACE_FOR_EACH_ARENA = 512 << 20,
    MOST_ARENAS = 1 << 16,
    /* One bag's blocks then serve the next. With bags of 1.3 MB, a job took 0.80 of the time. */
    MOST_KEPT_FREE = 128 << 20,
    LARGEST_FROM_HEAP = 8 << 20,
};

void heap_limit_arenas(void)
{
    struct rlimit all, data;
    if (getrlimit(RLIMIT_AS, &all) || getrlimit(RLIMIT_DATA, &data))
        return;
    rlim_t arenas =
        (all.rlim_cur < data.rlim_cur ? all.rlim_cur : data.rlim_cur) / SPACE_FOR_EACH_ARENA;
    if (arenas < MOST_ARENAS)
        mallopt(M_ARENA_MAX, arenas ? (int)arenas : 1);
}

void heap_fit_job(size_t memory_per_thread)
{
    size_t share = memory_per_thread / 16;
    int kept_free = share < MOST_KEPT_FREE ? (int)share : MOST_KEPT_FREE;
    mallopt(M_TRIM_THRESHOLD, kept_free);
    mallopt(M_MMAP_THRESHOLD, kept_free < LARGEST_FROM_HEAP ? kept_free : LARGEST_FROM_HEAP);
}
