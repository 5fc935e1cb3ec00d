/* Type-checks a function's body in one pass, by the algorithm in the specification's appendix, and
 * notes what it does that the rest of the module must allow for. */
#include "wasm/validate/memory.h"

/* ---- Control ---- */

static void check_else(validator *v)
{
    if (vector_last(&v->frames).form != FORM_IF)
        invalid(v, "else without if");
    begin_arm(v, FORM_ELSE);
    push_all(v, vector_last(&v->frames).type->parameters);
}

static inline void check_end(validator *v)
{
    const open_block *frame = &vector_last(&v->frames);
    if (frame->form == FORM_IF && (frame->type->parameters.count || frame->type->results.count) &&
        !wasm_all_match(v->module->types.items, frame->type->parameters, frame->type->results))
        invalid(v, "type mismatch: an if without else must give what it takes");
    close_frame(v);
}

static inline void check_branch(validator *v, bool is_conditional)
{
    type_list label = label_of(read_label(v));
    if (is_conditional)
        pop(v, WEFT_WASM_I32);
    pop_all(v, label);
    if (is_conditional)
        push_all(v, label);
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
            wasm_peek(v, depth, label.types[arity - 1 - depth]);
    }
    mark_unreachable(v);
}

static void check_return(validator *v)
{
    pop_all(v, v->locals.signature->results);
    mark_unreachable(v);
}

/* ---- Calls ---- */

static void finish_call(validator *v, const defined_type *callee, bool is_tail)
{
    pop_all(v, callee->function.parameters);
    if (!is_tail) {
        push_all(v, callee->function.results);
        return;
    }
    if (!wasm_all_match(v->module->types.items, callee->function.results,
                        v->locals.signature->results))
        wasm_mismatch(v, "a callee with the results of this function", "one with others");
    note(v->module->notes.functions, v->function, NOTE_MAKES_TAIL_CALL);
    mark_unreachable(v);
}

static void check_call(validator *v, bool is_tail)
{
    uint32_t index = read_index(&v->reader, v->module->functions.count, "function");
    finish_call(v, type_of_function(v->module, index), is_tail);
}

static void check_indirect_call(validator *v, bool is_tail)
{
    const defined_type *type = wasm_read_type_index(v->module, &v->reader, HEAP_FUNC);
    const module_table *table = read_table(v, 0);
    require_match(v, table->type, WEFT_WASM_FUNCREF);
    pop(v, address_type(table->limits));
    finish_call(v, type, is_tail);
}

static void check_reference_call(validator *v, bool is_tail)
{
    const defined_type *type = wasm_read_type_index(v->module, &v->reader, HEAP_FUNC);
    pop(v, reference_to(v->module, type));
    finish_call(v, type, is_tail);
}

/* ---- Values ---- */

static void check_select(validator *v)
{
    pop(v, WEFT_WASM_I32);
    value_type second = pop(v, ANY_TYPE);
    value_type first = pop(v, second);
    value_type type = second == ANY_TYPE ? first : second;
    if (is_reference_type(type))
        wasm_mismatch(v, "a number or a vector", describe_type(v, type));
    push(v, type);
}

static void check_typed_select(validator *v)
{
    if (read_u32(&v->reader) != 1)
        invalid(v, "invalid result arity: select gives one value");
    value_type type = wasm_read_value_type(v->module, &v->reader);
    pop(v, WEFT_WASM_I32);
    pop(v, type);
    pop(v, type);
    push(v, type);
}

/* A local that cannot be null has no value until it is set, and loses it at the end of that block.
 */
static void use_strict_local(validator *v, uint32_t index, bool is_setting)
{
    if (index < v->locals.signature->parameters.count)
        return;
    if (!v->is_set.words)
        v->is_set = bitset_new(v->scratch, WASM_MAX_LOCALS);
    if (!is_setting && !bitset_has(v->is_set, index))
        invalid(v, "uninitialized local %u", index);
    if (bitset_insert(v->is_set, index))
        vector_push(v->scratch, &v->set_locals, index);
}

