/* The values of nodes, in the form in which each user wants them, and the choice of who builds a
 * node.
 *
 * Blocks that are skipped for want of lanes, and barriers, make ways into a block that pass none of
 * its dominators. So a value travels from its block to any other in cells. */
#include "spirv/compute/emit/emitter.h"

enum { FIXED = FIXED_CLASS | WEFT_INVARIANT | WEFT_MOVABLE };

static bool is_truth(const emitter *e, scalar_id x)
{
    return shape_of(e->how, x).most <= 1;
}

bool is_held_as_mask(const emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    if (!is_varying(e->how, x) || !is_truth(e, x))
        return false;
    if (n->op == WEFT_OP_AND || n->op == WEFT_OP_OR || n->op == WEFT_OP_XOR)
        return is_truth(e, n->operands[0]) && is_truth(e, n->operands[1]);
    return is_comparison(n->op) || n->op == WEFT_OP_SELECT || n->op == NODE_PHI ||
           n->op == NODE_KEPT || n->op == NODE_ACTIVE;
}

/* ---- Cells ---- */

static bool is_pair(const emitter *e, scalar_id x)
{
    return is_varying(e->how, x) && is_wide(node_of(e->p, x)->type);
}

uint32_t cells_for(emitter *e, scalar_id x)
{
    uint32_t first = cell_new(e, is_varying(e->how, x) ? WEFT_V256 : node_of(e->p, x)->type);
    if (is_pair(e, x))
        cell_new(e, WEFT_V256);
    return first;
}

held cells_get(emitter *e, uint32_t first, scalar_id x)
{
    held contents = {.low = cell_get(e, first)};
    if (is_pair(e, x))
        contents.high = cell_get(e, first + 1);
    return contents;
}

void cells_set(emitter *e, uint32_t first, held contents)
{
    cell_set(e, first, contents.low);
    if (contents.high.id)
        cell_set(e, first + 1, contents.high);
}

void define_node(emitter *e, scalar_id x, held contents)
{
    e->values[x.id] = contents;
    if (!node_of(e->p, x)->is_shared)
        return;
    if (e->value_cells[x.id] == NO_INDEX)
        e->value_cells[x.id] = cells_for(e, x);
    cells_set(e, e->value_cells[x.id], contents);
}

/* ---- Reading ---- */

static weft_value floating_value(emitter *e, const node *n)
{
    if (n->op == NODE_CONSTANT)
        return weft_constant(e->b, n->type, n->bits);
    if (n->op == NODE_INVOCATION)
        return first_invocation(e);
    if (n->op == NODE_FIELD)
        return load_field(e, n->type, (int32_t)n->bits, FIXED);
    weft_value bytes = view_field(e, scalar_of(e, n->operands[0]), offsetof(buffer_view, bytes));
    return load_part(e, n->access, with_constant(e, WEFT_OP_ADD, bytes, n->access->span.offset), 0);
}

static held contents_of(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    if (is_floating(n))
        return (held){.low = floating_value(e, n)};
    return n->block == e->block ? e->values[x.id] : cells_get(e, e->value_cells[x.id], x);
}

weft_value scalar_of(emitter *e, scalar_id x)
{
    assert(!is_varying(e->how, x));
    return contents_of(e, x).low;
}

held vector_of(emitter *e, scalar_id x)
{
    held contents = contents_of(e, x);
    if (is_held_as_mask(e, x))
        return (held){.low = with_constant(e, WEFT_OP_I32X4_SHR_U, contents.low, 31)};
    if (is_varying(e->how, x))
        return contents;
    contents = splat(e, contents.low);
    if (!is_uniform(e->how, x))
        contents.low = binary(e, WEFT_OP_I32X4_ADD, contents.low,
                              vector_constant(e, shape_of(e->how, x).steps));
    return contents;
}

weft_value mask_of(emitter *e, scalar_id x)
{
    if (is_held_as_mask(e, x))
        return contents_of(e, x).low;
    if (is_truth(e, x))
        return unary(e, WEFT_OP_I32X4_NEG, vector_of(e, x).low);
    return binary(e, WEFT_OP_I32X4_NE, vector_of(e, x).low, word_in_all(e, 0));
}

