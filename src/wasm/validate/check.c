/* Type-checks a function's body in one pass, by the algorithm in the specification's appendix, and
 * notes what it does that the rest of the module must allow for. */
#include "wasm/limits.h"
#include "wasm/validate/validator.h"

#define invalid(v, ...) wasm_fail((v)->reader.source, (v)->instruction, WEFT_INVALID, __VA_ARGS__)

/* ---- Operands ---- */

static _Noreturn void mismatch(const validator *v, const char *expected, const char *found)
{
    wasm_reader again = {v->instruction, v->reader.end, v->reader.source};
    invalid(v, "type mismatch in %s: expected %s, found %s", read_opcode(&again)->name, expected,
            found);
}

static void grow_operands(validator *v)
{
    if (v->operands.count == WASM_MAX_STACK_VALUES)
        wasm_fail(v->reader.source, v->instruction, WEFT_LIMIT,
                  "too many values on the stack: the limit is %d", WASM_MAX_STACK_VALUES);
    vector_reserve(v->scratch, &v->operands, 1);
    v->operands.capacity = MIN(v->operands.capacity, WASM_MAX_STACK_VALUES);
}

static inline void push(validator *v, weft_wasm_type type)
{
    if (UNLIKELY(v->operands.count == v->operands.capacity))
        grow_operands(v);
    v->operands.items[v->operands.count++] = type;
}

/* The operand `depth` below the top, which must be of type `expected` unless that is ANY_TYPE. */
static weft_wasm_type peek(const validator *v, uint32_t depth, weft_wasm_type expected)
{
    if (depth >= v->operands.count - v->floor) {
        if (!vector_last(&v->frames).is_unreachable)
            mismatch(v, expected == ANY_TYPE ? "a value" : weft_wasm_type_name(expected),
                     "nothing");
        return ANY_TYPE;
    }
    weft_wasm_type found = v->operands.items[v->operands.count - 1 - depth];
    if (found != expected && found != ANY_TYPE && expected != ANY_TYPE)
        mismatch(v, weft_wasm_type_name(expected), weft_wasm_type_name(found));
    return found;
}

static weft_wasm_type pop_slowly(validator *v, weft_wasm_type expected)
{
    weft_wasm_type found = peek(v, 0, expected);
    v->operands.count -= v->operands.count > v->floor;
    return found;
}

static inline weft_wasm_type pop(validator *v, weft_wasm_type expected)
{
    if (UNLIKELY(v->operands.count == v->floor || vector_last(&v->operands) != expected))
        return pop_slowly(v, expected);
    return vector_pop(&v->operands);
}

static inline void push_all(validator *v, const weft_wasm_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        push(v, types[i]);
}

static inline void pop_all(validator *v, const weft_wasm_type *types, uint32_t count)
{
    while (count > 0)
        pop(v, types[--count]);
}

static void pop_integers(validator *v, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        pop(v, WEFT_WASM_I32);
}

/* ---- Control ---- */

static inline void push_frame(validator *v, wasm_form form, const weft_wasm_signature *type)
{
    v->floor = v->operands.count;
    vector_push(v->scratch, &v->frames,
                (open_block){.type = type, .height = v->floor, .form = (uint8_t)form});
}

static void mark_unreachable(validator *v)
{
    v->operands.count = v->floor;
    vector_last(&v->frames).is_unreachable = true;
}

static inline void check_block(validator *v, wasm_form form)
{
    const weft_wasm_signature *type = wasm_read_block_type(v->module, &v->reader);
    if (form == FORM_IF)
        pop(v, WEFT_WASM_I32);
    pop_all(v, type->parameters, type->parameter_count);
    push_frame(v, form, type);
    push_all(v, type->parameters, type->parameter_count);
}

static inline void pop_results(validator *v, const weft_wasm_signature *type)
{
    pop_all(v, type->results, type->result_count);
    if (v->operands.count != v->floor)
        mismatch(v, "no more values", "some left on the stack");
}

