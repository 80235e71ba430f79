/* support.h - what the libFuzzer targets share. Each NAME_fuzz.c defines fuzz_one, and starts from
 * the inputs in seeds/NAME. A target may refuse its input, but never crash, leak or hang. */
#ifndef TROTTER_TESTS_FUZZ_SUPPORT_H
#define TROTTER_TESTS_FUZZ_SUPPORT_H

#include "format/spec.h"
#include "runtime/context.h"
#include "value/schema.h"

typedef struct Input {
    const char *bytes;
    size_t length;
} Input;

/* The context is fresh. Any error or warning that it holds afterwards is printed, to nowhere. */
void fuzz_one(Context *context, Input input);

/* Takes what comes before the first `separator`, or all, off the front of the input. The part gets
 * an allocation of its own, so that reading past it is noticed. */
Input input_take(Context *context, Input *input, char separator);
size_t input_choose(Input *input, size_t choices); /* Takes one byte. */

int input_file(Input input); /* A descriptor that holds the input until the next call. */

/* The builtins and `plugin`, which may be NULL. It is made once, for the whole process. */
Registry *shared_registry(const TrPlugin *plugin);
void input_load(Context *context, Input input, Registry *registry, Callee loader);

void use_value(Value value); /* Touches every byte that it points at. */
FILE *nowhere(void);
void require(bool holds, const char *claim); /* Aborts, which libFuzzer reports as a finding. */

#endif
