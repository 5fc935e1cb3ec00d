/* outline-function FIRST LAST FRESH: moves a region into a new function, and calls that.
 *
 * The region keeps its ids. Values from outside, the imports, become parameters; but a shader may
 * pass no access chain, so the new function makes such a chain again from its operands. Values that
 * are used afterwards, the exports, are returned, in a struct if there are several. */
#include "spirv/transform/fuzz/steps.h"

#include "spirv/operands.h"
#include "spirv/transform/calls.h"
#include "spirv/transform/fuzz/builder.h"
#include "spirv/transform/fuzz/region.h"

enum { FIRST, LAST };
enum { ENTRY, TAIL, FUNCTION, SIGNATURE, RESULT_TYPE, PACKED, CALL, FIRST_CROSSING };
enum { LONGEST_CHAIN = 8 };

/* The values that cross the region's border in one direction, and their uses on the other side. */
typedef struct crossings {
    index_vector values;
    number_map numbers; /* by id: the place in `values` */
    VECTOR(spirv_id *) uses;
} crossings;

typedef struct outline {
    fuzz_subject *subject;
    spirv_block *first;
    spirv_block *last;
    VECTOR(spirv_block *) blocks; /* within the region, so without the first */
    bitset is_inside;             /* by id */
    crossings imports;
    crossings exports;
    const char *obstacle;
} outline;

/* ---- What crosses the border ---- */

static void add_value(outline *o, crossings *side, spirv_id id)
{
    arena *scratch = &o->subject->editor->scratch;
    uint32_t *number = number_map_at(scratch, &side->numbers, id);
    if (*number == NO_INDEX) {
        *number = side->values.count;
        vector_push(scratch, &side->values, id);
    }
}

static bool can_pass(const spirv_editor *editor, const spirv_instruction *value)
{
    const spirv_module *module = editor->module;
    const spirv_instruction *pointee = spirv_pointee_of(module, value->result);
    if (!pointee || spirv_is_marked(editor, value->result))
        return spirv_is_plain_value(editor, value->result);
    if (!editor->is_structured)
        return spirv_declares(module, SpvCapabilityAddresses);
    return (value->opcode == SpvOpVariable || value->opcode == SpvOpFunctionParameter) &&
           spirv_type_of(module, value->result)->operands[0] == SpvStorageClassFunction &&
           spirv_is_plain_type(editor, pointee->result);
}

static bool is_local(const spirv_instruction *value)
{
    return value->list->function && value->opcode != SpvOpFunction;
}

/* A chain comes after its operands. */
static void import(outline *o, spirv_id id, uint32_t depth)
{
    const spirv_editor *editor = o->subject->editor;
    const spirv_instruction *value = spirv_definition(editor->module, id);
    if (!is_local(value) || number_map_get(&o->imports.numbers, id) != NO_INDEX)
        return;
    if (spirv_is_access_chain(value) && !spirv_is_marked(editor, id) && depth < LONGEST_CHAIN) {
        for (uint32_t i = 0; i < value->count; i++)
            import(o, value->operands[i], depth + 1);
    } else if (spirv_is_access_chain(value) || !can_pass(editor, value)) {
        o->obstacle = "the region uses a value that cannot be passed";
    }
    add_value(o, &o->imports, id);
}

/* Only phis may know a block on the other side: the cuts will give them new parents. */
static void look_at(outline *o, const spirv_instruction *user, bool is_inside)
{
    const spirv_module *module = o->subject->module;
    arena *scratch = &o->subject->editor->scratch;
    if (is_inside && spirv_is_return(user))
        o->obstacle = "the region returns";
    if (is_inside && spirv_is_debug_info(module, user))
        o->obstacle = "the region holds debug information";
    for_each_id (id, module, user) {
        const spirv_instruction *used = spirv_definition(module, *id);
        if (!is_local(used) || bitset_has(o->is_inside, *id) == is_inside)
            continue;
        if (used->opcode == SpvOpLabel) {
            if (user->opcode != SpvOpPhi || *id != (is_inside ? o->first : o->last)->id)
                o->obstacle = "a branch enters or leaves the region midway";
        } else if (is_inside) {
            import(o, *id, 0);
            vector_push(scratch, &o->imports.uses, id);
        } else {
            if (!spirv_is_plain_value(o->subject->editor, *id) ||
                spirv_liveness_obstacle(o->subject, user->list->block) ||
                spirv_liveness_obstacle(o->subject, used->list->block))
                o->obstacle = "a value that is used later cannot be returned";
            add_value(o, &o->exports, *id);
            vector_push(scratch, &o->exports.uses, id);
        }
    }
}

