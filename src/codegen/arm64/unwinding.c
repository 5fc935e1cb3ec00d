/* AArch64's registers as DWARF knows them. */
#include "codegen/unwinding.h"

#include "codegen/arm64/instructions.h"

static const uint8_t numbers[LR + 1] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                        22, 23, 24, 25, 26, 27, 28, 29, 30};

const dwarf_registers target_dwarf = {numbers, .stack_pointer = SP, .return_address = LR,
                                      .frame_pointer = X29, .has_link_register = true};

/* Registers lie in rising order, up to x30. */
uint32_t target_saved_depth(register_set saved, uint32_t physical)
{
    return (uint32_t)sizeof(uint64_t) * register_count(saved >> physical);
}
