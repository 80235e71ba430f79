#include "base/letters.h"

#include <unictype.h>
#include <unistr.h>

static size_t length_if(const char *at, size_t left, bool (*holds)(ucs4_t))
{
    ucs4_t character;
    int length = left > 0 ? u8_mbtoucr(&character, (const uint8_t *)at, left) : 0;
    return length > 0 && holds(character) ? (size_t)length : 0;
}

size_t letter_length(const char *at, size_t left)
{
    return length_if(at, left, uc_is_property_xid_start);
}

size_t name_character_length(const char *at, size_t left)
{
    return length_if(at, left, uc_is_property_xid_continue);
}
