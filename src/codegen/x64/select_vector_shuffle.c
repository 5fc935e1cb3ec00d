/* Selects shuffles: one instruction where the pattern is one that the CPU knows, else byte lookups.
 *
 * A pattern gives for each lane of the result its place in the two operands laid end to end. */

#include "codegen/x64/select_vector.h"

/* A shuffle seen with lanes of one size. */
typedef struct pattern {
    uint8_t lanes[VECTOR_SIZE];
    uint32_t count; /* 0 if it moves parts of lanes */
} pattern;

typedef struct shuffle {
    value_id first;
    value_id second;
    pattern bytes;
    pattern words;
    pattern doublewords;
    pattern quadwords;
} shuffle;

typedef struct match {
    uint32_t opcode; /* 0 for none */
    uint32_t immediate;
} match;

static pattern widened(const pattern *narrow)
{
    pattern wide = {.count = narrow->count / 2};
    for (uint32_t i = 0; i < narrow->count; i += 2) {
        if (narrow->lanes[i] % 2 || narrow->lanes[i + 1] != narrow->lanes[i] + 1)
            return (pattern){0};
        wide.lanes[i / 2] = narrow->lanes[i] / 2;
    }
    return wide;
}

static shuffle shuffle_new(value_id first, value_id second, const uint8_t bytes[VECTOR_SIZE])
{
    shuffle h = {first, second, .bytes.count = VECTOR_SIZE};
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        h.bytes.lanes[i] = first == second ? bytes[i] % VECTOR_SIZE : bytes[i];
    h.words = widened(&h.bytes);
    h.doublewords = widened(&h.words);
    h.quadwords = widened(&h.doublewords);
    return h;
}

static shuffle shuffle_swapped(const shuffle *h)
{
    uint8_t bytes[VECTOR_SIZE];
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        bytes[i] = h->bytes.lanes[i] ^ VECTOR_SIZE;
    return shuffle_new(h->second, h->first, bytes);
}

/* A bit for each lane that comes from the second operand. */
static uint32_t lanes_from_second(const pattern *p)
{
    uint32_t mask = 0;
    for (uint32_t i = 0; i < p->count; i++)
        mask |= (uint32_t)(p->lanes[i] >= p->count) << i;
    return mask;
}

/* A bit for each lane that is not at the place it had in its operand. */
static uint32_t lanes_moved(const pattern *p)
{
    uint32_t mask = 0;
    for (uint32_t i = 0; i < p->count; i++)
        mask |= (uint32_t)(p->lanes[i] % p->count != i) << i;
    return mask;
}

static uint32_t pick_four(const uint8_t lanes[4])
{
    return PICK(lanes[0] % 4U, lanes[1] % 4U, lanes[2] % 4U, lanes[3] % 4U);
}

/* Whether lane i is `expected`, where a shuffle of one operand may take it from either copy. */
static bool lane_is(const shuffle *h, const pattern *p, uint32_t i, uint32_t expected)
{
    return p->lanes[i] == (h->first == h->second ? expected % p->count : expected);
}

static bool interleaves(const shuffle *h, const pattern *p, bool is_upper)
{
    uint32_t start = is_upper ? p->count / 2 : 0;
    for (uint32_t i = 0; i < p->count; i++)
        if (!lane_is(h, p, i, start + i / 2 + i % 2 * p->count))
            return false;
    return p->count > 0;
}

static match match_interleaving(const shuffle *h)
{
    static const uint16_t opcodes[][2] = {{X64_VPUNPCKLBW, X64_VPUNPCKHBW},
                                          {X64_VPUNPCKLWD, X64_VPUNPCKHWD},
                                          {X64_VPUNPCKLDQ, X64_VPUNPCKHDQ},
                                          {X64_VPUNPCKLQDQ, X64_VPUNPCKHQDQ}};
    const pattern *sizes[] = {&h->bytes, &h->words, &h->doublewords, &h->quadwords};
    for (uint32_t size = 0; size < COUNT_OF(opcodes); size++)
        for (uint32_t half = 0; half < 2; half++)
            if (interleaves(h, sizes[size], half))
                return (match){opcodes[size][half], 0};
    return (match){0};
}

/* Sixteen bytes in a row, from the second operand on into the first. */
static match match_window(const shuffle *h)
{
    uint32_t start = h->bytes.lanes[0] % VECTOR_SIZE;
    for (uint32_t i = 0; i < VECTOR_SIZE; i++)
        if (!lane_is(h, &h->bytes, i, (start + i) ^ VECTOR_SIZE))
            return (match){0};
    return (match){X64_VPALIGNR, start};
}

