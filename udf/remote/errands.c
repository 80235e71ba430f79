#include "errands.h"

#include <string.h>
#include <time.h>

static const char *no_property(TrFileCall *call, const char *key)
{
    (void)call;
    (void)key;
    return NULL;
}

static void keep_reason(TrFileCall *call, const char *reason)
{
    Errand *errand = (Errand *)call;
    copy_text(errand->reason, sizeof errand->reason, reason);
}

static bool is_stopping(TrFileCall *call)
{
    const Errands *owner = ((Errand *)call)->owner;
    return owner && owner->stopping;
}

TrFileCall *steadfast_call(Errand *room, const TrFileCall *call)
{
    *room = (Errand){ .call = { call->state, call->data, no_property, keep_reason, is_stopping } };
    return &room->call;
}

static void *run(void *self)
{
    Errand *errand = self;
    if (!errand->work(&errand->call, errand->shared, errand->item))
        errand->cause = errno ? errno : EIO;
    return NULL;
}

static void join_oldest(Errands *errands, TrFileCall *call)
{
    Errand *errand = &errands->running[errands->joined++ % ERRANDS_AT_ONCE];
    struct timespec until;
    do {
        if (call && tr_file_cancelled(call))
            errands->stopping = true;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += 100000000;
        until.tv_sec += until.tv_nsec / 1000000000;
        until.tv_nsec %= 1000000000;
    } while (pthread_timedjoin_np(errand->thread, NULL, &until) == ETIMEDOUT);
    if (errand->cause && !errands->cause) {
        errands->cause = errand->cause;
        memcpy(errands->reason, errand->reason, sizeof errands->reason);
    }
}

static bool check(const Errands *errands, TrFileCall *call)
{
    return !errands->cause || tr_file_fail(call, errands->cause, errands->reason);
}

bool errands_start(Errands *errands, TrFileCall *call, ErrandWork *work, void *shared, void *item)
{
    if (errands->started - errands->joined == ERRANDS_AT_ONCE)
        join_oldest(errands, call);
    if (errands->cause)
        return check(errands, call);
    Errand *errand = &errands->running[errands->started % ERRANDS_AT_ONCE];
    steadfast_call(errand, call);
    errand->owner = errands;
    errand->work = work;
    errand->shared = shared;
    errand->item = item;
    errands->cause = pthread_create(&errand->thread, NULL, run, errand);
    errands->started += !errands->cause;
    return check(errands, call);
}

bool errands_finish(Errands *errands, TrFileCall *call)
{
    while (errands->joined < errands->started)
        join_oldest(errands, call);
    return check(errands, call);
}

void errands_stop(Errands *errands)
{
    errands->stopping = true;
    while (errands->joined < errands->started)
        join_oldest(errands, NULL);
    errands->stopping = false;
    errands->cause = 0;
    errands->reason[0] = '\0';
}
