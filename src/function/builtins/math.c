#include "function/builtins/builtins.h"
#include "function/call.h"
#include "value/number/decimal.h"
#include "value/number/number.h"
#include "value/number/overflow.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

/* ---- Functions of one double ---- */

typedef struct RealFunction {
    double (*apply)(double);
} RealFunction;

static Value apply_real(TrCall *call, const Value *args)
{
    const RealFunction *function = call->data;
    return tr_double(function->apply(args[0].as.real));
}

/* glibc's cbrt misses exact roots: that of 27 comes out as 3.0000000000000004. */
static double cube_root(double number)
{
    return (double)cbrtl(number);
}

static Value absolute(TrCall *call, const Value *args)
{
    Type type = call->result->type;
    Value number = args[0].type == type ? args[0] : tr_cast(call, args[0], type);
    switch (number.type) {
    case TR_INT:
    case TR_LONG:
        return number.as.integer < 0 ? whole_negated(call_context(call), call_where(call), number)
                                     : number;
    case TR_FLOAT:
    case TR_DOUBLE:
        number.as.real = fabs(number.as.real);
        return number;
    case TR_BIGINTEGER:
    case TR_BIGDECIMAL:
        if (number.as.text[0] != '-')
            return number;
        return value_bytes(number.type, number.as.text + 1, number.length - 1);
    default:
        return tr_null();
    }
}

/* ---- Rounding ---- */

static Value as_real(TrCall *call, Value number)
{
    bool is_real = number.type == TR_FLOAT || number.type == TR_DOUBLE;
    return is_real ? number : tr_cast(call, number, TR_DOUBLE);
}

static Value round_to_whole(TrCall *call, const Value *args)
{
    Value number = as_real(call, args[0]);
    if (number.type == TR_NULL)
        return number;
    /* Adding a half first would itself round, as for 0.49999999999999994. */
    double below = floor(number.as.real);
    double whole = below + (number.as.real - below >= 0.5);
    return whole_from_real(call_context(call), call_where(call), call->result->type, whole);
}

enum {
    ROUND_UNNECESSARY = ROUND_HALF_EVEN + 1 /* Java's last mode: it must be round already. */
};

static Value round_digits(TrCall *call, double number, int64_t places, int64_t mode)
{
    Type type = call->result->type;
    Digits digits = number_double_digits(number);
    Decimal decimal = { digits.text, (size_t)digits.count, digits.count - digits.point,
                        number < 0 };
    bool is_exact = decimal_round(&decimal, places, (Rounding)size_min(mode, ROUND_HALF_EVEN));
    if (mode == ROUND_UNNECESSARY && !is_exact)
        return tr_fail(call, "mode %d forbids rounding, but %.*g has more than %d places",
                       ROUND_UNNECESSARY, digits.count, number, (int)places);
    char text[NUMBER_ROOM + DECIMAL_EXTRA_ROOM];
    return tr_cast(call, value_text(text, decimal_print(text, &decimal)), type);
}

static Value round_to_places(TrCall *call, const Value *args)
{
    Value number = as_real(call, args[0]);
    Value places = args[1].type == TR_INT ? args[1] : tr_cast(call, args[1], TR_INT);
    int64_t mode = call->arg_count > 2 ? args[2].as.integer : ROUND_HALF_EVEN;
    if (mode < ROUND_UP || mode > ROUND_UNNECESSARY)
        return tr_fail(call,
                       "there is no rounding mode %d; 0 to 6 are up, down, ceiling, floor, "
                       "half up, half down and half even",
                       (int)mode);
    if (number.type == TR_NULL || places.type == TR_NULL)
        return tr_null();
    if (!isfinite(number.as.real))
        return tr_cast(call, number, call->result->type);
    return round_digits(call, number.as.real, places.as.integer, mode);
}

/* ---- RANDOM: the generator that java.util.Random specifies, so that a seed gives its numbers ----
 */

#define RANDOM_MULTIPLIER UINT64_C(0x5DEECE66D)
#define SEED_STRIDE UINT64_C(0x9E3779B97F4A7C15) /* Close seeds would start with close numbers. */

