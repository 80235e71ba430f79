/* A line with a date pattern, then a text to read with it, and as ISO 8601 and as a period. */
#include "support.h"

#include "value/time/date_pattern.h"

static void use_datetime(Context *context, const DatePattern *pattern, Value datetime, Input text)
{
    date_pattern_print(pattern, datetime, &context->scratch);
    Period period;
    if (period_parse(text.bytes, text.length, &period) && datetime_add(&datetime, &period, 1))
        use_value(datetime);
}

void fuzz_one(Context *context, Input input)
{
    static const char *const zones[] = { "UTC", "America/New_York", "+05:45" };
    const char *name = zones[input.length % COUNT_OF(zones)];
    Error *err = &context->error;
    Zone zone;
    require(zone_find(name, strlen(name), &zone, err), "the zone exists");

    Input letters = input_take(context, &input, '\n');
    DatePattern pattern;
    if (!date_pattern_compile(letters.bytes, letters.length, &context->arena, &pattern, err))
        return;
    use_datetime(context, &pattern, datetime_at(1467624615250, zone), input);
    Value datetime;
    if (date_pattern_parse(&pattern, input.bytes, input.length, zone, &datetime, err) == DATE_FINE)
        use_datetime(context, &pattern, datetime, input);
    if (datetime_parse_iso(input.bytes, input.length, zone, &datetime) == DATE_FINE)
        use_datetime(context, &pattern, datetime, input);
}
