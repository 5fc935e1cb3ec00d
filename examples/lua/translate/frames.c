/* How compiled code is called, and how it makes CallInfos when it must.
 *
 * Its context is the lua_State. It takes the stack slot of its closure, the number of arguments
 * behind that, and the call's mode. It leaves its results from that slot on, with nil for those
 * that are missing, and L->top behind them. It returns whether it has left its frame to the
 * interpreter, which only code that was entered in the middle does. */
#include "translate/translate.h"
#include "translate/translator.h"

enum { HOME, COUNT, MODE, SLOT_SHIFT = 4 };
_Static_assert(sizeof(StackValue) == 1 << SLOT_SHIFT, "slots are found by shifting");

static weft_value call_interpreter(translator *t)
{
    weft_builder *b = t->builder;
    return CALL_C(t, ANYWHERE, WEFT_I32, run_interpreter, weft_context(b), weft_parameter(b, HOME),
                  weft_parameter(b, COUNT), weft_parameter(b, MODE));
}

static void build_way_to_interpreter(weft_builder *builder, void *data)
{
    translator t = {.builder = builder, .jit = data};
    weft_return(builder, (weft_value[]){call_interpreter(&t)});
}

bool declare_convention(jit *self)
{
    static const weft_type parameters[] = {
        [HOME] = WEFT_I64, [COUNT] = WEFT_I32, [MODE] = WEFT_I32};
    self->signature = weft_signature_new(self->engine, parameters, COUNT_OF(parameters),
                                         &(weft_type){WEFT_I32}, 1);
    self->to_interpreter = weft_function_new(self->engine, "to_interpreter", self->signature,
                                             CODE_FLAGS, build_way_to_interpreter, self);
    return self->to_interpreter;
}

/* ---- Entering ---- */

/* The interpreter leaves extra arguments where they are, and moves the closure and the parameters
 * above them. */
static void move_above_extra_arguments(translator *t)
{
    for (int32_t i = 0; i <= t->frame->proto->numparams; i++) {
        location from = {t->home, i * (int32_t)sizeof(StackValue), .alias = IN_STACK};
        set(t, i, read_known(t, from, i == 0 ? LUA_CLOSURE : ANY));
        if (i > 0)
            write_value(t, from, simple_value(NIL), UNKNOWN_TAG);
    }
}

/* Fills the entry block as far as to know the origin. */
void locate_outermost_frame(translator *t)
{
    const Proto *proto = t->frame->proto;
    t->L = weft_context(t->builder);
    t->origin = t->home = weft_parameter(t->builder, HOME);
    t->mode = weft_parameter(t->builder, MODE);
    t->extra_count = i32(t, 0);
    if (!proto->is_vararg)
        return;
    weft_value extra = WITH(t, SUB, weft_parameter(t->builder, COUNT), proto->numparams);
    t->extra_count = choose(t, WITH(t, GT_S, extra, 0), extra, i32(t, 0));
    weft_value distance = UNARY(t, EXTEND_U, WITH(t, ADD, t->extra_count, proto->numparams + 1));
    t->origin = BINARY(t, ADD, t->home, WITH(t, SHL, distance, SLOT_SHIFT));
}

void enter_outermost_frame(translator *t)
{
    const Proto *proto = t->frame->proto;
    reach_slot(t, frame_top(t->frame));
    t->slots[0].value.kinds = LUA_CLOSURE;
    t->now = (situation){.top = TOP_CLOSED};
    t->is_reachable = true;
    if (!t->unit->is_call) {
        t->now.pushed = 1;
        t->now.top = isIT(proto->code[t->unit->pc]) ? TOP_IN_STATE : TOP_CLOSED;
        return;
    }
    weft_value count = weft_parameter(t->builder, COUNT);
    weft_block filled = only_if(t, WITH(t, LT_S, count, proto->numparams), 0.05F);
    CALL_C(t, IN_STACK, NO_RESULT, fill_with_nil, WITH(t, ADD, t->home, sizeof(StackValue)), count,
           i32(t, proto->numparams));
    end_join(t, filled, NO_VALUE);
    if (proto->is_vararg)
        move_above_extra_arguments(t);
}

/* Without room in either stack, the call goes to jit_arrive, which makes room or declines. */
static void check_room(translator *t, weft_block start)
{
    weft_builder *b = t->builder;
    weft_block has_lua_room = new_block(t);
    weft_block cramped = new_block(t);
    weft_value last = LOAD(t, t->L, lua_State, stack_last, IN_FRAMES);
    weft_branch(b, BINARY(t, LT_U, address_of_slot(t, t->unit->extent), last), has_lua_room,
                cramped);
    weft_begin(b, has_lua_room);
    weft_branch(b, WITH(t, GT_U, weft_slot(b, 0), t->jit->stack_limit), start, cramped);
    weft_block_set_cold(b, cramped);
    weft_begin(b, cramped);
    weft_return(b, (weft_value[]){call_interpreter(t)});
}

/* The block before the body is filled last, when the extent of all frames is known. */
void fill_outer_blocks(translator *t, weft_block before, weft_block start)
{
    weft_builder *b = t->builder;
    weft_begin(b, before);
    if (t->unit->is_call)
        check_room(t, start);
    else
        weft_jump(b, start, NULL);
    weft_block_set_cold(b, t->leaving);
    weft_begin(b, t->leaving);
    weft_return(
        b, (weft_value[]){CALL_C(t, ANYWHERE, WEFT_I32, finish_frames, t->L, pointer(t, t->unit),
                                 weft_block_parameter(b, t->leaving, 0))});
}

