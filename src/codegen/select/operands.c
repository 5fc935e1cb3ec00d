/* Turns IR values into registers, immediates and addresses, and adds instructions that use them. */
#include "codegen/select/selector.h"

/* ---- Registers ---- */

virtual_register temporary(selector *s, weft_type type)
{
    machine_function *out = s->out;
    vector_push(out->memory, &out->registers, (register_info){.type = (uint8_t)type});
    return out->registers.count - 1;
}

static void make_constant(selector *s, virtual_register value, machine_constant constant)
{
    machine_function *out = s->out;
    out->registers.items[value].kind = VIRTUAL_CONSTANT;
    out->registers.items[value].constant = out->constants.count;
    vector_push(out->memory, &out->constants, constant);
}

virtual_register wide_constant_register(selector *s, weft_type type, const wide_datum *bits)
{
    machine_function *out = s->out;
    uint64_t words[4];
    memcpy(words, bits->bytes, sizeof words);
    uint64_t key = words[0] + hash_number(words[1] + type + 3 * words[2] + 5 * words[3]);
    uint32_t *known = number_map_at(out->memory, &s->constants, key);
    if (*known != NO_INDEX) {
        const register_info *info = &out->registers.items[*known];
        const uint8_t *bytes = out->constants.items[info->constant].bits.bytes;
        if (info->type == type && memcmp(bytes, words, sizeof words) == 0)
            return *known;
    }
    *known = temporary(s, type);
    make_constant(
        s, *known,
        (machine_constant){.bits = *bits, .size = (uint8_t)MAX(type_size(type), SMALLEST_LITERAL)});
    return *known;
}

virtual_register constant_register(selector *s, weft_type type, weft_datum bits)
{
    wide_datum wide = widened_datum(bits);
    if (type == WEFT_V256)
        wide.halves[1] = bits;
    return wide_constant_register(s, type, &wide);
}

virtual_register scalar_register(selector *s, weft_type type, uint64_t bits)
{
    weft_datum datum = {0};
    datum.i64 = (int64_t)(bits & type_mask(type));
    return constant_register(s, type, datum);
}

static operand slot_address(const selector *s, const instruction *slot)
{
    return in_frame(ADDRESS_LOCALS, s->slot_offsets[slot->immediate]);
}

bool is_read_again(const selector *s, value_id value)
{
    enum { MOST_USES = 8 };
    const instruction *ins = definition(s, value);
    return ins->op == WEFT_OP_LOAD && ins->access & WEFT_INVARIANT && !has_effect(ins) &&
           definition(s, ins->operands[0])->op == WEFT_OP_CONTEXT &&
           s->values[value].use_count <= MOST_USES && s->facts->loops.header[s->block] == NO_BLOCK;
}

virtual_register use(selector *s, value_id value)
{
    const instruction *ins = definition(s, value);
    switch (ins->op) {
    case WEFT_OP_CONST: {
        wide_datum bits = constant_wide(s->fn, ins);
        return wide_constant_register(s, ins->type, &bits);
    }
    case WEFT_OP_CONTEXT:
        return s->context;
    case WEFT_OP_EXTEND_U:
        return use(s, ins->operands[0]);
    case WEFT_OP_SLOT: {
        virtual_register address = temporary(s, WEFT_I64);
        add_address(s, address, slot_address(s, ins));
        return address;
    }
    case WEFT_OP_LOAD:
        if (is_read_again(s, value)) {
            virtual_register fresh = temporary(s, ins->type);
            add_load(s, ins->type, fresh, address_of_access(s, value));
            return fresh;
        }
        break;
    case WEFT_OP_SYMBOL:
    case WEFT_OP_FUNCTION:
        if (!s->values[value].is_wanted)
            make_constant(s, value,
                          (machine_constant){.size = SMALLEST_LITERAL,
                                             .reference = REFERENCE_SYMBOL,
                                             .index = ins->immediate});
        break;
    default:
        break;
    }
    s->values[value].is_wanted = true;
    return value;
}

virtual_register use_low(selector *s, value_id value)
{
    const instruction *ins = definition(s, value);
    return use(s, ins->op == WEFT_OP_WRAP ? ins->operands[0] : value);
}

bool is_immediate(const selector *s, value_id value, int32_t *immediate)
{
    const instruction *ins = definition(s, value);
    if (ins->op != WEFT_OP_CONST || registers_for_type(ins->type) != target.integers)
        return false;
    int64_t number = constant_signed(ins);
    if (number != (int32_t)number)
        return false;
    *immediate = (int32_t)number;
    return true;
}

bool is_nearby(const selector *s, value_id value)
{
    return value >= block_at(s->fn, s->block)->first && value < s->current &&
           !op_is(definition(s, value)->op, IS_FLOATING);
}

bool is_exclusive(const selector *s, value_id value)
{
    return s->values[value].use_count == 1 && is_nearby(s, value);
}

