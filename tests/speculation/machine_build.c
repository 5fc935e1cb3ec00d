/* The machine's front end. Registers are variables, but their values are also used across blocks
 * for as long as no jump comes between. */
#include "machine.h"
#include "test.h"

enum { DEEPEST_BUILT_IN = 2 };

typedef struct translation {
    weft_builder *b;
    const routine *self;
    uint32_t depth;
    weft_state parent;
    weft_block returned; /* if it is built in */
    weft_block thrown;   /* likewise, and if the caller has a handler */
    weft_variable variables[REGISTER_COUNT];
    weft_value known[REGISTER_COUNT];
    weft_block labels[STEP_LIMIT];
    weft_block handlers[STEP_LIMIT];
    uint32_t place;
} translation;

static const weft_type parameter_types[] = {WEFT_I64, WEFT_I64, WEFT_REF};
static const weft_type *const result_types = parameter_types + 1;

static void translate(translation *t, const weft_value arguments[3]);

static weft_value get(translation *t, uint32_t index)
{
    if (!t->known[index].id)
        t->known[index] = weft_get(t->b, t->variables[index]);
    return t->known[index];
}

static void set(translation *t, uint32_t index, weft_value value)
{
    weft_set(t->b, t->variables[index], value);
    t->known[index] = value;
}

static weft_value with(const translation *t, weft_op op, weft_value x, uint64_t constant)
{
    return weft_binary(t->b, op, x, weft_constant(t->b, weft_type_of(t->b, x), constant));
}

static weft_value load(const translation *t, weft_value address, size_t offset)
{
    return weft_load(t->b, WEFT_OP_LOAD, WEFT_I64, address, (int32_t)offset, WEFT_ALIAS_ANY);
}

static weft_block new_block(const translation *t)
{
    return weft_block_new(t->b, NULL, 0);
}

/* Goes on where the condition holds, and returns the block for when it does not. */
static weft_block only_if(const translation *t, weft_value condition)
{
    weft_block then = new_block(t);
    weft_block otherwise = new_block(t);
    weft_branch(t->b, condition, then, otherwise);
    weft_begin(t->b, then);
    return otherwise;
}

static void rejoin(const translation *t, weft_block otherwise)
{
    weft_jump(t->b, otherwise, NULL);
    weft_begin(t->b, otherwise);
}

static weft_value call_c(const translation *t, uintptr_t address, weft_type result,
                         const weft_value *arguments, uint32_t count)
{
    static const weft_type words[] = {WEFT_I64, WEFT_I64, WEFT_I64};
    weft_value made;
    weft_call_c(t->b, weft_signature_new(t->self->machine->engine, words, count, &result, 1),
                weft_symbol(t->b, "helper", address), arguments, &made);
    return made;
}

static weft_state state_here(translation *t)
{
    weft_value values[REGISTER_COUNT];
    for (uint32_t i = 0; i < REGISTER_COUNT; i++)
        values[i] = get(t, i);
    return weft_frame_state(t->b, t->parent, t->place, values, REGISTER_COUNT);
}

/* Gives whether there was any. */
static weft_value take_fuel(const translation *t)
{
    weft_value context = weft_context(t->b);
    weft_value fuel = load(t, context, offsetof(machine, fuel));
    weft_store(t->b, WEFT_OP_STORE, context, offsetof(machine, fuel), with(t, WEFT_OP_SUB, fuel, 1),
               WEFT_ALIAS_ANY);
    return with(t, WEFT_OP_GT_S, fuel, 0);
}

static void give_back(const translation *t, weft_value word, weft_value reference)
{
    if (t->returned.id)
        weft_jump(t->b, t->returned, (weft_value[]){word, reference});
    else
        weft_return(t->b, (weft_value[]){word, reference});
}

static weft_block use_handler(translation *t)
{
    uint32_t place = t->self->steps[t->place].handler;
    if (place && !t->handlers[place].id)
        t->handlers[place] = new_block(t);
    weft_block handler = place ? t->handlers[place] : t->thrown;
    if (handler.id)
        weft_set_handler(t->b, handler);
    else
        weft_clear_handler(t->b);
    return handler;
}

/* ---- Calls ---- */

static void build_in(translation *t, const routine *callee, const weft_value *arguments,
                     weft_state state, weft_block join)
{
    translation inner = {t->b, callee, t->depth + 1, state, join, .thrown = use_handler(t)};
    weft_inline_begin(t->b, callee->function, WEFT_GUARD_NONE);
    translate(&inner, arguments);
    weft_inline_end(t->b);
}

