/* Small expressions, on many inputs, agree with `evaluate`. A rule of folding or selection that
 * looks at two or three instructions is met here far more often than in whole programs.
 *
 * WEFT_SEEDS=FIRST-LAST chooses the expressions. */
#include "test.h"

#include "ir/evaluate.h"
#include "samples.h"

#include <inttypes.h>

enum { DEFAULT_SEEDS = 12000, INPUTS = 40, NODE_LIMIT = 64, DEEPEST = 3, REPORT_LIMIT = 10 };
enum { CELL_COUNT = 2, PARAMETER_COUNT = 2 * WEFT_V128, IF_TRUE = 7 };

/* `detail` is a parameter's index, a load's cell or a lane. */
typedef struct node {
    weft_op op;
    weft_type type;
    uint32_t operands[3];
    uint32_t detail;
    weft_datum constant;
} node;

/* Each node comes after its operands, and the last is the root. */
typedef struct tree {
    random_source random;
    node nodes[NODE_LIMIT];
    uint32_t count;
    weft_type widest;
    weft_op sink;  /* a return, a branch, or a store to the first cell */
    uint32_t kept; /* a node that is returned as well */
} tree;

static uint32_t below(tree *t, uint32_t bound)
{
    return random_below(&t->random, bound);
}

static weft_type draw_type(tree *t)
{
    return (weft_type)(1 + below(t, t->widest));
}

static weft_op draw_operation(tree *t)
{
    static const weft_op ranges[][2] = {
        {WEFT_OP_ADD, WEFT_OP_MUL},
        {WEFT_OP_ADD, WEFT_OP_SUB},
        {WEFT_OP_AND, WEFT_OP_SHR_U},
        {WEFT_OP_AND, WEFT_OP_SHR_U},
        {WEFT_OP_ADD, WEFT_OP_SELECT},
        {WEFT_OP_SELECT, WEFT_OP_SELECT},
        {WEFT_OP_EQ, WEFT_OP_NE},
        {WEFT_OP_EQ, WEFT_OP_FLE},
        {WEFT_OP_WRAP, WEFT_OP_EXTEND_U},
        {WEFT_OP_FADD, WEFT_OP_NEAREST},
        {WEFT_OP_WRAP, WEFT_OP_F64_FROM_BITS},
        {WEFT_OP_V128_NOT, WEFT_OP_F64X2_REPLACE_LANE},
        {WEFT_OP_V128_NOT, WEFT_OP_F64X2_PROMOTE_LOW_F32X4},
    };
    const weft_op *range = ranges[below(t, COUNT_OF(ranges))];
    return (weft_op)(range[0] + below(t, range[1] - range[0] + 1));
}

static uint32_t add_node(tree *t, node made)
{
    t->nodes[t->count] = made;
    return t->count++;
}

static uint32_t draw_constant(tree *t, weft_type type)
{
    bool is_idiomatic = is_integer_type(type) && below(t, 3);
    weft_datum constant = (is_idiomatic ? sample_idiom : sample)(&t->random, type);
    return add_node(t, (node){WEFT_OP_CONST, type, .constant = constant});
}

static uint32_t draw_leaf(tree *t, weft_type type)
{
    if (below(t, 3))
        return add_node(t, (node){WEFT_OP_PARAMETER, type, .detail = 2 * (type - 1) + below(t, 2)});
    uint32_t narrow_loads = type == WEFT_I64 ? 6 : type == WEFT_I32 ? 4 : 0;
    weft_op op = below(t, 2) ? WEFT_OP_LOAD : (weft_op)(WEFT_OP_LOAD + below(t, narrow_loads + 1));
    return add_node(t, (node){op, type, .detail = below(t, CELL_COUNT)});
}

static uint32_t draw_application(tree *t, weft_type type, uint32_t depth);

static uint32_t draw_operand(tree *t, weft_type type, uint32_t index, uint32_t depth)
{
    uint32_t earlier = below(t, t->count + 2);
    if (earlier < t->count && t->nodes[earlier].type == type && below(t, 2))
        return earlier;
    if (below(t, 10) < (index == 1 ? 5U : 1U))
        return draw_constant(t, type);
    return depth > 0 && below(t, 3) ? draw_application(t, type, depth - 1) : draw_leaf(t, type);
}

