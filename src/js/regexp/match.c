/* The backtracking matcher.
 *
 * One stack holds both the choices still to be tried and the old values of the registers changed
 * since, so failing restores the registers on its way to the latest choice. A run of one class is
 * a single choice however long it is. All of it is inlined twice, for narrow and for wide text. */
#include "js/regexp/program.h"

#define INLINE static inline __attribute__((always_inline))

enum { STEPS_BETWEEN_POLLS = 1 << 16 };

typedef struct machine {
    regexp_matcher *matcher;
    const regexp_program *program;
    const regexp_class *classes;
    const regexp_filter *filters;
    text_span text;
    uint32_t *registers;
    regexp_choice *top;
    regexp_choice *stack_end;
    const regexp_instruction *next;
    uint32_t position;
    int64_t steps_left;
    regexp_outcome outcome; /* REGEXP_NO_MATCH while the search goes on */
} machine;

static uint32_t length_if_member(const regexp_program *program, const regexp_class *class,
                                 uint32_t character)
{
    const code_range *ranges = program_ranges(program) + class->first_range;
    for (uint32_t low = 0, high = class->range_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (character < ranges[middle].first)
            high = middle;
        else if (character > ranges[middle].last)
            low = middle + 1;
        else
            return utf16_length(character);
    }
    return 0;
}

uint32_t regexp_member_after(const regexp_program *program, const regexp_class *class,
                             const uint16_t *units, uint64_t length, uint64_t position)
{
    text_span text = span_of_units(units, (uint32_t)length);
    return length_if_member(program, class,
                            class->reads_pairs ? span_code_point_at(text, (uint32_t)position)
                                               : units[position]);
}

uint32_t regexp_member_before(const regexp_program *program, const regexp_class *class,
                              const uint16_t *units, uint64_t length, uint64_t position)
{
    text_span text = span_of_units(units, (uint32_t)length);
    return length_if_member(program, class,
                            class->reads_pairs ? span_code_point_before(text, (uint32_t)position)
                                               : units[position - 1]);
}

/* This and all the steps below return false to backtrack; or to stop, having set the outcome. */
INLINE bool push(machine *m, regexp_choice choice)
{
    if (UNLIKELY(m->top == m->stack_end)) {
        ptrdiff_t depth = m->top - m->matcher->stack;
        if (!regexp_grow_stack(m->matcher)) {
            m->outcome = REGEXP_OUT_OF_MEMORY;
            return false;
        }
        m->top = m->matcher->stack + depth;
        m->stack_end = m->matcher->stack_end;
    }
    *m->top++ = choice;
    return true;
}

INLINE bool may_go_on(machine *m)
{
    if (UNLIKELY(m->steps_left < 0)) {
        m->matcher->steps += STEPS_BETWEEN_POLLS;
        m->steps_left = STEPS_BETWEEN_POLLS;
        m->matcher->poll(m->matcher->context);
    }
    return m->outcome == REGEXP_NO_MATCH;
}

INLINE bool set_register(machine *m, uint32_t index, uint32_t value)
{
    uint32_t old = m->registers[index];
    m->registers[index] = value;
    return old == value || push(m, (regexp_choice){CHOICE_UNDO, index, old, 0});
}

INLINE bool clear_registers(machine *m, uint32_t first, uint32_t end)
{
    m->steps_left -= end - first;
    for (uint32_t i = first; i < end; i++) {
        if (!set_register(m, i, NO_INDEX))
            return false;
    }
    return true;
}

/* The length of the member of a class at `position`, which is within the text; 0 if there is none.
 */
INLINE uint32_t member_at(const machine *m, uint32_t class, uint32_t position)
{
    uint16_t unit = span_at(m->text, position);
    if (unit <= MAX_LATIN1)
        return filter_has(&m->classes[class].filter, unit);
    return regexp_member_after(m->program, &m->classes[class], m->text.wide, m->text.length,
                               position);
}

INLINE bool match_class(machine *m, uint32_t class)
{
    uint32_t length = m->position < m->text.length ? member_at(m, class, m->position) : 0;
    m->position += length;
    return length > 0;
}

INLINE bool match_class_behind(machine *m, const regexp_class *class)
{
    if (m->position == 0)
        return false;
    uint32_t length = m->text.is_wide ? regexp_member_before(m->program, class, m->text.wide,
                                                             m->text.length, m->position)
                                      : filter_has(&class->filter, m->text.narrow[m->position - 1]);
    m->position -= length;
    return length > 0;
}

/* Where the members of a class that begin at `position` end, at the latest at `limit`. */
INLINE uint32_t skip_class(machine *m, uint32_t class, uint32_t position, uint32_t limit)
{
    uint32_t end = position;
    for (uint32_t length; end < limit && (length = member_at(m, class, end));)
        end += m->text.is_wide ? length : 1;
    m->steps_left -= end - position;
    return end;
}

INLINE uint32_t position_after(const machine *m, uint32_t count)
{
    return m->position + MIN(count, m->text.length - m->position);
}

INLINE uint32_t address_of(const machine *m, const regexp_instruction *instruction)
{
    return (uint32_t)(instruction - m->program->code);
}

