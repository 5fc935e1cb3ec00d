/* Replaces an object that never leaves its function with a value for each field.
 *
 *     %box = allocate %heap, %header, 16
 *     store %box+8, %x                       =>
 *     check %c, frame_state(%box)                  check %c, how to make %box of %x
 *     %y = load %box+8                             %y is %x
 *
 * Inlining makes such objects of boxed numbers, pairs, closures and their scopes. escape.c finds
 * them, and unmade_objects.h says how they are described to deoptimization. This comes before
 * `specialize`, so that a number which passes through a field is never boxed. A slot counts as an
 * object too: front ends keep there what they pass by address.
 *
 * Requires promoted variables. A field that varies becomes a variable, which is promoted here. That
 * may free an object that was stored only in such a field, so there is a second round. */
#include "opt/copy.h"
#include "opt/escape.h"
#include "opt/passes.h"
#include "opt/unmade_objects.h"
#include "weft/policy.h"

enum { MOST_ROUNDS = 2 };

typedef struct scalarizer {
    escape_facts e;
    copier c;
    bool has_variables;
    index_vector steps;

    /* The latest description, while no field has been stored to since. */
    value_id described_state;
    value_id description;
    block_id description_block;
    bool reads_variables;
} scalarizer;

/* ---- Fields ---- */

static value_id header_of(scalarizer *s, const local_object *object)
{
    return copy_of(&s->c, instruction_at(s->e.fn, object->allocation)->operands[1]);
}

static value_id first_value(scalarizer *s, const local_object *object, const local_field *field)
{
    weft_builder *b = s->c.b;
    if (field->offset >= header_size(object))
        return build_constant(b, field->type, 0);
    value_id count = build_constant(b, WEFT_I64, UINT64_C(8) * field->offset);
    value_id bits = build_binary(b, WEFT_OP_SHR_U, header_of(s, object), count);
    return field->type == WEFT_I32 ? build_unary(b, WEFT_OP_WRAP, bits) : bits;
}

static void begin_object(scalarizer *s, local_object *object)
{
    for (uint32_t i = 0; i < object->fields.count; i++) {
        local_field *each = &object->fields.items[i];
        each->stored = NO_VALUE;
        if (each->varies) {
            each->variable = build_variable(s->c.b, each->type);
            build_set(s->c.b, each->variable, first_value(s, object, each));
            s->has_variables = true;
        }
    }
}

static void begin_slots(scalarizer *s)
{
    for (uint32_t i = 0; i < s->e.objects.count; i++)
        if (s->e.objects.items[i]->is_slot && !s->e.objects.items[i]->escapes)
            begin_object(s, s->e.objects.items[i]);
}

/* Of a narrow field, this has all the bits that were stored. */
static value_id present_value(scalarizer *s, const local_object *object, const local_field *field)
{
    if (field->varies)
        return build_get(s->c.b, field->variable);
    return field->stored ? copy_of(&s->c, field->stored) : first_value(s, object, field);
}

static value_id extended(weft_builder *b, value_id value, const local_field *source, weft_op load)
{
    uint32_t spare_bits = 8 * (type_size(source->type) - source->size);
    if (spare_bits == 0)
        return value;
    bool is_signed =
        load == WEFT_OP_LOAD8_S || load == WEFT_OP_LOAD16_S || load == WEFT_OP_LOAD32_S;
    value_id count = build_constant(b, source->type, spare_bits);
    return build_binary(b, is_signed ? WEFT_OP_SHR_S : WEFT_OP_SHR_U,
                        build_binary(b, WEFT_OP_SHL, value, count), count);
}

static void replace_access(scalarizer *s, value_id value, local_field *field)
{
    const instruction *access = instruction_at(s->e.fn, value);
    if (op_is(access->op, IS_LOAD)) {
        const local_object *object = s->e.addresses[access->operands[0]]->object;
        s->c.values[value] = extended(s->c.b, present_value(s, object, field), field, access->op);
        return;
    }
    s->described_state = NO_VALUE;
    field->stored = access->operands[1];
    if (field->varies)
        build_set(s->c.b, field->variable, copy_of(&s->c, field->stored));
}

/* ---- Describing objects to deoptimization ---- */

static void add_step(scalarizer *s, making_step step, value_id operand)
{
    value_id constant = build_constant(s->c.b, WEFT_I64, step.bits);
    vector_push(s->c.b->memory, &s->steps, constant);
    vector_push(s->c.b->memory, &s->steps, operand);
}

static making_step step_at(making_kind kind, uint32_t owner, uint32_t place)
{
    return (making_step){.kind = kind & 3, .owner = owner & UINT16_MAX, .place = place & 0xfffffff};
}

