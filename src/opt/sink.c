/* Makes an object where it escapes, if that happens only on rare paths.
 *
 *     %box = allocate                              %box = allocate
 *     store %box+8, %x                             store %box+8, %x
 *     branch %guard, inlined, rare        =>       branch %guard, inlined, rare
 *   rare:                                        rare:
 *     call @f(%box)                                %twin = allocate;  store %twin+8, (load %box+8)
 *                                                  call @f(%twin)
 *
 * That leaves an object which does not escape, for scalarize.c. Every chain of guards ends in such
 * a call, so without this no argument of a guarded call could be replaced.
 *
 * The twin takes over in all blocks that the rare one dominates. Nothing can tell the two apart as
 * long as the original has not escaped before, and no path from there on leads to a use of it.
 *
 * A twin may collect where the front end has not reckoned with that. So none is made while an
 * address within any object is live, nor in a function that boxes references, whose language may
 * have to make its roots known before each allocation. */
#include "ir/alias.h"
#include "opt/escape.h"
#include "opt/passes.h"
#include "opt/surgery.h"
#include "opt/unmade_objects.h"

enum { MOST_TWINS = 4, MOST_STORES = 24, LONGEST_WALK = 256, WALKS_PER_BLOCK = 16 };
#define MOST_SHARE 0.6F /* of the allocation's runs, for all of its twins together */

typedef struct object_use {
    value_id user;
    block_id block;
    block_id source; /* the block that has computed the address which it takes */
    bool escapes;
} object_use;

typedef struct candidate {
    value_id allocation;
    block_id block;
    VECTOR(object_use) uses; /* in reverse postorder */
    block_id twins[MOST_TWINS];
    uint32_t twin_count;
} candidate;

/* Of a value that is an object's address, perhaps as bits and with a constant added. */
typedef struct origin {
    candidate *object;
    block_id block;
} origin;

typedef struct sinker {
    function *fn;
    analysis facts;
    VECTOR(candidate *) candidates;
    uint32_t *used_in;   /* by block: the latest walk for whose object it has a use */
    uint32_t *seen_in;   /* by block: the latest walk that has come to it */
    bool *takes_address; /* by block: it uses one from `ref_bits` that another block has computed */
    uint32_t walk;
    int64_t budget;
} sinker;

/* ---- Uses ---- */

static bool derives_address(const function *fn, const instruction *ins)
{
    return ins->op == WEFT_OP_REF_BITS ||
           (ins->op == WEFT_OP_ADD && is_scalar_constant(instruction_at(fn, ins->operands[1])));
}

/* A twin repeats every store, even one that is never reached because it would be out of bounds. */
static bool fills_field(const function *fn, const instruction *store)
{
    const instruction *size =
        instruction_at(fn, instruction_at(fn, store->operands[0])->operands[2]);
    return store->offset >= (int32_t)sizeof(uint64_t) &&
           (uint64_t)store->immediate + size_of_access(fn, store) <= constant_bits(size) &&
           !is_vector_type(type_of(fn, store->operands[1]));
}

/* Only the accesses that take the object itself are followed. */
static bool keeps_local(const function *fn, const instruction *user, uint32_t place, bool is_bare)
{
    if (op_is(user->op, IS_LOAD | IS_STORE))
        return place == 0 && is_bare && (op_is(user->op, IS_LOAD) || fills_field(fn, user));
    return user->op == WEFT_OP_WRITE_BARRIER ? place == 1 : place == 0 && derives_address(fn, user);
}

