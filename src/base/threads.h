/* threads.h - threads with stacks that hold the deepest script and value that we accept. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument); /* Leaves errno. */

/* Calls work(argument, i) for each i below `count`, side by side, and waits for all. The caller's
 * own thread does number 0, and then any for which no thread could be started. */
void threads_run(size_t count, void (*work)(void *argument, size_t index), void *argument);
