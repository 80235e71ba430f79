/* datetime_iso.c - datetimes and periods in the text of ISO 8601. */
#include "value/number/number.h"
#include "value/time/datetime.h"

#include <stdlib.h>

/* ---- Printing ---- */

void datetime_print_padded(Buffer *out, int64_t number, size_t least_digits)
{
    char digits[NUMBER_ROOM];
    size_t count = number_print_long(digits, llabs(number));
    if (number < 0)
        buffer_add_byte(out, '-');
    for (size_t i = count; i < least_digits; i++)
        buffer_add_byte(out, '0');
    buffer_add(out, digits, count);
}

static void print_pair(Buffer *out, char before, int64_t number)
{
    char text[] = { before, (char)('0' + number / 10), (char)('0' + number % 10) };
    buffer_add(out, text, sizeof text);
}

void datetime_print_offset(Buffer *out, int32_t offset)
{
    int seconds = abs(offset);
    print_pair(out, offset < 0 ? '-' : '+', seconds / 3600);
    print_pair(out, ':', seconds / 60 % 60);
    if (seconds % 60)
        print_pair(out, ':', seconds % 60);
}

void datetime_print(Buffer *out, Value datetime)
{
    LocalTime local = datetime_local(datetime);
    Date date = calendar_date(local.day);
    datetime_print_padded(out, date.year, 4);
    print_pair(out, '-', date.month);
    print_pair(out, '-', date.day);
    print_pair(out, 'T', local_time_part(local, PART_HOUR));
    print_pair(out, ':', local_time_part(local, PART_MINUTE));
    print_pair(out, ':', local_time_part(local, PART_SECOND));
    buffer_add_byte(out, '.');
    datetime_print_padded(out, local_time_part(local, PART_MILLISECOND), 3);
    if (datetime.zone.offset == 0)
        buffer_add_byte(out, 'Z');
    else
        datetime_print_offset(out, datetime.zone.offset);
}

/* ---- Reading datetimes ---- */

static DateFault fault_unless(bool exists)
{
    return exists ? DATE_FINE : DATE_IMPOSSIBLE;
}

/* False when the hyphen is there but the number is not. */
static bool read_optional_part(Reader *in, size_t most_digits, int64_t *number)
{
    return !reader_take(in, '-') || reader_take_digits(in, most_digits, number);
}

/* Digits with no sign or hyphen: eight are a day, and up to four a year. Any other count is more
 * likely a month or a timestamp than a year so far away. */
static DateFault read_bare_digits(int64_t number, size_t digits, int64_t *day)
{
    if (digits == strlen("yyyyMMdd"))
        return fault_unless(
            calendar_find_date((Date){ number / 10000, number / 100 % 100, number % 100 }, day));
    return digits > strlen("yyyy") ? DATE_MALFORMED
                                   : fault_unless(calendar_find_date((Date){ number, 1, 1 }, day));
}

static DateFault read_date(Reader *in, int64_t *day)
{
    Date date = { .month = 1, .day = 1 };
    const char *start = in->at;
    if (!reader_take_signed(in, 9, &date.year))
        return DATE_MALFORMED;
    if (!reader_take(in, '-'))
        return ascii_is_digit(*start) ? read_bare_digits(date.year, (size_t)(in->at - start), day)
                                      : fault_unless(calendar_find_date(date, day));
    if (reader_take(in, 'W')) {
        WeekDate week = { .year = date.year, .weekday = 1 };
        if (!reader_take_digits(in, 2, &week.week) || !read_optional_part(in, 1, &week.weekday))
            return DATE_MALFORMED;
        return fault_unless(calendar_find_week_date(week, day));
    }
    size_t digits = reader_take_digits(in, 3, &date.month);
    if (digits == 3)
        return fault_unless(calendar_find_day_of_year(date.year, date.month, day));
    if (digits == 0 || !read_optional_part(in, 2, &date.day))
        return DATE_MALFORMED;
    return fault_unless(calendar_find_date(date, day));
}

static bool take_point(Reader *in)
{
    return reader_take(in, '.') || reader_take(in, ',');
}

/* Colons part the units, unless it is written hhmm or hhmmss. The last may have a fraction. */
static DateFault read_time(Reader *in, int64_t *millis)
{
    Reader ahead = *in;
    int64_t ignored;
    size_t digits = reader_take_digits(&ahead, SIZE_MAX, &ignored);
    bool is_basic = digits == strlen("hhmm") || digits == strlen("hhmmss");
    for (int64_t unit = HOUR_MILLIS;; unit /= 60) {
        int64_t number;
        if (!reader_take_digits(in, 2, &number))
            return DATE_MALFORMED;
        if (number >= (unit == HOUR_MILLIS ? 24 : 60))
            return DATE_IMPOSSIBLE;
        *millis += number * unit;
        if (take_point(in)) {
            if (!reader_take_fraction(in, SIZE_MAX, unit, &number))
                return DATE_MALFORMED;
            *millis += number;
            return DATE_FINE;
        }
        if (unit == SECOND_MILLIS || !(is_basic ? in->at < ahead.at : reader_take(in, ':')))
            return DATE_FINE;
    }
}

DateFault datetime_parse_iso(const char *text, size_t length, Zone zone, Value *datetime)
{
    Reader in = reader_of(text, length);
    LocalTime local = { 0 };
    DateFault fault = read_date(&in, &local.day);
    if (!fault && (reader_take(&in, 'T') || reader_take(&in, ' '))) {
        if (ascii_is_digit(reader_peek(&in)))
            fault = read_time(&in, &local.millis);
        if (!fault && !reader_done(&in) && !zone_take_offset(&in, &zone))
            fault = DATE_MALFORMED;
    }
    if (fault)
        return fault;
    return reader_done(&in) ? datetime_from_local(local, zone, datetime) : DATE_MALFORMED;
}

Value datetime_parse(Context *context, const char *text, size_t length)
{
    Zone zone;
    Value datetime = tr_null();
    if (!zone_default(context->workspace->settings, &zone, &context->error) ||
        datetime_parse_iso(text, length, zone, &datetime) != DATE_FINE)
        return tr_null();
    return datetime;
}

/* ---- Reading periods ---- */

/* Takes a number and its unit's letter if both are next; else the amount is zero. Seconds come back
 * as milliseconds. */
static int64_t take_amount(Reader *in, char letter)
{
    Reader ahead = *in;
    int sign = reader_take_sign(&ahead);
    int64_t amount;
    int64_t millis = 0;
    if (!reader_take_digits(&ahead, SIZE_MAX, &amount) || amount > INT32_MAX)
        return 0;
    if (letter == 'S' && take_point(&ahead))
        reader_take_fraction(&ahead, SIZE_MAX, SECOND_MILLIS, &millis);
    if (!reader_take(&ahead, letter))
        return 0;
    *in = ahead;
    return sign * (letter == 'S' ? amount * SECOND_MILLIS + millis : amount);
}

bool period_parse(const char *text, size_t length, Period *period)
{
    Reader in = reader_of(text, length);
    if (!reader_take(&in, 'P'))
        return false;
    period->years = take_amount(&in, 'Y');
    period->months = take_amount(&in, 'M');
    period->weeks = take_amount(&in, 'W');
    period->days = take_amount(&in, 'D');
    period->millis = 0;
    if (reader_left(&in) > 1 && reader_take(&in, 'T')) {
        period->millis += take_amount(&in, 'H') * HOUR_MILLIS;
        period->millis += take_amount(&in, 'M') * MINUTE_MILLIS;
        period->millis += take_amount(&in, 'S');
    }
    return reader_done(&in);
}
