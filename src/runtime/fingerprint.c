/* One number for all that decides what code an engine makes of a function. */
#include "runtime/engine.h"
#include "weft/image.h"

#include <link.h>

/* The linker's name for the header of the program or library that this is part of. */
extern const ElfW(Ehdr) own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static uint64_t mix(uint64_t hash, uint64_t number)
{
    return hash_number(hash + 1) ^ number;
}

/* Among the notes is the build ID, the linker's digest of all the code. */
static uint64_t hash_of_build(void)
{
    const uint8_t *start = (const uint8_t *)&own_header;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(start + own_header.e_phoff);
    uint64_t hash = hash_bytes(WEFT_VERSION, sizeof WEFT_VERSION);
    for (uint32_t i = 0; i < own_header.e_phnum; i++) {
        if (segments[i].p_type == PT_NOTE)
            hash = mix(hash, hash_bytes(start + segments[i].p_offset, segments[i].p_filesz));
    }
    return hash;
}

uint64_t weft_engine_fingerprint(const weft_engine *engine)
{
    const engine_options *options = &engine->options;
    const uint64_t facts[] = {
        hash_of_build(),      target_cpu_features(),    options->tier == WEFT_TIER_QUICK,
        options->layout,      options->disabled_passes, options->is_interruptible,
        options->is_stressed,
    };
    return hash_bytes(facts, sizeof facts);
}
