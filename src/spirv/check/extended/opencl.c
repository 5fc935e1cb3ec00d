/* OpenCL.std. */

#include "spirv/check/extended/extended.h"

static void require_writable(spirv_checker *checker, uint32_t index)
{
    require(is_one_of(type_at(checker, index)->storage, SpvStorageClassGeneric,
                      SpvStorageClassCrossWorkgroup, SpvStorageClassWorkgroup,
                      SpvStorageClassFunction),
            "%s must point into Generic, CrossWorkgroup, Workgroup or Function", OPERAND(index));
}

static void require_readable(spirv_checker *checker, uint32_t index)
{
    if (type_at(checker, index)->storage != SpvStorageClassUniformConstant)
        require_writable(checker, index);
}

static void require_size(spirv_checker *checker, uint32_t index)
{
    require(is_one_of(checker->addressing_model, SpvAddressingModelPhysical32,
                      SpvAddressingModelPhysical64, SpvAddressingModelPhysicalStorageBuffer64),
            "it needs physical addressing");
    spirv_require_term(checker, index, spirv_size_term(checker));
}

static void check_second_result(spirv_checker *checker)
{
    require_writable(checker, checker->count - 1);
}

static void check_upsample(spirv_checker *checker)
{
    require(2 * type_at(checker, 0)->width == checker->result->width,
            "%s must have half the bit width of the result", OPERAND(0));
}

static void check_load(spirv_checker *checker)
{
    require_size(checker, 0);
    require_readable(checker, 1);
    require(checker->count < 3 || operand(checker, 2) == checker->result->length,
            "it loads %u components, but the result has %u", operand(checker, 2),
            checker->result->length);
}

static void check_store(spirv_checker *checker)
{
    require_size(checker, 1);
    require_writable(checker, 2);
}

static void check_print(spirv_checker *checker)
{
    const spirv_type *format = type_at(checker, 0), *character = format->element;
    if (has_extension(checker, "SPV_EXT_relaxed_printf_string_address_space"))
        require_readable(checker, 0);
    else
        require(format->storage == SpvStorageClassUniformConstant,
                "%s must point into UniformConstant", OPERAND(0));
    if (character->id)
        spirv_require_fit(checker, "a character of the format",
                          character->opcode == SpvOpTypeArray ? character->element : character,
                          ONE_INT | BITS8);
}

static void check_prefetch(spirv_checker *checker)
{
    require(type_at(checker, 0)->storage == SpvStorageClassCrossWorkgroup,
            "%s must point into CrossWorkgroup", OPERAND(0));
    require_size(checker, 1);
}

enum {
    GEOMETRIC = FLOAT | OF2 | OF3 | OF4,
    EXPONENTS = INT | BITS32 | SAME_LENGTH,
    LIKE_RESULT = INT | SAME_LENGTH | SAME_WIDTH,
    HALF_POINTER = POINTER_TO | ONE_FLOAT | BITS16,
    WIDE_FLOATS = FLOAT | BITS32 | BITS64,
    SHUFFLED = INT | FLOAT | VEC | OF2 | OF4 | OF8_OR_16,
};

// clang-format off
#define ROW(name, ...) [OpenCLstd_##name] = {OpenCLstd_##name, __VA_ARGS__}
#define ALIKE(scalars) {scalars, SAME, SAME, SAME}
#define FLOATS(name) ROW(name, ALIKE(FLOAT))
#define INTEGERS(name) ROW(name, ALIKE(INT))
#define STORES_HALVES(shape) {VOID, WIDE_FLOATS | (shape), NONE, HALF_POINTER}, check_store
// clang-format on

