/* calendar.c - years are counted from March here, which puts the leap day last and gives the months
 * lengths that repeat every five, in 153 days. */
#include "value/time/calendar.h"

enum {
    DAYS_BEFORE_1970 = 719468, /* From 1 March of the year 0. */
    DAYS_IN_400_YEARS = 146097,
};

int64_t calendar_month_length(int64_t year, int64_t month)
{
    static const uint8_t lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + (month == 2 && is_leap);
}

int64_t calendar_weekday(int64_t day)
{
    return floor_modulo(day + 3, 7) + 1;
}

static int64_t first_of_march(int64_t year)
{
    return 365 * year + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400) -
           DAYS_BEFORE_1970;
}

int64_t calendar_day(Date date)
{
    int64_t months = (date.month + 9) % 12;
    return first_of_march(date.year - (date.month <= 2)) + (153 * months + 2) / 5 + date.day - 1;
}

Date calendar_date(int64_t day)
{
    /* The mean length of a year gives the right one or the one after. */
    int64_t year = floor_divide((day + DAYS_BEFORE_1970 + 2) * 400, DAYS_IN_400_YEARS);
    if (first_of_march(year) > day)
        year--;
    int64_t days = day - first_of_march(year);
    int64_t months = (5 * days + 2) / 153;
    return (Date){ year + (months >= 10), (months + 2) % 12 + 1,
                   days - (153 * months + 2) / 5 + 1 };
}

static int64_t first_monday(int64_t week_year)
{
    int64_t fourth = calendar_day((Date){ week_year, 1, 4 });
    return fourth - (calendar_weekday(fourth) - 1);
}

WeekDate calendar_week_date(int64_t day)
{
    int64_t weekday = calendar_weekday(day);
    int64_t year = calendar_date(day - weekday + 4).year;
    return (WeekDate){ year, (day - first_monday(year)) / 7 + 1, weekday };
}

bool calendar_find_date(Date date, int64_t *day)
{
    if (date.month < 1 || date.month > 12 || date.day < 1 ||
        date.day > calendar_month_length(date.year, date.month))
        return false;
    *day = calendar_day(date);
    return true;
}

bool calendar_find_week_date(WeekDate date, int64_t *day)
{
    *day = first_monday(date.year) + 7 * (date.week - 1) + date.weekday - 1;
    return date.week >= 1 && date.weekday >= 1 && date.weekday <= 7 &&
           *day < first_monday(date.year + 1);
}

bool calendar_find_day_of_year(int64_t year, int64_t number, int64_t *day)
{
    *day = calendar_day((Date){ year, 1, number });
    return number >= 1 && *day <= calendar_day((Date){ year, 12, 31 });
}
