/* Selects what moves lanes: to and from scalars, and among themselves. */
#include "codegen/arm64/select_vector.h"

void vector_splat(selector *s, const instruction *ins, vector_plan plan)
{
    (void)plan;
    uint32_t size = lane_size_of(ins);
    value_id scalar = ins->operands[0];
    const instruction *source = definition(s, scalar);
    if (op_is(source->op, NAMES_LANE) && lane_size_of(source) == size && is_nearby(s, scalar)) {
        packed(s, size,
               ROW(A64_DUP_LANE, {use(s, source->operands[0])}, lane_bits(size, source->lane)));
    } else if (can_fold_load(s, scalar) && access_size(source->op, source->type) == size) {
        virtual_register loaded = temporary(s, WEFT_V128);
        add_access(s, A64_LDR_V, size, loaded, NO_OPERAND, fold_load(s, scalar));
        packed(s, size, ROW(A64_DUP_LANE, {loaded}, lane_bits(size, 0)));
    } else {
        packed(s, size,
               ROW(is_integer_type(source->type) ? A64_DUP : A64_DUP_LANE, {use_low(s, scalar)},
                   lane_bits(size, 0)));
    }
}

void vector_extract(selector *s, const instruction *ins, vector_plan plan)
{
    uint32_t size = lane_size_of(ins);
    compute(s, size, ins->type,
            ROW(plan.opcode, {use(s, ins->operands[0])}, lane_bits(size, ins->lane)));
}

void vector_replace(selector *s, const instruction *ins, vector_plan plan)
{
    (void)plan;
    uint32_t size = lane_size_of(ins);
    virtual_register vector = use(s, ins->operands[0]);
    uint32_t opcode = is_integer_type(type_of(s->fn, ins->operands[1])) ? A64_INS : A64_INS_LANE;
    packed(s, size,
           ROW(opcode, {vector, use_low(s, ins->operands[1])}, lane_bits(size, ins->lane)));
}

/* A lane's index becomes those of its four bytes. */
void vector_permute(selector *s, const instruction *ins, vector_plan plan)
{
    (void)plan;
    virtual_register bytes =
        packed(s, 1, ROW(A64_AND_V, {use(s, ins->operands[1]), every_lane(s, 4, 3)}));
    bytes = packed(s, 4, ROW(A64_MUL, {bytes, every_lane(s, 1, 4)}));
    bytes = packed(s, 1, ROW(A64_ORR_V, {bytes, every_lane(s, 4, 0x03020100)}));
    packed(s, 1, ROW(A64_TBL, {use(s, ins->operands[0]), bytes}));
}

/* ---- Shuffles: one instruction where the pattern is one that the CPU knows, else lookups ---- */

/* Which lane of two operands, of `count` each, a row puts in lane i. `start` is the first one's. */
static uint32_t lane_taken(uint32_t opcode, uint32_t i, uint32_t count, uint32_t start)
{
    switch (opcode) {
    case A64_ZIP1:
    case A64_ZIP2:
        return i / 2 + i % 2 * count + (opcode == A64_ZIP2) * count / 2;
    case A64_UZP1:
    case A64_UZP2:
        return 2 * i + (opcode == A64_UZP2);
    case A64_TRN1:
    case A64_TRN2:
        return i - i % 2 + i % 2 * count + (opcode == A64_TRN2);
    case A64_EXT:
        return start + i;
    default:
        return start;
    }
}

/* With one operand, `mask` leaves out the bit that tells the two apart. */
static bool does_shuffle(const weft_datum *control, uint32_t mask, uint32_t opcode, uint32_t size)
{
    uint32_t start = control->v128[0] % VECTOR_SIZE / size;
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        if ((control->v128[i] ^
             (lane_taken(opcode, i / size, VECTOR_SIZE / size, start) * size + i % size)) &
            mask)
            return false;
    return true;
}

static bool select_known_pattern(selector *s, const weft_datum *control, value_id first,
                                 value_id second)
{
    static const uint16_t opcodes[] = {A64_EXT,  A64_DUP_LANE, A64_ZIP1, A64_ZIP2,
                                       A64_UZP1, A64_UZP2,     A64_TRN1, A64_TRN2};
    uint32_t mask = first == second ? VECTOR_SIZE - 1 : 2 * VECTOR_SIZE - 1;
    uint32_t start = control->v128[0] % VECTOR_SIZE;
    for (uint32_t size = 1; size < VECTOR_SIZE; size *= 2) {
        for (uint32_t i = 0; i < COUNT_OF(opcodes); i++) {
            if (!does_shuffle(control, mask, opcodes[i], size))
                continue;
            recipe row = ROW(opcodes[i], {use(s, first)});
            if (row.opcode == A64_DUP_LANE)
                row.bits = lane_bits(size, start / size);
            else
                row.uses[1] = use(s, second);
            if (row.opcode == A64_EXT)
                row.bits = window_bits(start);
            packed(s, size, row);
            return true;
        }
    }
    return false;
}

void vector_shuffle(selector *s, const instruction *ins, vector_plan plan)
{
    (void)plan;
    weft_datum control = constant_datum(s->fn, definition(s, ins->operands[2]));
    uint32_t from_second = 0;
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        from_second += control.v128[i] >= VECTOR_SIZE;
    value_id first = ins->operands[from_second == VECTOR_SIZE];
    value_id second = ins->operands[from_second > 0];
    weft_datum swapped;
    for (uint32_t i = 0; i < VECTOR_SIZE; i++) {
        if (first == second)
            control.v128[i] %= VECTOR_SIZE;
        swapped.v128[i] = control.v128[i] ^ VECTOR_SIZE;
    }
    if (select_known_pattern(s, &control, first, second) ||
        select_known_pattern(s, &swapped, second, first))
        return;

    /* An index past the table gives zero in the first lookup, and changes nothing in the second. */
    virtual_register found =
        packed(s, 1, ROW(A64_TBL, {use(s, first), constant_register(s, WEFT_V128, control)}));
    if (first != second && !is_filled_with(s->fn, second, 0))
        packed(s, 1,
               ROW(A64_TBX, {found, use(s, second), constant_register(s, WEFT_V128, swapped)}));
}
