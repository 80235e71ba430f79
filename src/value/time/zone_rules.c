#include "value/time/zone_rules.h"

#include "value/reader.h"
#include "value/time/calendar.h"

#include <stdlib.h>

/* ---- The rule: EST5EDT,M3.2.0,M11.1.0/2:00 ---- */

static bool read_abbreviation(Reader *in, ZoneClock *clock)
{
    bool is_quoted = reader_take(in, '<');
    size_t length = 0;
    for (char c; (c = reader_peek(in)); in->at++) {
        if (!ascii_is_letter(c) && !(is_quoted && (ascii_is_digit(c) || c == '+' || c == '-')))
            break;
        if (length < sizeof clock->abbreviation - 1)
            clock->abbreviation[length++] = c;
    }
    return length > 0 && (!is_quoted || reader_take(in, '>'));
}

static bool read_seconds(Reader *in, int64_t *seconds)
{
    int sign = reader_take_sign(in);
    *seconds = 0;
    for (int64_t unit = 3600; unit > 0 && (unit == 3600 || reader_take(in, ':')); unit /= 60) {
        int64_t number;
        if (!reader_take_digits(in, 3, &number))
            return false;
        *seconds += sign * unit * number;
    }
    return true;
}

/* POSIX counts westward. */
static bool read_offset(Reader *in, ZoneClock *clock)
{
    int64_t seconds;
    if (!read_seconds(in, &seconds))
        return false;
    clock->offset = (int32_t)-seconds;
    return true;
}

static bool read_within(Reader *in, int64_t least, int64_t most, int64_t *number)
{
    return reader_take_digits(in, 3, number) && *number >= least && *number <= most;
}

static bool read_change(Reader *in, ZoneChange *change)
{
    if (!reader_take(in, ','))
        return false;
    change->form = (char)(reader_take(in, 'M') ? 'M' : reader_take(in, 'J') ? 'J' : '\0');
    change->seconds = 2 * 3600;
    bool has_day = change->form != 'M'
                       ? read_within(in, change->form == 'J', 365, &change->day)
                       : read_within(in, 1, 12, &change->month) && reader_take(in, '.') &&
                             read_within(in, 1, 5, &change->week) && reader_take(in, '.') &&
                             read_within(in, 0, 6, &change->day);
    return has_day && (!reader_take(in, '/') || read_seconds(in, &change->seconds));
}

static bool read_rule(Reader in, ZoneRules *rules)
{
    rules->has_rule = true;
    if (!read_abbreviation(&in, &rules->standard) || !read_offset(&in, &rules->standard) ||
        abs(rules->standard.offset) >= DAY_SECONDS)
        return false;
    if (reader_done(&in))
        return true;
    rules->has_summer = true;
    rules->summer.offset = rules->standard.offset + 3600;
    return read_abbreviation(&in, &rules->summer) &&
           (reader_peek(&in) == ',' || read_offset(&in, &rules->summer)) &&
           abs(rules->summer.offset) < DAY_SECONDS && read_change(&in, &rules->summer_starts) &&
           read_change(&in, &rules->summer_ends) && reader_done(&in);
}

bool zone_rules_from_posix(const char *text, size_t length, ZoneRules *rules)
{
    *rules = (ZoneRules){ 0 };
    return read_rule(reader_of(text, length), rules);
}

static int64_t change_day(const ZoneChange *change, int64_t year)
{
    if (change->form == 'J' && change->day >= 60)
        return calendar_day((Date){ year, 3, change->day - 59 });
    if (change->form != 'M')
        return calendar_day((Date){ year, 1, change->day + (change->form != 'J') });
    int64_t first = calendar_day((Date){ year, change->month, 1 });
    int64_t days = floor_modulo(change->day - calendar_weekday(first), 7) + 7 * (change->week - 1);
    return first + (days < calendar_month_length(year, change->month) ? days : days - 7);
}

static int64_t change_time(const ZoneChange *change, int64_t year, const ZoneClock *ending)
{
    return change_day(change, year) * DAY_SECONDS + change->seconds - ending->offset;
}

static ZoneClock rule_clock(const ZoneRules *rules, int64_t time)
{
    if (!rules->has_summer)
        return rules->standard;
    int64_t year = calendar_date(floor_divide(time + rules->standard.offset, DAY_SECONDS)).year;
    int64_t start = change_time(&rules->summer_starts, year, &rules->standard);
    int64_t end = change_time(&rules->summer_ends, year, &rules->summer);
    bool is_summer = start <= end ? time >= start && time < end : time >= start || time < end;
    return is_summer ? rules->summer : rules->standard;
}

