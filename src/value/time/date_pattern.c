/* date_pattern.c - compiling patterns and printing with them; date_parse.c parses. */
#include "value/time/date_pattern.h"

#include <stdlib.h>

static const char *const month_names[] = { "January",   "February", "March",    "April",
                                           "May",       "June",     "July",     "August",
                                           "September", "October",  "November", "December" };
static const char *const weekday_names[] = { "Monday", "Tuesday",  "Wednesday", "Thursday",
                                             "Friday", "Saturday", "Sunday" };
static const char *const half_day_names[] = { "AM", "PM" };
static const char *const era_names[] = { "BC", "AD" };

#define FURTHEST_YEAR 999999999

const DatePartRange date_part_ranges[PART_COUNT] = {
    [PART_ERA] = { 0, 1, era_names },
    [PART_CENTURY] = { 0, FURTHEST_YEAR / 100, NULL },
    [PART_YEAR_OF_ERA] = { 1, FURTHEST_YEAR, NULL },
    [PART_YEAR] = { -FURTHEST_YEAR, FURTHEST_YEAR, NULL },
    [PART_WEEK_YEAR] = { -FURTHEST_YEAR, FURTHEST_YEAR, NULL },
    [PART_MONTH] = { 1, 12, month_names },
    [PART_WEEK] = { 1, 53, NULL },
    [PART_DAY_OF_YEAR] = { 1, 366, NULL },
    [PART_DAY] = { 1, 31, NULL },
    [PART_WEEKDAY] = { 1, 7, weekday_names },
    [PART_HALF_DAY] = { 0, 1, half_day_names },
    [PART_HOUR] = { 0, 23, NULL },
    [PART_CLOCK_HOUR] = { 1, 24, NULL },
    [PART_HALF_DAY_HOUR] = { 0, 11, NULL },
    [PART_HALF_DAY_CLOCK_HOUR] = { 1, 12, NULL },
    [PART_MINUTE] = { 0, 59, NULL },
    [PART_SECOND] = { 0, 59, NULL },
    [PART_MILLISECOND] = { 0, 999, NULL },
};

/* ---- Compiling ---- */

typedef struct Letter {
    char letter;
    DateTokenKind kind;
    DatePart part;
    unsigned digits; /* Parsing takes up to this many, even when the letter is written once. */
} Letter;

static const Letter letters[] = {
    { 'G', DATE_NAME, PART_ERA, 0 },
    { 'C', DATE_NUMBER, PART_CENTURY, 1 },
    { 'Y', DATE_NUMBER, PART_YEAR_OF_ERA, 9 },
    { 'y', DATE_NUMBER, PART_YEAR, 9 },
    { 'x', DATE_NUMBER, PART_WEEK_YEAR, 9 },
    { 'M', DATE_NUMBER, PART_MONTH, 2 },
    { 'w', DATE_NUMBER, PART_WEEK, 2 },
    { 'D', DATE_NUMBER, PART_DAY_OF_YEAR, 3 },
    { 'd', DATE_NUMBER, PART_DAY, 2 },
    { 'e', DATE_NUMBER, PART_WEEKDAY, 1 },
    { 'E', DATE_NAME, PART_WEEKDAY, 0 },
    { 'a', DATE_NAME, PART_HALF_DAY, 0 },
    { 'H', DATE_NUMBER, PART_HOUR, 2 },
    { 'k', DATE_NUMBER, PART_CLOCK_HOUR, 2 },
    { 'K', DATE_NUMBER, PART_HALF_DAY_HOUR, 2 },
    { 'h', DATE_NUMBER, PART_HALF_DAY_CLOCK_HOUR, 2 },
    { 'm', DATE_NUMBER, PART_MINUTE, 2 },
    { 's', DATE_NUMBER, PART_SECOND, 2 },
    { 'S', DATE_FRACTION, PART_MILLISECOND, 1 },
    { 'Z', DATE_OFFSET, PART_COUNT, 0 },
    { 'z', DATE_ZONE_NAME, PART_COUNT, 0 },
};

