/* The types and literals of the instructions that make up control flow. Their ids are defined. */

#include "spirv/check/checker.h"
#include "spirv/operands.h"

/* The opcode of the value's type; OpNop if the id is no value. */
static uint32_t type_opcode(const spirv_checker *checker, spirv_id id)
{
    const spirv_instruction *type = spirv_type_of(checker->module, id);
    return type && !spirv_definition_as(checker->module, id, SpvOpFunction) ? type->opcode
                                                                            : SpvOpNop;
}

static void require_type(spirv_checker *checker, const spirv_instruction *use, const char *role,
                         spirv_id id, spirv_id type)
{
    if (type_opcode(checker, id) == SpvOpNop || spirv_definition(checker->module, id)->type != type)
        reject(checker, use, "%s %s is no value of the type %s", role, NAME(id), NAME(type));
}

/* For what a phi or a function yields. */
static void require_passable(spirv_checker *checker, const spirv_instruction *use, uint32_t type)
{
    const char *name = spirv_opcode_name(use->opcode);
    if (type == SpvOpTypeVoid)
        reject(checker, use, "%s cannot be of the type void", name);
    if ((type == SpvOpTypePointer || type == SpvOpTypeUntypedPointerKHR) &&
        !checker->has_pointer_values)
        reject(checker, use, "%s of a logical pointer needs a VariablePointers capability", name);
}

static void check_phi(spirv_checker *checker, const spirv_instruction *phi)
{
    uint32_t type = type_opcode(checker, phi->result);
    require_passable(checker, phi, type);
    bool is_handle = type == SpvOpTypeSampledImage ||
                     (checker->is_shader && (type == SpvOpTypeImage || type == SpvOpTypeSampler));
    if (is_handle && !checker->has_handle_values)
        reject(checker, phi, "OpPhi cannot be of an %s", spirv_opcode_name(type));
    for (uint32_t i = 0; i < phi->count; i += 2)
        require_type(checker, phi, "the phi's input", phi->operands[i], phi->type);
}

static void check_conditional(spirv_checker *checker, const spirv_instruction *branch)
{
    if (branch->count != 3 && branch->count != 5)
        reject(checker, branch, "OpBranchConditional takes two weights or none");
    if (type_opcode(checker, branch->operands[0]) != SpvOpTypeBool)
        reject(checker, branch, "the condition %s is no boolean", NAME(branch->operands[0]));
    if (checker->module->version >= SPIRV_VERSION(1, 6) &&
        branch->operands[1] == branch->operands[2])
        reject(checker, branch, "both labels are %s; from SPIR-V 1.6 on they must differ",
               NAME(branch->operands[1]));
}

static void check_return(spirv_checker *checker, const spirv_instruction *instruction)
{
    const spirv_instruction *function = checker->function->header.first;
    if (instruction->opcode == SpvOpReturnValue) {
        require_type(checker, instruction, "the returned", instruction->operands[0],
                     function->type);
        require_passable(checker, instruction, type_opcode(checker, instruction->operands[0]));
    } else if (!spirv_definition_as(checker->module, function->type, SpvOpTypeVoid)) {
        reject(checker, instruction, "OpReturn gives no value, but function %s returns %s",
               NAME(function->result), NAME(function->type));
    }
}

static void check_loop_control(spirv_checker *checker, const spirv_instruction *merge)
{
    enum {
        SINCE_1_1 = SpvLoopControlDependencyInfiniteMask | SpvLoopControlDependencyLengthMask,
        SINCE_1_4 = SpvLoopControlMinIterationsMask | SpvLoopControlMaxIterationsMask |
                    SpvLoopControlIterationMultipleMask | SpvLoopControlPeelCountMask |
                    SpvLoopControlPartialCountMask,
        UNROLLING =
            SpvLoopControlUnrollMask | SpvLoopControlPeelCountMask | SpvLoopControlPartialCountMask,
        BEFORE_MULTIPLE = SpvLoopControlDependencyLengthMask | SpvLoopControlMinIterationsMask |
                          SpvLoopControlMaxIterationsMask,
    };
    uint32_t control = merge->operands[2], minor = SPIRV_MINOR_VERSION(checker->module->version);
    for_each_bit (bit, control) {
        uint32_t mask = UINT32_C(1) << bit;
        uint32_t since = mask & SINCE_1_4 ? 4 : mask & SINCE_1_1 ? 1 : 0;
        const char *name = spirv_name_of(SPIRV_KIND_LoopControl, mask);
        if (minor < since)
            reject(checker, merge, "the loop control %s needs SPIR-V 1.%u", name, since);
        if ((mask & UNROLLING) && (control & SpvLoopControlDontUnrollMask))
            reject(checker, merge, "the loop controls %s and DontUnroll exclude each other", name);
    }
    if ((control & SpvLoopControlIterationMultipleMask) &&
        merge->operands[3 + __builtin_popcount(control & BEFORE_MULTIPLE)] == 0)
        reject(checker, merge, "the loop control IterationMultiple must be above 0");
}

