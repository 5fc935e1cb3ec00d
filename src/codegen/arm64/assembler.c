#include "codegen/arm64/assembler.h"

enum { WORD = 8, PAGE = 1 << 12 };

void put_copy(assembler *as, uint32_t to, uint32_t from, uint32_t size)
{
    if (to == from)
        return;
    if (to < V0 && from < V0)
        put(as, A64_ORR, size, to, ZR, from, 0);
    else
        put(as,
            to < V0     ? A64_FMOV_OUT
            : from < V0 ? A64_FMOV_IN
                        : A64_ORR_V,
            size, to, from, from, 0);
}

static uint32_t halfword_at(uint64_t bits, uint32_t place)
{
    return (uint16_t)(bits >> 16 * place);
}

/* Starts from all zeros or all ones, whichever leaves fewer halfwords to insert. */
void put_constant(assembler *as, uint32_t def, uint64_t bits)
{
    uint32_t size = bits > UINT32_MAX ? 8 : 4;
    uint32_t zeros = 0;
    uint32_t ones = 0;
    for (uint32_t place = 0; place < size / 2; place++) {
        zeros += halfword_at(bits, place) == 0;
        ones += halfword_at(bits, place) == UINT16_MAX;
    }
    if (MAX(zeros, ones) + 1 < size / 2 && logical_bits(bits, size) != NO_ENCODING) {
        put(as, A64_ORR_IMM, size, def, ZR, 0, logical_bits(bits, size));
        return;
    }

    uint32_t background = ones > zeros ? UINT16_MAX : 0;
    uint32_t first = 0;
    while (first + 1 < size / 2 && halfword_at(bits, first) == background)
        first++;
    first = halfword_at(bits, first) == background ? 0 : first;
    put(as, background ? A64_MOVN : A64_MOVZ, size, def, 0, 0,
        halfword_bits(halfword_at(bits, first) ^ background, first));
    for (uint32_t place = first + 1; place < size / 2; place++)
        if (halfword_at(bits, place) != background)
            put(as, A64_MOVK, size, def, 0, 0, halfword_bits(halfword_at(bits, place), place));
}

void put_sum(assembler *as, uint32_t def, uint32_t base, int32_t addend)
{
    uint32_t amount = addend < 0 ? -(uint32_t)addend : (uint32_t)addend;
    if (amount >= PAGE * PAGE) {
        put_constant(as, X16, amount);
        put(as, addend < 0 ? A64_SUB_EXT : A64_ADD_EXT, WORD, def, base, X16,
            extension_bits(WHOLE_REGISTER, 0));
        return;
    }
    arm64_opcode opcode = addend < 0 ? A64_SUB_IMM : A64_ADD_IMM;
    if (amount >= PAGE) {
        put(as, opcode, WORD, def, base, 0, arithmetic_bits(amount - amount % PAGE));
        base = def;
    }
    if (amount % PAGE || base != def)
        put(as, opcode, WORD, def, base, 0, arithmetic_bits(amount % PAGE));
}

uint32_t reach_access(assembler *as, arm64_access access)
{
    uint32_t word = encode_access(access);
    if (word != NO_ENCODING)
        return word;
    arm64_access rest = access;
    rest.base = X16;
    rest.offset = (int32_t)((uint32_t)access.offset % PAGE);
    if (encode_access(rest) == NO_ENCODING || (access.offset < 0 && access.offset > -PAGE))
        rest.offset = 0;
    if (access.offset > -PAGE * PAGE && access.offset < PAGE * PAGE) {
        put_sum(as, X16, access.base, access.offset - rest.offset);
        return encode_access(rest);
    }
    put_constant(as, X16, (uint32_t)access.offset);
    return encode_indexed_access(access, X16, SIGNED_WORD, false);
}

void put_page(assembler *as, reference_kind reference, uint32_t index)
{
    add_relocation(as, code_offset(as), RELOCATE_PAGE, reference, index);
    put_word(as, encode_page(X16));
}

void put_in_page(assembler *as, arm64_opcode opcode, uint32_t data, reference_kind reference,
                 uint32_t index)
{
    add_relocation(as, code_offset(as), RELOCATE_WORD_IN_PAGE, reference, index);
    put_access(as, opcode, WORD, data, X16, 0);
}

/* ---- Gaps, whose detail is the word of their short form ----
 *
 * A conditional branch that does not reach is the opposite one over a jump. A reference that does
 * not reach adds its distance, made in x17, to its own address. */

enum { FAR_BRANCH_SIZE = 2 * INSTRUCTION_SIZE, FAR_REFERENCE_SIZE = 4 * INSTRUCTION_SIZE };

static void put_gap(assembler *as, uint32_t word, label goal, uint32_t room)
{
    add_gap(as, (gap){.goal = goal,
                      .detail = word,
                      .reach = reach_of(word),
                      .room = (uint8_t)room,
                      .short_size = INSTRUCTION_SIZE});
}

void put_branch(assembler *as, uint32_t word, label goal)
{
    put_gap(as, word, goal,
            word == JUMP_WORD || word == CALL_WORD ? INSTRUCTION_SIZE : FAR_BRANCH_SIZE);
}

void put_reference(assembler *as, uint32_t word, label goal)
{
    put_gap(as, word, goal, FAR_REFERENCE_SIZE);
}

/* What the short form does, at x16 plus x17. */
static uint32_t finish_reference(uint32_t word)
{
    uint8_t def = word % 32;
    if (word == encode_address(def))
        return arm64_encode(A64_ADD, WORD, (arm64_operands){def, X16, X17, ZR, 0});
    uint8_t size = (uint8_t)(4 << (word >> 30));
    arm64_access load = {word == encode_literal_load(size, def) ? A64_LDR : A64_LDR_V, size, def,
                         X16, 0};
    return encode_indexed_access(load, X17, WHOLE_REGISTER, false);
}

void write_gap(const gap *wanted, int32_t distance, uint8_t *at)
{
    uint32_t words[FAR_REFERENCE_SIZE / INSTRUCTION_SIZE];
    if (wanted->goal == NO_INDEX) {
        for (uint32_t done = 0; done < wanted->size; done += INSTRUCTION_SIZE)
            memcpy(at + done, &arm64_encodings[A64_HINT_NOP].bits, INSTRUCTION_SIZE);
        return;
    }
    if (wanted->size == INSTRUCTION_SIZE) {
        words[0] = with_distance(wanted->detail, distance);
    } else if (wanted->size == FAR_BRANCH_SIZE) {
        words[0] = with_distance(opposite_branch(wanted->detail), FAR_BRANCH_SIZE);
        words[1] = with_distance(JUMP_WORD, distance - INSTRUCTION_SIZE);
    } else {
        words[0] = encode_address(X16);
        for (uint32_t place = 0; place < 2; place++)
            words[1 + place] = arm64_encode(
                place ? A64_MOVK : A64_MOVZ, 4,
                (arm64_operands){
                    X17, .bits = halfword_bits(halfword_at((uint32_t)distance, place), place)});
        words[3] = finish_reference(wanted->detail);
    }
    memcpy(at, words, wanted->size);
}
