/* Replaces an object that never leaves its function with a variable for each field.
 *
 *     %box = allocate %heap, %header, 16           set $field, 0
 *     store %box+8, %x                       =>    set $field, %x
 *     ...                                          ...
 *     %y = load %box+8                             %y = get $field
 *
 * Inlining makes such objects of boxed numbers, ranges and pairs. An object stays if it is anything
 * but the address of a load, a store or a barrier: an argument, a stored value, a part of a frame
 * state, or what a jump passes. So each use sees the latest run of its allocation, even in a loop,
 * and one set of variables serves them all.
 *
 * Requires promoted variables, and promotes its own. That may free an object that was stored only
 * in one that has gone, so there is a second round. */
#include "opt/copy.h"
#include "opt/passes.h"
#include "weft/heap.h"

enum { MOST_ROUNDS = 2, HEADER_SIZE = 8 };

/* What each byte of an object belongs to. A `size` of 0 means no field. */
typedef struct field {
    variable_id variable;
    uint8_t offset;
    uint8_t size;
    uint8_t type;
} field;

typedef struct candidate {
    field *bytes;
    uint32_t size;
    bool escapes;
} candidate;

typedef struct scalarizer {
    function *fn;
    candidate **owners; /* by value: for an allocation, and for the address of a barrier in it */
    uint32_t remaining; /* candidates that do not escape */
} scalarizer;

/* ---- Finding the objects ---- */

static bool is_candidate(const function *fn, const instruction *ins)
{
    if (ins->op != WEFT_OP_ALLOCATE || ins->type != WEFT_REF)
        return false;
    const instruction *size = instruction_at(fn, ins->operands[2]);
    return is_scalar_constant(size) && constant_bits(size) >= HEADER_SIZE &&
           constant_bits(size) <= WEFT_MAX_INLINE_SIZE;
}

/* False unless all accesses to those bytes agree. */
static bool claim_field(candidate *object, int32_t offset, uint32_t size, uint8_t type)
{
    if (offset < 0 || (uint32_t)offset + size > object->size)
        return false;
    field *first = &object->bytes[offset];
    if (first->size)
        return first->offset == offset && first->size == size && first->type == type;
    for (uint32_t i = 0; i < size; i++) {
        if (first[i].size)
            return false;
        first[i] = (field){.offset = (uint8_t)offset, (uint8_t)size, type};
    }
    return true;
}

static candidate *add_candidate(scalarizer *s, const instruction *allocation)
{
    candidate *object = arena_zeroed(s->fn->memory, candidate, 1);
    object->size = (uint32_t)constant_bits(instruction_at(s->fn, allocation->operands[2]));
    object->bytes = arena_zeroed(s->fn->memory, field, object->size);
    claim_field(object, 0, HEADER_SIZE, WEFT_I64);
    s->remaining++;
    return object;
}

/* Whether the object can do without this use, which is of its own address or of one within it. */
static bool admits_use(scalarizer *s, value_id user, uint32_t place, value_id used)
{
    const function *fn = s->fn;
    const instruction *ins = instruction_at(fn, user);
    if (ins->op == WEFT_OP_WRITE_BARRIER)
        return place > 0 && type_of(fn, ins->operands[2]) == WEFT_REF;
    if (place > 0)
        return false;
    if (ins->op == WEFT_OP_REF_BITS ||
        (ins->op == WEFT_OP_ADD && is_scalar_constant(instruction_at(fn, ins->operands[1])))) {
        s->owners[user] = s->owners[used];
        return true;
    }
    if (!op_is(ins->op, IS_LOAD | IS_STORE) || instruction_at(fn, used)->op != WEFT_OP_ALLOCATE)
        return false;
    uint8_t type = op_is(ins->op, IS_LOAD) ? ins->type : type_of(fn, ins->operands[1]);
    if (is_vector_type(type) && access_size(ins->op, type) != type_size(type))
        return false;
    return claim_field(s->owners[used], ins->offset, access_size(ins->op, type), type);
}

