/* Arithmetic, operations on bits, comparisons and logic. */

#include "spirv/check/instructions/instructions.h"

/* ---- Linear algebra ---- */

static uint32_t rows_of(const spirv_type *matrix)
{
    return matrix->element->length;
}

static void require_equal(spirv_checker *checker, const char *first, uint32_t first_count,
                          const char *second, uint32_t second_count)
{
    require(lengths_agree(first_count, second_count), "the %s, %u, must be as many as the %s, %u",
            first, first_count, second, second_count);
}

static void check_vector_times_matrix(spirv_checker *checker)
{
    const spirv_type *matrix = type_at(checker, 1);
    require_equal(checker, "matrix's columns", matrix->length, "result's components",
                  checker->result->length);
    require_equal(checker, "matrix's rows", rows_of(matrix), "vector's components",
                  type_at(checker, 0)->length);
}

static void check_matrix_times_vector(spirv_checker *checker)
{
    const spirv_type *matrix = type_at(checker, 0);
    spirv_require_type(checker, RESULT, matrix->element, "the matrix's columns");
    require_equal(checker, "matrix's columns", matrix->length, "vector's components",
                  type_at(checker, 1)->length);
}

static void check_matrix_times_matrix(spirv_checker *checker)
{
    const spirv_type *left = type_at(checker, 0), *right = type_at(checker, 1);
    require_equal(checker, "left matrix's rows", rows_of(left), "result's",
                  rows_of(checker->result));
    require_equal(checker, "right matrix's columns", right->length, "result's",
                  checker->result->length);
    require_equal(checker, "left matrix's columns", left->length, "right one's rows",
                  rows_of(right));
}

static void check_outer_product(spirv_checker *checker)
{
    spirv_require_type(checker, 0, checker->result->element, "the result's columns");
}

static void check_transpose(spirv_checker *checker)
{
    const spirv_type *matrix = type_at(checker, 0);
    require_equal(checker, "matrix's rows", rows_of(matrix), "result's columns",
                  checker->result->length);
    require_equal(checker, "matrix's columns", matrix->length, "result's rows",
                  rows_of(checker->result));
    spirv_require_computable(checker, matrix);
}

/* ---- Dot products ---- */

static void check_dot(spirv_checker *checker)
{
    require(!(checker->result->holds & SPIRV_HOLDS_FLOAT8), "it cannot take floats of 8 bits");
    require(!(checker->result->holds & SPIRV_HOLDS_BFLOAT16) || HAS(BFloat16DotProductKHR),
            "BFloat16 needs the capability BFloat16DotProductKHR here");
}

static void check_integer_dot(spirv_checker *checker)
{
    const spirv_type *first = type_at(checker, 0);
    uint32_t format = checker->opcode >= SpvOpSDotAccSat ? 3 : 2;
    if (first->shape == SCALAR) {
        spirv_require_term(checker, 0, INT32);
        require(HAS(DotProductInput4x8BitPacked),
                "packed scalars need the capability DotProductInput4x8BitPacked");
        require(format < checker->count, "scalars need a packed vector format");
        return;
    }
    require(HAS(DotProductInputAll) ||
                (HAS(DotProductInput4x8Bit) && first->length == 4 && first->width == 8),
            "%s needs the capability DotProductInputAll, or DotProductInput4x8Bit if that fits",
            TYPE(first));
    require(checker->result->width >= first->width,
            "the result must be at least as wide as the components");
    if (is_one_of(checker->opcode, SpvOpUDot, SpvOpUDotAccSat))
        spirv_require_term(checker, 0, UINT);
    if (!is_one_of(checker->opcode, SpvOpSDot, SpvOpSDotAccSat))
        spirv_require_term(checker, 1, UINT);
}

