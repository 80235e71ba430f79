/* date_parse.c - parsing with a pattern: the tokens collect parts, which are then put together. */
#include "value/time/date_pattern.h"

typedef struct DateParser {
    const DatePattern *pattern;
    Reader in;
    Error *err;
    int64_t parts[PART_COUNT];
    bool has[PART_COUNT];
    DateFault range_fault; /* Set by the first part that is out of its range. */
    Zone zone;
    Zone offset;
    bool has_offset;
} DateParser;

/* ---- Collecting ---- */

static void set_part(DateParser *parser, DatePart part, int64_t number)
{
    const DatePartRange *range = &date_part_ranges[part];
    bool is_hour = (part == PART_HALF_DAY_HOUR || part == PART_HALF_DAY_CLOCK_HOUR) && number < 24;
    if (!parser->range_fault && (number < range->least || number > range->most))
        parser->range_fault = is_hour ? DATE_PAST_HALF_DAY : DATE_IMPOSSIBLE;
    parser->parts[part] = number;
    parser->has[part] = true;
}

static bool read_number(DateParser *parser, const DateToken *token, int64_t *number)
{
    Reader *in = &parser->in;
    const char *start = in->at;
    bool is_signed = date_part_ranges[token->part].least < 0;
    if (is_signed ? !reader_take_signed(in, token->most_digits, number)
                  : !reader_take_digits(in, token->most_digits, number))
        return false;
    if (token->kind != DATE_SHORT_YEAR)
        return true;
    /* Any other count of digits is the whole year, unless a number follows at once. */
    if (in->at - start != 2 || !ascii_is_digit(*start))
        return token->most_digits > 2;
    int64_t first = parser->pattern->first_short_year;
    *number = first + floor_modulo(*number - first, 100);
    return true;
}

static bool read_name(Reader *in, DatePart part, int64_t *number)
{
    const DatePartRange *range = &date_part_ranges[part];
    for (*number = range->least; *number <= range->most; ++*number) {
        const char *name = range->names[*number - range->least];
        if (reader_take_word(in, name) ||
            reader_take_bytes(in, name, strnlen(name, SHORT_NAME_LENGTH)))
            return true;
    }
    return false;
}

/* Abbreviations are ambiguous, so Joda-Time knows only these. Each stands for its whole zone. */
static bool read_zone_name(DateParser *parser)
{
    static const char *const names[][2] = {
        { "UTC", "UTC" },
        { "UT", "UTC" },
        { "GMT", "UTC" },
        { "EST", "America/New_York" },
        { "EDT", "America/New_York" },
        { "CST", "America/Chicago" },
        { "CDT", "America/Chicago" },
        { "MST", "America/Denver" },
        { "MDT", "America/Denver" },
        { "PST", "America/Los_Angeles" },
        { "PDT", "America/Los_Angeles" },
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (reader_take_word(&parser->in, names[i][0]))
            return zone_find(names[i][1], strlen(names[i][1]), &parser->zone, parser->err);
    }
    return false;
}

static bool read_zone_id(DateParser *parser)
{
    Reader *in = &parser->in;
    if (!ascii_is_letter(reader_peek(in)))
        return zone_take_offset(in, &parser->zone);
    const char *start = in->at;
    while (zone_name_may_hold(reader_peek(in)))
        in->at++;
    return zone_find(start, (size_t)(in->at - start), &parser->zone, parser->err);
}

static bool read_token(DateParser *parser, const DateToken *token)
{
    Reader *in = &parser->in;
    int64_t number;
    bool was_read;
    switch (token->kind) {
    case DATE_LITERAL:
        return reader_take(in, *token->text);
    case DATE_OFFSET:
        parser->has_offset = true;
        return zone_take_offset(in, &parser->offset);
    case DATE_ZONE_ID:
        return read_zone_id(parser);
    case DATE_ZONE_NAME:
        return read_zone_name(parser);
    case DATE_NAME:
        was_read = read_name(in, token->part, &number);
        break;
    case DATE_FRACTION:
        was_read = reader_take_fraction(in, token->length, SECOND_MILLIS, &number);
        break;
    default:
        was_read = read_number(parser, token, &number);
    }
    if (was_read)
        set_part(parser, token->part, number);
    return was_read;
}

