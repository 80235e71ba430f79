#include "function/regex/lookbehind.h"

#include <inttypes.h>

#define LARGEST_EXPANSION MIB

static Extent capped(uint64_t least, uint64_t most, bool varies)
{
    return (Extent){ size_min(least, UNBOUNDED_LENGTH), size_min(most, UNBOUNDED_LENGTH),
                     varies || least != most };
}

Extent extent_joined(Extent first, Extent second)
{
    return capped(first.least + second.least, first.most + second.most,
                  first.varies || second.varies);
}

Extent extent_either(Extent a, Extent b)
{
    return capped(size_min(a.least, b.least), size_max(a.most, b.most), a.varies || b.varies);
}

Extent extent_repeated(Extent piece, Extent times)
{
    return capped(piece.least * times.least, piece.most * times.most,
                  piece.varies || times.least != times.most);
}

bool lookbehind_expand(Buffer *pattern, size_t start, Extent extent, size_t depth)
{
    const char *opening = buffer_text(pattern) + start;
    if (pattern->failed)
        return true;
    const char *body = opening + strlen("(?<="); /* With the closing parenthesis. */
    Buffer whole = { 0 };
    /* In a (?| group, each copy of the body has the same numbers for its groups. */
    buffer_printf(&whole, "(?%c(?C%zu)(?|", body[-1], 2 * depth);
    for (uint64_t length = extent.least; !whole.failed; length++) {
        buffer_printf(&whole, "(?<=(?=(?:%s(?C%zu))\\p{Any}{%" PRIu64 "})", body, 2 * depth + 1,
                      length);
        if (length >= extent.most || start + whole.length > LARGEST_EXPANSION)
            break;
        buffer_add_byte(&whole, '|');
    }
    buffer_add_text(&whole, "))");
    pattern->length = start;
    buffer_add(pattern, whole.bytes, whole.length);
    pattern->failed |= whole.failed;
    buffer_free(&whole);
    return pattern->length <= LARGEST_EXPANSION;
}

bool lookbehind_visit(size_t *ends, unsigned callout, size_t position)
{
    if (callout % 2 == 0)
        ends[callout / 2] = position;
    return ends[callout / 2] == position;
}
