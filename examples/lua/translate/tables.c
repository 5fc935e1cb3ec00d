/* The instructions that make, read and write tables. */
#include "translate/translator.h"

enum { LARGEST_INLINE_ARRAY = 1024 };

static value expect_likely(translator *t, int32_t index, kinds seen)
{
    kinds likely = likely_kinds(t, index, seen);
    return is_single(likely) ? expect(t, index, likely) : get(t, index);
}

/* A float that is used as an index nearly always has an integer's value. But a metamethod must get
 * it as it is. */
static value key_in_register(translator *t, int32_t index)
{
    kinds likely = likely_kinds(t, index, t->site->seen.operands[1]);
    if (likely & FLOAT && is_within(likely, NUMBER) && !has_failed(t) &&
        !has_seen(t, SAW_METAMETHOD))
        return typed_value(INTEGER, to_integer(t, expect(t, index, likely)));
    return expect_likely(t, index, likely);
}

static value constant_at(translator *t, int index)
{
    return constant_value(t, &t->frame->proto->k[index]);
}

static value register_or_constant(translator *t, Instruction i)
{
    return GETARG_k(i) ? constant_at(t, GETARG_C(i)) : get(t, slot_c(t, i));
}

/* ---- Reading ---- */

static void get_slowly(translator *t, Instruction i)
{
    RUN(t, run_get, t->frame->pc + 1, slot_a(t, i));
    if (GET_OPCODE(i) == OP_SELF)
        forget_slots(t, slot_a(t, i) + 1, slot_a(t, i) + 2);
}

static void set_result(translator *t, Instruction i, value object, value result, junction *done)
{
    if (GET_OPCODE(i) == OP_SELF)
        set(t, slot_a(t, i) + 1, object);
    set(t, slot_a(t, i), result);
    if (done)
        jump_to(t, done);
}

static weft_value follow_index(translator *t, weft_value metatable, uint32_t depth)
{
    check(t, WITH(t, NE, metatable, 0));
    location at = find_field(t, metatable, t->jit->globals->tmname[TM_INDEX],
                             t->site->seen.metamethods[depth]);
    return read_checked(t, at, TABLE).payload;
}

/* The table lacks the key. Gives nil where the chain ends here, and otherwise goes on. */
static void end_chain(translator *t, Instruction i, value object, weft_value table, bool may_go_on,
                      junction *done)
{
    junction onward = {0};
    if (may_go_on)
        branch_to(t, WITH(t, NE, metatable_of(t, table), 0), &onward, 0.5F);
    else
        check_no_metamethod(t, table, TM_INDEX);
    set_result(t, i, object, simple_value(NIL), done);
    arrive_at(t, &onward);
}

/* Follows the chain of __index tables as far as the profile has seen it go. */
static void look_up(translator *t, Instruction i, value object, value key)
{
    const profile *seen = &t->site->seen;
    junction done = {0};
    weft_value table = object.payload;
    uint32_t call_depths = (uint32_t)has_seen(t, SAW_METAMETHOD) << seen->method_depth;
    uint32_t depth = 0;
    if (object.kinds & STRING)
        table = follow_index(
            t, LOAD(t, pointer(t, t->jit->globals), global_State, mt[LUA_TSTRING], IN_LAYOUT),
            depth++);

    for (;; depth++) {
        bool calls = call_depths >> depth & 1;
        bool goes_deeper = (seen->found | seen->missing | call_depths) >> (depth + 1);
        bool may_end = seen->missing >> depth & 1;
        if (!calls && !goes_deeper && !may_end) {
            value result =
                read_present(t, find_key(t, table, key, seen->keys[depth]), seen->result);
            set_result(t, i, object, result, done.edges ? &done : NULL);
            break;
        }
        location at = find_key(t, table, key, ANY_PLACE);
        if (seen->found >> depth & 1) {
            junction lacking = {0};
            branch_to(t, is_empty(t, at), &lacking, 0.5F);
            set_result(t, i, object, read_present(t, at, seen->result), &done);
            arrive_at(t, &lacking);
        } else {
            check(t, is_empty(t, at));
        }
        if (may_end)
            end_chain(t, i, object, table, goes_deeper || calls, &done);
        if (!t->is_reachable)
            break;
        value result;
        if (calls && !goes_deeper && GET_OPCODE(i) != OP_SELF &&
            inline_metamethod(t, TM_INDEX, (value[]){typed_value(TABLE, table), key}, 2, 0,
                              &result)) {
            if (t->is_reachable)
                set(t, slot_a(t, i), result);
            break;
        }
        if (calls) {
            get_slowly(t, i);
            break;
        }
        table = follow_index(t, metatable_of(t, table), depth);
    }
    arrive_at(t, &done);
}

