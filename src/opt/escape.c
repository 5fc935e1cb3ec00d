/* An object escapes if its address is anything but that of a load, a store or a barrier, a part of
 * a frame state, or what is stored into an object that stays itself. So it escapes by being an
 * argument, or what a jump passes. Each use of a local object thus sees the latest run of its
 * allocation, even in a loop.
 *
 * Most fields are stored to in a straight line, so that each read has one store that dominates it
 * and that nothing can come after. Through those fields addresses are followed at once:
 *
 *     store %array+24, %elements          %again is %elements, so both objects can go in one round
 *     %again = load %array+24
 *
 * Any other field *varies*, and what is stored in it escapes. */
#include "opt/escape.h"

#include "ir/types.h"
#include "opt/unmade_objects.h"
#include "weft/heap.h"

enum { HEADER_SIZE = 8, HEAP_OWNED_BYTES = 2, LARGEST_SLOT = 256 };

/* A store of the address of `inner`. */
typedef struct link {
    local_object *holder;
    uint32_t field;
    local_object *inner;
} link;

typedef struct surveyor {
    escape_facts *e;
    const function *fn;
    const analysis *facts;
    block_id block;
    VECTOR(link) links;
    value_id checked_state; /* in this block, and since the last store */
} surveyor;

bool is_small_allocation(const function *fn, const instruction *ins)
{
    if (ins->op != WEFT_OP_ALLOCATE)
        return false;
    const instruction *size = instruction_at(fn, ins->operands[2]);
    return is_scalar_constant(size) && constant_bits(size) >= HEADER_SIZE &&
           constant_bits(size) <= WEFT_MAX_INLINE_SIZE;
}

static bool is_small_slot(const function *fn, const instruction *ins)
{
    return ins->op == WEFT_OP_SLOT && fn->slot_sizes.items[ins->immediate] - 1 < LARGEST_SLOT;
}

bool has_small_objects(const function *fn)
{
    for (value_id value = 0; value < fn->code.count; value++)
        if (is_small_allocation(fn, instruction_at(fn, value)) ||
            is_small_slot(fn, instruction_at(fn, value)))
            return true;
    return false;
}

value_id state_of_exit(const instruction *ins)
{
    if (ins->op == WEFT_OP_CHECK || ins->op == WEFT_OP_APPLY)
        return ins->operands[ins->op == WEFT_OP_CHECK ? 1 : 2];
    return ins->op == WEFT_OP_LOOP_STATE ? ins->operands[0] : NO_VALUE;
}

/* ---- Fields ---- */

static uint64_t offset_of_access(const local_address *base, const instruction *access)
{
    return base->offset + (uint64_t)(int64_t)access->offset;
}

local_field *field_of_access(const escape_facts *e, const instruction *access)
{
    const local_address *base = local_address_of(e, access->operands[0]);
    for (uint32_t i = 0; base && i < base->object->fields.count; i++)
        if (base->object->fields.items[i].offset == offset_of_access(base, access))
            return &base->object->fields.items[i];
    return NULL;
}

/* NULL unless all accesses to those bytes agree. A reference stays in a slot, since a collector
 * would look at a variable but not there. */
static local_field *claim_field(const surveyor *s, const local_address *base,
                                const instruction *access)
{
    local_object *object = base->object;
    bool stores = op_is(access->op, IS_STORE);
    uint8_t type = stores ? type_of(s->fn, access->operands[1]) : access->type;
    uint64_t offset = offset_of_access(base, access);
    uint32_t size = access_size(access->op, type);
    if (base->representation != WEFT_BOXED || size > MIN(object->size, sizeof(weft_datum)) ||
        offset > object->size - size || (is_vector_type(type) && size != type_size(type)) ||
        (object->is_slot && type == WEFT_REF) ||
        (offset < header_size(object) && (!is_integer_type(type) || offset + size > HEADER_SIZE ||
                                          (stores && offset < HEAP_OWNED_BYTES))))
        return NULL;
    for (uint32_t i = 0; i < object->fields.count; i++) {
        local_field *each = &object->fields.items[i];
        if (each->offset < offset + size && offset < each->offset + each->size)
            return each->offset == offset && each->size == size && each->type == type ? each : NULL;
    }
    vector_push(s->fn->memory, &object->fields,
                (local_field){(uint8_t)offset, (uint8_t)size, .type = type});
    return &vector_last(&object->fields);
}