weft_value closure_of_frame(translator *t)
{
    return get(t, t->frame->base - 1).payload;
}

/* ---- CallInfos ---- */

static weft_value current_info(translator *t)
{
    return LOAD(t, t->L, lua_State, ci, IN_FRAMES);
}

static void save_pc(translator *t, weft_value info, const frame *f, uint32_t pc)
{
    STORE(t, info, CallInfo, u.l.savedpc, pointer(t, f->proto->code + pc), IN_FRAMES);
}

static void push_frame(translator *t, const frame *f)
{
    weft_value outer = current_info(t);
    if (f->caller)
        save_pc(t, outer, f->caller, f->caller->next_pc);
    weft_value spare = LOAD(t, outer, CallInfo, next, IN_FRAMES);
    weft_block found = new_join(t, WEFT_I64);
    join_if(t, WITH(t, NE, spare, 0), found, spare, 1 - RARELY / 100);
    weft_value info = end_join(t, found, CALL_C(t, IN_FRAMES, WEFT_I64, extend_frames, t->L));

    STORE(t, info, CallInfo, func, address_of_slot(t, f->base - 1), IN_FRAMES);
    STORE(t, info, CallInfo, top, address_of_slot(t, frame_top(f)), IN_FRAMES);
    STORE(t, info, CallInfo, u.l.trap, i32(t, 0), IN_FRAMES);
    if (f->proto->is_vararg)
        STORE(t, info, CallInfo, u.l.nextraargs,
              f->caller ? i32(t, f->extra_count) : t->extra_count, IN_FRAMES);
    store_field(t, info, offsetof(CallInfo, nresults), sizeof(int32_t),
                f->caller ? i32(t, call_mode(f->wanted, f->status)) : t->mode, IN_FRAMES);
    STORE(t, t->L, lua_State, ci, info, IN_FRAMES);
}

static void push_frames(translator *t, const frame *f)
{
    if (f->depth > t->now.pushed)
        push_frames(t, f->caller);
    push_frame(t, f);
    t->now.pushed = f->depth + 1;
}

void set_pushed(translator *t, uint32_t count)
{
    if (t->now.pushed > count) {
        weft_value info = current_info(t);
        for (; t->now.pushed > count; t->now.pushed--)
            info = LOAD(t, info, CallInfo, previous, IN_FRAMES);
        STORE(t, t->L, lua_State, ci, info, IN_FRAMES);
    } else if (t->now.pushed < count) {
        const frame *f = t->frame;
        while (f->depth >= count)
            f = f->caller;
        store_all(t); /* a new CallInfo may need memory, and that the collector */
        push_frames(t, f);
    }
}

/* ---- Escapes ---- */

void begin_escape(translator *t, uint32_t next_pc)
{
    store_all(t);
    store_top(t);
    set_pushed(t, t->frame->depth + 1);
    save_pc(t, current_info(t), t->frame, next_pc);
}

/* Lua sets `trap` in all frames when the stack moves or a hook is set, and one of our hooks does
 * when the debug library sets a local. All three are rare, so the interpreter takes over. That is
 * why the origin never changes, and why the kinds of registers are still known after a call. */
static void come_back(translator *t, int32_t first_changed, int32_t unfinished)
{
    weft_value is_trapped = WITH(t, NE, LOAD(t, current_info(t), CallInfo, u.l.trap, IN_FRAMES), 0);
    join_if(t, is_trapped, t->leaving, i32(t, ((int32_t)t->frame->depth + 1) | unfinished),
            RARELY / 100);
    for (int32_t i = 0; i < t->slot_count; i++)
        release_slot(t, i);
    forget_slots(t, first_changed, t->slot_count);
    t->now.top = TOP_CLOSED;
    t->now.has_paid_collector = false;
}

void end_escape(translator *t, int32_t first_changed)
{
    come_back(t, first_changed, 0);
}

void end_metamethod(translator *t)
{
    come_back(t, frame_top(t->frame), AWAITS_METAMETHOD);
}

void run_instruction(translator *t, const char *name, uintptr_t function, uint32_t next_pc,
                     int32_t result)
{
    begin_escape(t, next_pc);
    call_c(t, ANYWHERE, NO_RESULT, name, function, &t->L, 1);
    end_escape(t, frame_top(t->frame));
    if (result != NO_SLOT)
        forget_slots(t, result, result + 1);
}

/* Comes before an instruction that makes an object in its register A. One test serves all such
 * instructions up to the next loop or escape. */
void pay_collector(translator *t)
{
    if (t->now.has_paid_collector)
        return;
    junction paid = {0};
    weft_value debt = LOAD(t, pointer(t, t->jit->globals), global_State, GCdebt, IN_HEAP);
    branch_to(t, WITH(t, LE_S, debt, 0), &paid, 1 - RARELY);
    RUN(t, run_collector, t->frame->pc + 1, NO_SLOT);
    forget_slots(t, slot_a(t, t->frame->proto->code[t->frame->pc]), t->slot_count);
    arrive_at(t, &paid);
    t->now.has_paid_collector = true;
}