static inline value_type read_local(validator *v, bool is_setting)
{
    uint32_t index = read_index(&v->reader, v->locals.count, "local");
    value_type type = local_type(&v->locals, index);
    if (UNLIKELY(!is_nullable(type)))
        use_strict_local(v, index, is_setting);
    return type;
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

/* ---- Instructions ---- */

static inline void push_computed(validator *v, const wasm_opcode *opcode)
{
    if (UNLIKELY(MIN(opcode->first, opcode->result) < WEFT_WASM_I64))
        note(v->module->notes.functions, v->function, NOTE_USES_FLOATS);
    push(v, opcode->result);
}

static inline void check_instruction(validator *v, const wasm_opcode *opcode)
{
    wasm_form form = opcode->form;
    switch (form) {
    case FORM_NONE:
    case FORM_COUNT:
    case FORM_NOP:
        break;
    case FORM_UNREACHABLE:
        mark_unreachable(v);
        break;
    case FORM_BLOCK:
    case FORM_LOOP:
    case FORM_IF:
        open_frame(v, form, read_block_type(v));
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
    case FORM_CALL_REF:
    case FORM_RETURN_CALL_REF:
        check_reference_call(v, form == FORM_RETURN_CALL_REF);
        break;
    case FORM_TRY_TABLE ... FORM_RETHROW:
        wasm_check_exception_handling(v, form);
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
        push(v, read_local(v, false));
        break;
    case FORM_LOCAL_SET:
        pop(v, read_local(v, true));
        break;
    case FORM_LOCAL_TEE: {
        value_type type = read_local(v, true);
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
    case FORM_REF_NULL ... FORM_I31_GET:
        wasm_check_reference(v, form);
        break;
    case FORM_STRUCT_NEW ... FORM_STRUCT_SET:
        wasm_check_struct(v, opcode);
        break;
    case FORM_ARRAY_NEW ... FORM_ARRAY_INIT_ELEM:
        wasm_check_array(v, opcode);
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
        push_computed(v, opcode);
        break;
    case FORM_TERNARY:
        pop(v, opcode->second);
        __attribute__((fallthrough));
    case FORM_BINARY:
        pop(v, opcode->second);
        pop(v, opcode->first);
        push_computed(v, opcode);
        break;
    case FORM_SHUFFLE:
    case FORM_EXTRACT_LANE:
    case FORM_REPLACE_LANE:
        check_lane_operation(v, opcode);
        break;
    case FORM_RELAXED:
        for (uint32_t i = 0; i < opcode->size; i++)
            pop(v, opcode->first);
        push_computed(v, opcode);
        break;
    case FORM_LOAD:
    case FORM_LOAD_EXTEND:
    case FORM_LOAD_SPLAT:
    case FORM_LOAD_ZERO:
        check_load(v, opcode);
        break;
    case FORM_STORE:
        check_store(v, opcode);
        break;
    case FORM_LOAD_LANE:
    case FORM_STORE_LANE:
    case FORM_MEMORY_SIZE ... FORM_ATOMIC_FENCE:
        wasm_check_memory(v, opcode);
        break;
    case FORM_TABLE_GET ... FORM_ELEM_DROP:
        wasm_check_table(v, form);
        break;
    }
}

void wasm_check_body(validator *v)
{
    const function_type *signature = &type_of_function(v->module, v->function)->function;
    wasm_read_locals(&v->locals, &v->reader, v->module, signature, v->scratch);
    v->operands.count = 0;
    push_frame(v, FORM_BLOCK, signature);
    while (v->frames.count) {
        v->instruction = v->reader.next;
        check_instruction(v, read_opcode(&v->reader));
    }
    if (reader_remaining(&v->reader))
        invalid(v, "%u bytes follow the end of the function", reader_remaining(&v->reader));
}
