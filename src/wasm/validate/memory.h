/* Checks loads and stores, which are frequent enough to be inlined. */
#pragma once

#include "wasm/validate/validator.h"

static inline void require_memory(const validator *v)
{
    if (UNLIKELY(v->module->memories.count == 0))
        invalid(v, "unknown memory 0");
}

static inline void read_memory_argument(validator *v, const wasm_opcode *opcode)
{
    uint32_t alignment = read_u32(&v->reader);
    if (UNLIKELY(alignment > lowest_bit(opcode->size))) {
        if (alignment / ACCESS_NAMES_MEMORY == 1)
            reader_refuse(&v->reader, "multiple memories (multi-memory)");
        invalid(v, "alignment must not be larger than natural");
    }
    read_u32(&v->reader);
    require_memory(v);
}

static inline void check_load(validator *v, const wasm_opcode *opcode)
{
    read_memory_argument(v, opcode);
    pop(v, WEFT_WASM_I32);
    push(v, opcode->result);
}

static inline void check_store(validator *v, const wasm_opcode *opcode)
{
    read_memory_argument(v, opcode);
    pop(v, opcode->first);
    pop(v, WEFT_WASM_I32);
}

/* Any other instruction on a memory or a data segment. */
void wasm_check_memory(validator *v, const wasm_opcode *opcode);
