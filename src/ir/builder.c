#include "ir/builder.h"

#include "ir/alias.h"
#include "ir/fold.h"

static inline value_id append(weft_builder *b, instruction ins)
{
    function *fn = b->fn;
    assert(op_is(ins.op, IS_FLOATING) || b->current != NO_BLOCK);
    vector_push(b->memory, &fn->positions, b->position);
    vector_reserve(b->memory, &fn->code, 1);
    instruction_words *end = (instruction_words *)&fn->code.items[fn->code.count];
    end->low = words_of(ins).low;
    end->high = words_of(ins).high;
    return fn->code.count++;
}

static pool_list append_list(weft_builder *b, const uint32_t *items, uint32_t count)
{
    pool_list list = {b->fn->pool.count, count};
    vector_append(b->memory, &b->fn->pool, items, count);
    return list;
}

/* ---- Blocks ---- */

weft_builder *builder_new(arena *memory, weft_function *declaration)
{
    function *fn = arena_zeroed(memory, function, 1);
    fn->memory = memory;
    fn->declaration = declaration;
    fn->needs_specializing = declaration->types != NULL;
    enum { MOST_FORESEEN = 1 << 12 };
    uint32_t foreseen = 3 * MIN(declaration->size, MOST_FORESEEN) + 16;
    vector_reserve(memory, &fn->code, foreseen);
    vector_reserve(memory, &fn->positions, foreseen);
    vector_reserve(memory, &fn->blocks, foreseen / 8);
    vector_reserve(memory, &fn->edges, foreseen / 8);
    vector_reserve(memory, &fn->pool, foreseen / 8);
    vector_push(memory, &fn->inlined_frames, (inlined_frame){.function = declaration});

    weft_builder *b = arena_zeroed(memory, weft_builder, 1);
    b->fn = fn;
    b->memory = memory;
    b->current = b->handler = b->dropped = NO_BLOCK;
    append(b, (instruction){.op = WEFT_OP_NOP});

    const weft_signature *signature = declaration->signature;
    build_begin(b, build_block(b, signature->parameters, signature->parameter_count));
    return b;
}

block_id build_block(weft_builder *b, const uint8_t *parameter_types, uint32_t parameter_count)
{
    function *fn = b->fn;
    block_id id = fn->blocks.count;
    vector_push(b->memory, &fn->blocks, (block){.parameters = {fn->pool.count, parameter_count}});
    for (uint32_t i = 0; i < parameter_count; i++) {
        instruction parameter = {.op = WEFT_OP_PARAMETER, .type = parameter_types[i]};
        parameter.block = id;
        parameter.immediate = i;
        value_id value = append(b, parameter);
        vector_push(b->memory, &fn->pool, value);
    }
    return id;
}

void build_begin_alongside(weft_builder *b, block_id id)
{
    assert(b->current == NO_BLOCK && block_at(b->fn, id)->first == NO_VALUE);
    b->current = id;
    block_at(b->fn, id)->first = b->fn->code.count;
    if (b->is_counting)
        append(b, (instruction){.op = WEFT_OP_NOP});
}

void build_enter_scope(weft_builder *b, dominance scope)
{
    value_table_enter(b->memory, &b->values, scope);
}

void build_begin(weft_builder *b, block_id id)
{
    build_enter_scope(b, (dominance){id, 1});
    build_begin_alongside(b, id);
}

static void terminate(weft_builder *b, instruction terminator, const edge *edges, uint32_t count)
{
    append(b, terminator);
    block *finished = block_at(b->fn, b->current);
    finished->end = b->fn->code.count;
    finished->first_edge = b->fn->edges.count;
    finished->edge_count = count;
    vector_append(b->memory, &b->fn->edges, edges, count);
    b->current = NO_BLOCK;
}

/* ---- Floating values ---- */

static inline value_id share(weft_builder *b, value_id *known, instruction ins)
{
    if (!*known)
        *known = append(b, ins);
    return *known;
}

