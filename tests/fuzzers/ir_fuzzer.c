/* IR text is refused, or compiles, and is optimized to text that reads back. */
#include "fuzzer.h"

#include "tools/ir_text.h"

static void compile(arena *memory, ir_source source, weft_tier tier)
{
    weft_engine *engine = checking_engine(tier);
    ir_exports exports = {0};
    must(ir_load(memory, source, engine, false, &exports));
    for (uint32_t i = 0; i < exports.count; i++)
        must(weft_compile(&exports.items[i].function, 1));
    weft_engine_free(engine);
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    ir_source source = {(const char *)bytes, size};
    if (!is_accepted(ir_check(memory, source)))
        return;
    compile(memory, source, WEFT_TIER_QUICK);
    compile(memory, source, WEFT_TIER_OPTIMIZED);

    text_buffer optimized = {0};
    weft_engine *engine = checking_engine(WEFT_TIER_OPTIMIZED);
    must(ir_optimize(memory, source, engine, NULL, 0, &optimized));
    weft_engine_free(engine);
    must(ir_check(memory, (ir_source){optimized.items, optimized.count}));
}
