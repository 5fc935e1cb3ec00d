/* The types and literals of the instructions that make up control flow, and of functions. */

#include "spirv/check/instructions/instructions.h"

/* For what a phi or a function yields. */
static void require_passable(spirv_checker *checker, const spirv_type *type)
{
    require(type->opcode != SpvOpTypeVoid, "it cannot be of the type void");
    require(!spirv_is_pointer(type) || checker->addressing_model != SpvAddressingModelLogical ||
                HAS(VariablePointersStorageBuffer),
            "a logical pointer needs a VariablePointers capability here");
}

static void check_phi(spirv_checker *checker)
{
    uint32_t type = checker->result->opcode;
    require_passable(checker, checker->result);
    bool is_handle = type == SpvOpTypeSampledImage ||
                     (checker->is_shader && (type == SpvOpTypeImage || type == SpvOpTypeSampler));
    require(!is_handle || HAS(BindlessTextureNV), "it cannot be of an %s", spirv_opcode_name(type));
    checker->role = "input";
    for (uint32_t i = 0; i < checker->count; i += 2)
        spirv_require_term(checker, i, SAME);
    checker->role = NULL;
}

static void check_conditional(spirv_checker *checker)
{
    require(checker->count == 3 || checker->count == 5, "it takes two weights or none");
    require(checker->minor_version < 6 || operand(checker, 1) != operand(checker, 2),
            "both labels are %s; from SPIR-V 1.6 on they must differ", NAME(operand(checker, 1)));
}

static void check_return(spirv_checker *checker)
{
    const spirv_instruction *function = checker->function->header.first;
    const spirv_type *type = spirv_type_named(&checker->facts, function->type);
    if (checker->opcode == SpvOpReturnValue) {
        require_passable(checker, type_at(checker, 0));
        spirv_require_type(checker, 0, type, "the function's result");
    } else {
        require(type->opcode == SpvOpTypeVoid, "it gives no value, but function %s returns %s",
                NAME(function->result), TYPE(type));
    }
}

static void check_loop_control(spirv_checker *checker)
{
    enum {
        UNROLLING =
            SpvLoopControlUnrollMask | SpvLoopControlPeelCountMask | SpvLoopControlPartialCountMask,
        BEFORE_MULTIPLE = SpvLoopControlDependencyLengthMask | SpvLoopControlMinIterationsMask |
                          SpvLoopControlMaxIterationsMask,
    };
    uint32_t control = operand(checker, 2);
    require(!(control & UNROLLING) || !(control & SpvLoopControlDontUnrollMask),
            "the loop controls %s and DontUnroll exclude each other",
            ENUMERANT(LoopControl, UINT32_C(1) << lowest_bit(control & UNROLLING)));
    require(!(control & SpvLoopControlIterationMultipleMask) ||
                operand(checker, 3 + (uint32_t)__builtin_popcount(control & BEFORE_MULTIPLE)) != 0,
            "the loop control IterationMultiple must be above 0");
}

static void check_lifetime(spirv_checker *checker)
{
    require(type_at(checker, 0)->storage == SpvStorageClassFunction,
            "%s must point into the Function storage class", OPERAND(0));
    require(operand(checker, 1) == 0 || HAS(Addresses), "a size needs the Addresses capability");
}

static void check_abort(spirv_checker *checker)
{
    require(spirv_types_match_logically(checker, type_named_at(checker, 0), type_at(checker, 1)),
            "the type of the message, %s, does not logically match %s", TYPE(type_at(checker, 1)),
            OPERAND(0));
}

/* ---- Functions ---- */

/* Its operands are the type of the result, and then those of the parameters. */
static const spirv_type *signature_of(spirv_checker *checker, const spirv_instruction *function)
{
    const spirv_type *signature = spirv_type_named(&checker->facts, function->operands[1]);
    if (signature->opcode != SpvOpTypeFunction || signature->operands[0] != function->type)
        reject(checker, function, "%s is not the type of a function that returns %s",
               NAME(function->operands[1]), NAME(function->type));
    return signature;
}