static uint32_t draw_application(tree *t, weft_type type, uint32_t depth)
{
    node made = {.type = type};
    uint8_t types[3];
    do {
        made.op = draw_operation(t);
        operand_types(made.op, operations[made.op].result == RULE_SAME ? type : draw_type(t),
                      types);
    } while (types[0] > t->widest || !operation_accepts(made.op, type, types));

    for (uint32_t i = 0; i < operations[made.op].operand_count; i++) {
        made.operands[i] =
            made.op == WEFT_OP_I8X16_SHUFFLE && i == 2
                ? add_node(t, (node){WEFT_OP_CONST, type, .constant = sample_shuffle(&t->random)})
                : draw_operand(t, (weft_type)types[i], i, depth);
    }
    made.detail = below(t, lane_limit(made.op));
    return add_node(t, made);
}

static void draw_tree(tree *t, uint64_t seed)
{
    static const weft_type widest[] = {WEFT_I32, WEFT_I64, WEFT_I64, WEFT_F64, WEFT_V128};
    static const weft_op sinks[] = {WEFT_OP_RETURN,  WEFT_OP_STORE,  WEFT_OP_STORE8,
                                    WEFT_OP_STORE16, WEFT_OP_BRANCH, WEFT_OP_BRANCH};
    *t = (tree){.random = {seed}};
    t->widest = widest[below(t, COUNT_OF(widest))];
    weft_type type = draw_type(t);
    draw_application(t, type, 1 + below(t, DEEPEST - 1));
    t->sink = sinks[below(t, type == WEFT_I32 ? 6 : type == WEFT_I64 ? 4 : 2)];
    t->kept = below(t, 4) ? NO_INDEX : below(t, t->count);
}

static weft_value build_node(weft_builder *b, const node *made, const weft_value *values)
{
    if (made->op == WEFT_OP_CONST)
        return build_sample(b, made->type, made->constant);
    if (made->op == WEFT_OP_PARAMETER)
        return weft_parameter(b, made->detail);
    if (op_is(made->op, IS_LOAD))
        return weft_load(b, made->op, made->type, weft_context(b),
                         (int32_t)(made->detail * sizeof(weft_datum)), WEFT_MAY_FAULT);
    const uint32_t *operands = made->operands;
    return build_arithmetic(
        b, made->op, (weft_value[]){values[operands[0]], values[operands[1]], values[operands[2]]},
        made->detail);
}

static weft_type root_type(const tree *t)
{
    return t->nodes[t->count - 1].type;
}

static void build_tree(weft_builder *b, void *data)
{
    const tree *t = data;
    weft_value values[NODE_LIMIT] = {0};
    for (uint32_t i = 0; i < t->count; i++)
        values[i] = build_node(b, &t->nodes[i], values);
    weft_value root = values[t->count - 1];
    weft_value results[] = {root, values[t->kept == NO_INDEX ? 0 : t->kept]};
    if (t->sink == WEFT_OP_BRANCH) {
        weft_block taken = weft_block_new(b, NULL, 0);
        weft_block passed = weft_block_new(b, NULL, 0);
        weft_branch(b, root, taken, passed);
        weft_begin(b, taken);
        weft_return(b, (weft_value[]){weft_i32(b, IF_TRUE), results[1]});
        weft_begin(b, passed);
    } else if (t->sink != WEFT_OP_RETURN) {
        weft_store(b, t->sink, weft_context(b), 0, root, WEFT_MAY_FAULT);
    }
    if (t->sink != WEFT_OP_RETURN)
        results[0] = build_sample(b, root_type(t), (weft_datum){0});
    weft_return(b, results);
}

typedef struct state {
    weft_datum arguments[PARAMETER_COUNT];
    weft_datum cells[CELL_COUNT];
    weft_datum results[2];
    uint32_t trap;
} state;

/* Often next to one of the tree's constants, where a comparison changes its mind. */
static weft_datum draw_input(tree *t, weft_type type)
{
    node near = t->nodes[below(t, t->count)];
    if (near.op != WEFT_OP_CONST || type == WEFT_V128)
        return sample(&t->random, type);
    near.constant.i64 =
        (int64_t)(((uint64_t)near.constant.i64 + below(t, 3) - 1) & type_mask(type));
    return near.constant;
}

static weft_datum loaded(const node *load, const weft_datum *cell)
{
    weft_datum value = {0};
    uint32_t size = access_size(load->op, load->type);
    memcpy(&value, cell, size);
    bool is_signed = load->op != WEFT_OP_LOAD && (load->op - WEFT_OP_LOAD8_S) % 2 == 0;
    if (is_signed && value.v128[size - 1] > INT8_MAX)
        memset(value.v128 + size, UINT8_MAX, type_size(load->type) - size);
    return value;
}

