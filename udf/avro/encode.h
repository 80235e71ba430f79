/* encode.h - writes values as an Avro type says. Records are filled by position. */
#pragma once

#include "binary.h"
#include "schema.h"

/* False after failing the call, as for a value that the type cannot hold. */
bool avro_encode_row(TrCall *call, Encoded *out, AvroType *type, TrValue row);
