/* type_codes.h - Apache Pig's numbers for the types, in .pig_schema and in BinStorage. */
#pragma once

#include "value/value.h"

uint8_t pig_type_code(Type type);
Type pig_code_type(int64_t code); /* TR_NULL for an unknown one. */
