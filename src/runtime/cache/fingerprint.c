/* One number for all that decides what code an engine makes of a function. */
#include "os/program.h"
#include "runtime/engine.h"
#include "weft/image.h"

static uint64_t mix(uint64_t hash, uint64_t number)
{
    return hash_number(hash + 1) ^ number;
}

static uint64_t hash_of_build(void)
{
    uint64_t hash = hash_bytes(WEFT_VERSION, sizeof WEFT_VERSION);
    size_t size;
    const uint8_t *note;
    for (uint32_t i = 0; (note = os_own_note(i, &size)); i++)
        hash = mix(hash, hash_bytes(note, size));
    return hash;
}

uint64_t weft_engine_fingerprint(const weft_engine *engine)
{
    const engine_options *options = &engine->options;
    const uint64_t facts[] = {
        hash_of_build(),      target_cpu_features(),   options->tier == WEFT_TIER_QUICK,
        options->layout,      options->disabled_steps, options->is_interruptible,
        options->is_stressed, TARGET_NUMBER,           engine->perf_map != NULL,
    };
    return hash_bytes(facts, sizeof facts);
}