static void open_random(TrCall *call)
{
    Workspace *workspace = call_context(call)->workspace;
    int64_t seed = workspace->seed ? (int64_t)atomic_fetch_add(&workspace->seed, SEED_STRIDE) : 0;
    const char *option = call->option_count ? call->options[0] : NULL;
    uint64_t *state = tr_alloc(call, sizeof *state);
    if (call->option_count > 1)
        tr_fail(call, "it takes one seed at most");
    else if (option && !number_parse_long(option, strlen(option), &seed))
        tr_fail(call, "the seed \"%s\" is not a long", option);
    else if (!option && !seed && getentropy(&seed, sizeof seed) != 0)
        tr_fail(call, "cannot get a seed from the system: %s", strerror(errno));
    else if (state)
        *state = (uint64_t)seed ^ RANDOM_MULTIPLIER;
    call->state = state;
}

static uint64_t random_bits(uint64_t *state, int count)
{
    *state = (*state * RANDOM_MULTIPLIER + 11) & ((UINT64_C(1) << 48) - 1);
    return *state >> (48 - count);
}

static Value next_random(TrCall *call, const Value *args)
{
    (void)args;
    uint64_t high = random_bits(call->state, 26);
    return tr_double((double)(high << 27 | random_bits(call->state, 27)) * 0x1p-53);
}

/* A seeded sequence must reach the rows in order, so it has a single instance. */
const TrFunction seeded_random = { .name = "RANDOM",
                                   .takes = "ignored:any?...",
                                   .returns = "double",
                                   .eval = next_random,
                                   .open = open_random };

/* ---- The table ---- */

#define REAL(function, c_function, text)                                                           \
    {                                                                                              \
        PURE_FUNCTION(function, "double", "double", apply_real), .summary = (text),                \
                                                                 .data = &(const RealFunction)     \
        {                                                                                          \
            c_function                                                                             \
        }                                                                                          \
    }

const TrFunction math_functions[] = {
    { COUNTING_FUNCTION("ABS", "int", "int", absolute), .summary = "The number without its sign." },
    { COUNTING_FUNCTION("ABS", "long", "long", absolute) },
    { PURE_FUNCTION("ABS", "float", "float", absolute) },
    { PURE_FUNCTION("ABS", "double", "double", absolute) },
    { PURE_FUNCTION("ABS", "biginteger", "biginteger", absolute) },
    { PURE_FUNCTION("ABS", "bigdecimal", "bigdecimal", absolute) },
    { PURE_FUNCTION("ABS", "bytearray", "double", absolute) },
    REAL("ACOS", acos, "The angle, from 0 to pi, that has this cosine."),
    REAL("ASIN", asin, "The angle, from -pi/2 to pi/2, that has this sine."),
    REAL("ATAN", atan, "The angle, from -pi/2 to pi/2, that has this tangent."),
    REAL("CBRT", cube_root, "The cube root."),
    REAL("CEIL", ceil, "The number rounded up to a whole one."),
    REAL("COS", cos, "The cosine of an angle in radians."),
    REAL("COSH", cosh, "The hyperbolic cosine."),
    REAL("EXP", exp, "e to this power."),
    REAL("FLOOR", floor, "The number rounded down to a whole one."),
    REAL("LOG", log, "The natural logarithm; -Infinity for zero and NaN below it."),
    REAL("LOG10", log10, "The logarithm to base 10."),
    { .name = "RANDOM",
      .takes = "ignored:any?...",
      .returns = "double",
      .flags = TR_PARALLEL,
      .eval = next_random,
      .open = open_random,
      .summary =
          "A number from 0 up to 1. After DEFINE r RANDOM('7'), r() repeats from run to run." },
    { COUNTING_FUNCTION("ROUND", "double", "long", round_to_whole),
      .summary = "The nearest whole number; a half goes up, so -2.5 gives -2." },
    { COUNTING_FUNCTION("ROUND", "float", "int", round_to_whole) },
    { COUNTING_FUNCTION("ROUND", "bytearray", "long", round_to_whole) },
    { PURE_FUNCTION("ROUND_TO", "number:double, places:int, mode:int?", "double", round_to_places),
      .summary = "Rounds to decimal places. Modes 0 to 6: up, down, ceiling, floor, half up, "
                 "half down, half even (the default)." },
    { PURE_FUNCTION("ROUND_TO", "number:float, places:int, mode:int?", "float", round_to_places) },
    { PURE_FUNCTION("ROUND_TO", "number:bytearray, places:bytearray, mode:int?", "double",
                    round_to_places) },
    REAL("SIN", sin, "The sine of an angle in radians."),
    REAL("SINH", sinh, "The hyperbolic sine."),
    REAL("SQRT", sqrt, "The square root; NaN below zero."),
    REAL("TAN", tan, "The tangent of an angle in radians."),
    REAL("TANH", tanh, "The hyperbolic tangent."),
    { 0 },
};
