/* A construct is entered only at its first block, and left only by a structured exit. */

#include "spirv/check/structure.h"

enum { MOST_NESTING = 1023 };

/* A selection, a loop, or the continue construct of a loop. */
typedef struct construct {
    uint32_t header; /* NO_INDEX for the function itself */
    bool is_continue;
} construct;

/* Where a block lies, leaving aside the construct that it is the header of. */
typedef struct position {
    construct around;  /* the innermost */
    construct entered; /* the innermost that does not start at this block */
    uint32_t loop;     /* the header of the loop that it may break or continue, or NO_INDEX */
    uint32_t depth;
} position;

static bool is_loop(const spirv_structure *shape, uint32_t node)
{
    return shape->continue_target[node] != NO_INDEX;
}

static uint32_t first_block(const spirv_structure *shape, construct region)
{
    return region.is_continue ? shape->continue_target[region.header] : region.header;
}

static const char *kind_of(const spirv_structure *shape, construct region)
{
    return region.is_continue                     ? "continue"
           : is_loop(shape, region.header)        ? "loop"
           : ends_in_switch(shape, region.header) ? "switch"
                                                  : "selection";
}

static bool contains(const spirv_structure *shape, construct region, uint32_t node)
{
    const dominator_tree *tree = &shape->cfg.dominators;
    uint32_t header = region.header;
    if (header == NO_INDEX)
        return true;
    if (!dominates(tree, first_block(shape, region), node))
        return false;
    if (region.is_continue)
        return node == shape->latch[header] || !dominates(tree, shape->latch[header], node);
    return !dominates(tree, shape->merge[header], node) &&
           !(is_loop(shape, header) && dominates(tree, shape->continue_target[header], node));
}

/* A loop whose header is its continue target is all continue construct. */
static construct innermost(const spirv_structure *shape, const position *positions, uint32_t node)
{
    if (shape->merge[node] == NO_INDEX)
        return positions[node].around;
    return (construct){node, shape->continue_target[node] == node};
}

static void locate(spirv_structure *shape, position *positions, uint32_t node)
{
    uint32_t parent = shape->cfg.dominators.parent[node];
    position here = positions[parent];
    shape->case_of[node] = shape->case_of[parent];
    if (shape->merge[parent] != NO_INDEX && node != shape->merge[parent]) {
        here.depth++;
        if (is_loop(shape, parent))
            here.loop = parent;
        if (is_loop(shape, parent) || ends_in_switch(shape, parent))
            shape->case_of[node] = is_loop(shape, parent) ? NO_INDEX : node;
    }

    construct inner = innermost(shape, positions, parent);
    here.entered = here.around = contains(shape, inner, node) ? inner : here.around;
    if (node == shape->continue_target[parent])
        here.around = (construct){parent, true};
    if (here.depth > MOST_NESTING && is_reachable(&shape->checker->cfg.order, node))
        spirv_fail_at(&shape->checker->failure, WEFT_LIMIT,
                      shape->cfg.blocks[node]->body.first->place,
                      "block %s is nested %u deep, and the limit is %u", BLOCK(node), here.depth,
                      MOST_NESTING);
    positions[node] = here;
}

static bool is_structured_exit(const spirv_structure *shape, const position *positions,
                               construct region, uint32_t target)
{
    uint32_t header = region.header;
    if (target == shape->merge[header])
        return true;
    if (is_loop(shape, header))
        return target == (region.is_continue ? header : shape->continue_target[header]);

    uint32_t loop = positions[header].loop, outer_case = shape->case_of[header];
    if (loop != NO_INDEX &&
        (target == shape->merge[loop] || target == shape->continue_target[loop]))
        return true;
    return outer_case != NO_INDEX && !ends_in_switch(shape, header) &&
           target == shape->merge[shape->cfg.dominators.parent[outer_case]];
}

static void check_branch(const spirv_structure *shape, const position *positions, uint32_t source,
                         uint32_t target)
{
    construct left = innermost(shape, positions, source);
    if (!contains(shape, left, target) && !is_structured_exit(shape, positions, left, target))
        reject_block(
            source, "block %s leaves the %s construct of %s for %s, which is no structured exit",
            BLOCK(source), kind_of(shape, left), BLOCK(first_block(shape, left)), BLOCK(target));

    construct entered = positions[target].entered;
    if (!contains(shape, entered, source))
        reject_block(source, "block %s enters the %s construct of %s at %s, not at its header",
                     BLOCK(source), kind_of(shape, entered), BLOCK(first_block(shape, entered)),
                     BLOCK(target));

    uint32_t loop = shape->cfg.dominators.parent[target];
    if (shape->continue_target[loop] == target && source != shape->latch[target] &&
        !contains(shape, (construct){loop, false}, source))
        reject_block(source, "block %s branches to the continue target %s from outside the loop %s",
                     BLOCK(source), BLOCK(target), BLOCK(loop));
}

void spirv_check_constructs(spirv_structure *shape)
{
    const graph_order *order = &shape->cfg.order;
    position *positions =
        arena_array(&shape->checker->memory, position, shape->branches.node_count);
    positions[0] = (position){{NO_INDEX, false}, {NO_INDEX, false}, NO_INDEX, 0};
    for (uint32_t i = 1; i < order->count; i++)
        locate(shape, positions, order->reverse_postorder[i]);

    for (uint32_t source = 0; source < shape->branches.node_count; source++) {
        if (!is_reachable(order, source))
            continue;
        for_each_neighbour (target, shape->branches.successors, source)
            check_branch(shape, positions, source, target);
    }
}
