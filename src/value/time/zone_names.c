#include "value/time/zone_names.h"

const char *zone_from_short_id(const char *name)
{
    /* Those of java.time.ZoneId.SHORT_IDS that tzdata itself lacks. */
    static const char *const ids[][2] = {
        { "ACT", "Australia/Darwin" },
        { "AET", "Australia/Sydney" },
        { "AGT", "America/Argentina/Buenos_Aires" },
        { "ART", "Africa/Cairo" },
        { "AST", "America/Anchorage" },
        { "BET", "America/Sao_Paulo" },
        { "BST", "Asia/Dhaka" },
        { "CAT", "Africa/Harare" },
        { "CNT", "America/St_Johns" },
        { "CST", "America/Chicago" },
        { "CTT", "Asia/Shanghai" },
        { "EAT", "Africa/Addis_Ababa" },
        { "ECT", "Europe/Paris" },
        { "IET", "America/Indiana/Indianapolis" },
        { "IST", "Asia/Kolkata" },
        { "JST", "Asia/Tokyo" },
        { "MIT", "Pacific/Apia" },
        { "NET", "Asia/Yerevan" },
        { "NST", "Pacific/Auckland" },
        { "PLT", "Asia/Karachi" },
        { "PNT", "America/Phoenix" },
        { "PRT", "America/Puerto_Rico" },
        { "PST", "America/Los_Angeles" },
        { "SST", "Pacific/Guadalcanal" },
        { "VST", "Asia/Ho_Chi_Minh" },
    };
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        if (strcmp(name, ids[i][0]) == 0)
            return ids[i][1];
    }
    return name;
}

bool zone_read_custom_id(const char *name, int *offset)
{
    if (strncmp(name, "GMT+", 4) != 0 && strncmp(name, "GMT-", 4) != 0)
        return false;
    Reader in = reader_of(name + 4, strlen(name + 4));
    int64_t hours;
    int64_t minutes = 0;
    size_t digits = reader_take_digits(&in, 4, &hours);
    if (digits > 2) {
        minutes = hours % 100;
        hours /= 100;
    } else if (digits == 0 ||
               (reader_take(&in, ':') && reader_take_digits(&in, 2, &minutes) != 2)) {
        return false;
    }
    *offset = (name[3] == '-' ? -60 : 60) * (int)(60 * hours + minutes);
    return reader_done(&in) && hours < 24 && minutes < 60;
}

/* A link is a line "L target name". */
Reader zone_link_target(Reader catalog, const char *name, size_t length)
{
    for (const char *end;
         !reader_done(&catalog) && (end = memchr(catalog.at, '\n', reader_left(&catalog)));
         catalog.at = end + 1) {
        if ((size_t)(end - catalog.at) <= strlen("L  ") + length ||
            memcmp(catalog.at, "L ", 2) != 0)
            continue;
        const char *last_word = end - length;
        if (last_word[-1] == ' ' && memcmp(last_word, name, length) == 0)
            return (Reader){ catalog.at + 2, last_word - 1 };
    }
    return (Reader){ 0 };
}
