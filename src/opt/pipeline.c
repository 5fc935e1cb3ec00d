#include "opt/pipeline.h"

#include "ir/verify.h"
#include "opt/passes.h"

typedef struct pass {
    pass_id id;
    function *(*run)(function *fn);
    bool is_quick; /* the quick tier has it too */
} pass;

static const pass pipeline[] = {
    {PASS_DISPATCH, thread_dispatch, true},
    {PASS_PROMOTE, promote_variables, false},
    {PASS_SIMPLIFY, simplify, false},
    {PASS_HOIST, hoist_invariants, false},
};

static weft_error *run(compilation *job, const pass *step, function **fn)
{
    *fn = step->run(*fn);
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
    observe_stage(job, "build", *fn);
    for (uint32_t i = 0; i < COUNT_OF(pipeline) && !error; i++)
        if (is_enabled(job, pipeline[i].id) && (job->is_optimizing || pipeline[i].is_quick))
            error = run(job, &pipeline[i], fn);
    return error;
}
