/* Builds a method for weft. It guesses that arithmetic is on integers, and that a send meets the
 * classes that it has met before. weft does the rest: it counts, optimizes what is hot, and inlines
 * behind the guards that are built here. */
#include "objects.h"

#include <stddef.h>
#include <string.h>

/* Accesses of different alias classes never overlap. */
enum { CLASSES = 1, TABLES, FIELDS };

typedef struct compiler {
    weft_builder *b;
    const method *method;
    instruction *ins;
    weft_variable slots[SLOT_LIMIT];
    weft_block labels[CODE_LIMIT];
    const class *made[SLOT_LIMIT]; /* the exact class of a slot, where it is known */
} compiler;

static const weft_signature *method_signature(void)
{
    static const weft_type references[] = {WEFT_REF, WEFT_REF};
    return weft_signature_new(world.engine, references, 2, references, 1);
}

static weft_value slot(const compiler *c, uint32_t index)
{
    return weft_get(c->b, c->slots[index]);
}

static weft_value with(const compiler *c, weft_op op, weft_value x, uint64_t constant)
{
    return weft_binary(c->b, op, x, weft_constant(c->b, weft_type_of(c->b, x), constant));
}

static weft_value bits(const compiler *c, weft_value reference)
{
    return weft_unary(c->b, WEFT_OP_REF_BITS, reference);
}

static weft_value address(const compiler *c, const void *pointer)
{
    return weft_i64(c->b, (intptr_t)pointer);
}

/* A `result` of 0 is none. */
static weft_value call_c(const compiler *c, uintptr_t function, weft_type result,
                         const weft_value *arguments, uint32_t count)
{
    weft_type types[3];
    for (uint32_t i = 0; i < count; i++)
        types[i] = weft_type_of(c->b, arguments[i]);
    weft_value made = {0};
    weft_call_c(c->b, weft_signature_new(world.engine, types, count, &result, result != 0),
                weft_symbol(c->b, "runtime", function), arguments, &made);
    return made;
}

#define CALL_C(c, function, result, ...)                                  \
    call_c(c, (uintptr_t)(function), result, (weft_value[]){__VA_ARGS__}, \
           sizeof((weft_value[]){__VA_ARGS__}) / sizeof(weft_value))

/* What the interpreter needs to go on from the current instruction. */
static weft_state state(const compiler *c)
{
    weft_value values[SLOT_LIMIT];
    for (uint32_t i = 0; i < c->method->slot_count; i++)
        values[i] = slot(c, i);
    return weft_frame_state(c->b, (weft_state){0}, (uint32_t)(c->ins - c->method->code), values,
                            c->method->slot_count);
}

static weft_block cold_block(const compiler *c)
{
    weft_block block = weft_block_new(c->b, NULL, 0);
    weft_block_set_cold(c->b, block);
    return block;
}

static void go_on_if(const compiler *c, weft_value condition, weft_block otherwise)
{
    weft_block next = weft_block_new(c->b, NULL, 0);
    weft_branch(c->b, condition, next, otherwise);
    weft_begin(c->b, next);
}

/* ---- Arithmetic: a check, until it has kept failing ---- */

static weft_value arithmetic(const compiler *c, weft_value a, weft_value b)
{
    if (weft_has_failed_here(c->b))
        return CALL_C(c, calculate, WEFT_REF, weft_i32(c->b, (int32_t)c->ins->op), a, b);

    weft_value x = bits(c, a);
    weft_value y = bits(c, b);
    weft_value tags = with(c, WEFT_OP_AND, weft_binary(c->b, WEFT_OP_AND, x, y), 1);
    weft_check(c->b, with(c, WEFT_OP_NE, tags, 0), state(c));

    weft_value untagged = with(c, WEFT_OP_SUB, y, 1);
    weft_value result;
    if (c->ins->op == MULTIPLY) {
        result = weft_binary(c->b, WEFT_OP_MUL, with(c, WEFT_OP_SHR_S, x, 1), untagged);
        result = with(c, WEFT_OP_ADD, result, 1);
    } else if (c->ins->op == LESS) {
        result = weft_ternary(c->b, WEFT_OP_SELECT, weft_i64(c->b, INTEGER(1)),
                              weft_i64(c->b, INTEGER(0)), weft_binary(c->b, WEFT_OP_LT_S, x, y));
    } else {
        result = weft_binary(c->b, c->ins->op == ADD ? WEFT_OP_ADD : WEFT_OP_SUB, x, untagged);
    }
    return weft_unary(c->b, WEFT_OP_REF_FROM_BITS, result);
}

