#include "codegen/convention.h"

#include "codegen/target.h"

static passing_place place(passing_cursor *cursor, uint32_t type, const uint8_t *integers,
                           uint32_t integer_count, uint32_t vector_count)
{
    bool is_vector = registers_for_type(type) == target.vectors;
    if (is_vector && cursor->vectors < vector_count)
        return (passing_place){convention.first_vector + cursor->vectors++, 0};
    if (!is_vector && cursor->integers < integer_count)
        return (passing_place){integers[cursor->integers++], 0};

    uint32_t size = MAX(type_size(type), 8);
    uint32_t offset = (uint32_t)align_up(cursor->stack_size, size);
    cursor->stack_size = offset + size;
    return (passing_place){NO_REGISTER, offset};
}

passing_place place_argument(passing_cursor *cursor, uint32_t type)
{
    return place(cursor, type, convention.integer_arguments, INTEGER_ARGUMENT_COUNT,
                 VECTOR_ARGUMENT_COUNT);
}

passing_place place_result(passing_cursor *cursor, uint32_t type)
{
    return place(cursor, type, convention.integer_results, INTEGER_RESULT_COUNT,
                 VECTOR_RESULT_COUNT);
}

uint32_t stack_arguments_size(const weft_signature *signature)
{
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        place_argument(&cursor, signature->parameters[i]);
    return (uint32_t)align_up(cursor.stack_size, STACK_ALIGNMENT);
}

uint32_t stack_results_size(const weft_signature *signature)
{
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->result_count; i++)
        place_result(&cursor, signature->results[i]);
    return (uint32_t)align_up(cursor.stack_size, STACK_ALIGNMENT);
}
