/* survey.h - lets a loader with TR_SURVEYS look at the start of a file before any row is read.
 *
 * Begin it, count each slice of the file as it is claimed, and report each that has been read. The
 * thread that finishes last runs the loader's `end`. Only survey_slice_done may run on several
 * threads at once. A zeroed Survey has not begun. */
#ifndef TROTTER_FORMAT_SURVEY_H
#define TROTTER_FORMAT_SURVEY_H

#include "format/decode.h"

#include <stdatomic.h>

typedef struct Survey {
    InputFile *file; /* Set once it has begun. */
    void *notes;     /* The loader's. They lie in `arena`. */
    Arena arena;
    Buffer held;  /* The Chunks that were read from a pipe, which cannot be read again. */
    size_t taken; /* How many of them have been handed on. */
    bool all_claimed;
    atomic_size_t unfinished; /* Slices in hand, and one more until the last is claimed. */
} Survey;

static inline bool loader_surveys(const TrLoader *loader)
{
    return (loader->flags & TR_SURVEYS) == TR_SURVEYS;
}

/* `chunker` stands at the start of its file. False after failing the decoder's context. */
bool survey_begin(Survey *survey, Decoder *decoder, Chunker *chunker);
void survey_free(Survey *survey);

/* The chunks that the survey took from the chunker come first. False when none is left. */
bool survey_take_chunk(Survey *survey, Chunk *chunk);
bool survey_holds_chunks(const Survey *survey);

void survey_slice_claimed(Survey *survey, bool is_last);
bool survey_slice_done(Survey *survey, Decoder *decoder); /* False on failure. */

#endif
