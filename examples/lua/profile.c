/* Fills in profiles. The interpreter has no code for that: while a function is observed, the flag
 * that serves debug hooks makes it call here before each instruction. So cold code pays nothing. */
#include "flow.h"
#include "jit.h"

enum { WATCHED_CALLS = 4 };

typedef struct observer {
    lua_State *L;
    jit *jit;
    profile *seen;
    StkId base;
} observer;

bool profile_prepare(jit_function *function)
{
    const Proto *proto = function->proto;
    function->sites = calloc((size_t)proto->sizecode, sizeof(site));
    for (uint32_t pc = 0; function->sites && pc < (uint32_t)proto->sizecode; pc++) {
        uint32_t header = jump_target(proto, pc);
        if (header > pc || function->sites[header].loop)
            continue;
        function->sites[header].loop = calloc(proto->maxstacksize, sizeof(loop_kinds));
        if (!function->sites[header].loop)
            return false;
    }
    return function->sites;
}

void profile_free(jit_function *function)
{
    for (int pc = 0; function->sites && pc < function->proto->sizecode; pc++) {
        for (uint32_t i = 0; i < MOST_CALLEES; i++)
            jit_function_release(function->sites[pc].seen.callees[i]);
        free(function->sites[pc].loop);
        free(function->sites[pc].template);
    }
    free(function->sites);
    function->sites = NULL;
}

/* ---- Single facts ---- */

static void note_operand(const observer *o, uint32_t index, const TValue *operand)
{
    o->seen->operands[index] |= kind_of(operand);
}

static void note_count(const observer *o, ptrdiff_t count)
{
    profile *seen = o->seen;
    if (seen->count_certainty == UNSEEN) {
        seen->count_certainty = FIXED;
        seen->count = (uint32_t)count;
    } else if (seen->count != count) {
        seen->count_certainty = VARIES;
    }
}

static void note_place(place *known, const Table *table, const TValue *found)
{
    ptrdiff_t index = (const Node *)found - table->node;
    if (known->certainty == UNSEEN && index <= UINT16_MAX)
        *known = (place){FIXED, table->lsizenode, (uint16_t)index};
    else if (known->log_size != table->lsizenode || known->index != index)
        known->certainty = VARIES;
}

/* A callee is observed along with its caller, so that it has a profile when it is inlined. */
static void note_lua_callee(const observer *o, const TValue *closure)
{
    jit_function *callee = jit_function_of(o->jit, clLvalue(closure)->p);
    if (callee)
        jit_watch(callee, WATCHED_CALLS);
    for (uint32_t i = 0; callee && i < MOST_CALLEES; i++) {
        if (!o->seen->callees[i])
            o->seen->callees[i] = jit_function_hold(callee);
        if (o->seen->callees[i] == callee)
            return;
    }
    o->seen->sightings |= SAW_OTHER_CALLEE;
}

static const TValue *find_metamethod(const observer *o, Table *metatable, TMS event)
{
    return metatable ? luaH_getshortstr(metatable, G(o->L)->tmname[event]) : &G(o->L)->nilvalue;
}

/* The operation goes to a metamethod of `object`, or else it fails. */
static void note_metamethod(const observer *o, const TValue *object, TMS event)
{
    Table *metatable = ttistable(object) ? hvalue(object)->metatable : NULL;
    const TValue *method = find_metamethod(o, metatable, event);
    if (ttisLclosure(method)) {
        o->seen->sightings |= SAW_METAMETHOD;
        note_place(&o->seen->metamethods[o->seen->method_depth], metatable, method);
        note_lua_callee(o, method);
    } else {
        o->seen->sightings |= SAW_SLOW_CASE;
    }
}

static bool has_metamethod(const observer *o, const Table *table, TMS event)
{
    if (!ttisnil(find_metamethod(o, table->metatable, event)))
        return true;
    o->seen->sightings |= table->metatable ? SAW_METATABLE : 0;
    return false;
}

/* ---- Tables ---- */

static const TValue *look_up(const observer *o, Table *table, const TValue *key, uint32_t depth)
{
    bool is_in_array = ttisinteger(key) && (lua_Unsigned)ivalue(key) - 1 < table->alimit;
    o->seen->sightings |= is_in_array ? SAW_ARRAY : SAW_HASH;
    const TValue *found = luaH_get(table, key);
    if (ttisshrstring(key) && !isabstkey(found))
        note_place(&o->seen->keys[depth], table, found);
    return found;
}

