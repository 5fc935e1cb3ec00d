/* What the compiler knows of each operation: the rows of weft/operations.h, as data. */
#pragma once

#include "base/common.h"
#include "weft/weft.h"

enum {
    TYPE_NONE = 0, /* the type of an instruction that gives no value */
    TYPE_LIMIT = WEFT_V256 + 1,
    OPERATION_LIMIT = 512,
};

/* A value of any type. All but a v256 lie in the first half. */
typedef union wide_datum {
    uint8_t bytes[32];
    weft_datum halves[2];
} wide_datum;

static inline wide_datum widened_datum(weft_datum low)
{
    return (wide_datum){.halves = {low}};
}

/* A v128 with the low bytes of `bits` in each lane. */
static inline weft_datum repeated_datum(uint32_t lane_size, uint64_t bits)
{
    weft_datum vector;
    for (uint32_t i = 0; i < sizeof vector.v128; i++)
        vector.v128[i] = (uint8_t)(bits >> i % lane_size * 8);
    return vector;
}

/* What a row allows for a result or an operand: a set of types, or a rule. */
typedef enum type_rule {
    RULE_NONE = 0,
    RULE_I32 = 1 << WEFT_I32,
    RULE_I64 = 1 << WEFT_I64,
    RULE_F32 = 1 << WEFT_F32,
    RULE_F64 = 1 << WEFT_F64,
    RULE_V128 = 1 << WEFT_V128,
    RULE_REF = 1 << WEFT_REF,
    RULE_V256 = 1 << WEFT_V256,
    RULE_VECTOR = RULE_V128 | RULE_V256,
    RULE_INT = RULE_I32 | RULE_I64,
    RULE_INTS = RULE_INT | RULE_VECTOR,
    RULE_FLOAT = RULE_F32 | RULE_F64,
    RULE_WORD = RULE_INT | RULE_REF,
    RULE_ADDRESS = RULE_I64 | RULE_REF,
    RULE_ANY = RULE_WORD | RULE_FLOAT | RULE_VECTOR,
    RULE_STATE = 1 << TYPE_NONE, /* a frame state */
    RULE_SAME = 0x100,
    RULE_GIVEN = 0x101,
} type_rule;

typedef enum operation_flag {
    IS_FLOATING = 1 << 0, /* belongs to no block's code */
    IS_PURE = 1 << 1,     /* a function of its operands: may be shared, moved or dropped */
    IS_COMMUTATIVE = 1 << 2,
    IS_EFFECT = 1 << 3, /* stays even if its value is unused */
    IS_TERMINATOR = 1 << 4,
    IS_CALL = 1 << 5, /* returns, and is followed by its results */
    IS_LOAD = 1 << 6, /* an effect only with WEFT_MAY_FAULT */
    IS_STORE = 1 << 7,
    IS_ATOMIC = 1 << 8,
    HAS_LIST = 1 << 9,       /* its operands are a list in the pool */
    IS_ARITHMETIC = 1 << 10, /* `evaluate` computes it */
    NAMES_LANE = 1 << 11,
    IS_MASKED = 1 << 12, /* touches memory, but is no IS_LOAD or IS_STORE; writes if IS_EFFECT */
} operation_flag;

/* The parts of weft/operations.h. */
typedef enum operation_class {
    CLASS_FLOATING,
    CLASS_TERMINATOR,
    CLASS_STATEMENT,
    CLASS_SPECULATION,
    CLASS_COUNTER,
    CLASS_MEMORY,
    CLASS_MASKED,
    CLASS_OBJECT,
    CLASS_INTEGER,
    CLASS_DIVISION,
    CLASS_SHIFT,
    CLASS_CHOICE,
    CLASS_INTEGER_COMPARISON,
    CLASS_OVERFLOW,
    CLASS_CARRY,
    CLASS_FLOAT_COMPARISON,
    CLASS_FLOAT,
    CLASS_CONVERSION,
    CLASS_HALVES,
    CLASS_VECTOR,
} operation_class;

