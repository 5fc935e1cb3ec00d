/* The order of the rules. A group that comes later may take the earlier ones for granted. */

#include "spirv/check/check.h"

#include "base/error.h"
#include "spirv/binary.h"
#include "spirv/check/checker.h"

static void check_list(spirv_checker *checker, const spirv_list *list)
{
    for_each_in_list (instruction, list) {
        look_at(checker, instruction);
        spirv_check_ids(checker);
        spirv_check_instruction(checker);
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
    if (checker->is_shader && (checker->stages & WITH_MAXIMAL_RECONVERGENCE))
        spirv_check_reconvergence(checker);
    spirv_check_phi_parents(checker);
    for_each_block (block, checker->function) {
        check_list(checker, &block->leading);
        check_list(checker, &block->body);
    }
}

static void check_functions(spirv_checker *checker)
{
    for (uint32_t node = 0; node < checker->module->functions.count; node++) {
        const spirv_function *function = checker->module->functions.items[node];
        checker->function = function;
        checker->node = node;
        checker->stages = checker->calls.stages[node];
        check_list(checker, &function->header);
        if (function->first)
            check_body(checker);
        check_list(checker, &function->footer);
        arena_reset(&checker->memory);
    }
    checker->function = NULL;
    checker->stages = 0;
}

static void check_version(spirv_checker *checker)
{
    uint32_t version = checker->module->version;
    if (version > checker->environment.version)
        spirv_fail_at(&checker->failure, WEFT_INVALID, SPIRV_VERSION_WORD,
                      "the module is SPIR-V 1.%u, and %s takes at most 1.%u",
                      SPIRV_MINOR_VERSION(version), checker->environment.name,
                      SPIRV_MINOR_VERSION(checker->environment.version));
}

static void check_module(spirv_checker *checker)
{
    const spirv_module *module = checker->module;
    check_version(checker);
    checker->facts = spirv_facts_new(checker->lasting, module);
    checker->defined = bitset_new(checker->lasting, module->definitions.count);
    checker->promised = bitset_new(checker->lasting, module->definitions.count);
    spirv_gather_capabilities(checker);
    spirv_check_layout(checker);
    spirv_check_environment(checker);
    spirv_check_enabled(checker);
    spirv_check_limits(checker);
    spirv_gather_entry_points(checker);
    spirv_index_rules(checker);

    for (spirv_section section = 0; section < SPIRV_SECTION_COUNT; section++)
        check_list(checker, &module->sections[section]);
    check_functions(checker);
    check_list(checker, &module->graphs);
    spirv_check_graphs(checker);

    spirv_check_entry_points(checker);
    spirv_check_recursion(checker);
    spirv_check_decorations(checker);
    spirv_check_interfaces(checker);
    if (checker->is_vulkan) {
        spirv_check_locations(checker);
        spirv_check_built_ins(checker);
    }
    spirv_check_offsets(checker);
    if (checker->deferred)
        spirv_fail_at(&checker->failure, WEFT_INVALID, checker->deferred_place, "%s",
                      checker->deferred);
    spirv_check_variable_pointers(checker);
}

static weft_error *attempt(spirv_checker *checker)
{
    jmp_buf exhausted;
    checker->memory.on_exhausted = checker->lasting->on_exhausted = &exhausted;
    checker->module->memory->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    if (SPIRV_FAILED(&checker->failure, checker->module))
        return checker->failure.error;
    check_module(checker);
    return NULL;
}

weft_error *spirv_check(arena *scratch, const spirv_module *module,
                        const spirv_environment *environment)
{
    static const spirv_environment latest = {"spv1.6", SPIRV_VERSION(1, 6), .level = 16};
    spirv_checker checker = {.module = module,
                             .environment = environment ? *environment : latest,
                             .lasting = scratch,
                             .minor_version = SPIRV_MINOR_VERSION(module->version),
                             .is_vulkan = environment && environment->api == SPIRV_VULKAN};
    jmp_buf *of_module = module->memory->on_exhausted, *of_scratch = scratch->on_exhausted;
    weft_error *error = attempt(&checker);
    module->memory->on_exhausted = of_module;
    scratch->on_exhausted = of_scratch;
    arena_free(&checker.memory);
    return error;
}
