/* Learns which fields a new table is about to get, from the code that follows its constructor:
 *
 *     local self = setmetatable({}, Point)        both give the keys x and y
 *     self.x, self.y = x, y                       return {x = x, y = y}
 *
 * Those keys are put in at once, with empty values. That is how Lua leaves a key whose value was
 * set to nil, so nothing else need know. Compiled code then makes the table by copying its nodes,
 * and the assignments find their keys. */
#include "flow.h"
#include "jit.h"

enum { FARTHEST = 200 }; /* instructions */

static bool loads_setmetatable(const Proto *proto, Instruction i, int target)
{
    const TString *name = NULL;
    if (GET_OPCODE(i) == OP_GETTABUP)
        name = tsvalue(&proto->k[GETARG_C(i)]);
    else if (GET_OPCODE(i) == OP_GETUPVAL)
        name = proto->upvalues[GETARG_B(i)].name;
    return name && GETARG_A(i) == target && strcmp(getstr(name), "setmetatable") == 0;
}

/* The search ends before the table could get another key, so keys arrive in their real order. */
static void add_keys(lua_State *L, Table *table, const Proto *proto, uint32_t start)
{
    int holder = GETARG_A(proto->code[start]);
    bool is_argument = start > 0 && loads_setmetatable(proto, proto->code[start - 1], holder - 1);
    int room = allocsizenode(table);
    bool may_grow = table->alimit == 0;
    int count = 0;
    TValue filler;
    setbtvalue(&filler);

    for (uint32_t pc = start + 2; pc < (uint32_t)proto->sizecode && pc < start + FARTHEST; pc++) {
        Instruction i = proto->code[pc];
        OpCode op = GET_OPCODE(i);
        if (op == OP_SETFIELD && GETARG_A(i) == holder) {
            if (count++ >= (may_grow ? MOST_TEMPLATE_NODES : room))
                return;
            luaH_set(L, table, &proto->k[GETARG_B(i)], &filler);
        } else if (op == OP_CALL && is_argument && GETARG_A(i) == holder - 1) {
            holder--;
            is_argument = false;
        } else if (op == OP_JMP && GETARG_sJ(i) >= 0) {
            may_grow &= GETARG_sJ(i) <= 2; /* as in `self.x = x or 0` */
        } else if (op == OP_MOVE &&
                   loads_setmetatable(proto, proto->code[pc - 1], GETARG_A(i) - 1)) {
            continue;
        } else if (jump_target(proto, pc) != NO_TARGET || is_return(op) ||
                   touches_register(proto, pc, holder)) {
            return;
        }
    }
}

static table_template *copy_template(const Table *table)
{
    size_t size = (size_t)sizenode(table) * sizeof(Node);
    table_template *template = malloc(sizeof *template + size);
    if (template) {
        template->log_size = table->lsizenode;
        template->last_free = (uint32_t)(table->lastfree - table->node);
        memcpy(template->nodes, table->node, size);
    }
    return template;
}

void jit_observe_table(lua_State *L, Table *table, const Instruction *next_pc)
{
    const Proto *proto = ci_func(L->ci)->p;
    jit_function *function = proto->jit.function;
    if (!function || !function->is_observed || L->hookmask || sizenode(table) > MOST_TEMPLATE_NODES)
        return;
    uint32_t pc = (uint32_t)(next_pc - proto->code) - 2;
    add_keys(L, table, proto, pc);
    if (isdummy(table))
        return;
    for (int i = 0; i < sizenode(table); i++)
        setempty(gval(gnode(table, i)));
    if (!function->sites[pc].template)
        function->sites[pc].template = copy_template(table);
}
