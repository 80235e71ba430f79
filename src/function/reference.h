/* reference.h - help on functions, loaders and storers, made from their descriptors. */
#pragma once

#include "function/registry.h"

/* The builtin functions as a Markdown page, which is docs/functions.md. */
bool reference_print(FILE *out, Registry *registry, Error *err);

/* All that answers to `name`, as plain text. When nothing does, it fails with the near miss. */
bool reference_print_entry(FILE *out, Registry *registry, const char *name, Error *err);
