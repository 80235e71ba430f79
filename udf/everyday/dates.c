/* dates.c - DATE_TRUNC and TryToDate. The builtins know the zones and the patterns. */
#include "everyday.h"

#include <time.h>

#define DAY_MILLIS INT64_C(86400000)

static int64_t floor_mod(int64_t number, int64_t unit)
{
    return (number % unit + unit) % unit;
}

static int64_t offset_millis(TrValue datetime)
{
    return datetime.zone.offset * INT64_C(1000);
}

/* Another instant in the datetime's zone. Adding no time makes a named zone look up its offset. */
static TrValue moved_to(TrCall *call, TrValue datetime, int64_t instant)
{
    datetime.as.integer = instant;
    TrValue sum[] = { datetime, { .type = TR_CHARARRAY, .length = 4, .as.text = "PT0S" } };
    return datetime.zone.id ? tr_invoke(call, "AddDuration", "datetime, chararray", sum) : datetime;
}

/* When the day that starts at this clock reading begins. Clocks may repeat or skip that midnight;
 * then it is the earlier one, or the moment that they skip it. */
static TrValue start_of_day(TrCall *call, TrValue datetime, int64_t midnight)
{
    int64_t before = offset_millis(moved_to(call, datetime, midnight - DAY_MILLIS));
    TrValue early = moved_to(call, datetime, midnight - before);
    TrValue late = moved_to(call, datetime, midnight - offset_millis(early));
    return offset_millis(late) == offset_millis(early) ? late : early;
}

TrValue date_trunc(TrCall *call, const TrValue *args)
{
    TrValue time = args[0];
    if (time.as.integer / 2 > INT64_MAX / 4 || time.as.integer / 2 < INT64_MIN / 4)
        return tr_warn(call, "a datetime too far away to truncate became null", time);
    int64_t clock = time.as.integer + offset_millis(time);
    int64_t midnight = clock - floor_mod(clock, DAY_MILLIS);
    struct tm day = { 0 };
    gmtime_r(&(time_t){ midnight / 1000 }, &day);
    const struct {
        const char *name;
        int64_t millis; /* For a unit within the day. */
        int days_back;
    } units[] = {
        { "year", 0, day.tm_yday },
        { "month", 0, day.tm_mday - 1 },
        { "week", 0, (day.tm_wday + 6) % 7 },
        { "day", 0, 0 },
        { "hour", 3600000, 0 },
        { "minute", 60000, 0 },
        { "second", 1000, 0 },
    };
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (!text_is(args[1], units[i].name))
            continue;
        if (units[i].millis)
            return moved_to(call, time, time.as.integer - floor_mod(clock, units[i].millis));
        return start_of_day(call, time, midnight - units[i].days_back * DAY_MILLIS);
    }
    tr_fail(call, "there is no unit \"%s\"", tr_c_string(call, args[1]));
    return tr_hint(call, "The units are year, month, week, day, hour, minute and second.");
}

TrValue try_to_date(TrCall *call, const TrValue *args)
{
    static const char *const forms[] = { "chararray", "chararray, chararray",
                                         "chararray, chararray, chararray" };
    return tr_attempt(call, "ToDate", forms[call->arg_count - 1], args,
                      "text that is not a date became null");
}
