/* reference.h - help on functions, loaders and storers, made from their descriptors. */
#ifndef TROTTER_FUNCTION_REFERENCE_H
#define TROTTER_FUNCTION_REFERENCE_H

#include "function/registry.h"

/* The builtin functions as a Markdown page, which is docs/functions.md. */
void reference_print(FILE *out);

/* All that answers to `name`, as plain text. When nothing does, it fails with the near miss. */
bool reference_print_entry(FILE *out, Registry *registry, const char *name, Error *err);

#endif
