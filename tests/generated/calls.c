/* Draws calls: direct, indirect, in tail position, and to the C functions below. */
#include "generator.h"

#include "base/map.h"

#include <stdarg.h>

typedef struct indirect_target {
    weft_value address;
    weft_value context;
} indirect_target;

static bool leaves_context(const routine *callee)
{
    return callee->flags & WEFT_FUNCTION_LEAVES_CONTEXT;
}

/* Either of two functions with one signature and the same flags, in either world. */
static indirect_target draw_target(generator *g, uint32_t index)
{
    const program *owner = g->program;
    indirect_target target = {weft_address_of(g->b, owner->functions[index]), weft_context(g->b)};
    uint32_t other = below(g, owner->function_count);
    if (owner->routines[other].signature == owner->routines[index].signature &&
        owner->routines[other].flags == owner->routines[index].flags) {
        weft_value second = weft_address_of(g->b, owner->functions[other]);
        target.address =
            weft_ternary(g->b, WEFT_OP_SELECT, target.address, second, draw_condition(g));
    }
    if (one_in(g, 2)) {
        weft_value first = weft_symbol(g->b, "universe", (uintptr_t)owner->universe);
        target.context =
            with_constant(g, WEFT_OP_ADD, WEFT_I64, first, below(g, 2) * sizeof(world));
    }
    return target;
}

void draw_call(generator *g)
{
    if (g->routine->is_leaf)
        return;
    uint32_t index = below(g, g->program->function_count);
    const routine *callee = &g->program->routines[index];
    weft_value arguments[PARAMETER_LIMIT];
    weft_value results[RESULT_LIMIT];
    draw_values(g, callee->parameters, callee->parameter_count, arguments);
    if (one_in(g, 3)) {
        indirect_target target = draw_target(g, index);
        weft_call_indirect(g->b, callee->signature, target.address, target.context, arguments,
                           results);
    } else {
        weft_call(g->b, g->program->functions[index], arguments, results);
    }
    for (uint32_t i = 0; i < callee->result_count; i++)
        remember(g, callee->results[i], results[i]);
}

bool draw_tail_call(generator *g)
{
    const routine *caller = g->routine;
    uint32_t index = below(g, g->program->function_count);
    const routine *callee = &g->program->routines[index];
    if (caller->is_leaf || leaves_context(callee) > leaves_context(caller) ||
        callee->result_count != caller->result_count ||
        memcmp(callee->results, caller->results, caller->result_count * sizeof(weft_type)) != 0)
        return false;

    weft_value arguments[PARAMETER_LIMIT];
    draw_values(g, callee->parameters, callee->parameter_count, arguments);
    if (leaves_context(caller) && !one_in(g, 3)) {
        indirect_target target = draw_target(g, index);
        weft_tail_call_indirect(g->b, callee->signature, target.address, target.context, arguments);
    } else {
        weft_tail_call(g->b, g->program->functions[index], arguments);
    }
    return true;
}

/* ---- C ----------------------------------------------------------------------------------------
 */

typedef uint64_t vector __attribute__((vector_size(16)));

enum { TYPE_BITS = 3, VARIADIC_LIMIT = 64 / TYPE_BITS };

/* Records an argument and the stack's alignment, and spoils every register that C may. */
__attribute__((noinline)) static uint64_t trace(const void *bytes, size_t size)
{
#ifdef __aarch64__
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18\n"
                     "    mov x\\n, #0x5555555555555555\n"
                     "    movi v\\n\\().16b, #0x5e\n"
                     ".endr" ::
                         : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                           "x12", "x13", "x14", "x15", "x16", "x17", "x18", "v0", "v1", "v2", "v3",
                           "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14",
                           "v15", "v16", "v17", "v18");
#else
    __asm__ volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
                     "    mov $0x5eadbeef5eadbeef, %%\\r\n"
                     ".endr\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
                     "    pcmpeqd %%xmm\\n, %%xmm\\n\n"
                     ".endr" ::
                         : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0",
                           "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                           "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");
#endif
    uint64_t *hash = &the_universe()->trace;
    *hash += hash_bytes(bytes, size) + (uintptr_t)__builtin_frame_address(0) % 16;
    return *hash = hash_number(*hash);
}

#define TRACE(value) trace(&(__typeof__(value)[]){value}, sizeof(value))

static void scribble(uint8_t *buffer, int32_t seed)
{
    uint64_t hash = trace(buffer, 16) + (uint32_t)seed;
    memcpy(buffer + 2, &hash, sizeof hash);
}

