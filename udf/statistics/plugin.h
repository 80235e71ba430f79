/* plugin.h - the callbacks, for the table in plugin.c. */
#pragma once

#include <trotter/udf.h>

void bloom_open(TrCall *call);
TrValue bloom_test(TrCall *call, const TrValue *args);
TrField bloom_build_schema(TrCall *call);
TrValue bloom_build(TrCall *call, const TrValue *args);
TrValue correlations(TrCall *call, const TrValue *args);
TrValue covariances(TrCall *call, const TrValue *args);
