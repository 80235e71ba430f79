/* lookbehind.h - lookbehinds whose length varies within bounds, which PCRE2 10.42 refuses.
 * Such a one becomes a choice over its lengths, shortest first as in Java. Each choice steps back
 * that far and looks ahead for the body. A callout before the choices notes the place where they
 * start, and one after the body fails unless it has ended there. */
#pragma once

#include "base/buffer.h"

#define UNBOUNDED_LENGTH UINT32_MAX

/* How many characters a piece of a pattern may match. Neither goes past UNBOUNDED_LENGTH. */
typedef struct Extent {
    uint64_t least;
    uint64_t most;
    bool varies; /* To PCRE2, for which a repeat varies even if what it repeats is empty. */
} Extent;

Extent extent_joined(Extent first, Extent second);
Extent extent_either(Extent a, Extent b);
Extent extent_repeated(Extent piece, Extent times);

/* Rewrites the lookbehind that runs from `start` to the end of `pattern`. `depth` tells it from
 * those around it, and is below 128. False if the result would be too large. */
bool lookbehind_expand(Buffer *pattern, size_t start, Extent extent, size_t depth);

/* Answers a callout: whether the match may go on. `ends` has a place for each depth. */
bool lookbehind_visit(size_t *ends, unsigned callout, size_t position);
