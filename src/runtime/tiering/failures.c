#include "runtime/tiering/failures.h"

#include "runtime/misuse.h"
#include "runtime/profile/profiles.h"

#include <stdlib.h>

/* How many of the function's sites stand before that position. */
static uint32_t place_of(const function_record *owner, uint32_t position)
{
    uint32_t low = 0;
    uint32_t high = owner->failure_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (owner->failures[middle]->position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

failure_site *find_failure_site(const function_record *owner, uint32_t position)
{
    uint32_t place = place_of(owner, position);
    bool is_there = place < owner->failure_count && owner->failures[place]->position == position;
    return is_there ? owner->failures[place] : NULL;
}

failure_site *failure_site_at(function_record *owner, uint32_t position)
{
    weft_engine *engine = owner->engine;
    failure_site *site = find_failure_site(owner, position);
    if (site)
        return site;
    uint32_t count = owner->failure_count;
    failure_site **sites = reallocarray(owner->failures, (size_t)count + 1, sizeof(failure_site *));
    if (!sites)
        return NULL;
    owner->failures = sites;
    site = allocate_data(&engine->space.data, sizeof *site);
    if (!site)
        return NULL;

    site->owner = owner;
    site->position = position;
    tick_grant(&site->counters.guesses, engine->options.is_stressed ? 0 : FAILURES_PER_TICK);
    list_add(&engine->failure_sites, &site->in_engine);
    uint32_t place = place_of(owner, position);
    memmove(sites + place + 1, sites + place, (count - place) * sizeof(failure_site *));
    sites[place] = site;
    owner->failure_count++;
    return site;
}

static uint64_t failed_guards(const failure_site *site)
{
    return site->counters.guards + tick_count(&site->counters.guesses);
}

void free_failure_sites(function_record *owner)
{
    weft_engine *engine = owner->engine;
    for (uint32_t i = 0; i < owner->failure_count; i++) {
        failure_site *site = owner->failures[i];
        engine->statistics[STATISTIC_GUARD_FAILED] += failed_guards(site);
        list_remove(&site->in_engine);
        free_data(&engine->space.data, site, sizeof *site);
    }
    free(owner->failures);
}

uint64_t count_failed_guards(weft_engine *engine)
{
    engine_lock(engine);
    uint64_t count = engine->statistics[STATISTIC_GUARD_FAILED];
    for_each_member (site, &engine->failure_sites, failure_site, in_engine)
        count += failed_guards(site);
    engine_unlock(engine);
    return count;
}

void weft_engine_list_failures(weft_engine *engine, weft_failure_callback *visit, void *data)
{
    engine_lock(engine);
    set_calling_back(engine, true);
    for_each_member (site, &engine->failure_sites, failure_site, in_engine)
        if (failed_guards(site) || site->failed_checks)
            visit(site->owner->name, site->position, failed_guards(site), site->failed_checks,
                  data);
    set_calling_back(engine, false);
    engine_unlock(engine);
}
