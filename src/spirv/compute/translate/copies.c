/* Finds the variables that are only a copy of an array, made to be indexed.
 *
 * GLSL passes arrays by value, so `at(tile, i)` loads all of `tile`, stores it in a variable, and
 * passes that. If the rest of the block reads the variable for the last time before anything can
 * write the original, the variable stands for the original, and nothing is copied. A call may lie
 * in between if its callee is quiet: it writes only variables of its own, and waits for nobody. */
#include "spirv/compute/translate/translator.h"

#include "spirv/operands.h"

enum { LONGEST_LIFE = 1024 }; /* of a copy, in instructions, which keeps the search linear */
enum { ANYTHING = NO_INDEX };

static bool is_local(const translator *t, spirv_id variable)
{
    return variable && spirv_definition(t->module, variable)->list->block;
}

/* The local variable that it writes; or 0 for nothing, or ANYTHING. Calls are left to the caller.
 */
static spirv_id written_by(const translator *t, const spirv_instruction *instruction)
{
    spirv_family family = spirv_family_of(instruction->opcode);
    if (family == SPIRV_FAMILY_ATOMIC || family == SPIRV_FAMILY_BARRIER ||
        family == SPIRV_FAMILY_NON_UNIFORM || instruction->opcode == SpvOpImageWrite)
        return ANYTHING;
    if (instruction->opcode == SpvOpExtInst && !spirv_is_debug_info(t->module, instruction)) {
        uint32_t which = instruction->operands[1];
        return which == GLSLstd450Modf || which == GLSLstd450Frexp ? ANYTHING : 0;
    }
    if (instruction->opcode != SpvOpStore && instruction->opcode != SpvOpCopyMemory)
        return 0;
    spirv_id root = t->ids[instruction->operands[0]].root;
    return is_local(t, root) ? root : ANYTHING;
}

typedef struct copy_search {
    uint32_t *use_counts; /* by id; a variable's includes those of the pointers into it */
    bitset is_noisy;      /* by function: not quiet */
    index_vector noisy;
    pair_vector callers;
} copy_search;

static void count_uses(translator *t, copy_search *search, const spirv_instruction *user)
{
    spirv_id function = user->list->function->header.first->result;
    if (written_by(t, user) == ANYTHING && bitset_insert(search->is_noisy, function))
        vector_push(t->memory, &search->noisy, function);
    if (user->opcode == SpvOpFunctionCall)
        vector_push(t->memory, &search->callers, (index_pair){user->operands[0], function});
    if (!spirv_is_debug_info(t->module, user))
        for_each_id (id, t->module, user)
            search->use_counts[t->ids[*id].root ? t->ids[*id].root : *id]++;
}

static void spread_noise(translator *t, copy_search *search)
{
    adjacency callers =
        adjacency_from_pairs(t->memory, t->module->definitions.count, &search->callers);
    for (uint32_t i = 0; i < search->noisy.count; i++)
        for_each_neighbour (caller, callers, search->noisy.items[i])
            if (bitset_insert(search->is_noisy, caller))
                vector_push(t->memory, &search->noisy, caller);
}

static bool is_read_in_time(const translator *t, const copy_search *search,
                            const spirv_instruction *store, spirv_id original)
{
    spirv_id copy = store->operands[0];
    uint32_t left = search->use_counts[copy] - 1;
    const spirv_instruction *each = store->next;
    for (uint32_t i = 0; each && left > 0 && i < LONGEST_LIFE; each = each->next, i++) {
        spirv_id written = written_by(t, each);
        bool is_call = each->opcode == SpvOpFunctionCall;
        if (written == ANYTHING || (written && (written == copy || written == original)) ||
            (is_call && bitset_has(search->is_noisy, each->operands[0])))
            return false;
        bool reads = each->opcode == SpvOpLoad || each->opcode == SpvOpAccessChain ||
                     each->opcode == SpvOpInBoundsAccessChain;
        for (uint32_t k = 0; k < (is_call ? each->count : reads); k++)
            left -= t->ids[each->operands[k]].root == copy;
    }
    return left == 0;
}

static void consider(translator *t, const copy_search *search, const spirv_instruction *store)
{
    const spirv_instruction *load = store->previous;
    while (spirv_is_line(load))
        load = load->previous;
    if (store->opcode != SpvOpStore || load->opcode != SpvOpLoad || load->count > 1 ||
        load->result != store->operands[1] || search->use_counts[load->result] > 1)
        return;
    spirv_id copy = store->operands[0];
    spirv_id original = t->ids[load->operands[0]].root;
    const data_type *type = t->ids[load->type].type;
    if (t->ids[copy].root == copy && is_local(t, copy) && type && type->has_array &&
        copy != original && !t->ids[original].is_elided &&
        is_read_in_time(t, search, store, original))
        t->ids[copy].is_elided = t->ids[load->result].is_elided = true;
}

void find_needless_copies(translator *t)
{
    uint32_t id_count = t->module->definitions.count;
    copy_search search = {arena_zeroed(t->memory, uint32_t, id_count),
                          .is_noisy = bitset_new(t->memory, id_count)};
    for (uint32_t i = 0; i < t->routines.count; i++)
        for (uint32_t k = 0; k < t->routines.items[i]->blocks.count; k++)
            for_each_in_list (each, &t->routines.items[i]->blocks.items[k]->body)
                count_uses(t, &search, each);
    spread_noise(t, &search);
    for (uint32_t i = 0; i < t->routines.count; i++)
        for (uint32_t k = 0; k < t->routines.items[i]->blocks.count; k++)
            for_each_in_list (each, &t->routines.items[i]->blocks.items[k]->body)
                if (each->previous)
                    consider(t, &search, each);
}

bool translate_needless_copy(translator *t)
{
    if (t->opcode != SpvOpStore || !t->ids[literal(t, 0)].is_elided)
        return t->ids[t->at->result].is_elided;
    const spirv_instruction *load = spirv_definition(t->module, literal(t, 1));
    t->activation->values[t->ids[literal(t, 0)].local] = *value_named(t, load->operands[0]);
    return true;
}
