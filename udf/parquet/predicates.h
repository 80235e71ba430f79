/* predicates.h - finds row groups and rows that are sure to fail a script's FILTER. */
#pragma once

#include "footer.h"
#include "plan.h"

/* `statistics` are those of the file's columns. */
bool predicates_rule_out(TrCall *call, const TrPredicate *predicates, const Plan *plan,
                         const Statistics *statistics, uint64_t rows);

/* Whether predicate_narrow can test this field's values. */
bool predicate_tests_rows(const TrPredicate *predicate, const Plan *plan);
/* Keeps those of the `rows` whose values pass, and returns their number. */
size_t predicate_narrow(const TrPredicate *predicate, const TrValue *values, uint16_t *rows,
                        size_t count);