static void survey(sinker *s, origin *origins, block_id id, value_id value)
{
    const function *fn = s->fn;
    const instruction *ins = instruction_at(fn, value);
    value_span operands = operands_of(fn, ins);
    for (uint32_t place = 0; place < operands.count; place++) {
        origin used = origins[operands.items[place]];
        if (!used.object)
            continue;
        bool is_bare = operands.items[place] == used.object->allocation;
        object_use use = {value, id, is_bare ? id : used.block,
                          !keeps_local(fn, ins, place, is_bare)};
        vector_push(fn->memory, &used.object->uses, use);
        if (!use.escapes && derives_address(fn, ins))
            origins[value] = (origin){used.object, id};
    }
    if (is_small_allocation(fn, ins) && s->candidates.count < MOST_UNMADE_OBJECTS) {
        candidate *object =
            arena_copy(fn->memory, &(candidate){value, .block = id}, sizeof *object);
        origins[value] = (origin){object, id};
        vector_push(fn->memory, &s->candidates, object);
    }
}

/* `sources` has for each value that may be such an address its block, counted from 1. */
static void follow_addresses(sinker *s, block_id *sources, block_id id, value_id value)
{
    const function *fn = s->fn;
    const instruction *ins = instruction_at(fn, value);
    value_span operands = operands_of(fn, ins);
    bool has_address = false;
    for (uint32_t place = 0; place < operands.count; place++) {
        block_id source = sources[operands.items[place]];
        has_address |= source != 0;
        s->takes_address[id] |= source && source != id + 1;
        if (source && ins->op == WEFT_OP_JUMP)
            sources[pool_items(fn, block_at(fn, block_edges(fn, id)->target)->parameters)[place]] =
                source;
    }
    if (ins->op == WEFT_OP_REF_BITS ||
        (has_address && op_is(ins->op, IS_PURE) && type_of(fn, value) == WEFT_I64))
        sources[value] = id + 1;
}

/* ---- Places for twins ---- */

/* The one that takes over in this block, or NO_BLOCK. */
static block_id twin_above(const sinker *s, const candidate *object, block_id id)
{
    for (uint32_t i = 0; i < object->twin_count; i++)
        if (dominates(&s->facts.dominators, object->twins[i], id))
            return object->twins[i];
    return NO_BLOCK;
}

/* An exception that has not been taken yet may not outlive a collection. */
static bool is_handler(const sinker *s, block_id id)
{
    for_each_neighbour (predecessor, s->facts.flow.predecessors, id)
        if (block_terminator(s->fn, predecessor)->op == WEFT_OP_CATCH &&
            block_edges(s->fn, predecessor)[1].target == id)
            return true;
    return false;
}

/* Whether a path from the twin's block can come back to it, or to a use of the original, without
 * passing the allocation; or to the use of an address from before. When in doubt, it can. */
static bool meets_original(sinker *s, const candidate *object, block_id twin)
{
    const dominator_tree *dominators = &s->facts.dominators;
    s->walk++;
    for (uint32_t i = 0; i < object->uses.count; i++)
        s->used_in[object->uses.items[i].block] = s->walk;
    block_id pending[LONGEST_WALK] = {twin};
    for (uint32_t next = 0, count = 1; next < count; next++) {
        if (s->takes_address[pending[next]])
            return true;
        for_each_neighbour (id, s->facts.flow.successors, pending[next]) {
            if (--s->budget < 0 || id == twin || count == LONGEST_WALK)
                return true;
            if (s->seen_in[id] == s->walk || id == object->block ||
                !dominates(dominators, object->block, id))
                continue;
            if (s->used_in[id] == s->walk && !dominates(dominators, twin, id))
                return true;
            s->seen_in[id] = s->walk;
            pending[count++] = id;
        }
    }
    return false;
}

static bool place_twins(sinker *s, candidate *object)
{
    float spare = MOST_SHARE * block_at(s->fn, object->block)->frequency;
    for (uint32_t i = 0; i < object->uses.count; i++) {
        object_use use = object->uses.items[i];
        if (!use.escapes || twin_above(s, object, use.block) != NO_BLOCK)
            continue;
        spare -= block_at(s->fn, use.block)->frequency;
        if (spare < 0 || use.block == object->block || object->twin_count == MOST_TWINS)
            return false;
        object->twins[object->twin_count++] = use.block;
    }

    uint32_t store_count = 0;
    for (uint32_t i = 0; i < object->uses.count; i++) {
        object_use use = object->uses.items[i];
        block_id twin = twin_above(s, object, use.block);
        if (twin != twin_above(s, object, use.source))
            return false;
        store_count += twin == NO_BLOCK && op_is(instruction_at(s->fn, use.user)->op, IS_STORE);
    }
    for (uint32_t i = 0; i < object->twin_count; i++)
        if (meets_original(s, object, object->twins[i]) || is_handler(s, object->twins[i]))
            return false;
    return object->twin_count > 0 && store_count <= MOST_STORES;
}

