/* One JavaScript engine: its heap, its realm and its stack. */
#pragma once

#include "js/values/blocks.h"
#include "js/values/hooks.h"
#include "js/values/names.h"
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
    JS_SHAPE_CLOSURE,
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

typedef struct js_options {
    weft_engine *engine; /* for the optimizing tier; without one, all is interpreted */
    weft_tier tier;
    bool stress;
} js_options;

struct js_vm {
    /* The C stack may not grow below this. An interrupt raises it to the top of memory. */
    _Atomic uintptr_t stack_limit;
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

    uint64_t prototype_epoch; /* advances when a watched object changes shape */
    uint64_t deleted_elements;
    struct js_shared_cache *shared_cache;
    js_weak_set interned;
    js_weak_set transitions;
    js_heap heap;
    struct js_weak_map *marked_weak_maps; /* during a collection */

    js_object *global_lexicals;
    js_shape *shapes[JS_COMMON_SHAPE_COUNT];
    js_value thrower_accessors;
    js_string *empty_string;
    js_string *unit_strings[256];
    js_list permanent; /* what lives as long as the engine */
    js_list handles;   /* what the embedder holds */

    js_options options;
    struct js_jit *jit;  /* NULL if all is interpreted */
    weft_thread *thread; /* on which optimized code runs; NULL likewise */
    int32_t first_loop_countdown;
    js_hooks hooks;
    js_number_text number_texts[JS_NUMBER_TEXTS]; /* emptied by each collection */
};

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
