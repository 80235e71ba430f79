#include "base/terminal.h"

#include <unistr.h>

enum {
    SPELLING_SIZE = 8
};

/* Spells the first character of `text` safely, and returns the bytes that it stands for. */
static size_t spell(char spelling[SPELLING_SIZE], const char *text, size_t length)
{
    static const char letters[] = { ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r' };
    ucs4_t code;
    int size = u8_mbtoucr(&code, (const uint8_t *)text, length);
    if (size > 0 && code >= ' ' && (code < 0x7F || code > 0x9F)) {
        snprintf(spelling, SPELLING_SIZE, "%.*s", size, text);
        return (size_t)size;
    }
    unsigned char byte = (unsigned char)text[0];
    if (byte < sizeof letters && letters[byte])
        snprintf(spelling, SPELLING_SIZE, "\\%c", letters[byte]);
    else
        snprintf(spelling, SPELLING_SIZE, "\\x%02x", byte);
    return 1;
}

void terminal_escape(Buffer *out, const char *text, size_t length)
{
    char spelling[SPELLING_SIZE];
    for (size_t at = 0; at < length;) {
        at += spell(spelling, text + at, length - at);
        buffer_add_text(out, spelling);
    }
}

void terminal_print(FILE *out, const char *text)
{
    char spelling[SPELLING_SIZE];
    for (size_t at = 0, length = strlen(text); at < length;) {
        bool breaks_line = text[at] == '\n';
        at += spell(spelling, text + at, length - at);
        fputs(breaks_line ? "\n" : spelling, out);
    }
}
