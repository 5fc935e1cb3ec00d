/* Moves arguments and results between data and the places that the convention gives them. */
#include "codegen/border.h"

uintptr_t target_routine(runtime_routine routine)
{
    static void (*const routines[FIRST_TARGET_ROUTINE])(void) = {
        [ROUTINE_TRAP] = trap_routine,
        [ROUTINE_COMPILE] = compile_routine,
        [ROUTINE_TICK] = tick_routine,
        [ROUTINE_C_ENTRY] = c_entry_routine,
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

static __attribute__((noinline)) weft_error *
call_in_general(uintptr_t code, const weft_signature *signature, void *context,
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
    call.has_vectors = cursor.vectors > 0;
    weft_error *error = enter_routine(code, &call, context, entry_frame);

    cursor = (passing_cursor){0};
    for (uint32_t i = 0; i < signature->result_count && !error; i++) {
        uint8_t type = signature->results[i];
        results[i] = get_datum(&call.registers, stack + call.arguments_size,
                               place_result(&cursor, type), type);
    }
    return error;
}

static bool travels_as_vector(uint32_t type)
{
    return type >= WEFT_F32 && type <= WEFT_V128;
}

/* Each argument is read at its own width. A wider load would wait for the caller's store to reach
 * the cache. */
weft_error *target_call(uintptr_t code, const weft_signature *signature, void *context,
                        const weft_datum *arguments, weft_datum *results, uintptr_t *entry_frame)
{
    if (UNLIKELY(signature->parameter_count > INTEGER_ARGUMENT_COUNT ||
                 signature->result_count > 1))
        return call_in_general(code, signature, context, arguments, results, entry_frame);

    outgoing_call call;
    const uint8_t *next_integer = convention.integer_arguments;
    weft_datum *next_vector = call.registers.vectors;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        uint8_t type = signature->parameters[i];
        if (type == WEFT_I32)
            call.registers.integers[*next_integer++] = (uint32_t)arguments[i].i32;
        else if (!travels_as_vector(type))
            call.registers.integers[*next_integer++] = (uint64_t)arguments[i].i64;
        else if (type == WEFT_V128)
            *next_vector++ = arguments[i];
        else
            next_vector++->i64 = type == WEFT_F32 ? (uint32_t)arguments[i].i32 : arguments[i].i64;
    }
    call.stack = NULL;
    call.has_vectors = next_vector != call.registers.vectors;
    weft_error *error = enter_routine(code, &call, context, entry_frame);
    if (error || signature->result_count == 0)
        return error;

    uint8_t type = signature->results[0];
    results[0] = get_datum(&call.registers, NULL,
                           (passing_place){travels_as_vector(type) ? convention.first_vector
                                                                   : convention.integer_results[0],
                                           0},
                           type);
    return NULL;
}

void target_describe_direct_entry(direct_entry *call, const weft_signature *signature,
                                  const thread_words *words)
{
    *call = (direct_entry){
        .counter = target_thread_offset(words) + (intptr_t)offsetof(thread_words, direct_calls),
        .refusals = stack_arguments_size(signature) ? NEEDS_RUN : 0,
    };
    uint32_t count = 0;
    for (uint32_t i = 0; i < signature->parameter_count && count < COUNT_OF(call->masks); i++)
        if (!travels_as_vector(signature->parameters[i]))
            call->masks[count++] = type_mask(signature->parameters[i]);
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

void target_write_c_result(c_call *call, weft_datum result)
{
    call->registers.integers[convention.integer_results[0]] = (uint64_t)result.i64;
    call->registers.vectors[0] = result;
}

intptr_t target_thread_offset(const thread_words *words)
{
    return (intptr_t)words - (intptr_t)__builtin_thread_pointer();
}
