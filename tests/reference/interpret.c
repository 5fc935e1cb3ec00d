/* Runs functions one instruction at a time, on an explicit stack of frames.
 *
 * A function is built literally at its first call. Its frame has a datum for every instruction and
 * variable, and the bytes beyond a value's size are always zero, as `evaluate` wants them. */
#include "reference/interpret.h"

#include "base/error.h"
#include "ir/builder.h"
#include "ir/evaluate.h"
#include "reference/call_c.h"

#include <stdlib.h>

enum {
    DEPTH_LIMIT = 100000,
    BACKTRACE_LIMIT = 100,
    SLOT_ALIGNMENT = 16,
    LANE_SIZE = 4, /* of the vectors of narrow and masked accesses */
    UNINITIALIZED_BYTE = 0xa5,
};

typedef struct frame {
    const function *fn;
    block_id block;
    value_id next;
    uint8_t *context;
    wide_datum *values; /* one allocation, with the variables and then the slots behind it */
    wide_datum *variables;
} frame;

typedef struct interpreter {
    const interpreter_options *options;
    arena memory;
    jmp_buf exhausted;
    VECTOR(frame) frames;
    VECTOR(const function *) bodies;
    number_map body_indices; /* by declaration */
    VECTOR(weft_function *) targets;
    number_map target_indices;  /* by address */
    VECTOR(wide_datum) passing; /* the values on their way to a block, a callee or a caller */
} interpreter;

static wide_datum word_datum(uint64_t bits)
{
    wide_datum datum = {0};
    datum.halves[0].i64 = (int64_t)bits;
    return datum;
}

static wide_datum datum_of(uint32_t type, const void *bytes)
{
    wide_datum datum = {0};
    memcpy(&datum, bytes, type_size(type));
    return datum;
}

static weft_error *trap(uint32_t code)
{
    return code ? weft_trap_error(code) : NULL;
}

/* ---- Functions and frames -------------------------------------------------------------------- */

static void add_target(interpreter *in, weft_function *target)
{
    uint32_t *index = number_map_at(&in->memory, &in->target_indices, target->address);
    if (*index == NO_INDEX) {
        *index = in->targets.count;
        vector_push(&in->memory, &in->targets, target);
    }
}

static weft_error *find_body(interpreter *in, weft_function *declaration, const function **body)
{
    uint32_t *index = number_map_at(&in->memory, &in->body_indices, (uintptr_t)declaration);
    if (*index == NO_INDEX) {
        function *built = NULL;
        weft_error *error = build_function(&in->memory, declaration, true, &built);
        in->memory.on_exhausted = &in->exhausted;
        if (error)
            return error;
        *index = in->bodies.count;
        vector_push(&in->memory, &in->bodies, built);
    }
    *body = in->bodies.items[*index];
    return NULL;
}

static void set_floating_values(interpreter *in, const frame *top, uint8_t *const *slots)
{
    const function *fn = top->fn;
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (ins->op == WEFT_OP_CONST) {
            top->values[value] = constant_wide(fn, ins);
        } else if (ins->op == WEFT_OP_CONTEXT) {
            top->values[value].halves[0].pointer = top->context;
        } else if (ins->op == WEFT_OP_SLOT) {
            top->values[value].halves[0].pointer = slots[ins->immediate];
        } else if (ins->op == WEFT_OP_SYMBOL) {
            top->values[value] = word_datum(fn->symbols.items[ins->immediate].address);
        } else if (ins->op == WEFT_OP_FUNCTION) {
            weft_function *target = fn->symbols.items[ins->immediate].function;
            add_target(in, target);
            top->values[value] = word_datum(target->address);
        }
    }
}

static void push_frame(interpreter *in, const function *fn, uint8_t *context)
{
    size_t slot_count = fn->slot_sizes.count;
    size_t datum_count = (size_t)fn->code.count + fn->variable_types.count;
    size_t size = datum_count * sizeof(wide_datum) + slot_count * sizeof(uint8_t *);
    for (size_t i = 0; i < slot_count; i++)
        size += align_up(fn->slot_sizes.items[i], SLOT_ALIGNMENT);

    vector_reserve(&in->memory, &in->frames, 1);
    wide_datum *values = calloc(size / sizeof(wide_datum) + 1, sizeof(wide_datum));
    if (!values)
        arena_exhausted(&in->memory);
    frame *top = &in->frames.items[in->frames.count++];
    *top = (frame){.fn = fn, .values = values, .variables = values + fn->code.count};
    top->context = context;

    uint8_t **slots = (uint8_t **)((uint8_t *)values + size) - slot_count;
    uint8_t *next = (uint8_t *)(values + datum_count);
    for (size_t i = 0; i < slot_count; i++) {
        slots[i] = memset(next, UNINITIALIZED_BYTE, fn->slot_sizes.items[i]);
        next += align_up(fn->slot_sizes.items[i], SLOT_ALIGNMENT);
    }
    set_floating_values(in, top, slots);
}

