/* Replaces a slot whose address goes nowhere with a variable for each of its fields.
 *
 *     %pair = slot 16
 *     store %pair, %x, offset 8         ==>     set $second, %x
 *     %y = load %pair, offset 8                 %y = get $second
 *
 * Front ends keep in slots what they pass by address, so this pays once the callee is inlined. A
 * slot stays if it is used in any other way, or if its accesses disagree on where its fields lie.
 *
 * Requires promoted variables, and promotes its own. */
#include "opt/passes.h"

enum { LARGEST_SLOT = 256 };

/* What each byte of a slot belongs to. A `type` of TYPE_NONE means no field. */
typedef struct field {
    variable_id variable;
    uint8_t offset;
    uint8_t type;
} field;

typedef struct slot_record {
    field *bytes;
    uint32_t size;
    bool stays;
} slot_record;

typedef struct slot_place {
    slot_record *slot; /* NULL if the value is no address in one */
    uint32_t offset;
} slot_place;

static uint8_t type_accessed(const function *fn, const instruction *access)
{
    return access->op == WEFT_OP_LOAD ? access->type : type_of(fn, access->operands[1]);
}

/* A reference stays where it is, since a collector would look at a variable but not at a slot. */
static bool claim_field(const function *fn, slot_record *slot, int64_t offset, uint8_t type)
{
    if (offset < 0 || offset + type_size(type) > slot->size || type == WEFT_REF)
        return false;
    if (!slot->bytes)
        slot->bytes = arena_zeroed(fn->memory, field, slot->size);
    field *first = &slot->bytes[offset];
    if (first->type)
        return first->offset == offset && first->type == type;
    for (uint32_t i = 0; i < type_size(type); i++) {
        if (first[i].type)
            return false;
        first[i] = (field){NO_INDEX, (uint8_t)offset, type};
    }
    return true;
}

/* For a use as the first operand. */
static bool admits_use(const function *fn, slot_place *places, value_id user)
{
    const instruction *ins = instruction_at(fn, user);
    if (ins->op == WEFT_OP_LOAD || ins->op == WEFT_OP_STORE) {
        slot_place base = places[ins->operands[0]];
        return claim_field(fn, base.slot, (int64_t)base.offset + ins->offset,
                           type_accessed(fn, ins));
    }
    if (ins->op != WEFT_OP_ADD)
        return false;
    const instruction *amount = instruction_at(fn, ins->operands[1]);
    slot_place base = places[ins->operands[0]];
    if (amount->op != WEFT_OP_CONST || constant_bits(amount) > base.slot->size - base.offset)
        return false;
    places[user] = (slot_place){base.slot, base.offset + amount->bits[0]};
    return true;
}

/* Returns whether any slot can go. It stops as soon as none can. */
static bool survey(function *fn, slot_place *places)
{
    slot_record *slots = arena_zeroed(fn->memory, slot_record, fn->slot_sizes.count);
    uint32_t remaining = 0;
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op != WEFT_OP_SLOT || fn->slot_sizes.items[ins->immediate] > LARGEST_SLOT)
            continue;
        remaining += slots[ins->immediate].size == 0;
        slots[ins->immediate].size = fn->slot_sizes.items[ins->immediate];
        places[value].slot = &slots[ins->immediate];
    }

    const graph_order *order = &known_facts(fn)->order;
    for (uint32_t i = 0; i < order->count && remaining > 0; i++) {
        for_each_instruction (value, fn, order->reverse_postorder[i]) {
            value_span operands = operands_of(fn, instruction_at(fn, value));
            for (uint32_t k = 0; k < operands.count; k++) {
                slot_record *slot = places[operands.items[k]].slot;
                if (slot && !slot->stays && (k > 0 || !admits_use(fn, places, value))) {
                    slot->stays = true;
                    remaining--;
                }
            }
        }
    }
    return remaining > 0;
}

static void replace_access(function *fn, instruction *access, slot_place base)
{
    field *place = &base.slot->bytes[(int64_t)base.offset + access->offset];
    if (place->variable == NO_INDEX) {
        place->variable = fn->variable_types.count;
        vector_push(fn->memory, &fn->variable_types, place->type);
    }
    *access =
        access->op == WEFT_OP_LOAD
            ? instruction_new(WEFT_OP_GET, place->type, 0, 0, 0, place->variable)
            : instruction_new(WEFT_OP_SET, TYPE_NONE, 0, access->operands[1], 0, place->variable);
}

function *promote_slots(function *fn)
{
    slot_place *places =
        fn->slot_sizes.count ? arena_zeroed(fn->memory, slot_place, fn->code.count) : NULL;
    if (!places || !survey(fn, places))
        return fn;
    uint32_t former_count = fn->variable_types.count;
    const graph_order *order = &known_facts(fn)->order;
    for (uint32_t i = 0; i < order->count; i++) {
        for_each_instruction (value, fn, order->preorder[i]) {
            instruction *ins = instruction_at(fn, value);
            slot_place base = places[fixed_operand_or_none(ins, 0)];
            if (base.slot && !base.slot->stays && ins->op != WEFT_OP_ADD)
                replace_access(fn, ins, base);
        }
    }
    return fn->variable_types.count > former_count ? simplify(promote_variables(fn)) : fn;
}
