/* A compute shader with all that it needs to run. */
#pragma once

#include "spirv/compute/shader.h"
#include "weft/spirv.h"

/* As many as an engine has threads at work. */
enum { MOST_WORKERS = 64 };

typedef struct bound_buffer {
    uint32_t set;
    uint32_t binding;
    buffer_view view;
    uint32_t extent[AXES]; /* zeros unless it is an image */
} bound_buffer;

/* What one thread holds while it runs a batch of workgroups. */
typedef struct worker {
    weft_thread *thread;
    workspace *room; /* made when a dispatch first needs it */
    _Atomic bool is_busy;
    _Atomic uint32_t batch;
} worker;

struct weft_spirv_kernel {
    arena memory;
    shader_source source;
    VECTOR(bound_buffer) bindings;
    uint64_t memory_limit;

    weft_function *function; /* NULL until it is compiled */
    arena compiled;          /* holds the interface */
    shader_interface interface;
    bool has_interface;

    _Atomic bool is_interrupted;
    _Atomic uint32_t interrupters; /* that have not yet reached every worker */
    worker workers[MOST_WORKERS];
};

/* The next use compiles anew. */
void kernel_forget_code(weft_spirv_kernel *kernel);

/* bindings.c. Compiles the code that suits the buffers, and fills in their views. */
weft_error *prepare_workspace(weft_spirv_kernel *kernel, workspace *pattern);

typedef struct whereabouts {
    uint32_t invocation;
    uint32_t stop;
} whereabouts;

/* With TRAP_STOPPED, two invocations that should be at one barrier are not. */
typedef struct fault {
    uint32_t code;
    uint32_t place;
    whereabouts culprit;
    whereabouts other;
} fault;

/* faults.c */
fault first_fault(const workspace *room, uint32_t code, uint32_t place);

/* messages.c. The first takes the error with which a workgroup has ended. */
weft_error *explained(const weft_spirv_kernel *kernel, const workspace *room, weft_error *error);
weft_error *binding_error(const weft_spirv_kernel *kernel, uint32_t index, weft_status status,
                          const char *complaint);
