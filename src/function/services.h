/* services.h - the services that udf.h promises, and the check on what a plugin hands back. */
#pragma once

#include "function/call.h"

extern const TrHost trotter_host;

/* Fails the call unless `value` is null or has the type at every depth. */
bool call_check_value(Call *call, Value value, const Field *type);
