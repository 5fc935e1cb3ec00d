/* The checker, on allocations written out for a made-up CPU.
 *
 * One text gives both functions. Blocks are parted by `|` and instructions by `;`. An operand is a
 * virtual register and its location: `1r0` in a register, `1s8` in a slot, `9c9` as a constant.
 *
 *   op 3r0 = 1r0 2r1     also two, commutes, early, memory: with that operand rule
 *   enter = 1r0          also call, return: fixed operands, and registers 0 to 3 are clobbered
 *   move r1 = s8         of 8 bytes, or with `half` of 4; in the allocated function alone
 *   takes 4 5            the block's parameters
 *   jump >1 4 5          a successor, and the arguments; also branch, catch
 *   extra, lost          an instruction in one function alone */
#include "test.h"

#include "base/text.h"
#include "codegen/stages.h"
#include "codegen/target.h"

#include <stdlib.h>

const target_registers target = {
    .integers = 0x3f, .vectors = 0x300, .preserved = 0x30, .context = 6, .scratch = 10};

/* All other virtual registers are of type i64. */
enum { FLOAT = 6, REFERENCE = 7, CONTEXT = 8, CONSTANT = 9, OTHER_CONSTANT = 10, VIRTUAL_LIMIT };
enum { SAVED = 1 << 4, CLOBBERED = 0xf, SPILL_SIZE = 24, REFERENCE_SLOT = 16 };
enum { ORIGINAL, ALLOCATED, BOTH };

static const struct mnemonic {
    const char *word;
    int functions;
    machine_instruction ins;
} mnemonics[] = {
    {"op", BOTH, {.opcode = MACHINE_FIRST_TARGET_OPCODE}},
    {"two", BOTH, {.opcode = MACHINE_FIRST_TARGET_OPCODE, .flags = TWO_ADDRESS}},
    {"commutes", BOTH, {.opcode = MACHINE_FIRST_TARGET_OPCODE, .flags = TWO_ADDRESS | COMMUTES}},
    {"early", BOTH, {.opcode = MACHINE_FIRST_TARGET_OPCODE, .flags = EARLY_DEF}},
    {"memory", BOTH, {.opcode = MACHINE_FIRST_TARGET_OPCODE, .flags = SECOND_IN_MEMORY}},
    {"enter", BOTH, {.opcode = MACHINE_ENTER, .flags = HAS_FIXED}},
    {"call", BOTH, {.opcode = MACHINE_CALL, .flags = HAS_FIXED}},
    {"return", BOTH, {.opcode = MACHINE_RETURN, .flags = HAS_FIXED}},
    {"jump", BOTH, {.opcode = MACHINE_JUMP}},
    {"branch", BOTH, {.opcode = MACHINE_BRANCH}},
    {"catch", BOTH, {.opcode = MACHINE_CATCH}},
    {"move", ALLOCATED, {.opcode = MACHINE_MOVE, .size = 8}},
    {"half", ALLOCATED, {.opcode = MACHINE_MOVE, .size = 4}},
    {"extra", ALLOCATED, {.opcode = MACHINE_TRAP_IF}},
    {"lost", ORIGINAL, {.opcode = MACHINE_TRAP_IF}},
    {"takes", ORIGINAL, {.opcode = MACHINE_NOP}},
};

typedef struct written_operand {
    virtual_register value;
    location place;
} written_operand;

static written_operand parse_operand(const char *word)
{
    static const char kinds[] = "-rsc";
    char *rest;
    written_operand parsed = {(virtual_register)strtoul(word, &rest, 10), 0};
    if (*rest)
        parsed.place = location_new((location_kind)(strchr(kinds, *rest) - kinds),
                                    (uint32_t)strtoul(rest + 1, NULL, 10));
    return parsed;
}

static void add_fixed(machine_function *fn, machine_instruction *ins,
                      const written_operand *operands, uint32_t output_count, uint32_t count)
{
    ins->fixed = fn->constraints.count;
    vector_push(fn->memory, &fn->constraints,
                (constraint){fn->fixed_operands.count, (uint16_t)(count - output_count),
                             (uint16_t)output_count, CLOBBERED});
    for (uint32_t i = 0; i < count; i++) {
        written_operand each = operands[(output_count + i) % count];
        vector_push(fn->memory, &fn->fixed_operands,
                    (fixed_operand){each.value, location_number(each.place)});
    }
}

