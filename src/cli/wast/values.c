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
    static const struct {
        const char *word;
        weft_wasm_type type;
    } heap_types[] = {
        {"func", WEFT_WASM_FUNCREF},     {"nofunc", WEFT_WASM_FUNCREF},
        {"extern", WEFT_WASM_EXTERNREF}, {"noextern", WEFT_WASM_EXTERNREF},
        {"exn", WEFT_WASM_EXNREF},       {"noexn", WEFT_WASM_EXNREF},
        {"any", WEFT_WASM_ANYREF},       {"eq", WEFT_WASM_ANYREF},
        {"i31", WEFT_WASM_ANYREF},       {"struct", WEFT_WASM_ANYREF},
        {"array", WEFT_WASM_ANYREF},     {"none", WEFT_WASM_ANYREF},
    };
    for (uint32_t i = 0; i < COUNT_OF(heap_types); i++) {
        if (wat_accept(lexer, WAT_WORD, heap_types[i].word))
            return heap_types[i].type;
    }
    wat_unexpected(lexer, "a heap type");
}

/* A word this small needs no memory, so converting it cannot fail. */
static weft_wasm_ref *read_internal_host_reference(wast_player *player)
{
    weft_wasm_ref *ref;
    weft_error_free(
        weft_wasm_internalize(player->store, read_host_reference(&player->lexer), &ref));
    return ref;
}

static weft_wasm_value read_reference(wast_player *player)
{
    wat_lexer *lexer = &player->lexer;
    if (wat_accept(lexer, WAT_OPEN, "ref.null"))
        return (weft_wasm_value){.type = read_type_of_null(lexer)};
    if (wat_accept(lexer, WAT_OPEN, "ref.extern"))
        return (weft_wasm_value){WEFT_WASM_EXTERNREF, .externref = read_host_reference(lexer)};
    if (wat_accept(lexer, WAT_OPEN, "ref.host"))
        return (weft_wasm_value){WEFT_WASM_ANYREF, .anyref = read_internal_host_reference(player)};
    wat_unexpected(lexer, "a constant");
}

static bool read_object_match(wast_player *player, const weft_wasm_value *value)
{
    enum {
        EQ_KINDS = 1 << WEFT_WASM_REF_I31 | 1 << WEFT_WASM_REF_STRUCT | 1 << WEFT_WASM_REF_ARRAY
    };
    static const struct {
        const char *keyword;
        uint32_t kinds;
    } patterns[] = {
        {"ref.i31", 1 << WEFT_WASM_REF_I31},
        {"ref.struct", 1 << WEFT_WASM_REF_STRUCT},
        {"ref.array", 1 << WEFT_WASM_REF_ARRAY},
        {"ref.eq", EQ_KINDS},
        {"ref.any", EQ_KINDS | 1 << WEFT_WASM_REF_HOST},
        {"ref.exn", 1 << WEFT_WASM_REF_EXCEPTION},
    };
    bool is_internal = value->type == WEFT_WASM_ANYREF || value->type == WEFT_WASM_EXNREF;
    if (wat_accept(&player->lexer, WAT_OPEN, "ref.host"))
        return read_internal_host_reference(player) == value->anyref && is_internal;
    for (uint32_t i = 0; i < COUNT_OF(patterns); i++) {
        if (wat_accept(&player->lexer, WAT_OPEN, patterns[i].keyword))
            return is_internal &&
                   patterns[i].kinds >> weft_wasm_ref_kind_of(player->store, value->anyref) & 1;
    }
    wat_unexpected(&player->lexer, "a result");
}

static bool read_reference_match(wast_player *player, const weft_wasm_value *value)
{
    wat_lexer *lexer = &player->lexer;
    bool is_null = value->type < WEFT_WASM_V128 && !value->externref;
    if (wat_accept(lexer, WAT_OPEN, "ref.null"))
        return (wat_at_close(lexer) || read_type_of_null(lexer) == value->type) && is_null;
    if (wat_accept(lexer, WAT_OPEN, "ref.func"))
        return value->type == WEFT_WASM_FUNCREF && !is_null;
    if (wat_accept(lexer, WAT_OPEN, "ref.extern"))
        return (wat_at_close(lexer) || read_host_reference(lexer) == value->externref) &&
               value->type == WEFT_WASM_EXTERNREF && !is_null;
    return read_object_match(player, value);
}

/* ---- Any value ---- */

weft_wasm_value wast_read_value(wast_player *player)
{
    pattern exact;
    if (!read_numbers(&player->lexer, false, &exact))
        exact.value = read_reference(player);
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
                                                            : read_reference_match(player, value);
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
