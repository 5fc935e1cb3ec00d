/* Cooperative matrices and cooperative vectors. */

#include "spirv/check/instructions/instructions.h"

/* The operands of the type of a matrix. NVIDIA's has no use. */
enum { SCOPE = 1, ROWS, COLUMNS, USE };

static bool has_use(const spirv_checker *checker, const spirv_type *matrix, uint32_t wanted)
{
    uint64_t use;
    return matrix->operand_count <= USE ||
           !spirv_integer_value(&checker->facts, matrix->operands[USE], &use) || use == wanted;
}

static void require_agreement(spirv_checker *checker, const spirv_type *first, uint32_t first_index,
                              const spirv_type *second, uint32_t second_index)
{
    static const char *const names[] = {[SCOPE] = "scope", "rows", "columns", "use"};
    require(
        !spirv_values_differ(checker, first->operands[first_index], second->operands[second_index]),
        "the %s of %s must equal the %s of %s", names[first_index], NAME(first->id),
        names[second_index], NAME(second->id));
}

void spirv_require_same_cooperative_shape(spirv_checker *checker, const spirv_type *first,
                                          const spirv_type *second)
{
    require(first->opcode == second->opcode, "it cannot mix NVIDIA's matrices with Khronos's");
    bool swaps = checker->opcode == SpvOpCooperativeMatrixTransposeNV;
    require_agreement(checker, first, SCOPE, second, SCOPE);
    require_agreement(checker, first, ROWS, second, swaps ? COLUMNS : ROWS);
    require_agreement(checker, first, COLUMNS, second, swaps ? ROWS : COLUMNS);

    bool converts = (checker->opcode >= SpvOpConvertFToU && checker->opcode <= SpvOpFConvert) ||
                    checker->opcode == SpvOpCooperativeMatrixConvertNV || swaps;
    if (first->operand_count > USE &&
        !(converts && HAS(CooperativeMatrixConversionsNV) &&
          has_use(checker, first, SpvCooperativeMatrixUseMatrixAccumulatorKHR)))
        require_agreement(checker, first, USE, second, USE);
}

static void check_workgroup_size_is_known(spirv_checker *checker)
{
    for (uint32_t i = 0; i < checker->entry_points.count && !checker->has_workgroup_matrix; i++) {
        spirv_id function = checker->entry_points.items[i].function;
        const spirv_instruction *size =
            spirv_mode_of(checker, function, SpvExecutionModeLocalSizeId);
        require(size || spirv_mode_of(checker, function, SpvExecutionModeLocalSize),
                "with the scope Workgroup, %s needs LocalSize or LocalSizeId", NAME(function));
        for (uint32_t k = 2; size && k < size->count; k++)
            require(bitset_has(checker->defined, size->operands[k]),
                    "with the scope Workgroup it must come after %s, a size of the workgroup",
                    NAME(size->operands[k]));
    }
    checker->has_workgroup_matrix = true;
}

static void check_type(spirv_checker *checker)
{
    const spirv_type *component = type_named_at(checker, 0);
    spirv_require_fit(checker, "its component", component, NUMBER | SCALAR);
    require(!(component->holds & SPIRV_HOLDS_BFLOAT16) || HAS(BFloat16CooperativeMatrixKHR),
            "BFloat16 needs the capability BFloat16CooperativeMatrixKHR here");
    require(!(component->holds & SPIRV_HOLDS_FLOAT8) || HAS(Float8CooperativeMatrixEXT),
            "floats of 8 bits need the capability Float8CooperativeMatrixEXT here");
    uint64_t scope;
    if (checker->opcode != SpvOpTypeCooperativeMatrixKHR || !is_known_at(checker, SCOPE, &scope))
        return;
    require_as("Scope-12243", scope == SpvScopeWorkgroup || scope == SpvScopeSubgroup,
               "its scope must be Workgroup or Subgroup");
    if (scope == SpvScopeWorkgroup)
        check_workgroup_size_is_known(checker);
}

static void check_length(spirv_checker *checker)
{
    uint32_t wanted = checker->opcode == SpvOpCooperativeMatrixLengthKHR
                          ? SpvOpTypeCooperativeMatrixKHR
                          : SpvOpTypeCooperativeMatrixNV;
    require(type_named_at(checker, 0)->opcode == wanted, "%s must be an %s", OPERAND(0),
            spirv_opcode_name(wanted));
}

