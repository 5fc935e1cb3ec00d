/* Runs workgroups on the engine's threads, in batches that are taken in order, and explains traps.
 */
#include "spirv/compute/kernel.h"

#include "base/error.h"
#include "base/text.h"
#include "spirv/failure.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_BATCHES = 1024 };

typedef struct dispatch {
    weft_spirv_kernel *kernel;
    workspace *pattern;
    uint64_t group_count;
    uint64_t batch_size;
    _Atomic uint32_t failed_batch;
} dispatch;

/* ---- Messages ---- */

typedef struct message {
    arena memory;
    spirv_module module; /* a view, whose names are composed in `memory` */
    text_buffer text;
    uint32_t place;
} message;

typedef void composer(message *m, const weft_spirv_kernel *kernel, const workspace *room,
                      uint32_t subject);

static weft_error *compose_safely(message *m, weft_status status, composer *write,
                                  const weft_spirv_kernel *kernel, const workspace *room,
                                  uint32_t subject)
{
    jmp_buf exhausted;
    m->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    write(m, kernel, room, subject);
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, &m->module))
        return failure.error;
    spirv_fail_at(&failure, status, m->place, "%s", m->text.items);
}

static weft_error *compose(weft_status status, uint32_t place, composer *write,
                           const weft_spirv_kernel *kernel, const workspace *room, uint32_t subject)
{
    message m = {.module = *kernel->source.module, .place = place};
    m.module.memory = &m.memory;
    weft_error *error = compose_safely(&m, status, write, kernel, room, subject);
    arena_free(&m.memory);
    return error;
}

/* A block's variable often has no name, and then its type has one. */
static void write_buffer(message *m, buffer_use use)
{
    if (use.set == PUSH_CONSTANT_SET)
        text_print(&m->memory, &m->text, "the push constants");
    else
        text_print(&m->memory, &m->text, "the buffer %u:%u", use.set, use.binding);
    const char *name = spirv_id_name(&m->module, use.variable);
    if (name[1] >= '0' && name[1] <= '9')
        name = spirv_id_name(&m->module, spirv_type_of(&m->module, use.variable)->operands[1]);
    text_print(&m->memory, &m->text, " (%s)", name);
}

static void write_missing(message *m, const weft_spirv_kernel *kernel, const workspace *room,
                          uint32_t index)
{
    (void)room;
    buffer_use use = kernel->interface.buffers.items[index];
    m->place = spirv_definition(&m->module, use.variable)->place;
    text_print(&m->memory, &m->text, "missing binding: nothing is given for ");
    write_buffer(m, use);
}

static void write_invocation(message *m, const shader_interface *interface, const workspace *room,
                             uint32_t index)
{
    uintmax_t id[AXES];
    for (uint32_t axis = 0; axis < AXES; index /= interface->size[axis++])
        id[axis] =
            (uintmax_t)room->group[axis] * interface->size[axis] + index % interface->size[axis];
    text_print(&m->memory, &m->text, "invocation (%ju, %ju, %ju)", id[0], id[1], id[2]);
}

static void write_divergence(message *m, const shader_interface *interface, const workspace *room)
{
    bool first_waits = room->stops[0] != 0;
    m->place = interface->barrier_places.items[room->stops[!first_waits] - 1];
    text_print(&m->memory, &m->text, "divergent barrier: ");
    write_invocation(m, interface, room, first_waits ? 0 : room->invocation);
    text_print(&m->memory, &m->text, " waits here, but ");
    write_invocation(m, interface, room, first_waits ? room->invocation : 0);
    text_print(&m->memory, &m->text, room->stops[first_waits] ? " waits at another" : " has ended");
}

static void write_variable(message *m, const shader_interface *interface, const workspace *room,
                           spirv_id variable)
{
    for (uint32_t i = 0; i < interface->buffers.count; i++) {
        if (interface->buffers.items[i].variable == variable) {
            write_buffer(m, interface->buffers.items[i]);
            text_print(&m->memory, &m->text, " of %ju bytes", (uintmax_t)room->buffers[i].size);
            return;
        }
    }
    text_print(&m->memory, &m->text, "the variable %s", spirv_id_name(&m->module, variable));
}

static void write_trap(message *m, const weft_spirv_kernel *kernel, const workspace *room,
                       uint32_t code)
{
    const shader_interface *interface = &kernel->interface;
    if (code == TRAP_DIVERGED) {
        write_divergence(m, interface, room);
    } else if (code == WEFT_TRAP_UNREACHABLE) {
        text_print(&m->memory, &m->text, "unreachable executed by ");
        write_invocation(m, interface, room, room->invocation);
    } else {
        text_print(&m->memory, &m->text, "out of bounds memory access: ");
        write_invocation(m, interface, room, room->invocation);
        text_print(&m->memory, &m->text, " reaches outside ");
        write_variable(m, interface, room, code - TRAP_OUTSIDE);
    }
    text_print(&m->memory, &m->text, ", in workgroup (%u, %u, %u)", room->group[0], room->group[1],
               room->group[2]);
}

static weft_error *explained(const weft_spirv_kernel *kernel, const workspace *room,
                             weft_error *error)
{
    uint32_t code = (uint32_t)weft_error_code(error);
    if (weft_error_status(error) != WEFT_TRAP || code == WEFT_TRAP_STACK_EXHAUSTED)
        return error;
    uint32_t place = weft_error_frame_count(error) ? weft_error_frame_position(error, 0) : 0;
    weft_error_free(error);
    error = compose(WEFT_TRAP, place, write_trap, kernel, room, code);
    return weft_error_set_code(error, code >= TRAP_OUTSIDE ? WEFT_TRAP_MEMORY_BOUNDS : code);
}

/* ---- Running ---- */

