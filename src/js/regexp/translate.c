/* Each instruction of a program as blocks of weft's IR. match.c says what they mean. */
#include "js/regexp/translator.h"

/* ---- Reading the text. Each test leaves for `otherwise`, or goes on. ---- */

static weft_value unit_at(const translator *t, weft_value position)
{
    weft_value offset = with(t, WEFT_OP_SHL, position, t->is_wide);
    return weft_load(t->builder, t->is_wide ? WEFT_OP_LOAD16_U : WEFT_OP_LOAD8_U, WEFT_I64,
                     weft_binary(t->builder, WEFT_OP_ADD, t->text, offset), 0, WEFT_INVARIANT);
}

static weft_value is_outside(const translator *t, weft_value unit, uint32_t first, uint32_t last)
{
    if (first == last)
        return with(t, WEFT_OP_NE, unit, first);
    return with(t, WEFT_OP_GT_U, with(t, WEFT_OP_SUB, unit, first), last - first);
}

/* A filter whose members, or whose others, are one range needs no look at its bits. */
static weft_value lacks_latin1(const translator *t, const regexp_filter *filter, weft_value unit)
{
    uint32_t edges[2] = {AHEAD_WIDE, AHEAD_WIDE};
    uint32_t count = 0;
    for (uint32_t i = 1; i < AHEAD_WIDE && count <= 2; i++)
        if (filter_has(filter, i) != filter_has(filter, i - 1) && count++ < 2)
            edges[count - 1] = i;
    if (count == 0)
        return weft_i32(t->builder, !filter_has(filter, 0));
    if (count <= 2) {
        weft_value outside = is_outside(t, unit, edges[0], edges[1] - 1);
        return filter_has(filter, 0)
                   ? weft_binary(t->builder, WEFT_OP_EQ, outside, weft_i32(t->builder, 0))
                   : outside;
    }
    weft_value offset = with(t, WEFT_OP_SHL, with(t, WEFT_OP_SHR_U, unit, 6), 3);
    weft_value word = load_word(
        t, weft_binary(t->builder, WEFT_OP_ADD, address_of(t, filter), offset), 0, WEFT_INVARIANT);
    weft_value bit = with(t, WEFT_OP_AND, weft_binary(t->builder, WEFT_OP_SHR_U, word, unit), 1);
    return with(t, WEFT_OP_EQ, bit, 0);
}

void regexp_test_unit(const translator *t, const regexp_filter *filter, weft_value position,
                      weft_block otherwise)
{
    weft_value unit = unit_at(t, position);
    weft_block passed = new_block(t);
    if (t->is_wide)
        leave_if(t, with(t, WEFT_OP_GT_U, unit, MAX_LATIN1),
                 filter_has(filter, AHEAD_WIDE) ? passed : otherwise);
    weft_branch(t->builder, lacks_latin1(t, filter, unit), otherwise, passed);
    weft_begin(t->builder, passed);
}

/* Moves over a member of the class, forwards or backwards, unless the position is at `limit`. */
static void take_member(const translator *t, uint32_t index, int64_t direction, weft_value limit,
                        weft_block otherwise)
{
    const regexp_class *class = &program_classes(t->program)[index];
    weft_value position = get(t, t->position);
    leave_if(t, weft_binary(t->builder, direction > 0 ? WEFT_OP_GE_U : WEFT_OP_EQ, position, limit),
             otherwise);
    weft_value place = direction > 0 ? position : with(t, WEFT_OP_SUB, position, 1);
    if (!t->is_wide || !filter_has(&class->filter, AHEAD_WIDE)) {
        regexp_test_unit(t, &class->filter, place, otherwise);
        advance(t, t->position, direction);
        return;
    }
    weft_block passed = new_block(t);
    weft_block wide = new_block(t);
    weft_block_set_cold(t->builder, wide);
    weft_value unit = unit_at(t, place);
    leave_if(t, with(t, WEFT_OP_GT_U, unit, MAX_LATIN1), wide);
    leave_if(t, lacks_latin1(t, &class->filter, unit), otherwise);
    advance(t, t->position, direction);
    weft_jump(t->builder, passed, NULL);

    weft_begin(t->builder, wide);
    weft_value arguments[] = {address_of(t, t->program), address_of(t, class), t->text, t->length,
                              position};
    weft_value target =
        direction > 0
            ? weft_symbol(t->builder, "regexp_member_after", (uintptr_t)regexp_member_after)
            : weft_symbol(t->builder, "regexp_member_before", (uintptr_t)regexp_member_before);
    weft_value length;
    weft_call_c(t->builder, t->class_signature, target, arguments, &length);
    length = weft_unary(t->builder, WEFT_OP_EXTEND_U, length);
    leave_if(t, with(t, WEFT_OP_EQ, length, 0), otherwise);
    weft_set(t->builder, t->position,
             weft_binary(t->builder, direction > 0 ? WEFT_OP_ADD : WEFT_OP_SUB, position, length));
    jump_and_begin(t, passed);
}

