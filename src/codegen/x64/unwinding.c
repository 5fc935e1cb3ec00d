/* x86-64's registers as DWARF knows them. */
#include "codegen/unwinding.h"

#include "codegen/x64/encode.h"

static const uint8_t numbers[R15 + 1] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

const dwarf_registers target_dwarf = {numbers, .stack_pointer = 7, .return_address = 16,
                                      .frame_pointer = RBP};

/* The frame pointer is pushed first, and then the others in rising order. */
uint32_t target_saved_depth(register_set saved, uint32_t physical)
{
    register_set so_far = only(RBP) | (physical == RBP ? 0 : 2 * only(physical) - 1);
    return (uint32_t)sizeof(uint64_t) * register_count(saved & so_far);
}
