/* Conversions of numbers and of pointers. */

#include "spirv/check/instructions/instructions.h"

static void check_more_than_width(spirv_checker *checker)
{
    require(!((checker->result->holds | type_at(checker, 0)->holds) & checker->storage_only),
            "without Int8, Int16 or Float16, a type of 8 or 16 bits can only change its width");
}

static void check_address(spirv_checker *checker, uint32_t pointer_index, uint32_t integer_index)
{
    const spirv_type *pointer = type_at(checker, pointer_index);
    if (pointer->shape == VEC) {
        pointer = pointer->element;
        spirv_require_term(checker, 0, VEC | SAME_LENGTH);
    } else {
        spirv_require_term(checker, integer_index, SCALAR);
    }
    require(spirv_is_pointer(pointer), "%s must be a pointer, not %s", OPERAND(pointer_index),
            TYPE(pointer));
    require(checker->addressing_model != SpvAddressingModelLogical,
            "under logical addressing a pointer has no number");
    if (checker->addressing_model != SpvAddressingModelPhysicalStorageBuffer64)
        return;
    require(pointer->storage == SpvStorageClassPhysicalStorageBuffer,
            "%s must point into PhysicalStorageBuffer", OPERAND(pointer_index));
    require_in_vulkan("PhysicalStorageBuffer64-04710", type_at(checker, integer_index)->width == 64,
                      "%s must have 64 bits", OPERAND(integer_index));
}

static void check_pointer_to_integer(spirv_checker *checker)
{
    check_address(checker, 0, RESULT);
}

static void check_integer_to_pointer(spirv_checker *checker)
{
    check_address(checker, RESULT, 0);
}

static void check_generic_cast(spirv_checker *checker)
{
    bool is_to_generic = checker->opcode == SpvOpPtrCastToGeneric;
    uint32_t generic = is_to_generic ? RESULT : 0, specific = is_to_generic ? 0 : RESULT;
    uint32_t storage = type_at(checker, specific)->storage;
    require(checker->count < 2 || operand(checker, 1) == storage,
            "the result must point into the storage class that is named");
    require(is_one_of(storage, SpvStorageClassWorkgroup, SpvStorageClassCrossWorkgroup,
                      SpvStorageClassFunction, SpvStorageClassCodeSectionINTEL),
            "%s must point into Workgroup, CrossWorkgroup or Function", OPERAND(specific));
    require(type_at(checker, generic)->storage == SpvStorageClassGeneric,
            "%s must point into Generic", OPERAND(generic));
    require(type_at(checker, 0)->element == checker->result->element,
            "%s and the result must point to one type", OPERAND(0));
}

static void check_pointer_bits(spirv_checker *checker, uint32_t other_index)
{
    const spirv_type *other = type_at(checker, other_index);
    bool takes_vectors =
        checker->minor_version >= 5 || has_extension(checker, "SPV_KHR_physical_storage_buffer");
    require(spirv_is_pointer(other) || spirv_fits(other, ONE_INT) ||
                (takes_vectors && spirv_fits(other, INT32_VEC)),
            "to stand for a pointer, %s must be a pointer%s, not %s", OPERAND(other_index),
            takes_vectors ? ", an integer or a vector of 32-bit integers" : " or an integer",
            TYPE(other));
}

static void check_bitcast(spirv_checker *checker)
{
    const spirv_type *from = type_at(checker, 0), *to = checker->result;
    if (spirv_is_pointer(from) || spirv_is_pointer(to)) {
        check_pointer_bits(checker, spirv_is_pointer(to) ? 0 : RESULT);
    } else {
        spirv_require_term(checker, RESULT, NUMBER | OR_COOP);
        spirv_require_term(checker, 0,
                           NUMBER | (to->shape == COOP ? COOP | SAME_LENGTH | SAME_WIDTH : 0));
        uint64_t from_bits = (uint64_t)from->length * from->width,
                 to_bits = (uint64_t)to->length * to->width;
        require(from_bits == to_bits || !from_bits || !to_bits,
                "%s, of %s, must have as many bits as the result, of %s", OPERAND(0), TYPE(from),
                TYPE(to));
    }
    check_more_than_width(checker);
}

static void check_handle(spirv_checker *checker)
{
    const spirv_type *type = type_at(checker, 0);
    require(spirv_fits(type, ONE_UINT | BITS64) || spirv_fits(type, UINT | BITS32 | VEC | OF2),
            "%s must be an unsigned integer of 64 bits, or two of 32, not %s", OPERAND(0),
            TYPE(type));
}

enum { EACH = OR_COOP | SAME_LENGTH };

static const spirv_rule rules[] = {
    {SpvOpConvertFToU, {UINT | OR_COOP, ANY_FLOAT | EACH}, check_more_than_width},
    {SpvOpConvertFToS, {INT | OR_COOP, ANY_FLOAT | EACH}, check_more_than_width},
    {SpvOpConvertSToF, {ANY_FLOAT | OR_COOP, INT | EACH}, check_more_than_width},
    {SpvOpConvertUToF, {ANY_FLOAT | OR_COOP, INT | EACH}, check_more_than_width},
    {SpvOpUConvert, {UINT | OR_COOP, INT | EACH | OTHER_WIDTH}},
    {SpvOpSConvert, {INT | OR_COOP, INT | EACH | OTHER_WIDTH}},
    {SpvOpFConvert, {ANY_FLOAT | OR_COOP, ANY_FLOAT | EACH | OTHER_WIDTH}},
    {SpvOpQuantizeToF16, {FLOAT | BITS32, SAME}},
    {SpvOpSatConvertSToU, {INT, INT | SAME_LENGTH}},
    {SpvOpSatConvertUToS, {INT, INT | SAME_LENGTH}},
    {SpvOpConvertPtrToU, {UINT, VALUE}, check_pointer_to_integer},
    {SpvOpConvertUToPtr, {VALUE, INT}, check_integer_to_pointer},
    {SpvOpPtrCastToGeneric, {POINTER, POINTER}, check_generic_cast},
    {SpvOpGenericCastToPtr, {POINTER, POINTER}, check_generic_cast},
    {SpvOpGenericCastToPtrExplicit, {POINTER, POINTER}, check_generic_cast},
    {SpvOpBitcast, {VALUE, VALUE}, check_bitcast},
    {SpvOpConvertUToAccelerationStructureKHR, {ACCELERATION_STRUCTURE}, check_handle},
};
RULE_TABLE(spirv_conversion_rules, rules);
