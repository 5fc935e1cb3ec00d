/* Atomic operations and barriers. */

#include "spirv/check/instructions/instructions.h"

static void check_storage(spirv_checker *checker, uint32_t storage)
{
    const char *name = ENUMERANT(StorageClass, storage);
    bool is_of_vulkan =
        is_one_of(storage, SpvStorageClassUniform, SpvStorageClassStorageBuffer,
                  SpvStorageClassWorkgroup, SpvStorageClassImage,
                  SpvStorageClassPhysicalStorageBuffer, SpvStorageClassTaskPayloadWorkgroupEXT);
    bool is_of_opencl = is_one_of(storage, SpvStorageClassFunction, SpvStorageClassWorkgroup,
                                  SpvStorageClassCrossWorkgroup, SpvStorageClassGeneric);
    require(is_of_vulkan || is_of_opencl || storage == SpvStorageClassAtomicCounter,
            "there are no atomics in the storage class %s", name);
    require_in_vulkan("None-04686", is_of_vulkan, "Vulkan has no atomics in the storage class %s",
                      name);
    require(storage != SpvStorageClassFunction || !checker->is_shader,
            "a shader has no atomics in the storage class Function");
    require_in_opencl(is_of_opencl &&
                          (storage != SpvStorageClassGeneric || checker->environment.level > 12),
                      "%s has no atomics in the storage class %s", checker->environment.name, name);
}

static void check_float_capability(spirv_checker *checker, const spirv_type *type)
{
    static const uint32_t adding[] = {SpvCapabilityAtomicFloat16AddEXT,
                                      SpvCapabilityAtomicFloat32AddEXT,
                                      SpvCapabilityAtomicFloat64AddEXT};
    static const uint32_t choosing[] = {SpvCapabilityAtomicFloat16MinMaxEXT,
                                        SpvCapabilityAtomicFloat32MinMaxEXT,
                                        SpvCapabilityAtomicFloat64MinMaxEXT};
    uint32_t needed = (checker->opcode == SpvOpAtomicFAddEXT ? adding : choosing)[type->width / 32];
    require(has_capability(checker, needed), "%u bits need the capability %s", type->width,
            ENUMERANT(Capability, needed));
}

static void check_data(spirv_checker *checker, uint32_t index, spirv_term scalars)
{
    const spirv_type *pointer = type_at(checker, 0), *type = type_at(checker, index);
    bool takes_halves = (scalars & FLOAT) && HAS(AtomicFloat16VectorNV) &&
                        !is_one_of(checker->opcode, SpvOpAtomicLoad, SpvOpAtomicStore);
    if (!takes_halves || !spirv_fits(type, FLOAT | BITS16 | VEC | OF2 | OF4)) {
        spirv_require_term(checker, index, scalars | SCALAR);
        if (scalars == FLOAT)
            check_float_capability(checker, type);
    }
    require(!spirv_fits(type, INT | BITS64) || HAS(Int64Atomics),
            "64 bits need the capability Int64Atomics");
    check_storage(checker, pointer->storage);
    if (pointer->opcode == SpvOpTypePointer)
        spirv_require_type(checker, index, pointer->element, "what the pointer points to");

    /* After the scope come the semantics, two of them in a compare-exchange, and then the values.
     */
    uint32_t first_value =
        is_one_of(checker->opcode, SpvOpAtomicCompareExchange, SpvOpAtomicCompareExchangeWeak) ? 4
                                                                                               : 3;
    spirv_require_term(checker, 1, MEMORY_SCOPE);
    for (uint32_t i = 2; i < MIN(index, checker->count); i++)
        spirv_require_term(checker, i, i < first_value ? SEMANTICS : SAME);
}

static void check_on_integers(spirv_checker *checker)
{
    check_data(checker, RESULT, INT);
}

static void check_on_floats(spirv_checker *checker)
{
    check_data(checker, RESULT, FLOAT);
}

static void check_on_numbers(spirv_checker *checker)
{
    check_data(checker, checker->opcode == SpvOpAtomicStore ? 3 : RESULT, INT | FLOAT);
}

static void check_flag(spirv_checker *checker)
{
    require(type_at(checker, 0)->opcode == SpvOpTypePointer, "%s must be a typed pointer",
            OPERAND(0));
    check_storage(checker, type_at(checker, 0)->storage);
}

static void check_control_barrier(spirv_checker *checker)
{
    if (checker->minor_version < 3)
        spirv_require_stages(checker, NULL, IN_TESSELLATION_CONTROL | IN_WORKGROUPS | IN_KERNEL,
                             "before SPIR-V 1.3, it");
}

static const spirv_rule rules[] = {
    {SpvOpAtomicLoad, {VALUE, POINTER}, check_on_numbers},
    {SpvOpAtomicStore, {NONE, POINTER}, check_on_numbers},
    {SpvOpAtomicExchange, {VALUE, POINTER}, check_on_numbers},
    {SpvOpAtomicCompareExchange, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicCompareExchangeWeak, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicIIncrement, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicIDecrement, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicIAdd, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicISub, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicSMin, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicUMin, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicSMax, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicUMax, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicAnd, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicOr, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicXor, {VALUE, POINTER}, check_on_integers},
    {SpvOpAtomicFAddEXT, {VALUE, POINTER}, check_on_floats},
    {SpvOpAtomicFMinEXT, {VALUE, POINTER}, check_on_floats},
    {SpvOpAtomicFMaxEXT, {VALUE, POINTER}, check_on_floats},
    {SpvOpAtomicFlagTestAndSet,
     {ONE_BOOL, POINTER_TO | INT32, MEMORY_SCOPE, SEMANTICS},
     check_flag},
    {SpvOpAtomicFlagClear, {NONE, POINTER_TO | INT32, MEMORY_SCOPE, SEMANTICS}, check_flag},

    {SpvOpControlBarrier, {NONE, EXECUTION_SCOPE, MEMORY_SCOPE, SEMANTICS}, check_control_barrier},
    {SpvOpMemoryBarrier, {NONE, MEMORY_SCOPE, SEMANTICS}},
    {SpvOpNamedBarrierInitialize, {NAMED_BARRIER, INT32}},
    {SpvOpMemoryNamedBarrier, {NONE, NAMED_BARRIER, MEMORY_SCOPE, SEMANTICS}},
};
RULE_TABLE(spirv_atomic_rules, rules);
