/* Zydis reads back what each row of the instruction tables encodes, for every register and every
 * shape of address: the mnemonic that the row is named after, with the operands in their roles. */
#include "test.h"

#include "base/random.h"
#include "codegen/x64/encode.h"

#include <Zydis/Zydis.h>
#include <ctype.h>
#include <stdio.h>

enum { TRIALS = 1000, NAME_LIMIT = 24, GENERAL_REGISTERS = 16, CONDITIONS = 16 };

#define NAME(name, ...) [X64_##name] = #name,
static const char *const names[X64_OPCODE_LIMIT] = {X64_INSTRUCTIONS(NAME)};

static const char *const conditions[CONDITIONS] = {"o", "no", "b", "nb", "z", "nz", "be", "nbe",
                                                   "s", "ns", "p", "np", "l", "nl", "le", "nle"};

/* Rows whose mnemonic at size 8 is not the one at size 4, with a last `s` turned into `d`. */
static const char *const wide_names[X64_OPCODE_LIMIT] = {
    [X64_VMOVD] = "vmovq",     [X64_VMOVD_OUT] = "vmovq",     [X64_VPINSRD] = "vpinsrq",
    [X64_VPEXTRD] = "vpextrq", [X64_VCVTSS2SD] = "vcvtsd2ss", [X64_VPSLLVD] = "vpsllvq",
    [X64_VPSRLVD] = "vpsrlvq",
};

static bool is_conditional(x64_opcode opcode)
{
    return opcode == X64_CMOVO || opcode == X64_SETO;
}

static void expected_mnemonic(char text[NAME_LIMIT], x64_opcode opcode, const x64_operands *given)
{
    size_t length = strcspn(names[opcode], "_");
    for (size_t i = 0; i < length; i++)
        text[i] = (char)tolower(names[opcode][i]);
    text[length] = '\0';

    x64_width width = x64_encodings[opcode].width;
    if (is_conditional(opcode))
        snprintf(text + length - 1, NAME_LIMIT - length, "%s", conditions[given->condition]);
    else if (given->size == 8 && wide_names[opcode])
        snprintf(text, NAME_LIMIT, "%s", wide_names[opcode]);
    else if (given->size == 8 &&
             (width == SCALAR || width == PACKED || x64_encodings[opcode].form == FORM_V_FUSED))
        text[length - 1] = 'd';
}

static int32_t draw_number(random_source *random)
{
    static const int32_t edges[] = {0, 1, -1, 127, 128, -128, -129, INT32_MAX, INT32_MIN};
    uint32_t index = random_below(random, COUNT_OF(edges) + 2);
    return index < COUNT_OF(edges) ? edges[index] : (int32_t)random_next(random);
}

static uint8_t draw_register(random_source *random)
{
    return (uint8_t)random_below(random, GENERAL_REGISTERS);
}

static rm_operand draw_memory(random_source *random)
{
    rm_operand rm = rm_memory(NO_REGISTER, draw_number(random));
    if (random_below(random, 8) == 0) {
        rm.kind = random_below(random, 2) ? RM_RELATIVE : RM_THREAD;
        return rm;
    }
    if (random_below(random, 8))
        rm.base = draw_register(random);
    uint8_t index = draw_register(random);
    if (random_below(random, 2) && index != RSP) {
        rm.index = index;
        rm.scale = (uint8_t)random_below(random, 4);
    }
    return rm;
}

static bool needs_ymm(x64_opcode opcode)
{
    return opcode >= X64_VPERMD && opcode <= X64_VEXTRACTI128;
}

static bool may_use_ymm(x64_opcode opcode)
{
    return opcode >= X64_VPAND && (opcode < X64_VINSERTPS || opcode > X64_VPEXTRD);
}

