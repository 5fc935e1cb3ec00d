/* Draws arithmetic from the table of operations, and makes values count in the checksum. */
#include "generator.h"

enum { RECENT_COUNT = 4 };

void remember(generator *g, weft_type type, weft_value value)
{
    if (g->scope.count < SCOPE_LIMIT)
        g->scope.items[g->scope.count++] = (typed_value){value, type};
}

static weft_value draw_shuffle(generator *g, weft_type type)
{
    wide_datum lanes = widened_datum(sample_shuffle(&g->random));
    lanes.halves[1] = one_in(g, 2) ? lanes.halves[0] : sample_shuffle(&g->random);
    return build_wide_sample(g->b, type, &lanes);
}

static weft_value draw_constant(generator *g, weft_type type)
{
    if (type == WEFT_V256)
        return weft_v256(g->b, sample_wide(&g->random, type).bytes);
    bool is_idiomatic = is_integer_type(type) && one_in(g, 3);
    return build_sample(g->b, type, (is_idiomatic ? sample_idiom : sample)(&g->random, type));
}

/* Recent values make chains that fold; old ones make long live ranges. */
weft_value draw_value(generator *g, weft_type type)
{
    uint32_t count = g->scope.count;
    if (count == 0 || one_in(g, 10))
        return draw_constant(g, type);
    uint32_t skipped = below(g, one_in(g, 2) ? count : RECENT_COUNT);
    for (uint32_t i = 0; i < count; i++) {
        typed_value found = g->scope.items[count - 1 - (skipped + i) % count];
        if (found.type == type)
            return found.value;
    }
    return draw_load(g, type);
}

void draw_values(generator *g, const weft_type *types, uint32_t count, weft_value *values)
{
    for (uint32_t i = 0; i < count; i++)
        values[i] = draw_value(g, types[i]);
}

weft_value settled(generator *g, weft_type type, weft_value value)
{
    if (type != WEFT_F32 && type != WEFT_F64)
        return value;
    return weft_ternary(g->b, WEFT_OP_SELECT, value, weft_constant(g->b, type, 0x40490fdb),
                        weft_binary(g->b, WEFT_OP_FEQ, value, value));
}

static weft_value settled_lanes(generator *g, weft_type lanes, weft_value vector)
{
    weft_op equal = lanes == WEFT_F32 ? WEFT_OP_F32X4_EQ : WEFT_OP_F64X2_EQ;
    return weft_binary(g->b, WEFT_OP_V128_AND, vector, weft_binary(g->b, equal, vector, vector));
}

static weft_value bits_of(generator *g, weft_type type, weft_value value)
{
    weft_builder *b = g->b;
    value = settled(g, type, value);
    switch (type) {
    case WEFT_I32:
        return weft_unary(b, WEFT_OP_EXTEND_U, value);
    case WEFT_F32:
        return weft_unary(b, WEFT_OP_EXTEND_U, weft_unary(b, WEFT_OP_F32_BITS, value));
    case WEFT_F64:
        return weft_unary(b, WEFT_OP_F64_BITS, value);
    case WEFT_REF:
        return weft_unary(b, WEFT_OP_REF_BITS, value);
    case WEFT_V256: {
        weft_value low = bits_of(g, WEFT_V128, weft_unary(b, WEFT_OP_V256_LOW, value));
        weft_value high = bits_of(g, WEFT_V128, weft_unary(b, WEFT_OP_V256_HIGH, value));
        return weft_binary(b, WEFT_OP_ADD, low, with_constant(g, WEFT_OP_ROTL, WEFT_I64, high, 11));
    }
    case WEFT_V128: {
        weft_value low = weft_extract_lane(b, WEFT_OP_I64X2_EXTRACT_LANE, value, 0);
        weft_value high = weft_extract_lane(b, WEFT_OP_I64X2_EXTRACT_LANE, value, 1);
        return weft_binary(b, WEFT_OP_ADD, low, with_constant(g, WEFT_OP_ROTL, WEFT_I64, high, 5));
    }
    default:
        return value;
    }
}

void observe(generator *g, weft_type type, weft_value value)
{
    weft_value old = with_constant(g, WEFT_OP_ROTL, WEFT_I64, weft_get(g->b, g->checksum), 7);
    weft_set(g->b, g->checksum, weft_binary(g->b, WEFT_OP_ADD, old, bits_of(g, type, value)));
}

