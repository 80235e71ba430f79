/* casters.h - casts of bytearrays whose source has its own function for that (TrListing.caster).
 * Where a value came from is known for whole statements, and not for each field. */
#pragma once

#include "plan/bind/binder.h"

void casters_join(Casters *casters, Casters more);
/* What a LOAD passes on in rows of this schema. */
Casters casters_of(const LoadSpec *load, const Field *schema);

/* Both take an EXPR_CAST. The second gives the call that replaces it, or NULL after an error. */
bool needs_caster(const Binder *binder, const Expr *cast);
const Expr *call_caster(Binder *binder, const Expr *cast);