/* Ends a greedy run at the last place from `end` down to `floor` where the rest may match. */
INLINE bool end_run_late(machine *m, const regexp_instruction *run, uint32_t end, uint32_t floor)
{
    while (!filter_has(&m->filters[run->filter], ahead_in(m->text, end)) ||
           (m->classes[run->operand].reads_pairs && span_splits_pair(m->text, end))) {
        if (end-- == floor)
            return false;
    }
    m->position = end;
    m->next = run + 1;
    return end == floor ||
           push(m, (regexp_choice){CHOICE_SHORTER, address_of(m, run), end - 1, floor});
}

/* Ends a lazy run at the first such place from `end` up to `ceiling`. */
INLINE bool end_run_early(machine *m, const regexp_instruction *run, uint32_t end, uint32_t ceiling)
{
    for (uint32_t more;; end += more) {
        m->steps_left--;
        more = end < ceiling ? member_at(m, run->operand, end) : 0;
        if (filter_has(&m->filters[run->filter], ahead_in(m->text, end))) {
            m->position = end;
            m->next = run + 1;
            return more == 0 ||
                   push(m, (regexp_choice){CHOICE_LONGER, address_of(m, run), end + more, ceiling});
        }
        if (more == 0)
            return false;
    }
}

INLINE bool match_run(machine *m, const regexp_instruction *run, regexp_opcode opcode)
{
    uint32_t start = m->position;
    uint32_t limit = position_after(m, opcode == RE_LAZY_RUN ? run->min : run->max);
    uint32_t end = skip_class(m, run->operand, start, limit);
    if (end - start < run->min)
        return false;
    if (opcode == RE_LAZY_RUN)
        return end_run_early(m, run, end, position_after(m, run->max));
    if (opcode == RE_GREEDY_RUN)
        return end_run_late(m, run, end, start + run->min);
    m->position = end;
    return true;
}

INLINE bool match_split(machine *m, const regexp_instruction *split)
{
    uint32_t ahead = ahead_in(m->text, m->position);
    bool other_may_match = filter_has(&m->filters[split->other_filter], ahead);
    if (!filter_has(&m->filters[split->filter], ahead)) {
        m->next = m->program->code + split->other_target;
        return other_may_match;
    }
    m->next = m->program->code + split->target;
    return !other_may_match ||
           push(m, (regexp_choice){CHOICE_BRANCH, split->other_target, m->position, 0});
}

static bool are_alike(text_span a, text_span b, case_rule rule)
{
    for (uint32_t i = 0; i < a.length;) {
        uint32_t of_a = rule == CASE_BY_FOLDING ? span_code_point_at(a, i) : span_at(a, i);
        uint32_t of_b = rule == CASE_BY_FOLDING ? span_code_point_at(b, i) : span_at(b, i);
        if (of_a != of_b && least_in_orbit(of_a, rule) != least_in_orbit(of_b, rule))
            return false;
        i += utf16_length(of_a);
    }
    return true;
}

INLINE bool match_reference(machine *m, const regexp_instruction *reference)
{
    const uint32_t *bounds = m->registers + 2 * (size_t)reference->operand;
    if (bounds[0] == NO_INDEX || bounds[1] == NO_INDEX)
        return true;
    uint32_t length = bounds[1] - bounds[0];
    bool is_backward = reference->opcode == RE_REFERENCE_BEHIND;
    if (length > (is_backward ? m->position : m->text.length - m->position))
        return false;
    uint32_t start = is_backward ? m->position - length : m->position;
    m->position = is_backward ? start : start + length;
    m->steps_left -= length;
    return are_alike(span_slice(m->text, bounds[0], bounds[1]),
                     span_slice(m->text, start, start + length), reference->rule);
}

/* `index` may lie just outside the text, at either end. */
INLINE bool is_word_at(const machine *m, uint32_t index, case_rule rule)
{
    if (index >= m->text.length)
        return false;
    uint32_t unit = span_at(m->text, index);
    return (unit | ('a' - 'A')) - 'a' < 26 || unit - '0' < 10 || unit == '_' ||
           (rule == CASE_BY_FOLDING && (unit == LONG_S || unit == KELVIN_SIGN));
}

INLINE bool is_line_edge_at(const machine *m, uint32_t index)
{
    return index >= m->text.length || is_line_terminator(span_at(m->text, index));
}

/* The groups that a lookahead set stay set, so their old values stay on the stack. */
INLINE void accept_lookahead(machine *m)
{
    regexp_choice *base = m->top - 1;
    while (base->kind != CHOICE_LOOKAHEAD)
        base--;
    m->position = base->position;
    m->steps_left -= m->top - base;
    regexp_choice *kept = base;
    for (const regexp_choice *choice = base + 1; choice < m->top; choice++) {
        if (choice->kind == CHOICE_UNDO)
            *kept++ = *choice;
    }
    m->top = kept;
}

INLINE void reject_lookahead(machine *m)
{
    while ((--m->top)->kind != CHOICE_LOOKAHEAD) {
        if (m->top->kind == CHOICE_UNDO)
            m->registers[m->top->address] = m->top->position;
    }
}

