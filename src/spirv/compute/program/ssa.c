/* Turns cells into values and phis, by dominance frontiers (Cytron and others, 1991), and folds
 * what becomes constant.
 *
 * The core does the same for its variables, but too late: whether a variable is the same in all
 * lanes depends on which of its values is meant. */
#include "spirv/compute/program/program.h"

/* Many cells that meet at a block with many predecessors would need the product for inputs. Past
 * this budget a cell stays one, and is taken to vary. */
enum { INPUTS_PER_NODE = 4, SPARE_INPUTS = 20000 };

typedef struct overwritten {
    uint32_t cell;
    scalar_id contents;
    block_id block;
} overwritten;

typedef struct construction {
    program *p;
    adjacency frontiers;
    adjacency sets;       /* by cell: the blocks */
    block_id *last_reads; /* by cell: one more than the last block that gets it; or 0 */
    block_id *horizons;   /* by block: the first block that can be reached from it */
    uint64_t inputs_left;

    scalar_id *contents; /* by cell, where the walk has come to */
    VECTOR(overwritten) log;
    scalar_id *replacements; /* by node */
    uint32_t node_count;
} construction;

static adjacency find_frontiers(const program *p)
{
    pair_vector pairs = {0};
    block_id *last_joins = arena_unset(p->memory, block_id, p->blocks.count);
    for (block_id join = 0; join < p->blocks.count; join++) {
        const index_vector *predecessors = &p->blocks.items[join].predecessors;
        for (uint32_t i = 0; i < predecessors->count; i++) {
            for (block_id id = predecessors->items[i];
                 id != p->dominators.parent[join] && last_joins[id] != join;
                 id = p->dominators.parent[id]) {
                last_joins[id] = join;
                vector_push(p->memory, &pairs, (index_pair){id, join});
            }
        }
    }
    return adjacency_from_pairs(p->memory, p->blocks.count, &pairs);
}

static void survey_cells(construction *c)
{
    const program *p = c->p;
    pair_vector sets = {0};
    c->last_reads = arena_zeroed(p->memory, block_id, p->cells.count);
    c->horizons = arena_array(p->memory, block_id, p->blocks.count);
    for (block_id id = 0; id < p->blocks.count; id++) {
        const block *self = &p->blocks.items[id];
        block_id around = self->loop == id ? self->outer : self->loop;
        c->horizons[id] = around == NO_INDEX ? id : c->horizons[around];
        for (uint32_t i = 0; i < self->nodes.count; i++) {
            const node *n = &p->nodes.items[self->nodes.items[i]];
            if (n->op == NODE_GET)
                c->last_reads[n->bits] = id + 1;
            if (n->op == NODE_SET)
                vector_push(p->memory, &sets, (index_pair){(uint32_t)n->bits, id});
        }
    }
    c->sets = adjacency_from_pairs(p->memory, p->cells.count, &sets);
}

static void add_phi(construction *c, uint32_t index, block_id join)
{
    program *p = c->p;
    uint32_t count = p->blocks.items[join].predecessors.count;
    p->block = join;
    node *phi = node_of(
        p, program_add(p, (node){NODE_PHI, (uint8_t)p->cells.items[index].type, .bits = index}));
    phi->operand_count = count;
    phi->operands = arena_array(p->memory, scalar_id, count);
}

/* Adds the blocks that need a phi for the cell to `joins`. Gives the number of inputs that those
 * have, or stops at one that is past the budget. */
static uint64_t find_joins(const construction *c, uint32_t index, uint32_t *last_cells,
                           index_vector *joins)
{
    uint32_t set_count = adjacency_count(c->sets, index);
    uint64_t inputs = 0;
    for (uint32_t i = 0; i < set_count + joins->count && inputs <= c->inputs_left; i++) {
        block_id id =
            i < set_count ? adjacency_list(c->sets, index)[i] : joins->items[i - set_count];
        for_each_neighbour (join, c->frontiers, id) {
            if (last_cells[join] == index || c->horizons[join] >= c->last_reads[index])
                continue;
            last_cells[join] = index;
            inputs += c->p->blocks.items[join].predecessors.count;
            vector_push(c->p->memory, joins, join);
        }
    }
    return inputs;
}