static void mark_inside(outline *o, const spirv_instruction *instruction, bool is_inside)
{
    if (is_inside && instruction->result)
        bitset_add(o->is_inside, instruction->result);
}

static void walk(outline *o, void (*visit)(outline *, const spirv_instruction *, bool is_inside))
{
    const spirv_structure *structure = spirv_structure_around(o->subject, o->first);
    const spirv_instruction *start = spirv_first_movable(o->subject->module, o->first);
    const spirv_instruction *end = spirv_exit(o->last);
    for_each_block (block, o->first->body.function) {
        bool is_inside = spirv_is_within(structure, o->first, o->last, block);
        for_each_in_list (instruction, &block->body) {
            is_inside = (is_inside || instruction == start) && instruction != end;
            visit(o, instruction, is_inside);
        }
    }
}

static outline survey(fuzz_subject *subject, spirv_block *first, spirv_block *last)
{
    arena *scratch = &subject->editor->scratch;
    arena_reset(scratch);
    outline o = {subject, first, last, .is_inside = bitset_new(scratch, subject->module->bound)};
    walk(&o, mark_inside);
    walk(&o, look_at);
    if (MAX(o.imports.values.count, o.exports.values.count) > SPIRV_MOST_PARAMETERS)
        o.obstacle = "over 255 values would be passed or returned";
    for_each_block (block, first->body.function)
        if (bitset_has(o.is_inside, block->id))
            vector_push(scratch, &o.blocks, block);
    return o;
}

static uint32_t ids_needed(const outline *o)
{
    return FIRST_CROSSING + o->imports.values.count + o->exports.values.count;
}

static bool propose(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    spirv_block *first;
    spirv_block *last;
    if (!spirv_propose_region(subject, random, operands, &first, &last))
        return false;
    outline o = survey(subject, first, last);
    spirv_propose_fresh(subject, operands, ids_needed(&o));
    return !o.obstacle;
}

static const char *obstacle(fuzz_subject *subject, fuzz_step step)
{
    spirv_block *first = spirv_step_block(subject, step, FIRST);
    spirv_block *last = spirv_step_block(subject, step, LAST);
    const char *reason = spirv_region_obstacle(subject, first, last);
    if (reason)
        return reason;
    outline o = survey(subject, first, last);
    return o.obstacle ? o.obstacle : spirv_fresh_obstacle(subject, step, ids_needed(&o));
}

/* ---- The effect ---- */

static spirv_id renamed(const crossings *side, spirv_id id, spirv_id first_id)
{
    uint32_t number = number_map_get(&side->numbers, id);
    return number == NO_INDEX ? id : first_id + number;
}

static void rename_uses(const crossings *side, spirv_id first_id)
{
    for (uint32_t i = 0; i < side->uses.count; i++)
        *side->uses.items[i] = renamed(side, *side->uses.items[i], first_id);
}

static spirv_id result_type(const outline *o, spirv_id fresh)
{
    spirv_module *module = o->subject->module;
    const index_vector *exports = &o->exports.values;
    spirv_id types[SPIRV_MOST_PARAMETERS];
    for (uint32_t i = 0; i < exports->count; i++)
        types[i] = spirv_definition(module, exports->items[i])->type;
    if (exports->count == 1)
        return types[0];
    return spirv_build_global(&(spirv_builder){module, NULL, fresh},
                              exports->count ? SpvOpTypeStruct : SpvOpTypeVoid, 0, types,
                              exports->count);
}

static spirv_function *add_function(spirv_module *module, spirv_id type, spirv_id id)
{
    spirv_function *function = arena_zeroed(module->memory, spirv_function, 1);
    function->header.function = function->footer.function = function;
    spirv_append(&function->header, SPIRV_NEW(module, SpvOpFunction, type, id, 0, 0));
    spirv_append(&function->footer, spirv_instruction_new(module, SpvOpFunctionEnd, 0, 0, NULL, 0));
    vector_push(module->memory, &module->functions, function);
    return function;
}

