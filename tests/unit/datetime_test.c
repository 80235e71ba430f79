#include "base/file.h"
#include "printed.h"
#include "value/time/date_pattern.h"

#include <time.h>

static Zone zone_named(const char *name)
{
    Zone zone;
    ck_assert_msg(zone_find(name, strlen(name), &zone, &test_context()->error), "%s", name);
    return zone;
}

static DatePattern compiled(const char *text)
{
    Context *context = test_context();
    DatePattern pattern;
    ck_assert(date_pattern_compile(text, strlen(text), &context->arena, &pattern, &context->error));
    return pattern;
}

START_TEST(the_calendar_agrees_with_the_c_library)
{
    for (int64_t day = -800000; day < 200000; day += 1 + (int64_t)test_random(20)) {
        time_t time = day * DAY_SECONDS;
        struct tm parts;
        char week[8];
        strftime(week, sizeof week, "%V", gmtime_r(&time, &parts));
        Date date = calendar_date(day);
        ck_assert(date.year == parts.tm_year + 1900 && date.month == parts.tm_mon + 1 &&
                  date.day == parts.tm_mday && calendar_day(date) == day &&
                  calendar_week_date(day).week == strtol(week, NULL, 10));
    }
}
END_TEST

static const char *const zone_names[] = { "America/New_York", "Australia/Lord_Howe",
                                          "Europe/Dublin",    "America/Nuuk",
                                          "Asia/Kathmandu",   "Pacific/Apia" };

START_TEST(zones_agree_with_the_c_library)
{
    Zone zone = zone_named(zone_names[_i]);
    setenv("TZ", zone_names[_i], 1);
    tzset();
    for (time_t time = -3000000000; time < 5000000000; time += 1800 * (time_t)test_random(400)) {
        struct tm parts;
        localtime_r(&time, &parts);
        ZoneClock clock = zone_clock(zone, time * SECOND_MILLIS);
        ck_assert(clock.offset == parts.tm_gmtoff &&
                  strcmp(clock.abbreviation, parts.tm_zone) == 0);
    }
    unsetenv("TZ");
}
END_TEST

START_TEST(only_zones_in_the_zone_folder_are_found)
{
    static const char *const names[] = { "",
                                         "../zoneinfo/UTC",
                                         "/usr/share/zoneinfo/UTC",
                                         "Europe",
                                         "Europe//Paris",
                                         "leapseconds",
                                         "+24:00",
                                         "+05:3" };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Zone zone;
        Error err = { 0 };
        ck_assert(!zone_find(names[i], strlen(names[i]), &zone, &err));
        ck_assert_ptr_nonnull(strstr(err.message, "there is no time zone"));
    }
}
END_TEST

START_TEST(a_damaged_zone_file_is_refused_or_gives_a_sane_offset)
{
    Buffer file = { 0 };
    ZoneRules rules;
    ck_assert(file_load("/usr/share/zoneinfo/Europe/Paris", MIB, &file));
    for (size_t at = 0; at < file.length; at++) {
        ck_assert(!zone_rules_from_file(loaded(file.bytes, at).as.text, at, &rules));
        char saved = file.bytes[at];
        file.bytes[at] = (char)test_random(256);
        if (zone_rules_from_file(file.bytes, file.length, &rules)) {
            int64_t millis = (int64_t)test_random(UINT64_MAX) >> test_random(30);
            ck_assert_int_lt(abs(zone_rules_clock(&rules, millis).offset), DAY_SECONDS);
        }
        file.bytes[at] = saved;
    }
    buffer_free(&file);
}
END_TEST

static const char *outcome(DateFault fault, const Value *datetime)
{
    static const char *const faults[] = { [DATE_MALFORMED] = "malformed",
                                          [DATE_IMPOSSIBLE] = "impossible",
                                          [DATE_SKIPPED] = "skipped",
                                          [DATE_PAST_HALF_DAY] = "12-hour" };
    return fault ? faults[fault] : printed(*datetime);
}

