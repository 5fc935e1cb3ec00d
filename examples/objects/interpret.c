/* What the language means. Compiled code comes here for what is rare, and to be finished. */
#include "objects.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct outcome {
    value result;
    bool is_thrown;
} outcome;

static outcome try_to_calculate(uint32_t op, value a, value b)
{
    if (!(a & b & 1))
        return (outcome){NOT_AN_INTEGER, true};
    value results[] = {a + b - 1, a - b + 1, (a >> 1) * (b - 1) + 1,
                       INTEGER((int64_t)a < (int64_t)b)};
    return (outcome){results[op - ADD], false};
}

value calculate(uint32_t op, value a, value b)
{
    outcome made = try_to_calculate(op, a, b);
    if (made.is_thrown)
        weft_throw_from_c(made.result);
    return made.result;
}

/* A send that meets a new class has its method built again, with a guard for that class. */
static const method *find_method(const method *sender, instruction *send, value receiver)
{
    const class *of = receiver & 1 ? NULL : ((const object *)receiver)->class;
    if (!of || !(of->interfaces >> world.selectors[send->number].interface & 1))
        return world.missing;
    uint32_t i = 0;
    while (i < SEEN_LIMIT && send->seen[i] && send->seen[i] != of)
        i++;
    if (i < SEEN_LIMIT && !send->seen[i]) {
        send->seen[i] = of;
        weft_function_discard(sender->function);
    }
    return of->methods[send->number];
}

uint64_t look_up(const method *sender, instruction *send, value receiver)
{
    return weft_function_address(find_method(sender, send, receiver)->function);
}

/* The class's descendants get the method too, unless they have one that is nearer to them. */
void define(const method *defined)
{
    for (uint32_t i = 0; i < world.class_count; i++) {
        class *heir = world.classes[i];
        const method **current = &heir->methods[defined->selector];
        if (heir->ancestors >> defined->class->number & 1 &&
            (!(*current)->class || (*current)->class->number <= defined->class->number)) {
            *current = defined;
            heir->table[entry_of(heir, defined->selector)] =
                weft_function_address(defined->function);
        }
    }
    selector *changed = &world.selectors[defined->selector];
    weft_assumption_free(changed->is_settled);
    changed->is_settled = weft_assumption_new(world.engine);
}

void print(value shown)
{
    if (shown & 1)
        printf("%" PRId64 "\n", (int64_t)shown >> 1);
    else
        puts("an object");
}

/* ---- The interpreter ---- */

static outcome call(const method *callee, value receiver, value argument)
{
    weft_datum arguments[] = {{.i64 = (int64_t)receiver}, {.i64 = (int64_t)argument}};
    weft_datum result;
    weft_error *error = weft_run(NULL, callee->function, NULL, arguments, &result);
    if (!error)
        return (outcome){(value)result.i64, false};
    if (weft_error_status(error) != WEFT_EXCEPTION)
        weft_raise(error);
    outcome thrown = {weft_error_code(error), true};
    weft_error_free(error);
    return thrown;
}

static outcome execute(const method *running, instruction *ins, value *slots)
{
    object *target = (object *)slots[ins->a];
    switch (ins->op) {
    case CONSTANT:
        return (outcome){INTEGER(ins->number), false};
    case ADD ... LESS:
        return try_to_calculate(ins->op, slots[ins->a], slots[ins->b]);
    case NEW:
        return (outcome){allocate(world.classes[ins->number]), false};
    case GET_FIELD:
        return (outcome){target->fields[ins->number], false};
    case SEND:
        return call(find_method(running, ins, slots[ins->a]), slots[ins->a], slots[ins->b]);
    case MOVE:
    case THROW:
        return (outcome){slots[ins->a], ins->op == THROW};
    case SET_FIELD:
        target->fields[ins->number] = slots[ins->b];
        break;
    case DEFINE:
        define(ins->defined);
        break;
    case PRINT:
        print(slots[ins->a]);
        break;
    default:
        break;
    }
    return (outcome){slots[ins->d], false};
}

/* Goes on from the instruction at `place`, whose outcome may be known already. */
static outcome interpret(method *running, uint32_t place, value *slots, const outcome *known)
{
    for (;; known = NULL) {
        instruction *ins = &running->code[place++];
        if (ins->op == RETURN)
            return (outcome){slots[ins->a], false};
        if (ins->op == JUMP || (ins->op == JUMP_UNLESS && slots[ins->a] == INTEGER(0)))
            place = (uint32_t)ins->number;

        outcome made = known ? *known : execute(running, ins, slots);
        if (made.is_thrown && !ins->handler)
            return made;
        if (made.is_thrown)
            ins = &running->code[place = ins->handler];
        slots[ins->d] = made.result;
    }
}

/* There is a frame for each method that was inlined. All but the first are in the middle of a send.
 * They are copied before any runs, so that the collector finds what they refer to. */
void finish_frames(const weft_frame *frames, uint32_t count, void *context, weft_datum *results)
{
    (void)context;
    frame copies[count];
    for (uint32_t i = count; i-- > 0;) {
        copies[i] = (frame){.outer = world.frames};
        for (uint32_t slot = 0; slot < frames[i].count; slot++)
            copies[i].slots[slot] = (value)frames[i].values[slot].i64;
        world.frames = &copies[i];
    }

    outcome last = {0};
    for (uint32_t i = 0; i < count; i++) {
        last = interpret(frames[i].data, frames[i].tag, copies[i].slots, i ? &last : NULL);
        world.frames = copies[i].outer;
    }
    if (last.is_thrown)
        weft_throw_from_c(last.result);
    results[0].i64 = (int64_t)last.result;
}
