/* The operations of the IR: the one table behind the builder, the verifier and the text form.
 *
 * WEFT_OPERATIONS lists every row, class by class. A row is
 *
 *     X(number, name, text, result, operand, operand, operand, behaviour)
 *
 * Numbers and texts never change, and the order of the numbers means nothing. Among the types, INT
 * is i32 or i64, FLOAT is f32 or f64, WORD is INT or ref, ADDRESS is i64 or ref, VECTOR is v128 or
 * v256, and INTS is INT or VECTOR. SAME is the type of the first operand, and GIVEN is a type that
 * the builder's call names.
 *
 * Scalar and vector arithmetic means what the operation of the same name means in WebAssembly. That
 * includes the traps of division, and the freedom in the sign and payload of a NaN.
 *
 * A vector operation whose first operand is V128, and which names no lane, also takes a v256 there.
 * Every V128 of its row is then a v256, and it works on each half as it would on a v128. Only
 * any_true, all_true, bitmask and permute see the lanes of both halves at once. */
#ifndef WEFT_OPERATIONS_H
#define WEFT_OPERATIONS_H

/* clang-format off */
/* Values that belong to no block. */
#define WEFT_FLOATING_OPERATIONS(X) \
    X(0, NOP, "nop", NONE, NONE, NONE, NONE, FLOATS) \
    X(1, PARAMETER, "parameter", GIVEN, NONE, NONE, NONE, FLOATS) \
    X(2, CONST, "const", GIVEN, NONE, NONE, NONE, FLOATS) \
    X(3, CONTEXT, "context", I64, NONE, NONE, NONE, FLOATS) \
    X(4, SYMBOL, "symbol", I64, NONE, NONE, NONE, FLOATS) \
    X(5, FUNCTION, "function", I64, NONE, NONE, NONE, FLOATS) \
    X(6, SLOT, "slot", I64, NONE, NONE, NONE, FLOATS)

/* What ends a block. */
#define WEFT_TERMINATOR_OPERATIONS(X) \
    X(10, JUMP, "jump", NONE, NONE, NONE, NONE, ENDS_WITH_LIST) \
    X(11, BRANCH, "branch", NONE, I32, NONE, NONE, ENDS) \
    X(12, SWITCH, "switch", NONE, I32, NONE, NONE, ENDS) \
    X(13, RETURN, "return", NONE, NONE, NONE, NONE, ENDS_WITH_LIST) \
    X(14, TAIL_CALL, "tail_call", NONE, NONE, NONE, NONE, ENDS_WITH_LIST) \
    X(15, TAIL_CALL_INDIRECT, "tail_call_indirect", NONE, NONE, NONE, NONE, ENDS_WITH_LIST) \
    X(16, TRAP, "trap", NONE, NONE, NONE, NONE, ENDS) \
    X(17, CATCH, "catch", NONE, NONE, NONE, NONE, ENDS)

/* Calls and what they give, variables, and conditional traps. */
#define WEFT_STATEMENT_OPERATIONS(X) \
    X(30, CALL, "call", NONE, NONE, NONE, NONE, CALLS) \
    X(31, CALL_INDIRECT, "call_indirect", NONE, NONE, NONE, NONE, CALLS) \
    X(32, CALL_C, "call_c", NONE, NONE, NONE, NONE, CALLS) \
    X(33, RESULT, "result", GIVEN, NONE, NONE, NONE, PINNED) \
    X(34, EXCEPTION, "exception", GIVEN, NONE, NONE, NONE, PINNED) \
    X(35, GET, "get", GIVEN, NONE, NONE, NONE, PINNED) \
    X(36, SET, "set", NONE, ANY, NONE, NONE, EFFECT) \
    X(37, TRAP_IF, "trap_if", NONE, I32, NONE, NONE, EFFECT)

/* Frame states, checks, assumptions, lookups and the operations of type policies. */
#define WEFT_SPECULATION_OPERATIONS(X) \
    X(38, FRAME_STATE, "frame_state", NONE, NONE, NONE, NONE, LIST) \
    X(39, CHECK, "check", NONE, I32, STATE, NONE, EFFECT) \
    X(40, ASSUME, "assume", I32, NONE, NONE, NONE, PINNED) \
    X(44, CALL_STATE, "call_state", NONE, STATE, NONE, NONE, PINNED) \
    X(77, LOOKUP, "lookup", NONE, WORD, NONE, NONE, PINNED) \
    X(45, LOOP_STATE, "loop_state", NONE, STATE, NONE, NONE, EFFECT) \
    X(46, BOX, "box", I64, ANY, NONE, NONE, PINNED) \
    X(47, APPLY, "apply", GIVEN, ANY, ANY, STATE, EFFECT) \
    X(48, BOX_PAIR, "box_pair", V128, ANY, NONE, NONE, PINNED) \
    X(49, OPERANDS, "operands", I64, ANY, ANY, NONE, PINNED)

/* The counters of a profile, which only weft itself builds. */
#define WEFT_COUNTER_OPERATIONS(X) \
    X(41, COUNT, "count", NONE, NONE, NONE, NONE, EFFECT) \
    X(42, COUNT_TARGET, "count_target", NONE, I64, NONE, NONE, EFFECT) \
    X(43, TICK, "tick", I32, NONE, NONE, NONE, EFFECT)

/* Accesses to memory. The first operand is the address. With a vector, an access of 8 or 16 bits
 * has that many for each of the vector's 32-bit lanes, side by side in memory. PEEK is an atomic
 * load that orders no other access, for polling a flag that another thread or a signal sets. */