static void check_multiply_add(spirv_checker *checker)
{
    const spirv_type *a = type_at(checker, 0), *b = type_at(checker, 1), *c = type_at(checker, 2);
    const spirv_type *result = checker->result;
    require(has_use(checker, a, SpvCooperativeMatrixUseMatrixAKHR) &&
                has_use(checker, b, SpvCooperativeMatrixUseMatrixBKHR) &&
                has_use(checker, c, SpvCooperativeMatrixUseMatrixAccumulatorKHR) &&
                has_use(checker, result, SpvCooperativeMatrixUseMatrixAccumulatorKHR),
            "its matrices must have the uses A, B and Accumulator, and the result Accumulator");
    require_agreement(checker, a, SCOPE, result, SCOPE);
    require_agreement(checker, b, SCOPE, result, SCOPE);
    require_agreement(checker, a, ROWS, result, ROWS);
    require_agreement(checker, b, COLUMNS, result, COLUMNS);
    require_agreement(checker, a, COLUMNS, b, ROWS);
    spirv_require_same_cooperative_shape(checker, c, result);
}

/* ---- Memory ---- */

static void require_shared(spirv_checker *checker, uint32_t index)
{
    require_as("Pointer-08973",
               is_one_of(type_at(checker, index)->storage, SpvStorageClassWorkgroup,
                         SpvStorageClassStorageBuffer, SpvStorageClassPhysicalStorageBuffer),
               "%s must point into Workgroup, StorageBuffer or PhysicalStorageBuffer",
               OPERAND(index));
}

static void check_access_operands(spirv_checker *checker, uint32_t index)
{
    if (index < checker->count)
        spirv_check_memory_operands(checker, index, type_at(checker, 0),
                                    checker->at->result ? SPIRV_READS : SPIRV_WRITES);
}

static void check_interleaved_stride(spirv_checker *checker, const spirv_type *matrix,
                                     uint32_t index, uint32_t side)
{
    uint64_t stride, length;
    spirv_require_term(checker, index, CONSTANT);
    require(!is_known_at(checker, index, &stride) || !matrix->width || stride == 0 || stride > 4 ||
                !spirv_integer_value(&checker->facts, matrix->operands[side], &length) ||
                length % (4 * stride) == 0,
            "with this stride, the %s must be a multiple of %u", side == ROWS ? "rows" : "columns",
            4 * (uint32_t)stride);
}

static void check_matrix_access(spirv_checker *checker)
{
    uint32_t layout_index = checker->at->result ? 1 : 2, stride = layout_index + 1;
    const spirv_type *matrix = type_at(checker, checker->at->result ? RESULT : 1);
    uint64_t layout;
    if (checker->is_vulkan || matrix->opcode == SpvOpTypeCooperativeMatrixNV)
        require_shared(checker, 0);
    if (matrix->opcode == SpvOpTypeCooperativeMatrixKHR &&
        is_known_at(checker, layout_index, &layout)) {
        bool is_interleaved = layout == SpvCooperativeMatrixLayoutRowBlockedInterleavedARM ||
                              layout == SpvCooperativeMatrixLayoutColumnBlockedInterleavedARM;
        require(stride < checker->count || (layout > 1 && !is_interleaved),
                "its layout needs a stride");
        if (is_interleaved)
            check_interleaved_stride(checker, matrix, stride, ROWS);
    }
    check_access_operands(checker, stride + 1);
}

/* ---- Functions of elements ---- */

/* The function's type, which must return the component of the matrix. */
static const spirv_type *callback_at(spirv_checker *checker, uint32_t index,
                                     const spirv_type *matrix, uint32_t parameter_count)
{
    const spirv_instruction *function =
        spirv_definition_as(checker->module, operand(checker, index), SpvOpFunction);
    const spirv_type *signature =
        spirv_type_named(&checker->facts, function ? function->operands[1] : 0);
    require(signature->opcode == SpvOpTypeFunction, "%s is no function",
            NAME(operand(checker, index)));
    require(signature->operands[0] == matrix->scalar->id,
            "%s must return the matrix's component, %s", NAME(function->result),
            TYPE(matrix->scalar));
    require(signature->operand_count == parameter_count + 1, "%s must have %u parameters",
            NAME(function->result), parameter_count);
    return signature;
}

static const spirv_type *parameter_of(const spirv_checker *checker, const spirv_type *signature,
                                      uint32_t index)
{
    return spirv_type_named(&checker->facts, signature->operands[index + 1]);
}

