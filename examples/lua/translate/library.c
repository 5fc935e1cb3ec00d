/* The functions of Lua's library that compiled code knows by their addresses. Each may have an
 * intrinsic, which builds its common cases in place, and a shortcut, which does more of them in C
 * without a frame. Whatever is left, errors included, is done by calling the function itself. */
#include "runtime/shortcuts.h"
#include "translate/intrinsics.h"

typedef struct known_function {
    const char *library;
    const char *name;
    intrinsic *build;
    shortcut *attempt;
    call_runner *run;
    bool often_fails; /* so the call itself is always there too */
} known_function;

static const known_function known_functions[] = {
    {"_G", "assert", .build = build_assert},
    {"_G", "getmetatable", .build = build_getmetatable},
    {"_G", "ipairs", .build = build_ipairs},
    {"_G", "next", .attempt = try_next},
    {"_G", "pairs", .build = build_pairs},
    {"_G", "pcall", .run = run_pcall},
    {"_G", "rawequal", .build = build_rawequal},
    {"_G", "rawget", .build = build_rawget},
    {"_G", "rawlen", .build = build_rawlen},
    {"_G", "rawset", .attempt = try_rawset},
    {"_G", "select", .build = build_select, .attempt = try_select},
    {"_G", "setmetatable", .build = build_setmetatable},
    {"_G", "tonumber", .build = build_tonumber, .attempt = try_tonumber},
    {"_G", "tostring", .attempt = try_tostring},
    {"_G", "type", .build = build_type},
    {"_G", "xpcall", .run = run_xpcall},
    {"coroutine", "yield", .run = run_yield},
    {"math", "abs", .build = build_abs},
    {"math", "acos", .build = build_acos},
    {"math", "asin", .build = build_asin},
    {"math", "ceil", .build = build_ceil},
    {"math", "cos", .build = build_cos},
    {"math", "exp", .build = build_exp},
    {"math", "floor", .build = build_floor},
    {"math", "fmod", .build = build_fmod},
    {"math", "log", .build = build_log},
    {"math", "max", .build = build_max},
    {"math", "min", .build = build_min},
    {"math", "random", .build = build_random},
    {"math", "sin", .build = build_sin},
    {"math", "sqrt", .build = build_sqrt},
    {"math", "tan", .build = build_tan},
    {"math", "tointeger", .build = build_tointeger},
    {"math", "type", .build = build_math_type},
    {"string", "byte", .build = build_byte},
    {"string", "char", .build = build_char},
    {"string", "find", .attempt = try_find},
    {"string", "format", .attempt = try_format},
    {"string", "len", .build = build_len},
    {"string", "match", .attempt = try_match},
    {"string", "sub", .build = build_sub, .attempt = try_sub},
    {"table", "concat", .attempt = try_concat},
    {"table", "insert", .build = build_insert, .attempt = try_insert, .often_fails = true},
    {"table", "pack", .attempt = try_pack},
    {"table", "remove", .attempt = try_remove},
    {"table", "unpack", .attempt = try_unpack},
};
_Static_assert(COUNT_OF(known_functions) <= MOST_LIBRARY_FUNCTIONS, "the state has room for them");

static lua_CFunction find_function(lua_State *L, const char *library, const char *name)
{
    lua_getglobal(L, library);
    lua_getfield(L, -1, name);
    lua_CFunction function = lua_tocfunction(L, -1);
    lua_pop(L, 2);
    return function;
}

void jit_learn_library(lua_State *L)
{
    jit *self = G(L)->jit;
    if (!self)
        return;
    for (size_t i = 0; i < COUNT_OF(known_functions); i++)
        self->library[i] = find_function(L, known_functions[i].library, known_functions[i].name);
    self->next = find_function(L, "_G", "next");
    lua_getglobal(L, "ipairs");
    lua_pushnil(L);
    lua_call(L, 1, 1);
    self->ipairs_step = lua_tocfunction(L, -1);
    lua_pop(L, 1);
}

static const known_function *recognize(const jit *self, lua_CFunction function)
{
    for (size_t i = 0; i < COUNT_OF(known_functions); i++)
        if (self->library[i] == function)
            return &known_functions[i];
    return NULL;
}

bool is_intrinsic(const jit *self, lua_CFunction function)
{
    const known_function *known = recognize(self, function);
    return (known && known->build) || function == self->next || function == self->ipairs_step;
}

bool call_library(translator *t, const call *made)
{
    const profile *seen = &t->site->seen;
    const known_function *known = recognize(t->jit, seen->c_callee);
    if (!known || !is_single(seen->callee) || has_seen(t, SAW_OTHER_CALLEE))
        return false;
    weft_value callee = expect(t, made->function, seen->callee).payload;
    weft_value expected = i64(t, (intptr_t)seen->c_callee);
    if (seen->callee == C_CLOSURE) {
        check(t, BINARY(t, EQ, LOAD(t, callee, CClosure, f, IN_LAYOUT), expected));
    } else {
        check(t, BINARY(t, EQ, callee, expected));
        set(t, made->function, typed_value(LIGHT_FUNCTION, expected));
    }

    junction fallback = {0};
    junction done = {0};
    t->fallback = known->often_fails || has_failed(t) ? &fallback : NULL;
    bool is_built = known->build && made->count != OPEN_COUNT && known->build(t, made);
    t->fallback = NULL;
    if (is_built && !fallback.edges)
        return true;
    if (is_built)
        jump_to(t, &done);
    arrive_at(t, &fallback);
    call_c_function(t, made, known->run ? known->run : run_call, known->attempt);
    arrive_at(t, &done);
    return true;
}

/* ---- For intrinsics ---- */

kinds likely_argument(const translator *t, const call *made, int32_t index)
{
    const profile *seen = &t->site->seen;
    if (index >= made->count)
        return 0;
    return likely_kinds(t, made->function + 1 + index,
                        index < (int32_t)COUNT_OF(seen->operands) ? seen->operands[index] : ANY);
}

bool has_argument(const translator *t, const call *made, int32_t index, kinds allowed)
{
    return is_within(likely_argument(t, made, index), allowed);
}

value argument(translator *t, const call *made, int32_t index)
{
    return expect(t, made->function + 1 + index, likely_argument(t, made, index));
}

value any_argument(translator *t, const call *made, int32_t index)
{
    return is_single(likely_argument(t, made, index)) ? argument(t, made, index)
                                                      : get(t, made->function + 1 + index);
}

bool give(translator *t, const call *made, value result)
{
    give_results(t, made, &result, 1);
    return true;
}

value string_value(translator *t, const TString *string)
{
    return typed_value(SHORT_STRING, pointer(t, string));
}

value string_among(translator *t, TString *const *strings, weft_value index)
{
    weft_value address = BINARY(t, ADD, pointer(t, strings),
                                WITH(t, MUL, UNARY(t, EXTEND_U, index), sizeof *strings));
    return typed_value(SHORT_STRING, load_field(t, address, 0, sizeof *strings, IN_LAYOUT));
}