static weft_op draw_between(generator *g, weft_op first, weft_op last)
{
    return (weft_op)(first + below(g, last - first + 1));
}

/* Weighted towards what real programs are made of, and what the optimizer has rules for. */
static weft_op draw_operation(generator *g)
{
    static const weft_op ranges[][2] = {
        {WEFT_OP_ADD, WEFT_OP_MUL},
        {WEFT_OP_ADD, WEFT_OP_SUB},
        {WEFT_OP_AND, WEFT_OP_SHR_U},
        {WEFT_OP_AND, WEFT_OP_ROTR},
        {WEFT_OP_ADD, WEFT_OP_SELECT},
        {WEFT_OP_EXTEND8_S, WEFT_OP_SELECT},
        {WEFT_OP_EQ, WEFT_OP_MUL_OVERFLOWS_U},
        {WEFT_OP_FADD, WEFT_OP_FDIV},
        {WEFT_OP_FADD, WEFT_OP_FMA},
        {WEFT_OP_WRAP, WEFT_OP_EXTEND_U},
        {WEFT_OP_WRAP, WEFT_OP_F64_FROM_BITS},
        {WEFT_OP_FROM_HALF, WEFT_OP_TO_HALF},
        {WEFT_OP_V256_JOIN, WEFT_OP_F64X2_REPLACE_LANE},
        {WEFT_OP_I32X4_SHL_LANES, WEFT_OP_F64X2_FMA},
        {WEFT_OP_V128_NOT, WEFT_OP_F64X2_PROMOTE_LOW_F32X4},
        {WEFT_OP_V128_NOT, WEFT_OP_F64X2_PROMOTE_LOW_F32X4},
    };
    const weft_op *range = ranges[below(g, COUNT_OF(ranges))];
    return draw_between(g, range[0], range[1]);
}

/* Chooses the types of the operands, and says whether they give `result`. */
static bool draw_operand_types(generator *g, weft_op op, weft_type result, uint8_t types[3])
{
    operand_types(op,
                  operations[op].result == RULE_SAME || result == WEFT_V256 ? result : draw_type(g),
                  types);
    bool is_allowed =
        has(g, HAS_VECTORS) || (!is_vector_operation(op) && class_of(op) != CLASS_HALVES);
    return is_allowed && operation_accepts(op, result, types);
}

static bool shows_bits(weft_op op, uint32_t operand)
{
    return op == WEFT_OP_F32_BITS || op == WEFT_OP_TO_HALF || op == WEFT_OP_F64_BITS ||
           is_vector_operation(op) || (op == WEFT_OP_COPYSIGN && operand == 1);
}

/* Seldom 0 or -1, and in a program without traps never. */
static weft_value draw_divisor(generator *g, weft_type type)
{
    weft_datum constant = sample(&g->random, type);
    if (one_in(g, 2) && constant.i64 != 0 && (uint64_t)constant.i64 != type_mask(type))
        return build_sample(g->b, type, constant);
    weft_value value = draw_value(g, type);
    if (has(g, HAS_TRAPS) && one_in(g, 4))
        return value;
    value = with_constant(g, WEFT_OP_OR, type, value, 1);
    return with_constant(g, WEFT_OP_AND, type, value, ~UINT64_C(2));
}

static weft_value draw_operand(generator *g, weft_op op, uint32_t index, weft_type type)
{
    if (op == WEFT_OP_I8X16_SHUFFLE && index == 2)
        return draw_shuffle(g, type);
    if (op_is(op, IS_EFFECT) && index == 1)
        return draw_divisor(g, type);
    if (op == WEFT_OP_SELECT && index == 2)
        return draw_condition(g);
    if (index == 1 && one_in(g, 3))
        return draw_constant(g, type);

    uint32_t source = g->nesting < NESTING_LIMIT ? below(g, 8) : 0;
    g->nesting++;
    weft_value value = source >= 6                         ? draw_expression(g, type)
                       : source == 5 && has(g, HAS_MEMORY) ? draw_load(g, type)
                                                           : draw_value(g, type);
    g->nesting--;
    return shows_bits(op, index) ? settled(g, type, value) : value;
}

