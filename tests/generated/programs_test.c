/* Generated programs do the same compiled, in every tier and layout, as interpreted.
 *
 * WEFT_SEEDS=FIRST-LAST or WEFT_SEEDS=SEED chooses the programs. WEFT_DUMP=1 prints them as IR
 * text, and WEFT_DISABLE=PASS,... leaves passes out, to find the one at fault. WEFT_SHRINK=SEED
 * prints what is left of a failing program without all the parts that its failure does not need. */
#include "test.h"

#include "ir/builder.h"
#include "reference/interpret.h"
#include "shrink.h"
#include "weft/speculate.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_SEEDS = 500, INPUTS = 3, STEP_LIMIT = 50000000, REPORT_LIMIT = 10 };

typedef struct setting {
    weft_tier tier;
    weft_layout layout;
    bool is_interruptible;
    const char *disabled_pass;
    bool is_stressed;
    bool is_profiling;
} setting;

typedef struct outcome {
    weft_error *error;
    weft_datum results[RESULT_LIMIT];
    universe after;
} outcome;

/* What is being tried, to be named after a crash. */
static char trying[128];

/* Those of the program that is being shrunk. */
static cuts *current_cuts;

static const char *pass_of_seed(uint64_t seed)
{
    uint32_t count = 1;
    while (weft_pass_name(count))
        count++;
    return weft_pass_name((uint32_t)(seed % count));
}

static void disable_passes(weft_engine *engine)
{
    const char *wanted = getenv("WEFT_DISABLE");
    char names[256];
    snprintf(names, sizeof names, "%s", wanted ? wanted : "");
    for (char *name = strtok(names, ","); name; name = strtok(NULL, ","))
        assert_null(weft_engine_disable_pass(engine, name));
}

static void open_program(program *result, uint64_t seed, const setting *chosen)
{
    weft_engine *engine = NULL;
    assert_null(weft_engine_new(&engine));
    weft_engine_set_tier(engine, chosen->tier);
    weft_engine_set_layout(engine, chosen->layout);
    weft_engine_set_interruptible(engine, chosen->is_interruptible);
    weft_engine_set_checking(engine, true);
    weft_engine_set_stress(engine, chosen->is_stressed);
    weft_engine_set_profiling(engine, chosen->is_profiling);
    if (chosen->disabled_pass)
        assert_null(weft_engine_disable_pass(engine, chosen->disabled_pass));
    disable_passes(engine);
    assert_true(program_declare(result, engine, seed));
    result->cuts = current_cuts;
}

static void run(const program *p, uint32_t input, bool is_interpreted, outcome *result)
{
    const routine *entry = &p->routines[0];
    random_source random = {entry->seed + input};
    weft_datum arguments[PARAMETER_LIMIT];
    for (uint32_t i = 0; i < entry->parameter_count; i++)
        arguments[i] = sample(&random, entry->parameters[i]);
    universe_reset(p->universe, &random);

    interpreter_options options = {.context = p->universe->worlds,
                                   .step_limit = STEP_LIMIT,
                                   .mapped = (const uint8_t *)p->universe,
                                   .mapped_size = sizeof(universe)};
    result->error =
        is_interpreted
            ? interpret(p->functions[0], &options, arguments, result->results)
            : weft_run(NULL, p->functions[0], options.context, arguments, result->results);
    memcpy(&result->after, p->universe, sizeof(universe));
}

static const char *ending(const outcome *result)
{
    return result->error ? weft_error_message(result->error) : "a return";
}

static bool traps_agree(const weft_error *expected, const weft_error *actual)
{
    uint32_t depth = weft_error_frame_count(expected);
    if (weft_error_status(expected) != WEFT_TRAP || weft_error_status(actual) != WEFT_TRAP ||
        weft_error_code(expected) != weft_error_code(actual) ||
        weft_error_frame_count(actual) != depth)
        return false;
    for (uint32_t i = 0; i < depth; i++) {
        if (strcmp(weft_error_frame_name(expected, i), weft_error_frame_name(actual, i)) != 0)
            return false;
    }
    return true;
}

/* NULL if there is none. */
static const char *difference(const routine *entry, const outcome *expected, const outcome *actual)
{
    if (!expected->error != !actual->error)
        return "ending";
    if (expected->error && !traps_agree(expected->error, actual->error))
        return "trap or backtrace";
    for (uint32_t i = 0; !expected->error && i < entry->result_count; i++) {
        if (!data_agree(entry->results[i], 0, expected->results[i], actual->results[i]))
            return "results";
    }
    if (expected->after.trace != actual->after.trace)
        return "calls to C";
    const uint8_t *bytes = (const uint8_t *)&expected->after;
    return memcmp(bytes, (const uint8_t *)&actual->after, sizeof(universe)) != 0 ? "memory" : NULL;
}

