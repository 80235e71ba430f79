/* machine.h - what the machine, its cgroups and `ulimit` leave for this process. */
#pragma once

#include <stddef.h>

typedef struct Allowance {
    size_t cores;
    size_t memory; /* In bytes. */
} Allowance;

Allowance machine_allowance(void);

/* The tightest limits of the groups, given as in /proc/self/cgroup, and of their ancestors. `root`
 * is where they are mounted. SIZE_MAX stands for no limit; part of a core counts as one. */
Allowance cgroup_allowance(const char *groups, const char *root);

/* The lower of `ulimit -v` and `ulimit -d`, in bytes, or SIZE_MAX. */
size_t machine_address_space(void);

/* `usual`, unless its files would take up memory and `other` is a writable folder on a disk. */
const char *folder_on_disk(const char *usual, const char *other);
