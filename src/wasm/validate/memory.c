/* Checks the instructions on memories and data segments. */
#include "wasm/validate/memory.h"

static void check_lane_access(validator *v, const wasm_opcode *opcode)
{
    value_type address = check_memory_argument(v, opcode);
    read_lane(v, VECTOR_BYTES / opcode->size);
    pop(v, WEFT_WASM_V128);
    pop(v, address);
    if (opcode->result)
        push(v, opcode->result);
}

static void check_atomic(validator *v, const wasm_opcode *opcode)
{
    wasm_reader again = v->reader;
    value_type address = check_memory_argument(v, opcode);
    if (read_memory_argument(&again).alignment != lowest_bit(opcode->size))
        invalid(v, "atomic alignment must be natural");

    if (opcode->form == FORM_ATOMIC_WAIT)
        pop(v, WEFT_WASM_I64);
    if (opcode->form == FORM_ATOMIC_COMPARE_SWAP)
        pop(v, opcode->first);
    if (opcode->first)
        pop(v, opcode->first);
    pop(v, address);
    if (opcode->result)
        push(v, opcode->result);
}

static value_type read_address_type(validator *v)
{
    return address_type_of_memory(v, read_u32(&v->reader));
}

static void check_whole_memory(validator *v, wasm_form form)
{
    if (form == FORM_MEMORY_INIT)
        read_data_index(v);
    value_type target = read_address_type(v);
    if (form == FORM_MEMORY_COPY) {
        value_type source = read_address_type(v);
        pop(v, source == target ? target : WEFT_WASM_I32);
        pop(v, source);
    } else if (form == FORM_MEMORY_FILL || form == FORM_MEMORY_INIT) {
        pop(v, form == FORM_MEMORY_FILL ? target : WEFT_WASM_I32);
        pop(v, WEFT_WASM_I32);
    }
    if (form != FORM_MEMORY_SIZE)
        pop(v, target);
    if (form == FORM_MEMORY_SIZE || form == FORM_MEMORY_GROW)
        push(v, target);
}

void wasm_check_memory(validator *v, const wasm_opcode *opcode)
{
    switch (opcode->form) {
    case FORM_DATA_DROP:
        read_data_index(v);
        break;
    case FORM_LOAD_LANE:
    case FORM_STORE_LANE:
        check_lane_access(v, opcode);
        break;
    case FORM_ATOMIC_LOAD ... FORM_ATOMIC_NOTIFY:
        check_atomic(v, opcode);
        break;
    case FORM_ATOMIC_FENCE:
        if (read_byte(&v->reader) != 0)
            invalid(v, "zero byte expected");
        break;
    default:
        check_whole_memory(v, opcode->form);
    }
}
