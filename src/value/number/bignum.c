/* bignum.c - the arithmetic is GMP's, through its low-level functions, which work in memory that
 * the caller supplies; see also limbs.h. So running out of it is an ordinary failure. */
#include "value/number/bignum.h"

#include "value/number/decimal.h"
#include "value/number/limbs.h"
#include "value/number/number.h"
#include "value/reader.h"

#include <math.h>
#include <stdlib.h>

enum {
    LEAST_QUOTIENT_SCALE = 6,
    AVERAGE_DIGITS = 34,
    LONG_DIGITS = 19,
};

/* ---- Cells and decimals ---- */

static bool is_within_limit(const Decimal *decimal)
{
    return decimal->count <= MOST_BIG_DIGITS && llabs(decimal->scale) <= MOST_BIG_DIGITS;
}

static Value cell_of(Arena *arena, Type type, const Decimal *decimal, Error *err)
{
    char *text = arena_alloc(arena, decimal->count + DECIMAL_EXTRA_ROOM);
    if (text)
        return value_bytes(type, text, decimal_print(text, decimal));
    error_no_memory(err);
    return tr_null();
}

/* Releases the working memory taken since `mark`, and returns the result as a cell. */
static Value finish(Context *context, ArenaMark mark, Type type, const Decimal *decimal)
{
    if (!is_within_limit(decimal)) {
        error_run(&context->error, "a %s has more than the limit of %d digits", type_name(type),
                  MOST_BIG_DIGITS);
        return tr_null();
    }
    context->scratch.length = 0;
    char *text = buffer_reserve(&context->scratch, decimal->count + DECIMAL_EXTRA_ROOM);
    if (text)
        context->scratch.length = decimal_print(text, decimal);
    arena_rewind(&context->arena, mark);
    return context_take_scratch(context, type);
}

static bool take_apart(Context *context, Value value, Decimal *decimal)
{
    char *room = context_alloc(context, value.length);
    if (!room)
        return false;
    if (decimal_parse(value.as.text, value.length, room, decimal) && is_within_limit(decimal))
        return true;
    error_run(
        &context->error, "a %s holds \"%.*s\", which is no number within the limit of %d digits",
        type_name(value.type), (int)size_min(value.length, 40), value.as.text, MOST_BIG_DIGITS);
    return false;
}

Value bignum_parse(Arena *arena, Type type, const char *text, size_t length, Error *err)
{
    if (length == 0 || length > 2 * MOST_BIG_DIGITS + DECIMAL_EXTRA_ROOM)
        return tr_null();
    for (size_t i = 1; type == TR_BIGINTEGER && i < length; i++) {
        if (!ascii_is_digit(text[i]))
            return tr_null();
    }
    char *room = arena_alloc(arena, length);
    if (!room) {
        error_no_memory(err);
        return tr_null();
    }
    Decimal decimal;
    if (!decimal_parse(text, length, room, &decimal) || !is_within_limit(&decimal) ||
        (type == TR_BIGINTEGER && decimal.scale != 0))
        return tr_null();
    return cell_of(arena, type, &decimal, err);
}

Value bignum_from_long(Context *context, Type type, int64_t number)
{
    char text[NUMBER_ROOM];
    return context_copy_bytes(context, type, text, number_print_long(text, number));
}

Value bignum_from_double(Context *context, Type type, double number)
{
    if (type == TR_BIGINTEGER && fabs(number) < 0x1p63)
        return bignum_from_long(context, type, (int64_t)number);
    char text[NUMBER_ROOM];
    size_t length = number_print_double(text, number);
    return bignum_convert(context, type, value_bytes(TR_BIGDECIMAL, text, length));
}

/* Raises the scale without changing the value. */
static bool pad(Context *context, Decimal *decimal, int64_t scale)
{
    if (scale <= decimal->scale)
        return true;
    size_t zeros = decimal_is_zero(decimal) ? 0 : (size_t)(scale - decimal->scale);
    char *digits = context_alloc(context, decimal->count + zeros);
    if (!digits)
        return false;
    memcpy(digits, decimal->digits, decimal->count);
    memset(digits + decimal->count, '0', zeros);
    *decimal = (Decimal){ digits, decimal->count + zeros, scale, decimal->negative };
    return true;
}

Value bignum_convert(Context *context, Type type, Value value)
{
    ArenaMark mark = arena_mark(&context->arena);
    Decimal decimal;
    if (!take_apart(context, value, &decimal))
        return tr_null();
    if (type == TR_BIGINTEGER) {
        decimal_round(&decimal, 0, ROUND_DOWN);
        if (!pad(context, &decimal, 0))
            return tr_null();
    }
    return finish(context, mark, type, &decimal);
}

