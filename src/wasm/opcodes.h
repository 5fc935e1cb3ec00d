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
    FORM_CALL_REF,
    FORM_RETURN_CALL,
    FORM_RETURN_CALL_INDIRECT,
    FORM_RETURN_CALL_REF,

    /* Exceptions; from FORM_TRY on, in the legacy encoding. */
    FORM_TRY_TABLE,
    FORM_THROW,
    FORM_THROW_REF,
    FORM_TRY,
    FORM_CATCH,
    FORM_CATCH_ALL,
    FORM_DELEGATE,
    FORM_RETHROW,

    /* The operand stack and variables. */
    FORM_DROP,
    FORM_SELECT,
    FORM_TYPED_SELECT,
    FORM_LOCAL_GET,
    FORM_LOCAL_SET,
    FORM_LOCAL_TEE,
    FORM_GLOBAL_GET,
    FORM_GLOBAL_SET,

    /* References and casts. */
    FORM_REF_NULL,
    FORM_REF_IS_NULL,
    FORM_REF_FUNC,
    FORM_REF_EQ,
    FORM_REF_AS_NON_NULL,
    FORM_BR_ON_NULL,
    FORM_BR_ON_NON_NULL,
    FORM_REF_TEST,
    FORM_REF_TEST_NULL,
    FORM_REF_CAST,
    FORM_REF_CAST_NULL,
    FORM_BR_ON_CAST,
    FORM_BR_ON_CAST_FAIL,
    FORM_INTERNALIZE,
    FORM_EXTERNALIZE,
    FORM_REF_I31,
    FORM_I31_GET,

    /* Structs and arrays. The `op` of a get is LOAD, or LOAD8_S or LOAD8_U for a packed field. */
    FORM_STRUCT_NEW,
    FORM_STRUCT_NEW_DEFAULT,
    FORM_STRUCT_GET,
    FORM_STRUCT_SET,
    FORM_ARRAY_NEW,
    FORM_ARRAY_NEW_DEFAULT,
    FORM_ARRAY_NEW_FIXED,
    FORM_ARRAY_NEW_DATA,
    FORM_ARRAY_NEW_ELEM,
    FORM_ARRAY_GET,
    FORM_ARRAY_SET,
    FORM_ARRAY_LEN,
    FORM_ARRAY_FILL,
    FORM_ARRAY_COPY,
    FORM_ARRAY_INIT_DATA,
    FORM_ARRAY_INIT_ELEM,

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
    FORM_RELAXED, /* a sum of products; `size` is the number of its operands, which are vectors */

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

    /* Atomics. */
    FORM_ATOMIC_LOAD,
    FORM_ATOMIC_STORE,
    FORM_ATOMIC_MODIFY, /* `op` joins the old value with the operand; ATOMIC_SWAP replaces it */
    FORM_ATOMIC_COMPARE_SWAP,
    FORM_ATOMIC_WAIT,
    FORM_ATOMIC_NOTIFY,
    FORM_ATOMIC_FENCE,

    /* Tables. */
    FORM_TABLE_GET,
    FORM_TABLE_SET,
    FORM_TABLE_SIZE,
    FORM_TABLE_GROW,
    FORM_TABLE_FILL,
    FORM_TABLE_COPY,
    FORM_TABLE_INIT,
    FORM_ELEM_DROP,

    FORM_COUNT
} wasm_form;