static void check_half_dot(spirv_checker *checker)
{
    if (type_at(checker, 0)->scalar_class != FLOAT)
        require(HAS(DotProductBFloat16AccVALVE),
                "BFloat16 needs the capability DotProductBFloat16AccVALVE");
    else if (checker->result->width == 16)
        require(HAS(DotProductFloat16AccFloat16VALVE),
                "16-bit floats need the capability DotProductFloat16AccFloat16VALVE");
    else
        require(HAS(DotProductFloat16AccFloat32VALVE),
                "16-bit floats need the capability DotProductFloat16AccFloat32VALVE");
}

/* ---- Others ---- */

static void check_pair(spirv_checker *checker)
{
    const spirv_type *pair = checker->result;
    require(pair->length == 2 && pair->members[0] == pair->members[1],
            "the result must have two members of one type");
    spirv_require_fit(checker, "each member of the result", pair->members[0],
                      checker->opcode == SpvOpSMulExtended ? INT : UINT);
    spirv_require_type(checker, 0, pair->members[0], "the result's members");
    spirv_require_type(checker, 1, pair->members[0], "the result's members");
}

static void check_product(spirv_checker *checker)
{
    require(checker->result->opcode != SpvOpTypeCooperativeMatrixNV,
            "it cannot take NVIDIA's cooperative matrices");
}

static void check_bit_base(spirv_checker *checker)
{
    require_in_vulkan("VUID-RuntimeSpirv-None-10824",
                      type_at(checker, 0)->width == 32 ||
                          has_feature(checker, WEFT_SPIRV_ALLOW_VULKAN_32_BIT_BITWISE),
                      "%s must have 32 bits, but for --allow-vulkan-32-bit-bitwise", OPERAND(0));
}

static void check_select(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    bool takes_composites = checker->minor_version >= 4;
    if (spirv_is_pointer(type))
        require(checker->addressing_model != SpvAddressingModelLogical ||
                    HAS(VariablePointersStorageBuffer),
                "a logical pointer needs a VariablePointers capability here");
    else if (is_one_of(type->opcode, SpvOpTypeImage, SpvOpTypeSampler, SpvOpTypeSampledImage))
        require(HAS(BindlessTextureNV), "images and samplers need BindlessTextureNV here");
    else if (takes_composites &&
             is_one_of(type->opcode, SpvOpTypeMatrix, SpvOpTypeArray, SpvOpTypeStruct))
        spirv_require_term(checker, 0, ONE_BOOL);
    else
        require(spirv_fits(type, ANY_CLASS), "the result must be a scalar or %s, not %s",
                takes_composites ? "a composite" : "a vector", TYPE(type));

    spirv_require_term(checker, 0, BOOL);
    if (type->shape != VEC)
        spirv_require_term(checker, 0, ONE_BOOL);
    else if (!takes_composites || type_at(checker, 0)->shape == VEC)
        spirv_require_term(checker, 0, SAME_LENGTH);
    spirv_require_term(checker, 1, SAME);
    spirv_require_term(checker, 2, SAME);
}

enum {
    LIKE_INT = INT | SAME_LENGTH | SAME_WIDTH,
    LIKE_FIRST_INT = INT | SAME_LENGTH | SAME_WIDTH | AS_FIRST,
};

// clang-format off
#define ON_FLOATS(shapes) {FLOAT | (shapes), SAME, SAME, SAME}
#define ON_INTEGERS(shapes) {INT | (shapes), LIKE_INT | (shapes), LIKE_INT | (shapes)}
#define SHIFT {INT, LIKE_INT, INT | SAME_LENGTH}
#define COMPARES_FLOATS {BOOL, FLOAT | SAME_LENGTH, SAME | AS_FIRST}
#define COMPARES_INTEGERS {BOOL, INT | SAME_LENGTH, LIKE_FIRST_INT}
#define TESTS_FLOAT {BOOL, FLOAT | SAME_LENGTH}
#define INTEGER_DOT(result) {result, INT, LIKE_FIRST_INT}, check_integer_dot
#define SATURATING_DOT(result) {result, INT, LIKE_FIRST_INT, SAME}, check_integer_dot
// clang-format on

