/* Liveness flows backward through the instructions until it settles, which takes a round for each
 * level of nested loops. A `suspend` counts as falling through to its `resume`. */

#include "js/parse/liveness.h"

#include "base/bitset.h"

js_register_range js_range_of(const js_instruction *instruction, uint32_t operand)
{
    uint32_t first = (uint32_t)instruction->operands[operand];
    if (js_opcode_formats[instruction->opcode][operand + 1] != 'n') {
        bool opens =
            instruction->opcode == OP_for_in_open || instruction->opcode == OP_iterator_open;
        return (js_register_range){first, JS_ITERATION_REGISTERS, !opens, true};
    }
    bool clears = instruction->opcode == OP_clear;
    return (js_register_range){first + (js_is_call(instruction) ? JS_REGISTER_ARGUMENTS : 0),
                               (uint32_t)instruction->operands[operand + 1], !clears, clears};
}

bool js_uses_accessor(js_instruction *instruction)
{
    bool gets = instruction->opcode == OP_get_property || instruction->opcode == OP_get_length;
    return (gets || instruction->opcode == OP_set_property) &&
           js_cache_operand(instruction, gets + 1)->entry.access == JS_ACCESS_ACCESSOR;
}

bool js_falls_through(const js_instruction *instruction)
{
    js_opcode opcode = instruction->opcode;
    return opcode != OP_jump && opcode != OP_jump_table && opcode != OP_return_value &&
           opcode != OP_return_undefined && opcode != OP_throw_value && opcode != OP_rethrow &&
           opcode != OP_throw_error;
}

/* Turns what is live after an instruction into what is live before it. */
static void step_back(const js_instruction *instruction, uint64_t *live)
{
    const char *format = js_opcode_formats[instruction->opcode];
    for (uint32_t i = 0; format[i]; i++)
        if (format[i] == 'w')
            bitset_remove((bitset){live}, (uint32_t)instruction->operands[i]);
    for (uint32_t i = 0; format[i]; i++) {
        js_register_range range =
            format[i] == 'f' ? js_range_of(instruction, i) : (js_register_range){0};
        for (uint32_t k = 0; k < range.count; k++)
            (range.is_read ? bitset_add : bitset_remove)((bitset){live}, range.first + k);
    }
    for (uint32_t i = 0; format[i]; i++)
        if (format[i] == 'r' || format[i] == 'm')
            bitset_add((bitset){live}, (uint32_t)instruction->operands[i]);
    if (instruction->opcode == OP_construct)
        bitset_add((bitset){live}, (uint32_t)instruction->operands[1] + JS_REGISTER_THIS);
}

static void include(const js_liveness *facts, uint64_t *live, uint32_t offset)
{
    const uint64_t *other = js_live_at(facts, offset);
    for (uint32_t i = 0; i < facts->words; i++)
        live[i] |= other[i];
}

static uint32_t jump_target(const js_instruction *instruction, uint32_t offset)
{
    bool jumps = js_opcode_formats[instruction->opcode][0] == 'j';
    return jumps ? offset + (uint32_t)instruction->operands[0] : NO_INDEX;
}

/* js_handler_at, without its search. */
static const js_handler *handler_at(const js_liveness *facts, const js_code *code, uint32_t offset)
{
    uint32_t index = facts->handlers[js_number_at(facts, offset)];
    return index == NO_INDEX ? NULL : &js_body_of(code)->handlers[index];
}

static void find_live(const js_liveness *facts, const js_code *code, uint32_t offset,
                      uint64_t *live)
{
    const js_instruction *instruction = js_instruction_at(code->instructions, (int32_t)offset);
    uint32_t next = offset + js_instruction_size(instruction);
    memset(live, 0, facts->words * sizeof *live);
    if (js_falls_through(instruction))
        include(facts, live, next);
    if (jump_target(instruction, offset) != NO_INDEX)
        include(facts, live, jump_target(instruction, offset));
    for (int32_t i = 0; instruction->opcode == OP_jump_table && i < instruction->operands[3]; i++)
        include(facts, live, next + (uint32_t)i * SIZE_OF_jump);
    step_back(instruction, live);

    const js_handler *handler = handler_at(facts, code, offset);
    if (handler) {
        bool was_live = bitset_has((bitset){live}, handler->exception_register);
        include(facts, live, handler->target);
        if (!was_live)
            bitset_remove((bitset){live}, handler->exception_register);
    }
}