/* ---- Sends ---- */

typedef struct send {
    uint32_t selector;
    weft_value arguments[2];
    const class *known; /* the receiver is of this class or a descendant; may be NULL */
    weft_value class;
    weft_block join;
} send;

static weft_value is_in_set(const compiler *c, const send *s, size_t set, uint32_t member)
{
    weft_value members =
        weft_load(c->b, WEFT_OP_LOAD, WEFT_I32, s->class, (int32_t)set, CLASSES | WEFT_INVARIANT);
    return with(c, WEFT_OP_AND, members, 1U << member);
}

/* Throws unless the receiver has the interface, and finds its class. */
static void test_interface(const compiler *c, send *s)
{
    uint32_t interface = world.selectors[s->selector].interface;
    weft_block lacking = cold_block(c);
    if (!s->known)
        go_on_if(c, with(c, WEFT_OP_EQ, with(c, WEFT_OP_AND, bits(c, s->arguments[0]), 1), 0),
                 lacking);
    s->class =
        weft_load(c->b, WEFT_OP_LOAD, WEFT_I64, s->arguments[0], 0, CLASSES | WEFT_INVARIANT);
    weft_value has_it = s->known && s->known->interfaces >> interface & 1
                            ? weft_i32(c->b, true)
                            : is_in_set(c, s, offsetof(class, interfaces), interface);
    weft_block onward = weft_block_new(c->b, NULL, 0);
    weft_branch(c->b, has_it, onward, lacking);
    weft_begin(c->b, lacking);
    weft_throw(c->b, weft_constant(c->b, WEFT_REF, NOT_UNDERSTOOD));
    weft_begin(c->b, onward);
}

/* The one method that the send can reach as the classes stand now, or NULL. */
static const method *only_method(const compiler *c, const send *s)
{
    const method *only = NULL;
    for (uint32_t i = 0; i < world.class_count; i++) {
        const class *each = world.classes[i];
        if (!(each->interfaces >> world.selectors[s->selector].interface & 1) ||
            (s->known && !(each->ancestors >> s->known->number & 1)) ||
            (c->made[c->ins->a] && each != s->known))
            continue;
        if (only && only != each->methods[s->selector])
            return NULL;
        only = each->methods[s->selector];
    }
    return only;
}

/* A class test is the cheapest, but relies on the class keeping its method. A method test serves
 * all the classes that inherit one; only their tables are sure to have that entry. */
static void guard_for(const compiler *c, const send *s, const class *seen, weft_block otherwise)
{
    const method *likely = seen->methods[s->selector];
    if (likely->class == seen || !likely->class) {
        weft_value is_it = with(c, WEFT_OP_EQ, s->class, (uintptr_t)seen);
        weft_call_guarded(c->b, WEFT_GUARD_CLASS, is_it, likely->function, s->arguments, s->join,
                          otherwise);
        return;
    }
    if (!s->known || !(s->known->ancestors >> likely->class->number & 1))
        go_on_if(c, is_in_set(c, s, offsetof(class, ancestors), likely->class->number), otherwise);
    size_t entry = offsetof(class, table) + entry_of(likely->class, s->selector) * sizeof(uint64_t);
    weft_value found = weft_load(c->b, WEFT_OP_LOAD, WEFT_I64, s->class, (int32_t)entry, TABLES);
    weft_value is_it =
        weft_binary(c->b, WEFT_OP_EQ, found, weft_address_of(c->b, likely->function));
    weft_call_guarded(c->b, WEFT_GUARD_METHOD, is_it, likely->function, s->arguments, s->join,
                      otherwise);
}

/* A guard for each class that has been seen, and last a cold block that makes the whole send. */
static void send_through_chain(const compiler *c, const send *s)
{
    const class *const *seen = c->ins->seen;
    if (seen[0])
        weft_check(c->b, weft_assume(c->b, world.selectors[s->selector].is_settled), state(c));
    for (uint32_t i = 0; i < SEEN_LIMIT && seen[i]; i++) {
        bool is_last = i + 1 == SEEN_LIMIT || !seen[i + 1];
        weft_block otherwise = is_last ? cold_block(c) : weft_block_new(c->b, NULL, 0);
        guard_for(c, s, seen[i], otherwise);
        weft_begin(c->b, otherwise);
    }
    weft_value target =
        CALL_C(c, look_up, WEFT_I64, address(c, c->method), address(c, c->ins), s->arguments[0]);
    weft_value result;
    weft_call_indirect(c->b, method_signature(), target, weft_context(c->b), s->arguments, &result);
    weft_jump(c->b, s->join, &result);
}