static const spirv_rule rules[] = {
    // clang-format off
    FLOATS(acos), FLOATS(acosh), FLOATS(acospi), FLOATS(asin), FLOATS(asinh), FLOATS(asinpi),
    FLOATS(atan), FLOATS(atan2), FLOATS(atanh), FLOATS(atanpi), FLOATS(atan2pi), FLOATS(cbrt),
    FLOATS(ceil), FLOATS(copysign), FLOATS(cos), FLOATS(cosh), FLOATS(cospi), FLOATS(erfc),
    FLOATS(erf), FLOATS(exp), FLOATS(exp2), FLOATS(exp10), FLOATS(expm1), FLOATS(fabs),
    FLOATS(fdim), FLOATS(floor), FLOATS(fma), FLOATS(fmax), FLOATS(fmin), FLOATS(fmod),
    FLOATS(hypot), FLOATS(lgamma), FLOATS(log), FLOATS(log2), FLOATS(log10), FLOATS(log1p),
    FLOATS(logb), FLOATS(mad), FLOATS(maxmag), FLOATS(minmag), FLOATS(nextafter), FLOATS(pow),
    FLOATS(powr), FLOATS(remainder), FLOATS(rint), FLOATS(round), FLOATS(rsqrt), FLOATS(sin),
    FLOATS(sinh), FLOATS(sinpi), FLOATS(sqrt), FLOATS(tan), FLOATS(tanh), FLOATS(tanpi),
    FLOATS(tgamma), FLOATS(trunc), FLOATS(half_cos), FLOATS(half_divide), FLOATS(half_exp),
    FLOATS(half_exp2), FLOATS(half_exp10), FLOATS(half_log), FLOATS(half_log2), FLOATS(half_log10),
    FLOATS(half_powr), FLOATS(half_recip), FLOATS(half_rsqrt), FLOATS(half_sin), FLOATS(half_sqrt),
    FLOATS(half_tan), FLOATS(native_cos), FLOATS(native_divide), FLOATS(native_exp),
    FLOATS(native_exp2), FLOATS(native_exp10), FLOATS(native_log), FLOATS(native_log2),
    FLOATS(native_log10), FLOATS(native_powr), FLOATS(native_recip), FLOATS(native_rsqrt),
    FLOATS(native_sin), FLOATS(native_sqrt), FLOATS(native_tan), FLOATS(fclamp), FLOATS(degrees),
    FLOATS(fmax_common), FLOATS(fmin_common), FLOATS(mix), FLOATS(radians), FLOATS(step),
    FLOATS(smoothstep), FLOATS(sign),

    INTEGERS(s_abs), INTEGERS(u_abs), INTEGERS(s_abs_diff), INTEGERS(u_abs_diff),
    INTEGERS(s_add_sat), INTEGERS(u_add_sat), INTEGERS(s_hadd), INTEGERS(u_hadd), INTEGERS(s_rhadd),
    INTEGERS(u_rhadd), INTEGERS(s_clamp), INTEGERS(u_clamp), INTEGERS(s_mad_hi), INTEGERS(u_mad_hi),
    INTEGERS(s_mad_sat), INTEGERS(u_mad_sat), INTEGERS(s_max), INTEGERS(u_max), INTEGERS(s_min),
    INTEGERS(u_min), INTEGERS(s_mul_hi), INTEGERS(u_mul_hi), INTEGERS(s_sub_sat),
    INTEGERS(u_sub_sat), INTEGERS(clz), INTEGERS(ctz), INTEGERS(rotate), INTEGERS(popcount),
    // clang-format on

    ROW(s_mad24, ALIKE(INT | BITS32)),
    ROW(s_mul24, ALIKE(INT | BITS32)),
    ROW(u_mad24, ALIKE(INT | BITS32)),
    ROW(u_mul24, ALIKE(INT | BITS32)),
    ROW(bitselect, ALIKE(INT | FLOAT)),
    ROW(select, {INT | FLOAT, SAME, SAME, LIKE_RESULT}),
    ROW(fract, {FLOAT, SAME, POINTER_TO | SAME}, check_second_result),
    ROW(modf, {FLOAT, SAME, POINTER_TO | SAME}, check_second_result),
    ROW(sincos, {FLOAT, SAME, POINTER_TO | SAME}, check_second_result),
    ROW(frexp, {FLOAT, SAME, POINTER_TO | EXPONENTS}, check_second_result),
    ROW(lgamma_r, {FLOAT, SAME, POINTER_TO | EXPONENTS}, check_second_result),
    ROW(remquo, {FLOAT, SAME, SAME, POINTER_TO | EXPONENTS}, check_second_result),
    ROW(ldexp, {FLOAT, SAME, EXPONENTS}),
    ROW(pown, {FLOAT, SAME, EXPONENTS}),
    ROW(rootn, {FLOAT, SAME, EXPONENTS}),
    ROW(ilogb, {INT | BITS32, FLOAT | SAME_LENGTH}),
    ROW(nan, {FLOAT, LIKE_RESULT}),
    ROW(s_upsample, {INT | BITS16 | BITS32 | BITS64, INT | SAME_LENGTH, SAME | AS_FIRST},
        check_upsample),
    ROW(u_upsample, {INT | BITS16 | BITS32 | BITS64, INT | SAME_LENGTH, SAME | AS_FIRST},
        check_upsample),

    ROW(cross, {FLOAT | VEC | OF3 | OF4, SAME, SAME}),
    ROW(distance, {ONE_FLOAT, GEOMETRIC | SAME_SCALAR, SAME | AS_FIRST}),
    ROW(fast_distance, {ONE_FLOAT, GEOMETRIC | SAME_SCALAR, SAME | AS_FIRST}),
    ROW(length, {ONE_FLOAT, GEOMETRIC | SAME_SCALAR, SAME | AS_FIRST}),
    ROW(fast_length, {ONE_FLOAT, GEOMETRIC | SAME_SCALAR, SAME | AS_FIRST}),
    ROW(normalize, {GEOMETRIC, SAME}),
    ROW(fast_normalize, {GEOMETRIC, SAME}),

    ROW(vloadn, {INT | FLOAT | VEC, NONE, POINTER_TO | SCALAR | SAME_SCALAR}, check_load),
    ROW(vload_half, {ONE_FLOAT, NONE, HALF_POINTER}, check_load),
    ROW(vload_halfn, {FLOAT | VEC, NONE, HALF_POINTER}, check_load),
    ROW(vloada_halfn, {FLOAT | VEC, NONE, HALF_POINTER}, check_load),
    ROW(vstoren, {VOID, INT | FLOAT | VEC, NONE, POINTER_TO | SCALAR | SAME_SCALAR | AS_FIRST},
        check_store),
    ROW(vstore_half, STORES_HALVES(SCALAR)),
    ROW(vstore_half_r, STORES_HALVES(SCALAR)),
    ROW(vstore_halfn, STORES_HALVES(VEC)),
    ROW(vstore_halfn_r, STORES_HALVES(VEC)),
    ROW(vstorea_halfn, STORES_HALVES(VEC)),
    ROW(vstorea_halfn_r, STORES_HALVES(VEC)),

    ROW(shuffle, {SHUFFLED, SHUFFLED | SAME_SCALAR, LIKE_RESULT | VEC}),
    ROW(shuffle2, {SHUFFLED, SHUFFLED | SAME_SCALAR, SAME | AS_FIRST, LIKE_RESULT | VEC}),
    ROW(printf, {INT32, POINTER}, check_print),
    ROW(prefetch, {VOID, POINTER_TO | INT | FLOAT}, check_prefetch),
};
RULE_TABLE(spirv_opencl_rules, rules);
