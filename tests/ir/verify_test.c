/* The verifier names the damage that a pass could do and that text cannot express, and survives
 * any. What text can express is in text/errors_test.c. */
#include "test.h"

#include "base/random.h"
#include "ir/verify.h"
#include "tools/ir_reader/read.h"

#include <stdlib.h>

static const char sample[] = "function @f(%a: i32, %v: v128) -> i32 {\n"
                             "    variable $x: i32\n"
                             "    %p = slot 8\n"
                             "    store %p, i32 5\n"
                             "    %b = i32x4.extract_lane %v, lane 3\n"
                             "    switch %a, [left, right], right\n"
                             "left:\n"
                             "    %c = call @f(%b, %v)\n"
                             "    jump join(%c)\n"
                             "right:\n"
                             "    %d = get $x\n"
                             "    jump join(%d)\n"
                             "join(%e: i32):\n"
                             "    %sum = add %e, %b\n"
                             "    return %sum\n"
                             "}\n";

static function *read_sample(arena *memory)
{
    static jmp_buf exhausted;
    text_module module = {0};
    assert_null(read_text(memory, sample, sizeof sample - 1, &module));
    memory->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        abort();
    return module.items[0]->body;
}

static value_id first_of(const function *fn, weft_op op)
{
    value_id value = 1;
    while (instruction_at(fn, value)->op != op)
        value++;
    return value;
}

#define THE(op) instruction_at(fn, first_of(fn, WEFT_OP_##op))

// clang-format off
#define DAMAGES(X)                                                                                 \
    X("positions are missing", fn->positions.count--)                                              \
    X("there is no operation 9999", THE(ADD)->op = 9999)                                           \
    X("lie outside their table", block_at(fn, 0)->edge_count = 99)                                 \
    X("an edge leads to no block", fn->edges.items[0].target = 99)                                 \
    X("a probability is not between", fn->edges.items[0].probability = 2)                          \
    X("does not end in a terminator", block_at(fn, 0)->end--)                                      \
    X("is not the last of its block", THE(STORE)->op = WEFT_OP_TRAP)                               \
    X("does not have the function's parameters", block_at(fn, 0)->parameters.count = 1)            \
    X("does not know its block and place", THE(PARAMETER)->immediate = 1)                          \
    X("parameter 1 has the wrong type", THE(PARAMETER)->type = WEFT_F64)                           \
    X("lies outside the pool", THE(RETURN)->list.start = 9999)                                     \
    X("operand 2 of add is not a value", THE(ADD)->operands[1] = 9999)                             \
    X("operand 2 of store is not a value", THE(CONST)->bits[1] = 1)                                \
    X("operand 1 of store is not a value", THE(SLOT)->immediate = 1)                               \
    X("does not dominate", THE(ADD)->operands[1] = first_of(fn, WEFT_OP_GET))                      \
    X("does not dominate", THE(ADD)->operands[1] = first_of(fn, WEFT_OP_ADD))                      \
    X("has no lane 4", THE(I32X4_EXTRACT_LANE)->lane = 4)                                        \
    X("has no callee", THE(CALL)->symbol = 99)                                                     \
    X("not followed by its result", THE(RESULT)->op = WEFT_OP_NOP)                                 \
    X("no call gives this result", THE(GET)->op = WEFT_OP_RESULT)                                  \
    X("names no successor", pool_items(fn, THE(SWITCH)->list)[0] = 2)                              \
    X("switch has no default", THE(SWITCH)->list.count = 0)                                        \
    X("has 1 successors, but needs 0", THE(JUMP)->op = WEFT_OP_RETURN)                             \
    X("names no variable", THE(GET)->immediate = 1)
// clang-format on

static void expect_fault(arena *memory, const function *fn, const char *message)
{
    weft_error *error = verify_function(fn, memory);
    if (!error || !strstr(weft_error_message(error), message))
        fail_msg("expected '%s', got '%s'", message, error ? weft_error_message(error) : "");
    weft_error_free(error);
    arena_free(memory);
}

static void each_damage_is_named(void **state)
{
    (void)state;
#define X(message, damage)                   \
    {                                        \
        arena memory = {0};                  \
        function *fn = read_sample(&memory); \
        damage;                              \
        expect_fault(&memory, fn, message);  \
    }
    DAMAGES(X)
#undef X
}

static void scribble(random_source *random, void *table, size_t size)
{
    uint8_t *bytes = table;
    bytes[random_below(random, (uint32_t)size)] =
        (uint8_t)random_below(random, random_below(random, 2) ? 16 : 256);
}

/* A read outside a table would end this test, above all under AddressSanitizer. */
static void random_damage_is_mostly_found_and_never_followed(void **state)
{
    (void)state;
    enum { TRIALS = 5000 };
    random_source random = {1};
    uint32_t found = 0;
    for (uint32_t i = 0; i < TRIALS; i++) {
        arena memory = {0};
        function *fn = read_sample(&memory);
        assert_null(find_fault(fn, &memory, true).message);
        scribble(&random, fn->code.items, fn->code.count * sizeof(instruction));
        if (i % 4 == 1)
            scribble(&random, fn->blocks.items, fn->blocks.count * sizeof(block));
        if (i % 4 == 2)
            scribble(&random, fn->pool.items, fn->pool.count * sizeof(uint32_t));
        if (i % 4 == 3)
            scribble(&random, fn->edges.items, fn->edges.count * sizeof(edge));
        found += find_fault(fn, &memory, i % 8 < 4).message != NULL;
        arena_free(&memory);
    }
    assert_true(found > TRIALS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_damage_is_named),
        cmocka_unit_test(random_damage_is_mostly_found_and_never_followed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