static void pop_frame(interpreter *in)
{
    free(vector_pop(&in->frames).values);
}

/* ---- Control --------------------------------------------------------------------------------- */

static void pass_operands(interpreter *in, const frame *top, const instruction *ins)
{
    in->passing.count = 0;
    for_each_operand (operand, top->fn, ins)
        vector_push(&in->memory, &in->passing, top->values[operand]);
}

static void enter_block(frame *top, block_id id, const wide_datum *arguments)
{
    const block *target = block_at(top->fn, id);
    for (uint32_t i = 0; i < target->parameters.count; i++)
        top->values[block_parameters(top->fn, id)[i]] = arguments[i];
    top->block = id;
    top->next = target->first;
}

static uint32_t successor_taken(const frame *top, const instruction *ins)
{
    if (ins->op == WEFT_OP_BRANCH)
        return top->values[ins->operands[0]].halves[0].i32 == 0;
    if (ins->op != WEFT_OP_SWITCH)
        return 0;
    uint32_t index = (uint32_t)top->values[ins->operands[0]].halves[0].i32;
    return pool_items(top->fn, ins->list)[MIN(index, ins->list.count - 1)];
}

static weft_error *enter_function(interpreter *in, weft_function *callee, uint8_t *context,
                                  const wide_datum *arguments)
{
    if (in->frames.count == DEPTH_LIMIT)
        return trap(WEFT_TRAP_STACK_EXHAUSTED);
    const function *body = NULL;
    weft_error *error = find_body(in, callee, &body);
    if (error)
        return error;
    push_frame(in, body, context);
    enter_block(&vector_last(&in->frames), ENTRY_BLOCK, arguments);
    return NULL;
}

static bool are_same_types(const uint8_t *a, const uint8_t *b, uint32_t count)
{
    return count == 0 || memcmp(a, b, count) == 0;
}

/* Those of a text that no engine has loaded are not interned. */
static bool is_same_signature(const weft_signature *a, const weft_signature *b)
{
    return a->parameter_count == b->parameter_count && a->result_count == b->result_count &&
           are_same_types(a->parameters, b->parameters, a->parameter_count) &&
           are_same_types(a->results, b->results, a->result_count);
}

static weft_error *call(interpreter *in, const frame *top, const instruction *ins)
{
    const symbol *named = call_symbol(top->fn, ins);
    weft_function *callee = named->function;
    uint8_t *context = top->context;
    if (call_prefix(ins->op)) {
        uint32_t index =
            number_map_get(&in->target_indices, (uint64_t)in->passing.items[0].halves[0].i64);
        if (index == NO_INDEX ||
            !is_same_signature(in->targets.items[index]->signature, named->signature))
            return weft_error_new(WEFT_INVALID, "an indirect call has no function of its type");
        callee = in->targets.items[index];
        context = in->passing.items[1].halves[0].pointer;
    }
    if (is_tail_call(ins->op))
        pop_frame(in);
    return enter_function(in, callee, context, in->passing.items + call_prefix(ins->op));
}

static weft_error *call_host(interpreter *in, const weft_signature *signature)
{
    wide_datum *passed = in->passing.items;
    weft_datum narrow[in->passing.count];
    for (uint32_t i = 0; i < in->passing.count; i++)
        narrow[i] = passed[i].halves[0];
    weft_error *error = call_c((uintptr_t)narrow[0].i64, signature, narrow + 1, narrow);
    passed[0] = widened_datum(narrow[0]);
    return error;
}

/* ---- Memory ---------------------------------------------------------------------------------- */

/* What an access that may fault would do. */
static bool faults(const interpreter_options *options, const uint8_t *address, size_t size)
{
    uintptr_t offset = (uintptr_t)address - (uintptr_t)options->mapped;
    return offset > options->mapped_size || size > options->mapped_size - offset;
}

