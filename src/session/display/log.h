/* log.h - the file of -l: a dated line for each event of a run, among its warnings and errors. */
#pragma once

#include "base/error.h"

/* Adds to the file or, as Apache Pig does with a folder, starts a new file in it. */
bool log_open(const char *path, Error *err);
void log_line(const char *format, ...) PRINTF_LIKE(1, 2); /* Does nothing without a log. */
void log_check(void); /* Gives a notice if something could not be written. */
