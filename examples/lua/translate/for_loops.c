/* The two kinds of `for`. A numeric one keeps its index, the count of turns that remain or a float
 * limit, its step, and the visible variable. A generic one keeps an iterator, its state, the
 * control value, a value to close, and then the visible variables. */
#include "translate/translator.h"

enum { INDEX, LIMIT, STEP, VARIABLE };
enum { ITERATOR, STATE, CONTROL, CLOSING, FIRST_RESULT };

/* ---- Numbers ---- */

static value expect_operand(translator *t, int32_t first, int32_t index, kinds allowed)
{
    kinds likely = likely_kinds(t, first + index, t->site->seen.operands[index]) & allowed;
    return expect(t, first + index, likely ? likely : allowed);
}

/* A float limit is rounded towards the start. One such as math.huge saturates. */
static weft_value integer_limit(translator *t, value limit, weft_value is_upward)
{
    if (limit.kinds == INTEGER)
        return limit.payload;
    weft_value number = to_float(t, limit);
    check(t, choose(t, is_upward, BINARY(t, FGE, number, f64(t, -0x1p63)),
                    BINARY(t, FLT, number, f64(t, 0x1p63))));
    weft_value rounded =
        UNARY(t, TO_I64_S, choose(t, is_upward, UNARY(t, FLOOR, number), UNARY(t, CEIL, number)));
    return limit.kinds == FLOAT ? rounded
                                : choose(t, is_among(t, limit, INTEGER), limit.payload, rounded);
}

static weft_value start_with_integers(translator *t, int32_t first)
{
    value start = expect(t, first + INDEX, INTEGER);
    weft_value step = expect(t, first + STEP, INTEGER).payload;
    check(t, WITH(t, NE, step, 0));
    weft_value is_upward = WITH(t, GT_S, step, 0);
    weft_value limit = integer_limit(t, expect_operand(t, first, LIMIT, NUMBER), is_upward);
    weft_value low = choose(t, is_upward, start.payload, limit);
    weft_value high = choose(t, is_upward, limit, start.payload);
    weft_value stride = choose(t, is_upward, step, BINARY(t, SUB, i64(t, 0), step));
    set(t, first + LIMIT,
        typed_value(INTEGER, BINARY(t, DIV_U, BINARY(t, SUB, high, low), stride)));
    set(t, first + VARIABLE, start);
    return BINARY(t, GT_S, low, high);
}

static weft_value start_with_floats(translator *t, int32_t first)
{
    value operands[VARIABLE];
    for (int32_t i = 0; i < VARIABLE; i++)
        operands[i] = expect_operand(t, first, i, NUMBER);
    check(t,
          BINARY(t, OR, is_among(t, operands[INDEX], FLOAT), is_among(t, operands[STEP], FLOAT)));
    weft_value start = to_float(t, operands[INDEX]);
    weft_value limit = to_float(t, operands[LIMIT]);
    weft_value step = to_float(t, operands[STEP]);
    check(t, BINARY(t, FNE, step, f64(t, 0)));
    set(t, first + INDEX, typed_value(FLOAT, start));
    set(t, first + LIMIT, typed_value(FLOAT, limit));
    set(t, first + STEP, typed_value(FLOAT, step));
    set(t, first + VARIABLE, typed_value(FLOAT, start));
    return choose(t, BINARY(t, FGT, step, f64(t, 0)), BINARY(t, FLT, limit, start),
                  BINARY(t, FLT, start, limit));
}

static void start_loop(translator *t, Instruction i)
{
    const frame *f = t->frame;
    int32_t first = slot_a(t, i);
    const kinds *seen = t->site->seen.operands;
    bool has_integers = likely_kinds(t, first + INDEX, seen[INDEX]) & INTEGER &&
                        likely_kinds(t, first + STEP, seen[STEP]) & INTEGER;
    weft_value is_skipped =
        has_integers ? start_with_integers(t, first) : start_with_floats(t, first);
    branch_between(t, is_skipped, jump_target(f->proto, f->pc), f->pc + 1);
}

static void leave_to_interpreter(translator *t, Instruction i)
{
    (void)i;
    leave(t);
}

void translate_for_start(translator *t, Instruction i)
{
    with_fallback(t, i, start_loop, leave_to_interpreter);
}

