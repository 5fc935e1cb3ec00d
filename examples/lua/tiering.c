/* Decides when a function is observed, compiled and compiled again, and enters its code.
 *
 * A function is cold until its heat runs out. After that the interpreter asks here at each arrival:
 * a call, a turn of a loop, or a return into the function. Each of those places counts its own
 * arrivals, the last few of which are observed, and then gets code of its own. While another thread
 * compiles, the interpreter goes on at full speed. */
#include "flow.h"
#include "jit.h"
#include "runtime/runtime.h"
#include "translate/translate.h"

#include <stdio.h>

enum {
    LARGEST_FUNCTION = 20000, /* instructions */
    SAMPLE = 32,              /* arrivals that are counted at once, while nothing is observed */
    MOST_POLLS = 6000, /* after which code is so badly needed that the program waits for it */
    MOST_VERSIONS = 24,
    ROUNDS_PER_DOUBLING = 4,
    MOST_DOUBLINGS = 7,
    FEWEST_FAILURES = 4,
    MOST_PATIENCE = 4, /* times as many failures, while the next version is being compiled */
};

/* In arrivals. To compile an instruction costs as much as to interpret it ten thousand times. */
typedef struct thresholds {
    int32_t cold, call, turn, resumption, observed;
} thresholds;

static const thresholds *thresholds_of(const jit *self)
{
    static const thresholds with_second_thread = {1500, 5000, 8000, 10000, 100};
    static const thresholds alone = {3000, 15000, 20000, 30000, 100};
    static const thresholds eager = {5, 20, 20, 40, 10};
    static const thresholds stressed = {0, 2, 2, 4, 4};
    return self->is_stressed  ? &stressed
           : self->is_eager   ? &eager
           : self->is_waiting ? &alone
                              : &with_second_thread;
}

/* ---- The life of a function ---- */

/* Most programs load their code first, and then run it. One that goes on loading chunks which grow
 * hot tends to drop each before its compilation has paid. So with each such round, the functions
 * that are loaded stay cold for longer. */
static int32_t first_heat(jit *self)
{
    self->rounds +=
        self->has_compiled_since_load && self->rounds < MOST_DOUBLINGS * ROUNDS_PER_DOUBLING;
    self->has_compiled_since_load = false;
    return thresholds_of(self)->cold << self->rounds / ROUNDS_PER_DOUBLING;
}

void jit_proto_init(lua_State *L, jit_proto *proto)
{
    jit *self = G(L)->jit;
    *proto = (jit_proto){.heat = self ? first_heat(self) : INT32_MAX,
                         .entry = self ? weft_function_address(self->to_interpreter) : 0};
}

jit_function *jit_function_of(jit *self, Proto *proto)
{
    if (proto->jit.function || proto->sizecode > LARGEST_FUNCTION || self->serial == INT32_MAX)
        return proto->jit.function;
    jit_function *function = malloc(sizeof *function);
    if (!function)
        return NULL;
    *function = (jit_function){.jit = self, .proto = proto, .references = 1};
    function->entries = calloc((size_t)proto->sizecode, sizeof(entry));
    proto->jit.function = function;
    proto->jit.serial = ++self->serial;
    if (!function->entries || !profile_prepare(function))
        jit_proto_free(&proto->jit);
    return proto->jit.function;
}

jit_function *jit_function_hold(jit_function *function)
{
    function->references++;
    return function;
}

void jit_function_release(jit_function *function)
{
    if (function && --function->references == 0)
        free(function);
}

static void unit_free(unit *dead)
{
    weft_function_free(dead->code);
    for (uint32_t i = 0; i < dead->inlined_count; i++)
        jit_function_release(dead->inlined[i]);
    for (uint32_t i = 0; i < dead->snapshot_count; i++)
        free(dead->snapshots[i]);
    free(dead->inlined);
    free(dead->snapshots);
    free(dead);
}

/* No frame of the function can be running, since its closure would keep the Proto. Code into which
 * it was inlined may live on, but its guard of the serial number never holds again. */
void jit_proto_free(jit_proto *proto)
{
    jit_function *function = proto->function;
    if (!function)
        return;
    while (function->units) {
        unit *dead = function->units;
        function->units = dead->older;
        unit_free(dead);
    }
    profile_free(function);
    free(function->entries);
    free(function->flow);
    function->proto = NULL;
    proto->function = NULL;
    jit_function_release(function);
}

void jit_watch(jit_function *function, uint32_t arrivals)
{
    if (function->watch < arrivals)
        function->watch = arrivals;
    function->proto->jit.heat = 0;
}

/* ---- Compiling ---- */

static void dump(const unit *compiled)
{
    char *text = NULL;
    weft_error_free(weft_function_text(compiled->code, &text));
    fputs(text ? text : "", stderr);
    free(text);
}

