#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNRESERVED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"

enum {
    LONGEST_FILE = 4 << 20
};

static bool reserve(RemoteText *text, size_t more)
{
    if (text->failed || text->length + more < text->capacity)
        return !text->failed;
    size_t capacity = 2 * (text->length + more) + 64;
    char *bytes = realloc(text->bytes, capacity);
    text->failed = !bytes;
    text->bytes = bytes ? bytes : text->bytes;
    text->capacity = bytes ? capacity : text->capacity;
    return bytes != NULL;
}

void text_add(RemoteText *text, const void *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_printf(RemoteText *text, const char *format, ...)
{
    char *printed;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    text->failed |= length < 0;
    if (length < 0)
        return;
    text_add(text, printed, (size_t)length);
    free(printed);
}

void text_encode(RemoteText *text, const char *plain, const char *kept)
{
    for (; *plain; plain++) {
        if (strchr(UNRESERVED, *plain) || strchr(kept, *plain))
            text_add(text, plain, 1);
        else
            text_printf(text, "%%%02X", (unsigned char)*plain);
    }
}

void text_add_query(RemoteText *text, const char *name, const char *value)
{
    text_printf(text, "%s%s=", text->length ? "&" : "", name);
    text_encode(text, value, "");
}

bool text_load(RemoteText *text, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char block[4096];
    while (text->length <= LONGEST_FILE && !text->failed && !feof(file) && !ferror(file))
        text_add(text, block, fread(block, 1, sizeof block, file));
    int cause = text->failed ? ENOMEM : ferror(file) ? errno : feof(file) ? 0 : EFBIG;
    fclose(file);
    errno = cause;
    return cause == 0;
}

const char *text_of(const RemoteText *text)
{
    return text->length ? text->bytes : "";
}

void text_free(RemoteText *text)
{
    free(text->bytes);
    *text = (RemoteText){ 0 };
}

bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool copy_text(char *to, size_t size, const char *from)
{
    return (size_t)snprintf(to, size, "%s", from ? from : "") < size;
}