static void check_lifetime(spirv_checker *checker, const spirv_instruction *lifetime)
{
    spirv_id pointer = lifetime->operands[0];
    const char *name = spirv_opcode_name(lifetime->opcode);
    if (type_opcode(checker, pointer) != SpvOpTypePointer ||
        spirv_type_of(checker->module, pointer)->operands[0] != SpvStorageClassFunction)
        reject(checker, lifetime,
               "%s takes a pointer of the Function storage class, and %s is none", name,
               NAME(pointer));
    if (lifetime->operands[1] != 0 && !checker->has_addresses)
        reject(checker, lifetime, "%s with a size needs the Addresses capability", name);
}

/* ---- Functions ---- */

static const spirv_instruction *require_function(spirv_checker *checker,
                                                 const spirv_instruction *use, spirv_id id)
{
    const spirv_instruction *function = spirv_definition_as(checker->module, id, SpvOpFunction);
    if (!function)
        reject(checker, use, "%s names %s, which is no function", spirv_opcode_name(use->opcode),
               NAME(id));
    return function;
}

/* Its operands are the type of the result, and then those of the parameters. */
static const spirv_instruction *signature_of(spirv_checker *checker,
                                             const spirv_instruction *function)
{
    const spirv_instruction *signature =
        spirv_definition_as(checker->module, function->operands[1], SpvOpTypeFunction);
    if (!signature || signature->operands[0] != function->type)
        reject(checker, function, "%s is not the type of a function that returns %s",
               NAME(function->operands[1]), NAME(function->type));
    return signature;
}

static void check_function(spirv_checker *checker, const spirv_instruction *function)
{
    const spirv_instruction *signature = signature_of(checker, function);
    uint32_t count = 0;
    for_each_in_list (parameter, function->list) {
        if (parameter->opcode == SpvOpFunctionParameter && ++count < signature->count)
            require_type(checker, parameter, "the parameter", parameter->result,
                         signature->operands[count]);
    }
    if (count + 1 != signature->count)
        reject(checker, function, "function %s has %u parameters, but its type has %u",
               NAME(function->result), count, signature->count - 1u);
}

static void check_call(spirv_checker *checker, const spirv_instruction *call)
{
    const spirv_instruction *signature =
        signature_of(checker, require_function(checker, call, call->operands[0]));
    if (call->count != signature->count)
        reject(checker, call, "function %s takes %u arguments, not %u", NAME(call->operands[0]),
               signature->count - 1u, call->count - 1u);
    require_type(checker, call, "the result", call->result, signature->operands[0]);
    for (uint32_t i = 1; i < call->count; i++)
        require_type(checker, call, "the argument", call->operands[i], signature->operands[i]);
}

static void check_entry_point(spirv_checker *checker, const spirv_instruction *entry)
{
    require_function(checker, entry, entry->operands[1]);
    for_each_id (id, checker->module, entry) {
        if (id != &entry->operands[1] && !spirv_is_variable(spirv_definition(checker->module, *id)))
            reject(checker, entry, "the entry point's interface lists %s, which is no variable",
                   NAME(*id));
    }
}

void spirv_check_types(spirv_checker *checker, const spirv_instruction *instruction)
{
    switch (instruction->opcode) {
    case SpvOpPhi:
        check_phi(checker, instruction);
        break;
    case SpvOpBranchConditional:
        check_conditional(checker, instruction);
        break;
    case SpvOpSwitch:
        if (type_opcode(checker, instruction->operands[0]) != SpvOpTypeInt)
            reject(checker, instruction, "the selector %s is no integer",
                   NAME(instruction->operands[0]));
        break;
    case SpvOpReturn:
    case SpvOpReturnValue:
        check_return(checker, instruction);
        break;
    case SpvOpLoopMerge:
        check_loop_control(checker, instruction);
        break;
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        check_lifetime(checker, instruction);
        break;
    case SpvOpEntryPoint:
        check_entry_point(checker, instruction);
        break;
    case SpvOpFunction:
        check_function(checker, instruction);
        break;
    case SpvOpFunctionCall:
        check_call(checker, instruction);
        break;
    default:
        break;
    }
}
