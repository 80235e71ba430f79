/* print.h - values as Pig writes them: 1.0E7, (a,,b), {(1),(2)}, [k#v]; null as nothing.
 * Large bags pass through a draining Buffer in pieces. The caller checks out->failed. */
#pragma once

#include "base/buffer.h"
#include "value/value.h"

void value_print(Buffer *out, Value value);