static void place_phis(construction *c)
{
    program *p = c->p;
    uint32_t *last_cells = arena_unset(p->memory, uint32_t, p->blocks.count);
    index_vector joins = {0};
    for (uint32_t index = 0; index < p->cells.count; index++) {
        joins.count = 0;
        uint64_t inputs = c->last_reads[index] ? find_joins(c, index, last_cells, &joins) : 0;
        if (inputs > c->inputs_left) {
            p->has_staying_cells = p->cells.items[index].stays = true;
            c->inputs_left = 0;
            continue;
        }
        c->inputs_left -= inputs;
        for (uint32_t i = 0; i < joins.count; i++)
            add_phi(c, index, joins.items[i]);
    }
}

/* ---- Renaming ---- */

static scalar_id contents_of(construction *c, uint64_t index)
{
    scalar_id x = c->contents[index];
    return x.id ? x : program_constant(c->p, c->p->cells.items[index].type, 0);
}

static void overwrite(construction *c, uint64_t index, scalar_id x, block_id id)
{
    vector_push(c->p->memory, &c->log, (overwritten){(uint32_t)index, c->contents[index], id});
    c->contents[index] = x;
}

static scalar_id replaced(const construction *c, scalar_id x)
{
    return x.id < c->node_count && c->replacements[x.id].id ? c->replacements[x.id] : x;
}

/* Says whether the node stays. */
static bool rename_node(construction *c, uint32_t index)
{
    node n = c->p->nodes.items[index];
    for (uint32_t k = 0; k < n.operand_count; k++)
        n.operands[k] = replaced(c, n.operands[k]);
    if ((n.op == NODE_GET || n.op == NODE_SET) && c->p->cells.items[n.bits].stays)
        return true;
    if (n.op == NODE_SET) {
        overwrite(c, n.bits, n.operands[0], n.block);
        return false;
    }
    c->replacements[index] = n.op == NODE_GET ? contents_of(c, n.bits) : program_fold(c->p, &n);
    c->p->nodes.items[index] = n;
    return !c->replacements[index].id;
}

static void rename_block(construction *c, block_id id)
{
    program *p = c->p;
    block *self = &p->blocks.items[id];
    while (c->log.count && !dominates(&p->dominators, vector_last(&c->log).block, id)) {
        overwritten last = vector_pop(&c->log);
        c->contents[last.cell] = last.contents;
    }
    for (uint32_t i = 0; i < self->phis.count; i++)
        overwrite(c, p->nodes.items[self->phis.items[i]].bits, (scalar_id){self->phis.items[i]},
                  id);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->nodes.count; i++)
        if (rename_node(c, self->nodes.items[i]))
            self->nodes.items[kept++] = self->nodes.items[i];
    self->nodes.count = kept;
    self->selector = replaced(c, self->selector);

    for (uint32_t k = 0; k < self->edges.count; k++) {
        edge out = self->edges.items[k];
        const index_vector *phis = &p->blocks.items[out.target].phis;
        for (uint32_t i = 0; i < phis->count; i++) {
            scalar_id input = contents_of(c, p->nodes.items[phis->items[i]].bits);
            p->nodes.items[phis->items[i]].operands[out.input] = input;
        }
    }
}

void build_ssa(program *p)
{
    construction c = {p, .frontiers = find_frontiers(p)};
    c.inputs_left = (uint64_t)p->nodes.count * INPUTS_PER_NODE + SPARE_INPUTS;
    survey_cells(&c);
    place_phis(&c);

    c.contents = arena_zeroed(p->memory, scalar_id, p->cells.count);
    c.node_count = p->nodes.count;
    c.replacements = arena_zeroed(p->memory, scalar_id, c.node_count);
    block_id *preorder = arena_array(p->memory, block_id, p->blocks.count);
    for (block_id id = 0; id < p->blocks.count; id++)
        preorder[p->dominators.enter[id]] = id;
    for (uint32_t i = 0; i < p->blocks.count; i++)
        rename_block(&c, preorder[i]);
}