static void check_else(validator *v)
{
    open_block *frame = &vector_last(&v->frames);
    if (frame->form != FORM_IF)
        invalid(v, "else without if");
    pop_results(v, frame->type);
    frame->form = FORM_ELSE;
    frame->is_unreachable = false;
    push_all(v, frame->type->parameters, frame->type->parameter_count);
}

static inline void check_end(validator *v)
{
    const weft_wasm_signature *type = vector_last(&v->frames).type;
    pop_results(v, type);
    if (vector_pop(&v->frames).form == FORM_IF &&
        !wasm_same_types(type->parameters, type->parameter_count, type->results,
                         type->result_count))
        invalid(v, "type mismatch: an if without else must give what it takes");
    if (v->frames.count)
        v->floor = vector_last(&v->frames).height;
    push_all(v, type->results, type->result_count);
}

static inline open_block *read_label(validator *v)
{
    return &v->frames.items[v->frames.count - 1 - read_index(&v->reader, v->frames.count, "label")];
}

static inline type_list label_of(const open_block *frame)
{
    return label_types(frame->form, frame->type);
}

static inline void check_branch(validator *v, bool is_conditional)
{
    type_list label = label_of(read_label(v));
    if (is_conditional)
        pop(v, WEFT_WASM_I32);
    pop_all(v, label.types, label.count);
    if (is_conditional)
        push_all(v, label.types, label.count);
    else
        mark_unreachable(v);
}

static void check_branch_table(validator *v)
{
    uint32_t table = reader_offset(&v->reader);
    uint32_t count = wasm_read_count(&v->reader, UINT32_MAX, "branch targets");
    uint32_t arity = 0;
    pop(v, WEFT_WASM_I32);
    for (uint32_t i = 0; i <= count; i++) {
        open_block *frame = read_label(v);
        if (frame->last_table == table)
            continue;
        frame->last_table = table;
        type_list label = label_of(frame);
        if (i > 0 && label.count != arity)
            invalid(v, "type mismatch in br_table: its targets take %u and %u values", arity,
                    label.count);
        arity = label.count;
        for (uint32_t depth = 0; depth < arity; depth++)
            peek(v, depth, label.types[arity - 1 - depth]);
    }
    mark_unreachable(v);
}

static void check_return(validator *v)
{
    pop_all(v, v->locals.signature.results, v->locals.signature.result_count);
    mark_unreachable(v);
}

/* ---- Calls ---- */

/* Reading first keeps the threads from fighting over a note that is already made. */
static void note(module_notes *notes, uint32_t index, uint8_t fact)
{
    if ((notes[index] & fact) != fact)
        notes[index] |= fact;
}

/* Gives the type of its elements. */
static weft_wasm_type read_table(validator *v, uint8_t facts)
{
    uint32_t index = read_index(&v->reader, v->module->tables.count, "table");
    note(v->module->notes.tables, index, facts);
    return v->module->tables.items[index].type;
}

static void finish_call(validator *v, const weft_wasm_signature *callee, bool is_tail)
{
    pop_all(v, callee->parameters, callee->parameter_count);
    if (!is_tail) {
        push_all(v, callee->results, callee->result_count);
        return;
    }
    const weft_wasm_signature *caller = &v->locals.signature;
    if (!wasm_same_types(callee->results, callee->result_count, caller->results,
                         caller->result_count))
        mismatch(v, "a callee with the results of this function", "one with others");
    note(v->module->notes.functions, v->function, NOTE_MAKES_TAIL_CALL);
    mark_unreachable(v);
}

static void check_call(validator *v, bool is_tail)
{
    uint32_t index = read_index(&v->reader, v->module->functions.count, "function");
    finish_call(v, &type_of_function(v->module, index)->signature, is_tail);
}

