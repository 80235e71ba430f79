/* pages.h - large buffers, straight from the kernel.
 * They start out zeroed, cost nothing until touched, use huge pages where those pay, and really
 * leave the process when freed, which the memory promise depends on. */
#pragma once

#include <stddef.h>

void *pages_alloc(size_t size);            /* NULL when memory runs out. */
void pages_free(void *pages, size_t size); /* Accepts NULL. */
