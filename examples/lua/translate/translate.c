/* Drives the translation of a unit, and translates the instructions that only move values. */
#include "translate/translate.h"

#include "translate/translator.h"

#include <stdio.h>

enum {
    BUDGET = 500,              /* instructions that a unit may inline or copy */
    LONGEST_UNIT = 60000,      /* instructions in all */
    MOST_GUESSED_VERSIONS = 8, /* after which code that has never run is compiled too */
};

typedef struct allocation {
    struct allocation *next;
    max_align_t bytes[];
} allocation;

void *allocate(translator *t, size_t size)
{
    allocation *block = calloc(1, sizeof *block + size);
    if (!block)
        give_up(t, "memory ran out");
    block->next = t->memory;
    t->memory = block;
    return block->bytes;
}

void give_up(translator *t, const char *reason)
{
    weft_fail(t->builder, weft_error_new(WEFT_LIMIT, "%s", reason));
    longjmp(t->gave_up, 1);
}

uint32_t adopt_function(translator *t, jit_function *function)
{
    unit *owner = t->unit;
    if (!function->flow)
        function->flow = analyze_flow(function->proto);
    jit_function **grown = realloc(owner->inlined, (owner->inlined_count + 1) * sizeof *grown);
    if (grown)
        owner->inlined = grown;
    if (!grown || !function->flow)
        give_up(t, "memory ran out");
    owner->inlined[owner->inlined_count] = jit_function_hold(function);
    return owner->inlined_count++;
}

/* ---- Instructions ---- */

static void translate_move(translator *t, Instruction i)
{
    set(t, slot_a(t, i), get(t, slot_b(t, i)));
}

static void translate_load(translator *t, Instruction i)
{
    const frame *f = t->frame;
    value loaded = simple_value(GET_OPCODE(i) == OP_LOADTRUE ? TRUE : FALSE);
    if (GET_OPCODE(i) == OP_LOADI)
        loaded = typed_value(INTEGER, i64(t, GETARG_sBx(i)));
    else if (GET_OPCODE(i) == OP_LOADF)
        loaded = typed_value(FLOAT, f64(t, GETARG_sBx(i)));
    else if (GET_OPCODE(i) == OP_LOADK)
        loaded = constant_value(t, &f->proto->k[GETARG_Bx(i)]);
    else if (GET_OPCODE(i) == OP_LOADKX)
        loaded = constant_value(t, &f->proto->k[GETARG_Ax(f->proto->code[f->pc + 1])]);
    set(t, slot_a(t, i), loaded);
    if (GET_OPCODE(i) == OP_LFALSESKIP)
        jump_to(t, &f->junctions[f->pc + 2]);
}

static void translate_load_nil(translator *t, Instruction i)
{
    for (int32_t index = 0; index <= GETARG_B(i); index++)
        set(t, slot_a(t, i) + index, simple_value(NIL));
}

static void translate_not(translator *t, Instruction i)
{
    set(t, slot_a(t, i), boolean_value(t, is_among(t, get(t, slot_b(t, i)), FALSY)));
}

static void translate_concat(translator *t, Instruction i)
{
    bool is_plain = true;
    for (int32_t index = 0; index < GETARG_B(i); index++)
        is_plain &= is_within(t->slots[slot_a(t, i) + index].value.kinds, STRING | NUMBER);
    RUN(t, run_concat, t->frame->pc + 1, NO_SLOT);
    forget_slots(t, slot_a(t, i), t->slot_count);
    if (is_plain)
        learn_kinds(t, slot_a(t, i), STRING);
}

static void translate_to_be_closed(translator *t, Instruction i)
{
    (void)i;
    RUN(t, run_to_be_closed, t->frame->pc + 1, NO_SLOT);
}

static void translate_jump(translator *t, Instruction i)
{
    (void)i;
    uint32_t target = jump_target(t->frame->proto, t->frame->pc);
    tidy_slots(t, target);
    jump_to(t, &t->frame->junctions[target]);
}

/* These belong to the instruction before them, or to the making of the frame. */
static void translate_nothing(translator *t, Instruction i)
{
    (void)t;
    (void)i;
}

