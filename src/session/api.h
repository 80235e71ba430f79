/* api.h - what the files behind trotter.h share: api.c, cursor.c, input.c and front_end.c.
 * A call that can fail lies between api_begin and api_end, which make the thread work for the
 * session's client and turn `err` into the report and the TrError. */
#pragma once

#include "base/client.h"
#include "session/session.h"

struct TrSession {
    Session state;
    WorkQueue queue;
    ScriptScope scope;
    bool has_jars; /* Those of pig.additional.jars have been registered. */
    TrCursor *cursor;

    Client client;
    ClientVisit visit;
    Error err; /* Of the work in hand. */
    TrError error;
    Error failure; /* This and `report` hold the texts of `error`. */
    Buffer report;

    ScriptProgress entry;
    TrCompletions completions;
    Arena completion_arena;
};

void api_enter(TrSession *session);
bool api_begin(TrSession *session);   /* The same, but fails while a cursor is open. */
TrStatus api_end(TrSession *session); /* Also after a failed api_begin. */
/* After running something: reports its bad data, profile and failure, and clears `err`. */
void api_conclude(TrSession *session);

/* What a client names and cannot be read or understood is its own mistake. Returns false. */
static inline bool blame_usage(Error *err)
{
    if (err->kind != ERROR_INTERRUPTED)
        err->kind = ERROR_USAGE;
    return false;
}