static void start_unit(jit_function *function, entry *from, uint32_t pc)
{
    unit *started = malloc(sizeof *started);
    if (!started)
        return;
    *started =
        (unit){function->units, function, from, .pc = pc, .is_call = from == &function->call};
    function->units = started;
    from->version++;
    if (!declare_unit(started))
        return;
    from->coming = started;
    function->jit->has_compiled_since_load = true;
    if (function->jit->is_dumping)
        dump(started);
}

/* Frames that are running in the old code go on there. */
static void set_current(jit_function *function, entry *at, unit *successor)
{
    if (at->current)
        weft_function_discard(at->current->code);
    at->current = successor;
    if (at != &function->call)
        return;
    jit_proto *hooks = &function->proto->jit;
    hooks->code = successor ? successor->code : NULL;
    hooks->entry =
        weft_function_address(successor ? successor->code : function->jit->to_interpreter);
}

/* What cannot be compiled is interpreted. But a fault that the checkers find is shown. */
static void compile(jit_function *function, entry *from, uint32_t pc)
{
    if (!from->coming && from->version >= MOST_VERSIONS)
        set_current(function, from, NULL);
    else if (!from->coming)
        start_unit(function, from, pc);
    unit *started = from->coming;
    if (!started || (++started->polls < MOST_POLLS && !weft_compile_soon(started->code)))
        return;
    const jit *self = function->jit;
    weft_error *error = weft_compile((weft_function *[]){started->code, self->to_interpreter}, 2);
    if (error && self->is_checking && weft_error_status(error) == WEFT_INVALID)
        jit_abort(error);
    if (error) {
        jit_log(function, pc, "not compiled: %s", weft_error_message(error));
        from->version = MOST_VERSIONS;
    } else {
        jit_log(function, pc, "compiled version %u, of %u instructions", from->version,
                started->length);
    }
    from->coming = NULL;
    set_current(function, from, error ? NULL : started);
    weft_error_free(error);
}

/* A failure costs about as much as a few dozen instructions of the next version will. Meanwhile the
 * profile grows, so that fewer versions are needed. */
static uint32_t failures_to_bear(const unit *failed)
{
    const jit *self = failed->function->jit;
    uint32_t share = self->is_stressed || self->is_eager ? 0 : failed->length;
    return (FEWEST_FAILURES + share) << failed->entry->version / 2;
}

void jit_count_failure(unit *failed, jit_function *guessing, uint32_t pc)
{
    if (failed->entry->current != failed)
        return;
    jit_log(guessing, pc, "a check failed");
    if (guessing->proto && guessing->sites[pc].changed_at <= failed->built_at)
        guessing->sites[pc].surprises++;
    uint32_t limit = failures_to_bear(failed);
    if (++failed->failures >= limit)
        compile(failed->function, failed->entry, failed->pc);

    /* The interpreter is faster than code that fails this often. */
    if (failed->entry->current == failed && failed->failures >= MOST_PATIENCE * limit)
        set_current(failed->function, failed->entry, NULL);
}

/* ---- Entering ---- */

/* Near the limit of Lua's stack the interpreter goes on, so that it overflows at the same call. */
static bool make_room(lua_State *L, int32_t extent)
{
    StkId start = L->top > L->ci->top ? L->top : L->ci->top;
    if (L->stack_last - start > extent)
        return true;
    int size = (int)(start - L->stack) + extent;
    return size < LUAI_MAXSTACK / 2 && luaD_reallocstack(L, 2 * size, false);
}

/* Returns whether the frame has ended. */
static inline bool enter(lua_State *L, weft_function *code, StkId home, int count, int32_t mode)
{
    ptrdiff_t offset = savestack(L, home);
    weft_datum arguments[3];
    arguments[0].pointer = home;
    arguments[1].i64 = count;
    arguments[2].i64 = mode;
    weft_datum is_unfinished;
    weft_error *error = weft_run(NULL, code, L, arguments, &is_unfinished);
    if (error)
        jit_abort(error);
    if (is_unfinished.i32 || L->status == LUA_YIELD)
        return false;
    if ((int16_t)mode != LUA_MULTRET)
        L->top = restorestack(L, offset) + (int16_t)mode;
    return true;
}

static jit_order run(lua_State *L, const Proto *proto, const unit *ready)
{
    CallInfo *ci = L->ci;
    bool is_fresh = ci->callstatus & CIST_FRESH;
    int wanted = ci->nresults;
    StkId home = ci->func;
    int count = (int)(L->top - home) - 1;
    uint32_t status = ci->callstatus;
    if (ready->is_call) {
        L->ci = ci->previous;
        status |= CIST_FRESH;
    } else {
        count = proto->numparams + (proto->is_vararg ? ci->u.l.nextraargs : 0);
        home -= proto->is_vararg ? count + 1 : 0;
        ci->u.l.trap = 0;
    }

    if (!enter(L, ready->code, home, count, call_mode(wanted, status)))
        return L->status == LUA_YIELD ? JIT_RETURN : JIT_RELOAD;
    return is_fresh ? JIT_RETURN : JIT_RELOAD;
}

