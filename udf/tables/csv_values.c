#include "csv_values.h"

#include <math.h>
#include <strings.h>

enum {
    DATE_STYLES = STYLE_BIT(STYLE_ISO) | STYLE_BIT(STYLE_DAY_FIRST) | STYLE_BIT(STYLE_MONTH_FIRST),
    MOST_DOUBLE_DIGITS = 17,
    FEWEST_PHONE_DIGITS = 7,
    LONGEST_FORMATTED = 96,
    LONGEST_UNIT = 6,
    LONGEST_TIME = 32,
};

TrType style_type(Style style)
{
    static const TrType types[] = { TR_DATETIME, TR_BOOLEAN,  TR_LONG,     TR_DOUBLE, TR_DOUBLE,
                                    TR_LONG,     TR_LONG,     TR_DOUBLE,   TR_DOUBLE, TR_DATETIME,
                                    TR_DATETIME, TR_DATETIME, TR_CHARARRAY };
    return types[style];
}

bool value_trim_to_null(const Spelling *spelling, TrValue *text)
{
    const char *at = text->as.text;
    const char *end = at + text->length;
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    while (at < end && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    *text = text_between(at, end);
    if (at == end || (spelling->null && text_is(*text, spelling->null)))
        return true;
    return !is_digit(*at) && (text_is(*text, "NA") || text_is(*text, "N/A") ||
                              text_is(*text, "NULL") || text_is(*text, "\\N"));
}

static TrValue read_boolean(TrValue text)
{
    bool truth = text.length == 4 && strncasecmp(text.as.text, "true", 4) == 0;
    bool falsehood = text.length == 5 && strncasecmp(text.as.text, "false", 5) == 0;
    return truth || falsehood ? tr_boolean(truth) : tr_null();
}

/* ---- Numbers ---- */

/* As Trotter, R and Python write them. */
static TrValue read_special(TrValue text)
{
    if (text_is(text, "NaN") || text_is(text, "nan"))
        return tr_double(NAN);
    bool negative = text.as.text[0] == '-';
    text = tr_slice(text, negative, text.length);
    bool infinite = text_is(text, "Infinity") || text_is(text, "Inf") || text_is(text, "inf");
    return infinite ? tr_double(negative ? -INFINITY : INFINITY) : tr_null();
}

static size_t significant_digits(TrValue text)
{
    size_t seen = 0;
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) {
        char byte = text.as.text[i];
        seen += is_digit(byte) && (seen > 0 || byte != '0');
        count = is_digit(byte) && byte != '0' ? seen : count;
    }
    return count;
}

static inline bool fits_double(TrCall *call, TrValue text, const Number *number)
{
    if (number->has_exponent || number->count > 300) {
        double real = number_to_double(call, text, number).as.real;
        return isfinite(real) && (real != 0 || number->digits == 0);
    }
    if (!number->point)
        return number->count <= 19 && number->digits <= UINT64_C(1) << 53;
    return number->count <= MOST_DOUBLE_DIGITS || significant_digits(text) <= MOST_DOUBLE_DIGITS;
}

/* Leading zeros make a code, and a plus before many digits a telephone number. */
static inline bool is_code(TrValue text, const Number *number)
{
    char first = text.as.text[0];
    return (number->whole > 1 && text.as.text[!is_digit(first)] == '0') ||
           (first == '+' && !number->point && number->count >= FEWEST_PHONE_DIGITS);
}

/* Those of a number whose mark, if it has one, is the decimal mark. */
static inline unsigned plain_styles(TrCall *call, TrValue text, const Number *number,
                                    unsigned *traits)
{
    const unsigned longs =
        STYLE_BIT(STYLE_LONG) | STYLE_BIT(STYLE_LONG_POINT) | STYLE_BIT(STYLE_LONG_COMMA);
    unsigned styles = (number_is_long(number) ? longs : 0) |
                      (fits_double(call, text, number) ? NUMBER_STYLES & ~longs : 0);
    if (styles && !is_code(text, number))
        return styles;
    *traits |= HAS_CODE;
    return 0;
}

static unsigned formatted_styles(TrCall *call, TrValue text, char decimal, unsigned *traits)
{
    char room[LONGEST_FORMATTED];
    Number number;
    if (text.length > sizeof room || !number_unformat(&text, decimal, room, traits) ||
        !number_scan(text, &number))
        return 0;
    return plain_styles(call, text, &number, traits) & FORMATTED_STYLES &
           (decimal == '.' ? POINT_STYLES : COMMA_STYLES);
}

/* Takes off a space and a short word with no digit, if the text ends so. */
static bool take_unit(TrValue *text)
{
    for (size_t at = text->length;
         at-- > 1 && text->length - at <= LONGEST_UNIT + 1 && !is_digit(text->as.text[at]);) {
        if (text->as.text[at] == ' ') {
            text->length = (uint32_t)at;
            return true;
        }
    }
    return false;
}

static unsigned any_formatted_styles(TrCall *call, TrValue text, unsigned *traits)
{
    return formatted_styles(call, text, '.', traits) | formatted_styles(call, text, ',', traits);
}

