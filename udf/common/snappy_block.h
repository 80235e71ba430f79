/* snappy_block.h - decodes one raw Snappy block, from any thread. It touches no byte outside the
 * two buffers, whatever the block holds. The engine's .snappy files use it too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The size that the block states for its contents. Both return false for damage. */
bool snappy_block_size(const void *in, size_t length, size_t *size);
/* `size` must be the one that it states. */
bool snappy_block_decode(const void *in, size_t length, void *out, size_t size);