static jit_order interpret(jit_function *function, int32_t arrivals)
{
    function->is_observed = false;
    function->proto->jit.heat = arrivals;
    return JIT_INTERPRET;
}

static jit_order observe(jit_function *function)
{
    function->watch -= function->watch > 0;
    function->is_observed = true;
    return JIT_OBSERVE;
}

/* Gives JIT_RELOAD once there is code. */
static __attribute__((noinline)) jit_order warm_up(jit_function *function, entry *here, uint32_t pc,
                                                   bool has_turned)
{
    const thresholds *limits = thresholds_of(function->jit);
    int32_t limit = has_turned ? limits->turn : pc == 0 ? limits->call : limits->resumption;
    if (here->arrivals >= limit && !has_turned && pc > 0 && returns_soon(function->proto, pc)) {
        here->is_futile = true;
        return function->is_observed ? JIT_OBSERVE : JIT_INTERPRET;
    }
    if (here->arrivals >= limit) {
        compile(function, here, pc);
        return here->current ? JIT_RELOAD : interpret(function, SAMPLE);
    }
    if (++here->arrivals + limits->observed > limit || function->watch > 0)
        return observe(function);
    if (function->is_observed && !has_turned && pc > 0)
        return JIT_OBSERVE; /* the rest of this call or turn */
    if (function->units)
        return interpret(function, 0); /* no arrival at code must be missed */
    here->arrivals += SAMPLE;
    return interpret(function, SAMPLE);
}

/* A finalizer may run on a thread that is suspended, which must not be taken for a yield. */
static bool may_run(const lua_State *L)
{
    const jit *self = G(L)->jit;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return !L->hookmask && L->status == LUA_OK && here > self->stack_limit &&
           here < self->stack_start;
}

bool jit_call(lua_State *L, StkId function, int wanted)
{
    if (!may_run(L))
        return false;
    enter(L, getproto(s2v(function))->jit.code, function, (int)(L->top - function) - 1,
          call_mode(wanted, CIST_FRESH));
    return true;
}

static __attribute__((noinline)) jit_order arrive(lua_State *L, Proto *proto,
                                                  const Instruction *next, bool has_turned)
{
    jit *self = G(L)->jit;
    jit_function *function = proto->jit.function;
    if (!function && !(self && (function = jit_function_of(self, proto)))) {
        proto->jit.heat = INT32_MAX;
        return JIT_INTERPRET;
    }
    bool must_interpret = self->must_interpret;
    self->must_interpret = false;
    proto->jit.heat = 0;
    if (!may_run(L))
        return interpret(function, SAMPLE * SAMPLE);
    if (must_interpret)
        return observe(function);

    uint32_t pc = (uint32_t)(next - proto->code);
    entry *here = pc == 0 && !has_turned ? &function->call : &function->entries[pc];
    if (has_turned && function->is_observed)
        profile_turn(L, function, pc);
    if (!here->current) {
        jit_order order = warm_up(function, here, pc, has_turned);
        if (order != JIT_RELOAD)
            return order;
    }
    function->is_observed = false;
    return make_room(L, here->current->extent) ? run(L, proto, here->current) : JIT_INTERPRET;
}

/* A coroutine that goes on returns into each of its frames, and most have little left to do. */
jit_order jit_arrive(lua_State *L, Proto *proto, const Instruction *next, bool has_turned)
{
    const jit_function *function = proto->jit.function;
    if (!function || has_turned || !function->entries[next - proto->code].is_futile ||
        function->is_observed || function->jit->must_interpret || !may_run(L))
        return arrive(L, proto, next, has_turned);
    proto->jit.heat = function->units ? 0 : SAMPLE;
    return JIT_INTERPRET;
}

static __attribute__((noinline)) int observe_step(lua_State *L, const Instruction *pc)
{
    const Proto *proto = ci_func(L->ci)->p;
    jit_function *function = proto->jit.function;
    if (!function || !function->is_observed)
        return luaG_traceexec(L, pc);
    profile_instruction(L, function, (uint32_t)(pc - proto->code));
    return true;
}

/* A count hook stops the interpreter at every instruction, and nearly always only to count it. */
int jit_step(lua_State *L, const Instruction *pc)
{
    if ((L->hookmask & (LUA_MASKCOUNT | LUA_MASKLINE)) == LUA_MASKCOUNT && L->hookcount > 1) {
        L->hookcount--;
        L->ci->u.l.savedpc = pc + 1;
        return true;
    }
    return L->hookmask ? luaG_traceexec(L, pc) : observe_step(L, pc);
}
