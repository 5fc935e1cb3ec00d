/* The universal limits (section 2.17 of the specification). Reading enforces those of the id bound
 * and of an instruction's length, and the rules of structure that of nesting. */

#include "base/map.h"
#include "spirv/check/checker.h"

enum {
    MOST_GLOBAL_VARIABLES = 65535,
    MOST_LOCAL_VARIABLES = 524287,
    MOST_MEMBERS = 16383,
    MOST_STRUCT_DEPTH = 255,
    MOST_PARAMETERS = 255,
    MOST_CASES = 16383,
    MOST_INDEXES = 255,
};

typedef struct tally {
    spirv_checker *checker;
    uint32_t global_variables;
    uint32_t local_variables;
    number_map struct_depths; /* by id */
} tally;

static void require_at_most(const tally *counts, const spirv_instruction *instruction,
                            uint32_t count, uint32_t limit, const char *what)
{
    if (count > limit)
        spirv_fail_at(&counts->checker->failure, WEFT_LIMIT, instruction->place,
                      "%s makes %u %s, and the limit is %u", spirv_opcode_name(instruction->opcode),
                      count, what, limit);
}

static void check_struct(tally *counts, const spirv_instruction *type)
{
    uint32_t depth = 1;
    for (uint32_t i = 0; i < type->count; i++) {
        uint32_t inner = number_map_get(&counts->struct_depths, type->operands[i]);
        if (inner != NO_INDEX)
            depth = MAX(depth, inner + 1);
    }
    *number_map_at(&counts->checker->memory, &counts->struct_depths, type->result) = depth;
    require_at_most(counts, type, type->count, MOST_MEMBERS, "members");
    require_at_most(counts, type, depth, MOST_STRUCT_DEPTH, "nested structs");
}

static void check_instruction(void *context, spirv_instruction *instruction)
{
    tally *counts = context;
    switch (instruction->opcode) {
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        if (instruction->list->function)
            require_at_most(counts, instruction, ++counts->local_variables, MOST_LOCAL_VARIABLES,
                            "local variables");
        else
            require_at_most(counts, instruction, ++counts->global_variables, MOST_GLOBAL_VARIABLES,
                            "global variables");
        break;
    case SpvOpTypeStruct:
        check_struct(counts, instruction);
        break;
    case SpvOpTypeFunction:
        require_at_most(counts, instruction, instruction->count - 1u, MOST_PARAMETERS,
                        "parameters");
        break;
    case SpvOpSwitch:
        require_at_most(counts, instruction,
                        spirv_targets_of(counts->checker->module, instruction).count - 1,
                        MOST_CASES, "cases");
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCompositeExtract:
        require_at_most(counts, instruction, instruction->count - 1u, MOST_INDEXES, "indexes");
        break;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpCompositeInsert:
        require_at_most(counts, instruction, instruction->count - 2u, MOST_INDEXES, "indexes");
        break;
    default:
        break;
    }
}

void spirv_check_limits(spirv_checker *checker)
{
    spirv_visit(checker->module, check_instruction, &(tally){.checker = checker});
}
