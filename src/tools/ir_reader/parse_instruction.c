/* Parses one instruction. The table of operations says what follows the name, for all but control
 * flow, calls and variables. */
#include "tools/ir_reader/reader.h"

value_id add_instruction(reader *r, instruction ins, text_place place)
{
    function *fn = r->current->fn;
    vector_push(r->memory, &fn->code, ins);
    vector_push(r->memory, &fn->positions, (source_position){.offset = place.line});
    vector_push(r->memory, &r->current->places, place);
    return fn->code.count - 1;
}

void define_named_value(reader *r, token name, value_id value)
{
    draft *body = r->current;
    uint32_t *known = string_map_at(r->memory, &body->values, name.text, name.length);
    if (*known != NO_INDEX) {
        instruction *stand_in = instruction_at(body->fn, *known);
        if (stand_in->op != WEFT_OP_NOP)
            fail_at(&r->input, name.place, "%.*s is already defined, on line %u", TOKEN_SHOWN(name),
                    body->places.items[*known].line);
        stand_in->immediate = value;
    }
    *known = value;
}

static value_id use_value(reader *r, token name)
{
    draft *body = r->current;
    uint32_t *known = string_map_at(r->memory, &body->values, name.text, name.length);
    if (*known == NO_INDEX) {
        *known = add_instruction(r, (instruction){.op = WEFT_OP_NOP}, name.place);
        vector_push(r->memory, &body->forward_uses, (forward_use){name, *known});
    }
    return *known;
}

/* ---- Operands ---- */

static uint32_t add_symbol(reader *r, symbol added)
{
    function *fn = r->current->fn;
    vector_push(r->memory, &fn->symbols, added);
    return fn->symbols.count - 1;
}

static uint32_t parse_callee(reader *r)
{
    token name = expect_kind(&r->input, TOKEN_GLOBAL, "a function, such as '@f'");
    weft_function *callee = &mention_function(r, name)->declaration;
    return add_symbol(r, (symbol){.name = callee->name, .function = callee});
}

static void parse_constant(reader *r, instruction *constant, uint8_t type)
{
    index_vector *pool = &r->current->fn->pool;
    constant->type = type;
    if (is_vector_type(type)) {
        wide_datum datum = expect_vector(&r->input, type);
        constant->immediate = pool->count;
        vector_append(r->memory, pool, datum.bytes, type_size(type) / sizeof *pool->items);
    } else {
        weft_datum datum = expect_literal(&r->input, type);
        memcpy(constant->bits, &datum, sizeof constant->bits);
    }
}

/* What follows the name of a floating operation. */
static instruction parse_floating(reader *r, uint32_t op)
{
    instruction ins = {.op = (uint16_t)op, .type = WEFT_I64};
    if (op == WEFT_OP_CONST) {
        parse_constant(r, &ins, expect_type(&r->input));
    } else if (op == WEFT_OP_FUNCTION) {
        ins.immediate = parse_callee(r);
    } else if (op == WEFT_OP_SYMBOL) {
        token name = expect_kind(&r->input, TOKEN_GLOBAL, "a symbol, such as '@puts'");
        const char *written = global_name(&r->input, name);
        ins.immediate = add_symbol(r, (symbol){written, .address = stand_in_address(written)});
    } else if (op == WEFT_OP_SLOT) {
        index_vector *sizes = &r->current->fn->slot_sizes;
        uint32_t size = (uint32_t)expect_integer(&r->input, 0, UINT32_MAX);
        ins.immediate = sizes->count;
        vector_push(r->memory, sizes, size);
    }
    return ins;
}

value_id parse_operand(reader *r)
{
    static const uint8_t written_in_place[] = {WEFT_OP_CONTEXT, WEFT_OP_SYMBOL, WEFT_OP_FUNCTION};
    text_place place = r->input.next.place;
    if (r->input.next.kind == TOKEN_VALUE)
        return use_value(r, take_token(&r->input));
    for (uint32_t i = 0; i < COUNT_OF(written_in_place); i++)
        if (accept_token(&r->input, operations[written_in_place[i]].name))
            return add_instruction(r, parse_floating(r, written_in_place[i]), place);

    uint8_t type = accept_type(&r->input);
    if (type == TYPE_NONE)
        fail_expecting(&r->input, "a value, such as '%x' or 'i32 1'");
    instruction constant = {.op = WEFT_OP_CONST};
    parse_constant(r, &constant, type);
    return add_instruction(r, constant, place);
}

