/* A SPIR-V module is disassembled, read and checked, or refused by any of these. A valid one is
 * still valid after it has been fuzzed and optimized. */
#include "fuzzer.h"

#include "weft/spirv.h"

#include <stdlib.h>

static void transform(weft_spirv_module *module, uint64_t seed)
{
    enum { MOST_STEPS = 8 };
    if (!is_accepted(
            weft_spirv_fuzz(module, seed, (uint32_t)(seed / 4 % MOST_STEPS), NULL, 0, NULL)))
        return;
    must(weft_spirv_optimize(module, NULL, 0));
    must(weft_spirv_check(module, NULL));
}

static void check_in_environments(weft_spirv_module *module, size_t size)
{
    must(weft_spirv_set_features(module, (uint32_t)(size / 4 % WEFT_SPIRV_SKIP_BLOCK_LAYOUT)));
    is_accepted(weft_spirv_check(module, "vulkan1.3"));
    is_accepted(weft_spirv_check(module, "opencl2.2"));
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    (void)memory;
    weft_spirv_output output;
    if (is_accepted(weft_spirv_disassemble(bytes, size, 0, &output)))
        free(output.bytes);

    weft_spirv_module *module;
    if (!is_accepted(weft_spirv_load(bytes, size, &module)))
        return;
    check_in_environments(module, size);
    bool is_valid = is_accepted(weft_spirv_check(module, NULL));
    must(weft_spirv_save(module, &output));
    require(output.size == size, "a module is saved as it was loaded");
    free(output.bytes);
    if (is_valid)
        transform(module, size);
    weft_spirv_free(module);
}
