#include "spirv/check/check.h"

#include "base/error.h"
#include "spirv/binary.h"
#include "spirv/check/checker.h"

static void check_list(spirv_checker *checker, const spirv_list *list)
{
    for_each_in_list (instruction, list) {
        spirv_check_ids(checker, instruction);
        spirv_check_types(checker, instruction);
    }
}

static void check_body(spirv_checker *checker)
{
    spirv_check_block_forms(checker);
    checker->cfg =
        spirv_cfg_new(&checker->memory, checker->module, checker->function, SPIRV_BRANCH_EDGES);
    spirv_check_block_order(checker);
    if (checker->is_shader)
        spirv_check_structure(checker);
    spirv_check_phi_parents(checker);
    for_each_block (block, checker->function) {
        check_list(checker, &block->leading);
        check_list(checker, &block->body);
    }
}

static void check_function(spirv_checker *checker, const spirv_function *function)
{
    checker->function = function;
    check_list(checker, &function->header);
    if (function->first)
        check_body(checker);
    check_list(checker, &function->footer);
    arena_reset(&checker->memory);
}

static void check_version(spirv_checker *checker, const spirv_environment *environment)
{
    uint32_t version = checker->module->version;
    if (environment && version > environment->version)
        spirv_fail_at(&checker->failure, WEFT_INVALID, SPIRV_VERSION_WORD,
                      "the module is SPIR-V 1.%u, and %s takes at most 1.%u",
                      SPIRV_MINOR_VERSION(version), environment->name,
                      SPIRV_MINOR_VERSION(environment->version));
}

static void check_module(spirv_checker *checker, const spirv_environment *environment)
{
    const spirv_module *module = checker->module;
    check_version(checker, environment);
    spirv_check_layout(checker);
    spirv_check_limits(checker);

    checker->is_shader = spirv_declares(module, SpvCapabilityShader);
    checker->has_addresses = spirv_declares(module, SpvCapabilityAddresses);
    checker->has_handle_values = spirv_declares(module, SpvCapabilityBindlessTextureNV);
    checker->has_pointer_values =
        module->sections[SPIRV_MEMORY_MODEL].first->operands[0] != SpvAddressingModelLogical ||
        spirv_declares(module, SpvCapabilityVariablePointersStorageBuffer);

    for (spirv_section section = 0; section < SPIRV_SECTION_COUNT; section++)
        check_list(checker, &module->sections[section]);
    for (uint32_t i = 0; i < module->functions.count; i++)
        check_function(checker, module->functions.items[i]);
    if (checker->is_shader)
        spirv_check_reconvergence(checker);
}

static weft_error *attempt(spirv_checker *checker, const spirv_environment *environment)
{
    jmp_buf exhausted;
    checker->memory.on_exhausted = checker->module->memory->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    if (SPIRV_FAILED(&checker->failure, checker->module))
        return checker->failure.error;
    check_module(checker, environment);
    return NULL;
}

weft_error *spirv_check(arena *scratch, const spirv_module *module,
                        const spirv_environment *environment)
{
    spirv_checker checker = {.module = module,
                             .defined = bitset_new(scratch, module->definitions.count),
                             .promised = bitset_new(scratch, module->definitions.count)};
    jmp_buf *outer = module->memory->on_exhausted;
    weft_error *error = attempt(&checker, environment);
    module->memory->on_exhausted = outer;
    arena_free(&checker.memory);
    return error;
}