static void check_indirect_call(validator *v, bool is_tail)
{
    uint32_t type = read_index(&v->reader, v->module->types.count, "type");
    if (read_table(v, 0) != WEFT_WASM_FUNCREF)
        mismatch(v, "a table of funcref", "one of externref");
    note(v->module->notes.types, type, NOTE_TESTED);
    pop(v, WEFT_WASM_I32);
    finish_call(v, &v->module->types.items[type].signature, is_tail);
}

/* ---- Values ---- */

static void check_select(validator *v)
{
    pop(v, WEFT_WASM_I32);
    weft_wasm_type second = pop(v, ANY_TYPE);
    weft_wasm_type first = pop(v, second);
    weft_wasm_type type = second == ANY_TYPE ? first : second;
    if (is_reference_type(type))
        mismatch(v, "a number or a vector", weft_wasm_type_name(type));
    push(v, type);
}

static void check_typed_select(validator *v)
{
    if (read_u32(&v->reader) != 1)
        invalid(v, "invalid result arity: select gives one value");
    weft_wasm_type type = wasm_read_value_type(&v->reader);
    pop(v, WEFT_WASM_I32);
    pop(v, type);
    pop(v, type);
    push(v, type);
}

static inline weft_wasm_type read_local(validator *v)
{
    return local_type(&v->locals, read_index(&v->reader, v->locals.count, "local"));
}

static inline const module_global *read_global(validator *v)
{
    return &v->module->globals.items[read_index(&v->reader, v->module->globals.count, "global")];
}

static inline void check_global_set(validator *v)
{
    const module_global *global = read_global(v);
    if (!global->is_mutable)
        invalid(v, "global is immutable");
    pop(v, global->type);
}

static void check_is_null(validator *v)
{
    weft_wasm_type type = pop(v, ANY_TYPE);
    if (type != ANY_TYPE && !is_reference_type(type))
        mismatch(v, "a reference", weft_wasm_type_name(type));
    push(v, WEFT_WASM_I32);
}

static void check_function_reference(validator *v)
{
    uint32_t index = read_index(&v->reader, v->module->functions.count, "function");
    if (!v->module->functions.items[index].is_referenced)
        invalid(v, "undeclared function reference %u", index);
    push(v, WEFT_WASM_FUNCREF);
}

static void read_lane(validator *v, uint32_t lane_count)
{
    uint8_t lane = read_byte(&v->reader);
    if (lane >= lane_count)
        invalid(v, "invalid lane index %u: there are %u lanes", lane, lane_count);
}

static void check_lane_operation(validator *v, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_SHUFFLE) {
        for (uint32_t i = 0; i < VECTOR_BYTES; i++)
            read_lane(v, 2 * VECTOR_BYTES);
    } else {
        read_lane(v, VECTOR_BYTES / opcode->size);
    }
    if (opcode->second)
        pop(v, opcode->second);
    pop(v, opcode->first);
    push(v, opcode->result);
}

/* ---- Memory and tables ---- */

static inline void require_memory(const validator *v)
{
    if (UNLIKELY(v->module->memories.count == 0))
        invalid(v, "unknown memory 0");
}

static inline void read_memory_argument(validator *v, const wasm_opcode *opcode)
{
    enum { NAMES_MEMORY = 64 };
    uint32_t alignment = read_u32(&v->reader);
    if (UNLIKELY(alignment > lowest_bit(opcode->size))) {
        if (alignment / NAMES_MEMORY == 1)
            reader_refuse(&v->reader, "multiple memories (multi-memory)");
        invalid(v, "alignment must not be larger than natural");
    }
    read_u32(&v->reader);
    require_memory(v);
}

static void check_lane_access(validator *v, const wasm_opcode *opcode)
{
    read_memory_argument(v, opcode);
    read_lane(v, VECTOR_BYTES / opcode->size);
    pop(v, WEFT_WASM_V128);
    pop(v, WEFT_WASM_I32);
    if (opcode->result)
        push(v, opcode->result);
}

