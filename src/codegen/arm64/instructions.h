/* The AArch64 instructions that weft uses, and their encodings.
 *
 * A machine instruction's `def` and its first three uses fill the register fields that its row has,
 * in the order Rd, Rn, Rm, Ra. An absent operand is register 31, which mostly reads as zero. Its
 * `immediate` holds the bits of any other fields, already in their places. */
#pragma once

#include "codegen/machine.h"

/* x16 and x17 serve the emitter within one machine instruction, and x27 points to the thread_words.
 * Whether register 31 is SP or ZR depends on the field. */
typedef enum arm64_register {
    X0,
    X9 = 9,
    X10,
    X16 = 16,
    X17,
    X19 = 19,
    THREAD_REGISTER = 27,
    CONTEXT_REGISTER,
    X29,
    LR,
    SP,
    ZR = SP,
    V0,
    V31 = V0 + 31,
} arm64_register;

/* As the CPU numbers them. The last four test the first use of a branch in place of the flags, and
 * `scale` is then the bit. */
typedef enum arm64_condition {
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_ABOVE_EQUAL, /* and carry */
    IF_BELOW,
    IF_NEGATIVE,
    IF_NOT_NEGATIVE,
    IF_OVERFLOW,
    IF_NO_OVERFLOW,
    IF_ABOVE,
    IF_BELOW_EQUAL,
    IF_GREATER_EQUAL,
    IF_LESS,
    IF_GREATER,
    IF_LESS_EQUAL,
    IF_ZERO = 16,
    IF_NOT_ZERO,
    IF_BIT_CLEAR,
    IF_BIT_SET,
} arm64_condition;

/* Of an access that may fault; see probes.c. */
enum { NEEDS_PROBE = FIRST_TARGET_FLAG, IS_PROVEN = FIRST_TARGET_FLAG << 1 };

enum { HAS_D = 1, HAS_N = 2, HAS_M = 4, HAS_A = 8, IS_TIED = 16 };

/* The register fields of a row. In one that is tied, Rd is also the first use. */
typedef enum arm64_form {
    FORM_NONE = 0,
    FORM_D = HAS_D,
    FORM_N = HAS_N,
    FORM_DN = HAS_D | HAS_N,
    FORM_NM = HAS_N | HAS_M,
    FORM_DNM = FORM_DN | HAS_M,
    FORM_DNMA = FORM_DNM | HAS_A,
    FORM_TN = FORM_DN | IS_TIED,
    FORM_TNM = FORM_DNM | IS_TIED,
} arm64_form;

/* What the size of the operands, or of their lanes, changes in the word. */
typedef enum arm64_sizing {
    FIXED,
    SF,    /* bit 31 at size 8 */
    SF_N,  /* bits 31 and 22 */
    Q,     /* bit 30 */
    FP,    /* bit 22 */
    LANES, /* bits 22 and 23 are the logarithm */
    BYTES, /* a load or store, which encode_access completes */
} arm64_sizing;

/* X(name, form, bits, sizing, operands). A name is the mnemonic, with a suffix where there are
 * several. Only the test of the encodings reads the operands, and it explains their letters. */
