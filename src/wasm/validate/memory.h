/* Checks loads and stores, which are frequent enough to be inlined. */
#pragma once

#include "wasm/validate/validator.h"

static inline value_type address_type_of_memory(const validator *v, uint32_t memory)
{
    if (UNLIKELY(memory >= v->module->memories.count))
        invalid(v, "unknown memory %u", memory);
    return address_type(v->module->memories.items[memory].limits);
}

/* Gives the type of the address. */
static inline value_type check_memory_argument(validator *v, const wasm_opcode *opcode)
{
    memory_argument argument = read_memory_argument(&v->reader);
    if (UNLIKELY(argument.alignment > lowest_bit(opcode->size)))
        invalid(v, "alignment must not be larger than natural");
    value_type address = address_type_of_memory(v, argument.memory);
    if (UNLIKELY(argument.offset > UINT32_MAX) && address == WEFT_WASM_I32)
        invalid(v, "offset out of range");
    return address;
}

static inline void check_load(validator *v, const wasm_opcode *opcode)
{
    pop(v, check_memory_argument(v, opcode));
    push(v, opcode->result);
}

static inline void check_store(validator *v, const wasm_opcode *opcode)
{
    value_type address = check_memory_argument(v, opcode);
    pop(v, opcode->first);
    pop(v, address);
}

/* Any other instruction on a memory or a data segment. */
void wasm_check_memory(validator *v, const wasm_opcode *opcode);
