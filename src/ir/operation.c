#include "ir/operation.h"

#define ARITHMETIC (IS_PURE | IS_ARITHMETIC)

/* The last column of the table. */
#define BEHAVIOUR_FLOATS .flags = IS_FLOATING
#define BEHAVIOUR_PURE .flags = ARITHMETIC
#define BEHAVIOUR_COMMUTES .flags = (ARITHMETIC | IS_COMMUTATIVE)
#define BEHAVIOUR_LANES_2 .flags = (ARITHMETIC | NAMES_LANE)
#define BEHAVIOUR_LANES_4 .flags = (ARITHMETIC | NAMES_LANE)
#define BEHAVIOUR_LANES_8 .flags = (ARITHMETIC | NAMES_LANE)
#define BEHAVIOUR_LANES_16 .flags = (ARITHMETIC | NAMES_LANE)
#define BEHAVIOUR_TRAPS .flags = (IS_EFFECT | IS_ARITHMETIC)
#define BEHAVIOUR_PINNED .flags = 0
#define BEHAVIOUR_EFFECT .flags = IS_EFFECT
#define BEHAVIOUR_LIST .flags = HAS_LIST
#define BEHAVIOUR_LOADS .flags = IS_LOAD
#define BEHAVIOUR_STORES .flags = (IS_EFFECT | IS_STORE)
#define BEHAVIOUR_ATOMIC .flags = (IS_EFFECT | IS_ATOMIC)
#define BEHAVIOUR_READS_LANES .flags = IS_MASKED
#define BEHAVIOUR_WRITES_LANES .flags = (IS_EFFECT | IS_MASKED)
#define BEHAVIOUR_CALLS .flags = (IS_EFFECT | IS_CALL | HAS_LIST)
#define BEHAVIOUR_ENDS .flags = (IS_EFFECT | IS_TERMINATOR)
#define BEHAVIOUR_ENDS_WITH_LIST .flags = (IS_EFFECT | IS_TERMINATOR | HAS_LIST)

