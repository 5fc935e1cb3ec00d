/* Emits moves, loads and stores. Two that touch neighbouring places become one pair. */
#include "codegen/arm64/emit.h"

enum { WORD = 8, VECTOR_SIZE = 16 };

/* ---- Accesses ---- */

static bool is_load(arm64_access access)
{
    return access.opcode != A64_STR && access.opcode != A64_STR_V;
}

static arm64_access slot_access(const emitter *e, bool loads, uint32_t size, uint32_t data,
                                location slot)
{
    uint16_t opcode = data < V0 ? (loads ? A64_LDR : A64_STR) : (loads ? A64_LDR_V : A64_STR_V);
    return (arm64_access){opcode, (uint8_t)size, (uint8_t)data, SP,
                          (int32_t)(e->spills_offset + location_number(slot))};
}

/* Its size is 0 unless the instruction is one access. A slot is read whole, as it was written, so
 * that neighbours can form a pair. */
static arm64_access access_of(const emitter *e, const machine_instruction *ins)
{
    if (ins->opcode == MACHINE_MOVE) {
        location_kind to = location_kind_of(ins->def);
        location_kind from = location_kind_of(ins->uses[0]);
        if (to == LOCATION_REGISTER && from == LOCATION_SLOT)
            return slot_access(e, true, MAX(ins->size, WORD), physical_of(ins->def), ins->uses[0]);
        if (to == LOCATION_SLOT && from == LOCATION_REGISTER)
            return slot_access(e, false, ins->size, physical_of(ins->uses[0]), ins->def);
    }
    if (ins->opcode >= A64_ROW_LIMIT || arm64_encodings[ins->opcode].sizing != BYTES)
        return (arm64_access){0};

    uint32_t base = ins->addressing == ADDRESS_REGISTERS ? physical_of(ins->uses[USE_BASE])
                    : ins->addressing == ADDRESS_THREAD  ? THREAD_REGISTER
                                                         : SP;
    return (arm64_access){
        ins->opcode, ins->size,
        (uint8_t)register_or_zero(ins->def ? ins->def : ins->uses[USE_FIRST]), (uint8_t)base,
        (int32_t)offset_in_frame(e, ins->addressing, (uint32_t)ins->displacement)};
}

/* Whether the two can be one instruction, with their base or with x16. */
static bool are_neighbours(arm64_access first, arm64_access second)
{
    int64_t distance = (int64_t)second.offset - first.offset;
    return second.size == first.size && second.opcode == first.opcode &&
           second.base == first.base && (distance == first.size || distance == -first.size) &&
           !(is_load(first) && (first.data == first.base || first.data == second.data));
}

/* NO_ENCODING if the two are better off apart. A pair that is out of reach is worth its address
 * only if either part would need that too. */
static uint32_t reach_pair(assembler *as, arm64_access first, arm64_access second)
{
    if (!are_neighbours(first, second))
        return NO_ENCODING;
    if (second.offset < first.offset)
        SWAP(first, second);
    uint32_t word = encode_pair(first, second.data, PAIR_AT_OFFSET);
    if (word != NO_ENCODING || encode_access(first) != NO_ENCODING)
        return word;
    arm64_access near = {first.opcode, first.size, first.data, X16, 0};
    word = encode_pair(near, second.data, PAIR_AT_OFFSET);
    if (word != NO_ENCODING)
        put_sum(as, X16, first.base, first.offset);
    return word;
}

/* A pair faults as a whole, so its second part must be one that cannot. */
static bool may_take_next(const emitter *e, const machine_instruction *ins)
{
    const machine_instruction *next = ins + 1;
    return next != e->block_end && !ins->uses[USE_INDEX] && !next->uses[USE_INDEX] &&
           (next->flags & (MAY_FAULT | IS_PROVEN)) != MAY_FAULT;
}

static uint32_t reach(emitter *e, const machine_instruction *ins, arm64_access access)
{
    if (!ins->uses[USE_INDEX])
        return reach_access(&e->as, access);
    return encode_indexed_access(access, physical_of(ins->uses[USE_INDEX]),
                                 (extension)(ins->scale / 2), ins->scale % 2);
}

/* The store's word differs from that of a load of the same place in one bit, and in its register.
 */
static void emit_probe(emitter *e, const machine_instruction *ins, uint32_t store)
{
    uint32_t reads = arm64_encodings[A64_LDR].bits ^ arm64_encodings[A64_STR].bits;
    _Static_assert(ZR == V31 % 32, "what a probe reads is dropped");
    note_fault(e, ins);
    put_word(&e->as, store | reads | ZR);
}

const machine_instruction *emit_access(emitter *e, const machine_instruction *ins)
{
    arm64_access access = access_of(e, ins);
    uint32_t word = ins->flags & NEEDS_PROBE ? reach(e, ins, access) : NO_ENCODING;
    if (ins->flags & NEEDS_PROBE)
        emit_probe(e, ins, word);
    uint32_t pair =
        may_take_next(e, ins) ? reach_pair(&e->as, access, access_of(e, ins + 1)) : NO_ENCODING;
    if (pair == NO_ENCODING) {
        word = word == NO_ENCODING ? reach(e, ins, access) : word;
        note_fault(e, ins);
        put_word(&e->as, word);
        return ins;
    }
    note_fault(e, ins->flags & MAY_FAULT ? ins : ins + 1);
    put_word(&e->as, pair);
    return ins + 1;
}