static void read_memory_index(validator *v)
{
    if (read_byte(&v->reader) != 0)
        invalid(v, "zero byte expected");
    require_memory(v);
}

static void read_data_index(validator *v)
{
    if (!v->module->has_data_count)
        invalid(v, "data count section required");
    read_index(&v->reader, v->module->data_segments.count, "data segment");
}

static void check_memory_operation(validator *v, wasm_form form)
{
    if (form == FORM_MEMORY_INIT)
        read_data_index(v);
    if (form == FORM_MEMORY_COPY)
        read_memory_index(v);
    read_memory_index(v);

    if (form == FORM_MEMORY_SIZE || form == FORM_MEMORY_GROW) {
        pop_integers(v, form == FORM_MEMORY_GROW);
        push(v, WEFT_WASM_I32);
    } else {
        pop_integers(v, 3);
    }
}

static weft_wasm_type read_element_segment(validator *v)
{
    uint32_t index = read_index(&v->reader, v->module->element_segments.count, "elem segment");
    return v->module->element_segments.items[index].type;
}

static void check_table_transfer(validator *v, weft_wasm_type target, weft_wasm_type source)
{
    if (target != source)
        mismatch(v, weft_wasm_type_name(target), weft_wasm_type_name(source));
    pop_integers(v, 3);
}

static void check_table_write(validator *v, wasm_form form)
{
    weft_wasm_type segment = form == FORM_TABLE_INIT ? read_element_segment(v) : ANY_TYPE;
    weft_wasm_type table = read_table(v, NOTE_WRITTEN | (form == FORM_TABLE_GROW ? NOTE_GROWN : 0));
    switch (form) {
    case FORM_TABLE_INIT:
        check_table_transfer(v, table, segment);
        break;
    case FORM_TABLE_COPY:
        check_table_transfer(v, table, read_table(v, 0));
        break;
    case FORM_TABLE_GROW:
        pop(v, WEFT_WASM_I32);
        pop(v, table);
        push(v, WEFT_WASM_I32);
        break;
    default:
        pop_integers(v, form == FORM_TABLE_FILL);
        pop(v, table);
        pop(v, WEFT_WASM_I32);
        break;
    }
}

/* ---- Instructions ---- */

