/* Loads. In lanes, a load gives a vector for each word of its span, which is then cut into parts.
 *
 * The usual way reads for every lane, active or not, and may read on past the span, so it is taken
 * only if all of that is within the buffer. Else the active lanes are served one by one. */
#include "spirv/compute/emit/emitter.h"

enum { ROW_SIZE = MOST_WORDS * WORD_SIZE };

static weft_op load_of(uint32_t size)
{
    return size == 1 ? WEFT_OP_LOAD8_U : size == 2 ? WEFT_OP_LOAD16_U : WEFT_OP_LOAD;
}

weft_value load_part(emitter *e, const access *what, weft_value address, uint32_t index)
{
    return weft_load(e->b, load_of(what->part_size), what->type, address,
                     (int32_t)(index * what->part_size), what->alias);
}

/* The parts follow their load. */
static scalar_id part_of(scalar_id load, uint32_t index)
{
    return (scalar_id){load.id + 1 + index};
}

static void load_scalars(emitter *e, scalar_id x, const destination *at)
{
    uint32_t count = part_count(at->what);
    weft_value parts[MOST_WORDS];
    weft_value is_outside = scalar_is_outside(e, at, 0);
    if (e->is_full)
        weft_trap_if(e->b, is_outside, site_of(at).code);
    guard usual =
        guard_begin(e, e->is_full ? weft_i32(e->b, 0) : is_outside, at->what->type, count);
    weft_value address = scalar_address(e, at);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = load_part(e, at->what, address, i);
    if (guard_otherwise(e, &usual, parts)) {
        retire(e, site_of(at), lane_set(e, e->mask));
        for (uint32_t i = 0; i < count; i++)
            parts[i] = weft_constant(e->b, at->what->type, 0);
        guard_end(e, &usual, parts);
    }
    for (uint32_t i = 0; i < count; i++)
        define_node(e, part_of(x, i), (held){.low = parts[i]});
}

/* ---- Words ---- */

/* In each half, between a vector for each of four lanes and a vector for each of four words. */
void transpose_words(emitter *e, weft_value rows[MOST_WORDS])
{
    held first = from_words(e, rows[0], rows[1]);
    held second = from_words(e, rows[2], rows[3]);
    rows[0] = shuffled(e, first.low, second.low, 0x0145);
    rows[1] = shuffled(e, first.low, second.low, 0x2367);
    rows[2] = shuffled(e, first.high, second.high, 0x0145);
    rows[3] = shuffled(e, first.high, second.high, 0x2367);
}

/* Each lane reads for itself. */
static uint32_t reach_apart(const access *what)
{
    return word_count(what) > 1 ? ROW_SIZE : what->span.length;
}

static void load_apart(emitter *e, const access *what, const weft_value addresses[LANES],
                       weft_value *words)
{
    weft_value each[LANES];
    bool has_rows = word_count(what) > 1;
    for (uint32_t lane = 0; lane < LANES; lane++)
        each[lane] = weft_load(e->b, load_of(what->span.length), has_rows ? WEFT_V128 : WEFT_I32,
                               addresses[lane], 0, what->alias);
    if (!has_rows) {
        words[0] = from_lanes(e, each).low;
        return;
    }
    for (uint32_t i = 0; i < MOST_WORDS; i++)
        words[i] = binary(e, WEFT_OP_V256_JOIN, each[i], each[MOST_WORDS + i]);
    transpose_words(e, words);
}

static bool fits_one_vector(const destination *at)
{
    uint32_t all = at->what->span.length;
    for (uint32_t lane = 0; lane < LANES; lane++)
        all |= at->offsets[lane];
    return all % WORD_SIZE == 0 && farthest_offset(at) + at->what->span.length <= VECTOR_SIZE;
}

static guard load_stepped(emitter *e, const destination *at, weft_value *words)
{
    const access *what = at->what;
    uint32_t length = what->span.length;
    bool is_dense = length <= WORD_SIZE && has_even_steps(at, length);
    uint32_t reach = is_dense              ? LANES * length
                     : fits_one_vector(at) ? VECTOR_SIZE
                                           : farthest_offset(at) + reach_apart(what);
    guard usual = guard_begin(e, scalar_is_outside(e, at, reach), WEFT_V256, word_count(what));
    weft_value address = scalar_address(e, at);
    if (is_dense) {
        words[0] = weft_load(e->b, load_of(length), WEFT_V256, address, 0, what->alias);
    } else if (fits_one_vector(at)) {
        weft_value all = weft_load(e->b, WEFT_OP_LOAD, WEFT_V256, address, 0, what->alias);
        for (uint32_t i = 0; i < word_count(what); i++) {
            uint32_t order[LANES];
            for (uint32_t lane = 0; lane < LANES; lane++)
                order[lane] = at->offsets[lane] / WORD_SIZE + i;
            words[i] = binary(e, WEFT_OP_I32X4_PERMUTE, all, vector_constant(e, order));
        }
    } else {
        weft_value addresses[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++)
            addresses[lane] = with_constant(e, WEFT_OP_ADD, address, at->offsets[lane]);
        load_apart(e, what, addresses, words);
    }
    return usual;
}

