#include "format/standalone.h"

#include <stdlib.h>

static Standalone *standalone_new(Callee callee, const void *data, void (*open)(TrCall *),
                                  void (*close)(TrCall *), const Settings *settings, Error *err)
{
    Standalone *standalone = calloc(1, sizeof *standalone);
    if (!standalone) {
        error_no_memory(err);
        return NULL;
    }
    standalone->close = close;
    workspace_open(&standalone->workspace, settings);
    context_open(&standalone->context, &standalone->workspace);
    if (call_start(&standalone->call, callee, data, open, &standalone->context))
        return standalone;
    standalone_end_check(standalone, err);
    return NULL;
}

Standalone *standalone_source(const TrSource *source, Callee callee, const Settings *settings,
                              Error *err)
{
    return standalone_new(callee, source->data, source->open, source->close, settings, err);
}

Standalone *standalone_sink(const TrSink *sink, Callee callee, const Settings *settings, Error *err)
{
    return standalone_new(callee, sink->data, sink->open, sink->close, settings, err);
}

bool standalone_free(Standalone *standalone, Error *err)
{
    if (!standalone)
        return true;
    standalone->call.context = &standalone->context;
    call_finish(&standalone->call, standalone->close);
    bool failed = context_failed(&standalone->context);
    if (failed && err && !error_failed(err))
        *err = standalone->context.error;
    context_close(&standalone->context);
    workspace_close(&standalone->workspace);
    free(standalone);
    return !failed;
}

bool standalone_end_check(Standalone *standalone, Error *err)
{
    if (standalone->call.refused)
        standalone->context.error.kind = ERROR_SCRIPT;
    return standalone_free(standalone, err);
}

static void release_standalone(void *slot)
{
    standalone_free(*(Standalone **)slot, NULL);
}

Standalone **standalone_slot(GuardedArena *arena)
{
    Standalone **slot = GUARDED_NEW(arena, Standalone *);
    guarded_defer(arena, release_standalone, slot);
    return slot;
}

bool standalone_empty_slot(Standalone **slot, Error *err)
{
    Standalone *standalone = *slot;
    *slot = NULL;
    return standalone && standalone_end_check(standalone, err);
}
