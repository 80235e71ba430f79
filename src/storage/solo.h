/* solo.h - an instance of a loader or storer that belongs to no thread.
 * It has a Context of its own to open and close in. In between, whoever runs a callback may point
 * call.context at theirs. It must not move once open. */
#ifndef TROTTER_STORAGE_SOLO_H
#define TROTTER_STORAGE_SOLO_H

#include "function/call.h"

typedef struct Solo {
    Workspace workspace;
    Context context;
    Call call;
    void (*close)(TrCall *call);
} Solo;

/* Each returns NULL after an error. */
Solo *solo_loader(const TrLoader *loader, Callee callee, const Settings *settings, Error *err);
Solo *solo_storer(const TrStorer *storer, Callee callee, const Settings *settings, Error *err);

/* Accepts NULL. False if a callback failed in its own context; `err` may be NULL. */
bool solo_free(Solo *solo, Error *err);
/* The same before any row is handled, when what the instance refuses is a mistake in the script. */
bool solo_end_check(Solo *solo, Error *err);

#endif