#define WEFT_MEMORY_OPERATIONS(X) \
    X(50, LOAD, "load", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(51, LOAD8_S, "load8_s", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(52, LOAD8_U, "load8_u", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(53, LOAD16_S, "load16_s", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(54, LOAD16_U, "load16_u", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(55, LOAD32_S, "load32_s", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(56, LOAD32_U, "load32_u", GIVEN, ADDRESS, NONE, NONE, LOADS) \
    X(57, STORE, "store", NONE, ADDRESS, ANY, NONE, STORES) \
    X(58, STORE8, "store8", NONE, ADDRESS, INTS, NONE, STORES) \
    X(59, STORE16, "store16", NONE, ADDRESS, INTS, NONE, STORES) \
    X(60, STORE32, "store32", NONE, ADDRESS, I64, NONE, STORES) \
    X(61, ATOMIC_LOAD, "atomic_load", GIVEN, ADDRESS, NONE, NONE, ATOMIC) \
    X(62, ATOMIC_STORE, "atomic_store", NONE, ADDRESS, INT, NONE, ATOMIC) \
    X(63, ATOMIC_ADD, "atomic_add", GIVEN, ADDRESS, INT, NONE, ATOMIC) \
    X(64, ATOMIC_SWAP, "atomic_swap", GIVEN, ADDRESS, INT, NONE, ATOMIC) \
    X(65, ATOMIC_COMPARE_SWAP, "atomic_compare_swap", GIVEN, ADDRESS, INT, INT, ATOMIC) \
    X(70, PEEK, "peek", GIVEN, ADDRESS, NONE, NONE, ATOMIC) \
    X(66, FENCE, "fence", NONE, NONE, NONE, NONE, ATOMIC)

/* Accesses of 32-bit lanes under a mask, which is the last operand. weft.h describes them. */
#define WEFT_MASKED_OPERATIONS(X) \
    X(67, LOAD_MASKED, "load_masked", GIVEN, ADDRESS, VECTOR, NONE, READS_LANES) \
    X(68, STORE_MASKED, "store_masked", NONE, ADDRESS, VECTOR, VECTOR, WRITES_LANES) \
    X(69, GATHER, "gather", GIVEN, ADDRESS, VECTOR, VECTOR, READS_LANES)

/* Objects of a weft_heap, which is the first operand. An allocation also takes a header and a size,
 * and a barrier the place of a store and the value that was stored. */
#define WEFT_OBJECT_OPERATIONS(X) \
    X(78, ALLOCATE, "allocate", GIVEN, I64, I64, I64, EFFECT) \
    X(79, WRITE_BARRIER, "write_barrier", NONE, I64, I64, ADDRESS, EFFECT)

/* Integer arithmetic. */
#define WEFT_INTEGER_OPERATIONS(X) \
    X(80, ADD, "add", SAME, INT, SAME, NONE, COMMUTES) \
    X(81, SUB, "sub", SAME, INT, SAME, NONE, PURE) \
    X(82, MUL, "mul", SAME, INT, SAME, NONE, COMMUTES) \
    X(83, MUL_HIGH_S, "mul_high_s", SAME, INT, SAME, NONE, COMMUTES) \
    X(84, MUL_HIGH_U, "mul_high_u", SAME, INT, SAME, NONE, COMMUTES) \
    X(89, AND, "and", SAME, INT, SAME, NONE, COMMUTES) \
    X(90, OR, "or", SAME, INT, SAME, NONE, COMMUTES) \
    X(91, XOR, "xor", SAME, INT, SAME, NONE, COMMUTES) \
    X(97, CLZ, "clz", SAME, INT, NONE, NONE, PURE) \
    X(98, CTZ, "ctz", SAME, INT, NONE, NONE, PURE) \
    X(99, POPCNT, "popcnt", SAME, INT, NONE, NONE, PURE) \
    X(100, BYTE_SWAP, "byte_swap", SAME, INT, NONE, NONE, PURE) \
    X(101, EXTEND8_S, "extend8_s", SAME, INT, NONE, NONE, PURE) \
    X(102, EXTEND16_S, "extend16_s", SAME, INT, NONE, NONE, PURE)

/* Integer division, which can trap. */
#define WEFT_DIVISION_OPERATIONS(X) \
    X(85, DIV_S, "div_s", SAME, INT, SAME, NONE, TRAPS) \
    X(86, DIV_U, "div_u", SAME, INT, SAME, NONE, TRAPS) \
    X(87, REM_S, "rem_s", SAME, INT, SAME, NONE, TRAPS) \
    X(88, REM_U, "rem_u", SAME, INT, SAME, NONE, TRAPS)

/* Shifts and rotations, whose counts are taken modulo the width. */
#define WEFT_SHIFT_OPERATIONS(X) \
    X(92, SHL, "shl", SAME, INT, SAME, NONE, PURE) \
    X(93, SHR_S, "shr_s", SAME, INT, SAME, NONE, PURE) \
    X(94, SHR_U, "shr_u", SAME, INT, SAME, NONE, PURE) \
    X(95, ROTL, "rotl", SAME, INT, SAME, NONE, PURE) \
    X(96, ROTR, "rotr", SAME, INT, SAME, NONE, PURE)

/* The choice between two values of any type. */
#define WEFT_CHOICE_OPERATIONS(X) \
    X(103, SELECT, "select", SAME, ANY, SAME, I32, PURE)

/* Comparisons of integers. Like the next three classes, they give 0 or 1. */
#define WEFT_INTEGER_COMPARISON_OPERATIONS(X) \
    X(110, EQ, "eq", I32, WORD, SAME, NONE, COMMUTES) \
    X(111, NE, "ne", I32, WORD, SAME, NONE, COMMUTES) \
    X(112, LT_S, "lt_s", I32, INT, SAME, NONE, PURE) \
    X(113, GE_S, "ge_s", I32, INT, SAME, NONE, PURE) \
    X(114, GT_S, "gt_s", I32, INT, SAME, NONE, PURE) \
    X(115, LE_S, "le_s", I32, INT, SAME, NONE, PURE) \
    X(116, LT_U, "lt_u", I32, INT, SAME, NONE, PURE) \
    X(117, GE_U, "ge_u", I32, INT, SAME, NONE, PURE) \
    X(118, GT_U, "gt_u", I32, INT, SAME, NONE, PURE) \
    X(119, LE_U, "le_u", I32, INT, SAME, NONE, PURE)

/* Tests of whether signed arithmetic overflows. */
#define WEFT_OVERFLOW_OPERATIONS(X) \
    X(120, ADD_OVERFLOWS, "add_overflows", I32, INT, SAME, NONE, PURE) \
    X(121, SUB_OVERFLOWS, "sub_overflows", I32, INT, SAME, NONE, PURE) \
    X(122, MUL_OVERFLOWS, "mul_overflows", I32, INT, SAME, NONE, PURE)

/* Tests of whether unsigned arithmetic overflows: the carry of a sum, the borrow of a difference,
 * and whether a product has a high half. */
#define WEFT_CARRY_OPERATIONS(X) \
    X(129, ADD_OVERFLOWS_U, "add_overflows_u", I32, INT, SAME, NONE, COMMUTES) \
    X(130, SUB_OVERFLOWS_U, "sub_overflows_u", I32, INT, SAME, NONE, PURE) \
    X(131, MUL_OVERFLOWS_U, "mul_overflows_u", I32, INT, SAME, NONE, COMMUTES)

/* Comparisons of floats. */
#define WEFT_FLOAT_COMPARISON_OPERATIONS(X) \
    X(123, FEQ, "feq", I32, FLOAT, SAME, NONE, COMMUTES) \
    X(124, FNE, "fne", I32, FLOAT, SAME, NONE, COMMUTES) \
    X(125, FLT, "flt", I32, FLOAT, SAME, NONE, PURE) \
    X(126, FGE, "fge", I32, FLOAT, SAME, NONE, PURE) \
    X(127, FGT, "fgt", I32, FLOAT, SAME, NONE, PURE) \
    X(128, FLE, "fle", I32, FLOAT, SAME, NONE, PURE)

/* Floating-point arithmetic. FMA is a * b + c, rounded once; nothing else is ever fused. */
#define WEFT_FLOAT_OPERATIONS(X) \
    X(140, FADD, "fadd", SAME, FLOAT, SAME, NONE, COMMUTES) \
    X(141, FSUB, "fsub", SAME, FLOAT, SAME, NONE, PURE) \
    X(142, FMUL, "fmul", SAME, FLOAT, SAME, NONE, COMMUTES) \
    X(143, FDIV, "fdiv", SAME, FLOAT, SAME, NONE, PURE) \
    X(144, FMIN, "fmin", SAME, FLOAT, SAME, NONE, PURE) \
    X(145, FMAX, "fmax", SAME, FLOAT, SAME, NONE, PURE) \
    X(146, COPYSIGN, "copysign", SAME, FLOAT, SAME, NONE, PURE) \
    X(147, FABS, "fabs", SAME, FLOAT, NONE, NONE, PURE) \
    X(148, FNEG, "fneg", SAME, FLOAT, NONE, NONE, PURE) \
    X(149, SQRT, "sqrt", SAME, FLOAT, NONE, NONE, PURE) \
    X(150, CEIL, "ceil", SAME, FLOAT, NONE, NONE, PURE) \
    X(151, FLOOR, "floor", SAME, FLOAT, NONE, NONE, PURE) \
    X(152, TRUNC, "trunc", SAME, FLOAT, NONE, NONE, PURE) \
    X(153, NEAREST, "nearest", SAME, FLOAT, NONE, NONE, PURE) \
    X(154, FMA, "fma", SAME, FLOAT, SAME, SAME, PURE)

/* Conversions. Those from floats to integers saturate, and turn NaN into 0. CHOP is a cheaper
 * TO_I64_S, which gives the least i64 for NaN and for whatever does not fit. A half is a
 * float of 16 bits, in the low bits of an i32: FROM_HALF ignores the others, and TO_HALF, which
 * rounds to nearest, clears them. */
#define WEFT_CONVERSION_OPERATIONS(X) \
    X(160, WRAP, "wrap", I32, I64, NONE, NONE, PURE) \
    X(161, EXTEND_S, "extend_s", I64, I32, NONE, NONE, PURE) \
    X(162, EXTEND_U, "extend_u", I64, I32, NONE, NONE, PURE) \
    X(163, DEMOTE, "demote", F32, F64, NONE, NONE, PURE) \
    X(164, PROMOTE, "promote", F64, F32, NONE, NONE, PURE) \
    X(165, TO_I32_S, "to_i32_s", I32, FLOAT, NONE, NONE, PURE) \
    X(166, TO_I32_U, "to_i32_u", I32, FLOAT, NONE, NONE, PURE) \
    X(167, TO_I64_S, "to_i64_s", I64, FLOAT, NONE, NONE, PURE) \
    X(168, TO_I64_U, "to_i64_u", I64, FLOAT, NONE, NONE, PURE) \
    X(169, TO_F32_S, "to_f32_s", F32, INT, NONE, NONE, PURE) \
    X(170, TO_F32_U, "to_f32_u", F32, INT, NONE, NONE, PURE) \
    X(171, TO_F64_S, "to_f64_s", F64, INT, NONE, NONE, PURE) \
    X(172, TO_F64_U, "to_f64_u", F64, INT, NONE, NONE, PURE) \
    X(173, F32_BITS, "f32_bits", I32, F32, NONE, NONE, PURE) \
    X(174, F64_BITS, "f64_bits", I64, F64, NONE, NONE, PURE) \
    X(175, F32_FROM_BITS, "f32_from_bits", F32, I32, NONE, NONE, PURE) \
    X(176, F64_FROM_BITS, "f64_from_bits", F64, I64, NONE, NONE, PURE) \
    X(177, REF_BITS, "ref_bits", I64, REF, NONE, NONE, PINNED) \
    X(178, REF_FROM_BITS, "ref_from_bits", REF, I64, NONE, NONE, PINNED) \
    X(179, CHOP, "chop", I64, FLOAT, NONE, NONE, PURE) \
    X(180, FROM_HALF, "from_half", F32, I32, NONE, NONE, PURE) \
    X(181, TO_HALF, "to_half", I32, F32, NONE, NONE, PURE)

/* The halves of a v256. The first operand of a join has the low lanes. */
#define WEFT_V256_OPERATIONS(X) \
    X(197, V256_JOIN, "v256.join", V256, V128, V128, NONE, PURE) \
    X(198, V256_LOW, "v256.low", V128, V256, NONE, NONE, PURE) \
    X(199, V256_HIGH, "v256.high", V128, V256, NONE, NONE, PURE)

/* Vectors without lanes, and then vectors by the shape of their lanes. WebAssembly lacks these:
 *
 *   shl_lanes, ...   shifts each lane by the same lane of the second operand, modulo its width
 *   blend            the first operand's lane where the third's has its top bit, else the second's
 *   permute          the first operand's lanes that the second's name, modulo their number
 *   mul_high, fma, from_half, to_half   the scalar operation, on each lane */
#define WEFT_V128_OPERATIONS(X) \
    X(200, V128_NOT, "v128.not", V128, V128, NONE, NONE, PURE) \
    X(201, V128_AND, "v128.and", V128, V128, V128, NONE, COMMUTES) \
    X(202, V128_ANDNOT, "v128.andnot", V128, V128, V128, NONE, PURE) \
    X(203, V128_OR, "v128.or", V128, V128, V128, NONE, COMMUTES) \
    X(204, V128_XOR, "v128.xor", V128, V128, V128, NONE, COMMUTES) \
    X(205, V128_BITSELECT, "v128.bitselect", V128, V128, V128, V128, PURE) \
    X(206, V128_ANY_TRUE, "v128.any_true", I32, V128, NONE, NONE, PURE)

#define WEFT_I8X16_OPERATIONS(X) \
    X(207, I8X16_SHUFFLE, "i8x16.shuffle", V128, V128, V128, V128, PURE) \
    X(208, I8X16_SWIZZLE, "i8x16.swizzle", V128, V128, V128, NONE, PURE) \
    X(209, I8X16_SPLAT, "i8x16.splat", V128, I32, NONE, NONE, PURE) \
    X(215, I8X16_EXTRACT_LANE_S, "i8x16.extract_lane_s", I32, V128, NONE, NONE, LANES_16) \
    X(216, I8X16_EXTRACT_LANE_U, "i8x16.extract_lane_u", I32, V128, NONE, NONE, LANES_16) \
    X(223, I8X16_REPLACE_LANE, "i8x16.replace_lane", V128, V128, I32, NONE, LANES_16) \
    X(229, I8X16_EQ, "i8x16.eq", V128, V128, V128, NONE, COMMUTES) \
    X(230, I8X16_NE, "i8x16.ne", V128, V128, V128, NONE, COMMUTES) \
    X(231, I8X16_LT_S, "i8x16.lt_s", V128, V128, V128, NONE, PURE) \
    X(232, I8X16_LT_U, "i8x16.lt_u", V128, V128, V128, NONE, PURE) \
    X(233, I8X16_GT_S, "i8x16.gt_s", V128, V128, V128, NONE, PURE) \
    X(234, I8X16_GT_U, "i8x16.gt_u", V128, V128, V128, NONE, PURE) \
    X(235, I8X16_LE_S, "i8x16.le_s", V128, V128, V128, NONE, PURE) \
    X(236, I8X16_LE_U, "i8x16.le_u", V128, V128, V128, NONE, PURE) \
    X(237, I8X16_GE_S, "i8x16.ge_s", V128, V128, V128, NONE, PURE) \
    X(238, I8X16_GE_U, "i8x16.ge_u", V128, V128, V128, NONE, PURE) \
    X(239, I8X16_ABS, "i8x16.abs", V128, V128, NONE, NONE, PURE) \
    X(240, I8X16_NEG, "i8x16.neg", V128, V128, NONE, NONE, PURE) \
    X(241, I8X16_ALL_TRUE, "i8x16.all_true", I32, V128, NONE, NONE, PURE) \
    X(242, I8X16_BITMASK, "i8x16.bitmask", I32, V128, NONE, NONE, PURE) \
    X(243, I8X16_SHL, "i8x16.shl", V128, V128, I32, NONE, PURE) \
    X(244, I8X16_SHR_S, "i8x16.shr_s", V128, V128, I32, NONE, PURE) \
    X(245, I8X16_SHR_U, "i8x16.shr_u", V128, V128, I32, NONE, PURE) \
    X(246, I8X16_ADD, "i8x16.add", V128, V128, V128, NONE, COMMUTES) \
    X(247, I8X16_SUB, "i8x16.sub", V128, V128, V128, NONE, PURE) \
    X(248, I8X16_MIN_S, "i8x16.min_s", V128, V128, V128, NONE, COMMUTES) \
    X(249, I8X16_MIN_U, "i8x16.min_u", V128, V128, V128, NONE, COMMUTES) \
    X(250, I8X16_MAX_S, "i8x16.max_s", V128, V128, V128, NONE, COMMUTES) \
    X(251, I8X16_MAX_U, "i8x16.max_u", V128, V128, V128, NONE, COMMUTES) \
    X(252, I8X16_ADD_SAT_S, "i8x16.add_sat_s", V128, V128, V128, NONE, COMMUTES) \
    X(253, I8X16_ADD_SAT_U, "i8x16.add_sat_u", V128, V128, V128, NONE, COMMUTES) \
    X(254, I8X16_SUB_SAT_S, "i8x16.sub_sat_s", V128, V128, V128, NONE, PURE) \
    X(255, I8X16_SUB_SAT_U, "i8x16.sub_sat_u", V128, V128, V128, NONE, PURE) \
    X(256, I8X16_AVGR_U, "i8x16.avgr_u", V128, V128, V128, NONE, COMMUTES) \
    X(257, I8X16_NARROW_I16X8_S, "i8x16.narrow_i16x8_s", V128, V128, V128, NONE, PURE) \
    X(258, I8X16_NARROW_I16X8_U, "i8x16.narrow_i16x8_u", V128, V128, V128, NONE, PURE) \
    X(259, I8X16_POPCNT, "i8x16.popcnt", V128, V128, NONE, NONE, PURE)

#define WEFT_I16X8_OPERATIONS(X) \
    X(210, I16X8_SPLAT, "i16x8.splat", V128, I32, NONE, NONE, PURE) \
    X(217, I16X8_EXTRACT_LANE_S, "i16x8.extract_lane_s", I32, V128, NONE, NONE, LANES_8) \
    X(218, I16X8_EXTRACT_LANE_U, "i16x8.extract_lane_u", I32, V128, NONE, NONE, LANES_8) \
    X(224, I16X8_REPLACE_LANE, "i16x8.replace_lane", V128, V128, I32, NONE, LANES_8) \
    X(260, I16X8_EQ, "i16x8.eq", V128, V128, V128, NONE, COMMUTES) \
    X(261, I16X8_NE, "i16x8.ne", V128, V128, V128, NONE, COMMUTES) \
    X(262, I16X8_LT_S, "i16x8.lt_s", V128, V128, V128, NONE, PURE) \
    X(263, I16X8_LT_U, "i16x8.lt_u", V128, V128, V128, NONE, PURE) \
    X(264, I16X8_GT_S, "i16x8.gt_s", V128, V128, V128, NONE, PURE) \
    X(265, I16X8_GT_U, "i16x8.gt_u", V128, V128, V128, NONE, PURE) \
    X(266, I16X8_LE_S, "i16x8.le_s", V128, V128, V128, NONE, PURE) \
    X(267, I16X8_LE_U, "i16x8.le_u", V128, V128, V128, NONE, PURE) \
    X(268, I16X8_GE_S, "i16x8.ge_s", V128, V128, V128, NONE, PURE) \
    X(269, I16X8_GE_U, "i16x8.ge_u", V128, V128, V128, NONE, PURE) \
    X(270, I16X8_ABS, "i16x8.abs", V128, V128, NONE, NONE, PURE) \
    X(271, I16X8_NEG, "i16x8.neg", V128, V128, NONE, NONE, PURE) \
    X(272, I16X8_ALL_TRUE, "i16x8.all_true", I32, V128, NONE, NONE, PURE) \
    X(273, I16X8_BITMASK, "i16x8.bitmask", I32, V128, NONE, NONE, PURE) \
    X(274, I16X8_SHL, "i16x8.shl", V128, V128, I32, NONE, PURE) \
    X(275, I16X8_SHR_S, "i16x8.shr_s", V128, V128, I32, NONE, PURE) \
    X(276, I16X8_SHR_U, "i16x8.shr_u", V128, V128, I32, NONE, PURE) \
    X(277, I16X8_ADD, "i16x8.add", V128, V128, V128, NONE, COMMUTES) \
    X(278, I16X8_SUB, "i16x8.sub", V128, V128, V128, NONE, PURE) \
    X(279, I16X8_MUL, "i16x8.mul", V128, V128, V128, NONE, COMMUTES) \
    X(280, I16X8_MIN_S, "i16x8.min_s", V128, V128, V128, NONE, COMMUTES) \
    X(281, I16X8_MIN_U, "i16x8.min_u", V128, V128, V128, NONE, COMMUTES) \
    X(282, I16X8_MAX_S, "i16x8.max_s", V128, V128, V128, NONE, COMMUTES) \
    X(283, I16X8_MAX_U, "i16x8.max_u", V128, V128, V128, NONE, COMMUTES) \
    X(284, I16X8_ADD_SAT_S, "i16x8.add_sat_s", V128, V128, V128, NONE, COMMUTES) \
    X(285, I16X8_ADD_SAT_U, "i16x8.add_sat_u", V128, V128, V128, NONE, COMMUTES) \
    X(286, I16X8_SUB_SAT_S, "i16x8.sub_sat_s", V128, V128, V128, NONE, PURE) \
    X(287, I16X8_SUB_SAT_U, "i16x8.sub_sat_u", V128, V128, V128, NONE, PURE) \
    X(288, I16X8_AVGR_U, "i16x8.avgr_u", V128, V128, V128, NONE, COMMUTES) \
    X(289, I16X8_NARROW_I32X4_S, "i16x8.narrow_i32x4_s", V128, V128, V128, NONE, PURE) \
    X(290, I16X8_NARROW_I32X4_U, "i16x8.narrow_i32x4_u", V128, V128, V128, NONE, PURE) \
    X(291, I16X8_Q15MULR_SAT_S, "i16x8.q15mulr_sat_s", V128, V128, V128, NONE, COMMUTES) \
    X(292, I16X8_EXTEND_LOW_I8X16_S, "i16x8.extend_low_i8x16_s", V128, V128, NONE, NONE, PURE) \
    X(293, I16X8_EXTEND_HIGH_I8X16_S, "i16x8.extend_high_i8x16_s", V128, V128, NONE, NONE, PURE) \
    X(294, I16X8_EXTEND_LOW_I8X16_U, "i16x8.extend_low_i8x16_u", V128, V128, NONE, NONE, PURE) \
    X(295, I16X8_EXTEND_HIGH_I8X16_U, "i16x8.extend_high_i8x16_u", V128, V128, NONE, NONE, PURE) \
    X(296, I16X8_EXTMUL_LOW_I8X16_S, "i16x8.extmul_low_i8x16_s", V128, V128, V128, NONE, PURE) \
    X(297, I16X8_EXTMUL_HIGH_I8X16_S, "i16x8.extmul_high_i8x16_s", V128, V128, V128, NONE, PURE) \
    X(298, I16X8_EXTMUL_LOW_I8X16_U, "i16x8.extmul_low_i8x16_u", V128, V128, V128, NONE, PURE) \
    X(299, I16X8_EXTMUL_HIGH_I8X16_U, "i16x8.extmul_high_i8x16_u", V128, V128, V128, NONE, PURE) \
    X(300, I16X8_EXTADD_PAIRWISE_I8X16_S, "i16x8.extadd_pairwise_i8x16_s", \
      V128, V128, NONE, NONE, PURE) \
    X(301, I16X8_EXTADD_PAIRWISE_I8X16_U, "i16x8.extadd_pairwise_i8x16_u", \
      V128, V128, NONE, NONE, PURE)

#define WEFT_I32X4_OPERATIONS(X) \
    X(211, I32X4_SPLAT, "i32x4.splat", V128, I32, NONE, NONE, PURE) \
    X(219, I32X4_EXTRACT_LANE, "i32x4.extract_lane", I32, V128, NONE, NONE, LANES_4) \
    X(225, I32X4_REPLACE_LANE, "i32x4.replace_lane", V128, V128, I32, NONE, LANES_4) \
    X(302, I32X4_EQ, "i32x4.eq", V128, V128, V128, NONE, COMMUTES) \
    X(303, I32X4_NE, "i32x4.ne", V128, V128, V128, NONE, COMMUTES) \
    X(304, I32X4_LT_S, "i32x4.lt_s", V128, V128, V128, NONE, PURE) \
    X(305, I32X4_LT_U, "i32x4.lt_u", V128, V128, V128, NONE, PURE) \
    X(306, I32X4_GT_S, "i32x4.gt_s", V128, V128, V128, NONE, PURE) \
    X(307, I32X4_GT_U, "i32x4.gt_u", V128, V128, V128, NONE, PURE) \
    X(308, I32X4_LE_S, "i32x4.le_s", V128, V128, V128, NONE, PURE) \
    X(309, I32X4_LE_U, "i32x4.le_u", V128, V128, V128, NONE, PURE) \
    X(310, I32X4_GE_S, "i32x4.ge_s", V128, V128, V128, NONE, PURE) \
    X(311, I32X4_GE_U, "i32x4.ge_u", V128, V128, V128, NONE, PURE) \
    X(312, I32X4_ABS, "i32x4.abs", V128, V128, NONE, NONE, PURE) \
    X(313, I32X4_NEG, "i32x4.neg", V128, V128, NONE, NONE, PURE) \
    X(314, I32X4_ALL_TRUE, "i32x4.all_true", I32, V128, NONE, NONE, PURE) \
    X(315, I32X4_BITMASK, "i32x4.bitmask", I32, V128, NONE, NONE, PURE) \
    X(316, I32X4_SHL, "i32x4.shl", V128, V128, I32, NONE, PURE) \
    X(317, I32X4_SHR_S, "i32x4.shr_s", V128, V128, I32, NONE, PURE) \
    X(318, I32X4_SHR_U, "i32x4.shr_u", V128, V128, I32, NONE, PURE) \
    X(319, I32X4_ADD, "i32x4.add", V128, V128, V128, NONE, COMMUTES) \
    X(320, I32X4_SUB, "i32x4.sub", V128, V128, V128, NONE, PURE) \
    X(321, I32X4_MUL, "i32x4.mul", V128, V128, V128, NONE, COMMUTES) \
    X(322, I32X4_MIN_S, "i32x4.min_s", V128, V128, V128, NONE, COMMUTES) \
    X(323, I32X4_MIN_U, "i32x4.min_u", V128, V128, V128, NONE, COMMUTES) \
    X(324, I32X4_MAX_S, "i32x4.max_s", V128, V128, V128, NONE, COMMUTES) \
    X(325, I32X4_MAX_U, "i32x4.max_u", V128, V128, V128, NONE, COMMUTES) \
    X(326, I32X4_DOT_I16X8_S, "i32x4.dot_i16x8_s", V128, V128, V128, NONE, PURE) \
    X(327, I32X4_EXTEND_LOW_I16X8_S, "i32x4.extend_low_i16x8_s", V128, V128, NONE, NONE, PURE) \
    X(328, I32X4_EXTEND_HIGH_I16X8_S, "i32x4.extend_high_i16x8_s", V128, V128, NONE, NONE, PURE) \
    X(329, I32X4_EXTEND_LOW_I16X8_U, "i32x4.extend_low_i16x8_u", V128, V128, NONE, NONE, PURE) \
    X(330, I32X4_EXTEND_HIGH_I16X8_U, "i32x4.extend_high_i16x8_u", V128, V128, NONE, NONE, PURE) \
    X(331, I32X4_EXTMUL_LOW_I16X8_S, "i32x4.extmul_low_i16x8_s", V128, V128, V128, NONE, PURE) \
    X(332, I32X4_EXTMUL_HIGH_I16X8_S, "i32x4.extmul_high_i16x8_s", V128, V128, V128, NONE, PURE) \
    X(333, I32X4_EXTMUL_LOW_I16X8_U, "i32x4.extmul_low_i16x8_u", V128, V128, V128, NONE, PURE) \
    X(334, I32X4_EXTMUL_HIGH_I16X8_U, "i32x4.extmul_high_i16x8_u", V128, V128, V128, NONE, PURE) \
    X(335, I32X4_EXTADD_PAIRWISE_I16X8_S, "i32x4.extadd_pairwise_i16x8_s", \
      V128, V128, NONE, NONE, PURE) \
    X(336, I32X4_EXTADD_PAIRWISE_I16X8_U, "i32x4.extadd_pairwise_i16x8_u", \
      V128, V128, NONE, NONE, PURE) \
    X(413, I32X4_SHL_LANES, "i32x4.shl_lanes", V128, V128, V128, NONE, PURE) \
    X(414, I32X4_SHR_S_LANES, "i32x4.shr_s_lanes", V128, V128, V128, NONE, PURE) \
    X(415, I32X4_SHR_U_LANES, "i32x4.shr_u_lanes", V128, V128, V128, NONE, PURE) \
    X(416, I32X4_BLEND, "i32x4.blend", V128, V128, V128, V128, PURE) \
    X(417, I32X4_PERMUTE, "i32x4.permute", V128, V128, V128, NONE, PURE) \
    X(418, I32X4_MUL_HIGH_S, "i32x4.mul_high_s", V128, V128, V128, NONE, COMMUTES) \
    X(419, I32X4_MUL_HIGH_U, "i32x4.mul_high_u", V128, V128, V128, NONE, COMMUTES) \
    X(420, I32X4_TO_HALF, "i32x4.to_half", V128, V128, NONE, NONE, PURE) \
    X(403, I32X4_TRUNC_SAT_F32X4_S, "i32x4.trunc_sat_f32x4_s", V128, V128, NONE, NONE, PURE) \
    X(404, I32X4_TRUNC_SAT_F32X4_U, "i32x4.trunc_sat_f32x4_u", V128, V128, NONE, NONE, PURE) \
    X(405, I32X4_TRUNC_SAT_F64X2_S_ZERO, "i32x4.trunc_sat_f64x2_s_zero", \
      V128, V128, NONE, NONE, PURE) \
    X(406, I32X4_TRUNC_SAT_F64X2_U_ZERO, "i32x4.trunc_sat_f64x2_u_zero", \
      V128, V128, NONE, NONE, PURE)

#define WEFT_I64X2_OPERATIONS(X) \
    X(212, I64X2_SPLAT, "i64x2.splat", V128, I64, NONE, NONE, PURE) \
    X(220, I64X2_EXTRACT_LANE, "i64x2.extract_lane", I64, V128, NONE, NONE, LANES_2) \
    X(226, I64X2_REPLACE_LANE, "i64x2.replace_lane", V128, V128, I64, NONE, LANES_2) \
    X(337, I64X2_EQ, "i64x2.eq", V128, V128, V128, NONE, COMMUTES) \
    X(338, I64X2_NE, "i64x2.ne", V128, V128, V128, NONE, COMMUTES) \
    X(339, I64X2_LT_S, "i64x2.lt_s", V128, V128, V128, NONE, PURE) \
    X(340, I64X2_GT_S, "i64x2.gt_s", V128, V128, V128, NONE, PURE) \
    X(341, I64X2_LE_S, "i64x2.le_s", V128, V128, V128, NONE, PURE) \
    X(342, I64X2_GE_S, "i64x2.ge_s", V128, V128, V128, NONE, PURE) \
    X(343, I64X2_ABS, "i64x2.abs", V128, V128, NONE, NONE, PURE) \
    X(344, I64X2_NEG, "i64x2.neg", V128, V128, NONE, NONE, PURE) \
    X(345, I64X2_ALL_TRUE, "i64x2.all_true", I32, V128, NONE, NONE, PURE) \
    X(346, I64X2_BITMASK, "i64x2.bitmask", I32, V128, NONE, NONE, PURE) \
    X(347, I64X2_SHL, "i64x2.shl", V128, V128, I32, NONE, PURE) \
    X(348, I64X2_SHR_S, "i64x2.shr_s", V128, V128, I32, NONE, PURE) \
    X(349, I64X2_SHR_U, "i64x2.shr_u", V128, V128, I32, NONE, PURE) \
    X(350, I64X2_ADD, "i64x2.add", V128, V128, V128, NONE, COMMUTES) \
    X(351, I64X2_SUB, "i64x2.sub", V128, V128, V128, NONE, PURE) \
    X(352, I64X2_MUL, "i64x2.mul", V128, V128, V128, NONE, COMMUTES) \
    X(421, I64X2_SHL_LANES, "i64x2.shl_lanes", V128, V128, V128, NONE, PURE) \
    X(422, I64X2_SHR_S_LANES, "i64x2.shr_s_lanes", V128, V128, V128, NONE, PURE) \
    X(423, I64X2_SHR_U_LANES, "i64x2.shr_u_lanes", V128, V128, V128, NONE, PURE) \
    X(424, I64X2_BLEND, "i64x2.blend", V128, V128, V128, V128, PURE) \
    X(353, I64X2_EXTEND_LOW_I32X4_S, "i64x2.extend_low_i32x4_s", V128, V128, NONE, NONE, PURE) \
    X(354, I64X2_EXTEND_HIGH_I32X4_S, "i64x2.extend_high_i32x4_s", V128, V128, NONE, NONE, PURE) \
    X(355, I64X2_EXTEND_LOW_I32X4_U, "i64x2.extend_low_i32x4_u", V128, V128, NONE, NONE, PURE) \
    X(356, I64X2_EXTEND_HIGH_I32X4_U, "i64x2.extend_high_i32x4_u", V128, V128, NONE, NONE, PURE) \
    X(357, I64X2_EXTMUL_LOW_I32X4_S, "i64x2.extmul_low_i32x4_s", V128, V128, V128, NONE, PURE) \
    X(358, I64X2_EXTMUL_HIGH_I32X4_S, "i64x2.extmul_high_i32x4_s", V128, V128, V128, NONE, PURE) \
    X(359, I64X2_EXTMUL_LOW_I32X4_U, "i64x2.extmul_low_i32x4_u", V128, V128, V128, NONE, PURE) \
    X(360, I64X2_EXTMUL_HIGH_I32X4_U, "i64x2.extmul_high_i32x4_u", V128, V128, V128, NONE, PURE)

#define WEFT_F32X4_OPERATIONS(X) \
    X(213, F32X4_SPLAT, "f32x4.splat", V128, F32, NONE, NONE, PURE) \
    X(221, F32X4_EXTRACT_LANE, "f32x4.extract_lane", F32, V128, NONE, NONE, LANES_4) \
    X(227, F32X4_REPLACE_LANE, "f32x4.replace_lane", V128, V128, F32, NONE, LANES_4) \
    X(361, F32X4_EQ, "f32x4.eq", V128, V128, V128, NONE, COMMUTES) \
    X(362, F32X4_NE, "f32x4.ne", V128, V128, V128, NONE, COMMUTES) \
    X(363, F32X4_LT, "f32x4.lt", V128, V128, V128, NONE, PURE) \
    X(364, F32X4_GT, "f32x4.gt", V128, V128, V128, NONE, PURE) \
    X(365, F32X4_LE, "f32x4.le", V128, V128, V128, NONE, PURE) \
    X(366, F32X4_GE, "f32x4.ge", V128, V128, V128, NONE, PURE) \
    X(367, F32X4_ADD, "f32x4.add", V128, V128, V128, NONE, COMMUTES) \
    X(368, F32X4_SUB, "f32x4.sub", V128, V128, V128, NONE, PURE) \
    X(369, F32X4_MUL, "f32x4.mul", V128, V128, V128, NONE, COMMUTES) \
    X(370, F32X4_DIV, "f32x4.div", V128, V128, V128, NONE, PURE) \
    X(371, F32X4_MIN, "f32x4.min", V128, V128, V128, NONE, PURE) \
    X(372, F32X4_MAX, "f32x4.max", V128, V128, V128, NONE, PURE) \
    X(373, F32X4_PMIN, "f32x4.pmin", V128, V128, V128, NONE, PURE) \
    X(374, F32X4_PMAX, "f32x4.pmax", V128, V128, V128, NONE, PURE) \
    X(375, F32X4_ABS, "f32x4.abs", V128, V128, NONE, NONE, PURE) \
    X(376, F32X4_NEG, "f32x4.neg", V128, V128, NONE, NONE, PURE) \
    X(377, F32X4_SQRT, "f32x4.sqrt", V128, V128, NONE, NONE, PURE) \
    X(378, F32X4_CEIL, "f32x4.ceil", V128, V128, NONE, NONE, PURE) \
    X(379, F32X4_FLOOR, "f32x4.floor", V128, V128, NONE, NONE, PURE) \
    X(380, F32X4_TRUNC, "f32x4.trunc", V128, V128, NONE, NONE, PURE) \
    X(381, F32X4_NEAREST, "f32x4.nearest", V128, V128, NONE, NONE, PURE) \
    X(425, F32X4_FROM_HALF, "f32x4.from_half", V128, V128, NONE, NONE, PURE) \
    X(426, F32X4_FMA, "f32x4.fma", V128, V128, V128, V128, PURE) \
    X(407, F32X4_CONVERT_I32X4_S, "f32x4.convert_i32x4_s", V128, V128, NONE, NONE, PURE) \
    X(408, F32X4_CONVERT_I32X4_U, "f32x4.convert_i32x4_u", V128, V128, NONE, NONE, PURE) \
    X(411, F32X4_DEMOTE_F64X2_ZERO, "f32x4.demote_f64x2_zero", V128, V128, NONE, NONE, PURE)

#define WEFT_F64X2_OPERATIONS(X) \
    X(214, F64X2_SPLAT, "f64x2.splat", V128, F64, NONE, NONE, PURE) \
    X(222, F64X2_EXTRACT_LANE, "f64x2.extract_lane", F64, V128, NONE, NONE, LANES_2) \
    X(228, F64X2_REPLACE_LANE, "f64x2.replace_lane", V128, V128, F64, NONE, LANES_2) \
    X(382, F64X2_EQ, "f64x2.eq", V128, V128, V128, NONE, COMMUTES) \
    X(383, F64X2_NE, "f64x2.ne", V128, V128, V128, NONE, COMMUTES) \
    X(384, F64X2_LT, "f64x2.lt", V128, V128, V128, NONE, PURE) \
    X(385, F64X2_GT, "f64x2.gt", V128, V128, V128, NONE, PURE) \
    X(386, F64X2_LE, "f64x2.le", V128, V128, V128, NONE, PURE) \
    X(387, F64X2_GE, "f64x2.ge", V128, V128, V128, NONE, PURE) \
    X(388, F64X2_ADD, "f64x2.add", V128, V128, V128, NONE, COMMUTES) \
    X(389, F64X2_SUB, "f64x2.sub", V128, V128, V128, NONE, PURE) \
    X(390, F64X2_MUL, "f64x2.mul", V128, V128, V128, NONE, COMMUTES) \
    X(391, F64X2_DIV, "f64x2.div", V128, V128, V128, NONE, PURE) \
    X(392, F64X2_MIN, "f64x2.min", V128, V128, V128, NONE, PURE) \
    X(393, F64X2_MAX, "f64x2.max", V128, V128, V128, NONE, PURE) \
    X(394, F64X2_PMIN, "f64x2.pmin", V128, V128, V128, NONE, PURE) \
    X(395, F64X2_PMAX, "f64x2.pmax", V128, V128, V128, NONE, PURE) \
    X(396, F64X2_ABS, "f64x2.abs", V128, V128, NONE, NONE, PURE) \
    X(397, F64X2_NEG, "f64x2.neg", V128, V128, NONE, NONE, PURE) \
    X(398, F64X2_SQRT, "f64x2.sqrt", V128, V128, NONE, NONE, PURE) \
    X(399, F64X2_CEIL, "f64x2.ceil", V128, V128, NONE, NONE, PURE) \
    X(400, F64X2_FLOOR, "f64x2.floor", V128, V128, NONE, NONE, PURE) \
    X(401, F64X2_TRUNC, "f64x2.trunc", V128, V128, NONE, NONE, PURE) \
    X(402, F64X2_NEAREST, "f64x2.nearest", V128, V128, NONE, NONE, PURE) \
    X(427, F64X2_FMA, "f64x2.fma", V128, V128, V128, V128, PURE) \
    X(409, F64X2_CONVERT_LOW_I32X4_S, "f64x2.convert_low_i32x4_s", V128, V128, NONE, NONE, PURE) \
    X(410, F64X2_CONVERT_LOW_I32X4_U, "f64x2.convert_low_i32x4_u", V128, V128, NONE, NONE, PURE) \
    X(412, F64X2_PROMOTE_LOW_F32X4, "f64x2.promote_low_f32x4", V128, V128, NONE, NONE, PURE)

#define WEFT_OPERATIONS(X) \
    WEFT_FLOATING_OPERATIONS(X) \
    WEFT_TERMINATOR_OPERATIONS(X) \
    WEFT_STATEMENT_OPERATIONS(X) \
    WEFT_SPECULATION_OPERATIONS(X) \
    WEFT_COUNTER_OPERATIONS(X) \
    WEFT_MEMORY_OPERATIONS(X) \
    WEFT_MASKED_OPERATIONS(X) \
    WEFT_OBJECT_OPERATIONS(X) \
    WEFT_INTEGER_OPERATIONS(X) \
    WEFT_DIVISION_OPERATIONS(X) \
    WEFT_SHIFT_OPERATIONS(X) \
    WEFT_CHOICE_OPERATIONS(X) \
    WEFT_INTEGER_COMPARISON_OPERATIONS(X) \
    WEFT_OVERFLOW_OPERATIONS(X) \
    WEFT_CARRY_OPERATIONS(X) \
    WEFT_FLOAT_COMPARISON_OPERATIONS(X) \
    WEFT_FLOAT_OPERATIONS(X) \
    WEFT_CONVERSION_OPERATIONS(X) \
    WEFT_V256_OPERATIONS(X) \
    WEFT_V128_OPERATIONS(X) \
    WEFT_I8X16_OPERATIONS(X) \
    WEFT_I16X8_OPERATIONS(X) \
    WEFT_I32X4_OPERATIONS(X) \
    WEFT_I64X2_OPERATIONS(X) \
    WEFT_F32X4_OPERATIONS(X) \
    WEFT_F64X2_OPERATIONS(X)
/* clang-format on */

typedef enum weft_op {
#define WEFT_ENUMERATOR(number, name, ...) WEFT_OP_##name = (number),
    WEFT_OPERATIONS(WEFT_ENUMERATOR)
#undef WEFT_ENUMERATOR
} weft_op;

#endif