static void note_read(const surveyor *s, local_field *field)
{
    field->varies |=
        field->stored && !dominates(&s->facts->dominators, field->store_block, s->block);
}

static void note_store(surveyor *s, local_object *object, local_field *field, value_id stored)
{
    const block_id *headers = s->facts->loops.header;
    field->varies |= headers[s->block] != headers[object->block];
    field->stored = stored;
    field->store_block = s->block;
    s->checked_state = NO_VALUE;
    const local_address *inner = local_address_of(s->e, stored);
    if (!inner)
        return;
    inner->object->escapes |= field->size != sizeof(uint64_t) || inner->object->is_slot;
    vector_push(s->fn->memory, &s->links,
                (link){object, (uint32_t)(field - object->fields.items), inner->object});
}

/* ---- Frame states ---- */

static void reach(escape_facts *e, value_id value)
{
    const local_address *address = local_address_of(e, value);
    if (!address || address->object->visit == e->visits)
        return;
    address->object->visit = e->visits;
    address->object->number = e->reachable.count;
    vector_push(e->fn->memory, &e->reachable, address->object);
}

void list_reachable(escape_facts *e, value_id state)
{
    const function *fn = e->fn;
    e->visits++;
    e->reachable.count = 0;
    for (; e->holds_objects[state]; state = parent_of_state(fn, instruction_at(fn, state)))
        for_each_operand (held, fn, instruction_at(fn, state))
            reach(e, held);
    for (uint32_t i = 0; i < e->reachable.count; i++)
        for (uint32_t k = 0; k < e->reachable.items[i]->fields.count; k++)
            reach(e, e->reachable.items[i]->fields.items[k].stored);
}

/* Deoptimization reads every field of the objects that it makes. */
static void note_exit(surveyor *s, value_id state)
{
    escape_facts *e = s->e;
    if (!e->holds_objects[state] || state == s->checked_state)
        return;
    s->checked_state = state;
    list_reachable(e, state);
    for (uint32_t i = 0; i < e->reachable.count; i++)
        for (uint32_t k = 0; k < e->reachable.items[i]->fields.count; k++)
            note_read(s, &e->reachable.items[i]->fields.items[k]);
}

/* ---- Uses ---- */

static bool define_address(const surveyor *s, value_id value, local_address address)
{
    s->e->addresses[value] = arena_copy(s->fn->memory, &address, sizeof address);
    return true;
}

/* Whether the operation only takes the address out of its box. */
static bool only_unboxes(const function *fn, const instruction *apply, uint32_t representation)
{
    const weft_dynamic_operation *row =
        &fn->declaration->types->operations[apply->dynamic_operation];
    return representation != WEFT_BOXED && !row->lower && !row->policies[1] &&
           row->policies[0]->rules[representation].treatment == WEFT_KEEP;
}

static bool admits_access(surveyor *s, value_id user, const local_address *base)
{
    const instruction *access = instruction_at(s->fn, user);
    local_field *field = claim_field(s, base, access);
    if (field && op_is(access->op, IS_STORE)) {
        note_store(s, base->object, field, access->operands[1]);
    } else if (field) {
        note_read(s, field);
        s->e->addresses[user] = field->varies ? NULL : s->e->addresses[field->stored];
    }
    return field;
}