static void add_instruction(machine_function *fn, int which, char *words)
{
    const char *name = strsep(&words, " ");
    const struct mnemonic *known = mnemonics;
    while (strcmp(known->word, name) != 0)
        known++;
    if (known->functions != which && known->functions != BOTH)
        return;

    machine_block *current = &vector_last(&fn->blocks);
    written_operand operands[8] = {{0}};
    uint32_t count = 0;
    uint32_t output_count = 0;
    for (const char *word; (word = strsep(&words, " "));) {
        if (word[0] == '=')
            output_count = count;
        else if (word[0] == '>')
            vector_push(fn->memory, &fn->edges, (edge){parse_operand(word + 1).value, 1});
        else
            operands[count++] = parse_operand(word);
    }

    machine_instruction ins = known->ins;
    if (ins.flags & HAS_FIXED) {
        add_fixed(fn, &ins, operands, output_count, count);
    } else if (ins.opcode == MACHINE_JUMP || ins.opcode == MACHINE_NOP) {
        pool_list *list = ins.opcode == MACHINE_JUMP ? &current->arguments : &current->parameters;
        *list = (pool_list){fn->pool.count, count};
        for (uint32_t i = 0; i < count; i++)
            vector_push(fn->memory, &fn->pool, operands[i].value);
    } else {
        for (uint32_t i = 0; i < count; i++)
            *(i < output_count ? &ins.def : &ins.uses[i - output_count]) =
                which == ORIGINAL ? operands[i].value : operands[i].place;
    }
    vector_push(fn->memory, &fn->code, ins);
    current->end = fn->code.count;
    current->edge_count = fn->edges.count - current->first_edge;
}

static machine_function *parse(arena *memory, const char *text, int which)
{
    machine_function *fn = arena_zeroed(memory, machine_function, 1);
    fn->memory = memory;
    fn->frame = (machine_frame){.spill_size = SPILL_SIZE, .used_registers = SAVED};
    vector_push(memory, &fn->frame.reference_spills, REFERENCE_SLOT);
    for (uint32_t i = 0; i < VIRTUAL_LIMIT; i++)
        vector_push(memory, &fn->registers,
                    (register_info){WEFT_I64, i >= CONSTANT ? VIRTUAL_CONSTANT : VIRTUAL_VALUE, 0});
    fn->registers.items[FLOAT].type = WEFT_F64;
    fn->registers.items[REFERENCE].type = WEFT_REF;
    fn->registers.items[CONTEXT].kind = VIRTUAL_CONTEXT;

    for (char *rest = arena_string(memory, text, strlen(text)); rest;) {
        vector_push(memory, &fn->blocks,
                    (machine_block){.first = fn->code.count, .first_edge = fn->edges.count});
        for (char *code = strsep(&rest, "|"); code;) {
            char *words = strsep(&code, ";");
            add_instruction(fn, which, words + strspn(words, " "));
        }
    }
    return fn;
}

typedef struct allocation {
    const char *name;
    const char *complaint; /* NULL if it is right */
    const char *text;
} allocation;

#define ENTER "enter 1r0 2r1 =; "
#define LOOP ENTER "jump >1 1 2| takes 3 4; branch >2 >3 3r0 4r1|"