static inline void check_instruction(validator *v, const wasm_opcode *opcode)
{
    wasm_form form = opcode->form;
    switch (form) {
    case FORM_NONE:
    case FORM_NOP:
        break;
    case FORM_UNREACHABLE:
        mark_unreachable(v);
        break;
    case FORM_BLOCK:
    case FORM_LOOP:
    case FORM_IF:
        check_block(v, form);
        break;
    case FORM_ELSE:
        check_else(v);
        break;
    case FORM_END:
        check_end(v);
        break;
    case FORM_BR:
    case FORM_BR_IF:
        check_branch(v, form == FORM_BR_IF);
        break;
    case FORM_BR_TABLE:
        check_branch_table(v);
        break;
    case FORM_RETURN:
        check_return(v);
        break;
    case FORM_CALL:
    case FORM_RETURN_CALL:
        check_call(v, form == FORM_RETURN_CALL);
        break;
    case FORM_CALL_INDIRECT:
    case FORM_RETURN_CALL_INDIRECT:
        check_indirect_call(v, form == FORM_RETURN_CALL_INDIRECT);
        break;
    case FORM_DROP:
        pop(v, ANY_TYPE);
        break;
    case FORM_SELECT:
        check_select(v);
        break;
    case FORM_TYPED_SELECT:
        check_typed_select(v);
        break;
    case FORM_LOCAL_GET:
        push(v, read_local(v));
        break;
    case FORM_LOCAL_SET:
        pop(v, read_local(v));
        break;
    case FORM_LOCAL_TEE: {
        weft_wasm_type type = read_local(v);
        pop(v, type);
        push(v, type);
        break;
    }
    case FORM_GLOBAL_GET:
        push(v, read_global(v)->type);
        break;
    case FORM_GLOBAL_SET:
        check_global_set(v);
        break;
    case FORM_REF_NULL:
        push(v, wasm_read_heap_type(&v->reader));
        break;
    case FORM_REF_IS_NULL:
        check_is_null(v);
        break;
    case FORM_REF_FUNC:
        check_function_reference(v);
        break;
    case FORM_INTEGER:
        read_signed(&v->reader, opcode->size * 8U);
        push(v, opcode->result);
        break;
    case FORM_FLOAT:
    case FORM_VECTOR:
        read_bytes(&v->reader, opcode->size);
        push(v, opcode->result);
        break;
    case FORM_UNARY:
    case FORM_EQZ:
    case FORM_EXTEND32:
    case FORM_TRUNCATE:
        pop(v, opcode->first);
        push(v, opcode->result);
        break;
    case FORM_TERNARY:
        pop(v, opcode->second);
        __attribute__((fallthrough));
    case FORM_BINARY:
        pop(v, opcode->second);
        pop(v, opcode->first);
        push(v, opcode->result);
        break;
    case FORM_SHUFFLE:
    case FORM_EXTRACT_LANE:
    case FORM_REPLACE_LANE:
        check_lane_operation(v, opcode);
        break;
    case FORM_LOAD:
    case FORM_LOAD_EXTEND:
    case FORM_LOAD_SPLAT:
    case FORM_LOAD_ZERO:
        read_memory_argument(v, opcode);
        pop(v, WEFT_WASM_I32);
        push(v, opcode->result);
        break;
    case FORM_STORE:
        read_memory_argument(v, opcode);
        pop(v, opcode->first);
        pop(v, WEFT_WASM_I32);
        break;
    case FORM_LOAD_LANE:
    case FORM_STORE_LANE:
        check_lane_access(v, opcode);
        break;
    case FORM_MEMORY_SIZE:
    case FORM_MEMORY_GROW:
    case FORM_MEMORY_COPY:
    case FORM_MEMORY_FILL:
    case FORM_MEMORY_INIT:
        check_memory_operation(v, form);
        break;
    case FORM_DATA_DROP:
        read_data_index(v);
        break;
    case FORM_TABLE_GET:
        pop(v, WEFT_WASM_I32);
        push(v, read_table(v, 0));
        break;
    case FORM_TABLE_SIZE:
        read_table(v, 0);
        push(v, WEFT_WASM_I32);
        break;
    case FORM_TABLE_SET:
    case FORM_TABLE_GROW:
    case FORM_TABLE_FILL:
    case FORM_TABLE_COPY:
    case FORM_TABLE_INIT:
        check_table_write(v, form);
        break;
    case FORM_ELEM_DROP:
        read_element_segment(v);
        break;
    case FORM_TRY_TABLE ... FORM_RETHROW:
        wasm_refuse(v->reader.source, v->instruction, "exceptions");
    case FORM_RELAXED:
        wasm_refuse(v->reader.source, v->instruction, "relaxed SIMD");
    case FORM_ATOMIC_LOAD ... FORM_ATOMIC_FENCE:
        wasm_refuse(v->reader.source, v->instruction, "threads");
    default:
        wasm_refuse(v->reader.source, v->instruction, "GC or typed function references");
    }
}

void wasm_check_body(validator *v)
{
    const weft_wasm_signature *signature = &type_of_function(v->module, v->function)->signature;
    wasm_read_locals(&v->locals, &v->reader, *signature, v->scratch);
    v->operands.count = 0;
    push_frame(v, FORM_BLOCK, signature);
    while (v->frames.count) {
        v->instruction = v->reader.next;
        check_instruction(v, read_opcode(&v->reader));
    }
    if (reader_remaining(&v->reader))
        invalid(v, "%u bytes follow the end of the function", reader_remaining(&v->reader));
}
