#include "value/time/zone.h"

#include "base/client.h"
#include "base/file.h"
#include "value/time/calendar.h"
#include "value/time/zone_names.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#define ZONE_FOLDER "/usr/share/zoneinfo"
#define SYSTEM_ZONE_FILE "/etc/localtime"
#define LARGEST_ZONE_FILE MIB

enum {
    LONGEST_ZONE_NAME = 100,
    MOST_ZONES = 4096, /* tzdata has some 600 names, in up to three folders. */
};

typedef struct NamedZone {
    char name[LONGEST_ZONE_NAME + 1];
    size_t name_length;
    Buffer file;
    ZoneRules rules;
} NamedZone;

/* Zone number n is zones[n - 1]. Entries are added under the lock and never change, and each is
 * complete before the count takes it in, so reading needs no lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const NamedZone *zones[MOST_ZONES];
static atomic_uint zone_count;

/* ---- Finding zones ---- */

bool zone_take_offset(Reader *in, Zone *zone)
{
    *zone = (Zone){ 0 };
    if (reader_take(in, 'Z'))
        return true;
    if (reader_peek(in) != '+' && reader_peek(in) != '-')
        return false;
    Reader ahead = *in;
    int sign = reader_take_sign(&ahead);
    int64_t number;
    if (reader_take_digits(&ahead, 2, &number) != 2 || number > 23)
        return false;
    int64_t seconds = 3600 * number;
    *in = ahead;
    bool has_colons = reader_peek(in) == ':';
    for (int unit = 60; unit > 0; unit /= 60) {
        if ((has_colons && !reader_take(&ahead, ':')) ||
            reader_take_digits(&ahead, 2, &number) != 2 || number > 59)
            break;
        seconds += unit * number;
        *in = ahead;
    }
    zone->offset = (int)(sign * seconds);
    return true;
}

static bool find_fixed(const char *name, size_t length, Zone *zone)
{
    Reader in = reader_of(name, length);
    *zone = (Zone){ 0 };
    return reader_spells(in, "UTC") || (zone_take_offset(&in, zone) && reader_done(&in));
}

static bool find_loaded(const char *name, size_t length, Zone *zone)
{
    unsigned count = atomic_load(&zone_count);
    for (unsigned i = 0; i < count; i++) {
        if (zones[i]->name_length == length && memcmp(zones[i]->name, name, length) == 0) {
            *zone = (Zone){ .id = i + 1 };
            return true;
        }
    }
    return false;
}

static const char *zone_folder(void)
{
    const char *folder = getenv("TZDIR");
    return folder && folder[0] ? folder : ZONE_FOLDER;
}

static bool unknown_zone(const char *name, size_t length, Error *err)
{
    error_run(err, "there is no time zone \"%.*s\"", (int)size_min(length, LONGEST_ZONE_NAME),
              name);
    return error_hint(
        err, "Write an offset such as '-05:00', or a name from %s such as 'America/New_York'.",
        zone_folder());
}

/* Refuses dots and leading or doubled slashes, so a name cannot leave the zone folder and each file
 * has one name. */
static bool is_zone_name(const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!zone_name_may_hold(name[i]) || (name[i] == '/' && (i == 0 || name[i - 1] == '/')))
            return false;
    }
    return length > 0 && length <= LONGEST_ZONE_NAME;
}

typedef enum Lookup {
    ZONE_FOUND,
    ZONE_ABSENT,
    ZONE_FAILED,
} Lookup;

static Lookup read_file(const char *path, Buffer *out, Error *err)
{
    if (file_load(path, LARGEST_ZONE_FILE, out))
        return ZONE_FOUND;
    if (errno == ENOENT || errno == ENOTDIR || errno == EISDIR)
        return ZONE_ABSENT;
    error_system(err, "cannot read the time zone file \"%s\"", path);
    return ZONE_FAILED;
}

static Lookup read_rules(NamedZone *named, const char *path, Error *err)
{
    if (!path)
        return zone_rules_from_posix(named->name, named->name_length, &named->rules) ? ZONE_FOUND
                                                                                     : ZONE_ABSENT;
    Lookup lookup = read_file(path, &named->file, err);
    bool is_other_file =
        lookup == ZONE_FOUND &&
        !zone_rules_from_file(named->file.bytes, named->file.length, &named->rules);
    return is_other_file ? ZONE_ABSENT : lookup;
}

