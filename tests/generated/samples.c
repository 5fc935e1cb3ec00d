#include "samples.h"

#include "ir/builder.h"
#include "ir/text/print.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
static const int64_t integers[] = {
    0, 1, -1, 2, -2, 3, -3, 4, 5, 7, -7, 8, 9, 10, 15, 16, 24, 31, 32, 33, 63, 64, 65, 127, 128,
    -128, -129, 255, 256, 641, 1000, 0x7fff, 0x8000, -0x8000, 0xffff, 0x10000, 0x40000000,
    INT32_MAX, INT32_MIN, INT32_MIN + 1, 0x80000000, 0x80000001, 0xfffffffe, UINT32_MAX,
    0x100000000, -0x80000001LL, 0x1000001, 0x20000000000001, 0x20000020000001,
    INT64_MIN + 0x8000000001, INT64_MIN + 0x401, INT64_MAX, INT64_MIN, INT64_MIN + 1,
    0x123456789abcdef0,
};

static const double numbers[] = {
    0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, -1.5, 2, 2.5, -2.5, 3, 0.1, -0.9, 0x1.fffffffffffffp-2,
    0x1p-149, 0x1p-126, 0x1p-1074, -0x1p-1022, 0x1p23 - 0.5, 0x1p23 + 1, 0x1p52 - 0.5, 0x1p52 + 1,
    0x1p31 - 128, 0x1p31 - 0.5, 0x1p31, -0x1p31, -0x1p31 - 0.5, -0x1p31 - 1, -0x1p31 - 256,
    0x1p32 - 256, 0x1p32 - 0.5, 0x1p32, 0x1p63 - 0x1p39, 0x1p63 - 1024, 0x1p63, -0x1p63,
    -0x1p63 - 0x1p40, 0x1p64 - 0x1p40, 0x1p64 - 2048, 0x1p64, 0x1.fffffep127,
    0x1.fffffffffffffp1023, INFINITY, -INFINITY,
};

/* Quiet and signalling, of either sign. */
static const uint64_t nans[][2] = {
    {0x7fc00000, 0x7ff8000000000000}, {0xffc12345, 0xfff8000012345678},
    {0x7fa00000, 0x7ff4000000000000}, {0xff800001, 0xfff0000000000001},
};
/* clang-format on */

static bool is_float(weft_type type)
{
    return type == WEFT_F32 || type == WEFT_F64;
}

static weft_datum from_bits(weft_type type, uint64_t bits)
{
    weft_datum datum = {0};
    memcpy(&datum, &bits, type_size(type));
    return datum;
}

static weft_datum from_number(weft_type type, double number)
{
    weft_datum datum = {0};
    if (type == WEFT_F32)
        datum.f32 = (float)number;
    else
        datum.f64 = number;
    return datum;
}

uint32_t edge_count(weft_type type)
{
    return is_float(type) ? COUNT_OF(numbers) + COUNT_OF(nans) : COUNT_OF(integers);
}

weft_datum edge_at(weft_type type, uint32_t index)
{
    if (!is_float(type))
        return from_bits(type, (uint64_t)integers[index]);
    if (index < COUNT_OF(numbers))
        return from_number(type, numbers[index]);
    return from_bits(type, nans[index - COUNT_OF(numbers)][type == WEFT_F64]);
}

static weft_datum sample_scalar(random_source *random, weft_type type)
{
    int64_t small = (int64_t)random_below(random, 24) - 6;
    uint64_t bit = UINT64_C(1) << random_below(random, 8 * type_size(type));
    switch (random_below(random, 8)) {
    case 0:
        return from_bits(type, random_next(random));
    case 1:
        return from_bits(type, small % 3 == 0 ? bit : small % 3 == 1 ? bit - 1 : -bit);
    case 2:
    case 3:
        return is_float(type) ? from_number(type, (double)small / 4)
                              : from_bits(type, (uint64_t)small);
    default:
        return edge_at(type, random_below(random, edge_count(type)));
    }
}

