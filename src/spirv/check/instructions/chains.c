/* Access chains, and the other instructions that make or compare pointers. */

#include "spirv/check/instructions/instructions.h"

spirv_id spirv_root_of(const spirv_checker *checker, spirv_id pointer)
{
    uint32_t root = number_map_get(&checker->roots, pointer);
    return root == NO_INDEX ? pointer : root;
}

/* The rules that ask for a root are all about descriptors. */
void spirv_derive_result_from(spirv_checker *checker, spirv_id pointer)
{
    if (!is_one_of(checker->result->storage, SpvStorageClassUniform, SpvStorageClassUniformConstant,
                   SpvStorageClassStorageBuffer))
        return;
    spirv_id root = spirv_root_of(checker, pointer);
    *number_map_at(checker->lasting, &checker->roots, checker->at->result) = root;
}

static const spirv_type *follow_index(spirv_checker *checker, const spirv_type *type,
                                      uint32_t index)
{
    spirv_require_term(checker, index, ONE_INT);
    uint64_t value;
    bool is_known = is_known_at(checker, index, &value);
    if (type->members) {
        require(is_known, "%s selects a member of %s, so it must be an OpConstant", OPERAND(index),
                NAME(type->id));
        require(value < type->length, "%s is out of bounds for %s, which has %u members",
                OPERAND(index), NAME(type->id), type->length);
        return type->members[value];
    }
    require(type->element->id && !spirv_is_pointer(type) && type->opcode != SpvOpTypeTensorARM,
            "it has an index too many: %s is no composite", TYPE(type));
    require(!is_known || (int64_t)value >= 0 || type_at(checker, index)->scalar_class == UINT ||
                !is_logical_pointer(checker, checker->result),
            "%s cannot be negative", OPERAND(index));
    return type->element;
}

static void check_element(spirv_checker *checker, uint32_t base, const spirv_type *pointee)
{
    const spirv_type *pointer = type_at(checker, base);
    uint32_t storage = pointer->storage;
    uint64_t element;
    spirv_require_term(checker, base + 1, ONE_INT);
    require(checker->addressing_model != SpvAddressingModelLogical ||
                HAS(VariablePointersStorageBuffer),
            "under logical addressing it needs a VariablePointers capability");
    require(!pointee->is_block || !is_known_at(checker, base + 1, &element) || element == 0,
            "%s must be 0, since the base is a block", OPERAND(base + 1));
    require(!checker->is_shader || !spirv_has_explicit_layout(checker, storage) ||
                is_decorated(checker, pointer->id, SpvDecorationArrayStride) ||
                is_decorated(checker, pointer->id, SpvDecorationArrayStrideIdEXT),
            "the type of %s needs an ArrayStride", OPERAND(base));
    if (!checker->is_vulkan || pointer->opcode != SpvOpTypePointer)
        return;
    if (storage == SpvStorageClassWorkgroup || storage == SpvStorageClassStorageBuffer)
        require_as(storage == SpvStorageClassWorkgroup ? "Base-07651" : "Base-07652",
                   may_be_variable_pointer(checker, storage),
                   "a base in %s needs the VariablePointers capability for it",
                   ENUMERANT(StorageClass, storage));
    else
        require_as("Base-07650", storage == SpvStorageClassPhysicalStorageBuffer,
                   "its base must be in Workgroup, StorageBuffer or PhysicalStorageBuffer");
}

static bool is_block_array(const spirv_type *type)
{
    return spirv_is_array(type) && type->element->is_block;
}

/* An untyped chain may see its base as any type, but an array of descriptors is no memory. */
static void check_reinterpretation(spirv_checker *checker, const spirv_type *seen)
{
    require(!spirv_is_pointer(seen), "%s cannot be a pointer", OPERAND(0));
    const spirv_instruction *base = spirv_definition(checker->module, operand(checker, 1));
    const spirv_type *actual = spirv_is_variable(base) ? spirv_variable_type(&checker->facts, base)
                                                       : type_at(checker, 1)->element;
    require(seen == actual || !(is_block_array(seen) || is_block_array(actual)) ||
                (!actual->id && checker->result->storage == SpvStorageClassUniformConstant),
            "an array of blocks can only be seen as itself, but %s is seen as %s", TYPE(actual),
            TYPE(seen));
}

static void check_chain(spirv_checker *checker)
{
    bool is_typed = checker->opcode < SPIRV_FIRST_EXTENSION_OPCODE;
    bool has_element =
        is_one_of(checker->opcode, SpvOpPtrAccessChain, SpvOpInBoundsPtrAccessChain,
                  SpvOpUntypedPtrAccessChainKHR, SpvOpUntypedInBoundsPtrAccessChainKHR);
    uint32_t base = is_typed ? 0 : 1;
    const spirv_type *pointer = type_at(checker, base);
    const spirv_type *type = is_typed ? pointer->element : type_named_at(checker, 0);
    require((checker->result->opcode == SpvOpTypePointer) == is_typed,
            "the result must be %s pointer", is_typed ? "a typed" : "an untyped");
    require(type->id, "%s must be a typed pointer", OPERAND(base));
    require(pointer->storage == checker->result->storage,
            "the result points into %s, but %s into %s",
            ENUMERANT(StorageClass, checker->result->storage), OPERAND(base),
            ENUMERANT(StorageClass, pointer->storage));
    if (!is_typed)
        check_reinterpretation(checker, type);

    if (checker->at->opcode == SpvOpSpecConstantOp) /* spirv-val takes any indexes there */
        return;

    const spirv_type *part = type;
    checker->role = "index";
    for (uint32_t i = base + 1 + has_element; i < checker->count; i++)
        part = follow_index(checker, part, i);
    checker->role = NULL;
    require(!is_typed || checker->result->element == part,
            "its indexes select %s, but the result points to %s", TYPE(part),
            TYPE(checker->result->element));
    if (has_element)
        check_element(checker, base, type);
    spirv_derive_result_from(checker, operand(checker, base));
}

