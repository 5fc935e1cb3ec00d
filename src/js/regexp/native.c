/* Programs to machine code, through weft's builder: a block for each instruction.
 *
 * A choice on the stack names the block that resumes it, and the lowest one tries the next start.
 * For all that is rare (a full stack, an interrupt, a reference that differs in case) the code
 * gives up, and leaves the whole search to the interpreter. */
#include "js/regexp/native.h"

#include "js/regexp/translator.h"
#include "weft/speculate.h"

enum { TEXT, LENGTH, START, MATCHER, PARAMETER_COUNT };

static void build_search(const translator *t, weft_value stack)
{
    const regexp_program *program = t->program;
    weft_block candidate = new_block(t);
    weft_block attempt = new_block(t);
    weft_block step = new_block(t);
    weft_block no_match = new_block(t);
    weft_set(t->builder, t->top, stack);
    store_choice(t, offsetof(regexp_choice, address), weft_i64(t->builder, RESUME_NEXT_START));
    jump_and_begin(t, candidate);
    if (!program->is_anchored) {
        leave_if_equal(t, get(t, t->start), t->length, attempt);
        regexp_test_unit(t, &program->start, get(t, t->start), step);
    }
    jump_and_begin(t, attempt);
    weft_set(t->builder, t->position, get(t, t->start));
    weft_set(t->builder, t->top, with(t, WEFT_OP_ADD, stack, sizeof(regexp_choice)));
    weft_jump(t->builder, t->blocks[0], NULL);

    weft_begin(t->builder, t->next_start);
    if (program->is_anchored)
        weft_jump(t->builder, no_match, NULL);
    check_interrupt(t);
    leave_if_equal(t, get(t, t->start), t->length, no_match);
    jump_and_begin(t, step);
    advance(t, t->start, 1);
    weft_jump(t->builder, candidate, NULL);

    weft_begin(t->builder, no_match);
    return_outcome(t, REGEXP_NO_MATCH);
    weft_begin(t->builder, t->give_up);
    return_outcome(t, REGEXP_UNDECIDED);
}

static void build_backtracking(const translator *t)
{
    weft_begin(t->builder, t->resumptions[RESUME_UNDO]);
    weft_value changed = weft_binary(t->builder, WEFT_OP_ADD, t->registers, get(t, t->bound));
    weft_store(t->builder, WEFT_OP_STORE32, changed, 0, get(t, t->position), ALIAS_REGISTERS);

    jump_and_begin(t, t->backtrack);
    check_interrupt(t);
    advance(t, t->top, -(int64_t)sizeof(regexp_choice));
    weft_value choice = get(t, t->top);
    weft_set(t->builder, t->position,
             load_index(t, choice, offsetof(regexp_choice, position), ALIAS_STACK));
    weft_set(t->builder, t->bound,
             load_index(t, choice, offsetof(regexp_choice, bound), ALIAS_STACK));
    weft_value resumption = weft_load(t->builder, WEFT_OP_LOAD, WEFT_I32, choice,
                                      offsetof(regexp_choice, address), ALIAS_STACK);
    weft_switch(t->builder, resumption, t->resumptions, t->resumption_count, t->give_up);
}

static void build(weft_builder *builder, void *data)
{
    const regexp_code *code = data;
    translator t = {builder, code->program, code->is_wide,
                    .class_signature = code->class_signature};
    weft_value matcher = weft_parameter(builder, MATCHER);
    weft_value stack = load_word(&t, matcher, offsetof(regexp_matcher, stack), WEFT_INVARIANT);
    t.text = weft_parameter(builder, TEXT);
    t.length = weft_parameter(builder, LENGTH);
    t.registers = load_word(&t, matcher, offsetof(regexp_matcher, registers), WEFT_INVARIANT);
    t.stack_end = load_word(&t, matcher, offsetof(regexp_matcher, stack_end), WEFT_INVARIANT);
    t.interrupt = load_word(&t, matcher, offsetof(regexp_matcher, interrupt), WEFT_INVARIANT);
    t.lookaheads = weft_slot(builder, MAX_LOOKAHEAD_DEPTH * sizeof(uintptr_t));
    weft_variable *variables[] = {&t.start, &t.position, &t.bound, &t.top};
    for (uint32_t i = 0; i < COUNT_OF(variables); i++)
        *variables[i] = weft_variable_new(builder, WEFT_I64);
    weft_set(builder, t.start, weft_parameter(builder, START));

    t.fail = t.next_start = new_block(&t);
    t.backtrack = new_block(&t);
    t.give_up = new_block(&t);
    weft_block_set_cold(builder, t.give_up);
    add_resumption(&t, t.next_start);
    add_resumption(&t, new_block(&t));
    for (uint32_t i = 0; i < t.program->instruction_count; i++)
        t.blocks[i] = new_block(&t);

    build_search(&t, stack);
    regexp_translate_instructions(&t);
    build_backtracking(&t);
}

