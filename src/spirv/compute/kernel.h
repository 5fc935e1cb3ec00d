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

/* The index among the kernel's bindings, or their count. */
uint32_t kernel_find_binding(const weft_spirv_kernel *kernel, uint32_t set, uint32_t binding);
