/* Moves into cells each small array of an invocation's own whose indices are all constants, and
 * reads the tables of constants where it can. Requires a program that is not yet in SSA form. */
#include "spirv/compute/program/program.h"

enum { LARGEST_ARRAY = 512 }; /* in bytes */

typedef struct array {
    bool must_stay;
    uint32_t *cells; /* by word; NO_INDEX for one that is never touched */
} array;

typedef struct promotion {
    program *p;
    number_map numbers; /* of the arrays, by their starts */
    VECTOR(array) arrays;
} promotion;

static bool is_access_to(const node *n, region which)
{
    return (n->op == NODE_LOAD || n->op == NODE_STORE || n->op == NODE_CLEAR) &&
           n->access->span.region == which;
}

/* Of its first part in its variable; NO_INDEX if that is not known, or outside. */
static uint32_t known_offset(const program *p, const node *n)
{
    uint64_t shift = 0;
    for (uint32_t k = 0; k < n->access->index_count; k++) {
        uint64_t index;
        if (!program_is_constant(p, n->operands[1 + k], &index))
            return NO_INDEX;
        shift += index * n->access->strides[k];
    }
    const span *where = &n->access->span;
    return shift + where->end <= where->size ? (uint32_t)shift + where->offset : NO_INDEX;
}

static array *array_of(promotion *pass, const span *where)
{
    arena *memory = pass->p->memory;
    uint32_t *number = number_map_at(memory, &pass->numbers, where->start);
    if (*number == NO_INDEX) {
        *number = pass->arrays.count;
        array made = {where->size > LARGEST_ARRAY, NULL};
        if (!made.must_stay)
            made.cells = arena_unset(memory, uint32_t, where->size / WORD_SIZE);
        vector_push(memory, &pass->arrays, made);
    }
    return &pass->arrays.items[*number];
}

static uint32_t *cell_at(const array *self, const node *n, uint32_t offset, uint32_t part)
{
    return &self->cells[(offset + part * n->access->part_size) / WORD_SIZE];
}

/* An index past an inner array may reach a scalar of another type. */
static void survey_access(promotion *pass, const node *n)
{
    array *self = array_of(pass, &n->access->span);
    uint32_t offset = known_offset(pass->p, n);
    self->must_stay |= offset == NO_INDEX;
    for (uint32_t i = 0; !self->must_stay && i < part_count(n->access); i++) {
        uint32_t *index = cell_at(self, n, offset, i);
        if (*index == NO_INDEX)
            *index = program_cell(pass->p, n->access->type);
        self->must_stay |= pass->p->cells.items[*index].type != n->access->type;
    }
}

static void replace_part(program *p, uint32_t load, uint32_t part, uint32_t index)
{
    node *n = &p->nodes.items[load + 1 + part];
    *n = (node){NODE_GET, n->type, .block = n->block, n->place, .bits = index};
}

/* Says whether it is gone. */
static bool promote_access(promotion *pass, uint32_t index)
{
    program *p = pass->p;
    node n = p->nodes.items[index];
    const array *self = array_of(pass, &n.access->span);
    if (self->must_stay)
        return false;
    if (n.op == NODE_CLEAR) {
        for (uint32_t i = 0; i < n.access->span.size / WORD_SIZE; i++)
            if (self->cells[i] != NO_INDEX)
                program_set(p, self->cells[i],
                            program_constant(p, p->cells.items[self->cells[i]].type, 0));
        return true;
    }
    for (uint32_t i = 0; i < part_count(n.access); i++) {
        uint32_t place = *cell_at(self, &n, known_offset(p, &n), i);
        if (n.op == NODE_STORE)
            program_set(p, place, n.operands[1 + n.access->index_count + i]);
        else
            replace_part(p, index, i, place);
    }
    return true;
}

static bool read_table(program *p, uint32_t index)
{
    node n = p->nodes.items[index];
    uint32_t offset = known_offset(p, &n);
    for (uint32_t i = 0; offset != NO_INDEX && i < part_count(n.access); i++) {
        uint64_t bits = 0;
        memcpy(&bits,
               p->interface->constants.items + n.access->span.start + offset +
                   i * n.access->part_size,
               n.access->part_size);
        uint32_t place = program_cell(p, n.access->type);
        program_set(p, place, program_constant(p, n.access->type, bits));
        replace_part(p, index, i, place);
    }
    return offset != NO_INDEX;
}

static void rewrite_block(promotion *pass)
{
    program *p = pass->p;
    index_vector old = p->blocks.items[p->block].nodes;
    index_vector *kept = &p->blocks.items[p->block].nodes;
    *kept = (index_vector){0};
    for (uint32_t i = 0; i < old.count; i++) {
        const node *n = &p->nodes.items[old.items[i]];
        bool is_gone = is_access_to(n, REGION_PRIVATE)     ? promote_access(pass, old.items[i])
                       : is_access_to(n, REGION_CONSTANTS) ? read_table(p, old.items[i])
                                                           : false;
        if (!is_gone)
            vector_push(p->memory, kept, old.items[i]);
    }
}

void promote_arrays(program *p)
{
    if (p->private_size == 0 && p->interface->constants.count == 0)
        return;
    promotion pass = {.p = p};
    for (block_id id = 0; id < p->blocks.count; id++) {
        const index_vector *nodes = &p->blocks.items[id].nodes;
        for (uint32_t i = 0; i < nodes->count; i++) {
            const node *n = &p->nodes.items[nodes->items[i]];
            if (is_access_to(n, REGION_PRIVATE) && n->op != NODE_CLEAR)
                survey_access(&pass, n);
        }
    }
    for (p->block = 0; p->block < p->blocks.count; p->block++)
        rewrite_block(&pass);
}
