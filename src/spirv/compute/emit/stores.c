/* Stores. In lanes, the parts are first put together into a vector for each word of the span.
 *
 * A lane that is not active changes nothing. Where several store to one place, the last wins, as it
 * would one at a time. Once a lane has retired, a buffer is written only lane by lane. */
#include "spirv/compute/emit/emitter.h"

enum { LARGEST_INLINE_CLEARING = 16 * VECTOR_SIZE };

static weft_op store_of(uint32_t size)
{
    return size == 1 ? WEFT_OP_STORE8 : size == 2 ? WEFT_OP_STORE16 : WEFT_OP_STORE;
}

static const scalar_id *parts_of(const destination *at)
{
    return at->n->operands + 1 + at->what->index_count;
}

static void put_words_together(emitter *e, const destination *at, weft_value *words)
{
    uint32_t size = at->what->part_size;
    for (uint32_t i = 0; i < part_count(at->what); i++) {
        held part = vector_of(e, parts_of(at)[i]);
        weft_value *word = &words[i * size / WORD_SIZE];
        if (part.high.id) {
            word[0] = word_of(e, part, false);
            word[1] = word_of(e, part, true);
        } else if (i * size % WORD_SIZE) {
            *word =
                binary(e, WEFT_OP_V128_OR, *word,
                       with_constant(e, WEFT_OP_I32X4_SHL, part.low, 8 * (i * size % WORD_SIZE)));
        } else {
            *word = part.low;
        }
    }
}

static guard guard_store(emitter *e, const destination *at, weft_value fails)
{
    if (at->what->span.region == REGION_BUFFER)
        fails = binary(e, WEFT_OP_OR, fails, retired_lanes(e));
    return guard_begin(e, fails, WEFT_V256, 0);
}

/* Of every lane, active or not. */
static bool has_all_lanes(const emitter *e)
{
    return e->is_full && e->interface->invocation_count % LANES == 0;
}

static weft_value lacks_lanes(emitter *e)
{
    return with_constant(e, WEFT_OP_XOR, lane_set(e, e->mask), ALL_LANES);
}

/* ---- To one place ---- */

static void store_parts(emitter *e, const destination *at)
{
    weft_value address = scalar_address(e, at);
    for (uint32_t i = 0; i < part_count(at->what); i++)
        weft_store(e->b, store_of(at->what->part_size), address, (int32_t)(i * at->what->part_size),
                   scalar_of(e, parts_of(at)[i]), at->what->alias);
}

static bool has_uniform_parts(const emitter *e, const destination *at)
{
    for (uint32_t i = 0; i < part_count(at->what); i++)
        if (!is_uniform(e->how, parts_of(at)[i]))
            return false;
    return true;
}

static void store_word(emitter *e, const access *what, weft_value address, weft_value words,
                       uint32_t index, uint32_t lane)
{
    weft_store(e->b, store_of(what->span.length), address, (int32_t)index * WORD_SIZE,
               lane_of(e, (held){.low = words}, WEFT_I32, lane), what->alias);
}

static guard store_last(emitter *e, const destination *at, const weft_value *words)
{
    guard usual = guard_store(e, at, scalar_is_outside(e, at, 0));
    if (has_uniform_parts(e, at)) {
        store_parts(e, at);
        return usual;
    }
    weft_value address = scalar_address(e, at);
    for (uint32_t i = 0; i < word_count(at->what); i++)
        store_word(e, at->what, address, from_last_active(e, words[i]), i, 0);
    return usual;
}

/* ---- To neighbours ---- */

/* No other thread can see this memory. */
static void store_blended(emitter *e, const access *what, weft_value address, weft_value word)
{
    if (!has_all_lanes(e)) {
        weft_value old = weft_load(e->b, WEFT_OP_LOAD, WEFT_V256, address, 0, what->alias);
        word = weft_ternary(e->b, WEFT_OP_I32X4_BLEND, word, old, e->mask);
    }
    weft_store(e->b, WEFT_OP_STORE, address, 0, word, what->alias);
}

static guard store_own(emitter *e, const destination *at, const weft_value *words)
{
    guard usual = guard_store(e, at, scalar_is_outside(e, at, 0));
    weft_value address = scalar_address(e, at);
    for (uint32_t i = 0; i < word_count(at->what); i++)
        store_blended(e, at->what, with_constant(e, WEFT_OP_ADD, address, i * VECTOR_SIZE),
                      words[i]);
    return usual;
}

/* Some processors are slow at a masked store, even with a full mask. */
static guard store_dense_words(emitter *e, const destination *at, weft_value word)
{
    guard usual = guard_store(e, at, scalar_is_outside(e, at, 0));
    weft_value address = scalar_address(e, at);
    if (at->what->span.region != REGION_BUFFER || has_all_lanes(e)) {
        store_blended(e, at->what, address, word);
        return usual;
    }
    weft_block masked = weft_block_new(e->b, NULL, 0);
    weft_block done = weft_block_new(e->b, NULL, 0);
    leave_if(e, lacks_lanes(e), masked, 0.25F);
    weft_store(e->b, WEFT_OP_STORE, address, 0, word, at->what->alias);
    weft_jump(e->b, done, NULL);
    weft_begin(e->b, masked);
    weft_store_masked(e->b, address, word, e->mask, at->what->alias);
    weft_jump(e->b, done, NULL);
    weft_begin(e->b, done);
    return usual;
}

/* ---- To a place for each lane ---- */

