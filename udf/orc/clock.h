/* clock.h - turns a stripe's timestamps into what the writer's clock read. */
#pragma once

#include "stream.h"

enum {
    CLOCK_DAYS = 64
};

/* Zeroed, it is UTC. */
typedef struct Clock {
    TrValue epoch; /* When 2015 began in the writer's zone, as a datetime in it; null for UTC. */
    struct ClockDay {
        bool known;
        int64_t day;
        int32_t first; /* The zone's offsets at the day's start and end. */
        int32_t last;
    } days[CLOCK_DAYS];
} Clock;

bool clock_open(Clock *clock, Input *input, Message zone);
/* A datetime in UTC, from the two numbers that the file has. */
TrValue clock_reading(Clock *clock, Input *input, int64_t seconds, int64_t coded_nanos);
