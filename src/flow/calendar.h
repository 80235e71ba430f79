/* calendar.h - dates and periods. A date is a name on the calendar and has no time zone, so every
 * day has 24 hours. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef int64_t FlowDate; /* Hours since 1970. A whole day is its hour 0. */

typedef enum PeriodKind { /* From the shortest. */
    PERIOD_HOUR,
    PERIOD_DAY,
    PERIOD_WEEK,
    PERIOD_MONTH,
    PERIOD_KINDS
} PeriodKind;

extern const char *const period_names[PERIOD_KINDS];

enum {
    DAY_HOURS = 24
};

typedef struct FlowPeriod {
    PeriodKind kind;
    FlowDate date;
} FlowPeriod;

/* The periods of one kind from the first, up to the one that a date falls on. */
typedef struct PeriodRange {
    FlowPeriod first;
    FlowDate last;
} PeriodRange;

/* Reads 2024-03-04 or 2024-03-04T07. */
bool date_read(const char *text, FlowDate *date, bool *has_hour);
struct tm date_parts(FlowDate date);
bool date_ends_month(FlowDate date);
const char *date_text(PeriodKind kind, FlowDate date); /* With the hour, for PERIOD_HOUR. */
FlowDate date_of_last(PeriodKind kind); /* Yesterday or the last whole hour, by local time. */

FlowDate period_start(FlowPeriod period);
FlowDate period_end(FlowPeriod period);     /* Its last day, or the hour itself. */
const char *period_days(FlowPeriod period); /* As a glob. */

/* The periods of a shorter kind that lie in `period`, or else the one that has its date. */
PeriodRange period_range(FlowPeriod period, PeriodKind kind);
bool period_at(PeriodRange range, int index, FlowPeriod *period); /* False past the last. */
