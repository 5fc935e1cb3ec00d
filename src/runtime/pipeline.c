/* Every step from the builder to installed code, in order, and the one loop that runs them. */
#include "runtime/pipeline.h"

#include "codegen/stages.h"
#include "ir/verify.h"
#include "opt/passes.h"
#include "runtime/cache/image.h"
#include "runtime/compile/bodies.h"
#include "runtime/compile/install.h"
#include "runtime/compile/steps.h"

enum {
    COUNTING = CODE_COUNTING | CODE_OPTIMIZED_COUNTING | CODE_COUNTING_ENTRY,
    ENTRIES = CODE_LOOP_ENTRY | CODE_COUNTING_ENTRY,
    SPECULATING = CODE_OPTIMIZED | CODE_LOOP_ENTRY,
    OPTIMIZING = SPECULATING | CODE_OPTIMIZED_COUNTING,
    ALL_CODE = CODE_QUICK | COUNTING | SPECULATING,
    FIRST_CODE = ALL_CODE & ~ENTRIES,
    HALVING = WIDEST_VECTOR < sizeof(wide_datum) ? ALL_CODE : 0,
};

#define OPTIONAL .is_optional = true

/* clang-format off */
const step pipeline[] = {
    /* A body that is to be inlined takes the steps up to `recount`, for the step `inline` of its
     * caller. Counters come after `dispatch`, so that they see the jumps that are really made. */
    {"build",      PHASE_BUILD, ALL_CODE | CODE_INLINED,    MAKES_IR, .run = build_body},
    {"dispatch",   PHASE_BUILD, ALL_CODE | CODE_INLINED,    MAKES_IR, thread_dispatch, OPTIONAL},
    {"counters",   PHASE_BUILD, COUNTING,                   MAKES_IR, .run = make_counting, "dispatch"},
    {"profile",    PHASE_BUILD, SPECULATING | CODE_INLINED, MAKES_IR, .run = apply_profile, "dispatch"},
    {"recount",    PHASE_BUILD, SPECULATING | CODE_INLINED, MAKES_IR, .run = watch_rare_blocks, "profile", OPTIONAL},
    {"loop-entry", PHASE_BUILD, ENTRIES,                    MAKES_IR, .run = make_entry, "recount"},
    {"inline",     PHASE_BUILD, SPECULATING,                MAKES_IR, .run = run_inliner, "profile", OPTIONAL},
    {"sentinels",  PHASE_BUILD, SPECULATING,                MAKES_IR, .run = keep_sentinels, "inline"},

    /* Up to `promote`, steps edit the graph in place, since variables need no mending. */
    {"split",      PHASE_GENERATE, SPECULATING, MAKES_IR, .run = run_splitter, "inline", OPTIONAL},
    {"peel",       PHASE_GENERATE, OPTIMIZING,  MAKES_IR, lower_switches, .after = "dispatch", OPTIONAL},
    {"alias",      PHASE_GENERATE, OPTIMIZING,  MAKES_IR, tell_offsets_apart, OPTIONAL},
    {"promote",    PHASE_GENERATE, OPTIMIZING,  MAKES_IR, promote_variables, .after = "split", OPTIONAL},
    {"sink",       PHASE_GENERATE, OPTIMIZING,  MAKES_IR, allow_sinking, OPTIONAL},
    {"scalarize",  PHASE_GENERATE, OPTIMIZING,  MAKES_IR, scalarize, .after = "promote", OPTIONAL},
    {"specialize", PHASE_GENERATE, ALL_CODE,    MAKES_IR, specialize, .after = "promote", OPTIONAL},
    {"box",        PHASE_GENERATE, ALL_CODE,    MAKES_IR, box_everything, .after = "specialize"},
    {"simplify",   PHASE_GENERATE, OPTIMIZING,  MAKES_IR, simplify, .after = "box", OPTIONAL},
    {"branches",   PHASE_GENERATE, OPTIMIZING,  MAKES_IR, thread_branches, .after = "simplify", OPTIONAL},
    {"hoist",      PHASE_GENERATE, OPTIMIZING,  MAKES_IR, hoist_invariants, .after = "simplify", OPTIONAL},
    {"ranges",     PHASE_GENERATE, OPTIMIZING,  MAKES_IR, apply_ranges, .after = "hoist", OPTIONAL},
    {"stores",     PHASE_GENERATE, OPTIMIZING,  MAKES_IR, remove_dead_stores, .after = "ranges", OPTIONAL},
    {"halve",      PHASE_GENERATE, HALVING,     MAKES_IR, halve_vectors, .after = "box"},
    {"objects",    PHASE_GENERATE, ALL_CODE,    MAKES_IR, lower_objects, .after = "hoist"},
    {"lower",      PHASE_GENERATE, ALL_CODE,    MAKES_IR, .run = lower_checks, "objects"},

    /* Jumps are threaded before the layout, so that empty blocks take no part in it. */
    {"select",    PHASE_GENERATE, ALL_CODE,   MAKES_MACHINE_CODE, .run = run_selector, "lower"},
    {"allocate",  PHASE_GENERATE, ALL_CODE,   MAKES_ALLOCATION,   .run = run_allocator, "select"},
    {"thread",    PHASE_GENERATE, ALL_CODE,   MAKES_MACHINE_CODE, .run = thread_jumps, "allocate", OPTIONAL},
    {"layout",    PHASE_GENERATE, ALL_CODE,   MAKES_MACHINE_CODE, .run = choose_layout, "thread", OPTIONAL},
    {"duplicate", PHASE_GENERATE, OPTIMIZING, MAKES_NOTHING,      .run = allow_duplication, OPTIONAL},
    {"place",     PHASE_GENERATE, ALL_CODE,   MAKES_MACHINE_CODE, .run = place_blocks, "layout"},
    {"emit",      PHASE_GENERATE, ALL_CODE,   MAKES_NOTHING,      .run = run_emitter, "place"},

    {"save",    PHASE_SAVE,    FIRST_CODE, MAKES_NOTHING, .run = image_keep, "emit"},
    {"install", PHASE_INSTALL, ALL_CODE,   MAKES_NOTHING, .run = install_job, "emit"},
    {0},
};
/* clang-format on */