static allocation allocations[] = {
    {"values stay where they were put", NULL, ENTER "op 3r0 = 1r0 2r1; return 3r0"},
    {"a value may be in several places", NULL, ENTER "move r2 = r0; op 3r0 = 1r0 1r2; op 1r2"},
    {"the wrong register", "overwritten", ENTER "op 1r1"},
    {"a register that nothing wrote", "never put there", ENTER "op 1r4"},
    {"a live value is overwritten", "overwritten", ENTER "op 3r0 = 2r1; op 1r0"},
    {"a move overwrites a live value", "overwritten", ENTER "move r0 = r1; op 1r0"},
    {"a fixed input is elsewhere", "overwritten", ENTER "return 2r0"},
    {"a call destroys registers", "overwritten", ENTER "call; op 1r0"},
    {"a call keeps preserved registers", NULL, ENTER "move r4 = r0; call 3r0 = 2r1; op 1r4 3r0"},
    {"a preserved register is not saved", "does not save", ENTER "move r5 = r0"},
    {"a spill and a reload", NULL, ENTER "move s0 = r0; call; move r2 = s0; op 1r2"},
    {"a reload without a spill", "never put there", ENTER "move r2 = s0; op 1r2"},
    {"a slot is reused too early", "overwritten",
     ENTER "move s0 = r0; move s0 = r1; move r2 = s0; op 1r2"},
    {"slots overlap", "overlaps", ENTER "move s0 = r0; move s4 = r1"},
    {"a slot is outside the frame", "outside", ENTER "move s20 = r0"},
    {"a move is too narrow", "in part", ENTER "half s0 = r0; move r2 = s0; op 1r2"},
    {"constants are made again", NULL, ENTER "move r2 = c9; memory 3r0 = 9r2 10c10"},
    {"the wrong constant", "not that constant", ENTER "move r2 = c10; op 9r2"},
    {"a value is not a constant", "not that constant", ENTER "move r2 = c1; op 1r2"},
    {"the context is in its register", NULL, ENTER "call; move r0 = r6; op 8r6 8r0"},
    {"a value is not the context", "not the context", ENTER "op 1r6"},
    {"the context register is written", "cannot be in", ENTER "op 3r6 ="},
    {"an integer in a vector register", "cannot be in", ENTER "move r8 = r0; op 1r8"},
    {"a float in an integer register", "cannot be in", ENTER "op 6r2 ="},
    {"a result in a slot", "cannot be in", ENTER "op 3s0 ="},
    {"a second use may be in memory", NULL, ENTER "move s0 = r1; memory 1r0 2s0"},
    {"a first use in memory", "cannot be in", ENTER "move s0 = r0; memory 1s0 2r1"},
    {"a use in memory without leave", "cannot be in", ENTER "move s0 = r1; op 1r0 2s0"},
    {"two addresses share the first use", NULL, ENTER "two 3r0 = 1r0 1r0; two 4r2 = 3r0 2r1"},
    {"two addresses share the second use", "cannot share", ENTER "two 3r1 = 1r0 2r1"},
    {"commuting operands share either", NULL, ENTER "commutes 3r1 = 1r0 2r1"},
    {"a result shares with a base", "cannot share", ENTER "commutes 3r1 = 1r0 1r0 2r1"},
    {"an early result shares a use", "cannot share", ENTER "early 3r0 = 1r0"},
    {"an instruction is lost", "missing", ENTER "lost"},
    {"an instruction is added", "not in the original", ENTER "extra"},
    {"an instruction is changed", "not the original", ENTER "extra; op; lost"},
    {"a move follows the terminator", "follows", ENTER "jump >1; move r2 = r0| op 1r2"},
    {"both arms of a merge agree", NULL,
     ENTER "branch >1 >2| jump >3 1| move r0 = r1; jump >3 2| takes 3; return 3r0"},
    {"one arm lacks its move", "overwritten",
     ENTER "branch >1 >2| jump >3 1| jump >3 2| takes 3; return 3r0"},
    {"a spill on one path only", "never put there",
     ENTER "branch >1 >2| move s0 = r0; jump >3| jump >3| move r0 = s0; return 1r0"},
    {"a swap through the scratch register", NULL,
     LOOP "move r10 = r0; move r0 = r1; move r1 = r10; jump >1 4 3| return 3r0"},
    {"a swap without a temporary", "overwritten",
     LOOP "move r0 = r1; move r1 = r0; jump >1 4 3| return 3r0"},
    {"the scratch register across an instruction", "overwritten",
     ENTER "move r10 = r0; op; move r0 = r10; op 1r0"},
    {"a later turn of a loop loses a value", "overwritten",
     ENTER "jump >1| op 1r0; op 3r0 =; branch >1 >2| return"},
    {"a copy from the turn before", "never put there",
     ENTER "jump >1| op 3r0 =; op 3r4; move r4 = r0; branch >1 >2| return"},
    {"a reference waits in its slot", NULL,
     "enter 7r0 =; move s16 = r0; call; move r0 = s16; return 7r0"},
    {"a reference in a register across a call", "collector",
     "enter 7r0 =; move r4 = r0; call; jump >1| op 7r4"},
    {"a reference in a slot that is not listed", "collector",
     "enter 7r0 =; move s0 = r0; call; move r0 = s0; return 7r0"},
    {"a handler reloads what it needs", NULL,
     ENTER "move s0 = r0; call; catch >1 >2| return| move r0 = s0; return 1r0"},
    {"a handler misses the moves after the call", "overwritten",
     ENTER "move s0 = r0; call; move r0 = s0; catch >1 >2| return 1r0| return 1r0"},
};

static void expect(const machine_function *original, const machine_function *allocated,
                   const char *complaint)
{
    weft_error *error = check_allocation(original, allocated);
    const char *message = error ? weft_error_message(error) : "accepted";
    if (!strstr(message, complaint ? complaint : "accepted"))
        fail_msg("%s", message);
    weft_error_free(error);
}

static void check_row(void **state)
{
    const allocation *row = *state;
    arena memory = {0};
    expect(parse(&memory, row->text, ORIGINAL), parse(&memory, row->text, ALLOCATED),
           row->complaint);
    arena_free(&memory);
}

static void the_graph_must_be_the_same(void **state)
{
    (void)state;
    arena memory = {0};
    const machine_function *original = parse(&memory, "branch >1 >2| return| return", ORIGINAL);
    expect(original, parse(&memory, "branch >2 >1| return| return", ALLOCATED), "successors");
    expect(original, parse(&memory, "branch >1 >1| return", ALLOCATED), "blocks");
    arena_free(&memory);
}

static void a_fault_is_found_across_many_diamonds(void **state)
{
    (void)state;
    enum { BLOCKS = 30000 };
    arena memory = {0};
    text_buffer text = {0};
    text_print(&memory, &text, ENTER);
    for (block_id id = 0; id < BLOCKS; id += 3)
        text_print(&memory, &text, "branch >%u >%u 1r0| jump >%u| %s jump >%u|", id + 1, id + 2,
                   id + 3, id == 0 ? "move r1 = r0;" : "", id + 3);
    text_print(&memory, &text, "return 2r1");
    expect(parse(&memory, text.items, ORIGINAL), parse(&memory, text.items, ALLOCATED),
           "block 30000, instruction 30002: reads v2 from register 1");
    arena_free(&memory);
}

int main(void)
{
    struct CMUnitTest tests[2 + COUNT_OF(allocations)] = {
        cmocka_unit_test(the_graph_must_be_the_same),
        cmocka_unit_test(a_fault_is_found_across_many_diamonds),
    };
    for (uint32_t i = 0; i < COUNT_OF(allocations); i++)
        tests[2 + i] =
            (struct CMUnitTest){allocations[i].name, check_row, NULL, NULL, &allocations[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