/* Lists are gathered apart, because vector constants take room in the pool too. */
static void parse_operand_list(reader *r)
{
    do {
        value_id operand = parse_operand(r);
        vector_push(r->memory, &r->list, operand);
    } while (accept_token(&r->input, ","));
}

void parse_arguments(reader *r)
{
    expect_token(&r->input, "(");
    if (!token_is(r->input.next, ")"))
        parse_operand_list(r);
    if (!accept_token(&r->input, ")"))
        fail_expecting(&r->input, "',' or ')'");
}

static void parse_fixed_operands(reader *r, instruction *ins)
{
    for (uint32_t i = 0; i < operations[ins->op].operand_count; i++) {
        if (i > 0)
            expect_token(&r->input, ",");
        ins->operands[i] = parse_operand(r);
    }
}

uint32_t accept_spelling(reader *r, const spelling *spellings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (accept_token(&r->input, spellings[i].word))
            return spellings[i].number;
    return 0;
}

static void parse_access(reader *r, instruction *ins)
{
    bool has_offset = op_is(ins->op, IS_LOAD | IS_STORE);
    while (accept_token(&r->input, ",")) {
        uint64_t access = ins->access;
        uint32_t flag = accept_spelling(r, access_spellings, COUNT_OF(access_spellings));
        if (flag)
            access |= flag;
        else if (accept_token(&r->input, "alias"))
            access = (access & ~(uint64_t)WEFT_ALIAS_MASK) |
                     expect_integer(&r->input, 0, WEFT_ALIAS_MASK);
        else if (has_offset && accept_token(&r->input, "offset"))
            ins->offset = (int32_t)expect_integer(&r->input, INT32_MIN, INT32_MAX);
        else
            fail_expecting(&r->input,
                           !has_offset ? "'alias' or a flag" : "'offset', 'alias' or a flag");
        ins->access = (uint8_t)access;
    }
}

/* ---- The forms of instructions ---- */

static void parse_by_row(reader *r, instruction *ins)
{
    parse_fixed_operands(r, ins);
    uint32_t lane_count = lane_limit(ins->op);
    if (lane_count) {
        expect_token(&r->input, ",");
        expect_token(&r->input, "lane");
        ins->lane = (uint8_t)expect_integer(&r->input, 0, lane_count - 1);
    } else if (has_access(ins->op)) {
        parse_access(r, ins);
    }
}

/* Gives the edge's place among those of its block. With `shares`, a target has one edge. */
static uint32_t parse_successor(reader *r, bool shares)
{
    function *fn = r->current->fn;
    block *source = &vector_last(&fn->blocks);
    uint32_t index = mention_label(r, expect_kind(&r->input, TOKEN_WORD, "a label"));
    label *target = &r->current->labels.items[index];
    if (!shares || target->edge == NO_INDEX || target->edge < source->first_edge) {
        target->edge = fn->edges.count;
        vector_push(r->memory, &fn->edges, (edge){index, UNKNOWN_PROBABILITY});
        source->edge_count++;
    }
    return target->edge - source->first_edge;
}

static void parse_jump(reader *r, instruction *ins)
{
    (void)ins;
    parse_successor(r, false);
    if (token_is(r->input.next, "("))
        parse_arguments(r);
}

static void parse_probability(reader *r, edge arms[2])
{
    text_place place = r->input.next.place;
    float probability = expect_literal(&r->input, WEFT_F32).f32;
    if (!(probability >= 0 && probability <= 1))
        fail_at(&r->input, place, "a probability is from 0 to 1");
    arms[0].probability = probability;
    arms[1].probability = 1 - probability;
}

static failure_side parse_failure_side(reader *r, const edge arms[2])
{
    token name = expect_kind(&r->input, TOKEN_WORD, "a label");
    uint32_t index = mention_label(r, name);
    if (index != arms[0].target && index != arms[1].target)
        fail_at(&r->input, name.place, "%.*s is no arm of this branch", TOKEN_SHOWN(name));
    return index == arms[0].target ? FAILS_IF_TRUE : FAILS_IF_FALSE;
}

static void parse_two_successors(reader *r, instruction *ins)
{
    (void)ins;
    parse_successor(r, false);
    expect_token(&r->input, ",");
    parse_successor(r, false);
}

