/* guides.h - what `help` says on topics that are no statement, command or function. */
#pragma once

#include "base/buffer.h"

const char *guide_name(size_t index); /* NULL past the last. */

/* Finds one by its name, or by another word for its topic. False if there is none. */
bool guide_print(Buffer *out, const char *word);
