/* numbers.c - the mathematics that the builtins lack. */
#include "functions.h"

#include <float.h>
#include <math.h>

static TrValue as_number(TrCall *call, TrValue value)
{
    return value.type == TR_BYTEARRAY ? tr_cast(call, value, TR_DOUBLE) : value;
}

TrValue apply_real(TrCall *call, const TrValue *args)
{
    const RealFunction *function = call->data;
    TrValue first = as_number(call, args[0]);
    TrValue second = function->of_two ? as_number(call, args[1]) : first;
    if (first.type == TR_NULL || second.type == TR_NULL)
        return tr_null();
    double result = function->of_two ? function->of_two(first.as.real, second.as.real)
                                     : function->of_one(first.as.real);
    if (call->result->type == TR_INT)
        return tr_int((int32_t)result);
    return call->result->type == TR_FLOAT ? tr_float((float)result) : tr_double(result);
}

/* NaN wins both ways, and -0.0 is below 0.0. */
static TrValue choose(TrValue a, TrValue b, bool greater)
{
    if (a.type == TR_INT || a.type == TR_LONG)
        return (a.as.integer > b.as.integer) == greater ? a : b;
    if (isunordered(a.as.real, b.as.real))
        return isnan(a.as.real) ? a : b;
    bool above = a.as.real == b.as.real ? !signbit(a.as.real) : a.as.real > b.as.real;
    return above == greater ? a : b;
}

/* For both of these, null is the lowest number. */
TrValue greater_number(TrCall *call, const TrValue *args)
{
    TrValue a = as_number(call, args[0]);
    TrValue b = as_number(call, args[1]);
    if (a.type == TR_NULL || b.type == TR_NULL)
        return a.type == TR_NULL ? b : a;
    return choose(a, b, true);
}

TrValue lesser_number(TrCall *call, const TrValue *args)
{
    TrValue a = as_number(call, args[0]);
    TrValue b = as_number(call, args[1]);
    return a.type == TR_NULL || b.type == TR_NULL ? tr_null() : choose(a, b, false);
}

double java_pow(double base, double exponent)
{
    return fabs(base) == 1 && !isfinite(exponent) ? NAN : pow(base, exponent);
}

double java_scalb(double number, double exponent)
{
    return isnan(exponent) ? number
                           : scalbn(number, (int)fmax(INT16_MIN, fmin(exponent, INT16_MAX)));
}

double java_signum(double number)
{
    return number == 0 || isnan(number) ? number : copysign(1, number);
}

double java_degrees(double radians)
{
    return radians * 180 / M_PI;
}

double java_radians(double degrees)
{
    return degrees / 180 * M_PI;
}

/* The exponent as it is stored: one past the normal range for zeros, subnormals and the rest. */
static double exponent_within(double number, int limit)
{
    return isfinite(number) ? fmax(logb(number), 1 - limit) : limit;
}

double double_exponent(double number)
{
    return exponent_within(number, DBL_MAX_EXP);
}

double float_exponent(double number)
{
    return exponent_within(number, FLT_MAX_EXP);
}

static double unit_in_last_place(double number, int least_exponent, int digits)
{
    if (!isfinite(number))
        return fabs(number);
    return scalbn(1, (int)fmax(logb(number), least_exponent - 1) - (digits - 1));
}

double double_ulp(double number)
{
    return unit_in_last_place(number, DBL_MIN_EXP, DBL_MANT_DIG);
}

double float_ulp(double number)
{
    return unit_in_last_place(number, FLT_MIN_EXP, FLT_MANT_DIG);
}

double double_next_up(double number)
{
    return nextafter(number, INFINITY);
}

double float_next_up(double number)
{
    return float_next_after(number, INFINITY);
}

double float_next_after(double number, double toward)
{
    return nexttowardf((float)number, toward);
}