static void turn_with_integers(translator *t, int32_t first)
{
    weft_value count = expect(t, first + LIMIT, INTEGER).payload;
    weft_value step = expect(t, first + STEP, INTEGER).payload;
    weft_value index = expect(t, first + INDEX, INTEGER).payload;
    if (!branch_away(t, WITH(t, EQ, count, 0), t->frame->pc + 1,
                     jump_target(t->frame->proto, t->frame->pc)))
        return;
    value next = typed_value(INTEGER, BINARY(t, ADD, index, step));
    set(t, first + LIMIT, typed_value(INTEGER, WITH(t, SUB, count, 1)));
    set(t, first + INDEX, next);
    set(t, first + VARIABLE, next);
}

static void turn_with_floats(translator *t, int32_t first)
{
    weft_value limit = expect(t, first + LIMIT, FLOAT).payload;
    weft_value step = expect(t, first + STEP, FLOAT).payload;
    weft_value next = BINARY(t, FADD, expect(t, first + INDEX, FLOAT).payload, step);
    weft_value goes_on = choose(t, BINARY(t, FGT, step, f64(t, 0)), BINARY(t, FLE, next, limit),
                                BINARY(t, FLE, limit, next));
    if (!branch_away(t, negate(t, goes_on), t->frame->pc + 1,
                     jump_target(t->frame->proto, t->frame->pc)))
        return;
    set(t, first + INDEX, typed_value(FLOAT, next));
    set(t, first + VARIABLE, typed_value(FLOAT, next));
}

void translate_for_turn(translator *t, Instruction i)
{
    int32_t first = slot_a(t, i);
    uint32_t header = jump_target(t->frame->proto, t->frame->pc);
    kinds step = likely_kinds(t, first + STEP, t->site->seen.operands[STEP]);
    junction floats = {0};
    if (step == FLOAT)
        jump_to(t, &floats);
    else if (step != INTEGER)
        branch_to(t, is_among(t, get(t, first + STEP), FLOAT), &floats, 0.5F);
    if (t->is_reachable) {
        turn_with_integers(t, first);
        jump_to_pc(t, header);
    }
    if (arrive_at(t, &floats)) {
        turn_with_floats(t, first);
        jump_to_pc(t, header);
    }
}

/* ---- Iterators ---- */

static void set_variables(translator *t, Instruction i, value key, value found)
{
    for (int32_t index = 0; index < GETARG_C(i); index++)
        set(t, slot_a(t, i) + FIRST_RESULT + index,
            index == 0   ? key
            : index == 1 ? found
                         : simple_value(NIL));
    set(t, slot_a(t, i) + CONTROL, key);
    jump_to_pc(t, jump_target(t->frame->proto, t->frame->pc + 1));
}

static bool end_if(translator *t, weft_value condition)
{
    uint32_t pc = t->frame->pc;
    return branch_away(t, condition, pc + 2, jump_target(t->frame->proto, pc + 1));
}

static void step_ipairs(translator *t, Instruction i, weft_value table)
{
    weft_value position = expect(t, slot_a(t, i) + CONTROL, INTEGER).payload;
    value key = typed_value(INTEGER, WITH(t, ADD, position, 1));
    junction outside = {0};
    junction empty = {0};
    branch_to(t, negate(t, is_in_array(t, table, key.payload)), &outside, 0.05F);
    location at = element_at(t, table, key.payload);
    branch_to(t, is_empty(t, at), &empty, 0.05F);
    set_variables(t, i, key, read_present(t, at, t->site->seen.result));

    arrive_at(t, &outside);
    at = (location){CALL_C(t, IN_LIMITS, WEFT_I64, find_outside, table, key.payload), 0,
                    .alias = IN_ELEMENTS};
    branch_to(t, is_empty(t, at), &empty, 0.9F);
    set_variables(t, i, key, read_present(t, at, t->site->seen.result));

    arrive_at(t, &empty);
    check_no_metamethod(t, table, TM_INDEX);
    jump_to_pc(t, t->frame->pc + 2);
}

static void step_next_in_array(translator *t, Instruction i, weft_value table, value control)
{
    junction other = {0};
    branch_to(t, negate(t, is_among(t, control, INTEGER)), &other, 0.05F);
    value key = typed_value(INTEGER, WITH(t, ADD, control.payload, 1));
    branch_to(t, negate(t, is_in_array(t, table, key.payload)), &other, 0.05F);
    location at = element_at(t, table, key.payload);
    branch_to(t, is_empty(t, at), &other, 0.05F);
    branch_to(t, WITH(t, EQ, key.payload, 1), &other, RARELY); /* 0 is a key of the hash part */
    set_variables(t, i, key, read_known(t, at, ANY & ~NIL));
    arrive_at(t, &other);
}