/* What follows an opcode, named in the order of the binary format. A lone name is an index. */
typedef enum wasm_immediates {
    IMMEDIATES_NONE,
    IMMEDIATES_BLOCK_TYPE,
    IMMEDIATES_TRY_TABLE, /* a block type, and a vector of catch clauses */
    IMMEDIATES_LABEL,
    IMMEDIATES_LABELS, /* a vector of labels, and one more */
    IMMEDIATES_FUNCTION,
    IMMEDIATES_TAG,
    IMMEDIATES_LOCAL,
    IMMEDIATES_GLOBAL,
    IMMEDIATES_VALUE_TYPES, /* a vector of them */
    IMMEDIATES_HEAP_TYPE,
    IMMEDIATES_CAST,        /* a heap type; the opcode says whether the reference is nullable */
    IMMEDIATES_CAST_BRANCH, /* a byte of flags, a label and two heap types */
    IMMEDIATES_TYPE,
    IMMEDIATES_TYPE_TABLE,
    IMMEDIATES_TYPE_FIELD,
    IMMEDIATES_TYPE_COUNT,
    IMMEDIATES_TYPE_DATA,
    IMMEDIATES_TYPE_ELEMENT,
    IMMEDIATES_TYPE_TYPE,
    IMMEDIATES_INTEGER, /* signed LEB128 */
    IMMEDIATES_FLOAT,   /* `size` bytes */
    IMMEDIATES_VECTOR,
    IMMEDIATES_SHUFFLE,
    IMMEDIATES_LANE,
    IMMEDIATES_ACCESS, /* the alignment, perhaps a memory, and the offset */
    IMMEDIATES_ACCESS_LANE,
    IMMEDIATES_MEMORY,
    IMMEDIATES_MEMORY_MEMORY,
    IMMEDIATES_DATA_MEMORY,
    IMMEDIATES_DATA,
    IMMEDIATES_ZERO_BYTE,
    IMMEDIATES_TABLE,
    IMMEDIATES_TABLE_TABLE,
    IMMEDIATES_ELEMENT_TABLE,
    IMMEDIATES_ELEMENT,
} wasm_immediates;

/* The clauses of a try_table. The first two name a tag, and then each has a label. */
typedef enum catch_kind { CATCH_TAG, CATCH_TAG_REF, CATCH_ALL, CATCH_ALL_REF } catch_kind;

enum {
    ACCESS_NAMES_MEMORY = 64, /* in the alignment of an access */
    CAST_FROM_NULLABLE = 1,   /* in the flags of a br_on_cast */
    CAST_TO_NULLABLE = 2,
};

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
    FIRST_FB_OPCODE = 0x100,
    FIRST_FC_OPCODE = 0x120,
    FIRST_FD_OPCODE = 0x140,
    FIRST_FE_OPCODE = 0x260,
    OPCODE_COUNT = 0x2b0,
};

/* A row that is no instruction has FORM_NONE and no name. */
extern const wasm_opcode wasm_opcodes[OPCODE_COUNT];

wasm_immediates wasm_immediates_of(const wasm_opcode *opcode);

/* An opcode is its `number` in one byte, or, if there is a `prefix`, that byte and then the number
 * in LEB128. */
typedef struct opcode_encoding {
    uint8_t prefix;
    uint32_t number;
} opcode_encoding;

opcode_encoding wasm_encoding_of(const wasm_opcode *opcode);

/* Goes on from a byte that is no opcode by itself. */
const wasm_opcode *wasm_read_prefixed_opcode(wasm_reader *reader);

static inline const wasm_opcode *read_opcode(wasm_reader *reader)
{
    const wasm_opcode *opcode = &wasm_opcodes[read_byte(reader)];
    return UNLIKELY(opcode->form == FORM_NONE) ? wasm_read_prefixed_opcode(reader) : opcode;
}

typedef struct memory_argument {
    uint32_t alignment; /* its logarithm; only a hint, but to an atomic */
    uint32_t memory;
    uint64_t offset;
} memory_argument;

static inline memory_argument read_memory_argument(wasm_reader *reader)
{
    memory_argument argument = {.alignment = read_u32(reader)};
    if (UNLIKELY(argument.alignment >= ACCESS_NAMES_MEMORY)) {
        if (argument.alignment >= 2 * ACCESS_NAMES_MEMORY)
            reader_invalid(reader, "malformed memop flags");
        argument.alignment -= ACCESS_NAMES_MEMORY;
        argument.memory = read_u32(reader);
    }
    argument.offset = read_u64(reader);
    return argument;
}

/* The immediate of a FORM_INTEGER or FORM_FLOAT instruction. */
static inline uint64_t read_scalar(wasm_reader *reader, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_FLOAT)
        return read_fixed(reader, opcode->size);
    return (uint64_t)read_signed(reader, opcode->size * 8U);
}
