/* calendar.h - the Gregorian calendar, carried back through a year 0, and ISO's weeks.
 * A day is a count from 1970-01-01. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SECOND_MILLIS INT64_C(1000)
#define MINUTE_MILLIS (60 * SECOND_MILLIS)
#define HOUR_MILLIS (60 * MINUTE_MILLIS)
#define DAY_MILLIS (24 * HOUR_MILLIS)
#define DAY_SECONDS INT64_C(86400)

typedef struct Date {
    int64_t year;
    int64_t month; /* From 1. */
    int64_t day;   /* From 1. */
} Date;

typedef struct WeekDate {
    int64_t year; /* The one that holds the week's Thursday. */
    int64_t week;
    int64_t weekday; /* Monday is 1. */
} WeekDate;

/* The divisor is positive. */
static inline int64_t floor_divide(int64_t number, int64_t divisor)
{
    return number / divisor - (number % divisor < 0);
}

static inline int64_t floor_modulo(int64_t number, int64_t divisor)
{
    return number % divisor + (number % divisor < 0 ? divisor : 0);
}

int64_t calendar_month_length(int64_t year, int64_t month);
int64_t calendar_weekday(int64_t day);
Date calendar_date(int64_t day);
WeekDate calendar_week_date(int64_t day);
int64_t calendar_day(Date date); /* Its day of the month may run over. */

/* These check their parts, and are false for a day that does not exist. */
bool calendar_find_date(Date date, int64_t *day);
bool calendar_find_week_date(WeekDate date, int64_t *day);
bool calendar_find_day_of_year(int64_t year, int64_t number, int64_t *day);
