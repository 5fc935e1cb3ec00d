/* The binary format's numbers, names and value types, and the errors of reading them. */
#include "wasm/reader.h"

#include "base/error.h"
#include "wasm/types.h"

void wasm_fail(wasm_source *source, const uint8_t *at, weft_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    weft_error *error = error_from_list(status, format, arguments);
    va_end(arguments);

    if (source->function != NO_INDEX) {
        weft_error *cause = error;
        const char *message = weft_error_message(cause);
        weft_wasm_name name = source->function_name;
        error = name.length
                    ? weft_error_new(status, "in function %u (%s): %s", source->function, name.text,
                                     message)
                    : weft_error_new(status, "in function %u: %s", source->function, message);
        weft_error_free(cause);
    }
    source->error = weft_error_set_place(error, "0x%tx", at - source->bytes);
    longjmp(*source->on_error, 1);
}

void wasm_refuse(wasm_source *source, const uint8_t *at, const char *proposal)
{
    wasm_fail(source, at, WEFT_UNSUPPORTED,
              "this needs the %s proposal, which weft does not support", proposal);
}

uint32_t wasm_read_long_unsigned(wasm_reader *reader)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 32; shift += 7) {
        uint8_t byte = read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (value > UINT32_MAX)
            reader_invalid(reader, "integer too large");
        return (uint32_t)value;
    }
    reader_invalid(reader, "integer representation too long");
}

int64_t wasm_read_long_signed(wasm_reader *reader, uint32_t width)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < width; shift += 7) {
        uint8_t byte = read_byte(reader);
        if (byte & 0x80) {
            value |= (uint64_t)(byte & 0x7f) << shift;
            continue;
        }
        int64_t top = (byte ^ 0x40) - 0x40;
        uint32_t room = MIN(width - shift, 7);
        int64_t excess = top >> (room - 1);
        if (excess != 0 && excess != -1)
            reader_invalid(reader, "integer too large");
        return (int64_t)(value | (uint64_t)top << shift);
    }
    reader_invalid(reader, "integer representation too long");
}

uint32_t wasm_read_count(wasm_reader *reader, uint32_t limit, const char *what)
{
    const uint8_t *at = reader->next;
    uint32_t count = read_u32(reader);
    if (count > limit)
        wasm_fail(reader->source, at, WEFT_LIMIT, "%u %s: the limit is %u", count, what, limit);
    if (count > reader_remaining(reader))
        wasm_fail(reader->source, at, WEFT_INVALID, "unexpected end: %u %s cannot fit in %u bytes",
                  count, what, reader_remaining(reader));
    return count;
}

wasm_span wasm_read_span(wasm_reader *reader)
{
    const uint8_t *at = reader->next;
    uint32_t size = read_u32(reader);
    if (size > reader_remaining(reader))
        wasm_fail(reader->source, at, WEFT_INVALID,
                  "unexpected end: a length of %u bytes is declared, and %u remain", size,
                  reader_remaining(reader));
    wasm_span span = {reader_offset(reader), size};
    reader->next += size;
    return span;
}

/* The length of the UTF-8 sequence at `bytes`, or 0 if it is not the shortest form of a scalar. */
static uint32_t utf8_sequence_length(const uint8_t *bytes, uint32_t available)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    if (bytes[0] < 0x80)
        return 1;

    uint32_t length = (uint32_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4 || length > available)
        return 0;
    uint32_t scalar = bytes[0] & (0x7fU >> length);
    for (uint32_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        scalar = scalar << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = scalar >= 0xd800 && scalar <= 0xdfff;
    return scalar < smallest[length] || scalar > 0x10ffff || is_surrogate ? 0 : length;
}

weft_wasm_name wasm_read_name(wasm_reader *reader)
{
    wasm_span span = wasm_read_span(reader);
    const uint8_t *bytes = reader->source->bytes + span.offset;
    for (uint32_t i = 0, length = 0; i < span.size; i += length) {
        length = utf8_sequence_length(bytes + i, span.size - i);
        if (!length)
            wasm_fail(reader->source, bytes + i, WEFT_INVALID, "malformed UTF-8 encoding");
    }
    return (weft_wasm_name){(const char *)bytes, span.size};
}

static void refuse_later_type(wasm_reader *reader, uint8_t code)
{
    enum { REF_NULL = 0x63, REF = 0x64, EXNREF = 0x69, NULLEXNREF = 0x74 };
    if (code == REF_NULL || code == REF)
        reader_refuse(reader, "GC or typed function references");
    if (code == EXNREF || code == NULLEXNREF)
        reader_refuse(reader, "exceptions");
    if (code > EXNREF && code < NULLEXNREF)
        reader_refuse(reader, "GC");
}

weft_wasm_type wasm_read_value_type(wasm_reader *reader)
{
    uint8_t code = read_byte(reader);
    if (is_value_type(code))
        return code;
    refuse_later_type(reader, code);
    reader_invalid(reader, "malformed value type 0x%02x", code);
}

weft_wasm_type wasm_read_reference_type(wasm_reader *reader)
{
    uint8_t code = read_byte(reader);
    if (is_reference_type(code))
        return code;
    refuse_later_type(reader, code);
    reader_invalid(reader, "malformed reference type 0x%02x", code);
}

weft_wasm_type wasm_read_heap_type(wasm_reader *reader)
{
    wasm_reader ahead = *reader;
    if (read_signed(&ahead, 33) >= 0)
        reader_refuse(&ahead, "GC or typed function references");
    return wasm_read_reference_type(reader);
}
