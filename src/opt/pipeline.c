#include "opt/pipeline.h"

#include "ir/verify.h"
#include "opt/passes.h"
#include "opt/speculation.h"

typedef struct pass {
    pass_id id;
    function *(*run)(function *fn);
    bool is_quick;                                /* the quick tier has it too */
    void (*edit)(compilation *job, function *fn); /* in place of `run` */
} pass;

static const pass pipeline[] = {
    {PASS_DISPATCH, thread_dispatch, .is_quick = true},
    {PASS_INLINE, .edit = inline_calls},
    {PASS_SPLIT, .edit = split_guards},
    {PASS_LOWER_SWITCHES, .run = lower_switches},
    {PASS_PROMOTE, .run = promote_variables},
    {PASS_SPECIALIZE, .is_quick = true}, /* which cannot be left out whole */
    {PASS_SIMPLIFY, .run = simplify},
    {PASS_HOIST, .run = hoist_invariants},
};

/* Gives `fn` what a pass has made of it in another arena. */
static void take_back(function *fn, const function *made)
{
    function old = *fn;
    *fn = *made;
    fn->memory = old.memory;
    fn->facts = NULL;
#define TAKE_BACK(field)                                                             \
    if (made->field.items != old.field.items) {                                      \
        fn->field = old.field;                                                       \
        fn->field.count = 0;                                                         \
        vector_append(fn->memory, &fn->field, made->field.items, made->field.count); \
    }
    TAKE_BACK(code)
    TAKE_BACK(positions)
    TAKE_BACK(blocks)
    TAKE_BACK(edges)
    TAKE_BACK(pool)
    TAKE_BACK(symbols)
    TAKE_BACK(variable_types)
    TAKE_BACK(slot_sizes)
    TAKE_BACK(inlined_frames)
#undef TAKE_BACK
}

static weft_error *rewrite(const compilation *job, const pass *step, function **fn)
{
    if (!step->run)
        return specialize(fn, is_enabled(job, PASS_SPECIALIZE));
    *fn = step->run(*fn);
    return NULL;
}

/* A pass's tables are many times the size of its result. */
static weft_error *rewrite_in_scratch(const compilation *job, const pass *step, function *fn)
{
    function lent = *fn;
    function *made = &lent;
    lent.memory = job->scratch;
    weft_error *error = rewrite(job, step, &made);
    if (!error)
        take_back(fn, made);
    arena_reset(job->scratch);
    return error;
}

static weft_error *run(compilation *job, const pass *step, function **fn)
{
    weft_error *error = NULL;
    if (step->id == PASS_SPECIALIZE && !(*fn)->declaration->types)
        return NULL;
    if (step->edit)
        step->edit(job, *fn);
    else if (job->scratch)
        error = rewrite_in_scratch(job, step, *fn);
    else
        error = rewrite(job, step, fn);
    if (error)
        return error;
    observe_stage(job, weft_pass_name(step->id), *fn);
    return job->is_checking ? verify_function(*fn, (*fn)->memory) : NULL;
}

weft_error *run_pass(compilation *job, pass_id id, function **fn)
{
    for (uint32_t i = 0; i < COUNT_OF(pipeline); i++)
        if (pipeline[i].id == id)
            return run(job, &pipeline[i], fn);
    return NULL;
}

weft_error *optimize(compilation *job, function **fn)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < COUNT_OF(pipeline) && !error; i++)
        if ((is_enabled(job, pipeline[i].id) || pipeline[i].id == PASS_SPECIALIZE) &&
            (job->is_optimizing || pipeline[i].is_quick))
            error = run(job, &pipeline[i], fn);
    return error;
}
