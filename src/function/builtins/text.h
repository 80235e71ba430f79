/* text.h - the text functions that have files of their own. text.c holds their rows. */
#pragma once

#include "value/schema.h"

/* letter_case.c */
Value text_lower(TrCall *call, const Value *args);
Value text_upper(TrCall *call, const Value *args);
Value text_lower_first(TrCall *call, const Value *args);
Value text_upper_first(TrCall *call, const Value *args);
Value text_equals_ignoring_case(TrCall *call, const Value *args);

/* tokenize.c */
Field tokenize_schema(TrCall *call);
void tokenize_open(TrCall *call);
Value tokenize(TrCall *call, const Value *args);

/* format.c */
void format_open(TrCall *call);
void format_close(TrCall *call);
Value text_format(TrCall *call, const Value *args);