static const struct {
    instruction_part *translate;
    bool needs_profile;
} instructions[NUM_OPCODES] = {
    [OP_MOVE] = {translate_move, false},
    [OP_LOADI... OP_LOADTRUE] = {translate_load, false},
    [OP_LOADNIL] = {translate_load_nil, false},
    [OP_GETUPVAL] = {translate_get_upvalue, true},
    [OP_SETUPVAL] = {translate_set_upvalue, false},
    [OP_GETTABUP... OP_GETFIELD] = {translate_get, true},
    [OP_SETTABUP... OP_SETFIELD] = {translate_set, true},
    [OP_NEWTABLE] = {translate_new_table, true},
    [OP_SELF] = {translate_get, true},
    [OP_ADDI... OP_SHR] = {translate_arithmetic, true},
    [OP_MMBIN... OP_MMBINK] = {translate_nothing, false},
    [OP_UNM... OP_BNOT] = {translate_unary, true},
    [OP_NOT] = {translate_not, false},
    [OP_LEN] = {translate_unary, true},
    [OP_CONCAT] = {translate_concat, true},
    [OP_CLOSE] = {translate_close, false},
    [OP_TBC] = {translate_to_be_closed, true},
    [OP_JMP] = {translate_jump, false},
    [OP_EQ... OP_GEI] = {translate_comparison, true},
    [OP_TEST... OP_TESTSET] = {translate_test, false},
    [OP_CALL] = {translate_plain_call, true},
    [OP_TAILCALL] = {translate_tail_call, true},
    [OP_RETURN... OP_RETURN1] = {translate_return, false},
    [OP_FORLOOP] = {translate_for_turn, true},
    [OP_FORPREP] = {translate_for_start, true},
    [OP_TFORPREP] = {translate_iterator_start, true},
    [OP_TFORCALL] = {translate_iterator_call, false},
    [OP_TFORLOOP] = {translate_iterator_turn, false},
    [OP_SETLIST] = {translate_set_list, false},
    [OP_CLOSURE] = {translate_closure, true},
    [OP_VARARG] = {translate_vararg, true},
    [OP_VARARGPREP... OP_EXTRAARG] = {translate_nothing, false},
};

void move_to(translator *t, uint32_t pc)
{
    t->frame->pc = pc;
    t->site = &t->frame->function->sites[pc];
}

static void translate_instruction(translator *t)
{
    Instruction i = t->frame->proto->code[t->frame->pc];
    if (++t->unit->length > LONGEST_UNIT)
        give_up(t, "it is too long");
    if (weft_failed(t->builder))
        longjmp(t->gave_up, 1);
    tidy_slots(t, t->frame->pc);
    if (instructions[GET_OPCODE(i)].needs_profile && !has_seen(t, SAW_RUN)) {
        t->now.is_cold = true;
        if (t->unit->entry->version <= MOST_GUESSED_VERSIONS) {
            fail(t);
            return;
        }
    }
    instructions[GET_OPCODE(i)].translate(t, i);
}

/* ---- Functions ---- */

void translate_range(translator *t, uint32_t start, uint32_t end, uint32_t own_header)
{
    frame *f = t->frame;
    for (uint32_t pc = start; pc < end; pc++) {
        move_to(t, pc);
        if (f->function->flow[pc].loop_end && pc != own_header) {
            t->loop_depth++;
            translate_loop(t, pc);
            t->loop_depth--;
            pc = f->function->flow[pc].loop_end - 1;
            continue;
        }
        if (t->is_reachable && f->junctions[pc].edges)
            tidy_slots(t, pc);
        if (arrive_at(t, &f->junctions[pc]))
            translate_instruction(t);
    }
}

void translate_function(translator *t, uint32_t pc)
{
    frame *f = t->frame;
    uint32_t size = (uint32_t)f->proto->sizecode;
    f->junctions = allocate(t, size * sizeof(junction));
    jump_to(t, &f->junctions[pc]);
    translate_range(t, 0, size, NO_TARGET);
}

static void translate_unit(translator *t)
{
    jit_function *function = t->unit->function;
    frame outermost = {
        .function = function, .proto = function->proto, .base = 1, .pc = t->unit->pc};
    outermost.index = adopt_function(t, function);
    t->frame = &outermost;
    t->leaving = new_join(t, WEFT_I32);
    weft_block before = new_block(t);
    weft_block start = new_block(t);
    locate_outermost_frame(t);
    weft_jump(t->builder, before, NULL);
    weft_begin(t->builder, start);
    enter_outermost_frame(t);
    translate_function(t, t->unit->pc);
    fill_outer_blocks(t, before, start);
    t->frame = NULL;
}

static void build_unit(weft_builder *builder, void *data)
{
    unit *built = data;
    translator *t = calloc(1, sizeof *t);
    if (!t) {
        weft_fail(builder, weft_error_new(WEFT_OUT_OF_MEMORY, "memory ran out"));
        return;
    }
    t->builder = builder;
    t->jit = built->function->jit;
    t->unit = built;
    t->budget = BUDGET;
    built->built_at = t->jit->clock;
    built->length = 0; /* a unit may be built again; its snapshots and functions then only grow */
    if (!setjmp(t->gave_up))
        translate_unit(t);
    while (t->memory) {
        allocation *block = t->memory;
        t->memory = block->next;
        free(block);
    }
    free(t);
}

bool declare_unit(unit *declared)
{
    const Proto *proto = declared->function->proto;
    const jit *self = declared->function->jit;
    char source[LUA_IDSIZE] = "?";
    char name[LUA_IDSIZE + 32];
    if (proto->source)
        luaO_chunkid(source, getstr(proto->source), tsslen(proto->source));
    snprintf(name, sizeof name, "%s:%d+%u", source, proto->linedefined, declared->pc);
    bool enters_loop = !declared->is_call && declared->function->sites[declared->pc].loop;
    uint32_t flags = CODE_FLAGS | (enters_loop ? WEFT_FUNCTION_ENTERS_LOOP : 0);
    declared->code =
        weft_function_new(self->engine, name, self->signature, flags, build_unit, declared);
    if (!declared->code)
        return false;
    weft_function_set_hot(declared->code);
    weft_function_set_deoptimizer(declared->code, deoptimize);
    return true;
}
