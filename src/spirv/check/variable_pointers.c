/* What a variable pointer may point to: a logical pointer that is chosen at run time.
 *
 * Where a pointer may point is found by letting a few facts flow along every way that a pointer can
 * take: through copies, chains, selections and phis, into parameters and out of functions, and
 * through the variables that hold pointers. Facts only grow, so an id is visited a few times. */

#include "spirv/check/instructions/instructions.h"

enum { SEVERAL = UINT32_MAX };

typedef struct origin {
    spirv_id variable; /* that it points into: 0 for none, or SEVERAL */
    bool is_variable;
    bool is_in_matrix;
    bool is_in_block_array; /* it may point to a whole array of blocks */
} origin;

typedef struct flow {
    spirv_checker *checker;
    origin *origins;   /* by id. A function has those of its results */
    spirv_id *holders; /* by id: the variable whose pointers it points to */
    pair_vector edges;
    index_vector pending;
} flow;

/* What a variable holds is a node of its own, after those of the ids. */
static uint32_t contents_of(const flow *all, spirv_id pointer)
{
    spirv_id holder = all->holders[pointer];
    return all->checker->module->definitions.count + (holder ? holder : pointer);
}

static void connect(flow *all, uint32_t from, uint32_t to)
{
    vector_push(&all->checker->memory, &all->edges, (index_pair){from, to});
}

static void connect_call(flow *all)
{
    spirv_checker *checker = all->checker;
    uint32_t index = 1;
    connect(all, operand(checker, 0), checker->at->result);
    for_each_in_list (parameter, spirv_definition(checker->module, operand(checker, 0))->list) {
        if (parameter->opcode == SpvOpFunctionParameter &&
            spirv_is_pointer(type_at(checker, index++)))
            connect(all, operand(checker, index - 1), parameter->result);
    }
}

/* The operand that is the base of an access chain, or NO_INDEX for another instruction. */
static uint32_t base_of(uint32_t opcode)
{
    if (is_one_of(opcode, SpvOpAccessChain, SpvOpInBoundsAccessChain, SpvOpPtrAccessChain,
                  SpvOpInBoundsPtrAccessChain))
        return 0;
    return is_one_of(opcode, SpvOpUntypedAccessChainKHR, SpvOpUntypedInBoundsAccessChainKHR,
                     SpvOpUntypedPtrAccessChainKHR, SpvOpUntypedInBoundsPtrAccessChainKHR)
               ? 1
               : NO_INDEX;
}

static bool has_element(uint32_t opcode)
{
    return is_one_of(opcode, SpvOpPtrAccessChain, SpvOpInBoundsPtrAccessChain,
                     SpvOpUntypedPtrAccessChainKHR, SpvOpUntypedInBoundsPtrAccessChainKHR);
}

static bool enters_matrix(const spirv_checker *checker, uint32_t base)
{
    const spirv_type *type = base ? type_named_at(checker, 0) : type_at(checker, 0)->element;
    for (uint32_t i = base + 1 + has_element(checker->opcode); i < checker->count; i++) {
        uint64_t index = 0;
        if (type->shape == MAT)
            return true;
        is_known_at(checker, i, &index);
        type = spirv_part_type(type, (uint32_t)index);
    }
    return false;
}

static bool is_block_array(const spirv_type *type)
{
    return spirv_is_array(type) && type->unarrayed->is_block;
}

static void note_pointer(flow *all, spirv_id id)
{
    spirv_checker *checker = all->checker;
    origin *own = &all->origins[id];
    uint32_t base = checker->opcode == SpvOpCopyObject ? 0 : base_of(checker->opcode);
    if (base != NO_INDEX) {
        spirv_id from = operand(checker, base);
        all->holders[id] = all->holders[from] ? all->holders[from] : from;
        own->is_in_matrix = enters_matrix(checker, base);
        connect(all, from, id);
    }
    if (spirv_is_variable(checker->at)) {
        own->variable = id;
        own->is_in_block_array = is_block_array(spirv_variable_type(&checker->facts, checker->at));
    }
    own->is_variable =
        has_element(checker->opcode) || is_one_of(checker->opcode, SpvOpSelect, SpvOpPhi,
                                                  SpvOpFunctionCall, SpvOpLoad, SpvOpConstantNull);
    if (checker->opcode == SpvOpLoad)
        connect(all, contents_of(all, operand(checker, 0)), id);
    for (uint32_t i = 0; is_one_of(checker->opcode, SpvOpSelect, SpvOpPhi) && i < checker->count;
         i++) {
        if (spirv_is_pointer(type_at(checker, i)))
            connect(all, operand(checker, i), id);
    }
    vector_push(&checker->memory, &all->pending, id);
}

