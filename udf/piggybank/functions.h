/* functions.h - the callbacks that the table in functions.c lists. */
#ifndef TROTTER_PIGGYBANK_FUNCTIONS_H
#define TROTTER_PIGGYBANK_FUNCTIONS_H

#include "piggybank.h"

/* ---- over.c and bags.c ---- */

TrField over_schema(TrCall *call);
TrValue over(TrCall *call, const TrValue *args);

TrField stitch_schema(TrCall *call);
TrValue stitch(TrCall *call, const TrValue *args);
TrField extremal_schema(TrCall *call);
void extremal_open(TrCall *call);
TrValue extremal_tuple(TrCall *call, const TrValue *args);

/* ---- dates.c ---- */

#define DAY_MILLIS 86400000

/* The `data` of iso_truncate. */
typedef struct Truncation {
    int64_t millis;         /* Of the unit, or of a day where the unit is longer. */
    const char *day_number; /* For a longer unit, the pattern that counts its days from 1. */
} Truncation;

TrValue custom_format_to_iso(TrCall *call, const TrValue *args);
TrValue iso_to_unix(TrCall *call, const TrValue *args);
TrValue unix_to_iso(TrCall *call, const TrValue *args);
TrValue iso_truncate(TrCall *call, const TrValue *args);
TrValue iso_between(TrCall *call, const TrValue *args); /* `data` names the builtin. */
TrValue iso_days_between(TrCall *call, const TrValue *args);
TrValue diff_date(TrCall *call, const TrValue *args);
void date_extractor_open(TrCall *call);
TrValue date_extractor(TrCall *call, const TrValue *args);

/* ---- decode.c ---- */

/* The `data` of these four. */
typedef struct PairForm {
    size_t before;     /* Arguments before the first pair. */
    const char *usage; /* All arguments but the last, in words. */
} PairForm;

TrField pairs_schema(TrCall *call);
TrValue decode_value(TrCall *call, const TrValue *args);
TrValue bin_number(TrCall *call, const TrValue *args);
TrValue bin_condition(TrCall *call, const TrValue *args);

/* ---- referrers.c ---- */

void referrer_open(TrCall *call);
TrValue host_extractor(TrCall *call, const TrValue *args);
TrValue search_engine_extractor(TrCall *call, const TrValue *args);
TrValue search_term_extractor(TrCall *call, const TrValue *args);
TrValue search_query(TrCall *call, const TrValue *args);

/* ---- numbers.c ---- */

/* The `data` of apply_real: one of the two. */
typedef struct RealFunction {
    double (*of_one)(double);
    double (*of_two)(double, double);
} RealFunction;

TrValue apply_real(TrCall *call, const TrValue *args);
TrValue greater_number(TrCall *call, const TrValue *args);
TrValue lesser_number(TrCall *call, const TrValue *args);

/* As java.lang.Math defines them. */
double java_pow(double base, double exponent);
double java_scalb(double number, double exponent);
double java_signum(double number);
double java_degrees(double radians);
double java_radians(double degrees);
double double_exponent(double number);
double float_exponent(double number);
double double_ulp(double number);
double float_ulp(double number);
double double_next_up(double number);
double float_next_up(double number);
double float_next_after(double number, double toward);

/* ---- strings.c ---- */

/* The `data` of is_number. */
typedef struct NumberForm {
    const char *pattern;
    uint64_t largest; /* For a whole number; otherwise 0. */
} NumberForm;

void is_number_open(TrCall *call);
TrValue is_number(TrCall *call, const TrValue *args);
TrValue hash_fnv(TrCall *call, const TrValue *args);
TrValue text_length(TrCall *call, const TrValue *args);
TrValue regex_match(TrCall *call, const TrValue *args);
TrValue replace_multi(TrCall *call, const TrValue *args);
TrValue reverse_text(TrCall *call, const TrValue *args);
TrValue stuff(TrCall *call, const TrValue *args);

/* ---- lookup.c ---- */

void lookup_open(TrCall *call);
void lookup_close(TrCall *call);
TrValue lookup_in_files(TrCall *call, const TrValue *args);

#endif