_Static_assert(COUNT_OF(pipeline) <= 64, "an engine has a bit for each step");

/* ---- Running it ---- */

/* A pass's tables are many times the size of its result, so a frugal job gives them back. */
static weft_error *run_pass(compile_job *job, const step *which)
{
    if (job->scratch) {
        function lent = *job->fn;
        lent.memory = job->scratch;
        function_take_over(job->fn, which->pass(&lent));
        arena_reset(job->scratch);
    } else {
        job->fn = which->pass(job->fn);
    }
    return job->fn->error;
}

static weft_error *verify(const compile_job *job, product made)
{
    if (made == MAKES_IR)
        return verify_function(job->fn, job->fn->memory);
    weft_error *error = made == MAKES_NOTHING ? NULL : verify_machine_function(job->machine);
    return error || made != MAKES_ALLOCATION ? error
                                             : check_allocation(job->selected, job->machine);
}

weft_error *run_step(compile_job *job, const step *which)
{
    weft_error *error = which->pass ? run_pass(job, which) : which->run(job);
    if (error)
        return error;
    const observer *watching = job->compilation.observer;
    if (which->product == MAKES_IR && watching && watching->see_stage)
        watching->see_stage(&job->compilation, which->name, job->fn);
    return job->is_checking ? verify(job, which->product) : NULL;
}

static bool is_disabled(const weft_engine *engine, const step *which)
{
    return engine->options.disabled_steps >> (which - pipeline) & 1;
}

bool takes_step(const compile_job *job, const step *which)
{
    return which->kinds & job->kind && !is_disabled(job->record->engine, which);
}

weft_error *run_phase(compile_job *job, phase which)
{
    weft_error *error = NULL;
    for (const step *next = pipeline; next->name && !error; next++)
        if (next->phase == which && takes_step(job, next))
            error = run_step(job, next);
    return error;
}

/* ---- Steps by name ---- */

const step *find_step(const char *name)
{
    for (const step *each = pipeline; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each;
    return NULL;
}

const char *weft_pass_name(uint32_t index)
{
    for (const step *each = pipeline; each->name; each++)
        if (each->is_optional && index-- == 0)
            return each->name;
    return NULL;
}

weft_error *weft_engine_disable_pass(weft_engine *engine, const char *name)
{
    const step *found = find_step(name);
    if (!found || !found->is_optional)
        return weft_error_new(WEFT_INVALID, "unknown pass '%s'", name);
    engine->options.disabled_steps |= UINT64_C(1) << (found - pipeline);
    return NULL;
}

bool weft_engine_runs_pass(const weft_engine *engine, const char *name)
{
    const step *found = find_step(name);
    return found && found->is_optional && !is_disabled(engine, found);
}
