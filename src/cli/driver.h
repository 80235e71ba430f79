/* driver.h - `trotter loop.py`, a Python program that runs scripts through the package. */
#pragma once

#include "cli/options.h"

/* Becomes python3. It returns only a failure, which has been reported. */
TrStatus driver_run(TrSession *session, const CommandLine *line);
