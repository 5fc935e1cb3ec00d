/* Concatenation, and reading what it made.
 *
 * A string that is built piece by piece costs time and memory in proportion to its length, at
 * whichever end it grows and however often it is read meanwhile. Two things see to that.
 *
 * A rope counts the short pieces along each of its edges, and when there are many, gathers them
 * into one leaf. So nodes never outweigh the units by much.
 *
 * Flattening puts the units in a buffer: a string that no script sees, whose units are the part in
 * use and whose hash is the room behind them. A rope that is mostly the contents of a buffer is
 * flattened into the room around those. A string of modest length that gains many pieces at its end
 * is flattened unasked, and the next pieces go straight into that room. */

#include "js/values/vm.h"

enum {
    MIN_ROPE_LENGTH = 24,   /* below this, a copy is no larger than a reference */
    MAX_JOINED_LENGTH = 96, /* the same for several pieces, which would take several nodes */
    MAX_PIECE_LENGTH = 48,
    MAX_PIECES = 63, /* which is also the mask of a count */
    MAX_RECOPIED_LENGTH = 1024,
    MAX_BUFFERED_LENGTH = 1 << 18,
};

/* Where a rope's flags count the pieces of that edge. */
typedef enum edge { LEFT_EDGE = 4, RIGHT_EDGE = 10 } edge;

static inline void copy_units(const js_string *target, uint32_t offset, const js_string *source)
{
    bool wide = js_string_is_wide(target);
    uint32_t length = js_string_length(source);
    if (wide == js_string_is_wide(source))
        js_copy_bytes((uint8_t *)target->narrow + ((size_t)offset << wide), source->narrow,
                      (size_t)length << wide);
    else
        for (uint32_t i = 0; i < length; i++)
            ((uint16_t *)target->wide)[offset + i] = source->narrow[i];
}

static bool leans_left(const js_string *rope)
{
    return js_string_length(rope->left) >= js_string_length(rope->right);
}

/* Copies all but the leaf `skipped`, which is NULL or the main one. Recurses only into the shorter
 * side, so no deeper than the logarithm of the length. */
static void copy_rope(const js_string *target, uint32_t offset, const js_string *rope,
                      const js_string *skipped)
{
    while (!rope->narrow) {
        uint32_t middle = offset + js_string_length(rope->left);
        if (leans_left(rope)) {
            copy_rope(target, middle, rope->right, NULL);
            rope = rope->left;
        } else {
            copy_rope(target, offset, rope->left, NULL);
            rope = rope->right;
            offset = middle;
        }
    }
    if (rope != skipped)
        copy_units(target, offset, rope);
}

/* ---- Flattening ---- */

/* The leaf to which the longer sides lead, and how many units of the rope lie around it. */
typedef struct main_leaf {
    const js_string *leaf;
    js_string *buffer; /* that holds it, or NULL */
    uint32_t before;
    uint32_t after;
} main_leaf;

static inline main_leaf find_main_leaf(const js_string *rope)
{
    main_leaf found = {.leaf = rope};
    while (!found.leaf->narrow) {
        bool is_left = leans_left(found.leaf);
        found.before += is_left ? 0 : js_string_length(found.leaf->left);
        found.leaf = is_left ? found.leaf->left : found.leaf->right;
    }
    found.after = js_string_length(rope) - found.before - js_string_length(found.leaf);
    if (found.leaf->owner && found.leaf->owner->cell.flags & JS_STRING_BUFFER)
        found.buffer = found.leaf->owner;
    return found;
}

static size_t units_between(const uint8_t *start, const js_string *string)
{
    return (size_t)(string->narrow - start) >> js_string_is_wide(string);
}

static size_t room_before(const js_string *buffer)
{
    return units_between((const uint8_t *)buffer + JS_FLAT_HEADER_SIZE, buffer);
}