bool bignum_to_long(Value value, int64_t *low_bits)
{
    Reader in = reader_of(value.as.text, value.length);
    int sign = reader_take_sign(&in);
    Reader tail = in;
    int64_t ignored;
    int64_t exponent = 0;
    int64_t whole_digits = (int64_t)reader_take_digits(&tail, SIZE_MAX, &ignored);
    reader_take(&tail, '.');
    reader_take_digits(&tail, SIZE_MAX, &ignored);
    in.end = tail.at;
    if (reader_take(&tail, 'E'))
        reader_take_signed(&tail, SIZE_MAX, &exponent);
    int64_t bits = 0;
    bool overflows = false;
    /* Each trailing zero shifts a bit out, so this ends soon whatever the exponent. */
    for (int64_t i = 0; i < whole_digits + exponent && (bits || !reader_done(&in)); i++) {
        reader_take(&in, '.');
        int digit = reader_done(&in) ? 0 : *in.at++ - '0';
        overflows |= __builtin_mul_overflow(bits, 10, &bits);
        overflows |= __builtin_add_overflow(bits, sign * digit, &bits);
    }
    *low_bits = bits;
    return !overflows;
}

bool bignum_is_zero(Value value)
{
    for (size_t i = 0; i < value.length && value.as.text[i] != 'E'; i++) {
        if (value.as.text[i] >= '1' && value.as.text[i] <= '9')
            return false;
    }
    return true;
}

Value bignum_negate(Context *context, Value value)
{
    if (bignum_is_zero(value))
        return value;
    if (value.as.text[0] == '-')
        return value_bytes(value.type, value.as.text + 1, value.length - 1);
    context->scratch.length = 0;
    buffer_add_byte(&context->scratch, '-');
    buffer_add(&context->scratch, value.as.text, value.length);
    return context_take_scratch(context, value.type);
}

/* ---- The digits of a decimal as GMP's limbs ---- */

typedef struct Natural {
    mp_limb_t *limbs;
    mp_size_t size; /* At least 1. */
} Natural;

/* It starts as zero. */
static bool natural_new(Context *context, mp_size_t size, Natural *natural)
{
    *natural = (Natural){ ARENA_ARRAY(&context->arena, mp_limb_t, (size_t)size), size };
    if (!natural->limbs)
        error_no_memory(&context->error);
    return natural->limbs != NULL;
}

static bool natural_of(Context *context, const Decimal *decimal, Natural *natural)
{
    if (!natural_new(context, (mp_size_t)(decimal->count / DIGITS_IN_LIMB + 1), natural))
        return false;
    natural->size = limbs_from_digits(natural->limbs, decimal->digits, decimal->count);
    return true;
}

/* Converts `natural`, which it spoils, to the digits of `decimal`, with room for one more. */
static bool set_digits(Context *context, Natural natural, Decimal *decimal)
{
    size_t most = (size_t)natural.size * (DIGITS_IN_LIMB + 1) + 1;
    char *room = context_alloc(context, most + sizeof(uint64_t));
    if (!room)
        return false;
    decimal->digits = limbs_to_digits(room + most, natural.limbs, natural.size);
    decimal->count = (size_t)(room + most - decimal->digits);
    return true;
}

/* ---- Arithmetic. Each leaves its result in `a`. ---- */

/* Puts the one with the greater digits in `a`. */
static void put_greater_first(Decimal *a, Decimal *b)
{
    if (a->count != b->count ? a->count < b->count : memcmp(a->digits, b->digits, a->count) < 0) {
        Decimal greater = *b;
        *b = *a;
        *a = greater;
    }
}

static uint64_t small_magnitude(const Decimal *decimal)
{
    int64_t magnitude = 0;
    number_parse_long(decimal->digits, decimal->count, &magnitude);
    return (uint64_t)magnitude;
}

/* Sums of money are short, and a SUM of them took 0.72 of the time with this in place of GMP. */
static bool set_small(Context *context, uint64_t magnitude, Decimal *decimal)
{
    decimal->digits = context_alloc(context, NUMBER_ROOM);
    if (decimal->digits)
        decimal->count = number_print_long(decimal->digits, (int64_t)magnitude);
    return decimal->digits != NULL;
}

static bool add(Context *context, Decimal *a, Decimal *b)
{
    if (!pad(context, a, b->scale) || !pad(context, b, a->scale))
        return false;
    put_greater_first(a, b);
    if (a->count < LONG_DIGITS) {
        uint64_t term = a->negative == b->negative ? small_magnitude(b) : -small_magnitude(b);
        return set_small(context, small_magnitude(a) + term, a);
    }
    Natural x;
    Natural y;
    Natural sum;
    if (!natural_of(context, a, &x) || !natural_of(context, b, &y) ||
        !natural_new(context, x.size + 1, &sum))
        return false;
    sum.limbs[x.size] = a->negative == b->negative
                            ? mpn_add(sum.limbs, x.limbs, x.size, y.limbs, y.size)
                            : mpn_sub(sum.limbs, x.limbs, x.size, y.limbs, y.size);
    return set_digits(context, sum, a);
}

