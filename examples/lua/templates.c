/* Learns which fields a new table is about to get, from the code that follows its constructor:
 *
 *     local self = setmetatable({}, Point)        both give the keys x and y
 *     self.x, self.y = x, y                       return {x = x, y = y}
 *
 * Those keys are put in at once, with empty values. That is how Lua leaves a key whose value was
 * set to nil, so lookups need know nothing of it. Compiled code then makes the table by copying its
 * nodes, and the assignments find their keys.
 *
 * But the number of free nodes decides whether an integer key goes to the array, and so the order
 * of `next` and the length of a table with holes. So before the table gets any other key, the keys
 * that are still only reserved are taken out, and it gets the size that it would have had. */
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
            if (count++ >= (may_grow ? MOST_TEMPLATE_NODES : room) ||
                !isempty(luaH_get(table, &proto->k[GETARG_B(i)])))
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
        template->size = (uint32_t)sizenode(table);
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
    int own_size = allocsizenode(table);
    add_keys(L, table, proto, pc);
    if (isdummy(table))
        return;
    for (int i = 0; i < sizenode(table); i++)
        if (!keyisnil(gnode(table, i))) {
            settt_(gval(gnode(table, i)), JIT_RESERVED);
            gval(gnode(table, i))->value_.i = own_size;
        }
    table->flags |= JIT_FROM_TEMPLATE;
    if (!function->sites[pc].template)
        function->sites[pc].template = copy_template(table);
}

const TValue *find_reserved(const Table *table)
{
    for (int i = 0; i < sizenode(table); i++)
        if (rawtt(gval(gnode(table, i))) == JIT_RESERVED)
            return gval(gnode(table, i));
    return NULL;
}

/* A key that has been removed goes on taking up a node. */
void jit_drop_template(lua_State *L, Table *table)
{
    const TValue *reserved = find_reserved(table);
    table->flags &= (lu_byte)~JIT_FROM_TEMPLATE;
    if (!reserved)
        return;
    uint32_t used = 0;
    uint32_t removed = 0;
    for (int i = 0; i < sizenode(table); i++) {
        const Node *node = gnode(table, i);
        bool is_used = !keyisnil(node) && rawtt(gval(node)) != JIT_RESERVED;
        used += is_used;
        removed += is_used && isempty(gval(node));
    }
    uint32_t limit = table->alimit;
    lu_byte flags = table->flags;
    uint32_t own_size = (uint32_t)reserved->value_.i;
    luaH_resize(L, table, luaH_realasize(table), used > own_size ? used : own_size);
    table->alimit = limit;
    table->flags = flags;
    for (Node *node = table->node; removed > 0; node++)
        if (keyisnil(node)) {
            setdeadkey(node);
            gckey(node) = NULL;
            removed--;
        }
}