static bool is_translatable(const regexp_program *program)
{
    if (program->instruction_count > MAX_NATIVE_INSTRUCTIONS)
        return false;
    uint32_t depth = 0;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        const regexp_instruction *instruction = &program->code[i];
        depth += instruction->opcode == RE_LOOK;
        depth -= instruction->opcode == RE_LOOK_ACCEPT || instruction->opcode == RE_LOOK_REJECT;
        bool captures =
            instruction->opcode == RE_SAVE && instruction->operand < 2 * program->group_count;
        if (depth > (captures ? 0 : MAX_LOOKAHEAD_DEPTH))
            return false;
    }
    return true;
}

void regexp_code_declare(regexp_code *code, weft_engine *engine, const regexp_program *program,
                         bool is_wide)
{
    static const weft_type words[] = {WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64};
    static const weft_type integer = WEFT_I32;
    *code = (regexp_code){program, is_wide,
                          .class_signature =
                              weft_signature_new(engine, words, COUNT_OF(words), &integer, 1)};
    if (!code->class_signature || !is_translatable(program))
        return;
    const weft_signature *signature =
        weft_signature_new(engine, words, PARAMETER_COUNT, &integer, 1);
    code->function =
        weft_function_new(engine, "regular expression", signature,
                          WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED |
                              WEFT_FUNCTION_STANDARD_FLOATS | WEFT_FUNCTION_NEVER_FAULTS,
                          build, code);
    if (code->function)
        weft_function_set_hot(code->function);
}

static void note_failure(weft_error *error, void *code)
{
    assert(weft_error_status(error) != WEFT_INVALID);
    weft_error_free(error);
    ((regexp_code *)code)->has_failed = true;
}

/* For a stack of the embedder's, which weft knows only by the matcher's thread. */
static int32_t run_on_thread(regexp_code *code, regexp_matcher *matcher, text_span text,
                             uint32_t start)
{
    weft_datum arguments[PARAMETER_COUNT];
    arguments[TEXT].i64 = (intptr_t)text.narrow;
    arguments[LENGTH].i64 = text.length;
    arguments[START].i64 = start;
    arguments[MATCHER].pointer = matcher;
    weft_datum outcome = {0};
    weft_error *error = weft_run(matcher->thread, code->function, NULL, arguments, &outcome);
    if (error)
        note_failure(error, code);
    return outcome.i32;
}

regexp_outcome regexp_code_run(regexp_code *code, regexp_matcher *matcher, text_span text,
                               uint32_t start)
{
    typedef int32_t search_function(const uint8_t *text, uint64_t length, uint64_t start,
                                    regexp_matcher *matcher);
    if (!code->pointer && !matcher->thread)
        weft_error_free(weft_function_pointer(code->function, code, note_failure, &code->pointer));
    int32_t outcome =
        code->pointer && !matcher->thread
            ? ((search_function *)code->pointer)(text.narrow, text.length, start, matcher)
            : run_on_thread(code, matcher, text, start);
    if (!code->has_failed)
        return (regexp_outcome)outcome;
    regexp_code_free(code);
    return REGEXP_UNDECIDED;
}

void regexp_code_free(regexp_code *code)
{
    if (code->function)
        weft_function_free(code->function);
    code->function = NULL;
    code->pointer = NULL;
    code->is_ready = false;
}