/* ---- The file: a header and a block with 4-byte times; from version 2, both again with 8-byte
 * times, and then the rule between line feeds. ---- */

enum {
    HEADER_SIZE = 44,
    COUNTS_AT = 20,
    CLOCK_SIZE = 6, /* An offset, a summer flag, and where its abbreviation starts. */
};

static int64_t big_endian(const unsigned char *bytes, size_t size)
{
    return size == 8 ? (int64_t)__builtin_bswap64(load64(bytes))
                     : (int32_t)__builtin_bswap32(load32(bytes));
}

static bool read_block(Reader *in, size_t time_size, ZoneRules *rules, size_t *clock_count)
{
    enum {
        UTC_FLAGS,
        STANDARD_FLAGS,
        LEAP_SECONDS,
        TIMES,
        CLOCKS,
        ABBREVIATION_BYTES,
        COUNTS
    };
    if (reader_left(in) < HEADER_SIZE || memcmp(in->at, "TZif", 4) != 0)
        return false;
    const unsigned char *header = (const unsigned char *)in->at;
    uint64_t counts[COUNTS];
    for (size_t i = 0; i < COUNTS; i++)
        counts[i] = (uint32_t)big_endian(header + COUNTS_AT + 4 * i, 4);
    uint64_t size = HEADER_SIZE + counts[TIMES] * (time_size + 1) + counts[CLOCKS] * CLOCK_SIZE +
                    counts[ABBREVIATION_BYTES] + counts[LEAP_SECONDS] * (time_size + 4) +
                    counts[STANDARD_FLAGS] + counts[UTC_FLAGS];
    if (size > reader_left(in))
        return false;
    in->at += size;
    *clock_count = counts[CLOCKS];
    rules->time_size = time_size;
    rules->time_count = counts[TIMES];
    rules->abbreviation_bytes = counts[ABBREVIATION_BYTES];
    rules->times = header + HEADER_SIZE;
    rules->clock_numbers = rules->times + counts[TIMES] * time_size;
    rules->clocks = rules->clock_numbers + counts[TIMES];
    rules->abbreviations = (const char *)rules->clocks + counts[CLOCKS] * CLOCK_SIZE;
    return true;
}

static bool is_consistent(const ZoneRules *rules, size_t clock_count)
{
    for (size_t i = 0; i < rules->time_count; i++) {
        if (rules->clock_numbers[i] >= clock_count)
            return false;
    }
    for (size_t i = 0; i < clock_count; i++) {
        const unsigned char *clock = rules->clocks + i * CLOCK_SIZE;
        if (llabs(big_endian(clock, 4)) >= DAY_SECONDS || clock[5] >= rules->abbreviation_bytes)
            return false;
    }
    return clock_count > 0;
}

bool zone_rules_from_file(const char *bytes, size_t length, ZoneRules *rules)
{
    *rules = (ZoneRules){ 0 };
    Reader in = reader_of(bytes, length);
    size_t clock_count;
    if (!read_block(&in, 4, rules, &clock_count))
        return false;
    if (bytes[4] != '\0') {
        if (!read_block(&in, 8, rules, &clock_count) || !reader_take(&in, '\n'))
            return false;
        in.end = memchr(in.at, '\n', reader_left(&in));
        if (!in.end || (!reader_done(&in) && !read_rule(in, rules)))
            return false;
    }
    return is_consistent(rules, clock_count);
}

static size_t changes_up_to(const ZoneRules *rules, int64_t time)
{
    size_t low = 0;
    size_t high = rules->time_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (big_endian(rules->times + middle * rules->time_size, rules->time_size) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ZoneClock zone_rules_clock(const ZoneRules *rules, int64_t millis)
{
    int64_t time = floor_divide(millis, SECOND_MILLIS);
    size_t changes = changes_up_to(rules, time);
    if (changes == rules->time_count && rules->has_rule)
        return rule_clock(rules, time);
    const unsigned char *entry =
        rules->clocks + CLOCK_SIZE * (changes ? rules->clock_numbers[changes - 1] : 0);
    ZoneClock clock = { .offset = (int32_t)big_endian(entry, 4) };
    memcpy(clock.abbreviation, rules->abbreviations + entry[5],
           size_min(rules->abbreviation_bytes - entry[5], sizeof clock.abbreviation - 1));
    return clock;
}
