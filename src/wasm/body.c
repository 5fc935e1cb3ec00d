/* The parts of a function body that validation and translation read alike. */
#include "wasm/body.h"

#include "wasm/limits.h"

static void spell_out(wasm_locals *locals, uint32_t count, arena *memory)
{
    locals->first_types.count = 0;
    vector_reserve(memory, &locals->first_types, count);
    const local_run *run = locals->runs.items;
    for (uint32_t i = 0; i < count; i++) {
        bool is_parameter = i < locals->signature->parameters.count;
        if (!is_parameter && i == run->end)
            run++;
        locals->first_types.items[i] =
            is_parameter ? locals->signature->parameters.types[i] : run->type;
    }
    locals->first_types.count = count;
}

void wasm_read_locals(wasm_locals *locals, wasm_reader *reader, const weft_wasm_module *module,
                      const function_type *signature, arena *memory)
{
    locals->signature = signature;
    locals->runs.count = 0;
    locals->count = signature->parameters.count;
    for (uint32_t runs = wasm_read_count(reader, UINT32_MAX, "runs of locals"); runs > 0; runs--) {
        const uint8_t *at = reader->next;
        uint32_t length = read_u32(reader);
        value_type type = wasm_read_value_type(module, reader);
        if (length > WASM_MAX_LOCALS - locals->count)
            wasm_fail(reader->source, at, WEFT_LIMIT, "too many locals: the limit is %d",
                      WASM_MAX_LOCALS);
        locals->count += length;
        if (length)
            vector_push(memory, &locals->runs, (local_run){locals->count, type});
    }
    spell_out(locals, MIN(locals->count, reader_remaining(reader)), memory);
}

value_type wasm_search_local_type(const wasm_locals *locals, uint32_t index)
{
    if (index < locals->signature->parameters.count)
        return locals->signature->parameters.types[index];
    uint32_t low = 0;
    uint32_t high = locals->runs.count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (index < locals->runs.items[middle].end)
            high = middle;
        else
            low = middle + 1;
    }
    return locals->runs.items[low].type;
}

#define GIVING(type) [WEFT_WASM_I32 - (type)] = {.results = {(const value_type[]){type}, 1}}

static const function_type no_results;
static const function_type one_number[] = {
    GIVING(WEFT_WASM_I32), GIVING(WEFT_WASM_I64),  GIVING(WEFT_WASM_F32),
    GIVING(WEFT_WASM_F64), GIVING(WEFT_WASM_V128),
};

static const function_type *giving(value_type type, arena *memory)
{
    if (!is_reference_type(type))
        return &one_number[WEFT_WASM_I32 - type];
    function_type made = {.results = {arena_copy(memory, &type, sizeof type), 1}};
    return arena_copy(memory, &made, sizeof made);
}

const function_type *wasm_read_block_type(const weft_wasm_module *module, wasm_reader *reader,
                                          arena *memory)
{
    enum { EMPTY = 0x40 };
    uint8_t first = peek_byte(reader);
    if (first == EMPTY) {
        reader->next++;
        return &no_results;
    }
    if (first > EMPTY && first < 0x80)
        return giving(wasm_read_value_type(module, reader), memory);

    /* An index is written as a heap type is. */
    value_type named = wasm_read_heap_type(module, reader);
    if (type_code(named) != HEAP_FUNC)
        reader_invalid(reader, "type mismatch: a block's type is not a function's");
    return &module->types.items[type_number(named)].function;
}

catch_clause wasm_read_catch_clause(const weft_wasm_module *module, wasm_reader *reader)
{
    uint8_t kind = read_byte(reader);
    if (kind > CATCH_ALL_REF)
        reader_invalid(reader, "malformed catch clause 0x%02x", kind);
    uint32_t tag = kind < CATCH_ALL ? read_index(reader, module->tags.count, "tag") : NO_INDEX;
    return (catch_clause){tag, read_u32(reader), kind == CATCH_TAG_REF || kind == CATCH_ALL_REF};
}

cast_branch wasm_read_cast_branch(const weft_wasm_module *module, wasm_reader *reader)
{
    uint8_t flags = read_byte(reader);
    if (flags > (CAST_FROM_NULLABLE | CAST_TO_NULLABLE))
        reader_invalid(reader, "malformed br_on_cast flags 0x%02x", flags);
    cast_branch cast = {.label = read_u32(reader)};
    cast.from =
        wasm_read_heap_type(module, reader) | (flags & CAST_FROM_NULLABLE ? 0 : TYPE_NOT_NULL);
    cast.to = wasm_read_heap_type(module, reader) | (flags & CAST_TO_NULLABLE ? 0 : TYPE_NOT_NULL);
    cast.rest = cast.from | (is_nullable(cast.to) ? TYPE_NOT_NULL : 0);
    return cast;
}

/* ---- Skipping ----
 *
 * Indices, heap types, lanes and flags can all be passed over as LEB128 numbers. */

static void skip_numbers(wasm_reader *reader, uint32_t count)
{
    while (count > 0)
        count -= read_byte(reader) < 0x80;
}

/* A block type or a value type. */
static void skip_type(wasm_reader *reader)
{
    uint8_t code = peek_byte(reader);
    skip_numbers(reader, code == CODE_REF || code == CODE_REF_NULL ? 2 : 1);
}

static void skip_access(wasm_reader *reader)
{
    skip_numbers(reader, read_u32(reader) & ACCESS_NAMES_MEMORY ? 2 : 1);
}

void wasm_skip_immediates(wasm_reader *reader, const wasm_opcode *opcode)
{
    switch (wasm_immediates_of(opcode)) {
    case IMMEDIATES_NONE:
        break;
    case IMMEDIATES_BLOCK_TYPE:
        skip_type(reader);
        break;
    case IMMEDIATES_TRY_TABLE:
        skip_type(reader);
        for (uint32_t count = read_u32(reader); count > 0; count--)
            skip_numbers(reader, read_byte(reader) < CATCH_ALL ? 2 : 1);
        break;
    case IMMEDIATES_VALUE_TYPES:
        skip_numbers(reader, 1);
        skip_type(reader);
        break;
    case IMMEDIATES_LABELS:
        skip_numbers(reader, read_u32(reader) + 1);
        break;
    case IMMEDIATES_CAST_BRANCH:
        skip_numbers(reader, 4);
        break;
    case IMMEDIATES_FLOAT:
        read_bytes(reader, opcode->size);
        break;
    case IMMEDIATES_VECTOR:
    case IMMEDIATES_SHUFFLE:
        read_bytes(reader, VECTOR_BYTES);
        break;
    case IMMEDIATES_ACCESS:
        skip_access(reader);
        break;
    case IMMEDIATES_ACCESS_LANE:
        skip_access(reader);
        skip_numbers(reader, 1);
        break;
    case IMMEDIATES_TYPE_TABLE ... IMMEDIATES_TYPE_TYPE:
    case IMMEDIATES_MEMORY_MEMORY:
    case IMMEDIATES_DATA_MEMORY:
    case IMMEDIATES_TABLE_TABLE:
    case IMMEDIATES_ELEMENT_TABLE:
        skip_numbers(reader, 2);
        break;
    default:
        skip_numbers(reader, 1);
        break;
    }
}
