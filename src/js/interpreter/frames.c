/* Finds what the frames of scripts still need.
 *
 * Nothing clears a register whose value is dead, so a frame is read by the liveness of its bytecode
 * at the instruction where it waits. Optimized code keeps its registers to itself, and uses its
 * frame only to pass operands. A register may be live and yet never written, so each word is looked
 * up before it is believed. */

#include "js/interpreter/frames.h"

#include "base/bitset.h"
#include "base/map.h"
#include "base/vector.h"
#include "js/parse/liveness.h"
#include "weft/speculate.h"

#include <stdlib.h>

/* In words of bits. A frame of a larger function is scanned whole. */
enum { LARGEST_LIVENESS = 1 << 20 };
enum { MOST_KEPT_BYTECODE = 256 << 10 };

/* The liveness of the code that has been on the stack of late. */
typedef struct js_frame_maps {
    arena memory;
    number_map places; /* by the address of the code */
    VECTOR(js_liveness) all;
    VECTOR(const js_code *) codes;
    size_t size; /* of their bytecode */
} js_frame_maps;

void js_forget_frame_maps(js_vm *vm)
{
    if (vm->frame_maps)
        arena_free(&vm->frame_maps->memory);
    free(vm->frame_maps);
    vm->frame_maps = NULL;
}

void js_sweep_frame_maps(js_vm *vm)
{
    const js_frame_maps *maps = vm->frame_maps;
    bool is_stale = maps && maps->size > MOST_KEPT_BYTECODE;
    for (uint32_t i = 0; maps && i < maps->codes.count; i++)
        is_stale |= !weft_heap_is_live(vm->heap, maps->codes.items[i]);
    if (is_stale)
        js_forget_frame_maps(vm);
}

/* NULL if there is no memory for it. */
static const js_liveness *analyze(js_frame_maps *maps, const js_code *code)
{
    jmp_buf exhausted;
    maps->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return NULL;
    js_liveness found = js_find_liveness(&maps->memory, code);
    vector_push(&maps->memory, &maps->codes, code);
    vector_push(&maps->memory, &maps->all, found);
    maps->size += js_body_of(code)->size;
    *number_map_at(&maps->memory, &maps->places, (uintptr_t)code) = maps->all.count - 1;
    return &vector_last(&maps->all);
}

static const js_liveness *liveness_of(js_vm *vm, const js_code *code)
{
    uint64_t size =
        (uint64_t)js_body_of(code)->size / sizeof(js_instruction) * (code->frame_size / 64 + 1);
    if (size > LARGEST_LIVENESS ||
        (!vm->frame_maps && !(vm->frame_maps = calloc(1, sizeof *vm->frame_maps))))
        return NULL;
    js_frame_maps *maps = vm->frame_maps;
    uint32_t place = number_map_get(&maps->places, (uintptr_t)code);
    maps->memory.is_frugal = true;
    return place == NO_INDEX ? analyze(maps, code) : &maps->all.items[place];
}

/* ---- One frame ---- */

typedef struct waiting_frame {
    weft_tracer *tracer;
    js_frame *frame;
    const js_frame *callee; /* the next frame inwards, or NULL */
    bool is_optimized;
    bool is_in_allocator; /* optimized code has called the heap, and has not said from where */
} waiting_frame;

static void trace_registers(const waiting_frame *w, uint32_t first, uint32_t count)
{
    weft_trace_ambiguous(w->tracer, &js_registers(w->frame)[first].bits, count);
}

static void trace_operands(const waiting_frame *w)
{
    const js_instruction *at = w->frame->instruction;
    const char *format = js_opcode_formats[at->opcode];
    if (js_is_call(at)) /* the callee's frame is being filled, or lent to a native function */
        trace_registers(w, (uint32_t)at->operands[1], JS_REGISTER_THIS + 1);
    if (at->opcode == OP_construct)
        trace_registers(w, (uint32_t)at->operands[1] + JS_REGISTER_NEW_TARGET, 1);
    for (uint32_t i = 0; format[i]; i++) {
        if (format[i] == 'f')
            trace_registers(w, js_range_of(at, i).first, js_range_of(at, i).count);
        else if ((format[i] == 'r' || format[i] == 'm') && !js_is_call(at))
            trace_registers(w, (uint32_t)at->operands[i], 1);
    }
}