static int32_t nullary(void)
{
    return (int32_t)TRACE(0);
}

static vector blend(float a, vector b, int32_t c, vector d)
{
    TRACE(a), TRACE(b), TRACE(c);
    return b ^ (vector) { TRACE(d), 1 };
}

static float crowded(int32_t a, double b, int64_t c, float d, int32_t e, double f, int64_t g,
                     float h, int32_t i, double j, int64_t k, vector l, int32_t m, double n,
                     float o, float p, int64_t q, int32_t r, vector s, double t)
{
    TRACE(a), TRACE(b), TRACE(c), TRACE(d), TRACE(e), TRACE(f), TRACE(g), TRACE(h), TRACE(i);
    TRACE(j), TRACE(k), TRACE(l), TRACE(m), TRACE(n), TRACE(o), TRACE(p), TRACE(q), TRACE(r);
    TRACE(s);
    return (float)(TRACE(t) % 1000) / 8;
}

/* `types` has the type of each further argument, the first in its lowest bits. */
static double variadic(uint64_t types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    for (; types; types >>= TYPE_BITS) {
        weft_type type = (weft_type)(types % (1 << TYPE_BITS));
        if (type == WEFT_I32)
            TRACE(va_arg(arguments, int32_t));
        else if (type == WEFT_F64)
            TRACE(va_arg(arguments, double));
        else if (type == WEFT_V128)
            TRACE(va_arg(arguments, vector));
        else
            TRACE(va_arg(arguments, int64_t));
    }
    va_end(arguments);
    return (double)(TRACE(types) % 1000) / 8;
}

typedef struct c_function {
    const char *name;
    weft_c_function *address;
    weft_type result;
    weft_type parameters[PARAMETER_LIMIT]; /* ends with 0 */
} c_function;

#define C_FUNCTION(name, result, ...)             \
    {                                             \
#name, (weft_c_function *)(name), result, \
        {                                         \
            __VA_ARGS__                           \
        }                                         \
    }

enum { SCRIBBLE, VARIADIC };
static const c_function c_functions[] = {
    [SCRIBBLE] = C_FUNCTION(scribble, 0, WEFT_I64, WEFT_I32),
    [VARIADIC] = C_FUNCTION(variadic, WEFT_F64, WEFT_I64),
    C_FUNCTION(nullary, WEFT_I32, 0),
    C_FUNCTION(blend, WEFT_V128, WEFT_F32, WEFT_V128, WEFT_I32, WEFT_V128),
    C_FUNCTION(crowded, WEFT_F32, WEFT_I32, WEFT_F64, WEFT_I64, WEFT_F32, WEFT_I32, WEFT_F64,
               WEFT_I64, WEFT_F32, WEFT_I32, WEFT_F64, WEFT_I64, WEFT_V128, WEFT_I32, WEFT_F64,
               WEFT_F32, WEFT_F32, WEFT_I64, WEFT_I32, WEFT_V128, WEFT_F64),
};

static uint64_t draw_variadic_types(generator *g, weft_type *types)
{
    uint64_t packed = 0;
    uint32_t count = below(g, VARIADIC_LIMIT + 1);
    for (uint32_t i = 0; i < count; i++) {
        weft_type type = program_type(g->program, &g->random);
        types[i] = type == WEFT_F32 ? WEFT_F64 : type;
        packed |= (uint64_t)types[i] << (TYPE_BITS * i);
    }
    return packed;
}

void draw_c_call(generator *g)
{
    uint32_t index = below(g, COUNT_OF(c_functions));
    c_function callee = c_functions[index];
    weft_value arguments[PARAMETER_LIMIT] = {0};
    if (index == SCRIBBLE)
        arguments[0] = draw_buffer(g);
    if (index == VARIADIC)
        arguments[0] = weft_constant(g->b, WEFT_I64, draw_variadic_types(g, callee.parameters + 1));

    uint32_t count = index == SCRIBBLE || index == VARIADIC;
    for (; callee.parameters[count]; count++)
        arguments[count] =
            settled(g, callee.parameters[count], draw_value(g, callee.parameters[count]));

    const weft_signature *signature = weft_signature_new(g->program->engine, callee.parameters,
                                                         count, &callee.result, callee.result != 0);
    weft_value result = {0};
    weft_call_c(g->b, signature, weft_symbol(g->b, callee.name, (uintptr_t)callee.address),
                arguments, &result);
    if (callee.result)
        remember(g, callee.result, result);
}
