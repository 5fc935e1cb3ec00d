#include "graph/order.h"

static void enter_node(graph_order *order, uint32_t node, uint32_t parent)
{
    order->parent[node] = parent;
    order->preorder_number[node] = order->count;
    order->preorder[order->count++] = node;
}

graph_order graph_walk(arena *memory, const graph *flow)
{
    uint32_t node_count = flow->node_count;
    graph_order order = {
        .preorder = arena_array(memory, uint32_t, node_count),
        .reverse_postorder = arena_array(memory, uint32_t, node_count),
        .preorder_number = arena_unset(memory, uint32_t, node_count),
        .rank = arena_unset(memory, uint32_t, node_count),
        .parent = arena_unset(memory, uint32_t, node_count),
    };
    if (node_count == 0)
        return order;

    /* The parent links are the stack. Finished nodes fill the reverse postorder from its end. */
    uint32_t *next_edge =
        arena_copy(memory, flow->successors.starts, sizeof(uint32_t) * node_count);
    uint32_t unfilled = node_count;
    enter_node(&order, flow->entry, NO_INDEX);
    for (uint32_t node = flow->entry; node != NO_INDEX;) {
        if (next_edge[node] == flow->successors.starts[node + 1]) {
            order.reverse_postorder[--unfilled] = node;
            node = order.parent[node];
            continue;
        }
        uint32_t successor = flow->successors.items[next_edge[node]++];
        if (order.preorder_number[successor] == NO_INDEX) {
            enter_node(&order, successor, node);
            node = successor;
        }
    }

    order.reverse_postorder += unfilled;
    for (uint32_t i = 0; i < order.count; i++)
        order.rank[order.reverse_postorder[i]] = i;
    return order;
}
