/* prompt.h - the Grunt shell: each statement is done as soon as it is complete, and a failure or
 * Ctrl-C costs only that statement. */
#pragma once

#include <trotter/trotter.h>

/* Returns after quit, the end of the input, SIGTERM or SIGHUP. Fails only if it cannot start or
 * cannot read. */
TrStatus prompt_run(TrSession *session);
