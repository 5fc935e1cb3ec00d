/* The rules of a module's layout that reading it leaves open. */

#include "spirv/binary.h"
#include "spirv/check/checker.h"

/* Where something that the module lacks would have stood. */
static uint32_t place_of_section(const spirv_module *module, spirv_section missing)
{
    for (spirv_section section = missing; section < SPIRV_SECTION_COUNT; section++) {
        if (module->sections[section].first)
            return module->sections[section].first->place;
    }
    return module->is_from_text ? 1 : SPIRV_HEADER_WORDS;
}

static void check_modes(spirv_checker *checker)
{
    const spirv_module *module = checker->module;
    const spirv_instruction *model = module->sections[SPIRV_MEMORY_MODEL].first;
    if (!model)
        spirv_fail_at(&checker->failure, WEFT_INVALID, place_of_section(module, SPIRV_MEMORY_MODEL),
                      "the module has no OpMemoryModel");
    if (model->next)
        reject(checker, model->next, "the module has a second OpMemoryModel");
    checker->addressing_model = model->operands[0];
    checker->memory_model = model->operands[1];
    checker->has_logical_pointers = is_one_of(model->operands[0], SpvAddressingModelLogical,
                                              SpvAddressingModelPhysicalStorageBuffer64);

    const spirv_instruction *handles = module->sections[SPIRV_ADDRESSING_MODE].first;
    if (!handles && HAS(BindlessTextureNV))
        reject(checker, model, "BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    if (handles && handles->next)
        reject(checker, handles->next, "the module has a second OpSamplerImageAddressingModeNV");
    if (handles && handles->operands[0] != 32 && handles->operands[0] != 64)
        reject(checker, handles, "OpSamplerImageAddressingModeNV must give 32 or 64 bits");
}

static void check_sources(spirv_checker *checker)
{
    for_each_in_list (each, &checker->module->sections[SPIRV_SOURCES]) {
        if (each->opcode == SpvOpSourceContinued &&
            !(each->previous && is_one_of(each->previous->opcode, SpvOpSource, each->opcode)))
            reject(checker, each,
                   "OpSourceContinued must follow an OpSource, or another of its kind");
    }
}

static void check_globals(spirv_checker *checker)
{
    for_each_in_list (global, &checker->module->sections[SPIRV_GLOBALS]) {
        if (spirv_is_variable(global) && global->operands[0] == SpvStorageClassFunction)
            reject(checker, global, "variable %s is of the Function storage class, but is global",
                   NAME(global->result));
    }
}

static void check_between_blocks(spirv_checker *checker, const spirv_list *list)
{
    for_each_in_list (instruction, list) {
        if (instruction->opcode == SpvOpFunctionEnd)
            return;
        const char *set = spirv_set_of(checker->module, instruction);
        if (set && !spirv_set_is_debug_info(set))
            reject(checker, instruction, "an OpExtInst inside a function must be in a block");
    }
}

void spirv_check_layout(spirv_checker *checker)
{
    check_modes(checker);
    check_sources(checker);
    check_globals(checker);
    bool has_definitions = false;
    for (uint32_t i = 0; i < checker->module->functions.count; i++) {
        const spirv_function *function = checker->module->functions.items[i];
        if (has_definitions && !function->first)
            reject(checker, function->header.first,
                   "function %s has no blocks, so it must come before all that do",
                   NAME(function->header.first->result));
        has_definitions = function->first != NULL;
        check_between_blocks(checker, &function->header);
        for_each_block (block, function)
            check_between_blocks(checker, &block->leading);
        check_between_blocks(checker, &function->footer);
    }
}
