/* Every call is made as one variadic call that fills all argument registers of the CPU's
 * convention, and passes the rest as words, which land where stack arguments belong. The
 * callee takes what it expects. This shares nothing with the back end, which it is used to check.
 */
#include "reference/call_c.h"

#include "ir/operation.h"

#ifdef __x86_64__
#define WORD_REGISTERS 6
#define ALL_WORDS(w) w[0], w[1], w[2], w[3], w[4], w[5]
#else
#define WORD_REGISTERS 8
#define ALL_WORDS(w) EIGHT(w, 0)
#endif

#define EIGHT(w, i) \
    w[i], w[(i) + 1], w[(i) + 2], w[(i) + 3], w[(i) + 4], w[(i) + 5], w[(i) + 6], w[(i) + 7]
#define THIRTY_TWO(w, i) EIGHT(w, i), EIGHT(w, (i) + 8), EIGHT(w, (i) + 16), EIGHT(w, (i) + 24)

enum { VECTOR_REGISTERS = 8, STACK_WORDS = 96 };

typedef uint64_t vector_register __attribute__((vector_size(16)));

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
    uint64_t stack[STACK_WORDS] = {0};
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
            if (stack_size > sizeof stack)
                return weft_error_new(WEFT_LIMIT, "a call to C has too many arguments");
            memcpy((uint8_t *)stack + stack_size - size, &arguments[i], size);
        }
    }

#define CALL_AS(type)                                                            \
    ((type *)address)(ALL_WORDS(words), EIGHT(vectors, 0), THIRTY_TWO(stack, 0), \
                      THIRTY_TWO(stack, 32), THIRTY_TWO(stack, 64))
    uint8_t type = signature->result_count ? signature->results[0] : WEFT_I64;
    vector_register value =
        is_word(type) ? (vector_register){CALL_AS(gives_word)} : CALL_AS(gives_vector);
    *result = (weft_datum){0};
    memcpy(result, &value, type_size(type));
    return NULL;
}
