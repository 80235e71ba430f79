/* charconv.h - C++'s exact conversions of floating-point numbers, for number.c.
 * `single` asks for a float, which travels in a double. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum CharsResult {
    CHARS_READ,
    CHARS_MALFORMED,
    CHARS_OUT_OF_RANGE, /* Too large, or too near zero. */
} CharsResult;

/* Reads all of a text that has neither a sign nor a 0x. */
CharsResult chars_read(const char *text, const char *end, bool hexadecimal, bool single,
                       double *number);

/* Writes the shortest d.ddde+dd that reads back as the number, and returns its end. */
char *chars_write(char *out, char *end, bool single, double number);

#ifdef __cplusplus
}
#endif