held held_like(emitter *e, scalar_id x, scalar_id like)
{
    if (!is_varying(e->how, like))
        return contents_of(e, x);
    return is_held_as_mask(e, like) ? (held){.low = mask_of(e, x)} : vector_of(e, x);
}

/* ---- Building ---- */

static weft_value apply_to_scalars(emitter *e, const node *n)
{
    weft_value x[3] = {0};
    for (uint32_t k = 0; k < n->operand_count; k++)
        x[k] = scalar_of(e, n->operands[k]);
    return n->operand_count == 1   ? unary(e, n->op, x[0])
           : n->operand_count == 2 ? binary(e, n->op, x[0], x[1])
                                   : weft_ternary(e->b, n->op, x[0], x[1], x[2]);
}

static held kept_value(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    held latest = held_like(e, n->operands[0], x);
    if (!is_kept_apart(e->how, n))
        return latest;
    return blended(e, e->mask, latest, cells_get(e, e->value_cells[x.id], x));
}

static held staying_contents(emitter *e, uint64_t index)
{
    weft_type type = e->p->cells.items[index].type;
    bool has_two = e->how->width > 1 && is_wide(type);
    if (e->staying_cells[index] == NO_INDEX) {
        e->staying_cells[index] = cell_new(e, e->how->width > 1 ? WEFT_V256 : type);
        if (has_two)
            cell_new(e, WEFT_V256);
    }
    weft_value low = cell_get(e, e->staying_cells[index]);
    return (held){low, has_two ? cell_get(e, e->staying_cells[index] + 1) : (weft_value){0}};
}

static void set_staying(emitter *e, const node *n)
{
    held old = staying_contents(e, n->bits);
    cells_set(e, e->staying_cells[n->bits],
              e->how->width > 1 ? blended(e, e->mask, vector_of(e, n->operands[0]), old)
                                : contents_of(e, n->operands[0]));
}

static held shuffled_lanes(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    if (is_uniform(e->how, n->operands[0]))
        return contents_of(e, n->operands[0]);
    held source = vector_of(e, n->operands[0]);
    weft_value lanes = vector_of(e, n->operands[1]).low;
    held result = {0};
    if (source.high.id) {
        weft_value low = binary(e, WEFT_OP_I32X4_PERMUTE, word_of(e, source, false), lanes);
        result =
            from_words(e, low, binary(e, WEFT_OP_I32X4_PERMUTE, word_of(e, source, true), lanes));
    } else {
        result.low = binary(e, WEFT_OP_I32X4_PERMUTE, source.low, lanes);
    }
    return is_varying(e->how, x) ? result : (held){.low = lane_of(e, result, n->type, 0)};
}

static held value_of(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    switch (n->op) {
    case NODE_GET:
        return staying_contents(e, n->bits);
    case NODE_KEPT:
        return kept_value(e, x);
    case NODE_CALL:
        return emit_library_call(e, x);
    case NODE_ATOMIC:
        return emit_atomic(e, n);
    case NODE_ACTIVE:
        return (held){.low = e->mask};
    case NODE_BALLOT:
        return (held){
            .low = lane_set(e, binary(e, WEFT_OP_V128_AND, mask_of(e, n->operands[0]), e->mask))};
    case NODE_SHUFFLE:
        return shuffled_lanes(e, x);
    default:
        return is_varying(e->how, x) ? apply_in_lanes(e, x) : (held){.low = apply_to_scalars(e, n)};
    }
}

void emit_node(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    weft_set_position(e->b, n->place);
    switch (n->op) {
    case NODE_PART: /* its load has defined it */
        break;
    case NODE_SET:
        set_staying(e, n);
        break;
    case NODE_LOAD:
        emit_load(e, x);
        break;
    case NODE_STORE:
        emit_store(e, n);
        break;
    case NODE_CLEAR:
        emit_clear(e, n);
        break;
    case NODE_FENCE:
        weft_atomic(e->b, WEFT_OP_FENCE, WEFT_I32, NULL, WEFT_ALIAS_ANY);
        break;
    case NODE_MEETING:
        stop_if(e, retired_lanes(e), weft_i32(e->b, (int32_t)STOP_AT_SUBGROUP_OPERATION));
        break;
    case NODE_CHECK:
        emit_check(e, n);
        break;
    default:
        define_node(e, x, value_of(e, x));
    }
}
