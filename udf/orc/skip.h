/* skip.h - rules stripes out by their statistics. */
#pragma once

#include "footer.h"

/* False only if no row of the stripe can pass the scan's predicates. `statistics` is its entry in
 * the file's metadata, and may be empty. */
bool stripe_may_pass(TrCall *call, const TrScan *scan, const Footer *footer, Message statistics);