/* A pattern or NULL for ISO, a text, and what it gives in New York. */
static const char *const readings[][3] = {
    { NULL, "2016-W27-1T09,5Z", "2016-07-04T09:30:00.000Z" },
    { NULL, "2016-186 09:30-0330", "2016-07-04T09:30:00.000-03:30" },
    { NULL, "-44-3-15TZ", "-0044-03-15T00:00:00.000Z" },
    { NULL, "1800", "1800-01-01T00:00:00.000-04:56:02" },
    { NULL, "2016-11-06T01:30", "2016-11-06T01:30:00.000-04:00" },
    { NULL, "2016-03-13T02:30", "skipped" },
    { NULL, "2016-W53", "impossible" },
    { NULL, "2016-01-01T24:00", "impossible" },
    { NULL, "999999999-01", "impossible" },
    { NULL, "20210607", "2021-06-07T00:00:00.000-04:00" },
    { NULL, "20210607 15:30", "2021-06-07T15:30:00.000-04:00" },
    { NULL, "20210607T153001.5Z", "2021-06-07T15:30:01.500Z" },
    { NULL, "20210607T1530+0200", "2021-06-07T15:30:00.000+02:00" },
    { NULL, "20210607T153", "malformed" },
    { NULL, "20211301", "impossible" },
    { NULL, "202106", "malformed" },
    { NULL, "20210607-01-01TZ", "20210607-01-01T00:00:00.000Z" },
    { NULL, "2016-01-01T10:", "malformed" },
    { NULL, "2016-01-01Z", "malformed" },
    { "yyyy.MM.dd G 'at' HH:mm Z", "2009.01.07 AD at 01:07 +0800",
      "2009-01-06T12:07:00.000-05:00" },
    { "MMM d", "Feb 29", "2000-02-29T00:00:00.000-05:00" },
    { "yyMMdd", "150704", "2015-07-04T00:00:00.000-04:00" },
    { "d/M/yy", "4/7/1915", "1915-07-04T00:00:00.000-05:00" },
    { "xxxx-ww-e", "2015-53-7", "2016-01-03T00:00:00.000-05:00" },
    { "yyyy-MM-dd kk z", "2015-07-04 24 PDT", "2015-07-04T00:00:00.000-07:00" },
    { "yyyy ZZZ", "2015 Asia/Tokyo", "2015-01-01T00:00:00.000+09:00" },
    { "h 'o''clock' a", "12 o'clock pm", "1970-01-01T12:00:00.000-05:00" },
    { "hh", "13", "12-hour" },
    { "hh", "00", "12-hour" },
    { "hh", "24", "impossible" },
    { "yyyy-DDD", "2015-366", "impossible" },
    { "yyyy-MM", "2015-07-04", "malformed" },
};

START_TEST(texts_are_read)
{
    const char *const *row = readings[_i];
    Zone zone = zone_named("America/New_York");
    Value text = loaded(row[1], strlen(row[1]));
    Value datetime;
    DatePattern pattern = compiled(row[0] ? row[0] : "y");
    DateFault fault = row[0] ? date_pattern_parse(&pattern, text.as.text, text.length, zone,
                                                  &datetime, &test_context()->error)
                             : datetime_parse_iso(text.as.text, text.length, zone, &datetime);
    ck_assert_str_eq(outcome(fault, &datetime), row[2]);
}
END_TEST

START_TEST(every_letter_prints)
{
    DatePattern pattern = compiled("G C Y yy xxxx w e E EEEE D M MMM MMMM dd a K h H k m s S SSSSS "
                                   "z zzzz Z ZZ ZZZ ''");
    Buffer *out = &test_context()->scratch;
    date_pattern_print(&pattern, datetime_at(1451797629087, zone_named("America/New_York")), out);
    ck_assert_str_eq(buffer_text(out),
                     "AD 20 2016 16 2015 53 7 Sun Sunday 3 1 Jan January 03 AM 0 12 0 24 7 9 0 "
                     "08700 EST Eastern Standard Time -0500 -05:00 America/New_York '");
}
END_TEST

START_TEST(the_ends_of_time_print_and_cannot_be_passed)
{
    Value last = datetime_at(INT64_MAX, zone_named("+14:00"));
    Value first = datetime_at(INT64_MIN, zone_named("UTC"));
    ck_assert_str_eq(printed(last), "292278994-08-17T21:12:55.807+14:00");
    ck_assert_str_eq(printed(first), "-292275055-05-16T16:47:04.192Z");
    ck_assert(!datetime_add(&last, &(Period){ .millis = 1 }, 1));
    ck_assert(!datetime_add(&first, &(Period){ .years = INT32_MAX }, -1));
}
END_TEST

START_TEST(periods_have_their_units_in_order)
{
    Period period;
    const char *text = "P1Y-2M3W4DT5H6M-0.75S";
    ck_assert(period_parse(text, strlen(text), &period));
    ck_assert(period.years == 1 && period.months == -2 && period.weeks == 3 && period.days == 4);
    ck_assert_int_eq(period.millis, 5 * HOUR_MILLIS + 6 * MINUTE_MILLIS - 750);
    static const char *const bad[] = { "", "1D", "PT", "P1D1Y", "P1H", "P1.5D", "P9999999999D" };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!period_parse(bad[i], strlen(bad[i]), &period), "%s", bad[i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_calendar_agrees_with_the_c_library);
    tcase_add_loop_test(tests, zones_agree_with_the_c_library, 0, COUNT_OF(zone_names));
    tcase_add_test(tests, only_zones_in_the_zone_folder_are_found);
    tcase_add_test(tests, a_damaged_zone_file_is_refused_or_gives_a_sane_offset);
    tcase_add_loop_test(tests, texts_are_read, 0, COUNT_OF(readings));
    tcase_add_test(tests, every_letter_prints);
    tcase_add_test(tests, the_ends_of_time_print_and_cannot_be_passed);
    tcase_add_test(tests, periods_have_their_units_in_order);
}