/* Leaves a cold block begun. */
static void build_guards(translation *t, const step *s, weft_value method, weft_value target,
                         const weft_value *arguments, weft_block join)
{
    const machine *m = t->self->machine;
    uint32_t count = 1 + s->number / 4 % 3;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t expected = (s->number / 16 + i) % METHOD_COUNT;
        weft_function *callee = m->routines[m->methods[expected]].function;
        weft_block otherwise = new_block(t);
        if (i + 1 == count)
            weft_block_set_cold(t->b, otherwise);
        if (s->number / 64 % 2) {
            weft_value is_it = weft_binary(t->b, WEFT_OP_EQ, target, weft_address_of(t->b, callee));
            weft_call_guarded(t->b, WEFT_GUARD_METHOD, is_it, callee, arguments, join, otherwise);
        } else if (s->number / 128 % 2) {
            weft_value is_it = weft_binary(t->b, WEFT_OP_AND, with(t, WEFT_OP_EQ, method, expected),
                                           weft_assume(t->b, m->unreplaced[expected]));
            weft_call_guarded(t->b, WEFT_GUARD_CLASS, is_it, callee, arguments, join, otherwise);
        } else {
            weft_block has_class = new_block(t);
            weft_branch(t->b, with(t, WEFT_OP_EQ, method, expected), has_class, otherwise);
            weft_begin(t->b, has_class);
            weft_call_guarded(t->b, WEFT_GUARD_PATCH_POINT,
                              weft_assume(t->b, m->unreplaced[expected]), callee, arguments, join,
                              otherwise);
        }
        weft_begin(t->b, otherwise);
    }
}

static void build_send(translation *t, const step *s, const weft_value *arguments, weft_state state,
                       weft_block join)
{
    weft_value context = weft_context(t->b);
    weft_value method = with(t, WEFT_OP_AND, arguments[1], METHOD_COUNT - 1);
    weft_value entry = weft_binary(t->b, WEFT_OP_ADD, context, with(t, WEFT_OP_SHL, method, 3));
    weft_value target = load(t, entry, offsetof(machine, addresses));
    if (s->kind == STEP_GUARD)
        build_guards(t, s, method, target, arguments, join);
    if (s->kind == STEP_GUARD && s->number % 4 == 0 && !weft_has_failed_here(t->b)) {
        weft_deoptimize(t->b, state);
        return;
    }
    weft_value results[2];
    weft_call_indirect(t->b, t->self->machine->signature, target, context, arguments, results);
    weft_jump(t->b, join, results);
}

static void build_call(translation *t, const step *s)
{
    const routine *callee = &t->self->machine->routines[s->target];
    weft_value arguments[] = {get(t, s->a), get(t, s->b), get(t, FIRST_REFERENCE + s->a % 2)};
    weft_state state = state_here(t);
    weft_block join = weft_block_new(t->b, result_types, 2);
    weft_set_call_state(t->b, s->number % 7 ? state : (weft_state){0});
    use_handler(t);
    if (s->kind >= STEP_SEND) {
        build_send(t, s, arguments, state, join);
    } else if (s->kind == STEP_BUILD_IN && t->depth < DEEPEST_BUILT_IN) {
        build_in(t, callee, arguments, state, join);
    } else {
        weft_value given[2];
        weft_call(t->b, callee->function, arguments, given);
        weft_jump(t->b, join, given);
    }
    weft_set_call_state(t->b, (weft_state){0});

    weft_begin(t->b, join);
    set(t, s->d, weft_block_parameter(t->b, join, 0));
    set(t, FIRST_REFERENCE + s->d % 2, weft_block_parameter(t->b, join, 1));
}

/* ---- Other steps ---- */

static void build_narrow(translation *t, const step *s)
{
    weft_builder *b = t->b;
    set(t, NARROW,
        weft_binary(b, WEFT_OP_ADD, get(t, NARROW), weft_unary(b, WEFT_OP_WRAP, get(t, s->a))));
    set(t, REAL,
        weft_binary(b, WEFT_OP_FADD, get(t, REAL),
                    weft_unary(b, WEFT_OP_TO_F64_S, get(t, NARROW))));
    set(t, s->d,
        weft_binary(b, WEFT_OP_XOR, get(t, s->d), weft_unary(b, WEFT_OP_F64_BITS, get(t, REAL))));
}

static void build_read(translation *t, const step *s)
{
    weft_value reference = get(t, FIRST_REFERENCE + s->a % 2);
    weft_value old = get(t, s->d);
    weft_block is_null = only_if(t, with(t, WEFT_OP_NE, reference, 0));
    weft_value address = s->number % 2 ? weft_unary(t->b, WEFT_OP_REF_BITS, reference) : reference;
    set(t, s->d, weft_binary(t->b, WEFT_OP_ADD, old, load(t, address, (size_t)-1)));
    rejoin(t, is_null);
    t->known[s->d].id = 0;
}

