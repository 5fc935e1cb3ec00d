/* The shape of a function's bytecode: where its blocks start, and which registers are live. */
#pragma once

#include "base/arena.h"
#include "js/objects/code.h"

typedef struct js_liveness {
    uint32_t *numbers;  /* of the instructions, by their offset in words */
    uint64_t *live;     /* before each instruction, `words` words of bits */
    bool *is_target;    /* by number */
    uint32_t *handlers; /* likewise: the index of the innermost around it, or NO_INDEX */
    uint32_t count;
    uint32_t words;
    bool makes_calls;
    uint32_t all_arguments_end; /* the offset past the last instruction that reads them all, or 0 */
} js_liveness;

js_liveness js_find_liveness(arena *memory, const js_code *code);

static inline uint32_t js_number_at(const js_liveness *facts, uint32_t offset)
{
    return facts->numbers[offset / sizeof(int32_t)];
}

static inline uint64_t *js_live_at(const js_liveness *facts, uint32_t offset)
{
    return facts->live + (size_t)js_number_at(facts, offset) * facts->words;
}

/* A word of the registers that the instruction at `offset` needs once its callee has returned or
 * thrown. */
uint64_t js_live_during_call(const js_liveness *facts, const js_code *code, uint32_t offset,
                             uint32_t word);

/* The registers that an `f` operand stands for. */
typedef struct js_register_range {
    uint32_t first;
    uint32_t count;
    bool is_read;
    bool is_written;
} js_register_range;

js_register_range js_range_of(const js_instruction *instruction, uint32_t operand);

static inline bool js_is_call(const js_instruction *instruction)
{
    return instruction->opcode >= OP_call && instruction->opcode <= OP_construct;
}

/* Whether it accesses a property, and last found a getter or setter. */
bool js_uses_accessor(js_instruction *instruction);

bool js_falls_through(const js_instruction *instruction);
