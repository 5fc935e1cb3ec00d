/* How instructions are spelled in the binary format: their prefixes and their immediates. */
#include "wasm/opcodes.h"

static const uint8_t immediates_of_form[FORM_COUNT] = {
    [FORM_BLOCK] = IMMEDIATES_BLOCK_TYPE,
    [FORM_LOOP] = IMMEDIATES_BLOCK_TYPE,
    [FORM_IF] = IMMEDIATES_BLOCK_TYPE,
    [FORM_BR] = IMMEDIATES_LABEL,
    [FORM_BR_IF] = IMMEDIATES_LABEL,
    [FORM_BR_TABLE] = IMMEDIATES_LABELS,
    [FORM_CALL] = IMMEDIATES_FUNCTION,
    [FORM_CALL_INDIRECT] = IMMEDIATES_TYPE_TABLE,
    [FORM_CALL_REF] = IMMEDIATES_TYPE,
    [FORM_RETURN_CALL] = IMMEDIATES_FUNCTION,
    [FORM_RETURN_CALL_INDIRECT] = IMMEDIATES_TYPE_TABLE,
    [FORM_RETURN_CALL_REF] = IMMEDIATES_TYPE,
    [FORM_TRY_TABLE] = IMMEDIATES_TRY_TABLE,
    [FORM_THROW] = IMMEDIATES_TAG,
    [FORM_TRY] = IMMEDIATES_BLOCK_TYPE,
    [FORM_CATCH] = IMMEDIATES_TAG,
    [FORM_DELEGATE] = IMMEDIATES_LABEL,
    [FORM_RETHROW] = IMMEDIATES_LABEL,
    [FORM_TYPED_SELECT] = IMMEDIATES_VALUE_TYPES,
    [FORM_LOCAL_GET] = IMMEDIATES_LOCAL,
    [FORM_LOCAL_SET] = IMMEDIATES_LOCAL,
    [FORM_LOCAL_TEE] = IMMEDIATES_LOCAL,
    [FORM_GLOBAL_GET] = IMMEDIATES_GLOBAL,
    [FORM_GLOBAL_SET] = IMMEDIATES_GLOBAL,
    [FORM_REF_NULL] = IMMEDIATES_HEAP_TYPE,
    [FORM_REF_FUNC] = IMMEDIATES_FUNCTION,
    [FORM_BR_ON_NULL] = IMMEDIATES_LABEL,
    [FORM_BR_ON_NON_NULL] = IMMEDIATES_LABEL,
    [FORM_REF_TEST] = IMMEDIATES_CAST,
    [FORM_REF_TEST_NULL] = IMMEDIATES_CAST,
    [FORM_REF_CAST] = IMMEDIATES_CAST,
    [FORM_REF_CAST_NULL] = IMMEDIATES_CAST,
    [FORM_BR_ON_CAST] = IMMEDIATES_CAST_BRANCH,
    [FORM_BR_ON_CAST_FAIL] = IMMEDIATES_CAST_BRANCH,
    [FORM_STRUCT_NEW] = IMMEDIATES_TYPE,
    [FORM_STRUCT_NEW_DEFAULT] = IMMEDIATES_TYPE,
    [FORM_STRUCT_GET] = IMMEDIATES_TYPE_FIELD,
    [FORM_STRUCT_SET] = IMMEDIATES_TYPE_FIELD,
    [FORM_ARRAY_NEW] = IMMEDIATES_TYPE,
    [FORM_ARRAY_NEW_DEFAULT] = IMMEDIATES_TYPE,
    [FORM_ARRAY_NEW_FIXED] = IMMEDIATES_TYPE_COUNT,
    [FORM_ARRAY_NEW_DATA] = IMMEDIATES_TYPE_DATA,
    [FORM_ARRAY_NEW_ELEM] = IMMEDIATES_TYPE_ELEMENT,
    [FORM_ARRAY_GET] = IMMEDIATES_TYPE,
    [FORM_ARRAY_SET] = IMMEDIATES_TYPE,
    [FORM_ARRAY_FILL] = IMMEDIATES_TYPE,
    [FORM_ARRAY_COPY] = IMMEDIATES_TYPE_TYPE,
    [FORM_ARRAY_INIT_DATA] = IMMEDIATES_TYPE_DATA,
    [FORM_ARRAY_INIT_ELEM] = IMMEDIATES_TYPE_ELEMENT,
    [FORM_INTEGER] = IMMEDIATES_INTEGER,
    [FORM_FLOAT] = IMMEDIATES_FLOAT,
    [FORM_VECTOR] = IMMEDIATES_VECTOR,
    [FORM_SHUFFLE] = IMMEDIATES_SHUFFLE,
    [FORM_EXTRACT_LANE] = IMMEDIATES_LANE,
    [FORM_REPLACE_LANE] = IMMEDIATES_LANE,
    [FORM_LOAD] = IMMEDIATES_ACCESS,
    [FORM_LOAD_EXTEND] = IMMEDIATES_ACCESS,
    [FORM_LOAD_SPLAT] = IMMEDIATES_ACCESS,
    [FORM_LOAD_ZERO] = IMMEDIATES_ACCESS,
    [FORM_LOAD_LANE] = IMMEDIATES_ACCESS_LANE,
    [FORM_STORE] = IMMEDIATES_ACCESS,
    [FORM_STORE_LANE] = IMMEDIATES_ACCESS_LANE,
    [FORM_MEMORY_SIZE] = IMMEDIATES_MEMORY,
    [FORM_MEMORY_GROW] = IMMEDIATES_MEMORY,
    [FORM_MEMORY_COPY] = IMMEDIATES_MEMORY_MEMORY,
    [FORM_MEMORY_FILL] = IMMEDIATES_MEMORY,
    [FORM_MEMORY_INIT] = IMMEDIATES_DATA_MEMORY,
    [FORM_DATA_DROP] = IMMEDIATES_DATA,
    [FORM_ATOMIC_LOAD] = IMMEDIATES_ACCESS,
    [FORM_ATOMIC_STORE] = IMMEDIATES_ACCESS,
    [FORM_ATOMIC_MODIFY] = IMMEDIATES_ACCESS,
    [FORM_ATOMIC_COMPARE_SWAP] = IMMEDIATES_ACCESS,
    [FORM_ATOMIC_WAIT] = IMMEDIATES_ACCESS,
    [FORM_ATOMIC_NOTIFY] = IMMEDIATES_ACCESS,
    [FORM_ATOMIC_FENCE] = IMMEDIATES_ZERO_BYTE,
    [FORM_TABLE_GET] = IMMEDIATES_TABLE,
    [FORM_TABLE_SET] = IMMEDIATES_TABLE,
    [FORM_TABLE_SIZE] = IMMEDIATES_TABLE,
    [FORM_TABLE_GROW] = IMMEDIATES_TABLE,
    [FORM_TABLE_FILL] = IMMEDIATES_TABLE,
    [FORM_TABLE_COPY] = IMMEDIATES_TABLE_TABLE,
    [FORM_TABLE_INIT] = IMMEDIATES_ELEMENT_TABLE,
    [FORM_ELEM_DROP] = IMMEDIATES_ELEMENT,
};

