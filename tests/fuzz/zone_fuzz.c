/* A TZif file, or a rule in the form of the TZ variable. */
#include "support.h"

#include "value/time/zone_rules.h"

enum {
    DAY_SECONDS = 24 * 60 * 60
};

void fuzz_one(Context *context, Input input)
{
    (void)context;
    static const int64_t instants[] = {
        INT64_MIN, -5000000000000, -1, 0, 1467624615250, 1483228800000, 9000000000000, INT64_MAX,
    };
    ZoneRules rules;
    if (!zone_rules_from_file(input.bytes, input.length, &rules) &&
        !zone_rules_from_posix(input.bytes, input.length, &rules))
        return;
    for (size_t i = 0; i < COUNT_OF(instants); i++) {
        ZoneClock clock = zone_rules_clock(&rules, instants[i]);
        require(-DAY_SECONDS < clock.offset && clock.offset < DAY_SECONDS,
                "an offset is under a day");
        require(memchr(clock.abbreviation, '\0', sizeof clock.abbreviation),
                "an abbreviation ends");
    }
}
