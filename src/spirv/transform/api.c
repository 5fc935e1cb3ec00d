/* The public functions that transform modules. Each checks the module first, since passes and steps
 * rely on its being valid. */
#include "spirv/api.h"

#include "fuzz/reduce.h"
#include "spirv/transform/fuzz/language.h"
#include "spirv/transform/opt/optimize.h"
#include "spirv/transform/shrink/shrinker.h"

typedef struct request {
    const char *const *names;
    uint32_t name_count;
    fuzz_plan plan;
    const char *environment;
    const char *log;
    size_t size;
    weft_spirv_skip_callback *on_skip;
    weft_spirv_test_callback *shows_fault;
    void *data;
    weft_spirv_output *output;
} request;

static weft_error *perform(weft_spirv_module *module, spirv_job *job, request asked)
{
    if (asked.output)
        *asked.output = (weft_spirv_output){0};
    weft_error *error = module->is_known_valid ? NULL : weft_spirv_check(module, NULL);
    return error ? error : spirv_guarded(module, job, &asked);
}

static weft_error *optimize(weft_spirv_module *handle, arena *scratch, void *context)
{
    (void)scratch;
    const request *asked = context;
    return spirv_optimize(handle->module, asked->names, asked->name_count);
}

weft_error *weft_spirv_optimize(weft_spirv_module *module, const char *const *passes,
                                uint32_t count)
{
    return perform(module, optimize, (request){.names = passes, .name_count = count});
}

static weft_error *fuzz(weft_spirv_module *handle, arena *scratch, void *context)
{
    (void)scratch;
    const request *asked = context;
    text_buffer log = {0};
    weft_error *error = spirv_generate(handle->module, &asked->plan, &log);
    return error || !asked->output ? error : spirv_give(asked->output, log.items, log.count);
}

weft_error *weft_spirv_fuzz(weft_spirv_module *module, uint64_t seed, uint32_t step_count,
                            const char *const *kinds, uint32_t kind_count, weft_spirv_output *log)
{
    return perform(module, fuzz,
                   (request){.plan = {seed, step_count, kinds, kind_count}, .output = log});
}

static void tell_of_skip(void *context, uint32_t line, const char *kind, const char *reason)
{
    const request *asked = context;
    weft_set_float_mode(WEFT_FLOATS_HOST);
    if (asked->on_skip)
        asked->on_skip(asked->data, line, kind, reason);
    weft_set_float_mode(WEFT_FLOATS_STANDARD);
}

static weft_error *replay(weft_spirv_module *handle, arena *scratch, void *context)
{
    (void)scratch;
    const request *asked = context;
    return spirv_replay(handle->module, asked->log, asked->size,
                        (skip_listener){tell_of_skip, context});
}

weft_error *weft_spirv_replay(weft_spirv_module *module, const char *log, size_t size,
                              weft_spirv_skip_callback *on_skip, void *data)
{
    return perform(module, replay,
                   (request){.log = log, .size = size, .on_skip = on_skip, .data = data});
}

static void test(void *context, const fuzz_file *variants, uint32_t count, fuzz_verdict *verdicts)
{
    const request *asked = context;
    weft_set_float_mode(WEFT_FLOATS_HOST);
    for (uint32_t i = 0; i < count; i++)
        verdicts[i] = asked->shows_fault(asked->data, variants[i].bytes, variants[i].size)
                          ? VERDICT_FAULT
                          : VERDICT_FINE;
    weft_set_float_mode(WEFT_FLOATS_STANDARD);
}

static weft_error *reduce(weft_spirv_module *handle, arena *scratch, void *context)
{
    const request *asked = context;
    fuzz_judge judge = {.memory = scratch, .test = test, .context = context, .width = 1};
    fuzz_reduction reduction = {
        .judge = &judge,
        .language = &spirv_fuzz_language,
        .original = spirv_file_of(scratch, handle->module),
    };
    weft_error *error = fuzz_reduce(&reduction, asked->log, asked->size);
    if (!error && !reduction.is_found)
        error = weft_error_new(WEFT_INVALID, "the whole log does not show the fault");
    return error ? error : spirv_give(asked->output, reduction.log.items, reduction.log.count);
}

weft_error *weft_spirv_reduce(weft_spirv_module *module, const char *log, size_t size,
                              weft_spirv_test_callback *shows_fault, void *data,
                              weft_spirv_output *reduced)
{
    return perform(
        module, reduce,
        (request){
            .log = log, .size = size, .shows_fault = shows_fault, .data = data, .output = reduced});
}

/* The empty log meets any refusal to edit the module. */
static weft_error *shrink(weft_spirv_module *handle, arena *scratch, void *context)
{
    const request *asked = context;
    spirv_shrinker shrinker;
    weft_error *error = weft_spirv_check(handle, asked->environment);
    if (!error)
        error = spirv_replay(handle->module, "", 0, (skip_listener){0});
    if (!error)
        error = spirv_shrinker_of(handle, asked->environment, &shrinker);
    if (error)
        return error;
    fuzz_judge judge = {.memory = scratch, .test = test, .context = context, .width = 1};
    fuzz_file best = spirv_file_of(scratch, handle->module);
    fuzz_verdict verdict;
    fuzz_judge_all(&judge, scratch, &best, 1, &verdict);
    if (verdict != VERDICT_FAULT)
        return weft_error_new(WEFT_INVALID, "the module does not show the fault");
    fuzz_shrink(&judge, &shrinker.base, verdict, &best);
    return spirv_give(asked->output, best.bytes, best.size);
}

weft_error *weft_spirv_shrink(weft_spirv_module *module, const char *environment,
                              weft_spirv_test_callback *shows_fault, void *data,
                              weft_spirv_output *binary)
{
    return perform(module, shrink,
                   (request){.environment = environment,
                             .shows_fault = shows_fault,
                             .data = data,
                             .output = binary});
}
