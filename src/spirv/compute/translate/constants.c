/* Constants, specialized or not. The builder's folding evaluates OpSpecConstantOp. */
#include "spirv/compute/translate/translator.h"

#include "spirv/operands.h"

uint64_t constant_named(translator *t, spirv_id id)
{
    value constant = read_value(t, id);
    uint64_t bits = 0;
    require(t,
            constant.type->form == FORM_SCALAR && is_of(constant.type, INTEGERS) &&
                program_is_constant(t->p, constant.scalars[0], &bits),
            "an integer constant is expected");
    return bits;
}

value zero_value(translator *t, const data_type *type)
{
    scalar_id *scalars = scalars_new(t, type);
    const scalar_place *places = scalars_of_type(t, type);
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = program_constant(t->p, machine_type(places[i].kind), 0);
    return (value){type, .scalars = scalars};
}

/* Replaces the bits if the user has given others, and says whether it did. */
static bool specialize(const translator *t, uint64_t *bits)
{
    uint32_t id = decoration(t, t->at->result, SpvDecorationSpecId);
    uint32_t index = id == NO_INDEX ? NO_INDEX : number_map_get(&t->source->specialized, id);
    if (index != NO_INDEX)
        *bits = t->source->specializations.items[index];
    return index != NO_INDEX;
}

static void define_number(translator *t)
{
    const data_type *type = result_type(t);
    uint64_t bits = literal(t, 0) | (t->operand_count > 1 ? (uint64_t)literal(t, 1) << 32 : 0);
    if (specialize(t, &bits) && type->kind == KIND_F16) /* it is given as a float */
        define_scalar(t, op1(t, WEFT_OP_TO_HALF, program_constant(t->p, WEFT_F32, bits)));
    else
        define_scalar(
            t, program_constant(t->p, machine_type(type->kind), bits & mask_of_kind(type->kind)));
}

static void define_truth(translator *t, bool truth)
{
    uint64_t bits = truth;
    specialize(t, &bits);
    define_scalar(t, i32_constant(t, bits != 0));
}

/* What would have to be supported for the constant to be used, or NULL. */
static const char *needs_of(const translator *t)
{
    const data_type *type = t->ids[t->at->type].type;
    if (type && type->needs)
        return type->needs;
    if (type && type->form == FORM_POINTER && !type->kind)
        return "variable pointers into another storage class";
    if (type && type->scalar_count > MOST_SCALARS)
        return "a constant of more than 65536 scalars";
    for_each_id (id, t->module, t->at) {
        if (t->ids[*id].needs)
            return t->ids[*id].needs;
    }
    return NULL;
}

void translate_constant(translator *t)
{
    t->ids[t->at->result].needs = needs_of(t);
    if (t->ids[t->at->result].needs)
        return;
    switch (t->opcode) {
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        define_truth(t, true);
        break;
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
        define_truth(t, false);
        break;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        define_number(t);
        break;
    case SpvOpConstantNull:
    case SpvOpUndef:
        define_value(t, zero_value(t, result_type(t)));
        break;
    case SpvOpSpecConstantOp:
        skip_operands(t, 1);
        /* fall through */
    default:
        if (!translate_computation(t))
            t->ids[t->at->result].needs = spirv_opcode_name(t->opcode);
    }
}