static void check_raw_chain(spirv_checker *checker)
{
    enum {
        PER_COMPONENT = SpvRawAccessChainOperandsRobustnessPerComponentNVMask,
        PER_ELEMENT = SpvRawAccessChainOperandsRobustnessPerElementNVMask,
    };
    const spirv_type *result = checker->result;
    uint32_t robustness = operand(checker, 4);
    uint64_t stride;
    require(is_one_of(result->storage, SpvStorageClassStorageBuffer, SpvStorageClassUniform,
                      SpvStorageClassPhysicalStorageBuffer),
            "the result must point into StorageBuffer, PhysicalStorageBuffer or Uniform");
    require(!is_one_of(result->element->opcode, SpvOpTypeArray, SpvOpTypeMatrix, SpvOpTypeStruct),
            "the result cannot point to an array, a matrix or a struct");
    require(is_known_at(checker, 1, &stride), "%s must be an OpConstant", OPERAND(1));
    require(stride != 0 || !(robustness & PER_ELEMENT),
            "robustness per element needs a stride above 0");
    require(!robustness || result->storage != SpvStorageClassPhysicalStorageBuffer,
            "there is no robustness in PhysicalStorageBuffer");
    require(robustness != (PER_COMPONENT | PER_ELEMENT),
            "robustness is either per component or per element");
}

static void check_buffer_pointer(spirv_checker *checker)
{
    require(
        is_one_of(checker->result->storage, SpvStorageClassUniform, SpvStorageClassStorageBuffer),
        "the result must point into Uniform or StorageBuffer");
    spirv_id root = spirv_root_of(checker, operand(checker, 0));
    require(!spirv_is_variable(spirv_definition(checker->module, root)) ||
                built_in_of(checker, root) == SpvBuiltInResourceHeapEXT,
            "%s must point into the ResourceHeapEXT", OPERAND(0));
}

static void check_array_length(spirv_checker *checker)
{
    bool is_typed = checker->opcode == SpvOpArrayLength;
    const spirv_type *pointer = type_at(checker, is_typed ? 0 : 1);
    const spirv_type *block = is_typed ? pointer->element : type_named_at(checker, 0);
    require(is_typed || pointer->opcode != SpvOpTypePointer, "%s must be an untyped pointer",
            OPERAND(1));
    require(block->members, "%s must be of a struct", OPERAND(0));
    require(operand(checker, checker->count - 1) + UINT64_C(1) == block->length,
            "the array must be the last member of %s", NAME(block->id));
    require(block->members[block->length - 1]->opcode == SpvOpTypeRuntimeArray,
            "the last member of %s must be a runtime array", NAME(block->id));
    require_in_vulkan("OpArrayLength-11805",
                      pointer->storage != SpvStorageClassUniform ||
                          !is_decorated(checker, block->id, SpvDecorationBlock),
                      "the array of a Block in Uniform has no length");
}

static void check_comparison(spirv_checker *checker)
{
    const spirv_type *first = type_at(checker, 0), *second = type_at(checker, 1);
    if (checker->opcode == SpvOpPtrDiff || first->opcode == second->opcode)
        require(first == second || (checker->opcode != SpvOpPtrDiff && !first->element->id),
                "its two pointers must be of one type, not %s and %s", TYPE(first), TYPE(second));
    require(first->storage == second->storage, "its two pointers must be of one storage class");
    require(first->storage != SpvStorageClassPhysicalStorageBuffer,
            "it cannot take pointers into PhysicalStorageBuffer");
    require(checker->addressing_model != SpvAddressingModelLogical ||
                may_be_variable_pointer(checker, first->storage),
            "it takes logical pointers only in StorageBuffer or Workgroup, under the "
            "VariablePointers capability for it");
}

static const spirv_rule rules[] = {
    {SpvOpAccessChain, {POINTER, POINTER}, check_chain},
    {SpvOpInBoundsAccessChain, {POINTER, POINTER}, check_chain},
    {SpvOpPtrAccessChain, {POINTER, POINTER}, check_chain},
    {SpvOpInBoundsPtrAccessChain, {POINTER, POINTER}, check_chain},
    {SpvOpUntypedAccessChainKHR, {POINTER, A_TYPE, POINTER}, check_chain},
    {SpvOpUntypedInBoundsAccessChainKHR, {POINTER, A_TYPE, POINTER}, check_chain},
    {SpvOpUntypedPtrAccessChainKHR, {POINTER, A_TYPE, POINTER}, check_chain},
    {SpvOpUntypedInBoundsPtrAccessChainKHR, {POINTER, A_TYPE, POINTER}, check_chain},
    {SpvOpRawAccessChainNV, {POINTER, POINTER, ONE_INT, INT32, INT32}, check_raw_chain},
    {SpvOpBufferPointerEXT, {POINTER, POINTER}, check_buffer_pointer},
    {SpvOpArrayLength, {UINT32 | BITS64, POINTER}, check_array_length},
    {SpvOpUntypedArrayLengthKHR, {UINT32 | BITS64, A_TYPE, POINTER}, check_array_length},
    {SpvOpPtrEqual, {ONE_BOOL, POINTER, POINTER}, check_comparison},
    {SpvOpPtrNotEqual, {ONE_BOOL, POINTER, POINTER}, check_comparison},
    {SpvOpPtrDiff, {ONE_INT, POINTER, POINTER}, check_comparison},
};
RULE_TABLE(spirv_chain_rules, rules);
