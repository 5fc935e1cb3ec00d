/* The walk, dominators and loops, each against its definition. Sets of nodes are bit masks. */
#include "test.h"

#include "graph/dominators.h"
#include "graph/loops.h"
#include "graphs.h"

enum { SEEDS = 3000 };

static uint64_t only(uint32_t node)
{
    return UINT64_C(1) << node;
}

static uint64_t neighbours(adjacency lists, uint64_t nodes)
{
    uint64_t found = 0;
    for_each_bit (node, nodes)
        for_each_neighbour (neighbour, lists, node)
            found |= only(neighbour);
    return found;
}

static uint64_t closure(adjacency lists, uint64_t start, uint64_t within)
{
    uint64_t found = 0;
    for (uint64_t fresh = start & within; fresh; fresh = neighbours(lists, fresh) & within & ~found)
        found |= fresh;
    return found;
}

static uint64_t reachable(const graph *flow, uint64_t avoiding)
{
    return closure(flow->successors, only(flow->entry), ~avoiding);
}

/* The descendants in a depth-first walk: what can be reached through nodes not yet seen. */
static uint64_t descendants(const graph *flow, const graph_order *order, uint32_t node)
{
    uint64_t seen = 0;
    for (uint32_t i = 0; i < order->preorder_number[node]; i++)
        seen |= only(order->preorder[i]);
    return closure(flow->successors, only(node), ~seen);
}

static void check_walk(arena *memory, const graph *flow, const graph_order *order)
{
    (void)memory;
    uint64_t live = reachable(flow, 0);
    assert_int_equal(order->count, __builtin_popcountll(live));
    for (uint32_t node = 0; node < flow->node_count; node++)
        assert_int_equal(is_reachable(order, node), (live & only(node)) != 0);
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t node = order->preorder[i];
        assert_int_equal(order->preorder_number[node], i);
        assert_int_equal(order->reverse_postorder[order->rank[node]], node);
        uint32_t next_child = i + 1;
        for_each_neighbour (successor, flow->successors, node) {
            uint64_t below = descendants(flow, order, successor);
            assert_int_equal(is_retreating(order, node, successor), (below & only(node)) != 0);
            if (order->preorder_number[successor] >= next_child) {
                assert_int_equal(order->preorder_number[successor], next_child);
                assert_int_equal(order->parent[successor], node);
                next_child += (uint32_t)__builtin_popcountll(below);
            }
        }
    }
}

static void check_dominators(arena *memory, const graph *flow, const graph_order *order)
{
    dominator_tree tree = graph_dominators(memory, flow, order);
    uint32_t count[MOST_RANDOM_NODES] = {0};
    for (uint32_t above = 0; above < flow->node_count; above++) {
        uint64_t dominated = reachable(flow, 0) & ~reachable(flow, only(above));
        for (uint32_t below = 0; below < flow->node_count; below++) {
            assert_int_equal(dominates(&tree, above, below), (dominated & only(below)) != 0);
            count[below] += dominates(&tree, above, below);
        }
    }
    for (uint32_t node = 0; node < flow->node_count; node++) {
        assert_int_equal(tree.parent[node] == NO_INDEX, count[node] <= 1);
        if (count[node] > 1) {
            assert_true(dominates(&tree, tree.parent[node], node));
            assert_int_equal(count[tree.parent[node]], count[node] - 1);
            assert_int_equal(tree.depth[node], count[node] - 1);
        }
    }
}

