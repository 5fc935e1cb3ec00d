/* Closures and their upvalues. */
#include "translate/translator.h"

static weft_value upvalue_at(translator *t, int index)
{
    ptrdiff_t offset = (ptrdiff_t)(offsetof(LClosure, upvals) + (size_t)index * sizeof(UpVal *));
    return load_field(t, closure_of_frame(t), offset, sizeof(UpVal *), IN_LAYOUT);
}

location location_of_upvalue(translator *t, int index)
{
    return (location){LOAD(t, upvalue_at(t, index), UpVal, v, IN_LAYOUT), 0, .alias = IN_UPVALUES};
}

void translate_get_upvalue(translator *t, Instruction i)
{
    location at = location_of_upvalue(t, GETARG_B(i));
    kinds seen = t->site->seen.result;
    set(t, slot_a(t, i), is_single(seen) ? read_checked(t, at, seen) : read_known(t, at, ANY));
}

void translate_set_upvalue(translator *t, Instruction i)
{
    value stored = get(t, slot_a(t, i));
    write_value(t, location_of_upvalue(t, GETARG_B(i)), stored, UNKNOWN_TAG);
    if (!(stored.kinds & COLLECTABLE))
        return;
    weft_value upvalue = upvalue_at(t, GETARG_B(i));
    weft_value marks = LOAD(t, upvalue, UpVal, marked, IN_MARKS);
    weft_block done = only_if(t, WITH(t, AND, marks, bitmask(BLACKBIT)), 0.1F);
    CALL_C(t, IN_MARKS, NO_RESULT, mark_upvalue, t->L, upvalue);
    end_join(t, done, NO_VALUE);
}

/* The registers that the closure captures are stored before the next instruction. */
void translate_closure(translator *t, Instruction i)
{
    pay_collector(t);
    weft_value closure = CALL_C(t, IN_HEAP, WEFT_I64, new_closure, t->L, closure_of_frame(t),
                                address_of_slot(t, t->frame->base), i32(t, GETARG_Bx(i)));
    check(t, WITH(t, NE, closure, 0));
    note_effect(t);
    set(t, slot_a(t, i), typed_value(LUA_CLOSURE, closure));
}

weft_value has_nothing_to_close(translator *t, int first_register)
{
    return BINARY(t, LT_U, LOAD(t, t->L, lua_State, tbclist, IN_LAYOUT),
                  address_of_slot(t, t->frame->base + first_register));
}

void close_upvalues(translator *t, int first_register)
{
    const frame *f = t->frame;
    bool has_shared = false;
    for (int index = first_register; index < f->proto->maxstacksize; index++)
        has_shared |= has_register(&f->function->flow[f->pc].shared, index);
    if (!has_shared)
        return;
    CALL_C(t, ANYWHERE, NO_RESULT, close_upvalues_from, t->L,
           address_of_slot(t, f->base + first_register));
    note_effect(t);
}

void translate_close(translator *t, Instruction i)
{
    if (has_seen(t, SAW_SLOW_CASE)) {
        RUN(t, run_close, t->frame->pc + 1, NO_SLOT);
        forget_slots(t, slot_a(t, i), t->slot_count);
        return;
    }
    check(t, has_nothing_to_close(t, GETARG_A(i)));
    close_upvalues(t, GETARG_A(i));
}