static wide_datum load(const instruction *ins, const uint8_t *address, uint32_t size)
{
    wide_datum datum = {0};
    if (is_vector_type(ins->type) && size < type_size(ins->type)) {
        instruction scalar = {.op = ins->op, .type = WEFT_I32};
        size_t step = access_size(ins->op, WEFT_I32);
        for (size_t i = 0; i < size / step; i++)
            memcpy(datum.bytes + LANE_SIZE * i,
                   load(&scalar, address + step * i, (uint32_t)step).bytes, LANE_SIZE);
        return datum;
    }
    memcpy(&datum, address, size);
    if (ins->op == WEFT_OP_LOAD8_S || ins->op == WEFT_OP_LOAD16_S || ins->op == WEFT_OP_LOAD32_S)
        datum.halves[0].i64 =
            sign_extend((uint64_t)datum.halves[0].i64, 8 * size) & (int64_t)type_mask(ins->type);
    return datum;
}

static void store(weft_op op, uint32_t type, uint8_t *address, const wide_datum *value)
{
    bool is_narrow = is_vector_type(type) && op != WEFT_OP_STORE;
    size_t step = access_size(op, is_narrow ? WEFT_I32 : type);
    for (size_t i = 0; i < access_size(op, type) / step; i++)
        memcpy(address + step * i, value->bytes + LANE_SIZE * i, step);
}

static wide_datum access_lanes(const function *fn, const instruction *ins,
                               const wide_datum *operands)
{
    uint32_t mask = operations[ins->op].operand_count - 1;
    wide_datum loaded = {0};
    for (uint32_t at = 0; at < type_size(type_of(fn, ins->operands[mask])); at += LANE_SIZE) {
        if (operands[mask].bytes[at + LANE_SIZE - 1] <= INT8_MAX)
            continue;
        int32_t offset = (int32_t)at;
        if (ins->op == WEFT_OP_GATHER)
            memcpy(&offset, operands[1].bytes + at, LANE_SIZE);
        uint8_t *address = (uint8_t *)(operands[0].halves[0].i64 + offset);
        if (ins->op == WEFT_OP_STORE_MASKED)
            memcpy(address, operands[1].bytes + at, LANE_SIZE);
        else
            memcpy(loaded.bytes + at, address, LANE_SIZE);
    }
    return loaded;
}

/* Plain accesses will do: the interpreter has one thread. */
static wide_datum update(const instruction *ins, uint8_t *address, const wide_datum operands[3])
{
    wide_datum old = datum_of(ins->type, address);
    wide_datum replacement = operands[1];
    if (ins->op == WEFT_OP_ATOMIC_ADD)
        replacement = word_datum((uint64_t)old.halves[0].i64 + (uint64_t)operands[1].halves[0].i64);
    else if (ins->op == WEFT_OP_ATOMIC_COMPARE_SWAP)
        replacement = old.halves[0].i64 == operands[1].halves[0].i64 ? operands[2] : old;
    memcpy(address, &replacement, type_size(ins->type));
    return old;
}

static uint32_t access_memory(const interpreter *in, const function *fn, const instruction *ins,
                              wide_datum *result)
{
    const wide_datum *operands = in->passing.items;
    bool is_store = ins->type == TYPE_NONE;
    weft_op op = (weft_op)ins->op;
    uint32_t size = access_size(op, is_store ? type_of(fn, ins->operands[1]) : ins->type);
    uint8_t *address =
        (uint8_t *)operands[0].halves[0].pointer + (op_is(op, IS_ATOMIC) ? 0 : ins->offset);
    if (ins->access & WEFT_MAY_FAULT && faults(in->options, address, size))
        return fault_trap(fn, ins);

    if (is_store)
        store(op, type_of(fn, ins->operands[1]), address, &operands[1]);
    else if (operations[op].operand_count == 1)
        *result = load(ins, address, size);
    else
        *result = update(ins, address, operands);
    return 0;
}

/* ---- Instructions ---------------------------------------------------------------------------- */

