#include "ir/operation.h"

#define ARITHMETIC (IS_PURE | IS_ARITHMETIC)

/* The last column of the table. */
#define BEHAVIOUR_FLOATS .flags = IS_FLOATING
#define BEHAVIOUR_PURE .flags = ARITHMETIC
#define BEHAVIOUR_COMMUTES .flags = (ARITHMETIC | IS_COMMUTATIVE)
#define BEHAVIOUR_LANES_2 .flags = ARITHMETIC, .lane_count = 2
#define BEHAVIOUR_LANES_4 .flags = ARITHMETIC, .lane_count = 4
#define BEHAVIOUR_LANES_8 .flags = ARITHMETIC, .lane_count = 8
#define BEHAVIOUR_LANES_16 .flags = ARITHMETIC, .lane_count = 16
#define BEHAVIOUR_TRAPS .flags = (IS_EFFECT | IS_ARITHMETIC)
#define BEHAVIOUR_PINNED .flags = 0
#define BEHAVIOUR_EFFECT .flags = IS_EFFECT
#define BEHAVIOUR_LIST .flags = HAS_LIST
#define BEHAVIOUR_LOADS .flags = IS_LOAD
#define BEHAVIOUR_STORES .flags = (IS_EFFECT | IS_STORE)
#define BEHAVIOUR_ATOMIC .flags = (IS_EFFECT | IS_ATOMIC)
#define BEHAVIOUR_CALLS .flags = (IS_EFFECT | IS_CALL | HAS_LIST)
#define BEHAVIOUR_ENDS .flags = (IS_EFFECT | IS_TERMINATOR)
#define BEHAVIOUR_ENDS_WITH_LIST .flags = (IS_EFFECT | IS_TERMINATOR | HAS_LIST)

#define ROW(number, identifier, text, gives, a, b, c, behaviour)                      \
    [number] = {.name = {text},                                                       \
                .result = RULE_##gives,                                               \
                .operands = {RULE_##a, RULE_##b, RULE_##c},                           \
                .operand_count = (RULE_##a != 0) + (RULE_##b != 0) + (RULE_##c != 0), \
                BEHAVIOUR_##behaviour},

const operation operations[OPERATION_LIMIT] = {WEFT_OPERATIONS(ROW)};

const char *type_name(uint32_t type)
{
    static const char names[TYPE_LIMIT][8] = {"none", "i32", "i64", "f32", "f64", "v128", "ref"};
    return names[type];
}

static bool given_type_fits(weft_op op, uint32_t result, const uint8_t operand_types[3])
{
    switch (op) {
    case WEFT_OP_LOAD8_S:
    case WEFT_OP_LOAD8_U:
    case WEFT_OP_LOAD16_S:
    case WEFT_OP_LOAD16_U:
    case WEFT_OP_ATOMIC_LOAD:
        return is_integer_type(result);
    case WEFT_OP_LOAD32_S:
    case WEFT_OP_LOAD32_U:
        return result == WEFT_I64;
    case WEFT_OP_ATOMIC_ADD:
    case WEFT_OP_ATOMIC_SWAP:
        return result == operand_types[1];
    case WEFT_OP_ATOMIC_COMPARE_SWAP:
        return result == operand_types[1] && result == operand_types[2];
    default:
        return is_type(result);
    }
}

bool operation_accepts(weft_op op, uint32_t result, const uint8_t operand_types[3])
{
    const operation *row = &operations[op];
    for (uint32_t i = 0; i < row->operand_count; i++) {
        uint32_t allowed =
            row->operands[i] == RULE_SAME ? 1U << operand_types[0] : row->operands[i];
        if (!(allowed >> operand_types[i] & 1))
            return false;
    }
    if (row->result == RULE_GIVEN)
        return given_type_fits(op, result, operand_types);
    return result == operation_result(op, operand_types[0]);
}

uint8_t operation_result(weft_op op, uint32_t first_operand_type)
{
    uint8_t rule = operations[op].result;
    return (uint8_t)(rule == RULE_SAME ? first_operand_type : rule ? lowest_bit(rule) : TYPE_NONE);
}

uint32_t access_size(weft_op op, uint32_t type)
{
    switch (op) {
    case WEFT_OP_LOAD8_S:
    case WEFT_OP_LOAD8_U:
    case WEFT_OP_STORE8:
        return 1;
    case WEFT_OP_LOAD16_S:
    case WEFT_OP_LOAD16_U:
    case WEFT_OP_STORE16:
        return 2;
    case WEFT_OP_LOAD32_S:
    case WEFT_OP_LOAD32_U:
    case WEFT_OP_STORE32:
        return 4;
    default:
        return type_size(type);
    }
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