static value_id share_floating(weft_builder *b, instruction ins)
{
    return share(b, value_table_at(b->memory, &b->floating, ins, 0), ins);
}

value_id build_constant(weft_builder *b, uint32_t type, uint64_t bits)
{
    if (is_vector_type(type)) {
        weft_datum datum = {0}; /* an initializer for `i64` would leave the other bytes open */
        datum.i64 = (int64_t)bits;
        return build_datum(b, type, datum);
    }

    bits &= type_mask(type);
    return share_floating(
        b, instruction_new(WEFT_OP_CONST, type, 0, (uint32_t)bits, (uint32_t)(bits >> 32), 0));
}

value_id build_datum(weft_builder *b, uint32_t type, weft_datum datum)
{
    if (type == WEFT_V256) {
        wide_datum wide = widened_datum(datum);
        return build_wide_datum(b, type, &wide);
    }
    if (type != WEFT_V128)
        return build_constant(b, type, (uint64_t)datum.i64);

    /* Three words fit in the key, and the fourth stands in for the version. */
    uint32_t words[4];
    memcpy(words, datum.v128, sizeof words);
    instruction key = {WEFT_OP_CONST, WEFT_V128, .operands = {words[0], words[1], words[2]}};
    value_id *known = value_table_at(b->memory, &b->floating, key, words[3]);
    if (!*known) {
        uint32_t start = append_list(b, words, COUNT_OF(words)).start;
        *known = append(b, (instruction){WEFT_OP_CONST, WEFT_V128, .immediate = start});
    }
    return *known;
}

value_id build_wide_datum(weft_builder *b, uint32_t type, const wide_datum *datum)
{
    if (type != WEFT_V256)
        return build_datum(b, type, datum->halves[0]);

    value_id low = build_datum(b, WEFT_V128, datum->halves[0]);
    value_id high = build_datum(b, WEFT_V128, datum->halves[1]);
    instruction key = {WEFT_OP_CONST, WEFT_V256, .operands = {low, high}};
    value_id *known = value_table_at(b->memory, &b->floating, key, 0);
    if (!*known) {
        uint32_t words[8];
        memcpy(words, datum->bytes, sizeof words);
        uint32_t start = append_list(b, words, COUNT_OF(words)).start;
        *known = append(b, (instruction){WEFT_OP_CONST, WEFT_V256, .immediate = start});
    }
    return *known;
}

value_id build_constant_of(weft_builder *b, const function *from, const instruction *constant)
{
    if (is_scalar_constant(constant))
        return build_constant(b, constant->type, constant_bits(constant));
    wide_datum datum = constant_wide(from, constant);
    return build_wide_datum(b, constant->type, &datum);
}

value_id build_context(weft_builder *b)
{
    return share_floating(b, (instruction){.op = WEFT_OP_CONTEXT, .type = WEFT_I64});
}

value_id build_slot(weft_builder *b, uint32_t size)
{
    vector_push(b->memory, &b->fn->slot_sizes, size);
    return append(b,
                  (instruction){WEFT_OP_SLOT, WEFT_I64, .immediate = b->fn->slot_sizes.count - 1});
}

/* Symbols, functions and signatures share one table. The top bits of the key tell them apart. */
static uint32_t *symbol_index(weft_builder *b, symbol wanted)
{
    uint64_t key = wanted.function    ? (uintptr_t)wanted.function | UINT64_C(1) << 62
                   : wanted.signature ? (uintptr_t)wanted.signature | UINT64_C(1) << 63
                                      : wanted.address;
    return number_map_at(b->memory, &b->symbol_indices, key);
}