static void test_between_characters(const translator *t, weft_block otherwise)
{
    if (!t->is_wide)
        return;
    weft_block passed = new_block(t);
    weft_value position = get(t, t->position);
    leave_if_equal(t, position, t->length, passed);
    leave_if(t,
             is_outside(t, unit_at(t, position), FIRST_TRAIL_SURROGATE,
                        FIRST_TRAIL_SURROGATE + (1 << SURROGATE_BITS) - 1),
             passed);
    leave_if(t, with(t, WEFT_OP_EQ, position, 0), passed);
    weft_value before = unit_at(t, with(t, WEFT_OP_SUB, position, 1));
    weft_branch(t->builder, is_outside(t, before, FIRST_LEAD_SURROGATE, FIRST_TRAIL_SURROGATE - 1),
                passed, otherwise);
    weft_begin(t->builder, passed);
}

static void test_ahead(const translator *t, uint32_t index, weft_block otherwise)
{
    const regexp_filter *filter = &program_filters(t->program)[index];
    uint64_t common = UINT64_MAX;
    for (uint32_t i = 0; i < FILTER_WORDS; i++)
        common &= filter->words[i];
    if (common == UINT64_MAX)
        return;
    weft_block passed = new_block(t);
    weft_value position = get(t, t->position);
    leave_if_equal(t, position, t->length, filter_has(filter, AHEAD_END) ? passed : otherwise);
    regexp_test_unit(t, filter, position, otherwise);
    jump_and_begin(t, passed);
}

/* ---- Choices and registers ---- */

/* `bound` may be no value. */
static void push(const translator *t, uint32_t resumption, weft_value position, weft_value bound)
{
    leave_if_equal(t, get(t, t->top), t->stack_end, t->give_up);
    store_choice(t, offsetof(regexp_choice, address), weft_i64(t->builder, resumption));
    store_choice(t, offsetof(regexp_choice, position), position);
    if (bound.id)
        store_choice(t, offsetof(regexp_choice, bound), bound);
    advance(t, t->top, sizeof(regexp_choice));
}

static void push_branch(translator *t, uint32_t target)
{
    push(t, add_resumption(t, t->blocks[target]), get(t, t->position), (weft_value){0});
}

static weft_value get_register(const translator *t, uint32_t index)
{
    return load_index(t, t->registers, index * sizeof(uint32_t), ALIAS_REGISTERS);
}

static void store_register(const translator *t, uint32_t index, weft_value value)
{
    weft_store(t->builder, WEFT_OP_STORE32, t->registers, (int32_t)(index * sizeof(uint32_t)),
               value, ALIAS_REGISTERS);
}

static void set_register(const translator *t, uint32_t index, weft_value value)
{
    push(t, RESUME_UNDO, get_register(t, index), weft_i64(t->builder, index * sizeof(uint32_t)));
    store_register(t, index, value);
}

/* ---- Instructions ---- */

