/* The rows of instructions.h for NEON. The size is that of a lane: where lanes widen or narrow, of
 * the narrow one, except in the conversions of floats. */
#pragma once

/* clang-format off */
#define ARM64_VECTOR_INSTRUCTIONS(X) \
    X(AND_V,         DNM,   0x4e201c00, FIXED, "%b, %b, %b") \
    X(BIC_V,         DNM,   0x4e601c00, FIXED, "%b, %b, %b") \
    X(ORR_V,         DNM,   0x4ea01c00, FIXED, "%b, %b, %b") \
    X(EOR_V,         DNM,   0x6e201c00, FIXED, "%b, %b, %b") \
    X(BSL,           TNM,   0x6e601c00, FIXED, "%b, %b, %b") \
    X(BIT,           TNM,   0x6ea01c00, FIXED, "%b, %b, %b") \
    X(NOT,           DN,    0x6e205800, FIXED, "%b, %b") \
    X(CNT,           DN,    0x4e205800, FIXED, "%b, %b") \
    X(ADD_V,         DNM,   0x4e208400, LANES, "%v, %v, %v") \
    X(SUB_V,         DNM,   0x6e208400, LANES, "%v, %v, %v") \
    X(MUL,           DNM,   0x4e209c00, LANES, "%n, %n, %n") \
    X(SQADD,         DNM,   0x4e200c00, LANES, "%v, %v, %v") \
    X(UQADD,         DNM,   0x6e200c00, LANES, "%v, %v, %v") \
    X(SQSUB,         DNM,   0x4e202c00, LANES, "%v, %v, %v") \
    X(UQSUB,         DNM,   0x6e202c00, LANES, "%v, %v, %v") \
    X(URHADD,        DNM,   0x6e201400, LANES, "%n, %n, %n") \
    X(SMAX,          DNM,   0x4e206400, LANES, "%n, %n, %n") \
    X(UMAX,          DNM,   0x6e206400, LANES, "%n, %n, %n") \
    X(SMIN,          DNM,   0x4e206c00, LANES, "%n, %n, %n") \
    X(UMIN,          DNM,   0x6e206c00, LANES, "%n, %n, %n") \
    X(CMEQ,          DNM,   0x6e208c00, LANES, "%v, %v, %v") \
    X(CMGT,          DNM,   0x4e203400, LANES, "%v, %v, %v") \
    X(CMGE,          DNM,   0x4e203c00, LANES, "%v, %v, %v") \
    X(CMHI,          DNM,   0x6e203400, LANES, "%v, %v, %v") \
    X(CMHS,          DNM,   0x6e203c00, LANES, "%v, %v, %v") \
    X(CMEQ_ZERO,     DN,    0x4e209800, LANES, "%v, %v, #0") \
    X(CMLT_ZERO,     DN,    0x4e20a800, LANES, "%v, %v, #0") \
    X(SSHL,          DNM,   0x4e204400, LANES, "%v, %v, %v") \
    X(USHL,          DNM,   0x6e204400, LANES, "%v, %v, %v") \
    X(SQRDMULH,      DNM,   0x6e60b400, FIXED, "%g.8h, %g.8h, %g.8h") \
    X(ADDP,          DNM,   0x4e20bc00, LANES, "%v, %v, %v") \
    X(UMAXP,         DNM,   0x6e20a400, LANES, "%n, %n, %n") \
    X(ADDV,          DN,    0x4e31b800, LANES, "%z, %n") \
    X(ABS,           DN,    0x4e20b800, LANES, "%v, %v") \
    X(NEG,           DN,    0x6e20b800, LANES, "%v, %v") \
    X(REV64,         DN,    0x4e200800, LANES, "%n, %n") \
    X(SADDLP,        DN,    0x4e202800, LANES, "%W, %n") \
    X(UADDLP,        DN,    0x6e202800, LANES, "%W, %n") \
    X(XTN,           DN,    0x0e212800, LANES, "%l, %W") \
    X(SQXTN,         DN,    0x0e214800, LANES, "%l, %W") \
    X(SQXTN2,        TN,    0x4e214800, LANES, "%n, %W") \
    X(SQXTUN,        DN,    0x2e212800, LANES, "%l, %W") \
    X(SQXTUN2,       TN,    0x6e212800, LANES, "%n, %W") \
    X(UQXTN,         DN,    0x2e214800, LANES, "%l, %W") \
    X(SMULL,         DNM,   0x0e20c000, LANES, "%W, %l, %l") \
    X(SMULL2,        DNM,   0x4e20c000, LANES, "%W, %n, %n") \
    X(UMULL,         DNM,   0x2e20c000, LANES, "%W, %l, %l") \
    X(UMULL2,        DNM,   0x6e20c000, LANES, "%W, %n, %n") \
    X(UMLAL,         TNM,   0x2e208000, LANES, "%W, %l, %l") \
    X(SSHLL,         DN,    0x0f00a400, FIXED, "%W, %l, %L") \
    X(SSHLL2,        DN,    0x4f00a400, FIXED, "%W, %n, %L") \
    X(USHLL,         DN,    0x2f00a400, FIXED, "%W, %l, %L") \
    X(USHLL2,        DN,    0x6f00a400, FIXED, "%W, %n, %L") \
    X(SHL,           DN,    0x4f005400, FIXED, "%v, %v, %L") \
    X(SSHR,          DN,    0x4f000400, FIXED, "%v, %v, %R") \
    X(USHR,          DN,    0x6f000400, FIXED, "%v, %v, %R") \
    X(UZP1,          DNM,   0x4e001800, LANES, "%v, %v, %v") \
    X(UZP2,          DNM,   0x4e005800, LANES, "%v, %v, %v") \
    X(ZIP1,          DNM,   0x4e003800, LANES, "%v, %v, %v") \
    X(ZIP2,          DNM,   0x4e007800, LANES, "%v, %v, %v") \
    X(TRN1,          DNM,   0x4e002800, LANES, "%v, %v, %v") \
    X(TRN2,          DNM,   0x4e006800, LANES, "%v, %v, %v") \
    X(EXT,           DNM,   0x6e000000, FIXED, "%b, %b, %b, %T") \
    X(TBL,           DNM,   0x4e000000, FIXED, "%b, {%b}, %b") \
    X(TBX,           TNM,   0x4e001000, FIXED, "%b, {%b}, %b") \
    X(MOVI,          D,     0x4f00e400, FIXED, "%b, %Y") \
    X(DUP,           DN,    0x4e000c00, FIXED, "%v, %r%D") \
    X(DUP_LANE,      DN,    0x4e000400, FIXED, "%v, %i") \
    X(INS,           TN,    0x4e001c00, FIXED, "%i, %r") \
    X(INS_LANE,      TN,    0x6e000400, FIXED, "%i, %e") \
    X(UMOV,          DN,    0x0e003c00, Q,     "%r, %i") \
    X(SMOV,          DN,    0x0e002c00, FIXED, "%w, %j") \
    X(FADD_V,        DNM,   0x4e20d400, FP,    "%v, %v, %v") \
    X(FSUB_V,        DNM,   0x4ea0d400, FP,    "%v, %v, %v") \
    X(FMUL_V,        DNM,   0x6e20dc00, FP,    "%v, %v, %v") \
    X(FDIV_V,        DNM,   0x6e20fc00, FP,    "%v, %v, %v") \
    X(FMAX_V,        DNM,   0x4e20f400, FP,    "%v, %v, %v") \
    X(FMIN_V,        DNM,   0x4ea0f400, FP,    "%v, %v, %v") \
    X(FMLA,          TNM,   0x4e20cc00, FP,    "%v, %v, %v") \
    X(FCMEQ,         DNM,   0x4e20e400, FP,    "%v, %v, %v") \
    X(FCMGE,         DNM,   0x6e20e400, FP,    "%v, %v, %v") \
    X(FCMGT,         DNM,   0x6ea0e400, FP,    "%v, %v, %v") \
    X(FABS_V,        DN,    0x4ea0f800, FP,    "%v, %v") \
    X(FNEG_V,        DN,    0x6ea0f800, FP,    "%v, %v") \
    X(FSQRT_V,       DN,    0x6ea1f800, FP,    "%v, %v") \
    X(FRINTN_V,      DN,    0x4e218800, FP,    "%v, %v") \
    X(FRINTM_V,      DN,    0x4e219800, FP,    "%v, %v") \
    X(FRINTP_V,      DN,    0x4ea18800, FP,    "%v, %v") \
    X(FRINTZ_V,      DN,    0x4ea19800, FP,    "%v, %v") \
    X(FCVTZS_V,      DN,    0x4ea1b800, FP,    "%v, %v") \
    X(FCVTZU_V,      DN,    0x6ea1b800, FP,    "%v, %v") \
    X(SCVTF_V,       DN,    0x4e21d800, FP,    "%v, %v") \
    X(UCVTF_V,       DN,    0x6e21d800, FP,    "%v, %v") \
    X(FCVTN,         DN,    0x0e216800, FP,    "%H, %v") \
    X(FCVTL,         DN,    0x0e217800, FP,    "%v, %H")
/* clang-format on */
