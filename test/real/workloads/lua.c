/* Lua making garbage: trees, strings, closures and coroutines, with some sorting and matching. */
#include "threads.h"

#include <lauxlib.h>
#include <lualib.h>

static const char script[] =
    "local function tree(depth)\n"
    "  if depth == 0 then return {} end\n"
    "  return {tree(depth - 1), tree(depth - 1)}\n"
    "end\n"
    "local function size(node) return node[1] and 1 + size(node[1]) + size(node[2]) or 1 end\n"
    "local function words(count)\n"
    "  local list, seen, distinct = {}, {}, 0\n"
    "  for i = 1, count do list[i] = ('w%d'):format(i * 7919 % 1009) end\n"
    "  table.sort(list)\n"
    "  for word in table.concat(list, ' '):upper():gmatch('%w+') do\n"
    "    if not seen[word] then seen[word], distinct = true, distinct + 1 end\n"
    "  end\n"
    "  return distinct\n"
    "end\n"
    "local function closures(count)\n"
    "  local sum = 0\n"
    "  for get in coroutine.wrap(function()\n"
    "    for i = 1, count do coroutine.yield(function() return i end) end\n"
    "  end) do sum = sum + get() end\n"
    "  return sum\n"
    "end\n"
    "local kept, total = tree(12), 0\n"
    "for round = 1, ... do\n"
    "  assert(size(tree(10)) == 2047 and words(2000) == 1009 and closures(1000) == 500500)\n"
    "  assert(select(2, pcall(error, {round}))[1] == round)\n"
    "  total = total + load('return ' .. round)()\n"
    "end\n"
    "return total + size(kept)\n";

static long work(long rounds)
{
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    require(luaL_loadstring(state, script) == LUA_OK, "the script does not compile");
    lua_pushinteger(state, rounds);
    if (lua_pcall(state, 1, 1, 0) != LUA_OK)
        require(0, lua_tostring(state, -1));
    long result = (long)lua_tointeger(state, -1);
    lua_close(state);
    return result;
}