static void add_address(scalarizer *s, making_step step, const local_address *address)
{
    step.target = address->object->number % MOST_UNMADE_OBJECTS;
    step.representation = address->representation & (WEFT_MAX_REPRESENTATIONS - 1U);
    add_step(s, step, build_constant(s->c.b, WEFT_I64, address->offset));
}

static void describe_field(scalarizer *s, const local_object *object, const local_field *field)
{
    const local_address *inner = local_address_of(&s->e, field->stored);
    making_step step = step_at(inner ? MAKE_LINK : MAKE_FIELD, object->number, field->offset);
    step.size = field->size & 31U;
    s->reads_variables |= field->varies;
    if (inner)
        add_address(s, step, inner);
    else if (field->stored || field->varies)
        add_step(s, step, present_value(s, object, field));
}

static void describe_slots(scalarizer *s, value_id state)
{
    const function *fn = s->e.fn;
    for (uint32_t depth = 0; state; depth++) {
        value_span values = values_of_state(fn, instruction_at(fn, state));
        for (uint32_t i = 0; i < values.count; i++)
            if (local_address_of(&s->e, values.items[i]))
                add_address(s, step_at(MAKE_SLOT, depth, i), s->e.addresses[values.items[i]]);
        state = parent_of_state(fn, instruction_at(fn, state));
    }
}

static value_id describe(scalarizer *s, value_id state)
{
    weft_builder *b = s->c.b;
    list_reachable(&s->e, state);
    local_object *const *objects = s->e.reachable.items;
    if (s->e.reachable.count == 0)
        return copy_of(&s->c, state);
    s->steps.count = 0;
    vector_push(b->memory, &s->steps, NO_VALUE);
    for (uint32_t i = 0; i < s->e.reachable.count; i++)
        add_step(s, step_at(MAKE_NEW, i, objects[i]->size), header_of(s, objects[i]));
    for (uint32_t i = 0; i < s->e.reachable.count; i++)
        for (uint32_t k = 0; k < objects[i]->fields.count; k++)
            describe_field(s, objects[i], &objects[i]->fields.items[k]);
    describe_slots(s, state);
    s->steps.items[0] = build_constant(b, WEFT_I64, s->steps.count / 2);
    return build_frame_state(b, OBJECTS_TAG, copy_of(&s->c, state),
                             (value_span){s->steps.items, s->steps.count});
}

static void copy_exit(scalarizer *s, value_id value, value_id state)
{
    copier *c = &s->c;
    bool is_described =
        state == s->described_state &&
        (s->reads_variables ? s->description_block == c->block
                            : dominates(&c->facts->dominators, s->description_block, c->block));
    if (!is_described) {
        s->reads_variables = false;
        s->description = describe(s, state);
        s->described_state = state;
        s->description_block = c->block;
    }
    value_id plain = c->values[state];
    c->values[state] = s->description;
    copy_instruction(c, value);
    c->values[state] = plain;
}

/* ---- The pass ---- */

static void replace(scalarizer *s, value_id value)
{
    copier *c = &s->c;
    const instruction *ins = instruction_at(s->e.fn, value);
    const local_address *address = local_address_of(&s->e, value);
    local_field *field = op_is(ins->op, IS_LOAD | IS_STORE) ? field_of_access(&s->e, ins) : NULL;
    c->b->position = s->e.fn->positions.items[value];
    if (address) {
        c->values[value] = build_constant(c->b, ins->type, 0);
        if (ins->op == WEFT_OP_ALLOCATE)
            begin_object(s, address->object);
    } else if (field) {
        replace_access(s, value, field);
    } else if (s->e.holds_objects[state_of_exit(ins)]) {
        copy_exit(s, value, state_of_exit(ins));
    } else if (ins->op != WEFT_OP_WRITE_BARRIER || !(local_address_of(&s->e, ins->operands[1]) ||
                                                     local_address_of(&s->e, ins->operands[2]))) {
        copy_instruction(c, value);
    }
}

function *scalarize(function *fn)
{
    if (!has_small_objects(fn))
        return fn;
    if (fn->needs_specializing) /* its front end will have left few parameters to remove */
        remove_dead_code(fn);
    else
        fn = simplify(fn);
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        if (fn->sinks_allocations)
            sink_allocations(fn);
        scalarizer s = {.e = find_local_objects(fn)};
        if (s.e.remaining == 0)
            break;
        s.c = copier_new(fn);
        while (copy_next_block(&s.c)) {
            if (s.c.block == ENTRY_BLOCK)
                begin_slots(&s);
            for_each_instruction (value, fn, s.c.block)
                replace(&s, value);
        }
        fn = s.c.b->fn;
        if (!s.has_variables)
            break;
        fn = simplify(promote_variables(fn));
    }
    return fn;
}
