/* SPIR-V 1.0 to 1.6: assembling, disassembling, checking and transforming modules.
 *
 * Binary input may be in either byte order; output is in this machine's. An error's place is "word
 * N" in a binary and a line's number in text. One thread at a time may use a module. */
#ifndef WEFT_SPIRV_H
#define WEFT_SPIRV_H

#include "weft.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_spirv_module weft_spirv_module;

/* A result, whose `bytes` are the caller's to free(). A zero follows them, which `size` does not
 * count. After a failure `bytes` is NULL. */
typedef struct weft_spirv_output {
    uint8_t *bytes;
    size_t size;
} weft_spirv_output;

/* Whether the bytes start with SPIR-V's magic number. */
WEFT_API bool weft_spirv_is_binary(const uint8_t *bytes, size_t size);

/* Whether the text opens as assembly does: with OpCapability, after any comments. */
WEFT_API bool weft_spirv_is_text(const char *text, size_t size);

/* Lists the names of target environments, such as "spv1.3" and "vulkan1.2"; NULL past the last.
 * Wherever an environment is asked for, NULL stands for the latest version of SPIR-V, or for the
 * one that a text's "; Version:" comment gives. */
WEFT_API const char *weft_spirv_environment_name(uint32_t index);

/* ---- Text ---- */

typedef enum weft_spirv_flag {
    WEFT_SPIRV_PRESERVE_NUMERIC_IDS = 1, /* in reading text, %7 becomes the id 7 */
    WEFT_SPIRV_RAW_IDS = 2,              /* in writing text, every id is shown as its number */
} weft_spirv_flag;

/* As spirv-as and spirv-dis do. Neither asks that the module be valid. */
WEFT_API weft_error *weft_spirv_assemble(const char *text, size_t size, const char *environment,
                                         uint32_t flags, weft_spirv_output *binary);
WEFT_API weft_error *weft_spirv_disassemble(const uint8_t *bytes, size_t size, uint32_t flags,
                                            weft_spirv_output *text);

/* ---- Modules ---- */

/* These two copy what they need, and refuse a module whose instructions, sections or blocks are
 * malformed. After a failure `*module` is NULL. */
WEFT_API weft_error *weft_spirv_load(const uint8_t *bytes, size_t size, weft_spirv_module **module);
WEFT_API weft_error *weft_spirv_parse(const char *text, size_t size, const char *environment,
                                      uint32_t flags, weft_spirv_module **module);
WEFT_API void weft_spirv_free(weft_spirv_module *module);

/* Optional features of a Vulkan device, each of which lifts some rules. They are named as the
 * options of spirv-val are. */
typedef enum weft_spirv_feature {
    WEFT_SPIRV_RELAX_BLOCK_LAYOUT = 1, /* part of Vulkan from 1.1 on */
    WEFT_SPIRV_UNIFORM_BUFFER_STANDARD_LAYOUT = 2,
    WEFT_SPIRV_SCALAR_BLOCK_LAYOUT = 4,
    WEFT_SPIRV_WORKGROUP_SCALAR_BLOCK_LAYOUT = 8,
    WEFT_SPIRV_SKIP_BLOCK_LAYOUT = 16, /* offsets and strides are not checked */
    WEFT_SPIRV_ALLOW_LOCALSIZEID = 32, /* part of Vulkan from 1.3 on */
    WEFT_SPIRV_ALLOW_OFFSET_TEXTURE_OPERAND = 64,
    WEFT_SPIRV_ALLOW_VULKAN_32_BIT_BITWISE = 128,
} weft_spirv_feature;

/* Sets the features, joined by `|`, that later checks of this module assume. At first it has none.
 */
WEFT_API weft_error *weft_spirv_set_features(weft_spirv_module *module, uint32_t features);

/* Gives the first broken rule of the specification, or of the environment's API. */
WEFT_API weft_error *weft_spirv_check(weft_spirv_module *module, const char *environment);

/* A module that was loaded and not changed is saved word for word. */
WEFT_API weft_error *weft_spirv_save(weft_spirv_module *module, weft_spirv_output *binary);

/* ---- Transformations ----
 *
 * Each refuses a module that weft_spirv_check refuses, and leaves a valid one that computes the
 * same. After WEFT_OUT_OF_MEMORY the module can only be freed; other failures leave it as it was.
 */

/* These two list the optimizer's passes and the fuzzer's kinds of step; NULL past the last. */
WEFT_API const char *weft_spirv_pass_name(uint32_t index);
WEFT_API const char *weft_spirv_step_name(uint32_t index);

/* Runs these passes in order; if `count` is 0, all of them while they find work. */
WEFT_API weft_error *weft_spirv_optimize(weft_spirv_module *module, const char *const *passes,
                                         uint32_t count);

/* Takes up to `step_count` random steps, of the kinds named, or of any if `kind_count` is 0. `log`,
 * unless it is NULL, gets them as text with one step a line. */
WEFT_API weft_error *weft_spirv_fuzz(weft_spirv_module *module, uint64_t seed, uint32_t step_count,
                                     const char *const *kinds, uint32_t kind_count,
                                     weft_spirv_output *log);

/* Hears of a step that does not apply. Lines count from 1, and the strings last. */
typedef void weft_spirv_skip_callback(void *data, uint32_t line, const char *kind,
                                      const char *reason);

/* Takes those steps of the log that apply. `on_skip` may be NULL. */
WEFT_API weft_error *weft_spirv_replay(weft_spirv_module *module, const char *log, size_t size,
                                       weft_spirv_skip_callback *on_skip, void *data);

