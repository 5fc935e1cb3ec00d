/* The instructions that copy, choose and rearrange scalars. */
#include "spirv/compute/translate/translator.h"

/* A vector may be made of smaller vectors; anything else has an operand for each part. */
static void construct(translator *t)
{
    const data_type *type = result_type(t);
    scalar_id *scalars = scalars_new(t, type);
    require(t, type->form != FORM_ARRAY || t->operand_count == type->length,
            "the array, as it is specialized, has another length");
    uint32_t filled = 0;
    for (uint32_t i = 0; i < t->operand_count; i++) {
        value part = operand(t, i);
        uint32_t count = part.type->scalar_count;
        memcpy(scalars + filled, part.scalars, count * sizeof *scalars);
        filled += count;
    }
    define(t, scalars);
}

static void replicate(translator *t)
{
    const data_type *type = result_type(t);
    scalar_id *scalars = scalars_new(t, type);
    const data_type *part = part_type(t, type, 0);
    const scalar_id *given = operand(t, 0).scalars;
    spend(t, type->length);
    for (uint32_t i = 0; i < type->length; i++) {
        memcpy(scalars + part_start(type, i), given, part->scalar_count * sizeof *scalars);
    }
    define(t, scalars);
}

/* Follows the indices from operand `first` on, and gives the number of the part's first scalar. */
static uint32_t find_part(translator *t, const data_type **type, uint32_t first)
{
    uint32_t start = 0;
    for (uint32_t i = first; i < t->operand_count; i++) {
        const data_type *whole = *type;
        *type = part_type(t, whole, t->operands[i]);
        start += part_start(whole, t->operands[i]);
    }
    return start;
}

static void extract(translator *t)
{
    value whole = operand(t, 0);
    const data_type *type = whole.type;
    uint32_t start = find_part(t, &type, 1);
    require_storable(t, type);
    define(t, whole.scalars + start);
}

static scalar_id *copy_of_operand(translator *t, uint32_t index, const data_type *type)
{
    scalar_id *scalars = scalars_new(t, type);
    return memcpy(scalars, operand(t, index).scalars, type->scalar_count * sizeof *scalars);
}

static void insert(translator *t)
{
    const data_type *type = result_type(t);
    scalar_id *scalars = copy_of_operand(t, 1, type);
    uint32_t start = find_part(t, &type, 2);
    memcpy(scalars + start, operand(t, 0).scalars, type->scalar_count * sizeof *scalars);
    define(t, scalars);
}

static void shuffle(translator *t)
{
    const data_type *type = result_type(t);
    value first = operand(t, 0);
    value second = operand(t, 1);
    scalar_id *scalars = scalars_new(t, type);
    for (uint32_t i = 0; i < type->length; i++) {
        uint32_t index = t->operands[2 + i] == UINT32_MAX ? 0 : t->operands[2 + i];
        uint32_t split = first.type->length;
        scalars[i] = index < split ? first.scalars[index] : second.scalars[index - split];
    }
    define(t, scalars);
}

static void extract_dynamically(translator *t)
{
    value vector = operand(t, 0);
    scalar_id index = scalar_operand(t, 1);
    scalar_id found = vector.scalars[0];
    for (uint32_t i = 1; i < vector.type->length; i++)
        found = choose(t, with_integer(t, WEFT_OP_EQ, index, i), vector.scalars[i], found);
    define_scalar(t, found);
}

static void insert_dynamically(translator *t)
{
    const data_type *type = result_type(t);
    scalar_id *scalars = copy_of_operand(t, 0, type);
    scalar_id component = scalar_operand(t, 1);
    scalar_id index = scalar_operand(t, 2);
    for (uint32_t i = 0; i < type->length; i++)
        scalars[i] = choose(t, with_integer(t, WEFT_OP_EQ, index, i), component, scalars[i]);
    define(t, scalars);
}

static void select_scalars(translator *t)
{
    const data_type *type = result_type(t);
    value condition = operand(t, 0);
    bool is_single = condition.type->form == FORM_SCALAR;
    scalar_id *scalars = copy_of_operand(t, 1, type);
    const scalar_id *others = operand(t, 2).scalars;
    for (uint32_t i = 0; i < type->scalar_count; i++)
        scalars[i] = choose(t, condition.scalars[is_single ? 0 : i], scalars[i], others[i]);
    define(t, scalars);
}

static void reduce_truths(translator *t)
{
    value vector = operand(t, 0);
    scalar_id truth = vector.scalars[0];
    for (uint32_t i = 1; i < vector.type->length; i++)
        truth = op2(t, t->opcode == SpvOpAny ? WEFT_OP_OR : WEFT_OP_AND, truth, vector.scalars[i]);
    define_scalar(t, truth);
}

static void copy_object(translator *t)
{
    define_value(t, *value_named(t, literal(t, 0)));
}

static void copy_logically(translator *t)
{
    const data_type *type = result_type(t);
    const scalar_place *places = scalars_of_type(t, type);
    value copied = operand(t, 0);
    require(t,
            copied.type->scalar_count == type->scalar_count &&
                memcmp(places, scalars_of_type(t, copied.type),
                       type->scalar_count * sizeof *places) == 0,
            "the types do not match logically");
    define(t, copied.scalars);
}

static void leave_undefined(translator *t)
{
    define_value(t, zero_value(t, result_type(t)));
}

static const handler handlers[] = {
    {SpvOpCompositeExtract, extract},
    {SpvOpCompositeConstruct, construct},
    {SpvOpConstantComposite, construct},
    {SpvOpSpecConstantComposite, construct},
    {SpvOpCompositeConstructReplicateEXT, replicate},
    {SpvOpConstantCompositeReplicateEXT, replicate},
    {SpvOpSpecConstantCompositeReplicateEXT, replicate},
    {SpvOpCompositeInsert, insert},
    {SpvOpVectorShuffle, shuffle},
    {SpvOpVectorExtractDynamic, extract_dynamically},
    {SpvOpVectorInsertDynamic, insert_dynamically},
    {SpvOpSelect, select_scalars},
    {SpvOpAny, reduce_truths},
    {SpvOpAll, reduce_truths},
    {SpvOpBitcast, translate_bitcast},
    {SpvOpCopyObject, copy_object},
    {SpvOpExpectKHR, copy_object},
    {SpvOpCopyLogical, copy_logically},
    {SpvOpUndef, leave_undefined},
};

bool translate_composite(translator *t)
{
    return translate_by(t, handlers, COUNT_OF(handlers));
}
