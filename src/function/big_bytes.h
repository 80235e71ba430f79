/* big_bytes.h - the services behind tr_biginteger and tr_biginteger_bytes. */
#pragma once

#include "value/value.h"

Value biginteger_from_bytes(TrCall *call, const void *bytes, size_t length);
Value biginteger_to_bytes(TrCall *call, Value number);