static void step_next(translator *t, Instruction i, weft_value table)
{
    int32_t first = slot_a(t, i);
    value control = get(t, first + CONTROL);
    if (has_seen(t, SAW_ARRAY) && control.kinds & INTEGER)
        step_next_in_array(t, i, table, control);

    store_slot(t, first + CLOSING);
    weft_value outcome = CALL_C(t, IN_STACK, WEFT_I32, next_entry, t->L, table, tag_of(t, control),
                                bits_of(t, control), address_of_slot(t, first));
    note_effect(t);
    forget_slots(t, first + FIRST_RESULT, t->slot_count);
    check(t, WITH(t, NE, outcome, ITERATION_DECLINED));
    end_if(t, WITH(t, EQ, outcome, ITERATION_ENDS));
    learn_kinds(t, first + FIRST_RESULT, ANY & ~NIL);
    value key = get(t, first + FIRST_RESULT);
    set_variables(t, i, key, get(t, first + FIRST_RESULT + 1));
}

static void call_iterator(translator *t, Instruction i)
{
    (void)i;
    RUN(t, run_iterator, t->frame->pc + 1, NO_SLOT);
    forget_slots(t, slot_a(t, i) + FIRST_RESULT, t->slot_count);
}

static void step_iterator(translator *t, Instruction i)
{
    const profile *seen = &t->site->seen;
    int32_t first = slot_a(t, i);
    call made = {first + FIRST_RESULT, 2, GETARG_C(i), CIST_FRESH, t->frame->pc + 1};
    bool is_plain = !has_seen(t, SAW_OTHER_CALLEE) && is_single(seen->callee);
    if (is_plain && seen->callee == LIGHT_FUNCTION && seen->operands[0] == TABLE &&
        (seen->c_callee == t->jit->next || seen->c_callee == t->jit->ipairs_step)) {
        check(t, WITH(t, EQ, expect(t, first + ITERATOR, LIGHT_FUNCTION).payload,
                      (intptr_t)seen->c_callee));
        (seen->c_callee == t->jit->next ? step_next : step_ipairs)(
            t, i, expect(t, first + STATE, TABLE).payload);
    } else if (is_plain && seen->callee == LUA_CLOSURE && !seen->callees[1] &&
               may_inline(t, seen->callees[0], &made)) {
        check(t,
              is_closure_of(t, expect(t, first + ITERATOR, LUA_CLOSURE).payload, seen->callees[0]));
        for (int32_t index = 0; index <= CONTROL; index++)
            set(t, made.function + index, get(t, first + index));
        junction exit = {0};
        inline_call(t, &made, seen->callees[0], &exit);
        arrive_at(t, &exit);
    } else {
        call_iterator(t, i);
    }
}

void translate_iterator_call(translator *t, Instruction i)
{
    with_fallback(t, i, step_iterator, call_iterator);
}

void translate_iterator_turn(translator *t, Instruction i)
{
    int32_t first = slot_a(t, i);
    uint32_t header = jump_target(t->frame->proto, t->frame->pc);
    if (!branch_away(t, is_among(t, get(t, first + FIRST_RESULT), NIL), t->frame->pc + 1, header))
        return;
    learn_kinds(t, first + FIRST_RESULT, ANY & ~NIL);
    set(t, first + CONTROL, get(t, first + FIRST_RESULT));
    jump_to_pc(t, header);
}

/* The first call of the iterator is translated here, so that the loop is entered at its header. */
void translate_iterator_start(translator *t, Instruction i)
{
    uint32_t pc = t->frame->pc;
    uint32_t call_pc = jump_target(t->frame->proto, pc);
    const Instruction *code = t->frame->proto->code;
    if (has_seen(t, SAW_SLOW_CASE) || !has_seen(t, SAW_RUN))
        RUN(t, run_to_be_closed, pc + 1, NO_SLOT);
    else
        expect(t, slot_a(t, i) + CLOSING, NIL);
    move_to(t, call_pc);
    tidy_slots(t, call_pc);
    translate_iterator_call(t, code[call_pc]);
    move_to(t, call_pc + 1);
    if (t->is_reachable)
        translate_iterator_turn(t, code[call_pc + 1]);
}
