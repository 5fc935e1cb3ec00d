/* A switch dominates its cases. A case falls through to at most one other, the next in order, and
 * is fallen into by at most one. */

#include "spirv/check/structure.h"

typedef struct case_table {
    bitset is_case;
    uint32_t *falls_to; /* these two by a case's first block; NO_INDEX if there is none */
    uint32_t *fallen_from;
} case_table;

static void find_cases(const spirv_structure *shape, const case_table *cases, uint32_t header)
{
    for_each_neighbour (target, shape->branches.successors, header) {
        if (shape->cfg.dominators.parent[target] != header)
            reject_block(header, "switch header %s does not dominate its case %s", BLOCK(header),
                         BLOCK(target));
        if (target != shape->merge[header])
            bitset_add(cases->is_case, target);
    }
}

static void record_fall(const spirv_structure *shape, const case_table *cases, uint32_t source,
                        uint32_t target)
{
    uint32_t first = shape->case_of[source];
    if (!bitset_has(cases->is_case, target))
        reject_block(source,
                     "case %s branches to %s, which is no other case and no structured exit",
                     BLOCK(first), BLOCK(target));
    if (cases->falls_to[first] != NO_INDEX && cases->falls_to[first] != target)
        reject_block(source, "case %s falls through to both %s and %s", BLOCK(first),
                     BLOCK(cases->falls_to[first]), BLOCK(target));
    if (cases->fallen_from[target] != NO_INDEX && cases->fallen_from[target] != first)
        reject_block(source, "cases %s and %s both fall through to %s",
                     BLOCK(cases->fallen_from[target]), BLOCK(first), BLOCK(target));
    cases->falls_to[first] = target;
    cases->fallen_from[target] = first;
}

/* Only a block that branches lead to from the start of its case can fall through. `origin` tells:
 * it is the depth of the highest dominator from which they lead to the block. */
static void find_falls(const spirv_structure *shape, const case_table *cases)
{
    const dominator_tree *tree = &shape->cfg.dominators;
    uint32_t *origin = arena_copy(&shape->checker->memory, tree->depth,
                                  shape->branches.node_count * sizeof *origin);
    for (uint32_t i = 0; i < shape->cfg.order.count; i++) {
        uint32_t source = shape->cfg.order.reverse_postorder[i], first = shape->case_of[source];
        bool is_live = first != NO_INDEX && bitset_has(cases->is_case, first) &&
                       origin[source] <= tree->depth[first];
        for_each_neighbour (target, shape->branches.successors, source) {
            origin[target] = MIN(origin[target], origin[source]);
            if (is_live && target != first && tree->parent[target] == tree->parent[first] &&
                target != shape->merge[tree->parent[first]])
                record_fall(shape, cases, source, target);
        }
    }
}

/* A default that is not also listed as a case has no place in the order: to fall into it is to fall
 * to wherever it does. */
static void check_order(const spirv_structure *shape, const case_table *cases, uint32_t header)
{
    const spirv_module *module = shape->checker->module;
    spirv_targets targets = spirv_targets_of(module, spirv_terminator(shape->cfg.blocks[header]));
    uint32_t unlisted = spirv_node_of(module, targets.first[0]);
    for (uint32_t i = 1; i < targets.count; i++) {
        if (targets.first[i * targets.stride] == targets.first[0])
            unlisted = NO_INDEX;
    }
    uint32_t next = NO_INDEX;
    for (uint32_t i = targets.count - 1; i > 0; i--) {
        uint32_t first = spirv_node_of(module, targets.first[i * targets.stride]);
        uint32_t fall = first == shape->merge[header] ? NO_INDEX : cases->falls_to[first];
        if (fall != NO_INDEX && fall == unlisted)
            fall = cases->falls_to[unlisted];
        if (fall != NO_INDEX && next != first && next != fall)
            reject_block(header, "case %s falls through to %s, which is not next in the OpSwitch",
                         BLOCK(first), BLOCK(fall));
        next = first;
    }
}

void spirv_check_switches(const spirv_structure *shape)
{
    arena *memory = &shape->checker->memory;
    uint32_t count = shape->branches.node_count;
    index_vector headers = {0};
    for (uint32_t node = 0; node < count; node++) {
        if (shape->merge[node] != NO_INDEX && is_reachable(&shape->cfg.order, node) &&
            ends_in_switch(shape, node))
            vector_push(memory, &headers, node);
    }
    if (headers.count == 0)
        return;

    case_table cases = {bitset_new(memory, count), arena_unset(memory, uint32_t, count),
                        arena_unset(memory, uint32_t, count)};
    for (uint32_t i = 0; i < headers.count; i++)
        find_cases(shape, &cases, headers.items[i]);
    find_falls(shape, &cases);
    for (uint32_t i = 0; i < headers.count; i++)
        check_order(shape, &cases, headers.items[i]);
}