/* Spills that follow each other may take any order, and so may reloads. By rising offset, more of
 * them form pairs. Returns the last that it took. */
static const machine_instruction *emit_slot_accesses(emitter *e, const machine_instruction *ins)
{
    enum { LONGEST_RUN = 32 };
    arm64_access run[LONGEST_RUN];
    uint32_t count = 0;
    for (; count < LONGEST_RUN && ins < e->block_end && ins->opcode == MACHINE_MOVE; ins++) {
        arm64_access access = access_of(e, ins);
        bool joins = access.size && (count == 0 || is_load(access) == is_load(run[0]));
        for (uint32_t i = 0; i < count; i++)
            joins &= is_load(access) ? run[i].data != access.data : run[i].offset != access.offset;
        if (!joins)
            break;
        uint32_t place = count++;
        for (; place > 0 && run[place - 1].offset > access.offset; place--)
            run[place] = run[place - 1];
        run[place] = access;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t pair = i + 1 < count ? reach_pair(&e->as, run[i], run[i + 1]) : NO_ENCODING;
        put_word(&e->as, pair == NO_ENCODING ? reach_access(&e->as, run[i]) : pair);
        i += pair != NO_ENCODING;
    }
    return ins - 1;
}

/* ---- Moves ---- */

static uint64_t word_of(const machine_constant *constant, uint32_t offset)
{
    uint64_t word;
    memcpy(&word, constant->bits.bytes + offset, sizeof word);
    return word;
}

/* NO_ENCODING unless one instruction makes it. */
static uint32_t encode_float_constant(const machine_constant *constant, uint32_t size, uint8_t def)
{
    const uint8_t *bytes = constant->bits.bytes;
    if (memcmp(bytes, bytes + 1, size - 1) == 0)
        return arm64_encode(A64_MOVI, size, (arm64_operands){def, .bits = byte_bits(bytes[0])});
    uint32_t bits = size < VECTOR_SIZE ? float_bits(word_of(constant, 0), size) : NO_ENCODING;
    return bits == NO_ENCODING
               ? bits
               : arm64_encode(A64_FMOV_IMM, size, (arm64_operands){def, .bits = bits});
}

/* Four instructions would take longer than a literal, and more room. */
static bool is_long_constant(uint64_t bits)
{
    for (uint32_t shift = 0; shift < 64; shift += 16)
        if ((uint16_t)(bits >> shift) == 0 || (uint16_t)(bits >> shift) == UINT16_MAX)
            return false;
    return logical_bits(bits, WORD) == NO_ENCODING;
}

static void load_constant(emitter *e, uint32_t def, location from, uint32_t size)
{
    const machine_constant *constant = constant_at(e, from);
    bool is_known = constant->reference == REFERENCE_NONE;
    uint32_t word =
        is_known && def >= V0 ? encode_float_constant(constant, size, (uint8_t)def) : NO_ENCODING;
    if (word != NO_ENCODING)
        put_word(&e->as, word);
    else if (is_known && def < V0 && !is_long_constant(word_of(constant, 0)))
        put_constant(&e->as, def, word_of(constant, 0));
    else
        put_reference(&e->as, encode_literal_load(size, def), literal_label(e, from));
}

/* The scratch vector may be in use, so this goes a word at a time. */
static void copy_to_slot(emitter *e, location to, location from, uint32_t size)
{
    for (uint32_t done = 0; done < size; done += WORD) {
        uint32_t carrier = X17;
        if (location_kind_of(from) == LOCATION_SLOT)
            put_access(&e->as, A64_LDR, WORD, X17, SP,
                       e->spills_offset + location_number(from) + done);
        else if (constant_at(e, from)->reference != REFERENCE_NONE)
            load_constant(e, X17, from, WORD);
        else if (word_of(constant_at(e, from), done) == 0)
            carrier = ZR;
        else
            put_constant(&e->as, X17, word_of(constant_at(e, from), done));
        put_access(&e->as, A64_STR, WORD, carrier, SP,
                   e->spills_offset + location_number(to) + done);
    }
}

const machine_instruction *emit_move(emitter *e, const machine_instruction *ins)
{
    location from = ins->uses[0];
    if (access_of(e, ins).size)
        return emit_slot_accesses(e, ins);
    if (location_kind_of(ins->def) == LOCATION_SLOT)
        copy_to_slot(e, ins->def, from, ins->size);
    else if (location_kind_of(from) == LOCATION_CONSTANT)
        load_constant(e, physical_of(ins->def), from, ins->size);
    else
        put_copy(&e->as, physical_of(ins->def), physical_of(from), ins->size);
    return ins;
}