/* Defines the imports before `start`, or as parameters, which `call` is made to pass. */
static void define_imports(const outline *o, spirv_function *function, spirv_instruction *start,
                           spirv_instruction *call, spirv_id first_id)
{
    spirv_module *module = o->subject->module;
    for (uint32_t i = 0; i < o->imports.values.count; i++) {
        const spirv_instruction *value = spirv_definition(module, o->imports.values.items[i]);
        if (!spirv_is_access_chain(value)) {
            spirv_append(&function->header,
                         spirv_instruction_new(module, SpvOpFunctionParameter, value->type,
                                               first_id + i, NULL, 0));
            spirv_add_operand(module, call, value->result);
            continue;
        }
        spirv_instruction *chain = spirv_instruction_new(
            module, value->opcode, value->type, first_id + i, value->operands, value->count);
        for (uint32_t j = 0; j < chain->count; j++)
            chain->operands[j] = renamed(&o->imports, chain->operands[j], first_id);
        spirv_insert_before(start, chain);
    }
    rename_uses(&o->imports, first_id);
}

static void define_exports(const outline *o, spirv_instruction *call, spirv_id first_id)
{
    spirv_module *module = o->subject->module;
    spirv_builder builder = {module, call->next, first_id};
    for (uint32_t i = 0; i < o->exports.values.count; i++) {
        spirv_id type = spirv_definition(module, o->exports.values.items[i])->type;
        if (o->exports.values.count == 1)
            SPIRV_BUILD(&builder, SpvOpCopyObject, type, call->result);
        else
            SPIRV_BUILD(&builder, SpvOpCompositeExtract, type, call->result, i);
    }
    rename_uses(&o->exports, first_id);
}

static void end_with_return(const outline *o, spirv_instruction *jump, spirv_id type,
                            spirv_id fresh)
{
    spirv_module *module = o->subject->module;
    const index_vector *exports = &o->exports.values;
    spirv_id value = exports->count == 1 ? exports->items[0] : 0;
    if (exports->count > 1)
        value = spirv_build(&(spirv_builder){module, jump, fresh}, SpvOpCompositeConstruct, type,
                            exports->items, exports->count);
    jump->opcode = value ? SpvOpReturnValue : SpvOpReturn;
    spirv_set_operands(module, jump, &value, value ? 1 : 0);
}

static void move_block(spirv_module *module, spirv_block *block, spirv_function *function)
{
    spirv_block *moved = spirv_block_new(module, function, function->last, block->body.first);
    for_each_in_list (instruction, &block->body)
        spirv_append(&moved->body, instruction);
    spirv_block_delete(module, block);
}

/* The cuts come first, since they spoil the scratch arena. They leave the same region, as the
 * blocks after `head` and up to `last`, whose branches are the only ways in and out. */
static void apply(fuzz_subject *subject, fuzz_step step)
{
    spirv_module *module = subject->module;
    spirv_id fresh = spirv_step_fresh(step);
    spirv_block *head = spirv_step_block(subject, step, FIRST);
    spirv_block *last = spirv_step_block(subject, step, LAST);
    const spirv_block *tail = spirv_cut(subject, spirv_exit(last), fresh + TAIL);
    spirv_block *entry = spirv_cut(subject, spirv_first_movable(module, head), fresh + ENTRY);
    last = last == head ? entry : last;
    spirv_forget_structure(subject->editor);
    outline o = survey(subject, head, last);

    spirv_id type = result_type(&o, fresh + RESULT_TYPE);
    spirv_function *function = add_function(module, type, fresh + FUNCTION);
    spirv_instruction *call =
        SPIRV_NEW(module, SpvOpFunctionCall, type, fresh + CALL, fresh + FUNCTION);
    spirv_insert_before(spirv_terminator(head), call);
    spirv_terminator(head)->operands[0] = tail->id;
    define_imports(&o, function, entry->body.first->next, call, fresh + FIRST_CROSSING);
    define_exports(&o, call, fresh + FIRST_CROSSING + o.imports.values.count);
    spirv_update_signature(module, function, fresh + SIGNATURE);
    end_with_return(&o, spirv_terminator(last), type, fresh + PACKED);

    move_block(module, entry, function);
    for (uint32_t i = 0; i < o.blocks.count; i++)
        if (o.blocks.items[i] != entry)
            move_block(module, o.blocks.items[i], function);
}

const transformation spirv_step_outline_function = {
    .name = "outline-function",
    .operand_count = 3,
    .propose = propose,
    .obstacle = obstacle,
    .apply = apply,
};
