/* encode.h - writes the run-length encodings of bytes and integers. */
#pragma once

#include "protobuf.h"

void encode_bytes(Bytes *out, const unsigned char *bytes, size_t count);
/* Takes a byte for each boolean, and packs them where they lie. */
void encode_booleans(Bytes *out, unsigned char *truths, size_t count);
void encode_integers(Bytes *out, const int64_t *numbers, size_t count, bool is_signed, bool v2);