static bool has_free_nan(const node *made, weft_datum value)
{
    return has_nan(made->type, free_nan_lanes(made->op, made->type), value);
}

/* False if the outcome is not determined. */
static bool predict(const tree *t, state *s)
{
    weft_datum values[NODE_LIMIT] = {0};
    for (uint32_t i = 0; i < t->count; i++) {
        const node *made = &t->nodes[i];
        const uint32_t *from = made->operands;
        if (made->op == WEFT_OP_CONST || made->op == WEFT_OP_PARAMETER)
            values[i] = made->op == WEFT_OP_CONST ? made->constant : s->arguments[made->detail];
        else if (op_is(made->op, IS_LOAD))
            values[i] = loaded(made, &s->cells[made->detail]);
        else
            s->trap = evaluate(made->op, t->nodes[from[0]].type, made->detail,
                               (weft_datum[]){values[from[0]], values[from[1]], values[from[2]]},
                               &values[i]);
        if (s->trap || (op_is(made->op, IS_ARITHMETIC) && has_free_nan(made, values[i])))
            return s->trap;
    }
    weft_datum root = values[t->count - 1];
    if (t->sink == WEFT_OP_RETURN)
        s->results[0] = root;
    else if (t->sink == WEFT_OP_BRANCH)
        s->results[0].i32 = root.i32 ? IF_TRUE : 0;
    else
        memcpy(s->cells, &root, access_size(t->sink, root_type(t)));
    if (t->kept != NO_INDEX)
        s->results[1] = values[t->kept];
    return true;
}

static bool agrees_on_an_input(tree *t, weft_function *compiled)
{
    state actual = {0};
    for (uint32_t i = 0; i < 2 * t->widest; i++)
        actual.arguments[i] = draw_input(t, (weft_type)(1 + i / 2));
    for (uint32_t i = 0; i < CELL_COUNT; i++)
        actual.cells[i] = draw_input(t, draw_type(t));
    state expected = actual;
    if (!predict(t, &expected))
        return true;

    weft_error *error = weft_run(NULL, compiled, actual.cells, actual.arguments, actual.results);
    bool agrees = error ? expected.trap && weft_error_code(error) == expected.trap : !expected.trap;
    if (!agrees && error)
        print_error("%s\n", weft_error_message(error));
    weft_error_free(error);
    for (uint32_t i = 0; i < CELL_COUNT; i++)
        agrees &= data_agree(WEFT_V128, 0, expected.cells[i], actual.cells[i]);
    for (uint32_t i = 0; !error && i < 1U + (t->kept != NO_INDEX); i++)
        agrees &= data_agree(i ? t->nodes[t->kept].type : root_type(t), 0, expected.results[i],
                             actual.results[i]);
    return agrees;
}

static bool tree_agrees(weft_engine *engine, uint64_t seed)
{
    tree t;
    draw_tree(&t, seed);
    weft_type parameters[PARAMETER_COUNT];
    for (uint32_t i = 0; i < PARAMETER_COUNT; i++)
        parameters[i] = (weft_type)(1 + i / 2);
    weft_type results[] = {root_type(&t), t.nodes[t.kept == NO_INDEX ? 0 : t.kept].type};
    const weft_signature *signature =
        weft_signature_new(engine, parameters, 2 * t.widest, results, 1 + (t.kept != NO_INDEX));
    weft_function *compiled = weft_function_new(engine, "tree", signature, 0, build_tree, &t);

    bool agrees = true;
    for (uint32_t i = 0; agrees && i < INPUTS; i++)
        agrees = agrees_on_an_input(&t, compiled);
    if (!agrees) {
        print_error("seed %" PRIu64 " gives a wrong result:\n", seed);
        print_bodies(&compiled, 1);
    }
    weft_function_free(compiled);
    return agrees;
}

static void trees_agree_with_evaluate(void **unused)
{
    (void)unused;
    weft_engine *engine = NULL;
    assert_null(weft_engine_new(&engine));
    weft_engine_set_tier(engine, WEFT_TIER_OPTIMIZED);
    weft_engine_set_checking(engine, true);
    seed_range seeds = chosen_seeds(DEFAULT_SEEDS);
    uint32_t failures = 0;
    for (uint64_t seed = seeds.first; seed <= seeds.last && failures < REPORT_LIMIT; seed++)
        failures += !tree_agrees(engine, seed);
    weft_engine_free(engine);
    assert_int_equal(failures, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(trees_agree_with_evaluate)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
