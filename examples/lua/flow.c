#include "flow.h"

enum { REGISTER_COUNT = 256 };

/* ---- Sets ---- */

static void add_range(register_set *set, int first, int end)
{
    for (int word = 0; word < (int)COUNT_OF(set->words); word++) {
        int from = first - word * 64;
        int to = end - word * 64;
        if (from < 64 && to > 0)
            set->words[word] |= (from > 0 ? UINT64_MAX << from : UINT64_MAX) &
                                (to < 64 ? ~(UINT64_MAX << to) : UINT64_MAX);
    }
}

static void add_register(register_set *set, int index)
{
    set->words[index / 64] |= UINT64_C(1) << (index % 64);
}

/* Returns whether the set has grown. */
static bool add_all(register_set *set, const register_set *more)
{
    uint64_t added = 0;
    for (size_t i = 0; i < COUNT_OF(set->words); i++) {
        added |= more->words[i] & ~set->words[i];
        set->words[i] |= more->words[i];
    }
    return added;
}

static void remove_all(register_set *set, const register_set *removed)
{
    for (size_t i = 0; i < COUNT_OF(set->words); i++)
        set->words[i] &= ~removed->words[i];
}

/* ---- Single instructions ---- */

enum { READS_A = 1, READS_B = 2, READS_C = 4, READS_C_UNLESS_K = 8, WRITES_A = 16 };

/* clang-format off */
static const uint8_t simple_uses[NUM_OPCODES] = {
    [OP_MOVE] = WRITES_A | READS_B,
    [OP_LOADI ... OP_LOADTRUE] = WRITES_A,
    [OP_GETUPVAL] = WRITES_A,
    [OP_SETUPVAL] = READS_A,
    [OP_GETTABUP] = WRITES_A,
    [OP_GETTABLE] = WRITES_A | READS_B | READS_C,
    [OP_GETI ... OP_GETFIELD] = WRITES_A | READS_B,
    [OP_SETTABUP] = READS_C_UNLESS_K,
    [OP_SETTABLE] = READS_A | READS_B | READS_C_UNLESS_K,
    [OP_SETI ... OP_SETFIELD] = READS_A | READS_C_UNLESS_K,
    [OP_NEWTABLE] = WRITES_A,
    [OP_SELF] = WRITES_A | READS_B | READS_C_UNLESS_K,
    [OP_ADDI ... OP_SHLI] = WRITES_A | READS_B,
    [OP_ADD ... OP_SHR] = WRITES_A | READS_B | READS_C,
    [OP_UNM ... OP_LEN] = WRITES_A | READS_B,
    [OP_TBC] = READS_A,
    [OP_EQ ... OP_LE] = READS_A | READS_B,
    [OP_EQK ... OP_TEST] = READS_A,
    [OP_TESTSET] = WRITES_A | READS_B,
    [OP_RETURN1] = READS_A,
    [OP_CLOSURE] = WRITES_A,
};
/* clang-format on */

static register_set captured_by(const Proto *proto, Instruction closure)
{
    register_set captured = {0};
    const Proto *inner = proto->p[GETARG_Bx(closure)];
    for (int i = 0; i < inner->sizeupvalues; i++)
        if (inner->upvalues[i].instack)
            add_register(&captured, inner->upvalues[i].idx);
    return captured;
}

static register_use use_of(const Proto *proto, Instruction i)
{
    register_use use = {0};
    int a = GETARG_A(i);
    int b = getarg(i, POS_B, SIZE_B);
    int c = getarg(i, POS_C, SIZE_C);
    uint8_t simple = simple_uses[GET_OPCODE(i)];
    if (simple & READS_A)
        add_register(&use.read, a);
    if (simple & READS_B)
        add_register(&use.read, b);
    if (simple & READS_C || (simple & READS_C_UNLESS_K && !GETARG_k(i)))
        add_register(&use.read, c);
    if (simple & WRITES_A)
        add_register(&use.written, a);

    switch (GET_OPCODE(i)) {
    case OP_LOADNIL:
        add_range(&use.written, a, a + b + 1);
        break;
    case OP_SELF:
        add_register(&use.written, a + 1);
        break;
    case OP_CONCAT:
    case OP_CALL:
    case OP_TAILCALL:
        add_range(&use.read, a, b ? a + b : REGISTER_COUNT);
        add_range(&use.written, a, REGISTER_COUNT);
        break;
    case OP_RETURN:
        add_range(&use.read, a, b ? a + b - 1 : REGISTER_COUNT);
        break;
    case OP_SETLIST:
        add_range(&use.read, a, b ? a + b + 1 : REGISTER_COUNT);
        break;
    case OP_FORPREP:
    case OP_FORLOOP:
        add_range(&use.read, a, a + 3);
        add_range(&use.written, a, a + (GET_OPCODE(i) == OP_FORPREP ? 3 : 2));
        add_register(&use.written, a + 3);
        break;
    case OP_TFORPREP:
        add_range(&use.read, a, a + 4);
        break;
    case OP_TFORCALL:
        add_range(&use.read, a, a + 4);
        add_range(&use.written, a + 4, REGISTER_COUNT);
        break;
    case OP_TFORLOOP:
        add_register(&use.read, a + 4);
        add_register(&use.written, a + 2);
        break;
    case OP_CLOSURE:
        use.read = captured_by(proto, i);
        break;
    case OP_VARARG:
        add_range(&use.written, a, c ? a + c - 1 : REGISTER_COUNT);
        break;
    default:
        break;
    }
    return use;
}

