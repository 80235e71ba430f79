/* Trotter's date functions know the zones. They are asked twice for each day that is met. */
#include "clock.h"

#define DAY_SECONDS INT64_C(86400)
#define FURTHEST_SECONDS (INT64_C(1) << 52)
#define FURTHEST_RULES (INT64_C(1) << 38) /* In seconds. Beyond it, offsets are taken as fixed. */

bool clock_open(Clock *clock, Input *input, Message zone)
{
    TrCall *call = input->call;
    if (!zone.left ||
        (zone.left == 3 && (!memcmp(zone.at, "UTC", 3) || !memcmp(zone.at, "GMT", 3))))
        return true;
    TrValue args[] = { tr_string(call, "2015"), tr_string(call, "yyyy"),
                       tr_text(call, (const char *)zone.at, zone.left) };
    clock->epoch = tr_attempt(call, "ToDate", "chararray, chararray, chararray", args,
                              "an ORC file names an unknown time zone");
    if (clock->epoch.type == TR_DATETIME)
        return true;
    tr_fail(call, "\"%s\" was written in the time zone \"%.60s\", which is unknown here",
            input->file->name, tr_c_string(call, args[2]));
    input->failed = true;
    return false;
}

static int32_t ask_offset(const Clock *clock, Input *input, int64_t instant)
{
    int64_t seconds = instant - clock->epoch.as.integer / 1000;
    long long span = llabs(seconds) < FURTHEST_RULES ? llabs(seconds) : FURTHEST_RULES;
    TrValue args[] = { clock->epoch,
                       tr_printf(input->call, "PT%lldH%lldS", span / 3600, span % 3600) };
    TrValue moved = tr_invoke(input->call, seconds < 0 ? "SubtractDuration" : "AddDuration",
                              "datetime, chararray", args);
    input->failed |= moved.type != TR_DATETIME;
    return moved.zone.offset;
}

static int32_t offset_at(Clock *clock, Input *input, int64_t instant)
{
    int64_t day = floor_divide(instant, DAY_SECONDS);
    struct ClockDay *seen = &clock->days[(uint64_t)day % CLOCK_DAYS];
    if (!seen->known || seen->day != day)
        *seen = (struct ClockDay){ true, day, ask_offset(clock, input, day * DAY_SECONDS),
                                   ask_offset(clock, input, (day + 1) * DAY_SECONDS) };
    return seen->first == seen->last ? seen->first : ask_offset(clock, input, instant);
}

TrValue clock_reading(Clock *clock, Input *input, int64_t seconds, int64_t coded_nanos)
{
    static const int scales[] = { 1, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000 };
    int64_t nanos;
    if (__builtin_mul_overflow(coded_nanos >> 3, scales[coded_nanos & 7], &nanos) ||
        seconds > FURTHEST_SECONDS || seconds < -FURTHEST_SECONDS) {
        input_damaged(input, "a timestamp is out of range");
        return tr_null();
    }
    bool zoned = clock && clock->epoch.type == TR_DATETIME;
    seconds += zoned ? clock->epoch.as.integer / 1000 : TIMESTAMP_EPOCH;
    /* Writers round the seconds of a time before 1970 up, if it has any milliseconds. */
    seconds -= seconds < 0 && nanos > 999999;
    seconds += zoned ? offset_at(clock, input, seconds) : 0;
    return tr_number(TR_DATETIME, seconds * 1000 + floor_divide(nanos, 1000000));
}