/* Returns the offset of each instruction. */
static uint32_t *survey(arena *memory, js_liveness *facts, const js_code *code)
{
    const js_body *body = js_body_of(code);
    uint32_t *offsets = arena_array(memory, uint32_t, body->size / sizeof(int32_t));
    facts->numbers = arena_array(memory, uint32_t, body->size / sizeof(int32_t));
    for (uint32_t offset = 0; offset < body->size;) {
        js_instruction *each = js_instruction_at(code->instructions, (int32_t)offset);
        facts->makes_calls |=
            js_is_call(each) || js_uses_accessor(each) || each->opcode == OP_get_super ||
            ((each->opcode == OP_iterator_next || each->opcode == OP_iterator_take) &&
             each->feedback & JS_SAW_GENERATOR);
        if (each->opcode == OP_new_arguments || each->opcode == OP_new_rest)
            facts->all_arguments_end = offset + js_instruction_size(each);
        facts->numbers[offset / sizeof(int32_t)] = facts->count;
        offsets[facts->count++] = offset;
        offset += js_instruction_size(each);
    }
    facts->is_target = arena_zeroed(memory, bool, facts->count);
    for (uint32_t i = 0; i < facts->count; i++) {
        uint32_t target =
            jump_target(js_instruction_at(code->instructions, (int32_t)offsets[i]), offsets[i]);
        if (target != NO_INDEX)
            facts->is_target[js_number_at(facts, target)] = true;
        if (js_instruction_at(code->instructions, (int32_t)offsets[i])->opcode == OP_resume)
            facts->is_target[i] = true;
    }
    facts->handlers = arena_unset(memory, uint32_t, facts->count);
    for (uint32_t i = body->handler_count; i-- > 0;) {
        const js_handler *each = &body->handlers[i];
        facts->is_target[js_number_at(facts, each->target)] = true;
        for (uint32_t at = js_number_at(facts, each->start); offsets[at] < each->end; at++)
            facts->handlers[at] = i;
    }
    return offsets;
}

js_liveness js_find_liveness(arena *memory, const js_code *code)
{
    js_liveness facts = {.words = (code->frame_size + 63) / 64};
    const uint32_t *offsets = survey(memory, &facts, code);
    size_t size = facts.words * sizeof(uint64_t);
    facts.live = arena_zeroed(memory, uint64_t, (size_t)facts.count * facts.words);
    uint64_t *live = arena_allocate(memory, size);
    for (bool is_settled = false; !is_settled;) {
        is_settled = true;
        for (uint32_t i = facts.count; i-- > 0;) {
            find_live(&facts, code, offsets[i], live);
            bool is_loop =
                js_instruction_at(code->instructions, (int32_t)offsets[i])->opcode == OP_loop;
            if (is_loop && memcmp(js_live_at(&facts, offsets[i]), live, size) != 0)
                is_settled = false;
            memcpy(js_live_at(&facts, offsets[i]), live, size);
        }
    }
    return facts;
}

uint64_t js_live_during_call(const js_liveness *facts, const js_code *code, uint32_t offset,
                             uint32_t word)
{
    const js_instruction *at = js_instruction_at(code->instructions, (int32_t)offset);
    uint32_t result = (uint32_t)at->operands[0];
    uint64_t live = js_live_at(facts, offset + js_instruction_size(at))[word];
    if (js_opcode_formats[at->opcode][0] == 'w' && result / 64 == word)
        live &= ~(UINT64_C(1) << result % 64);
    const js_handler *handler = handler_at(facts, code, offset);
    if (handler)
        live |= js_live_at(facts, handler->target)[word] & js_live_at(facts, offset)[word];
    return live;
}
