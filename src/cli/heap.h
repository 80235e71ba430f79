/* heap.h - tunes malloc, which is the program's to tune and not the library's. */
#pragma once

#include <stddef.h>

void heap_limit_arenas(void); /* To those that the address space has room for. */
void heap_fit_job(size_t memory_per_thread);
