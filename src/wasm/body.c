/* The parts of a function body that validation and translation read alike. */
#include "wasm/body.h"

#include "wasm/limits.h"

static void spell_out(wasm_locals *locals, uint32_t count, arena *memory)
{
    locals->first_types.count = 0;
    vector_reserve(memory, &locals->first_types, count);
    const local_run *run = locals->runs.items;
    for (uint32_t i = 0; i < count; i++) {
        bool is_parameter = i < locals->signature.parameter_count;
        if (!is_parameter && i == run->end)
            run++;
        locals->first_types.items[i] = is_parameter ? locals->signature.parameters[i] : run->type;
    }
    locals->first_types.count = count;
}

void wasm_read_locals(wasm_locals *locals, wasm_reader *reader, weft_wasm_signature signature,
                      arena *memory)
{
    locals->signature = signature;
    locals->runs.count = 0;
    locals->count = signature.parameter_count;
    for (uint32_t runs = wasm_read_count(reader, UINT32_MAX, "runs of locals"); runs > 0; runs--) {
        const uint8_t *at = reader->next;
        uint32_t length = read_u32(reader);
        weft_wasm_type type = wasm_read_value_type(reader);
        if (length > WASM_MAX_LOCALS - locals->count)
            wasm_fail(reader->source, at, WEFT_LIMIT, "too many locals: the limit is %d",
                      WASM_MAX_LOCALS);
        locals->count += length;
        if (length)
            vector_push(memory, &locals->runs, (local_run){locals->count, type});
    }
    spell_out(locals, MIN(locals->count, reader_remaining(reader)), memory);
}

weft_wasm_type wasm_search_local_type(const wasm_locals *locals, uint32_t index)
{
    if (index < locals->signature.parameter_count)
        return locals->signature.parameters[index];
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

#define GIVING(type) \
    [WEFT_WASM_I32 - (type)] = {.results = (const weft_wasm_type[]){type}, .result_count = 1}

static const weft_wasm_signature no_results;
static const weft_wasm_signature one_result[] = {
    GIVING(WEFT_WASM_I32),       GIVING(WEFT_WASM_I64),  GIVING(WEFT_WASM_F32),
    GIVING(WEFT_WASM_F64),       GIVING(WEFT_WASM_V128), GIVING(WEFT_WASM_FUNCREF),
    GIVING(WEFT_WASM_EXTERNREF),
};

const weft_wasm_signature *wasm_read_block_type(const weft_wasm_module *module, wasm_reader *reader)
{
    enum { EMPTY = 0x40 };
    uint8_t first = peek_byte(reader);
    if (first == EMPTY) {
        reader->next++;
        return &no_results;
    }
    if (first > EMPTY && first < 0x80)
        return &one_result[WEFT_WASM_I32 - wasm_read_value_type(reader)];

    int64_t index = read_signed(reader, 33);
    if (index < 0 || index >= module->types.count)
        reader_invalid(reader, "unknown type %lld", (long long)index);
    return &module->types.items[index].signature;
}

static void skip_numbers(wasm_reader *reader, uint32_t count)
{
    while (count > 0)
        count -= read_byte(reader) < 0x80;
}

void wasm_skip_immediates(wasm_reader *reader, const wasm_opcode *opcode)
{
    /* Types, lanes and the memory's zero byte can all be passed over as LEB128 numbers. */
    static const uint8_t number_counts[FORM_ELEM_DROP + 1] = {
        [FORM_BLOCK] = 1,
        [FORM_LOOP] = 1,
        [FORM_IF] = 1,
        [FORM_BR] = 1,
        [FORM_BR_IF] = 1,
        [FORM_CALL] = 1,
        [FORM_CALL_INDIRECT] = 2,
        [FORM_RETURN_CALL] = 1,
        [FORM_RETURN_CALL_INDIRECT] = 2,
        [FORM_TYPED_SELECT] = 2,
        [FORM_LOCAL_GET] = 1,
        [FORM_LOCAL_SET] = 1,
        [FORM_LOCAL_TEE] = 1,
        [FORM_GLOBAL_GET] = 1,
        [FORM_GLOBAL_SET] = 1,
        [FORM_REF_NULL] = 1,
        [FORM_REF_FUNC] = 1,
        [FORM_INTEGER] = 1,
        [FORM_SHUFFLE] = VECTOR_BYTES,
        [FORM_EXTRACT_LANE] = 1,
        [FORM_REPLACE_LANE] = 1,
        [FORM_LOAD] = 2,
        [FORM_LOAD_EXTEND] = 2,
        [FORM_LOAD_SPLAT] = 2,
        [FORM_LOAD_ZERO] = 2,
        [FORM_LOAD_LANE] = 3,
        [FORM_STORE] = 2,
        [FORM_STORE_LANE] = 3,
        [FORM_MEMORY_SIZE] = 1,
        [FORM_MEMORY_GROW] = 1,
        [FORM_MEMORY_COPY] = 2,
        [FORM_MEMORY_FILL] = 1,
        [FORM_MEMORY_INIT] = 2,
        [FORM_DATA_DROP] = 1,
        [FORM_TABLE_GET] = 1,
        [FORM_TABLE_SET] = 1,
        [FORM_TABLE_SIZE] = 1,
        [FORM_TABLE_GROW] = 1,
        [FORM_TABLE_FILL] = 1,
        [FORM_TABLE_COPY] = 2,
        [FORM_TABLE_INIT] = 2,
        [FORM_ELEM_DROP] = 1,
    };
    if (opcode->form == FORM_FLOAT || opcode->form == FORM_VECTOR)
        read_bytes(reader, opcode->size);
    else if (opcode->form == FORM_BR_TABLE)
        skip_numbers(reader, read_u32(reader) + 1);
    else
        skip_numbers(reader, number_counts[opcode->form]);
}