static void translate_unit(const translator *t, const regexp_instruction *instruction)
{
    weft_value position = get(t, t->position);
    leave_if_equal(t, position, t->length, t->fail);
    uint32_t case_bit = instruction->unit ^ instruction->other_case;
    weft_value unit = with(t, WEFT_OP_OR, unit_at(t, position), case_bit);
    leave_if(t, with(t, WEFT_OP_NE, unit, instruction->unit | case_bit), t->fail);
    advance(t, t->position, 1);
}

static weft_value position_after(const translator *t, uint32_t count)
{
    if (count == REGEXP_UNBOUNDED)
        return t->length;
    weft_value sum = with(t, WEFT_OP_ADD, get(t, t->position), count);
    return weft_ternary(t->builder, WEFT_OP_SELECT, sum, t->length,
                        weft_binary(t->builder, WEFT_OP_LT_U, sum, t->length));
}

/* Takes from `min` to `most` members of the class, and gives the earliest end allowed. */
static weft_value skip_class(const translator *t, const regexp_instruction *run, uint32_t most)
{
    weft_value floor = with(t, WEFT_OP_ADD, get(t, t->position), run->min);
    if (most == 0)
        return floor;
    weft_value limit = position_after(t, most);
    weft_block loop = new_block(t);
    weft_block done = new_block(t);
    jump_and_begin(t, loop);
    take_member(t, run->operand, 1, limit, done);
    weft_jump(t->builder, loop, NULL);
    weft_begin(t->builder, done);
    if (run->min > 0)
        leave_if(t, weft_binary(t->builder, WEFT_OP_LT_U, get(t, t->position), floor), t->fail);
    return floor;
}

/* The run ends at one place after another, down or up to `bound`, wherever the rest may match. */
static void translate_run(translator *t, const regexp_instruction *run, weft_block next)
{
    bool is_lazy = run->opcode == RE_LAZY_RUN;
    weft_value bound = position_after(t, run->max);
    weft_value floor = skip_class(t, run, is_lazy ? run->min : run->max);
    weft_set(t->builder, t->bound, is_lazy ? bound : floor);
    t->fail = t->backtrack;

    weft_block attempt = new_block(t);
    weft_block move = new_block(t);
    jump_and_begin(t, attempt);
    test_ahead(t, run->filter, move);
    if (!is_lazy && program_classes(t->program)[run->operand].reads_pairs)
        test_between_characters(t, move);
    leave_if_equal(t, get(t, t->position), get(t, t->bound), next);
    push(t, add_resumption(t, move), get(t, t->position), get(t, t->bound));
    weft_jump(t->builder, next, NULL);

    weft_begin(t->builder, move);
    if (is_lazy) {
        take_member(t, run->operand, 1, get(t, t->bound), t->fail);
    } else {
        leave_if_equal(t, get(t, t->position), get(t, t->bound), t->fail);
        advance(t, t->position, -1);
    }
    weft_jump(t->builder, attempt, NULL);
}

static void translate_split(translator *t, const regexp_instruction *split)
{
    test_ahead(t, split->filter, t->blocks[split->other_target]);
    test_ahead(t, split->other_filter, t->blocks[split->target]);
    push_branch(t, split->other_target);
    weft_jump(t->builder, t->blocks[split->target], NULL);
}

static void translate_clear(const translator *t, const regexp_instruction *clear)
{
    weft_value none = weft_i64(t->builder, NO_INDEX);
    for (uint32_t i = clear->min; i < clear->max; i++) {
        weft_block done = new_block(t);
        leave_if_equal(t, get_register(t, i), none, done);
        set_register(t, i, none);
        jump_and_begin(t, done);
    }
}

