/* The values that a script passes, and the patterns that it expects results to match. */
#include "cli/wast/player.h"

#include <inttypes.h>

enum { VECTOR_BITS = 128 };

typedef struct scalar_type {
    const char *keyword;
    weft_wasm_type type;
    wat_shape shape;
} scalar_type;

static const scalar_type scalar_types[] = {
    {"i32.const", WEFT_WASM_I32, {"i32", 32, wat_parse_integer}},
    {"i64.const", WEFT_WASM_I64, {"i64", 64, wat_parse_integer}},
    {"f32.const", WEFT_WASM_F32, {"f32", 32, wat_parse_float}},
    {"f64.const", WEFT_WASM_F64, {"f64", 64, wat_parse_float}},
};

/* The bits of `value` that are set in `mask` are those that matter. */
typedef struct pattern {
    weft_wasm_value value;
    uint8_t mask[VECTOR_BITS / 8];
} pattern;

/* ---- Numbers ---- */

static void read_lane(wat_lexer *lexer, wat_shape shape, bool may_be_vague, uint32_t lane,
                      pattern *into)
{
    uint64_t quiet_nan = shape.lane_bits == 32 ? UINT64_C(0x7fc) << 20 : UINT64_C(0x7ff8) << 48;
    uint64_t bits = quiet_nan;
    uint64_t mask = UINT64_MAX;
    may_be_vague &= shape.parse == wat_parse_float;
    if (may_be_vague && wat_accept(lexer, WAT_WORD, "nan:canonical"))
        mask = ~(UINT64_C(1) << (shape.lane_bits - 1));
    else if (may_be_vague && wat_accept(lexer, WAT_WORD, "nan:arithmetic"))
        mask = quiet_nan;
    else
        bits = wat_read_number(lexer, shape.parse, shape.lane_bits, 0);
    uint32_t size = shape.lane_bits / 8;
    memcpy(&into->value.v128[lane * size], &bits, size);
    memcpy(&into->mask[lane * size], &mask, size);
}

/* False, with nothing read, if no number or vector comes next. */
static bool read_numbers(wat_lexer *lexer, bool may_be_vague, pattern *into)
{
    *into = (pattern){0};
    if (wat_accept(lexer, WAT_OPEN, "v128.const")) {
        into->value.type = WEFT_WASM_V128;
        wat_shape shape = wat_read_shape(lexer);
        for (uint32_t lane = 0; lane < VECTOR_BITS / shape.lane_bits; lane++)
            read_lane(lexer, shape, may_be_vague, lane, into);
        return true;
    }
    for (const scalar_type *each = scalar_types; each < scalar_types + COUNT_OF(scalar_types);
         each++) {
        if (wat_accept(lexer, WAT_OPEN, each->keyword)) {
            into->value.type = each->type;
            read_lane(lexer, each->shape, may_be_vague, 0, into);
            return true;
        }
    }
    return false;
}

static bool matches_numbers(const pattern *expected, const weft_wasm_value *value)
{
    bool is_equal = value->type == expected->value.type;
    for (uint32_t i = 0; i < sizeof expected->mask && is_equal; i++)
        is_equal =
            !expected->mask[i] || !((value->v128[i] ^ expected->value.v128[i]) & expected->mask[i]);
    return is_equal;
}

/* ---- References ---- */

/* The host's references are numbered, and none is NULL. */
static void *read_host_reference(wat_lexer *lexer)
{
    return (void *)(uintptr_t)(wat_read_number(lexer, wat_parse_unsigned, 32, 0) + 1);
}

static weft_wasm_type read_type_of_null(wat_lexer *lexer)
{
    if (wat_accept(lexer, WAT_WORD, "func"))
        return WEFT_WASM_FUNCREF;
    if (wat_accept(lexer, WAT_WORD, "extern"))
        return WEFT_WASM_EXTERNREF;
    wat_unexpected(lexer, "a heap type");
}

static weft_wasm_value read_reference(wat_lexer *lexer)
{
    if (wat_accept(lexer, WAT_OPEN, "ref.null"))
        return (weft_wasm_value){.type = read_type_of_null(lexer)};
    if (wat_accept(lexer, WAT_OPEN, "ref.extern"))
        return (weft_wasm_value){WEFT_WASM_EXTERNREF, .externref = read_host_reference(lexer)};
    wat_unexpected(lexer, "a constant");
}

static bool read_reference_match(wat_lexer *lexer, const weft_wasm_value *value)
{
    bool is_null = value->type < WEFT_WASM_V128 && !value->externref;
    if (wat_accept(lexer, WAT_OPEN, "ref.null"))
        return (wat_at_close(lexer) || read_type_of_null(lexer) == value->type) && is_null;
    if (wat_accept(lexer, WAT_OPEN, "ref.func"))
        return value->type == WEFT_WASM_FUNCREF && !is_null;
    if (wat_accept(lexer, WAT_OPEN, "ref.extern"))
        return (wat_at_close(lexer) || read_host_reference(lexer) == value->externref) &&
               value->type == WEFT_WASM_EXTERNREF && !is_null;
    wat_unexpected(lexer, "a result");
}

/* ---- Any value ---- */

weft_wasm_value wast_read_value(wast_player *player)
{
    pattern exact;
    if (!read_numbers(&player->lexer, false, &exact))
        exact.value = read_reference(&player->lexer);
    wat_close(&player->lexer);
    return exact.value;
}

bool wast_read_match(wast_player *player, const weft_wasm_value *value)
{
    wat_lexer *lexer = &player->lexer;
    bool has_matched = false;
    uint32_t open_choices = 0;
    do {
        while (wat_accept(lexer, WAT_OPEN, "either"))
            open_choices++;
        pattern expected;
        has_matched |= read_numbers(lexer, true, &expected) ? matches_numbers(&expected, value)
                                                            : read_reference_match(lexer, value);
        wat_close(lexer);
        for (; open_choices > 0 && wat_at_close(lexer); open_choices--)
            wat_advance(lexer);
    } while (open_choices > 0);
    return has_matched;
}

const char *wast_describe(arena *memory, const weft_wasm_value *value)
{
    uint32_t lanes[VECTOR_BITS / 32];
    switch (value->type) {
    case WEFT_WASM_I32:
        return text_format(memory, "(i32.const %" PRId32 ")", value->i32);
    case WEFT_WASM_I64:
        return text_format(memory, "(i64.const %" PRId64 ")", value->i64);
    case WEFT_WASM_F32:
        return text_format(memory, "(f32.const %s)",
                           wat_format_float((uint32_t)value->i32, 32).text);
    case WEFT_WASM_F64:
        return text_format(memory, "(f64.const %s)",
                           wat_format_float((uint64_t)value->i64, 64).text);
    case WEFT_WASM_V128:
        memcpy(lanes, value->v128, sizeof lanes);
        return text_format(memory, "(v128.const i32x4 0x%08x 0x%08x 0x%08x 0x%08x)", lanes[0],
                           lanes[1], lanes[2], lanes[3]);
    default:
        return text_format(memory, "(%s %s)", value->externref ? "some" : "a null",
                           weft_wasm_type_name(value->type));
    }
}