/* ---- Putting together ---- */

static int64_t part_or(const DateParser *parser, DatePart part, int64_t otherwise)
{
    return parser->has[part] ? parser->parts[part] : otherwise;
}

/* A date without a year is put in 2000, so that 29 February exists; a time alone in 1970. */
static int64_t find_year(const DateParser *parser)
{
    bool has_date = false;
    for (DatePart part = PART_MONTH; part <= PART_WEEKDAY; part++)
        has_date |= parser->has[part];
    int64_t year = part_or(parser, PART_WEEK_YEAR, has_date ? 2000 : 1970);
    year = part_or(parser, PART_YEAR, part_or(parser, PART_YEAR_OF_ERA, year));
    if (parser->has[PART_CENTURY] && !parser->has[PART_YEAR] && !parser->has[PART_YEAR_OF_ERA])
        year = 100 * parser->parts[PART_CENTURY];
    return part_or(parser, PART_ERA, 1) == 0 && year > 0 ? 1 - year : year;
}

static bool find_day(const DateParser *parser, int64_t *day)
{
    const bool *has = parser->has;
    int64_t year = find_year(parser);
    bool has_day = has[PART_DAY] || has[PART_DAY_OF_YEAR];
    if (!has_day && (has[PART_WEEK] || (has[PART_WEEK_YEAR] && !has[PART_MONTH]))) {
        WeekDate date = { part_or(parser, PART_WEEK_YEAR, year), part_or(parser, PART_WEEK, 1),
                          part_or(parser, PART_WEEKDAY, 1) };
        return calendar_find_week_date(date, day);
    }
    Date date = { year, part_or(parser, PART_MONTH, 1), part_or(parser, PART_DAY, 1) };
    if (has[PART_DAY_OF_YEAR]
            ? !calendar_find_day_of_year(year, parser->parts[PART_DAY_OF_YEAR], day)
            : !calendar_find_date(date, day))
        return false;
    /* A weekday that disagrees with the date wins, within the date's week. */
    if (has[PART_WEEKDAY])
        *day += parser->parts[PART_WEEKDAY] - calendar_weekday(*day);
    return true;
}

static int64_t find_millis(const DateParser *parser)
{
    const int64_t *parts = parser->parts;
    int64_t hour = 12 * parts[PART_HALF_DAY] +
                   part_or(parser, PART_HALF_DAY_HOUR, parts[PART_HALF_DAY_CLOCK_HOUR] % 12);
    hour = part_or(parser, PART_HOUR, part_or(parser, PART_CLOCK_HOUR, hour) % 24);
    return hour * HOUR_MILLIS + parts[PART_MINUTE] * MINUTE_MILLIS +
           parts[PART_SECOND] * SECOND_MILLIS + parts[PART_MILLISECOND];
}

DateFault date_pattern_parse(const DatePattern *pattern, const char *text, size_t length, Zone zone,
                             Value *datetime, Error *err)
{
    DateParser parser = {
        .pattern = pattern, .in = reader_of(text, length), .err = err, .zone = zone
    };
    for (size_t i = 0; i < pattern->count; i++) {
        if (!read_token(&parser, &pattern->tokens[i]))
            return DATE_MALFORMED;
    }
    if (!reader_done(&parser.in))
        return DATE_MALFORMED;
    if (parser.range_fault)
        return parser.range_fault;
    LocalTime local;
    if (!find_day(&parser, &local.day))
        return DATE_IMPOSSIBLE;
    local.millis = find_millis(&parser);
    if (!parser.has_offset)
        return datetime_from_local(local, parser.zone, datetime);
    DateFault fault = datetime_from_local(local, parser.offset, datetime);
    if (!fault && !pattern->keeps_offset)
        *datetime = datetime_at(datetime->as.integer, parser.zone);
    return fault;
}
