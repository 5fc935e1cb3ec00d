/* Generated programs with guards, checks and exceptions do the same in every tier as interpreted.
 * WEFT_SEEDS=FIRST-LAST chooses them. */
#include "machine.h"
#include "support.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_SEEDS = 40, FUEL = 60 };

static machine reference;
static machine compiled;

static const char *const exercised[] = {"inline.direct",   "inline.guarded", "guard.failed",
                                        "split.blocks",    "osr.entries",    "deopt.count",
                                        "profile.recounts"};
static double totals[COUNT_OF(exercised)];

static uint64_t outcome_of(machine *m, uint64_t input)
{
    m->fuel = FUEL;
    ending last = machine_call(m, input % 2, input * 77, input / 2 * 4 + (input % 8 == 7), 0);
    uint64_t contents = last.reference ? *(uint64_t *)(last.reference - 1) : 1;
    return (((last.word * 3 + contents) * 5 + m->trace) * 7 + (uint64_t)m->fuel) * 2 +
           last.has_thrown;
}

static void compare(uint64_t seed, const setting *chosen, uint32_t inputs)
{
    reopen_engine(chosen);
    machine_draw(&reference, seed);
    machine_draw(&compiled, seed);
    machine_declare(&compiled, engine);
    for (uint32_t input = 0; input < inputs; input++)
        if (outcome_of(&reference, input) != outcome_of(&compiled, input))
            fail_msg("seed %" PRIu64 ", %s, input %u", seed, chosen->name, input);
    for (uint32_t i = 0; i < COUNT_OF(exercised); i++)
        totals[i] += statistic(engine, exercised[i]);
}

static void compiled_programs_agree_with_their_interpreter(void **state)
{
    (void)state;
    uint64_t first = 1;
    uint64_t last = DEFAULT_SEEDS;
    char *range = getenv("WEFT_SEEDS");
    if (range) {
        first = strtoull(range, &range, 10);
        last = *range == '-' ? strtoull(range + 1, NULL, 10) : first;
    }
    for (uint64_t seed = first; seed <= last; seed++)
        for (const setting *each = settings; each->name; each++)
            compare(seed, each, each->tier == WEFT_TIER_AUTO && !each->is_stressed ? 100 : 6);
    for (uint32_t i = 0; i < COUNT_OF(exercised) && !range; i++)
        if (totals[i] == 0)
            fail_msg("no program has counted %s", exercised[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ENGINE_TEST(compiled_programs_agree_with_their_interpreter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
