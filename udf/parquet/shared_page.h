/* shared_page.h - one decompressed copy of a page whose rows several threads read.
 * Some writers make a single page of each column chunk, however large. A thread takes the page,
 * locks it, loads it unless another has, and unlocks it. The last to drop it frees it. */
#pragma once

#include "bytes.h"

#include <pthread.h>

/* A page's parts, ready to decode. */
typedef struct PageParts {
    Span levels[2]; /* Those of a version 2 page, which are never compressed. */
    Span body;
} PageParts;

typedef struct SharedPage {
    pthread_mutex_t lock; /* Guards the next four, which do not change once it is loaded. */
    bool is_loaded;
    PageParts parts;
    Bytes stored; /* The parts lie in these two. */
    Bytes plain;

    uint64_t group_id;
    uint64_t offset;
    size_t users;
    struct SharedPage *next;
} SharedPage;

SharedPage *shared_page_take(uint64_t group_id, uint64_t offset); /* NULL when memory runs out. */
void shared_page_drop(SharedPage *page);                          /* Accepts NULL. */
