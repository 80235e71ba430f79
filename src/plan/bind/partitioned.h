/* partitioned.h - the nodes that put partition columns where a script or a STORE expects them. */
#pragma once

#include "plan/bind/statements.h"

/* Adds the partition columns after `own`, and then their casts. `declared` is all of AS, or
 * unknown; `own` has been made from those of its fields that name no key. */
const Plan *add_partitioned_load(Binder *binder, Plan *load, OutputColumns own,
                                 const Field *declared, const AstNode *as);

/* Puts a STORE's partition columns last, as text, and orders the rows by them. Each file is then
 * written in one go, so memory does not grow with the number of partitions. */
const Plan *add_partitioning(Binder *binder, const Plan *rows, const Partitions *partitions,
                             Span where);
