/* Arm's tensors, and NVIDIA's layouts and views of tensors. */

#include "spirv/check/instructions/instructions.h"

enum { RANK = 1, SHAPE };

/* 0 if it is not known. */
static uint64_t rank_of(const spirv_checker *checker, const spirv_type *tensor)
{
    uint64_t rank;
    return tensor->operand_count > RANK &&
                   spirv_integer_value(&checker->facts, tensor->operands[RANK], &rank)
               ? rank
               : 0;
}

/* The sizes of its dimensions, or NULL if they are not known. */
static const spirv_instruction *shape_of(const spirv_checker *checker, const spirv_type *tensor)
{
    return tensor->operand_count > SHAPE
               ? spirv_definition_as(checker->module, tensor->operands[SHAPE],
                                     SpvOpConstantComposite)
               : NULL;
}

static void require_one_for_each_dimension(spirv_checker *checker, uint32_t index, uint64_t rank)
{
    const spirv_type *type = type_at(checker, index);
    require(type->opcode == SpvOpTypeArray && spirv_fits(type->element, ONE_INT) &&
                (!rank || !type->length || type->length == rank),
            "%s must be an array with an integer for each dimension", OPERAND(index));
}

static void check_type(spirv_checker *checker)
{
    const spirv_type *tensor = spirv_type_named(&checker->facts, checker->at->result);
    uint64_t value;
    spirv_require_fit(checker, "its element", tensor->element, SCALAR);
    require(!is_known_at(checker, RANK, &value) || value > 0, "%s must be above 0", OPERAND(RANK));
    if (checker->count > SHAPE)
        require_one_for_each_dimension(checker, SHAPE, rank_of(checker, tensor));
    const spirv_instruction *shape = shape_of(checker, tensor);
    for (uint32_t i = 0; shape && i < shape->count; i++)
        require(!spirv_integer_value(&checker->facts, shape->operands[i], &value) || value > 0,
                "the size of its dimension %u must be above 0", i);
}

static void check_slice(spirv_checker *checker, uint32_t index, const spirv_instruction *shape)
{
    const spirv_type *slice = type_at(checker, index);
    spirv_require_term(checker, index, TENSOR);
    require(slice->element == checker->result->element, "%s must have the result's type of element",
            OPERAND(index));
    require(lengths_agree((uint32_t)rank_of(checker, slice), shape->count - 1u),
            "%s must have one dimension less than the result", OPERAND(index));
    const spirv_instruction *inner = shape_of(checker, slice);
    for (uint32_t i = 0; inner && i < MIN(inner->count, shape->count - 1u); i++)
        require(!spirv_values_differ(checker, inner->operands[i], shape->operands[i + 1]),
                "%s must have the shape of the result's inner dimensions", OPERAND(index));
}

void spirv_check_tensor_constituents(spirv_checker *checker)
{
    const spirv_instruction *shape = shape_of(checker, checker->result);
    uint64_t size;
    if (!shape || !shape->count)
        return;
    require(
        !spirv_integer_value(&checker->facts, shape->operands[0], &size) || size == checker->count,
        "it has %u constituents, which is not the size of the outermost dimension", checker->count);
    for (uint32_t i = 0; i < checker->count; i++) {
        if (shape->count == 1)
            spirv_require_type(checker, i, checker->result->element, "the tensor's elements");
        else if (i == 0 || type_at(checker, i) != type_at(checker, i - 1))
            check_slice(checker, i, shape);
    }
}

static const spirv_type *ranked_tensor(spirv_checker *checker)
{
    const spirv_type *tensor = type_at(checker, 0);
    require(tensor->operand_count > RANK, "%s must have a rank", OPERAND(0));
    return tensor;
}

static void check_access(spirv_checker *checker)
{
    enum {
        DEFAULT = SpvTensorOperandsOutOfBoundsValueARMMask,
        AVAILABLE = SpvTensorOperandsMakeElementAvailableARMMask,
        VISIBLE = SpvTensorOperandsMakeElementVisibleARMMask,
    };
    bool is_read = checker->opcode == SpvOpTensorReadARM;
    uint32_t data_index = is_read ? RESULT : 2, mask_index = is_read ? 2 : 3;
    const spirv_type *tensor = ranked_tensor(checker), *data = type_at(checker, data_index);
    require((data->opcode == SpvOpTypeArray ? data->element : data) == tensor->element,
            "%s must be an element of the tensor, or an array of them", OPERAND(data_index));
    require_one_for_each_dimension(checker, 1, rank_of(checker, tensor));

    uint32_t mask = operand(checker, mask_index),
             barred = mask & (is_read ? AVAILABLE : VISIBLE | DEFAULT);
    require(!barred, "it cannot have the operand %s",
            is_read          ? "MakeElementAvailableARM"
            : mask & DEFAULT ? "OutOfBoundsValueARM"
                             : "MakeElementVisibleARM");
    require(!(mask & (AVAILABLE | VISIBLE)) || (mask & SpvTensorOperandsNonPrivateElementARMMask),
            "to make an element available or visible it needs NonPrivateElementARM");
    if (mask & DEFAULT)
        spirv_require_type(checker, mask_index + 1, tensor->element, "the tensor's elements");
}

