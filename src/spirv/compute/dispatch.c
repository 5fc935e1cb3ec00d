/* Runs workgroups on the engine's threads, in batches that are taken in order. */
#include "spirv/compute/kernel.h"

#include "base/error.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_BATCHES = 1024, CACHE_LINE = 64 };

typedef struct dispatch {
    weft_spirv_kernel *kernel;
    workspace *pattern;
    uint64_t group_count;
    uint64_t batch_size;
    _Atomic uint32_t failed_batch;
} dispatch;

static size_t variables_size(const shader_interface *interface)
{
    return interface->variables_size + (size_t)interface->frames_size;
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

/* The code may use a lane of a cell that it has never saved, and trusts it to be a number that the
 * cell could hold. */
static workspace *workspace_new(const dispatch *job)
{
    const shader_interface *interface = &job->kernel->interface;
    size_t size = align_up(sizeof(workspace) + variables_size(interface) + VECTOR_SIZE, CACHE_LINE);
    workspace *room = aligned_alloc(CACHE_LINE, size);
    if (!room)
        return NULL;
    *room = *job->pattern;
    memset(room->variables, 0, size - offsetof(workspace, variables));
    for (uint32_t i = 0; i < interface->buffers.count; i++) {
        buffer_use use = interface->buffers.items[i];
        if (use.set == WORKGROUP_SET)
            room->views[use.view] = (buffer_view){room->variables + use.binding, use.least_size};
    }
    return room;
}

static weft_error *run_groups(const dispatch *job, worker *self, uint32_t batch)
{
    if (!self->room)
        self->room = workspace_new(job);
    if (!self->room)
        return error_out_of_memory();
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
    weft_error *error = prepare_workspace(kernel, &pattern);
    if (error)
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