static void survey(scalarizer *s, value_id value)
{
    const instruction *ins = instruction_at(s->fn, value);
    value_span operands = operands_of(s->fn, ins);
    for (uint32_t place = 0; place < operands.count; place++) {
        candidate *object = s->owners[operands.items[place]];
        if (object && !object->escapes && !admits_use(s, value, place, operands.items[place])) {
            object->escapes = true;
            s->remaining--;
        }
    }
    if (is_candidate(s->fn, ins))
        s->owners[value] = add_candidate(s, ins);
}

/* ---- Replacing them ---- */

/* NULL unless the value lies in an object that goes. */
static candidate *owner_of(const scalarizer *s, value_id value)
{
    candidate *object = s->owners[value];
    return object && !object->escapes ? object : NULL;
}

static void begin_object(copier *c, candidate *object, value_id header)
{
    for (uint32_t offset = 0; offset < object->size;
         offset += MAX(object->bytes[offset].size, 1U)) {
        field *each = &object->bytes[offset];
        if (!each->size)
            continue;
        each->variable = build_variable(c->b, each->type);
        build_set(c->b, each->variable, offset ? build_constant(c->b, each->type, 0) : header);
    }
}

/* A narrow field's variable has all the bits that were stored. */
static value_id read_field(weft_builder *b, const field *source, weft_op load)
{
    value_id value = build_get(b, source->variable);
    uint32_t spare_bits = 8 * (type_size(source->type) - source->size);
    if (spare_bits == 0)
        return value;
    bool is_signed =
        load == WEFT_OP_LOAD8_S || load == WEFT_OP_LOAD16_S || load == WEFT_OP_LOAD32_S;
    value_id count = build_constant(b, source->type, spare_bits);
    return build_binary(b, is_signed ? WEFT_OP_SHR_S : WEFT_OP_SHR_U,
                        build_binary(b, WEFT_OP_SHL, value, count), count);
}

static void replace(const scalarizer *s, copier *c, value_id value)
{
    const instruction *ins = instruction_at(s->fn, value);
    candidate *accessed = op_is(ins->op, IS_LOAD | IS_STORE) ? owner_of(s, ins->operands[0]) : NULL;
    c->b->position = s->fn->positions.items[value];
    if (owner_of(s, value)) {
        if (ins->op == WEFT_OP_ALLOCATE)
            begin_object(c, s->owners[value], copy_of(c, ins->operands[1]));
    } else if (accessed && op_is(ins->op, IS_LOAD)) {
        c->values[value] = read_field(c->b, &accessed->bytes[ins->offset], ins->op);
    } else if (accessed) {
        build_set(c->b, accessed->bytes[ins->offset].variable, copy_of(c, ins->operands[1]));
    } else if (ins->op != WEFT_OP_WRITE_BARRIER ||
               !(owner_of(s, ins->operands[1]) || owner_of(s, ins->operands[2]))) {
        copy_instruction(c, value);
    }
}

static bool has_candidates(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (is_candidate(fn, instruction_at(fn, value)))
            return true;
    return false;
}

function *scalarize(function *fn)
{
    for (uint32_t round = 0; round < MOST_ROUNDS && has_candidates(fn); round++) {
        scalarizer s = {fn, .owners = arena_zeroed(fn->memory, candidate *, fn->code.count)};
        const graph_order *order = &known_facts(fn)->order;
        for (uint32_t i = 0; i < order->count; i++)
            for_each_instruction (value, fn, order->reverse_postorder[i])
                survey(&s, value);
        if (s.remaining == 0)
            break;

        copier c = copier_new(fn);
        while (copy_next_block(&c))
            for_each_instruction (value, fn, c.block)
                replace(&s, &c, value);
        fn = simplify(promote_variables(c.b->fn));
    }
    return fn;
}
