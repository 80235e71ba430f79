#include "syntax/text.h"

#include "syntax/script.h"

#include "fs/fs.h"

#include <errno.h>

enum {
    LONGEST_EXCERPT = 60
};

/* The last edit that starts at or before `offset`. */
static const Edit *edit_before(const Text *text, size_t offset)
{
    size_t low = 0;
    for (size_t high = text->edit_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (text->edits[middle].offset <= offset)
            low = middle;
        else
            high = middle;
    }
    return &text->edits[low];
}

static Span span_of_byte(const Text *text, size_t offset)
{
    const Edit *edit = edit_before(text, offset);
    if (offset < edit->offset + edit->length)
        return edit->written;
    size_t beyond = offset - edit->offset - edit->length;
    Span span = edit->written;
    return (Span){ span.source, (uint32_t)(span.offset + span.length + beyond), 1 };
}

Span text_span(const Text *text, const char *start, size_t length)
{
    size_t offset = (size_t)(start - text->bytes);
    Span first = span_of_byte(text, offset);
    if (length == 0)
        return (Span){ first.source, first.offset, 0 };
    return span_join(first, span_of_byte(text, offset + length - 1));
}

/* Whether the bytes from `left` to `right` are all that lies between two slashes of the path, or
 * between a slash and its end. One choice of a glob's {a,b} stands for the braces. */
static bool is_whole_part(const char *start, const char *end, const char *left, const char *right)
{
    if (left > start && right < end && strchr("{,", left[-1]) && strchr(",}", *right)) {
        left = memrchr(start, '{', (size_t)(left - start));
        right = memchr(right, '}', (size_t)(end - right));
        if (!left || !right++)
            return false;
    }
    return (left <= start || left[-1] == '/') && (right >= end || *right == '/');
}

const char *text_empty_part(const Text *text, const char *start, const char *end)
{
    const Edit *edit = edit_before(text, (size_t)(start - text->bytes));
    while (edit > text->edits && text->bytes + edit[-1].offset + edit[-1].length >= start)
        edit--;
    for (; edit < text->edits + text->edit_count && text->bytes + edit->offset <= end; edit++) {
        const char *left = text->bytes + edit->offset;
        const char *right = left + edit->length;
        if (!edit->empty_part || right < start)
            continue;
        bool is_blank = strspn(left, " \t") >= edit->length;
        if (!is_blank || is_whole_part(start, end, left, right))
            return edit->empty_part;
    }
    return NULL;
}

Buffer *text_buffer(GuardedArena *arena)
{
    Buffer *buffer = GUARDED_NEW(arena, Buffer);
    guarded_defer(arena, buffer_release, buffer);
    return buffer;
}

int text_excerpt(const char *bytes, size_t length)
{
    size_t width = 0;
    while (width < length && bytes[width] != '\n' && bytes[width] != '\r' &&
           (width < LONGEST_EXCERPT || (bytes[width] & 0xC0) == 0x80))
        width++;
    return (int)width;
}

static bool refuse_size(const char *name, Error *err)
{
    return error_script(err, NOWHERE, "\"%s\" is longer than the limit of %d MiB for a script",
                        name, SCRIPT_MAX_BYTES >> 20);
}

static bool starts_with(const char *text, size_t length, const char *mark)
{
    return length >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0;
}

static bool check_text(const char *name, const char *text, size_t length, Error *err)
{
    if (length > SCRIPT_MAX_BYTES)
        return refuse_size(name, err);
    if (starts_with(text, length, "\xff\xfe") || starts_with(text, length, "\xfe\xff")) {
        error_script(err, NOWHERE, "\"%s\" is saved as UTF-16", name);
        return error_hint(err, "Save it as UTF-8.");
    }
    if (memchr(text, '\0', length)) {
        error_script(err, NOWHERE, "\"%s\" holds a NUL byte, so it is not UTF-8 text", name);
        return error_hint(err, "If it is saved as UTF-16, save it as UTF-8.");
    }
    return true;
}

Source *script_source(Arena *arena, const char *name, const char *text, size_t length, Error *err)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";
    if (!check_text(name, text, length, err))
        return NULL;
    size_t skip = starts_with(text, length, utf8_mark) ? strlen(utf8_mark) : 0;
    Source source = {
        .name = arena_text(arena, name, strlen(name)),
        .text = arena_text(arena, text + skip, length - skip),
        .length = length - skip,
    };
    Source *copy = source.name && source.text ? arena_copy(arena, &source, sizeof source) : NULL;
    if (!copy)
        error_no_memory(err);
    return copy;
}

Source *script_load(Arena *arena, const char *path, Error *err)
{
    Buffer *contents = ARENA_NEW(arena, Buffer);
    if (!contents || !arena_defer(arena, buffer_release, contents)) {
        error_no_memory(err);
        return NULL;
    }
    Source *source = NULL;
    if (!fs_mount(path, err) || !fs_load(path, SCRIPT_MAX_BYTES, contents)) {
        if (errno == EFBIG)
            refuse_size(path, err);
        fs_fail_reading(err, "read", path);
    } else {
        const char *text = buffer_text(contents);
        if (contents->failed)
            error_no_memory(err);
        else
            source = script_source(arena, path, text, contents->length, err);
    }
    buffer_free(contents);
    return source;
}