weft_builder *builder_resume(function *fn)
{
    weft_builder *b = arena_zeroed(fn->memory, weft_builder, 1);
    b->fn = fn;
    b->memory = fn->memory;
    b->current = b->handler = b->dropped = NO_BLOCK;
    b->is_literal = true;
    fn->facts = NULL;
    fn->is_numbered = false;
    b->variables.items = arena_array(b->memory, variable_state, fn->variable_types.count);
    b->variables.count = b->variables.capacity = fn->variable_types.count;
    for (uint32_t i = 0; i < b->variables.count; i++)
        b->variables.items[i] = (variable_state){.block = NO_BLOCK};
    for (uint32_t i = 0; i < fn->symbols.count; i++)
        *symbol_index(b, fn->symbols.items[i]) = i;
    return b;
}

uint32_t intern_symbol(weft_builder *b, symbol wanted)
{
    uint32_t *index = symbol_index(b, wanted);
    if (*index != NO_INDEX) {
        const symbol *known = &b->fn->symbols.items[*index];
        if (known->function == wanted.function && known->signature == wanted.signature)
            return *index;
    }
    if (!wanted.signature)
        wanted.name = arena_string(b->memory, wanted.name, strlen(wanted.name));
    *index = b->fn->symbols.count;
    vector_push(b->memory, &b->fn->symbols, wanted);
    return *index;
}

static uint32_t intern_function(weft_builder *b, weft_function *callee)
{
    return intern_symbol(b, (symbol){callee->name, callee->address, callee, callee->signature});
}

value_id build_symbol(weft_builder *b, const char *name, uintptr_t address)
{
    uint32_t index = intern_symbol(b, (symbol){.name = name, .address = address});
    return share_floating(b, (instruction){WEFT_OP_SYMBOL, WEFT_I64, .immediate = index});
}

value_id build_function_address(weft_builder *b, weft_function *callee)
{
    uint32_t index = intern_function(b, callee);
    return share_floating(b, (instruction){WEFT_OP_FUNCTION, WEFT_I64, .immediate = index});
}

/* ---- Variables: within a block, at most one get and then one set survive ---- */

variable_id build_variable(weft_builder *b, uint32_t type)
{
    vector_push(b->memory, &b->variables, (variable_state){.block = NO_BLOCK});
    vector_push(b->memory, &b->fn->variable_types, (uint8_t)type);
    return b->variables.count - 1;
}

static variable_state *state_here(weft_builder *b, variable_id variable)
{
    variable_state *state = &b->variables.items[variable];
    if (state->block != b->current || b->is_literal)
        *state = (variable_state){.block = b->current};
    return state;
}

value_id build_get(weft_builder *b, variable_id variable)
{
    variable_state *state = state_here(b, variable);
    uint8_t type = b->fn->variable_types.items[variable];
    if (!state->value)
        state->value = append(b, instruction_new(WEFT_OP_GET, type, 0, 0, 0, variable));
    return state->value;
}

void build_set(weft_builder *b, variable_id variable, value_id value)
{
    variable_state *state = state_here(b, variable);
    if (state->value == value)
        return;
    if (state->last_set)
        *instruction_at(b->fn, state->last_set) = (instruction){.op = WEFT_OP_NOP};
    state->value = value;
    state->last_set = append(b, instruction_new(WEFT_OP_SET, TYPE_NONE, 0, value, 0, variable));
}

/* ---- Facts about conditions ---- */

static instruction fact_about(value_id condition)
{
    return instruction_new(WEFT_OP_BRANCH, TYPE_NONE, 0, condition, 0, 0);
}

void build_fact(weft_builder *b, value_id condition, bool holds)
{
    value_id truth = build_constant(b, WEFT_I32, holds);
    value_table_put(b->memory, &b->values, fact_about(condition), 0, truth);
}

/* Whether it is known here if the condition holds. */
static bool is_decided(weft_builder *b, value_id condition, bool *holds)
{
    if (b->is_literal)
        return false;
    if (instruction_at(b->fn, condition)->op != WEFT_OP_CONST)
        condition = value_table_get(&b->values, fact_about(condition), 0);
    *holds = instruction_at(b->fn, condition)->bits[0] != 0;
    return condition != NO_VALUE;
}