static inline bool has_room_around(const main_leaf *found, bool wide)
{
    const js_string *buffer = found->buffer;
    if (!buffer || js_string_is_wide(buffer) != wide)
        return false;
    size_t start = units_between(buffer->narrow, found->leaf);
    bool is_last = start + js_string_length(found->leaf) == js_string_length(buffer);
    return (found->before == 0 || (start == 0 && found->before <= room_before(buffer))) &&
           (found->after == 0 || (is_last && found->after <= buffer->hash));
}

/* Takes that many more units into use. */
static void extend(js_string *buffer, uint32_t before, uint32_t after)
{
    buffer->narrow -= (size_t)before << js_string_is_wide(buffer);
    buffer->cell.length += before + after;
    buffer->hash -= after;
}

/* One that grows out of another has room at each end where that has been wanted. */
static js_string *buffer_new(js_vm *vm, const js_string *rope, const main_leaf *found)
{
    uint32_t length = js_string_length(rope);
    uint32_t before = 0;
    uint32_t after = 0;
    if (found->buffer && js_string_length(found->leaf) > length / 2) {
        uint32_t room = MIN(length, JS_MAX_STRING_LENGTH - length) / 2;
        before = found->before || room_before(found->buffer) ? room : 0;
        after = found->after || found->buffer->hash ? room : 0;
    }
    js_string *buffer = js_flat_new(vm, before + length + after, js_string_is_wide(rope));
    buffer->cell.flags |= JS_STRING_BUFFER;
    buffer->cell.length = length;
    buffer->narrow += (size_t)before << js_string_is_wide(rope);
    buffer->hash = after;
    return buffer;
}

void js_flatten_rope(js_vm *vm, js_string *rope)
{
    bool wide = js_string_is_wide(rope);
    main_leaf found = find_main_leaf(rope);
    js_string flat = {.cell = rope->cell};
    flat.cell.flags &= JS_STRING_WIDE;
    if (has_room_around(&found, wide)) {
        flat.owner = found.buffer;
        flat.narrow = found.leaf->narrow - ((size_t)found.before << wide);
        extend(found.buffer, found.before, found.after);
        copy_rope(&flat, 0, rope, found.leaf);
    } else {
        flat.owner = buffer_new(vm, rope, &found);
        flat.narrow = flat.owner->narrow;
        copy_rope(&flat, 0, rope, NULL);
    }
    flat.cell.state = rope->cell.state; /* a collection may have marked it since */
    *rope = flat;
    js_note_store(vm, rope);
}

/* ---- Concatenating ---- */

static uint32_t pieces_along(const js_string *string, edge side)
{
    return string->narrow ? 0 : (uint32_t)string->cell.flags >> side & MAX_PIECES;
}

/* Only the string that has filled a buffer may outgrow it, and only once. Otherwise many strings
 * with one long beginning would each copy that. */
static bool is_cheap_to_flatten(const js_string *rope, const js_string *beginning)
{
    js_string *buffer = beginning->narrow ? find_main_leaf(beginning).buffer : NULL;
    if (!buffer || buffer->cell.flags & JS_STRING_OUTGROWN || buffer->hash >= MAX_PIECE_LENGTH ||
        js_string_length(beginning) != js_string_length(buffer) ||
        js_string_length(rope) > MAX_BUFFERED_LENGTH)
        return js_string_length(beginning) <= MAX_RECOPIED_LENGTH;
    buffer->cell.flags |= JS_STRING_OUTGROWN;
    return true;
}