static bool find_equal(const NamedZone *named, Zone *zone)
{
    const Buffer *file = &named->file;
    unsigned count = atomic_load(&zone_count);
    for (unsigned i = 0; i < count; i++) {
        if (strcmp(zones[i]->name, named->name) == 0 && zones[i]->file.length == file->length &&
            (!file->length || memcmp(zones[i]->file.bytes, file->bytes, file->length) == 0)) {
            *zone = (Zone){ .id = i + 1 };
            return true;
        }
    }
    return false;
}

/* Reads the file at `path`, or without one takes the name as a POSIX rule. Under the lock. */
static Lookup load(const char *name, size_t length, const char *path, Zone *zone, Error *err)
{
    length = size_min(length, LONGEST_ZONE_NAME);
    unsigned count = atomic_load(&zone_count);
    NamedZone *named = calloc(1, sizeof *named);
    if (!named) {
        error_no_memory(err);
        return ZONE_FAILED;
    }
    memcpy(named->name, name, length);
    named->name_length = length;
    Lookup lookup = read_rules(named, path, err);
    /* Each session reads the machine's zone anew, and must not use up a number. */
    bool is_new = lookup == ZONE_FOUND && !find_equal(named, zone);
    if (is_new && count == MOST_ZONES) {
        error_run(err, "more than the limit of %d time zones are in use", MOST_ZONES);
        lookup = ZONE_FAILED;
    }
    if (!is_new || lookup == ZONE_FAILED) {
        buffer_free(&named->file);
        free(named);
        return lookup;
    }
    zones[count] = named;
    atomic_store(&zone_count, count + 1);
    *zone = (Zone){ .id = count + 1 };
    return ZONE_FOUND;
}

/* Gives `name` the rules in the folder's `file`. */
static Lookup load_as(const char *name, size_t length, Reader file, Zone *zone, Error *err)
{
    if (!is_zone_name(file.at, reader_left(&file)))
        return ZONE_ABSENT;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%.*s", zone_folder(), (int)reader_left(&file), file.at);
    return load(name, length, path, zone, err);
}

/* Debian 13 keeps the files of old names such as US/Eastern in a package that is seldom installed,
 * but tzdata's own catalog still says what each is a link to. */
static Lookup load_link(const char *name, size_t length, Zone *zone, Error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tzdata.zi", zone_folder());
    Buffer catalog = { 0 };
    Lookup lookup = read_file(path, &catalog, err);
    if (lookup == ZONE_FOUND) {
        Reader target = zone_link_target(reader_of(catalog.bytes, catalog.length), name, length);
        lookup = load_as(name, length, target, zone, err);
    }
    buffer_free(&catalog);
    return lookup;
}

static Lookup load_from_folder(const char *name, size_t length, Zone *zone, Error *err)
{
    if (find_loaded(name, length, zone))
        return ZONE_FOUND;
    Lookup lookup = load_as(name, length, reader_of(name, length), zone, err);
    return lookup == ZONE_ABSENT && is_zone_name(name, length) ? load_link(name, length, zone, err)
                                                               : lookup;
}

bool zone_find(const char *name, size_t length, Zone *zone, Error *err)
{
    if (find_fixed(name, length, zone) || find_loaded(name, length, zone))
        return true;
    pthread_mutex_lock(&lock);
    Lookup lookup = load_from_folder(name, length, zone, err);
    pthread_mutex_unlock(&lock);
    return lookup == ZONE_FOUND || (lookup == ZONE_ABSENT && unknown_zone(name, length, err));
}

/* ---- The default zone ---- */

/* The file is usually a link into the zone folder, which gives the zone its name. */
static Lookup load_from_path(const char *path, Zone *zone, Error *err)
{
    char target[PATH_MAX] = { 0 };
    const char *name = readlink(path, target, sizeof target - 1) > 0 ? target : path;
    const char *folder = strstr(name, "zoneinfo/");
    name = folder ? folder + strlen("zoneinfo/") : name;
    return load(name, strlen(name), path, zone, err);
}

