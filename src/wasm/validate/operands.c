/* The operand stack, where it is not simple: subtypes, unreachable code, errors and growth. */
#include "wasm/validate/validator.h"

void wasm_mismatch(const validator *v, const char *expected, const char *found)
{
    wasm_reader again = {v->instruction, v->reader.end, v->reader.source};
    invalid(v, "type mismatch in %s: expected %s, found %s", read_opcode(&again)->name, expected,
            found);
}

void wasm_grow_operands(validator *v)
{
    if (v->operands.count == WASM_MAX_STACK_VALUES)
        wasm_fail(v->reader.source, v->instruction, WEFT_LIMIT,
                  "too many values on the stack: the limit is %d", WASM_MAX_STACK_VALUES);
    vector_reserve(v->scratch, &v->operands, 1);
    v->operands.capacity = MIN(v->operands.capacity, WASM_MAX_STACK_VALUES);
}

value_type wasm_peek(const validator *v, uint32_t depth, value_type expected)
{
    if (depth >= v->operands.count - v->floor) {
        if (!vector_last(&v->frames).is_unreachable)
            wasm_mismatch(v, expected == ANY_TYPE ? "a value" : describe_type(v, expected),
                          "nothing");
        return ANY_TYPE;
    }
    value_type found = v->operands.items[v->operands.count - 1 - depth];
    if (found != ANY_TYPE && expected != ANY_TYPE)
        require_match(v, found, expected);
    return found;
}

value_type wasm_pop_slowly(validator *v, value_type expected)
{
    value_type found = wasm_peek(v, 0, expected);
    v->operands.count -= v->operands.count > v->floor;
    return found;
}