static void check_loops(arena *memory, const graph *flow, const graph_order *order)
{
    loop_forest loops = graph_loops(memory, flow, order);
    uint32_t *innermost = arena_unset(memory, uint32_t, flow->node_count);
    uint32_t depth[MOST_RANDOM_NODES] = {0};
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t header = order->preorder[i];
        uint64_t body = closure(flow->predecessors, neighbours(flow->predecessors, only(header)),
                                descendants(flow, order, header));
        if (!body)
            continue;
        uint64_t sources = neighbours(flow->predecessors, body & ~only(header));
        assert_int_equal(loops.is_irreducible[header], (sources & reachable(flow, 0) & ~body) != 0);
        assert_int_equal(loops.parent[header], innermost[header]);
        for (uint32_t node = 0; node < flow->node_count; node++)
            assert_int_equal(loop_contains(&loops, header, node), (body & only(node)) != 0);
        for_each_bit (node, body) {
            innermost[node] = header;
            depth[node]++;
        }
    }
    assert_memory_equal(loops.header, innermost, sizeof(uint32_t) * flow->node_count);
    assert_memory_equal(loops.depth, depth, sizeof(uint32_t) * flow->node_count);
}

static void check_random_graphs(void (*check)(arena *, const graph *, const graph_order *))
{
    arena memory = {0};
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        graph flow = random_graph(&memory, seed);
        graph_order order = graph_walk(&memory, &flow);
        check(&memory, &flow, &order);
        arena_reset(&memory);
    }
    arena_free(&memory);
}

static void the_walk_is_depth_first(void **state)
{
    (void)state;
    check_random_graphs(check_walk);
}

static void a_dominator_lies_on_every_path(void **state)
{
    (void)state;
    check_random_graphs(check_dominators);
}

static void a_loop_holds_the_descendants_that_return_to_its_header(void **state)
{
    (void)state;
    check_random_graphs(check_loops);
}

/* A path whose second half goes back to the first, outermost last. */
static pair_vector nest_of_loops(arena *memory)
{
    pair_vector edges = {0};
    for (uint32_t node = 1; node < MILLION; node++)
        add_edge(memory, &edges, node - 1, node);
    for (uint32_t node = MILLION / 2; node < MILLION; node++)
        add_edge(memory, &edges, node, MILLION - 1 - node);
    return edges;
}

static void a_million_nodes_may_nest(void **state)
{
    (void)state;
    arena memory = {0};
    pair_vector edges = nest_of_loops(&memory);
    graph flow = graph_of_edges(&memory, MILLION, &edges);
    graph_order order = graph_walk(&memory, &flow);
    assert_int_equal(graph_dominators(&memory, &flow, &order).depth[MILLION - 1], MILLION - 1);
    loop_forest loops = graph_loops(&memory, &flow, &order);
    assert_int_equal(loops.depth[MILLION / 2], MILLION / 2);
    assert_false(loops.is_irreducible[1]);
    arena_free(&memory);
}

/* Semi-NCA and Havlak's own method would each take some 10^11 steps here. */
static void a_million_nodes_may_be_entered_from_the_side(void **state)
{
    (void)state;
    arena memory = {0};
    pair_vector edges = nest_of_loops(&memory);
    for (uint32_t leaf = MILLION; leaf < MILLION + MILLION / 4; leaf++) {
        add_edge(&memory, &edges, MILLION / 2 - 1, leaf);
        add_edge(&memory, &edges, 0, leaf);
        add_edge(&memory, &edges, leaf, MILLION / 2);
    }
    graph flow = graph_of_edges(&memory, MILLION + MILLION / 4, &edges);
    graph_order order = graph_walk(&memory, &flow);
    assert_int_equal(graph_dominators(&memory, &flow, &order).parent[MILLION + 7], 0);
    loop_forest loops = graph_loops(&memory, &flow, &order);
    assert_false(loops.is_irreducible[0]);
    assert_true(loops.is_irreducible[1] && loops.is_irreducible[MILLION / 2 - 1]);
    arena_free(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_walk_is_depth_first),
        cmocka_unit_test(a_dominator_lies_on_every_path),
        cmocka_unit_test(a_loop_holds_the_descendants_that_return_to_its_header),
        cmocka_unit_test(a_million_nodes_may_nest),
        cmocka_unit_test(a_million_nodes_may_be_entered_from_the_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