static void check_function(spirv_checker *checker)
{
    const spirv_instruction *function = checker->at;
    const spirv_type *signature = signature_of(checker, function);
    uint32_t count = 0;
    for_each_in_list (parameter, function->list) {
        if (parameter->opcode == SpvOpFunctionParameter && ++count < signature->operand_count &&
            parameter->type != signature->operands[count])
            reject(checker, parameter, "the parameter %s must be of the type %s",
                   NAME(parameter->result), NAME(signature->operands[count]));
    }

    /* spirv-val lets a function lack parameters, which is harmless only while nothing calls it. */
    bool is_called = bitset_has(checker->calls.called, checker->node);
    require(count + 1 == signature->operand_count ||
                (count < signature->operand_count && !is_called),
            "it has %u parameters, but its type has %u", count, signature->operand_count - 1);
    require(!is_called || !checker->calls.entered[checker->node],
            "it is an entry point, so it cannot be called");
}

static void check_pointer_argument(spirv_checker *checker, uint32_t index)
{
    uint32_t storage = type_at(checker, index)->storage;
    require(storage != SpvStorageClassStorageBuffer || HAS(VariablePointersStorageBuffer),
            "%s points into StorageBuffer, which needs a VariablePointers capability",
            OPERAND(index));
    require(is_one_of(storage, SpvStorageClassUniformConstant, SpvStorageClassFunction,
                      SpvStorageClassPrivate, SpvStorageClassWorkgroup,
                      SpvStorageClassAtomicCounter, SpvStorageClassStorageBuffer,
                      SpvStorageClassTileImageEXT, SpvStorageClassTileAttachmentQCOM),
            "%s is a logical pointer into %s, which cannot be passed", OPERAND(index),
            ENUMERANT(StorageClass, storage));
    require(is_one_of(opcode_of(checker, operand(checker, index)), SpvOpVariable,
                      SpvOpUntypedVariableKHR, SpvOpFunctionParameter) ||
                storage == SpvStorageClassUniformConstant ||
                may_be_variable_pointer(checker, storage),
            "%s is a logical pointer, so it must be a variable or a parameter", OPERAND(index));
}

static void check_call(spirv_checker *checker)
{
    const spirv_instruction *callee =
        spirv_definition_as(checker->module, operand(checker, 0), SpvOpFunction);
    require(callee, "%s is no function", NAME(operand(checker, 0)));
    const spirv_type *signature = signature_of(checker, callee);
    spirv_require_type(checker, RESULT, spirv_type_named(&checker->facts, callee->type),
                       "what the function returns");
    require(checker->count == signature->operand_count, "function %s takes %u arguments, not %u",
            NAME(callee->result), signature->operand_count - 1, checker->count - 1);
    checker->role = "argument";
    for (uint32_t i = 1; i < checker->count; i++) {
        spirv_require_type(checker, i, spirv_type_named(&checker->facts, signature->operands[i]),
                           "the parameter");
        if (is_logical_pointer(checker, type_at(checker, i)))
            check_pointer_argument(checker, i);
    }
    checker->role = NULL;
}

static const spirv_rule rules[] = {
    {SpvOpPhi, .check = check_phi},
    {SpvOpBranchConditional, {NONE, ONE_BOOL}, check_conditional},
    {SpvOpSwitch, {NONE, ONE_INT}},
    {SpvOpReturn, .check = check_return},
    {SpvOpReturnValue, {NONE, VALUE}, check_return},
    {SpvOpLoopMerge, .check = check_loop_control},
    {SpvOpLifetimeStart, {NONE, POINTER}, check_lifetime},
    {SpvOpLifetimeStop, {NONE, POINTER}, check_lifetime},
    {SpvOpAbortKHR, {NONE, A_TYPE, VALUE}, check_abort},
    {SpvOpFunction, .check = check_function},
    {SpvOpFunctionCall, .check = check_call},
    {SpvOpAssumeTrueKHR, {NONE, ONE_BOOL}},
    {SpvOpExpectKHR, {BOOL | INT, SAME, SAME}},
};
RULE_TABLE(spirv_control_rules, rules);
