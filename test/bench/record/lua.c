/* A Lua script that sorts, builds strings and collects garbage. */
#include "timing.h"

#include <lauxlib.h>
#include <lualib.h>

static lua_Integer run_script(void)
{
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    (void)luaL_dostring(state, "local words = {}\n"
                               "for i = 1, 5000 do words[i] = tostring(i * 7919 % 10007) end\n"
                               "table.sort(words)\n"
                               "return #table.concat(words):gsub('1.', '%0%0')");
    lua_Integer result = lua_tointeger(state, -1);
    lua_close(state);
    return result;
}

int main(int argc, char **argv)
{
    CASE("script", run_script())
    return 1;
}
