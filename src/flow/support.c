#include "flow/support.h"

#include <errno.h>
#include <sha2.h>
#include <stdlib.h>
#include <trotter/trotter.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 16 << 20, /* As for any script. */
};

/* The blocks are chained so that a leak checker sees them as in use. */
typedef union LastingBlock {
    union LastingBlock *previous;
    max_align_t alignment;
} LastingBlock;

static LastingBlock *volatile newest;

static void *must_have(void *memory)
{
    if (memory)
        return memory;
    fputs("trotter-flow: error: out of memory\n", stderr);
    _exit(EXIT_JOB_FAILED);
}

void *checked_malloc(size_t size)
{
    return must_have(malloc(size));
}

void *lasting_array(size_t count, size_t size)
{
    LastingBlock *block = must_have(calloc(1, sizeof *block + count * size));
    block->previous = newest;
    newest = block;
    return block + 1;
}

void *lasting_grow(void *items, size_t count, size_t size)
{
    if (count == 0)
        return lasting_array(1, size);
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? memcpy(lasting_array(2 * count, size), items, count * size) : items;
}

char *lasting_printf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *made;
    int length = vasprintf(&made, format, args);
    va_end(args);
    must_have(length < 0 ? NULL : made);
    char *text = memcpy(lasting_array((size_t)length + 1, 1), made, (size_t)length);
    free(made);
    return text;
}

char *lasting_file(const char *path, size_t *length)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *read = checked_malloc(LARGEST_FILE + 1);
    *length = fread(read, 1, LARGEST_FILE + 1, file);
    int cause = ferror(file) ? errno : *length > LARGEST_FILE ? EFBIG : 0;
    char *text = cause ? NULL : memcpy(lasting_array(*length + 1, 1), read, *length);
    free(read);
    fclose(file);
    errno = cause;
    return text;
}

void digest_add(FlowDigest *digest, const char *text)
{
    SHA2_CTX context;
    SHA256Init(&context);
    SHA256Update(&context, (const uint8_t *)digest->hex, sizeof digest->hex);
    SHA256Update(&context, (const uint8_t *)text, strlen(text));
    SHA256End(&context, digest->hex);
}

void say_at(const char *place, const char *label, const char *format, va_list args)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, args);
    tr_print_escaped(stderr, place ? place : "trotter-flow");
    fprintf(stderr, ": %s", label);
    tr_print_escaped(stderr, text);
    fputc('\n', stderr);
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_at(NULL, "", format, args);
    va_end(args);
}

bool say_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_at(NULL, "error: ", format, args);
    va_end(args);
    return false;
}

void say_nearest(const char *typed, const char *const *names, size_t count)
{
    const char *near = typed ? tr_suggest(typed, names, count) : NULL;
    if (near) {
        fprintf(stderr, "hint: Did you mean \"%s\"?\n", near);
        return;
    }
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%s%s%s", i ? ", " : "hint: Choose from: ", names[i],
                i + 1 < count ? "" : ".\n");
}
