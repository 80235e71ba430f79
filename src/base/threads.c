#include "base/threads.h"

#include "base/bytes.h"

#include <stdlib.h>

#define STACK_SIZE (8 * MIB)

typedef struct Errand {
    pthread_t thread;
    bool started;
    size_t index;
    void (*work)(void *, size_t);
    void *argument;
} Errand;

bool thread_start(pthread_t *thread, void *(*work)(void *), void *argument)
{
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(thread, &attributes, work, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void *run_errand(void *argument)
{
    Errand *errand = argument;
    errand->work(errand->argument, errand->index);
    return NULL;
}

void threads_run(size_t count, void (*work)(void *argument, size_t index), void *argument)
{
    Errand *errands = count > 1 ? calloc(count, sizeof *errands) : NULL;
    for (size_t i = 1; errands && i < count; i++) {
        errands[i] = (Errand){ .index = i, .work = work, .argument = argument };
        errands[i].started = thread_start(&errands[i].thread, run_errand, &errands[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (errands && errands[i].started)
            pthread_join(errands[i].thread, NULL);
        else
            work(argument, i);
    }
    free(errands);
}
