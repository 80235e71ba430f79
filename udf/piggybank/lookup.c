/* lookup.c - LookupInFiles. The files that the first row names are read into one sorted list. */
#include "functions.h"

#include <errno.h>

#define MOST_BYTES ((size_t)1 << 30)

typedef struct Lookup {
    char *text; /* The files end to end, with a line end after every line. */
    size_t length;
    TrValue *lines; /* NULL until the files have been read. */
    size_t count;
} Lookup;

void lookup_open(TrCall *call)
{
    open_state(call, sizeof(Lookup), 0, 0);
}

void lookup_close(TrCall *call)
{
    Lookup *lookup = call->state;
    free(lookup->text);
    free(lookup->lines);
}

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static bool append_file(TrCall *call, Lookup *lookup, const char *path)
{
    static const char mark[] = "\xEF\xBB\xBF";
    size_t start = lookup->length;
    TrValue file = tr_read_file(call, path);
    bool too_large = start + file.length > MOST_BYTES;
    char *text =
        file.type == TR_NULL || too_large ? NULL : realloc(lookup->text, start + file.length + 1);
    if (!text) {
        tr_fail(call, "cannot read \"%s\": %s", path, strerror(too_large ? EFBIG : errno));
        return false;
    }
    if (file.length >= strlen(mark) && memcmp(file.as.text, mark, strlen(mark)) == 0)
        file = tr_slice(file, strlen(mark), file.length);
    memcpy(text + start, file.as.text, file.length);
    lookup->text = text;
    lookup->length += file.length;
    if (lookup->length > start && !is_line_end(lookup->text[lookup->length - 1]))
        lookup->text[lookup->length++] = '\n';
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    const TrValue *a = left;
    const TrValue *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->as.text, b->as.text, a->length);
}

static bool list_lines(TrCall *call, Lookup *lookup)
{
    const char *text = lookup->text;
    size_t ends = 0;
    for (size_t at = 0; at < lookup->length; at++)
        ends += is_line_end(text[at]);
    lookup->lines = calloc(ends + 1, sizeof *lookup->lines);
    if (!lookup->lines) {
        tr_fail(call, "out of memory");
        return false;
    }
    for (size_t start = 0, at = 0; at < lookup->length; at++) {
        if (!is_line_end(text[at]))
            continue;
        if (!(at > 0 && text[at - 1] == '\r' && text[at] == '\n'))
            lookup->lines[lookup->count++] = bytes_between(text + start, text + at);
        start = at + 1;
    }
    qsort(lookup->lines, lookup->count, sizeof *lookup->lines, compare_lines);
    return true;
}

TrValue lookup_in_files(TrCall *call, const TrValue *args)
{
    Lookup *lookup = call->state;
    for (size_t i = 1; !lookup->lines && i < call->arg_count; i++) {
        if (!append_file(call, lookup, tr_c_string(call, args[i])))
            return tr_null();
    }
    if (!lookup->lines && !list_lines(call, lookup))
        return tr_null();
    TrValue key = printed(call, args[0]);
    return tr_int(bsearch(&key, lookup->lines, lookup->count, sizeof key, compare_lines) != NULL);
}
