/* trimmer.h - the role of a GROUP's input whose bag is read only for its first tuples in some
 * order. Each sorted buffer keeps just that many rows of each key, in their input order, so the bag
 * that reaches the nested ORDER is small and gives the same answer. */
#pragma once

#include "exec/operator.h"

extern const Role trimming_input;
