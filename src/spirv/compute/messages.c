/* The messages of a dispatch, which name invocations, buffers and variables. */
#include "spirv/compute/kernel.h"

#include "base/error.h"
#include "base/text.h"
#include "spirv/failure.h"

typedef struct message {
    const weft_spirv_kernel *kernel;
    weft_status status;
    const workspace *room; /* of a trap */
    fault cause;
    buffer_use buffer; /* else */
    const char *complaint;

    arena memory;
    spirv_module module; /* a view, whose names are composed in `memory` */
    text_buffer text;
    uint32_t place;
} message;

static weft_error *compose_safely(message *m, void (*write)(message *m))
{
    jmp_buf exhausted;
    m->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    write(m);
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, &m->module))
        return failure.error;
    spirv_fail_at(&failure, m->status, m->place, "%s", m->text.items);
}

static weft_error *compose(message m, void (*write)(message *m))
{
    m.module = *m.kernel->source.module;
    m.module.memory = &m.memory;
    weft_error *error = compose_safely(&m, write);
    arena_free(&m.memory);
    return error;
}

/* A block's variable often has no name, and then its type has one. */
static void write_buffer(message *m, buffer_use use)
{
    if (use.set == PUSH_CONSTANT_SET)
        text_print(&m->memory, &m->text, "the push constants");
    else
        text_print(&m->memory, &m->text, "the %s %u:%u", use.texel_size ? "image" : "buffer",
                   use.set, use.binding);
    const char *name = spirv_id_name(&m->module, use.variable);
    if (name[1] >= '0' && name[1] <= '9')
        name = spirv_id_name(&m->module, spirv_type_of(&m->module, use.variable)->operands[1]);
    text_print(&m->memory, &m->text, " (%s)", name);
}

static void write_complaint(message *m)
{
    m->place = spirv_definition(&m->module, m->buffer.variable)->place;
    text_print(&m->memory, &m->text, "%s ", m->complaint);
    write_buffer(m, m->buffer);
}

weft_error *binding_error(const weft_spirv_kernel *kernel, uint32_t index, weft_status status,
                          const char *complaint)
{
    return compose(
        (message){kernel, status, .buffer = kernel->interface.buffers.items[index], complaint},
        write_complaint);
}

/* ---- Traps ---- */

static void write_invocation(message *m, uint32_t index)
{
    const uint32_t *size = m->kernel->interface.size;
    uintmax_t id[AXES];
    for (uint32_t axis = 0; axis < AXES; index /= size[axis++])
        id[axis] = (uintmax_t)m->room->group[axis] * size[axis] + index % size[axis];
    text_print(&m->memory, &m->text, "invocation (%ju, %ju, %ju)", id[0], id[1], id[2]);
}

static void write_divergence(message *m)
{
    whereabouts waiting = m->cause.other;
    whereabouts absent = m->cause.culprit;
    if (waiting.stop == STOP_AT_END || waiting.stop == STOP_AT_SUBGROUP_OPERATION)
        SWAP(waiting, absent);
    m->place = m->kernel->interface.barrier_places.items[waiting.stop - 1];
    text_print(&m->memory, &m->text, "divergent barrier: ");
    write_invocation(m, waiting.invocation);
    text_print(&m->memory, &m->text, " waits here, but ");
    write_invocation(m, absent.invocation);
    text_print(&m->memory, &m->text, "%s",
               absent.stop == STOP_AT_END                  ? " has ended"
               : absent.stop == STOP_AT_SUBGROUP_OPERATION ? " goes on without it"
               : absent.stop == waiting.stop               ? " comes in another turn of a loop"
                                                           : " waits at another");
}

static void write_variable(message *m, spirv_id variable)
{
    const shader_interface *interface = &m->kernel->interface;
    for (uint32_t i = 0; i < interface->buffers.count; i++) {
        buffer_use use = interface->buffers.items[i];
        if (use.variable == variable && use.set != WORKGROUP_SET) {
            write_buffer(m, use);
            text_print(&m->memory, &m->text, " of %ju bytes",
                       (uintmax_t)m->room->views[use.view].size);
            return;
        }
    }
    if (variable)
        text_print(&m->memory, &m->text, "the variable %s", spirv_id_name(&m->module, variable));
    else
        text_print(&m->memory, &m->text, "the memory that was given, through a pointer");
}

static void write_trap(message *m)
{
    m->place = m->cause.place;
    if (m->cause.code == TRAP_STOPPED) {
        write_divergence(m);
    } else if (m->cause.code == WEFT_TRAP_UNREACHABLE) {
        text_print(&m->memory, &m->text, "unreachable executed by ");
        write_invocation(m, m->cause.culprit.invocation);
    } else {
        text_print(&m->memory, &m->text, "out of bounds memory access: ");
        write_invocation(m, m->cause.culprit.invocation);
        text_print(&m->memory, &m->text, " reaches outside ");
        write_variable(m, m->cause.code - TRAP_OUTSIDE);
    }
    const uint32_t *group = m->room->group;
    text_print(&m->memory, &m->text, ", in workgroup (%u, %u, %u)", group[0], group[1], group[2]);
}

weft_error *explained(const weft_spirv_kernel *kernel, const workspace *room, weft_error *error)
{
    uint32_t code = (uint32_t)weft_error_code(error);
    if (weft_error_status(error) != WEFT_TRAP || code == WEFT_TRAP_STACK_EXHAUSTED)
        return error;
    uint32_t place = weft_error_frame_count(error) ? weft_error_frame_position(error, 0) : 0;
    weft_error_free(error);
    fault cause = first_fault(room, code, place);
    error = compose((message){kernel, WEFT_TRAP, room, .cause = cause}, write_trap);
    return weft_error_set_code(error,
                               cause.code >= TRAP_OUTSIDE ? WEFT_TRAP_MEMORY_BOUNDS : cause.code);
}