weft_datum sample(random_source *random, weft_type type)
{
    static const struct {
        weft_type type;
        size_t size;
    } shapes[] = {{WEFT_I32, 1}, {WEFT_I32, 2}, {WEFT_I32, 4},
                  {WEFT_I64, 8}, {WEFT_F32, 4}, {WEFT_F64, 8}};
    if (type != WEFT_V128)
        return sample_scalar(random, type);

    uint32_t shape = random_below(random, COUNT_OF(shapes));
    bool is_splat = random_below(random, 8) == 0;
    weft_datum vector;
    weft_datum lane;
    for (size_t at = 0; at < sizeof vector; at += shapes[shape].size) {
        if (at == 0 || !is_splat)
            lane = sample_scalar(random, shapes[shape].type);
        memcpy(vector.v128 + at, &lane, shapes[shape].size);
    }
    return vector;
}

wide_datum sample_wide(random_source *random, weft_type type)
{
    wide_datum datum = widened_datum(sample(random, type == WEFT_V256 ? WEFT_V128 : type));
    if (type == WEFT_V256)
        datum.halves[1] = random_below(random, 3) ? sample(random, WEFT_V128) : datum.halves[0];
    return datum;
}

weft_datum sample_idiom(random_source *random, weft_type type)
{
    static const int64_t idioms[] = {0, 0, 1, 1,  1,  -1, -1, 2,  2,  3,  3,   4,      5,
                                     7, 8, 9, 16, 24, 31, 32, 48, 56, 63, 255, 0xffff, UINT32_MAX};
    return from_bits(type, (uint64_t)idioms[random_below(random, COUNT_OF(idioms))]);
}

/* Which lane of the two operands, each of `count`, goes to `lane`. `choice` is random. */
static uint32_t shuffled_lane(uint32_t pattern, uint32_t lane, uint32_t count, uint32_t fixed,
                              uint32_t choice)
{
    switch (pattern) {
    case 0: /* interleave */
        return lane / 2 + lane % 2 * count + fixed % 2 * count / 2;
    case 1: /* window */
        return lane + fixed;
    case 2: /* rotate */
        return (lane + fixed) % count;
    case 3: /* blend */
        return lane + choice % 2 * count;
    case 4: /* broadcast */
        return fixed;
    case 5: /* permute one */
        return choice % count;
    case 6: /* a half from each */
        return choice % count + (lane >= count / 2) * count;
    case 7: /* permute one half */
        return lane * 2 / count == fixed % 2 ? choice % (count / 2) + fixed % 2 * count / 2 : lane;
    case 8: /* replace one */
        return lane == fixed % count ? choice : lane;
    default:
        return choice;
    }
}

weft_datum sample_shuffle(random_source *random)
{
    uint32_t size = 1U << random_below(random, 4);
    uint32_t count = 16 / size;
    uint32_t pattern = random_below(random, 10);
    uint32_t fixed = random_below(random, 2 * count);
    uint32_t exchange = 16 * random_below(random, 2);
    weft_datum control = {0};
    for (uint32_t lane = 0; lane < count; lane++) {
        uint32_t from = shuffled_lane(pattern, lane, count, fixed, random_below(random, 2 * count));
        for (uint32_t i = 0; i < size; i++)
            control.v128[lane * size + i] = (uint8_t)((from * size + i + exchange) % 32);
    }
    return control;
}

static bool is_between(weft_op op, weft_op first, weft_op last)
{
    return op >= first && op <= last;
}

weft_type free_nan_lanes(weft_op op, weft_type result)
{
    if (is_between(op, WEFT_OP_F32X4_ADD, WEFT_OP_F32X4_MAX) ||
        is_between(op, WEFT_OP_F32X4_SQRT, WEFT_OP_F32X4_NEAREST) || op == WEFT_OP_F32X4_FMA ||
        op == WEFT_OP_F32X4_DEMOTE_F64X2_ZERO)
        return WEFT_F32;
    if (is_between(op, WEFT_OP_F64X2_ADD, WEFT_OP_F64X2_MAX) ||
        is_between(op, WEFT_OP_F64X2_SQRT, WEFT_OP_F64X2_NEAREST) || op == WEFT_OP_F64X2_FMA ||
        op == WEFT_OP_F64X2_PROMOTE_LOW_F32X4)
        return WEFT_F64;
    bool is_free = is_between(op, WEFT_OP_FADD, WEFT_OP_FMAX) ||
                   is_between(op, WEFT_OP_SQRT, WEFT_OP_FMA) ||
                   is_between(op, WEFT_OP_DEMOTE, WEFT_OP_PROMOTE);
    return is_free ? result : 0;
}

