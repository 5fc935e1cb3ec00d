/* The cells that optimized code has built in, and the end of its units.
 *
 * Code must not keep alive what the script has let go of. In `var head = ...; for (;;) head =
 * head.next`, code that took the first `head` for a constant would hold the whole list. So a unit
 * holds objects and scopes only while one of its frames is on the stack, and the shapes of a class
 * only while that lives. If one of them dies, the unit's code is discarded. */

#include "js/jit/tier.h"
#include "js/jit/unit.h"

static void trace_unit(js_vm *vm, const js_unit *unit)
{
    bool holds_all = unit->is_running || !weft_tracer_is_major(vm->tracer);
    for (uint32_t i = 0; i < unit->roots.count && (holds_all || unit->assumption); i++) {
        const js_cell *cell = js_as_cell(unit->roots.items[i]);
        if (holds_all || !js_is_held_weakly(vm, cell))
            js_mark_value(vm, unit->roots.items[i]);
        else
            js_trace_if_reusable(vm, cell);
    }
}

void js_trace_units(js_vm *vm, const js_code *code)
{
    for (const js_unit *unit = code->units; unit; unit = unit->next_of_code)
        trace_unit(vm, unit);
}

static bool is_other_frame(weft_function *function, void *unit, uint32_t position, uint32_t run,
                           void *sought)
{
    (void)function;
    (void)position;
    (void)run;
    const js_unit **wanted = sought;
    *wanted = *wanted == unit ? NULL : *wanted;
    return *wanted;
}

/* A frame that has deoptimized does not count. */
static bool has_frame(const js_unit *unit)
{
    weft_walk_frames(is_other_frame, &unit);
    return !unit;
}

void js_trace_running_units(js_vm *vm)
{
    if (!vm->jit || !weft_tracer_is_major(vm->tracer))
        return;
    uint64_t scan = ++vm->jit->stack_scans;
    for (const js_frame *frame = vm->frame; frame; frame = frame->caller) {
        for (js_unit *unit = frame->callee->code->units; unit && unit->last_scan != scan;
             unit = unit->next_of_code) {
            unit->last_scan = scan;
            if (!unit->is_running && unit->roots.count && has_frame(unit)) {
                unit->is_running = true;
                trace_unit(vm, unit);
            }
        }
    }
}

void js_forget_roots(js_unit *unit)
{
    if (unit->roots.count && !has_frame(unit))
        unit->roots.count = 0;
}

static bool has_dead_root(const js_unit *unit)
{
    for (uint32_t i = 0; i < unit->roots.count; i++)
        if (!weft_heap_is_live(unit->vm->heap, js_as_cell(unit->roots.items[i])))
            return true;
    return false;
}

void js_sweep_units(js_vm *vm, bool is_major)
{
    bool has_changed = false;
    for (js_unit **link = vm->jit ? &vm->jit->units : &(js_unit *){NULL}; *link;) {
        js_unit *unit = *link;
        if (!weft_heap_is_live(vm->heap, unit->code)) {
            *link = unit->next;
            js_free_unit(unit);
            has_changed = true;
            continue;
        }
        if (is_major && has_dead_root(unit)) {
            js_discard_unit(unit);
            unit->roots.count = 0;
            has_changed = true;
        }
        unit->is_running = false;
        link = &unit->next;
    }
    if (has_changed)
        js_forget_dependencies(vm->jit);
}