/* Past a check its condition holds, and past a trap_if it does not. The fact is kept about the
 * condition that a branch would test. */
static void append_guard(weft_builder *b, instruction guard)
{
    value_id condition = guard.operands[0];
    bool passes_if = (guard.op == WEFT_OP_CHECK) != fold_condition(b->fn, &condition);
    bool holds;
    bool is_known = is_decided(b, condition, &holds);
    if (is_known && holds == passes_if)
        return;
    value_id made = append(b, guard);
    if (is_known)
        b->fatal_guard = made;
    build_fact(b, condition, passes_if);
}

static instruction fact_of_access(value_id reference)
{
    return instruction_new(WEFT_OP_REF_BITS, TYPE_NONE, 0, reference, 0, 0);
}

bool is_never_null(const weft_builder *b, value_id reference)
{
    return instruction_at(b->fn, reference)->op == WEFT_OP_ALLOCATE ||
           value_table_get(&b->values, fact_of_access(reference), 0) != NO_VALUE;
}

/* Only the first access through a reference can fault, and the others must stay behind it. */
static void note_access(weft_builder *b, instruction *access)
{
    value_id reference = access->operands[0];
    if (!is_never_null(b, reference))
        value_table_put(b->memory, &b->values, fact_of_access(reference), 0, reference);
    else if (access->access & WEFT_MAY_FAULT)
        access->access &= (uint8_t) ~(WEFT_MAY_FAULT | WEFT_MOVABLE);
}

/* ---- Memory ---- */

uint32_t classes_written(const instruction *ins)
{
    if (op_is(ins->op, IS_CALL | IS_ATOMIC) && ins->op != WEFT_OP_CALL_C)
        return ins->op == WEFT_OP_PEEK ? 0 : UINT32_MAX;
    if (!op_is(ins->op, IS_STORE | IS_CALL) && ins->op != WEFT_OP_STORE_MASKED)
        return 0;
    uint32_t alias = ins->access & WEFT_ALIAS_MASK;
    return alias == WEFT_ALIAS_ANY ? UINT32_MAX : 1U << alias | 1U << WEFT_ALIAS_ANY;
}

void build_clobber(weft_builder *b, uint32_t classes)
{
    uint32_t version = ++b->last_version;
    if (classes == UINT32_MAX) {
        for (uint32_t alias = 0; alias < ALIAS_CLASS_COUNT; alias++)
            b->versions.of_class[alias] = version;
        return;
    }
    for_each_bit (alias, classes)
        b->versions.of_class[alias] = version;
}

static uint32_t version_of_access(const weft_builder *b, uint32_t access)
{
    return access & WEFT_INVARIANT ? NO_INDEX : b->versions.of_class[access & WEFT_ALIAS_MASK];
}

/* Steps back through the stores that cannot have changed what the load reads, and gives the value
 * that it had before one of them, or NO_VALUE. */
static value_id find_before_stores(const weft_builder *b, const instruction *load, instruction key,
                                   uint32_t version)
{
    enum { MOST_STORES = 12 };
    uint32_t alias = load->access & WEFT_ALIAS_MASK;
    value_id known = value_table_get(&b->values, key, version);
    for (uint32_t i = 0; i < MOST_STORES && !known && version < b->origins.count; i++) {
        version_origin origin = b->origins.items[version];
        const instruction *store = instruction_at(b->fn, origin.store);
        bool is_own = (store->access & WEFT_ALIAS_MASK) == alias;
        if (!origin.store || !(is_own || alias == WEFT_ALIAS_ANY) ||
            !are_disjoint(b->fn, store, load))
            break;
        version = is_own ? origin.of_own_class : origin.of_any_class;
        known = value_table_get(&b->values, key, version);
    }
    return known;
}

