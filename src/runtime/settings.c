#include "runtime/settings.h"

#include "base/bytes.h"
#include "base/machine.h"

#include <stdlib.h>
#include <strings.h>

Settings settings_default(void)
{
    Allowance allowance = machine_allowance();
    const char *temp_dir = getenv("TMPDIR");
    return (Settings){
        .threads = allowance.cores,
        .memory = size_max(allowance.memory / 2, SMALLEST_MEMORY),
        .batch_rows = BATCH_ROWS,
        .temp_dir = temp_dir && *temp_dir ? temp_dir : folder_on_disk("/tmp", "/var/tmp"),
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