static x64_operands draw_operands(random_source *random, x64_opcode opcode)
{
    enum { LOCK = 0xf0 };
    const x64_encoding *row = &x64_encodings[opcode];
    x64_operands drawn = {.immediate = draw_number(random)};
    drawn.size = (uint8_t)(row->width == SIZED ? 1 << random_below(random, 4)
                                               : 4 << random_below(random, 2));
    drawn.condition = is_conditional(opcode) ? (uint8_t)random_below(random, CONDITIONS) : 0;
    drawn.reg = draw_register(random);
    drawn.vvvv = draw_register(random);

    bool needs_register = row->form == FORM_V_VM || row->form == FORM_V_RR;
    bool needs_memory = row->prefix == LOCK || opcode == X64_LEA || opcode == X64_VMOVSS ||
                        opcode == X64_VMOVSS_STORE || opcode == X64_VPMASKMOVD ||
                        row->form == FORM_V_MVR;
    bool is_memory = needs_memory || (!needs_register && random_below(random, 3));
    drawn.rm = is_memory ? draw_memory(random) : rm_register(draw_register(random));
    drawn.is_on_ymm = needs_ymm(opcode) || (may_use_ymm(opcode) && random_below(random, 2));
    if (opcode == X64_VPGATHERDD) {
        drawn.rm = rm_memory(draw_register(random), draw_number(random));
        drawn.vvvv = (drawn.reg + 1U) % GENERAL_REGISTERS;
        drawn.rm.index = (drawn.reg + 2U) % GENERAL_REGISTERS;
    }
    return drawn;
}

/* Refuses ah to bh. */
static bool is_register(ZydisRegister actual, uint32_t number)
{
    if (number == NO_REGISTER || actual == ZYDIS_REGISTER_NONE)
        return number == NO_REGISTER && actual == ZYDIS_REGISTER_NONE;
    if (actual == ZYDIS_REGISTER_XMM0 + number || actual == ZYDIS_REGISTER_YMM0 + number)
        return true;
    bool is_high_byte = actual >= ZYDIS_REGISTER_AH && actual <= ZYDIS_REGISTER_BH;
    return !is_high_byte && ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, actual) ==
                                ZYDIS_REGISTER_RAX + number;
}

static bool is_rm(const ZydisDecodedOperand *actual, rm_operand rm)
{
    if (rm.kind == RM_REGISTER)
        return actual->type == ZYDIS_OPERAND_TYPE_REGISTER &&
               is_register(actual->reg.value, rm.base);
    return actual->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (rm.kind == RM_RELATIVE ? actual->mem.base == ZYDIS_REGISTER_RIP
                                   : is_register(actual->mem.base, rm.base)) &&
           is_register(actual->mem.index, rm.index) &&
           (rm.index == NO_REGISTER || actual->mem.scale == 1 << rm.scale) &&
           actual->mem.disp.value == rm.displacement &&
           (actual->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
            (actual->mem.segment == ZYDIS_REGISTER_FS) == (rm.kind == RM_THREAD));
}

static bool is_immediate(const ZydisDecodedOperand *actual, const x64_encoding *row,
                         const x64_operands *given)
{
    uint32_t unused_bits = 64 - 8 * (row->immediate == IMM8 ? 1U : given->size);
    return (actual->imm.value.u ^ (uint64_t)given->immediate) << unused_bits == 0;
}

/* The letter of an operand that is as it was given: r, v, m or i. Else `?`. */
static char role_of(const ZydisDecodedOperand *actual, const x64_encoding *row,
                    const x64_operands *given)
{
    switch (actual->encoding) {
    case ZYDIS_OPERAND_ENCODING_MODRM_REG:
        return is_register(actual->reg.value, given->reg) ? 'r' : '?';
    case ZYDIS_OPERAND_ENCODING_NDSNDD:
        return is_register(actual->reg.value, given->vvvv) ? 'v' : '?';
    case ZYDIS_OPERAND_ENCODING_IS4:
        return is_register(actual->reg.value, given->immediate >> 4 & 15) ? 'i' : '?';
    case ZYDIS_OPERAND_ENCODING_MODRM_RM:
        return is_rm(actual, given->rm) ? 'm' : '?';
    default:
        return actual->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && is_immediate(actual, row, given)
                   ? 'i'
                   : '?';
    }
}

