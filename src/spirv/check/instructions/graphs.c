/* SPV_ARM_graph: graphs of operations on tensors.
 *
 * A graph's type has the number of its inputs, their types, and then those of its outputs. */

#include "spirv/check/instructions/instructions.h"

static const spirv_type *port_of(const spirv_checker *checker, const spirv_type *signature,
                                 uint32_t index)
{
    return spirv_type_named(&checker->facts, signature->operands[index + 1]);
}

static void check_type(spirv_checker *checker)
{
    require(operand(checker, 0) <= checker->count - 1, "it has %u inputs, but only %u types",
            operand(checker, 0), checker->count - 1);
    require(operand(checker, 0) < checker->count - 1, "it must have an output");
    for (uint32_t i = 1; i < checker->count; i++) {
        const spirv_type *port = type_named_at(checker, i);
        require((spirv_is_array(port) ? port->element : port)->opcode == SpvOpTypeTensorARM,
                "%s must be a tensor, or an array of them", NAME(operand(checker, i)));
    }
}

static void check_entry_point(spirv_checker *checker, string_map *names)
{
    const spirv_type *signature = type_at(checker, 0);
    const char *name = spirv_string(checker->at, 1);
    uint32_t first = 2 + (uint32_t)(strlen(name) / sizeof(uint32_t));
    require(opcode_of(checker, operand(checker, 0)) == SpvOpGraphARM &&
                signature->opcode == SpvOpTypeGraphARM,
            "%s is no graph", NAME(operand(checker, 0)));
    require(checker->count - first == signature->operand_count - 1,
            "its interface has %u variables, but the graph has %u inputs and outputs",
            checker->count - first, signature->operand_count - 1);
    for (uint32_t i = first; i < checker->count; i++) {
        spirv_id variable = operand(checker, i);
        require(opcode_of(checker, variable) == SpvOpVariable &&
                    type_at(checker, i)->storage == SpvStorageClassUniformConstant,
                "%s must be a variable in UniformConstant", NAME(variable));
        require(type_at(checker, i)->element == port_of(checker, signature, i - first),
                "%s must hold the graph's type for it, %s", NAME(variable),
                TYPE(port_of(checker, signature, i - first)));
    }
    uint32_t *seen = string_map_at(&checker->memory, names, name, strlen(name));
    require(*seen == NO_INDEX, "another entry point of a graph has its name");
    *seen = 0;
}

typedef struct open_graph {
    const spirv_type *type; /* NULL between graphs */
    number_map ports;       /* those that are taken whole, in part, and each part */
} open_graph;

enum { WHOLE = UINT32_MAX, SOME_PART = UINT32_MAX - 1 };

static bool take(spirv_checker *checker, open_graph *walk, uint32_t port, uint32_t part)
{
    uint32_t *mark = number_map_at(&checker->memory, &walk->ports, (uint64_t)port << 32 | part);
    bool is_free = *mark == NO_INDEX;
    *mark = 0;
    return is_free;
}

static void check_port(spirv_checker *checker, open_graph *walk)
{
    bool is_input = checker->opcode == SpvOpGraphInputARM;
    uint32_t at = is_input ? 0 : 1, inputs = walk->type->operands[0];
    uint32_t count = is_input ? inputs : walk->type->operand_count - 1 - inputs;
    for (uint32_t i = at; i < checker->count; i++) {
        spirv_require_term(checker, i, INT32);
        require_in_vulkan(is_input ? "OpGraphInputARM-09931" : "OpGraphSetOutputARM-09932",
                          is_constant_at(checker, i), "%s must be a constant", OPERAND(i));
    }
    uint64_t index, element = WHOLE;
    if (!is_known_at(checker, at, &index))
        return;
    require(index < count, "%s is out of bounds: the graph has %u", OPERAND(at), count);
    uint32_t port = (uint32_t)index + (is_input ? 0 : inputs);
    const spirv_type *type = port_of(checker, walk->type, port);
    bool has_element = at + 1 < checker->count;
    bool is_known = !has_element || is_known_at(checker, at + 1, &element);
    if (has_element) {
        require(spirv_is_array(type), "it has an element's index, but %s is no array",
                NAME(type->id));
        require(!is_known || !type->length || element < type->length, "%s is out of bounds",
                OPERAND(at + 1));
    }
    spirv_require_type(checker, is_input ? RESULT : 0, has_element ? type->element : type,
                       "that part of the graph");
    bool is_untouched = take(checker, walk, port, SOME_PART);
    bool is_apart =
        has_element && number_map_get(&walk->ports, (uint64_t)port << 32 | WHOLE) == NO_INDEX;
    bool is_new = !is_known || take(checker, walk, port, (uint32_t)element);
    require(is_new && (is_untouched || is_apart), "the graph has another one for the same %s",
            is_input ? "input" : "output");
}

static void check_order(spirv_checker *checker, const open_graph *walk)
{
    uint32_t opcode = checker->opcode;
    uint32_t previous = checker->at->previous ? checker->at->previous->opcode : SpvOpNop;
    if (opcode == SpvOpGraphARM || opcode == SpvOpGraphEntryPointARM) {
        require(!walk->type, "it cannot stand inside a graph");
        return;
    }
    require(walk->type, "it must stand inside a graph");
    if (opcode == SpvOpGraphInputARM)
        require(previous == SpvOpGraphARM || previous == opcode, "the inputs must open the graph");
    else if (opcode == SpvOpGraphEndARM)
        require(previous == SpvOpGraphSetOutputARM, "the graph must end by setting an output");
    else
        require(previous != SpvOpGraphSetOutputARM || opcode == previous ||
                    spirv_is_debug_info(checker->module, checker->at),
                "the outputs must close the graph");
}

static void check_constants(spirv_checker *checker)
{
    number_map seen = {0};
    for_each_in_list (global, &checker->module->sections[SPIRV_GLOBALS]) {
        if (global->opcode != SpvOpGraphConstantARM)
            continue;
        look_at(checker, global);
        uint32_t *other = number_map_at(&checker->memory, &seen, global->operands[0]);
        require(*other == NO_INDEX, "%s has the same GraphConstantID", NAME(*other));
        *other = global->result;
    }
}

void spirv_check_graphs(spirv_checker *checker)
{
    if (!HAS(GraphARM))
        return;
    check_constants(checker);
    open_graph walk = {0};
    string_map names = {0};
    for_each_in_list (instruction, &checker->module->graphs) {
        look_at(checker, instruction);
        check_order(checker, &walk);
        if (instruction->opcode == SpvOpGraphARM)
            walk = (open_graph){.type = checker->result};
        else if (instruction->opcode == SpvOpGraphEndARM)
            walk.type = NULL;
        else if (instruction->opcode == SpvOpGraphEntryPointARM)
            check_entry_point(checker, &names);
        else if (is_one_of(instruction->opcode, SpvOpGraphInputARM, SpvOpGraphSetOutputARM))
            check_port(checker, &walk);
    }
    require(!walk.type, "the graph has no OpGraphEndARM");
    look_at(checker, checker->module->sections[SPIRV_MEMORY_MODEL].first);
    require(names.count || HAS(Linkage), "the capability GraphARM needs an OpGraphEntryPointARM");
}

static const spirv_rule rules[] = {
    {SpvOpTypeGraphARM, .check = check_type},
    {SpvOpGraphConstantARM, {TENSOR}},
    {SpvOpGraphARM, {GRAPH}},
};
RULE_TABLE(spirv_graph_rules, rules);
