/* support.h - what every unit test program shares. Each defines add_tests; main is here. */
#ifndef TROTTER_TESTS_SUPPORT_H
#define TROTTER_TESTS_SUPPORT_H

#include "base/guarded.h"
#include "runtime/context.h"

#include <check.h>

void add_tests(TCase *tests);

/* A fresh context on the smallest budget, for the running test alone. */
Context *test_context(void);
GuardedArena *test_guarded(void); /* Its arena, for code that takes a guarded one. */

/* The same sequence in every run. */
uint64_t test_random(uint64_t below);

#endif
