/* heap.h - tunes malloc, which is the program's to tune and not the library's. */
#ifndef TROTTER_CLI_HEAP_H
#define TROTTER_CLI_HEAP_H

#include <stddef.h>

void heap_limit_arenas(void); /* To those that the address space has room for. */
void heap_fit_job(size_t memory_per_thread);

#endif