static guard load_own(emitter *e, const destination *at, weft_value *words)
{
    guard usual = guard_begin(e, scalar_is_outside(e, at, 0), WEFT_V256, word_count(at->what));
    weft_value address = scalar_address(e, at);
    for (uint32_t i = 0; i < word_count(at->what); i++)
        words[i] = weft_load(e->b, WEFT_OP_LOAD, WEFT_V256, address, (int32_t)i * VECTOR_SIZE,
                             at->what->alias);
    return usual;
}

/* A lane that is not active reads the variable's first element. */
static guard load_scattered(emitter *e, const destination *at, weft_value *words)
{
    const access *what = at->what;
    bool is_private = what->span.region == REGION_PRIVATE;
    bool is_gathered = is_private || word_count(what) == 1;
    weft_value shifts = lane_shifts(e, at);
    if (!is_always_inside(e, at))
        shifts = binary(e, WEFT_OP_V128_AND, shifts, e->mask);
    guard usual = guard_begin(e, any_is_outside(e, at, shifts, is_gathered ? WORD_SIZE : ROW_SIZE),
                              WEFT_V256, word_count(what));
    weft_value start = with_constant(e, WEFT_OP_ADD, variable_address(e, at),
                                     (uint64_t)what->span.offset * (is_private ? LANES : 1));
    if (!is_gathered) {
        weft_value addresses[LANES];
        for (uint32_t lane = 0; lane < LANES; lane++)
            addresses[lane] = lane_address(e, start, shifts, lane);
        load_apart(e, what, addresses, words);
        return usual;
    }
    if (is_private)
        shifts = private_shifts(e, shifts);
    for (uint32_t i = 0; i < word_count(what); i++)
        words[i] = weft_gather(e->b, with_constant(e, WEFT_OP_ADD, start, i * VECTOR_SIZE), shifts,
                               word_in_all(e, UINT32_MAX), what->alias);
    if (what->span.length < WORD_SIZE)
        words[0] = binary(e, WEFT_OP_V128_AND, words[0],
                          word_in_all(e, (1U << 8 * what->span.length) - 1));
    return usual;
}

static void load_lane_by_lane(emitter *e, const destination *at, weft_value *words)
{
    access_lane_by_lane(e, at, at->what->span.length);
    for (uint32_t i = 0; i < word_count(at->what); i++)
        words[i] = load_field(e, WEFT_V256, FIELD(words) + (int32_t)i * VECTOR_SIZE, LANES_CLASS);
}

static held part_from_words(emitter *e, const access *what, const weft_value *words, uint32_t index)
{
    uint32_t start = index * what->part_size;
    uint32_t end = start + what->part_size;
    weft_value word = words[start / WORD_SIZE];
    if (what->part_size > WORD_SIZE)
        return from_words(e, word, words[start / WORD_SIZE + 1]);
    if (start % WORD_SIZE)
        word = with_constant(e, WEFT_OP_I32X4_SHR_U, word, 8 * (start % WORD_SIZE));
    if (end % WORD_SIZE && end < what->span.length)
        word = binary(e, WEFT_OP_V128_AND, word, word_in_all(e, (1U << 8 * what->part_size) - 1));
    return (held){.low = word};
}

void emit_load(emitter *e, scalar_id x)
{
    destination at = destination_of(e, node_of(e->p, x));
    if (!is_varying(e->how, x)) {
        load_scalars(e, x, &at);
        return;
    }
    weft_value words[MOST_WORDS] = {0};
    guard usual = at.spread == SPREAD_UNIFORM   ? load_own(e, &at, words)
                  : at.spread == SPREAD_STEPPED ? load_stepped(e, &at, words)
                                                : load_scattered(e, &at, words);
    if (guard_otherwise(e, &usual, words)) {
        load_lane_by_lane(e, &at, words);
        guard_end(e, &usual, words);
    }
    for (uint32_t i = 0; i < part_count(at.what); i++)
        if (node_of(e->p, part_of(x, i))->is_used)
            define_node(e, part_of(x, i), part_from_words(e, at.what, words, i));
}
