/* Searching: the matcher's memory, and the choice between interpreter and machine code. */
#include "js/regexp/native.h"
#include "js/regexp/program.h"
#include "weft/speculate.h"

#include <stdlib.h>

enum { FIRST_STACK_CAPACITY = 256, KEPT_STACK_CAPACITY = 1 << 14, FEW_REGISTERS = 16 };

/* Compiling costs about as much as interpreting this many steps. */
enum { STEPS_TO_COMPILE = 50000, STEPS_TO_COMPILE_INSTRUCTION = 8000 };

/* To start the interpreter costs as much as this many. */
enum { STEPS_TO_START = 8 };

static size_t stack_capacity(const regexp_matcher *matcher)
{
    return (size_t)(matcher->stack_end - matcher->stack);
}

bool regexp_grow_stack(regexp_matcher *matcher)
{
    size_t capacity = MAX(2 * stack_capacity(matcher), (size_t)FIRST_STACK_CAPACITY);
    matcher->is_past_limit = capacity * sizeof(regexp_choice) > matcher->memory_limit;
    if (matcher->is_past_limit)
        return false;
    regexp_choice *stack = realloc(matcher->stack, capacity * sizeof(regexp_choice));
    if (!stack)
        return false;
    matcher->stack = stack;
    matcher->stack_end = stack + capacity;
    return true;
}

static void free_stack(regexp_matcher *matcher)
{
    free(matcher->stack);
    matcher->stack = matcher->stack_end = NULL;
}

static bool prepare(regexp_matcher *matcher, uint32_t register_count)
{
    matcher->is_past_limit = false;
    if (register_count > matcher->register_capacity) {
        uint32_t capacity = MAX(register_count, FEW_REGISTERS);
        uint32_t *registers = realloc(matcher->registers, capacity * sizeof(uint32_t));
        if (!registers)
            return false;
        matcher->registers = registers;
        matcher->register_capacity = capacity;
    }
    if (register_count <= FEW_REGISTERS) /* which takes no call */
        memset(matcher->registers, UINT8_MAX, FEW_REGISTERS * sizeof(uint32_t));
    else
        memset(matcher->registers, UINT8_MAX, register_count * sizeof(uint32_t));
    return matcher->stack || regexp_grow_stack(matcher);
}

static bool has_earned_code(const regexp_matcher *matcher, const regexp_pattern *pattern)
{
    uint64_t size = pattern->program->instruction_count;
    return matcher->is_eager ||
           pattern->steps > STEPS_TO_COMPILE + STEPS_TO_COMPILE_INSTRUCTION * size;
}

/* The first place from `start` on where a match may begin, or NO_INDEX. The search for the literal
 * goes no farther than a match would have to. */
static uint32_t first_candidate(const regexp_program *program, text_span text, uint32_t start)
{
    const regexp_literal *literal = &program->literal;
    start = MAX(start, text.length - MIN(text.length, program->farthest_start));
    if (literal->length > 0) {
        uint32_t found = span_find(text, span_of_latin1(literal->units, literal->length), start);
        if (found == NO_INDEX || literal->farthest == 0)
            return found;
        start = MAX(start, found - MIN(found, literal->farthest));
    }
    return find_candidate(program, text, start);
}

regexp_outcome regexp_match(regexp_matcher *matcher, regexp_pattern *pattern, text_span text,
                            uint32_t start)
{
    const regexp_program *program = pattern->program;
    if (program->is_by_code_point && span_splits_pair(text, start))
        start--;
    if (!program->is_anchored)
        start = first_candidate(program, text, start);
    if (start == NO_INDEX || !filter_has(&program->start, ahead_in(text, start)))
        return REGEXP_NO_MATCH;
    if (program->is_literal && !program->is_anchored && prepare(matcher, program->register_count)) {
        matcher->registers[0] = start;
        matcher->registers[1] = start + program->literal.length;
        return REGEXP_MATCH;
    }

    regexp_code *code = &pattern->codes[text.is_wide];
    if (!code->program && matcher->engine && has_earned_code(matcher, pattern))
        regexp_code_declare(code, matcher->engine, program, text.is_wide);
    if (code->function && !code->is_ready)
        code->is_ready = matcher->is_eager || weft_compile_soon(code->function);
    if (code->is_ready && prepare(matcher, program->register_count)) {
        regexp_outcome outcome = regexp_code_run(code, matcher, text, start);
        if (outcome != REGEXP_UNDECIDED)
            return outcome;
    }

    if (!prepare(matcher, program->register_count))
        return REGEXP_OUT_OF_MEMORY;
    matcher->steps = 0;
    regexp_outcome outcome = regexp_interpret(matcher, program, text, start);
    pattern->steps += matcher->steps + STEPS_TO_START;
    if (stack_capacity(matcher) > KEPT_STACK_CAPACITY)
        free_stack(matcher);
    return outcome;
}

void regexp_pattern_free(regexp_pattern *pattern)
{
    for (uint32_t i = 0; i < COUNT_OF(pattern->codes); i++)
        regexp_code_free(&pattern->codes[i]);
}

void regexp_matcher_free(regexp_matcher *matcher)
{
    free_stack(matcher);
    free(matcher->registers);
    matcher->registers = NULL;
    matcher->register_capacity = 0;
}
