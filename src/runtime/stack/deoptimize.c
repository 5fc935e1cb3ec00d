#include "runtime/stack/deoptimize.h"

#include "ir/builder.h"
#include "opt/unmade_objects.h"
#include "runtime/stack/make_objects.h"
#include "runtime/stack/walk.h"
#include "runtime/tiering/failures.h"

enum { MOST_FAILURES = 8, CHECKS_PER_STRESS = 16 };

static uint32_t most_failures(const weft_engine *engine)
{
    return engine->options.is_stressed ? 1 : MOST_FAILURES;
}

static void count_against_guess(const installed_code *code, failure_site *site)
{
    weft_engine *engine = code->owner->engine;
    engine_lock(engine);
    /* Code that has been retired says nothing of what its successor would do. */
    if (!code->is_retired && site->counted_failures < most_failures(engine) &&
        ++site->counted_failures == most_failures(engine)) {
        discard_function(site->owner);
        reclaim_when_due(engine);
    }
    engine_unlock(engine);
}

/* Some front ends leave through the same check all the time, so the site is looked up only once. */
static void count_failure(const installed_code *code, uint32_t exit)
{
    weft_engine *engine = code->owner->engine;
    failure_site *site = PEEK(code->exit_sites[exit]);
    if (!site) {
        source_position position = code->exits[exit].position;
        engine_lock(engine);
        site = failure_site_at(record_of(code->frames[position.frame].function), position.offset);
        engine_unlock(engine);
        if (!site)
            return;
        code->exit_sites[exit] = site;
    }
    site->failed_checks++;
    if (!(code->owner->declaration.flags & WEFT_FUNCTION_KEEPS_FAILING_CODE) &&
        site->counted_failures < most_failures(engine))
        count_against_guess(code, site);
}

bool weft_has_failed_here(const weft_builder *builder)
{
    const function_record *record =
        record_of(builder->fn->inlined_frames.items[builder->position.frame].function);
    if (record->failure_count == 0)
        return false;
    engine_lock(record->engine);
    const failure_site *site = find_failure_site(record, builder->position.offset);
    bool has_failed = site && site->counted_failures == most_failures(record->engine);
    engine_unlock(record->engine);
    return has_failed;
}

static weft_frame rebuild_frame(const installed_code *code, const exit_state *state,
                                weft_datum *buffer, const weft_failed_check *check)
{
    weft_datum *values = buffer + state->place;
    const uint8_t *types = code->exit_types + state->first;
    for (uint32_t i = 0; i < state->count; i++) {
        exit_constant constant = code->exit_constants[state->first + i];
        if (constant.is_known)
            values[i].i64 = (int64_t)constant.bits;
        else if (type_size(types[i]) == sizeof(uint32_t))
            values[i].i64 = (uint32_t)values[i].i32;
    }
    weft_function *owner = code->frames[state->frame].function;
    return (weft_frame){owner, owner->data, state->tag, state->count, values, types, check};
}

uint64_t on_failed_check(uint64_t exit_number, weft_datum *buffer, void *context)
{
    const installed_code *code = calling_frame().code;
    const check_exit *exit = &code->exits[exit_number % EXIT_UNDER_STRESS];
    code->owner->engine->statistics[STATISTIC_DEOPT_COUNT]++;
    if (exit_number < EXIT_UNDER_STRESS)
        count_failure(code, (uint32_t)exit_number);

    uint32_t count = 1;
    for (uint32_t at = exit->state; (at = code->exit_states[at].parent) != NO_INDEX;)
        count++;
    weft_failed_check check = {code->frames[exit->position.frame].function->data,
                               exit->position.offset, exit_number < EXIT_UNDER_STRESS};
    weft_frame frames[count];
    for (uint32_t i = 0, at = exit->state; i < count; i++, at = code->exit_states[at].parent)
        frames[i] = rebuild_frame(code, &code->exit_states[at], buffer, &check);
    const weft_function *owner = &code->owner->declaration;
    uint32_t first = 0;
    for (; owner->object_maker && frames[first].tag == OBJECTS_TAG; first++)
        make_objects(owner, &frames[first], context);
    code->owner->finish(frames + first, count - first, context, buffer);
    return 0;
}

uint64_t on_stress(void)
{
    return hash_number(++this_thread.innermost->engine->stress_count) % CHECKS_PER_STRESS == 0;
}