static bool is_year(const DateToken *token)
{
    return token->part >= PART_YEAR_OF_ERA && token->part <= PART_WEEK_YEAR;
}

static bool is_numeric(const DateToken *token)
{
    return token->kind == DATE_NUMBER || token->kind == DATE_SHORT_YEAR ||
           token->kind == DATE_FRACTION;
}

static bool take_letters(Reader *in, DateToken *token)
{
    const char *start = in->at;
    while (reader_peek(in) == *start)
        in->at++;
    size_t length = (size_t)(in->at - start);
    for (const Letter *row = letters; row < letters + COUNT_OF(letters); row++) {
        if (row->letter != *start)
            continue;
        *token = (DateToken){ row->kind, row->part, start, length, size_max(length, row->digits) };
        if (is_year(token) && length == 2)
            token->kind = DATE_SHORT_YEAR;
        else if (token->part == PART_MONTH && length > 2)
            token->kind = DATE_NAME;
        else if (token->kind == DATE_OFFSET && length > 2)
            token->kind = DATE_ZONE_ID;
        return true;
    }
    return false;
}

static bool refuse_letter(const DatePattern *pattern, char letter, Error *err)
{
    error_run(err, "the date pattern \"%s\" has the letter %c, which stands for nothing",
              pattern->text, letter);
    if (letter == 'X')
        return error_hint(err, "Write Z or ZZ for an offset.");
    return error_hint(err, "Put plain text in quotes, as in 'yyyy-MM-dd\\'T\\'HH:mm'.");
}

/* There is room for a token for each byte of the pattern. */
static bool split_tokens(DatePattern *pattern, DateToken *tokens, Error *err)
{
    Reader in = reader_of(pattern->text, pattern->length);
    bool is_quoted = false;
    while (!reader_done(&in)) {
        char c = *in.at;
        DateToken *token = &tokens[pattern->count];
        if (ascii_is_letter(c) && !is_quoted) {
            if (!take_letters(&in, token))
                return refuse_letter(pattern, c, err);
        } else if (reader_take(&in, '\'') && reader_peek(&in) != '\'') {
            is_quoted = !is_quoted;
            continue;
        } else {
            *token = (DateToken){ DATE_LITERAL, PART_COUNT, in.at++, 1, 0 };
        }
        /* In yyyyMMdd, only the count of letters says where the year ends. */
        if (pattern->count++ > 0 && is_numeric(token) && is_year(token - 1))
            token[-1].most_digits = token[-1].length;
    }
    return true;
}

bool date_pattern_compile(const char *text, size_t length, Arena *arena, DatePattern *pattern,
                          Error *err)
{
    if (length == 0)
        return error_run(err, "the date pattern is empty");
    if (length > LONGEST_DATE_PATTERN)
        return error_run(err, "a date pattern is longer than the limit of %d bytes",
                         LONGEST_DATE_PATTERN);
    DateToken *tokens = ARENA_ARRAY(arena, DateToken, length);
    int64_t today = floor_divide(datetime_clock_millis(), DAY_MILLIS);
    *pattern = (DatePattern){ .text = arena_text(arena, text, length),
                              .length = length,
                              .tokens = tokens,
                              .first_short_year = calendar_date(today).year - 80 };
    if (!tokens || !pattern->text)
        return error_no_memory(err);
    return split_tokens(pattern, tokens, err);
}

/* ---- Printing ---- */

