/* top.h - what the planner needs to know of TOP(count, column, bag), to keep its bag small. */
#pragma once

#include "function/binding.h"
#include "sort/bag_sort.h"

bool binding_is_top(const Binding *binding);
BagSortKey top_key(const Binding *binding, size_t column);
bool top_key_is_untyped(const Field *bag, size_t column);
