/* Every call is made as one variadic call that fills all argument registers of the System V
 * convention, and passes the rest as a structure, which lands where stack arguments belong. The
 * callee takes what it expects. This shares nothing with the back end, which it is used to check.
 */
#include "reference/call_c.h"

#include "ir/operation.h"

enum { WORD_REGISTERS = 6, VECTOR_REGISTERS = 8, STACK_BYTES = 2048 };

typedef uint64_t vector_register __attribute__((vector_size(16)));

typedef struct stack_arguments {
    _Alignas(16) uint8_t bytes[STACK_BYTES];
} stack_arguments;

typedef uint64_t gives_word(uint64_t, ...);
typedef vector_register gives_vector(uint64_t, ...);

static bool is_word(uint32_t type)
{
    return RULE_WORD >> type & 1;
}

weft_error *call_c(uintptr_t address, const weft_signature *signature, const weft_datum *arguments,
                   weft_datum *result)
{
    uint64_t words[WORD_REGISTERS] = {0};
    vector_register vectors[VECTOR_REGISTERS] = {0};
    stack_arguments stack = {0};
    uint32_t word_count = 0;
    uint32_t vector_count = 0;
    size_t stack_size = 0;

    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t type = signature->parameters[i];
        size_t size = MAX(type_size(type), sizeof(uint64_t));
        if (is_word(type) && word_count < WORD_REGISTERS) {
            words[word_count++] = (uint64_t)arguments[i].i64;
        } else if (!is_word(type) && vector_count < VECTOR_REGISTERS) {
            memcpy(&vectors[vector_count++], &arguments[i], size);
        } else {
            stack_size = align_up(stack_size, size) + size;
            if (stack_size > STACK_BYTES)
                return weft_error_new(WEFT_LIMIT, "a call to C has too many arguments");
            memcpy(stack.bytes + stack_size - size, &arguments[i], size);
        }
    }

#define CALL_AS(type)                                                                         \
    ((type *)address)(words[0], words[1], words[2], words[3], words[4], words[5], vectors[0], \
                      vectors[1], vectors[2], vectors[3], vectors[4], vectors[5], vectors[6], \
                      vectors[7], stack)
    uint8_t type = signature->result_count ? signature->results[0] : WEFT_I64;
    vector_register value =
        is_word(type) ? (vector_register){CALL_AS(gives_word)} : CALL_AS(gives_vector);
    *result = (weft_datum){0};
    memcpy(result, &value, type_size(type));
    return NULL;
}
