/* properties.h - the properties of SET, -D and -P. They are only ever added to, so the settings of
 * an earlier moment are today's with a smaller `property_count`. */
#pragma once

#include "base/arena.h"
#include "runtime/settings.h"

#define MULTIQUERY_PROPERTY "opt.multiquery"
#define STOP_ON_FAILURE_PROPERTY "stop.on.failure"
#define BOOTUP_PROPERTY "pig.load.default.statements"
#define JARS_PROPERTY "pig.additional.jars"
#define IMPORT_PATH_PROPERTY "pig.import.search.path"

/* Borrows the texts. */
bool properties_set(Settings *settings, Property property, Arena *arena, Error *err);
/* Reads a file in the format of Java's Properties class, taking it as UTF-8. */
bool properties_load(Settings *settings, const char *path, Arena *arena, Error *err);
/* Sets KEY=VALUE, as -D does. Borrows the text. */
bool properties_define(Settings *settings, const char *pair, Arena *arena, Error *err);
/* Reads ~/.pigrc, $PIG_CONF_DIR/pig.properties and the -D flags in $PIG_OPTS, in that order. */
bool properties_inherit(Settings *settings, Arena *arena, Error *err);