/* Whether the object can do without this use of `used`, as the operand at `place`. */
static bool admits_use(surveyor *s, value_id user, uint32_t place, local_address used)
{
    const function *fn = s->fn;
    const instruction *ins = instruction_at(fn, user);
    bool is_bare = used.representation == WEFT_BOXED;
    switch (ins->op) {
    case WEFT_OP_WRITE_BARRIER:
        return place > 0 && (type_of(fn, ins->operands[2]) == WEFT_REF || boxes_references(fn));
    case WEFT_OP_FRAME_STATE:
        s->e->holds_objects[user] = true;
        return fn->declaration->object_maker && !used.object->is_slot;
    case WEFT_OP_REF_BITS:
        return define_address(s, user, used);
    case WEFT_OP_ADD:
        return is_bare && is_scalar_constant(instruction_at(fn, ins->operands[1])) &&
               define_address(s, user,
                              (local_address){
                                  used.object,
                                  used.offset + constant_bits(instruction_at(fn, ins->operands[1])),
                                  WEFT_BOXED});
    case WEFT_OP_BOX:
        return is_bare &&
               define_address(s, user,
                              (local_address){used.object, used.offset, ins->representation});
    case WEFT_OP_APPLY:
        return only_unboxes(fn, ins, used.representation) &&
               define_address(s, user, (local_address){used.object, used.offset, WEFT_BOXED});
    default:
        if (!op_is(ins->op, IS_LOAD | IS_STORE) ||
            operations[ins->op].operand_count > 2U - op_is(ins->op, IS_LOAD))
            return false;
        return place == 0 ? admits_access(s, user, &used)
                          : local_address_of(s->e, ins->operands[0]) != NULL;
    }
}

static void add_object(const surveyor *s, value_id allocation)
{
    const function *fn = s->fn;
    const instruction *ins = instruction_at(fn, allocation);
    local_object wanted = {allocation, s->block, .is_slot = ins->op == WEFT_OP_SLOT};
    wanted.size = wanted.is_slot ? fn->slot_sizes.items[ins->immediate]
                                 : (uint32_t)constant_bits(instruction_at(fn, ins->operands[2]));
    local_object *object = arena_copy(s->fn->memory, &wanted, sizeof wanted);
    vector_push(s->fn->memory, &s->e->objects, object);
    define_address(s, allocation, (local_address){.object = object});
}

static void survey(surveyor *s, value_id value)
{
    escape_facts *e = s->e;
    const instruction *ins = instruction_at(s->fn, value);
    value_span operands = operands_of(s->fn, ins);
    for (uint32_t place = 0; place < operands.count; place++) {
        const local_address *used = local_address_of(e, operands.items[place]);
        if (used && !admits_use(s, value, place, *used))
            used->object->escapes = true;
    }
    if (ins->op == WEFT_OP_FRAME_STATE)
        e->holds_objects[value] |= e->holds_objects[parent_of_state(s->fn, ins)];
    else if (is_small_allocation(s->fn, ins) && e->objects.count < MOST_UNMADE_OBJECTS)
        add_object(s, value);
    else
        note_exit(s, state_of_exit(ins));
}

/* Each round but the last lets at least one object escape, and there are only so many. */
static void spread_escapes(const surveyor *s)
{
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = s->links.count; i-- > 0;) {
            const link *each = &s->links.items[i];
            if (!each->inner->escapes &&
                (each->holder->escapes || each->holder->fields.items[each->field].varies))
                has_changed = each->inner->escapes = true;
        }
    }
}

escape_facts find_local_objects(function *fn)
{
    escape_facts e = {fn, arena_zeroed(fn->memory, const local_address *, fn->code.count),
                      .holds_objects = arena_zeroed(fn->memory, bool, fn->code.count)};
    surveyor s = {&e, fn, .facts = known_facts(fn)};
    block_id *order = arena_array(fn->memory, block_id, s.facts->order.count);
    for (uint32_t i = 0; i < s.facts->order.count; i++) {
        block_id id = s.facts->order.reverse_postorder[i];
        order[s.facts->dominators.enter[id]] = id;
    }
    for (value_id value = 0; fn->slot_sizes.count > 0 && value < fn->code.count; value++)
        if (is_small_slot(fn, instruction_at(fn, value)) && e.objects.count < MOST_UNMADE_OBJECTS)
            add_object(&s, value);
    for (uint32_t i = 0; i < s.facts->order.count; i++) {
        s.block = order[i];
        s.checked_state = NO_VALUE;
        for_each_instruction (value, fn, s.block)
            survey(&s, value);
    }
    spread_escapes(&s);
    for (uint32_t i = 0; i < e.objects.count; i++)
        e.remaining += !e.objects.items[i]->escapes &&
                       (!e.objects.items[i]->is_slot || e.objects.items[i]->fields.count > 0);
    return e;
}
