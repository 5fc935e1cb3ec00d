/* Translates a callee into its caller. weft's own inliner would not do here: the callee's frame
 * must be part of the translator's state, so that it is made only if the callee escapes. */
#include "translate/translator.h"

/* In instructions that have run. A call of compiled code is cheap, and inlining gains most where it
 * spares the frame. So the larger limits are for a callee whose own callees can all be inlined. */
enum {
    TINY_CALLEE = 12,
    SMALL_CALLEE = 40,
    LARGEST_IN_LOOP = 160,
    MOST_NESTED = MOST_FRAMES - 1,
    DEEPEST_ESTIMATE = 4,
    SPARE_SLOTS = 32,
    RARE_SHARE = 8, /* a call is rare if the function runs this many times as often */
};

static int32_t length_of(const jit_function *function)
{
    int32_t length = 0;
    for (int pc = 0; pc < function->proto->sizecode; pc++)
        length += function->sites[pc].visits > 0;
    return length;
}

int32_t length_with_callees(const jit_function *function, uint32_t start, uint32_t end,
                            int32_t limit, uint32_t depth)
{
    int32_t length = 0;
    for (uint32_t pc = start; pc < end && length <= limit; pc++) {
        const profile *seen = &function->sites[pc].seen;
        length += seen->sightings & SAW_RUN;
        for (uint32_t i = 0; i < MOST_CALLEES && seen->callees[i]; i++) {
            const Proto *proto = seen->callees[i]->proto;
            if (depth == DEEPEST_ESTIMATE || seen->sightings & SAW_OTHER_CALLEE)
                return limit + 1;
            length += proto ? length_with_callees(seen->callees[i], 0, (uint32_t)proto->sizecode,
                                                  limit - length, depth + 1)
                            : 0;
        }
    }
    return length;
}

bool may_inline(const translator *t, const jit_function *callee, const call *made)
{
    if (!callee || !callee->proto || made->count == OPEN_COUNT || t->nesting >= MOST_NESTED ||
        t->now.is_cold || callee->proto->sizecode > 4 * LARGEST_IN_LOOP ||
        made->function + made->count + 2 * callee->proto->maxstacksize + SPARE_SLOTS > MOST_SLOTS)
        return false;
    int32_t length = length_of(callee);
    if (length == 0 || length > t->budget ||
        t->site->visits < t->frame->function->sites[0].visits / RARE_SHARE)
        return false;
    uint32_t recursions = 0;
    for (const frame *f = t->frame; f; f = f->caller)
        recursions += f->function == callee;
    if (recursions > 0)
        return recursions == 1 && t->nesting == 0 && length <= SMALL_CALLEE;
    int32_t limit = t->loop_depth > 0 ? LARGEST_IN_LOOP : SMALL_CALLEE;
    return length <= TINY_CALLEE ||
           length_with_callees(callee, 0, (uint32_t)callee->proto->sizecode, limit, 0) <= limit;
}

weft_value is_closure_of(translator *t, weft_value closure, const jit_function *function)
{
    weft_value proto = LOAD(t, closure, LClosure, p, IN_LAYOUT);
    return WITH(t, EQ, LOAD(t, proto, Proto, jit.serial, IN_LAYOUT), function->proto->jit.serial);
}

/* Lays the frame out as the interpreter does. */
static void take_arguments(translator *t, frame *callee, int32_t count)
{
    int32_t parameter_count = callee->proto->numparams;
    for (; count < parameter_count; count++)
        set(t, callee->base + count, simple_value(NIL));
    if (callee->proto->is_vararg) {
        callee->extra_count = count - parameter_count;
        callee->base += count + 1;
        for (int32_t i = 0; i <= parameter_count; i++) {
            set(t, callee->base - 1 + i, get(t, callee->home + i));
            if (i > 0)
                set(t, callee->home + i, simple_value(NIL));
        }
    }
    reach_slot(t, frame_top(callee));
}

void inline_call(translator *t, const call *made, jit_function *callee, junction *exit)
{
    frame *caller = t->frame;
    junction *fallback = t->fallback;
    frame inlined = {.caller = caller,
                     .function = callee,
                     .proto = callee->proto,
                     .depth = caller->depth + 1,
                     .index = adopt_function(t, callee),
                     .home = made->function,
                     .base = made->function + 1,
                     .wanted = made->wanted,
                     .status = made->status,
                     .exit = exit};
    jit_log(caller->function, caller->pc, "inlining the function of line %d",
            callee->proto->linedefined);
    take_arguments(t, &inlined, made->count);
    caller->next_pc = made->next_pc;
    t->budget -= length_of(callee);
    t->now.top = TOP_CLOSED;
    t->fallback = NULL;
    t->frame = &inlined;
    t->nesting++;
    translate_function(t, 0);
    t->nesting--;
    t->frame = caller;
    t->fallback = fallback;
    move_to(t, caller->pc);
}

/* ---- Metamethods ---- */

static value expect_metamethod(translator *t, value table, TMS event)
{
    weft_value metatable = metatable_of(t, table.payload);
    check(t, WITH(t, NE, metatable, 0));
    location at = find_field(t, metatable, t->jit->globals->tmname[event],
                             t->site->seen.metamethods[t->site->seen.method_depth]);
    return read_checked(t, at, LUA_CLOSURE);
}

bool inline_metamethod(translator *t, TMS event, const value *operands, int32_t count,
                       uint32_t owner, value *result)
{
    const frame *f = t->frame;
    const profile *seen = &t->site->seen;
    call made = {frame_top(f), count, result != NULL, CIST_FRESH,
                 f->pc + (is_arithmetic(GET_OPCODE(f->proto->code[f->pc])) ? 2 : 1)};
    if (!has_seen(t, SAW_METAMETHOD) || has_seen(t, SAW_OTHER_CALLEE) || seen->callees[1] ||
        !may_inline(t, seen->callees[0], &made))
        return false;
    value method = expect_metamethod(t, operands[owner], event);
    check(t, is_closure_of(t, method.payload, seen->callees[0]));
    set(t, made.function, method);
    for (int32_t i = 0; i < count; i++)
        set(t, made.function + 1 + i, operands[i]);
    junction exit = {0};
    inline_call(t, &made, seen->callees[0], &exit);
    if (arrive_at(t, &exit) && result)
        *result = get(t, made.function);
    forget_slots(t, made.function, t->slot_count);
    return true;
}

/* The guards that follow go back to a snapshot from before the arguments were moved. */
void resolve_call_metamethod(translator *t, call *made)
{
    if (made->count == OPEN_COUNT || t->site->seen.callee != TABLE || has_seen(t, SAW_SLOW_CASE) ||
        has_failed(t))
        return;
    snapshot_here(t);
    value method = expect_metamethod(t, expect(t, made->function, TABLE), TM_CALL);
    for (int32_t i = made->function + ++made->count; i > made->function; i--)
        set(t, i, get(t, i - 1));
    set(t, made->function, method);
}
