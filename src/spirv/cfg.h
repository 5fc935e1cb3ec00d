/* A function's control-flow graph, with its walk and dominators. It is a snapshot: after an edit of
 * blocks or branches, make another. */
#pragma once

#include "graph/dominators.h"
#include "spirv/module.h"

typedef enum spirv_edges {
    SPIRV_BRANCH_EDGES,
    SPIRV_STRUCTURAL_EDGES, /* a header also leads to its merge block and its continue target */
} spirv_edges;

/* Node n is the function's nth block. A block's successors are distinct: its merge block and its
 * continue target, if those are edges, and then its targets in order. */
typedef struct spirv_cfg {
    spirv_block **blocks;
    graph flow;
    graph_order order;
    dominator_tree dominators;
} spirv_cfg;

/* Requires a function with blocks, whose targets and merges are all its own labels. Sets each
 * block's `index`. */
spirv_cfg spirv_cfg_new(arena *memory, const spirv_module *module, const spirv_function *function,
                        spirv_edges edges);

static inline uint32_t spirv_node_of(const spirv_module *module, spirv_id label)
{
    return spirv_block_of(module, label)->index;
}
