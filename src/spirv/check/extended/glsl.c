/* GLSL.std.450. */

#include "spirv/check/extended/extended.h"

static void require_square(spirv_checker *checker)
{
    const spirv_type *matrix = type_at(checker, 0);
    require(matrix->length == matrix->element->length, "%s must be a square matrix", OPERAND(0));
}

static void require_exponents(spirv_checker *checker, const spirv_type *type)
{
    bool takes_shorts = has_extension(checker, "SPV_AMD_gpu_shader_int16");
    spirv_require_fit(checker, "the exponent", type, INT | BITS32 | (takes_shorts ? BITS16 : 0));
    require(lengths_agree(type->length, type_at(checker, 0)->length),
            "the exponent must have as many components as %s", OPERAND(0));
}

static void check_exponent_pointer(spirv_checker *checker)
{
    if (type_at(checker, 1)->opcode == SpvOpTypePointer)
        require_exponents(checker, type_at(checker, 1)->element);
}

static void check_two_parts(spirv_checker *checker)
{
    const spirv_type *pair = checker->result;
    require(pair->length == 2, "the result must have two members");
    spirv_require_type(checker, 0, pair->members[0], "the result's first member");
    if (checker->opcode == GLSLstd450FrexpStruct)
        require_exponents(checker, pair->members[1]);
    else
        spirv_require_type(checker, 0, pair->members[1], "the result's second member");
}

static void check_interpolation(spirv_checker *checker)
{
    spirv_term widths =
        BITS32 | (has_extension(checker, "SPV_AMD_gpu_shader_half_float") ? BITS16 : 0);
    spirv_require_term(checker, RESULT, FLOAT | widths);
    spirv_require_term(checker, 0, POINTER_TO | SAME);
    require(type_at(checker, 0)->storage == SpvStorageClassInput, "%s must point into Input",
            OPERAND(0));
    if (checker->opcode == GLSLstd450InterpolateAtOffset)
        spirv_require_term(checker, 1, FLOAT | widths | VEC | OF2);
}

// clang-format off
#define ROW(name, ...) [GLSLstd450##name] = {GLSLstd450##name, __VA_ARGS__}
#define ON_FLOATS {FLOAT, SAME, SAME, SAME}
#define ON_NARROW_FLOATS {FLOAT | BITS16 | BITS32, SAME, SAME}
#define ON_INTEGERS(widths) {INT | (widths), LIKE_RESULT, LIKE_RESULT, LIKE_RESULT}
// clang-format on

enum { LIKE_RESULT = INT | SAME_LENGTH | SAME_WIDTH };