static void parse_branch(reader *r, instruction *ins)
{
    parse_fixed_operands(r, ins);
    expect_token(&r->input, ",");
    parse_two_successors(r, ins);
    edge *arms = &vector_last(&r->current->fn->edges) - 1;
    while (accept_token(&r->input, ",")) {
        if (accept_token(&r->input, "probability"))
            parse_probability(r, arms);
        else if (accept_token(&r->input, "fails_to"))
            ins->failure_side = (uint8_t)parse_failure_side(r, arms);
        else
            fail_expecting(&r->input, "'probability' or 'fails_to'");
    }
}

static void parse_switch_entry(reader *r)
{
    uint32_t place = parse_successor(r, true);
    vector_push(r->memory, &r->list, place);
}

static void parse_switch(reader *r, instruction *ins)
{
    parse_fixed_operands(r, ins);
    expect_token(&r->input, ",");
    expect_token(&r->input, "[");
    while (!accept_token(&r->input, "]")) {
        if (r->list.count > 0 && !accept_token(&r->input, ","))
            fail_expecting(&r->input, "',' or ']'");
        parse_switch_entry(r);
    }
    expect_token(&r->input, ",");
    parse_switch_entry(r);
}

static void parse_return(reader *r, instruction *ins)
{
    (void)ins;
    if (r->input.next.kind != TOKEN_END_OF_LINE)
        parse_operand_list(r);
}

static void parse_trap(reader *r, instruction *ins)
{
    parse_fixed_operands(r, ins);
    if (ins->op == WEFT_OP_TRAP_IF)
        expect_token(&r->input, ",");
    ins->immediate = accept_spelling(r, trap_spellings, COUNT_OF(trap_spellings));
    if (ins->immediate != 0)
        return;
    if (r->input.next.kind != TOKEN_WORD || *r->input.next.text > '9')
        fail_expecting(&r->input, "a kind of trap, such as 'unreachable', or a number");
    ins->immediate = (uint32_t)expect_integer(&r->input, 0, UINT32_MAX);
}

static void parse_call(reader *r, instruction *call)
{
    uint32_t prefix = call_prefix(call->op);
    call->symbol = prefix ? add_symbol(r, (symbol){0}) : parse_callee(r);
    for (uint32_t i = 0; i < prefix; i++) {
        if (i > 0)
            expect_token(&r->input, ",");
        value_id operand = parse_operand(r);
        vector_push(r->memory, &r->list, operand);
    }
    parse_arguments(r);
    if (call->op == WEFT_OP_CALL_C && accept_token(&r->input, ",")) {
        expect_token(&r->input, "alias");
        call->access = (uint8_t)expect_integer(&r->input, 0, WEFT_ALIAS_MASK);
    } else if (call->op == WEFT_OP_CALL && accept_token(&r->input, ",")) {
        expect_token(&r->input, "guard");
        call->guard = (uint8_t)accept_spelling(r, guard_spellings, COUNT_OF(guard_spellings));
        if (call->guard == WEFT_GUARD_NONE)
            fail_expecting(&r->input, "'class', 'method' or 'patch_point'");
    }
}

static void parse_variable_use(reader *r, instruction *ins)
{
    token name = expect_kind(&r->input, TOKEN_VARIABLE, "a variable, such as '$x'");
    ins->immediate = string_map_get(&r->current->variables, name.text, name.length);
    if (ins->immediate == NO_INDEX)
        fail_at(&r->input, name.place, "%.*s is not declared before this", TOKEN_SHOWN(name));
    if (ins->op == WEFT_OP_SET)
        expect_token(&r->input, ",");
    parse_fixed_operands(r, ins);
}

static void parse_named_floating(reader *r, instruction *ins)
{
    *ins = parse_floating(r, ins->op);
}

typedef void form_parser(reader *r, instruction *ins);

