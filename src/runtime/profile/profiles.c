#include "runtime/profile/profiles.h"

static size_t size_of_counters(profile_shape shape)
{
    return shape.tick_count * sizeof(tick) + shape.edge_count * sizeof(uint64_t) +
           shape.table_count * sizeof(target_table);
}

static size_t size_of_profile(profile_shape shape)
{
    return sizeof(profile) + size_of_counters(shape) + shape.tick_count * sizeof(installed_code *);
}

static counters counters_at(tick *ticks, profile_shape shape)
{
    _Atomic uint64_t *edges = (_Atomic uint64_t *)(ticks + shape.tick_count);
    return (counters){shape, ticks, edges, (target_table *)(edges + shape.edge_count)};
}

bool allocate_counters(weft_engine *engine, profile_shape shape, counters *counts)
{
    tick *ticks = allocate_data(&engine->space.data, size_of_counters(shape));
    if (ticks)
        *counts = counters_at(ticks, shape);
    return ticks;
}

static void destroy_profile(weft_engine *engine, resource *lifetime)
{
    profile *self = resource_owner(lifetime, profile);
    weft_error_free(self->fault);
    free_data(&engine->space.data, self, size_of_profile(self->counts.shape));
}

profile *profile_new(function_record *owner, profile_shape shape)
{
    profile *made = allocate_data(&owner->engine->space.data, size_of_profile(shape));
    if (!made)
        return NULL;
    made->lifetime.destroy = destroy_profile;
    made->owner = owner;
    made->counts = counters_at(made->first_counter, shape);
    made->loop_entries = (installed_code **)(made->counts.tables + shape.table_count);
    return made;
}

void tick_grant(tick *counter, int64_t count)
{
    counter->granted = tick_count(counter) + (uint64_t)count;
    counter->remaining = count;
}