static const spirv_rule rules[] = {
    ROW(Round, ON_FLOATS),
    ROW(RoundEven, ON_FLOATS),
    ROW(Trunc, ON_FLOATS),
    ROW(FAbs, ON_FLOATS),
    ROW(FSign, ON_FLOATS),
    ROW(Floor, ON_FLOATS),
    ROW(Ceil, ON_FLOATS),
    ROW(Fract, ON_FLOATS),
    ROW(Sqrt, ON_FLOATS),
    ROW(InverseSqrt, ON_FLOATS),
    ROW(FMin, ON_FLOATS),
    ROW(FMax, ON_FLOATS),
    ROW(FClamp, ON_FLOATS),
    ROW(FMix, ON_FLOATS),
    ROW(Step, ON_FLOATS),
    ROW(SmoothStep, ON_FLOATS),
    ROW(Fma, ON_FLOATS),
    ROW(Normalize, ON_FLOATS),
    ROW(FaceForward, ON_FLOATS),
    ROW(Reflect, ON_FLOATS),
    ROW(NMin, ON_FLOATS),
    ROW(NMax, ON_FLOATS),
    ROW(NClamp, ON_FLOATS),
    ROW(Radians, ON_NARROW_FLOATS),
    ROW(Degrees, ON_NARROW_FLOATS),
    ROW(Sin, ON_NARROW_FLOATS),
    ROW(Cos, ON_NARROW_FLOATS),
    ROW(Tan, ON_NARROW_FLOATS),
    ROW(Asin, ON_NARROW_FLOATS),
    ROW(Acos, ON_NARROW_FLOATS),
    ROW(Atan, ON_NARROW_FLOATS),
    ROW(Sinh, ON_NARROW_FLOATS),
    ROW(Cosh, ON_NARROW_FLOATS),
    ROW(Tanh, ON_NARROW_FLOATS),
    ROW(Asinh, ON_NARROW_FLOATS),
    ROW(Acosh, ON_NARROW_FLOATS),
    ROW(Atanh, ON_NARROW_FLOATS),
    ROW(Atan2, ON_NARROW_FLOATS),
    ROW(Pow, ON_NARROW_FLOATS),
    ROW(Exp, ON_NARROW_FLOATS),
    ROW(Log, ON_NARROW_FLOATS),
    ROW(Exp2, ON_NARROW_FLOATS),
    ROW(Log2, ON_NARROW_FLOATS),
    ROW(SAbs, ON_INTEGERS(NONE)),
    ROW(SSign, ON_INTEGERS(NONE)),
    ROW(UMin, ON_INTEGERS(NONE)),
    ROW(SMin, ON_INTEGERS(NONE)),
    ROW(UMax, ON_INTEGERS(NONE)),
    ROW(SMax, ON_INTEGERS(NONE)),
    ROW(UClamp, ON_INTEGERS(NONE)),
    ROW(SClamp, ON_INTEGERS(NONE)),
    ROW(FindILsb, ON_INTEGERS(NONE)),
    ROW(FindSMsb, ON_INTEGERS(BITS32)),
    ROW(FindUMsb, ON_INTEGERS(BITS32)),
    ROW(PackSnorm4x8, {INT32, FLOAT32_VEC | OF4}),
    ROW(PackUnorm4x8, {INT32, FLOAT32_VEC | OF4}),
    ROW(PackSnorm2x16, {INT32, FLOAT32_VEC | OF2}),
    ROW(PackUnorm2x16, {INT32, FLOAT32_VEC | OF2}),
    ROW(PackHalf2x16, {INT32, FLOAT32_VEC | OF2}),
    ROW(UnpackSnorm4x8, {FLOAT32_VEC | OF4, INT32}),
    ROW(UnpackUnorm4x8, {FLOAT32_VEC | OF4, INT32}),
    ROW(UnpackSnorm2x16, {FLOAT32_VEC | OF2, INT32}),
    ROW(UnpackUnorm2x16, {FLOAT32_VEC | OF2, INT32}),
    ROW(UnpackHalf2x16, {FLOAT32_VEC | OF2, INT32}),
    ROW(PackDouble2x32, {ONE_FLOAT | BITS64, INT32_VEC | OF2}),
    ROW(UnpackDouble2x32, {INT32_VEC | OF2, ONE_FLOAT | BITS64}),
    ROW(Determinant, {ONE_FLOAT, MAT | SAME_SCALAR}, require_square),
    ROW(MatrixInverse, {FLOAT | MAT, SAME}, require_square),
    ROW(Modf, {FLOAT, SAME, POINTER_TO | SAME}),
    ROW(ModfStruct, {STRUCT, FLOAT}, check_two_parts),
    ROW(Frexp, {FLOAT, SAME, POINTER}, check_exponent_pointer),
    ROW(FrexpStruct, {STRUCT, FLOAT}, check_two_parts),
    ROW(Ldexp, {FLOAT, SAME, INT | SAME_LENGTH}),
    ROW(Length, {ONE_FLOAT, FLOAT | SAME_SCALAR}),
    ROW(Distance, {ONE_FLOAT, FLOAT | SAME_SCALAR, FLOAT | SAME_SCALAR | SAME_LENGTH | AS_FIRST}),
    ROW(Cross, {FLOAT | VEC | OF3, SAME, SAME}),
    ROW(Refract, {FLOAT, SAME, SAME, ONE_FLOAT}),
    ROW(InterpolateAtCentroid, {VALUE}, check_interpolation, IN_FRAGMENT),
    ROW(InterpolateAtSample, {VALUE, NONE, INT32}, check_interpolation, IN_FRAGMENT),
    ROW(InterpolateAtOffset, {VALUE}, check_interpolation, IN_FRAGMENT),
};
RULE_TABLE(spirv_glsl_rules, rules);
