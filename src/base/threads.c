#include "base/threads.h"

#include "base/bytes.h"
#include "base/client.h"

#include <errno.h>
#include <stdlib.h>

#define STACK_SIZE (8 * MIB)
#define SIGNAL_STACK_SIZE (64 * KIB)

typedef struct ThreadWork {
    pthread_t thread;
    bool started;
    size_t index;
    void (*work)(void *, size_t);
    void *argument;
} ThreadWork;

typedef struct ThreadStart {
    Client *client;
    void *(*work)(void *);
    void *argument;
} ThreadStart;

static void *begin(void *argument)
{
    ThreadStart start = *(ThreadStart *)argument;
    free(argument);
    client_inherit(start.client);
    /* With a stack for handlers, the program can report that this thread's own has overflowed. A
     * sanitizer's stays in place. */
    char room[SIGNAL_STACK_SIZE];
    stack_t usual = { 0 };
    bool lends = sigaltstack(NULL, &usual) == 0 && (usual.ss_flags & SS_DISABLE) &&
                 sigaltstack(&(stack_t){ .ss_sp = room, .ss_size = sizeof room }, NULL) == 0;
    void *result = start.work(start.argument);
    if (lends)
        sigaltstack(&usual, NULL);
    return result;
}

bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    ThreadStart *start = malloc(sizeof *start);
    if (start)
        *start = (ThreadStart){ client_current(), work, argument };
    int failure = start ? pthread_create(thread, &attributes, begin, start) : ENOMEM;
    if (failure)
        free(start);
    pthread_attr_destroy(&attributes);
    errno = failure;
    return !failure;
}

static void *run_thread(void *argument)
{
    ThreadWork *thread = argument;
    thread->work(thread->argument, thread->index);
    return NULL;
}

void threads_run(size_t count, void (*work)(void *argument, size_t index), void *argument)
{
    ThreadWork *threads = count > 1 ? calloc(count, sizeof *threads) : NULL;
    for (size_t i = 1; threads && i < count; i++) {
        threads[i] = (ThreadWork){ .index = i, .work = work, .argument = argument };
        threads[i].started = thread_start(&threads[i].thread, run_thread, &threads[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (threads && threads[i].started)
            pthread_join(threads[i].thread, NULL);
        else
            work(argument, i);
    }
    free(threads);
}
