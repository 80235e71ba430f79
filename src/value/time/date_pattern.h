/* date_pattern.h - Joda-Time's patterns, such as "dd/MMM/yyyy:HH:mm:ss Z", with English names.
 * Compile a pattern once; after that any thread may print and parse with it. */
#pragma once

#include "value/time/datetime.h"

typedef enum DateTokenKind {
    DATE_LITERAL,
    DATE_NUMBER,
    DATE_SHORT_YEAR,
    DATE_NAME, /* Of a month, a weekday, a half of the day or an era. */
    DATE_FRACTION,
    DATE_OFFSET,
    DATE_ZONE_ID,
    DATE_ZONE_NAME,
} DateTokenKind;

/* A run of one letter, or a piece of plain text. */
typedef struct DateToken {
    DateTokenKind kind;
    DatePart part;
    const char *text; /* In the pattern. */
    size_t length;
    size_t most_digits; /* The most digits that parsing takes for it. */
} DateToken;

typedef struct DatePattern {
    const char *text;
    size_t length;
    const DateToken *tokens;
    size_t count;
    int64_t first_short_year; /* Two digits mean one of the hundred years from this one on. */
    bool keeps_offset; /* A parsed offset becomes the result's zone. Set it after compiling. */
} DatePattern;

/* The values that a part may take, and the names of those that have any. */
typedef struct DatePartRange {
    int64_t least;
    int64_t most;
    const char *const *names; /* From `least` on. The first three letters are the short name. */
} DatePartRange;

extern const DatePartRange date_part_ranges[PART_COUNT];

enum {
    SHORT_NAME_LENGTH = 3,
    LONGEST_DATE_PATTERN = 10000,
};

/* The pattern lives in `arena`, with its own copy of the text. */
bool date_pattern_compile(const char *text, size_t length, Arena *arena, DatePattern *pattern,
                          Error *err);

void date_pattern_print(const DatePattern *pattern, Value datetime, Buffer *out);

/* The text is in `zone` unless it has an offset or a zone of its own. The result is in the zone
 * that the text names, or else in `zone`. If a zone cannot be read, `err` fails as well. */
DateFault date_pattern_parse(const DatePattern *pattern, const char *text, size_t length, Zone zone,
                             Value *datetime, Error *err);