static match match_two_operands(const shuffle *h)
{
    enum { IN_BOTH_HALVES = 0x11 };
    const pattern *four = &h->doublewords;
    if (four->count && !lanes_moved(four))
        return (match){X64_VPBLENDD, lanes_from_second(four) * IN_BOTH_HALVES};
    if (h->words.count && !lanes_moved(&h->words))
        return (match){X64_VPBLENDW, lanes_from_second(&h->words)};

    match found = match_interleaving(h);
    if (!found.opcode)
        found = match_window(h);
    if (found.opcode || !four->count)
        return found;

    enum { UPPER_TWO = 0xc, FIRST_OF_SECOND = 4, INSERTION_SHIFT = 4 };
    uint32_t taken = lanes_from_second(four);
    if (taken == UPPER_TWO)
        return (match){X64_VSHUFPS, pick_four(four->lanes)};
    /* From memory, VINSERTPS can only take the first lane. */
    if (is_power_of_two(taken) && lanes_moved(four) == taken &&
        four->lanes[lowest_bit(taken)] == FIRST_OF_SECOND)
        return (match){X64_VINSERTPS, lowest_bit(taken) << INSERTION_SHIFT};
    return found;
}

static match match_one_operand(const shuffle *h)
{
    enum { LOWER_WORDS = 0x0f, UPPER_WORDS = 0xf0 };
    if (!lanes_moved(&h->bytes))
        return (match){X64_VMOVUPS, 0};
    if (h->doublewords.count)
        return (match){X64_VPSHUFD, pick_four(h->doublewords.lanes)};

    const pattern *words = &h->words;
    for (uint32_t i = 0; i < words->count; i++)
        if (words->lanes[i] / 4 != i / 4)
            return (match){0};
    if (words->count && !(lanes_moved(words) & UPPER_WORDS))
        return (match){X64_VPSHUFLW, pick_four(words->lanes)};
    if (words->count && !(lanes_moved(words) & LOWER_WORDS))
        return (match){X64_VPSHUFHW, pick_four(words->lanes + 4)};
    return (match){0};
}

static bool select_single_instruction(selector *s, const shuffle *h)
{
    virtual_register first = NO_OPERAND;
    match found = h->first == h->second ? match_one_operand(h) : (match){0};
    if (!found.opcode) {
        found = match_two_operands(h);
        if (!found.opcode || (found.opcode == X64_VINSERTPS && s->vector_type == WEFT_V256))
            return false;
        first = use(s, h->first);
    }
    compute(s, found.opcode, VECTOR_SIZE, s->vector_type, first, use(s, h->second),
            (int32_t)found.immediate);
    return true;
}

/* Takes the bytes of `table` whose indices, less `first`, are below 16. The others give zero. */
static virtual_register look_up(selector *s, value_id table, wide_datum indices, uint32_t first)
{
    for (uint32_t i = 0; i < type_size(s->vector_type); i++) {
        uint32_t index = indices.bytes[i] - first;
        indices.bytes[i] = index < VECTOR_SIZE ? (uint8_t)index : BYTE_OF_ZERO;
    }
    return packed(s, X64_VPSHUFB, use(s, table),
                  wide_constant_register(s, s->vector_type, &indices));
}

void vector_shuffle(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    wide_datum control = constant_wide(s->fn, definition(s, ins->operands[2]));
    uint32_t size = type_size(s->vector_type);
    uint32_t from_second = 0;
    for (uint32_t i = 0; i < size; i++)
        from_second += control.bytes[i] >= VECTOR_SIZE;
    value_id first = ins->operands[from_second == size];
    value_id second = ins->operands[from_second > 0];

    shuffle h = shuffle_new(first, second, control.bytes);
    shuffle swapped = shuffle_swapped(&h);
    bool is_one_pattern =
        memcmp(control.bytes, control.bytes + VECTOR_SIZE, size - VECTOR_SIZE) == 0;
    if (is_one_pattern &&
        (select_single_instruction(s, &h) || select_single_instruction(s, &swapped)))
        return;
    for (uint32_t i = 0; i < size && first == second; i++)
        control.bytes[i] %= VECTOR_SIZE;
    if (first == second || is_zero_vector(s, second)) {
        look_up(s, first, control, 0);
    } else if (is_zero_vector(s, first)) {
        look_up(s, second, control, VECTOR_SIZE);
    } else {
        virtual_register from_first = look_up(s, first, control, 0);
        packed(s, X64_VPOR, from_first, look_up(s, second, control, VECTOR_SIZE));
    }
}

void vector_swizzle(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    const instruction *indices = definition(s, ins->operands[1]);
    if (indices->op == WEFT_OP_CONST) {
        look_up(s, ins->operands[0], constant_wide(s->fn, indices), 0);
        return;
    }
    virtual_register excess = every_lane(s, 1, BYTE_OF_ZERO - VECTOR_SIZE);
    virtual_register control = packed(s, X64_VPADDUSB, use(s, ins->operands[1]), excess);
    packed(s, X64_VPSHUFB, use(s, ins->operands[0]), control);
}

void vector_permute(selector *s, const instruction *ins, const vector_recipe *recipe)
{
    (void)recipe;
    bool is_wide = s->vector_type == WEFT_V256;
    virtual_register first = use(s, ins->operands[is_wide]);
    packed_from(s, is_wide ? X64_VPERMD : X64_VPERMILPS, VECTOR_SIZE, first,
                use_any(s, ins->operands[!is_wide]), 0);
}
