/* One number for all that decides what code an engine makes of a function. */
#include "runtime/engine.h"
#include "weft/image.h"

#include <link.h>

/* The linker's name for the ELF header of the program or library that this is part of. */
extern const uint8_t own_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static uint64_t mix(uint64_t hash, uint64_t number)
{
    return hash_number(hash + 1) ^ number;
}

/* Among the notes is the build ID, the linker's digest of all the code. */
static uint64_t hash_of_build(void)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)own_start;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(own_start + header->e_phoff);
    uint64_t hash = hash_bytes(WEFT_VERSION, sizeof WEFT_VERSION);
    for (uint32_t i = 0; i < header->e_phnum; i++) {
        if (segments[i].p_type == PT_NOTE)
            hash = mix(hash, hash_bytes(own_start + segments[i].p_offset, segments[i].p_filesz));
    }
    return hash;
}

uint64_t weft_engine_fingerprint(const weft_engine *engine)
{
    const engine_options *options = &engine->options;
    const uint64_t facts[] = {
        hash_of_build(),      target_cpu_features(),   options->tier == WEFT_TIER_QUICK,
        options->layout,      options->disabled_steps, options->is_interruptible,
        options->is_stressed, target_elf_machine,
    };
    return hash_bytes(facts, sizeof facts);
}
