/* The rules of SSA: an id is defined, before its uses where it must be, and dominates them. */

#include "spirv/check/checker.h"
#include "spirv/operands.h"

static bool is_type(const spirv_instruction *instruction)
{
    return spirv_family_of(instruction->opcode) == SPIRV_FAMILY_TYPE;
}

/* Names, decorations and modes speak of ids that are yet to come. */
static bool is_description(const spirv_checker *checker, const spirv_instruction *instruction)
{
    const spirv_list *sections = checker->module->sections;
    return instruction->list == &sections[SPIRV_ENTRY_POINTS] ||
           instruction->list == &sections[SPIRV_EXECUTION_MODES] ||
           instruction->list == &sections[SPIRV_NAMES] ||
           instruction->list == &sections[SPIRV_ANNOTATIONS];
}

static bool may_precede(const spirv_checker *checker, const spirv_instruction *use,
                        const spirv_id *operand, const spirv_instruction *definition)
{
    switch (use->opcode) {
    case SpvOpPhi:
    case SpvOpBranch:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpTypeForwardPointer:
    case SpvOpExtInstWithForwardRefsKHR:
    case SpvOpGraphEntryPointARM:
    case SpvOpConditionalCapabilityINTEL:
    case SpvOpConditionalExtensionINTEL:
        return true;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return operand != use->operands;
    case SpvOpExtInst:
        return spirv_is_debug_info(checker->module, use) &&
               !spirv_set_is_non_semantic(spirv_set_of(checker->module, use));
    default:
        if (is_type(use))
            return bitset_has(checker->promised, definition->result);
        return definition->opcode == SpvOpFunction || is_description(checker, use);
    }
}

/* Whether the grammar calls one of its operands a type. */
static bool names_types(const spirv_instruction *use)
{
    const spirv_form *form = &spirv_forms[spirv_opcode_entry(use->opcode)->forms];
    while (form->quantity != SPIRV_END && !strstr(spirv_names + form->name, "Type"))
        form++;
    return form->quantity != SPIRV_END || use->opcode == SpvOpUntypedArrayLengthKHR ||
           use->opcode == SpvOpExtInstWithForwardRefsKHR;
}

/* Whether this is an instruction in a block, whose ids can only be values. */
static bool takes_only_values(const spirv_instruction *use, const spirv_instruction *definition)
{
    if (definition->opcode == SpvOpAliasScopeListDeclINTEL)
        return false;
    switch (use->opcode) {
    case SpvOpPhi:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpLine:
    case SpvOpExtInst:
    case SpvOpSizeOf:
        return false;
    default:
        return use->list->block && (use->opcode < SPIRV_FIRST_EXTENSION_OPCODE ||
                                    (is_type(definition) && !names_types(use)));
    }
}

static bool takes_function(const spirv_checker *checker, const spirv_instruction *use,
                           const spirv_id *operand)
{
    switch (use->opcode) {
    case SpvOpFunctionCall:
        return operand == use->operands;
    case SpvOpEnqueueKernel:
    case SpvOpGetKernelNDrangeSubGroupCount:
    case SpvOpGetKernelNDrangeMaxSubGroupSize:
    case SpvOpGetKernelWorkGroupSize:
    case SpvOpGetKernelPreferredWorkGroupSizeMultiple:
    case SpvOpGetKernelLocalSizeForSubgroupCount:
    case SpvOpGetKernelMaxNumSubgroups:
    case SpvOpExtInst:
        return true;
    default:
        return use->opcode >= SPIRV_FIRST_EXTENSION_OPCODE || is_description(checker, use);
    }
}

static const spirv_instruction *require_definition(spirv_checker *checker,
                                                   const spirv_instruction *use, spirv_id id)
{
    const spirv_instruction *definition = spirv_definition(checker->module, id);
    if (!definition)
        reject(checker, use, "%s uses %s, which is not defined", spirv_opcode_name(use->opcode),
               NAME(id));
    return definition;
}

static _Noreturn void reject_early(spirv_checker *checker, const spirv_instruction *use,
                                   spirv_id id)
{
    reject(checker, use, "%s uses %s before its definition", spirv_opcode_name(use->opcode),
           NAME(id));
}

static void check_result_type(spirv_checker *checker, const spirv_instruction *instruction)
{
    const spirv_instruction *type = require_definition(checker, instruction, instruction->type);
    if (!bitset_has(checker->defined, type->result))
        reject_early(checker, instruction, type->result);
    if (!is_type(type))
        reject(checker, instruction, "the type of %s is %s, which is no type",
               NAME(instruction->result), NAME(type->result));
}

/* A phi uses each value at the end of the parent beside it. Unreachable code may use anything. */
static void check_dominance(spirv_checker *checker, const spirv_instruction *use,
                            const spirv_id *operand, const spirv_block *home)
{
    const spirv_block *block = use->list->block;
    if (!block || !is_reachable(&checker->cfg.order, block->index))
        return;
    if (use->opcode == SpvOpPhi) {
        block = spirv_block_of(checker->module, operand[1]);
        if (!is_reachable(&checker->cfg.order, block->index))
            return;
    }
    if (home->body.function != checker->function)
        reject(checker, use, "%s is used outside its function, %s", NAME(*operand),
               NAME(home->body.function->header.first->result));
    if (!dominates(&checker->cfg.dominators, home->index, block->index))
        reject(checker, use, "%s is defined in block %s, which does not dominate %s %s",
               NAME(*operand), NAME(home->id),
               use->opcode == SpvOpPhi ? "the phi's parent" : "its use in block", NAME(block->id));
}

static void check_scope(spirv_checker *checker, const spirv_instruction *use,
                        const spirv_id *operand, const spirv_instruction *definition)
{
    const spirv_list *home = definition->list;
    if (definition->opcode == SpvOpLabel || definition->opcode == SpvOpFunctionParameter) {
        if (use->list->function && use->list->function != home->function)
            reject(checker, use, "%s is used outside its function, %s", NAME(*operand),
                   NAME(home->function->header.first->result));
    } else if (home->block) {
        check_dominance(checker, use, operand, home->block);
    }
    if (definition->opcode == SpvOpSampledImage && use->list->block && use->list != home)
        reject(checker, use, "sampled image %s is used outside its block, %s", NAME(*operand),
               NAME(home->block->id));
}

static void check_use(spirv_checker *checker, const spirv_instruction *use, const spirv_id *operand)
{
    const spirv_instruction *definition = require_definition(checker, use, *operand);
    if (definition->opcode == SpvOpFunction && !takes_function(checker, use, operand))
        reject(checker, use, "%s uses the function %s as a value", spirv_opcode_name(use->opcode),
               NAME(*operand));
    if (!bitset_has(checker->defined, *operand) && !may_precede(checker, use, operand, definition))
        reject_early(checker, use, *operand);
    if (!definition->type && takes_only_values(use, definition))
        reject(checker, use, "%s uses %s, which is no value", spirv_opcode_name(use->opcode),
               NAME(*operand));
    if (definition->list->function)
        check_scope(checker, use, operand, definition);
    if (!is_description(checker, use))
        spirv_check_use(checker, operand, definition);
}

void spirv_check_ids(spirv_checker *checker)
{
    const spirv_instruction *instruction = checker->at;
    if (instruction->type) {
        check_result_type(checker, instruction);
        spirv_check_result(checker);
    }
    for_each_id (id, checker->module, instruction)
        check_use(checker, instruction, id);
    if (instruction->opcode == SpvOpTypeForwardPointer)
        bitset_add(checker->promised, instruction->operands[0]);
    bitset_add(checker->defined, instruction->result);
}
