/* The calls of trotter.h that give what a session has done. */
#include "session/api.h"

const TrStore *tr_store_at(const TrSession *session, size_t index)
{
    return index < session->state.store_count ? session->state.stores[index] : NULL;
}

TrStatus tr_replay_back_quotes(TrSession *session, const TrSession *earlier)
{
    const Answer *answers = earlier->state.answers;
    size_t count = earlier->state.answer_count;
    if (!api_begin(session))
        return api_end(session);
    session->state.answers = NULL;
    session->state.answer_count = 0;
    bool copied = true;
    for (size_t i = 0; copied && i < count; i++) {
        Answer answer = answers[i];
        answer.is_used = false;
        copied = session_keep_answer(&session->state, answer, &session->err);
    }
    return api_end(session);
}
