/* new_plugin.h - `trotter --new-plugin NAME`: a folder that holds a working plugin. */
#ifndef TROTTER_CLI_NEW_PLUGIN_H
#define TROTTER_CLI_NEW_PLUGIN_H

#include <trotter/trotter.h>

/* Makes the whole folder or none of it, and on success prints what to do next. */
TrStatus new_plugin(TrSession *session, const char *name);

#endif
