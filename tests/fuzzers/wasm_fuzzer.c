/* A WebAssembly module is refused, or compiles in each tier. */
#include "fuzzer.h"

#include "weft/wasm.h"

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    (void)memory;
    if (!is_accepted(weft_wasm_validate(bytes, size)))
        return;
    for (weft_tier tier = WEFT_TIER_QUICK; tier <= WEFT_TIER_OPTIMIZED; tier++) {
        weft_engine *engine = checking_engine(tier);
        weft_wasm_module *module;
        must(weft_wasm_module_new(engine, bytes, size, &module));
        must(weft_wasm_module_compile(module));
        weft_wasm_module_free(module);
        weft_engine_free(engine);
    }
}
