/* predicates.h - finds row groups and rows that are sure to fail a script's FILTER. */
#pragma once

#include "footer.h"
#include "plan.h"

/* `statistics` are those of the file's columns. */
bool predicates_rule_out(TrCall *call, const TrPredicate *predicates, const Plan *plan,
                         const Statistics *statistics, uint64_t rows);

/* Whether predicate_narrow can test this field's values, and whether it does so much faster than
 * the FILTER would. */
bool predicate_tests_rows(const TrPredicate *predicate, const Plan *plan);
bool predicate_is_quick(const TrPredicate *predicate);
/* Keeps those of the `rows` whose values may pass, and returns their number. */
size_t predicate_narrow(TrCall *call, const TrPredicate *predicate, const TrValue *values,
                        uint16_t *rows, size_t count);