/* clang-format off */
#define ARM64_SCALAR_INSTRUCTIONS(X) \
    X(ADD,           DNM,   0x0b000000, SF,    "%r, %r, %r%S") \
    X(ADDS,          DNM,   0x2b000000, SF,    "%r, %r, %r%S") \
    X(SUB,           DNM,   0x4b000000, SF,    "%r, %r, %r%S") \
    X(SUBS,          DNM,   0x6b000000, SF,    "%r, %r, %r%S") \
    X(ADD_IMM,       DN,    0x11000000, SF,    "%r, %r, %A") \
    X(ADDS_IMM,      DN,    0x31000000, SF,    "%r, %r, %A") \
    X(SUB_IMM,       DN,    0x51000000, SF,    "%r, %r, %A") \
    X(SUBS_IMM,      DN,    0x71000000, SF,    "%r, %r, %A") \
    X(ADD_EXT,       DNM,   0x0b200000, SF,    "%r, %r, %w, %E") \
    X(SUB_EXT,       DNM,   0x4b200000, SF,    "%r, %r, %w, %E") \
    X(SUBS_EXT,      DNM,   0x6b200000, SF,    "%r, %r, %w, %E") \
    X(AND,           DNM,   0x0a000000, SF,    "%r, %r, %r%S") \
    X(BIC,           DNM,   0x0a200000, SF,    "%r, %r, %r%S") \
    X(ORR,           DNM,   0x2a000000, SF,    "%r, %r, %r%S") \
    X(ORN,           DNM,   0x2a200000, SF,    "%r, %r, %r%S") \
    X(EOR,           DNM,   0x4a000000, SF,    "%r, %r, %r%S") \
    X(EON,           DNM,   0x4a200000, SF,    "%r, %r, %r%S") \
    X(ANDS,          DNM,   0x6a000000, SF,    "%r, %r, %r%S") \
    X(AND_IMM,       DN,    0x12000000, SF,    "%r, %r, %M") \
    X(ORR_IMM,       DN,    0x32000000, SF,    "%r, %r, %M") \
    X(EOR_IMM,       DN,    0x52000000, SF,    "%r, %r, %M") \
    X(ANDS_IMM,      DN,    0x72000000, SF,    "%r, %r, %M") \
    X(MOVN,          D,     0x12800000, SF,    "%r, %P") \
    X(MOVZ,          D,     0x52800000, SF,    "%r, %P") \
    X(MOVK,          D,     0x72800000, SF,    "%r, %P") \
    X(SBFM,          DN,    0x13000000, SF_N,  "%r, %r, %B") \
    X(UBFM,          DN,    0x53000000, SF_N,  "%r, %r, %B") \
    X(EXTR,          DNM,   0x13800000, SF_N,  "%r, %r, %r, %X") \
    X(LSLV,          DNM,   0x1ac02000, SF,    "%r, %r, %r") \
    X(LSRV,          DNM,   0x1ac02400, SF,    "%r, %r, %r") \
    X(ASRV,          DNM,   0x1ac02800, SF,    "%r, %r, %r") \
    X(RORV,          DNM,   0x1ac02c00, SF,    "%r, %r, %r") \
    X(UDIV,          DNM,   0x1ac00800, SF,    "%r, %r, %r") \
    X(SDIV,          DNM,   0x1ac00c00, SF,    "%r, %r, %r") \
    X(MADD,          DNMA,  0x1b000000, SF,    "%r, %r, %r, %r") \
    X(MSUB,          DNMA,  0x1b008000, SF,    "%r, %r, %r, %r") \
    X(SMADDL,        DNMA,  0x9b200000, FIXED, "%x, %w, %w, %x") \
    X(UMADDL,        DNMA,  0x9ba00000, FIXED, "%x, %w, %w, %x") \
    X(SMULH,         DNM,   0x9b407c00, FIXED, "%x, %x, %x") \
    X(UMULH,         DNM,   0x9bc07c00, FIXED, "%x, %x, %x") \
    X(CLZ,           DN,    0x5ac01000, SF,    "%r, %r") \
    X(RBIT,          DN,    0x5ac00000, SF,    "%r, %r") \
    X(REV_W,         DN,    0x5ac00800, FIXED, "%w, %w") \
    X(REV_X,         DN,    0xdac00c00, FIXED, "%x, %x") \
    X(CSEL,          DNM,   0x1a800000, SF,    "%r, %r, %r, %C") \
    X(CSINC,         DNM,   0x1a800400, SF,    "%r, %r, %r, %C") \
    X(CSINV,         DNM,   0x5a800000, SF,    "%r, %r, %r, %C") \
    X(CCMP,          NM,    0x7a400000, SF,    "%r, %r, %N, %C") \
    X(CCMP_IMM,      N,     0x7a400800, SF,    "%r, %I, %N, %C") \
    X(CCMN_IMM,      N,     0x3a400800, SF,    "%r, %I, %N, %C") \
    X(FADD,          DNM,   0x1e202800, FP,    "%f, %f, %f") \
    X(FSUB,          DNM,   0x1e203800, FP,    "%f, %f, %f") \
    X(FMUL,          DNM,   0x1e200800, FP,    "%f, %f, %f") \
    X(FDIV,          DNM,   0x1e201800, FP,    "%f, %f, %f") \
    X(FMAX,          DNM,   0x1e204800, FP,    "%f, %f, %f") \
    X(FMIN,          DNM,   0x1e205800, FP,    "%f, %f, %f") \
    X(FMADD,         DNMA,  0x1f000000, FP,    "%f, %f, %f, %f") \
    X(FABS,          DN,    0x1e20c000, FP,    "%f, %f") \
    X(FNEG,          DN,    0x1e214000, FP,    "%f, %f") \
    X(FSQRT,         DN,    0x1e21c000, FP,    "%f, %f") \
    X(FRINTN,        DN,    0x1e244000, FP,    "%f, %f") \
    X(FRINTP,        DN,    0x1e24c000, FP,    "%f, %f") \
    X(FRINTM,        DN,    0x1e254000, FP,    "%f, %f") \
    X(FRINTZ,        DN,    0x1e25c000, FP,    "%f, %f") \
    X(FCMP,          NM,    0x1e202000, FP,    "%f, %f") \
    X(FCMP_ZERO,     N,     0x1e202008, FP,    "%f, #0.0") \
    X(FCSEL,         DNM,   0x1e200c00, FP,    "%f, %f, %f, %C") \
    X(FMOV_IMM,      D,     0x1e201000, FP,    "%f, %F") \
    X(FMOV_IN,       DN,    0x1e270000, SF_N,  "%f, %r") \
    X(FMOV_OUT,      DN,    0x1e260000, SF_N,  "%r, %f") \
    X(FCVT_TO_D,     DN,    0x1e22c000, FIXED, "%d, %s") \
    X(FCVT_TO_S,     DN,    0x1e624000, FIXED, "%s, %d") \
    X(FCVT_TO_H,     DN,    0x1e23c000, FIXED, "%h, %s") \
    X(FCVT_FROM_H,   DN,    0x1ee24000, FIXED, "%s, %h") \
    X(FCVTZS_S,      DN,    0x1e380000, SF,    "%r, %s") \
    X(FCVTZS_D,      DN,    0x1e780000, SF,    "%r, %d") \
    X(FCVTZU_S,      DN,    0x1e390000, SF,    "%r, %s") \
    X(FCVTZU_D,      DN,    0x1e790000, SF,    "%r, %d") \
    X(SCVTF_S,       DN,    0x1e220000, SF,    "%s, %r") \
    X(SCVTF_D,       DN,    0x1e620000, SF,    "%d, %r") \
    X(UCVTF_S,       DN,    0x1e230000, SF,    "%s, %r") \
    X(UCVTF_D,       DN,    0x1e630000, SF,    "%d, %r") \
    X(STR,           D,     0x39000000, BYTES, "") \
    X(LDR,           D,     0x39400000, BYTES, "") \
    X(LDRS_X,        D,     0x39800000, BYTES, "") \
    X(LDRS_W,        D,     0x39c00000, BYTES, "") \
    X(STR_V,         D,     0x3d000000, BYTES, "") \
    X(LDR_V,         D,     0x3d400000, BYTES, "") \
    X(LDAR,          DN,    0x88dffc00, Q,     "%r, [%x]") \
    X(STLR,          DN,    0x889ffc00, Q,     "%r, [%x]") \
    X(LDADDAL,       DNM,   0xb8e00000, Q,     "%3r, %1r, [%2x]") \
    X(SWPAL,         DNM,   0xb8e08000, Q,     "%3r, %1r, [%2x]") \
    X(CASAL,         DNM,   0x88e0fc00, Q,     "%3r, %1r, [%2x]") \
    X(DMB,           NONE,  0xd5033bbf, FIXED, "ish") \
    X(HINT_NOP,      NONE,  0xd503201f, FIXED, "#0x0") \
    X(BR,            N,     0xd61f0000, FIXED, "%x") \
    X(BLR,           N,     0xd63f0000, FIXED, "%x") \
    X(RET,           N,     0xd65f0000, FIXED, "%x")