static void check_per_element(spirv_checker *checker)
{
    const spirv_type *matrix = checker->result;
    const spirv_type *signature = callback_at(checker, 1, matrix, checker->count + 1);
    spirv_require_fit(checker, "the function's row", parameter_of(checker, signature, 0), INT32);
    spirv_require_fit(checker, "the function's column", parameter_of(checker, signature, 1), INT32);
    require(parameter_of(checker, signature, 2) == matrix->scalar,
            "the function's third parameter must be of the matrix's component");
    for (uint32_t i = 2; i < checker->count; i++) {
        const spirv_type *type = type_at(checker, i);
        if (type->shape == COOP)
            spirv_require_term(checker, i, SAME);
        require(parameter_of(checker, signature, i + 1) ==
                    (type->shape == COOP ? type->scalar : type),
                "%s does not fit the function's parameter", OPERAND(i));
    }
}

static void check_reduce(spirv_checker *checker)
{
    enum { BY_ROW = 1, BY_COLUMN = 2, BY_QUAD = 4 };
    const spirv_type *matrix = type_at(checker, 0), *result = checker->result;
    uint32_t how = operand(checker, 1);
    require(how >= BY_ROW && how <= BY_QUAD, "it must reduce by Row, by Column, by both, or 2x2");
    require_agreement(checker, matrix, SCOPE, result, SCOPE);
    if (how == BY_ROW || how == BY_COLUMN)
        require_agreement(checker, matrix, how == BY_ROW ? ROWS : COLUMNS, result,
                          how == BY_ROW ? ROWS : COLUMNS);
    for (uint32_t side = ROWS; how == BY_QUAD && side <= COLUMNS; side++) {
        uint64_t before, after;
        require(!spirv_integer_value(&checker->facts, matrix->operands[side], &before) ||
                    !spirv_integer_value(&checker->facts, result->operands[side], &after) ||
                    2 * after == before,
                "with 2x2 the result must have half the rows and columns");
    }
    const spirv_type *signature = callback_at(checker, 2, matrix, 2);
    require(parameter_of(checker, signature, 0) == matrix->scalar &&
                parameter_of(checker, signature, 1) == matrix->scalar,
            "the function's parameters must be of the matrix's component");
}

static void check_decoder(spirv_checker *checker, uint32_t index)
{
    const spirv_type *signature = callback_at(checker, index, checker->result, 3);
    require(parameter_of(checker, signature, 0)->storage == SpvStorageClassPhysicalStorageBuffer,
            "the decoding function's first parameter must point into PhysicalStorageBuffer");
    for (uint32_t i = 1; i <= 2; i++) {
        const spirv_type *place = parameter_of(checker, signature, i);
        require(
            place->opcode == SpvOpTypeArray && spirv_fits(place->element, INT32) &&
                !spirv_values_differ(checker, place->operands[1], type_at(checker, 2)->operands[0]),
            "the decoding function's coordinates must have a 32-bit integer for each dimension");
    }
}

static void check_tensor_access(spirv_checker *checker)
{
    bool is_load = checker->at->result != 0;
    require_shared(checker, 0);
    uint32_t index = spirv_check_memory_operands(checker, 3, type_at(checker, 0),
                                                 is_load ? SPIRV_READS : SPIRV_WRITES);
    uint32_t mask = operand(checker, index++);
    if (mask & SpvTensorAddressingOperandsTensorViewMask)
        spirv_require_term(checker, index++, TENSOR_VIEW);
    if (mask & SpvTensorAddressingOperandsDecodeFuncMask) {
        require(is_load, "only a load can have a DecodeFunc");
        check_decoder(checker, index);
    }
}

/* ---- Vectors ---- */

static void require_vector(spirv_checker *checker, uint32_t index)
{
    require(type_at(checker, index)->opcode == SpvOpTypeVectorIdEXT,
            "%s must be a cooperative vector, not %s", OPERAND(index),
            TYPE(type_at(checker, index)));
}

static void check_vector_access(spirv_checker *checker)
{
    require_vector(checker, checker->at->result ? RESULT : 2);
    require_shared(checker, 0);
    check_access_operands(checker, checker->at->result ? 2 : 3);
}

static void check_accumulation(spirv_checker *checker)
{
    require_shared(checker, 0);
    require_vector(checker, 2);
    if (checker->opcode == SpvOpCooperativeVectorReduceSumAccumulateNV)
        return;
    require_vector(checker, 3);
    require(type_at(checker, 2)->scalar == type_at(checker, 3)->scalar,
            "its two vectors must have one type of component");
}