static void observe_get(const observer *o, const TValue *object, const TValue *key)
{
    profile *seen = o->seen;
    note_operand(o, 0, object);
    note_operand(o, 1, key);
    for (uint32_t depth = 0; depth < MOST_DEPTH; depth++) {
        Table *metatable = G(o->L)->mt[LUA_TSTRING];
        if (ttistable(object)) {
            const TValue *found = look_up(o, hvalue(object), key, depth);
            if (!isempty(found) || !has_metamethod(o, hvalue(object), TM_INDEX)) {
                *(isempty(found) ? &seen->missing : &seen->found) |= (uint8_t)(1 << depth);
                seen->result |= isempty(found) ? NIL : kind_of(found);
                return;
            }
            metatable = hvalue(object)->metatable;
        } else if (!ttisstring(object)) {
            break;
        }
        const TValue *next = find_metamethod(o, metatable, TM_INDEX);
        if (!ttistable(next) &&
            (depth == seen->method_depth || !(seen->sightings & SAW_METAMETHOD))) {
            seen->method_depth = (uint8_t)depth;
            note_metamethod(o, object, TM_INDEX);
            return;
        }
        if (!ttistable(next))
            break;
        note_place(&seen->metamethods[depth], metatable, next);
        object = next;
    }
    seen->sightings |= SAW_SLOW_CASE;
}

static void observe_set(const observer *o, const TValue *object, const TValue *key)
{
    profile *seen = o->seen;
    note_operand(o, 0, object);
    note_operand(o, 1, key);
    if (!ttistable(object)) {
        seen->sightings |= SAW_SLOW_CASE;
        return;
    }
    const TValue *found = look_up(o, hvalue(object), key, 0);
    if (!isempty(found)) {
        seen->found = 1;
        seen->result |= kind_of(found);
    } else if (has_metamethod(o, hvalue(object), TM_NEWINDEX)) {
        note_metamethod(o, object, TM_NEWINDEX);
    } else {
        seen->missing = 1;
        seen->sightings |= isabstkey(found) ? SAW_NEW_KEY : 0;
    }
    if (seen->sightings & SAW_METAMETHOD && (seen->found || seen->missing))
        seen->sightings |= SAW_SLOW_CASE;
}

/* ---- Operators ---- */

static void observe_operands(const observer *o, const TValue *left, const TValue *right)
{
    note_operand(o, 0, left);
    note_operand(o, 1, right);
}

/* Each such instruction is followed by one that names its operands and its metamethod. */
static void observe_arithmetic(const observer *o, Instruction follower)
{
    const TValue *left = s2v(o->base + GETARG_A(follower));
    const TValue *right =
        GET_OPCODE(follower) == OP_MMBIN ? s2v(o->base + GETARG_B(follower)) : left;
    observe_operands(o, left, right);
    if (!ttisnumber(left) || !ttisnumber(right))
        note_metamethod(o, ttisnumber(left) ? right : left, (TMS)GETARG_C(follower));
}

static void observe_order(const observer *o, const TValue *left, const TValue *right, TMS event)
{
    observe_operands(o, left, right);
    if (!(ttisnumber(left) && ttisnumber(right)) && !(ttisstring(left) && ttisstring(right)))
        note_metamethod(o, left, event);
}

static void observe_equality(const observer *o, const TValue *left, const TValue *right)
{
    observe_operands(o, left, right);
    if (ttistable(left) && ttistable(right) &&
        (has_metamethod(o, hvalue(left), TM_EQ) || has_metamethod(o, hvalue(right), TM_EQ)))
        o->seen->sightings |= SAW_SLOW_CASE;
}

static void observe_length(const observer *o, const TValue *operand)
{
    note_operand(o, 0, operand);
    if (ttistable(operand) ? has_metamethod(o, hvalue(operand), TM_LEN) : !ttisstring(operand))
        note_metamethod(o, operand, TM_LEN);
}

/* ---- Calls ---- */

static void observe_call(const observer *o, StkId function, ptrdiff_t count)
{
    profile *seen = o->seen;
    const TValue *callee = s2v(function);
    for (uint32_t i = 0; i < count && i < COUNT_OF(seen->operands); i++)
        note_operand(o, i, s2v(function + 1 + i));
    if (count > 0 && ttistable(s2v(function + 1)) && hvalue(s2v(function + 1))->metatable)
        seen->sightings |= SAW_METATABLE;

    seen->callee |= kind_of(callee);
    lua_CFunction address = ttislcf(callee)        ? fvalue(callee)
                            : ttisCclosure(callee) ? clCvalue(callee)->f
                                                   : NULL;
    if (ttisLclosure(callee))
        note_lua_callee(o, callee);
    else if (ttistable(callee))
        note_metamethod(o, callee, TM_CALL);
    else if (address && (!seen->c_callee || seen->c_callee == address))
        seen->c_callee = address;
    else
        seen->sightings |= SAW_OTHER_CALLEE;
}

static void observe_iterator(const observer *o, StkId first)
{
    observe_call(o, first, 2);
    if (!ttistable(s2v(first + 1)) || !ttisinteger(s2v(first + 2)))
        return;
    Table *table = hvalue(s2v(first + 1));
    lua_Unsigned index = (lua_Unsigned)ivalue(s2v(first + 2));
    if (index < table->alimit && !isempty(&table->array[index])) {
        o->seen->sightings |= SAW_ARRAY;
        o->seen->result |= kind_of(&table->array[index]);
    }
}

/* ---- Instructions ---- */

