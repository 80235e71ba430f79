/* new_plugin.h - `trotter --new-plugin NAME`: a folder that holds a working plugin. */
#pragma once

#include <trotter/trotter.h>

/* Makes the whole folder or none of it, and on success prints what to do next. */
TrStatus new_plugin(TrSession *session, const char *name);
