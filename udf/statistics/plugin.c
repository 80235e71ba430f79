#include "plugin.h"

static const TrFunction functions[] = {
    { .name = "Bloom",
      .takes = "key:any...",
      .returns = "boolean",
      .flags = TR_PARALLEL,
      .eval = bloom_test,
      .open = bloom_open,
      .summary = "Whether the key may be in a filter. The option names the stored filter; without "
                 "one, the first argument is the filter." },
    { .name = "BuildBloom",
      .takes = "keys:bag",
      .returns = "bytearray",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = bloom_build,
      .schema = bloom_build_schema,
      .summary = "A filter of the keys. The options are ('jenkins', KEYS, ERROR_RATE) or "
                 "('jenkins', 'fixed', BITS, HASHES)." },
    { .name = "COR",
      .takes = "{(double)}...",
      .returns = "bag",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = correlations,
      .summary = "A tuple (var0, var1, correlation) for each pair of columns. Options rename the "
                 "columns." },
    { .name = "COV",
      .takes = "{(double)}...",
      .returns = "bag",
      .flags = TR_PURE | TR_SKIP_NULLS,
      .eval = covariances,
      .summary = "As COR, with the population covariance." },
    { 0 },
};

TR_PLUGIN(.package = "org.apache.pig.builtin", .functions = functions)