/* No test at all, and a cold block that leaves for the interpreter if a method is replaced. */
static void send_at_patch_point(const compiler *c, const send *s, const method *only)
{
    weft_block replaced = cold_block(c);
    weft_call_guarded(c->b, WEFT_GUARD_PATCH_POINT,
                      weft_assume(c->b, world.selectors[s->selector].is_settled), only->function,
                      s->arguments, s->join, replaced);
    weft_begin(c->b, replaced);
    weft_deoptimize(c->b, state(c));
}

static weft_value send_message(const compiler *c)
{
    const instruction *ins = c->ins;
    send s = {(uint32_t)ins->number,
              {slot(c, ins->a), slot(c, ins->b)},
              ins->a == 0 ? c->method->class : c->made[ins->a],
              .join = weft_block_new(c->b, &(weft_type){WEFT_REF}, 1)};
    test_interface(c, &s);
    weft_set_call_state(c->b, state(c));
    const method *only = only_method(c, &s);
    if (only && only != world.missing)
        send_at_patch_point(c, &s, only);
    else
        send_through_chain(c, &s);
    weft_set_call_state(c->b, (weft_state){0});
    weft_begin(c->b, s.join);
    return weft_block_parameter(c->b, s.join, 0);
}

/* ---- Instructions ---- */

/* Returns what goes into `d`, if anything does. */
static weft_value build_instruction(const compiler *c, weft_value a, weft_value b)
{
    const instruction *ins = c->ins;
    int32_t field = (int32_t)(offsetof(object, fields) + (uint32_t)ins->number * sizeof(value));
    switch (ins->op) {
    case CONSTANT:
        return weft_constant(c->b, WEFT_REF, INTEGER(ins->number));
    case MOVE:
        return a;
    case ADD ... LESS:
        return arithmetic(c, a, b);
    case NEW:
        return CALL_C(c, allocate, WEFT_REF, address(c, world.classes[ins->number]));
    case GET_FIELD:
        return weft_load(c->b, WEFT_OP_LOAD, WEFT_REF, a, field, FIELDS);
    case SEND:
        return send_message(c);
    case CATCH:
        return weft_caught(c->b, WEFT_REF);
    case DEFINE:
        return CALL_C(c, define, 0, address(c, ins->defined));
    case PRINT:
        return CALL_C(c, print, 0, a);
    case SET_FIELD:
        weft_store(c->b, WEFT_OP_STORE, a, field, b, FIELDS);
        break;
    case THROW:
        weft_throw(c->b, a);
        break;
    case JUMP:
        weft_jump(c->b, c->labels[ins->number], NULL);
        break;
    case JUMP_UNLESS:
        go_on_if(c, with(c, WEFT_OP_NE, a, INTEGER(0)), c->labels[ins->number]);
        break;
    case RETURN:
        weft_return(c->b, &a);
        break;
    }
    return (weft_value){0};
}

static void build_method(weft_builder *b, void *data)
{
    method *built = data;
    compiler c = {.b = b, .method = built};
    for (uint32_t i = 0; i < built->slot_count; i++) {
        c.slots[i] = weft_variable_new(b, WEFT_REF);
        weft_set(b, c.slots[i],
                 i < 2 ? weft_parameter(b, i) : weft_constant(b, WEFT_REF, INTEGER(0)));
    }
    for (uint32_t place = 0; place < built->length; place++)
        if (built->code[place].is_label)
            c.labels[place] = weft_block_new(b, NULL, 0);

    for (uint32_t place = 0; place < built->length; place++) {
        const instruction *ins = c.ins = &built->code[place];
        weft_set_position(b, place);
        if (ins->is_label) {
            weft_jump(b, c.labels[place], NULL);
            weft_begin(b, c.labels[place]);
            memset(c.made, 0, sizeof c.made);
        }
        if (ins->handler)
            weft_set_handler(b, c.labels[ins->handler]);
        else
            weft_clear_handler(b);
        weft_value result = build_instruction(&c, slot(&c, ins->a), slot(&c, ins->b));
        if (result.id) {
            weft_set(b, c.slots[ins->d], result);
            c.made[ins->d] = ins->op == NEW ? world.classes[ins->number] : NULL;
        }
    }
}

void declare_method(method *declared, const char *name)
{
    declared->function =
        weft_function_new(world.engine, name, method_signature(), 0, build_method, declared);
    if (declared->function)
        weft_function_set_deoptimizer(declared->function, finish_frames);
}