static void translate_reference(const translator *t, const regexp_instruction *reference,
                                weft_block next)
{
    bool is_backward = reference->opcode == RE_REFERENCE_BEHIND;
    int64_t direction = is_backward ? -1 : 1;
    weft_value from = get_register(t, 2 * reference->operand + is_backward);
    weft_value to = get_register(t, 2 * reference->operand + !is_backward);
    leave_if(t, with(t, WEFT_OP_EQ, from, NO_INDEX), next);
    leave_if(t, with(t, WEFT_OP_EQ, to, NO_INDEX), next);
    weft_set(t->builder, t->bound, from);
    weft_block loop = new_block(t);
    weft_block same = new_block(t);
    jump_and_begin(t, loop);
    leave_if_equal(t, get(t, t->bound), to, next);
    leave_if_equal(t, get(t, t->position), is_backward ? weft_i64(t->builder, 0) : t->length,
                   t->fail);
    leave_if_equal(t, unit_at(t, with(t, WEFT_OP_SUB, get(t, t->bound), is_backward)),
                   unit_at(t, with(t, WEFT_OP_SUB, get(t, t->position), is_backward)), same);
    weft_jump(t->builder, reference->rule == CASE_MATTERS ? t->fail : t->give_up, NULL);
    weft_begin(t->builder, same);
    advance(t, t->bound, direction);
    advance(t, t->position, direction);
    weft_jump(t->builder, loop, NULL);
}

/* `position` may lie just outside the text, at either end. */
static void branch_on_word(const translator *t, weft_value position, case_rule rule, weft_block yes,
                           weft_block no)
{
    static const regexp_filter word_units = {
        {UINT64_C(0x3ff) << '0', UINT64_C(0x07fffffe87fffffe)}};
    leave_if(t, weft_binary(t->builder, WEFT_OP_GE_U, position, t->length), no);
    if (t->is_wide && rule == CASE_BY_FOLDING) {
        leave_if(t, with(t, WEFT_OP_EQ, unit_at(t, position), LONG_S), yes);
        leave_if(t, with(t, WEFT_OP_EQ, unit_at(t, position), KELVIN_SIGN), yes);
    }
    regexp_test_unit(t, &word_units, position, no);
    weft_jump(t->builder, yes, NULL);
}

static void translate_boundary(const translator *t, case_rule rule, weft_block at_one,
                               weft_block elsewhere)
{
    weft_value position = get(t, t->position);
    weft_block after_word = new_block(t);
    weft_block after_other = new_block(t);
    branch_on_word(t, with(t, WEFT_OP_SUB, position, 1), rule, after_word, after_other);
    weft_begin(t->builder, after_word);
    branch_on_word(t, position, rule, elsewhere, at_one);
    weft_begin(t->builder, after_other);
    branch_on_word(t, position, rule, at_one, elsewhere);
}

static void translate_line_edge(const translator *t, int64_t offset, weft_block next)
{
    static const uint16_t terminators[] = {'\n', '\r', 0x2028, 0x2029};
    weft_value position = with(t, WEFT_OP_ADD, get(t, t->position), offset);
    leave_if(t, weft_binary(t->builder, WEFT_OP_GE_U, position, t->length), next);
    weft_value unit = unit_at(t, position);
    for (uint32_t i = 0; i < COUNT_OF(terminators); i++)
        if (t->is_wide || terminators[i] <= MAX_LATIN1)
            leave_if(t, with(t, WEFT_OP_EQ, unit, terminators[i]), next);
    weft_jump(t->builder, t->fail, NULL);
}

static void open_lookahead(translator *t, uint32_t if_it_fails)
{
    int32_t offset = (int32_t)(t->lookahead_depth++ * sizeof(uintptr_t));
    weft_store(t->builder, WEFT_OP_STORE, t->lookaheads, offset, get(t, t->top), ALIAS_LOOKAHEADS);
    push_branch(t, if_it_fails);
}

/* It holds no group, so nothing in it needs undoing. */
static void close_lookahead(translator *t, weft_block target)
{
    size_t offset = --t->lookahead_depth * sizeof(uintptr_t);
    weft_value choice = load_word(t, t->lookaheads, offset, ALIAS_LOOKAHEADS);
    weft_set(t->builder, t->top, choice);
    weft_set(t->builder, t->position,
             load_index(t, choice, offsetof(regexp_choice, position), ALIAS_STACK));
    weft_jump(t->builder, target, NULL);
}

