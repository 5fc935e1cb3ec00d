/* Ends a job at its first error, from any depth:
 *
 *     spirv_failure failure;
 *     if (SPIRV_FAILED(&failure, module))
 *         return failure.error;
 */
#pragma once

#include "spirv/module.h"
#include "weft/error.h"

typedef struct spirv_failure {
    jmp_buf target;
    const spirv_module *module;
    weft_error *volatile error;
} spirv_failure;

#define SPIRV_FAILED(failure, about) setjmp(((failure)->module = (about), (failure)->target))

/* `place` is a line or a word offset, as the module has it. */
_Noreturn void spirv_fail_at(spirv_failure *failure, weft_status status, uint32_t place,
                             const char *format, ...) WEFT_PRINTF(4, 5);

#define spirv_fail(failure, instruction, ...) \
    spirv_fail_at(failure, WEFT_INVALID, (instruction)->place, __VA_ARGS__)

/* Some of the input as messages show it: cut short, and with control characters escaped. */
const char *spirv_excerpt(const spirv_module *module, const char *text, size_t length);

/* An id as messages show it: by its OpName, else as the text spells it, else by its number. A name
 * that two ids share has one of the latter behind it. Slow. */
const char *spirv_id_name(const spirv_module *module, spirv_id id);