/* In Intel's order, the destination first. */
static const char *expected_roles(x64_opcode opcode)
{
    static const char *const by_form[] = {
        [FORM_RM] = "rm",       [FORM_ALU] = "rm",      [FORM_ALU_C] = "rm",  [FORM_UPDATE] = "m",
        [FORM_MR] = "mr",       [FORM_M] = "m",         [FORM_V_RM] = "rm",   [FORM_V_RVM] = "rvm",
        [FORM_V_VM] = "vm",     [FORM_V_MR] = "mr",     [FORM_V_OUT] = "mr",  [FORM_V_RR] = "rm",
        [FORM_V_FUSED] = "rvm", [FORM_V_BLEND] = "rvm", [FORM_V_MVR] = "mvr",
    };
    static const char *const by_row[X64_OPCODE_LIMIT] = {
        [X64_CMP] = "rm",   [X64_VUCOMISS] = "rm", [X64_VPTEST] = "rm",
        [X64_XCHG] = "mr",  [X64_XADD] = "mr",     [X64_SHLX] = "rmv",
        [X64_SHRX] = "rmv", [X64_SARX] = "rmv",    [X64_VPGATHERDD] = "rmv",
    };
    return by_row[opcode] ? by_row[opcode] : by_form[x64_encodings[opcode].form];
}

static bool has_size(const ZydisDecodedInstruction *decoded, x64_opcode opcode, uint32_t size)
{
    x64_width width = x64_encodings[opcode].width;
    bool is_sized = width >= SIZED && width <= WIDE && opcode != X64_SETO;
    return !is_sized || decoded->operand_width == 8 * size;
}

static void check_encoding(const ZydisDecoder *decoder, x64_opcode opcode, x64_operands given)
{
    const x64_encoding *row = &x64_encodings[opcode];
    uint8_t bytes[ENCODING_ROOM];
    encoded made = x64_encode(bytes, opcode, &given);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(decoder, bytes, made.length, &decoded, operands)))
        fail_msg("%s at size %u is no instruction", names[opcode], given.size);

    char expected[NAME_LIMIT];
    expected_mnemonic(expected, opcode, &given);
    assert_string_equal(ZydisMnemonicGetString(decoded.mnemonic), expected);
    assert_int_equal(decoded.length, made.length);
    assert_int_equal(decoded.avx.vector_length == 256, given.is_on_ymm);
    if (given.rm.kind >= RM_RELATIVE)
        assert_int_equal(decoded.raw.disp.offset, made.displacement_offset);

    char roles[ZYDIS_MAX_OPERAND_COUNT + 1] = {0};
    for (uint32_t i = 0; i < decoded.operand_count; i++) {
        if (operands[i].visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            roles[i] = role_of(&operands[i], row, &given);
    }
    snprintf(expected, NAME_LIMIT, "%s%s", expected_roles(opcode), row->immediate ? "i" : "");
    if (strcmp(roles, expected) != 0 || !has_size(&decoded, opcode, given.size))
        fail_msg("%s at size %u has %u-bit operands %s, not %s", names[opcode], given.size,
                 decoded.operand_width, roles, expected);
}

static void every_row_decodes_as_itself(void **state)
{
    (void)state;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    random_source random = {1};
    for (x64_opcode opcode = X64_BEFORE_FIRST + 1; opcode < X64_OPCODE_LIMIT; opcode++) {
        for (uint32_t i = 0; i < TRIALS && x64_encodings[opcode].form != FORM_SPECIAL; i++)
            check_encoding(&decoder, opcode, draw_operands(&random, opcode));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_row_decodes_as_itself)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
