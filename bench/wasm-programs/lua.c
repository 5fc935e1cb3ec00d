/* Runs the Lua program on standard input. */
#include "common.h"
#include "lauxlib.h"
#include "lualib.h"

int main(void)
{
    size_t size;
    char *program = read_input(&size);
    lua_State *lua = luaL_newstate();
    luaL_requiref(lua, "_G", luaopen_base, 1);
    luaL_requiref(lua, "string", luaopen_string, 1);
    luaL_requiref(lua, "table", luaopen_table, 1);
    luaL_requiref(lua, "math", luaopen_math, 1);
    if (luaL_dostring(lua, program))
        require(0, lua_tostring(lua, -1));
}
