/* chart.h - a table drawn as bars: the last field of a row is its number, the others its label. */
#pragma once

#include "session/display/table.h"

#define CHART_HINT "Use FOREACH to generate a label and then a number."

/* Adds a bar `columns` long, to the nearest eighth, and returns the columns that it touches. */
size_t chart_add_bar(Buffer *out, double columns);

bool chart_print(TextTable *table, DisplayStyle look, Buffer *out, Error *err);
