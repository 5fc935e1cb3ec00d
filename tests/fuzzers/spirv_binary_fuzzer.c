/* A SPIR-V module is disassembled, read and checked, or refused by any of these. */
#include "fuzzer.h"

#include "weft/spirv.h"

#include <stdlib.h>

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    (void)memory;
    weft_spirv_output output;
    if (is_accepted(weft_spirv_disassemble(bytes, size, 0, &output)))
        free(output.bytes);

    weft_spirv_module *module;
    if (!is_accepted(weft_spirv_load(bytes, size, &module)))
        return;
    is_accepted(weft_spirv_check(module, NULL));
    must(weft_spirv_save(module, &output));
    require(output.size == size, "a module is saved as it was loaded");
    free(output.bytes);
    weft_spirv_free(module);
}
