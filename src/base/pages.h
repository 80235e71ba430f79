/* pages.h - large buffers, straight from the kernel.
 * They start out zeroed, cost nothing until touched, use huge pages where those pay, and really
 * leave the process when freed, which the memory promise depends on. */
#ifndef TROTTER_BASE_PAGES_H
#define TROTTER_BASE_PAGES_H

#include <stddef.h>

void *pages_alloc(size_t size);            /* NULL when memory runs out. */
void pages_free(void *pages, size_t size); /* Accepts NULL. */

/* Has malloc keep this many freed bytes for each thread, rather than return them to the kernel. */
void pages_keep_freed(size_t size);

#endif
