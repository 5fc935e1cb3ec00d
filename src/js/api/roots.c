#include "js/api/roots.h"

#include "js/interpreter/frames.h"
#include "js/jit/tier.h"
#include "js/objects/objects.h"

static void trace_roots(weft_tracer *tracer, void *data)
{
    js_vm *vm = js_begin_marking(data, tracer);
    for (uint32_t i = 0; i < JS_INTRINSIC_COUNT; i++)
        js_mark_cell(vm, vm->intrinsics[i]);
    for (uint32_t i = 0; i < JS_COMMON_SHAPE_COUNT; i++)
        js_mark_cell(vm, vm->shapes[i]);
    for (uint32_t i = 0; i < COUNT_OF(vm->unit_strings); i++)
        js_mark_cell(vm, vm->unit_strings[i]);
    js_mark_cell(vm, vm->empty_string);
    js_mark_cell(vm, vm->global_lexicals);
    js_mark_cell(vm, vm->throw_place.script);
    if (vm->is_exception_caught && weft_tracer_is_major(tracer))
        weft_trace_weak(tracer, &vm->exception.bits);
    else
        js_mark_value(vm, vm->exception);
    js_mark_allocation(vm, vm->weak.kept.items);
    js_mark_allocation(vm, vm->weak.registries.items);
    js_mark_value(vm, vm->thrower_accessors);
    js_mark_allocation(vm, vm->realms.items);
    js_mark_cell(vm, vm->first_job);
    js_mark_allocation(vm, vm->rejections.items);
    js_mark_cell(vm, vm->modules);
    js_mark_cell(vm, vm->module_resolver);
    js_mark_cell(vm, vm->module_loader);
    js_mark_allocation(vm, vm->permanent.items);
    js_mark_allocation(vm, vm->handles.items);
    js_trace_shared_cache(tracer, vm->shared_cache);
    js_trace_stacks(vm, tracer);
    js_trace_running_units(vm);
}

static void forget_dead(weft_heap *heap, bool is_major, void *data)
{
    js_vm *vm = data;
    js_sweep_units(vm, is_major);
    js_weak_set_forget_dead(&vm->interned, heap, is_major);
    js_weak_set_forget_dead(&vm->transitions, heap, is_major);
    memset(vm->number_texts, 0, sizeof vm->number_texts);
    if (!is_major)
        return;
    js_sweep_frame_maps(vm);
    js_empty_shared_cache(vm->shared_cache);
}

bool js_open_heap(js_vm *vm)
{
    weft_heap_options options = {
        .words = {.limit = JS_TAG_BITS(JS_TAG_INTERNAL + 1),
                  .tag_bits = ~JS_ADDRESS_MASK,
                  .cleared = JS_HOLE.bits},
        .trace_roots = trace_roots,
        .forget_dead = forget_dead,
        .describe_exhaustion = js_describe_exhaustion,
        .data = vm,
    };
    weft_error *error = weft_heap_new(&options, &vm->heap);
    if (!error)
        error = js_declare_layouts(vm->heap);
    weft_error_free(error);
    return !error;
}

static void note_missing_barrier(const void *holder, const void *target, void *data)
{
    js_vm *vm = data;
    vm->has_missed_barrier = true;
    vm->missed_kinds[0] = ((const js_cell *)holder)->kind;
    vm->missed_kinds[1] = ((const js_cell *)target)->kind;
}

void js_check_barriers(js_vm *vm, bool is_checking)
{
    weft_heap_set_checking(vm->heap, is_checking ? note_missing_barrier : NULL);
}
