/* Moves arguments and results between data and the places that the convention gives them. */
#include "codegen/border.h"

uintptr_t target_routine(runtime_routine routine)
{
    static void (*const routines[FIRST_TARGET_ROUTINE])(void) = {
        [ROUTINE_TRAP] = trap_routine,
        [ROUTINE_COMPILE] = compile_routine,
        [ROUTINE_TICK] = tick_routine,
        [ROUTINE_C_ENTRY] = c_entry_routine,
        [ROUTINE_DIRECT_ENTRY] = direct_entry_routine,
        [ROUTINE_HOST_FLOATS] = host_floats_routine,
        [ROUTINE_STANDARD_FLOATS] = standard_floats_routine,
        [ROUTINE_RESUME] = resume_routine,
    };
    return routine < FIRST_TARGET_ROUTINE ? (uintptr_t)routines[routine]
                                          : target_own_routine(routine);
}

uint32_t target_popped_size(const weft_signature *signature)
{
    return stack_arguments_size(signature);
}

/* ---- Arguments and results ---- */

static void put_datum(passing_registers *registers, uint8_t *stack, passing_place place,
                      uint32_t type, const weft_datum *datum)
{
    uint8_t *to = place.physical == NO_REGISTER ? stack + place.offset
                  : place.physical >= convention.first_vector
                      ? registers->vectors[place.physical - convention.first_vector].v128
                      : (uint8_t *)&registers->integers[place.physical];
    if (type == WEFT_V128) {
        memcpy(to, datum, sizeof *datum);
    } else {
        uint64_t word = type_size(type) == 4 ? (uint32_t)datum->i32 : (uint64_t)datum->i64;
        memcpy(to, &word, sizeof word);
    }
}

static weft_datum get_datum(const passing_registers *registers, const uint8_t *stack,
                            passing_place place, uint32_t type)
{
    const uint8_t *from = place.physical == NO_REGISTER ? stack + place.offset
                          : place.physical >= convention.first_vector
                              ? registers->vectors[place.physical - convention.first_vector].v128
                              : (const uint8_t *)&registers->integers[place.physical];
    weft_datum datum = {0};
    if (type == WEFT_V128) {
        memcpy(&datum, from, sizeof datum);
    } else {
        uint64_t word;
        memcpy(&word, from, sizeof word);
        datum.i64 = (int64_t)(word & type_mask(type));
    }
    return datum;
}

weft_error *target_call(const weft_signature *signature, uintptr_t code, void *context,
                        const weft_datum *arguments, weft_datum *results, uintptr_t *entry_frame)
{
    uint8_t stack[((size_t)signature->parameter_count + signature->result_count + 1) *
                  sizeof(weft_datum)];
    outgoing_call call;
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t type = signature->parameters[i];
        put_datum(&call.registers, stack, place_argument(&cursor, type), type, &arguments[i]);
    }
    call.stack = stack;
    call.arguments_size = align_up(cursor.stack_size, STACK_ALIGNMENT);
    call.results_size = stack_results_size(signature);
    weft_error *error = enter_routine(code, &call, context, entry_frame);
    if (error)
        return error;

    cursor = (passing_cursor){0};
    for (uint32_t i = 0; i < signature->result_count; i++) {
        uint8_t type = signature->results[i];
        results[i] = get_datum(&call.registers, stack + call.arguments_size,
                               place_result(&cursor, type), type);
    }
    return runtime_return_hook(entry_frame);
}

uintptr_t target_c_call_loader(void)
{
    return (uintptr_t)c_call_loader;
}

void target_read_c_arguments(const c_call *call, const weft_signature *signature,
                             weft_datum *arguments)
{
    passing_cursor cursor = {0};
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t type = signature->parameters[i];
        arguments[i] =
            get_datum(&call->registers, call->stack, place_argument(&cursor, type), type);
    }
}

void target_write_c_results(c_call *call, const weft_signature *signature,
                            const weft_datum *results)
{
    const uint8_t *next_integer = convention.integer_results;
    weft_datum *next_vector = call->registers.vectors;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        if (registers_for_type(signature->results[i]) == target.vectors)
            *next_vector++ = results[i];
        else
            call->registers.integers[*next_integer++] = (uint64_t)results[i].i64;
    }
}

intptr_t target_thread_offset(const thread_words *words)
{
    return (intptr_t)words - (intptr_t)__builtin_thread_pointer();
}