static bool agrees_in_setting(uint64_t seed, const setting *chosen, const outcome expected[INPUTS])
{
    snprintf(trying, sizeof trying, "seed %" PRIu64 " (tier %d, layout %d, without %s)", seed,
             chosen->tier, chosen->layout, chosen->disabled_pass ? chosen->disabled_pass : "none");
    program p;
    open_program(&p, seed, chosen);
    weft_error *refusal =
        weft_compile(p.functions, seed % 2 && !chosen->is_stressed ? p.function_count : 0);
    const char *differs = refusal ? weft_error_message(refusal) : NULL;
    if (refusal)
        print_error("%s: %s\n", trying, differs);

    /* Under stress, later runs meet the code that earlier ones have made hot. */
    for (uint32_t turn = 0; !differs && turn < (chosen->is_stressed ? 2 : 1) * INPUTS; turn++) {
        uint32_t input = turn % INPUTS;
        outcome actual;
        run(&p, input, false, &actual);
        differs = difference(&p.routines[0], &expected[input], &actual);
        if (differs)
            print_error("%s, input %u: wrong %s; expected %s, got %s\n", trying, input, differs,
                        ending(&expected[input]), ending(&actual));
        weft_error_free(actual.error);
    }
    weft_error_free(refusal);
    weft_engine_free(p.engine);
    return !differs;
}

static bool program_agrees(uint64_t seed, uint32_t *returns)
{
    const setting settings[] = {
        {WEFT_TIER_OPTIMIZED, .layout = WEFT_LAYOUT_PETTIS_HANSEN},
        {WEFT_TIER_OPTIMIZED, (weft_layout)(WEFT_LAYOUT_EXILE + seed % 2),
         .is_interruptible = true},
        {WEFT_TIER_OPTIMIZED, .disabled_pass = pass_of_seed(seed)},
        {WEFT_TIER_QUICK, (weft_layout)(seed % 3), .is_interruptible = seed % 2},
        {seed % 4 ? WEFT_TIER_AUTO : WEFT_TIER_OPTIMIZED, .is_interruptible = seed % 3 == 0,
         .is_stressed = true, .is_profiling = true},
    };
    program p;
    outcome expected[INPUTS];
    open_program(&p, seed, settings);
    if (getenv("WEFT_DUMP"))
        print_bodies(p.functions, p.function_count);
    for (uint32_t input = 0; input < INPUTS; input++) {
        run(&p, input, true, &expected[input]);
        *returns += !expected[input].error;
    }
    weft_engine_free(p.engine);

    bool agrees = true;
    for (uint32_t i = 0; agrees && i < COUNT_OF(settings); i++)
        agrees = agrees_in_setting(seed, &settings[i], expected);
    trying[0] = '\0';
    for (uint32_t input = 0; input < INPUTS; input++)
        weft_error_free(expected[input].error);
    return agrees;
}

static void compiled_programs_agree_with_the_interpreter(void **state)
{
    (void)state;
    seed_range seeds = chosen_seeds(DEFAULT_SEEDS);
    uint32_t failures = 0;
    uint32_t returns = 0;
    for (uint64_t seed = seeds.first; seed <= seeds.last && failures < REPORT_LIMIT; seed++)
        failures += !program_agrees(seed, &returns);
    assert_int_equal(failures, 0);

    /* Programs that mostly trapped would test little. */
    assert_true(getenv("WEFT_SEEDS") || returns > DEFAULT_SEEDS * INPUTS / 2);
}

static bool fails_with_cuts(uint64_t seed, cuts *made)
{
    current_cuts = made;
    return !program_agrees(seed, &(uint32_t){0});
}

static int print_shrunk(uint64_t seed)
{
    static cuts made;
    if (!shrink(seed, fails_with_cuts, &made)) {
        print_error("seed %" PRIu64 " does not fail\n", seed);
        return EXIT_FAILURE;
    }
    setenv("WEFT_DUMP", "1", true);
    return fails_with_cuts(seed, &made);
}

/* Stands for a fault of the compiler: that the entry has a load and a branch. */
static bool has_load_and_branch(uint64_t seed, cuts *made)
{
    current_cuts = made;
    bool has_load = false;
    bool has_branch = false;
    program p;
    open_program(&p, seed, &(setting){0});
    arena memory = {0};
    function *body;
    assert_null(build_function(&memory, p.functions[0], true, &body));
    for (value_id value = 0; value < body->code.count; value++) {
        has_load |= instruction_at(body, value)->op == WEFT_OP_LOAD8_U;
        has_branch |= instruction_at(body, value)->op == WEFT_OP_BRANCH;
    }
    arena_free(&memory);
    weft_engine_free(p.engine);
    current_cuts = NULL;
    return has_load && has_branch;
}

static void a_failing_program_shrinks(void **state)
{
    (void)state;
    static cuts made;
    uint64_t seed = 0;
    do
        list_parts(++seed, &made);
    while (made.drawn.count < 100 || made.drawn.count > 200 || !has_load_and_branch(seed, NULL));
    assert_true(shrink(seed, has_load_and_branch, &made));
    assert_true(has_load_and_branch(seed, &made));
    assert_in_range(made.drawn.count, 0, 10);
}

static void name_unfinished_seed(int signal_number)
{
    (void)signal_number;
    if (trying[0])
        print_error("stopped in %s\n", trying); /* NOLINT(bugprone-signal-handler) */
}

int main(void)
{
    signal(SIGABRT, name_unfinished_seed);
    const char *shrunk = getenv("WEFT_SHRINK");
    if (shrunk)
        return print_shrunk(strtoull(shrunk, NULL, 10));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failing_program_shrinks),
        cmocka_unit_test(compiled_programs_agree_with_the_interpreter),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    name_unfinished_seed(0);
    return failures;
}