/* For the store that is appended next. */
static void note_origin(weft_builder *b, const instruction *store)
{
    while (b->origins.count <= b->last_version)
        vector_push(b->memory, &b->origins, (version_origin){NO_VALUE, 0, 0});
    vector_push(b->memory, &b->origins,
                (version_origin){b->fn->code.count,
                                 b->versions.of_class[store->access & WEFT_ALIAS_MASK],
                                 b->versions.of_class[WEFT_ALIAS_ANY]});
}

static value_id share_load(weft_builder *b, instruction load)
{
    /* Who reads a header as invariant ignores the collector's byte. */
    const instruction *base = instruction_at(b->fn, load.operands[0]);
    if (UNLIKELY(base->op == WEFT_OP_ALLOCATE) && load.op == WEFT_OP_LOAD &&
        load.type == WEFT_I64 && load.offset == 0 && load.access & WEFT_INVARIANT)
        return base->operands[1];

    uint32_t alias = load.access & WEFT_ALIAS_MASK;
    uint32_t version = version_of_access(b, load.access);
    instruction key =
        instruction_new(load.op, load.type, alias, load.operands[0], 0, load.immediate);
    value_id known =
        version < b->origins.count ? find_before_stores(b, &load, key, version) : NO_VALUE;
    return known ? known : share(b, value_table_at(b->memory, &b->values, key, version), load);
}

static void remember_store(weft_builder *b, const instruction *store)
{
    value_id value = store->operands[1];
    uint32_t alias = store->access & WEFT_ALIAS_MASK;
    instruction key = instruction_new(WEFT_OP_LOAD, type_of(b->fn, value), alias,
                                      store->operands[0], 0, store->immediate);
    value_table_put(b->memory, &b->values, key, version_of_access(b, store->access), value);
}

static value_id build_masked(weft_builder *b, instruction ins)
{
    value_id mask = ins.operands[operations[ins.op].operand_count - 1];
    bool is_store = ins.op == WEFT_OP_STORE_MASKED;
    if (is_filled_with(b->fn, mask, 0))
        return is_store ? NO_VALUE : mask;
    if (is_filled_with(b->fn, mask, UINT8_MAX) && ins.op != WEFT_OP_GATHER)
        return build_instruction(b, instruction_new(is_store ? WEFT_OP_STORE : WEFT_OP_LOAD,
                                                    ins.type, ins.access, ins.operands[0],
                                                    is_store ? ins.operands[1] : NO_VALUE, 0));
    if (!is_store)
        return share(
            b, value_table_at(b->memory, &b->values, ins, version_of_access(b, ins.access)), ins);
    build_clobber(b, classes_written(&ins));
    return append(b, ins);
}

static bool is_zero_word(const function *fn, value_id value)
{
    const instruction *ins = instruction_at(fn, value);
    return is_scalar_constant(ins) && constant_bits(ins) == 0;
}

/* ---- Instructions ---- */

value_id build_instruction(weft_builder *b, instruction ins)
{
    if (b->is_literal)
        return append(b, ins);

    if (op_is(ins.op, IS_FLOATING))
        return share_floating(b, ins);
    if (op_is(ins.op, IS_ARITHMETIC)) {
        value_id simpler = fold(b, &ins);
        return simpler ? simpler : share(b, value_table_at(b->memory, &b->values, ins, 0), ins);
    }
    if (op_is(ins.op, IS_LOAD | IS_STORE) && rules_out_null(b->fn, &ins))
        note_access(b, &ins);
    if (op_is(ins.op, IS_LOAD))
        return share_load(b, ins);
    if (op_is(ins.op, IS_MASKED))
        return build_masked(b, ins);
    if (ins.op == WEFT_OP_TRAP_IF || ins.op == WEFT_OP_CHECK) {
        append_guard(b, ins);
        return NO_VALUE;
    }
    if (ins.op == WEFT_OP_WRITE_BARRIER && is_zero_word(b->fn, ins.operands[2]))
        return NO_VALUE;

    if (op_is(ins.op, IS_STORE) && b->fn->tells_offsets_apart)
        note_origin(b, &ins);
    if (op_is(ins.op, IS_STORE | IS_ATOMIC))
        build_clobber(b, classes_written(&ins));
    if (ins.op == WEFT_OP_STORE)
        remember_store(b, &ins);
    return append(b, ins);
}

