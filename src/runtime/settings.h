/* settings.h - what the command line and SET have chosen.
 * The interpreter changes them between jobs; during a job all threads read them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Property {
    const char *key;
    const char *value;
} Property;

typedef struct Settings {
    size_t threads;
    size_t memory;        /* The budget, in bytes. */
    size_t batch_rows;    /* At most BATCH_ROWS; tests make it tiny. */
    size_t stress;        /* If not 0, for tests: see settings_piece_size. */
    const char *temp_dir; /* For spill files. */
    bool strict;          /* Bad data is an error rather than a null. */
    bool only_checks;     /* No row will be read, so a check may be stricter than a run. */
    bool limits_bad_rows;
    size_t max_bad_rows;
    const char *required_glob; /* A {...} of which each member must match a file; or NULL. */
    bool rewrite;              /* Whether plans are optimised. */
    bool overwrite;            /* A finished output folder may be replaced. */
    bool stop_on_failure;      /* One failed STORE ends the others. */
    Property *path_maps;       /* From prefix to prefix. */
    size_t path_map_count;
    Property *properties; /* From SET, -D and -P, oldest first. */
    size_t property_count;
} Settings;

enum {
    BATCH_ROWS = 1024, /* With 256, group-few and join-group took 1.03 times as long. */
    MOST_THREADS = 1024,
    SMALLEST_MEMORY = 16 << 20,
};

/* All the cores and half of the memory that this process is allowed, and $TMPDIR or a disk. */
Settings settings_default(void);

/* The size of a slice, a sorted run or the like. Under --stress it is a few bytes, so that a small
 * input takes the paths of a large one. */
static inline size_t settings_piece_size(const Settings *settings, size_t usual)
{
    return settings->stress && settings->stress < usual ? settings->stress : usual;
}

/* The newest value of a property, or NULL. */
const char *settings_property(const Settings *settings, const char *key);
bool property_is(const Settings *settings, const char *key, const char *value); /* In any case. */
