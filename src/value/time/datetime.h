/* datetime.h - instants with a zone: their parts, their ISO 8601 text, and their arithmetic.
 * The rules are those of Joda-Time, on which Pig's datetime is built. */
#pragma once

#include "runtime/context.h"
#include "value/time/calendar.h"
#include "value/time/zone.h"

/* What a datetime's own clock shows. */
typedef struct LocalTime {
    int64_t day;
    int64_t millis; /* Since midnight. */
} LocalTime;

typedef enum DatePart {
    PART_ERA, /* 0 before the year 1, and 1 from then on. */
    PART_CENTURY,
    PART_YEAR_OF_ERA,
    PART_YEAR,
    PART_WEEK_YEAR,
    PART_MONTH,
    PART_WEEK,
    PART_DAY_OF_YEAR,
    PART_DAY,
    PART_WEEKDAY,
    PART_HALF_DAY, /* 0 before noon, and 1 from then on. */
    PART_HOUR,
    PART_CLOCK_HOUR, /* From 1 to 24. */
    PART_HALF_DAY_HOUR,
    PART_HALF_DAY_CLOCK_HOUR, /* From 1 to 12. */
    PART_MINUTE,
    PART_SECOND,
    PART_MILLISECOND,
    PART_COUNT,
} DatePart;

/* Why a text or a local time makes no datetime. */
typedef enum DateFault {
    DATE_FINE,
    DATE_MALFORMED,
    DATE_IMPOSSIBLE,    /* Such as 30 February, or a year beyond 290 million. */
    DATE_PAST_HALF_DAY, /* An hour of the 24-hour clock, where the pattern has the 12-hour one. */
    DATE_SKIPPED,       /* The zone's clocks jump over it. */
} DateFault;

Value datetime_at(int64_t millis, Zone zone);
Value datetime_in_default_zone(Context *context, int64_t millis); /* Null on failure. */
int64_t datetime_clock_millis(void);                              /* The present instant. */

/* With DATE_SKIPPED it still gives a datetime, later by the length of the jump. */
DateFault datetime_from_local(LocalTime local, Zone zone, Value *datetime);
LocalTime datetime_local(Value datetime);
int64_t local_time_part(LocalTime local, DatePart part);

/* 2016-07-04T09:30:15.250+02:00 */
void datetime_print(Buffer *out, Value datetime);
void datetime_print_padded(Buffer *out, int64_t number, size_t least_digits);
/* +02:00, with seconds only where they are not zero. */
void datetime_print_offset(Buffer *out, int32_t offset);

/* Reads a calendar, week or ordinal date and perhaps a time, either of which may stop after any
 * part. Without an offset the text is in `zone`. */
DateFault datetime_parse_iso(const char *text, size_t length, Zone zone, Value *datetime);
/* The same in the default zone. Null for any fault, and on failure. */
Value datetime_parse(Context *context, const char *text, size_t length);

/* Whole months, counted on the clock of `from`. */
int64_t datetime_months_between(Value from, Value to);

typedef struct Period {
    int64_t years;
    int64_t months;
    int64_t weeks;
    int64_t days;
    int64_t millis; /* All the smaller units, which have fixed lengths. */
} Period;

/* Reads all of an ISO 8601 period, such as P1Y2M-3DT4H5.5S. */
bool period_parse(const char *text, size_t length, Period *period);

/* Adds or, with a `sign` of -1, subtracts each unit in turn, largest first. False when the result
 * is out of range. */
bool datetime_add(Value *datetime, const Period *period, int sign);