static unsigned number_styles(TrCall *call, TrValue text, unsigned *traits)
{
    Number number;
    if (!number_scan(text, &number)) {
        if (read_special(text).type != TR_NULL)
            return STYLE_BIT(STYLE_POINT) | STYLE_BIT(STYLE_COMMA) | STYLE_BIT(STYLE_DOUBLE_POINT) |
                   STYLE_BIT(STYLE_DOUBLE_COMMA);
        unsigned styles = any_formatted_styles(call, text, traits);
        if (!styles && take_unit(&text) && (styles = any_formatted_styles(call, text, traits)))
            *traits |= HAS_UNIT;
        return styles;
    }
    unsigned styles = plain_styles(call, text, &number, traits);
    *traits |= number.point ? HAS_MARK : HAS_BARE;
    if (!number.point)
        return styles;
    styles &= number.point == '.' ? POINT_STYLES : COMMA_STYLES;
    if (number.count == number.whole + 3 && number.whole <= 3 && !number.has_exponent) {
        unsigned grouped = formatted_styles(call, text, number.point == '.' ? ',' : '.', traits);
        if (grouped)
            return styles | grouped;
    }
    *traits |= HAS_QUANTITY;
    return styles;
}

static TrValue read_number(TrCall *call, TrValue text, Style style)
{
    Number number;
    if (!number_scan(text, &number))
        return style == STYLE_LONG ? tr_null() : read_special(text);
    if (is_code(text, &number))
        return tr_null();
    if (style == STYLE_LONG)
        return number_is_long(&number) ? number_to_long(&number) : tr_null();
    if (number.point == (style == STYLE_POINT ? ',' : '.') || !fits_double(call, text, &number))
        return tr_null();
    return number_to_double(call, text, &number);
}

static TrValue read_formatted(TrCall *call, TrValue text, Style style)
{
    char room[LONGEST_FORMATTED];
    unsigned traits = 0;
    bool is_long = style_type(style) == TR_LONG;
    if (text.length <= sizeof room && number_unformat(&text, style_decimal(style), room, &traits))
        return traits & HAS_SIGNS ? tr_null()
                                  : read_number(call, text, is_long ? STYLE_LONG : STYLE_POINT);
    return is_long
               ? tr_null()
               : read_number(call, text, style_decimal(style) == '.' ? STYLE_POINT : STYLE_COMMA);
}

/* ---- Dates ---- */

typedef struct Cursor {
    const char *at;
    const char *end;
} Cursor;

/* Three numbers, and perhaps a time. */
typedef struct DateText {
    int parts[3];
    bool year_first;
    int hour;
    Cursor time; /* What follows the hour. */
} DateText;

static bool take(Cursor *in, char byte)
{
    bool taken = in->at < in->end && *in->at == byte;
    in->at += taken;
    return taken;
}

/* -1 if there are too few digits. */
static int take_number(Cursor *in, int fewest, int most)
{
    int number = 0;
    int count = 0;
    for (; count < most && in->at < in->end && is_digit(*in->at); count++)
        number = 10 * number + *in->at++ - '0';
    return count < fewest ? -1 : number;
}

static bool take_pair_below(Cursor *in, int limit)
{
    int number = take_number(in, 2, 2);
    return number >= 0 && number < limit;
}

static bool is_rest_of_time(Cursor in)
{
    if (in.end - in.at > LONGEST_TIME || !take(&in, ':') || !take_pair_below(&in, 60))
        return false;
    if (take(&in, ':') &&
        (!take_pair_below(&in, 60) || (take(&in, '.') && take_number(&in, 1, 9) < 0)))
        return false;
    if (!take(&in, '+') && !take(&in, '-'))
        take(&in, 'Z');
    else if (!take_pair_below(&in, 24) ||
             ((take(&in, ':') || in.at < in.end) && !take_pair_below(&in, 60)))
        return false;
    return in.at == in.end;
}

/* In English, whole or as three letters. 0 if there is none. */
static int take_month(Cursor *in)
{
    static const char *const names[] = { "january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december" };
    size_t length = 0;
    while (in->at + length < in->end && (in->at[length] | 0x20) >= 'a' &&
           (in->at[length] | 0x20) <= 'z')
        length++;
    for (int i = 0; length >= 3 && i < 12; i++) {
        if ((length == 3 || length == strlen(names[i])) &&
            strncasecmp(in->at, names[i], length) == 0) {
            in->at += length;
            return i + 1;
        }
    }
    return 0;
}

/* As in 25 Mar 2024, 25-Mar-2024 or March 25, 2024. The parts are put in ISO's order. */
static bool take_named_day(Cursor *in, DateText *date)
{
    int month = take_month(in);
    if (month && !take(in, ' '))
        return false;
    int day = take_number(in, 1, 2);
    if (month)
        take(in, ',');
    else if ((!take(in, ' ') && !take(in, '-')) || !(month = take_month(in)))
        return false;
    if (!take(in, ' ') && !take(in, '-'))
        return false;
    *date = (DateText){ { take_number(in, 4, 4), month, day }, .year_first = true };
    return true;
}

