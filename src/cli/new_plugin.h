/* new_plugin.h - `trotter --new-plugin NAME`: a folder that holds a working plugin. */
#ifndef TROTTER_CLI_NEW_PLUGIN_H
#define TROTTER_CLI_NEW_PLUGIN_H

#include "base/buffer.h"
#include "base/error.h"

/* Makes the whole folder or none of it, and on success tells `out` what to do next. */
bool new_plugin(const char *name, Buffer *out, Error *err);

#endif