/* A return leaves its values in `passing`, where the caller's results find them. */
static weft_error *execute(interpreter *in, frame *top, const instruction *ins, wide_datum *result)
{
    const wide_datum *operands = in->passing.items;
    switch (ins->op) {
    case WEFT_OP_JUMP:
    case WEFT_OP_BRANCH:
    case WEFT_OP_SWITCH:
    case WEFT_OP_CATCH:
        enter_block(top, block_edges(top->fn, top->block)[successor_taken(top, ins)].target,
                    operands);
        return NULL;
    case WEFT_OP_RETURN:
        pop_frame(in);
        return NULL;
    case WEFT_OP_CALL:
    case WEFT_OP_CALL_INDIRECT:
    case WEFT_OP_TAIL_CALL:
    case WEFT_OP_TAIL_CALL_INDIRECT:
        return call(in, top, ins);
    case WEFT_OP_CALL_C:
        return call_host(in, call_symbol(top->fn, ins)->signature);
    case WEFT_OP_RESULT:
        *result = operands[ins->immediate];
        return NULL;
    case WEFT_OP_TRAP:
    case WEFT_OP_TRAP_IF:
        return ins->op == WEFT_OP_TRAP || operands[0].halves[0].i32
                   ? weft_trap_error(ins->immediate)
                   : NULL;
    case WEFT_OP_GET:
        *result = top->variables[ins->immediate];
        return NULL;
    case WEFT_OP_SET:
        top->variables[ins->immediate] = operands[0];
        return NULL;
    case WEFT_OP_REF_BITS:
    case WEFT_OP_REF_FROM_BITS:
        *result = operands[0];
        return NULL;
    case WEFT_OP_LOAD_MASKED:
    case WEFT_OP_STORE_MASKED:
    case WEFT_OP_GATHER:
        *result = access_lanes(top->fn, ins, operands);
        return NULL;
    case WEFT_OP_CHECK:
        return operands[0].halves[0].i32 ? NULL : weft_trap_error(TRAP_OF_FAILED_CHECK);
    case WEFT_OP_FRAME_STATE:
    case WEFT_OP_LOOP_STATE:
    case WEFT_OP_FENCE:
        return NULL;
    default:
        break;
    }
    if (op_is(ins->op, IS_LOAD | IS_STORE | IS_ATOMIC))
        return trap(access_memory(in, top->fn, ins, result));
    if (!op_is(ins->op, IS_ARITHMETIC))
        return weft_error_new(WEFT_UNSUPPORTED, "cannot interpret %s", operations[ins->op].name);
    weft_type type = (weft_type)type_of(top->fn, ins->operands[0]);
    return trap(evaluate_wide((weft_op)ins->op, type, ins->lane, operands, result));
}

static weft_error *run(interpreter *in)
{
    for (uint64_t steps = 1; in->frames.count; steps++) {
        if (steps == in->options->step_limit)
            return weft_error_new(WEFT_INTERRUPTED, "the interpreter ran out of steps");
        frame *top = &vector_last(&in->frames);
        value_id value = top->next++;
        const instruction *ins = instruction_at(top->fn, value);
        if (op_is(ins->op, IS_FLOATING))
            continue;
        if (ins->op != WEFT_OP_RESULT)
            pass_operands(in, top, ins);
        weft_error *error = execute(in, top, ins, &top->values[value]);
        if (error)
            return error;
    }
    return NULL;
}

static weft_error *add_backtrace(const interpreter *in, weft_error *error)
{
    for (uint32_t i = 0; i < MIN(in->frames.count, BACKTRACE_LIMIT); i++) {
        const frame *caller = &in->frames.items[in->frames.count - 1 - i];
        error = weft_error_add_frame(error, caller->fn->declaration->name,
                                     caller->fn->positions.items[caller->next - 1].offset);
    }
    return error;
}

static weft_error *start(interpreter *in, weft_function *entry, const weft_datum *arguments)
{
    in->memory.on_exhausted = &in->exhausted;
    if (setjmp(in->exhausted))
        return error_out_of_memory();

    for (uint32_t i = 0; i < in->options->target_count; i++)
        add_target(in, in->options->targets[i]);
    vector_reserve(&in->memory, &in->passing, 1);
    for (uint32_t i = 0; i < entry->signature->parameter_count; i++)
        vector_push(&in->memory, &in->passing,
                    datum_of(entry->signature->parameters[i], &arguments[i]));

    weft_error *error = enter_function(in, entry, in->options->context, in->passing.items);
    if (!error)
        error = run(in);
    return error ? add_backtrace(in, error) : NULL;
}

weft_error *interpret(weft_function *entry, const interpreter_options *options,
                      const weft_datum *arguments, weft_datum *results)
{
    interpreter in = {.options = options};
    weft_error *error = start(&in, entry, arguments);
    for (uint32_t i = 0; !error && i < entry->signature->result_count; i++)
        results[i] = in.passing.items[i].halves[0];
    while (in.frames.count)
        pop_frame(&in);
    arena_free(&in.memory);
    return error;
}

text_function *find_text_function(const text_module *module, const char *name)
{
    for (uint32_t i = 0; i < module->count; i++)
        if (strcmp(module->items[i]->declaration.name, name) == 0)
            return module->items[i];
    return NULL;
}