/* ---- Making them ---- */

/* The twin is young, so this needs no barrier. */
static void copy_field(weft_builder *b, instruction store, value_id twin)
{
    static const uint16_t loads[] = {[WEFT_OP_STORE] = WEFT_OP_LOAD,
                                     [WEFT_OP_STORE8] = WEFT_OP_LOAD8_U,
                                     [WEFT_OP_STORE16] = WEFT_OP_LOAD16_U,
                                     [WEFT_OP_STORE32] = WEFT_OP_LOAD32_U};
    store.access &= WEFT_ALIAS_MASK | WEFT_INVARIANT;
    value_id content =
        build_instruction(b, instruction_new(loads[store.op], type_of(b->fn, store.operands[1]),
                                             store.access, store.operands[0], 0, store.immediate));
    build_instruction(b, with_operands(&store, twin, content, store.immediate));
}

static void make_twin(const sinker *s, weft_builder *b, const candidate *object, block_id id)
{
    function *fn = s->fn;
    b->position = fn->positions.items[object->allocation];
    block_id rest = reopen_block(b, id);
    value_id twin = build_instruction(b, *instruction_at(fn, object->allocation));
    for (uint32_t i = 0; i < object->uses.count; i++) {
        object_use use = object->uses.items[i];
        block_id above = twin_above(s, object, use.block);
        const instruction *user = instruction_at(fn, use.user);
        if (above == NO_BLOCK && op_is(user->op, IS_STORE))
            copy_field(b, *user, twin);
        if (above != id)
            continue;
        value_span operands = operands_of(fn, user);
        for (uint32_t k = 0; k < operands.count; k++)
            if (operands.items[k] == object->allocation)
                ((value_id *)operands.items)[k] = twin;
    }
    build_jump(b, rest, NULL);
}

function *allow_sinking(function *fn)
{
    fn->sinks_allocations = !(fn->declaration->flags & WEFT_FUNCTION_BOXES_REFERENCES);
    return fn;
}

void sink_allocations(function *fn)
{
    sinker s = {
        .fn = fn,
        .facts = *known_facts(fn),
        .used_in = arena_zeroed(fn->memory, uint32_t, fn->blocks.count),
        .seen_in = arena_zeroed(fn->memory, uint32_t, fn->blocks.count),
        .takes_address = arena_zeroed(fn->memory, bool, fn->blocks.count),
        .budget = LONGEST_WALK + (int64_t)WALKS_PER_BLOCK * fn->blocks.count,
    };
    origin *origins = arena_zeroed(fn->memory, origin, fn->code.count);
    block_id *sources = arena_zeroed(fn->memory, block_id, fn->code.count);
    for (uint32_t i = 0; i < s.facts.order.count; i++) {
        block_id id = s.facts.order.reverse_postorder[i];
        for_each_instruction (value, fn, id) {
            survey(&s, origins, id, value);
            follow_addresses(&s, sources, id, value);
        }
    }

    for (uint32_t i = 0; i < s.candidates.count; i++)
        if (!place_twins(&s, s.candidates.items[i]))
            s.candidates.items[i]->twin_count = 0;
    weft_builder *b = NULL;
    for (uint32_t i = 0; i < s.candidates.count; i++) {
        for (uint32_t k = 0; k < s.candidates.items[i]->twin_count; k++) {
            b = b ? b : builder_resume(fn);
            make_twin(&s, b, s.candidates.items[i], s.candidates.items[i]->twins[k]);
        }
    }
}