value_id build_binary(weft_builder *b, weft_op op, value_id x, value_id y)
{
    uint8_t type = operation_result(op, type_of(b->fn, x));
    return build_instruction(b, instruction_new(op, type, 0, x, y, 0));
}

value_id build_unary(weft_builder *b, weft_op op, value_id x)
{
    return build_binary(b, op, x, NO_VALUE);
}

value_id build_load(weft_builder *b, uint32_t type, value_id address, int32_t offset,
                    uint32_t access)
{
    return build_instruction(b,
                             (instruction){WEFT_OP_LOAD, (uint8_t)type, .access = (uint8_t)access,
                                           .operands = {address, 0, (uint32_t)offset}});
}

void build_store(weft_builder *b, value_id address, int32_t offset, value_id value, uint32_t access)
{
    build_instruction(b, (instruction){WEFT_OP_STORE, TYPE_NONE, .access = (uint8_t)access,
                                       .operands = {address, value, (uint32_t)offset}});
}

/* The callee of an indirect call whose target and context are both known, or NULL. */
static weft_function *known_callee(const weft_builder *b, const weft_signature *signature,
                                   value_span operands)
{
    const instruction *target = instruction_at(b->fn, operands.items[0]);
    if (target->op != WEFT_OP_FUNCTION ||
        instruction_at(b->fn, operands.items[1])->op != WEFT_OP_CONTEXT)
        return NULL;
    weft_function *callee = b->fn->symbols.items[target->immediate].function;
    return callee->signature == signature ? callee : NULL;
}

value_id build_inlinable_target(weft_builder *b, value_id target, value_id context)
{
    if (instruction_at(b->fn, context)->op == WEFT_OP_CONTEXT)
        return target;
    value_id is_own = build_binary(b, WEFT_OP_EQ, context, build_context(b));
    value_id zero = build_constant(b, WEFT_I64, 0);
    return build_instruction(
        b, (instruction){WEFT_OP_SELECT, WEFT_I64, .operands = {target, zero, is_own}});
}

value_id build_call(weft_builder *b, weft_op op, weft_function *callee,
                    const weft_signature *signature, value_span operands)
{
    if (call_prefix(op) == 2 && !b->is_literal) {
        callee = known_callee(b, signature, operands);
        if (callee) {
            op = is_tail_call(op) ? WEFT_OP_TAIL_CALL : WEFT_OP_CALL;
            operands = (value_span){operands.items + 2, operands.count - 2};
        }
    }

    instruction call = {.op = (uint16_t)op, .access = b->call_alias};
    b->call_alias = WEFT_ALIAS_ANY;
    call.symbol =
        callee ? intern_function(b, callee) : intern_symbol(b, (symbol){.signature = signature});
    call.list = append_list(b, operands.items, operands.count);
    if (is_tail_call(op)) {
        terminate(b, call, NULL, 0);
        return NO_VALUE;
    }

    if (b->is_counting && op == WEFT_OP_CALL_INDIRECT) {
        value_id target = build_inlinable_target(b, operands.items[0], operands.items[1]);
        append(b, (instruction){WEFT_OP_COUNT_TARGET, .operands = {target}});
    }
    if (b->call_state && op != WEFT_OP_CALL_C)
        append(b, (instruction){WEFT_OP_CALL_STATE, .operands = {b->call_state}});
    build_clobber(b, classes_written(&call));
    value_id made = append(b, call);
    for (uint32_t i = 0; i < signature->result_count; i++)
        append(b, (instruction){WEFT_OP_RESULT, signature->results[i], .immediate = i});
    return made;
}

