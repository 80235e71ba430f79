/* suggest.h - finds the name that the user most likely meant. */
#pragma once

#include <stddef.h>

/* Start with { .typed = name }, offer each candidate, then read `best`. */
typedef struct Suggestion {
    const char *typed;
    const char *best; /* Borrowed from the candidates; NULL when none is near. */
    size_t distance;  /* Edits from `typed` to `best`, letter case aside. */
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