static void store_apart(emitter *e, const access *what, const weft_value addresses[LANES],
                        const weft_value *words)
{
    weft_value rows[MOST_WORDS];
    bool has_rows = word_count(what) == MOST_WORDS;
    memcpy(rows, words, sizeof rows);
    if (has_rows)
        transpose_words(e, rows);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (has_rows)
            weft_store(e->b, WEFT_OP_STORE, addresses[lane], 0,
                       half_of(e, rows[lane % MOST_WORDS], lane), what->alias);
        for (uint32_t i = 0; !has_rows && i < word_count(what); i++)
            store_word(e, what, addresses[lane], words[i], i, lane);
    }
}

static guard store_stepped(emitter *e, const destination *at, const weft_value *words)
{
    uint32_t length = at->what->span.length;
    bool is_dense = length <= WORD_SIZE && has_even_steps(at, length);
    if (is_dense && length == WORD_SIZE)
        return store_dense_words(e, at, words[0]);
    weft_value fails = scalar_is_outside(e, at, 0);
    if (!has_all_lanes(e))
        fails = binary(e, WEFT_OP_OR, fails, lacks_lanes(e));
    guard usual = guard_store(e, at, fails);
    weft_value address = scalar_address(e, at);
    if (is_dense) {
        weft_store(e->b, store_of(length), address, 0, words[0], at->what->alias);
        return usual;
    }
    weft_value addresses[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        addresses[lane] = with_constant(e, WEFT_OP_ADD, address, at->offsets[lane]);
    store_apart(e, at->what, addresses, words);
    return usual;
}

/* A lane that is not active does what the last active one does. */
static guard store_scattered(emitter *e, const destination *at, const weft_value *given)
{
    const access *what = at->what;
    bool is_private = what->span.region == REGION_PRIVATE;
    weft_value shifts = lane_shifts(e, at);
    guard usual =
        guard_store(e, at, any_is_outside(e, at, binary(e, WEFT_OP_V128_AND, shifts, e->mask), 0));
    if (is_private)
        shifts = private_shifts(e, shifts);
    weft_value words[MOST_WORDS];
    memcpy(words, given, sizeof words);
    if (!has_all_lanes(e)) {
        weft_value own = lane_numbers_times(e, 1);
        weft_value order =
            weft_ternary(e->b, WEFT_OP_I32X4_BLEND, own, from_last_active(e, own), e->mask);
        shifts = binary(e, WEFT_OP_I32X4_PERMUTE, shifts, order);
        for (uint32_t i = 0; i < word_count(what); i++)
            words[i] = binary(e, WEFT_OP_I32X4_PERMUTE, words[i], order);
    }
    weft_value start = with_constant(e, WEFT_OP_ADD, variable_address(e, at),
                                     (uint64_t)what->span.offset * (is_private ? LANES : 1));
    weft_value addresses[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++)
        addresses[lane] = lane_address(e, start, shifts, lane);
    if (!is_private)
        store_apart(e, what, addresses, words);
    for (uint32_t i = 0; is_private && i < word_count(what) * LANES; i++)
        store_word(e, what, addresses[i % LANES], words[i / LANES], i / LANES * LANES, i % LANES);
    return usual;
}

static void store_lane_by_lane(emitter *e, const destination *at, const weft_value *words)
{
    for (uint32_t i = 0; i < word_count(at->what); i++)
        store_field(e, FIELD(words) + (int32_t)i * VECTOR_SIZE, words[i], LANES_CLASS);
    access_lane_by_lane(e, at, at->what->span.length);
}

void emit_store(emitter *e, const node *n)
{
    destination at = destination_of(e, n);
    bool is_own = e->how->width > 1 && at.what->span.region == REGION_PRIVATE;
    if (at.spread == SPREAD_UNIFORM && !is_own && e->is_full && has_uniform_parts(e, &at)) {
        weft_trap_if(e->b, scalar_is_outside(e, &at, 0), site_of(&at).code);
        store_parts(e, &at);
        return;
    }
    weft_value words[MOST_WORDS] = {0};
    put_words_together(e, &at, words);
    guard usual = at.spread == SPREAD_VARYING   ? store_scattered(e, &at, words)
                  : at.spread == SPREAD_STEPPED ? store_stepped(e, &at, words)
                  : is_own                      ? store_own(e, &at, words)
                                                : store_last(e, &at, words);
    if (guard_otherwise(e, &usual, NULL)) {
        store_lane_by_lane(e, &at, words);
        guard_end(e, &usual, NULL);
    }
}

/* In every lane: those that are not active have not begun the variable's function, or have left it.
 * Sizes are rounded up to eight bytes when they are reserved. */
void emit_clear(emitter *e, const node *n)
{
    uint64_t size = align_up(n->access->span.size, sizeof(uint64_t)) * e->how->width;
    weft_value start = variable_address(e, &(destination){n, .what = n->access});
    if (size > LARGEST_INLINE_CLEARING) {
        const weft_value arguments[] = {start, weft_i32(e->b, 0), weft_i64(e->b, (int64_t)size)};
        call_c(e, (c_callee){"memset", (weft_c_function *)memset, WEFT_I64}, n->access->alias,
               arguments, COUNT_OF(arguments));
        return;
    }
    uint32_t step = e->how->width > 1 ? VECTOR_SIZE : VECTOR_SIZE / 2;
    for (uint32_t done = 0; done < size; done += step) {
        weft_type type = size - done < step    ? WEFT_I64
                         : step == VECTOR_SIZE ? WEFT_V256
                                               : WEFT_V128;
        weft_store(e->b, WEFT_OP_STORE, start, (int32_t)done, weft_constant(e->b, type, 0),
                   n->access->alias);
    }
}
