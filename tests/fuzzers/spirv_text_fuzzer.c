/* SPIR-V text is assembled, read and checked, or refused by any of these. */
#include "fuzzer.h"

#include "weft/spirv.h"

#include <stdlib.h>

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    (void)memory;
    const char *text = (const char *)bytes;
    uint32_t flags = size % 2 ? WEFT_SPIRV_PRESERVE_NUMERIC_IDS : 0;
    weft_spirv_output binary;
    if (is_accepted(weft_spirv_assemble(text, size, NULL, flags, &binary)))
        free(binary.bytes);

    weft_spirv_module *module;
    if (is_accepted(weft_spirv_parse(text, size, NULL, flags, &module)))
        is_accepted(weft_spirv_check(module, size / 2 % 2 ? "vulkan1.3" : NULL));
    weft_spirv_free(module);
}
