/* Integers to text and back.
 *
 * The library's conversions take quadratic time, and cannot be interrupted. These split the number
 * in halves by powers of the radix, down to a chunk: as many characters as one digit can hold. */
#include "js/text/number.h"
#include "js/values/bigint.h"
#include "js/values/vm.h"

enum { MAX_LEVELS = 32, DECIMAL = 10 };

typedef struct conversion {
    js_vm *vm;
    uint32_t radix;
    uint32_t chunk_length;
    js_bigint *powers[MAX_LEVELS]; /* the radix to chunk_length << level, once they are needed */
} conversion;

static conversion begin_conversion(js_vm *vm, uint32_t radix)
{
    conversion c = {vm, radix, .chunk_length = 1};
    uint64_t power = radix;
    for (; power <= JS_BIGINT_DIGIT_MASK / radix; power *= radix)
        c.chunk_length++;
    c.powers[0] = js_bigint_from_integer(vm, power);
    return c;
}

static js_bigint *power_at(conversion *c, uint32_t level)
{
    if (!c->powers[level]) {
        js_bigint *root = power_at(c, level - 1);
        c->powers[level] = js_bigint_binary(c->vm, JS_BIGINT_MULTIPLY, root, root);
    }
    return c->powers[level];
}

/* The highest level whose power has fewer characters than `length`, which is more than a chunk. */
static uint32_t level_within(const conversion *c, size_t length)
{
    return 63 - (uint32_t)__builtin_clzll((length - 1) / c->chunk_length);
}

static const char characters[] = "0123456789abcdefghijklmnopqrstuvwxyz";

/* The integer fits in `length` characters, which are zeros. */
static void write_digits(conversion *c, js_bigint *integer, uint8_t *text, size_t length)
{
    if (js_bigint_bit_count(integer) <= 64) {
        for (uint64_t rest = js_bigint_bits_at(integer, 0); rest; rest /= c->radix)
            text[--length] = (uint8_t)characters[rest % c->radix];
        return;
    }
    uint32_t level = level_within(c, length);
    size_t high_length = length - ((size_t)c->chunk_length << level);
    js_division parts = js_bigint_divide(c->vm, integer, power_at(c, level));
    write_digits(c, parts.quotient, text, high_length);
    write_digits(c, parts.remainder, text + high_length, length - high_length);
}

js_string *js_bigint_to_string(js_vm *vm, js_bigint *integer, uint32_t radix)
{
    uint32_t least_bits = 31 - (uint32_t)__builtin_clz(radix); /* that a character stands for */
    size_t length = js_bigint_bit_count(integer) / least_bits + 1;
    bool is_negative = js_bigint_is_negative(integer);
    uint8_t *text = js_allocate_bytes(vm, 1 + length);
    memset(text, '0', 1 + length);
    if (is_power_of_two(radix)) {
        for (size_t i = 0; i < length; i++) {
            js_poll(vm);
            text[length - i] =
                (uint8_t)characters[js_bigint_bits_at(integer, i * least_bits) & (radix - 1)];
        }
    } else {
        conversion c = begin_conversion(vm, radix);
        write_digits(&c, is_negative ? js_bigint_negate(vm, integer) : integer, text + 1, length);
    }
    size_t start = 1;
    while (start < length && text[start] == '0')
        start++;
    if (is_negative)
        text[--start] = '-';
    return js_string_from_latin1(vm, text + start, 1 + length - start);
}

static js_bigint *read_digits(conversion *c, text_span text)
{
    if (text.length <= c->chunk_length) {
        uint64_t value = 0;
        for (uint32_t i = 0; i < text.length; i++)
            value = value * c->radix + digit_value(span_at(text, i));
        return js_bigint_from_integer(c->vm, value);
    }
    js_poll(c->vm);
    uint32_t level = level_within(c, text.length);
    uint32_t low_length = c->chunk_length << level;
    js_bigint *high = read_digits(c, span_slice(text, 0, text.length - low_length));
    if (is_power_of_two(c->radix))
        high = js_bigint_binary(
            c->vm, JS_BIGINT_SHIFT_LEFT, high,
            js_bigint_from_integer(c->vm, (int64_t)low_length * lowest_bit(c->radix)));
    else if (!js_bigint_is_zero(high))
        high = js_bigint_binary(c->vm, JS_BIGINT_MULTIPLY, high, power_at(c, level));
    return js_bigint_binary(
        c->vm, JS_BIGINT_ADD, high,
        read_digits(c, span_slice(text, text.length - low_length, text.length)));
}

static uint32_t radix_of_prefix(text_span text)
{
    uint32_t letter =
        text.length > 2 && span_at(text, 0) == '0' ? span_at(text, 1) | ('a' - 'A') : 0;
    return letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : DECIMAL;
}

js_bigint *js_bigint_from_text(js_vm *vm, text_span text)
{
    text = span_trim_end(span_trim_start(text));
    uint32_t radix = radix_of_prefix(text);
    uint32_t sign = text.length > 1 ? span_at(text, 0) : 0;
    text = span_slice(text, radix != DECIMAL ? 2 : sign == '-' || sign == '+', text.length);
    for (uint32_t i = 0; i < text.length; i++)
        if (digit_value(span_at(text, i)) >= radix)
            return NULL;
    conversion c = begin_conversion(vm, radix);
    js_bigint *magnitude = read_digits(&c, text);
    return sign == '-' ? js_bigint_negate(vm, magnitude) : magnitude;
}
