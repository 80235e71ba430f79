#include "storage/solo.h"

#include <stdlib.h>

static Solo *solo_new(Callee callee, const void *data, void (*open)(TrCall *),
                      void (*close)(TrCall *), const Settings *settings, Error *err)
{
    Solo *solo = calloc(1, sizeof *solo);
    if (!solo) {
        error_no_memory(err);
        return NULL;
    }
    solo->close = close;
    workspace_open(&solo->workspace, settings);
    context_open(&solo->context, &solo->workspace);
    if (call_start(&solo->call, callee, data, open, &solo->context))
        return solo;
    solo_end_check(solo, err);
    return NULL;
}

Solo *solo_loader(const TrLoader *loader, Callee callee, const Settings *settings, Error *err)
{
    return solo_new(callee, loader->data, loader->open, loader->close, settings, err);
}

Solo *solo_storer(const TrStorer *storer, Callee callee, const Settings *settings, Error *err)
{
    return solo_new(callee, storer->data, storer->open, storer->close, settings, err);
}

bool solo_free(Solo *solo, Error *err)
{
    if (!solo)
        return true;
    solo->call.context = &solo->context;
    call_finish(&solo->call, solo->close);
    bool failed = context_failed(&solo->context);
    if (failed && err && !error_failed(err))
        *err = solo->context.error;
    context_close(&solo->context);
    workspace_close(&solo->workspace);
    free(solo);
    return !failed;
}

bool solo_end_check(Solo *solo, Error *err)
{
    if (solo->call.refused)
        solo->context.error.kind = ERROR_SCRIPT;
    return solo_free(solo, err);
}
