/* digest.h - SHA-256 in hexadecimal, from the OpenSSL that libcurl has loaded already. */
#pragma once

#include "body.h"

#include <trotter/io.h>

enum {
    DIGEST_SIZE = 32,
    HEX_DIGEST_SIZE = 2 * DIGEST_SIZE + 1,
};

void hex_encode(const unsigned char *bytes, size_t length, char *hex);
bool digest_body(const HttpBody *body, char hex[HEX_DIGEST_SIZE]); /* These leave errno. */
bool digest_text(const char *text, char hex[HEX_DIGEST_SIZE]);

/* Makes a file's version of an ETag or a date of any length, with or without its quotes. */
bool version_from_tag(TrFileInfo *info, const char *tag);
