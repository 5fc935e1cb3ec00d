#include "runtime/code/assumptions.h"

#include "ir/checked.h"
#include "os/threads.h"
#include "runtime/code/installed.h"

#include <stdlib.h>

static void destroy_assumption(weft_engine *engine, resource *lifetime)
{
    (void)engine;
    free(resource_owner(lifetime, weft_assumption));
}

weft_assumption *weft_assumption_new(weft_engine *engine)
{
    weft_assumption *made = malloc(sizeof *made);
    if (!made)
        return NULL;
    *made = (weft_assumption){true, engine, .lifetime = {.destroy = destroy_assumption}};
    engine->has_assumptions = true;
    engine_lock(engine);
    list_add(&engine->assumptions, &made->in_engine);
    engine_unlock(engine);
    return made;
}

bool weft_assumption_holds(const weft_assumption *assumption)
{
    return assumption->holds;
}

static void invalidate(weft_assumption *assumption)
{
    if (!assumption->holds)
        return;
    assumption->holds = false;
    for_each_member (link, &assumption->lifetime.dependents, dependency, in_resource)
        code_patch(link->code, assumption);
    if (assumption->lifetime.dependents.first && has_other_threads())
        os_publish_code();
    retire_dependents(&assumption->lifetime);
}

void weft_assumption_invalidate(weft_assumption *assumption)
{
    weft_engine *engine = assumption->engine;
    engine_lock(engine);
    invalidate(assumption);
    reclaim_when_due(engine);
    engine_unlock(engine);
}

void weft_assumption_free(weft_assumption *assumption)
{
    if (!assumption)
        return;
    weft_engine *engine = assumption->engine;
    engine_lock(engine);
    invalidate(assumption);
    list_remove(&assumption->in_engine);
    release_resource(engine, &assumption->lifetime);
    reclaim_when_due(engine);
    engine_unlock(engine);
}

void free_assumptions(weft_engine *engine)
{
    for_each_member (assumption, &engine->assumptions, weft_assumption, in_engine)
        weft_assumption_free(assumption);
}

weft_value weft_assume(weft_builder *builder, weft_assumption *assumption)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    if (!assumption)
        builder_reject(builder, "an assumption is NULL");
    if (!assumption->holds)
        return (weft_value){build_constant(builder, WEFT_I32, false)};
    require_block(builder);
    uintptr_t address = (uintptr_t)assumption;
    instruction assume = {WEFT_OP_ASSUME, WEFT_I32,
                          .operands = {(uint32_t)address, (uint32_t)(address >> 32)}};
    return (weft_value){build_instruction(builder, assume)};
}

void find_assumptions(compile_job *job)
{
    const function *fn = job->fn;
    number_map seen = {0};
    for (value_id value = 0; job->record->engine->has_assumptions && value < fn->code.count;
         value++) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op != WEFT_OP_ASSUME)
            continue;
        uint32_t *index = number_map_at(fn->memory, &seen, constant_bits(ins));
        if (*index == NO_INDEX) {
            *index = job->assumptions.count;
            vector_push(fn->memory, &job->assumptions, assumption_of(ins));
        }
    }
}