typedef struct operation {
    char name[32];        /* empty for a number that no operation has */
    uint16_t result;      /* a type_rule */
    uint16_t operands[3]; /* type_rules */
    uint8_t operand_count;
    uint8_t class;     /* an operation_class */
    uint8_t lane_size; /* in bytes, of a vector operation; else 0 */
    uint16_t flags;
} operation;

extern const operation operations[OPERATION_LIMIT];

static inline bool op_is(uint32_t op, uint32_t flags)
{
    return operations[op].flags & flags;
}

static inline operation_class class_of(uint32_t op)
{
    return (operation_class)operations[op].class;
}

/* How many lanes an operation can name; 0 if it names none. */
static inline uint32_t lane_limit(uint32_t op)
{
    return op_is(op, NAMES_LANE) ? 16U / operations[op].lane_size : 0;
}

static inline bool is_type(uint32_t type)
{
    return type > TYPE_NONE && type < TYPE_LIMIT;
}

/* Whether a weft_datum can hold it, as it must whatever is passed, returned or deoptimized. */
static inline bool is_datum_type(uint32_t type)
{
    return is_type(type) && type != WEFT_V256;
}

static inline bool is_vector_type(uint32_t type)
{
    return type == WEFT_V128 || type == WEFT_V256;
}

static inline bool is_integer_type(uint32_t type)
{
    return type == WEFT_I32 || type == WEFT_I64;
}

/* In bytes. */
static inline uint32_t type_size(uint32_t type)
{
    static const uint8_t sizes[TYPE_LIMIT] = {
        [TYPE_NONE] = 8, [WEFT_I32] = 4,   [WEFT_I64] = 8, [WEFT_F32] = 4,
        [WEFT_F64] = 8,  [WEFT_V128] = 16, [WEFT_REF] = 8, [WEFT_V256] = 32};
    return sizes[type];
}

/* The bits that a scalar of this type has. */
static inline uint64_t type_mask(uint32_t type)
{
    return type_size(type) == 4 ? UINT32_MAX : UINT64_MAX;
}

const char *type_name(uint32_t type);

/* Whether an operation of fixed operands takes and gives these types. */
bool operation_accepts(weft_op op, uint32_t result, const uint8_t operand_types[3]);

/* The type of the result, for an operation whose row does not say GIVEN. */
uint8_t operation_result(weft_op op, uint32_t first_operand_type);

/* How many bytes a load or store of a value of this type touches. */
uint32_t access_size(weft_op op, uint32_t type);

static inline bool is_integer_comparison(uint32_t op)
{
    return class_of(op) == CLASS_INTEGER_COMPARISON;
}

static inline bool is_float_comparison(uint32_t op)
{
    return class_of(op) == CLASS_FLOAT_COMPARISON;
}

/* Any operation that gives 0 or 1 from two scalars. */
static inline bool is_comparison(uint32_t op)
{
    return is_integer_comparison(op) || is_float_comparison(op) || class_of(op) == CLASS_OVERFLOW ||
           class_of(op) == CLASS_CARRY;
}

static inline bool is_equality(uint32_t op)
{
    return op == WEFT_OP_EQ || op == WEFT_OP_NE || op == WEFT_OP_FEQ || op == WEFT_OP_FNE;
}

static inline bool is_vector_operation(uint32_t op)
{
    return class_of(op) == CLASS_VECTOR;
}

/* Whether it takes a v256 in place of each v128. */
static inline bool has_wide_form(uint32_t op)
{
    return is_vector_operation(op) && operations[op].operands[0] == RULE_V128 &&
           !op_is(op, NAMES_LANE);
}

/* The integer comparison with the opposite answer. */
weft_op comparison_negated(uint32_t op);

/* The comparison with the same answer when its operands change places. */
weft_op comparison_mirrored(uint32_t op);