static bool multiply(Context *context, Decimal *a, Decimal *b)
{
    put_greater_first(a, b);
    a->scale += b->scale;
    a->negative ^= b->negative;
    if (a->count + b->count < LONG_DIGITS)
        return set_small(context, small_magnitude(a) * small_magnitude(b), a);
    Natural x;
    Natural y;
    Natural product;
    Natural scratch;
    if (!natural_of(context, a, &x) || !natural_of(context, b, &y) ||
        !natural_new(context, x.size + y.size, &product) ||
        !natural_new(context, mpn_sec_mul_itch(x.size, y.size) + 1, &scratch))
        return false;
    mpn_sec_mul(product.limbs, x.limbs, x.size, y.limbs, y.size, scratch.limbs);
    return set_digits(context, product, a);
}

/* The quotient at `scale`, cut toward zero, and what is left of the dividend. */
static bool divide(Context *context, Decimal *a, Decimal *b, int64_t scale, Decimal *left)
{
    Natural x;
    Natural y;
    if (!pad(context, a, scale + b->scale) || !pad(context, b, a->scale - scale) ||
        !natural_of(context, a, &x) || !natural_of(context, b, &y))
        return false;
    Natural quotient;
    Natural remainder = x;
    if (!natural_new(context, x.size, &quotient))
        return false;
    if (y.size == 1) {
        remainder.limbs[0] = mpn_divrem_1(quotient.limbs, 0, x.limbs, x.size, y.limbs[0]);
        remainder.size = 1;
    } else if (x.size >= y.size) {
        Natural scratch;
        if (!natural_new(context, mpn_sec_div_qr_itch(x.size, y.size), &scratch))
            return false;
        quotient.limbs[x.size - y.size] =
            mpn_sec_div_qr(quotient.limbs, remainder.limbs, x.size, y.limbs, y.size, scratch.limbs);
        remainder.size = y.size;
    }
    *left = *a;
    a->scale = scale;
    a->negative ^= b->negative;
    return set_digits(context, quotient, a) && set_digits(context, remainder, left);
}

static bool divide_rounding(Context *context, Decimal *a, Decimal *b)
{
    int64_t scale = a->scale + (int64_t)b->count + 1;
    scale = scale > LEAST_QUOTIENT_SCALE ? scale : LEAST_QUOTIENT_SCALE;
    Decimal left;
    if (!divide(context, a, b, scale + 1, &left))
        return false;
    decimal_round(a, scale, ROUND_HALF_UP);
    return true;
}

static bool calculate(Context *context, char operation, Type type, Decimal *a, Decimal *b)
{
    Decimal dividend = *a;
    switch (operation) {
    case '+':
    case '-':
        b->negative ^= operation == '-';
        return add(context, a, b);
    case '*':
        return multiply(context, a, b);
    case '%':
        return divide(context, &dividend, b, 0, a);
    default:
        return type == TR_BIGINTEGER ? divide(context, a, b, 0, &dividend)
                                     : divide_rounding(context, a, b);
    }
}

Value bignum_arithmetic(Context *context, char operation, Value a, Value b)
{
    if ((operation == '/' || operation == '%') && bignum_is_zero(b))
        return tr_null();
    ArenaMark mark = arena_mark(&context->arena);
    Decimal x;
    Decimal y;
    if (!take_apart(context, a, &x) || !take_apart(context, b, &y) ||
        !calculate(context, operation, a.type, &x, &y))
        return tr_null();
    return finish(context, mark, a.type, &x);
}

Value bignum_average(Context *context, Value sum, int64_t count)
{
    ArenaMark mark = arena_mark(&context->arena);
    char count_digits[NUMBER_ROOM];
    Decimal divisor = { count_digits, number_print_long(count_digits, count), 0, false };
    Decimal mean;
    Decimal left;
    if (!take_apart(context, sum, &mean))
        return tr_null();
    int64_t sum_scale = mean.scale;
    if (decimal_is_zero(&mean))
        return finish(context, mark, TR_BIGDECIMAL, &mean);
    if (!divide(context, &mean, &divisor, sum_scale + AVERAGE_DIGITS + LONG_DIGITS + 1, &left))
        return tr_null();
    /* One more digit stands for the remainder, so that a half is known to be exactly a half. */
    mean.digits[mean.count++] = decimal_is_zero(&left) ? '0' : '1';
    mean.scale++;
    bool is_exact = true;
    while (mean.count > AVERAGE_DIGITS) {
        int64_t surplus = (int64_t)mean.count - AVERAGE_DIGITS;
        is_exact &= decimal_round(&mean, mean.scale - surplus, ROUND_HALF_EVEN);
    }
    while (is_exact && mean.scale > sum_scale && mean.digits[mean.count - 1] == '0') {
        mean.count--;
        mean.scale--;
    }
    return finish(context, mark, TR_BIGDECIMAL, &mean);
}
