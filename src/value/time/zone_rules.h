/* zone_rules.h - what a zone's clocks show, from its TZif file (RFC 8536): a list of past changes,
 * and for all later time a rule in the form of POSIX's TZ variable. Nothing is allocated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ZoneClock {
    int32_t offset;        /* Seconds ahead of UTC; less than a day either way. */
    char abbreviation[12]; /* Such as "EDT" or "-03". */
} ZoneClock;

/* When in each year the clocks change. */
typedef struct ZoneChange {
    char form; /* 'M' for a weekday of a month, 'J' for a day with no leap day counted, or NUL. */
    int64_t month;
    int64_t week;    /* 5 is the last. */
    int64_t day;     /* Of the week from Sunday, or of the year. */
    int64_t seconds; /* After midnight, on the clock that is ending. */
} ZoneChange;

typedef struct ZoneRules {
    /* Parts of the file, which is borrowed. */
    const unsigned char *times;
    const unsigned char *clock_numbers; /* One for each time. */
    const unsigned char *clocks;
    const char *abbreviations;
    size_t time_size;
    size_t time_count;
    size_t abbreviation_bytes;

    bool has_rule;
    bool has_summer;
    ZoneClock standard;
    ZoneClock summer;
    ZoneChange summer_starts;
    ZoneChange summer_ends;
} ZoneRules;

/* Each is false for malformed input. */
bool zone_rules_from_file(const char *bytes, size_t length, ZoneRules *rules);
bool zone_rules_from_posix(const char *text, size_t length, ZoneRules *rules);

ZoneClock zone_rules_clock(const ZoneRules *rules, int64_t millis);
