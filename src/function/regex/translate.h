/* translate.h - rewrites a Java 8 regular expression as one that means the same to PCRE2.
 * The two agree on most syntax and differ in many meanings, so nothing is left to PCRE2's flags:
 * case folding, the dot, anchors and \b are spelled out, and nested or intersected classes become
 * alternatives and lookaheads. The result is for PCRE2_UTF without PCRE2_UCP. */
#pragma once

#include "base/buffer.h"

enum {
    DEEPEST_PATTERN = 100, /* Levels of groups and classes. */
};

typedef struct Translation {
    Buffer pattern;
    bool is_literal;   /* It matches one fixed text, */
    Buffer literal;    /* which is this. */
    const char *fault; /* Why Java would refuse it, or NULL. */
    bool past_limit;   /* The fault is a limit of ours instead. */
    bool has_callouts; /* It needs what lookbehind.h describes. */
    bool open_start;   /* A leading .* was left out, */
    bool open_end;     /* or a trailing one. */
} Translation;

/* With `trim`, a .* at either end is left out where the rest stands by itself. The caller checks
 * both buffers for failure, and frees them. */
Translation regex_translate(const char *pattern, size_t length, bool trim);
