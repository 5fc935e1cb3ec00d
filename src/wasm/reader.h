/* Reading the binary format. A read that fails never returns: it leaves an error that names the
 * place, and jumps to where the reading began. */
#pragma once

#include "base/arena.h"
#include "weft/wasm.h"

/* The module that is being read, and where a failure goes. */
typedef struct wasm_source {
    const uint8_t *bytes;
    uint32_t function; /* whose body is being read, or NO_INDEX */
    weft_wasm_name function_name;
    weft_error *error;
    jmp_buf *on_error;
} wasm_source;

typedef struct wasm_reader {
    const uint8_t *next;
    const uint8_t *end;
    wasm_source *source;
} wasm_reader;

/* A range of the module's bytes. */
typedef struct wasm_span {
    uint32_t offset;
    uint32_t size;
} wasm_span;

_Noreturn void wasm_fail(wasm_source *source, const uint8_t *at, weft_status status,
                         const char *format, ...) WEFT_PRINTF(4, 5);

/* Fails for something that belongs to the proposal of this name. */
_Noreturn void wasm_refuse(wasm_source *source, const uint8_t *at, const char *proposal);

/* Fails at the byte that was read last. */
#define reader_invalid(reader, ...) \
    wasm_fail((reader)->source, (reader)->next - 1, WEFT_INVALID, __VA_ARGS__)
#define reader_refuse(reader, proposal) wasm_refuse((reader)->source, (reader)->next - 1, proposal)

static inline wasm_reader reader_of_span(wasm_source *source, wasm_span span)
{
    const uint8_t *start = source->bytes + span.offset;
    return (wasm_reader){start, start + span.size, source};
}

static inline uint32_t reader_offset(const wasm_reader *reader)
{
    return (uint32_t)(reader->next - reader->source->bytes);
}

static inline uint32_t reader_remaining(const wasm_reader *reader)
{
    return (uint32_t)(reader->end - reader->next);
}

static inline const uint8_t *read_bytes(wasm_reader *reader, uint32_t size)
{
    if (UNLIKELY(size > (size_t)(reader->end - reader->next)))
        wasm_fail(reader->source, reader->end, WEFT_INVALID, "unexpected end");
    reader->next += size;
    return reader->next - size;
}

static inline uint8_t read_byte(wasm_reader *reader)
{
    return *read_bytes(reader, 1);
}

static inline uint8_t peek_byte(const wasm_reader *reader)
{
    wasm_reader ahead = *reader;
    return read_byte(&ahead);
}

/* A little-endian number of at most eight bytes. */
static inline uint64_t read_fixed(wasm_reader *reader, uint32_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, read_bytes(reader, size), size);
    return bits;
}

uint64_t wasm_read_long_unsigned(wasm_reader *reader, uint32_t width);
int64_t wasm_read_long_signed(wasm_reader *reader, uint32_t width);

static inline uint32_t read_u32(wasm_reader *reader)
{
    if (UNLIKELY(reader->next == reader->end || *reader->next >= 0x80))
        return (uint32_t)wasm_read_long_unsigned(reader, 32);
    return *reader->next++;
}

static inline uint64_t read_u64(wasm_reader *reader)
{
    if (UNLIKELY(reader->next == reader->end || *reader->next >= 0x80))
        return wasm_read_long_unsigned(reader, 64);
    return *reader->next++;
}

/* A signed LEB128 number of `width` bits. */
static inline int64_t read_signed(wasm_reader *reader, uint32_t width)
{
    if (UNLIKELY(reader->next == reader->end || *reader->next >= 0x80))
        return wasm_read_long_signed(reader, width);
    return (*reader->next++ ^ 0x40) - 0x40;
}

/* An index below `count`, into the index space that `what` names. */
static inline uint32_t read_index(wasm_reader *reader, uint32_t count, const char *what)
{
    uint32_t index = read_u32(reader);
    if (UNLIKELY(index >= count))
        reader_invalid(reader, "unknown %s %u", what, index);
    return index;
}

/* The length of a vector of `what`. It is at most the bytes that remain, so it is safe to
 * allocate for. */
uint32_t wasm_read_count(wasm_reader *reader, uint32_t limit, const char *what);

/* The number of operands of an array.new_fixed. */
uint32_t wasm_read_fixed_length(wasm_reader *reader);

/* A size and that many bytes. */
wasm_span wasm_read_span(wasm_reader *reader);

/* Valid UTF-8, in place: it has no terminator. */
weft_wasm_name wasm_read_name(wasm_reader *reader);
