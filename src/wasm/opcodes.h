/* What each instruction takes, gives and becomes. */
#pragma once

#include "wasm/reader.h"

/* Instructions of one form have the same immediates, and are checked and translated alike. The
 * forms of one family stand together, and are named as ranges. */
typedef enum wasm_form {
    FORM_NONE,
    FORM_NOP,

    /* Control and calls. */
    FORM_UNREACHABLE,
    FORM_BLOCK,
    FORM_LOOP,
    FORM_IF,
    FORM_ELSE,
    FORM_END,
    FORM_BR,
    FORM_BR_IF,
    FORM_BR_TABLE,
    FORM_RETURN,
    FORM_CALL,
    FORM_CALL_INDIRECT,
    FORM_RETURN_CALL,
    FORM_RETURN_CALL_INDIRECT,

    /* The operand stack, variables and references. */
    FORM_DROP,
    FORM_SELECT,
    FORM_TYPED_SELECT,
    FORM_LOCAL_GET,
    FORM_LOCAL_SET,
    FORM_LOCAL_TEE,
    FORM_GLOBAL_GET,
    FORM_GLOBAL_SET,
    FORM_REF_NULL,
    FORM_REF_IS_NULL,
    FORM_REF_FUNC,

    /* Constants and arithmetic. */
    FORM_INTEGER,
    FORM_FLOAT,
    FORM_VECTOR,
    FORM_UNARY,
    FORM_BINARY,
    FORM_TERNARY,
    FORM_EQZ,
    FORM_EXTEND32,
    FORM_TRUNCATE, /* a conversion to an integer that traps */
    FORM_SHUFFLE,
    FORM_EXTRACT_LANE,
    FORM_REPLACE_LANE,

    /* Memory. */
    FORM_LOAD,
    FORM_LOAD_EXTEND,
    FORM_LOAD_SPLAT,
    FORM_LOAD_ZERO,
    FORM_LOAD_LANE,
    FORM_STORE,
    FORM_STORE_LANE,
    FORM_MEMORY_SIZE,
    FORM_MEMORY_GROW,
    FORM_MEMORY_COPY,
    FORM_MEMORY_FILL,
    FORM_MEMORY_INIT,
    FORM_DATA_DROP,

    /* Tables. */
    FORM_TABLE_GET,
    FORM_TABLE_SET,
    FORM_TABLE_SIZE,
    FORM_TABLE_GROW,
    FORM_TABLE_FILL,
    FORM_TABLE_COPY,
    FORM_TABLE_INIT,
    FORM_ELEM_DROP,
} wasm_form;

typedef struct wasm_opcode {
    const char *name;
    uint8_t form;   /* wasm_form */
    uint8_t result; /* this and the operands, an address aside: weft_wasm_type, or 0 */
    uint8_t first;
    uint8_t second;
    uint8_t size; /* in bytes, of the access, lane or constant */
    uint16_t op;  /* weft_op */
} wasm_opcode;

enum {
    VECTOR_BYTES = 16,
    FIRST_FC_OPCODE = 0x100,
    FIRST_FD_OPCODE = 0x120,
    OPCODE_COUNT = 0x220,
};

extern const wasm_opcode wasm_opcodes[OPCODE_COUNT];

/* Goes on from a byte that is no opcode by itself. */
const wasm_opcode *wasm_read_prefixed_opcode(wasm_reader *reader);

static inline const wasm_opcode *read_opcode(wasm_reader *reader)
{
    const wasm_opcode *opcode = &wasm_opcodes[read_byte(reader)];
    return UNLIKELY(opcode->form == FORM_NONE) ? wasm_read_prefixed_opcode(reader) : opcode;
}

/* The immediate of a FORM_INTEGER or FORM_FLOAT instruction. */
static inline uint64_t read_scalar(wasm_reader *reader, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_FLOAT)
        return read_fixed(reader, opcode->size);
    return (uint64_t)read_signed(reader, opcode->size * 8U);
}