/* Comparing again far away keeps two operands alive in place of one result, but takes one
 * instruction in place of three. Within a loop that it lies outside of, the register matters more.
 */
bool compares_here(const selector *s, value_id condition)
{
    const instruction *ins = definition(s, condition);
    if (!is_comparison(ins->op))
        return false;
    if (is_nearby(s, condition) || definition(s, ins->operands[1])->op == WEFT_OP_CONST)
        return true;
    block_id header = s->facts->loops.header[s->block];
    return is_integer_comparison(ins->op) &&
           (header == NO_BLOCK || condition >= block_at(s->fn, header)->first);
}

/* ---- Memory ---- */

/* Later loads may rely on this one to have trapped on null. */
static bool protects_loads(const selector *s, value_id read)
{
    enum { FARTHEST = 16 };
    if (!has_effect(definition(s, read)) || !rules_out_null(s->fn, definition(s, read)))
        return false;
    for (value_id value = read + 1; value < s->current; value++)
        if (value > read + FARTHEST || op_is(definition(s, value)->op, IS_LOAD | IS_MASKED))
            return true;
    return false;
}

/* Its one user may have been folded into others, which then want the value too. */
bool can_move_here(const selector *s, value_id read)
{
    return is_exclusive(s, read) && !s->values[read].is_wanted &&
           s->values[s->current].barrier < read && !protects_loads(s, read);
}

bool can_fold_load(const selector *s, value_id value)
{
    return op_is(definition(s, value)->op, IS_LOAD) && can_move_here(s, value);
}

operand fold_load(selector *s, value_id load)
{
    s->values[load].is_covered = true;
    return address_of_access(s, load);
}

value_id strip_constants(const selector *s, value_id address, operand *memory)
{
    enum { DEEPEST = 3, LARGEST = 1 << 30 };
    for (uint32_t depth = 0; depth < DEEPEST; depth++) {
        const instruction *sum = definition(s, address);
        int32_t addend;
        if (sum->op != WEFT_OP_ADD || !is_immediate(s, sum->operands[1], &addend))
            break;
        int64_t total = (int64_t)memory->displacement + addend;
        if (total < -LARGEST || total > LARGEST)
            break;
        memory->displacement = (int32_t)total;
        address = sum->operands[0];
    }
    return address;
}

void add_base(selector *s, value_id base, operand *memory)
{
    enum { LARGEST_IN_SLOT = 1 << 28 };
    const instruction *ins = definition(s, base);
    if (ins->op == WEFT_OP_SLOT && (uint32_t)memory->displacement < LARGEST_IN_SLOT) {
        memory->addressing = ADDRESS_LOCALS;
        memory->displacement += slot_address(s, ins).displacement;
    } else {
        memory->base = use(s, base);
    }
}

operand start_address(const selector *s, value_id access)
{
    const instruction *ins = definition(s, access);
    if (ins->op == WEFT_OP_GET || ins->op == WEFT_OP_SET)
        return in_frame(ADDRESS_LOCALS, s->variable_offsets[ins->immediate]);
    return (operand){
        .addressing = ADDRESS_REGISTERS,
        .displacement = op_is(ins->op, IS_LOAD | IS_STORE) ? ins->offset : 0,
        .may_fault = ins->access & WEFT_MAY_FAULT,
        .access = access,
    };
}

/* ---- Adding code ---- */

machine_instruction *add_bare(selector *s, uint32_t opcode)
{
    return add_with_flags(s, opcode, 0, 0, NO_OPERAND, NO_OPERAND, in_register(NO_OPERAND));
}

void define_current(selector *s)
{
    vector_last(&s->out->code).def = s->current;
}

machine_instruction *add_fixed(selector *s, uint32_t opcode, const fixed_operand *inputs,
                               uint32_t input_count, const fixed_operand *outputs,
                               uint32_t output_count, register_set clobbers)
{
    machine_function *out = s->out;
    vector_reserve(out->memory, &out->fixed_operands, 1);
    vector_push(out->memory, &out->constraints,
                (constraint){out->fixed_operands.count, (uint16_t)input_count,
                             (uint16_t)output_count, clobbers});
    vector_append(out->memory, &out->fixed_operands, inputs, input_count);
    vector_append(out->memory, &out->fixed_operands, outputs, output_count);

    machine_instruction *ins = add_bare(s, opcode);
    ins->flags = HAS_FIXED;
    ins->fixed = out->constraints.count - 1;
    return ins;
}

machine_instruction *add_on_flags(selector *s, uint32_t opcode, uint32_t condition)
{
    machine_instruction *ins = add_bare(s, opcode);
    ins->condition = (uint8_t)condition;
    ins->flags = READS_FLAGS;
    return ins;
}

void add_trap_if(selector *s, uint32_t condition, uint32_t code)
{
    add_on_flags(s, MACHINE_TRAP_IF, condition)->immediate = (int32_t)code;
}
