#include "base/secrets.h"

#include <string.h>
#include <strings.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"
#define NAME_LETTERS LETTERS DIGITS "._-%"
#define SPACES " \t\r\n"

bool name_is_secret(const char *name, size_t length)
{
    static const char *const signs[] = { "secret",     "password",       "passwd",
                                         "token",      "access.key",     "accesskey",
                                         "access_key", "encryption.key", "account.key" };
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        size_t size = strlen(signs[i]);
        for (size_t at = 0; at + size <= length; at++) {
            if (strncasecmp(name + at, signs[i], size) == 0)
                return true;
        }
    }
    return false;
}

static char *cover(char *from, size_t length)
{
    memset(from, '*', length);
    return from + length;
}

/* `host` follows "://". A secret key of AWS may hold slashes. Returns the URL's end. */
static char *mask_url(char *host, bool is_web)
{
    char *end = host + strcspn(host, SPACES "'\"");
    char *colon = host + strcspn(host, ":/" SPACES);
    char *sign = memchr(host, '@', (size_t)(end - host));
    if (*colon == ':' && sign > colon && colon[1 + strspn(colon + 1, DIGITS)] != '/')
        cover(colon + 1, (size_t)(sign - colon - 1));
    char *query = is_web ? memchr(host, '?', (size_t)(end - host)) : NULL;
    if (query)
        cover(query + 1, (size_t)(end - query - 1));
    return end;
}

static char *mask_value(char *at)
{
    if (*at != '\'' && *at != '"')
        return cover(at, strcspn(at, SPACES ";'\""));
    size_t length = 1;
    while (at[length] && at[length] != *at && at[length] != '\n')
        length += 1 + (at[length] == '\\' && at[length + 1]);
    return cover(at + 1, length - 1);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

char *secrets_mask(char *text)
{
    bool is_being_set = false;
    for (char *at = text; *(at += strcspn(at, NAME_LETTERS));) {
        const char *word = at;
        size_t length = strspn(at, NAME_LETTERS);
        at += length;
        bool is_assigned = at[0] == '=' && at[1] != '=' && memchr(word, '.', length);
        if (strncmp(at, "://", 3) == 0) {
            at = mask_url(at + 3, strncasecmp(word, "http", 4) == 0);
        } else if ((is_being_set || is_assigned) && name_is_secret(word, length)) {
            at += *at == '\'' || *at == '"';
            at = mask_value(at + strspn(at, SPACES "="));
        }
        is_being_set = is_word(word, length, "set") || is_word(word, length, "%declare") ||
                       is_word(word, length, "%default");
    }
    return text;
}