/* tzdata has abbreviations alone, and some are shared, so the offset tells those apart. */
static const char *long_zone_name(const ZoneClock *clock)
{
    static const struct {
        const char *abbreviation;
        int minutes;
        const char *name;
    } names[] = {
        { "UTC", 0, "Coordinated Universal Time" },
        { "GMT", 0, "Greenwich Mean Time" },
        { "BST", 60, "British Summer Time" },
        { "WET", 0, "Western European Time" },
        { "WEST", 60, "Western European Summer Time" },
        { "CET", 60, "Central European Time" },
        { "CEST", 120, "Central European Summer Time" },
        { "EET", 120, "Eastern European Time" },
        { "EEST", 180, "Eastern European Summer Time" },
        { "MSK", 180, "Moscow Standard Time" },
        { "IST", 330, "India Standard Time" },
        { "CST", 480, "China Standard Time" },
        { "JST", 540, "Japan Standard Time" },
        { "KST", 540, "Korea Standard Time" },
        { "NZST", 720, "New Zealand Standard Time" },
        { "NZDT", 780, "New Zealand Daylight Time" },
        { "AST", -240, "Atlantic Standard Time" },
        { "ADT", -180, "Atlantic Daylight Time" },
        { "EST", -300, "Eastern Standard Time" },
        { "EDT", -240, "Eastern Daylight Time" },
        { "CST", -360, "Central Standard Time" },
        { "CDT", -300, "Central Daylight Time" },
        { "MST", -420, "Mountain Standard Time" },
        { "MDT", -360, "Mountain Daylight Time" },
        { "PST", -480, "Pacific Standard Time" },
        { "PDT", -420, "Pacific Daylight Time" },
        { "AKST", -540, "Alaska Standard Time" },
        { "AKDT", -480, "Alaska Daylight Time" },
        { "HST", -600, "Hawaii Standard Time" },
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (60 * names[i].minutes == clock->offset &&
            strcmp(names[i].abbreviation, clock->abbreviation) == 0)
            return names[i].name;
    }
    return NULL;
}

/* A zone with no name to show is shown by its offset. */
static void print_zone(const DateToken *token, Value datetime, Buffer *out)
{
    ZoneClock clock = zone_clock(datetime.zone, datetime.as.integer);
    const char *name = zone_name(datetime.zone);
    if (!name && clock.offset == 0) {
        clock = (ZoneClock){ .abbreviation = "UTC" };
        name = clock.abbreviation;
    }
    if (token->kind == DATE_ZONE_NAME)
        name = token->length > SHORT_NAME_LENGTH ? long_zone_name(&clock) : clock.abbreviation;
    if (name && ascii_is_letter(name[0]))
        buffer_add_text(out, name);
    else
        datetime_print_offset(out, clock.offset);
}

static void print_offset(const DateToken *token, int32_t offset, Buffer *out)
{
    buffer_add_byte(out, offset < 0 ? '-' : '+');
    datetime_print_padded(out, abs(offset) / 3600, 2);
    if (token->length > 1)
        buffer_add_byte(out, ':');
    datetime_print_padded(out, abs(offset) / 60 % 60, 2);
}

static void print_name(const DateToken *token, int64_t number, Buffer *out)
{
    const DatePartRange *range = &date_part_ranges[token->part];
    const char *name = range->names[number - range->least];
    buffer_add(out, name,
               token->length > SHORT_NAME_LENGTH ? strlen(name) : strnlen(name, SHORT_NAME_LENGTH));
}

static void print_fraction(const DateToken *token, int64_t millis, Buffer *out)
{
    for (size_t i = 0; i < token->length; i++) {
        buffer_add_byte(out, (char)('0' + millis / 100));
        millis = millis % 100 * 10;
    }
}

void date_pattern_print(const DatePattern *pattern, Value datetime, Buffer *out)
{
    LocalTime local = datetime_local(datetime);
    for (size_t i = 0; i < pattern->count; i++) {
        const DateToken *token = &pattern->tokens[i];
        int64_t number = token->part < PART_COUNT ? local_time_part(local, token->part) : 0;
        switch (token->kind) {
        case DATE_LITERAL:
            buffer_add_byte(out, *token->text);
            break;
        case DATE_NUMBER:
            datetime_print_padded(out, number, token->length);
            break;
        case DATE_SHORT_YEAR:
            datetime_print_padded(out, llabs(number) % 100, 2);
            break;
        case DATE_NAME:
            print_name(token, number, out);
            break;
        case DATE_FRACTION:
            print_fraction(token, number, out);
            break;
        case DATE_OFFSET:
            print_offset(token, datetime.zone.offset, out);
            break;
        default:
            print_zone(token, datetime, out);
        }
    }
}
