/* Numbers as text, and the remainder of floats, in the cases that need little of the C library. */
#include "runtime/numbers.h"

#include <langinfo.h>
#include <math.h>

enum { MOST_DECIMALS = 9 };

static const double powers_of_ten[MOST_DECIMALS + 1] = {1,   1e1, 1e2, 1e3, 1e4,
                                                        1e5, 1e6, 1e7, 1e8, 1e9};

/* Pads with zeros to `least` digits. */
static int format_digits(char *buffer, lua_Unsigned number, int least)
{
    int length = 1;
    for (lua_Unsigned rest = number; rest >= 10; rest /= 10)
        length++;
    length = length < least ? least : length;
    for (int i = length; i-- > 0; number /= 10)
        buffer[i] = (char)('0' + number % 10);
    return length;
}

int jit_format_integer(char *buffer, lua_Integer number)
{
    buffer[0] = '-';
    return number < 0 ? 1 + format_digits(buffer + 1, 0 - (lua_Unsigned)number, 1)
                      : format_digits(buffer, (lua_Unsigned)number, 1);
}

/* The scaled number is below 2^46, so its error is below 1/128. That decides all but near ties. */
int format_fixed(char *buffer, double number, int decimals)
{
    if (decimals > MOST_DECIMALS || strcmp(nl_langinfo(RADIXCHAR), ".") != 0)
        return 0;
    double scaled = fabs(number) * powers_of_ten[decimals];
    if (!(scaled < 0x1p46))
        return 0;
    uint64_t digits = (uint64_t)(scaled + 0.5);
    if (fabs(scaled - (double)digits) > 0.48)
        return 0;
    uint64_t scale = (uint64_t)powers_of_ten[decimals];
    buffer[0] = '-';
    int length = signbit(number) != 0;
    length += format_digits(buffer + length, digits / scale, 1);
    if (decimals == 0)
        return length;
    buffer[length++] = '.';
    return length + format_digits(buffer + length, digits % scale, decimals);
}

/* A number that is this near to one of few digits has those digits, when it is rounded to 14. */
int format_float(char *buffer, double number)
{
    enum { DECIMALS = 4 };
    double scaled = fabs(number) * powers_of_ten[DECIMALS];
    if (!(scaled < 1e13) || (double)(uint64_t)scaled != scaled)
        return 0;
    int length = format_fixed(buffer, number, DECIMALS);
    while (length > 0 && buffer[length - 1] == '0' && buffer[length - 2] != '.')
        length--;
    return length;
}

/* While the quotient is small, one fused step gives the remainder exactly. The division may have
 * rounded up to the next integer, which shows in the sign. */
double float_modulo(double dividend, double divisor)
{
    double quotient = dividend / divisor;
    if (dividend > 0 && divisor > 0 && divisor < INFINITY && quotient < 0x1p52) {
        double remainder = fma(-(double)(int64_t)quotient, divisor, dividend);
        if (remainder >= 0)
            return remainder;
    }
    return luaV_modf(NULL, dividend, divisor);
}
