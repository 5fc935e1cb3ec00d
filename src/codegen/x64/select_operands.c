/* Folds loads and addresses into operands, and adds instructions by the forms of their rows. */
#include "codegen/x64/select.h"

/* ---- Memory ---- */

operand use_any(selector *s, value_id value)
{
    uint32_t op = definition(s, value)->op;
    if ((op == WEFT_OP_LOAD || op == WEFT_OP_GET) && can_move_here(s, value))
        return fold_load(s, value);
    if (is_read_again(s, value))
        return address_of_access(s, value);
    return in_register(use_low(s, value));
}

bool is_scaling(const selector *s, value_id value, uint8_t *scale)
{
    const instruction *ins = definition(s, value);
    int32_t count;
    if (ins->op != WEFT_OP_SHL || !is_immediate(s, ins->operands[1], &count) || count < 1 ||
        count > 3)
        return false;
    *scale = (uint8_t)count;
    return true;
}

static void add_index(selector *s, value_id index, operand *memory)
{
    index = strip_constants(s, index, memory);
    if (is_nearby(s, index) && is_scaling(s, index, &memory->scale))
        index = definition(s, index)->operands[0];
    memory->index = use(s, index);
}

/* Such a base costs no register, however far away its sum was computed. */
static bool is_free_base(const selector *s, value_id value)
{
    uint32_t op = definition(s, value)->op;
    return op == WEFT_OP_CONTEXT || op == WEFT_OP_SLOT;
}

operand address_of_access(selector *s, value_id access)
{
    operand memory = start_address(s, access);
    if (memory.addressing != ADDRESS_REGISTERS)
        return memory;
    value_id base = strip_constants(s, definition(s, access)->operands[0], &memory);
    const instruction *sum = definition(s, base);
    if (sum->op == WEFT_OP_ADD) {
        value_id left = sum->operands[0];
        value_id right = sum->operands[1];
        uint8_t scale;
        if (is_free_base(s, right) || is_scaling(s, left, &scale))
            SWAP(left, right);
        if (is_free_base(s, left) || is_nearby(s, base)) {
            add_index(s, right, &memory);
            base = strip_constants(s, left, &memory);
        }
    }
    add_base(s, base, &memory);
    return memory;
}

/* ---- Adding code ---- */

static uint32_t operand_rules(uint32_t opcode, bool has_def, bool has_second)
{
    if (opcode < MACHINE_FIRST_TARGET_OPCODE)
        return 0;
    uint32_t second = has_second ? SECOND_IN_MEMORY : 0;
    switch (x64_encodings[opcode].form) {
    case FORM_ALU:
    case FORM_V_FUSED:
        return TWO_ADDRESS | second;
    case FORM_ALU_C:
        return TWO_ADDRESS | second | (has_second ? COMMUTES : 0);
    case FORM_UPDATE:
        return has_def ? TWO_ADDRESS : 0;
    case FORM_V_VM:
    case FORM_V_RR:
    case FORM_SPECIAL:
        return 0;
    default:
        return second;
    }
}

static bool is_wide(const selector *s, virtual_register value)
{
    return s->out->registers.items[value].type == WEFT_V256;
}

machine_instruction *add(selector *s, uint32_t opcode, uint32_t size, virtual_register def,
                         virtual_register first, operand second)
{
    machine_function *out = s->out;
    uint32_t flags = operand_rules(opcode, def != NO_OPERAND, second.value != NO_OPERAND);
    if (out->frame.has_wide_vectors &&
        (is_wide(s, def) || is_wide(s, first) || is_wide(s, second.value)))
        flags |= ON_YMM;
    return add_with_flags(s, opcode, flags, size, def, first, second);
}

void add_third(selector *s, virtual_register third)
{
    machine_instruction *ins = &vector_last(&s->out->code);
    ins->uses[ins->addressing == ADDRESS_NONE ? USE_INDEX : USE_SECOND] = third;
}

virtual_register compute(selector *s, uint32_t opcode, uint32_t size, weft_type type,
                         virtual_register first, virtual_register second, int32_t immediate)
{
    virtual_register result = temporary(s, type);
    add(s, opcode, size, result, first, in_register(second))->immediate = immediate;
    return result;
}

void add_set(selector *s, virtual_register def, uint32_t condition)
{
    machine_instruction *ins = add(s, X64_SET, 4, def, NO_OPERAND, in_register(NO_OPERAND));
    ins->condition = (uint8_t)condition;
    ins->flags |= READS_FLAGS;
}

void add_address(selector *s, virtual_register def, operand memory)
{
    add(s, X64_LEA, 8, def, NO_OPERAND, memory);
}

void add_wrap(selector *s, virtual_register def, virtual_register word)
{
    add(s, X64_MOV, 4, def, NO_OPERAND, in_register(word));
}

void prepare_selection(selector *s, const compilation *job)
{
    (void)s;
    (void)job;
}