register_use use_of_range(const Proto *proto, uint32_t start, uint32_t end)
{
    register_use all = {0};
    for (uint32_t pc = start; pc < end; pc++) {
        register_use use = use_of(proto, proto->code[pc]);
        add_all(&all.read, &use.read);
        add_all(&all.written, &use.written);
    }
    return all;
}

bool touches_register(const Proto *proto, uint32_t pc, int index)
{
    register_use use = use_of(proto, proto->code[pc]);
    return has_register(&use.read, index) || has_register(&use.written, index);
}

uint32_t jump_target(const Proto *proto, uint32_t pc)
{
    Instruction i = proto->code[pc];
    switch (GET_OPCODE(i)) {
    case OP_JMP:
        return (uint32_t)((int)pc + 1 + GETARG_sJ(i));
    case OP_FORPREP:
        return pc + 2 + (uint32_t)GETARG_Bx(i);
    case OP_TFORPREP:
        return pc + 1 + (uint32_t)GETARG_Bx(i);
    case OP_FORLOOP:
    case OP_TFORLOOP:
        return pc + 1 - (uint32_t)GETARG_Bx(i);
    default:
        return NO_TARGET;
    }
}

/* Returns how many there are. A tail call of a C function goes on to the return behind it. */
static uint32_t list_successors(const Proto *proto, uint32_t pc, uint32_t successors[2])
{
    OpCode op = GET_OPCODE(proto->code[pc]);
    uint32_t count = 0;
    if (!is_return(op) && op != OP_JMP && op != OP_TFORPREP && op != OP_LFALSESKIP)
        successors[count++] = pc + 1;
    if (testTMode(op) || op == OP_LFALSESKIP)
        successors[count++] = pc + 2;
    else if (jump_target(proto, pc) != NO_TARGET)
        successors[count++] = jump_target(proto, pc);
    return count;
}

/* ---- Whole functions ---- */

/* A chunk that has been stripped lists no locals, so any register may be one. */
static void add_locals(const Proto *proto, flow *facts)
{
    for (int i = 0; i < proto->sizelocvars; i++)
        for (int pc = proto->locvars[i].startpc; pc < proto->locvars[i].endpc; pc++) {
            uint64_t *word = facts[pc].live.words;
            while (*word == UINT64_MAX)
                word++;
            *word = *word << 1 | 1;
        }
    for (int pc = 0; !proto->lineinfo && pc < proto->sizecode; pc++)
        add_range(&facts[pc].live, 0, proto->maxstacksize);
}

/* What is written on one way out only stays live on the other. */
static bool writes_on_way_to(const Proto *proto, uint32_t pc, uint32_t successor)
{
    OpCode op = GET_OPCODE(proto->code[pc]);
    return op == OP_TESTSET ? successor == pc + 1 : op != OP_TFORLOOP || successor != pc + 1;
}

static bool spread_liveness(const Proto *proto, flow *facts)
{
    bool has_changed = false;
    for (uint32_t pc = (uint32_t)proto->sizecode; pc-- > 0;) {
        register_use use = use_of(proto, proto->code[pc]);
        uint32_t successors[2];
        for (uint32_t i = list_successors(proto, pc, successors); i-- > 0;) {
            register_set after = facts[successors[i]].live;
            if (writes_on_way_to(proto, pc, successors[i]))
                remove_all(&after, &use.written);
            add_all(&use.read, &after);
        }
        has_changed |= add_all(&facts[pc].live, &use.read);
    }
    return has_changed;
}

static bool spread_sharing(const Proto *proto, flow *facts)
{
    bool has_changed = false;
    for (uint32_t pc = 0; pc < (uint32_t)proto->sizecode; pc++) {
        Instruction i = proto->code[pc];
        register_set after =
            GET_OPCODE(i) == OP_CLOSURE ? captured_by(proto, i) : (register_set){0};
        add_all(&after, &facts[pc].shared);
        if (GET_OPCODE(i) == OP_CLOSE) {
            register_set closed = {0};
            add_range(&closed, GETARG_A(i), REGISTER_COUNT);
            remove_all(&after, &closed);
        }
        uint32_t successors[2];
        for (uint32_t index = list_successors(proto, pc, successors); index-- > 0;)
            has_changed |= add_all(&facts[successors[index]].shared, &after);
    }
    return has_changed;
}

/* Loops of `goto` may overlap. The one that starts first then takes in the other. */
static void find_loops(const Proto *proto, flow *facts)
{
    for (uint32_t pc = 0; pc < (uint32_t)proto->sizecode; pc++)
        if (jump_target(proto, pc) <= pc)
            facts[jump_target(proto, pc)].loop_end = pc + 1;
    for (uint32_t header = (uint32_t)proto->sizecode; header-- > 0;)
        for (uint32_t pc = header + 1; pc < facts[header].loop_end; pc++)
            if (facts[pc].loop_end > facts[header].loop_end)
                facts[header].loop_end = facts[pc].loop_end;
}

flow *analyze_flow(const Proto *proto)
{
    flow *facts = calloc((size_t)proto->sizecode, sizeof *facts);
    if (!facts)
        return NULL;
    find_loops(proto, facts);
    add_locals(proto, facts);
    while (spread_liveness(proto, facts))
        continue;
    while (proto->sizep > 0 && spread_sharing(proto, facts))
        continue;
    return facts;
}

bool returns_soon(const Proto *proto, uint32_t pc)
{
    enum { FEW = 12 };
    for (uint32_t at = pc; at < pc + FEW; at++) {
        OpCode op = GET_OPCODE(proto->code[at]);
        if (is_return(op))
            return true;
        if (op == OP_CALL || op == OP_TAILCALL || jump_target(proto, at) <= at)
            break;
    }
    return false;
}
