/* Draws random steps: a kind first, so that rare ones get their turn, and then its operands. */
#include "fuzz/steps.h"

/* The search ends when the kinds have failed PATIENCE turns each, on average, in a row. */
enum { PATIENCE = 200, ATTEMPTS_PER_TURN = 4 };

static bool is_planned(const fuzz_plan *plan, const char *name)
{
    for (uint32_t i = 0; i < plan->kind_count; i++)
        if (strcmp(plan->kinds[i], name) == 0)
            return true;
    return plan->kind_count == 0;
}

static weft_error *check_kind(arena *memory, fuzz_catalogue catalogue, const char *name)
{
    text_buffer known = {0};
    for (uint32_t i = 0; i < catalogue.count; i++) {
        if (strcmp(catalogue.kinds[i]->name, name) == 0)
            return NULL;
        text_print(memory, &known, "%s%s", i ? ", " : "", catalogue.kinds[i]->name);
    }
    return weft_error_new(WEFT_UNSUPPORTED, "no transformation is called '%s'; there are: %s", name,
                          known.items);
}

/* Looks for the operands of a step that applies. */
static bool find_step(const transformation *kind, fuzz_subject *subject, random_source *random,
                      index_vector *operands)
{
    for (uint32_t attempt = 0; attempt < ATTEMPTS_PER_TURN; attempt++) {
        operands->count = 0;
        if (kind->propose(subject, random, operands) &&
            !kind->obstacle(subject, (fuzz_step){operands->items, operands->count}))
            return true;
    }
    return false;
}

static void record(arena *memory, text_buffer *log, const char *name, const index_vector *operands)
{
    text_print(memory, log, "%s", name);
    for (uint32_t i = 0; i < operands->count; i++)
        text_print(memory, log, " %u", operands->items[i]);
    text_append(memory, log, "\n", 1);
}

weft_error *fuzz_generate(arena *memory, fuzz_catalogue catalogue, fuzz_subject *subject,
                          const fuzz_plan *plan, text_buffer *log)
{
    for (uint32_t i = 0; i < plan->kind_count; i++) {
        weft_error *error = check_kind(memory, catalogue, plan->kinds[i]);
        if (error)
            return error;
    }
    index_vector pool = {0};
    for (uint32_t i = 0; i < catalogue.count; i++)
        if (is_planned(plan, catalogue.kinds[i]->name))
            vector_push(memory, &pool, i);

    random_source random = {plan->seed};
    index_vector operands = {0};
    uint32_t failures = 0;
    for (uint32_t done = 0; done < plan->step_count && failures < PATIENCE * pool.count;) {
        const transformation *kind = catalogue.kinds[pool.items[random_below(&random, pool.count)]];
        if (find_step(kind, subject, &random, &operands)) {
            fuzz_apply(catalogue, kind, subject, (fuzz_step){operands.items, operands.count});
            record(memory, log, kind->name, &operands);
            failures = 0;
            done++;
        } else {
            failures++;
        }
    }
    return NULL;
}
