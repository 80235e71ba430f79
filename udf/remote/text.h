/* text.h - a string that grows. Once an allocation has failed it stays `failed`, so one check
 * serves many additions. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct RemoteText {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
} RemoteText;

void text_add(RemoteText *text, const void *bytes, size_t length);
__attribute__((format(printf, 2, 3))) void text_printf(RemoteText *text, const char *format, ...);
/* Percent-encodes all but RFC 3986's unreserved characters and those in `kept`. */
void text_encode(RemoteText *text, const char *plain, const char *kept);
void text_add_query(RemoteText *text, const char *name, const char *value); /* [&]name=value */
bool text_load(RemoteText *text, const char *path); /* Adds a small local file. Leaves errno. */
const char *text_of(const RemoteText *text);        /* Never NULL, and ends with a NUL. */
void text_free(RemoteText *text);

bool starts_with(const char *text, const char *start);
const char *variable(const char *name); /* From the environment; NULL if unset or empty. */
/* False if it does not fit. NULL is copied as "". */
bool copy_text(char *to, size_t size, const char *from);
