/* The border between C and compiled code. stubs_routines.S has the parts that C cannot say. */
#include "codegen/target.h"
#include "codegen/x64/convention.h"

#include <ucontext.h>

/* The registers that carry arguments and results, by their numbers. */
typedef struct passing_registers {
    uint64_t integers[R9 + 1];
    weft_datum vectors[8];
} passing_registers;

struct c_call {
    passing_registers registers;
    uint64_t padding;
    uintptr_t return_address;
    uint8_t stack[];
};

/* The arguments are copied from the front of `stack`, and the results to just behind them. */
typedef struct outgoing_call {
    passing_registers registers;
    uint8_t *stack; /* NULL if nothing travels there; then neither size is read */
    size_t arguments_size;
    size_t results_size;
    bool has_vectors;
} outgoing_call;

_Static_assert(offsetof(passing_registers, vectors) == 80 && offsetof(c_call, stack) == 224 &&
                   offsetof(outgoing_call, stack) == 208 && offsetof(direct_entry, masks) == 32 &&
                   offsetof(code_entrance, needs) == 8 && NEEDS_STANDARD_FLOATS == 2,
               "the routines know these numbers");

static const uint8_t integer_arguments[] = {RDI, RSI, RDX, RCX, R8, R9};

weft_error *x64_enter(uintptr_t code, outgoing_call *call, void *context, uintptr_t *entry_frame);
void x64_resume_routine(void);
void x64_trap_routine(void);
void x64_compile_routine(void);
void x64_tick_routine(void);
void x64_c_entry_routine(void);
void x64_host_floats_routine(void);
void x64_standard_floats_routine(void);

uintptr_t target_routine(runtime_routine routine)
{
    static void (*const routines[ROUTINE_COUNT])(void) = {
        [ROUTINE_TRAP] = x64_trap_routine,
        [ROUTINE_COMPILE] = x64_compile_routine,
        [ROUTINE_TICK] = x64_tick_routine,
        [ROUTINE_C_ENTRY] = x64_c_entry_routine,
        [ROUTINE_HOST_FLOATS] = x64_host_floats_routine,
        [ROUTINE_STANDARD_FLOATS] = x64_standard_floats_routine,
        [ROUTINE_RESUME] = x64_resume_routine,
    };
    return (uintptr_t)routines[routine];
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
                  : place.physical >= XMM0      ? registers->vectors[place.physical - XMM0].v128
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
                          : place.physical >= XMM0
                              ? registers->vectors[place.physical - XMM0].v128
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
    weft_error *error = x64_enter(code, &call, context, entry_frame);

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
    if (UNLIKELY(signature->parameter_count > COUNT_OF(integer_arguments) ||
                 signature->result_count > 1))
        return call_in_general(code, signature, context, arguments, results, entry_frame);

    outgoing_call call;
    const uint8_t *next_integer = integer_arguments;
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
    weft_error *error = x64_enter(code, &call, context, entry_frame);
    if (error || signature->result_count == 0)
        return error;

    uint8_t type = signature->results[0];
    results[0] = get_datum(&call.registers, NULL,
                           (passing_place){travels_as_vector(type) ? XMM0 : RAX, 0}, type);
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
    call->registers.integers[RAX] = (uint64_t)result.i64;
    call->registers.vectors[0] = result;
}

/* ---- Stubs and faults ---- */

void target_write_stub(uint8_t bytes[STUB_SIZE], uintptr_t address, uintptr_t argument,
                       uintptr_t routine_cell)
{
    static const uint8_t pattern[STUB_SIZE] = {
        0x4c, 0x8d, 0x1d, 0, 0, 0, 0, /* lea r11, [rip + argument] */
        0xff, 0x25, 0,    0, 0, 0,    /* jmp [rip + routine_cell] */
        0xcc, 0xcc, 0xcc,
    };
    enum { LEA_END = 7, JUMP_END = 13 };
    uint32_t to_argument = (uint32_t)(argument - address - LEA_END);
    uint32_t to_routine = (uint32_t)(routine_cell - address - JUMP_END);
    memcpy(bytes, pattern, STUB_SIZE);
    memcpy(bytes + LEA_END - sizeof to_argument, &to_argument, sizeof to_argument);
    memcpy(bytes + JUMP_END - sizeof to_routine, &to_routine, sizeof to_routine);
}

uintptr_t target_write_prelude(uint8_t bytes[PRELUDE_SIZE], uintptr_t address, uintptr_t counter,
                               uintptr_t routine_cell)
{
    static const uint8_t pattern[] = {
        0x48, 0xff,
        0x0d, 0,
        0,    0,
        0,                            /* dec qword [rip + counter] */
        0x78, (uint8_t)-PRELUDE_SIZE, /* js stub */
    };
    enum { ENTRY = PRELUDE_SIZE - sizeof pattern, DECREMENT_END = ENTRY + 7, BREAKPOINT = 0xcc };
    uint32_t to_counter = (uint32_t)(counter - address - DECREMENT_END);
    memset(bytes, BREAKPOINT, PRELUDE_SIZE);
    target_write_stub(bytes, address, counter, routine_cell);
    memcpy(bytes + ENTRY, pattern, sizeof pattern);
    memcpy(bytes + DECREMENT_END - sizeof to_counter, &to_counter, sizeof to_counter);
    return address + ENTRY;
}

void target_patch(uint8_t *point)
{
    enum { JUMP = 0xe9 };
    __atomic_store_n(point, JUMP, __ATOMIC_SEQ_CST);
}

uintptr_t target_fault_address(const void *machine_context)
{
    return (uintptr_t)((const ucontext_t *)machine_context)->uc_mcontext.gregs[REG_RIP];
}

void target_divert_to_trap(void *machine_context)
{
    greg_t *registers = ((ucontext_t *)machine_context)->uc_mcontext.gregs;
    registers[REG_RSP] -= (greg_t)sizeof(greg_t);
    *(greg_t *)registers[REG_RSP] = registers[REG_RIP] + FAULT_SITE_OFFSET;
    registers[REG_RIP] = (greg_t)x64_trap_routine;
}

intptr_t target_thread_offset(const thread_words *words)
{
    return (intptr_t)words - (intptr_t)__builtin_thread_pointer();
}
