#include "runtime/puncher.h"

#include "base/threads.h"

#include <fcntl.h>

static bool await_hole(Puncher *puncher, Hole *hole)
{
    pthread_mutex_lock(&puncher->lock);
    while (!puncher->stopping && puncher->holes.length == 0)
        pthread_cond_wait(&puncher->changed, &puncher->lock);
    bool taken = !puncher->stopping && buffer_pop(&puncher->holes, hole, sizeof *hole);
    pthread_mutex_unlock(&puncher->lock);
    return taken;
}

static void *punch_holes(void *puncher)
{
    int mode = FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE;
    for (Hole hole; await_hole(puncher, &hole);)
        fallocate(hole.fd, mode, (off_t)hole.offset, (off_t)hole.size);
    return NULL;
}

void puncher_request(Puncher *puncher, Hole hole)
{
    pthread_mutex_lock(&puncher->lock);
    buffer_add(&puncher->holes, &hole, sizeof hole);
    if (!puncher->started)
        puncher->started = thread_start(&puncher->thread, punch_holes, puncher);
    pthread_cond_signal(&puncher->changed);
    pthread_mutex_unlock(&puncher->lock);
}

void puncher_stop(Puncher *puncher)
{
    pthread_mutex_lock(&puncher->lock);
    puncher->stopping = true;
    pthread_cond_signal(&puncher->changed);
    pthread_mutex_unlock(&puncher->lock);
    if (puncher->started)
        pthread_join(puncher->thread, NULL);
    buffer_free(&puncher->holes);
}
