/* lines.h - finding lines and their fields. LF, CRLF and a lone CR each end a line.
 *
 * A LineIndex lists where every field of a batch of lines ends. It is built 64 bytes at a time from
 * bit masks, with few branches that depend on the data, and then any one column can be cut out
 * without a look at the others.
 *
 *     text     a , b b \n c \r \n            line r starts at starts[r], and its fields end at
 *     ends       1     4    6                ends[firsts[r]] up to ends[firsts[r + 1] - 1]
 *     firsts   0 2 3
 *     starts   0 5 8 */
#pragma once

#include "base/buffer.h"
#include "runtime/settings.h"

typedef enum SimdLevel {
    SIMD_NONE,
    SIMD_SSE2,
    SIMD_AVX2,
} SimdLevel;

/* Zeroed, it is ready for use. */
typedef struct LineIndex {
    size_t lines;
    size_t width;     /* The fields of every line, or 0 if they differ. */
    bool has_returns; /* A CR may be among the line ends. */
    uint32_t *ends;
    size_t capacity;                      /* Of `ends`. */
    uint32_t firsts[BATCH_ROWS + 64 + 2]; /* The last 64 bytes may bring as many lines too many. */
    uint32_t starts[BATCH_ROWS + 1];
} LineIndex;

SimdLevel simd_best(void); /* That this processor has. */

/* Indexes the first lines of `text`: at least one, and at most `most_lines`. The text ends with a
 * line end, and BUFFER_SLACK bytes after it can be read. A `delimiter` of LF makes each line one
 * field. False when memory runs out. */
bool lines_index(LineIndex *index, const char *text, size_t length, char delimiter,
                 size_t most_lines, SimdLevel simd);
void lines_free(LineIndex *index);

static inline size_t lines_field_count(const LineIndex *index, size_t line)
{
    return index->firsts[line + 1] - index->firsts[line];
}

/* Without its end. */
static inline size_t lines_length(const LineIndex *index, size_t line)
{
    return index->ends[index->firsts[line + 1] - 1] - index->starts[line];
}

/* The length up to and with the first, or the last, line end; 0 if there is none. A CR in the last
 * byte does not count, because an LF may follow it. */
size_t lines_first_end(const char *text, size_t length);
size_t lines_last_end(const char *text, size_t length);

size_t lines_count_ends(const char *text, size_t length);
