/* One JavaScript engine: its heap, its realm and its stack. */
#pragma once

#include "js/values/hooks.h"
#include "js/values/names.h"
#include "js/values/run.h"
#include "js/values/string.h"
#include "js/values/weak_set.h"

#include "weft/weft.h"

#include <pthread.h>
#include <stdatomic.h>

#define JS_DECLARE_KEY(name) js_key name;
#define JS_DECLARE_SPELLED_KEY(name, spelling) js_key name;

typedef struct js_shape js_shape;
typedef struct js_script js_script;

typedef struct js_place {
    js_script *script; /* NULL if the place is not known */
    uint32_t position;
} js_place;

typedef enum js_common_shape {
    JS_SHAPE_OBJECT,
    JS_SHAPE_ARRAY,
    JS_SHAPE_CLOSURE, /* plus a js_function_kind; the others are NULL until one is wanted */
    JS_SHAPE_LAST_CLOSURE = JS_SHAPE_CLOSURE + 3,
    JS_SHAPE_NATIVE,
    JS_SHAPE_ITERATOR_RESULT,
    JS_SHAPE_SLOPPY_ARGUMENTS,
    JS_SHAPE_STRICT_ARGUMENTS,
    JS_COMMON_SHAPE_COUNT,
} js_common_shape;

typedef struct js_number_text {
    js_value number;
    js_string *text;
} js_number_text;

enum { JS_NUMBER_TEXTS = 512 };

/* For objects/weak_ref.c. */
typedef struct js_weak_state {
    js_list kept;       /* the targets that this job has seen */
    js_list registries; /* each as a cell of one weak value */
    uint64_t job;
    uint64_t minor_collections; /* these three are of the last search for dead targets */
    uint64_t major_collections;
    uint64_t searched_count;
} js_weak_state;

typedef struct js_options {
    weft_engine *engine; /* for the optimizing tier; without one, all is interpreted */
    weft_tier tier;
    bool stress;
} js_options;

struct js_vm {
    /* The C stack may not grow below this. An interrupt raises it to the top of memory. */
    _Atomic uintptr_t stack_limit;
    weft_heap *heap;
    bool is_wipe_due; /* a collection has scanned frames of C: see run.h */
    js_value exception;
    js_termination termination;
    weft_error *host_error;                    /* that JS_ENDED_BY_HOST stands for */
    js_object *intrinsics[JS_INTRINSIC_COUNT]; /* roots */
    struct {
        JS_NAMES(JS_DECLARE_KEY)
        JS_SPELLED_NAMES(JS_DECLARE_SPELLED_KEY)
    } names;
    struct {
        JS_WELL_KNOWN_SYMBOLS(JS_DECLARE_KEY)
    } symbols;

    /* The rest is the VM's own. */
    js_frame *frame; /* the innermost */
    js_run *run;     /* likewise */
    js_value *stack_start;
    js_value *stack_end;
    uintptr_t c_stack_base; /* of the outermost entry from the embedder */
    uintptr_t c_stack_floor;
    uintptr_t c_stack_lowest;
    size_t c_stack_size;   /* 0 until it is known */
    bool is_c_stack_given; /* by the embedder; else it is that of: */
    pthread_t c_stack_owner;
    struct js_catcher *catcher;
    js_frame *throwing_frame; /* the innermost when js_protect last caught something */
    js_place throw_place;
    bool is_exception_caught; /* then `exception` only says whose place that is, and is weak */

    uint64_t prototype_epoch; /* advances when a watched object changes shape */
    uint64_t deleted_elements;
    /* Once any buffer has been detached or resized. Optimized code relies on that not having
     * happened as it would on the property `<buffers>` of Object.prototype. */
    bool has_changed_buffers;
    struct js_shared_cache *shared_cache;
    js_weak_set interned;
    js_weak_set transitions;
    size_t slice_credit; /* see js_substring */

    const void *c_frames; /* the lowest address of those that are calling the heap, or NULL */
    weft_tracer *tracer;  /* for the mark hooks */
    struct js_frame_maps *frame_maps;
    uint32_t heap_pauses;
    bool has_met_limit; /* and has not been collected since */
    bool has_missed_barrier;
    js_kind missed_kinds[2]; /* of the cell that was stored into, and of the one that was stored */

