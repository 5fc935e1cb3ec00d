/* Qualcomm's extensions: image processing, and cooperative matrices as arrays. */

#include "spirv/check/instructions/instructions.h"

/* The variable that an image or a sampler was loaded from, or 0. `part` chooses between the two
 * operands of an OpSampledImage. */
static spirv_id variable_behind(const spirv_checker *checker, uint32_t index, uint32_t part)
{
    const spirv_instruction *origin = spirv_definition(checker->module, operand(checker, index));
    if (origin->opcode == SpvOpSampledImage)
        origin = spirv_definition(checker->module, origin->operands[part]);
    return origin && origin->opcode == SpvOpLoad ? spirv_root_of(checker, origin->operands[0]) : 0;
}

void spirv_check_processing_texture(spirv_checker *checker)
{
    for (uint32_t part = 0; part < 2; part++) {
        spirv_id variable = variable_behind(checker, 0, part);
        require_in_the_end(
            NULL,
            !is_decorated(checker, variable, SpvDecorationWeightTextureQCOM) &&
                !is_decorated(checker, variable, SpvDecorationBlockMatchTextureQCOM) &&
                !is_decorated(checker, variable, SpvDecorationBlockMatchSamplerQCOM),
            "%s is decorated for image processing, and can serve nothing else", NAME(variable));
    }
}

static void require_decoration(spirv_checker *checker, uint32_t index, uint32_t part, uint32_t kind)
{
    require(is_decorated(checker, variable_behind(checker, index, part), kind),
            "%s must be loaded from a variable that is decorated %s", OPERAND(index),
            ENUMERANT(Decoration, kind));
}

static void check_weighted(spirv_checker *checker)
{
    require_decoration(checker, 2, 0, SpvDecorationWeightTextureQCOM);
}

static void check_match(spirv_checker *checker)
{
    bool has_window = is_one_of(checker->opcode, SpvOpImageBlockMatchWindowSSDQCOM,
                                SpvOpImageBlockMatchWindowSADQCOM);
    for (uint32_t index = 0; index <= 2; index += 2) {
        require_decoration(checker, index, 0, SpvDecorationBlockMatchTextureQCOM);
        if (has_window)
            require_decoration(checker, index, 1, SpvDecorationBlockMatchSamplerQCOM);
    }
}

/* ---- Arrays ---- */

static void require_elements(spirv_checker *checker, uint32_t index)
{
    const spirv_type *element = type_at(checker, index)->element;
    require(spirv_fits(element, INT32) || spirv_fits(element, FLOAT32 | BITS16),
            "%s must be of 32-bit integers, or of floats of 16 or 32 bits", OPERAND(index));
}

static void check_array_cast(spirv_checker *checker)
{
    const spirv_type *from = type_at(checker, 0), *to = checker->result;
    require_elements(checker, 0);
    require_elements(checker, RESULT);
    require(!from->length || !to->length ||
                (uint64_t)from->length * from->widest == (uint64_t)to->length * to->widest,
            "%s must have as many bits as the result", OPERAND(0));
}

static void check_subarray(spirv_checker *checker)
{
    require(type_at(checker, 0)->element == checker->result->element,
            "%s and the result must have one type of element", OPERAND(0));
    require_elements(checker, RESULT);
}

/* Each invocation has a row of the matrix, or a column of B: as it is, or packed into words. */
static void check_matrix_as_array(spirv_checker *checker)
{
    enum { ROWS = 2, COLUMNS, USE, LINE_BITS = 256 };
    bool is_made = checker->opcode == SpvOpCompositeConstructCoopMatQCOM;
    const spirv_type *matrix = type_at(checker, is_made ? RESULT : 0);
    const spirv_type *array = type_at(checker, is_made ? 0 : RESULT);
    uint64_t use, length;
    require(matrix->opcode == SpvOpTypeCooperativeMatrixKHR,
            "%s must be an OpTypeCooperativeMatrixKHR", NAME(matrix->id));
    if (!spirv_integer_value(&checker->facts, matrix->operands[USE], &use))
        return;
    bool is_accumulator = use == SpvCooperativeMatrixUseMatrixAccumulatorKHR;
    require(spirv_fits(matrix->scalar, FLOAT32 | BITS16) ||
                spirv_fits(matrix->scalar, INT | (is_accumulator ? BITS32 : BITS8)),
            "the matrix must be of floats of 16 or 32 bits, or of %u-bit integers",
            is_accumulator ? 32 : 8);
    bool is_packed = array->element != matrix->scalar;
    require(!is_packed || spirv_fits(array->element, UINT32),
            "the array must be of the matrix's components, or of unsigned 32-bit integers");
    uint32_t side = use == SpvCooperativeMatrixUseMatrixBKHR ? ROWS : COLUMNS;
    if (!spirv_integer_value(&checker->facts, matrix->operands[side], &length))
        return;
    require(is_accumulator || length * matrix->width == LINE_BITS,
            "the matrix's %s must make %u bits", side == ROWS ? "rows" : "columns", LINE_BITS);
    uint32_t wanted = (uint32_t)(is_packed ? length * matrix->width / 32 : length);
    require(lengths_agree(array->length, wanted), "the array must have %u elements, not %u", wanted,
            array->length);
}

static const spirv_rule rules[] = {
    {SpvOpImageSampleWeightedQCOM, .check = check_weighted},
    {SpvOpImageBlockMatchSSDQCOM, .check = check_match},
    {SpvOpImageBlockMatchSADQCOM, .check = check_match},
    {SpvOpImageBlockMatchWindowSSDQCOM, .check = check_match},
    {SpvOpImageBlockMatchWindowSADQCOM, .check = check_match},
    {SpvOpImageBlockMatchGatherSSDQCOM, .check = check_match},
    {SpvOpImageBlockMatchGatherSADQCOM, .check = check_match},
    {SpvOpBitCastArrayQCOM, {ARRAY, ARRAY}, check_array_cast},
    {SpvOpExtractSubArrayQCOM, {ARRAY, ARRAY, INT32}, check_subarray},
    {SpvOpCompositeConstructCoopMatQCOM, {COOP, ARRAY}, check_matrix_as_array},
    {SpvOpCompositeExtractCoopMatQCOM, {ARRAY, COOP}, check_matrix_as_array},
};
RULE_TABLE(spirv_qualcomm_rules, rules);