static size_t variables_size(const shader_interface *interface)
{
    return interface->variables_size + (size_t)interface->frame_size * interface->invocation_count;
}

static weft_error *run_group(const dispatch *job, worker *self, uint64_t index)
{
    const weft_spirv_kernel *kernel = job->kernel;
    workspace *room = self->room;
    for (uint32_t axis = 0; axis < AXES; index /= room->group_count[axis++])
        room->group[axis] = (uint32_t)(index % room->group_count[axis]);
    memset(room->variables, 0, kernel->interface.variables_size);
    weft_error *error = weft_run(self->thread, kernel->function, room, NULL, NULL);
    return error ? explained(kernel, room, error) : NULL;
}

static weft_error *run_groups(const dispatch *job, worker *self, uint32_t batch)
{
    const shader_interface *interface = &job->kernel->interface;
    if (!self->room) {
        self->room = malloc(sizeof(workspace) + variables_size(interface));
        if (!self->room)
            return error_out_of_memory();
        *self->room = *job->pattern;
        self->room->frames = self->room->variables + interface->variables_size;
    }
    weft_error *error = NULL;
    uint64_t end = MIN((batch + 1) * job->batch_size, job->group_count);
    for (uint64_t i = batch * job->batch_size; i < end && !error && batch < job->failed_batch; i++)
        error = run_group(job, self, i);
    return error;
}

/* Later workgroups may be waiting for the one that failed. Earlier ones may yet fail themselves. */
static void abandon_later_batches(dispatch *job, uint32_t batch)
{
    uint32_t known = job->failed_batch;
    while (batch < known && !atomic_compare_exchange_weak(&job->failed_batch, &known, batch))
        continue;
    for (uint32_t i = 0; i < MOST_WORKERS; i++) {
        if (job->kernel->workers[i].batch > batch)
            weft_thread_interrupt(job->kernel->workers[i].thread);
    }
}

static weft_error *run_batch(uint32_t batch, void *data)
{
    dispatch *job = data;
    if (batch > job->failed_batch)
        return NULL;
    worker *workers = job->kernel->workers;
    uint32_t index = 0;
    while (atomic_exchange(&workers[index].is_busy, true))
        index = (index + 1) % MOST_WORKERS;
    workers[index].batch = batch;
    weft_error *error = run_groups(job, &workers[index], batch);
    if (error)
        abandon_later_batches(job, batch);

    /* After a failure its thread may have been interrupted, and must not serve an earlier batch. */
    workers[index].batch = 0;
    workers[index].is_busy = job->failed_batch != NO_INDEX;
    return error;
}

static weft_error *gather_buffers(const weft_spirv_kernel *kernel, workspace *pattern)
{
    for (uint32_t i = 0; i < kernel->interface.buffers.count; i++) {
        buffer_use use = kernel->interface.buffers.items[i];
        uint32_t index = kernel_find_binding(kernel, use.set, use.binding);
        if (index == kernel->bindings.count)
            return compose(WEFT_INVALID, 0, write_missing, kernel, pattern, i);
        pattern->buffers[i] = kernel->bindings.items[index].view;
    }
    pattern->constants = kernel->interface.constants.items;
    return NULL;
}

static void interrupt_workers(weft_spirv_kernel *kernel)
{
    for (uint32_t i = 0; i < MOST_WORKERS; i++)
        weft_thread_interrupt(kernel->workers[i].thread);
}

/* An interrupt that came too late for this dispatch is kept for the next. */
static void dismiss_workers(weft_spirv_kernel *kernel, const weft_error *error)
{
    while (kernel->interrupters)
        sched_yield();
    if (error && weft_error_status(error) == WEFT_INTERRUPTED)
        kernel->is_interrupted = false;
    for (worker *each = kernel->workers; each < kernel->workers + MOST_WORKERS; each++) {
        free(each->room);
        each->room = NULL;
        each->is_busy = false;
        weft_thread_resume(each->thread);
    }
    if (kernel->is_interrupted)
        interrupt_workers(kernel);
}

void weft_spirv_kernel_interrupt(weft_spirv_kernel *kernel)
{
    kernel->interrupters++;
    kernel->is_interrupted = true;
    interrupt_workers(kernel);
    kernel->interrupters--;
}

void weft_spirv_kernel_resume(weft_spirv_kernel *kernel)
{
    kernel->is_interrupted = false;
    dismiss_workers(kernel, NULL);
}

weft_error *weft_spirv_kernel_dispatch(weft_spirv_kernel *kernel, uint32_t x, uint32_t y,
                                       uint32_t z)
{
    workspace pattern = {.group_count = {x, y, z}};
    dispatch job = {kernel, &pattern, .failed_batch = NO_INDEX};
    weft_error *error = weft_spirv_kernel_compile(kernel);
    if (error || (error = gather_buffers(kernel, &pattern)) != NULL)
        return error;
    if (variables_size(&kernel->interface) > kernel->memory_limit)
        return weft_error_new(WEFT_LIMIT, "a workgroup's %zu bytes are past the memory limit",
                              variables_size(&kernel->interface));
    if (z && (uint64_t)x * y > INT64_MAX / z)
        return weft_error_new(WEFT_LIMIT, "the number of workgroups is past the limit of 2^63");

    job.group_count = (uint64_t)x * y * z;
    job.batch_size = job.group_count / MOST_BATCHES + 1;
    uint32_t batch_count = (uint32_t)((job.group_count + job.batch_size - 1) / job.batch_size);
    weft_engine *helpers = kernel->source.is_reproducible ? NULL : kernel->source.engine;
    error = weft_engine_share_work(helpers, batch_count, run_batch, &job);
    dismiss_workers(kernel, error);
    return error;
}
