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
    {PASS_PEEL, .run = peel_switches},
    {PASS_PROMOTE, .run = promote_variables},
    {PASS_SPECIALIZE, .is_quick = true}, /* which cannot be left out whole */
    {PASS_SIMPLIFY, .run = simplify},
    {PASS_HOIST, .run = hoist_invariants},
};

static weft_error *run(compilation *job, const pass *step, function **fn)
{
    weft_error *error = NULL;
    if (step->run)
        *fn = step->run(*fn);
    else if (step->edit)
        step->edit(job, *fn);
    else if ((*fn)->declaration->types)
        error = specialize(fn, is_enabled(job, PASS_SPECIALIZE));
    else
        return NULL;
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
