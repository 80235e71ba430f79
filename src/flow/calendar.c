#include "flow/calendar.h"

#include "flow/support.h"

#include <stdio.h>
#include <string.h>

enum {
    HOUR_SECONDS = 3600,
    WEEK_HOURS = 7 * DAY_HOURS,
    DATE_ROOM = sizeof "2024-03-04T07",
};

const char *const period_names[PERIOD_KINDS] = { "hour", "day", "week", "month" };

struct tm date_parts(FlowDate date)
{
    struct tm parts = { 0 };
    gmtime_r(&(time_t){ date * HOUR_SECONDS }, &parts);
    return parts;
}

static FlowDate date_of(struct tm parts)
{
    parts.tm_min = parts.tm_sec = 0;
    return timegm(&parts) / HOUR_SECONDS;
}

static FlowDate day_of(FlowDate date)
{
    return date - date_parts(date).tm_hour;
}

/* Day 0 is the last of the month before. */
static FlowDate day_in_month(FlowDate date, int months_later, int day)
{
    struct tm parts = date_parts(day_of(date));
    parts.tm_mon += months_later;
    parts.tm_mday = day;
    return date_of(parts);
}

static size_t write_date(char room[DATE_ROOM], bool with_hour, FlowDate date)
{
    struct tm parts = date_parts(date);
    return strftime(room, DATE_ROOM, with_hour ? "%FT%H" : "%F", &parts);
}

bool date_read(const char *text, FlowDate *date, bool *has_hour)
{
    struct tm parts = { 0 };
    *has_hour = strchr(text, 'T') != NULL;
    if (!strptime(text, *has_hour ? "%Y-%m-%dT%H" : "%Y-%m-%d", &parts))
        return false;
    *date = date_of(parts);
    /* A date that does not exist, or is spelled loosely, reads back as another. */
    char room[DATE_ROOM];
    size_t length = *has_hour ? strlen("2024-03-04T07") : strlen("2024-03-04");
    return write_date(room, *has_hour, *date) == length && strcmp(room, text) == 0;
}

bool date_ends_month(FlowDate date)
{
    return date_parts(date + DAY_HOURS).tm_mday == 1;
}

const char *date_text(PeriodKind kind, FlowDate date)
{
    char *text = lasting_array(DATE_ROOM, 1);
    write_date(text, kind == PERIOD_HOUR, date);
    return text;
}

FlowDate date_of_last(PeriodKind kind)
{
    struct tm now = { 0 };
    localtime_r(&(time_t){ time(NULL) }, &now);
    return kind == PERIOD_HOUR ? date_of(now) - 1 : day_of(date_of(now)) - DAY_HOURS;
}

FlowDate period_start(FlowPeriod period)
{
    if (period.kind == PERIOD_MONTH)
        return day_in_month(period.date, 0, 1);
    return period.kind == PERIOD_WEEK ? period.date + DAY_HOURS - WEEK_HOURS : period.date;
}

FlowDate period_end(FlowPeriod period)
{
    return period.kind == PERIOD_MONTH ? day_in_month(period.date, 1, 0) : period.date;
}

const char *period_days(FlowPeriod period)
{
    char days[31 * DATE_ROOM] = "";
    size_t length = 0;
    for (FlowDate day = period_start(period); day <= period_end(period); day += DAY_HOURS) {
        days[length++] = ',';
        length += write_date(days + length, false, day);
    }
    return lasting_printf("{%s}", days + 1);
}

PeriodRange period_range(FlowPeriod period, PeriodKind kind)
{
    if (kind >= period.kind) {
        FlowDate date = kind == PERIOD_HOUR ? period.date : day_of(period.date);
        return (PeriodRange){ { kind, date }, date };
    }
    FlowDate first = period_start(period) + (kind == PERIOD_WEEK ? WEEK_HOURS - DAY_HOURS : 0);
    return (PeriodRange){ { kind, first }, period_end(period) + DAY_HOURS - 1 };
}

/* Each month has the day of the first, as far as the month and the range allow. */
static FlowDate later_month(PeriodRange range, int months)
{
    FlowDate first = range.first.date;
    FlowDate end = day_in_month(first, months + 1, 0);
    FlowDate date = day_in_month(first, months, date_parts(first).tm_mday);
    if (date > end || date_ends_month(first))
        date = end;
    bool is_last = day_in_month(first, months, 1) <= range.last && range.last < date;
    return is_last ? day_of(range.last) : date;
}

bool period_at(PeriodRange range, int index, FlowPeriod *period)
{
    static const FlowDate hours[] = { 1, DAY_HOURS, WEEK_HOURS };
    *period = range.first;
    if (period->kind == PERIOD_MONTH)
        period->date = later_month(range, index);
    else
        period->date += index * hours[period->kind];
    return period->date <= range.last;
}