static void get_quickly(translator *t, Instruction i)
{
    OpCode op = GET_OPCODE(i);
    const profile *seen = &t->site->seen;
    kinds likely =
        op == OP_GETTABUP ? seen->operands[0] : likely_kinds(t, slot_b(t, i), seen->operands[0]);
    kinds handled = is_within(likely, STRING) && op != OP_GETTABUP ? likely : TABLE;
    bool is_mixed = likely != handled;
    if (!(likely & handled) || (is_mixed && !t->fallback) ||
        !(seen->found || seen->missing || has_seen(t, SAW_METAMETHOD)) ||
        (handled != TABLE && !(seen->found >> 1))) {
        get_slowly(t, i);
        return;
    }
    value object = op == OP_GETTABUP ? read_checked(t, location_of_upvalue(t, GETARG_B(i)), TABLE)
                                     : expect(t, slot_b(t, i), handled);

    value key = op == OP_GETI       ? typed_value(INTEGER, i64(t, GETARG_C(i)))
                : op == OP_SELF     ? register_or_constant(t, i)
                : op != OP_GETTABLE ? constant_at(t, GETARG_C(i))
                                    : key_in_register(t, slot_c(t, i));
    look_up(t, i, object, key);
}

void translate_get(translator *t, Instruction i)
{
    with_fallback(t, i, get_quickly, get_slowly);
}

/* ---- Writing ---- */

static void set_slowly(translator *t, Instruction i)
{
    (void)i;
    RUN(t, run_set, t->frame->pc + 1, NO_SLOT);
}

/* A table's flags say which metamethods it lacks, in case it is a metatable. */
static void forget_absent_metamethods(translator *t, weft_value table, value key)
{
    const TString *name = constant_string(t, key);
    int kept = name || !(key.kinds & SHORT_STRING) ? UINT8_MAX : (uint8_t)~maskflags;
    for (int event = 0; event <= TM_EQ; event++)
        kept &= name == t->jit->globals->tmname[event] ? ~(1 << event) : UINT8_MAX;
    if (kept == UINT8_MAX)
        return;
    weft_value flags = LOAD(t, table, Table, flags, ANYWHERE);
    STORE(t, table, Table, flags, WITH(t, AND, flags, kept), IN_METATABLES);
}

static void store_in_table(translator *t, value table, value key, location at, value stored,
                           bool may_be_empty)
{
    uint8_t old_tag = UNKNOWN_TAG;
    if (may_be_empty) {
        forget_absent_metamethods(t, table.payload, key);
    } else if (is_single(stored.kinds) && t->site->seen.result == stored.kinds) {
        old_tag = tag_of_kind(stored.kinds);
        check_kind(t, at, stored.kinds);
    } else {
        confirm(t, at);
        check(t, negate(t, is_empty(t, at)));
    }
    write_value(t, at, stored, old_tag);
    write_barrier(t, table, stored);
}

static void set_by_metamethod(translator *t, Instruction i, value table, value key, value stored)
{
    check(t, is_empty(t, find_key(t, table.payload, key, ANY_PLACE)));
    if (!inline_metamethod(t, TM_NEWINDEX, (value[]){table, key, stored}, 3, 0, NULL))
        set_slowly(t, i);
}

/* A new key may move others, even in a fresh table. */
static location add_if_absent(translator *t, weft_value table, weft_value key, location at)
{
    weft_block done = new_join(t, WEFT_I64);
    join_if(t, WITH(t, NE, at.address, (intptr_t)&absent_value), done, at.address,
            t->site->seen.found ? 0.7F : 0.1F);
    at.address = end_join(t, done, CALL_C(t, ANYWHERE, WEFT_I64, add_field, t->L, table, key));
    for (int32_t index = 0; index < t->slot_count; index++)
        t->slots[index].value.fresh = NULL;
    return at;
}

/* To store nil where nothing is does nothing, and goes to `done`. */
static location find_or_add(translator *t, value table, value key, value stored, junction *done)
{
    location at = find_in_template(t, table, constant_string(t, key));
    if (!at.address.id) {
        at = find_key(t, table.payload, key,
                      has_seen(t, SAW_NEW_KEY) ? ANY_PLACE : t->site->seen.keys[0]);
        confirm(t, at);
    }
    if (stored.kinds & NIL && !(key.kinds & (NIL | FLOAT)))
        branch_to(t, BINARY(t, AND, is_among(t, stored, NIL), is_empty(t, at)), done, 0.1F);
    else if (stored.kinds & NIL)
        check(t, BINARY(t, OR, is_among(t, stored, ANY & ~NIL), negate(t, is_empty(t, at))));
    if (at.is_field)
        return at;
    if (key.kinds == SHORT_STRING && has_seen(t, SAW_NEW_KEY))
        at = add_if_absent(t, table.payload, key.payload, at);
    check(t, WITH(t, NE, read_tag(t, at), LUA_VABSTKEY));
    return at;
}