INLINE bool step(machine *m)
{
    const regexp_instruction *instruction = m->next++;
    uint32_t position = m->position;
    m->steps_left--;
    switch (instruction->opcode) {
    case RE_UNIT:
        m->position++;
        return position < m->text.length && (span_at(m->text, position) == instruction->unit ||
                                             span_at(m->text, position) == instruction->other_case);
    case RE_CLASS:
        return match_class(m, instruction->operand);
    case RE_CLASS_BEHIND:
        return match_class_behind(m, &m->classes[instruction->operand]);
    case RE_GREEDY_RUN:
        return match_run(m, instruction, RE_GREEDY_RUN);
    case RE_LAZY_RUN:
        return match_run(m, instruction, RE_LAZY_RUN);
    case RE_WHOLE_RUN:
        return match_run(m, instruction, RE_WHOLE_RUN);
    case RE_SPLIT:
        return match_split(m, instruction);
    case RE_JUMP:
        m->next = m->program->code + instruction->target;
        return may_go_on(m);
    case RE_MARK:
        m->registers[instruction->operand] = position;
        return true;
    case RE_SAVE:
        return set_register(m, instruction->operand, position);
    case RE_CLEAR:
        return clear_registers(m, instruction->min, instruction->max);
    case RE_COUNT_START:
        return set_register(m, instruction->operand, 0);
    case RE_COUNT_TEST:
        if (m->registers[instruction->operand] < instruction->min)
            m->next++;
        else if (m->registers[instruction->operand] == instruction->max)
            m->next = m->program->code + instruction->target;
        return true;
    case RE_COUNT_STEP:
        return set_register(m, instruction->operand, m->registers[instruction->operand] + 1);
    case RE_PROGRESS:
        return m->registers[instruction->operand] != position ||
               m->registers[instruction->operand + 1] < instruction->min;
    case RE_REFERENCE:
    case RE_REFERENCE_BEHIND:
        return match_reference(m, instruction);
    case RE_BETWEEN_CHARACTERS:
        return !span_splits_pair(m->text, position);
    case RE_TEXT_START:
        return position == 0;
    case RE_TEXT_END:
        return position == m->text.length;
    case RE_LINE_START:
        return is_line_edge_at(m, position - 1);
    case RE_LINE_END:
        return is_line_edge_at(m, position);
    case RE_BOUNDARY:
        return is_word_at(m, position - 1, instruction->rule) !=
               is_word_at(m, position, instruction->rule);
    case RE_NOT_BOUNDARY:
        return is_word_at(m, position - 1, instruction->rule) ==
               is_word_at(m, position, instruction->rule);
    case RE_LOOK:
        return push(m, (regexp_choice){CHOICE_LOOKAHEAD, instruction->target, position, 0});
    case RE_LOOK_ACCEPT:
        accept_lookahead(m);
        m->next = m->program->code + instruction->target;
        return true;
    case RE_LOOK_REJECT:
        reject_lookahead(m);
        return false;
    case RE_FAIL:
        return false;
    case RE_MATCH:
        m->outcome = REGEXP_MATCH;
        return false;
    }
    UNREACHABLE();
}

/* Resumes at the latest choice that is left. */
INLINE bool backtrack(machine *m)
{
    while (may_go_on(m) && m->top > m->matcher->stack) {
        regexp_choice choice = *--m->top;
        if (choice.kind == CHOICE_UNDO) {
            m->registers[choice.address] = choice.position;
            continue;
        }
        m->next = m->program->code + choice.address;
        m->position = choice.position;
        if (choice.kind == CHOICE_SHORTER) {
            if (end_run_late(m, m->next, choice.position, choice.bound))
                return true;
        } else if (choice.kind != CHOICE_LONGER ||
                   end_run_early(m, m->next, choice.position, choice.bound)) {
            return true;
        }
    }
    return false;
}

INLINE regexp_outcome search(regexp_matcher *matcher, const regexp_program *program, text_span text,
                             uint32_t start, bool is_wide)
{
    machine m = {
        .matcher = matcher,
        .program = program,
        .classes = program_classes(program),
        .filters = program_filters(program),
        .text = {.narrow = text.narrow, .length = text.length, .is_wide = is_wide},
        .registers = matcher->registers,
        .top = matcher->stack,
        .stack_end = matcher->stack_end,
        .steps_left = STEPS_BETWEEN_POLLS,
    };
    for (; start <= text.length; start++) {
        if (!program->is_anchored)
            start = find_candidate(program, m.text, start);
        m.next = program->code;
        m.position = start;
        while (step(&m) || backtrack(&m))
            continue;
        if (m.outcome != REGEXP_NO_MATCH || program->is_anchored)
            break;
    }
    matcher->steps += (uint64_t)(STEPS_BETWEEN_POLLS - m.steps_left);
    m.registers[0] = start;
    m.registers[1] = m.position;
    return m.outcome;
}

regexp_outcome regexp_interpret(regexp_matcher *matcher, const regexp_program *program,
                                text_span text, uint32_t start)
{
    return text.is_wide ? search(matcher, program, text, start, true)
                        : search(matcher, program, text, start, false);
}