/* clang-format on */

#include "codegen/arm64/vector_instructions.h"

#define ARM64_INSTRUCTIONS(X) ARM64_SCALAR_INSTRUCTIONS(X) ARM64_VECTOR_INSTRUCTIONS(X)

typedef enum arm64_opcode {
    A64_BEFORE_FIRST = MACHINE_FIRST_TARGET_OPCODE - 1,
#define ARM64_ENUMERATOR(name, ...) A64_##name,
    ARM64_INSTRUCTIONS(ARM64_ENUMERATOR)
#undef ARM64_ENUMERATOR
        A64_ROW_LIMIT,

    /* Sequences that the emitter expands. */
    A64_ADDRESS = A64_ROW_LIMIT, /* of a place in the frame, or of a counter */
    A64_COUNT,                   /* adds `immediate` to a counter, and sets the flags */
    A64_POLL,                    /* compares sp with the stack limit */
    A64_CHOOSE_VECTOR,           /* the second use on `condition`, else the first */
    A64_LOAD_LANES,  /* under the first use; at the base, and with an index at its offsets */
    A64_STORE_LANES, /* the second use, likewise */
} arm64_opcode;

typedef struct arm64_encoding {
    uint32_t bits;
    uint8_t form;   /* an arm64_form */
    uint8_t sizing; /* an arm64_sizing */
} arm64_encoding;

extern const arm64_encoding arm64_encodings[A64_ROW_LIMIT];
