/* hash.h - xxHash, inlined, for tables of encoded keys. */
#pragma once

#ifndef __clang_analyzer__ /* It would report on the library's insides. */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

static inline uint64_t hash_bytes(const void *bytes, size_t length)
{
    return XXH3_64bits(bytes, length);
}
