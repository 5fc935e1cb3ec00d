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
        source_position position = code->exits.exits.items[exit].position;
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

/* A frame that has taken an exit. */
typedef struct exiting_frame {
    const exit_tables *tables;
    const check_exit *exit;
    const uint8_t *spills;
    void *context;
} exiting_frame;

static weft_datum read_value(const exiting_frame *frame, const exit_value *wanted)
{
    const exit_tables *tables = frame->tables;
    weft_datum datum = {0};
    if (wanted->source == FROM_CONSTANT) {
        datum = tables->constants.items[wanted->place];
    } else if (wanted->source == FROM_CONTEXT) {
        datum.i64 = (int64_t)(uintptr_t)frame->context;
    } else {
        const held_value *held = find_held(tables, frame->exit, wanted);
        const uint8_t *place =
            frame->spills + (held ? tables->number_slot + held->saved_at : wanted->place);
        if (wanted->type == WEFT_V128)
            memcpy(&datum, place, sizeof datum);
        else
            memcpy(&datum.i64, place, sizeof datum.i64);
    }
    if (type_size(wanted->type) == sizeof(uint32_t))
        datum.i64 = (uint32_t)datum.i32;
    return datum;
}

uint64_t on_failed_check(weft_datum *buffer, void *context)
{
    stack_frame caller = calling_frame();
    const installed_code *code = caller.code;
    const exit_tables *tables = &code->exits;
    const uint8_t *spills = (const uint8_t *)caller.base + tables->spills_offset;
    uint32_t number;
    memcpy(&number, spills + tables->number_slot, sizeof number);
    const check_exit *exit = &tables->exits.items[number];
    code->owner->engine->statistics[STATISTIC_DEOPT_COUNT]++;
    if (!exit->is_stress)
        count_failure(code, number);

    uint32_t count = 1;
    for (uint32_t at = exit->state; (at = tables->states.items[at].parent) != NO_INDEX;)
        count++;
    weft_failed_check check = {code->frames[exit->position.frame].function->data,
                               exit->position.offset, !exit->is_stress};
    const weft_function *owner = &code->owner->declaration;
    const exiting_frame exiting = {tables, exit, spills, context};
    weft_frame frames[count];
    weft_frame *next = frames;
    weft_datum *values = buffer + owner->signature->result_count;
    for_each_state_of(state, tables, exit)
    {
        weft_function *inlined = code->frames[state->frame].function;
        *next++ = (weft_frame){inlined,    inlined->data,
                               state->tag, state->values.count,
                               values,     tables->types.items + state->values.start,
                               &check};
        for_each_value_of(each, tables, state) *values++ = read_value(&exiting, each);
    }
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
