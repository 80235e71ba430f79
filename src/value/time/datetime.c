#include "value/time/datetime.h"

#include <stdlib.h>
#include <time.h>

/* Leaves room for a time of day and an offset before the milliseconds overflow. */
#define FURTHEST_DAY (INT64_MAX / DAY_MILLIS - 4)

Value datetime_at(int64_t millis, Zone zone)
{
    if (zone.id)
        zone.offset = zone_clock(zone, millis).offset;
    return (Value){ .type = TR_DATETIME, .zone = zone, .as.integer = millis };
}

Value datetime_in_default_zone(Context *context, int64_t millis)
{
    Zone zone;
    if (!zone_default(context->workspace->settings, &zone, &context->error))
        return tr_null();
    return datetime_at(millis, zone);
}

int64_t datetime_clock_millis(void)
{
    struct timespec now = { 0 };
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND_MILLIS + now.tv_nsec / 1000000;
}

DateFault datetime_from_local(LocalTime local, Zone zone, Value *datetime)
{
    if (llabs(local.day) > FURTHEST_DAY)
        return DATE_IMPOSSIBLE;
    int64_t shown = local.day * DAY_MILLIS + local.millis;
    int64_t millis = shown - zone.offset * SECOND_MILLIS;
    bool exists = !zone.id || zone_instant(zone, shown, &millis);
    *datetime = datetime_at(millis, zone);
    return exists ? DATE_FINE : DATE_SKIPPED;
}

LocalTime datetime_local(Value datetime)
{
    int64_t millis =
        floor_modulo(datetime.as.integer, DAY_MILLIS) + datetime.zone.offset * SECOND_MILLIS;
    return (LocalTime){
        .day = floor_divide(datetime.as.integer, DAY_MILLIS) + floor_divide(millis, DAY_MILLIS),
        .millis = floor_modulo(millis, DAY_MILLIS),
    };
}

static int64_t date_part(int64_t day, DatePart part)
{
    Date date = calendar_date(day);
    switch (part) {
    case PART_ERA:
        return date.year > 0;
    case PART_CENTURY:
        return llabs(date.year) / 100;
    case PART_YEAR_OF_ERA:
        return date.year > 0 ? date.year : 1 - date.year;
    case PART_YEAR:
        return date.year;
    case PART_WEEK_YEAR:
        return calendar_week_date(day).year;
    case PART_MONTH:
        return date.month;
    case PART_WEEK:
        return calendar_week_date(day).week;
    case PART_DAY_OF_YEAR:
        return day - calendar_day((Date){ date.year, 1, 0 });
    case PART_DAY:
        return date.day;
    default:
        return calendar_weekday(day);
    }
}

int64_t local_time_part(LocalTime local, DatePart part)
{
    int64_t hour = local.millis / HOUR_MILLIS;
    switch (part) {
    case PART_HALF_DAY:
        return hour / 12;
    case PART_HOUR:
        return hour;
    case PART_CLOCK_HOUR:
        return hour ? hour : 24;
    case PART_HALF_DAY_HOUR:
        return hour % 12;
    case PART_HALF_DAY_CLOCK_HOUR:
        return hour % 12 ? hour % 12 : 12;
    case PART_MINUTE:
        return local.millis / MINUTE_MILLIS % 60;
    case PART_SECOND:
        return local.millis / SECOND_MILLIS % 60;
    case PART_MILLISECOND:
        return local.millis % SECOND_MILLIS;
    default:
        return date_part(local.day, part);
    }
}

/* ---- Arithmetic ---- */

static int64_t months_forward(LocalTime from, LocalTime to)
{
    Date start = calendar_date(from.day);
    Date end = calendar_date(to.day);
    /* From 31 January, a month is over on the last day of February. */
    if (start.day > end.day && end.day == calendar_month_length(end.year, end.month))
        start.day = end.day;
    bool is_short = end.day * DAY_MILLIS + to.millis < start.day * DAY_MILLIS + from.millis;
    return 12 * (end.year - start.year) + end.month - start.month - is_short;
}

int64_t datetime_months_between(Value from, Value to)
{
    LocalTime start = datetime_local(from);
    LocalTime end = datetime_local(datetime_at(to.as.integer, from.zone));
    bool is_backward = end.day != start.day ? end.day < start.day : end.millis < start.millis;
    return is_backward ? -months_forward(end, start) : months_forward(start, end);
}

static int64_t add_months(int64_t day, int64_t months)
{
    Date date = calendar_date(day);
    months += 12 * date.year + date.month - 1;
    date.year = floor_divide(months, 12);
    date.month = floor_modulo(months, 12) + 1;
    int64_t last = calendar_month_length(date.year, date.month);
    date.day = date.day < last ? date.day : last;
    return calendar_day(date);
}

/* Moves the date and keeps the time on the clock. */
static bool move_date(Value *datetime, int64_t months, int64_t days)
{
    if (months == 0 && days == 0)
        return true;
    LocalTime local = datetime_local(*datetime);
    local.day = (months ? add_months(local.day, months) : local.day) + days;
    return datetime_from_local(local, datetime->zone, datetime) != DATE_IMPOSSIBLE;
}

bool datetime_add(Value *datetime, const Period *period, int sign)
{
    int64_t millis;
    if (!move_date(datetime, sign * period->years * 12, 0) ||
        !move_date(datetime, sign * period->months, 0) ||
        !move_date(datetime, 0, sign * period->weeks * 7) ||
        !move_date(datetime, 0, sign * period->days) ||
        __builtin_add_overflow(datetime->as.integer, sign * period->millis, &millis))
        return false;
    *datetime = datetime_at(millis, datetime->zone);
    return true;
}
