#include "test.h"

#include "graph/chains.h"
#include "graphs.h"

#include <math.h>

typedef struct weighted_edge {
    uint32_t from, to;
    float weight;
} weighted_edge;

typedef struct rule {
    const char *name;
    const char *order;
    weighted_edge edges[8]; /* by rising source, up to the first from 0 to 0 */
} rule;

static rule rules[] = {
    {"the heavier edge falls through", "0231", {{0, 1, 1}, {0, 2, 9}, {1, 3, 1}, {2, 3, 9}}},
    {"the source must end its chain", "021", {{0, 1, 1}, {0, 2, 2}}},
    {"the target must start its chain", "012", {{0, 1, 1}, {0, 2, 2}, {1, 2, 3}}},
    {"nothing falls into the entry", "012", {{0, 1, 1}, {1, 0, 9}, {1, 2, 1}}},
    {"a cycle opens at its lightest edge", "0231", {{0, 1, 1}, {1, 2, 5}, {2, 3, 7}, {3, 1, 6}}},
    {"a self-loop joins nothing", "012", {{0, 1, 1}, {1, 1, 9}, {1, 2, 1}}},
    {"least weight from unplaced chains is next",
     "01342",
     {{0, 1, 9}, {0, 2, 5}, {0, 3, 1}, {3, 2, 1}, {3, 4, 2}}},
    {"among equals the most from placed chains is next", "0132", {{0, 1, 9}, {0, 2, 1}, {0, 3, 5}}},
    {"a weight of zero does not reach a chain", "0132", {{0, 1, 9}, {0, 2, 0}, {0, 3, 1}}},
    {"with none reached the least weight coming in is next", "0231", {{2, 1, 1}, {2, 3, 2}}},
    {"no node is lost", "0123", {{0}}},
    {"weights may be infinite", "0132", {{0, 1, INFINITY}, {0, 2, 1}, {0, 3, INFINITY}}},
};

static void check_rule(void **state)
{
    const rule *checked = *state;
    arena memory = {0};
    pair_vector edges = {0};
    float weights[COUNT_OF(checked->edges)] = {0};
    for (const weighted_edge *edge = checked->edges; edge->from || edge->to; edge++) {
        weights[edges.count] = edge->weight;
        add_edge(&memory, &edges, edge->from, edge->to);
    }
    graph flow = graph_of_edges(&memory, (uint32_t)strlen(checked->order), &edges);
    const uint32_t *order = graph_chain_order(&memory, &flow, weights);
    char digits[10] = {0};
    for (uint32_t i = 0; i < flow.node_count; i++)
        digits[i] = (char)('0' + order[i]);
    assert_string_equal(digits, checked->order);
    arena_free(&memory);
}

/* The rules again, word for word and quadratic. */
typedef struct model {
    const graph *flow;
    const float *weights;
    uint32_t next[MOST_RANDOM_NODES];
    uint32_t first[MOST_RANDOM_NODES];
    bool is_placed[MOST_RANDOM_NODES];
} model;

enum { HEAVIEST = 4 };

static void join_edges_of_weight(model *slow, float weight)
{
    const graph *flow = slow->flow;
    for (uint32_t from = 0, edge = 0; from < flow->node_count; from++) {
        for_each_neighbour (to, flow->successors, from) {
            if (slow->weights[edge++] != weight || slow->next[from] != NO_INDEX ||
                slow->first[to] != to || slow->first[from] == to || to == flow->entry)
                continue;
            slow->next[from] = to;
            for (uint32_t node = to; node != NO_INDEX; node = slow->next[node])
                slow->first[node] = slow->first[from];
        }
    }
}

static uint32_t choose_chain(const model *slow)
{
    const graph *flow = slow->flow;
    float weight[MOST_RANDOM_NODES][2] = {{0}}; /* from unplaced chains, and from placed ones */
    for (uint32_t from = 0, edge = 0; from < flow->node_count; from++)
        for_each_neighbour (to, flow->successors, from)
            weight[slow->first[to]][slow->is_placed[from]] +=
                slow->weights[edge++] * (float)(slow->first[from] != slow->first[to]);

    uint32_t best = 0;
    double least_cost = INFINITY;
    for (uint32_t head = 0; head < flow->node_count; head++) {
        double cost = 1e8 * (weight[head][1] == 0) + 1e4 * weight[head][0] - weight[head][1];
        if (slow->first[head] == head && !slow->is_placed[head] && cost < least_cost) {
            least_cost = cost;
            best = head;
        }
    }
    return best;
}

static void random_graphs_follow_the_rules(void **state)
{
    (void)state;
    arena memory = {0};
    for (uint32_t seed = 0; seed < 2000; seed++) {
        graph flow = random_graph(&memory, seed);
        random_source random = {~seed};
        uint32_t edge_count = flow.successors.starts[flow.node_count];
        float *weights = arena_array(&memory, float, edge_count);
        for (uint32_t edge = 0; edge < edge_count; edge++)
            weights[edge] = (float)random_below(&random, HEAVIEST + 1);
        const uint32_t *order = graph_chain_order(&memory, &flow, weights);

        model slow = {.flow = &flow, .weights = weights};
        for (uint32_t node = 0; node < flow.node_count; node++) {
            slow.next[node] = NO_INDEX;
            slow.first[node] = node;
        }
        for (int weight = HEAVIEST; weight >= 0; weight--)
            join_edges_of_weight(&slow, (float)weight);
        for (uint32_t i = 0, node = flow.entry; i < flow.node_count; i++) {
            assert_int_equal(order[i], node);
            slow.is_placed[node] = true;
            node = slow.next[node] != NO_INDEX ? slow.next[node] : choose_chain(&slow);
        }
        arena_reset(&memory);
    }
    arena_free(&memory);
}

static void a_million_chains_are_placed_heaviest_first(void **state)
{
    (void)state;
    arena memory = {0};
    pair_vector edges = {0};
    float *weights = arena_array(&memory, float, MILLION);
    for (uint32_t node = 1; node < MILLION; node++) {
        weights[edges.count] = (float)node;
        add_edge(&memory, &edges, 0, node);
    }
    graph flow = graph_of_edges(&memory, MILLION, &edges);
    const uint32_t *order = graph_chain_order(&memory, &flow, weights);
    for (uint32_t i = 1; i < MILLION; i++)
        assert_int_equal(order[i], MILLION - i);
    arena_free(&memory);
}

int main(void)
{
    struct CMUnitTest tests[2 + COUNT_OF(rules)] = {
        cmocka_unit_test(random_graphs_follow_the_rules),
        cmocka_unit_test(a_million_chains_are_placed_heaviest_first),
    };
    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        tests[2 + i] = (struct CMUnitTest){rules[i].name, check_rule, NULL, NULL, &rules[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
