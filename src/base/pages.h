/* pages.h - large buffers, straight from the kernel.
 * They start out zeroed, cost nothing until touched, use huge pages where those pay, and really
 * leave the process when freed, which the memory promise depends on. */
#pragma once

#include <stddef.h>

void *pages_alloc(size_t size); /* NULL when memory runs out. */
/* For a table, which is read before it is written. Such a page would be made twice, and the second
 * time every other thread would be interrupted. */
void *pages_alloc_table(size_t size);
void pages_free(void *pages, size_t size); /* Accepts NULL. */