wasm_immediates wasm_immediates_of(const wasm_opcode *opcode)
{
    return immediates_of_form[opcode->form];
}

/* Where the opcodes of each prefix begin in the table, and where the last end. */
enum { FIRST_PREFIX = 0xfb, PREFIX_COUNT = 4 };
static const uint32_t prefix_starts[PREFIX_COUNT + 1] = {
    FIRST_FB_OPCODE, FIRST_FC_OPCODE, FIRST_FD_OPCODE, FIRST_FE_OPCODE, OPCODE_COUNT};

opcode_encoding wasm_encoding_of(const wasm_opcode *opcode)
{
    uint32_t row = (uint32_t)(opcode - wasm_opcodes);
    for (uint32_t i = PREFIX_COUNT; i-- > 0;) {
        if (row >= prefix_starts[i])
            return (opcode_encoding){(uint8_t)(FIRST_PREFIX + i), row - prefix_starts[i]};
    }
    return (opcode_encoding){0, row};
}

/* Opcodes of the proposals that weft does not implement. */
static const struct {
    uint8_t prefix;
    uint32_t first;
    uint32_t last;
    const char *proposal;
} foreign_opcodes[] = {
    {0, 0xe0, 0xe6, "stack switching"},
    {0xfc, 0x12, 0x12, "memory control"},
    {0xfc, 0x13, 0x16, "wide arithmetic"},
    {0xfc, 0x30, 0x31, "half precision"},
    {0xfd, 0x120, 0x14f, "half precision"},
    {0xfb, 0x20, 0x27, "custom descriptors"},
    {0xfb, 0x80, 0xb7, "reference-typed strings"},
    {0xfe, 0x4f, 0x72, "shared-everything threads"},
};

static _Noreturn void reject_opcode(wasm_source *source, const uint8_t *at, uint8_t prefix,
                                    uint32_t number)
{
    for (uint32_t i = 0; i < COUNT_OF(foreign_opcodes); i++) {
        if (foreign_opcodes[i].prefix == prefix && number >= foreign_opcodes[i].first &&
            number <= foreign_opcodes[i].last)
            wasm_refuse(source, at, foreign_opcodes[i].proposal);
    }
    if (prefix)
        wasm_fail(source, at, WEFT_INVALID, "illegal opcode 0x%02x 0x%02x", prefix, number);
    wasm_fail(source, at, WEFT_INVALID, "illegal opcode 0x%02x", number);
}

const wasm_opcode *wasm_read_prefixed_opcode(wasm_reader *reader)
{
    const uint8_t *at = reader->next - 1;
    uint8_t prefix = *at;
    if (prefix < FIRST_PREFIX || prefix >= FIRST_PREFIX + PREFIX_COUNT)
        reject_opcode(reader->source, at, 0, prefix);

    const uint32_t *start = &prefix_starts[prefix - FIRST_PREFIX];
    uint32_t number = read_u32(reader);
    if (number >= start[1] - start[0] || wasm_opcodes[start[0] + number].form == FORM_NONE)
        reject_opcode(reader->source, at, prefix, number);
    return &wasm_opcodes[start[0] + number];
}