/* Whether this binary shows the fault. The bytes last until it returns. */
typedef bool weft_spirv_test_callback(void *data, const uint8_t *bytes, size_t size);

/* Shrinks a log until no step can be dropped without losing the fault. Leaves the module as it is,
 * and fails if the whole log does not show the fault. */
WEFT_API weft_error *weft_spirv_reduce(weft_spirv_module *module, const char *log, size_t size,
                                       weft_spirv_test_callback *shows_fault, void *data,
                                       weft_spirv_output *reduced);

/* Gives a small binary that still shows the fault, and that may compute something else. The test
 * sees only modules that are valid in the environment; if that is NULL, in the first of a client
 * that accepts this one. Leaves the module as it is, and fails if it does not show the fault. */
WEFT_API weft_error *weft_spirv_shrink(weft_spirv_module *module, const char *environment,
                                       weft_spirv_test_callback *shows_fault, void *data,
                                       weft_spirv_output *binary);

/* ---- Compute shaders ----
 *
 * A kernel is one entry point, with its specialization and its buffers. It is compiled at its first
 * dispatch, and its workgroups are spread over the engine's threads. One thread at a time may use
 * it, and the engine and the module must outlive it, the module unchanged. */

typedef struct weft_spirv_kernel weft_spirv_kernel;

/* Checks the module. Without an `entry`, takes the only compute shader, or else the one named main.
 * After a failure `*kernel` is NULL. */
WEFT_API weft_error *weft_spirv_kernel_new(weft_engine *engine, weft_spirv_module *module,
                                           const char *entry, weft_spirv_kernel **kernel);
WEFT_API void weft_spirv_kernel_free(weft_spirv_kernel *kernel);

/* The type of the specialization constant with this SpecId, or 0 if there is none. A Boolean is an
 * i32, which is true unless it is zero. */
WEFT_API weft_type weft_spirv_kernel_constant_type(const weft_spirv_kernel *kernel, uint32_t id);

/* As in Vulkan, an id that the module lacks is ignored. The next dispatch compiles anew. */
WEFT_API weft_error *weft_spirv_kernel_specialize(weft_spirv_kernel *kernel, uint32_t id,
                                                  weft_datum value);

/* Makes results depend on nothing but the shader's meaning: one thread runs the workgroups in
 * order, and all arithmetic gives the same NaN. */
WEFT_API void weft_spirv_kernel_set_reproducible(weft_spirv_kernel *kernel, bool is_reproducible);

typedef enum weft_spirv_lanes {
    WEFT_SPIRV_LANES_AUTO = 0, /* whichever seems quicker */
    WEFT_SPIRV_LANES_ALWAYS = 1,
    WEFT_SPIRV_LANES_NEVER = 2,
} weft_spirv_lanes;

/* Whether eight invocations run at once, in the lanes of vectors. A shader with subgroup operations
 * always runs so. */
WEFT_API void weft_spirv_kernel_set_lanes(weft_spirv_kernel *kernel, weft_spirv_lanes lanes);

/* Caps the bytes of one workgroup's variables, those of its invocations included. */
WEFT_API void weft_spirv_kernel_set_memory_limit(weft_spirv_kernel *kernel, uint64_t bytes);

/* A storage or uniform buffer, and the push constants. The bytes stay the caller's, and are used in
 * place. What the shader does not use may be left unbound. */
WEFT_API weft_error *weft_spirv_kernel_bind(weft_spirv_kernel *kernel, uint32_t set,
                                            uint32_t binding, uint8_t *bytes, size_t size);
WEFT_API weft_error *weft_spirv_kernel_push(weft_spirv_kernel *kernel, const uint8_t *bytes,
                                            size_t size);

/* Makes what has just been bound there an image of so many texels, in the format that the shader
 * declares. Its rows, and then its layers, follow each other without gaps. An axis that the image
 * lacks has the extent 1. */
WEFT_API weft_error *weft_spirv_kernel_set_extent(weft_spirv_kernel *kernel, uint32_t set,
                                                  uint32_t binding, uint32_t width, uint32_t height,
                                                  uint32_t depth);

/* The address by which a shader reaches the buffer that is bound there, whether it declares that
 * binding or not. Only sets below 8 and bindings below 64 have one; for others this is 0. */
WEFT_API uint64_t weft_spirv_buffer_address(uint32_t set, uint32_t binding);

/* Compiles now. An error is WEFT_UNSUPPORTED if it names something that the shader needs. */
WEFT_API weft_error *weft_spirv_kernel_compile(weft_spirv_kernel *kernel);

/* Runs x by y by z workgroups; not from a coroutine's stack. A trap names its invocation; that of
 * the first workgroup to trap is reported, and the buffers hold what has been written so far. */
WEFT_API weft_error *weft_spirv_kernel_dispatch(weft_spirv_kernel *kernel, uint32_t x, uint32_t y,
                                                uint32_t z);

/* From any thread or a signal handler: ends the dispatch that runs, or else the next one, with
 * WEFT_INTERRUPTED. A loop is ended only in an engine that is interruptible. */
WEFT_API void weft_spirv_kernel_interrupt(weft_spirv_kernel *kernel);

/* Between dispatches: withdraws an interrupt that came too late for the last one. */
WEFT_API void weft_spirv_kernel_resume(weft_spirv_kernel *kernel);

#ifdef __cplusplus
}
#endif
#endif
