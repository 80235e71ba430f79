#include "value/number/charconv.h"

#include <charconv>
#include <cmath>

namespace
{

template <typename Real>
CharsResult read(const char *text, const char *end, std::chars_format format, double *number)
{
    Real real = 0;
    std::from_chars_result result = std::from_chars(text, end, real, format);
    *number = real;
    if (result.ptr != end || result.ec == std::errc::invalid_argument)
        return CHARS_MALFORMED;
    return result.ec == std::errc() ? CHARS_READ : CHARS_OUT_OF_RANGE;
}

template <typename Real> char *write(char *out, char *end, Real real)
{
    char *stop = std::to_chars(out, end, real, std::chars_format::scientific).ptr;
    /* Java always shows two digits, and takes the nearest two: 4.9E-324 rather than 5.0E-324. */
    if (out[1] == 'e' && std::fpclassify(real) == FP_SUBNORMAL)
        return std::to_chars(out, end, real, std::chars_format::scientific, 1).ptr;
    return stop;
}

} // namespace

CharsResult chars_read(const char *text, const char *end, bool hexadecimal, bool single,
                       double *number)
{
    std::chars_format format = hexadecimal ? std::chars_format::hex : std::chars_format::general;
    return single ? read<float>(text, end, format, number)
                  : read<double>(text, end, format, number);
}

char *chars_write(char *out, char *end, bool single, double number)
{
    return single ? write(out, end, static_cast<float>(number)) : write(out, end, number);
}
