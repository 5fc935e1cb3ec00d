#include "base/utf8.h"

/* The least scalar that needs this many bytes. */
static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};

uint32_t utf8_sequence_length(const uint8_t *bytes, size_t available)
{
    if (bytes[0] < 0x80)
        return 1;

    uint32_t length = (uint32_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > UTF8_MOST_BYTES || length > available)
        return 0;
    uint32_t scalar = bytes[0] & (0x7fU >> length);
    for (uint32_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        scalar = scalar << 6 | (bytes[i] & 0x3f);
    }
    return scalar >= smallest[length] && is_unicode_scalar(scalar) ? length : 0;
}

size_t utf8_valid_length(const uint8_t *bytes, size_t size)
{
    size_t valid = 0;
    for (uint32_t length = 1; valid < size && length > 0; valid += length)
        length = utf8_sequence_length(bytes + valid, size - valid);
    return valid;
}

uint32_t utf8_encode(uint32_t scalar, uint8_t bytes[UTF8_MOST_BYTES])
{
    uint32_t length = 1;
    while (length < UTF8_MOST_BYTES && scalar >= smallest[length + 1])
        length++;
    for (uint32_t i = length - 1; i > 0; i--, scalar >>= 6)
        bytes[i] = (uint8_t)(0x80 | (scalar & 0x3f));
    bytes[0] = (uint8_t)(length > 1 ? 0xff00U >> length | scalar : scalar);
    return length;
}
