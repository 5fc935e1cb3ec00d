/* Checks the instructions on memories and data segments. */
#include "wasm/validate/memory.h"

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

void wasm_check_memory(validator *v, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_DATA_DROP)
        read_data_index(v);
    else if (opcode->form == FORM_LOAD_LANE || opcode->form == FORM_STORE_LANE)
        check_lane_access(v, opcode);
    else
        check_memory_operation(v, opcode->form);
}