#define ROW(its_class, its_lane_size, number, identifier, text, gives, a, b, c, behaviour) \
    [number] = {.name = {text},                                                            \
                .result = RULE_##gives,                                                    \
                .operands = {RULE_##a, RULE_##b, RULE_##c},                                \
                .operand_count = (RULE_##a != 0) + (RULE_##b != 0) + (RULE_##c != 0),      \
                .class = CLASS_##its_class,                                                \
                .lane_size = (its_lane_size),                                              \
                BEHAVIOUR_##behaviour},

/* Each part of the public table gives its rows two more columns. */
#define FLOATING_ROW(...) ROW(FLOATING, 0, __VA_ARGS__)
#define TERMINATOR_ROW(...) ROW(TERMINATOR, 0, __VA_ARGS__)
#define STATEMENT_ROW(...) ROW(STATEMENT, 0, __VA_ARGS__)
#define SPECULATION_ROW(...) ROW(SPECULATION, 0, __VA_ARGS__)
#define COUNTER_ROW(...) ROW(COUNTER, 0, __VA_ARGS__)
#define MEMORY_ROW(...) ROW(MEMORY, 0, __VA_ARGS__)
#define MASKED_ROW(...) ROW(MASKED, 0, __VA_ARGS__)
#define OBJECT_ROW(...) ROW(OBJECT, 0, __VA_ARGS__)
#define INTEGER_ROW(...) ROW(INTEGER, 0, __VA_ARGS__)
#define DIVISION_ROW(...) ROW(DIVISION, 0, __VA_ARGS__)
#define SHIFT_ROW(...) ROW(SHIFT, 0, __VA_ARGS__)
#define CHOICE_ROW(...) ROW(CHOICE, 0, __VA_ARGS__)
#define INTEGER_COMPARISON_ROW(...) ROW(INTEGER_COMPARISON, 0, __VA_ARGS__)
#define OVERFLOW_ROW(...) ROW(OVERFLOW, 0, __VA_ARGS__)
#define CARRY_ROW(...) ROW(CARRY, 0, __VA_ARGS__)
#define FLOAT_COMPARISON_ROW(...) ROW(FLOAT_COMPARISON, 0, __VA_ARGS__)
#define FLOAT_ROW(...) ROW(FLOAT, 0, __VA_ARGS__)
#define CONVERSION_ROW(...) ROW(CONVERSION, 0, __VA_ARGS__)
#define V256_ROW(...) ROW(HALVES, 0, __VA_ARGS__)
#define V128_ROW(...) ROW(VECTOR, 16, __VA_ARGS__)
#define I8X16_ROW(...) ROW(VECTOR, 1, __VA_ARGS__)
#define I16X8_ROW(...) ROW(VECTOR, 2, __VA_ARGS__)
#define I32X4_ROW(...) ROW(VECTOR, 4, __VA_ARGS__)
#define I64X2_ROW(...) ROW(VECTOR, 8, __VA_ARGS__)
#define F32X4_ROW(...) ROW(VECTOR, 4, __VA_ARGS__)
#define F64X2_ROW(...) ROW(VECTOR, 8, __VA_ARGS__)

/* clang-format off */
const operation operations[OPERATION_LIMIT] = {
    WEFT_FLOATING_OPERATIONS(FLOATING_ROW)
    WEFT_TERMINATOR_OPERATIONS(TERMINATOR_ROW)
    WEFT_STATEMENT_OPERATIONS(STATEMENT_ROW)
    WEFT_SPECULATION_OPERATIONS(SPECULATION_ROW)
    WEFT_COUNTER_OPERATIONS(COUNTER_ROW)
    WEFT_MEMORY_OPERATIONS(MEMORY_ROW)
    WEFT_MASKED_OPERATIONS(MASKED_ROW)
    WEFT_OBJECT_OPERATIONS(OBJECT_ROW)
    WEFT_INTEGER_OPERATIONS(INTEGER_ROW)
    WEFT_DIVISION_OPERATIONS(DIVISION_ROW)
    WEFT_SHIFT_OPERATIONS(SHIFT_ROW)
    WEFT_CHOICE_OPERATIONS(CHOICE_ROW)
    WEFT_INTEGER_COMPARISON_OPERATIONS(INTEGER_COMPARISON_ROW)
    WEFT_OVERFLOW_OPERATIONS(OVERFLOW_ROW)
    WEFT_CARRY_OPERATIONS(CARRY_ROW)
    WEFT_FLOAT_COMPARISON_OPERATIONS(FLOAT_COMPARISON_ROW)
    WEFT_FLOAT_OPERATIONS(FLOAT_ROW)
    WEFT_CONVERSION_OPERATIONS(CONVERSION_ROW)
    WEFT_V256_OPERATIONS(V256_ROW)
    WEFT_V128_OPERATIONS(V128_ROW)
    WEFT_I8X16_OPERATIONS(I8X16_ROW)
    WEFT_I16X8_OPERATIONS(I16X8_ROW)
    WEFT_I32X4_OPERATIONS(I32X4_ROW)
    WEFT_I64X2_OPERATIONS(I64X2_ROW)
    WEFT_F32X4_OPERATIONS(F32X4_ROW)
    WEFT_F64X2_OPERATIONS(F64X2_ROW)
};
/* clang-format on */

const char *type_name(uint32_t type)
{
    static const char names[TYPE_LIMIT][8] = {"none", "i32",  "i64", "f32",
                                              "f64",  "v128", "ref", "v256"};
    return names[type];
}

static bool given_type_fits(weft_op op, uint32_t result, const uint8_t operand_types[3])
{
    switch (op) {
    case WEFT_OP_LOAD8_S:
    case WEFT_OP_LOAD8_U:
    case WEFT_OP_LOAD16_S:
    case WEFT_OP_LOAD16_U:
        return is_integer_type(result) || is_vector_type(result);
    case WEFT_OP_ATOMIC_LOAD:
    case WEFT_OP_PEEK:
        return is_integer_type(result);
    case WEFT_OP_LOAD32_S:
    case WEFT_OP_LOAD32_U:
        return result == WEFT_I64;
    case WEFT_OP_ALLOCATE:
        return result == WEFT_I64 || result == WEFT_REF;
    case WEFT_OP_LOAD_MASKED:
    case WEFT_OP_ATOMIC_ADD:
    case WEFT_OP_ATOMIC_SWAP:
        return result == operand_types[1];
    case WEFT_OP_GATHER:
    case WEFT_OP_ATOMIC_COMPARE_SWAP:
        return result == operand_types[1] && result == operand_types[2];
    case WEFT_OP_EXCEPTION:
    case WEFT_OP_RESULT:
    case WEFT_OP_APPLY:
        return is_datum_type(result);
    default:
        return is_type(result);
    }
}

static uint32_t rule_at_width(weft_op op, uint32_t rule, uint32_t first_operand_type)
{
    return UNLIKELY(first_operand_type == WEFT_V256) && rule == RULE_V128 && has_wide_form(op)
               ? RULE_V256
               : rule;
}

bool operation_accepts(weft_op op, uint32_t result, const uint8_t operand_types[3])
{
    const operation *row = &operations[op];
    for (uint32_t i = 0; i < row->operand_count; i++) {
        uint32_t allowed = row->operands[i] == RULE_SAME
                               ? 1U << operand_types[0]
                               : rule_at_width(op, row->operands[i], operand_types[0]);
        if (!(allowed >> operand_types[i] & 1))
            return false;
    }
    if (op == WEFT_OP_STORE_MASKED && operand_types[1] != operand_types[2])
        return false;
    if (row->result == RULE_GIVEN)
        return given_type_fits(op, result, operand_types);
    return result == operation_result(op, operand_types[0]);
}

uint8_t operation_result(weft_op op, uint32_t first_operand_type)
{
    uint32_t rule = rule_at_width(op, operations[op].result, first_operand_type);
    return (uint8_t)(rule == RULE_SAME ? first_operand_type : rule ? lowest_bit(rule) : TYPE_NONE);
}

uint32_t access_size(weft_op op, uint32_t type)
{
    uint32_t count = is_vector_type(type) ? type_size(type) / 4 : 1;
    switch (op) {
    case WEFT_OP_LOAD8_S:
    case WEFT_OP_LOAD8_U:
    case WEFT_OP_STORE8:
        return count;
    case WEFT_OP_LOAD16_S:
    case WEFT_OP_LOAD16_U:
    case WEFT_OP_STORE16:
        return 2 * count;
    case WEFT_OP_LOAD32_S:
    case WEFT_OP_LOAD32_U:
    case WEFT_OP_STORE32:
        return 4;
    default:
        return type_size(type);
    }
}

weft_op comparison_negated(uint32_t op)
{
    static const uint8_t opposites[] = {
        [WEFT_OP_EQ] = WEFT_OP_NE,     [WEFT_OP_NE] = WEFT_OP_EQ,     [WEFT_OP_LT_S] = WEFT_OP_GE_S,
        [WEFT_OP_GE_S] = WEFT_OP_LT_S, [WEFT_OP_GT_S] = WEFT_OP_LE_S, [WEFT_OP_LE_S] = WEFT_OP_GT_S,
        [WEFT_OP_LT_U] = WEFT_OP_GE_U, [WEFT_OP_GE_U] = WEFT_OP_LT_U, [WEFT_OP_GT_U] = WEFT_OP_LE_U,
        [WEFT_OP_LE_U] = WEFT_OP_GT_U,
    };
    assert(is_integer_comparison(op));
    return (weft_op)opposites[op];
}

weft_op comparison_mirrored(uint32_t op)
{
    static const uint8_t mirrors[] = {
        [WEFT_OP_EQ] = WEFT_OP_EQ,     [WEFT_OP_NE] = WEFT_OP_NE,     [WEFT_OP_LT_S] = WEFT_OP_GT_S,
        [WEFT_OP_GT_S] = WEFT_OP_LT_S, [WEFT_OP_LE_S] = WEFT_OP_GE_S, [WEFT_OP_GE_S] = WEFT_OP_LE_S,
        [WEFT_OP_LT_U] = WEFT_OP_GT_U, [WEFT_OP_GT_U] = WEFT_OP_LT_U, [WEFT_OP_LE_U] = WEFT_OP_GE_U,
        [WEFT_OP_GE_U] = WEFT_OP_LE_U, [WEFT_OP_FEQ] = WEFT_OP_FEQ,   [WEFT_OP_FNE] = WEFT_OP_FNE,
        [WEFT_OP_FLT] = WEFT_OP_FGT,   [WEFT_OP_FGT] = WEFT_OP_FLT,   [WEFT_OP_FLE] = WEFT_OP_FGE,
        [WEFT_OP_FGE] = WEFT_OP_FLE,
    };
    assert(is_integer_comparison(op) || is_float_comparison(op));
    return (weft_op)mirrors[op];
}
