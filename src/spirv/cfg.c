#include "spirv/cfg.h"

typedef struct edge_builder {
    arena *memory;
    const spirv_module *module;
    index_vector targets;
    uint32_t *last_source; /* by node */
} edge_builder;

static void add_edge(edge_builder *builder, uint32_t from, spirv_id label)
{
    uint32_t to = spirv_node_of(builder->module, label);
    if (builder->last_source[to] != from)
        vector_push(builder->memory, &builder->targets, to);
    builder->last_source[to] = from;
}

spirv_cfg spirv_cfg_new(arena *memory, const spirv_module *module, const spirv_function *function,
                        spirv_edges edges)
{
    spirv_cfg cfg = {.blocks = arena_array(memory, spirv_block *, function->block_count)};
    uint32_t count = 0;
    for_each_block (block, function) {
        block->index = count;
        cfg.blocks[count++] = block;
    }

    edge_builder builder = {memory, module, .last_source = arena_unset(memory, uint32_t, count)};
    vector_reserve(memory, &builder.targets, 2 * count);
    uint32_t *starts = arena_array(memory, uint32_t, count + 1);
    for (uint32_t node = 0; node < count; node++) {
        starts[node] = builder.targets.count;
        const spirv_instruction *merge = spirv_merge(cfg.blocks[node]);
        if (merge && edges == SPIRV_STRUCTURAL_EDGES) {
            add_edge(&builder, node, merge->operands[0]);
            if (merge->opcode == SpvOpLoopMerge)
                add_edge(&builder, node, merge->operands[1]);
        }
        spirv_targets targets = spirv_targets_of(module, spirv_terminator(cfg.blocks[node]));
        for (uint32_t i = 0; i < targets.count; i++)
            add_edge(&builder, node, targets.first[i * targets.stride]);
    }
    starts[count] = builder.targets.count;

    cfg.flow = graph_new(memory, count, 0, (adjacency){starts, builder.targets.items});
    cfg.order = graph_walk(memory, &cfg.flow);
    cfg.dominators = graph_dominators(memory, &cfg.flow, &cfg.order);
    return cfg;
}