bool has_nan(weft_type type, weft_type lanes, weft_datum value)
{
    for (uint32_t at = 0; lanes && at < type_size(type); at += type_size(lanes)) {
        weft_datum lane = {0};
        memcpy(&lane, value.v128 + at, type_size(lanes));
        if (lanes == WEFT_F32 ? isnan(lane.f32) : isnan(lane.f64))
            return true;
    }
    return false;
}

/* Only a quiet NaN is free: arithmetic never gives a signalling one. */
static bool is_quiet_nan(weft_type type, const uint8_t *bytes)
{
    uint64_t quiet = nans[0][type == WEFT_F64];
    uint64_t bits = 0;
    memcpy(&bits, bytes, type_size(type));
    return (bits & quiet) == quiet;
}

bool data_agree(weft_type type, weft_type nan_lanes, weft_datum a, weft_datum b)
{
    uint32_t size = type_size(nan_lanes ? nan_lanes : type);
    for (uint32_t at = 0; at < type_size(type); at += size) {
        bool are_nans = nan_lanes && is_quiet_nan(nan_lanes, a.v128 + at) &&
                        is_quiet_nan(nan_lanes, b.v128 + at);
        if (!are_nans && memcmp(a.v128 + at, b.v128 + at, size) != 0)
            return false;
    }
    return true;
}

weft_value build_sample(weft_builder *b, weft_type type, weft_datum datum)
{
    return type == WEFT_V128 ? weft_v128(b, datum.v128)
                             : weft_constant(b, type, (uint64_t)datum.i64);
}

weft_value build_wide_sample(weft_builder *b, weft_type type, const wide_datum *datum)
{
    return type == WEFT_V256 ? weft_v256(b, datum->bytes) : build_sample(b, type, datum->halves[0]);
}

weft_value build_arithmetic(weft_builder *b, weft_op op, const weft_value operands[3],
                            uint32_t lane)
{
    const operation *row = &operations[op];
    if (lane_limit(op) && row->operand_count == 1)
        return weft_extract_lane(b, op, operands[0], lane);
    if (lane_limit(op))
        return weft_replace_lane(b, op, operands[0], lane, operands[1]);
    if (row->operand_count == 1)
        return weft_unary(b, op, operands[0]);
    if (row->operand_count == 2)
        return weft_binary(b, op, operands[0], operands[1]);
    return weft_ternary(b, op, operands[0], operands[1], operands[2]);
}

seed_range chosen_seeds(uint64_t count)
{
    char *text = getenv("WEFT_SEEDS");
    if (!text)
        return (seed_range){1, count};
    uint64_t first = strtoull(text, &text, 10);
    return (seed_range){first, *text == '-' ? strtoull(text + 1, NULL, 10) : first};
}

void operand_types(weft_op op, weft_type first, uint8_t types[3])
{
    const operation *row = &operations[op];
    types[0] = (uint8_t)first;
    for (uint32_t i = 0; i < 3; i++) {
        if (i >= row->operand_count)
            types[i] = 0;
        else if (row->operands[i] == RULE_SAME ||
                 (first == WEFT_V256 && has_wide_form(op) && row->operands[i] == RULE_V128))
            types[i] = types[0];
        else if (is_power_of_two(row->operands[i]))
            types[i] = (uint8_t)lowest_bit(row->operands[i]);
    }
}

void print_bodies(weft_function *const *functions, uint32_t count)
{
    jmp_buf exhausted;
    arena memory = {.on_exhausted = &exhausted};
    if (setjmp(exhausted))
        abort();
    function **bodies = arena_array(&memory, function *, count);
    for (uint32_t i = 0; i < count; i++) {
        if (build_function(&memory, functions[i], true, &bodies[i]))
            abort();
    }
    text_buffer text = {0};
    print_functions(&memory, &text, (const function *const *)bodies, count);
    fputs(text.items, stdout);
    fflush(stdout);
    arena_free(&memory);
}
