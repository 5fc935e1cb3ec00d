/* The binary format's numbers and names, and the errors of reading them. */
#include "wasm/reader.h"

#include "base/error.h"
#include "base/utf8.h"
#include "wasm/limits.h"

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

uint64_t wasm_read_long_unsigned(wasm_reader *reader, uint32_t width)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < width; shift += 7) {
        uint8_t byte = read_byte(reader);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80)
            continue;
        if (byte >> MIN(width - shift, 7))
            reader_invalid(reader, "integer too large");
        return value;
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

uint32_t wasm_read_fixed_length(wasm_reader *reader)
{
    const uint8_t *at = reader->next;
    uint32_t length = read_u32(reader);
    if (length > WASM_MAX_FIXED_ELEMENTS)
        wasm_fail(reader->source, at, WEFT_LIMIT, "%u operands of array.new_fixed: the limit is %d",
                  length, WASM_MAX_FIXED_ELEMENTS);
    return length;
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

weft_wasm_name wasm_read_name(wasm_reader *reader)
{
    wasm_span span = wasm_read_span(reader);
    const uint8_t *bytes = reader->source->bytes + span.offset;
    size_t valid = utf8_valid_length(bytes, span.size);
    if (valid < span.size)
        wasm_fail(reader->source, bytes + valid, WEFT_INVALID, "malformed UTF-8 encoding");
    return (weft_wasm_name){(const char *)bytes, span.size};
}