/* The condition of a minimum or a maximum. */
static weft_value draw_ordering(generator *g, weft_type type, const weft_value operands[2])
{
    weft_op op = is_integer_type(type) ? draw_between(g, WEFT_OP_LT_S, WEFT_OP_LE_U)
                                       : draw_between(g, WEFT_OP_FLT, WEFT_OP_FLE);
    uint32_t first = below(g, 2);
    return weft_binary(g->b, op, operands[first], operands[1 - first]);
}

static weft_value draw_application(generator *g, weft_op op, weft_type result,
                                   const uint8_t types[3])
{
    weft_value operands[3] = {0};
    for (uint32_t i = 0; i < operations[op].operand_count; i++)
        operands[i] = draw_operand(g, op, i, (weft_type)types[i]);
    if (op == WEFT_OP_SELECT && result <= WEFT_F64 && one_in(g, 3))
        operands[2] = draw_ordering(g, result, operands);
    weft_value value = build_arithmetic(g->b, op, operands, below(g, lane_limit(op)));
    weft_type lanes = free_nan_lanes(op, result);
    return is_vector_type(result) && lanes ? settled_lanes(g, lanes, value) : value;
}

/* A base plus a scaled field of bits, as an interpreter finds an operand. */
static weft_value draw_scaled_field(generator *g, weft_type type)
{
    weft_value base = draw_value(g, type);
    weft_value word = draw_value(g, type);
    word = with_constant(g, WEFT_OP_SHR_U, type, word, below(g, 8 * type_size(type)));
    uint64_t field = (UINT64_C(1) << below(g, 20)) - 1;
    word = with_constant(g, WEFT_OP_AND, type, word, field << below(g, 6));
    return weft_binary(g->b, one_in(g, 2) ? WEFT_OP_ADD : WEFT_OP_SUB, base, word);
}

weft_value draw_expression(generator *g, weft_type type)
{
    if (is_integer_type(type) && one_in(g, 40))
        return draw_scaled_field(g, type);
    if (type == WEFT_REF && !one_in(g, 4))
        return weft_unary(g->b, WEFT_OP_REF_FROM_BITS, draw_value(g, WEFT_I64));
    for (;;) {
        weft_op op = draw_operation(g);
        uint8_t types[3] = {0};
        if (draw_operand_types(g, op, type, types))
            return draw_application(g, op, type, types);
    }
}

static weft_value draw_joined_conditions(generator *g)
{
    g->nesting++;
    weft_value first = draw_condition(g);
    weft_value second = draw_condition(g);
    g->nesting--;
    return weft_binary(g->b, one_in(g, 2) ? WEFT_OP_AND : WEFT_OP_OR, first, second);
}

weft_value draw_condition(generator *g)
{
    switch (g->nesting < NESTING_LIMIT ? below(g, 6) : 0) {
    case 0:
        if (g->nesting < NESTING_LIMIT && one_in(g, 2))
            return draw_joined_conditions(g);
        return draw_value(g, WEFT_I32);
    case 1: {
        weft_type type = one_in(g, 2) ? WEFT_I32 : WEFT_I64;
        weft_value value = draw_operand(g, WEFT_OP_AND, 0, type);
        value = weft_binary(g->b, WEFT_OP_AND, value, draw_constant(g, type));
        return with_constant(g, draw_between(g, WEFT_OP_EQ, WEFT_OP_LE_S), type, value, 0);
    }
    default:
        for (;;) {
            bool is_reduction = one_in(g, 16);
            weft_op op = !is_reduction  ? draw_between(g, WEFT_OP_EQ, WEFT_OP_MUL_OVERFLOWS_U)
                         : one_in(g, 2) ? WEFT_OP_V128_ANY_TRUE
                                        : WEFT_OP_I16X8_ALL_TRUE;
            uint8_t types[3] = {0};
            if (draw_operand_types(g, op, WEFT_I32, types))
                return draw_application(g, op, WEFT_I32, types);
        }
    }
}

weft_value draw_rare_condition(generator *g)
{
    weft_value rest = with_constant(g, WEFT_OP_REM_U, WEFT_I32, draw_value(g, WEFT_I32), 23);
    return with_constant(g, WEFT_OP_EQ, WEFT_I32, rest, 11);
}
