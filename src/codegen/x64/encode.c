#include "codegen/x64/encode.h"

#define ROW(name, form, ...) [X64_##name] = {FORM_##form, __VA_ARGS__},
const x64_encoding x64_encodings[X64_OPCODE_LIMIT] = {X64_INSTRUCTIONS(ROW)};

enum { REX = 0x40, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };
enum { OPERAND_SIZE_PREFIX = 0x66, FS_PREFIX = 0x64, VEX2 = 0xc5, VEX3 = 0xc4 };
enum { MOD_INDIRECT = 0x00, MOD_BYTE = 0x40, MOD_LONG = 0x80, MOD_REGISTER = 0xc0 };
enum { RM_HAS_SIB = 4, RM_NO_BASE = 5, SIB_NO_INDEX = 4 };

static bool is_extended(uint32_t number)
{
    return (number & (0x80 | 8)) == 8; /* and not NO_REGISTER */
}

static bool fits_in_byte(int32_t number)
{
    return number == (int8_t)number;
}

/* These two write more than they keep, which is quicker than a mispredicted branch. */
static uint8_t *put(uint8_t *at, int32_t number, uint32_t size)
{
    memcpy(at, &number, sizeof number);
    return at + size;
}

static uint8_t *put_if(uint8_t *at, bool is_wanted, uint32_t byte)
{
    *at = (uint8_t)byte;
    return at + is_wanted;
}

static uint8_t *put_operands(uint8_t *at, uint32_t reg, rm_operand rm)
{
    reg = (reg & 7) << 3;
    if (rm.kind == RM_REGISTER) {
        *at++ = (uint8_t)(MOD_REGISTER | reg | (rm.base & 7U));
        return at;
    }
    if (rm.kind == RM_RELATIVE) {
        *at++ = (uint8_t)(reg | RM_NO_BASE);
        return put(at, rm.displacement, 4);
    }

    bool has_base = rm.kind == RM_MEMORY && rm.base != NO_REGISTER;
    bool has_index = rm.kind == RM_MEMORY && rm.index != NO_REGISTER;
    uint32_t base = has_base ? rm.base & 7U : RM_NO_BASE;
    uint32_t size = 4;
    if (has_base && fits_in_byte(rm.displacement))
        size = rm.displacement != 0 || base == RM_NO_BASE;
    uint32_t mod = !has_base || size == 0 ? MOD_INDIRECT : size == 1 ? MOD_BYTE : MOD_LONG;

    bool has_sib = !has_base | has_index | (base == RM_HAS_SIB);
    uint32_t index = has_index ? (uint32_t)rm.scale << 3 | (rm.index & 7U) : SIB_NO_INDEX;
    *at++ = (uint8_t)(mod | reg | (has_sib ? RM_HAS_SIB : base));
    at = put_if(at, has_sib, index << 3 | base);
    return put(at, rm.displacement, size);
}

static uint8_t *put_vex(uint8_t *at, const x64_encoding *row, uint32_t prefix, uint32_t rex,
                        uint32_t vvvv, bool is_on_ymm)
{
    uint32_t pp = prefix == 0x66 ? 1 : prefix == 0xf3 ? 2 : prefix == 0xf2 ? 3 : 0;
    uint32_t last = (~vvvv & 15) << 3 | (uint32_t)is_on_ymm << 2 | pp;
    if (row->map == 1 && !(rex & (REX_W | REX_X | REX_B))) {
        *at++ = VEX2;
        *at++ = (uint8_t)((rex & REX_R ? 0 : 0x80) | last);
    } else {
        *at++ = VEX3;
        *at++ = (uint8_t)((~rex & 7) << 5 | row->map);
        *at++ = (uint8_t)((rex & REX_W ? 0x80 : 0) | last);
    }
    return at;
}

static uint8_t *put_legacy(uint8_t *at, const x64_encoding *row, uint32_t rex,
                           const x64_operands *operands, bool has_digit)
{
    /* Without a REX prefix, the low bytes of rsp to rdi would be ah to bh. */
    bool is_byte = row->width == SIZED && operands->size == 1;
    if (is_byte && !has_digit && operands->reg >= RSP)
        rex |= REX;
    if ((is_byte || row->width == BYTE_RM) && operands->rm.kind == RM_REGISTER &&
        operands->rm.base >= RSP)
        rex |= REX;

    at = put_if(at, (row->width == SIZED) & (operands->size == 2), OPERAND_SIZE_PREFIX);
    at = put_if(at, row->prefix, row->prefix);
    at = put_if(at, rex, REX | rex);
    at = put_if(at, row->map, 0x0f);
    return put_if(at, row->map > 1, row->map == 2 ? 0x38 : 0x3a);
}

static uint32_t mandatory_prefix(const x64_encoding *row, uint32_t size)
{
    if (row->width == SCALAR)
        return size == 4 ? 0xf3 : 0xf2;
    if (row->width == PACKED)
        return size == 4 ? 0 : 0x66;
    return row->prefix;
}

encoded x64_encode(uint8_t bytes[ENCODING_ROOM], x64_opcode opcode, const x64_operands *operands)
{
    const x64_encoding *row = &x64_encodings[opcode];
    assert(row->form != FORM_SPECIAL);
    rm_operand rm = operands->rm;
    uint32_t size = operands->size;
    bool has_digit = row->form == FORM_UPDATE || row->form == FORM_M || row->form == FORM_V_VM;
    bool has_vvvv = row->form == FORM_V_RVM || row->form == FORM_V_VM || row->form >= FORM_V_FUSED;
    uint32_t reg = has_digit ? row->digit : operands->reg;

    bool is_wide =
        (row->width == W1) | ((row->width >= SIZED) & (row->width <= WIDE) & (size == 8));
    uint32_t rex = (uint32_t)(REX_W * is_wide + REX_R * is_extended(reg) +
                              REX_X * ((rm.kind == RM_MEMORY) & is_extended(rm.index)) +
                              REX_B * ((rm.kind <= RM_MEMORY) & is_extended(rm.base)));

    uint32_t code = (uint32_t)row->opcode + operands->condition;
    uint32_t immediate_size = row->immediate >= IMM_SIZED ? MIN(size, 4) : row->immediate == IMM8;
    if (row->width == SIZED && size == 1) {
        code -= 1;
    } else if (row->immediate == IMM_SHORT && fits_in_byte(operands->immediate)) {
        code += 2;
        immediate_size = 1;
    }

    uint8_t *at = put_if(bytes, rm.kind == RM_THREAD, FS_PREFIX);
    if (row->form >= FORM_V_RM)
        at = put_vex(at, row, mandatory_prefix(row, size), rex, has_vvvv ? operands->vvvv : 0,
                     operands->is_on_ymm || size == sizeof(wide_datum));
    else
        at = put_legacy(at, row, rex, operands, has_digit);
    *at++ = (uint8_t)code;
    at = put_operands(at, reg, rm);
    uint32_t displacement_offset = (uint32_t)(at - bytes) - 4;
    at = put(at, operands->immediate, immediate_size);
    return (encoded){(uint32_t)(at - bytes), displacement_offset};
}
