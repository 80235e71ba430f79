/* zone_names.h - the other names that a time zone goes by. Private to zone.c. */
#pragma once

#include "value/reader.h"

/* The tzdata name for one of Java's three-letter IDs, such as PST; otherwise `name` itself. */
const char *zone_from_short_id(const char *name);

/* Reads one of Java's custom IDs, such as GMT+2 or GMT-05:30, as seconds east of Greenwich. */
bool zone_read_custom_id(const char *name, int *offset);

/* Looks in the text of tzdata.zi for the zone that `name` is a link to. Empty if there is none. */
Reader zone_link_target(Reader catalog, const char *name, size_t length);
