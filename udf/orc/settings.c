#include "settings.h"

#include "common/options.h"
#include "plugin.h"

#include <strings.h>

static bool set_compression(TrCall *call, Settings *settings, const char *name)
{
    static const char *const names[] = {
        [COMPRESSION_NONE] = "none", [COMPRESSION_ZLIB] = "zlib", [COMPRESSION_SNAPPY] = "snappy",
        [COMPRESSION_LZ4] = "lz4",   [COMPRESSION_ZSTD] = "zstd",
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        settings->compression = (Compression)i;
        if (names[i] && strcasecmp(name, names[i]) == 0)
            return true;
    }
    tr_fail(call, "the compression must be none, zlib, snappy, lz4 or zstd, not \"%s\"", name);
    return false;
}

static bool set_size(TrCall *call, const char *flag, const char *text, size_t most, size_t *size)
{
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (*end || end == text || *text == '-' || number > most) {
        tr_fail(call, "%s takes a number up to %zu, not \"%s\"", flag, most, text);
        return false;
    }
    *size = number ? number : *size;
    return true;
}

/* The letter of one of OrcStorage's options, or 0. */
static char letter_of(const char *flag)
{
    static const char *const names[] = { "stripeSize",   "rowIndexStride", "bufferSize",
                                         "blockPadding", "compress",       "keepSingleFieldTuple",
                                         "version" };
    static const char letters[] = "srbpckv";
    const char *name = flag + strspn(flag, "-");
    for (size_t i = 0; name != flag && letters[i]; i++) {
        if (strcmp(name, names[i]) == 0 || (name[0] == letters[i] && !name[1]))
            return letters[i];
    }
    return 0;
}

static bool set_option(TrCall *call, Settings *settings, const char *flag, const char *value)
{
    size_t stride = 0; /* We write no row index. */
    switch (letter_of(flag)) {
    case 'c':
        return set_compression(call, settings, value);
    case 's':
        return set_size(call, flag, value, INT64_MAX, &settings->stripe_size);
    case 'b':
        return set_size(call, flag, value, LARGEST_CHUNK, &settings->chunk_size);
    case 'r':
        return set_size(call, flag, value, INT32_MAX, &stride);
    case 'v':
        settings->v2 = strcmp(value, "0.12") == 0;
        if (settings->v2 || strcmp(value, "0.11") == 0)
            return true;
        tr_fail(call, "the version must be 0.11 or 0.12, not \"%s\"", value);
        return false;
    default:
        tr_fail(call, "there is no option \"%s\"", flag);
        tr_hint(call, "The options are -c, -s, -r, -b, -p, -k and -v.");
        return false;
    }
}

static bool read_flags(TrCall *call, Settings *settings, const char *text)
{
    char *words = tr_alloc(call, strlen(text) + 1);
    if (!words)
        return false;
    memcpy(words, text, strlen(text) + 1);
    char *rest;
    for (char *flag = strtok_r(words, " ", &rest); flag; flag = strtok_r(NULL, " ", &rest)) {
        char letter = letter_of(flag);
        settings->keeps_tuples |= letter == 'k';
        if (letter == 'k' || letter == 'p')
            continue;
        const char *value = strtok_r(NULL, " ", &rest);
        if (!set_option(call, settings, flag, value ? value : ""))
            return false;
    }
    return true;
}

bool settings_read(TrCall *call, Settings *settings)
{
    *settings = (Settings){ .compression = COMPRESSION_SNAPPY,
                            .stripe_size = 64 << 20,
                            .chunk_size = 256 << 10,
                            .v2 = true };
    if (is_orc_storage(call)) {
        settings->compression = COMPRESSION_ZLIB;
        for (size_t i = 0; i < call->option_count; i++) {
            if (!read_flags(call, settings, call->options[i]))
                return false;
        }
        return true;
    }
    if (!options_check(call, "compression partition"))
        return false;
    const char *compression = option_text(call, "compression");
    return !compression || set_compression(call, settings, compression);
}
