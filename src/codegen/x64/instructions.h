/* The x86-64 instructions that weft uses, and their encodings.
 *
 * A machine instruction names its operands by role: `def`, the first use, and the second. With an
 * `addressing` other than ADDRESS_NONE, memory takes the place of whichever the form puts in r/m.
 */
#pragma once

#include "codegen/machine.h"

typedef enum x64_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM15 = XMM0 + 15,
} x64_register;

/* As the CPU numbers them, so that flipping the low bit negates one. The last two follow a
 * comparison of floats, and take two jumps. */
typedef enum x64_condition {
    IF_OVERFLOW,
    IF_NO_OVERFLOW,
    IF_BELOW,
    IF_ABOVE_EQUAL,
    IF_EQUAL,
    IF_NOT_EQUAL,
    IF_BELOW_EQUAL,
    IF_ABOVE,
    IF_SIGN,
    IF_NO_SIGN,
    IF_PARITY,
    IF_NO_PARITY,
    IF_LESS,
    IF_GREATER_EQUAL,
    IF_LESS_EQUAL,
    IF_GREATER,
    IF_FLOAT_EQUAL,
    IF_FLOAT_NOT_EQUAL,
} x64_condition;

/* Of a row with a VEX prefix: its vectors have 256 bits. */
enum { ON_YMM = FIRST_TARGET_FLAG };

/* Which operand goes in the ModRM reg field, in VEX.vvvv, and in r/m. A third use takes whichever
 * place is free: that of the index, or beside memory that of the second use. */
typedef enum x64_form {
    FORM_RM,      /* def, -, second */
    FORM_ALU,     /* def (also the first), -, second */
    FORM_ALU_C,   /* the same, and commutative */
    FORM_UPDATE,  /* digit, -, def (also the first) */
    FORM_MR,      /* first, -, second; no def */
    FORM_M,       /* digit, -, second; no def */
    FORM_V_RM,    /* VEX: def, -, second */
    FORM_V_RVM,   /* VEX: def, first, second */
    FORM_V_VM,    /* VEX: digit, def, second, which is a register */
    FORM_V_MR,    /* VEX: first, -, second; no def */
    FORM_V_OUT,   /* VEX: first, -, def */
    FORM_V_RR,    /* VEX: def, -, second, which is a register */
    FORM_V_FUSED, /* VEX: def (also the first), third, second */
    FORM_V_BLEND, /* VEX: def, first, second; the immediate names the third */
    FORM_V_MVR,   /* VEX: first, third, second, which is memory; no def */
    FORM_SPECIAL, /* a sequence, or an encoding of its own */
} x64_form;

typedef enum x64_width {
    W0,
    W1,
    SIZED,   /* REX.W or VEX.W at size 8; a 0x66 prefix at 2; the opcode less one at 1 */
    BYTE_RM, /* W at size 8, and r/m is a byte */
    WIDE,    /* W at size 8 */
    SCALAR,  /* the prefix is 0xf3 at size 4, and 0xf2 at size 8 */
    PACKED,  /* no prefix at size 4, and 0x66 at size 8 */
} x64_width;

typedef enum x64_immediate {
    NO_IMM,
    IMM8,
    IMM_SIZED, /* as wide as the operands, up to four bytes */
    IMM_SHORT, /* the same, but one byte after the opcode plus two where that holds it */
} x64_immediate;

/* X(name, form, prefix, map, opcode, digit, width, immediate). A map is 0 for none, or 1, 2 and 3
 * for 0f, 0f38 and 0f3a. A name is the mnemonic, with a suffix where there are several. */