static void build_conditional(translation *t, const step *s, weft_value a, weft_value holds)
{
    weft_block otherwise = only_if(t, holds);
    use_handler(t);
    if (s->kind == STEP_REPLACE) {
        weft_value arguments[] = {weft_context(t->b), weft_i64(t->b, s->number % METHOD_COUNT),
                                  weft_i64(t->b, s->target)};
        call_c(t, (uintptr_t)machine_replace, WEFT_I64, arguments, 3);
    } else if (s->kind == STEP_THROW && s->number % 2) {
        call_c(t, (uintptr_t)weft_throw_from_c, WEFT_I64, &a, 1);
    } else if (s->kind == STEP_THROW) {
        weft_throw(t->b, a);
    } else {
        weft_value goes = s->kind == STEP_SKIP ? weft_i32(t->b, true) : take_fuel(t);
        weft_branch(t->b, goes, t->labels[s->target], otherwise);
    }
    rejoin(t, otherwise);
}

static void build_step(translation *t, const step *s)
{
    weft_value a = get(t, s->a);
    weft_value holds =
        with(t, s->is_negated ? WEFT_OP_EQ : WEFT_OP_NE, with(t, WEFT_OP_AND, a, s->mask), 0);
    switch (s->kind) {
    case STEP_MIX:
        a = weft_binary(t->b, WEFT_OP_ADD, with(t, WEFT_OP_MUL, a, 31), get(t, s->b));
        set(t, s->d, with(t, WEFT_OP_ADD, a, s->number));
        break;
    case STEP_NARROW:
        build_narrow(t, s);
        break;
    case STEP_ALLOCATE:
        use_handler(t);
        set(t, FIRST_REFERENCE + s->d % 2,
            call_c(t, (uintptr_t)machine_allocate, WEFT_REF, (weft_value[]){weft_context(t->b), a},
                   2));
        break;
    case STEP_READ:
        build_read(t, s);
        break;
    case STEP_CHECK:
        if (s->number % 4 == 0)
            weft_check(t->b, weft_assume(t->b, t->self->machine->unreplaced[s->d]), state_here(t));
        else if (!weft_has_failed_here(t->b))
            weft_check(t->b, with(t, WEFT_OP_EQ, holds, 0), state_here(t));
        break;
    case STEP_RETURN:
        a = weft_binary(t->b, WEFT_OP_ADD, get(t, 0), get(t, 1));
        give_back(t, weft_binary(t->b, WEFT_OP_ADD, a, get(t, 2)), get(t, FIRST_REFERENCE));
        break;
    default:
        if (s->kind >= STEP_CALL)
            build_call(t, s);
        else
            build_conditional(t, s, a, holds);
    }
}

static void make_labels(translation *t)
{
    for (const step *s = t->self->steps; s < t->self->steps + t->self->count; s++) {
        if (s->handler && !t->labels[s->handler].id)
            t->labels[s->handler] = new_block(t);
        if ((s->kind == STEP_SKIP || s->kind == STEP_REPEAT) && !t->labels[s->target].id)
            t->labels[s->target] = new_block(t);
    }
}

static void translate(translation *t, const weft_value arguments[3])
{
    for (uint32_t i = 0; i < REGISTER_COUNT; i++) {
        weft_type type = i < WORDS     ? WEFT_I64
                         : i == NARROW ? WEFT_I32
                         : i == REAL   ? WEFT_F64
                                       : WEFT_REF;
        t->variables[i] = weft_variable_new(t->b, type);
        if (t->depth)
            set(t, i, weft_constant(t->b, type, 0));
    }
    set(t, 0, arguments[0]);
    set(t, 1, arguments[1]);
    set(t, FIRST_REFERENCE, arguments[2]);
    weft_block fuelled = only_if(t, with(t, WEFT_OP_EQ, take_fuel(t), 0));
    give_back(t, arguments[0], arguments[2]);
    weft_begin(t->b, fuelled);
    make_labels(t);
    for (t->place = 0; t->place < t->self->count; t->place++) {
        weft_set_position(t->b, t->place);
        if (t->labels[t->place].id) {
            rejoin(t, t->labels[t->place]);
            memset(t->known, 0, sizeof t->known);
        }
        build_step(t, &t->self->steps[t->place]);
    }
    for (uint32_t place = 0; place < t->self->count; place++) {
        if (t->handlers[place].id) {
            weft_begin(t->b, t->handlers[place]);
            set(t, 0, weft_caught(t->b, WEFT_I64));
            weft_jump(t->b, t->labels[place], NULL);
        }
    }
}

static void build_routine(weft_builder *b, void *data)
{
    translation t = {.b = b, .self = data};
    translate(&t, (weft_value[]){weft_parameter(b, 0), weft_parameter(b, 1), weft_parameter(b, 2)});
}

void machine_declare(machine *m, weft_engine *engine)
{
    m->engine = engine;
    m->signature = weft_signature_new(engine, parameter_types, 3, result_types, 2);
    for (routine *each = m->routines; each < m->routines + ROUTINE_COUNT; each++) {
        const char name[] = {(char)('a' + (each - m->routines)), 0};
        each->function = weft_function_new(engine, name, m->signature, 0, build_routine, each);
        weft_function_set_deoptimizer(each->function, machine_finish);
    }
    for (uint32_t i = 0; i < METHOD_COUNT; i++)
        machine_replace(m, i, m->methods[i]);
}