value_id build_frame_state(weft_builder *b, uint32_t tag, value_id parent, value_span values)
{
    instruction state = {.op = WEFT_OP_FRAME_STATE};
    state.tag = tag;
    state.has_parent = parent != NO_VALUE;
    state.list = append_list(b, &parent, state.has_parent);
    state.list.count += append_list(b, values.items, values.count).count;
    return append(b, state);
}

/* ---- Terminators ---- */

void build_jump(weft_builder *b, block_id target, const value_id *arguments)
{
    instruction jump = {.op = WEFT_OP_JUMP};
    uint32_t count = block_at(b->fn, target)->parameters.count;
    assert(arguments || count == 0);
    jump.list = append_list(b, arguments, arguments ? count : 0);
    terminate(b, jump, &(edge){target, 1}, 1);
}

void build_branch(weft_builder *b, value_id condition, edge if_true, edge if_false)
{
    if (!b->is_literal && fold_condition(b->fn, &condition))
        SWAP(if_true, if_false);

    bool holds = true;
    if (if_true.target == if_false.target || is_decided(b, condition, &holds))
        build_jump(b, holds ? if_true.target : if_false.target, NULL);
    else
        terminate(b, (instruction){WEFT_OP_BRANCH, .operands = {condition}},
                  (edge[]){if_true, if_false}, 2);
}

void build_switch(weft_builder *b, value_id index, const block_id *targets, uint32_t count)
{
    const instruction *chosen = instruction_at(b->fn, index);
    if (chosen->op == WEFT_OP_CONST && !b->is_literal) {
        build_jump(b, targets[MIN(chosen->bits[0], count - 1)], NULL);
        return;
    }

    /* Every place is NO_INDEX again when this returns. */
    while (b->successor_places.count < b->fn->blocks.count)
        vector_push(b->memory, &b->successor_places, NO_INDEX);
    uint32_t *places = b->successor_places.items;
    uint32_t *table = arena_array(b->memory, uint32_t, count);
    edge *edges = arena_array(b->memory, edge, count);
    uint32_t edge_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (places[targets[i]] == NO_INDEX) {
            places[targets[i]] = edge_count;
            edges[edge_count++] = (edge){targets[i], UNKNOWN_PROBABILITY};
        }
        table[i] = places[targets[i]];
    }
    for (uint32_t i = 0; i < edge_count; i++)
        places[edges[i].target] = NO_INDEX;

    if (edge_count == 1) {
        build_jump(b, targets[0], NULL);
    } else if (count == 2 && !b->is_literal) {
        build_branch(b, index, edges[1], edges[0]);
    } else {
        instruction choice = {WEFT_OP_SWITCH, .operands = {index}};
        choice.list = append_list(b, table, count);
        terminate(b, choice, edges, edge_count);
    }
}

void build_return(weft_builder *b, const value_id *results)
{
    instruction ins = {.op = WEFT_OP_RETURN};
    ins.list = append_list(b, results, b->fn->declaration->signature->result_count);
    terminate(b, ins, NULL, 0);
}

void build_trap(weft_builder *b, uint32_t code)
{
    terminate(b, (instruction){WEFT_OP_TRAP, .immediate = code}, NULL, 0);
}

void build_catch(weft_builder *b, block_id next, block_id handler)
{
    terminate(b, (instruction){.op = WEFT_OP_CATCH}, (edge[]){{next, 1}, {handler, 0}}, 2);
}

void mark_guard(const function *fn, block_id source, block_id failure)
{
    instruction *branch = block_terminator(fn, source);
    if (branch->op == WEFT_OP_BRANCH)
        branch->failure_side =
            block_edges(fn, source)[0].target == failure ? FAILS_IF_TRUE : FAILS_IF_FALSE;
}