static __attribute__((noinline)) void gather_pieces(js_vm *vm, js_string *rope, edge side)
{
    js_string *rest = rope;
    do
        rest = side == RIGHT_EDGE ? rest->left : rest->right;
    while (pieces_along(rest, side) > 0);
    if (side == RIGHT_EDGE && is_cheap_to_flatten(rope, rest)) {
        js_flatten_rope(vm, rope);
        return;
    }
    uint32_t kept = js_string_length(rest);
    js_string *leaf = js_flat_new(vm, js_string_length(rope) - kept, js_string_is_wide(rope));
    if (side == RIGHT_EDGE)
        for (const js_string *node = rope; node != rest; node = node->left)
            copy_rope(leaf, js_string_length(node->left) - kept, node->right, NULL);
    else
        for (const js_string *node = rope; node != rest; node = node->right)
            copy_rope(leaf, js_string_length(rope) - js_string_length(node), node->left, NULL);
    rope->left = side == RIGHT_EDGE ? rest : leaf;
    rope->right = side == RIGHT_EDGE ? leaf : rest;
}

static inline void count_piece(js_vm *vm, js_string *rope, const js_string *rest, edge side)
{
    uint32_t count = pieces_along(rest, side) + 1;
    if (UNLIKELY(count > MAX_PIECES))
        gather_pieces(vm, rope, side);
    else
        rope->cell.flags |= (uint16_t)(count << side);
}

/* Makes `whole` flat, if there is room behind `left`. */
static inline bool append_in_place(js_string *whole, const js_string *left, const js_string *right)
{
    main_leaf found = find_main_leaf(left);
    found.after = js_string_length(right);
    if (!right->narrow || !has_room_around(&found, js_string_is_wide(whole)))
        return false;
    whole->owner = found.buffer;
    whole->narrow = left->narrow;
    extend(found.buffer, 0, found.after);
    copy_units(whole, js_string_length(left), right);
    return true;
}

js_string *js_concatenate(js_vm *vm, js_string *left, js_string *right)
{
    if (js_string_length(left) == 0)
        return right;
    if (js_string_length(right) == 0)
        return left;
    uint32_t length = js_string_length(left) + js_string_length(right);
    bool wide = js_string_is_wide(left) || js_string_is_wide(right);
    if (length < MIN_ROPE_LENGTH) {
        js_string *flat = js_flat_new(vm, length, wide);
        copy_units(flat, 0, left);
        copy_units(flat, js_string_length(left), right);
        return flat;
    }
    js_check_string_length(vm, length);
    js_string *rope = js_take_cell(vm, JS_KIND_STRING, sizeof *rope);
    rope->cell.flags = wide ? JS_STRING_WIDE : 0;
    rope->cell.length = length;
    if (left->narrow && js_string_length(right) <= MAX_PIECE_LENGTH &&
        append_in_place(rope, left, right))
        return rope;
    rope->left = left;
    rope->right = right;
    if (js_string_length(right) <= MAX_PIECE_LENGTH)
        count_piece(vm, rope, left, RIGHT_EDGE);
    else if (js_string_length(left) <= MAX_PIECE_LENGTH)
        count_piece(vm, rope, right, LEFT_EDGE);
    return rope;
}

js_string *js_concatenate_four(js_vm *vm, js_string *a, js_string *b, js_string *c, js_string *d)
{
    js_string *const pieces[] = {a, b, c, d};
    size_t length = 0;
    bool wide = false;
    for (uint32_t i = 0; i < COUNT_OF(pieces); i++) {
        length += js_string_length(pieces[i]);
        wide |= js_string_is_wide(pieces[i]);
    }
    if (length > MAX_JOINED_LENGTH && js_string_length(a) >= length - MAX_JOINED_LENGTH &&
        js_string_length(a) > 0)
        return js_concatenate(vm, a, js_concatenate_four(vm, vm->empty_string, b, c, d));
    if (length > MAX_JOINED_LENGTH || length < 2)
        return js_concatenate(vm, js_concatenate(vm, a, b), js_concatenate(vm, c, d));
    js_string *flat = js_flat_new(vm, length, wide);
    for (uint32_t i = 0, offset = 0; i < COUNT_OF(pieces); offset += js_string_length(pieces[i++]))
        if (pieces[i]->narrow)
            copy_units(flat, offset, pieces[i]);
        else
            copy_rope(flat, offset, pieces[i], NULL);
    return flat;
}
