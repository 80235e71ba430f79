#include "base/machine.h"

#include "base/file.h"

#include <limits.h>
#include <linux/magic.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Stacks, malloc's heaps and mapped spill files take address space and little memory. So only half
 * of the address space counts as memory, and a thread, whose stack is 8 MiB, needs this much. */
#define ADDRESS_SPACE_FOR_EACH_THREAD (64 * MIB)

typedef struct Numbers {
    size_t first;
    size_t second;
} Numbers;

/* Each is 0 where the file is missing or says that there is no limit, with "max" or -1. */
static Numbers read_numbers(const char *folder, const char *name)
{
    char path[PATH_MAX];
    Buffer text = { 0 };
    Numbers numbers = { 0 };
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path &&
        file_load(path, KIB, &text) && buffer_text(&text)[0] != '-') {
        char *rest;
        numbers.first = strtoull(buffer_text(&text), &rest, 10);
        numbers.second = strtoull(rest, NULL, 10);
    }
    buffer_free(&text);
    return numbers;
}

static void limit_memory(Allowance *allowance, size_t bytes)
{
    if (bytes)
        allowance->memory = size_min(allowance->memory, bytes);
}

static void limit_cores(Allowance *allowance, size_t quota, size_t period)
{
    if (quota && period)
        allowance->cores = size_min(allowance->cores, (quota + period - 1) / period);
}

static void read_v2(Allowance *allowance, const char *folder)
{
    limit_memory(allowance, read_numbers(folder, "memory.max").first);
    Numbers cpu = read_numbers(folder, "cpu.max");
    limit_cores(allowance, cpu.first, cpu.second);
}

static void read_v1_memory(Allowance *allowance, const char *folder)
{
    limit_memory(allowance, read_numbers(folder, "memory.limit_in_bytes").first);
}

static void read_v1_cpu(Allowance *allowance, const char *folder)
{
    size_t quota = read_numbers(folder, "cpu.cfs_quota_us").first;
    if (quota)
        limit_cores(allowance, quota, read_numbers(folder, "cpu.cfs_period_us").first);
}

/* The controller's group, from a line such as 3:cpu,cpuacct:/jobs/7, or NULL. Version 2 has one
 * line, on which the controller's name is empty. */
static const char *find_group(const char *groups, const char *controller)
{
    for (const char *line = groups; *line; line += strspn(line, "\n")) {
        const char *name = line + strcspn(line, ":\n");
        bool listed = false;
        for (bool more = *name == ':'; more; more = *name == ',') {
            size_t length = strcspn(++name, ",:\n");
            listed |= length == strlen(controller) && memcmp(name, controller, length) == 0;
            name += length;
        }
        if (listed && *name == ':')
            return name + 1;
        line += strcspn(line, "\n");
    }
    return NULL;
}

Allowance cgroup_allowance(const char *groups, const char *root)
{
    static const struct {
        const char *name;
        void (*read)(Allowance *allowance, const char *folder);
    } controllers[] = { { "", read_v2 }, { "memory", read_v1_memory }, { "cpu", read_v1_cpu } };
    Allowance allowance = { SIZE_MAX, SIZE_MAX };
    for (size_t i = 0; i < COUNT_OF(controllers); i++) {
        const char *group = find_group(groups, controllers[i].name);
        for (size_t length = 0; group && length <= strcspn(group, "\n"); length++) {
            if (!strchr("/\n", group[length]) || (length > 0 && group[length - 1] == '/'))
                continue;
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "%s/%s%.*s", root, controllers[i].name, (int)length,
                     group);
            controllers[i].read(&allowance, folder);
        }
    }
    return allowance;
}

size_t machine_address_space(void)
{
    struct rlimit all, data;
    if (getrlimit(RLIMIT_AS, &all) || getrlimit(RLIMIT_DATA, &data))
        return SIZE_MAX;
    return size_min(all.rlim_cur, data.rlim_cur);
}

Allowance machine_allowance(void)
{
    Buffer groups = { 0 };
    bool in_groups = file_load("/proc/self/cgroup", MIB, &groups);
    Allowance allowance = cgroup_allowance(in_groups ? buffer_text(&groups) : "", "/sys/fs/cgroup");
    buffer_free(&groups);

    cpu_set_t set;
    size_t cores = sched_getaffinity(0, sizeof set, &set) ? 1 : (size_t)CPU_COUNT(&set);
    size_t space = machine_address_space();
    cores = size_clamp(space / ADDRESS_SPACE_FOR_EACH_THREAD, 1, cores);
    allowance.cores = size_min(allowance.cores, cores);
    limit_memory(&allowance, (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE));
    limit_memory(&allowance, space / 2);
    return allowance;
}

static bool is_in_memory(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 &&
           (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

const char *folder_on_disk(const char *usual, const char *other)
{
    bool moves = is_in_memory(usual) && !is_in_memory(other) && access(other, W_OK | X_OK) == 0;
    return moves ? other : usual;
}
