/* A C module that uses the parts of Lua's API which come closest to compiled frames. */
#include <lauxlib.h>

static int count_results(lua_State *L, int status, lua_KContext context)
{
    (void)status;
    (void)context;
    return lua_gettop(L);
}

/* call(f, ...) lets f yield. */
static int call(lua_State *L)
{
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, count_results);
    return lua_gettop(L);
}

static int yield(lua_State *L)
{
    return lua_yieldk(L, lua_gettop(L), 0, count_results);
}

static void yield_from_hook(lua_State *L, lua_Debug *event)
{
    (void)event;
    lua_sethook(L, NULL, 0, 0);
    lua_yield(L, 0);
}

/* preempt(thread, n) makes it yield once, after n instructions. */
static int preempt(lua_State *L)
{
    lua_sethook(lua_tothread(L, 1), yield_from_hook, LUA_MASKCOUNT, (int)luaL_checkinteger(L, 2));
    return 0;
}

static lua_Alloc allocate;
static unsigned requests, period;

/* Lua collects everything after a refusal, and then asks again. */
static void *refuse_some(void *data, void *block, size_t old_size, size_t size)
{
    return size > (block ? old_size : 0) && ++requests % period == 0
               ? NULL
               : allocate(data, block, old_size, size);
}

/* starve(n) refuses each nth request for memory, and starve(0) ends that. */
static int starve(lua_State *L)
{
    void *data;
    lua_Alloc current = lua_getallocf(L, &data);
    allocate = allocate ? allocate : current;
    period = (unsigned)luaL_checkinteger(L, 1);
    lua_setallocf(L, period ? refuse_some : allocate, data);
    return 0;
}

__attribute__((visibility("default"))) int luaopen_probe(lua_State *L);

int luaopen_probe(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"call", call}, {"yield", yield}, {"preempt", preempt}, {"starve", starve}, {NULL, NULL}};
    luaL_newlib(L, functions);
    return 1;
}