/* Java takes its own IDs first, so GMT+2 lies east of Greenwich, though as a POSIX rule it would
 * lie west. */
static Lookup load_from_variable(const char *name, Zone *zone, Error *err)
{
    int offset;
    if (name[0] == '/')
        return load_from_path(name, zone, err);
    if (strcmp(name, "UTC") == 0)
        return ZONE_FOUND;
    if (zone_read_custom_id(name, &offset)) {
        zone->offset = offset;
        return ZONE_FOUND;
    }
    if (strncmp(name, "posix/", strlen("posix/")) == 0)
        name += strlen("posix/");
    name = zone_from_short_id(name);
    Lookup lookup = load_from_folder(name, strlen(name), zone, err);
    return lookup == ZONE_ABSENT ? load(name, strlen(name), NULL, zone, err) : lookup;
}

/* A machine with no zone of its own is on UTC. `zone` starts out as that. */
static bool load_system_zone(Zone *zone, Error *err)
{
    const char *name = getenv("TZ");
    name = name ? name + (name[0] == ':') : "";
    if (!name[0] || strcmp(name, SYSTEM_ZONE_FILE) == 0)
        return load_from_path(SYSTEM_ZONE_FILE, zone, err) != ZONE_FAILED;
    Lookup lookup = load_from_variable(name, zone, err);
    if (lookup != ZONE_ABSENT)
        return lookup == ZONE_FOUND;
    error_run(err, "there is no time zone \"%.*s\"", LONGEST_ZONE_NAME, name);
    error_detail(err, "It is the value of the environment variable TZ.");
    return error_hint(
        err,
        "Set it to a name from %s such as America/New_York, or to an offset such as GMT-05:00.",
        zone_folder());
}

static bool settle_system_zone(Client *client, Error *err)
{
    Zone zone = { 0 };
    if (!load_system_zone(&zone, err))
        return false;
    bool is_utc = zone.id && zones[zone.id - 1]->rules.time_count == 0 &&
                  strcmp(zone_clock(zone, 0).abbreviation, "UTC") == 0 &&
                  zone_clock(zone, 0).offset == 0;
    client->local_zone = is_utc ? (Zone){ 0 } : zone;
    atomic_store(&client->has_local_zone, true);
    return true;
}

bool zone_default(const Settings *settings, Zone *zone, Error *err)
{
    /* The second is how PIG_OPTS gives Java its zone. */
    static const char *const keys[] = { DEFAULT_ZONE_PROPERTY, "user.timezone" };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = settings_property(settings, keys[i]);
        if (name && name[0])
            return zone_find(name, strlen(name), zone, err) ||
                   error_detail(err, "It is the value of the property %s.", keys[i]);
    }
    Client *client = client_current();
    if (!atomic_load(&client->has_local_zone)) {
        pthread_mutex_lock(&lock);
        bool settled = atomic_load(&client->has_local_zone) || settle_system_zone(client, err);
        pthread_mutex_unlock(&lock);
        if (!settled)
            return false;
    }
    *zone = client->local_zone;
    return true;
}

/* ---- Using zones ---- */

/* A number that was never given out, as a plugin might make, counts as none. */
static const NamedZone *named_zone(Zone zone)
{
    return zone.id && zone.id <= atomic_load(&zone_count) ? zones[zone.id - 1] : NULL;
}

const char *zone_name(Zone zone)
{
    const NamedZone *named = named_zone(zone);
    return named ? named->name : NULL;
}

ZoneClock zone_clock(Zone zone, int64_t millis)
{
    const NamedZone *named = named_zone(zone);
    return named ? zone_rules_clock(&named->rules, millis) : (ZoneClock){ .offset = zone.offset };
}

bool zone_instant(Zone zone, int64_t local, int64_t *millis)
{
    /* Offsets are under a day, so probing a day to either side finds every candidate offset. */
    for (int64_t days = -1; days <= 1; days++) {
        int32_t offset = zone_clock(zone, local + days * DAY_MILLIS).offset;
        int64_t instant = local - offset * SECOND_MILLIS;
        bool is_shown = zone_clock(zone, instant).offset == offset;
        if (is_shown || days < 0)
            *millis = instant;
        if (is_shown)
            return true;
    }
    return false;
}