static bool take_numbered_day(Cursor *in, DateText *date)
{
    const char *start = in->at;
    *date = (DateText){ .parts[0] = take_number(in, 1, 4) };
    ptrdiff_t digits = in->at - start;
    if (digits == 0 || digits == 3 || in->at == in->end)
        return false;
    date->year_first = digits == 4;
    char mark = *in->at++;
    date->parts[1] = take_number(in, 1, 2);
    if ((mark != '-' && mark != '/' && mark != '.') || !take(in, mark))
        return false;
    date->parts[2] = date->year_first ? take_number(in, 1, 2) : take_number(in, 4, 4);
    return true;
}

static bool scan_date(TrValue text, DateText *date)
{
    Cursor in = { text.as.text, text.as.text + text.length };
    if (!take_numbered_day(&in, date)) {
        in.at = text.as.text;
        if (!take_named_day(&in, date))
            return false;
    }
    if (in.at == in.end)
        return true;
    if (!take(&in, 'T') && !take(&in, ' '))
        return false;
    date->hour = take_number(&in, 1, 2);
    date->time = in;
    return date->hour >= 0 && date->hour < 24 && is_rest_of_time(in);
}

typedef struct Day {
    int year, month, day;
} Day;

/* False if there is no such day. A date that starts with its year fits every style. */
static bool find_day(const DateText *date, Style style, Day *day)
{
    static const int lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    const int *parts = date->parts;
    *day = date->year_first           ? (Day){ parts[0], parts[1], parts[2] }
           : style == STYLE_DAY_FIRST ? (Day){ parts[2], parts[1], parts[0] }
                                      : (Day){ parts[2], parts[0], parts[1] };
    if ((style == STYLE_ISO && !date->year_first) || day->year < 0 || day->month < 1 ||
        day->month > 12 || day->day < 1)
        return false;
    bool is_leap = day->year % 4 == 0 && (day->year % 100 != 0 || day->year % 400 == 0);
    return day->day <= lengths[day->month - 1] + (day->month == 2 && is_leap);
}

static unsigned date_styles(TrValue text)
{
    DateText date;
    Day day;
    unsigned styles = 0;
    bool scanned = scan_date(text, &date);
    for (Style style = STYLE_ISO; scanned && style <= STYLE_MONTH_FIRST; style++)
        styles |= find_day(&date, style, &day) ? STYLE_BIT(style) : 0;
    return styles;
}

static void put_pair(char *out, int number)
{
    out[0] = (char)('0' + number / 10);
    out[1] = (char)('0' + number % 10);
}

/* Respells it in ISO 8601 for a cast, which knows the default zone. */
static TrValue read_date(TrCall *call, TrValue text, Style style)
{
    DateText date;
    Day day;
    if (!scan_date(text, &date) || !find_day(&date, style, &day))
        return tr_null();
    char iso[16 + LONGEST_TIME] = "yyyy-MM-ddTHH";
    put_pair(iso, day.year / 100);
    put_pair(iso + 2, day.year % 100);
    put_pair(iso + 5, day.month);
    put_pair(iso + 8, day.day);
    put_pair(iso + 11, date.hour);
    size_t length = 10;
    if (date.time.at) {
        length = 13 + (size_t)(date.time.end - date.time.at);
        memcpy(iso + 13, date.time.at, length - 13);
    }
    return tr_cast(call, text_between(iso, iso + length), TR_DATETIME);
}

static TrValue read_by_pattern(TrCall *call, const Spelling *spelling, TrValue text)
{
    return tr_attempt(call, "ToDate", "chararray, chararray", (TrValue[]){ text, spelling->date },
                      "a value did not fit the option 'date'");
}

/* ---- Any value ---- */

unsigned value_styles(TrCall *call, const Spelling *spelling, TrValue text, unsigned styles,
                      unsigned *traits)
{
    unsigned fitting = styles & NUMBER_STYLES ? number_styles(call, text, traits) : 0;
    if (styles & DATE_STYLES)
        fitting |= date_styles(text);
    if ((styles & STYLE_BIT(STYLE_BOOLEAN)) && read_boolean(text).type != TR_NULL)
        fitting |= STYLE_BIT(STYLE_BOOLEAN);
    if ((styles & STYLE_BIT(STYLE_PATTERN)) &&
        read_by_pattern(call, spelling, text).type != TR_NULL)
        fitting |= STYLE_BIT(STYLE_PATTERN);
    return styles & fitting;
}

TrValue value_read(TrCall *call, const Spelling *spelling, TrValue text, Style style)
{
    if (style == STYLE_PATTERN)
        return read_by_pattern(call, spelling, text);
    if (style == STYLE_BOOLEAN)
        return read_boolean(text);
    if (style <= STYLE_COMMA)
        return read_number(call, text, style);
    if (style <= STYLE_DOUBLE_COMMA)
        return read_formatted(call, text, style);
    return style == STYLE_TEXT ? text : read_date(call, text, style);
}
