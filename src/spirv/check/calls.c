/* The entry points, their modes, and the graph of calls.
 *
 * Many rules hold only under some execution models or modes. Rather than walk the graph for each
 * entry point, each function gets the union of all that reach it, as a mask. A function is visited
 * again only when its mask has grown. */

#include "spirv/check/checker.h"

static uint64_t key_of(spirv_id function, uint32_t mode)
{
    return (uint64_t)function << 32 | mode;
}

const spirv_instruction *spirv_mode_of(const spirv_checker *checker, spirv_id function,
                                       uint32_t mode)
{
    uint32_t place = number_map_get(&checker->mode_places, key_of(function, mode));
    return place == NO_INDEX ? NULL : checker->modes.items[place];
}

static uint32_t stage_of(uint32_t model)
{
    if (model <= SpvExecutionModelKernel)
        return (uint32_t)IN_VERTEX << model;
    if (model <= SpvExecutionModelMeshNV)
        return (uint32_t)IN_TASK_NV << (model - SpvExecutionModelTaskNV);
    if (model <= SpvExecutionModelCallableKHR)
        return (uint32_t)IN_RAY_GENERATION << (model - SpvExecutionModelRayGenerationKHR);
    return model == SpvExecutionModelTaskEXT ? IN_TASK_EXT : IN_MESH_EXT;
}

static spirv_entry_point entry_point_in(const spirv_instruction *declaration)
{
    uint32_t first = declaration->opcode == SpvOpEntryPoint ? 0 : 1; /* after a condition */
    const uint32_t *operands = declaration->operands + first;
    const char *name = spirv_string(declaration, first + 2);
    uint32_t used = 3 + (uint32_t)(strlen(name) / sizeof(uint32_t));
    return (spirv_entry_point){declaration,
                               operands[0],
                               stage_of(operands[0]),
                               operands[1],
                               name,
                               operands + used,
                               declaration->count - first - used};
}

static bool has_mode_in(const spirv_checker *checker, spirv_id function, uint32_t first,
                        uint32_t last)
{
    while (first <= last && !spirv_mode_of(checker, function, first))
        first++;
    return first <= last;
}

static uint32_t traits_of(const spirv_checker *checker, const spirv_entry_point *entry)
{
    spirv_id id = entry->function;
    uint32_t traits = 0;
    if ((entry->stage & (IN_COMPUTE | IN_TASK_EXT | IN_MESH_EXT)) &&
        !has_mode_in(checker, id, SpvExecutionModeDerivativeGroupQuadsNV,
                     SpvExecutionModeDerivativeGroupLinearNV))
        traits |= WITHOUT_DERIVATIVE_GROUPS;
    if (!has_mode_in(checker, id, SpvExecutionModePixelInterlockOrderedEXT,
                     SpvExecutionModeShadingRateInterlockUnorderedEXT))
        traits |= WITHOUT_INTERLOCK;
    if (!spirv_mode_of(checker, id, SpvExecutionModeDepthReplacing))
        traits |= WITHOUT_DEPTH_REPLACING;
    if (spirv_mode_of(checker, id, SpvExecutionModeFPFastMathDefault))
        traits |= WITH_FAST_MATH_DEFAULT;
    if (spirv_mode_of(checker, id, SpvExecutionModeMaximallyReconvergesKHR))
        traits |= WITH_MAXIMAL_RECONVERGENCE;
    return traits;
}

static void find_calls(spirv_checker *checker)
{
    spirv_call_graph *calls = &checker->calls;
    arena *memory = checker->lasting;
    uint32_t count = checker->module->functions.count;
    spirv_function *const *functions = checker->module->functions.items;
    for (uint32_t node = 0; node < count; node++)
        *number_map_at(memory, &calls->nodes, functions[node]->header.first->result) = node;

    pair_vector edges = {0};
    calls->called = bitset_new(memory, count);
    for (uint32_t node = 0; node < count; node++) {
        for_each_block (block, functions[node]) {
            for_each_in_list (call, &block->body) {
                if (call->opcode != SpvOpFunctionCall)
                    continue;
                uint32_t callee = number_map_get(&calls->nodes, call->operands[0]);
                if (callee == NO_INDEX)
                    continue;
                bitset_add(calls->called, callee);
                vector_push(memory, &edges, (index_pair){node, callee});
            }
        }
    }
    calls->callees = adjacency_from_pairs(memory, count, &edges);
}