/* clang-format off */
#define X64_SCALAR_INSTRUCTIONS(X) \
    X(MOV,         RM,     0x00, 0, 0x8b, 0, SIZED,   NO_IMM) \
    X(MOV_STORE,   MR,     0x00, 0, 0x89, 0, SIZED,   NO_IMM) \
    X(MOV_IMM,     M,      0x00, 0, 0xc7, 0, SIZED,   IMM_SIZED) \
    X(MOVZX_8,     RM,     0x00, 1, 0xb6, 0, BYTE_RM, NO_IMM) \
    X(MOVSX_8,     RM,     0x00, 1, 0xbe, 0, BYTE_RM, NO_IMM) \
    X(MOVZX_16,    RM,     0x00, 1, 0xb7, 0, WIDE,    NO_IMM) \
    X(MOVSX_16,    RM,     0x00, 1, 0xbf, 0, WIDE,    NO_IMM) \
    X(MOVSXD,      RM,     0x00, 0, 0x63, 0, W1,      NO_IMM) \
    X(LEA,         RM,     0x00, 0, 0x8d, 0, WIDE,    NO_IMM) \
    X(ADD,         ALU_C,  0x00, 0, 0x03, 0, SIZED,   NO_IMM) \
    X(ADD_IMM,     UPDATE, 0x00, 0, 0x81, 0, SIZED,   IMM_SHORT) \
    X(ADD_STORE,   MR,     0x00, 0, 0x01, 0, SIZED,   NO_IMM) \
    X(OR,          ALU_C,  0x00, 0, 0x0b, 0, SIZED,   NO_IMM) \
    X(OR_IMM,      UPDATE, 0x00, 0, 0x81, 1, SIZED,   IMM_SHORT) \
    X(OR_STORE,    MR,     0x00, 0, 0x09, 0, SIZED,   NO_IMM) \
    X(AND,         ALU_C,  0x00, 0, 0x23, 0, SIZED,   NO_IMM) \
    X(AND_IMM,     UPDATE, 0x00, 0, 0x81, 4, SIZED,   IMM_SHORT) \
    X(AND_STORE,   MR,     0x00, 0, 0x21, 0, SIZED,   NO_IMM) \
    X(SUB,         ALU,    0x00, 0, 0x2b, 0, SIZED,   NO_IMM) \
    X(SUB_IMM,     UPDATE, 0x00, 0, 0x81, 5, SIZED,   IMM_SHORT) \
    X(SUB_STORE,   MR,     0x00, 0, 0x29, 0, SIZED,   NO_IMM) \
    X(XOR,         ALU_C,  0x00, 0, 0x33, 0, SIZED,   NO_IMM) \
    X(XOR_IMM,     UPDATE, 0x00, 0, 0x81, 6, SIZED,   IMM_SHORT) \
    X(XOR_STORE,   MR,     0x00, 0, 0x31, 0, SIZED,   NO_IMM) \
    X(CMP,         MR,     0x00, 0, 0x3b, 0, SIZED,   NO_IMM) \
    X(CMP_IMM,     M,      0x00, 0, 0x81, 7, SIZED,   IMM_SHORT) \
    X(ADC_IMM,     UPDATE, 0x00, 0, 0x81, 2, SIZED,   IMM_SHORT) \
    X(SBB_IMM,     UPDATE, 0x00, 0, 0x81, 3, SIZED,   IMM_SHORT) \
    X(TEST,        MR,     0x00, 0, 0x85, 0, SIZED,   NO_IMM) \
    X(TEST_IMM,    M,      0x00, 0, 0xf7, 0, SIZED,   IMM_SIZED) \
    X(IMUL,        ALU_C,  0x00, 1, 0xaf, 0, WIDE,    NO_IMM) \
    X(IMUL_IMM,    RM,     0x00, 0, 0x69, 0, WIDE,    IMM_SHORT) \
    X(NOT,         UPDATE, 0x00, 0, 0xf7, 2, SIZED,   NO_IMM) \
    X(NEG,         UPDATE, 0x00, 0, 0xf7, 3, SIZED,   NO_IMM) \
    X(MUL_WIDE,    M,      0x00, 0, 0xf7, 4, SIZED,   NO_IMM) \
    X(IMUL_WIDE,   M,      0x00, 0, 0xf7, 5, SIZED,   NO_IMM) \
    X(DIV,         M,      0x00, 0, 0xf7, 6, SIZED,   NO_IMM) \
    X(IDIV,        M,      0x00, 0, 0xf7, 7, SIZED,   NO_IMM) \
    X(ROL_CL,      M,      0x00, 0, 0xd3, 0, SIZED,   NO_IMM) \
    X(ROR_CL,      M,      0x00, 0, 0xd3, 1, SIZED,   NO_IMM) \
    X(SHL_IMM,     UPDATE, 0x00, 0, 0xc1, 4, SIZED,   IMM8) \
    X(SHR_IMM,     UPDATE, 0x00, 0, 0xc1, 5, SIZED,   IMM8) \
    X(SAR_IMM,     UPDATE, 0x00, 0, 0xc1, 7, SIZED,   IMM8) \
    X(SHLX,        V_RVM,  0x66, 2, 0xf7, 0, WIDE,    NO_IMM) \
    X(SHRX,        V_RVM,  0xf2, 2, 0xf7, 0, WIDE,    NO_IMM) \
    X(SARX,        V_RVM,  0xf3, 2, 0xf7, 0, WIDE,    NO_IMM) \
    X(RORX,        V_RM,   0xf2, 3, 0xf0, 0, WIDE,    IMM8) \
    X(ANDN,        V_RVM,  0x00, 2, 0xf2, 0, WIDE,    NO_IMM) \
    X(LZCNT,       RM,     0xf3, 1, 0xbd, 0, WIDE,    NO_IMM) \
    X(TZCNT,       RM,     0xf3, 1, 0xbc, 0, WIDE,    NO_IMM) \
    X(POPCNT,      RM,     0xf3, 1, 0xb8, 0, WIDE,    NO_IMM) \
    X(CMOVO,       ALU_C,  0x00, 1, 0x40, 0, WIDE,    NO_IMM) /* plus the condition */ \
    X(SETO,        M,      0x00, 1, 0x90, 0, BYTE_RM, NO_IMM) /* likewise */ \
    X(XCHG,        ALU,    0x00, 0, 0x87, 0, SIZED,   NO_IMM) \
    X(XADD,        ALU,    0xf0, 1, 0xc1, 0, SIZED,   NO_IMM) \
    X(CMPXCHG,     MR,     0xf0, 1, 0xb1, 0, SIZED,   NO_IMM) \
    X(CALL,        M,      0x00, 0, 0xff, 2, W0,      NO_IMM) \
    X(JMP,         M,      0x00, 0, 0xff, 4, W0,      NO_IMM) \
    X(PUSH,        M,      0x00, 0, 0xff, 6, W0,      NO_IMM) \
    X(POP,         M,      0x00, 0, 0x8f, 0, W0,      NO_IMM) \
    X(VMOVSS,      V_RM,   0x00, 1, 0x10, 0, SCALAR,  NO_IMM) /* from memory */ \
    X(VMOVSS_STORE, V_MR,  0x00, 1, 0x11, 0, SCALAR,  NO_IMM) \
    X(VMOVUPS,     V_RM,   0x00, 1, 0x10, 0, W0,      NO_IMM) \
    X(VMOVUPS_STORE, V_MR, 0x00, 1, 0x11, 0, W0,      NO_IMM) \
    X(VMOVD,       V_RM,   0x66, 1, 0x6e, 0, WIDE,    NO_IMM) \
    X(VMOVD_OUT,   V_OUT,  0x66, 1, 0x7e, 0, WIDE,    NO_IMM) \
    X(VSQRTSS,     V_RVM,  0x00, 1, 0x51, 0, SCALAR,  NO_IMM) \
    X(VADDSS,      V_RVM,  0x00, 1, 0x58, 0, SCALAR,  NO_IMM) \
    X(VMULSS,      V_RVM,  0x00, 1, 0x59, 0, SCALAR,  NO_IMM) \
    X(VCVTSS2SD,   V_RVM,  0x00, 1, 0x5a, 0, SCALAR,  NO_IMM) /* and back, at size 8 */ \
    X(VSUBSS,      V_RVM,  0x00, 1, 0x5c, 0, SCALAR,  NO_IMM) \
    X(VMINSS,      V_RVM,  0x00, 1, 0x5d, 0, SCALAR,  NO_IMM) \
    X(VDIVSS,      V_RVM,  0x00, 1, 0x5e, 0, SCALAR,  NO_IMM) \
    X(VMAXSS,      V_RVM,  0x00, 1, 0x5f, 0, SCALAR,  NO_IMM) \
    X(VCMPSS,      V_RVM,  0x00, 1, 0xc2, 0, SCALAR,  IMM8) \
    X(VUCOMISS,    V_MR,   0x00, 1, 0x2e, 0, PACKED,  NO_IMM) \
    X(VROUNDSS,    V_RVM,  0x66, 3, 0x0a, 0, W0,      IMM8) \
    X(VROUNDSD,    V_RVM,  0x66, 3, 0x0b, 0, W0,      IMM8) \
    X(VCVTSI2SS,   V_RVM,  0xf3, 1, 0x2a, 0, WIDE,    NO_IMM) \
    X(VCVTSI2SD,   V_RVM,  0xf2, 1, 0x2a, 0, WIDE,    NO_IMM) \
    X(VCVTTSD2SI,  V_RM,   0xf2, 1, 0x2c, 0, WIDE,    NO_IMM) \
    X(VFMADD213SS, V_FUSED, 0x66, 2, 0xa9, 0, WIDE,   NO_IMM) \
    X(VFMADD231SS, V_FUSED, 0x66, 2, 0xb9, 0, WIDE,   NO_IMM) \
    X(VANDPS,      V_RVM,  0x00, 1, 0x54, 0, W0,      NO_IMM) \
    X(VANDNPS,     V_RVM,  0x00, 1, 0x55, 0, W0,      NO_IMM) \
    X(VORPS,       V_RVM,  0x00, 1, 0x56, 0, W0,      NO_IMM) \
    X(VXORPS,      V_RVM,  0x00, 1, 0x57, 0, W0,      NO_IMM) \
    X(SUM,         SPECIAL, 0, 0, 0, 0, W0, NO_IMM) /* first + second or immediate: add or lea */ \
    X(SET,         SPECIAL, 0, 0, 0, 0, W0, NO_IMM) /* def is 1 on `condition`, else 0 */ \
    X(SELECT,      SPECIAL, 0, 0, 0, 0, W0, NO_IMM) /* the second on `condition`, else the first */ \
    X(BYTE_SWAP,   SPECIAL, 0, 0, 0, 0, W0, NO_IMM) \
    X(ON_RCX,      SPECIAL, 0, 0, 0, 0, W0, NO_IMM) /* the opcode in `immediate`, on rax and rcx */ \
    X(GATHER,      SPECIAL, 0, 0, 0, 0, W0, NO_IMM) /* under the first use, if there is one */ \
    X(FENCE,       SPECIAL, 0, 0, 0, 0, W0, NO_IMM) \
    X(POLL,        SPECIAL, 0, 0, 0, 0, W0, NO_IMM) /* compares rsp with the stack limit */
/* clang-format on */

#include "codegen/x64/vector_instructions.h"

#define X64_INSTRUCTIONS(X) X64_SCALAR_INSTRUCTIONS(X) X64_VECTOR_INSTRUCTIONS(X)

typedef enum x64_opcode {
    X64_BEFORE_FIRST = MACHINE_FIRST_TARGET_OPCODE - 1,
#define X64_ENUMERATOR(name, ...) X64_##name,
    X64_INSTRUCTIONS(X64_ENUMERATOR)
#undef X64_ENUMERATOR
        X64_OPCODE_LIMIT,
} x64_opcode;

typedef struct x64_encoding {
    uint8_t form; /* an x64_form */
    uint8_t prefix;
    uint8_t map;
    uint8_t opcode;
    uint8_t digit;
    uint8_t width;     /* an x64_width */
    uint8_t immediate; /* an x64_immediate */
} x64_encoding;

extern const x64_encoding x64_encodings[X64_OPCODE_LIMIT];
