/* zone.h - time zones: fixed offsets, and the named zones of the system's tzdata.
 * A named zone is read when it is first asked for, and keeps its number for the life of the
 * process. Safe on all threads. */
#pragma once

#include "base/error.h"
#include "runtime/settings.h"
#include "value/reader.h"
#include "value/time/zone_rules.h"
#include "value/value.h"

typedef TrZone Zone; /* Zeroed, it is UTC. */

#define DEFAULT_ZONE_PROPERTY "pig.datetime.default.tz"

static inline bool zone_name_may_hold(char c)
{
    return ascii_is_letter(c) || ascii_is_digit(c) || c == '_' || c == '-' || c == '+' || c == '/';
}

/* Takes "UTC", an offset such as "-05:00", or a name such as "Asia/Tokyo". */
bool zone_find(const char *name, size_t length, Zone *zone, Error *err);

/* The one that DEFAULT_ZONE_PROPERTY names, or else the TZ variable as Java reads it, or else the
 * system. A name that is unknown fails. */
bool zone_default(const Settings *settings, Zone *zone, Error *err);

/* Takes Z, or a sign and hh, hhmm, hh:mm, hhmmss or hh:mm:ss. */
bool zone_take_offset(Reader *in, Zone *zone);

const char *zone_name(Zone zone); /* NULL for a fixed offset. */

/* A fixed offset has an empty abbreviation. */
ZoneClock zone_clock(Zone zone, int64_t millis);

/* Finds the instant at which the zone's clocks show `local`; of two, the earlier. When they skip
 * that time, the result is false and the instant is as if they had not yet changed. */
bool zone_instant(Zone zone, int64_t local, int64_t *millis);