static void check_size_query(spirv_checker *checker)
{
    uint64_t rank = rank_of(checker, ranked_tensor(checker)), dimension;
    require(!rank || !is_known_at(checker, 1, &dimension) || dimension < rank,
            "%s must be less than the tensor's rank", OPERAND(1));
}

/* ---- Layouts and views ---- */

enum { MOST_DIMENSIONS = 5, LAST_CLAMP_MODE = 4 };

static uint32_t checked_dimensions(spirv_checker *checker)
{
    uint64_t count;
    if (!is_known_at(checker, 0, &count))
        return 0;
    require(count >= 1 && count <= MOST_DIMENSIONS, "%s must be from 1 to 5", OPERAND(0));
    return (uint32_t)count;
}

static void check_layout_type(spirv_checker *checker)
{
    uint64_t mode;
    checked_dimensions(checker);
    require(!is_known_at(checker, 1, &mode) || mode <= LAST_CLAMP_MODE, "%s is no mode of clamping",
            OPERAND(1));
}

static void check_view_type(spirv_checker *checker)
{
    uint32_t count = checked_dimensions(checker), seen = 0;
    require(!count || checker->count == 2 + count, "its permutation must have %u values", count);
    for (uint32_t i = 2; count && i < checker->count; i++) {
        uint64_t value;
        spirv_require_term(checker, i, INT32);
        if (!is_known_at(checker, i, &value))
            continue;
        require(value < count && !(seen >> value & 1), "its values make no permutation");
        seen |= UINT32_C(1) << value;
    }
}

static void check_values(spirv_checker *checker)
{
    uint64_t count;
    uint32_t each = checker->opcode == SpvOpTensorLayoutSliceNV ? 2 : 1;
    require(!spirv_integer_value(&checker->facts, checker->result->operands[0], &count) ||
                checker->count - 1 == each * count,
            "it takes %u of its operands for each dimension", each);
    for (uint32_t i = 1; i < checker->count; i++)
        spirv_require_term(checker, i, INT32);
}

static const spirv_rule rules[] = {
    {SpvOpTypeTensorARM, {NONE, A_TYPE, ONE_INT | CONSTANT, CONSTANT}, check_type},
    {SpvOpTensorReadARM, {VALUE, TENSOR}, check_access},
    {SpvOpTensorWriteARM, {NONE, TENSOR}, check_access},
    {SpvOpTensorQuerySizeARM, {ONE_INT, TENSOR, ONE_INT | CONSTANT}, check_size_query},

    {SpvOpTypeTensorLayoutNV, {NONE, INT32, INT32}, check_layout_type},
    {SpvOpTypeTensorViewNV, {NONE, INT32, ONE_BOOL}, check_view_type},
    {SpvOpCreateTensorLayoutNV, {TENSOR_LAYOUT}},
    {SpvOpCreateTensorViewNV, {TENSOR_VIEW}},
    {SpvOpTensorLayoutSetBlockSizeNV, {TENSOR_LAYOUT, SAME}, check_values},
    {SpvOpTensorLayoutSetDimensionNV, {TENSOR_LAYOUT, SAME}, check_values},
    {SpvOpTensorLayoutSetStrideNV, {TENSOR_LAYOUT, SAME}, check_values},
    {SpvOpTensorLayoutSliceNV, {TENSOR_LAYOUT, SAME}, check_values},
    {SpvOpTensorLayoutSetClampValueNV, {TENSOR_LAYOUT, SAME, INT32}},
    {SpvOpTensorViewSetDimensionNV, {TENSOR_VIEW, SAME}, check_values},
    {SpvOpTensorViewSetStrideNV, {TENSOR_VIEW, SAME}, check_values},
    {SpvOpTensorViewSetClipNV, {TENSOR_VIEW, SAME, INT32, INT32, INT32, INT32}},
};
RULE_TABLE(spirv_tensor_rules, rules);