static void check_vector_product(spirv_checker *checker)
{
    uint32_t m = checker->opcode == SpvOpCooperativeVectorMatrixMulNV ? 5 : 8, k = m + 1;
    uint64_t interpretation;
    require_vector(checker, RESULT);
    require_vector(checker, 0);
    require(!spirv_values_differ(checker, checker->result->operands[1], operand(checker, m)),
            "the result must have as many components as %s says", OPERAND(m));
    bool may_be_packed = !is_known_at(checker, 1, &interpretation) ||
                         interpretation == SpvComponentTypeSignedInt8PackedNV ||
                         interpretation == SpvComponentTypeUnsignedInt8PackedNV;
    require(may_be_packed || !spirv_values_differ(checker, type_at(checker, 0)->operands[1],
                                                  operand(checker, k)),
            "%s must have as many components as %s says", OPERAND(0), OPERAND(k));
}

enum {
    FIXED = INT32 | CONSTANT,
    SIZE = ONE_INT | CONSTANT,
    OFFSET = INT32 | BITS64,
    CHOICE = ONE_BOOL | CONSTANT,
};

#define BUFFER POINTER, OFFSET, FIXED /* and how its elements are read */

static const spirv_rule rules[] = {
    {SpvOpTypeCooperativeMatrixKHR, {NONE, A_TYPE, SIZE, SIZE, SIZE, SIZE}, check_type},
    {SpvOpTypeCooperativeMatrixNV, {NONE, A_TYPE, SIZE, SIZE, SIZE}, check_type},
    {SpvOpCooperativeMatrixLengthKHR, {UINT32}, check_length},
    {SpvOpCooperativeMatrixLengthNV, {UINT32}, check_length},
    {SpvOpCooperativeMatrixMulAddKHR, {COOP, COOP, COOP, COOP}, check_multiply_add},
    {SpvOpCooperativeMatrixMulAddNV, {COOP, COOP, COOP, COOP}, check_multiply_add},
    {SpvOpCooperativeMatrixLoadKHR,
     {COOP, POINTER_TO | NUMBER, FIXED, ONE_INT},
     check_matrix_access},
    {SpvOpCooperativeMatrixStoreKHR,
     {NONE, POINTER_TO | NUMBER, COOP, FIXED, ONE_INT},
     check_matrix_access},
    {SpvOpCooperativeMatrixLoadNV,
     {COOP, POINTER_TO | NUMBER, ONE_INT, CHOICE},
     check_matrix_access},
    {SpvOpCooperativeMatrixStoreNV,
     {NONE, POINTER_TO | NUMBER, COOP, ONE_INT, CHOICE},
     check_matrix_access},
    {SpvOpCooperativeMatrixLoadTensorNV, {COOP, POINTER, SAME, TENSOR_LAYOUT}, check_tensor_access},
    {SpvOpCooperativeMatrixStoreTensorNV,
     {NONE, POINTER, COOP, TENSOR_LAYOUT},
     check_tensor_access},
    {SpvOpCooperativeMatrixConvertNV, {COOP, COOP | SAME_LENGTH | SAME_WIDTH}},
    {SpvOpCooperativeMatrixTransposeNV, {COOP, COOP | SAME_LENGTH}},
    {SpvOpCooperativeMatrixReduceNV, {COOP, COOP | SAME_SCALAR}, check_reduce},
    {SpvOpCooperativeMatrixPerElementOpNV, {COOP, SAME}, check_per_element},

    {SpvOpCooperativeVectorLoadNV, {VEC, POINTER, OFFSET}, check_vector_access},
    {SpvOpCooperativeVectorStoreNV, {NONE, POINTER, OFFSET, VEC}, check_vector_access},
    {SpvOpCooperativeVectorReduceSumAccumulateNV, {NONE, POINTER, OFFSET}, check_accumulation},
    {SpvOpCooperativeVectorOuterProductAccumulateNV,
     {NONE, POINTER, OFFSET, VEC, VEC, FIXED, FIXED, INT32},
     check_accumulation},
    {SpvOpCooperativeVectorMatrixMulNV,
     {VEC, VEC, FIXED, BUFFER, FIXED, FIXED, FIXED, CHOICE, INT32},
     check_vector_product},
    {SpvOpCooperativeVectorMatrixMulAddNV,
     {VEC, VEC, FIXED, BUFFER, BUFFER, FIXED, FIXED, FIXED, CHOICE, INT32},
     check_vector_product},
};
RULE_TABLE(spirv_cooperative_rules, rules);
