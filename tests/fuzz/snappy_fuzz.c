/* A raw Snappy block. Our decoder and libsnappy must agree on whether it is whole, and on what it
 * holds. */
#include "support.h"

#include "common/snappy_block.h"

#include <snappy-c.h>
#include <stdlib.h>

void fuzz_one(Context *context, Input input)
{
    (void)context;
    size_t size;
    if (!snappy_block_size(input.bytes, input.length, &size) || size == 0 || size > MIB)
        return;
    char *got = malloc(size), *wanted = malloc(size);
    if (!got || !wanted)
        abort();
    bool is_whole = snappy_block_decode(input.bytes, input.length, got, size);
    /* The library lets a literal of 4 GiB pass as an empty one. */
    if (!memmem(input.bytes, input.length, "\xFC\xFF\xFF\xFF\xFF", 5)) {
        bool is_accepted = snappy_uncompress(input.bytes, input.length, wanted, &size) == SNAPPY_OK;
        require(is_whole == is_accepted, "the decoder refuses what libsnappy does");
        require(!is_whole || memcmp(got, wanted, size) == 0, "the decoder agrees with libsnappy");
    }
    free(got);
    free(wanted);
}