static void translate_counting(const translator *t, const regexp_instruction *instruction,
                               uint32_t address)
{
    uint32_t index = instruction->operand;
    weft_value value = get_register(t, index);
    if (instruction->opcode == RE_COUNT_TEST) {
        check_interrupt(t);
        leave_if(t, with(t, WEFT_OP_LT_U, value, instruction->min), t->blocks[address + 2]);
        leave_if(t, with(t, WEFT_OP_EQ, value, instruction->max), t->blocks[instruction->target]);
    } else if (instruction->opcode == RE_PROGRESS) {
        weft_value count = get_register(t, index + 1);
        leave_if(t, with(t, WEFT_OP_LT_U, count, instruction->min), t->blocks[address + 1]);
        leave_if_equal(t, value, get(t, t->position), t->fail);
    } else {
        bool starts = instruction->opcode == RE_COUNT_START;
        set_register(t, index, starts ? weft_i64(t->builder, 0) : with(t, WEFT_OP_ADD, value, 1));
    }
}

/* A block that this leaves open goes on to the next instruction. */
static void translate(translator *t, const regexp_instruction *instruction, uint32_t address)
{
    weft_block next = t->blocks[MIN(address + 1, t->program->instruction_count - 1)];
    weft_value position = get(t, t->position);
    if (instruction->opcode >= RE_FIRST_WITH_CHOICES)
        t->fail = t->backtrack;
    switch (instruction->opcode) {
    case RE_UNIT:
        translate_unit(t, instruction);
        break;
    case RE_CLASS:
        take_member(t, instruction->operand, 1, t->length, t->fail);
        break;
    case RE_CLASS_BEHIND:
        take_member(t, instruction->operand, -1, weft_i64(t->builder, 0), t->fail);
        break;
    case RE_BETWEEN_CHARACTERS:
        test_between_characters(t, t->fail);
        break;
    case RE_WHOLE_RUN:
        skip_class(t, instruction, instruction->max);
        break;
    case RE_GREEDY_RUN:
    case RE_LAZY_RUN:
        translate_run(t, instruction, next);
        break;
    case RE_SPLIT:
        translate_split(t, instruction);
        break;
    case RE_JUMP:
        if (instruction->target < address)
            check_interrupt(t);
        next = t->blocks[instruction->target];
        break;
    case RE_MARK:
        store_register(t, instruction->operand, position);
        break;
    case RE_SAVE:
        set_register(t, instruction->operand, position);
        break;
    case RE_CLEAR:
        translate_clear(t, instruction);
        break;
    case RE_COUNT_START:
    case RE_COUNT_TEST:
    case RE_COUNT_STEP:
    case RE_PROGRESS:
        translate_counting(t, instruction, address);
        break;
    case RE_REFERENCE:
    case RE_REFERENCE_BEHIND:
        translate_reference(t, instruction, next);
        break;
    case RE_TEXT_START:
        leave_if(t, with(t, WEFT_OP_NE, position, 0), t->fail);
        break;
    case RE_TEXT_END:
        leave_if(t, weft_binary(t->builder, WEFT_OP_NE, position, t->length), t->fail);
        break;
    case RE_LINE_START:
    case RE_LINE_END:
        translate_line_edge(t, instruction->opcode == RE_LINE_START ? -1 : 0, next);
        break;
    case RE_BOUNDARY:
        translate_boundary(t, instruction->rule, next, t->fail);
        break;
    case RE_NOT_BOUNDARY:
        translate_boundary(t, instruction->rule, t->fail, next);
        break;
    case RE_LOOK:
        open_lookahead(t, instruction->target);
        break;
    case RE_LOOK_ACCEPT:
        close_lookahead(t, t->blocks[instruction->target]);
        break;
    case RE_LOOK_REJECT:
        close_lookahead(t, t->fail);
        break;
    case RE_FAIL:
        next = t->fail;
        break;
    case RE_MATCH:
        store_register(t, 0, get(t, t->start));
        store_register(t, 1, position);
        return_outcome(t, REGEXP_MATCH);
        break;
    }
    weft_jump(t->builder, next, NULL);
}

void regexp_translate_instructions(translator *t)
{
    for (uint32_t i = 0; i < t->program->instruction_count; i++) {
        weft_begin(t->builder, t->blocks[i]);
        translate(t, &t->program->code[i], i);
    }
}
