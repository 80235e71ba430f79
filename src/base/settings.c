#include "base/settings.h"

#include "base/file.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

/* The number in a cgroup's limit file; "max" and a missing file mean no limit. */
static size_t read_limit(const char *path)
{
    Buffer text = { 0 };
    size_t limit = file_load(path, KIB, &text) ? strtoull(buffer_text(&text), NULL, 10) : 0;
    buffer_free(&text);
    return limit ? limit : SIZE_MAX;
}

/* The tightest limit on the way from the group named after `label` up to its root. */
static size_t hierarchy_limit(const char *groups, const char *label, const char *root,
                              const char *file)
{
    const char *group = strstr(groups, label);
    if (!group)
        return SIZE_MAX;
    group += strlen(label);
    size_t limit = SIZE_MAX;
    for (size_t length = 0; length <= strcspn(group, "\n"); length++) {
        if (!strchr("/\n", group[length]))
            continue;
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%.*s/%s", root, (int)length, group, file);
        limit = size_min(limit, read_limit(path));
    }
    return limit;
}

static size_t usable_memory(void)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    Buffer text = { 0 };
    if (file_load("/proc/self/cgroup", MIB, &text)) {
        const char *groups = buffer_text(&text);
        memory = size_min(memory, hierarchy_limit(groups, "0::", "/sys/fs/cgroup", "memory.max"));
        memory = size_min(memory, hierarchy_limit(groups, ":memory:", "/sys/fs/cgroup/memory",
                                                  "memory.limit_in_bytes"));
    }
    buffer_free(&text);
    return memory;
}

Settings settings_default(void)
{
    cpu_set_t cores;
    const char *temp_dir = getenv("TMPDIR");
    return (Settings){
        .threads = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores),
        .memory = size_max(usable_memory() / 2, SMALLEST_MEMORY),
        .batch_rows = BATCH_ROWS,
        .temp_dir = temp_dir && *temp_dir ? temp_dir : "/tmp",
        .rewrite = true,
    };
}

const char *settings_property(const Settings *settings, const char *key)
{
    for (size_t i = settings->property_count; i-- > 0;) {
        if (strcmp(settings->properties[i].key, key) == 0)
            return settings->properties[i].value;
    }
    return NULL;
}

bool property_is(const Settings *settings, const char *key, const char *value)
{
    const char *set = settings_property(settings, key);
    return set && strcasecmp(set, value) == 0;
}
