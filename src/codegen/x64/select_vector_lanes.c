/* Selects the moves between scalars and lanes, straight from memory where the scalar is loaded. */

#include "codegen/x64/select_vector.h"

/* A narrower load would read too much in its user's place, and a wider one might not fault. */
static bool can_fold_lane(const selector *s, value_id scalar, uint32_t lane_size)
{
    const instruction *load = definition(s, scalar);
    return can_fold_load(s, scalar) && access_size(load->op, load->type) == lane_size;
}

/* The scalar that an instruction puts in the first lane, or NO_VALUE. */
static value_id first_lane_of(const instruction *ins)
{
    if (!is_vector_operation(ins->op))
        return NO_VALUE;
    vector_method *method = vector_recipe_of(ins->op)->method;
    if (method == vector_splat)
        return ins->operands[0];
    return method == vector_replace_lane && ins->lane == 0 ? ins->operands[1] : NO_VALUE;
}

operand use_low_half(selector *s, value_id vector)
{
    value_id scalar = first_lane_of(definition(s, vector));
    if (scalar && type_size(type_of(s->fn, scalar)) == 8 && is_exclusive(s, vector) &&
        can_fold_lane(s, scalar, 8))
        return fold_load(s, scalar);
    return in_register(close_up_halves(s, use(s, vector)));
}

/* What VPSHUFD takes to fill a vector with one lane, of four or eight bytes. */
static int32_t repeating(int32_t lane, uint32_t lane_size)
{
    if (lane_size == 4)
        return PICK(lane, lane, lane, lane);
    return lane ? PICK(2, 3, 2, 3) : PICK(0, 1, 0, 1);
}

static bool is_wide_extraction(const instruction *ins)
{
    return op_is(ins->op, NAMES_LANE) && ins->type != WEFT_V128 &&
           operations[ins->op].lane_size >= 4;
}

void vector_splat(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    uint32_t size = recipe->lane_size;
    value_id scalar = ins->operands[0];
    const instruction *source = definition(s, scalar);
    if (can_fold_lane(s, scalar, size)) {
        packed_from(s, recipe->opcode, size, NO_OPERAND, fold_load(s, scalar), 0);
    } else if (size >= 4 && s->vector_type == WEFT_V128 && is_wide_extraction(source) &&
               is_exclusive(s, scalar)) {
        packed_unary(s, X64_VPSHUFD, use(s, source->operands[0]), repeating(source->lane, size));
    } else {
        virtual_register lane = use(s, scalar);
        if (is_integer_type(source->type))
            lane = compute(s, X64_VMOVD, type_size(source->type), WEFT_V128, NO_OPERAND, lane, 0);
        packed_unary(s, recipe->opcode, lane, 0);
    }
}

/* `other_opcode`, if there is one, extends the sign. */
void vector_extract_integer(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    uint32_t opcode = recipe->lane_size >= 4 && ins->lane == 0 ? X64_VMOVD_OUT : recipe->opcode;
    virtual_register lane = compute(s, opcode, type_size(ins->type), ins->type,
                                    use(s, ins->operands[0]), NO_OPERAND, ins->lane);
    if (recipe->other_opcode)
        compute(s, recipe->other_opcode, 4, WEFT_I32, NO_OPERAND, lane, 0);
}

void vector_extract_float(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    compute(s, ins->lane ? X64_VPSHUFD : X64_VMOVUPS, VECTOR_SIZE, ins->type, NO_OPERAND,
            use(s, ins->operands[0]), repeating(ins->lane, recipe->lane_size));
}

static void insert_float(selector *s, virtual_register vector, virtual_register scalar,
                         uint32_t lane_size, int32_t lane)
{
    enum { INSERTION_SHIFT = 4, LOW_DOUBLEWORDS = 0x3 };
    if (lane_size == 4)
        compute(s, X64_VINSERTPS, VECTOR_SIZE, WEFT_V128, vector, scalar, lane << INSERTION_SHIFT);
    else if (lane == 0)
        compute(s, X64_VPBLENDD, VECTOR_SIZE, WEFT_V128, vector, scalar, LOW_DOUBLEWORDS);
    else
        packed(s, X64_VPUNPCKLQDQ, vector, scalar);
}

void vector_replace_lane(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    uint32_t size = recipe->lane_size;
    value_id vector = ins->operands[0];
    value_id scalar = ins->operands[1];
    operand lane =
        can_fold_lane(s, scalar, size) ? fold_load(s, scalar) : in_register(use(s, scalar));

    if (lane.addressing == ADDRESS_NONE && !is_integer_type(type_of(s->fn, scalar)))
        insert_float(s, use(s, vector), lane.value, size, ins->lane);
    else if (size >= 4 && ins->lane == 0 && is_zero_vector(s, vector))
        packed_from(s, X64_VMOVD, size, NO_OPERAND, lane, 0);
    else
        packed_from(s, recipe->opcode, size, use(s, vector), lane, ins->lane);
}

static void select_join(selector *s, const instruction *join)
{
    value_id low = join->operands[0];
    const instruction *half = definition(s, low);
    const vector_recipe *recipe = is_vector_operation(half->op) ? vector_recipe_of(half->op) : NULL;
    s->vector_type = WEFT_V256;
    if (low != join->operands[1] || !recipe || recipe->method != vector_splat) {
        virtual_register first = use(s, low);
        packed_from(s, X64_VINSERTI128, VECTOR_SIZE, first, use_any(s, join->operands[1]), 1);
    } else if (s->values[low].use_count == 2 && is_nearby(s, low)) {
        vector_splat(s, half, recipe);
    } else {
        packed_unary(s, recipe->opcode, use(s, low), 0);
    }
}

void select_halves(selector *s, const instruction *ins)
{
    if (ins->op == WEFT_OP_V256_JOIN)
        select_join(s, ins);
    else if (ins->op == WEFT_OP_V256_LOW)
        compute(s, X64_VMOVUPS, VECTOR_SIZE, WEFT_V128, NO_OPERAND, use(s, ins->operands[0]), 0);
    else
        compute(s, X64_VEXTRACTI128, VECTOR_SIZE, WEFT_V128, use(s, ins->operands[0]), NO_OPERAND,
                1);
    define_current(s);
}