/* NULL for an operation that cannot be written. */
static form_parser *form_of(uint32_t op)
{
    static form_parser *const special_forms[OPERATION_LIMIT] = {
        [WEFT_OP_CONST] = parse_named_floating,
        [WEFT_OP_CONTEXT] = parse_named_floating,
        [WEFT_OP_SYMBOL] = parse_named_floating,
        [WEFT_OP_FUNCTION] = parse_named_floating,
        [WEFT_OP_SLOT] = parse_named_floating,
        [WEFT_OP_JUMP] = parse_jump,
        [WEFT_OP_BRANCH] = parse_branch,
        [WEFT_OP_SWITCH] = parse_switch,
        [WEFT_OP_RETURN] = parse_return,
        [WEFT_OP_TAIL_CALL] = parse_call,
        [WEFT_OP_TAIL_CALL_INDIRECT] = parse_call,
        [WEFT_OP_TRAP] = parse_trap,
        [WEFT_OP_CALL] = parse_call,
        [WEFT_OP_CALL_INDIRECT] = parse_call,
        [WEFT_OP_CALL_C] = parse_call,
        [WEFT_OP_GET] = parse_variable_use,
        [WEFT_OP_SET] = parse_variable_use,
        [WEFT_OP_TRAP_IF] = parse_trap,
        [WEFT_OP_CATCH] = parse_two_successors,
        [WEFT_OP_FRAME_STATE] = parse_frame_state,
        [WEFT_OP_ASSUME] = parse_assume,
        [WEFT_OP_COUNT] = parse_counter,
        [WEFT_OP_COUNT_TARGET] = parse_counter,
        [WEFT_OP_TICK] = parse_counter,
        [WEFT_OP_BOX] = parse_box,
        [WEFT_OP_BOX_PAIR] = parse_box,
        [WEFT_OP_APPLY] = parse_apply,
    };
    if (op == WEFT_OP_NOP || op == WEFT_OP_PARAMETER || op == WEFT_OP_RESULT ||
        op == WEFT_OP_LOOKUP)
        return NULL;
    return special_forms[op] ? special_forms[op] : parse_by_row;
}

/* ---- Results ---- */

static void check_results(reader *r, token mnemonic, uint32_t op)
{
    uint32_t wanted = gives_value(op);
    if (!op_is(op, IS_CALL) && r->result_names.count != wanted)
        fail_at(&r->input, mnemonic.place, "%s gives %s", operations[op].name,
                wanted ? "one result, which needs a name" : "no result");
    for (uint32_t i = 0; i < r->result_names.count; i++) {
        token name = r->result_names.items[i];
        if (needs_annotation(op) && r->result_types.items[i] == TYPE_NONE)
            fail_at(&r->input, name.place, "a result of %s needs its type, as in '%.*s: i32'",
                    operations[op].name, TOKEN_SHOWN(name));
    }
}

static void define_results(reader *r, value_id value)
{
    function *fn = r->current->fn;
    bool is_call = op_is(instruction_at(fn, value)->op, IS_CALL);
    for (uint32_t i = 0; i < r->result_names.count; i++) {
        token name = r->result_names.items[i];
        if (is_call)
            value =
                add_instruction(r, (instruction){.op = WEFT_OP_RESULT, .immediate = i}, name.place);
        instruction *result = instruction_at(fn, value);
        uint8_t annotation = r->result_types.items[i];
        if (result->type == TYPE_NONE)
            result->type = annotation;
        else if (annotation != TYPE_NONE && annotation != result->type)
            fail_at(&r->input, name.place, "%.*s is %s, not %s", TOKEN_SHOWN(name),
                    type_name(result->type), type_name(annotation));
        define_named_value(r, name, value);
    }
}

void parse_instruction(reader *r, token mnemonic)
{
    function *fn = r->current->fn;
    uint32_t op = string_map_get(&r->operations, mnemonic.text, mnemonic.length);
    if (op == NO_INDEX || !form_of(op))
        fail_at(&r->input, mnemonic.place, "unknown operation '%.*s'", TOKEN_SHOWN(mnemonic));
    check_results(r, mnemonic, op);
    block_id current = fn->blocks.count - 1;
    if (block_at(fn, current)->end && op_is(block_terminator(fn, current)->op, IS_TERMINATOR))
        fail_at(&r->input, mnemonic.place, "expected a label, since %s has ended the block",
                operations[block_terminator(fn, current)->op].name);

    instruction ins = {.op = (uint16_t)op};
    r->list.count = 0;
    form_of(op)(r, &ins);
    if (op_is(op, HAS_LIST) || op == WEFT_OP_SWITCH) {
        ins.list = (pool_list){fn->pool.count, r->list.count};
        vector_append(r->memory, &fn->pool, r->list.items, r->list.count);
    }
    value_id value = add_instruction(r, ins, mnemonic.place);
    SWAP(fn->positions.items[value].frame, r->current->frame);
    define_results(r, value);

    if (op_is(op, IS_FLOATING))
        return;
    if (block_at(fn, current)->first == NO_VALUE)
        block_at(fn, current)->first = value;
    block_at(fn, current)->end = fn->code.count;
}
