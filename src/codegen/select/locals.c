/* Gives slots, and variables that were not promoted, their places in the frame. */
#include "base/bitset.h"
#include "codegen/convention.h"
#include "codegen/select/selector.h"

static uint32_t claim_local(selector *s, uint32_t size, uint32_t alignment)
{
    enum { LARGEST_LOCALS = 1 << 29 };
    machine_frame *frame = &s->out->frame;
    uint64_t offset = align_up(frame->locals_size, alignment);
    if (offset + size > LARGEST_LOCALS)
        arena_exhausted(s->out->memory);
    frame->locals_size = (uint32_t)offset + size;
    return (uint32_t)offset;
}

static bool is_traced(const selector *s, variable_id variable)
{
    uint32_t type = s->fn->variable_types.items[variable];
    return type == WEFT_REF || (type == WEFT_I64 && boxes_references(s->fn));
}

static void claim_variable(selector *s, variable_id variable)
{
    uint32_t type = s->fn->variable_types.items[variable];
    s->variable_offsets[variable] =
        claim_local(s, type_size(type), MIN(type_size(type), STACK_ALIGNMENT));
    if (is_traced(s, variable))
        vector_push(s->out->memory, &s->out->frame.reference_locals, s->variable_offsets[variable]);
}

/* The variables that the entry block sets before it reads them need no zero to start with. */
static bitset find_initialized(const selector *s)
{
    bitset seen = bitset_new(s->out->memory, s->fn->variable_types.count);
    bitset initialized = bitset_new(s->out->memory, s->fn->variable_types.count);
    for_each_instruction (value, s->fn, ENTRY_BLOCK) {
        const instruction *ins = definition(s, value);
        if ((ins->op == WEFT_OP_GET || ins->op == WEFT_OP_SET) &&
            bitset_insert(seen, ins->immediate) && ins->op == WEFT_OP_SET &&
            !is_traced(s, ins->immediate))
            bitset_add(initialized, ins->immediate);
    }
    return initialized;
}

void lay_out_locals(selector *s)
{
    const function *fn = s->fn;
    uint32_t variable_count = fn->variable_types.count;
    s->variable_offsets = arena_unset(fn->memory, uint32_t, variable_count);
    s->slot_offsets = arena_unset(fn->memory, uint32_t, fn->slot_sizes.count);
    if (variable_count == 0 && fn->slot_sizes.count == 0)
        return;

    bitset initialized = find_initialized(s);
    index_vector later = {0};
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = definition(s, value);
        if ((ins->op != WEFT_OP_GET && ins->op != WEFT_OP_SLOT) || !s->values[value].use_count)
            continue;
        if (ins->op == WEFT_OP_SLOT || bitset_has(initialized, ins->immediate))
            vector_push(fn->memory, &later, value);
        else if (s->variable_offsets[ins->immediate] == NO_INDEX)
            claim_variable(s, ins->immediate);
    }
    s->zeroed_size = claim_local(s, 0, STACK_ALIGNMENT);

    for (uint32_t i = 0; i < later.count; i++) {
        const instruction *ins = definition(s, later.items[i]);
        if (ins->op == WEFT_OP_SLOT)
            s->slot_offsets[ins->immediate] =
                claim_local(s, fn->slot_sizes.items[ins->immediate], STACK_ALIGNMENT);
        else if (s->variable_offsets[ins->immediate] == NO_INDEX)
            claim_variable(s, ins->immediate);
    }
}