static void note_instruction(void *context, spirv_instruction *instruction)
{
    flow *all = context;
    spirv_checker *checker = all->checker;
    look_at(checker, instruction);
    if (instruction->opcode == SpvOpFunctionCall)
        connect_call(all);
    else if (instruction->opcode == SpvOpReturnValue && spirv_is_pointer(type_at(checker, 0)))
        connect(all, operand(checker, 0), instruction->list->function->header.first->result);
    else if (instruction->opcode == SpvOpStore && spirv_is_pointer(type_at(checker, 1)))
        connect(all, operand(checker, 1), contents_of(all, operand(checker, 0)));
    if (is_logical_pointer(checker, checker->result) && instruction->opcode != SpvOpFunction)
        note_pointer(all, instruction->result);
}

static bool merge(origin *into, origin from)
{
    origin before = *into;
    if (from.variable)
        into->variable =
            !into->variable || into->variable == from.variable ? from.variable : SEVERAL;
    into->is_variable |= from.is_variable;
    into->is_in_matrix |= from.is_in_matrix;
    into->is_in_block_array |= from.is_in_block_array;
    return into->variable != before.variable || into->is_variable != before.is_variable ||
           into->is_in_matrix != before.is_in_matrix ||
           into->is_in_block_array != before.is_in_block_array;
}

static void propagate(flow *all, uint32_t node_count)
{
    spirv_checker *checker = all->checker;
    adjacency successors = adjacency_from_pairs(&checker->memory, node_count, &all->edges);
    while (all->pending.count) {
        uint32_t node = vector_pop(&all->pending);
        for_each_neighbour (next, successors, node) {
            origin passed = all->origins[node];
            passed.is_in_block_array &= base_of(opcode_of(checker, next)) == NO_INDEX;
            if (merge(&all->origins[next], passed))
                vector_push(&checker->memory, &all->pending, next);
        }
    }
}

static void require_no_matrix(spirv_checker *checker, const spirv_type *pointee)
{
    require(!(pointee->holds & SPIRV_HOLDS_MATRIX),
            "a variable pointer cannot point to what is or holds a matrix, as %s does",
            NAME(pointee->id));
}

static void check_pointer(spirv_checker *checker, const origin *own)
{
    const spirv_type *pointer = checker->result;
    require(!own->is_in_block_array && !is_block_array(pointer->element),
            "a variable pointer cannot point to an array of blocks");
    require_no_matrix(checker, pointer->element);
    require(!own->is_in_matrix, "a variable pointer cannot point into a matrix");
    bool is_confined = pointer->storage == SpvStorageClassWorkgroup
                           ? HAS(WorkgroupMemoryExplicitLayoutKHR)
                           : !HAS(VariablePointers);
    require(!is_confined || own->variable != SEVERAL ||
                !is_one_of(checker->opcode, SpvOpSelect, SpvOpPhi),
            "the pointers that it chooses from must point into one variable, or be null");
}

static void check_instruction(void *context, spirv_instruction *instruction)
{
    const flow *all = context;
    spirv_checker *checker = all->checker;
    look_at(checker, instruction);
    uint32_t opcode = instruction->opcode;
    if (is_logical_pointer(checker, checker->result) && opcode != SpvOpFunction &&
        all->origins[instruction->result].is_variable)
        check_pointer(checker, &all->origins[instruction->result]);
    if (is_one_of(opcode, SpvOpArrayLength, SpvOpUntypedArrayLengthKHR))
        require(!all->origins[operand(checker, checker->count - 2)].is_variable,
                "%s cannot be a variable pointer", OPERAND(checker->count - 2));
    if (is_one_of(opcode, SpvOpLoad, SpvOpStore) && all->origins[operand(checker, 0)].is_variable)
        require_no_matrix(checker, type_at(checker, opcode == SpvOpLoad ? RESULT : 1));
}

void spirv_check_variable_pointers(spirv_checker *checker)
{
    if (!checker->has_logical_pointers || !HAS(VariablePointersStorageBuffer))
        return;
    uint32_t id_count = checker->module->definitions.count;
    flow all = {checker, arena_zeroed(&checker->memory, origin, 2 * id_count),
                .holders = arena_zeroed(&checker->memory, spirv_id, id_count)};
    spirv_visit(checker->module, note_instruction, &all);
    propagate(&all, 2 * id_count);
    spirv_visit(checker->module, check_instruction, &all);
}