static void spread_stages(spirv_checker *checker, uint32_t node, uint32_t stages,
                          index_vector *pending)
{
    if (!(stages & ~checker->calls.stages[node]))
        return;
    checker->calls.stages[node] |= stages;
    vector_push(&checker->memory, pending, node);
}

void spirv_gather_entry_points(spirv_checker *checker)
{
    const spirv_module *module = checker->module;
    spirv_call_graph *calls = &checker->calls;
    for_each_in_list (mode, &module->sections[SPIRV_EXECUTION_MODES]) {
        uint32_t *place = number_map_at(checker->lasting, &checker->mode_places,
                                        key_of(mode->operands[0], mode->operands[1]));
        *place = MIN(*place, checker->modes.count);
        vector_push(checker->lasting, &checker->modes, mode);
    }
    find_calls(checker);

    calls->stages = arena_zeroed(checker->lasting, uint32_t, module->functions.count);
    calls->entered = arena_zeroed(checker->lasting, uint32_t, module->functions.count);
    index_vector pending = {0};
    for_each_in_list (declaration, &module->sections[SPIRV_ENTRY_POINTS]) {
        spirv_entry_point entry = entry_point_in(declaration);
        uint32_t *first =
            string_map_at(checker->lasting, &checker->entry_names[lowest_bit(entry.stage)],
                          entry.name, strlen(entry.name));
        *first = MIN(*first, checker->entry_points.count);
        vector_push(checker->lasting, &checker->entry_points, entry);
        uint32_t node = number_map_get(&calls->nodes, entry.function);
        if (node == NO_INDEX)
            continue;
        calls->entered[node] |= entry.stage;
        spread_stages(checker, node, entry.stage | traits_of(checker, &entry), &pending);
    }
    while (pending.count) {
        uint32_t node = vector_pop(&pending);
        for_each_neighbour (callee, calls->callees, node)
            spread_stages(checker, callee, calls->stages[node], &pending);
    }
}

const spirv_entry_point *spirv_entry_point_named(const spirv_checker *checker, spirv_stages stage,
                                                 const char *name)
{
    uint32_t place = string_map_get(&checker->entry_names[lowest_bit(stage)], name, strlen(name));
    return place == NO_INDEX ? NULL : &checker->entry_points.items[place];
}

uint32_t spirv_stages_entering(const spirv_checker *checker, spirv_id function)
{
    uint32_t node = number_map_get(&checker->calls.nodes, function);
    return node == NO_INDEX ? 0 : checker->calls.entered[node];
}

void spirv_require_stages(spirv_checker *checker, const char *vuid, uint32_t stages,
                          const char *what)
{
    uint32_t others = checker->stages & IN_ANY_STAGE & ~stages;
    require_in_the_end(
        vuid, !others, "%s cannot be used in the execution model %s, which reaches %s", what,
        STAGES(UINT32_C(1) << lowest_bit(others)), NAME(checker->function->header.first->result));
}

/* Takes away each function that none of the rest calls. What stays is a cycle, or behind one. */
void spirv_check_recursion(spirv_checker *checker)
{
    const spirv_call_graph *calls = &checker->calls;
    uint32_t count = checker->is_vulkan ? checker->module->functions.count : 0;
    uint32_t *callers = arena_zeroed(&checker->memory, uint32_t, count);
    for (uint32_t node = 0; node < count; node++) {
        for_each_neighbour (callee, calls->callees, node)
            callers[callee] += calls->stages[node] != 0;
    }
    index_vector free = {0};
    for (uint32_t node = 0; node < count; node++) {
        if (calls->stages[node] && !callers[node])
            vector_push(&checker->memory, &free, node);
    }
    while (free.count) {
        uint32_t node = vector_pop(&free);
        for_each_neighbour (callee, calls->callees, node) {
            if (--callers[callee] == 0)
                vector_push(&checker->memory, &free, callee);
        }
    }
    for (uint32_t node = 0; node < count; node++) {
        look_at(checker, checker->module->functions.items[node]->header.first);
        require_as(
            "None-04634", !callers[node],
            "an entry point reaches it through a cycle of calls, but Vulkan has no recursion");
    }
}