/* Whether the instruction has handed its operands to a frame of a script, and not to C. */
static bool has_entered_callee(const waiting_frame *w)
{
    const js_instruction *at = w->frame->instruction;
    return w->callee && (w->callee->flags & (JS_FRAME_INLINED | JS_FRAME_RETURNS_TO_ACCESS) ||
                         (js_is_call(at) &&
                          (const js_value *)w->callee == js_registers(w->frame) + at->operands[1]));
}

static void trace_live_registers(const waiting_frame *w, const js_liveness *facts, uint32_t offset)
{
    const js_code *code = w->frame->callee->code;
    bool is_during_call = has_entered_callee(w);
    for (uint32_t word = 0; word < facts->words; word++) {
        uint64_t live = is_during_call ? js_live_during_call(facts, code, offset, word)
                                       : js_live_at(facts, offset)[word];
        for_each_bit (bit, live)
            trace_registers(w, word * 64 + (uint32_t)bit, 1);
    }
}

static void trace_frame(js_vm *vm, const waiting_frame *w)
{
    const js_frame *frame = w->frame;
    const js_code *code = frame->callee->code;
    bool is_stand_in = js_kind_of(&frame->callee->object) == JS_KIND_FREE;
    weft_trace_object(w->tracer, is_stand_in ? (const void *)code : frame->callee);
    if (!(frame->flags & JS_FRAME_INLINED))
        trace_registers(w, JS_REGISTER_THIS, 1);
    if (frame->flags & JS_FRAME_CONSTRUCTS)
        trace_registers(w, JS_REGISTER_NEW_TARGET, 1);

    const js_liveness *facts = liveness_of(vm, code);
    if (!facts) {
        trace_registers(w, 0, MAX(code->frame_size, JS_REGISTER_ARGUMENTS + frame->argument_count));
        return;
    }
    if (w->is_in_allocator)
        return;
    uint32_t offset = js_frame_offset(frame);
    if (offset < facts->all_arguments_end)
        trace_registers(w, JS_REGISTER_ARGUMENTS, frame->argument_count);
    if (!w->is_optimized)
        trace_live_registers(w, facts, offset);
    bool has_operands = !w->is_optimized || frame->flags & JS_FRAME_PASSES_OPERANDS;
    if (has_operands && !has_entered_callee(w))
        trace_operands(w);
}

/* ---- The stacks ---- */

static void trace_script_frames(js_vm *vm, weft_tracer *tracer)
{
    const js_run *run = vm->run;
    waiting_frame w = {tracer, vm->frame, .is_in_allocator = !vm->c_frames};
    for (; w.frame; w.callee = w.frame, w.frame = w.frame->caller, w.is_in_allocator = false) {
        while (run && run->first_frame > w.frame)
            run = run->outer;
        w.is_optimized = run && run->is_optimized;
        trace_frame(vm, &w);
    }
}

static void trace_c_frames(const js_vm *vm, weft_tracer *tracer)
{
    const void *lowest = vm->c_frames;
    for (const js_run *run = vm->run; run; run = run->outer) {
        weft_trace_words(tracer, &run->kept.bits, 1);
        if (lowest)
            weft_trace_c_frames(tracer, lowest, run->end);
        lowest = run->waiting_c_frames;
    }
    if (lowest)
        weft_trace_c_frames(tracer, lowest, (const void *)vm->c_stack_base);
}

/* Hears of weft's runs from the inside out. The last one below a run of ours is that run itself;
 * any before it were started by C code that it has called. */
static void note_end_of_run(const void *lowest, void *data)
{
    js_run **run = data;
    while (*run && (uintptr_t)(*run)->start < (uintptr_t)lowest)
        *run = (*run)->outer;
    if (*run && (*run)->is_optimized)
        (*run)->end = lowest;
}

void js_trace_stacks(js_vm *vm, weft_tracer *tracer)
{
    weft_walk_runs(note_end_of_run, &(js_run *){vm->run});
    vm->is_wipe_due |= vm->c_frames != NULL;
    trace_c_frames(vm, tracer);
    trace_script_frames(vm, tracer);
}
