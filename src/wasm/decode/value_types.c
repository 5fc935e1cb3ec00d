/* Types as they are written where something has one: value types, heap types and limits. */
#include "wasm/decode/decoder.h"

static bool is_abstract_heap_type(uint8_t code)
{
    return code >= HEAP_EXN && code <= HEAP_NOEXN;
}

static const defined_type *type_at(const weft_wasm_module *module, const wasm_reader *reader,
                                   int64_t index)
{
    if (index >= module->type_numbers.count)
        reader_invalid(reader, "unknown type %lld", (long long)index);
    return &module->types.items[module->type_numbers.items[index]];
}

const defined_type *wasm_read_type_index(const weft_wasm_module *module, wasm_reader *reader,
                                         uint8_t kind)
{
    uint32_t index = read_u32(reader);
    const defined_type *type = type_at(module, reader, index);
    if (type->kind != kind)
        reader_invalid(reader, "type mismatch: type %u is not %s", index,
                       kind == HEAP_FUNC     ? "a function"
                       : kind == HEAP_STRUCT ? "a struct"
                                             : "an array");
    return type;
}

static _Noreturn void reject_code(const wasm_reader *reader, uint8_t code, const char *what)
{
    enum { SHARED = 0x65, CONTINUATION = 0x68, NO_CONTINUATION = 0x75 };
    if (code == SHARED)
        reader_refuse(reader, "shared-everything threads");
    if (code == CONTINUATION || code == NO_CONTINUATION)
        reader_refuse(reader, "stack switching");
    reader_invalid(reader, "malformed %s 0x%02x", what, code);
}

value_type wasm_read_heap_type(const weft_wasm_module *module, wasm_reader *reader)
{
    uint8_t code = peek_byte(reader);
    int64_t index = read_signed(reader, 33);
    if (index >= 0)
        return reference_to(module, type_at(module, reader, index));
    if (!is_abstract_heap_type(code))
        reject_code(reader, code, "heap type");
    return code;
}

value_type wasm_read_value_type(const weft_wasm_module *module, wasm_reader *reader)
{
    uint8_t code = read_byte(reader);
    if ((code >= WEFT_WASM_V128 && code <= WEFT_WASM_I32) || is_abstract_heap_type(code))
        return code;
    if (code != CODE_REF_NULL && code != CODE_REF)
        reject_code(reader, code, "value type");
    return wasm_read_heap_type(module, reader) | (code == CODE_REF ? TYPE_NOT_NULL : 0);
}

value_type wasm_decode_reference_type(decoder *d)
{
    uint8_t code = peek_byte(d->reader);
    if (!is_abstract_heap_type(code) && code != CODE_REF_NULL && code != CODE_REF)
        reject_code(d->reader, read_byte(d->reader), "reference type");
    return wasm_read_value_type(d->module, d->reader);
}

bool wasm_decode_mutability(decoder *d)
{
    uint8_t mutability = read_byte(d->reader);
    if (mutability > 1)
        reader_invalid(d->reader, "malformed mutability 0x%02x", mutability);
    return mutability;
}

wasm_limits wasm_decode_limits(decoder *d)
{
    enum { HAS_MAXIMUM = 1, SHARED = 2, WIDE = 4, PAGE_SIZE = 8 };
    uint8_t flags = read_byte(d->reader);
    if (flags >= 2 * PAGE_SIZE)
        reader_invalid(d->reader, "malformed limits flags 0x%02x", flags);
    if (flags & PAGE_SIZE)
        reader_refuse(d->reader, "custom page sizes");

    wasm_limits limits = {.minimum = read_u64(d->reader),
                          .has_maximum = flags & HAS_MAXIMUM,
                          .is_64 = flags & WIDE,
                          .is_shared = flags & SHARED};
    if (limits.has_maximum) {
        limits.maximum = read_u64(d->reader);
        if (limits.maximum < limits.minimum)
            reader_invalid(d->reader, "size minimum must not be greater than maximum");
    }
    return limits;
}
