#include "tools/explained_run.h"

#include "inspect/explain/record.h"

static recording run = {.has_listings = true};

weft_error *explain_prepare(const char *only)
{
    run.only = only;
    weft_error *error = listing_load_decoder();
    return error ? error : recording_start_sampling(&run);
}

void explain_watch(weft_engine *engine)
{
    recording_start(&run, engine, run.only);
}

/* The command may write the page while a thread of the engine still compiles. */
void explain_finish(weft_engine *engine)
{
    recording_sum_up(&run, engine);
    engine_lock(engine);
    run.is_closed = true;
    engine_unlock(engine);
}

bool explain_has_code(void)
{
    return run.codes.count > 0;
}

const recording *explained_run(void)
{
    return &run;
}