static const spirv_rule rules[] = {
    {SpvOpFNegate, ON_FLOATS(OR_COOP)},
    {SpvOpFAdd, ON_FLOATS(OR_COOP)},
    {SpvOpFSub, ON_FLOATS(OR_COOP)},
    {SpvOpFMul, ON_FLOATS(OR_COOP), check_product},
    {SpvOpFDiv, ON_FLOATS(OR_COOP)},
    {SpvOpFRem, ON_FLOATS(NONE)},
    {SpvOpFMod, ON_FLOATS(NONE)},
    {SpvOpFmaKHR, ON_FLOATS(NONE)},
    {SpvOpSNegate, ON_INTEGERS(OR_COOP)},
    {SpvOpIAdd, ON_INTEGERS(OR_COOP)},
    {SpvOpISub, ON_INTEGERS(OR_COOP)},
    {SpvOpIMul, ON_INTEGERS(OR_COOP), check_product},
    {SpvOpSDiv, ON_INTEGERS(OR_COOP)},
    {SpvOpSRem, ON_INTEGERS(NONE)},
    {SpvOpSMod, ON_INTEGERS(NONE)},
    {SpvOpUDiv, {UINT | OR_COOP, SAME, SAME}},
    {SpvOpUMod, {UINT, SAME, SAME}},
    {SpvOpIAddCarry, {STRUCT}, check_pair},
    {SpvOpISubBorrow, {STRUCT}, check_pair},
    {SpvOpUMulExtended, {STRUCT}, check_pair},
    {SpvOpSMulExtended, {STRUCT}, check_pair},

    {SpvOpVectorTimesScalar, {FLOAT | VEC, SAME, SCALAR | SAME_SCALAR}},
    {SpvOpMatrixTimesScalar, {FLOAT | INT | MAT | COOP, SAME, SCALAR | SAME_SCALAR}},
    {SpvOpVectorTimesMatrix,
     {FLOAT | VEC, VEC | SAME_SCALAR, MAT | SAME_SCALAR},
     check_vector_times_matrix},
    {SpvOpMatrixTimesVector,
     {FLOAT | VEC, MAT | SAME_SCALAR, VEC | SAME_SCALAR},
     check_matrix_times_vector},
    {SpvOpMatrixTimesMatrix,
     {FLOAT | MAT, MAT | SAME_SCALAR, MAT | SAME_SCALAR},
     check_matrix_times_matrix},
    {SpvOpOuterProduct, {FLOAT | MAT, VEC, VEC | SAME_SCALAR | SAME_LENGTH}, check_outer_product},
    {SpvOpTranspose, {MAT, MAT | SAME_SCALAR}, check_transpose},
    {SpvOpDot,
     {ANY_FLOAT | SCALAR, VEC | SAME_SCALAR, VEC | SAME_SCALAR | SAME_LENGTH | AS_FIRST},
     check_dot},
    {SpvOpSDot, INTEGER_DOT(ONE_INT)},
    {SpvOpUDot, INTEGER_DOT(ONE_UINT)},
    {SpvOpSUDot, INTEGER_DOT(ONE_INT)},
    {SpvOpSDotAccSat, SATURATING_DOT(ONE_INT)},
    {SpvOpUDotAccSat, SATURATING_DOT(ONE_UINT)},
    {SpvOpSUDotAccSat, SATURATING_DOT(ONE_INT)},
    {SpvOpFDot2MixAcc32VALVE,
     {FLOAT32, ANY_FLOAT | BITS16 | VEC | OF2, SAME | AS_FIRST, SAME},
     check_half_dot},
    {SpvOpFDot2MixAcc16VALVE,
     {ANY_FLOAT | BITS16 | SCALAR, VEC | OF2 | SAME_SCALAR, SAME | AS_FIRST, SAME},
     check_half_dot},
    {SpvOpFDot4MixAcc32VALVE,
     {FLOAT32, ANY_FLOAT | BITS8 | VEC | OF4, ANY_FLOAT | BITS8 | VEC | OF4, SAME}},

    {SpvOpShiftRightLogical, SHIFT},
    {SpvOpShiftRightArithmetic, SHIFT},
    {SpvOpShiftLeftLogical, SHIFT},
    {SpvOpBitwiseOr, ON_INTEGERS(NONE)},
    {SpvOpBitwiseXor, ON_INTEGERS(NONE)},
    {SpvOpBitwiseAnd, ON_INTEGERS(NONE)},
    {SpvOpNot, ON_INTEGERS(NONE)},
    {SpvOpBitFieldInsert, {INT, SAME, SAME, ONE_INT, ONE_INT}, check_bit_base},
    {SpvOpBitFieldSExtract, {INT, SAME, ONE_INT, ONE_INT}, check_bit_base},
    {SpvOpBitFieldUExtract, {INT, SAME, ONE_INT, ONE_INT}, check_bit_base},
    {SpvOpBitReverse, {INT, SAME}, check_bit_base},
    {SpvOpBitCount, {INT, INT | SAME_LENGTH}, check_bit_base},

    {SpvOpAny, {ONE_BOOL, BOOL | VEC}},
    {SpvOpAll, {ONE_BOOL, BOOL | VEC}},
    {SpvOpIsNan, TESTS_FLOAT},
    {SpvOpIsInf, TESTS_FLOAT},
    {SpvOpIsFinite, TESTS_FLOAT},
    {SpvOpIsNormal, TESTS_FLOAT},
    {SpvOpSignBitSet, TESTS_FLOAT},
    {SpvOpLogicalEqual, {BOOL, SAME, SAME}},
    {SpvOpLogicalNotEqual, {BOOL, SAME, SAME}},
    {SpvOpLogicalOr, {BOOL, SAME, SAME}},
    {SpvOpLogicalAnd, {BOOL, SAME, SAME}},
    {SpvOpLogicalNot, {BOOL, SAME}},
    {SpvOpSelect, .check = check_select},
    {SpvOpIEqual, COMPARES_INTEGERS},
    {SpvOpINotEqual, COMPARES_INTEGERS},
    {SpvOpUGreaterThan, COMPARES_INTEGERS},
    {SpvOpUGreaterThanEqual, COMPARES_INTEGERS},
    {SpvOpULessThan, COMPARES_INTEGERS},
    {SpvOpULessThanEqual, COMPARES_INTEGERS},
    {SpvOpSGreaterThan, COMPARES_INTEGERS},
    {SpvOpSGreaterThanEqual, COMPARES_INTEGERS},
    {SpvOpSLessThan, COMPARES_INTEGERS},
    {SpvOpSLessThanEqual, COMPARES_INTEGERS},
    {SpvOpLessOrGreater, COMPARES_FLOATS},
    {SpvOpOrdered, COMPARES_FLOATS},
    {SpvOpUnordered, COMPARES_FLOATS},
    {SpvOpFOrdEqual, COMPARES_FLOATS},
    {SpvOpFOrdNotEqual, COMPARES_FLOATS},
    {SpvOpFOrdLessThan, COMPARES_FLOATS},
    {SpvOpFOrdGreaterThan, COMPARES_FLOATS},
    {SpvOpFOrdLessThanEqual, COMPARES_FLOATS},
    {SpvOpFOrdGreaterThanEqual, COMPARES_FLOATS},
    {SpvOpFUnordEqual, COMPARES_FLOATS},
    {SpvOpFUnordNotEqual, COMPARES_FLOATS},
    {SpvOpFUnordLessThan, COMPARES_FLOATS},
    {SpvOpFUnordGreaterThan, COMPARES_FLOATS},
    {SpvOpFUnordLessThanEqual, COMPARES_FLOATS},
    {SpvOpFUnordGreaterThanEqual, COMPARES_FLOATS},
};
RULE_TABLE(spirv_arithmetic_rules, rules);
