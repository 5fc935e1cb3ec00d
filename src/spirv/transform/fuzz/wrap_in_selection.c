/* wrap-in-selection FIRST LAST WITNESS FRESH: puts the code from the first block to the last inside
 * an `if` that is always taken.
 *
 * A value that is used after the region reaches its uses through a new phi. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/operands.h"
#include "spirv/transform/fuzz/region.h"
#include "spirv/transform/fuzz/values.h"

enum { FIRST, LAST, WITNESS };
enum { ARM = SPIRV_CONDITION_IDS, MERGE, FIRST_PHI, IDS_PER_PHI = 2 };

typedef VECTOR(spirv_id *) use_vector;

typedef struct region {
    fuzz_subject *subject;
    const spirv_structure *structure;
    spirv_block *first;
    spirv_block *last;
    uint32_t *phi_numbers; /* by id, for the values that are used after it; else NO_INDEX */
    index_vector escapees; /* those values */
    use_vector later_uses;
    bool has_stray_use; /* that the region's end does not dominate */
} region;

/* ---- Values that outlive the region ---- */

static bool is_within(const region *r, const spirv_block *block)
{
    return spirv_is_within(r->structure, r->first, r->last, block);
}

static void note_use(region *r, const bitset inside, spirv_id *use, const spirv_block *place)
{
    arena *scratch = &r->subject->editor->scratch;
    if (!bitset_has(inside, *use) || !spirv_is_live(r->structure, place))
        return;
    r->has_stray_use |= !spirv_dominates(r->structure, r->last, place);
    vector_push(scratch, &r->later_uses, use);
    if (r->phi_numbers[*use] == NO_INDEX) {
        r->phi_numbers[*use] = r->escapees.count;
        vector_push(scratch, &r->escapees, *use);
    }
}

static bitset values_inside(const region *r)
{
    const spirv_module *module = r->subject->module;
    bitset inside = bitset_new(&r->subject->editor->scratch, module->bound);
    for_each_block (block, r->first->body.function) {
        const spirv_instruction *each = block == r->first     ? spirv_first_movable(module, block)
                                        : is_within(r, block) ? block->body.first->next
                                                              : NULL;
        for (; each; each = each->next)
            if (each->result)
                bitset_add(inside, each->result);
    }
    return inside;
}

/* A phi uses a value at the end of its parent, and the last block's branch is outside the region.
 */
static void find_escapees(region *r)
{
    const spirv_module *module = r->subject->module;
    arena_reset(&r->subject->editor->scratch);
    r->phi_numbers = arena_unset(&r->subject->editor->scratch, uint32_t, module->bound);
    bitset inside = values_inside(r);
    for_each_block (block, r->first->body.function) {
        for_each_in_list (user, &block->body) {
            for_each_id (id, module, user) {
                bool is_incoming = user->opcode == SpvOpPhi && (id - user->operands) % 2 == 0;
                const spirv_block *place = is_incoming ? spirv_block_of(module, id[1]) : block;
                bool is_at_end = is_incoming || user == spirv_terminator(block);
                if ((place != r->first && !is_within(r, place)) || (place == r->last && is_at_end))
                    note_use(r, inside, id, place);
            }
        }
    }
}

static region region_between(fuzz_subject *subject, spirv_block *first, spirv_block *last)
{
    region r = {subject, spirv_structure_around(subject, first), .first = first, .last = last};
    find_escapees(&r);
    return r;
}

static uint32_t ids_needed(const region *r)
{
    return FIRST_PHI + IDS_PER_PHI * r->escapees.count;
}

/* ---- The step ---- */

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_block *first;
    spirv_block *last;
    if (!spirv_propose_region(subject, random, operands, &first, &last))
        return false;
    spirv_propose_witness(subject, random, spirv_first_movable(subject->module, first), operands);
    region r = region_between(subject, first, last);
    spirv_propose_fresh(subject, operands, ids_needed(&r));
    return true;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_block *first = spirv_step_block(subject, step, FIRST);
    spirv_block *last = spirv_step_block(subject, step, LAST);
    const char *reason = spirv_region_obstacle(subject, first, last);
    if (!reason)
        reason = spirv_depth_obstacle(subject, first);
    if (!reason)
        reason = spirv_witness_obstacle(subject, step.operands[WITNESS],
                                        spirv_first_movable(subject->module, first));
    if (reason)
        return reason;

    region r = region_between(subject, first, last);
    if (r.has_stray_use)
        return "a value would no longer dominate its use beyond a break";
    bitset decorated = spirv_decorated_ids(&subject->editor->scratch, subject->module);
    for (uint32_t i = 0; i < r.escapees.count; i++) {
        spirv_id value = r.escapees.items[i];
        if (bitset_has(decorated, value) ||
            !spirv_has_zero(subject->module, spirv_definition(subject->module, value)->type))
            return "a value that is used later is decorated, or has a type without a plain zero";
    }
    return spirv_fresh_obstacle(subject, step, ids_needed(&r));
}

static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_block *header = spirv_step_block(subject, step, FIRST);
    region r = region_between(subject, header, spirv_step_block(subject, step, LAST));
    spirv_witness witness =
        spirv_witness_at(subject, step.operands[WITNESS], spirv_first_movable(module, header));
    spirv_id fresh = spirv_step_fresh(step);
    for (uint32_t i = 0; i < r.later_uses.count; i++) {
        spirv_id *use = r.later_uses.items[i];
        *use = fresh + FIRST_PHI + IDS_PER_PHI * r.phi_numbers[*use];
    }
    /* The phis are defined before the cuts, which must know the type of a switch's selector. */
    spirv_list phis = {0};
    spirv_id end = r.last == header ? fresh + ARM : r.last->id;
    for (uint32_t i = 0; i < r.escapees.count; i++) {
        spirv_id type = spirv_definition(module, r.escapees.items[i])->type;
        spirv_id result = fresh + FIRST_PHI + IDS_PER_PHI * i;
        spirv_id zero = spirv_zero(module, type, result + 1);
        spirv_append(&phis, SPIRV_NEW(module, SpvOpPhi, type, result, r.escapees.items[i], end,
                                      zero, header->id));
    }

    const spirv_block *merge = spirv_cut(subject, spirv_exit(r.last), fresh + MERGE);
    const spirv_block *arm = spirv_cut(subject, spirv_first_movable(module, header), fresh + ARM);
    while (phis.last)
        spirv_insert_after(merge->body.first, phis.last);
    spirv_id always = spirv_hidden_condition(module, spirv_exit(header), witness, true, fresh);
    spirv_make_selection(module, header, always, arm->id, merge->id, merge);
}

const transformation spirv_step_wrap_in_selection = {
    .name = "wrap-in-selection",
    .operand_count = 4,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
