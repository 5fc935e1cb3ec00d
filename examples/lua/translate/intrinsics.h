/* The functions of Lua's library that are built in place. library.c lists them. */
#pragma once

#include "translate/translator.h"

/* Returns false if the arguments do not suit it. It may have made checks by then, but no more. */
typedef bool intrinsic(translator *t, const call *made);

/* intrinsics_base.c */
intrinsic build_assert, build_getmetatable, build_insert, build_ipairs, build_pairs, build_rawequal,
    build_rawget, build_rawlen, build_select, build_setmetatable, build_tonumber, build_type;

/* intrinsics_math.c */
intrinsic build_abs, build_acos, build_asin, build_tan, build_ceil, build_cos, build_exp,
    build_floor, build_fmod, build_log, build_max, build_min, build_random, build_sin, build_sqrt,
    build_tointeger, build_math_type;

/* intrinsics_string.c */
intrinsic build_byte, build_char, build_len, build_sub;

/* Gives no kinds for an argument that is missing. */
kinds likely_argument(const translator *t, const call *made, int32_t index);
bool has_argument(const translator *t, const call *made, int32_t index, kinds allowed);

/* The first checks that the argument has its likely kinds; the second only if there is just one. */
value argument(translator *t, const call *made, int32_t index);
value any_argument(translator *t, const call *made, int32_t index);

/* Ends the call with one result, and returns true. */
bool give(translator *t, const call *made, value result);

/* These strings must be among those that are never collected. The index is an i32. */
value string_value(translator *t, const TString *string);
value string_among(translator *t, TString *const *strings, weft_value index);
