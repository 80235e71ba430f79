/* mounts.h - giving a session the file systems of its plugins. */
#pragma once

#include "function/registry.h"
#include "runtime/settings.h"

/* Makes the current client look schemes up in `registry`, until that is freed. Call it before any
 * registry_mark. File systems read their properties from `settings`, which is borrowed. */
bool registry_serve_files(Registry *registry, const Settings *settings, Error *err);