static void set_quickly(translator *t, Instruction i)
{
    OpCode op = GET_OPCODE(i);
    const profile *seen = &t->site->seen;
    bool is_raw = seen->found || seen->missing;
    if (!is_raw && !has_seen(t, SAW_METAMETHOD)) {
        set_slowly(t, i);
        return;
    }
    value table = op == OP_SETTABUP ? read_checked(t, location_of_upvalue(t, GETARG_A(i)), TABLE)
                                    : expect(t, slot_a(t, i), TABLE);
    value key = op == OP_SETI       ? typed_value(INTEGER, i64(t, GETARG_B(i)))
                : op == OP_SETTABLE ? key_in_register(t, slot_b(t, i))
                                    : constant_at(t, GETARG_B(i));
    value stored = register_or_constant(t, i);
    if (!is_raw) {
        set_by_metamethod(t, i, table, key, stored);
        return;
    }

    bool may_be_empty = seen->missing || table.fresh;
    if (may_be_empty)
        check_no_metamethod(t, table.payload, TM_NEWINDEX);
    junction done = {0};
    location at = may_be_empty ? find_or_add(t, table, key, stored, &done)
                               : find_key(t, table.payload, key, seen->keys[0]);
    store_in_table(t, table, key, at, stored, may_be_empty);
    arrive_at(t, &done);
}

void translate_set(translator *t, Instruction i)
{
    with_fallback(t, i, set_quickly, set_slowly);
}

/* ---- Constructors ---- */

void translate_new_table(translator *t, Instruction i)
{
    static const table_template no_keys;
    const frame *f = t->frame;
    const table_template *template = t->site->template;
    uint32_t array_size = wide_operand(&f->proto->code[f->pc]);
    if ((GETARG_B(i) && !template) || array_size > LARGEST_INLINE_ARRAY || has_failed(t)) {
        RUN(t, run_new_table, f->pc + 2, NO_SLOT);
        forget_slots(t, slot_a(t, i), t->slot_count);
        learn_kinds(t, slot_a(t, i), TABLE);
        return;
    }
    pay_collector(t);
    weft_value table = CALL_C(t, IN_HEAP, WEFT_I64, new_table, t->L, pointer(t, template),
                              i32(t, (int32_t)array_size));
    check(t, WITH(t, NE, table, 0));
    /* This changes nothing, but weft now knows it. */
    weft_store(t->builder, WEFT_OP_STORE, table, offsetof(Table, metatable), i64(t, 0),
               IN_METATABLES);
    set(t, slot_a(t, i),
        (value){.kinds = TABLE, .payload = table, .fresh = template ? template : &no_keys});
}

static void set_list_slowly(translator *t, Instruction i)
{
    RUN(t, run_set_list, t->frame->pc + 1 + (uint32_t)GETARG_k(i), NO_SLOT);
    forget_slots(t, slot_a(t, i) + 1, t->slot_count);
}

/* The constructor has made room for a list whose length it knew. */
void translate_set_list(translator *t, Instruction i)
{
    guess_top(t, slot_a(t, i));
    int32_t count = GETARG_B(i) ? GETARG_B(i) : t->now.top - slot_a(t, i) - 1;
    if (t->now.top == TOP_IN_STATE || has_failed(t)) {
        set_list_slowly(t, i);
        return;
    }
    value table = expect(t, slot_a(t, i), TABLE);
    int32_t start = (int32_t)wide_operand(&t->frame->proto->code[t->frame->pc]);
    if (GETARG_B(i))
        check(t, is_in_array(t, table.payload, i64(t, start + count)));
    else
        check(t, CALL_C(t, ANYWHERE, WEFT_I32, lengthen_array, t->L, table.payload,
                        i32(t, start + count)));
    t->now.top = TOP_CLOSED;
    kinds all = 0;
    for (int32_t index = 1; index <= count; index++) {
        value item = get(t, slot_a(t, i) + index);
        write_value(t, element_at(t, table.payload, i64(t, start + index)), item, UNKNOWN_TAG);
        all |= item.kinds;
    }
    if (all & COLLECTABLE && !table.fresh)
        CALL_C(t, IN_MARKS, NO_RESULT, mark_table, t->L, table.payload);
}
