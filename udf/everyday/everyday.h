/* everyday.h - functions that Pig Latin lacks and most questions need. plugin.c has their rows.
 * They are a bundled plugin rather than builtins, so a script's own function of the same name wins.
 */
#pragma once

#include <trotter/udf.h>

/* What a bag's tuple stands for when the bag is reduced: its only field, or else itself. */
static inline TrValue bag_item(TrValue tuple)
{
    return tuple.length > 1 ? tuple : tr_field(tuple, 0);
}

static inline bool text_is(TrValue text, const char *word)
{
    return text.length == strlen(word) && memcmp(text.as.text, word, text.length) == 0;
}

/* ---- reduce.c ---- */

TrValue quantile(TrCall *call, const TrValue *args); /* With one argument, the median. */
extern const TrAggregate variance;
extern const TrAggregate standard_deviation;
TrValue count_distinct(TrCall *call, const TrValue *args);
TrField item_schema(TrCall *call);
TrValue first_item(TrCall *call, const TrValue *args);
TrValue last_item(TrCall *call, const TrValue *args);

/* ---- sketch.c ---- */

extern const TrAggregate distinct_sketch;

/* ---- numbering.c. The row's `data` names the field that is appended. ---- */

TrField numbered_schema(TrCall *call);
TrField sessions_schema(TrCall *call);
TrValue enumerate(TrCall *call, const TrValue *args);
TrValue sessionize(TrCall *call, const TrValue *args);

/* ---- choose.c ---- */

TrField coalesce_schema(TrCall *call);
TrValue coalesce(TrCall *call, const TrValue *args);
TrField extreme_schema(TrCall *call);
TrValue greatest(TrCall *call, const TrValue *args);
TrValue least(TrCall *call, const TrValue *args);
TrField null_if_schema(TrCall *call);
TrValue null_if(TrCall *call, const TrValue *args);

/* ---- text.c ---- */

TrValue md5(TrCall *call, const TrValue *args);
TrValue sha256(TrCall *call, const TrValue *args);
TrValue url_part(TrCall *call, const TrValue *args);

/* ---- json_value.c ---- */

void json_value_open(TrCall *call);
void json_value_close(TrCall *call);
TrValue json_value(TrCall *call, const TrValue *args);

/* ---- dates.c ---- */

TrValue date_trunc(TrCall *call, const TrValue *args);
TrValue try_to_date(TrCall *call, const TrValue *args);
