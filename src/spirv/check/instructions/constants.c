/* Constants, specialized or not, and undefined values. */

#include "spirv/check/instructions/instructions.h"

static void check_number(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    uint32_t used = type->width % 32, last = operand(checker, checker->count - 1);
    if (used) {
        bool is_negative = type->scalar_class == SPIRV_SIGNED && (last >> (used - 1) & 1);
        require((is_negative ? ~last : last) >> used == 0,
                "the bits above the number's width must be 0, or copies of its sign");
    }
    spirv_require_computable(checker, type);
}

static void require_constant_parts(spirv_checker *checker)
{
    bool is_specialized = is_one_of(checker->opcode, SpvOpSpecConstantComposite,
                                    SpvOpSpecConstantCompositeReplicateEXT);
    for (uint32_t i = 0; i < checker->count; i++) {
        uint32_t opcode = opcode_of(checker, operand(checker, i));
        require(is_constant_at(checker, i) || is_one_of(opcode, SpvOpUndef, SpvOpPoisonKHR),
                "%s must be a constant, or undefined", OPERAND(i));
        require(is_specialized ||
                    strncmp(spirv_opcode_name(opcode), "OpSpec", strlen("OpSpec")) != 0,
                "%s is a specialization constant, so the whole must be one too", OPERAND(i));
    }
}

static void check_composite(spirv_checker *checker)
{
    require_constant_parts(checker);
    if (checker->result->opcode == SpvOpTypeTensorARM)
        spirv_check_tensor_constituents(checker);
    else
        spirv_check_constituents(checker);
}

static void check_replicate(spirv_checker *checker)
{
    require_constant_parts(checker);
    spirv_check_replicate(checker);
}

static void check_null(spirv_checker *checker)
{
    require(!(checker->result->holds & SPIRV_HOLDS_NOTHING_NULL), "%s has no null value",
            TYPE(checker->result));
    spirv_require_computable(checker, checker->result);
}

static void check_undefined(spirv_checker *checker)
{
    require(checker->result->opcode != SpvOpTypeVoid, "it cannot be of the type void");
    spirv_require_computable(checker, checker->result);
}

static bool is_of_kernels(uint32_t opcode)
{
    return (opcode >= SpvOpAccessChain && opcode <= SpvOpInBoundsPtrAccessChain) ||
           (opcode >= SpvOpUntypedAccessChainKHR &&
            opcode <= SpvOpUntypedInBoundsPtrAccessChainKHR) ||
           (opcode >= SpvOpConvertFToU && opcode <= SpvOpConvertUToF) ||
           (opcode >= SpvOpConvertPtrToU && opcode <= SpvOpBitcast) ||
           is_one_of(opcode, SpvOpFNegate, SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv, SpvOpFRem,
                     SpvOpFMod);
}

static void check_operation(spirv_checker *checker)
{
    look_within(checker, spirv_opcode_entry(operand(checker, 0)), 1);
    require(!is_of_kernels(checker->opcode) || HAS(Kernel), "it needs the capability Kernel");
    require(checker->opcode != SpvOpQuantizeToF16 || checker->is_shader,
            "it needs the capability Shader");
    require(checker->opcode != SpvOpUConvert || checker->minor_version >= 4 || HAS(Kernel) ||
                has_extension(checker, "SPV_AMD_gpu_shader_int16"),
            "it needs SPIR-V 1.4, the capability Kernel or SPV_AMD_gpu_shader_int16");
    spirv_check_instruction(checker);
    spirv_require_computable(checker, checker->result);
}

static void check_function_pointer(spirv_checker *checker)
{
    const spirv_instruction *function =
        spirv_definition_as(checker->module, operand(checker, 0), SpvOpFunction);
    require(function && function->operands[1] == checker->result->element->id,
            "%s must be a function, and the result must point to its type", OPERAND(0));
}

static void check_size(spirv_checker *checker)
{
    const spirv_type *type = type_named_at(checker, 0);
    require(type == type->unarrayed && !type->members && (type->holds & SPIRV_HOLDS_DESCRIPTOR),
            "%s must be the type of a descriptor", OPERAND(0));
}

static void check_data(spirv_checker *checker)
{
    const spirv_type *type = checker->result;
    spirv_require_fit(checker, "its element", type->element, ONE_INT);
    uint64_t words = ((uint64_t)type->length * type->element->width + 31) / 32;
    require(checker->count > 0, "it has no data");
    require(!type->length || words == checker->count, "it has %u words of data, but %s takes %llu",
            checker->count, NAME(type->id), (unsigned long long)words);
}

static const spirv_rule rules[] = {
    {SpvOpUndef, .check = check_undefined},
    {SpvOpPoisonKHR, .check = check_undefined},
    {SpvOpFreezeKHR, {VALUE, SAME}},
    {SpvOpConstantTrue, {ONE_BOOL}},
    {SpvOpConstantFalse, {ONE_BOOL}},
    {SpvOpSpecConstantTrue, {ONE_BOOL}},
    {SpvOpSpecConstantFalse, {ONE_BOOL}},
    {SpvOpConstant, .check = check_number},
    {SpvOpSpecConstant, .check = check_number},
    {SpvOpConstantComposite, .check = check_composite},
    {SpvOpSpecConstantComposite, .check = check_composite},
    {SpvOpConstantCompositeReplicateEXT, .check = check_replicate},
    {SpvOpSpecConstantCompositeReplicateEXT, .check = check_replicate},
    {SpvOpConstantFunctionPointerINTEL, {POINTER}, check_function_pointer},
    {SpvOpConstantSampler, {SAMPLER}},
    {SpvOpConstantNull, .check = check_null},
    {SpvOpSpecConstantOp, .check = check_operation},
    {SpvOpConstantSizeOfEXT, {ONE_INT | BITS32 | BITS64, A_TYPE}, check_size},
    {SpvOpConstantDataKHR, {ARRAY}, check_data},
    {SpvOpSpecConstantDataKHR, {ARRAY}, check_data},
};
RULE_TABLE(spirv_constant_rules, rules);