    js_object *global_lexicals;
    js_shape *shapes[JS_COMMON_SHAPE_COUNT];
    js_value thrower_accessors;
    js_string *empty_string;
    js_string *unit_strings[256];
    js_list permanent; /* what lives as long as the engine */
    js_list handles;   /* what the embedder holds */

    uint32_t realm; /* the current one */
    js_list realms; /* empty while there is only one */
    js_key
        fields_key; /* private: under it a constructor has the function that defines its fields */

    js_weak_state weak;
    js_cell *first_job;
    js_cell *last_job;
    js_list rejections; /* promises that had no handler when they were rejected */
    uint32_t rejections_taken;

    js_object *modules; /* by name; NULL until there is one */
    js_object *module_resolver;
    js_object *module_loader;
    uint64_t module_visits;      /* numbers the searches, and the modules that wait */
    uint32_t module_evaluations; /* that are under way */

    js_options options;
    struct js_jit *jit;  /* NULL if all is interpreted */
    weft_thread *thread; /* on which optimized code runs; NULL likewise */
    int32_t first_loop_countdown;
    js_hooks hooks;
    js_number_text number_texts[JS_NUMBER_TEXTS]; /* emptied by each collection */
};

/* js_allocate_cell, mostly without a call. `size` is a multiple of 8, from 16. */
static inline void *js_take_cell(js_vm *vm, js_kind kind, size_t size)
{
    js_cell *cell = size <= WEFT_MAX_INLINE_SIZE ? weft_heap_try_allocate(vm->heap, size) : NULL;
    if (UNLIKELY(!cell))
        return js_allocate_cell(vm, kind, size);
    cell->kind = (uint8_t)kind;
    return cell;
}

/* Reports that references have been stored at `place`; or, for a cell that is no js_values,
 * anywhere in the cell that `place` is part of. */
static inline void js_note_store(const js_vm *vm, const void *place)
{
    weft_heap_note_store(vm->heap, place);
}

static inline void js_note_stores(const js_vm *vm, const js_value *first, size_t count)
{
    weft_heap_note_stores(vm->heap, first, count * sizeof *first);
}

static inline void js_store(const js_vm *vm, js_value *place, js_value value)
{
    *place = value;
    js_note_store(vm, place);
}

/* For a field of any type. It is named twice, and `value` may allocate. */
#define JS_STORE(vm, field, ...) ((field) = __VA_ARGS__, js_note_store(vm, &(field)))

/* Readies the engine for the js_mark_ functions. */
static inline js_vm *js_begin_marking(js_vm *vm, weft_tracer *tracer)
{
    vm->tracer = tracer;
    return vm;
}

/* For one that the library makes only when it is wanted. */
static inline js_object *js_intrinsic_object(js_vm *vm, js_intrinsic intrinsic)
{
    if (UNLIKELY(!vm->intrinsics[intrinsic]))
        vm->hooks.install_intrinsic(vm, intrinsic);
    return vm->intrinsics[intrinsic];
}

/* Learns where the stack of this thread is. */
void js_find_thread_stack(js_vm *vm);

/* A size of 0 stands for the stack of whichever thread enters. */
void js_set_c_stack(js_vm *vm, void *lowest, size_t size);

/* False on a stack whose end is not known, or that the collector would not scan. */
bool js_is_on_its_stack(js_vm *vm);

/* js_protect for the embedder's calls, which may nest: the outermost marks out the C stack. */
bool js_enter(js_vm *vm, void (*body)(js_vm *vm, void *context), void *context);

/* From any thread: terminates what runs now, and whatever is run next, until js_resume. */
void js_interrupt(js_vm *vm);
void js_resume(js_vm *vm);

_Noreturn void js_stack_limit_reached(js_vm *vm);

static inline bool js_is_interrupted(js_vm *vm)
{
    return atomic_load_explicit(&vm->stack_limit, memory_order_relaxed) == UINTPTR_MAX;
}

/* Throws a RangeError if the C stack is nearly used up, and terminates if an interrupt is pending.
 * Every recursion calls it, and every loop whose length a script chooses. */
static inline void js_poll(js_vm *vm)
{
    uintptr_t limit = atomic_load_explicit(&vm->stack_limit, memory_order_relaxed);
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < limit))
        js_stack_limit_reached(vm);
}