static void observe(const observer *o, const LClosure *closure, const Instruction *code)
{
    Instruction i = *code;
    OpCode op = GET_OPCODE(i);
    if (getOpMode(op) == isJ || getOpMode(op) == iAx)
        return;
    const TValue *constants = closure->p->k;
    int b = getarg(i, POS_B, SIZE_B);
    int c = getarg(i, POS_C, SIZE_C);
    StkId a = o->base + GETARG_A(i);
    TValue integer;
    if (isIT(i) && op != OP_VARARGPREP)
        note_count(o, o->L->top - a);

    switch (op) {
    case OP_GETUPVAL:
        o->seen->result |= kind_of(closure->upvals[b]->v);
        break;
    case OP_GETTABUP:
        observe_get(o, closure->upvals[b]->v, &constants[c]);
        break;
    case OP_GETTABLE:
        observe_get(o, s2v(o->base + b), s2v(o->base + c));
        break;
    case OP_GETI:
        setivalue(&integer, c);
        observe_get(o, s2v(o->base + b), &integer);
        break;
    case OP_GETFIELD:
        observe_get(o, s2v(o->base + b), &constants[c]);
        break;
    case OP_SELF:
        observe_get(o, s2v(o->base + b), GETARG_k(i) ? &constants[c] : s2v(o->base + c));
        break;
    case OP_SETTABUP:
        observe_set(o, closure->upvals[GETARG_A(i)]->v, &constants[b]);
        break;
    case OP_SETTABLE:
        observe_set(o, s2v(a), s2v(o->base + b));
        break;
    case OP_SETI:
        setivalue(&integer, b);
        observe_set(o, s2v(a), &integer);
        break;
    case OP_SETFIELD:
        observe_set(o, s2v(a), &constants[b]);
        break;
    case OP_UNM:
    case OP_BNOT:
        note_operand(o, 0, s2v(o->base + b));
        if (!ttisnumber(s2v(o->base + b)))
            note_metamethod(o, s2v(o->base + b), op == OP_UNM ? TM_UNM : TM_BNOT);
        break;
    case OP_LEN:
        observe_length(o, s2v(o->base + b));
        break;
    case OP_EQ:
        observe_equality(o, s2v(a), s2v(o->base + b));
        break;
    case OP_LT:
    case OP_LE:
        observe_order(o, s2v(a), s2v(o->base + b), op == OP_LT ? TM_LT : TM_LE);
        break;
    case OP_EQK:
    case OP_EQI:
    case OP_LTI:
    case OP_LEI:
    case OP_GTI:
    case OP_GEI:
        note_operand(o, 0, s2v(a));
        break;
    case OP_CLOSE:
    case OP_RETURN:
        o->seen->sightings |= o->L->tbclist >= (op == OP_CLOSE ? a : o->base) ? SAW_SLOW_CASE : 0;
        break;
    case OP_CALL:
    case OP_TAILCALL:
        observe_call(o, a, (b ? b : o->L->top - a) - 1);
        break;
    case OP_FORPREP:
    case OP_FORLOOP:
        for (uint32_t index = 0; index < 3; index++)
            note_operand(o, index, s2v(a + index));
        break;
    case OP_TFORPREP:
        o->seen->sightings |= ttisnil(s2v(a + 3)) ? 0 : SAW_SLOW_CASE;
        break;
    case OP_TFORCALL:
        observe_iterator(o, a);
        break;
    case OP_VARARG:
        note_count(o, o->L->ci->u.l.nextraargs);
        break;
    default:
        if (is_arithmetic(op))
            observe_arithmetic(o, code[1]);
        break;
    }
}

static void note_change(jit_function *function, site *changed)
{
    changed->changed_at = ++function->jit->clock;
    changed->surprises = 0;
}

static void observe_registers(lua_State *L, jit_function *function, site *header, bool has_turned)
{
    for (int i = 0; i < function->proto->maxstacksize; i++) {
        kinds *known = has_turned ? &header->loop[i].after_turn : &header->loop[i].always;
        kinds kind = kind_of(s2v(L->ci->func + 1 + i));
        if (!(*known & kind))
            note_change(function, header);
        *known |= kind;
    }
}

void profile_instruction(lua_State *L, jit_function *function, uint32_t pc)
{
    site *here = &function->sites[pc];
    const Instruction *code = &function->proto->code[pc];
    uint8_t before[sizeof(profile)]; /* with its padding, which stays zero */
    memcpy(before, &here->seen, sizeof before);
    here->seen.sightings |= SAW_RUN;
    here->visits++;
    observe(&(observer){L, function->jit, &here->seen, L->ci->func + 1}, ci_func(L->ci), code);
    if (memcmp(before, (const uint8_t *)&here->seen, sizeof before) != 0)
        note_change(function, here);
    if (here->loop)
        observe_registers(L, function, here, false);

    /* The interpreter goes from here to the call of the iterator without a step. */
    if (GET_OPCODE(*code) == OP_TFORPREP)
        profile_instruction(L, function, jump_target(function->proto, pc));
}

void profile_turn(lua_State *L, jit_function *function, uint32_t pc)
{
    if (function->sites[pc].loop)
        observe_registers(L, function, &function->sites[pc], true);
}
